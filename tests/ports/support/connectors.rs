//! The connectors of these tests, each both with listed steps and lazy.

use reo_rt::{Receiver, Sender};

use super::cases;

macro_rules! define {
    ($module:ident $(#[$option:meta])?) => {
        pub mod $module {
            reo_rt::reo! {
                $(#[$option])?
                pub connector Wire<T> {
                    input a: T;
                    output b: T;

                    a -> b;
                }

                /// Nothing but a queue, so that each step only moves a value into or out of a ring.
                $(#[$option])?
                pub connector Plain<T>(n: usize) {
                    input a: T;
                    output b: T;

                    a -> fifo(n) -> b;
                }

                /// A queue whose sends run a function.
                $(#[$option])?
                pub connector Scheduled<T>(n: usize) {
                    input a: T;
                    output b: T;

                    a -> map(|value| value) -> fifo(n) -> b;
                }

                $(#[$option])?
                pub connector Barrier {
                    input a: u32;
                    input b: u32;
                    input c: u32;

                    (a, b, c) -> sync_drain();
                }

                $(#[$option])?
                pub connector Apply<T>(function: fn(T) -> T) {
                    input a: T;
                    input idle: u32;
                    output b: T;
                    output starved: u32;

                    a -> map(function) -> b;
                    idle -> fifo1() -> starved;
                }

                $(#[$option])?
                pub connector Tee<T>(function: fn(T) -> T) {
                    input a: T;
                    output b: T;
                    output c: T;

                    a -> map(function) -> (b, c);
                }

                $(#[$option])?
                pub connector Workers<T> {
                    input jobs: T;
                    output first: T;
                    output second: T;

                    jobs -> router() -> (x, y);
                    x -> fifo(2) -> first;
                    y -> fifo(2) -> second;
                }

                $(#[$option])?
                pub connector Merger {
                    input inputs[4]: usize;
                    output out: usize;

                    inputs -> merge() -> out;
                }

                $(#[$option])?
                pub connector Latest<T> {
                    input a: T;
                    output b: T;

                    a -> variable() -> b;
                }

                /// Drops what it is given at `a` when `b` closes, and lives on at `c` and `d`.
                $(#[$option])?
                pub connector Pair<T> {
                    input a: T;
                    output b: T;
                    input c: u32;
                    output d: u32;

                    a -> unbounded() -> b;
                    c -> unbounded() -> d;
                }

                /// Takes every send at once, and keeps its only region locked while `work` runs.
                $(#[$option])?
                pub connector Busy(work: impl Fn(())) {
                    input a: ();
                    output b: ();

                    a -> map(work) -> overwrite(1) -> b;
                }

                /// A plain queue, beside a function to which nothing connects it.
                $(#[$option])?
                pub connector Beside(function: fn(u32) -> u32) {
                    input a: u32;
                    output b: u32;
                    input c: u32;
                    output d: u32;

                    a -> fifo(2) -> b;
                    c -> map(function) -> fifo1() -> d;
                }

                $(#[$option])?
                pub connector Ring<T> {
                    input a: T;
                    output b: T;

                    a -> overwrite(1) -> b;
                }
            }
        }
    };
}

define!(composed);
define!(lazy #[reo(lazy)]);

/// These ports of a connector with listed steps, and then of a lazy one.
macro_rules! twins {
    ($name:ident($($arg:expr),*) => $($port:ident),*) => {{
        use $crate::support::{cases, connectors::{composed, lazy}};
        let (composed, lazy) = (composed::$name::new($($arg),*), lazy::$name::new($($arg),*));
        cases([("composed", ($(composed.$port),*)), ("lazy", ($(lazy.$port),*))])
    }};
}

type Ends<T> = (Sender<T>, Receiver<T>);

/// Each form of a queue with `n` places.
pub fn queues<T: Send + 'static>(n: usize) -> impl Iterator<Item = Ends<T>> {
    let (plain, lazy_plain) = (composed::Plain::new(n), lazy::Plain::new(n));
    let plain = [("plain", (plain.a, plain.b)), ("plain, lazy", (lazy_plain.a, lazy_plain.b))];
    cases(plain).chain(twins!(Scheduled(n) => a, b))
}

/// Each form of a channel without a buffer.
pub fn rendezvous<T: Send + 'static>() -> impl Iterator<Item = Ends<T>> {
    twins!(Wire() => a, b)
}

/// Each form of a channel with 0, 1 and 2 places, and that number.
pub fn channels<T: Send + 'static>() -> impl Iterator<Item = (Sender<T>, Receiver<T>, u32)> {
    let buffered = [1, 2].into_iter().flat_map(|n| queues(n as usize).map(move |(a, b)| (a, b, n)));
    rendezvous().map(|(a, b)| (a, b, 0)).chain(buffered)
}

/// The [`channels`], each with its places full of 0, 1 and so on.
pub fn full_channels() -> impl Iterator<Item = (Sender<u32>, Receiver<u32>, u32)> {
    channels().inspect(|(a, _, places)| (0..*places).for_each(|value| a.try_send(value).unwrap()))
}

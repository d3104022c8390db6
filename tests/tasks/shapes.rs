//! The wirings of these tests, each both with listed steps and lazy, and the means to watch a task.

use std::pin::Pin;
use std::task::{Context, Poll};

use reo_rt::{AsyncReceiver, AsyncSender};

pub use crate::support::*;

pub type Tx = AsyncSender<u32>;
pub type Rx = AsyncReceiver<u32>;

/// Defines connectors from the inputs `a` to the outputs `b`, given how many there are of each.
macro_rules! define {
    ($($name:ident($($params:tt)*) $inputs:tt $outputs:tt { $($wiring:tt)* })*) => {
        pub mod listed {
            reo_rt::reo! {$(
                pub async connector $name($($params)*) {
                    input a $inputs: u32;
                    output b $outputs: u32;
                    $($wiring)*
                }
            )*}
        }
        pub mod lazy {
            reo_rt::reo! {$(
                #[reo(lazy)]
                pub async connector $name($($params)*) {
                    input a $inputs: u32;
                    output b $outputs: u32;
                    $($wiring)*
                }
            )*}
        }
    };
}

define! {
    Queue(n: usize) [1] [1] { a[0] -> fifo(n) -> b[0]; }
    Single() [1] [1] { a[0] -> fifo1() -> b[0]; }
    Endless() [1] [1] { a[0] -> unbounded() -> b[0]; }
    MapFirst(n: usize, f: impl Fn(u32) -> u32) [1] [1] { a[0] -> map(f) -> fifo(n) -> b[0]; }
    MapLast(n: usize, f: impl Fn(u32) -> u32) [1] [1] { a[0] -> fifo(n) -> map(f) -> b[0]; }
    Filter(n: usize, f: impl Fn(&u32) -> bool) [1] [1] { a[0] -> filter(f) -> fifo(n) -> b[0]; }
    Router(n: usize) [1] [2] { a[0] -> fifo(n) -> router() -> b; }
    Hub(n: usize) [2] [2] { a -> merge() -> fifo(n) -> map(|x| x) -> router() -> b; }
    // So many ports have a long list of steps.
    Crowd(n: usize) [20] [20] { a -> merge() -> fifo(n) -> router() -> b; }
    Spilling() [1] [21] {
        a[0] -> fifo1() -> router() -> (b[0..20], spilt);
        spilt -> fifo1() -> b[20];
    }
    Ranked(n: usize) [2] [1] {
        a[0] -> fifo(n) -> high;
        a[1] -> fifo(n) -> low;
        (high, low) -> priority() -> b[0];
    }
    Mixed(n: usize) [2] [1] { a[0] -> fifo(n) -> b[0]; a[1] -> b[0]; }
    Lanes(n: usize) [1] [2] {
        a[0] -> route(|x: &u32| *x as usize) -> (even, odd);
        even -> fifo(n) -> b[0];
        odd -> fifo(n) -> b[1];
    }
    Spread() [1] [2] { a[0] -> router() -> (x, y); x -> fifo1() -> b[0]; y -> fifo1() -> b[1]; }
    Chain() [1] [1] { a[0] -> fifo1() -> fifo1() -> b[0]; }
    Wire() [1] [1] { a[0] -> b[0]; }
    Tee() [1] [2] { a[0] -> fifo1() -> x; x -> b; }
    Tapped() [1] [2] { a[0] -> fifo1() -> b[0]; a[0] -> detachable() -> b[1]; }
    Lossy() [1] [1] { a[0] -> lossy() -> b[0]; }
    Leaky() [1] [1] { a[0] -> fifo(2) -> lossy() -> b[0]; }
    RankedInputs() [2] [1] { a -> priority() -> fifo1() -> b[0]; }
    QueueFirst() [2] [1] { a[0] -> fifo1() -> x; (x, a[1]) -> priority() -> b[0]; }
    QueueLast() [2] [1] { a[1] -> fifo1() -> x; (a[0], x) -> priority() -> b[0]; }
}

/// The inputs and outputs of a connector with listed steps, and then of a lazy one.
macro_rules! both {
    ($name:ident($($arg:expr),*)) => {
        $crate::support::cases([
            both!(listed $name($($arg),*)),
            both!(lazy $name($($arg),*)),
        ])
    };
    ($form:ident $name:ident($($arg:expr),*)) => {{
        let $crate::shapes::$form::$name { a, b } = $crate::shapes::$form::$name::new($($arg),*);
        (concat!(stringify!($name), ", ", stringify!($form)), (a, b))
    }};
}

/// Two ways into one buffer and two out of it, which are clones where it has only one port; and
/// an input that is kept open beside it.
pub type Buffer = ([Tx; 2], [Rx; 2], Option<Tx>);

fn pair<H: Clone, const N: usize>(ports: [H; N]) -> [H; 2] {
    [ports[0].clone(), ports[N - 1].clone()]
}

/// Each wiring around a buffer of `n` places.
pub fn buffers(n: usize) -> impl Iterator<Item = Buffer> {
    fn whole<const A: usize, const B: usize>((a, b): ([Tx; A], [Rx; B])) -> Buffer {
        (pair(a), pair(b), None)
    }
    let first = |([a, spare], b): ([Tx; 2], [Rx; 1])| (pair([a]), pair(b), Some(spare));
    (both!(Queue(n)).map(whole))
        .chain(both!(Single()).take(if n == 1 { 2 } else { 0 }).map(whole))
        .chain(both!(MapFirst(n, |x| x)).map(whole))
        .chain(both!(MapLast(n, |x| x)).map(whole))
        .chain(both!(Filter(n, |_| true)).map(whole))
        .chain(both!(Router(n)).map(whole))
        .chain(both!(Hub(n)).map(whole))
        .chain(both!(Ranked(n)).map(first))
        .chain(both!(Ranked(n)).map(move |([high, low], b)| first(([low, high], b))))
        .chain(both!(Mixed(n)).map(first))
}

/// The [`buffers`] of one place, which holds 0.
pub fn full_buffers() -> impl Iterator<Item = Buffer> {
    buffers(1).inspect(|(tx, ..)| tx[0].try_send(0).unwrap())
}

/// What can be had without waiting.
pub fn drain(rx: &Rx) -> Vec<u32> {
    std::iter::from_fn(|| rx.try_recv().ok()).collect()
}

/// A future with a waker of its own.
pub struct Task<F> {
    pub future: F,
    wakes: Count,
}

/// Polls a future once, which must leave it pending.
#[track_caller]
pub fn waiting<F: Future + Unpin>(future: F) -> Task<F> {
    let mut task = Task::new(future);
    assert!(task.poll().is_pending(), "the future is ready");
    task
}

impl<F: Future + Unpin> Task<F> {
    pub fn new(future: F) -> Self {
        Self { future, wakes: Count::default() }
    }

    /// Each poll has a new waker, so that a wake-up of an earlier one does not count.
    pub fn poll(&mut self) -> Poll<F::Output> {
        self.wakes = Count::default();
        Pin::new(&mut self.future).poll(&mut Context::from_waker(&self.wakes.waker()))
    }

    /// Whether it has been woken since its last poll.
    pub fn is_woken(&self) -> bool {
        self.wakes.get() > 0
    }

    /// The result of a future that must have been woken, and be ready.
    #[track_caller]
    pub fn finish(self) -> F::Output {
        assert!(self.is_woken(), "the future has not been woken");
        ready(self.future)
    }
}

/// Takes out a task that has been woken, of which there must be one.
#[track_caller]
pub fn woken<F: Future + Unpin>(tasks: &mut Vec<Task<F>>) -> Task<F> {
    tasks.remove(tasks.iter().position(Task::is_woken).expect("no future has been woken"))
}

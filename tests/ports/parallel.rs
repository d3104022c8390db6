//! Which functions of a connector run at the same time, with and without `#[reo(parallel)]`.

use std::sync::{Arc, Condvar, Mutex};
use std::thread;
use std::time::Duration;

use reo_rt::{Receiver, RecvError, SendError, Sender, reo};

use crate::support::*;

/// How long a function waits for one that must join it.
const DEADLINE: Duration = Duration::from_secs(10);
/// How long it waits for one that must not. If this is too short, a fault is missed.
const CHANCE: Duration = Duration::from_millis(30);

/// Holds up the first function that visits it until a second does.
#[derive(Clone, Default)]
struct Probe(Arc<(Mutex<Visits>, Condvar)>);

#[derive(Default)]
struct Visits {
    /// `None` while a test gets ready.
    patience: Option<Duration>,
    begun: usize,
    has_overlap: bool,
}

impl Probe {
    fn visit<T>(&self, value: T) -> T {
        let (visits, changed) = &*self.0;
        let mut visits = visits.lock().unwrap();
        let Some(patience) = visits.patience else { return value };
        visits.begun += 1;
        changed.notify_all();
        if visits.begun == 1 {
            visits = changed.wait_timeout_while(visits, patience, |it| it.begun == 1).unwrap().0;
            visits.has_overlap = visits.begun > 1;
        }
        value
    }

    /// Makes the second call while the first is inside a function, and tells whether another
    /// function began before that one ended.
    fn overlaps(&self, patience: Duration, first: impl Fn() + Send, second: impl Fn()) -> bool {
        let (visits, changed) = &*self.0;
        *visits.lock().unwrap() = Visits { patience: Some(patience), ..Visits::default() };
        thread::scope(|scope| {
            scope.spawn(first);
            drop(changed.wait_while(visits.lock().unwrap(), |it| it.begun == 0));
            second();
        });
        let Visits { begun, has_overlap, .. } = std::mem::take(&mut *visits.lock().unwrap());
        assert!(begun >= 2, "each call should run a function");
        has_overlap
    }
}

macro_rules! define {
    ($module:ident $(#[$option:meta])?) => {
        mod $module {
            use super::Probe;

            reo_rt::reo! {
                $(#[$option])?
                pub(super) connector Unconnected(probe: Probe) {
                    input ins[2]: u32;
                    output outs[2]: u32;

                    ins[0] -> map(|n| probe.visit(n)) -> fifo(4) -> outs[0];
                    ins[1] -> scan((), |(), n| probe.visit(n)) -> fifo(4) -> outs[1];
                }

                $(#[$option])?
                pub(super) connector Loop(n: usize, probe: Probe) {
                    input ins[n]: u32;
                    output outs[n]: u32;

                    for i in 0..n {
                        ins[i] -> map(|n| probe.visit(n)) -> fifo(4) -> outs[i];
                    }
                }

                $(#[$option])?
                automaton Body(probe: Probe) {
                    input item: u32;
                    output out: u32;

                    state Only {
                        on (item, out) { out = probe.visit(item); }
                    }
                }

                $(#[$option])?
                pub(super) connector Bodies(probe: Probe) {
                    input ins[2]: u32;
                    output outs[2]: u32;

                    ins[0] -> Body(probe) -> fifo(4) -> outs[0];
                    ins[1] -> Body(probe) -> fifo(4) -> outs[1];
                }

                $(#[$option])?
                pub(super) connector AroundAQueue(probe: Probe) {
                    input a: u32;
                    output b: u32;

                    a -> map(|n| probe.visit(n)) -> fifo(4) -> map(|n| probe.visit(n)) -> b;
                }

                /// Its second function belongs to no port: whoever enables its step runs it.
                $(#[$option])?
                pub(super) connector BetweenQueues(probe: Probe) {
                    input a: u32;
                    output b: u32;

                    a -> map(|n| probe.visit(n)) -> fifo(4) -> map(|n| probe.visit(n)) -> fifo1() -> b;
                }

                $(#[$option])?
                pub(super) connector Failing {
                    input a: u32;
                    input idle: u32;
                    output b: u32;
                    output starved: u32;
                    input blocked: u32;
                    output full: u32;

                    a -> fifo1() -> map(|_| -> u32 { panic!("map fails") }) -> fifo1() -> b;
                    idle -> map(|n| n) -> fifo1() -> starved;
                    blocked -> fifo1_full(0) -> map(|n| n) -> full;
                }
            }
        }
    };
}

define!(serial);
define!(serial_lazy #[reo(lazy)]);
define!(parallel #[reo(parallel)]);
define!(parallel_lazy #[reo(parallel, lazy)]);

/// Whether the functions behind two inputs overlap. Each leads to its own output.
fn sends_overlap(
    probe: &Probe,
    patience: Duration,
    ins: &[Sender<u32>],
    outs: &[Receiver<u32>],
) -> bool {
    let overlaps = probe.overlaps(patience, || ins[0].send(1).unwrap(), || ins[1].send(2).unwrap());
    assert_eq!((outs[0].try_recv(), outs[1].try_recv()), (Ok(1), Ok(2)));
    overlaps
}

/// Whether the function that a receive runs overlaps with that of a send.
fn ends_overlap(probe: &Probe, patience: Duration, a: &Sender<u32>, b: &Receiver<u32>) -> bool {
    a.send_all([1, 2]).unwrap();
    let overlaps = probe.overlaps(patience, || assert_eq!(b.recv(), Ok(1)), || a.send(3).unwrap());
    assert!(b.try_iter().eq([2, 3]));
    overlaps
}

/// For each definition of a module, whether its functions overlap.
macro_rules! overlaps {
    ($module:ident, $patience:expr) => {{
        let (probe, _watchdog) = (Probe::default(), Watchdog::start());
        let unconnected = $module::Unconnected::new(probe.clone());
        let looped = $module::Loop::new(2, probe.clone());
        let bodies = $module::Bodies::new(probe.clone());
        let around = $module::AroundAQueue::new(probe.clone());
        let between = $module::BetweenQueues::new(probe.clone());
        [
            sends_overlap(&probe, $patience, &unconnected.ins, &unconnected.outs),
            sends_overlap(&probe, $patience, &looped.ins, &looped.outs),
            sends_overlap(&probe, $patience, &bodies.ins, &bodies.outs),
            ends_overlap(&probe, $patience, &around.a, &around.b),
            ends_overlap(&probe, $patience, &between.a, &between.b),
        ]
    }};
}

#[test]
fn without_the_option_functions_never_overlap() {
    assert_eq!(overlaps!(serial, CHANCE), [false; 5]);
    assert_eq!(overlaps!(serial_lazy, CHANCE), [false; 5]);
}

#[test]
fn with_the_option_functions_overlap_if_unconnected_or_across_a_queue() {
    assert_eq!(overlaps!(parallel, DEADLINE), [true; 5]);
    assert_eq!(overlaps!(parallel_lazy, DEADLINE), [true; 5]);
}

#[test]
fn with_the_option_one_function_does_not_overlap_with_itself() {
    let (probe, _watchdog) = (Probe::default(), Watchdog::start());
    let parallel::AroundAQueue { a, b } = parallel::AroundAQueue::new(probe.clone());
    assert!(!probe.overlaps(CHANCE, || a.send(1).unwrap(), || a.send(2).unwrap()));
    assert!(b.try_iter().eq([1, 2]));
}

reo! {
    connector Stage(probe: Probe) {
        input a: u32;
        output b: u32;

        a -> map(|n| probe.visit(n)) -> fifo(4) -> b;
    }

    connector SerialPair(probe: Probe) {
        input ins[2]: u32;
        output outs[2]: u32;

        ins[0] -> map(|n| probe.visit(n)) -> fifo(4) -> outs[0];
        ins[1] -> Stage(probe) -> outs[1];
    }

    #[reo(parallel)]
    connector ParallelPair(probe: Probe) {
        input ins[2]: u32;
        output outs[2]: u32;

        for i in 0..2 {
            ins[i] -> map(|n| probe.visit(n)) -> fifo(4) -> outs[i];
        }
    }

    connector SerialUser(probe: Probe) {
        input ins[6]: u32;
        output outs[6]: u32;

        ins[0..2] -> SerialPair(probe) -> outs[0..2];
        ins[2..4] -> ParallelPair(probe) -> outs[2..4];
        for i in 4..6 {
            ins[i] -> map(|n| probe.visit(n)) -> fifo(4) -> outs[i];
        }
    }

    #[reo(parallel)]
    connector ParallelUser(probe: Probe) {
        input ins[6]: u32;
        output outs[6]: u32;

        ins[0..2] -> SerialPair(probe) -> outs[0..2];
        for i in 2..4 {
            ins[i] -> Stage(probe) -> outs[i];
        }
        for i in 4..6 {
            ins[i] -> map(|n| probe.visit(n)) -> fifo(4) -> outs[i];
        }
    }
}

#[test]
fn the_functions_of_a_part_and_of_its_user_never_overlap() {
    let (probe, _watchdog) = (Probe::default(), Watchdog::start());
    let SerialPair { ins, outs } = SerialPair::new(probe.clone());
    assert!(!sends_overlap(&probe, CHANCE, &ins, &outs));
}

#[test]
fn a_part_keeps_its_option_in_a_user_without_it() {
    let (probe, _watchdog) = (Probe::default(), Watchdog::start());
    let SerialUser { ins, outs } = SerialUser::new(probe.clone());
    assert!(sends_overlap(&probe, DEADLINE, &ins[2..], &outs[2..]));
}

#[test]
fn the_option_of_a_part_does_not_spread_to_its_user_or_other_parts() {
    let (probe, _watchdog) = (Probe::default(), Watchdog::start());
    let SerialUser { ins, outs } = SerialUser::new(probe.clone());
    assert!(!sends_overlap(&probe, CHANCE, &ins, &outs));
    assert!(!sends_overlap(&probe, CHANCE, &ins[4..], &outs[4..]));
}

#[test]
fn the_option_of_a_user_does_not_spread_to_its_parts() {
    let (probe, _watchdog) = (Probe::default(), Watchdog::start());
    let ParallelUser { ins, outs } = ParallelUser::new(probe.clone());
    assert!(!sends_overlap(&probe, CHANCE, &ins, &outs), "within one part");
    assert!(!sends_overlap(&probe, CHANCE, &ins[2..], &outs[2..]), "in two parts");
}

#[test]
fn a_user_keeps_its_option_beside_parts_without_it() {
    let (probe, _watchdog) = (Probe::default(), Watchdog::start());
    let ParallelUser { ins, outs } = ParallelUser::new(probe.clone());
    assert!(sends_overlap(&probe, DEADLINE, &ins[4..], &outs[4..]));
}

#[test]
fn a_panic_in_one_region_poisons_all() {
    macro_rules! ports {
        ($($module:ident),*) => {
            cases([$({
                let $module::Failing { a, idle, blocked, b, starved, full } = $module::Failing::new();
                (stringify!($module), ([a, idle, blocked], [b, starved, full]))
            }),*])
        };
    }
    for (ins, outs) in ports!(serial, serial_lazy, parallel, parallel_lazy) {
        let ([a, _, blocked], [b, starved, _]) = (&ins, &outs);
        thread::scope(|scope| {
            // A thread on its way into `b` could come upon the step, and be the one to panic.
            let behind = pending(b.recv_async());
            let receiver = scope.spawn(|| starved.recv());
            let sender = scope.spawn(|| blocked.send(2));
            pause();
            assert_eq!(panic_of(|| a.send(1)), "map fails");
            assert!(ins.iter().all(|port| port.is_poisoned() && port.send(3) == Err(SendError(3))));
            assert!(outs.iter().all(|port| port.is_poisoned() && port.recv() == Err(RecvError)));
            assert_eq!([ready(behind), receiver.join().unwrap()], [Err(RecvError); 2]);
            assert_eq!(sender.join().unwrap(), Err(SendError(2)));
        });
    }
}

#[test]
fn a_step_that_takes_the_last_value_has_ended_the_port_for_whoever_waited_for_it() {
    for is_lazy in [false, true] {
        let (_watchdog, probe) = (Watchdog::start(), Probe::default());
        let (a, b) = if is_lazy {
            let parallel_lazy::AroundAQueue { a, b } =
                parallel_lazy::AroundAQueue::new(probe.clone());
            (a, b.into_async())
        } else {
            let parallel::AroundAQueue { a, b } = parallel::AroundAQueue::new(probe.clone());
            (a, b.into_async())
        };
        // It has the connector prove that `b` can still fire.
        let early = pending(b.recv());
        a.send(1).unwrap();
        drop(a);
        drop(early);

        let ((visits, changed), b) = (&*probe.0, b.into_sync());
        visits.lock().unwrap().patience = Some(CHANCE);
        thread::scope(|scope| {
            scope.spawn(|| assert_eq!(b.recv(), Ok(1)));
            drop(changed.wait_while(visits.lock().unwrap(), |it| it.begun == 0));
            // This waits for the function, and gets the connector before its caller does.
            assert!(b.is_disconnected());
        });
    }
}

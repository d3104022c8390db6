//! Large connectors. These tests count work and memory; `benches/scaling` measures time.

use std::cell::Cell;

use reo_rt::connectors::{EarlyAsyncMerger, LateAsyncRouter};
use reo_rt::{Receiver, Sender, reo};

use crate::allocator::usage;
use crate::support::*;

thread_local!(static TESTS: Cell<usize> = const { Cell::new(0) });

/// A guard's answer, counted. A search that goes back over its choices asks again.
fn counted(answer: bool) -> bool {
    TESTS.set(TESTS.get() + 1);
    answer
}

reo! {
    connector Lossy(n: usize) {
        input a: usize; output bs[n]: usize;
        for i in 0..n { a -> filter(|_| counted(true)) -> lossy() -> fifo1() -> bs[i]; }
    }
    connector LossyFirst(n: usize) {
        input a: usize; output bs[n]: usize;
        for i in 0..n { a -> lossy() -> filter(|_| counted(true)) -> fifo1() -> bs[i]; }
    }
    connector Filters(n: usize) {
        input a: usize; output bs[n]: usize;
        for i in 0..n { a -> filter(|value| counted(i % 3 != value % 3)) -> fifo1() -> bs[i]; }
    }
    connector Lossy1000 = Lossy(1000);
    connector Filters1000 = Filters(1000);
}

/// Sends a value, and checks that this takes a few tests for each branch.
#[track_caller]
fn offer(a: &Sender<usize>, value: usize) -> bool {
    TESTS.set(0);
    let is_sent = a.try_send(value).is_ok();
    assert!(TESTS.get() <= 5 * 1000, "{} tests", TESTS.get());
    is_sent
}

#[test]
fn a_thousand_lossy_branches_take_linear_work() {
    with_deadline(|| {
        let (literal, sized, first) = (Lossy1000::new(), Lossy::new(1000), LossyFirst::new(1000));
        for (a, bs) in [(literal.a, &literal.bs[..]), (sized.a, &sized.bs), (first.a, &first.bs)] {
            assert!(offer(&a, 1));
            assert!(bs.iter().step_by(2).all(|b| drain(b) == [1]));
            assert!(offer(&a, 2) && offer(&a, 3));
            assert!(bs.iter().zip([2, 1].iter().cycle()).all(|(b, &value)| drain(b) == [value]));
        }
    });
}

#[test]
fn a_thousand_filter_branches_take_linear_work_even_to_refuse() {
    with_deadline(|| {
        let (literal, sized) = (Filters1000::new(), Filters::new(1000));
        for (a, bs) in [(literal.a, &literal.bs[..]), (sized.a, &sized.bs)] {
            assert!(offer(&a, 1));
            assert_eq!(bs[..999].iter().flat_map(drain).count(), 666);
            assert!(!offer(&a, 2), "the last buffer is full");
            assert!(offer(&a, 3));
            assert_eq!(bs.iter().flat_map(drain).count(), 667);
        }
    });
}

/// The shape of `OrderedMap`: a queue of numbers says which branch gives the next value.
#[test]
fn a_route_to_a_thousand_ready_branches_is_asked_a_few_times_for_each_value() {
    reo! {
        connector InOrder(n: usize) {
            input next: usize; input results[n]: usize; output out: usize;
            let turn[n]: usize;
            next -> fifo(4) -> route(|&branch| { counted(true); branch }) -> turn;
            for i in 0..n {
                results[i] -> fifo(4) -> ready[i] -> out;
                (turn[i], ready[i]) -> sync_drain();
            }
        }
    }
    with_deadline(|| {
        let InOrder { next, results, out } = InOrder::new(1000);
        for (branch, result) in results.iter().enumerate() {
            assert_eq!(fill(result, [branch; 2]), 2);
        }
        for branch in (0..100).map(|round| round * 377 % 1000) {
            TESTS.set(0);
            next.try_send(branch).unwrap();
            assert_eq!(out.try_recv(), Ok(branch));
            assert!(TESTS.get() <= 8, "{} calls", TESTS.get());
        }
    });
}

#[test]
fn new_takes_linear_memory() {
    let peak = |n| usage(|| drop(EarlyAsyncMerger::<u8>::new(n))).peak;
    let (small, large) = (peak(256), peak(4096));
    assert!(large <= 20 * small, "{small} bytes, then {large}");
}

/// Which of 64 buffers are full is the state, and nearly every send is a step never seen before.
#[test]
fn memory_stays_flat_with_two_to_the_64_states() {
    let Lossy { a, bs } = Lossy::new(64);
    let mut random = fastrand::Rng::with_seed(1);
    let mut walk = |rounds| {
        for value in 0..rounds {
            a.try_send(value).unwrap();
            (0..8).for_each(|_| _ = bs[random.usize(..64)].try_recv());
        }
    };
    let early = usage(|| walk(200));
    let late = usage(|| walk(800));
    assert!(late.peak <= early.peak, "{early:?}, then {late:?}");
}

/// Runs `round` until buffers have their size, and then checks that it allocates nothing.
#[track_caller]
fn assert_no_allocation(round: impl Fn(usize)) {
    (0..200).for_each(&round);
    assert_eq!(usage(|| (0..1000).for_each(&round)).allocations, 0);
}

both! {
    fn a_value_costs_no_allocation() {
        reo! {
            connector C {
                input xs[2]: usize; output y: (usize, usize); output z: [usize; 32];
                xs -> x -> filter(|n| n % 5 > 0) -> fifo(4) -> left;
                x -> lossy() -> map(|n| [n; 32]) -> overwrite(2) -> z;
                repeat(1) -> right;
                (left, right) -> zip() -> y;
            }
        }
        let C { xs, y, z } = C::new();
        assert_no_allocation(|value| {
            let recv = pending(z.recv_async());
            xs[value % 2].send(value).unwrap();
            assert_eq!(done(recv), Ok([value; 32]));
            assert_eq!(y.try_recv().ok(), (value % 5 > 0).then_some((value, 1)));
        });
    }
}

#[test]
fn nor_does_it_at_a_run_time_size_or_after_a_port_has_closed() {
    let LateAsyncRouter { tail, mut heads } = LateAsyncRouter::new(5);
    let check = |heads: &[Receiver<usize>]| {
        assert_no_allocation(|value| {
            tail.send(value).unwrap();
            assert_eq!(heads.iter().find_map(|head| head.try_recv().ok()), Some(value));
        });
    };
    check(&heads);
    heads.pop();
    check(&heads);
}

const BURST: usize = 200_000;
const KIB: isize = 1024;

/// 64 bytes.
type Line = [u64; 8];

fn lines() -> impl Iterator<Item = Line> {
    (0..BURST as u64).map(|number| [number; 8])
}

/// Runs `test` on each kind of queue that can hold a burst.
fn on_long_queues(test: impl Fn(Sender<Line>, Receiver<Line>)) {
    reo! {
        connector Plain { input a: Line; output b: Line; a -> unbounded() -> b; }
        connector Mapped { input a: Line; output b: Line; a -> map(|line| line) -> unbounded() -> b; }
        connector Large { input a: Line; output b: Line; a -> fifo(1 << 20) -> b; }
        /// It outlives `b`, whose queue is then cut off.
        #[reo(lazy)]
        connector Beside {
            input a: Line; output b: Line; input c: (); output d: ();
            a -> unbounded() -> map(|line| line) -> b;
            c -> d;
        }
    }
    let (plain, mapped, large, beside) = (Plain::new(), Mapped::new(), Large::new(), Beside::new());
    for (name, a, b) in [
        ("plain", plain.a, plain.b),
        ("mapped", mapped.a, mapped.b),
        ("large", large.a, large.b),
        ("beside", beside.a, beside.b),
    ] {
        println!("case: {name}");
        test(a, b);
    }
}

#[test]
fn a_queue_gives_its_memory_back_as_it_drains() {
    on_long_queues(|a, b| {
        let mut expected = lines();
        let mut take = |count| {
            usage(|| assert!(b.try_iter().take(count).eq(expected.by_ref().take(count)))).kept
        };
        let full = usage(|| assert_eq!(fill(&a, lines()), BURST)).kept;
        let low = full + take(BURST - BURST / 16);
        assert!(low < full / 2, "{low} of {full} bytes hold a sixteenth of the values");
        let empty = low + take(BURST / 16);
        assert!(empty < 256 * KIB, "{empty} bytes hold nothing");
    });
}

#[test]
fn dropping_the_sender_of_a_backlog_takes_little_memory() {
    on_long_queues(|a, b| {
        let full = usage(|| assert_eq!(fill(&a, lines()), BURST)).kept;
        let close = usage(|| drop(a));
        assert!(close.peak < 64 * KIB, "{close:?}");
        let empty = full + close.kept + usage(|| assert!(b.try_iter().eq(lines()))).kept;
        assert!(empty < 256 * KIB, "{empty} bytes hold nothing");
    });
}

#[test]
fn dropping_the_receiver_of_a_backlog_takes_little_memory_and_frees_the_rest() {
    on_long_queues(|a, b| {
        let full = usage(|| assert_eq!(fill(&a, lines()), BURST)).kept;
        let close = usage(|| drop(b));
        assert!(close.peak < 64 * KIB, "{close:?}");
        assert!(full + close.kept < 256 * KIB, "{full} bytes, then {close:?}");
    });
}

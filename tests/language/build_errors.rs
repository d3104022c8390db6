//! Arguments that give no valid wiring.

use std::fmt::Debug;
use std::panic::catch_unwind;

use reo_rt::connectors::{Barrier, EarlyAsyncMerger};
use reo_rt::{BuildError, reo};

use crate::allocator::usage;

reo! {
    connector Pick(n: usize, i: usize) { input xs[n]: u8; output y: u8; xs -> drain(); xs[i] -> y; }
    connector Last(n: usize) { input xs[n]: u8; output y: u8; xs -> drain(); xs[n - 1] -> y; }
    connector Range(from: usize, to: usize) { input xs[4]: u8; xs -> drain(); xs[from..to] -> sync_drain(); }
    connector Ratio(a: usize, b: usize) { input xs[a * a / b]: u8; xs -> sync_drain(); }
    connector Signed(n: i32) { input xs[n]: u8; xs -> sync_drain(); }
    connector Pairs(n: usize, m: usize) { input xs[n]: u8; output ys[m]: u8; xs -> ys; }
    connector Queue(capacity: usize, values: usize) {
        input a: usize; output b: usize;
        a -> fifo_from(capacity, 0..values) -> b;
    }
    connector Steps(n: usize, step: usize) {
        input a: u8;
        for i in (0..n).step_by(step) { a -> drain(); }
    }
    connector Partial(fed: usize, read: usize) {
        input a: u8;
        let xs[2];
        a -> xs[..fed];
        xs[..read] -> drain();
    }
    connector Nested(depth: usize) {
        input a: u8; output b: u8;
        if depth == 0 { a -> b; } else { a -> Nested(depth - 1) -> b; }
    }
    connector Outer(i: usize) { input a: u8; output b: u8; a -> Pick(1, i) -> b; }
    connector Grid(n: usize) {
        input a: u8;
        for i in 0..n { for j in 0..n { a -> fifo1() -> drain(); } }
    }
}

#[track_caller]
fn refuses(result: Result<impl Debug, BuildError>, cause: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(cause), "{message}");
}

#[test]
fn indices_must_be_in_range() {
    assert!(Pick::try_new(3, 2).is_ok());
    refuses(Pick::try_new(3, 3), "`Pick`: `xs[3]` is out of range: `xs` has 3 elements");
    refuses(Pick::try_new(3, usize::MAX), "is out of range");
    refuses(Range::try_new(0, 5), "`xs[4]` is out of range");
    refuses(Range::try_new(3, 1), "the range 3..1 runs backwards");
}

#[test]
fn arithmetic_must_stay_in_usize() {
    refuses(Last::try_new(0), "`n - 1` goes below zero");
    refuses(Ratio::try_new(2, 0), "divides by zero");
    refuses(Ratio::try_new(usize::MAX, 1), "overflows");
    refuses(Signed::try_new(-1), "`n` is below zero");
    refuses(Steps::try_new(4, 0), "cannot step by 0");
}

#[test]
fn ends_must_match_up() {
    assert!(Pairs::try_new(0, 0).is_ok() && Partial::try_new(2, 2).is_ok());
    refuses(Pairs::try_new(2, 3), "2 ends on its left, but 3 on its right");
    refuses(Range::try_new(2, 2), "`sync_drain()` needs at least one end");
    refuses(Partial::try_new(1, 2), "`xs[1]`");
    refuses(Partial::try_new(2, 1), "`xs[1]`");
    assert_ne!(Partial::try_new(1, 2).unwrap_err(), Partial::try_new(2, 1).unwrap_err());
}

#[test]
fn a_buffer_needs_room_for_its_values() {
    assert!(Queue::try_new(2, 2).is_ok());
    refuses(Queue::try_new(0, 0), "a capacity of at least 1");
    refuses(Queue::try_new(2, usize::MAX), "a capacity of 2 is given more values");
}

#[test]
fn a_fault_in_a_part_names_both_definitions() {
    refuses(Outer::try_new(1), "cannot build `Outer`: in `Pick`, `xs[1]` is out of range");
}

#[test]
fn new_panics_with_the_same_message() {
    let payload = catch_unwind(|| Last::new(0)).unwrap_err();
    assert_eq!(payload.downcast_ref(), Some(&Last::try_new(0).unwrap_err().to_string()));
}

#[test]
fn recursion_has_a_limit_that_a_threads_stack_can_hold() {
    assert!(Nested::try_new(99).is_ok());
    refuses(Nested::try_new(usize::MAX), "limit of 100 levels");
}

#[test]
fn a_size_past_the_limit_is_refused_without_being_allocated() {
    for n in [2_000_001, u32::MAX as usize, usize::MAX] {
        let used = usage(|| {
            refuses(Barrier::try_new(n), "the limit is 2000000");
            refuses(EarlyAsyncMerger::<u8>::try_new(n), "the limit is 2000000");
            refuses(Steps::try_new(n, 1), "the limit is 2000000");
        });
        assert!(used.peak < 1 << 16, "{used:?}");
    }
}

#[test]
fn so_are_loops_that_multiply_past_the_limit() {
    let used = usage(|| refuses(Grid::try_new(10_000), "limit"));
    assert!(used.peak < 1 << 20, "{used:?}");
}

//! Automata that look at a value after its only taker has run. It is cloned if its type is known to be `Clone`, and
//! the wiring is refused if not.

use std::sync::Arc;

use reo_rt::{JoinError, reo};

use crate::fan_outs::refusal;
use crate::support::*;

mod elsewhere {
    reo_rt::reo! {
        /// Passes `seen` on, looks at it on the way, and takes `taken`.
        pub automaton Peek<S, T> {
            input seen: S; input taken: T; output passed: S; output out: (T, usize);
            state Only {
                on (seen, taken, passed, out) { out = (taken, size_of_val(&seen)); passed = seen; }
            }
        }
    }
}

#[test]
fn a_guard_may_see_a_value_with_what_was_made_of_it() {
    reo! {
        automaton Same<T: PartialEq> {
            input own: T; input shared: Arc<T>; output same: Arc<T>;
            state Only { on (own, shared, same) if *own == **shared { same = shared; } }
        }
        connector Twice<T: PartialEq + Sync> {
            input a: T; output z: Arc<T>;
            a -> share() -> shared;
            (a, shared) -> Same() -> fifo1() -> z;
        }
        connector Bytes = Twice<u8>();
    }
    let Bytes { a, z } = Bytes::new();
    assert_eq!((fill(&a, [4]), drain(&z)), (1, vec![Arc::new(4)]));
    // The second `new` of a known size only replays the first.
    for _ in 0..2 {
        assert_eq!(
            refusal(Twice::<Unique>::try_new()),
            "cannot build `Twice`: in `Same`, the values that it looks at in `own` must be copied, but their \
            type, `language::support::Unique`, is not known to be `Clone`; add the bound `T: Clone` to `Same`"
        );
    }
}

#[test]
fn an_automaton_may_take_the_value_that_it_looks_at() {
    reo! {
        use elsewhere::Peek;

        connector Forked<T> {
            input a: T; output z: (T, usize);
            (a, a) -> Peek() -> (passed, out);
            passed -> drain();
            out -> fifo1() -> z;
        }
        connector Looped<T> {
            input a: T; output z: (Box<T>, usize);
            (a, boxed) -> Peek() -> (passed, out);
            passed -> map(Box::new) -> boxed;
            out -> fifo1() -> z;
        }
        connector ForkedBytes = Forked<u8>();
        connector LoopedBytes = Looped<u8>();
    }
    let ForkedBytes { a, z } = ForkedBytes::new();
    assert_eq!((fill(&a, [4]), drain(&z)), (1, vec![(4, 1)]));
    let LoopedBytes { a, z } = LoopedBytes::new();
    assert_eq!((fill(&a, [4]), drain(&z)), (1, vec![(Box::new(4), 1)]));
    assert!(refusal(Forked::<Unique>::try_new()).contains("looks at in `seen`"));
    assert!(refusal(Looped::<Unique>::try_new()).contains("looks at in `seen`"));
}

reo! {
    use elsewhere::Peek;

    /// Each takes what the other looks at.
    connector Crossed<T> {
        input a: T; input b: T; output z: ((T, usize), (T, usize));
        (a, b2) -> Peek() -> (a2, first);
        (b, a2) -> Peek() -> (b2, second);
        (first, second) -> zip() -> z;
    }
}

#[test]
fn two_automata_may_each_take_what_the_other_looks_at_and_nothing_else_is_copied() {
    reo! {
        use self::Crossed;

        #[reo(lazy)]
        connector Lazy = Onward();
        connector Onward {
            input a: u8; output z: (usize, Unique);
            repeat(()) -> map(|()| 9) -> b;
            (a, b) -> Crossed() -> map(|(first, second)| Unique(usize::from(first.0 - second.0))) -> made;
            made -> map(|made| made) -> kept;
            made -> map_ref(|made| made.0) -> seen;
            (seen, kept) -> zip() -> fifo1() -> z;
        }
    }
    let (Onward { a, z }, Lazy { a: b, z: y }) = (Onward::new(), Lazy::new());
    assert_eq!((fill(&a, [4]), drain(&z)), (1, vec![(5, Unique(5))]));
    assert_eq!((fill(&b, [4]), drain(&y)), (1, vec![(5, Unique(5))]));
    assert!(refusal(self::Crossed::<Unique>::try_new()).ends_with("`S: Clone` to `Peek`"));
}

#[test]
fn a_look_that_can_come_first_needs_no_clone() {
    reo! {
        use elsewhere::Peek;

        connector Row {
            input a: Unique; output z: (Unique, usize);
            repeat(()) -> unit;
            (a, unit) -> Peek() -> (passed, first);
            (first, passed) -> Peek() -> (spare, second);
            spare -> drain();
            second -> fifo1() -> z;
        }
    }
    let Row { a, z } = Row::new();
    assert_eq!((fill(&a, [Unique(1)]), drain(&z)), (1, vec![(Unique(1), size_of::<usize>())]));
}

#[test]
fn a_party_whose_look_needs_a_copy_which_cannot_be_made_does_not_join() {
    reo! {
        use elsewhere::Peek;

        connector Hub<T> {
            party callers: Caller(is_tied: bool) {
                input a: T; output z: (T, usize);
                let passed; let out;
                if is_tied {
                    (a, passed) -> Peek() -> (passed, out);
                } else {
                    a -> map(|a| (a, 0)) -> out;
                }
                out -> fifo1() -> z;
            }
        }
        connector Bytes = Hub<u8>();
    }
    let Caller { a, z } = Bytes::new().callers.join(true).unwrap();
    assert_eq!((fill(&a, [4]), drain(&z)), (1, vec![(4, 1)]));
    let Hub { callers } = Hub::<Unique>::new();
    assert!(callers.join(false).is_ok());
    assert!(
        matches!(callers.join(true), Err(JoinError::Invalid(cause)) if cause.contains("`seen`"))
    );
}

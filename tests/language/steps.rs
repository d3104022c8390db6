//! Steps are atomic, fire as soon as they can, and run users' functions as promised.

use std::panic::catch_unwind;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::support::*;

both! {
    /// Word (iii) of Jongmans, Kappé and Arbab, "Constraint automata with memory cells and their
    /// composition", section 4.1: three sends and a receive in one step, then two receives alone.
    fn alternator_3_runs_the_word_of_the_paper() {
        reo! {
            connector Alternator3 = Alternator<u8>(3);
            use reo_rt::connectors::Alternator;
        }
        let Alternator3 { tails, head } = Alternator3::new();
        let offer = |first: u8| [0, 1, 2].map(|i| pending(tails[usize::from(i)].send_async(first + i)));
        let mut sends = offer(0);
        for first in [0, 3, 6] {
            assert_eq!(head.try_recv(), Ok(first));
            assert_eq!(sends.map(done), [Ok(()); 3]);
            sends = offer(first + 3);
            for item in [first + 1, first + 2] {
                assert_eq!(head.try_recv(), Ok(item));
                sends = sends.map(pending);
            }
        }
    }

    fn a_step_that_cannot_fire_leaves_no_trace() {
        reo! {
            connector C(calls: Arc<AtomicUsize>) {
                input a: u8; input gate: (); output b: u8;
                a -> map(|n| { calls.fetch_add(1, Relaxed); n }) -> unbounded() -> b;
                (a, gate) -> sync_drain();
            }
        }
        let calls = Arc::new(AtomicUsize::new(0));
        let C { a, gate, b } = C::new(calls.clone());
        assert!(is_full(&a, 1));
        let send = pending(a.send_async(2));
        assert!(is_empty(&b) && calls.load(Relaxed) == 0);
        gate.try_send(()).unwrap();
        assert_eq!((done(send), drain(&b), calls.load(Relaxed)), (Ok(()), vec![2], 1));
    }

    fn map_runs_once_however_many_take_its_result_or_none() {
        reo! {
            connector C {
                input a: (); output bs[2]: u8;
                a -> scan(0, |count, ()| { *count += 1; *count }) -> counted;
                for i in 0..2 { counted -> lossy() -> fifo1() -> bs[i]; }
            }
        }
        let C { a, bs } = C::new();
        assert_eq!((fill(&a, [(); 3]), bs.each_ref().map(drain)), (3, [vec![1], vec![1]]));
        assert_eq!((fill(&a, [()]), bs.each_ref().map(drain)), (1, [vec![4], vec![4]]));
    }

    fn a_value_never_causes_itself() {
        reo! {
            connector C {
                input a: u8; output b: u8;
                a -> x -> router() -> (back, on);
                back -> x;
                on -> b;
            }
        }
        let C { a, b } = C::new();
        assert!(is_empty(&b) && is_full(&a, 0));
        let _send = pending(a.send_async(1));
        assert_eq!(drain(&b), [1]);
    }

    fn a_step_that_changes_nothing_never_fires() {
        reo! { connector C { input a: u8; output b: u8; a -> variable() -> lossy() -> b; } }
        with_deadline(|| {
            let C { a, b } = C::new();
            assert_eq!((fill(&a, [1, 2]), b.try_recv()), (2, Ok(2)));
        });
    }

    fn no_step_is_left_enabled_when_a_call_returns() {
        reo! { connector C { input a: u8; output b: u8; a -> fifo1() -> fifo1() -> fifo1() -> b; } }
        let C { a, b } = C::new();
        assert_eq!(fill(&a, 0..), 3);
        let send = pending(a.send_async(3));
        assert_eq!((b.try_recv(), done(send)), (Ok(0), Ok(())));
        assert_eq!(drain(&b), [1, 2, 3]);
    }

    fn steps_without_ports_have_fired_when_new_returns() {
        reo! { connector C { input a: u8; output b: u8; a -> fifo1_full(9) -> fifo1() -> b; } }
        let C { a, b } = C::new();
        assert_eq!((fill(&a, 0..), drain(&b)), (1, vec![9, 0]));
    }

    fn a_feedback_loop_runs_to_its_end_within_one_call() {
        reo! {
            connector C {
                input start: u32; output last: u32;
                start -> next -> fifo(2) -> route(|&n| usize::from(n < 10)) -> (large, small);
                large -> map(|n| n / 2) -> next;
                small -> fifo1() -> last;
            }
        }
        let C { start, last } = C::new();
        assert_eq!((fill(&start, [1000]), drain(&last)), (1, vec![7]));
    }

    fn operations_on_a_port_complete_in_order() {
        reo! { connector C { input a: u8; output b: u8; a -> b; } }
        let C { a, b } = C::new();
        let _sends = [1, 2, 3].map(|value| pending(a.send_async(value)));
        assert_eq!(drain(&b), [1, 2, 3]);
        let recvs = [(); 3].map(|()| pending(b.recv_async()));
        assert_eq!((fill(&a, 4..), recvs.map(done)), (3, [Ok(4), Ok(5), Ok(6)]));
    }

    fn a_panic_unwinds_its_caller_and_disconnects_everybody() {
        reo! {
            connector C {
                input a: u8; output b: u8; input far: u8; output away: u8;
                a -> map(|n| 1 / n) -> fifo1() -> b;
                far -> away;
            }
        }
        let C { a, b, far, away } = C::new();
        let bystander = pending(far.send_async(7));
        assert!(!b.is_poisoned());
        assert!(catch_unwind(|| a.try_send(0)).is_err());
        assert_eq!(done(bystander).unwrap_err().0, 7);
        assert!(rest(&b).is_empty() && away.is_poisoned() && is_refused(&a, 1));
    }
}

//! Sends whose values a guard looks at: one that must wait holds up none that can pass.

use reo_rt::SendError;

use crate::shapes::*;
use crate::turns::starve;

/// Even values go to the first receiver and odd ones to the second. Their queues hold 0 and 1.
fn lanes() -> impl Iterator<Item = (Tx, [Rx; 2])> {
    both!(Lanes(1)).map(|([tx], rx)| (tx.try_send(0).and(tx.try_send(1)).map(|()| tx).unwrap(), rx))
}

#[test]
fn a_send_that_can_pass_overtakes_those_that_cannot() {
    for (tx, [even, odd]) in lanes() {
        let [blocked, _also] = [2, 4].map(|value| waiting(tx.send(value)));
        assert_eq!((drain(&odd), ready(tx.send(3))), (vec![1], Ok(())));
        assert_eq!((drain(&odd), tx.try_send(5)), (vec![3], Ok(())));
        assert_eq!((drain(&odd), tx.clone().into_sync().send(7)), (vec![5], Ok(())));
        assert!(!blocked.is_woken());
        assert_eq!((drain(&even), blocked.finish(), drain(&even)), (vec![0], Ok(()), vec![2]));
    }
}

#[test]
fn room_wakes_a_send_that_can_use_it_and_that_passes_the_wake_up_on() {
    for (tx, [even, odd]) in lanes() {
        let mut tasks = Vec::from([2, 3, 4, 5, 6, 7].map(|value| waiting(tx.send(value))));
        assert_eq!(drain(&odd), [1]);
        assert_eq!([(); 2].map(|()| woken(&mut tasks).future.withdraw()), [Some(3), Some(5)]);
        assert_eq!((woken(&mut tasks).finish(), drain(&odd)), (Ok(()), vec![7]));
        assert_eq!((tasks.iter().any(Task::is_woken), drain(&even)), (false, vec![0]));
    }
}

#[test]
fn a_send_that_is_woken_does_not_stand_for_one_with_another_way() {
    for (tx, rx) in lanes() {
        let [first, second] = [2, 3].map(|value| waiting(tx.send(value)));
        assert_eq!(rx.each_ref().map(drain), [[0], [1]]);
        assert_eq!((second.finish(), first.future.withdraw()), (Ok(()), Some(2)));
    }
}

#[test]
fn a_send_is_owed_its_turn_only_on_its_own_way() {
    for (tx, [even, odd]) in lanes() {
        let (_blocked, mut owed) = (waiting(tx.send(2)), waiting(tx.send(3)));
        starve(&mut owed, || assert_eq!(drain(&odd), [1]), || tx.try_send(1).is_ok());
        assert_eq!((drain(&even), tx.try_send(4)), (vec![0], Ok(())));
        assert_eq!((owed.finish(), drain(&odd)), (Ok(()), vec![3]));
    }
}

#[test]
fn an_owed_send_that_cannot_pass_holds_up_nobody() {
    // Nothing shows that it is owed until its step is enabled, so this checks after each miss.
    for (tx, [even, odd]) in lanes() {
        let mut task = waiting(tx.send(3));
        assert_eq!(drain(&even), [0]);
        for _ in (0..=100).take_while(|_| odd.try_recv().is_ok() && tx.try_send(1).is_ok()) {
            assert!(task.poll().is_pending());
            assert_eq!((tx.try_send(2), drain(&even)), (Ok(()), vec![2]));
        }
        assert_eq!(task.finish(), Ok(()));
    }
}

#[test]
fn a_send_that_is_steered_to_a_closed_port_fails_alone() {
    for (tx, [even, odd]) in lanes() {
        let [blocked, doomed] = [2, 3].map(|value| waiting(tx.send(value)));
        drop(odd);
        assert_eq!((doomed.finish(), ready(tx.send(5))), (Err(SendError(3)), Err(SendError(5))));
        assert_eq!((drain(&even), blocked.finish()), (vec![0], Ok(())));
    }
}

#[test]
fn a_filter_drops_a_value_behind_one_that_waits() {
    for ([tx], [rx]) in both!(Filter(1, |x| *x < 9)) {
        tx.try_send(0).unwrap();
        let blocked = waiting(tx.send(1));
        assert_eq!((ready(tx.send(9)), tx.try_send(9)), (Ok(()), Ok(())));
        assert_eq!((drain(&rx), blocked.finish(), drain(&rx)), (vec![0], Ok(()), vec![1]));
    }
}

#[test]
fn polling_a_blocked_send_takes_constant_memory() {
    for (tx, _rx) in lanes() {
        let mut first = waiting(tx.send(2));
        crate::cancellation::assert_keeps_nothing(|| {
            assert!(first.poll().is_pending());
            drop(pending(tx.send(3)));
        });
    }
}

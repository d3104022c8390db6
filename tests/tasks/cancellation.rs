//! At a buffer, a future holds no value and no room, so cancelling it has no effect.

use std::mem;

use reo_rt::{TryRecvError, TrySendError};

use crate::allocator::usage;
use crate::shapes::*;

#[test]
fn a_receive_that_is_woken_has_taken_nothing() {
    for ([tx, _], [rx, other], _spare) in buffers(1) {
        for withdraws in [false, true] {
            let receive = waiting(rx.recv());
            tx.try_send(1).unwrap();
            assert!(receive.is_woken());
            assert_eq!(tx.try_send(2), Err(TrySendError::Full(2)));
            if withdraws {
                assert_eq!(receive.future.withdraw(), None);
            } else {
                drop(receive);
            }
            assert_eq!(drain(&other), [1]);
        }
    }
}

#[test]
fn a_send_that_is_woken_is_not_delivered_and_holds_no_room() {
    for ([tx, other], [rx, _], _spare) in full_buffers() {
        let [dropped, withdrawn] = [8, 9].map(|value| waiting(tx.send(value)));
        assert_eq!((drain(&rx), dropped.is_woken()), (vec![0], true));
        assert_eq!((other.try_send(1), drain(&rx)), (Ok(()), vec![1]));
        drop(dropped);
        assert_eq!(withdrawn.future.withdraw(), Some(9));
        assert_eq!((other.try_send(2), drain(&rx)), (Ok(()), vec![2]));
    }
}

#[test]
fn a_send_that_no_longer_needs_a_detached_reader_is_only_woken() {
    for ([tx], [rx, tap]) in both!(Tapped()) {
        let send = waiting(tx.send(1));
        drop(tap);
        assert_eq!((send.is_woken(), rx.try_recv()), (true, Err(TryRecvError::Empty)));
        assert_eq!(send.future.withdraw(), Some(1));
    }
}

#[test]
fn a_future_that_is_never_polled_does_nothing() {
    for ([tx, _], [rx, _], _spare) in buffers(1) {
        let (send, receive) = (tx.send(1), rx.recv());
        assert_eq!((rx.try_recv(), send.withdraw()), (Err(TryRecvError::Empty), Some(1)));
        tx.try_send(2).unwrap();
        assert_eq!((receive.withdraw(), rx.try_recv()), (None, Ok(2)));
    }
}

#[test]
fn a_leaked_future_holds_no_value_and_no_room() {
    for ([tx, _], [rx, _], _spare) in buffers(1) {
        mem::forget(waiting(rx.recv()));
        tx.try_send(0).unwrap();
        mem::forget(waiting(tx.send(9)));
        for value in 0..200 {
            assert_eq!((ready(rx.recv()), ready(tx.send(value + 1))), (Ok(value), Ok(())));
        }
    }
}

#[test]
fn a_map_does_not_run_for_a_future_that_is_cancelled() {
    let calls = Count::default();
    let counted = || {
        let calls = calls.clone();
        move |value| {
            calls.add();
            value
        }
    };
    for ([tx], [rx]) in both!(MapLast(1, counted())) {
        let (before, receive) = (calls.get(), waiting(rx.recv()));
        tx.try_send(1).unwrap();
        drop(receive);
        assert_eq!((calls.get(), drain(&rx), calls.get()), (before, vec![1], before + 1));
    }
    for ([tx], [rx]) in both!(MapFirst(1, counted())) {
        tx.try_send(1).unwrap();
        let (before, send) = (calls.get(), waiting(tx.send(2)));
        assert_eq!(drain(&rx), [1]);
        drop(send);
        assert_eq!(calls.get(), before);
    }
}

#[test]
fn a_worker_behind_a_priority_takes_from_neither_queue_until_it_is_polled() {
    for ([high, low], [rx]) in both!(Ranked(1)) {
        for order in [[(&high, 1), (&low, 2)], [(&low, 2), (&high, 1)]] {
            let [quitter, worker] = [(); 2].map(|()| waiting(rx.recv()));
            order.iter().for_each(|(tx, value)| tx.try_send(*value).unwrap());
            assert!(high.try_send(9).is_err() && low.try_send(9).is_err());
            assert_eq!(quitter.future.withdraw(), None);
            assert_eq!((worker.finish(), drain(&rx)), (Ok(1), vec![2]));
        }
    }
}

#[test]
fn a_send_before_a_router_of_queues_is_in_neither_until_it_is_polled() {
    for ([tx], rx) in both!(Spread()) {
        tx.try_send(0).and(tx.try_send(0)).unwrap();
        let [quitter, send] = [9, 1].map(|value| waiting(tx.send(value)));
        assert_eq!(rx.each_ref().map(drain), [[0], [0]]);
        assert_eq!((quitter.future.withdraw(), send.finish()), (Some(9), Ok(())));
        assert_eq!(rx.each_ref().map(drain).concat(), [1]);
    }
}

#[test]
fn values_move_between_buffers_while_futures_wait_at_both_ends() {
    for ([tx], [rx]) in both!(Chain()) {
        let receive = waiting(rx.recv());
        tx.try_send(1).and(tx.try_send(2)).unwrap();
        let send = waiting(tx.send(3));
        assert!(!send.is_woken());
        assert_eq!((receive.finish(), drain(&rx)), (Ok(1), vec![2]));
        assert_eq!((send.finish(), drain(&rx)), (Ok(()), vec![3]));
    }
}

#[test]
fn the_futures_of_handles_for_threads_still_complete_unpolled() {
    for ([tx, _], [rx, _], _spare) in buffers(1) {
        let (sender, receiver) = (tx.clone().into_sync(), rx.clone().into_sync());
        let (_earlier, receive) = (waiting(rx.recv()), pending(receiver.recv_async()));
        tx.try_send(1).and(tx.try_send(2)).unwrap();
        assert_eq!(receive.withdraw(), Some(1));
        let (_earlier, send) = (waiting(tx.send(9)), pending(sender.send_async(3)));
        assert_eq!((drain(&rx), send.withdraw()), (vec![2, 3], None));
    }
}

#[track_caller]
pub fn assert_keeps_nothing(mut round: impl FnMut()) {
    (0..20).for_each(|_| round());
    // A pointer kept in each round would take twice as much.
    let peak = usage(|| (0..400).for_each(|_| round())).peak;
    assert!(peak < 1500, "it took {peak} bytes");
}

#[test]
fn polling_an_idle_port_takes_constant_memory() {
    for ([tx, _], [rx, mut stream], _spare) in buffers(1) {
        // One that stays at the front keeps the port from starting afresh.
        let mut first = waiting(rx.recv());
        assert_keeps_nothing(|| {
            assert!(first.poll().is_pending());
            drop((pending(rx.recv()), pending(tx.closed())));
            drop(pending(futures::StreamExt::next(&mut stream)));
        });
        tx.try_send(0).unwrap();
        let mut first = waiting(tx.send(1));
        assert_keeps_nothing(|| {
            assert!(first.poll().is_pending());
            drop(pending(tx.send(2)));
        });
    }
}

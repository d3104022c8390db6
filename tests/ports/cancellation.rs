//! Futures that are dropped, withdrawn or forgotten, before and after their step.

use std::{mem, thread};

use reo_rt::{RecvError, SendTimeoutError, TryRecvError, TrySendError};

use crate::support::*;

#[test]
fn a_future_does_nothing_until_it_is_polled() {
    for (tx, rx, _) in channels() {
        let send = tx.send_async(1);
        assert_eq!(rx.try_recv(), Err(TryRecvError::Empty));
        assert_eq!(send.withdraw(), Some(1));
        assert_eq!(rx.recv_async().withdraw(), None);
    }
}

#[test]
fn a_send_that_is_cancelled_in_time_never_arrives() {
    for (tx, rx, places) in full_channels() {
        let [first, second, third] = [8, 9, places].map(|value| pending(tx.send_async(value)));
        assert_eq!(second.withdraw(), Some(9));
        drop(first);
        assert!(rx.try_iter().eq(0..=places));
        assert_eq!(ready(third), Ok(()));
    }
}

#[test]
fn a_send_that_is_cancelled_after_its_step_stays_sent() {
    for (tx, rx, places) in full_channels() {
        let [first, second] = [places, places + 1].map(|value| pending(tx.send_async(value)));
        assert!(rx.try_iter().take(2).eq(0..2));
        drop(first);
        assert_eq!(second.withdraw(), None);
        assert!(rx.try_iter().eq(2..places + 2));
    }
}

#[test]
fn a_send_that_failed_unseen_can_be_withdrawn() {
    for (tx, rx, _) in full_channels() {
        let send = pending(tx.send_async(9));
        drop(rx);
        assert_eq!(send.withdraw(), Some(9));
    }
}

#[test]
fn a_cancelled_send_drops_its_value_at_once() {
    for (tx, _rx, places) in channels() {
        let drops = Count::default();
        (0..places).for_each(|_| tx.try_send(drops.value()).unwrap());
        drop(pending(tx.send_async(drops.value())));
        assert_eq!(drops.get(), 1);
    }
}

#[test]
fn a_receive_that_is_withdrawn_hands_over_what_has_arrived() {
    for (tx, rx, _) in channels() {
        assert_eq!(pending(rx.recv_async()).withdraw(), None);
        let receive = pending(rx.recv_async());
        tx.try_send(1).unwrap();
        assert_eq!(receive.withdraw(), Some(1));
        assert_eq!(rx.try_recv(), Err(TryRecvError::Empty));
    }
}

#[test]
fn a_receive_cancelled_after_its_step_wakes_the_next_task() {
    for (tx, rx, _) in channels() {
        let wakes = Count::default();
        let first = pending(rx.recv_async());
        let second = pending_with(rx.recv_async(), &wakes.waker());
        tx.try_send(1).unwrap();
        drop(first);
        assert_eq!((wakes.get(), ready(second)), (1, Ok(1)));
    }
}

#[test]
fn a_receive_cancelled_after_its_step_wakes_the_next_thread() {
    for (tx, rx, _) in channels() {
        let first = pending(rx.recv_async());
        thread::scope(|scope| {
            let second = scope.spawn(|| rx.recv());
            pause();
            tx.try_send(1).unwrap();
            drop(first);
            assert_eq!(second.join().unwrap(), Ok(1));
        });
    }
}

#[test]
fn values_that_are_given_back_keep_their_order_and_outlast_the_sender() {
    for (tx, rx, places) in channels() {
        let [first, second, third] = [(); 3].map(|()| pending(rx.recv_async()));
        (0..3 + places).for_each(|value| tx.try_send(value).unwrap());
        drop((tx, second, third, first));
        assert!(rx.iter().eq(0..3 + places));
    }
}

#[test]
fn a_value_that_is_given_back_goes_to_a_receive_that_has_not_seen_the_end_yet() {
    for (tx, rx, _) in channels() {
        let [first, second] = [(); 2].map(|()| pending(rx.recv_async()));
        tx.try_send(1).unwrap();
        drop((tx, first));
        assert_eq!(ready(second), Ok(1));
        assert_eq!(rx.recv(), Err(RecvError));
    }
}

#[test]
fn a_value_that_is_given_back_is_dropped_when_the_port_closes() {
    for (tx, rx, _) in channels() {
        let drops = Count::default();
        let [early, late] = [(); 2].map(|()| pending(rx.recv_async()));
        (0..2).for_each(|_| tx.try_send(drops.value()).unwrap());
        drop(early);
        assert_eq!(drops.get(), 0);
        rx.close();
        assert_eq!(drops.get(), 1);
        drop(late);
        assert_eq!(drops.get(), 2);
    }
}

#[test]
fn an_arrival_that_was_given_up_does_not_count_at_a_barrier() {
    for (a, b, c) in twins!(Barrier() => a, b, c) {
        let waiting = pending(b.send_async(0));
        let is_shut = || c.try_send(0) == Err(TrySendError::Full(0));
        assert!(a.try_send(1).is_err() && is_shut());
        assert!(a.send_timeout(2, MOMENT) == Err(SendTimeoutError::Timeout(2)) && is_shut());
        assert!(pending(a.send_async(3)).withdraw() == Some(3) && is_shut());
        drop(pending(a.send_async(4)));
        assert!(is_shut());

        let arrival = pending(a.send_async(5));
        assert_eq!((c.try_send(0), ready(arrival), ready(waiting)), (Ok(()), Ok(()), Ok(())));
    }
}

#[test]
fn only_the_latest_waker_is_woken_and_none_is_kept() {
    for (tx, rx, _) in channels() {
        let (wakes, drops) = (Count::default(), Count::default());
        let tracked = || {
            let value = std::sync::Mutex::new(drops.value());
            waker(move || panic!("a stale waker was woken, with {:p}", &value))
        };
        drop(pending_with(rx.recv_async(), &tracked()));
        drop(pending_with(tx.closed(), &tracked()));
        let receive = pending_with(pending_with(rx.recv_async(), &tracked()), &wakes.waker());
        assert_eq!(drops.get(), 3);
        tx.try_send(1).unwrap();
        assert_eq!((wakes.get(), ready(receive)), (1, Ok(1)));
    }
}

#[test]
fn a_forgotten_send_stays_pending() {
    for (tx, rx, places) in full_channels() {
        mem::forget(pending(tx.send_async(places)));
        let next = pending(tx.send_async(places + 1));
        assert!(rx.try_iter().eq(0..places + 2));
        assert_eq!(ready(next), Ok(()));
    }
}

#[test]
fn a_forgotten_receive_takes_one_value_and_holds_nobody_up() {
    for (tx, rx, _) in channels() {
        mem::forget(pending(rx.recv_async()));
        mem::forget(pending(tx.closed()));
        thread::spawn(move || (0..5).try_for_each(|value| tx.send(value)));
        assert!(rx.iter().eq(1..5));
    }
}

#[test]
fn a_forgotten_future_does_not_keep_its_port_open() {
    for (tx, rx, places) in full_channels() {
        mem::forget(pending(tx.send_async(9)));
        drop(tx);
        assert!(rx.iter().eq(0..places));
    }
    for (tx, rx, _) in channels() {
        mem::forget(pending(rx.recv_async()));
        drop(rx);
        assert_eq!(tx.try_send(1), Err(TrySendError::Disconnected(1)));
    }
}

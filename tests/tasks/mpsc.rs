//! What the docs of tokio's `mpsc` promise, for each method that has a counterpart here.

use std::future::poll_fn;
use std::thread;

use futures::executor::block_on;
use reo_rt::{RecvError, SendError, TryRecvError, TrySendError, reo};

use crate::shapes::*;

fn channels(n: usize) -> impl Iterator<Item = (Tx, Rx)> {
    both!(Queue(n)).map(|([tx], [rx])| (tx, rx))
}

#[test]
fn channel_buffers_so_many_values_in_order_and_refuses_to_buffer_none() {
    for (tx, rx) in channels(3) {
        (0..3).for_each(|value| ready(tx.clone().send(value)).unwrap());
        let send = waiting(tx.send(3));
        assert_eq!((ready(rx.recv()), send.finish(), drain(&rx)), (Ok(0), Ok(()), vec![1, 2, 3]));
    }
    assert!(listed::Queue::try_new(0).is_err() && !panic_of(|| lazy::Queue::new(0)).is_empty());
}

#[test]
fn an_unbounded_channel_never_makes_a_send_wait() {
    for ([tx], [rx]) in both!(Endless()) {
        (0..5000).for_each(|value| ready(tx.send(value)).unwrap());
        assert_eq!((rx.len(), tx.capacity(), tx.is_full()), (5000, None, false));
        drop(rx);
        assert_eq!(tx.try_send(1), Err(TrySendError::Disconnected(1)));
    }
}

#[test]
fn recv_ends_after_the_last_sender_and_the_last_value() {
    for (tx, rx) in channels(2) {
        let clone = tx.clone();
        drop(tx);
        let receive = waiting(rx.recv());
        ready(clone.send_all([1, 2])).unwrap();
        drop(clone);
        assert_eq!((receive.finish(), ready(rx.recv())), (Ok(1), Ok(2)));
        assert_eq!([(); 2].map(|()| ready(rx.recv())), [Err(RecvError); 2]);
    }
}

#[test]
fn recv_many_appends_up_to_its_limit_and_gives_zero_only_for_a_limit_of_zero() {
    for (tx, rx) in channels(4) {
        let mut values = vec![9];
        assert_eq!(ready(rx.recv_many(&mut values, 0)), Ok(0));
        let receive = waiting(rx.recv_many(&mut values, 3));
        ready(tx.send_all(0..4)).unwrap();
        assert_eq!(receive.finish(), Ok(3));
        drop(tx);
        let results = [0, usize::MAX, 1, 0].map(|limit| ready(rx.recv_many(&mut values, limit)));
        assert_eq!((results, values), ([Ok(0), Ok(1), Err(RecvError), Ok(0)], vec![9, 0, 1, 2, 3]));
    }
}

#[test]
fn try_recv_tells_empty_from_disconnected() {
    for (tx, rx) in channels(1) {
        assert_eq!((rx.try_recv(), tx.try_send(1)), (Err(TryRecvError::Empty), Ok(())));
        drop(tx);
        assert_eq!((rx.try_recv(), rx.try_recv()), (Ok(1), Err(TryRecvError::Disconnected)));
    }
}

#[test]
fn poll_recv_wakes_only_the_latest_waker_for_a_value_or_the_end() {
    for (tx, mut rx) in channels(1) {
        for result in [Ok(1), Err(RecvError)] {
            let earlier = Count::default();
            drop(pending_with(poll_fn(|cx| rx.poll_recv(cx)), &earlier.waker()));
            let latest = waiting(poll_fn(|cx| rx.poll_recv(cx)));
            result.map_or_else(|_| tx.close(), |value| tx.try_send(value).unwrap());
            assert_eq!((latest.finish(), earlier.get()), (result, 0));
        }
    }
}

#[test]
fn blocking_calls_meet_tasks_after_a_conversion() {
    for ((tx, requests), (replies, rx)) in channels(1).zip(channels(1)) {
        let (requests, replies) = (requests.into_sync(), replies.into_sync());
        let echo = thread::spawn(move || replies.send_all(&requests));
        for value in 0..100 {
            assert_eq!((block_on(tx.send(value)), block_on(rx.recv())), (Ok(()), Ok(value)));
        }
        drop(tx);
        assert_eq!((block_on(rx.recv()), echo.join().unwrap()), (Err(RecvError), Ok(())));
    }
}

/// This is the counterpart of tokio's `Receiver::close`.
#[test]
fn closing_a_sender_refuses_more_and_lets_the_receiver_drain() {
    for (tx, rx) in channels(2) {
        ready(tx.send_all([1, 2])).unwrap();
        tx.clone().close();
        assert_eq!((ready(tx.send(3)), tx.is_disconnected()), (Err(SendError(3)), true));
        assert_eq!(
            (rx.is_disconnected(), drain(&rx), rx.is_disconnected()),
            (false, vec![1, 2], true)
        );
    }
}

#[test]
fn closing_a_receiver_refuses_more_and_unlike_tokio_leaves_nothing_to_drain() {
    for (tx, rx) in channels(2) {
        tx.try_send(1).unwrap();
        assert!(!tx.is_disconnected());
        rx.close();
        assert_eq!((ready(tx.send(2)), ready(rx.recv())), (Err(SendError(2)), Err(RecvError)));
        assert!(tx.is_disconnected() && rx.is_disconnected());
    }
}

#[test]
fn len_counts_values_but_no_futures_and_capacity_is_the_maximum() {
    for (tx, rx) in channels(2) {
        let _receive = waiting(rx.recv());
        for len in 0..=2 {
            let expected = (len, len == 0, len == 2, Some(2));
            assert_eq!((tx.len(), tx.is_empty(), tx.is_full(), tx.capacity()), expected);
            assert_eq!((rx.len(), rx.is_empty(), rx.is_full(), rx.capacity()), expected);
            _ = tx.try_send(0);
        }
        let _send = waiting(tx.send(1));
        assert_eq!((rx.try_recv(), tx.len()), (Ok(0), 1));
    }
}

#[test]
fn sends_that_wait_complete_in_order_and_a_cancelled_one_loses_its_place() {
    for (tx, rx) in channels(1) {
        tx.try_send(0).unwrap();
        let mut tasks = Vec::from([1, 2, 3].map(|value| waiting(tx.send(value))));
        drop(tasks.remove(0));
        tasks.push(waiting(tx.send(1)));
        for value in [0, 2, 3] {
            assert_eq!((drain(&rx), woken(&mut tasks).finish()), (vec![value], Ok(())));
        }
        assert_eq!(drain(&rx), [1]);
    }
}

#[test]
fn a_value_is_dropped_with_its_cancelled_send_or_with_the_receiver() {
    reo! { async connector Queue { input tx: OnDrop; output rx: OnDrop; tx -> fifo(1) -> rx; } }
    let (Queue { tx, rx }, drops) = (Queue::new(), Count::default());
    ready(tx.send(drops.value())).unwrap();
    drop(waiting(tx.send(drops.value())));
    assert_eq!(drops.get(), 1);
    drop(rx);
    assert_eq!(drops.get(), 2);
}

#[test]
fn try_send_tells_full_from_disconnected_and_hands_the_value_back() {
    for (tx, rx) in channels(1) {
        assert_eq!((tx.try_send(1), tx.try_send(2)), (Ok(()), Err(TrySendError::Full(2))));
        drop(rx);
        assert_eq!(tx.try_send(3), Err(TrySendError::Disconnected(3)));
    }
}

/// This is the counterpart of `send_timeout`.
#[test]
fn a_send_that_times_out_hands_the_value_back() {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap();
    for (tx, rx) in channels(1) {
        tx.try_send(0).unwrap();
        let mut send = tx.send(1);
        assert!(runtime.block_on(async { tokio::time::timeout(MOMENT, &mut send).await }).is_err());
        assert_eq!((drain(&rx), send.withdraw()), (vec![0], Some(1)));
    }
}

#[test]
fn closed_waits_for_the_last_receiver_and_is_ready_ever_after() {
    for (tx, rx) in channels(1) {
        let (clone, closed) = (rx.clone(), waiting(tx.closed()));
        drop((waiting(tx.closed()), rx));
        assert_eq!((tx.try_send(1), drain(&clone), closed.is_woken()), (Ok(()), vec![1], false));
        drop(clone);
        closed.finish();
        ready(tx.closed());
    }
}

#[test]
fn same_port_holds_for_clones_only() {
    for ((tx, rx), (other_tx, other_rx)) in channels(1).zip(channels(1)) {
        assert!(tx.same_port(&tx.clone()) && rx.same_port(&rx.clone()));
        assert!(!tx.same_port(&other_tx) && !rx.same_port(&other_rx));
    }
}

#[test]
fn a_weak_sender_keeps_nothing_open_and_upgrades_while_a_sender_lives() {
    for (tx, rx) in channels(1) {
        let (weak, receive) = (tx.downgrade(), waiting(rx.recv()));
        let upgraded = weak.clone().upgrade().unwrap();
        assert!(upgraded.same_port(&tx));
        drop(tx);
        assert_eq!((ready(upgraded.send(1)), receive.finish()), (Ok(()), Ok(1)));
        let receive = waiting(rx.recv());
        drop(upgraded);
        assert_eq!((receive.finish(), weak.upgrade().is_none()), (Err(RecvError), true));
    }
}

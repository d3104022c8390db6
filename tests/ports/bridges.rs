//! The bridges to and from crossbeam channels.

use std::cell::RefCell;
use std::time::Instant;

use crossbeam_channel::{bounded, select, tick, unbounded};
use reo_rt::{RecvError, SendTimeoutError, TryRecvError};

use crate::support::*;

#[test]
fn a_feed_passes_on_every_value_and_then_the_end() {
    for (tx, rx, _) in channels() {
        let (producer, source) = unbounded();
        let _feed = tx.feed_from(source);
        (0..100).for_each(|value| producer.send(value).unwrap());
        drop(producer);
        assert!(rx.iter().eq(0..100));
    }
}

#[test]
fn a_feed_holds_one_value_and_hands_it_back() {
    for (tx, rx, places) in channels() {
        let (producer, source) = bounded(0);
        let feed = tx.feed_from(source);
        (0..=places).for_each(|value| producer.send(value).unwrap());
        assert_eq!(producer.send_timeout(9, 5 * MOMENT), Err(SendTimeoutError::Timeout(9)));
        assert_eq!(feed.stop(), Some(places));
        assert!(producer.try_send(9).unwrap_err().is_disconnected());
        assert!(rx.iter().eq(0..places));
    }
}

#[test]
fn an_idle_feed_lets_go_of_its_source_when_the_port_disconnects() {
    for (a, b) in twins!(Apply(leave_with_thread) => a, b) {
        let ((producer, source), (exited, has_exited)) = (bounded(0), bounded(1));
        let receive = pending(b.recv_async());
        let _feed = a.feed_from(source);
        producer.send(Some(OnDrop::new(move || exited.send(()).unwrap()))).unwrap();
        assert!(futures::executor::block_on(receive).is_ok());
        pause();
        drop(b);
        has_exited.recv().unwrap();
        assert!(producer.try_send(None).unwrap_err().is_disconnected());
    }
}

#[test]
fn a_request_in_a_feed_does_not_outlive_its_server() {
    for (tx, server) in rendezvous() {
        let ((producer, source), (reply, answer)) = (bounded(0), bounded::<u32>(1));
        let _feed = tx.feed_from(source);
        producer.send(reply).unwrap();
        drop(server);
        assert_eq!(answer.recv(), Err(RecvError));
    }
}

#[test]
fn a_ticker_is_a_clock() {
    for (tx, rx) in rendezvous() {
        let start = Instant::now();
        let clock = tx.feed_from(tick(MOMENT));
        assert!(rx.iter().take(5).is_sorted() && start.elapsed() >= 5 * MOMENT);
        drop(clock);
        assert_eq!(rx.try_recv(), Err(TryRecvError::Disconnected));
    }
}

#[test]
fn a_port_works_in_select() {
    for (tx, rx, _) in channels() {
        let (port, (_keep, silent)) = (rx.into_crossbeam(), bounded::<()>(0));
        std::thread::spawn(move || (0..100).try_for_each(|value| tx.send(value)));
        let values = std::iter::from_fn(|| {
            select! {
                recv(port) -> value => value.ok(),
                recv(silent) -> _ => unreachable!("nobody sends there"),
            }
        });
        assert!(values.eq(0..100));
    }
}

#[test]
fn a_crossbeam_receiver_holds_one_value_and_hands_it_back() {
    for (tx, rx, places) in channels() {
        let port = rx.clone().into_crossbeam();
        (0..=places).for_each(|value| tx.send(value).unwrap());
        assert_eq!(tx.send_timeout(9, 5 * MOMENT), Err(SendTimeoutError::Timeout(9)));
        assert_eq!(port.stop(), Some(0));
        assert!(rx.try_iter().eq(1..=places));
    }
}

#[test]
fn dropping_a_crossbeam_receiver_disconnects_both_sides() {
    for (tx, rx, _) in channels::<u32>() {
        let port = rx.into_crossbeam();
        let clone = (*port).clone();
        drop(port);
        assert!(tx.try_send(1).unwrap_err().is_disconnected());
        assert_eq!(clone.try_recv(), Err(TryRecvError::Disconnected));
    }
}

/// Leaves the value with the thread that runs this, to be dropped when that thread ends.
fn leave_with_thread(value: Option<OnDrop>) -> Option<OnDrop> {
    thread_local!(static KEPT: RefCell<Option<OnDrop>> = const { RefCell::new(None) });
    KEPT.replace(value)
}

#[test]
fn no_thread_outlives_its_bridge() {
    for (a, b) in twins!(Apply(leave_with_thread) => a, b) {
        let (exits, (producer, source)) = (Count::default(), unbounded());
        // In both halves the bridge's operation comes second, so its thread runs the function.
        let receive = pending(b.recv_async());
        let feed = a.clone().feed_from(source);
        producer.send(Some(exits.value())).unwrap();
        assert!(futures::executor::block_on(receive).is_ok() && exits.get() == 0);
        drop(feed);
        assert_eq!(exits.get(), 1);

        let _send = pending(a.send_async(Some(exits.value())));
        let port = b.into_crossbeam();
        assert!(port.recv().is_ok() && exits.get() == 1);
        drop(port);
        assert_eq!(exits.get(), 2);
    }
}

#[test]
fn a_panic_on_the_thread_of_a_bridge_disconnects_and_comes_out_of_stop() {
    let fail: fn(u32) -> u32 = |_| panic!("map fails");
    for (a, b) in twins!(Apply(fail) => a, b) {
        let _send = pending(a.send_async(1));
        let port = b.into_crossbeam();
        assert!(port.recv().is_err() && a.is_poisoned());
        assert_eq!(panic_of(|| port.stop()), "map fails");
    }
}

#[test]
fn a_feed_may_be_dropped_by_its_own_thread() {
    for (tx, rx) in rendezvous() {
        let ((producer, source), (done, is_done)) = (bounded(0), bounded(1));
        let feed = tx.feed_from(source);
        let owner = OnDrop::new(move || {
            drop(feed);
            done.send(()).unwrap();
        });
        producer.send(owner).unwrap();
        drop(rx);
        assert_eq!(is_done.recv(), Ok(()));
    }
}

//! The blocking, `try_`, timed and iterator operations.

use std::fmt::Debug;
use std::thread;
use std::time::{Duration, Instant};

use reo_rt::*;

use crate::support::*;

#[test]
fn values_arrive_in_order_and_iterators_end() {
    for (tx, rx, _) in channels() {
        thread::spawn(move || (0..300).try_for_each(|value| tx.send(value)));
        assert_eq!(rx.recv(), Ok(0));
        assert!(rx.iter().take(99).eq(1..100));
        assert!((&rx).into_iter().take(100).eq(100..200));
        assert!(rx.into_iter().eq(200..300));
    }
}

#[test]
fn a_try_that_fails_has_no_effect() {
    for (tx, rx, places) in full_channels() {
        assert_eq!(tx.try_send(9), Err(TrySendError::Full(9)));
        assert!(rx.try_iter().eq(0..places));
        assert_eq!(rx.try_recv(), Err(TryRecvError::Empty));
        // The failed receive left nothing behind for a send to meet.
        assert_eq!((0..9).take_while(|&value| tx.try_send(value).is_ok()).count() as u32, places);
    }
}

#[test]
fn a_try_meets_an_operation_that_waits() {
    for (tx, rx, _) in channels() {
        let receive = pending(rx.recv_async());
        assert_eq!(tx.try_send(1), Ok(()));
        assert_eq!(ready(receive), Ok(1));
    }
    for (tx, rx, places) in full_channels() {
        let send = pending(tx.send_async(places));
        assert!(rx.try_iter().eq(0..=places));
        assert_eq!(ready(send), Ok(()));
    }
}

#[test]
fn a_timeout_is_never_early_and_has_no_effect() {
    for (tx, rx, places) in full_channels() {
        let start = Instant::now();
        assert_eq!(tx.send_timeout(8, MOMENT), Err(SendTimeoutError::Timeout(8)));
        assert_eq!(tx.send_deadline(9, Instant::now() + MOMENT), Err(SendTimeoutError::Timeout(9)));
        assert!(rx.try_iter().eq(0..places));
        assert_eq!(rx.recv_timeout(MOMENT), Err(RecvTimeoutError::Timeout));
        assert_eq!(rx.recv_deadline(Instant::now() + MOMENT), Err(RecvTimeoutError::Timeout));
        assert!(start.elapsed() >= 4 * MOMENT);
        assert_eq!((0..9).take_while(|&value| tx.try_send(value).is_ok()).count() as u32, places);
    }
}

#[test]
fn a_deadline_in_the_past_still_tries_once() {
    let past = Instant::now();
    for (tx, rx) in queues(1) {
        assert_eq!(tx.send_deadline(1, past), Ok(()));
        assert_eq!(tx.send_timeout(2, Duration::ZERO), Err(SendTimeoutError::Timeout(2)));
        assert_eq!(rx.recv_timeout(Duration::ZERO), Ok(1));
        assert_eq!(rx.recv_deadline(past), Err(RecvTimeoutError::Timeout));
    }
}

#[test]
fn the_longest_timeout_waits_for_ever() {
    for (tx, rx, places) in full_channels() {
        let sender = thread::spawn(move || {
            tx.send_timeout(places, Duration::MAX).unwrap();
            pause();
            tx.send_timeout(places + 1, Duration::MAX).unwrap();
        });
        pause();
        for value in 0..places + 2 {
            assert_eq!(rx.recv_timeout(Duration::MAX), Ok(value));
        }
        assert_eq!(rx.recv_timeout(Duration::MAX), Err(RecvTimeoutError::Disconnected));
        sender.join().unwrap();
    }
}

#[test]
fn an_unpark_from_elsewhere_does_not_end_a_wait() {
    for (tx, rx, _) in channels() {
        let receiver = thread::spawn(move || (rx.recv(), rx.recv_timeout(AGES)));
        for value in [1, 2] {
            pause();
            receiver.thread().unpark();
            pause();
            tx.send(value).unwrap();
        }
        assert_eq!(receiver.join().unwrap(), (Ok(1), Ok(2)));
    }
}

#[test]
fn every_send_to_a_closed_output_hands_its_value_back() {
    for (tx, rx, _) in channels() {
        drop(rx);
        assert_eq!(tx.send(1), Err(SendError(1)));
        assert_eq!(tx.try_send(2), Err(TrySendError::Disconnected(2)));
        assert_eq!(tx.send_timeout(3, AGES), Err(SendTimeoutError::Disconnected(3)));
        assert_eq!(tx.send_deadline(4, Instant::now()), Err(SendTimeoutError::Disconnected(4)));
        assert_eq!(ready(tx.send_async(5)), Err(SendError(5)));
        assert!(!tx.is_poisoned());
    }
}

#[test]
fn buffered_values_arrive_before_every_receive_fails() {
    for (tx, rx, places) in full_channels() {
        drop(tx);
        assert!(rx.iter().eq(0..places));
        assert_eq!(rx.try_recv(), Err(TryRecvError::Disconnected));
        assert_eq!(rx.recv_timeout(AGES), Err(RecvTimeoutError::Disconnected));
        assert_eq!(rx.recv_deadline(Instant::now()), Err(RecvTimeoutError::Disconnected));
        assert_eq!(ready(rx.recv_async()), Err(RecvError));
    }
}

#[test]
fn ports_and_futures_have_the_promised_traits() {
    fn port<P: Clone + Send + Sync + Debug>(port: &P) -> String {
        format!("{port:?}")
    }
    fn future<F: Future + Send + Unpin + Debug>(future: F) -> String {
        format!("{future:?}")
    }
    /// Not `Clone`, `Sync`, `Unpin` or `Debug`.
    #[derive(Default)]
    struct Awkward(std::marker::PhantomData<(std::cell::Cell<u8>, std::marker::PhantomPinned)>);

    for (tx, rx) in queues(1) {
        assert_eq!(port(&tx), r#"Sender { port: "a", .. }"#);
        assert_eq!(port(&rx), r#"Receiver { port: "b", .. }"#);
        assert!(future(tx.send_async(Awkward::default())).starts_with("SendFuture"));
        assert!(future(rx.recv_async()).starts_with("RecvFuture"));
        assert!(future(tx.closed()).starts_with("ClosedFuture"));
    }
}

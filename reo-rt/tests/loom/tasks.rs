//! A wake-up against a drop, on the handles for tasks. No port closes before the end, since a close
//! would make up for a lost wake-up.

use super::*;

/// Checks a model on a listed and on a lazy queue of one place.
fn check_queues(model: fn(Sender<u32>, Receiver<u32>)) {
    check(move || {
        let Plain { a, b } = Plain::new(1);
        model(a, b);
    });
    check(move || {
        let Scheduled { a, b } = Scheduled::new();
        model(a, b);
    });
}

#[test]
fn a_receive_that_is_dropped_takes_nothing_and_passes_its_wake_up_on() {
    check_queues(|tx, rx| {
        let (rx, port) = (rx.into_async(), tx.clone());
        let mut first = rx.recv();
        assert_eq!(poll(&mut first), None);
        let other = rx.clone();
        let second = thread::spawn(move || block_on(other.recv()));
        let sender = thread::spawn(move || port.try_send(1));
        assert_eq!(first.withdraw(), None);
        assert_eq!((second.join().unwrap(), sender.join().unwrap()), (Ok(1), Ok(())));
    });
}

#[test]
fn a_send_that_is_dropped_holds_no_room_and_passes_its_wake_up_on() {
    check_queues(|tx, rx| {
        fill(&tx, 1);
        let (tx, port) = (tx.into_async(), rx.clone());
        let mut first = tx.send(1);
        assert_eq!(poll(&mut first), None);
        let other = tx.clone();
        let second = thread::spawn(move || block_on(other.send(2)));
        let receiver = thread::spawn(move || port.try_recv());
        drop(first);
        assert_eq!((second.join().unwrap(), receiver.join().unwrap()), (Ok(()), Ok(0)));
        assert!(rx.try_iter().eq([2]));
    });
}

#[test]
fn a_receive_that_is_served_passes_its_wake_up_on() {
    check(|| {
        let Plain { a, b } = Plain::new(2);
        let receivers = [b.clone(), b.clone()]
            .map(|b| thread::spawn(move || block_on(b.into_async().recv()).unwrap()));
        fill(&a, 2);
        assert_eq!(receivers.map(|receiver| receiver.join().unwrap()).iter().sum::<u32>(), 1);
    });
}

#[test]
fn a_receive_that_is_overtaken_is_woken_again() {
    check_queues(|tx, rx| {
        let port = rx.clone().into_async();
        let task = thread::spawn(move || block_on(port.recv()));
        fill(&tx, 1);
        let is_overtaken = rx.try_recv().is_ok();
        tx.try_send(1).unwrap();
        assert_eq!(task.join().unwrap(), Ok(is_overtaken.into()));
    });
}

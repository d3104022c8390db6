//! Who is woken when a buffer can give a value or take one.

use std::task::Poll;

use crate::shapes::*;

#[test]
fn a_receive_that_is_woken_and_dropped_passes_the_wake_up_on() {
    for ([tx, _], rx, _spare) in buffers(1) {
        let mut tasks: Vec<_> = (0..6).map(|i| waiting(rx[i % 2].recv())).collect();
        tx.try_send(1).unwrap();
        (0..5).for_each(|_| drop(woken(&mut tasks)));
        assert_eq!(woken(&mut tasks).finish(), Ok(1));
    }
}

#[test]
fn a_send_that_is_woken_and_dropped_passes_the_wake_up_on() {
    for (tx, [rx, _], _spare) in full_buffers() {
        let mut tasks: Vec<_> = (0..6).map(|i| waiting(tx[i % 2].send(1))).collect();
        assert_eq!(drain(&rx), [0]);
        (0..5).for_each(|_| drop(woken(&mut tasks)));
        assert_eq!((woken(&mut tasks).finish(), drain(&rx)), (Ok(()), vec![1]));
    }
}

#[test]
fn a_future_that_is_served_passes_the_wake_up_on() {
    for (tx, rx, _spare) in buffers(4) {
        let mut receives: Vec<_> = (0..4).map(|i| waiting(rx[i % 2].recv())).collect();
        (0..4).for_each(|value| tx[0].try_send(value).unwrap());
        let mut sends: Vec<_> = (0..4).map(|i| waiting(tx[i % 2].send(7))).collect();
        (0..4).for_each(|value| assert_eq!(woken(&mut receives).finish(), Ok(value)));
        (0..4).for_each(|_| assert_eq!(woken(&mut sends).finish(), Ok(())));
        assert_eq!(drain(&rx[0]), [7; 4]);
    }
}

#[test]
fn a_future_that_a_rendezvous_serves_passes_the_wake_up_on() {
    for ([queued, direct], [rx]) in both!(Mixed(1)) {
        let tasks = [(); 2].map(|()| waiting(rx.recv()));
        queued.try_send(1).and(direct.try_send(2)).unwrap();
        // Neither has been polled, so each wake-up must have come without the other's help.
        assert!(tasks.iter().all(Task::is_woken));
        let mut values = tasks.map(|task| task.finish().unwrap());
        values.sort_unstable();
        assert_eq!(values, [1, 2]);
    }
}

#[test]
fn one_value_or_place_wakes_one_of_many_futures_on_a_port() {
    fn count<F: Future + Unpin>(tasks: &[Task<F>]) -> usize {
        tasks.iter().filter(|task| task.is_woken()).count()
    }
    for ([tx, _], [rx, _], _spare) in buffers(1) {
        let mut receives: Vec<_> = (0..20).map(|_| waiting(rx.recv())).collect();
        tx.try_send(0).unwrap();
        let mut sends: Vec<_> = (0..20).map(|_| waiting(tx.send(1))).collect();
        assert_eq!((count(&receives), count(&sends)), (1, 0));
        assert_eq!((woken(&mut receives).finish(), count(&receives)), (Ok(0), 0));
        assert_eq!(count(&sends), 1);
        assert_eq!((woken(&mut sends).finish(), count(&receives)), (Ok(()), 1));
    }
}

#[test]
fn a_future_that_is_overtaken_is_woken_again() {
    for ([tx, _], [rx, rival], _spare) in buffers(1) {
        let mut receive = waiting(rx.recv());
        tx.try_send(1).unwrap();
        assert_eq!((ready(rival.recv()), receive.poll()), (Ok(1), Poll::Pending));
        assert!(!receive.is_woken());
        tx.try_send(2).unwrap();
        assert_eq!(receive.finish(), Ok(2));
    }
}

#[test]
fn a_future_that_was_not_woken_may_take_the_value() {
    for ([tx, _], [rx, _], _spare) in buffers(1) {
        let [mut first, mut second] = [(); 2].map(|()| waiting(rx.recv()));
        tx.try_send(1).unwrap();
        assert_eq!((second.poll(), first.poll()), (Poll::Ready(Ok(1)), Poll::Pending));
    }
}

#[test]
fn a_waker_may_use_the_connector() {
    for ([tx, _], [rx, other], _spare) in buffers(1) {
        let taken = Count::default();
        let count = taken.clone();
        let thief = waker(move || drain(&other).iter().for_each(|_| count.add()));
        let mut receive = pending_with(rx.recv(), &thief);
        tx.try_send(1).unwrap();
        assert_eq!((taken.get(), poll(&mut receive)), (1, Poll::Pending));
    }
}

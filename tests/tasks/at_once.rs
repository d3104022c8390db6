//! Steps that do not wait for a poll: those of several operations, or that would be passed over.

use reo_rt::{TryRecvError, TrySendError};

use crate::shapes::*;

#[test]
fn a_rendezvous_serves_a_waiting_future() {
    let direct = both!(Mixed(1)).map(|([queued, tx], [rx])| (tx, rx, Some(queued)));
    for (tx, rx, _spare) in both!(Wire()).map(|([tx], [rx])| (tx, rx, None)).chain(direct) {
        let receive = waiting(rx.recv());
        assert_eq!((tx.try_send(1), receive.finish()), (Ok(()), Ok(1)));
        let send = waiting(tx.send(2));
        assert_eq!((rx.try_recv(), send.finish()), (Ok(2), Ok(())));
        let receive = waiting(rx.recv());
        assert_eq!((ready(tx.send(3)), receive.future.withdraw()), (Ok(()), Some(3)));
        let send = waiting(tx.send(4));
        assert_eq!((ready(rx.recv()), send.future.withdraw()), (Ok(4), None));
        // What a dropped future was given is not lost.
        let [dropped, next] = [(); 2].map(|()| waiting(rx.recv()));
        tx.try_send(5).unwrap();
        drop(dropped);
        assert_eq!(next.finish(), Ok(5));
    }
}

#[test]
fn a_rendezvous_serves_a_future_that_a_queue_has_woken() {
    for ([queued, direct], [rx]) in both!(Mixed(1)) {
        let receive = waiting(rx.recv());
        queued.try_send(1).and(direct.try_send(2)).unwrap();
        assert_eq!((receive.future.withdraw(), drain(&rx)), (Some(2), vec![1]));
    }
}

#[test]
fn a_step_from_a_buffer_to_two_futures_fires_unpolled() {
    for ([tx], rx) in both!(Tee()) {
        let tasks = rx.each_ref().map(|rx| waiting(rx.recv()));
        tx.try_send(1).and(tx.try_send(2)).unwrap();
        assert_eq!(tasks.map(Task::finish), [Ok(1); 2]);
    }
}

#[test]
fn a_lossy_drops_nothing_that_a_waiting_future_can_take() {
    for ([tx], [rx]) in both!(Lossy()).chain(both!(Leaky())) {
        let tasks = [(); 3].map(|()| waiting(rx.recv()));
        (1..=4).for_each(|value| tx.try_send(value).unwrap());
        assert_eq!(tasks.map(Task::finish), [Ok(1), Ok(2), Ok(3)]);
        assert_eq!(rx.try_recv(), Err(TryRecvError::Empty));
    }
}

#[test]
fn a_priority_does_not_pass_over_a_send_that_has_been_woken() {
    for ([high, low], [rx]) in both!(RankedInputs()) {
        low.try_send(0).unwrap();
        let send = waiting(high.send(1));
        assert_eq!((drain(&rx), low.try_send(2)), (vec![0], Err(TrySendError::Full(2))));
        assert_eq!((send.future.withdraw(), drain(&rx)), (None, vec![1]));
    }
}

#[test]
fn a_priority_serves_a_waiting_send_before_a_lesser_one_that_is_polled_or_blocks() {
    for ([high, low], [rx]) in both!(RankedInputs()) {
        low.try_send(0).unwrap();
        let [mut lesser, send] = [waiting(low.send(2)), waiting(high.send(1))];
        assert_eq!(drain(&rx), [0]);
        assert!(lesser.poll().is_pending());
        assert_eq!((send.finish(), drain(&rx), lesser.finish()), (Ok(()), vec![1], Ok(())));
        let low = low.into_sync();
        let [lesser, send] = [waiting(low.send_async(4)), waiting(high.send(3))];
        assert_eq!((drain(&rx), send.finish(), lesser.finish()), (vec![2, 3, 4], Ok(()), Ok(())));
    }
}

#[test]
fn a_priority_gives_a_waiting_future_its_queue_before_a_lesser_rendezvous() {
    for ([queued, direct], [rx]) in both!(QueueFirst()) {
        let receive = waiting(rx.recv());
        queued.try_send(1).unwrap();
        assert_eq!(direct.try_send(2), Err(TrySendError::Full(2)));
        assert_eq!(receive.finish(), Ok(1));
    }
}

#[test]
fn a_priority_gives_a_waiting_future_its_rendezvous_before_a_lesser_queue() {
    for ([direct, queued], [rx]) in both!(QueueLast()) {
        let receive = waiting(rx.recv());
        queued.try_send(2).and(direct.try_send(1)).unwrap();
        assert_eq!((receive.finish(), drain(&rx)), (Ok(1), vec![2]));
    }
}

//! A value's `Drop`, or a waker, that uses the connector which is dropping or waking it.

use std::sync::{Arc, Mutex};

use reo_rt::{Sender, TryRecvError};

use crate::support::*;

/// A value that sends a number when it is dropped, as a pooled resource returns to its pool.
fn homing(home: &Sender<u32>, number: u32) -> OnDrop {
    let home = home.clone();
    OnDrop::new(move || home.send(number).unwrap())
}

#[test]
fn a_value_that_is_overwritten_may_use_its_connector() {
    for (a, b) in twins!(Ring() => a, b) {
        let (seen, reader) = (Count::default(), b.clone());
        let counted = seen.value();
        a.send(OnDrop::new(move || drop(reader.try_recv().unwrap()))).unwrap();
        a.send(counted).unwrap();
        assert_eq!((seen.get(), b.try_iter().count()), (1, 0));
    }
}

#[test]
fn a_value_that_is_cancelled_or_abandoned_may_use_its_connector() {
    for (tx, rx) in queues::<OnDrop>(1) {
        let refusals = Count::default();
        let probe = || {
            let (tx, refused) = (tx.clone(), refusals.value());
            OnDrop::new(move || assert!(tx.try_send(refused).is_err()))
        };
        tx.send(probe()).unwrap();
        drop(pending(tx.send_async(probe())));
        assert_eq!(refusals.get(), 1);
        drop(rx);
        assert_eq!(refusals.get(), 2);
    }
}

#[test]
fn many_values_that_use_their_connector_do_not_overflow_the_stack() {
    const VALUES: u32 = 20_000;
    for (a, b, c, d) in twins!(Pair() => a, b, c, d) {
        (0..VALUES).for_each(|number| a.send(homing(&c, number)).unwrap());
        drop(b);
        assert_eq!(d.try_iter().count(), VALUES as usize);
    }
}

#[test]
fn one_drop_never_runs_inside_another() {
    for (tx, rx) in queues::<OnDrop>(3) {
        let (pool, drops) = (Arc::new(Mutex::new(())), Count::default());
        for _ in 0..3 {
            let (port, pool, drops) = (tx.clone(), pool.clone(), drops.clone());
            let give_back = move || {
                let _pool = pool.try_lock().expect("`lock` would deadlock here");
                assert!(port.try_send(drops.value()).is_err());
            };
            tx.send(OnDrop::new(give_back)).unwrap();
        }
        drop(rx);
        assert_eq!(drops.get(), 3);
    }
}

#[test]
fn values_are_dropped_in_the_order_of_their_queue() {
    for (a, b, c, d) in twins!(Pair() => a, b, c, d) {
        (0..5).for_each(|number| a.send(homing(&c, number)).unwrap());
        drop(b);
        assert_eq!(d.try_iter().collect::<Vec<_>>(), [0, 1, 2, 3, 4]);
    }
}

#[test]
fn a_waker_may_use_its_connector() {
    for (tx, rx, _) in channels() {
        let again = tx.clone();
        let first = pending_with(rx.recv_async(), &waker(move || again.send(2).unwrap()));
        let second = pending(rx.recv_async());
        tx.send(1).unwrap();
        assert_eq!((ready(first), ready(second)), (Ok(1), Ok(2)));
    }
}

#[test]
fn many_wakers_that_use_their_connector_do_not_overflow_the_stack() {
    const TASKS: usize = 50_000;
    for (tx, rx) in rendezvous::<u32>().chain(queues(1)) {
        let (wakes, port) = (Count::default(), rx.clone());
        let count = wakes.clone();
        let inline = waker(move || {
            assert_eq!(port.try_recv(), Err(TryRecvError::Disconnected));
            count.add();
        });
        let _tasks: Vec<_> = (0..TASKS).map(|_| pending_with(rx.recv_async(), &inline)).collect();
        drop(tx);
        assert_eq!(wakes.get(), TASKS);
    }
}

#[test]
fn a_waker_may_own_the_last_handle_of_a_port() {
    fn owning<P: Send + Sync + 'static>(port: P) -> std::task::Waker {
        waker(move || {
            let _ = &port;
        })
    }

    for (tx, rx, _) in channels::<u32>() {
        let mut replaced = pending_with(rx.recv_async(), &owning(tx));
        let _ = poll(&mut replaced);
        assert!(rx.recv().is_err());
    }
    for (tx, rx, _) in channels::<u32>() {
        drop(pending_with(rx.recv_async(), &owning(tx)));
        assert!(rx.recv().is_err());
    }
    for (tx, rx, _) in channels::<u32>() {
        drop(pending_with(tx.closed(), &owning(rx)));
        assert!(tx.send(1).is_err());
    }
}

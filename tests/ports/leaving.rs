//! Parties that close their ports, leave or panic, while others wait.

use std::thread;

use reo_rt::{RecvError, RecvTimeoutError, SendError, SendTimeoutError, Sender, TryRecvError};

use crate::support::*;

#[test]
fn the_last_sender_to_leave_wakes_every_receiver() {
    for (tx, rx, _) in channels::<u32>() {
        let wakes = Count::default();
        let tasks: Vec<_> =
            (0..20).map(|_| pending_with(rx.recv_async(), &wakes.waker())).collect();
        drop(tx.clone());
        assert_eq!((wakes.get(), rx.try_recv()), (0, Err(TryRecvError::Empty)));
        thread::scope(|scope| {
            scope.spawn(|| assert_eq!(rx.recv(), Err(RecvError)));
            scope.spawn(|| assert_eq!(rx.recv_timeout(AGES), Err(RecvTimeoutError::Disconnected)));
            pause();
            drop(tx);
        });
        assert_eq!(wakes.get(), 20);
        assert!(tasks.into_iter().all(|task| ready(task) == Err(RecvError)));
    }
}

#[test]
fn the_last_receiver_to_leave_wakes_every_sender() {
    for (tx, rx, _) in full_channels() {
        let wakes = Count::default();
        let task = pending_with(tx.send_async(7), &wakes.waker());
        let closed = pending_with(tx.closed(), &wakes.waker());
        drop(rx.clone());
        assert_eq!(wakes.get(), 0);
        let refused = Err(SendTimeoutError::Disconnected(9));
        thread::scope(|scope| {
            scope.spawn(|| assert_eq!(tx.send(8), Err(SendError(8))));
            scope.spawn(|| assert_eq!(tx.send_timeout(9, AGES), refused));
            pause();
            drop(rx);
        });
        assert_eq!((wakes.get(), ready(task), ready(closed)), (2, Err(SendError(7)), ()));
        ready(tx.closed());
    }
}

#[test]
fn close_fails_the_operations_of_every_clone() {
    for (tx, rx, places) in full_channels() {
        let (send, closed) = (pending(tx.send_async(8)), pending(tx.closed()));
        tx.clone().close();
        tx.close();
        ready(closed);
        assert!(rx.iter().eq(0..places));
        assert_eq!((ready(send), tx.send(9)), (Err(SendError(8)), Err(SendError(9))));
    }
    for (tx, rx, _) in channels() {
        let receive = pending(rx.recv_async());
        rx.clone().close();
        assert_eq!((ready(receive), tx.send(1)), (Err(RecvError), Err(SendError(1))));
    }
    for (_tx, rx, _) in full_channels() {
        rx.close();
        assert_eq!(rx.try_recv(), Err(TryRecvError::Disconnected));
    }
}

#[test]
fn a_party_that_panics_releases_the_others_at_a_barrier() {
    for (a, b, c) in twins!(Barrier() => a, b, c) {
        let closed = pending(a.closed());
        let waiter = thread::spawn(move || (b.send(1), b.is_poisoned()));
        let party = thread::spawn(move || {
            let _port = c;
            pause();
            panic!("the party fails");
        });
        assert_eq!(a.send(0), Err(SendError(0)));
        assert_eq!(waiter.join().unwrap(), (Err(SendError(1)), false));
        assert!(party.join().is_err());
        ready(closed);
    }
}

#[test]
fn a_queued_request_does_not_outlive_its_server() {
    for (requests, server) in queues::<Sender<u32>>(2) {
        let (reply, answer) = queues(1).next().unwrap();
        requests.send(reply).unwrap();
        drop(server);
        assert_eq!(answer.try_recv(), Err(TryRecvError::Disconnected));
    }
}

#[test]
fn a_queued_request_does_not_outlive_its_worker_while_others_live() {
    for (jobs, first, second) in twins!(Workers() => jobs, first, second) {
        let ask = |_| {
            let (reply, answer) = queues::<u32>(1).next().unwrap();
            jobs.try_send(reply).unwrap();
            answer
        };
        let answers = [0, 1, 2, 3].map(ask);
        drop(first);
        second.try_iter().for_each(|reply| reply.send(7).unwrap());
        let mut results = answers.map(|answer| answer.recv().ok());
        results.sort();
        assert_eq!(results, [None, None, Some(7), Some(7)]);

        let later = [0, 1].map(ask);
        second.try_iter().for_each(|reply| reply.send(8).unwrap());
        assert_eq!(later.map(|answer| answer.recv()), [Ok(8), Ok(8)]);
    }
}

#[test]
fn a_request_that_holds_a_port_of_its_own_connector_is_dropped() {
    for (tx, rx) in queues(2) {
        let drops = Count::default();
        let held = (tx.clone(), drops.value());
        tx.send(OnDrop::new(move || drop(held))).unwrap();
        drop((tx, rx));
        assert_eq!(drops.get(), 1);
    }
}

#[test]
fn a_plain_queue_goes_on_when_the_rest_of_its_connector_ends() {
    for (a, b, c, d) in twins!(Beside(|value| value) => a, b, c, d) {
        (0..2).for_each(|value| a.try_send(value).unwrap());
        let mut send = pending(a.send_async(2));
        c.send(9).unwrap();
        drop((c, d));
        assert!(poll(&mut send).is_pending());
        assert!(b.try_iter().eq(0..3));
        assert_eq!(ready(send), Ok(()));
        let receive = pending(b.recv_async());
        drop(a);
        assert_eq!(ready(receive), Err(RecvError));
    }
}

#[test]
fn a_long_queue_whose_input_has_closed_gives_every_value_and_then_the_end() {
    reo_rt::reo! {
        // Ports that take the shortcut, more of them than a word has bits; and one that does not.
        connector Dealt(n: usize) {
            input a: u32;
            output b[n + 1]: u32;

            a -> unbounded() -> router() -> (b[0..n], last);
            last -> map(|n| n) -> b[n];
        }
    }
    let _watchdog = Watchdog::start();
    for (n, threads) in [(1, 1), (2, 3), (100, 1), (100, 3)] {
        let Dealt { a, b } = Dealt::new(n);
        a.send_all(0..3000).unwrap();
        drop(a);
        let drain = |seed| {
            let mut random = fastrand::Rng::with_seed(seed);
            let (mut port, mut values) = (&b[0], Vec::new());
            loop {
                if random.u8(..16) == 0 {
                    port = &b[random.usize(..=n)];
                }
                match port.try_recv() {
                    Ok(value) => values.push(value),
                    Err(error) => break assert!(error.is_disconnected() && port.is_empty()),
                }
            }
            assert!(values.is_sorted());
            values
        };
        let mut all: Vec<u32> = std::thread::scope(|scope| {
            let runs = Vec::from_iter((0..threads).map(|it| scope.spawn(move || drain(it))));
            runs.into_iter().flat_map(|it| it.join().unwrap()).collect()
        });
        all.sort_unstable();
        assert!(all.into_iter().eq(0..3000));
    }
}

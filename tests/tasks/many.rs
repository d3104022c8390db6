//! `send_all`, `send_many` and `recv_many`, when they complete, fail and are cancelled.

use std::cell::Cell;

use futures::executor::block_on;
use futures::future;
use reo_rt::{RecvError, SendError};

use crate::shapes::*;
use crate::turns::starve;

#[test]
fn many_values_arrive_in_order() {
    let others = both!(Wire()).chain(both!(Endless())).map(|([tx], [rx])| (tx, rx, None));
    let buffers = buffers(3).chain(buffers(200)).map(|([tx, _], [rx, _], spare)| (tx, rx, spare));
    for (tx, rx, _spare) in buffers.chain(others) {
        let (mut unsent, mut values) = ((0..300).collect(), Vec::new());
        let send = async { (tx.send_many(&mut unsent).await, tx.send_all(300..400).await) };
        let receive = async {
            while values.len() < 400 {
                assert!((1..=150).contains(&rx.recv_many(&mut values, 150).await.unwrap()));
            }
        };
        assert_eq!(block_on(future::join(send, receive)).0, (Ok(()), Ok(())));
        assert_eq!((unsent, values), (vec![], (0..400).collect()));
    }
}

#[test]
fn sending_nothing_completes_at_once() {
    for ([tx, _], _rx, _spare) in full_buffers() {
        assert_eq!((ready(tx.send_all([])), ready(tx.send_many(&mut vec![]))), (Ok(()), Ok(())));
    }
}

#[test]
fn send_all_pulls_one_value_at_a_time_and_withdraws_the_one_that_waits() {
    for ([tx, _], [rx, _], _spare) in buffers(2) {
        let pulled = Cell::new(0);
        // The question would hang if the iterator were pulled under a lock.
        let values = (0..9).inspect(|_| pulled.set(pulled.get() + usize::from(!tx.is_poisoned())));
        let mut send = waiting(tx.send_all(values));
        assert_eq!((drain(&rx), pulled.get(), send.is_woken()), (vec![0, 1], 3, true));
        assert!(send.poll().is_pending());
        assert_eq!((drain(&rx), send.future.withdraw()), (vec![2, 3], Some(4)));
        assert_eq!((drain(&rx), pulled.get()), (vec![], 5));
    }
}

#[test]
fn a_failure_stops_send_all_and_send_many_and_loses_no_unsent_value() {
    for ([tx, _], rx, _spare) in buffers(2) {
        let (mut values, mut rest) = (vec![0, 1, 2, 3], 4..7);
        let (many, all) = (waiting(tx.send_many(&mut values)), waiting(tx.send_all(&mut rest)));
        drop(rx);
        assert_eq!((many.finish(), all.finish()), (Err(SendError(())), Err(SendError(4))));
        assert_eq!(ready(tx.send_many(&mut values)), Err(SendError(())));
        assert_eq!((values, rest), (vec![2, 3], 5..7));
    }
}

#[test]
fn a_cancelled_send_many_leaves_exactly_what_is_unsent() {
    for ([tx, _], [rx, _], _spare) in buffers(2) {
        let mut values: Vec<_> = (0..6).collect();
        drop(tx.send_many(&mut values));
        let send = waiting(tx.send_many(&mut values));
        assert_eq!((drain(&rx), send.is_woken()), (vec![0, 1], true));
        drop(send);
        assert_eq!(values, [2, 3, 4, 5]);
        waiting(tx.send_many(&mut values)).future.withdraw();
        assert_eq!((drain(&rx), values), (vec![2, 3], vec![4, 5]));
    }
    for ([tx], [rx]) in both!(Wire()) {
        let mut values = vec![0, 1, 2];
        let send = waiting(tx.send_many(&mut values));
        assert_eq!(drain(&rx), [0]);
        drop(send);
        assert_eq!(values, [1, 2]);
    }
}

#[test]
fn a_panic_leaves_send_many_the_values_after_its_own() {
    for ([tx], _rx) in both!(MapFirst(4, |x| if x == 1 { panic!("map fails") } else { x })) {
        let mut values = vec![0, 1, 2, 3];
        assert_eq!(panic_of(|| ready(tx.send_many(&mut values))), "map fails");
        assert_eq!(values, [2, 3]);
    }
}

#[test]
fn a_cancelled_recv_many_has_taken_nothing_from_a_buffer() {
    for ([tx, _], [rx, other], _spare) in buffers(2) {
        let (mut dropped, mut withdrawn) = (vec![7], vec![7]);
        let [first, second] = [&mut dropped, &mut withdrawn].map(|it| waiting(rx.recv_many(it, 9)));
        tx.try_send(1).and(tx.try_send(2)).unwrap();
        drop(first);
        assert_eq!((second.is_woken(), { second }.future.withdraw()), (true, 0));
        assert_eq!((dropped, withdrawn, drain(&other)), (vec![7], vec![7], vec![1, 2]));
    }
}

#[test]
fn a_cancelled_recv_many_loses_nothing_at_a_rendezvous() {
    for ([tx], [rx]) in both!(Wire()) {
        let mut values = Vec::new();
        let receive = pending(rx.recv_many(&mut values, 9));
        assert_eq!((tx.try_send(1), receive.withdraw()), (Ok(()), 1));
        let receive = waiting(rx.recv_many(&mut values, 9));
        tx.try_send(2).unwrap();
        drop(receive);
        assert_eq!((values, drain(&rx)), (vec![1], vec![2]));
    }
}

#[test]
fn recv_many_takes_nothing_from_a_send_that_waits_for_room() {
    for ([tx, _], [rx, _], _spare) in full_buffers() {
        let (mut values, send) = (Vec::new(), waiting(tx.send(1)));
        assert_eq!(ready(rx.recv_many(&mut values, 9)), Ok(1));
        assert_eq!((values, send.finish()), (vec![0], Ok(())));
    }
}

#[test]
fn recv_many_that_waits_gets_the_last_values_and_then_fails() {
    for (tx, [rx, _], spare) in buffers(3) {
        let (mut values, mut none) = (Vec::new(), Vec::new());
        let [first, second] = [&mut values, &mut none].map(|it| waiting(rx.recv_many(it, 9)));
        ready(tx[0].send_all(0..3)).unwrap();
        drop((tx, spare));
        assert_eq!((first.finish(), second.finish()), (Ok(3), Err(RecvError)));
        assert_eq!((values, none), (vec![0, 1, 2], vec![]));
    }
}

#[test]
fn a_run_of_values_does_not_take_an_owed_turn() {
    for ([tx, rival], [rx, _], _spare) in buffers(2) {
        let (mut values, fill) = (Vec::new(), || poll(&mut rival.send_many(&mut vec![0, 0])));
        assert!(fill().is_ready());
        let mut owed = waiting(tx.send(1));
        starve(&mut owed, || assert_eq!(drain(&rx), [0, 0]), || fill().is_ready());
        assert_eq!((owed.finish(), drain(&rx)), (Ok(()), vec![1]));

        let mut owed = waiting(rx.recv_many(&mut values, 9));
        let take = || poll(&mut rx.recv_many(&mut Vec::new(), 9)).is_ready();
        starve(&mut owed, || assert!(fill().is_ready()), take);
        assert_eq!(owed.finish(), Ok(2));
    }
}

//! Closing and poisoning, while futures wait or have been woken.

use futures::StreamExt;
use reo_rt::{RecvError, SendError};

use crate::shapes::*;

#[test]
fn closing_the_inputs_wakes_and_fails_every_receive() {
    for (tx, rx, spare) in buffers(1) {
        let mut stream = rx[0].clone();
        let (tasks, next) = ([0, 1, 0, 1].map(|i| waiting(rx[i].recv())), waiting(stream.next()));
        drop((tx, spare));
        assert!(tasks.iter().all(Task::is_woken));
        assert_eq!((next.finish(), tasks.map(Task::finish)), (None, [Err(RecvError); 4]));
    }
}

#[test]
fn no_receive_fails_while_a_woken_one_may_leave_it_the_last_value() {
    for (tx, rx, spare) in buffers(1) {
        let mut tasks: Vec<_> = (0..5).map(|i| waiting(rx[i % 2].recv())).collect();
        tx[0].try_send(1).unwrap();
        drop((tx, spare));
        assert!(!rx[0].is_disconnected());
        drop(woken(&mut tasks));
        assert_eq!(woken(&mut tasks).finish(), Ok(1));
        assert!(tasks.iter().all(Task::is_woken));
        tasks.into_iter().for_each(|task| assert_eq!(task.finish(), Err(RecvError)));
    }
}

#[test]
fn closing_either_end_hands_every_send_its_value_back() {
    for (is_woken, closes_inputs) in [(false, false), (false, true), (true, false), (true, true)] {
        for (tx, rx, _spare) in full_buffers() {
            let tasks = [1, 2, 3].map(|value| waiting(tx[value as usize % 2].send(value)));
            let closed = waiting(tx[0].closed());
            if is_woken {
                assert_eq!(drain(&rx[0]), [0]);
            }
            if closes_inputs {
                tx.iter().for_each(Tx::close);
            } else {
                drop(rx);
            }
            assert!(tasks.iter().all(Task::is_woken));
            assert_eq!(tasks.map(Task::finish), [1, 2, 3].map(|value| Err(SendError(value))));
            closed.finish();
        }
    }
}

#[test]
fn closing_a_port_fails_its_woken_receives_and_leaves_the_value_to_another() {
    for ([tx], [closing, open]) in both!(Router(1)) {
        let [first, second, other] = [&closing, &closing, &open].map(|rx| waiting(rx.recv()));
        tx.try_send(1).unwrap();
        closing.close();
        assert_eq!([first, second].map(Task::finish), [Err(RecvError); 2]);
        assert_eq!(other.finish(), Ok(1));
    }
}

fn fussy(value: u32) -> u32 {
    assert!(value != 9, "map fails");
    value
}

#[test]
fn a_panic_after_a_buffer_unwinds_the_poll_and_fails_all_who_wait() {
    for ([tx], [rx]) in both!(MapLast(1, fussy)) {
        let mut stream = rx.clone();
        let [mut first, second] = [(); 2].map(|()| waiting(rx.recv()));
        let (next, closed) = (waiting(stream.next()), waiting(tx.closed()));
        tx.try_send(9).unwrap();
        let send = waiting(tx.send(1));
        assert!(!tx.is_poisoned());
        assert_eq!(panic_of(|| first.poll()), "map fails");
        assert_eq!((second.finish(), next.finish()), (Err(RecvError), None));
        assert_eq!((send.finish(), closed.finish()), (Err(SendError(1)), ()));
        assert!(tx.is_poisoned() && rx.is_poisoned());
    }
}

#[test]
fn a_panic_before_a_buffer_unwinds_the_poll_and_fails_all_who_wait() {
    for ([tx], [rx]) in both!(MapFirst(1, fussy)) {
        tx.try_send(0).unwrap();
        let [mut first, second] = [9, 1].map(|value| waiting(tx.send(value)));
        assert_eq!(drain(&rx), [0]);
        let receive = waiting(rx.recv());
        assert_eq!(panic_of(|| first.poll()), "map fails");
        assert_eq!((second.finish(), receive.finish()), (Err(SendError(1)), Err(RecvError)));
    }
}

#[test]
fn a_future_that_is_woken_fails_if_another_caller_poisons_first() {
    for ([tx], [rx]) in both!(MapFirst(1, fussy)) {
        tx.try_send(0).unwrap();
        let send = waiting(tx.send(1));
        assert_eq!(drain(&rx), [0]);
        assert_eq!(panic_of(|| tx.try_send(9)), "map fails");
        assert_eq!(send.finish(), Err(SendError(1)));
    }
    for ([tx], [rx]) in both!(MapFirst(2, fussy)) {
        let receive = waiting(rx.recv());
        tx.try_send(0).unwrap();
        assert_eq!(panic_of(|| tx.try_send(9)), "map fails");
        assert_eq!(receive.finish(), Err(RecvError));
    }
}

#[test]
fn a_panic_in_a_guard_hands_the_waiting_sends_their_values() {
    for ([tx], [rx]) in both!(Filter(1, |x| fussy(*x) < 9)) {
        tx.try_send(0).unwrap();
        let send = waiting(tx.send(1));
        assert_eq!(panic_of(|| poll(&mut tx.send(9))), "map fails");
        assert_eq!((send.finish(), rx.is_poisoned()), (Err(SendError(1)), true));
    }
}

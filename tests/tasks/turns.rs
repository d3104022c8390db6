//! A future that is overtaken again and again is owed the next turn.

use reo_rt::{RecvError, SendError, TryRecvError, TrySendError};

use crate::shapes::*;

/// Enables the task's step and lets a rival take it, until the rival is refused.
#[track_caller]
pub fn starve<F: Future + Unpin>(
    task: &mut Task<F>,
    mut enable: impl FnMut(),
    rival: impl Fn() -> bool,
) {
    for misses in 0..=100 {
        enable();
        assert!(task.is_woken());
        if !rival() {
            return assert!(misses >= 2, "it is owed a turn after {misses} misses");
        }
        assert!(task.poll().is_pending());
    }
    panic!("it is never owed a turn");
}

#[test]
fn a_receive_gets_its_turn_and_no_more() {
    for ([tx, _], [rx, rival], _spare) in buffers(1) {
        let mut owed = waiting(rx.recv());
        starve(&mut owed, || tx.try_send(1).unwrap(), || rival.try_recv().is_ok());
        let later = waiting(rival.recv());
        let thread = rival.clone().into_sync();
        assert!(
            thread.recv_timeout(MOMENT).is_err()
                && pending(thread.recv_async()).withdraw().is_none()
        );
        assert_eq!(owed.finish(), Ok(1));
        tx.try_send(2).unwrap();
        assert_eq!(later.finish(), Ok(2));
    }
}

#[test]
fn a_send_gets_its_turn_and_no_more() {
    for ([tx, rival], [rx, _], _spare) in full_buffers() {
        let mut owed = waiting(tx.send(1));
        starve(&mut owed, || assert_eq!(drain(&rx), [0]), || rival.try_send(0).is_ok());
        let later = waiting(rival.send(2));
        assert!(rival.clone().into_sync().send_timeout(9, MOMENT).is_err());
        assert_eq!((drain(&rx), owed.finish(), drain(&rx)), (vec![], Ok(()), vec![1]));
        assert_eq!((later.finish(), drain(&rx)), (Ok(()), vec![2]));
    }
}

#[test]
fn an_owed_receive_that_is_dropped_has_taken_nothing_and_frees_the_others() {
    for ([tx, _], [rx, rival], _spare) in buffers(1) {
        let mut owed = waiting(rx.recv());
        starve(&mut owed, || tx.try_send(1).unwrap(), || poll(&mut rival.recv()).is_ready());
        let later = waiting(rival.recv());
        assert_eq!(tx.try_send(2), Err(TrySendError::Full(2)));
        assert_eq!((owed.future.withdraw(), later.finish()), (None, Ok(1)));
    }
}

#[test]
fn an_owed_send_that_is_dropped_is_not_delivered_and_frees_the_others() {
    for ([tx, rival], [rx, _], _spare) in full_buffers() {
        let mut owed = waiting(tx.send(9));
        starve(&mut owed, || assert_eq!(drain(&rx), [0]), || poll(&mut rival.send(0)).is_ready());
        let thread = rival.clone().into_sync();
        let later = waiting(thread.send_async(1));
        drop(owed);
        assert_eq!((drain(&rx), later.finish()), (vec![1], Ok(())));
    }
}

#[test]
fn a_receive_gets_its_turn_against_futures_that_complete_unpolled() {
    for ([tx, _], [rx, rival], _spare) in buffers(1) {
        let (rival, mut task) = (rival.into_sync(), waiting(rx.recv()));
        let is_served = (0..=100).any(|_| {
            let eager = pending(rival.recv_async());
            tx.try_send(1).unwrap();
            let is_served = task.is_woken() && task.poll().is_ready();
            eager.withdraw();
            is_served
        });
        assert!(is_served);
    }
}

#[test]
fn a_send_gets_its_turn_against_futures_that_complete_unpolled() {
    for ([tx, rival], [rx, _], _spare) in full_buffers() {
        let (rival, mut task) = (rival.into_sync(), waiting(tx.send(1)));
        let is_served = (0..=100).any(|_| {
            let _eager = pending(rival.send_async(0));
            rx.try_recv().unwrap();
            task.is_woken() && task.poll().is_ready()
        });
        assert!(is_served);
    }
}

#[test]
fn futures_that_starve_together_all_get_their_turns() {
    for ([tx, _], rx, _spare) in buffers(1) {
        let mut tasks: Vec<_> = (0..4).map(|i| waiting(rx[i % 2].recv())).collect();
        for _ in 0..4 * 101 {
            tx.try_send(1).unwrap();
            _ = rx[0].try_recv();
            tasks.retain_mut(|task| !task.is_woken() || task.poll().is_pending());
        }
        assert_eq!(tasks.len(), 0);
    }
}

#[test]
fn a_crowd_that_starves_together_gets_one_turn_each_and_is_not_woken_as_one() {
    for ports in [1, 20] {
        for (tx, rx) in both!(Crowd(1)) {
            tx[0].try_send(99).unwrap();
            let send = |n: u32| waiting(tx[n as usize % ports].send(n));
            let (mut tasks, mut values, mut wakes) =
                (Vec::from_iter((0..60).map(send)), Vec::new(), 0);
            for _ in 0..60 * 101 {
                values.extend(drain(&rx[0]).into_iter().filter(|&n| n != 99));
                _ = tx[0].try_send(99);
                tasks.retain_mut(|task| {
                    wakes += usize::from(task.is_woken());
                    !task.is_woken() || task.poll().is_pending()
                });
                if values.len() == 60 {
                    break;
                }
            }
            values.sort_unstable();
            assert!(values.into_iter().eq(0..60));
            assert!(wakes <= 60 * 5, "each is woken until it is owed a turn, and once for that");
        }
    }
}

#[test]
fn what_is_kept_for_one_of_many_ports_holds_up_no_step_without_a_port() {
    for ([tx], rx) in both!(Spilling()) {
        tx.try_send(0).unwrap();
        let mut owed = waiting(rx[0].recv());
        starve(&mut owed, || tx.try_send(1).unwrap(), || rx[1].try_recv().is_ok());
        let _rivals = Vec::from_iter(rx[2..20].iter().map(|it| waiting(it.recv())));
        assert_eq!(drain(&rx[20]), [0, 1]);
        // Now the steps of the rivals have waited longer, and are looked at first.
        tx.try_send(2).unwrap();
        assert_eq!(drain(&rx[20]), [2]);
    }
}

#[test]
fn an_owed_receive_does_not_hold_up_the_senders() {
    for ([tx, _], [rx, rival], _spare) in buffers(2) {
        let mut owed = waiting(rx.recv());
        starve(&mut owed, || tx.try_send(1).unwrap(), || rival.try_recv().is_ok());
        assert_eq!((tx.try_send(2), owed.finish(), drain(&rival)), (Ok(()), Ok(1), vec![2]));
    }
}

#[test]
fn a_value_that_is_owed_outlasts_its_senders() {
    for (tx, [rx, rival], spare) in buffers(1) {
        let mut owed = waiting(rx.recv());
        starve(&mut owed, || tx[0].try_send(1).unwrap(), || rival.try_recv().is_ok());
        drop((tx, spare));
        // The owed future may yet be dropped, and leave the value to the rival.
        assert_eq!(rival.try_recv(), Err(TryRecvError::Empty));
        let later = waiting(rival.recv());
        assert_eq!((owed.finish(), later.finish()), (Ok(1), Err(RecvError)));
    }
}

#[test]
fn closing_the_port_of_an_owed_future_frees_the_others() {
    for ([tx], [rx, rival]) in both!(Router(1)) {
        let mut owed = waiting(rx.recv());
        starve(&mut owed, || tx.try_send(1).unwrap(), || rival.try_recv().is_ok());
        let later = waiting(rival.recv());
        rx.close();
        assert_eq!((later.finish(), owed.finish()), (Ok(1), Err(RecvError)));
    }
    for ([tx, rival], [rx, _]) in both!(Hub(1)) {
        rival.try_send(0).unwrap();
        let mut owed = waiting(tx.send(1));
        starve(&mut owed, || assert_eq!(drain(&rx), [0]), || rival.try_send(0).is_ok());
        let later = waiting(rival.send(2));
        tx.close();
        assert_eq!((later.finish(), owed.finish()), (Ok(()), Err(SendError(1))));
    }
}

#[test]
fn a_send_before_a_router_of_queues_gets_its_turn() {
    for ([tx], rx) in both!(Spread()) {
        tx.try_send(0).and(tx.try_send(0)).unwrap();
        let (mut owed, mut queues) = (waiting(tx.send(1)), rx.iter().cycle());
        let make_room = || assert_eq!(drain(queues.next().unwrap()), [0]);
        starve(&mut owed, make_room, || tx.try_send(0).is_ok());
        assert_eq!(owed.finish(), Ok(()));
    }
}

#[test]
fn an_owed_receive_still_meets_a_rendezvous_and_then_frees_the_queue() {
    for ([queued, direct], [rx]) in both!(Mixed(1)) {
        let mut owed = waiting(rx.recv());
        starve(&mut owed, || queued.try_send(1).unwrap(), || rx.try_recv().is_ok());
        let later = waiting(rx.recv());
        assert_eq!((direct.try_send(2), later.finish(), owed.finish()), (Ok(()), Ok(1), Ok(2)));
    }
}

#[test]
fn an_owed_receive_behind_a_priority_takes_the_best_value_when_it_is_polled() {
    for ([high, low], [rx]) in both!(Ranked(1)) {
        let mut owed = waiting(rx.recv());
        starve(&mut owed, || low.try_send(2).unwrap(), || rx.try_recv().is_ok());
        high.try_send(1).unwrap();
        assert_eq!((owed.finish(), drain(&rx)), (Ok(1), vec![2]));
    }
}

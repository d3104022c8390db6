//! Steps that need several parties, of which some or all select.

use std::thread;
use std::time::Duration;

use fastrand::Rng;
use reo_rt::*;

use crate::support::*;
use crate::wired::*;

/// Offers `value` at one end and asks at the other. Gives what it has received, if that came first.
fn either_end(tx: &Sender<u32>, rx: &Receiver<u32>, value: u32) -> Option<u32> {
    select! {
        send(tx, value) -> sent => { sent.unwrap(); None }
        recv(rx) -> received => Some(received.unwrap()),
    }
}

#[test]
fn two_selects_pair_up() {
    let (_open, idle) = queue::<()>(1);
    for (tx, rx, _) in channels() {
        thread::scope(|scope| {
            scope.spawn(|| {
                for value in 0..200 {
                    select! {
                        send(tx, value) -> sent => sent.unwrap(),
                        recv(idle) -> _ => panic!(),
                    }
                }
            });
            for value in 0..200 {
                select! {
                    recv(idle) -> _ => panic!(),
                    recv(rx) -> got => assert_eq!(got, Ok(value)),
                }
            }
        });
    }
}

#[test]
fn two_selects_on_both_ends_pair_up() {
    for (tx, rx) in rendezvous() {
        let party = |first| Vec::from_iter((first..first + 1000).map(|n| either_end(&tx, &rx, n)));
        let (one, other) = thread::scope(|scope| {
            let other = scope.spawn(|| party(5000));
            (party(0), other.join().unwrap())
        });
        for (round, pair) in (0..).zip(one.into_iter().zip(other)) {
            assert!(pair == (Some(5000 + round), None) || pair == (None, Some(round)), "{pair:?}");
        }
    }
}

#[test]
fn a_crowd_on_both_ends_falls_into_pairs() {
    for (tx, rx) in rendezvous() {
        for _ in 0..40 {
            let (tx, rx) = (&tx, &rx);
            let results = thread::scope(|scope| {
                let crowd =
                    [0, 1, 2, 3, 4, 5].map(|id| scope.spawn(move || either_end(tx, rx, id)));
                crowd.map(|party| party.join().unwrap())
            });
            let mut received = Vec::from_iter(results.into_iter().flatten());
            received.sort_unstable();
            assert!(
                (0..6).filter(|&id| results[id as usize].is_none()).eq(received),
                "{results:?}"
            );
        }
    }
}

#[test]
fn opposite_biases_over_two_connectors_agree_on_one_step() {
    for ((there, here), (back, home)) in rendezvous().zip(rendezvous()) {
        let party = |tx: &Sender<u32>, rx: &Receiver<u32>| {
            Vec::from_iter((0..1000).map(|round| {
                select_biased! {
                    send(tx, round) -> sent => sent.map(|()| None).unwrap(),
                    recv(rx) -> got => Some(got.unwrap()),
                }
            }))
        };
        thread::scope(|scope| {
            let other = scope.spawn(|| party(&back, &here));
            for (round, pair) in
                (0..).zip(party(&there, &home).into_iter().zip(other.join().unwrap()))
            {
                assert!(pair == (Some(round), None) || pair == (None, Some(round)), "{pair:?}");
            }
        });
    }
}

#[test]
fn a_party_that_has_taken_another_arm_does_not_count_at_a_barrier() {
    for (a, b, c) in twins!(Barrier() => a, b, c) {
        let ((call, called), (_open, idle)) = (queue(1), queue(1));
        let party = |port: &Sender<u32>, other: &Receiver<()>| {
            select! { send(port, 0) -> sent => sent.is_ok(), recv(other) -> _ => false }
        };
        thread::scope(|scope| {
            let leaver = blocked(scope, (&a, 1), || party(&a, &called));
            let stayer = blocked(scope, (&a, 2), || party(&b, &idle));
            call.send(()).unwrap();
            assert!(!leaver.join().unwrap());
            assert_eq!(c.try_send(0), Err(TrySendError::Full(0)));
            let third = blocked(scope, (&a, 2), || party(&c, &idle));
            assert!(party(&a, &called) && stayer.join().unwrap() && third.join().unwrap());
        });
    }
}

#[test]
fn a_barrier_of_selects_fires_for_all_or_for_none() {
    for (a, b, c) in twins!(Barrier() => a, b, c) {
        // Any two of the parties can also meet here, and so leave the third alone.
        let (tx, rx) = rendezvous().next().unwrap();
        let party = |port: Sender<u32>, seed| {
            let (mut random, mut passed, mut balance) = (Rng::with_seed(seed), 0, 0);
            while seed != 0 || passed < 300 {
                let (tx, rx) = (random.bool().then_some(&tx), random.bool().then_some(&rx));
                select! {
                    send(port, 0) -> sent => if sent.is_ok() { passed += 1 } else { break },
                    send(tx, ()) -> _ => balance += 1,
                    recv(rx) -> _ => balance -= 1,
                    default(Duration::from_micros(random.u64(..2000))) => {}
                }
            }
            (passed, balance)
        };
        let results = thread::scope(|scope| {
            let parties =
                [(a, 0), (b, 1), (c, 2)].map(|(port, seed)| scope.spawn(move || party(port, seed)));
            parties.map(|party| party.join().unwrap())
        });
        assert_eq!(results.map(|it| it.0), [300; 3]);
        assert_eq!(results.iter().map(|it| it.1).sum::<i32>(), 0);
    }
}

#[test]
fn parties_that_select_among_barriers_agree_on_each_one() {
    for ((a, b, c), (x, y, z)) in twins!(Barrier() => a, b, c).zip(twins!(Barrier() => a, b, c)) {
        let party = |(one, other): (Sender<u32>, Sender<u32>)| {
            let choose = |_| {
                select! {
                    send(one, 0) -> sent => (1, sent),
                    send(other, 0) -> sent => (2, sent),
                }
            };
            (Vec::from_iter((0..200).map(choose)), one, other)
        };
        let parties = [(a, x), (b, y), (c, z)].map(|ports| thread::spawn(move || party(ports)));
        let [first, second, third] = parties.map(|party| party.join().unwrap());
        assert!(first.0.iter().all(|it| it.1.is_ok()) && first.0 == second.0 && first.0 == third.0);
    }
}

#[test]
fn a_select_never_meets_itself() {
    for (tx, rx) in rendezvous() {
        select! { send(tx, 1) -> _ => panic!(), recv(rx) -> _ => panic!(), default => {} }
        select! {
            send(tx, 1) -> _ => panic!(),
            recv(rx) -> _ => panic!(),
            send(tx, 2) -> _ => panic!(),
            recv(rx) -> _ => panic!(),
            default(MOMENT) => assert_eq!(waiting(tx.snapshot()), 0),
        }
    }
    for (a, b, c) in wired!(a => b, c { a -> (b, c); }) {
        let send = pending(a.send_async(1));
        select! { recv(b) -> _ => panic!(), recv(c) -> _ => panic!(), default(MOMENT) => {} }
        assert_eq!(send.withdraw(), Some(1));
    }
}

#[test]
fn a_select_meets_a_third_party_that_queues_behind_its_own_arm() {
    for (tx, rx) in rendezvous() {
        let (task_tx, task_rx) = (tx.clone().into_async(), rx.clone().into_async());
        let thirds: [(&dyn Fn() -> bool, _); 8] = [
            (&|| tx.send(2).is_ok(), Some(2)),
            (&|| tx.try_send(2).is_ok(), Some(2)),
            (&|| ready(task_tx.send(2)).is_ok(), Some(2)),
            (&|| select! { send(tx, 2) -> sent => sent.is_ok(), default => false }, Some(2)),
            (&|| rx.recv() == Ok(1), None),
            (&|| rx.try_recv() == Ok(1), None),
            (&|| ready(task_rx.recv()) == Ok(1), None),
            (&|| select! { recv(rx) -> got => got == Ok(1), default => false }, None),
        ];
        for (third, expected) in thirds {
            thread::scope(|scope| {
                let both = blocked(scope, (&tx, 2), || either_end(&tx, &rx, 1));
                assert!(third());
                assert_eq!(both.join().unwrap(), expected);
            });
        }
    }
}

#[test]
fn at_a_barrier_a_third_party_stands_in_for_either_arm() {
    for (a, b, c) in twins!(Barrier() => a, b, c) {
        for (stand_in, expected) in [(&a, "b"), (&b, "a")] {
            thread::scope(|scope| {
                let last = pending(c.send_async(0));
                let both = blocked(
                    scope,
                    (&a, 3),
                    || select! { send(a, 0) -> _ => "a", send(b, 0) -> _ => "b" },
                );
                assert_eq!(stand_in.try_send(0), Ok(()));
                assert_eq!((both.join().unwrap(), ready(last)), (expected, Ok(())));
            });
        }
    }
}

#[test]
fn three_selects_on_every_port_of_a_barrier_take_one_each() {
    for (a, b, c) in twins!(Barrier() => a, b, c) {
        let choose =
            |_| select! { send(a, 0) -> _ => 1, send(b, 0) -> _ => 2, send(c, 0) -> _ => 4 };
        let [first, second, third] = thread::scope(|scope| {
            let parties = [(); 3].map(|()| scope.spawn(|| Vec::from_iter((0..200).map(choose))));
            parties.map(|party| party.join().unwrap())
        });
        assert!((0..200).all(|round| first[round] | second[round] | third[round] == 7));
    }
}

#[test]
fn an_arm_keeps_its_place_among_the_operations_of_its_port() {
    for (tx, rx, _) in channels() {
        thread::scope(|scope| {
            let first = pending(rx.recv_async());
            let second = blocked(scope, (&tx, 2), || select! { recv(rx) -> got => got });
            let third = pending(rx.recv_async());
            tx.send_all(1..=3).unwrap();
            assert_eq!([ready(first), second.join().unwrap(), ready(third)], [1, 2, 3].map(Ok));
        });
    }
}

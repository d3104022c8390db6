//! Barrier, sequencers, lock, semaphore and the dining table, through their bare ports.

use std::time::Duration;

use reo_rt::connectors::*;

use crate::SIZES;
use crate::support::*;

#[test]
fn barrier_opens_for_the_last_arrival() {
    for n in SIZES {
        let Barrier { arrive } = Barrier::new(n);
        for _ in 0..2 {
            let early: Vec<_> =
                arrive[1..].iter().map(|port| pending(port.send_async(()))).collect();
            arrive[0].try_send(()).unwrap();
            early.into_iter().for_each(|send| done(send).unwrap());
        }
    }
}

#[test]
fn barrier_forgets_a_withdrawn_arrival_and_reports_a_leaver() {
    let Barrier { arrive } = Barrier::new(3);
    let waiting = pending(arrive[0].send_async(()));
    assert!(arrive[1].send_timeout((), Duration::from_millis(1)).is_err());
    drop(pending(arrive[1].send_async(())));
    assert!(is_full(&arrive[2], ()));
    arrive[2].close();
    assert!(done(waiting).is_err());
}

#[test]
fn sequencer_goes_round_until_the_turn_of_a_leaver() {
    for n in SIZES {
        let Sequencer { mut turns } = Sequencer::new(n);
        for turn in (0..n).chain(0..n) {
            assert!((0..n).all(|i| i == turn || is_full(&turns[i], ())));
            turns[turn].try_send(()).unwrap();
        }
        turns.pop();
        assert!(turns.iter().all(|turn| turn.try_send(()).is_ok()));
        assert!(turns.iter().all(|turn| is_refused(turn, ())));
    }
}

#[test]
fn in_turn_accepts_an_item_after_the_last_was_received() {
    for n in SIZES {
        let InTurn { tails, heads } = InTurn::new(n);
        for turn in (0..n).chain(0..n) {
            assert!((0..n).all(|i| i == turn || is_full(&tails[i], Unique(i))));
            tails[turn].try_send(Unique(turn)).unwrap();
            assert!(tails.iter().all(|tail| is_full(tail, Unique(99))));
            assert_eq!(drain(&heads[turn]), [Unique(turn)]);
        }
        drop(tails);
        assert!(heads.iter().all(|head| rest(head).is_empty()));
    }
}

#[test]
fn lock_has_one_holder_who_alone_can_release() {
    for n in SIZES {
        let Lock { acquire, release } = Lock::new(n);
        for holder in 0..n {
            assert!(is_full(&release[holder], ()));
            acquire[holder].try_send(()).unwrap();
            assert!(acquire.iter().all(|port| is_full(port, ())));
            assert!((0..n).all(|i| i == holder || is_full(&release[i], ())));
            release[holder].try_send(()).unwrap();
        }
    }
}

#[test]
fn lock_outlives_an_idle_party_but_not_its_holder() {
    let Lock { mut acquire, mut release } = Lock::new(3);
    drop((acquire.pop(), release.pop()));
    acquire[0].try_send(()).unwrap();
    let waiting = pending(acquire[1].send_async(()));
    release[0].close();
    assert!(done(waiting).is_err());
}

#[test]
fn semaphore_never_has_more_than_its_permits() {
    for n in SIZES {
        let Semaphore { acquire, release } = Semaphore::new(n);
        assert!(is_full(&release, ()));
        assert_eq!(fill(&acquire, [(); 9]), n);
        assert_eq!(fill(&release, [(); 9]), n);
        drop(release);
        assert_eq!(fill(&acquire, [(); 9]), n);
        assert!(is_refused(&acquire, ()));
    }
}

#[test]
fn a_philosopher_eats_exactly_when_no_neighbour_does() {
    let mut random = fastrand::Rng::with_seed(5);
    for n in SIZES {
        let DiningTable { acquire, release } = DiningTable::new(n);
        let mut eats = vec![false; n];
        for _ in 0..200 {
            let seat = random.usize(..n);
            if random.bool() {
                let is_free = [n - 1, 0, 1].iter().all(|offset| !eats[(seat + offset) % n]);
                assert_eq!(acquire[seat].try_send(()).is_ok(), is_free);
                eats[seat] |= is_free;
            } else {
                assert_eq!(release[seat].try_send(()).is_ok(), std::mem::take(&mut eats[seat]));
            }
        }
    }
}

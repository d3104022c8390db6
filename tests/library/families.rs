//! The mergers, replicators and routers.

use reo_rt::connectors::*;

use crate::SIZES;
use crate::support::*;

#[test]
fn alternator_takes_a_round_at_once_and_hands_it_out_in_order() {
    for n in SIZES {
        let Alternator { mut tails, head } = Alternator::new(n);
        for round in 0..2 {
            let sends = (1..n).map(|i| pending(tails[i].send_async(Unique(round + i))));
            let mut sends: Vec<_> = sends.collect();
            assert!(is_empty(&head));
            sends.push(pending(tails[0].send_async(Unique(round))));
            assert_eq!(drain(&head), (round..round + n).map(Unique).collect::<Vec<_>>());
            sends.into_iter().for_each(|send| done(send).unwrap());
        }
        tails.pop();
        assert_eq!(rest(&head), []);
    }
}

#[test]
fn early_merger_holds_one_item_for_each_producer() {
    for n in SIZES {
        let EarlyAsyncMerger { tails, head } = EarlyAsyncMerger::new(n);
        for (i, tail) in tails.into_iter().enumerate() {
            assert_eq!(fill(&tail, [i, 99].map(Unique)), 1);
        }
        let mut items = rest(&head);
        items.sort();
        assert_eq!(items, (0..n).map(Unique).collect::<Vec<_>>());
    }
}

#[test]
fn barrier_merger_lets_nobody_run_a_round_ahead() {
    for n in SIZES {
        let EarlyAsyncBarrierMerger { mut tails, head } = EarlyAsyncBarrierMerger::new(n);
        for i in (0..n).chain(0..n) {
            tails[i].try_send(Unique(i)).unwrap();
            assert_eq!(drain(&head), [Unique(i)]);
            assert!(i == n - 1 || is_full(&tails[i], Unique(i)));
        }
        tails.pop();
        for tail in &tails {
            tail.try_send(Unique(0)).unwrap();
            assert!(is_refused(tail, Unique(0)));
        }
        assert_eq!(rest(&head).len(), n - 1);
    }
}

#[test]
fn late_merger_has_one_place_for_all() {
    for n in SIZES {
        let LateAsyncMerger { mut tails, head } = LateAsyncMerger::new(n);
        while let Some(tail) = tails.pop() {
            assert!(is_empty(&head));
            tail.try_send(Unique(tails.len())).unwrap();
            assert!(tails.iter().chain([&tail]).all(|tail| is_full(tail, Unique(99))));
            drop(tail);
            assert_eq!(head.try_recv(), Ok(Unique(tails.len())));
        }
        assert_eq!(rest(&head), []);
    }
}

#[test]
fn out_sequencer_deals_in_turn() {
    for n in SIZES {
        let EarlyAsyncOutSequencer { tail, heads } = EarlyAsyncOutSequencer::new(n);
        for item in 0..2 * n {
            assert_eq!(fill(&tail, [item, 99].map(Unique)), 1);
            assert!((0..n).all(|i| i == item % n || is_empty(&heads[i])));
            assert_eq!(heads[item % n].try_recv(), Ok(Unique(item)));
        }
        drop(tail);
        assert!(heads.iter().all(|head| rest(head).is_empty()));
    }
}

#[test]
fn early_replicator_serves_all_consumers_in_one_step() {
    for n in SIZES {
        let EarlyAsyncReplicator { tail, heads } = EarlyAsyncReplicator::new(n);
        assert_eq!(fill(&tail, [5, 6]), 1);
        drop(tail);
        let others: Vec<_> = heads[1..].iter().map(|head| pending(head.recv_async())).collect();
        assert_eq!(rest(&heads[0]), [5]);
        assert!(others.into_iter().all(|other| done(other) == Ok(5)));
    }
}

#[test]
fn late_replicator_waits_for_the_slowest_and_ends_with_the_first_leaver() {
    for n in SIZES {
        let LateAsyncReplicator { tail, mut heads } = LateAsyncReplicator::new(n);
        tail.try_send(1).unwrap();
        for head in &heads {
            assert!(is_full(&tail, 2));
            assert_eq!(drain(head), [1]);
        }
        tail.try_send(2).unwrap();
        heads.pop();
        assert!(is_refused(&tail, 3));
        assert!(heads.iter().all(|head| rest(head) == [2]));
    }
}

#[test]
fn late_router_feeds_those_who_remain() {
    for n in SIZES {
        let LateAsyncRouter { tail, mut heads } = LateAsyncRouter::new(n + 1);
        heads.remove(0);
        assert_eq!(fill(&tail, (0..).map(Unique)), n);
        drop(tail);
        let mut items: Vec<_> = heads.iter().map(rest).collect();
        items.sort();
        assert_eq!(items, (0..n).map(|i| [Unique(i)]).collect::<Vec<_>>());
    }
    let LateAsyncRouter { tail, heads } = LateAsyncRouter::new(1);
    assert_eq!(fill(&tail, 0..), 1);
    drop(tail);
    assert_eq!(rest(&heads[0]), [0]);
}

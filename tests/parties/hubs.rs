//! `field.node` at each place where it may stand.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use reo_rt::connectors::Topic;
use reo_rt::{TryRecvError, TrySendError, reo};

use crate::support::{pending, ready};

struct Unique(u32);

reo! {
    connector Dealer {
        input item: Unique;
        party hands: Hand { output card: Unique; let given; given -> fifo1() -> card; }
        item -> router() -> hands.given;
    }

    connector Ranked {
        input first: u32;
        output out: u32;
        party voices: Voice(places: usize) {
            input say: u32;
            let said;
            if places > 1 { say -> fifo(places) -> said; } else { say -> fifo1() -> said; }
        }
        first -> fifo1() -> urgent;
        (urgent, voices.said) -> priority() -> out;
    }

    connector Poll {
        input chair: u32;
        output votes: Vec<u32>;
        party voters: Voter { input vote: u32; let cast; vote -> fifo1() -> cast; }
        chair -> fifo1() -> own;
        (voters.cast, own) -> gather() -> filter(|all| all.iter().sum::<u32>() > 0) -> votes;
    }

    connector Start {
        input gun: ();
        party runners: Runner { input set: String; }
        (gun, runners.set) -> sync_drain();
    }

    connector Bin {
        party users: User { input toss: u8; }
        users.toss -> async_drain();
    }

    connector Queued {
        input publish: u32;
        party readers: Reader { output hear: u32; }
        publish -> fifo(2) -> replicate() -> readers.hear;
    }

    connector Relay {
        input a: u32;
        output b: u32;
        party stages: Stage { output seen: u32; let through; through -> overwrite(8) -> seen; }
        a -> router() -> stages.through -> merge() -> fifo(8) -> b;
    }
}

#[test]
fn a_broadcast_clones_only_for_those_present() {
    static CLONES: AtomicUsize = AtomicUsize::new(0);
    struct Counted;
    impl Clone for Counted {
        fn clone(&self) -> Self {
            CLONES.fetch_add(1, Relaxed);
            Self
        }
    }
    let Topic { publish, subscribers } = Topic::new(1000);
    // The steps are searched for at first, and listed later.
    let clones = || {
        (0..200)
            .map(|_| (publish.send(Counted).unwrap(), CLONES.swap(0, Relaxed)).1)
            .collect::<Vec<_>>()
    };
    assert_eq!(clones(), [0; 200]);
    let mut present = vec![subscribers.join().unwrap()];
    assert_eq!(clones(), [0; 200]);
    present.extend([(); 3].map(|()| subscribers.join().unwrap()));
    assert_eq!(clones(), [3; 200]);
    present.remove(1);
    assert_eq!(clones(), [2; 200]);
}

#[test]
fn a_router_needs_no_clone_and_waits_while_nobody_is_present() {
    let Dealer { item, hands } = Dealer::new();
    let send = pending(item.send_async(Unique(0)));
    let first = hands.join().unwrap();
    assert!(ready(send).is_ok() && item.try_send(Unique(1)).is_err());
    let second = hands.join().unwrap();
    assert!(item.try_send(Unique(1)).is_ok());
    assert_eq!([first, second].map(|it| it.card.recv().unwrap().0), [0, 1]);
}

#[test]
fn a_priority_prefers_those_who_joined_earlier_whatever_their_wiring() {
    let Ranked { first, out, voices } = Ranked::new();
    let mut all: Vec<_> = (0..30).map(|n| (n, voices.join(1 + n as usize % 2).unwrap())).collect();
    all.retain(|(n, _)| n % 3 != 0);
    all.extend((30..40).map(|n| (n, voices.join(2).unwrap())));
    all.iter().rev().for_each(|(n, voice)| voice.say.send(*n).unwrap());
    first.send(99).unwrap();
    assert_eq!(
        Vec::from_iter(out.try_iter()),
        Vec::from_iter([99].into_iter().chain(all.iter().map(|it| it.0)))
    );
}

#[test]
fn a_gather_has_the_values_of_those_present_in_order_and_waits_for_somebody() {
    let Poll { chair, votes, voters } = Poll::new();
    chair.send(7).unwrap();
    assert_eq!(votes.try_recv(), Err(TryRecvError::Empty));
    let mut all: Vec<_> = (0..10).map(|n| (n, voters.join().unwrap())).collect();
    all.retain(|(n, _)| n % 4 == 1);
    for _ in 0..100 {
        all.iter().for_each(|(n, voter)| voter.vote.send(*n).unwrap());
        assert_eq!(votes.try_recv(), Ok(vec![1, 5, 9, 7]));
        chair.send(7).unwrap();
    }
}

#[test]
fn a_sync_drain_waits_while_nobody_is_present() {
    let Start { gun, runners } = Start::new();
    drop(runners.join());
    assert_eq!(gun.try_send(()), Err(TrySendError::Full(())));
    let Runner { set } = runners.join().unwrap();
    let send = pending(set.send_async("ready".into()));
    assert!(gun.try_send(()).is_ok() && ready(send).is_ok());
    drop((set, runners));
    assert_eq!(gun.try_send(()), Err(TrySendError::Disconnected(())));
}

#[test]
fn an_async_drain_takes_from_each_alone() {
    let Bin { users } = Bin::new();
    let [a, b] = [(); 2].map(|()| users.join().unwrap().toss);
    assert_eq!([a.try_send(1), a.try_send(2), b.try_send(3)], [Ok(()); 3]);
}

#[test]
fn a_broadcast_to_nobody_drops_its_values_even_from_a_buffer() {
    let Queued { publish, readers } = Queued::new();
    (0..10).for_each(|n| publish.try_send(n).unwrap());
    let reader = readers.join().unwrap();
    publish.send_all([10, 11]).unwrap();
    assert_eq!(reader.hear.recv(), Ok(10));
    drop(reader);
    assert_eq!(readers.join().unwrap().hear.try_recv(), Err(TryRecvError::Empty));
}

#[test]
fn a_node_of_the_parties_may_stand_in_the_middle_of_a_chain() {
    let Relay { a, b, stages } = Relay::new();
    let [first, second] = [(); 2].map(|()| stages.join().unwrap().seen);
    a.send_all(0..6).unwrap();
    assert_eq!(Vec::from_iter(b.try_iter()), [0, 1, 2, 3, 4, 5]);
    let [first, second] = [first, second].map(|seen| seen.try_iter().count());
    assert!(first + second == 6 && first > 0 && second > 0);
}

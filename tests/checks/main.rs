//! Claims that `reo!` proves while this file compiles. That false ones are refused is shown in
//! `tests/ui/checks`.

mod sizes;
mod time;

use reo_rt::reo;

mod elsewhere {
    reo_rt::reo! {
        pub connector Doubler {
            input n: u8;
            output out: u8;

            n -> map(|n: u8| n * 2) -> fifo(2) -> out;
        }
    }
}

reo! {
    use reo_rt::connectors::Lock;

    /// At most one task holds the lock, and only that one can release it.
    automaton MutualExclusion {
        input acquire0: ();
        input acquire1: ();
        input acquire2: ();
        input release0: ();
        input release1: ();
        input release2: ();

        state Free {
            on (acquire0) => First;
            on (acquire1) => Second;
            on (acquire2) => Third;
        }
        state First { on (release0) => Free; }
        state Second { on (release1) => Free; }
        state Third { on (release2) => Free; }
    }

    /// The automaton with the lock's arrays as its ports.
    connector Exclusive {
        input acquire[3]: ();
        input release[3]: ();

        (acquire, release) -> MutualExclusion();
    }

    #[reo(refines = Exclusive, equivalent = Exclusive)]
    connector Lock3 = Lock(3);
}

#[test]
fn the_stock_lock_is_mutual_exclusion() {
    let (lock, model) = (Lock3::new(), Exclusive::new());
    let mut rng = fastrand::Rng::with_seed(1);
    let mut fired = 0;
    for _ in 0..200 {
        let (task, is_acquire) = (rng.usize(..3), rng.bool());
        let [own, other] = match is_acquire {
            true => [&lock.acquire, &model.acquire],
            false => [&lock.release, &model.release],
        }
        .map(|ports| ports[task].try_send(()).is_ok());
        assert_eq!(own, other);
        fired += usize::from(own);
    }
    assert!(fired > 20);
}

reo! {
    connector Router<T> {
        input item: T;
        output left: T;
        output right: T;

        item -> router() -> (left, right);
    }

    /// The textbook circuit: the drain needs one lossy channel to pass, and its merger lets only one.
    #[reo(equivalent = Router)]
    connector ExclusiveRouter<T> {
        input item: T;
        output left: T;
        output right: T;

        item -> lossy() -> left;
        item -> lossy() -> right;
        left -> taken;
        right -> taken;
        (item, taken) -> sync_drain();
    }
}

#[test]
fn the_exclusive_router_is_a_router() {
    let ExclusiveRouter { item, left, right } = ExclusiveRouter::new();
    assert!(item.try_send(1).is_err(), "a lossy channel alone would drop it");
    std::thread::spawn(move || item.send(2));
    assert_eq!(right.recv_timeout(std::time::Duration::from_secs(20)), Ok(2));
    assert!(left.try_recv().is_err());
}

reo! {
    use elsewhere::Doubler;

    /// Other buffers, on the other side of the function.
    #[reo(equivalent = Doubler)]
    connector LateDoubler {
        input n: u8;
        output out: u8;

        n -> fifo1() -> fifo1() -> map(|n: u8| n * 2) -> out;
    }
}

#[test]
fn buffers_may_differ_between_equivalent_connectors() {
    let (early, late) = (elsewhere::Doubler::new(), LateDoubler::new());
    for (n, out) in [(early.n, early.out), (late.n, late.out)] {
        assert_eq!([1, 2, 3].map(|value| n.try_send(value).is_ok()), [true, true, false]);
        assert_eq!(out.try_iter().collect::<Vec<u8>>(), [2, 4]);
    }
}

reo! {
    use reo_rt::connectors::{Alternator, EarlyAsyncMerger, LateAsyncMerger, Lock};

    connector Early4<T> = EarlyAsyncMerger<T>(4);

    /// One shared buffer does nothing that a buffer for each producer could not.
    #[reo(refines = Early4)]
    connector Late4<T> = LateAsyncMerger<T>(4);

    connector Lock16 = Lock(16);

    #[reo(equivalent = Lock16)]
    connector SameLock = Lock(16);

    /// The alternator with one buffer for each producer, read in turn, in place of a chain.
    #[reo(equivalent = Chained)]
    connector SideBySide<T> {
        input tails[12]: T;
        output head: T;

        tails -> sync_drain();
        tails[0] -> turns[0];
        for i in 1..12 {
            tails[i] -> fifo1() -> turns[i];
        }
        turns[0..12] -> seq();
        turns[0..12] -> head;
    }

    connector Chained<T> = Alternator<T>(12);
}

#[test]
fn an_alternator_need_not_be_a_chain() {
    let SideBySide { tails, head } = SideBySide::new();
    for (value, tail) in tails.into_iter().enumerate() {
        std::thread::spawn(move || tail.send(value));
    }
    let received = (0..12).map(|_| head.recv_timeout(std::time::Duration::from_secs(20)));
    assert!(received.eq((0..12).map(Ok)));
}

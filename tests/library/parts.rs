//! Every stock connector as a part of a user's own, and at sizes that it must refuse.

use reo_rt::connectors::*;
use reo_rt::reo;

use crate::support::*;

reo! {
    use reo_rt::connectors::{
        AllReduce, Alternator, Barrier, Broadcast, DiningTable, EarlyAsyncBarrierMerger,
        EarlyAsyncMerger, EarlyAsyncOutSequencer, EarlyAsyncReplicator, Gather, InTurn,
        LateAsyncMerger, LateAsyncReplicator, LateAsyncRouter, Lock, LossyBroadcast, OrderedMap,
        RequestReply, Scatter, Semaphore, Sequencer, WorkerPool,
    };

    /// Each fork doubles the number of items, or keeps it.
    connector Families {
        input item: u8;
        output out: u8;

        item -> EarlyAsyncReplicator(2) -> Alternator(2) -> doubled;
        doubled -> EarlyAsyncOutSequencer(2) -> InTurn(2) -> LateAsyncMerger(2) -> dealt;
        dealt -> LateAsyncReplicator(2) -> EarlyAsyncBarrierMerger(2) -> copied;
        copied -> LateAsyncRouter(2) -> EarlyAsyncMerger(2) -> out;
    }

    connector Collectives {
        input item: Vec<u8>;
        output out: Vec<Vec<u8>>;

        item -> Scatter(2) -> AllReduce(2, |left, right| [right, left].concat()) -> Gather(2) -> out;
    }

    connector Broadcasts {
        input item: u8;
        output all: u8;
        output latest[2]: u8;

        item -> Broadcast(2, 4) -> (all, copy);
        copy -> LossyBroadcast(2, 1) -> latest;
    }

    /// Two parties enter in turn, each under all three kinds of lock, and leave freely.
    connector Guarded {
        input enter[2]: ();
        input leave[2]: ();
        input meet[2]: ();

        (enter, leave) -> Lock(2);
        (enter, leave) -> DiningTable(2);
        (enter, leave) -> Semaphore(1);
        enter -> Sequencer(2);
        meet -> Barrier(2);
    }

    /// Three pools in a row, whose workers are parts too.
    connector Pools {
        input item: u32;
        output out: u32;
        let jobs[6];
        let results[6];

        (item, results[0..2]) -> WorkerPool(2) -> (jobs[0..2], pooled);
        (pooled, results[2..4]) -> OrderedMap(2, 2) -> (jobs[2..4], ordered);
        (ordered, results[4..6]) -> RequestReply(1, 2) -> (jobs[4..6], out);
        for i in 0..6 {
            jobs[i] -> map(|job: u32| job + 1) -> fifo1() -> results[i];
        }
    }
}

#[test]
fn the_families_chain() {
    let Families { item, out } = Families::new();
    item.try_send(7).unwrap();
    drop(item);
    assert_eq!(rest(&out), [7; 4]);
}

#[test]
fn the_collectives_chain() {
    let Collectives { item, out } = Collectives::new();
    item.try_send(vec![1, 2, 3]).unwrap();
    drop(item);
    assert_eq!(rest(&out), [[[3, 1, 2], [3, 1, 2]]]);
}

#[test]
fn the_broadcasts_chain() {
    let Broadcasts { item, all, latest } = Broadcasts::new();
    assert_eq!(fill(&item, 0..), 4);
    drop(item);
    assert_eq!(rest(&all), [0, 1, 2, 3]);
    assert_eq!(latest.each_ref().map(rest), [[3], [3]]);
}

#[test]
fn constraints_on_the_same_ports_add_up() {
    let Guarded { enter, leave, meet } = Guarded::new();
    assert!(is_full(&enter[1], ()));
    enter[0].try_send(()).unwrap();
    assert!(is_full(&enter[1], ()));
    leave[0].try_send(()).unwrap();
    assert!(is_full(&enter[0], ()));
    enter[1].try_send(()).unwrap();
    let _early = pending(meet[0].send_async(()));
    meet[1].try_send(()).unwrap();
}

#[test]
fn the_pools_chain() {
    let Pools { item, out } = Pools::new();
    assert_eq!(fill(&item, [10, 20, 30]), 3);
    drop(item);
    let mut all = rest(&out);
    all.sort_unstable();
    assert_eq!(all, [13, 23, 33]);
}

#[test]
fn a_size_of_zero_is_refused_by_name() {
    macro_rules! refusals {
        ($($name:ident $(<$($ty:ty),*>)? ($($arg:expr),*),)*) => {
            [$((stringify!($name), $name$(::<$($ty),*>)?::try_new($($arg),*).unwrap_err())),*]
        };
    }
    let refusals = refusals![
        AllReduce<u8>(0, u8::max),
        Alternator<u8>(0),
        Barrier(0),
        Broadcast<u8>(0, 1),
        Broadcast<u8>(1, 0),
        DiningTable(0),
        EarlyAsyncBarrierMerger<u8>(0),
        EarlyAsyncMerger<u8>(0),
        EarlyAsyncOutSequencer<u8>(0),
        EarlyAsyncReplicator<u8>(0),
        Gather<u8>(0),
        InTurn<u8>(0),
        LateAsyncMerger<u8>(0),
        LateAsyncReplicator<u8>(0),
        LateAsyncRouter<u8>(0),
        Lock(0),
        LossyBroadcast<u8>(0, 1),
        LossyBroadcast<u8>(1, 0),
        OrderedMap<u8, u8>(0, 1),
        OrderedMap<u8, u8>(1, 0),
        RequestReply<u8, u8>(0, 1),
        RequestReply<u8, u8>(1, 0),
        Scatter<u8>(0),
        Semaphore(0),
        Sequencer(0),
        WorkerPool<u8, u8>(0),
    ];
    for (name, error) in refusals {
        let message = error.to_string();
        println!("{message}");
        assert!(message.starts_with(&format!("cannot build `{name}`: ")), "{message}");
        let causes = ["is empty", "has 0 elements", "capacity of at least 1"];
        assert!(causes.iter().any(|cause| message.contains(cause)), "{message}");
    }
}

//! A connector that runs out of seats is laid out anew. Nothing of that may show.

use std::collections::BTreeMap;

use reo_rt::connectors::{Client, RetryPool, Server, Service, Topic};
use reo_rt::{Joiner, reo};

use crate::allocator::usage;
use crate::support::{Count, pending, pending_with, ready};

reo! {
    connector Busy {
        input a: u32;
        output b: u32;
        input turns[3]: u32;
        output merged: u32;
        input fork: u32;
        output forks[2]: u32;

        party visitors: Visitor { input bye: (); bye -> drain(); }
        a -> fifo(100) -> scan(0, |sum, n| { *sum += n; *sum }) -> fifo(2) -> b;
        turns -> merge() -> merged;
        fork -> detachable() -> fifo(4) -> forks[0];
        fork -> detachable() -> fifo(4) -> forks[1];
    }

    /// A party with a loop makes one region of the two around the queue.
    connector Looped {
        input a: u32;
        output b: u32;

        party stages: Stage(is_loop: bool) {
            input on: ();
            on -> drain();
            if is_loop { b -> filter(|_| false) -> fifo1() -> back; }
        }
        a -> back -> fifo(8) -> b;
    }
}

/// So many visits make a connector move at least once.
fn churn<P>(joiner: &Joiner<P>) {
    (0..10).for_each(|_| drop(joiner.join().ok().unwrap()));
}

#[test]
fn values_cells_and_waiting_operations_stay_as_they_are() {
    let Busy { a, b, turns, merged, fork, mut forks, visitors } = Busy::new();
    a.send_all(1..=50).unwrap();
    forks.swap(0, 1);
    forks[1].close();
    let sends = [1, 2, 3].map(|n| pending(turns[0].send_async(n)));
    for n in 1..=50 {
        churn(&visitors);
        assert_eq!(
            (b.try_recv(), fork.try_send(n), forks[0].try_recv()),
            (Ok(n * (n + 1) / 2), Ok(()), Ok(n))
        );
    }
    assert_eq!(Vec::from_iter(merged.try_iter()), [1, 2, 3]);
    assert!(sends.into_iter().all(|send| ready(send).is_ok()));
}

#[test]
fn a_task_that_waits_is_still_woken() {
    let (Busy { a, b, visitors, .. }, wakes) = (Busy::new(), Count::default());
    let b = b.into_async();
    let receive = pending_with(b.recv(), &wakes.waker());
    churn(&visitors);
    assert_eq!(wakes.get(), 0);
    a.send(5).unwrap();
    churn(&visitors);
    assert_eq!((wakes.get(), ready(receive)), (1, Ok(5)));
}

#[test]
fn a_merge_stays_fair() {
    let Busy { turns, merged, visitors, .. } = Busy::new();
    let _sends = Vec::from_iter(
        (0..3).flat_map(|n| [n; 60]).map(|n| pending(turns[n as usize].send_async(n))),
    );
    let mut counts = BTreeMap::new();
    for _ in 0..60 {
        churn(&visitors);
        *counts.entry(merged.recv().unwrap()).or_insert(0) += 1;
    }
    assert!(counts.len() == 3 && counts.values().all(|&count| count >= 8), "{counts:?}");
}

#[test]
fn a_queue_keeps_its_values_when_the_regions_change() {
    let Looped { a, b, stages } = Looped::new();
    a.send_all(0..6).unwrap();
    let looped = stages.join(true).unwrap();
    assert_eq!((b.recv(), b.recv(), a.send(6)), (Ok(0), Ok(1), Ok(())));
    drop((looped, stages, a));
    assert_eq!(Vec::from_iter(b), [2, 3, 4, 5, 6]);
}

/// How much more memory is kept after many visits than after a few.
fn growth(mut visit: impl FnMut()) -> isize {
    (0..100).for_each(|_| visit());
    usage(|| (0..1000).for_each(|_| visit())).kept
}

#[test]
fn visits_leave_no_memory_behind() {
    let Topic { publish, subscribers } = Topic::new(4);
    let topic = growth(|| {
        let hear = subscribers.join().unwrap().hear;
        publish.send(1).unwrap();
        hear.recv().unwrap();
    });
    let RetryPool { item, out, workers } = RetryPool::new(4);
    let pool = growth(|| {
        let worker = workers.join().unwrap();
        item.send(1).unwrap();
        worker.result.send(worker.job.recv().unwrap()).unwrap();
        out.recv().unwrap();
    });
    let Service { clients, servers } = Service::new();
    let Server { job, result } = servers.join().unwrap();
    let service = growth(|| {
        let Client { request, reply } = clients.join().unwrap();
        let send = pending(request.send_async(1));
        result.send(job.recv().unwrap()).unwrap();
        ready(send).unwrap();
        reply.recv().unwrap();
    });
    // That is what one layout differs from the next, and under 100 bytes a visit.
    assert!(
        [topic, pool, service].iter().all(|&bytes| bytes < 100_000),
        "{topic} {pool} {service}"
    );
}

#[test]
fn a_crowd_that_has_left_leaves_no_memory_behind() {
    let Topic { publish: _publish, subscribers } = Topic::<u8>::new(4);
    let usage = usage(|| drop(Vec::from_iter((0..1000).map(|_| subscribers.join().unwrap()))));
    assert!(usage.kept < usage.peak / 20, "{usage:?}");
}

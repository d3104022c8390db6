//! What `snapshot()` counts and prints.

use std::thread;

use reo_rt::*;

use crate::support::*;
use crate::wired::*;

/// One column, for the parts that have it.
fn column<T>(snapshot: &Snapshot, cell: impl Fn(&PartSnapshot) -> Option<T>) -> Vec<T> {
    snapshot.parts.iter().filter_map(cell).collect()
}

fn completed(snapshot: &Snapshot) -> Vec<u64> {
    column(snapshot, |part| part.completed)
}

/// Sends so many values, in each of the ways there are.
fn feed(tx: &Sender<u32>, count: u32) {
    let task = tx.clone().into_async();
    for value in 0..count / 10 {
        tx.send(value).and(tx.send_all(0..2)).unwrap();
        tx.send_many(&mut vec![0; 3]).unwrap();
        tx.try_send(value).or_else(|_| tx.send_timeout(value, AGES)).unwrap();
        select! { send(tx, value) -> sent => sent.unwrap() }
        futures::executor::block_on(tx.send_async(value)).unwrap();
        futures::executor::block_on(task.send(value)).unwrap();
    }
}

/// Receives so many values, in several ways.
fn eat(rx: &Receiver<u32>, count: usize) {
    let mut values = Vec::new();
    while values.len() < count {
        match (values.len() % 3, count - values.len()) {
            (0, left) => _ = rx.recv_many(&mut values, left.min(7)).unwrap(),
            (1, _) => values.push(select! { recv(rx) -> got => got.unwrap() }),
            _ => values.push(rx.try_recv().or_else(|_| rx.recv()).unwrap()),
        }
    }
}

#[test]
fn counts_are_exact_after_thousands_of_operations() {
    for (tx, rx) in queues(64).chain(queues(1)).chain(rendezvous()) {
        thread::scope(|scope| {
            for _ in 0..2 {
                scope.spawn(|| feed(&tx, 1000));
                scope.spawn(|| eat(&rx, 1000));
            }
        });
        let snapshot = tx.snapshot();
        assert_eq!(completed(&snapshot), [2000; 2]);
        assert_eq!(
            [&rx.into_async().snapshot(), &tx.into_async().snapshot()].map(completed),
            [[2000; 2]; 2]
        );
    }
}

#[test]
fn ports_that_share_a_queue_are_counted_apart() {
    for (a, b, c, d, e) in
        wired!(a, b, c => d, e { (a, b, c) -> merge() -> fifo(32) -> router() -> (d, e); })
    {
        thread::scope(|scope| {
            for (tx, count) in [(&a, 1000), (&b, 2000), (&c, 3000)] {
                scope.spawn(move || feed(tx, count));
            }
            scope.spawn(|| eat(&d, 3500));
            eat(&e, 2490);
        });
        let (snapshot, counts) = (a.snapshot(), [1000, 2000, 3000, 3500, 2490]);
        assert_eq!(
            (completed(&snapshot), column(&snapshot, |part| part.len)),
            (counts.into(), vec![10])
        );
        drop((a, b, d));
        e.close();
        assert_eq!((completed(&c.snapshot()), dropped(c.snapshot())), (counts.into(), 10));
    }
}

#[test]
fn a_snapshot_of_a_steady_flow_is_of_one_moment() {
    let plain = wired!(a => b { a -> fifo(16) -> b; });
    let staged = wired!(a => b { a -> fifo(8) -> map(|n| n) -> fifo1() -> fifo(4) -> b; });
    for (tx, rx) in plain.chain(staged) {
        thread::scope(|scope| {
            scope.spawn(|| tx.send_all(0..2000));
            let eater = scope.spawn(|| rx.iter().take(2000).count());
            let mut odd = None;
            while !eater.is_finished() {
                let snapshot = tx.snapshot();
                let (counts, held) = (completed(&snapshot), column(&snapshot, |part| part.len));
                if counts[0] != counts[1] + held.iter().sum::<usize>() as u64 {
                    odd = Some(snapshot.to_string());
                }
                thread::yield_now();
            }
            assert!(odd.is_none(), "{}", odd.unwrap());
        });
        assert_eq!(completed(&rx.snapshot()), [2000; 2]);
    }
}

#[test]
fn operations_that_fail_or_wait_have_not_completed() {
    for (tx, rx, places) in full_channels() {
        let waits = || column(&rx.snapshot(), |part| part.waiting);
        assert!(tx.try_send(9).is_err() && tx.send_timeout(9, MOMENT).is_err());
        let (task, closed) = (tx.clone().into_async(), pending(tx.closed()));
        let sends = [pending(tx.send_async(9)), pending(task.send(9))];
        assert_eq!(waits(), [2, 0]);
        drop((sends, closed));
        assert_eq!(waits(), [0, 0]);
        rx.close();
        assert!(tx.send(9).is_err() && rx.recv().is_err());
        assert_eq!(
            (completed(&tx.snapshot()), dropped(tx.snapshot())),
            (vec![places.into(), 0], places.into())
        );
    }
}

#[test]
fn what_a_queue_starts_with_was_not_sent() {
    for (a, b) in wired!(a => b { a -> fifo_from(4, [1, 2]) -> b; }) {
        assert_eq!(completed(&a.snapshot()), [0, 0]);
        assert_eq!((a.send(3), b.try_iter().count()), (Ok(()), 3));
        assert_eq!(completed(&a.snapshot()), [1, 3]);
    }
}

#[test]
fn each_part_counts_what_it_drops() {
    for (a, b, c, d, e) in wired!(a => b, c, d, e {
        a -> filter(|n| n % 4 == 0) -> unbounded() -> b;
        a -> lossy() -> fifo(10) -> c;
        a -> overwrite(3) -> d;
        a -> detachable() -> e;
    }) {
        let drops = || {
            let mut drops = column(&a.snapshot(), |part| part.dropped.filter(|&count| count > 0));
            drops.sort_unstable();
            drops
        };
        drop(e);
        feed(&a, 2000);
        let passed = b.len() as u64;
        assert_eq!((drops(), c.len(), d.len()), (vec![2000 - passed, 1990, 1997, 2000], 10, 3));
        drop(c);
        assert_eq!(drops(), [10, 2000 - passed, 1990, 1997, 2000]);
    }
}

reo! {
    automaton Door {
        input push: u32;
        input pull: u32;

        state Shut { on (push) => Open; }
        state Open { on (pull) => Shut; }
    }

    connector Hall(n: usize) {
        input push: u32;
        input pull: u32;
        async output seen[n]: u32;

        (push, pull) -> Door();
        for i in 0..n {
            push -> fifo(2) -> seen[i];
        }
    }

    #[reo(lazy)]
    connector LazyHall = Hall(2);
    connector ListedHall = Hall(2);
}

#[test]
fn it_prints_states_by_name_beside_levels_and_counts() {
    let (listed, lazy, sized) = (ListedHall::new(), LazyHall::new(), Hall::new(2));
    for (push, pull, seen) in cases([
        ("listed", (listed.push, listed.pull, listed.seen.into())),
        ("lazy", (lazy.push, lazy.pull, lazy.seen.into())),
        ("sized", (sized.push, sized.pull, sized.seen)),
    ]) {
        let state = || column(&pull.snapshot(), |part| part.state.clone());
        assert_eq!(state(), ["Shut"]);
        assert_eq!((push.send(1), seen[0].try_recv()), (Ok(()), Ok(1)));
        let send = pending(push.send_async(2));
        let table = "\
part                       holds  state  waiting  completed  dropped
push                                           1          1
pull                                           0          0
seen[0]                                        0          1
seen[1]                                        0          0
(push, pull) -> Door()             Open
push -> fifo() -> seen[0]    0/2                                   0
push -> fifo() -> seen[1]    1/2                                   0
";
        assert_eq!(seen[1].snapshot().to_string(), table);
        drop(send);
        pull.send(0).unwrap();
        assert_eq!(state(), ["Shut"]);
    }
}

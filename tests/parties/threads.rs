//! The same promises, with threads that race.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering::SeqCst};
use std::thread;

use reo_rt::connectors::{Client, Phaser, RetryPool, Server, Service, Topic, Worker};
use reo_rt::{JoinError, Joiner, Sender, reo};

use crate::leaving::Inbox;
use crate::support::Watchdog;

struct Unique(u32);

reo! {
    connector Dealer {
        input item: Unique;
        party hands: Hand(places: usize) { output card: Unique; input spare: (); spare -> fifo(places) -> drain(); }
        item -> fifo(4) -> router() -> hands.card;
    }

    #[reo(parallel)]
    connector Stages {
        output out: u32;
        party writers: Stage { input say: u32; say -> fifo(2) -> map(slowly) -> fifo(2) -> merged; }
        merged -> fifo(2) -> map(slowly) -> fifo(2) -> out;
    }
}

/// Three threads send so many numbers each, and join anew for every six. The joiner closes when they are done.
fn write_in_visits<P: 'static>(writers: Joiner<P>, each: u32, say: fn(P) -> Sender<u32>) {
    for first in [0, each, 2 * each] {
        let writers = writers.clone();
        let runs = (first..first + each).step_by(6);
        thread::spawn(move || {
            runs.for_each(|at| say(writers.join().unwrap()).send_all(at..at + 6).unwrap())
        });
    }
}

fn slowly(n: u32) -> u32 {
    thread::yield_now();
    n
}

fn sorted(values: impl IntoIterator<Item = u32>) -> Vec<u32> {
    let mut values = Vec::from_iter(values);
    values.sort_unstable();
    values
}

#[test]
fn subscribers_hear_unbroken_runs_and_those_that_leave_free_the_publisher() {
    let (_watchdog, Topic { publish, subscribers }, token) =
        (Watchdog::start(), Topic::new(2), Arc::new(()));
    thread::scope(|scope| {
        for _ in 0..3 {
            let subscribers = subscribers.clone();
            scope.spawn(move || {
                for len in (0..10).cycle().take(100) {
                    let run = Vec::from_iter(
                        subscribers.join().unwrap().hear.iter().take(len).map(|(n, _)| n),
                    );
                    assert!(
                        run.len() == len && run.windows(2).all(|it: &[u64]| it[1] == it[0] + 1),
                        "{run:?}"
                    );
                }
            });
        }
        drop(subscribers);
        assert!(publish.send_all((0..).map(|n| (n, token.clone()))).is_err());
    });
    assert_eq!(Arc::strong_count(&token), 1);
}

#[test]
fn what_writers_sent_before_they_left_arrives_exactly_once() {
    let (_watchdog, Inbox { out, writers }) = (Watchdog::start(), Inbox::new(4));
    write_in_visits(writers, 600, |it| it.say);
    assert_eq!(sorted(out), Vec::from_iter(0..1800));
}

#[test]
fn parties_join_while_parallel_functions_run() {
    let (_watchdog, Stages { out, writers }) = (Watchdog::start(), Stages::new());
    write_in_visits(writers, 300, |it| it.say);
    assert_eq!(sorted(out), Vec::from_iter(0..900));
}

#[test]
fn the_job_of_a_worker_that_panics_is_done_again_exactly_once() {
    let (_watchdog, RetryPool { item, out, workers }) = (Watchdog::start(), RetryPool::new(4));
    let tries = Vec::from_iter((0..300).map(|_| AtomicU32::new(0)));
    let work = |n: u32| match tries[n as usize].fetch_add(1, SeqCst) {
        0 if n.is_multiple_of(3) => resume_unwind(Box::new(())),
        _ => n,
    };
    thread::scope(|scope| {
        scope.spawn(move || item.send_all(0..300).unwrap());
        for _ in 0..3 {
            scope.spawn(|| {
                while let Ok(Worker { job, result }) = workers.join() {
                    _ = catch_unwind(AssertUnwindSafe(move || {
                        job.iter().try_for_each(|n| result.send(work(n)))
                    }));
                }
            });
        }
        assert_eq!(sorted(&out), Vec::from_iter(0..300));
    });
    assert!(
        (0..).zip(tries).all(|(n, tries)| tries.into_inner() == if n % 3 == 0 { 2 } else { 1 })
    );
}

#[test]
fn a_barrier_holds_its_members_together_while_others_come_and_go() {
    let (_watchdog, Phaser { members }, round) =
        (Watchdog::start(), Phaser::new(), &AtomicU32::new(0));
    let leader = members.join().unwrap().arrive;
    thread::scope(|scope| {
        let visit = |rounds| {
            let arrive = members.join().unwrap().arrive;
            arrive.send(()).unwrap();
            // The leader is in the round that has just ended, or in the next, which it cannot leave alone.
            let first = round.load(SeqCst);
            (0..rounds).for_each(|_| arrive.send(()).unwrap());
            assert!((round.load(SeqCst) - first).abs_diff(rounds) <= 1);
        };
        let visitors = [(); 3].map(|()| scope.spawn(move || (0..60).for_each(|n| visit(n % 7))));
        while !visitors.iter().all(|it| it.is_finished()) {
            round.fetch_add(1, SeqCst);
            leader.send(()).unwrap();
        }
    });
}

#[test]
fn a_broadcast_clones_only_for_those_present() {
    struct Counted(Arc<AtomicUsize>);
    impl Clone for Counted {
        fn clone(&self) -> Self {
            self.0.fetch_add(1, SeqCst);
            Self(self.0.clone())
        }
    }
    let (_watchdog, Topic { publish, subscribers }, clones) =
        (Watchdog::start(), Topic::new(2), Arc::default());
    let readers = [(); 3]
        .map(|()| subscribers.join().unwrap())
        .map(|it| thread::spawn(move || it.hear.iter().count()));
    let visits = thread::spawn(move || (0..50).for_each(|_| drop(subscribers.join().unwrap())));
    visits.join().unwrap();
    assert!(publish.send_all((0..500).map(|_| Counted(Arc::clone(&clones)))).is_ok());
    drop(publish);
    assert_eq!((readers.map(|it| it.join().unwrap()), clones.load(SeqCst)), ([500; 3], 1000));
}

#[test]
fn a_router_gives_each_value_to_one_party_while_other_joins_fail() {
    let (_watchdog, Dealer { item, hands }) = (Watchdog::start(), Dealer::new());
    let deal = || {
        let mut cards = Vec::new();
        loop {
            assert!(matches!(hands.join(0), Err(JoinError::Invalid(_))));
            let before = cards.len();
            cards.extend(hands.join(1).unwrap().card.iter().take(5).map(|it| it.0));
            if cards.len() == before {
                return cards;
            }
        }
    };
    thread::scope(|scope| {
        let dealt = [(); 3].map(|()| scope.spawn(deal));
        assert!(item.send_all((0..1000).map(Unique)).is_ok());
        drop(item);
        assert_eq!(
            sorted(dealt.into_iter().flat_map(|it| it.join().unwrap())),
            Vec::from_iter(0..1000)
        );
    });
    assert_eq!(hands.len(), 0);
}

#[test]
fn clients_get_their_own_replies_from_several_servers() {
    let (_watchdog, Service { clients, servers }) = (Watchdog::start(), Service::<u32, u32>::new());
    thread::scope(|scope| {
        for Server { job, result } in [(); 2].map(|()| servers.join().unwrap()) {
            scope.spawn(move || job.iter().try_for_each(|n| result.send(n + 1)).unwrap());
        }
        for (first, clients) in (0..4).map(|n| (1000 * n, clients.clone())) {
            scope.spawn(move || {
                for at in (first..first + 200).step_by(4) {
                    let Client { request, reply } = clients.join().unwrap();
                    (at..at + 3).for_each(|n| {
                        assert_eq!((request.send(n), reply.recv()), (Ok(()), Ok(n + 1)))
                    });
                    request.send(0).unwrap();
                }
            });
        }
        drop(clients);
    });
}

//! Worker pool, ordered map, and request and reply.

use std::iter::zip;
use std::thread;

use reo_rt::connectors::{OrderedMap, RequestReply, WorkerPool};
use reo_rt::{Receiver, Sender};

use crate::SIZES;
use crate::support::*;

/// Starts workers that double their jobs, at uneven speeds.
fn double(
    jobs: Vec<Receiver<Unique>>,
    results: Vec<Sender<Unique>>,
) -> Vec<thread::JoinHandle<()>> {
    let work = |(jobs, results): (Receiver<Unique>, Sender<Unique>)| {
        thread::spawn(move || {
            for Unique(job) in jobs {
                (0..job % 3).for_each(|_| thread::yield_now());
                results.send(Unique(2 * job)).unwrap();
            }
        })
    };
    zip(jobs, results).map(work).collect()
}

#[test]
fn pools_do_every_job_once_and_let_their_workers_go() {
    with_deadline(|| {
        let expected: Vec<_> = (0..200).map(|job| Unique(2 * job)).collect();
        let run = |item: Sender<Unique>, jobs, results, out: Receiver<Unique>| {
            let mut threads = double(jobs, results);
            threads
                .push(thread::spawn(move || (0..200).for_each(|i| item.send(Unique(i)).unwrap())));
            let all: Vec<Unique> = out.iter().collect();
            threads.into_iter().for_each(|thread| thread.join().unwrap());
            all
        };
        for n in SIZES {
            let WorkerPool { item, jobs, results, out } = WorkerPool::new(n);
            let mut all = run(item, jobs, results, out);
            all.sort();
            assert_eq!(all, expected);
            for window in [1, 5] {
                let OrderedMap { item, jobs, results, out } = OrderedMap::new(n, window);
                assert_eq!(run(item, jobs, results, out), expected);
            }
        }
    });
}

#[test]
fn worker_pool_goes_on_until_its_last_worker_leaves() {
    let WorkerPool { item, mut jobs, mut results, out } = WorkerPool::new(2);
    assert_eq!(fill(&item, 0..), 2);
    drop((jobs.pop(), results.pop()));
    assert_eq!(drain(&jobs[0]), [0, 1]);
    results[0].try_send("done").unwrap();
    drop((jobs, results));
    assert!(is_refused(&item, 2));
    assert_eq!(rest(&out), ["done"]);
}

#[test]
fn ordered_map_holds_results_back_within_its_window() {
    let OrderedMap { item, jobs, results, out } = OrderedMap::new(2, 3);
    assert_eq!(fill(&item, 0..), 3);
    assert_eq!(jobs[1].try_recv(), Ok(0));
    assert_eq!(drain(&jobs[0]), [1, 2]);
    assert_eq!(fill(&results[0], ['b', 'c']), 2);
    assert!(is_empty(&out) && is_full(&item, 3));
    results[1].try_send('a').unwrap();
    assert!(is_full(&item, 3));
    assert_eq!(out.try_recv(), Ok('a'));
    assert_eq!(fill(&item, 3..), 1);
    assert_eq!(drain(&out), ['b', 'c']);
}

#[test]
fn ordered_map_ends_at_the_job_of_a_worker_that_left() {
    let OrderedMap { item, mut jobs, mut results, out } = OrderedMap::new(3, 4);
    drop((jobs.pop(), results.pop()));
    assert_eq!(fill(&item, 0..), 4);
    assert_eq!([0, 1, 0].map(|worker| jobs[worker].try_recv().unwrap()), [0, 1, 2]);
    assert_eq!(fill(&results[0], ['a', 'c']), 2);
    drop((jobs.pop(), results.pop()));
    assert_eq!(rest(&out), ['a']);
    assert_eq!(fill(&item, 4..), 1);
    assert!(is_refused(&item, 5));
    assert_eq!(rest(&jobs[0]), [3, 4]);
}

#[test]
fn ordered_map_stops_everybody_when_its_reader_leaves() {
    let OrderedMap { item, jobs, results, out } = OrderedMap::new(2, 4);
    item.try_send(0).unwrap();
    assert_eq!(jobs[0].try_recv(), Ok(0));
    let idle = pending(jobs[1].recv_async());
    drop(out);
    assert!(done(idle).is_err() && is_refused(&item, 1) && is_refused(&results[0], 'a'));
}

#[test]
fn every_client_gets_its_own_replies() {
    with_deadline(|| {
        for (clients, servers) in [(1, 1), (1, 3), (4, 1), (5, 3)] {
            let RequestReply { requests, replies, jobs, results } =
                RequestReply::new(clients, servers);
            let mut threads = double(jobs, results);
            for (client, (request, reply)) in zip(requests, replies).enumerate() {
                threads.push(thread::spawn(move || {
                    for job in 100 * client..100 * client + 50 {
                        request.send(Unique(job)).unwrap();
                        assert_eq!(reply.recv(), Ok(Unique(2 * job)));
                    }
                }));
            }
            threads.into_iter().for_each(|thread| thread.join().unwrap());
        }
    });
}

#[test]
fn a_request_that_waits_is_served_however_long_after_one_client_another_leaves() {
    for rounds in [0, 1, 10, 100, 1000] {
        let RequestReply { mut requests, mut replies, jobs, results } = RequestReply::new(8, 1);
        drop((requests.pop(), replies.pop()));
        for round in 0..rounds {
            let job = pending(jobs[0].recv_async());
            requests[1].try_send(round).unwrap();
            results[0].try_send(done(job).unwrap()).unwrap();
            assert_eq!(replies[1].try_recv(), Ok(round));
        }
        let leaving = (requests.pop(), replies.pop());
        let send = pending(requests[0].send_async(7));
        drop(leaving);
        assert_eq!((jobs[0].try_recv(), done(send)), (Ok(7), Ok(())), "after {rounds} rounds");
    }
}

#[test]
fn a_server_that_leaves_with_a_request_fails_only_that_client() {
    let RequestReply { requests, replies, mut jobs, mut results } = RequestReply::new(2, 2);
    let send = pending(requests[0].send_async("lost"));
    assert_eq!((jobs[1].try_recv(), done(send)), (Ok("lost"), Ok(())));
    let reply = pending(replies[0].recv_async());
    drop((jobs.pop(), results.pop()));
    assert!(done(reply).is_err());

    let send = pending(requests[1].send_async("served"));
    assert_eq!((jobs[0].try_recv(), done(send)), (Ok("served"), Ok(())));
    results[0].try_send(6).unwrap();
    assert_eq!(drain(&replies[1]), [6]);

    let unserved = pending(requests[1].send_async("handed back"));
    drop((jobs, results));
    assert_eq!(done(unserved).unwrap_err().0, "handed back");
}

#[test]
fn a_client_that_is_slow_or_leaves_holds_up_no_server() {
    let RequestReply { requests, replies, jobs, results } = RequestReply::new(3, 1);
    for (client, request) in requests.iter().enumerate() {
        let job = pending(jobs[0].recv_async());
        request.try_send(client).unwrap();
        assert_eq!(done(job), Ok(client));
        if client == 1 {
            request.close();
            replies[1].close();
        }
        results[0].try_send(client).unwrap();
    }
    let _idle = pending(jobs[0].recv_async());
    assert!(is_full(&requests[0], 0), "its last reply is unread");
    assert_eq!((drain(&replies[0]), drain(&replies[2])), (vec![0], vec![2]));
    requests[0].try_send(0).unwrap();
}

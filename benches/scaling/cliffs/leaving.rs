//! A round of each stock connector that goes on when a party has closed its ports.
//!
//! Each round includes a refusal. Only then must a connector work out whether the close has ended
//! that port too.

use std::iter::zip;

use reo_rt::connectors::{
    Broadcast, DiningTable, EarlyAsyncMerger, LateAsyncMerger, LateAsyncRouter, Lock,
    LossyBroadcast, OrderedMap, RequestReply, WorkerPool,
};
use reo_rt::{Receiver, Sender, TryRecvError, TrySendError};

use super::rounds::{Party, call, in_turn, parties, pass, work};
use crate::stopwatch::{Round, per_round};
use crate::table::Table;

const N: usize = 256;

pub fn rows(table: &mut Table) {
    row(table, "`Broadcast(256, 2)`", "reader", || {
        let Broadcast { item, outs } = Broadcast::new(N, 2);
        (outs, move |outs, i| read(&item, outs, i))
    });
    row(table, "`LossyBroadcast(256, 2)`", "reader", || {
        let LossyBroadcast { item, outs } = LossyBroadcast::new(N, 2);
        (outs, move |outs, i| read(&item, outs, i))
    });
    row(table, "`RequestReply(256, 4)`", "client", || {
        let RequestReply { requests, results, jobs, replies } = RequestReply::new(N, 4);
        let servers = parties(results, jobs);
        (parties(requests, replies), move |clients, i| {
            ask(in_turn(clients, i), in_turn(&servers, i), i)
        })
    });
    row(table, "`RequestReply(256, 4)`", "server", || {
        let RequestReply { requests, results, jobs, replies } = RequestReply::new(N, 4);
        let clients = parties(requests, replies);
        (parties(results, jobs), move |servers, i| {
            ask(in_turn(&clients, i), in_turn(servers, i), i)
        })
    });
    row(table, "`WorkerPool(256)`", "worker", || {
        let WorkerPool { item, results, jobs, out } = WorkerPool::new(N);
        let ends = (item, out);
        (parties(results, jobs), move |workers, i| serve(&ends, in_turn(workers, i), i))
    });
    row(table, "`OrderedMap(256, 16)`", "worker", || {
        let OrderedMap { item, results, jobs, out } = OrderedMap::new(N, 16);
        let ends = (item, out);
        (parties(results, jobs), move |workers, i| serve(&ends, in_turn(workers, i), i))
    });
    row(table, "`Lock(256)`", "party", || {
        let Lock { acquire, release } = Lock::new(N);
        (zip(acquire, release).collect(), hold)
    });
    row(table, "`DiningTable(256)`", "party", || {
        let DiningTable { acquire, release } = DiningTable::new(N);
        (zip(acquire, release).collect(), hold)
    });
    row(table, "`EarlyAsyncMerger(256)`", "producer", || {
        let EarlyAsyncMerger { tails, head } = EarlyAsyncMerger::new(N);
        (tails, move |tails, i| merge(in_turn(tails, i), &head, i))
    });
    row(table, "`LateAsyncMerger(256)`", "producer", || {
        let LateAsyncMerger { tails, head } = LateAsyncMerger::new(N);
        (tails, move |tails, i| merge(in_turn(tails, i), &head, i))
    });
    row(table, "`LateAsyncRouter(256)`", "consumer", || {
        // With all other buffers full, a value can only go to the one that was just emptied.
        let LateAsyncRouter { tail, heads } = LateAsyncRouter::new(N);
        (0..N).for_each(|value| tail.try_send(value).unwrap());
        (heads, move |heads, i| {
            in_turn(heads, i).try_recv().unwrap();
            tail.try_send(i).unwrap();
            assert_eq!(tail.try_send(i), Err(TrySendError::Full(i)));
        })
    });
}

/// `build` gives the parties of which one may leave, and a round for those that are there.
fn row<P: 'static, R: Fn(&[P], usize) + 'static>(
    table: &mut Table,
    connector: &str,
    party: &str,
    build: fn() -> (Vec<P>, R),
) {
    let rounds = move |has_left: bool| -> Round {
        let (mut parties, round) = build();
        (0..N).for_each(|i| round(&parties, i));
        if has_left {
            parties.remove(parties.len() / 2);
        }
        // The first time that a step fires after a close, it is shown to end nothing. That is paid once.
        (0..4 * N).for_each(|i| round(&parties, i));
        Box::new(move |i| round(&parties, i))
    };
    let title = format!("A round of {connector}, once a {party} has left");
    table.pair(&title, move || per_round([false, true].map(rounds)));
}

fn assert_empty(port: &Receiver<usize>) {
    assert_eq!(port.try_recv(), Err(TryRecvError::Empty));
}

/// Each reader drains its queue before the next begins, so no two refusals see the same state.
fn read(item: &Sender<usize>, outs: &[Receiver<usize>], value: usize) {
    item.try_send(value).unwrap();
    for out in outs {
        assert_eq!(out.try_recv(), Ok(value));
        assert_empty(out);
    }
}

fn ask(client: &Party, server: &Party, value: usize) {
    call(client, server, value);
    assert_empty(&client.1);
}

fn serve(ends: &Party, worker: &Party, value: usize) {
    work(ends, worker, value);
    assert_empty(&ends.1);
}

fn merge(tail: &Sender<usize>, head: &Receiver<usize>, value: usize) {
    pass(tail, head, value);
    assert_empty(head);
}

fn hold(parties: &[(Sender<()>, Sender<()>)], round: usize) {
    let (acquire, release) = in_turn(parties, round);
    acquire.try_send(()).unwrap();
    assert_eq!(acquire.try_send(()), Err(TrySendError::Full(())));
    release.try_send(()).unwrap();
}

//! Rounds in which one thread plays every party.

use std::iter::zip;

use futures::FutureExt;
use reo_rt::{Receiver, Sender};

/// The two ports of a worker, a server or a client.
pub type Party = (Sender<usize>, Receiver<usize>);

pub fn parties(tails: Vec<Sender<usize>>, heads: Vec<Receiver<usize>>) -> Vec<Party> {
    zip(tails, heads).collect()
}

pub fn in_turn<P>(parties: &[P], round: usize) -> &P {
    &parties[round % parties.len()]
}

/// A value goes in at `tail`, through a buffer, and out at `head`.
pub fn pass(tail: &Sender<usize>, head: &Receiver<usize>, value: usize) {
    tail.try_send(value).unwrap();
    assert_eq!(head.try_recv(), Ok(value));
}

/// An item goes through one worker of a pool.
pub fn work((item, out): &Party, (results, jobs): &Party, value: usize) {
    pass(item, jobs, value);
    pass(results, out, value);
}

/// A request meets a server that waits for it, and is answered.
pub fn call((requests, replies): &Party, (results, jobs): &Party, value: usize) {
    let mut job = jobs.recv_async();
    assert_eq!((&mut job).now_or_never(), None);
    requests.try_send(value).unwrap();
    assert_eq!(job.now_or_never(), Some(Ok(value)));
    pass(results, replies, value);
}

//! Protocols made by hand from one kind of channel.

use crossbeam_utils::CachePadded;

use super::libraries::Channel;
use crate::ports::{Meet, Put, Take};

/// The ends that one party holds. Their cursors must not share a cache line with another party's.
type Ends<P> = Vec<CachePadded<P>>;

fn padded<P>(ends: Vec<P>) -> Ends<P> {
    ends.into_iter().map(CachePadded::new).collect()
}

pub fn several<C: Channel>(kind: C, capacity: usize, n: usize) -> (Vec<C::Tail>, Vec<C::Head>) {
    (0..n).map(|_| kind.bounded(capacity)).unzip()
}

/// Sends to every channel.
struct ToAll<P>(Ends<P>);

impl<P: Put> Put for ToAll<P> {
    async fn put(&mut self, value: u64) {
        for tail in &mut self.0 {
            tail.put(value).await;
        }
    }
}

pub fn broadcast<C: Channel>(kind: C, capacity: usize, n: usize) -> (impl Put, Vec<C::Head>) {
    let (tails, heads) = several(kind, capacity, n);
    (ToAll(padded(tails)), heads)
}

/// Sends, then waits to be let go.
struct Acknowledged<C: Channel>(C::Tail, C::Head);

impl<C: Channel> Put for Acknowledged<C> {
    async fn put(&mut self, value: u64) {
        self.0.put(value).await;
        self.1.take().await;
    }
}

/// Takes a value from every producer, lets them all go, then hands the values out.
struct Collector<C: Channel> {
    heads: Ends<C::Head>,
    release: ToAll<C::Tail>,
    /// Last producer first.
    held: Vec<u64>,
}

impl<C: Channel> Take for Collector<C> {
    async fn take(&mut self) -> u64 {
        if self.held.is_empty() {
            for head in self.heads.iter_mut().rev() {
                self.held.push(head.take().await);
            }
            self.release.put(0).await;
        }
        self.held.pop().expect("there are producers")
    }
}

/// With one producer, this is a rendezvous.
pub fn alternator<C: Channel>(kind: C, n: usize) -> (Vec<impl Put>, impl Take) {
    let (tails, heads) = several(kind, 1, n);
    let (releases, released) = several(kind, 1, n);
    let tails = tails.into_iter().zip(released).map(|(tail, head)| Acknowledged::<C>(tail, head));
    let release = ToAll(padded(releases));
    (tails.collect(), Collector::<C> { heads: padded(heads), release, held: Vec::new() })
}

/// One party's side of a barrier: whom it tells, whom it then waits for, and whom it then lets go.
pub struct Relay<C: Channel> {
    announce: ToAll<C::Tail>,
    wait: Ends<C::Head>,
    release: ToAll<C::Tail>,
}

impl<C: Channel> Relay<C> {
    fn new(announce: Vec<C::Tail>, wait: Vec<C::Head>, release: Vec<C::Tail>) -> Self {
        Self {
            announce: ToAll(padded(announce)),
            wait: padded(wait),
            release: ToAll(padded(release)),
        }
    }
}

impl<C: Channel> Meet for Relay<C> {
    async fn meet(&mut self) {
        self.announce.put(0).await;
        for head in &mut self.wait {
            head.take().await;
        }
        self.release.put(0).await;
    }
}

/// One party leads and the others report to it. Two parties just tell each other.
pub fn barrier<C: Channel>(kind: C, n: usize) -> Vec<Relay<C>> {
    // With a second place, nobody waits to announce the next round.
    let (reports, reported) = several(kind, 2, n - 1);
    let (releases, released) = several(kind, 2, n - 1);
    let leader = match n {
        2 => Relay::new(releases, reported, vec![]),
        _ => Relay::new(vec![], reported, releases),
    };
    let others = reports.into_iter().zip(released);
    let others = others.map(|(tail, head)| Relay::new(vec![tail], vec![head], vec![]));
    [leader].into_iter().chain(others).collect()
}

/// A rendezvous is a barrier for two.
pub fn rendezvous_barrier<C: Channel>(kind: C) -> Vec<Relay<C>> {
    let (tails, heads) = several(kind, 0, 1);
    vec![Relay::new(tails, vec![], vec![]), Relay::new(vec![], heads, vec![])]
}

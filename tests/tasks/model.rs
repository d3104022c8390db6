//! Seeded runs of polls, drops and `try_` calls, each compared with a model of the queues.

use std::collections::VecDeque;
use std::task::Poll;

use futures::future::LocalBoxFuture;
use futures::{FutureExt, StreamExt};

use crate::shapes::*;

#[derive(Clone, Copy, PartialEq, Debug)]
enum Kind {
    Send,
    Receive,
    Stream,
}

struct Party<'a> {
    /// Gives the value that it has sent or received.
    task: Task<LocalBoxFuture<'a, u32>>,
    kind: Kind,
    lane: usize,
    misses: u32,
}

struct Model<'a> {
    lanes: Vec<VecDeque<u32>>,
    places: usize,
    parties: Vec<Party<'a>>,
}

impl<'a> Model<'a> {
    fn is_enabled(&self, kind: Kind, lane: usize) -> bool {
        self.lanes[lane].len() != if kind == Kind::Send { self.places } else { 0 }
    }

    /// The futures that compete for such a step, and have been woken.
    fn woken(&self, kind: Kind, lane: usize) -> impl Iterator<Item = &Party<'a>> {
        let kind = if kind == Kind::Stream { Kind::Receive } else { kind };
        self.parties
            .iter()
            .filter(move |it| (it.kind, it.lane) == (kind, lane) && it.task.is_woken())
    }

    fn may_wait(&self, kind: Kind, lane: usize) -> bool {
        !self.is_enabled(kind, lane) || self.woken(kind, lane).any(|it| it.misses >= 2)
    }

    /// Takes note of how a poll or a `try_` ended.
    fn record(&mut self, kind: Kind, lane: usize, value: Option<u32>) {
        let Some(value) = value else {
            return assert!(self.may_wait(kind, lane), "a {kind:?} was refused for no reason");
        };
        assert!(self.is_enabled(kind, lane), "a {kind:?} completed with no step");
        match kind {
            Kind::Send => self.lanes[lane].push_back(value),
            _ => assert_eq!(self.lanes[lane].pop_front(), Some(value)),
        }
    }

    fn poll(&mut self, mut party: Party<'a>) {
        party.misses += u32::from(party.task.is_woken());
        let value = if let Poll::Ready(value) = party.task.poll() { Some(value) } else { None };
        self.record(party.kind, party.lane, value);
        self.parties.extend(value.is_none().then_some(party));
    }

    fn assert_no_wake_up_is_lost(&self) {
        for &Party { ref task, kind, lane, .. } in &self.parties {
            let is_seen_to = match kind {
                Kind::Stream => task.is_woken() || self.may_wait(kind, lane),
                _ => !self.is_enabled(kind, lane) || self.woken(kind, lane).next().is_some(),
            };
            assert!(is_seen_to, "a {kind:?} is enabled, but nobody has been woken for it");
        }
    }
}

/// A value goes to the lane of its remainder, and a receiver reads the lane of its index.
fn run(tx: &[Tx], rx: &[Rx], lanes: usize, places: usize, seed: u64) {
    let mut rng = fastrand::Rng::with_seed(seed);
    let mut model = Model { lanes: vec![VecDeque::new(); lanes], places, parties: Vec::new() };
    for value in 0..1000 {
        let (port, count) = (rng.usize(..rx.len()), model.parties.len());
        let (way, lane) = (value as usize % lanes, port % lanes);
        let (tx, rx) = (&tx[port], &rx[port]);
        match rng.u32(..20) {
            0..3 if count < 6 => {
                let (kind, lane, future) = match rng.u32(..5) {
                    0..2 => (
                        Kind::Send,
                        way,
                        tx.send(value).map(move |it| it.map(|()| value).unwrap()).boxed_local(),
                    ),
                    2..4 => (Kind::Receive, lane, rx.recv().map(Result::unwrap).boxed_local()),
                    _ => (
                        Kind::Stream,
                        lane,
                        rx.clone().into_future().map(|it| it.0.unwrap()).boxed_local(),
                    ),
                };
                model.poll(Party { task: Task::new(future), kind, lane, misses: 0 });
            }
            3 if count > 0 && rng.bool() => drop(model.parties.remove(rng.usize(..count))),
            4..9 => model.record(Kind::Send, way, tx.try_send(value).ok().map(|()| value)),
            9..14 => model.record(Kind::Receive, lane, rx.try_recv().ok()),
            14.. if count > 0 => {
                let party = model.parties.remove(rng.usize(..count));
                // Most polls come too late, or no future would ever be owed a turn.
                if model.is_enabled(party.kind, party.lane) && rng.u32(..8) > 0 {
                    model.parties.push(party);
                } else {
                    model.poll(party);
                }
            }
            _ => {}
        }
        model.assert_no_wake_up_is_lost();
    }
    model.parties.clear();
    model.lanes.iter().zip(rx).for_each(|(lane, rx)| assert_eq!(*lane, drain(rx)));
}

#[test]
fn futures_streams_and_tries_at_one_buffer_follow_the_model() {
    for (places, seed) in [(1, 1), (2, 2), (3, 3)] {
        buffers(places).for_each(|(tx, rx, _spare)| run(&tx, &rx, 1, places, seed));
    }
}

#[test]
fn futures_streams_and_tries_at_many_ports_of_one_buffer_follow_the_model() {
    for seed in 0..24 {
        let (places, used) = (1 + seed as usize % 2, [2, 4, 20][seed as usize % 3]);
        both!(Crowd(places)).for_each(|(tx, rx)| run(&tx[..used], &rx[..used], 1, places, seed));
    }
}

#[test]
fn futures_streams_and_tries_around_a_route_follow_the_model() {
    for seed in 0..12 {
        let places = 1 + seed as usize % 2;
        both!(Lanes(places)).for_each(|([tx], rx)| run(&[tx.clone(), tx], &rx, 2, places, seed));
    }
}

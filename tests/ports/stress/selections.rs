//! Selections between a party's port and a rendezvous that all parties share.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use fastrand::Rng;
use reo_rt::{Receiver, RecvError, Select, SendError, Sender, select, select_biased};

use super::ledger::Item;
use crate::support::AGES;
use crate::support::connectors::composed::Wire;

/// Each selection offers both of its ends, so any two can meet there, and none may meet itself.
pub struct Rival {
    wire: Wire<()>,
    sent: AtomicU64,
    received: AtomicU64,
}

fn patience(rng: &mut Rng) -> Duration {
    if rng.bool() { AGES } else { Duration::from_micros(rng.u64(..40)) }
}

/// Counts an arm that the rival has won.
fn won<R, E>(count: &AtomicU64, result: Result<(), E>) -> Option<R> {
    assert!(result.is_ok(), "the rival is disconnected");
    count.fetch_add(1, Relaxed);
    None
}

impl Rival {
    pub fn new() -> Self {
        Self { wire: Wire::new(), sent: 0.into(), received: 0.into() }
    }

    /// How often two selections have met. Call it once all have returned.
    pub fn meetings(&self) -> u64 {
        let (sent, received) = (self.sent.load(Relaxed), self.received.load(Relaxed));
        assert_eq!(sent, received, "only one of two selections knows that they met");
        sent
    }

    /// `None` if the port's arm was not chosen.
    pub fn send(
        &self,
        rng: &mut Rng,
        port: &Sender<Item>,
        item: Item,
    ) -> Option<Result<(), SendError<Item>>> {
        let Self { wire, sent, received } = self;
        if rng.bool() {
            return select! {
                send(port, item) -> result => Some(result),
                send(wire.a, ()) -> result => won(sent, result),
                recv(wire.b) -> result => won(received, result),
                default(patience(rng)) => None,
            };
        }
        let (id, mut item) = (item.id, Some(item));
        let result = select_biased! {
            recv(wire.b) -> result => won(received, result),
            send(wire.a, ()) -> result => won(sent, result),
            send_from(port, &mut item) -> result => Some(result),
        };
        assert_eq!(item.as_ref().map(|item| item.id), (result != Some(Ok(()))).then_some(id));
        result.map(|result| result.map_err(|_| SendError(item.unwrap())))
    }

    /// `None` if the port's arm was not chosen, or its value was given back.
    pub fn receive(
        &self,
        rng: &mut Rng,
        port: &Receiver<Item>,
        may_give_back: bool,
    ) -> Option<Result<Item, RecvError>> {
        let Self { wire, sent, received } = self;
        let mut select = Select::new();
        let (send, receive) = (select.send(&wire.a, ()), select.recv(&wire.b));
        // Two arms at one port must not get a value each.
        (0..rng.u8(1..=2)).for_each(|_| _ = select.recv(port));
        let chosen = match rng.u8(..4) {
            0 => select.try_select().ok()?,
            _ => select.select_timeout(patience(rng)).ok()?,
        };
        match chosen.index() {
            index if index == send => won(sent, chosen.send(&wire.a)),
            index if index == receive => won(received, chosen.recv(&wire.b)),
            _ if may_give_back && rng.u8(..4) == 0 => None,
            _ => Some(chosen.recv(port)),
        }
    }
}

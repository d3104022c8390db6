//! What a claimed port does in place of calling its connector.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};
use std::task::{Poll, Waker};
use std::time::Instant;

use super::Member;
use super::preview::preview;
use super::requests::{Received, Reply};
use crate::port::{Errand, Far, Patience, Port};
use crate::remote::codec::Codec;
use crate::remote::wire::{self, Offer, Outcome, PortId, Request, RequestId, batch_has_room};
use crate::remote::{Error, lock};
use crate::value::{Hand, Slot};
use crate::wait::{Habit, Status};

/// A `variable()` gives a lost value again and again, which must not keep a stream from ending.
const MOST_SKIPS: usize = 1000;

pub(in crate::remote) struct FarPort {
    member: Arc<Member>,
    id: PortId,
    codec: Codec,
    twin: Twin,
    fault: Mutex<Option<Error>>,
    /// How many operations in a row have failed for their value alone.
    bad_values: AtomicUsize,
    /// Whether it has had a handle for tasks, so that closing it must not block.
    serves_tasks: AtomicBool,
}

/// What the site's own copy of the connector has in this port's place.
pub(in crate::remote) enum Twin {
    Port(Arc<Port>),
    /// Nothing. Such a port sends all values with their operations, so that they are not lost with its site.
    OfParty {
        is_input: bool,
    },
}

impl Twin {
    fn is_input(&self) -> bool {
        match *self {
            Self::Port(ref port) => port.socket.is_input,
            Self::OfParty { is_input } => is_input,
        }
    }
}

struct FarErrand {
    port: Arc<FarPort>,
    id: RequestId,
    habit: Habit,
    /// The values that it may have to give back. The mutex is there only to keep futures `Sync`.
    offered: Mutex<Vec<Slot>>,
}

impl Far for FarPort {
    fn perform(&self, hand: &mut dyn Hand, patience: Patience) -> Status {
        let (at_host, deadline) = match patience {
            Patience::None => (wire::Patience::None, None),
            Patience::Until(deadline) => (wire::Patience::UntilWithdrawn, Some(deadline)),
            Patience::Forever => (wire::Patience::UntilWithdrawn, None),
        };
        let (id, offered) = self.request(hand, at_host);
        self.conclude(self.member.wait(id, deadline), offered, hand)
    }

    fn start(self: Arc<Self>, hand: &mut dyn Hand, habit: Habit) -> Box<dyn Errand> {
        let (id, offered) = self.request(hand, wire::Patience::UntilWithdrawn);
        Box::new(FarErrand { port: self, id, habit, offered: offered.into() })
    }

    fn observe(self: Arc<Self>) -> Box<dyn Errand> {
        let id = self.member.start(Request::Watch(self.id));
        // Watching has no effect, so nobody need wait for it to stop.
        Box::new(FarErrand { port: self, id, habit: Habit::Future, offered: Mutex::default() })
    }

    fn skip_failure(&self) -> bool {
        self.fault()
            .filter(Error::is_of_one_value)
            .inspect(|fault| self.member.note_skipped(fault));
        (1..=MOST_SKIPS).contains(&self.bad_values.load(Relaxed))
    }

    fn serve_tasks(&self) {
        self.serves_tasks.store(true, Relaxed);
    }

    fn close(&self) {
        let id = self.member.start(Request::Close(self.id));
        match self.serves_tasks.load(Relaxed) {
            true => self.member.abandon(id),
            false => _ = self.member.wait(id, None),
        }
        self.member.requests().close(self.id);
    }

    fn is_poisoned(&self) -> bool {
        self.member.fault() == Some(Error::Poisoned)
    }
}

impl FarErrand {
    fn offered(&mut self) -> Vec<Slot> {
        std::mem::take(self.offered.get_mut().unwrap_or_else(PoisonError::into_inner))
    }
}

impl Errand for FarErrand {
    fn poll(&mut self, hand: &mut dyn Hand, waker: &Waker) -> Poll<Status> {
        self.port.member.poll(self.id, waker).map(|reply| {
            let offered = self.offered();
            self.port.conclude(reply, offered, hand)
        })
    }

    fn withdraw(mut self: Box<Self>, hand: &mut dyn Hand) {
        let (offered, port) = (self.offered(), &self.port);
        let mut reply = port.member.wait(self.id, Some(Instant::now()));
        if reply.received.is_empty() {
            port.conclude(reply, offered, hand);
        } else {
            // The caller cannot be told of a lost value, so the next receive is.
            port.unpack(&mut Leftovers(port, std::mem::take(&mut reply.received)), hand);
        }
    }

    fn cancel(self: Box<Self>) {
        let Self { port, id, habit, .. } = &*self;
        match habit.is_shy() {
            true => port.member.abandon(*id),
            false => drop(Leftovers(port, port.member.wait(*id, Some(Instant::now())).received)),
        }
    }
}

/// Received values, which go to the port's next receive when this is dropped.
struct Leftovers<'a>(&'a FarPort, Received);

impl Drop for Leftovers<'_> {
    fn drop(&mut self) {
        if !self.1.is_empty() {
            self.0.member.give_back(self.0.id, std::mem::take(&mut self.1));
        }
    }
}

impl FarPort {
    pub(in crate::remote) fn new(
        member: Arc<Member>,
        id: PortId,
        codec: Codec,
        twin: Twin,
    ) -> Self {
        member.requests().add_port(id);
        let (fault, bad_values, serves_tasks) = Default::default();
        Self { member, id, codec, twin, fault, bad_values, serves_tasks }
    }

    pub(in crate::remote) fn fault(&self) -> Option<Error> {
        lock(&self.fault).clone()
    }

    /// Asks the host for a batch of sends or receives, and gives the values that it has taken from `hand`.
    fn request(&self, hand: &mut dyn Hand, patience: wire::Patience) -> (RequestId, Vec<Slot>) {
        let limit = hand.operations();
        if !self.twin.is_input() {
            return (self.member.start(Request::Receive(self.id, patience, limit)), Vec::new());
        }
        let (mut offered, mut offers, mut bytes) = (Vec::new(), Vec::new(), 0);
        while offers.len() < limit && batch_has_room(offers.len(), bytes) {
            let mut value = Slot::empty();
            hand.give(&mut value);
            match catch_unwind(AssertUnwindSafe(|| self.offer(&mut value))) {
                Ok(Ok((offer, size))) => {
                    offered.push(value);
                    offers.push(offer);
                    bytes += size;
                }
                // Those before it go first, and then it fails by itself.
                _ if !offers.is_empty() => {
                    hand.receive(&mut value);
                    break;
                }
                Ok(Err(error)) => return (self.member.refuse(error), vec![value]),
                Err(panic) => {
                    hand.receive(&mut value);
                    resume_unwind(panic);
                }
            }
        }
        (self.member.start(Request::Send(self.id, patience, offers)), offered)
    }

    /// Also gives the size of the value.
    fn offer(&self, value: &mut Slot) -> Result<(Offer, usize), Error> {
        let config = &self.member.network.config;
        let payload = (self.codec.encode)(value, config.format)?;
        let size = payload.len();
        let Twin::Port(twin) = &self.twin else { return Ok((Offer::Inline(payload), size)) };
        // With the host gone, nobody would tell this site to forget the value.
        if size <= config.inline_up_to || self.member.has_ended() {
            return Ok((Offer::Inline(payload), size));
        }
        let verdicts = preview(twin, value);
        Ok((Offer::Kept { serial: self.member.depot.hold_new(payload).serial, verdicts }, size))
    }

    fn conclude(&self, reply: Reply, offered: Vec<Slot>, hand: &mut dyn Hand) -> Status {
        let Reply { mut outcome, sent, received } = reply;
        offered.into_iter().skip(sent).rev().for_each(|mut unsent| hand.receive(&mut unsent));
        let mut leftovers = Leftovers(self, received);
        if self.unpack(&mut leftovers, hand) > 0 {
            outcome = Outcome::Done;
        } else if let Some((_, Err(error))) = leftovers.1.pop_first() {
            outcome = Outcome::Failed(error);
        }
        match &outcome {
            Outcome::Failed(it) if it.is_of_one_value() => {
                _ = self.bad_values.fetch_add(1, Relaxed)
            }
            _ => self.bad_values.store(0, Relaxed),
        }
        let fault = match outcome {
            Outcome::Done => return Status::Done,
            Outcome::Withdrawn => return Status::Waiting,
            Outcome::Failed(error) => Some(error),
            _ => self.member.fault(),
        };
        // An orderly end does not erase a loss that came before it.
        if fault.is_some() {
            *lock(&self.fault) = fault;
        }
        Status::Disconnected
    }

    /// Gives `hand` as many values as it has room for, up to the first that has failed, and tells how many.
    fn unpack(&self, Leftovers(_, values): &mut Leftovers<'_>, hand: &mut dyn Hand) -> usize {
        let (room, format) = (hand.operations(), self.member.network.config.format);
        for count in 0..room {
            let Some((rank, value)) = values.pop_first() else { return count };
            match value.and_then(|payload| (self.codec.decode)(&payload, format)) {
                Ok(mut value) => hand.receive(&mut value),
                Err(error) => {
                    values.insert(rank, Err(error));
                    return count;
                }
            }
        }
        room
    }
}

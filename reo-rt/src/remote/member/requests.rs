//! The requests that a site has open at the host. No I/O here: what must follow is left in `effects`.

use std::collections::{BTreeMap, HashMap};
use std::task::Waker;
use std::thread::Thread;

use crate::remote::Error;
use crate::remote::wire::{Outcome, Payload, PortId, Request, RequestId};

/// A received value's place among all that the host has given this site.
pub(super) type Rank = u64;

/// What receives have taken from the connector: values, and the news of those that were lost.
pub(super) type Received = BTreeMap<Rank, Result<Payload, Error>>;

/// An answer, with the values that had to be fetched.
pub(super) struct Reply {
    pub outcome: Outcome,
    pub sent: usize,
    pub received: Received,
}

#[derive(Default)]
pub(super) struct Requests {
    last: u64,
    next_rank: Rank,
    open: BTreeMap<RequestId, Open>,
    /// For each open port of this site: what dropped futures had received, and what a batch left over.
    unread: HashMap<PortId, Received>,
    leaving: bool,
    /// Once the conversation is over: the ports that had come to an orderly end.
    ended: Option<Vec<PortId>>,
    pub fault: Option<Error>,
    pub effects: Vec<Effect>,
}

struct Open {
    purpose: Purpose,
    /// The host's word, and how many values it has sent.
    answer: Option<(Outcome, usize)>,
    /// Before the answer, what is set aside for it of the port's unread values.
    received: Received,
    fetching: usize,
    waiter: Option<Waiter>,
    /// Its future has been dropped without waiting for the answer.
    is_abandoned: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Purpose {
    Send(PortId),
    Receive(PortId),
    Other,
}

pub(super) enum Waiter {
    Thread(Thread),
    Task(Waker),
}

pub(super) enum Effect {
    Wake(Waiter),
    Withdraw(RequestId),
}

impl Open {
    fn is_complete(&self) -> bool {
        self.answer.is_some() && self.fetching == 0
    }
}

impl Requests {
    /// Also tells whether the request has been answered here, without the host.
    pub fn open(&mut self, request: &Request) -> (RequestId, bool) {
        let (purpose, mut unread) = match *request {
            Request::Send(port, ..) => (Purpose::Send(port), Received::new()),
            Request::Receive(port, _, limit) => (Purpose::Receive(port), self.read(port, limit)),
            _ => (Purpose::Other, Received::new()),
        };
        let outcome = if unread.is_empty() { self.last_word(purpose) } else { Some(Outcome::Done) };
        let (is_answered, open) = (outcome.is_some(), self.insert(purpose, outcome));
        open.1.received.append(&mut unread);
        (open.0, is_answered)
    }

    fn read(&mut self, port: PortId, limit: usize) -> Received {
        let Some(unread) = self.unread.get_mut(&port) else { return Received::new() };
        std::iter::from_fn(|| unread.pop_first()).take(limit).collect()
    }

    pub fn open_refused(&mut self, error: Error) -> RequestId {
        self.insert(Purpose::Other, Some(Outcome::Failed(error))).0
    }

    fn insert(&mut self, purpose: Purpose, outcome: Option<Outcome>) -> (RequestId, &mut Open) {
        self.last += 1;
        let (id, answer) = (RequestId(self.last), outcome.map(|outcome| (outcome, 0)));
        let received = Received::new();
        let open =
            Open { purpose, answer, received, fetching: 0, waiter: None, is_abandoned: false };
        (id, self.open.entry(id).or_insert(open))
    }

    /// A request that the host never sees, so that only the end of the conversation answers it.
    pub fn open_farewell(&mut self) -> RequestId {
        self.leaving |= self.ended.is_none();
        self.open(&Request::AwaitEnd).0
    }

    /// Takes the reply if there is one, and else swaps `waiter` for the one who waited before.
    ///
    /// A receive gets all that is unread at its port, and gives back what it has no room for.
    pub fn take(&mut self, id: RequestId, waiter: &mut Option<Waiter>) -> Option<Reply> {
        let purpose = self.open[&id].purpose;
        // What an earlier future is still fetching must be read first.
        let is_behind = matches!(purpose, Purpose::Receive(_))
            && self.open[&id].is_complete()
            && self.open.range(..id).any(|(_, it)| it.is_abandoned && it.purpose == purpose);
        let open = self.open.get_mut(&id).expect("a request's reply is taken once");
        if is_behind || !open.is_complete() {
            std::mem::swap(&mut open.waiter, waiter);
            return None;
        }
        let Open { answer, mut received, .. } = self.open.remove(&id)?;
        if let Purpose::Receive(port) = purpose {
            let own = received.last_key_value().map_or(Rank::MAX, |(&last, _)| last);
            let unread = self.unread.get_mut(&port).into_iter();
            received.extend(unread.flat_map(|unread| unread.extract_if(..own, |_, _| true)));
        }
        answer.map(|(outcome, sent)| Reply { outcome, sent, received })
    }

    /// Notes the host's word, and gives the rank of the first of the `count` values that are to follow.
    pub fn answer(&mut self, id: RequestId, outcome: Outcome, sent: usize, count: usize) -> Rank {
        let first = self.next_rank;
        self.next_rank += count as Rank;
        if let Some(open) = self.open.get_mut(&id).filter(|open| open.answer.is_none()) {
            (open.answer, open.fetching) = (Some((outcome, sent)), count);
            self.follow_up(id);
        }
        first
    }

    pub fn deliver(&mut self, id: RequestId, rank: Rank, value: Result<Payload, Error>) {
        if let Some(open) = self.open.get_mut(&id).filter(|open| open.fetching > 0) {
            open.received.insert(rank, value);
            open.fetching -= 1;
            self.follow_up(id);
        }
    }

    /// Withdraws a request whose reply nobody will take. Gives whoever waited for it.
    pub fn abandon(&mut self, id: RequestId) -> Option<Waiter> {
        let open = self.open.get_mut(&id)?;
        open.is_abandoned = true;
        self.effects.extend(open.answer.is_none().then_some(Effect::Withdraw(id)));
        let waiter = open.waiter.take();
        self.follow_up(id);
        waiter
    }

    fn follow_up(&mut self, id: RequestId) {
        let Some(open) = self.open.get_mut(&id).filter(|open| open.is_complete()) else { return };
        self.effects.extend(open.waiter.take().map(Effect::Wake));
        if open.is_abandoned
            && let Some(Open { purpose: purpose @ Purpose::Receive(port), received, .. }) =
                self.open.remove(&id)
        {
            self.give_back(port, received);
            let behind =
                self.open.values_mut().filter(|it| it.purpose == purpose && it.is_complete());
            self.effects.extend(behind.filter_map(|it| it.waiter.take()).map(Effect::Wake));
        }
    }

    /// Passes values to the port's next receives. One that waits at the host is called back.
    pub fn give_back(&mut self, port: PortId, mut values: Received) {
        let waiting = self.open.iter_mut().filter(|(_, open)| {
            open.purpose == Purpose::Receive(port)
                && open.answer.is_none()
                && open.received.is_empty()
                && !open.is_abandoned
        });
        for (&id, open) in waiting {
            let Some((rank, value)) = values.pop_first() else { return };
            open.received.insert(rank, value);
            self.effects.push(Effect::Withdraw(id));
        }
        self.unread
            .get_mut(&port)
            .into_iter()
            .for_each(|unread| unread.extend(std::mem::take(&mut values)));
    }

    pub fn add_port(&mut self, port: PortId) {
        self.unread.insert(port, Received::new());
    }

    pub fn close(&mut self, port: PortId) {
        self.unread.remove(&port);
    }

    pub fn end(&mut self, ended: Vec<PortId>) {
        self.ended.get_or_insert(ended);
        let at_host = self.open.iter().filter(|(_, open)| open.answer.is_none());
        for (id, outcome) in at_host
            .filter_map(|(&id, open)| Some((id, self.last_word(open.purpose)?)))
            .collect::<Vec<_>>()
        {
            self.answer(id, outcome, 0, 0);
        }
    }

    pub fn has_ended(&self) -> bool {
        self.ended.is_some()
    }

    fn last_word(&self, purpose: Purpose) -> Option<Outcome> {
        let ended = self.ended.as_ref()?;
        Some(match purpose {
            Purpose::Send(port) | Purpose::Receive(port)
                if ended.contains(&port) || !self.unread.contains_key(&port) =>
            {
                Outcome::Disconnected
            }
            _ if self.leaving => Outcome::Failed(Error::Left),
            _ => Outcome::Failed(Error::HostLost),
        })
    }
}

//! The requests that a site has open at the host. No I/O here: what must follow is left in `effects`.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::task::Waker;
use std::thread::Thread;

use crate::remote::Error;
use crate::remote::wire::{Outcome, PortId, Request, RequestId};

#[derive(Default)]
pub(super) struct Requests {
    last: u64,
    open: BTreeMap<RequestId, Open>,
    /// What dropped futures had received, oldest first.
    unread: HashMap<PortId, BTreeMap<RequestId, Outcome>>,
    closed: HashSet<PortId>,
    leaving: bool,
    /// Once the conversation is over: the ports that had come to an orderly end.
    ended: Option<Vec<PortId>>,
    pub fault: Option<Error>,
    pub effects: Vec<Effect>,
}

struct Open {
    purpose: Purpose,
    stage: Stage,
    waiter: Option<Waiter>,
    /// What a dropped future had received. This receive gets it, whatever the host answers.
    gift: Option<Outcome>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Purpose {
    Send(PortId),
    Receive(PortId),
    Other,
}

#[derive(PartialEq, Eq)]
enum Stage {
    AtHost,
    Fetching,
    Answered(Outcome),
}

pub(super) enum Waiter {
    Thread(Thread),
    Task(Waker),
}

pub(super) enum Effect {
    Wake(Waiter),
    Withdraw(RequestId),
}

impl Requests {
    /// Also tells whether the request has been answered here, without the host.
    pub fn open(&mut self, request: &Request) -> (RequestId, bool) {
        let purpose = match *request {
            Request::Send(port, ..) => Purpose::Send(port),
            Request::Receive(port, _) => Purpose::Receive(port),
            _ => Purpose::Other,
        };
        let unread = match purpose {
            Purpose::Receive(port) => self.unread.get_mut(&port).and_then(BTreeMap::pop_first),
            _ => None,
        };
        let outcome = unread.map(|(_, outcome)| outcome).or_else(|| self.last_word(purpose));
        let answered = outcome.is_some();
        (self.insert(purpose, outcome), answered)
    }

    pub fn open_refused(&mut self, error: Error) -> RequestId {
        self.insert(Purpose::Other, Some(Outcome::Failed(error)))
    }

    fn insert(&mut self, purpose: Purpose, outcome: Option<Outcome>) -> RequestId {
        self.last += 1;
        let stage = outcome.map_or(Stage::AtHost, Stage::Answered);
        self.open.insert(RequestId(self.last), Open { purpose, stage, waiter: None, gift: None });
        RequestId(self.last)
    }

    /// A request that the host never sees, so that only the end of the conversation answers it.
    pub fn open_farewell(&mut self) -> RequestId {
        self.leaving |= self.ended.is_none();
        self.open(&Request::AwaitEnd).0
    }

    /// Takes the outcome if there is one, and else swaps `waiter` for the one who waited before.
    pub fn take(&mut self, id: RequestId, waiter: &mut Option<Waiter>) -> Option<Outcome> {
        let open = self.open.get_mut(&id).expect("a request's outcome is taken once");
        let Stage::Answered(outcome) = &open.stage else {
            std::mem::swap(&mut open.waiter, waiter);
            return None;
        };
        let outcome = outcome.clone();
        self.open.remove(&id);
        Some(outcome)
    }

    pub fn fetching(&mut self, id: RequestId) {
        if let Some(open) = self.open.get_mut(&id).filter(|open| open.stage == Stage::AtHost) {
            open.stage = Stage::Fetching;
        }
    }

    pub fn answer(&mut self, id: RequestId, outcome: Outcome) {
        let Some(open) =
            self.open.get_mut(&id).filter(|open| !matches!(open.stage, Stage::Answered(_)))
        else {
            return;
        };
        self.effects.extend(open.waiter.take().map(Effect::Wake));
        match (open.gift.take(), open.purpose) {
            (Some(gift), Purpose::Receive(port)) => {
                open.stage = Stage::Answered(gift);
                self.give_back(port, id, outcome);
            }
            _ => open.stage = Stage::Answered(outcome),
        }
    }

    /// Passes on the outcome of a receive if that took a value from the connector, even one that was then lost.
    pub fn give_back(&mut self, port: PortId, id: RequestId, outcome: Outcome) {
        if !matches!(
            outcome,
            Outcome::Received(_)
                | Outcome::Failed(Error::ValueLost | Error::TooLarge | Error::Encoding(_))
        ) {
            return;
        }
        let waiting = |open: &Open| {
            open.purpose == Purpose::Receive(port)
                && open.gift.is_none()
                && !matches!(open.stage, Stage::Answered(_))
        };
        match self.open.iter_mut().find(|(_, open)| waiting(open)) {
            Some((&next, open)) => {
                open.gift = Some(outcome);
                self.effects.push(Effect::Withdraw(next));
            }
            None if self.closed.contains(&port) => {}
            None => drop(self.unread.entry(port).or_default().insert(id, outcome)),
        }
    }

    pub fn close(&mut self, port: PortId) {
        self.closed.insert(port);
        self.unread.remove(&port);
    }

    pub fn end(&mut self, ended: Vec<PortId>) {
        self.ended.get_or_insert(ended);
        let at_host = self.open.iter().filter(|(_, open)| open.stage == Stage::AtHost);
        for (id, outcome) in at_host
            .filter_map(|(&id, open)| Some((id, self.last_word(open.purpose)?)))
            .collect::<Vec<_>>()
        {
            self.answer(id, outcome);
        }
    }

    pub fn has_ended(&self) -> bool {
        self.ended.is_some()
    }

    fn last_word(&self, purpose: Purpose) -> Option<Outcome> {
        let ended = self.ended.as_ref()?;
        Some(match purpose {
            Purpose::Send(port) | Purpose::Receive(port)
                if ended.contains(&port) || self.closed.contains(&port) =>
            {
                Outcome::Disconnected
            }
            _ if self.leaving => Outcome::Failed(Error::Left),
            _ => Outcome::Failed(Error::HostLost),
        })
    }
}

//! Searches for an order of events that explains the overlapping calls of several threads.
//!
//! An operation arrives, and later ends, between the invocation and the return of its call. A close,
//! a join or a count of parties is one event. Steps fire one at a time, so those of calls that overlap may interleave.
//!
//! | Event | Needs |
//! |---|---|
//! | An arrival, a close, a join or a count | Each call that returned before this began has ended, and its steps have fired |
//! | A step | The preferences allow it, and its operations had just these results |
//! | A refusal | No step at all is enabled, and no pending operation has to disconnect |
//! | `Disconnected` | No run could complete the operation |
//! | A withdrawal | Nothing, but no step may have had the operation |
//!
//! The steps of a call are those that it enabled, those that these enabled, and so on.
//!
//! Each arm of a selection is a call of its own. A future that takes its step only when it is polled
//! arrives with its last poll, and may have kept a place ahead of those that wait.
//!
//! This does not remember that a port has disconnected, so it cannot judge a connector in which a
//! later close sets a `detachable()` free.

use std::collections::HashSet;

use super::data::Data;
use super::ending::Ending;
use super::net::{Net, State};
use super::party::Admission;
use super::step::{Step, preferred};
use super::{Set, has, set_of};

/// One call at a port or joiner. Its times come from a counter that all threads share, and start at 1.
#[derive(Clone, Copy, Debug)]
pub struct Call {
    pub port: usize,
    /// `None` unless it is a send.
    pub sends: Option<u32>,
    /// It is a future of a handle for tasks.
    pub is_shy: bool,
    pub answer: Answer,
    pub invoked: u64,
    /// `u64::MAX` while it is blocked.
    pub returned: u64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Answer {
    Sent,
    Received(u32),
    /// `Full`, `Empty` or a timeout.
    Refused,
    Disconnected,
    /// Its future was dropped, or another arm was chosen.
    Withdrawn,
    /// The call was a `close()`.
    Closed,
    /// It was a `join` for this place, which no other has asked for.
    Join(usize, Admission),
    /// It was a joiner's `len()`.
    Parties(usize),
    /// None yet, and none will come unless another call is made.
    Blocked,
}

/// A moment between two events. Calls go by their positions in the history.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Moment {
    state: State,
    closed: Set,
    arrived: Set,
    /// In order of arrival.
    pending: Vec<usize>,
    /// Each enabled step, with the time at which the call that enabled it returned.
    due: Vec<(usize, u64)>,
}

/// Judges histories of one connector.
pub struct Judge<'a> {
    net: &'a Net,
    ending: Ending<'a>,
    /// By time of return: the search tries them in this order, which is mostly right.
    calls: Vec<Call>,
    dead_ends: HashSet<Moment>,
    /// The most calls, from the first on, that any order has ended.
    explained: usize,
}

impl<'a> Judge<'a> {
    pub fn new(net: &'a Net) -> Self {
        let ending = Ending::new(net);
        Judge { net, ending, calls: Vec::new(), dead_ends: HashSet::new(), explained: 0 }
    }

    /// If no order explains the history, gives the first call to return that none gets past.
    pub fn check(&mut self, history: impl IntoIterator<Item = Call>) -> Result<(), Call> {
        // Of those that were withdrawn, only a send that stood in line can have held others up.
        let matters =
            |it: &Call| it.answer != Answer::Withdrawn || it.sends.is_some() && !it.is_shy;
        self.calls = history.into_iter().filter(matters).collect();
        self.calls.sort_by_key(|call| call.returned);
        self.dead_ends.clear();
        self.explained = 0;
        let start = Moment {
            state: self.net.start(),
            closed: self.net.ports_of_parties(),
            ..Moment::default()
        };
        if self.goes_on(start, 0) { Ok(()) } else { Err(self.calls[self.explained]) }
    }

    /// Whether the rest of the history can follow an event of the call that returns at `due`.
    fn goes_on(&mut self, mut now: Moment, due: u64) -> bool {
        let enabled = self.enabled(&now);
        let earlier = |step| now.due.iter().find(|(other, _)| *other == step).copied();
        now.due = enabled.iter().map(|&(step, _)| earlier(step).unwrap_or((step, due))).collect();
        if !self.dead_ends.is_empty() && self.dead_ends.contains(&now) {
            return false;
        }
        let has_ended = |call: usize| has(now.arrived, call) && !now.pending.contains(&call);
        let Some(first_open) = (0..self.calls.len()).find(|&call| !has_ended(call)) else {
            return true;
        };
        self.explained = self.explained.max(first_open);
        let found = self.by_step(&now, enabled)
            || self.by_failure(&now)
            || self.by_arrival(&now, first_open)
            || self.stays_blocked(&now);
        if !found {
            self.dead_ends.insert(now);
        }
        found
    }

    fn by_step(&mut self, now: &Moment, enabled: Vec<(usize, Vec<Data>)>) -> bool {
        let net = self.net;
        let steps = enabled.into_iter().zip(&now.due);
        let steps = steps.map(|((step, values), &(_, due))| (&net.steps[step], (values, due)));
        preferred(net, &now.state.present, steps.collect()).into_iter().any(
            |(step, (values, due))| {
                self.fire(now, step, &values).is_some_and(|next| self.goes_on(next, due))
            },
        )
    }

    fn by_failure(&mut self, now: &Moment) -> bool {
        now.pending.iter().any(|&call| {
            let Call { port, answer, returned, .. } = self.calls[call];
            let may_end = match answer {
                Answer::Refused => self.is_at_rest(now),
                Answer::Disconnected => {
                    self.ending.may_fail(&now.state, now.closed, port, &self.sent(call))
                }
                Answer::Withdrawn => true,
                _ => false,
            };
            may_end && {
                let mut next = now.clone();
                next.pending.retain(|&other| other != call);
                self.goes_on(next, returned)
            }
        })
    }

    fn by_arrival(&mut self, now: &Moment, first_open: usize) -> bool {
        let dues = now.due.iter().map(|&(_, due)| due);
        let horizon = dues.fold(self.calls[first_open].returned, u64::min);
        (first_open..self.calls.len()).any(|call| {
            let Call { port, is_shy, answer, invoked, returned, .. } = self.calls[call];
            if has(now.arrived, call) || invoked > horizon {
                return false;
            }
            let mut next = Moment { arrived: now.arrived | 1 << call, ..now.clone() };
            match answer {
                Answer::Closed => {
                    next.closed |= 1 << port;
                    self.ending.conclude(&mut next.state, next.closed);
                }
                Answer::Join(place, answer) => {
                    let Some(after) = self.ending.join((&now.state, now.closed), place, answer)
                    else {
                        return false;
                    };
                    (next.state, next.closed) = after;
                }
                Answer::Parties(count) => {
                    if count != self.ending.parties(&now.state, now.closed, port) {
                        return false;
                    }
                }
                _ => next.pending.push(call),
            }
            let ahead = (is_shy && self.first_at(now, port).is_some()).then(|| next.clone());
            self.goes_on(next, returned)
                || ahead.is_some_and(|mut ahead| {
                    ahead.pending.rotate_right(1);
                    self.goes_on(ahead, returned)
                })
        })
    }

    /// Whether only blocked calls are left, and they are right to wait.
    fn stays_blocked(&mut self, now: &Moment) -> bool {
        now.arrived == set_of(0..self.calls.len())
            && now.pending.iter().all(|&call| self.calls[call].answer == Answer::Blocked)
            && self.is_at_rest(now)
    }

    /// Whether nothing can fire, and nothing has to disconnect.
    fn is_at_rest(&mut self, now: &Moment) -> bool {
        now.due.is_empty()
            && now.pending.iter().all(|&call| {
                let port = self.calls[call].port;
                // The value of a send is at hand once it is its turn.
                let is_first = self.first_at(now, port) == Some(call);
                let data = if is_first { self.sent(call) } else { Data::Unknown };
                !self.ending.must_fail(&now.state, now.closed, port, &data)
            })
    }

    fn first_at(&self, now: &Moment, port: usize) -> Option<usize> {
        now.pending.iter().copied().find(|&call| self.calls[call].port == port)
    }

    fn sent(&self, call: usize) -> Data {
        self.calls[call].sends.map_or(Data::Unknown, Data::Number)
    }

    /// The enabled steps by number, with the values on their wires.
    fn enabled(&self, now: &Moment) -> Vec<(usize, Vec<Data>)> {
        if self.ending.is_abandoned(now.closed) {
            return Vec::new();
        }
        let ready = set_of(now.pending.iter().map(|&call| self.calls[call].port)) & !now.closed;
        let store = |part| match self.first_at(now, part) {
            Some(call) => self.sent(call),
            None => now.state[part].head(),
        };
        (self.net.steps.iter().enumerate())
            .filter(|(_, step)| step.ports & !ready == 0 && step.is_possible(self.net, &now.state))
            .filter_map(|(number, step)| {
                Some((number, step.values(self.net, &now.state.present, store)?))
            })
            .collect()
    }

    /// `None` if the step would end a call otherwise than it did end.
    fn fire(&mut self, now: &Moment, step: &Step, values: &[Data]) -> Option<Moment> {
        let mut pending = now.pending.clone();
        for &port in step.parts.iter().filter(|&&part| has(step.ports, part)) {
            let call = self.first_at(now, port).unwrap();
            let answer = match self.net.parts[port].ins[..] {
                [wire] => Answer::Received(values[wire].digest().unwrap()),
                _ => Answer::Sent,
            };
            if self.calls[call].answer != answer {
                return None;
            }
            pending.retain(|&other| other != call);
        }
        let mut state = step.fire(self.net, &now.state, values);
        self.ending.conclude(&mut state, now.closed);
        Some(Moment { state, pending, due: now.due.clone(), ..*now })
    }
}

//! A short cut for a queue that is wired straight from one port to another.
//!
//! Such a queue shares no step with any other part, so while nobody waits at its ports it needs no
//! scheduler: its values sit in a typed *lane* with a lock for each end. Whoever must wait goes
//! through the engine, which shuts the lane until nobody waits any more. When one of the ports
//! closes, the lane hands its values to the engine's own buffer for good.

use std::any::Any;
use std::collections::VecDeque;
use std::mem;

use reo_automata::net::{End, Kind, Net, PartId};

use super::state::State;
use crate::spin::SpinLock;
use crate::sync::Padded;
use crate::sync::atomic::{AtomicUsize, Ordering};

/// From this many values on, a receiver moves them all to its own end, and leaves the senders alone.
const BATCH: usize = 4;

/// Fewer values than this are not worth disturbing a stream for.
const GOOD_BATCH: usize = 32;

/// Which try of an operation this is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Try {
    /// It will not pause and come back.
    Only,
    First,
    /// It has paused since the last.
    Again,
}

/// A queue and the two ports that it joins.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Route {
    pub(crate) input: PartId,
    pub(crate) buffer: PartId,
    pub(crate) output: PartId,
}

impl Route {
    /// The route that a port is at one end of, if any.
    pub(crate) fn of(net: &Net, port: PartId) -> Option<Self> {
        let buffer = net.peer(End { part: port, index: 0 }).part;
        if !matches!(net.kind(buffer), Kind::Buffer(kind) if kind.blocks()) {
            return None;
        }
        let [input, output] = [0, 1].map(|index| net.peer(End { part: buffer, index }).part);
        (net.kind(input).is_port() && net.kind(output).is_port()).then_some(Self {
            input,
            buffer,
            output,
        })
    }
}

/// Why the short cut did not do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Refusal {
    /// The queue is full, or empty.
    NotNow,
    /// Only the engine can tell.
    Shut,
}

/// The newer values.
#[repr(C)]
struct Back<T> {
    is_open: bool,
    /// A batch built up while a receiver paused, so another pause is likely to pay.
    is_streaming: bool,
    /// No fewer than the values at the front.
    ahead: usize,
    /// The oldest of them is kept on the lock's own cache line.
    first: Option<T>,
    rest: VecDeque<T>,
}

/// The older values.
struct Front<T> {
    is_open: bool,
    values: VecDeque<T>,
}

pub(crate) struct Lane<T> {
    route: Route,
    capacity: usize,
    /// Locked before the front, by whoever needs both.
    back: Padded<SpinLock<Back<T>>>,
    /// With the number of its values, which grows only under both locks.
    front: Padded<(SpinLock<Front<T>>, AtomicUsize)>,
}

impl<T> Back<T> {
    #[inline]
    fn len(&self) -> usize {
        usize::from(self.first.is_some()) + self.rest.len()
    }

    #[inline]
    fn push(&mut self, value: T) {
        match self.first {
            None => self.first = Some(value),
            Some(_) => self.rest.push_back(value),
        }
    }

    #[inline]
    fn pop(&mut self) -> Option<T> {
        mem::replace(&mut self.first, self.rest.pop_front())
    }
}

impl<T> Lane<T> {
    pub(crate) fn new(route: Route, capacity: usize) -> Self {
        let back = Back {
            is_open: true,
            is_streaming: false,
            ahead: 0,
            first: None,
            rest: VecDeque::new(),
        };
        let front = Front { is_open: true, values: VecDeque::new() };
        Self {
            route,
            capacity,
            back: Padded(SpinLock::new(back)),
            front: Padded((SpinLock::new(front), AtomicUsize::new(0))),
        }
    }

    pub(crate) fn capacity(&self) -> usize {
        self.capacity
    }

    /// Sends `value` if there is one, and else receives into it.
    #[inline(always)]
    pub(crate) fn pass(&self, value: &mut Option<T>, attempt: Try) -> Result<(), Refusal> {
        if value.is_some() {
            self.send(value)
        } else {
            self.receive(attempt).map(|received| *value = Some(received))
        }
    }

    #[inline(always)]
    fn send(&self, value: &mut Option<T>) -> Result<(), Refusal> {
        let mut back = self.back.0.lock();
        if !back.is_open {
            return Err(Refusal::Shut);
        }
        if back.ahead + back.len() >= self.capacity {
            back.ahead = self.front.0.1.load(Ordering::Acquire);
            if back.ahead + back.len() >= self.capacity {
                return Err(Refusal::NotNow);
            }
        }
        if let Some(value) = value.take() {
            back.push(value);
        }
        Ok(())
    }

    #[inline(always)]
    fn receive(&self, attempt: Try) -> Result<T, Refusal> {
        let (front, len) = &self.front.0;
        loop {
            if len.load(Ordering::Relaxed) > 0 {
                let mut front = front.lock();
                if !front.is_open {
                    return Err(Refusal::Shut);
                } else if let Some(value) = front.values.pop_front() {
                    len.store(front.values.len(), Ordering::Release);
                    return Ok(value);
                }
            }
            let mut back = self.back.0.lock();
            if !back.is_open {
                return Err(Refusal::Shut);
            } else if len.load(Ordering::Acquire) > 0 {
                continue;
            } else if attempt == Try::First
                && back.is_streaming
                && back.len() < GOOD_BATCH.min(self.capacity / 8)
            {
                back.is_streaming = false;
                return Err(Refusal::NotNow);
            } else if back.rest.len() >= BATCH {
                back.is_streaming |= attempt == Try::Again;
                back.ahead = back.rest.len();
                let mut front = front.lock();
                mem::swap(&mut front.values, &mut back.rest);
                len.store(back.ahead, Ordering::Release);
            }
            return back.pop().ok_or(Refusal::NotNow);
        }
    }
}

/// A lane, as the engine sees it.
pub(crate) trait Pump: Any + Send + Sync {
    /// Completes the operations that wait at its ports as far as it can, and opens if none is left.
    fn pump(&self, state: &mut State);

    /// Shuts for good, and moves its values to the engine's buffer.
    fn retire(&self, state: &mut State);
}

impl<T: Send + 'static> Pump for Lane<T> {
    fn pump(&self, state: &mut State) {
        let Route { input, output, .. } = self.route;
        let (mut back, mut front) = (self.back.0.lock(), self.front.0.0.lock());
        loop {
            if state.has(output.0)
                && let Some(value) = front.values.pop_front().or_else(|| back.pop())
            {
                let ticket = state.values.put(value);
                state.deliver(output.0, ticket);
            } else if state.has(input.0) && front.values.len() + back.len() < self.capacity {
                let ticket = state.offered(input.0);
                back.push(state.values.take(ticket));
                state.accept(input.0);
            } else {
                break;
            }
        }
        let is_open =
            !state.has(input.0) && !state.has(output.0) && !state.slots[output.index()].has_returns;
        (back.is_open, front.is_open) = (is_open, is_open);
        self.front.0.1.store(front.values.len(), Ordering::Release);
    }

    fn retire(&self, state: &mut State) {
        let Route { input, buffer, output } = self.route;
        let (mut back, mut front) = (self.back.0.lock(), self.front.0.0.lock());
        (back.is_open, front.is_open) = (false, false);
        while let Some(value) = front.values.pop_front().or_else(|| back.pop()) {
            let ticket = state.values.put(value);
            state.push(buffer.0, ticket);
        }
        state.touch(buffer);
        self.front.0.1.store(0, Ordering::Release);
        for port in [input, output] {
            state.slots[port.index()].has_lane = false;
            state.extras[port.index()].lane = None;
        }
    }
}

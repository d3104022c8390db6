//! The present state of a connector's parts, and the commands that change it.
//!
//! The public methods are what generated steps are made of. They name parts by number.

use std::any::Any;
use std::collections::VecDeque;
use std::sync::Arc;

use reo_automata::net::{Condition, PartId};

use super::lane::Pump;
use super::operations::{OpId, Operations, Queue, Status};
use super::trial::Loans;
use super::wait::{News, Waiter};
use crate::values::{Function, Ticket, Values};

/// What steps read and write of a part. It is small, so that a step touches few cache lines.
#[derive(Clone, Debug, Default)]
#[repr(align(32))]
pub(crate) struct Slot {
    /// See [`Condition`].
    pub(crate) level: u32,
    pub(crate) capacity: u32,
    /// A buffer's first value.
    front: Ticket,
    /// A port's operations.
    pub(crate) queue: Queue,
    /// Its place in the list of dirty parts: 0 if it is not in it, else 1 + the list's rest.
    link: u32,
    /// Its users have closed the port.
    pub(crate) is_closed: bool,
    /// The port is closed, or no step will ever use it again.
    pub(crate) is_dead: bool,
    pub(crate) has_returns: bool,
    pub(crate) has_lane: bool,
}

impl Slot {
    #[inline]
    pub(crate) fn satisfies(&self, condition: Condition) -> bool {
        condition.holds(self.level as usize, self.capacity as usize)
    }
}

/// The rest of a part's state.
#[derive(Default)]
pub(crate) struct Extra {
    /// A buffer's other values.
    rest: VecDeque<Ticket>,
    pub(crate) function: Option<Box<dyn Function>>,
    /// An automaton's inputs at which nothing more can arrive, as a bit mask.
    pub(crate) ended: u64,
    /// The operations that wait for a port to disconnect.
    pub(crate) watchers: Queue,
    /// Values that cancelled receives gave back to a port, each with its turn.
    pub(crate) returns: VecDeque<(u64, Ticket)>,
    /// The short cut at a port.
    pub(crate) lane: Option<Arc<dyn Pump>>,
}

/// Is told of each step, under the lock.
pub(crate) trait Observer: Send {
    /// The step that is firing completes an operation at this port.
    fn port(&mut self, port: PartId);
    /// It has fired. Returns whether to go on observing.
    fn step(&mut self) -> bool;
}

/// The present state of a connector. What every operation writes comes first, next to the lock.
#[derive(Default)]
#[repr(C)]
pub struct State {
    /// The list of parts whose change may have enabled a step: 0 if empty, else 1 + its first.
    dirty: u32,
    deliveries: u64,
    pub(crate) operations: Operations,
    pub(crate) slots: Vec<Slot>,
    pub(crate) extras: Vec<Extra>,
    pub(crate) values: Values,
    /// Once the connector has begun to end: each part that changed, with its slot as it was.
    pub(crate) journal: Option<Vec<(PartId, Slot)>>,
    pub(crate) observer: Option<Box<dyn Observer>>,
    pub(crate) loans: Loans,
    /// Waiters to wake once the lock is released.
    pub(crate) wakes: Vec<Waiter>,
    /// Functions to drop then.
    pub(crate) junk: Vec<Box<dyn Function>>,
    /// A panic to resume then.
    pub(crate) panic: Option<Box<dyn Any + Send>>,
}

impl State {
    /// Whether an operation waits at a port, or a buffer holds a value.
    #[inline]
    pub fn has(&self, part: u32) -> bool {
        self.slots[part as usize].satisfies(Condition::HasValue)
    }

    /// Whether a buffer has room.
    #[inline]
    pub fn has_room(&self, part: u32) -> bool {
        self.slots[part as usize].satisfies(Condition::HasRoom)
    }

    /// Whether a part is in this state.
    #[inline]
    pub fn is_in(&self, part: u32, state: u32) -> bool {
        self.slots[part as usize].satisfies(Condition::State(state))
    }

    /// The state that a region is in, or how many values a buffer holds.
    #[inline]
    pub fn level(&self, part: u32) -> u32 {
        self.slots[part as usize].level
    }

    /// Whether nothing more can arrive at these inputs of an automaton.
    #[inline]
    pub fn has_ended(&self, part: u32, inputs: u64) -> bool {
        inputs & !self.extras[part as usize].ended == 0
    }

    /// The value of the first send at a port.
    #[inline]
    pub fn offered(&self, port: u32) -> Ticket {
        self.operations[self.first(port)].value.expect("a waiting send has a value")
    }

    /// A buffer's first value, which stays there.
    #[inline]
    pub fn front(&self, buffer: u32) -> Ticket {
        self.slots[buffer as usize].front
    }

    /// Takes a buffer's first value.
    #[inline]
    pub fn pop(&mut self, buffer: u32) -> Ticket {
        let slot = self.change(PartId(buffer));
        let value = slot.front;
        slot.level -= 1;
        if slot.level > 0 {
            let next = self.extras[buffer as usize].rest.pop_front();
            self.slots[buffer as usize].front = next.expect("the level counts the values");
        }
        value
    }

    /// Puts a value at the back of a buffer. A full one loses its first.
    #[inline]
    pub fn push(&mut self, buffer: u32, value: Ticket) {
        let slot = self.change(PartId(buffer));
        if slot.level == 0 {
            (slot.level, slot.front) = (1, value);
        } else {
            self.push_behind(buffer, value);
        }
    }

    #[inline(never)]
    fn push_behind(&mut self, buffer: u32, value: Ticket) {
        self.extras[buffer as usize].rest.push_back(value);
        self.slots[buffer as usize].level += 1;
        if self.slots[buffer as usize].level > self.slots[buffer as usize].capacity {
            let oldest = self.pop(buffer);
            self.discard(oldest);
        }
    }

    /// Makes a `()`.
    #[inline]
    pub fn unit(&mut self) -> Ticket {
        self.values.put(())
    }

    /// Clones a value.
    #[inline]
    pub fn copy(&mut self, value: Ticket) -> Ticket {
        self.values.copy(value)
    }

    /// Drops a value.
    #[inline]
    pub fn discard(&mut self, value: Ticket) {
        self.values.discard(value);
    }

    /// Runs the code of a part's transition.
    #[inline]
    pub fn call(&mut self, part: u32, alternative: u32, args: &[Ticket], results: &mut [Ticket]) {
        let function =
            self.extras[part as usize].function.as_mut().expect("the part has a function");
        function.call(&mut self.values, alternative, args, results);
    }

    /// Puts a part in a state. That may be the one that it is in, if only its cells changed.
    #[inline]
    pub fn enter(&mut self, part: u32, state: u32) {
        self.change(PartId(part)).level = state;
    }

    /// Completes the first send at a port.
    #[inline]
    pub fn accept(&mut self, port: u32) {
        self.observe(port);
        self.complete_first(PartId(port), 0, None);
    }

    /// Completes the first receive at a port.
    #[inline]
    pub fn deliver(&mut self, port: u32, value: Ticket) {
        self.observe(port);
        self.deliveries += 1;
        self.complete_first(PartId(port), self.deliveries, Some(value));
    }

    /// Notes that a step has changed a part, which may enable another step.
    #[inline]
    pub fn changed(&mut self, part: u32) {
        self.touch(PartId(part));
    }

    /// Notes that a step has served a port, where the next operation may be waiting.
    #[inline]
    pub fn served(&mut self, port: u32) {
        if self.has(port) {
            self.touch(PartId(port));
        }
    }

    /// Completes the first operation at a port, and leaves it with `value`.
    #[inline]
    pub(crate) fn complete_first(&mut self, port: PartId, turn: u64, value: Option<Ticket>) {
        let slot = &mut self.slots[port.index()];
        slot.level -= 1;
        let (id, operation) = self.operations.pop(&mut slot.queue);
        (operation.status, operation.turn, operation.value) = (Status::Done, turn, value);
        if operation.waiter.is_some() {
            self.tell(id);
        }
    }

    /// The earliest value that a cancelled receive gave back to a port, with its turn.
    #[inline]
    pub(crate) fn take_returned(&mut self, port: PartId) -> Option<(u64, Ticket)> {
        let slot = &mut self.slots[port.index()];
        if !slot.has_returns {
            return None;
        }
        let returns = &mut self.extras[port.index()].returns;
        slot.has_returns = returns.len() > 1;
        returns.pop_front()
    }

    /// Makes room for so many parts.
    pub(crate) fn grow(&mut self, parts: usize) {
        self.slots.resize_with(parts, Slot::default);
        self.extras.resize_with(parts, Extra::default);
    }

    #[inline]
    fn observe(&mut self, port: u32) {
        if let Some(observer) = &mut self.observer {
            observer.port(PartId(port));
        }
    }

    #[inline]
    pub(crate) fn first(&self, port: u32) -> OpId {
        self.slots[port as usize].queue.first().expect("an operation waits at the port")
    }

    #[inline]
    pub(crate) fn enqueue(&mut self, port: PartId, id: OpId) {
        let slot = &mut self.slots[port.index()];
        self.operations.enqueue(&mut slot.queue, id);
        slot.level += 1;
        if slot.level == 1 {
            self.touch(port);
        }
    }

    #[inline]
    pub(crate) fn unqueue(&mut self, port: PartId, id: OpId) {
        let slot = &mut self.slots[port.index()];
        self.operations.dequeue(&mut slot.queue, id);
        slot.level -= 1;
        if slot.level > 0 {
            self.touch(port);
        }
    }

    /// Ends an operation that is in no queue any more, and tells its waiter.
    #[inline]
    pub(crate) fn end(&mut self, id: OpId, status: Status) {
        self.operations[id].status = status;
        if self.operations[id].waiter.is_some() {
            self.tell(id);
        }
    }

    fn tell(&mut self, id: OpId) {
        let operation = &mut self.operations[id];
        let Some(waiter) = operation.waiter.take() else { return };
        if let Waiter::Thread(signal) = &waiter {
            let is_sent = operation.status == Status::Done && operation.value.is_none();
            if is_sent {
                self.operations.remove(id);
            }
            if !signal.tell(if is_sent { News::Sent } else { News::Ended }) {
                return;
            }
        }
        self.wakes.push(waiter);
    }

    /// Fails one operation that waits at a port.
    pub(crate) fn refuse(&mut self, port: PartId, id: OpId) {
        self.unqueue(port, id);
        self.end(id, Status::Disconnected);
    }

    /// Fails every operation on a port, now and from now on.
    pub(crate) fn disconnect(&mut self, port: PartId) {
        self.slots[port.index()].is_dead = true;
        while let Some(id) = self.slots[port.index()].queue.first() {
            match self.operations[id].value {
                // An impure guard held on to the value, so it cannot be handed back.
                Some(value) if !self.values.contains(value) => self.accept(port.0),
                _ => self.refuse(port, id),
            }
        }
        while let Some(id) = self.extras[port.index()].watchers.first() {
            self.operations.dequeue(&mut self.extras[port.index()].watchers, id);
            self.end(id, Status::Disconnected);
        }
    }

    /// The slot of a part that is about to change.
    #[inline]
    pub(crate) fn change(&mut self, part: PartId) -> &mut Slot {
        if self.journal.is_some() {
            self.record(part);
        }
        &mut self.slots[part.index()]
    }

    #[inline(never)]
    fn record(&mut self, part: PartId) {
        if let Some(journal) = &mut self.journal {
            journal.push((part, self.slots[part.index()].clone()));
        }
    }

    /// Notes that a step with this part may have become enabled.
    #[inline]
    pub(crate) fn touch(&mut self, part: PartId) {
        let slot = &mut self.slots[part.index()];
        if slot.link == 0 && !slot.has_lane {
            slot.link = 1 + std::mem::replace(&mut self.dirty, 1 + part.0);
        }
    }

    /// Takes one of the parts that [`touch`](Self::touch) noted.
    #[inline]
    pub(crate) fn next_dirty(&mut self) -> Option<PartId> {
        let part = PartId(self.dirty.checked_sub(1)?);
        self.dirty = std::mem::take(&mut self.slots[part.index()].link) - 1;
        Some(part)
    }

    /// Lets the lane at a port catch up with its operations.
    pub(crate) fn pump(&mut self, port: PartId) {
        if let Some(lane) = self.extras[port.index()].lane.take() {
            lane.pump(self);
            self.extras[port.index()].lane = Some(lane);
        }
    }

    /// Ends the lane at a port, if it has one.
    pub(crate) fn retire_lane(&mut self, port: PartId) {
        if let Some(lane) = self.extras[port.index()].lane.take() {
            lane.retire(self);
        }
    }

    /// Whether anything is put off until the lock is released.
    #[inline]
    pub(crate) fn has_chores(&self) -> bool {
        !self.wakes.is_empty() || self.has_remains()
    }

    /// Whether any of that is not a waiter to wake.
    #[inline]
    pub(crate) fn has_remains(&self) -> bool {
        !self.values.trash.is_empty() || !self.junk.is_empty() || self.panic.is_some()
    }
}

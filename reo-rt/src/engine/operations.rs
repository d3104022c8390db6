//! The sends and receives that are under way, and the queues in which they wait.

use std::ops::{Index, IndexMut};

use super::wait::Waiter;
use crate::values::Ticket;

/// Names an operation from when it is posted until it is collected.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct OpId(u32);

const NONE: u32 = u32::MAX;

fn some(id: u32) -> Option<OpId> {
    (id != NONE).then_some(OpId(id))
}

/// How far an operation has got.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Status {
    Waiting,
    Done,
    Disconnected,
}

/// It has a cache line to itself, since it passes between two threads.
#[repr(align(64))]
pub(crate) struct Operation {
    pub(crate) status: Status,
    /// The value that is not yet sent, or already received.
    pub(crate) value: Option<Ticket>,
    pub(crate) waiter: Option<Waiter>,
    /// When it received its value, so that values which are given back keep their order.
    pub(crate) turn: u64,
    previous: u32,
    next: u32,
}

/// A first-come, first-served list of operations.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Queue {
    first: u32,
    last: u32,
}

impl Default for Queue {
    fn default() -> Self {
        Self { first: NONE, last: NONE }
    }
}

impl Queue {
    #[inline]
    pub(crate) fn first(self) -> Option<OpId> {
        some(self.first)
    }
}

/// A slab of operations. It allocates only when more are under way than ever before.
#[derive(Default)]
#[repr(C)]
pub(crate) struct Operations {
    /// The next free slot, or the number of slots.
    free: u32,
    slots: Vec<Operation>,
}

impl Operations {
    #[inline]
    pub(crate) fn insert(&mut self, value: Option<Ticket>) -> OpId {
        let id = self.free;
        if let Some(slot) = self.slots.get_mut(id as usize) {
            self.free = slot.next;
            (slot.status, slot.value) = (Status::Waiting, value);
        } else {
            self.free += 1;
            self.slots.push(Operation {
                status: Status::Waiting,
                value,
                waiter: None,
                turn: 0,
                previous: NONE,
                next: NONE,
            });
        }
        OpId(id)
    }

    /// Frees an operation that is in no queue and has no waiter, and gives its value.
    #[inline]
    pub(crate) fn remove(&mut self, id: OpId) -> Option<Ticket> {
        self[id].next = std::mem::replace(&mut self.free, id.0);
        self[id].value.take()
    }

    #[inline]
    pub(crate) fn enqueue(&mut self, queue: &mut Queue, id: OpId) {
        (self[id].previous, self[id].next) = (queue.last, NONE);
        match some(queue.last) {
            Some(last) => self[last].next = id.0,
            None => queue.first = id.0,
        }
        queue.last = id.0;
    }

    /// Takes the first operation out of a queue that has one.
    #[inline]
    pub(crate) fn pop(&mut self, queue: &mut Queue) -> (OpId, &mut Operation) {
        let id = OpId(queue.first);
        if queue.first == queue.last {
            *queue = Queue::default();
        } else {
            self.dequeue(queue, id);
        }
        (id, &mut self[id])
    }

    #[inline(never)]
    pub(crate) fn dequeue(&mut self, queue: &mut Queue, id: OpId) {
        let Operation { previous, next, .. } = self[id];
        match some(previous) {
            Some(previous) => self[previous].next = next,
            None => queue.first = next,
        }
        match some(next) {
            Some(next) => self[next].previous = previous,
            None => queue.last = previous,
        }
    }

    /// The operation behind this one in its queue.
    pub(crate) fn next(&self, id: OpId) -> Option<OpId> {
        some(self[id].next)
    }

    /// The values that operations hold.
    pub(crate) fn values(&self) -> impl Iterator<Item = Ticket> {
        self.slots.iter().filter_map(|operation| operation.value)
    }
}

impl Index<OpId> for Operations {
    type Output = Operation;

    #[inline]
    fn index(&self, id: OpId) -> &Operation {
        &self.slots[id.0 as usize]
    }
}

impl IndexMut<OpId> for Operations {
    #[inline]
    fn index_mut(&mut self, id: OpId) -> &mut Operation {
        &mut self.slots[id.0 as usize]
    }
}

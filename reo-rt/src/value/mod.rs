//! Where values are kept: in [`Slot`]s while a step moves them, and in rings while they queue.

mod cloners;
mod ring;
mod slot;
mod spread;

use std::any::Any;
use std::ops::{Index, IndexMut};
use std::sync::Arc;

pub use reo_automata::code::SlotId;

use crate::time::Timer;

pub(crate) use cloners::Cloners;
pub use cloners::{Copier, Outlet};
pub(crate) use ring::{Consumer, Producer, ring};
pub use slot::{Moving, Slot};
pub(crate) use spread::{Back, Buffers, Spreader};

/// The typed code of a part: a user's closure or automaton, or the packing done by `zip`.
pub trait Function: Any + Send {
    /// Runs a guard's test on the inputs that it sees. `closed` has a bit for each input at which
    /// nothing more can arrive.
    fn choose(&mut self, _values: &mut Values, _test: u32, _closed: u64, _args: &[SlotId]) -> u32 {
        unreachable!("the part has no guard")
    }

    /// Runs the code of a transition, and fills in `results`.
    fn call(&mut self, _: &mut Values, _alternative: u32, _args: &[SlotId], _results: &[SlotId]) {
        unreachable!("the part has no function")
    }

    /// That of an automaton with timed steps.
    fn timer(&mut self) -> Option<&mut Timer> {
        None
    }

    /// Takes back a call that was made for a guard to look at, and tells whether it could.
    fn undo(&mut self, values: &mut Values, _args: &[SlotId], results: &[SlotId]) -> bool {
        results.iter().for_each(|&result| values.discard(result));
        true
    }
}

/// What is to be dropped once no lock is held, since that runs users' code.
pub(crate) enum Junk {
    Value(Slot),
    Queue(Consumer),
    Function(Box<dyn Function>),
}

/// The slots of one region.
#[derive(Default)]
pub struct Values {
    pub(crate) slots: Vec<Slot>,
    pub(crate) trash: Vec<Junk>,
    pub(crate) cloners: Option<Arc<Cloners>>,
    /// Makes copies in place of [`Cloners::copy`].
    pub(crate) copier: Option<fn(&Cloners, &mut Slot, &mut Slot)>,
    /// Whether calls are being made for a guard, and will be undone.
    pub(crate) is_lending: bool,
}

impl Values {
    /// Stores a value.
    #[inline]
    pub fn put<T: Send + 'static>(&mut self, slot: SlotId, value: T) {
        self[slot].put(Moving::new(value));
    }

    /// Looks at a value.
    #[inline]
    pub fn get<T: 'static>(&self, slot: SlotId) -> &T {
        self[slot].get()
    }

    /// Takes a value out.
    #[inline]
    pub fn take<T: 'static>(&mut self, slot: SlotId) -> T {
        self[slot].take().into_inner()
    }

    #[inline]
    fn pair(slots: &mut [Slot], first: SlotId, second: SlotId) -> [&mut Slot; 2] {
        slots.get_disjoint_mut([first.0 as usize, second.0 as usize]).expect("they are two slots")
    }

    #[inline]
    pub(crate) fn shift(&mut self, from: SlotId, to: SlotId) {
        let [from, to] = Self::pair(&mut self.slots, from, to);
        from.move_to(to);
    }

    #[inline]
    pub(crate) fn copy(&mut self, from: SlotId, to: SlotId) {
        static NONE: Cloners = Cloners::NONE;
        let [from, to] = Self::pair(&mut self.slots, from, to);
        let cloners = self.cloners.as_deref().unwrap_or(&NONE);
        match self.copier {
            None => cloners.copy(from, to),
            Some(copier) => copier(cloners, from, to),
        }
    }

    /// The typed code that clones a slot's value into buffers, if there is any.
    #[inline]
    pub(crate) fn spreader(&self, from: SlotId) -> Option<Spreader> {
        self.cloners.as_ref().filter(|_| self.copier.is_none())?.spreader(&self[from])
    }

    /// Drops a slot's value, if any: now if that runs no code, else once no lock is held.
    #[inline(always)]
    pub(crate) fn discard(&mut self, slot: SlotId) {
        if !self[slot].clear_quietly() {
            self.put_in_trash(slot);
        }
    }

    #[inline(never)]
    fn put_in_trash(&mut self, slot: SlotId) {
        let value = self[slot].split_off();
        self.trash.push(Junk::Value(value));
    }
}

impl Index<SlotId> for Values {
    type Output = Slot;

    #[inline]
    fn index(&self, slot: SlotId) -> &Slot {
        &self.slots[slot.0 as usize]
    }
}

impl IndexMut<SlotId> for Values {
    #[inline]
    fn index_mut(&mut self, slot: SlotId) -> &mut Slot {
        &mut self.slots[slot.0 as usize]
    }
}

/// The caller's side of an operation: where a value to send comes from, and where one that is
/// received or refused goes.
pub(crate) trait Hand {
    /// Puts the value to send, if this is a send, into an empty slot.
    fn give(&mut self, slot: &mut Slot);

    /// Empties a slot that holds a value.
    fn receive(&mut self, slot: &mut Slot);

    /// How many values it has left to send, or has room to receive.
    #[cfg_attr(not(feature = "remote"), expect(dead_code, reason = "only a far port asks"))]
    fn operations(&self) -> usize {
        1
    }
}

/// A [`Hand`] whose type is known.
pub(crate) trait Carrier {
    type Value: Send + 'static;

    /// The next value to send.
    fn unload(&mut self) -> Option<Self::Value>;

    /// Takes a value that has been received, or takes back one that has not been sent.
    fn load(&mut self, value: Self::Value);

    /// Whether another operation follows the one that has just succeeded.
    fn has_more(&self) -> bool;

    /// See [`Hand::operations`].
    fn operations(&self) -> usize {
        1
    }
}

impl<C: Carrier> Hand for C {
    #[inline]
    fn give(&mut self, slot: &mut Slot) {
        if let Some(value) = self.unload() {
            slot.put(Moving::new(value));
        }
    }

    #[inline]
    fn receive(&mut self, slot: &mut Slot) {
        self.load(slot.take().into_inner());
    }

    fn operations(&self) -> usize {
        Carrier::operations(self)
    }
}

impl<T: Send + 'static> Carrier for Option<T> {
    type Value = T;

    #[inline]
    fn unload(&mut self) -> Option<T> {
        self.take()
    }

    #[inline]
    fn load(&mut self, value: T) {
        *self = Some(value);
    }

    #[inline]
    fn has_more(&self) -> bool {
        false
    }
}

impl Hand for Slot {
    fn give(&mut self, slot: &mut Slot) {
        self.move_to(slot);
    }

    fn receive(&mut self, slot: &mut Slot) {
        slot.move_to(self);
    }
}

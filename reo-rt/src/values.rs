//! The values inside a connector, one slab for each type.
//!
//! A value stays in its slot from `send` to `recv`, and steps move only its [`Ticket`]. So the
//! scheduler has no type parameters, and parts from any crate can share it.

use std::any::{Any, TypeId, type_name};
use std::mem;
use std::num::NonZeroU64;

/// Names a value inside a connector: a slab, and a slot in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Ticket(NonZeroU64);

impl Ticket {
    /// Stands for every `()`, which needs no slot. It also fills places that hold no value yet.
    pub const NONE: Self = Self(NonZeroU64::MAX);

    #[inline]
    fn new(store: usize, slot: u32) -> Self {
        Self(NonZeroU64::MIN | (u64::from(slot) << 32 | (store as u64) << 1))
    }

    #[inline]
    fn store(self) -> usize {
        (self.0.get() as u32 >> 1) as usize
    }

    #[inline]
    fn slot(self) -> u32 {
        (self.0.get() >> 32) as u32
    }
}

impl Default for Ticket {
    fn default() -> Self {
        Self::NONE
    }
}

/// `()`, if that is what `T` is. The compiler knows, so asking costs nothing.
#[inline]
fn as_unit<T: 'static>() -> Option<&'static T> {
    (&() as &dyn Any).downcast_ref()
}

/// Has the values locked, and can let go of them.
pub(crate) trait Holder {
    fn values(&mut self) -> &mut Values;
    /// Releases the lock, perhaps after taking out more values.
    fn proceed(&mut self);
}

/// Takes a value out, lets go of the lock, and only then drops it.
type DropUnlocked = fn(&mut dyn Holder, Ticket);

enum Slot<T> {
    Full(T),
    /// A guard has its value, and will give it back.
    Lent,
    /// Its value is at another site, and comes only if it is read.
    #[cfg(feature = "remote")]
    Away,
    /// Holds the next free slot, or the number of slots.
    Free(u32),
}

struct Slab<T> {
    slots: Vec<Slot<T>>,
    free: u32,
}

impl<T> Slab<T> {
    #[inline]
    fn insert(&mut self, content: Slot<T>) -> u32 {
        let at = self.free;
        if let Some(slot) = self.slots.get_mut(at as usize) {
            let Slot::Free(next) = *slot else { unreachable!("the free list holds a used slot") };
            self.free = next;
            *slot = content;
        } else {
            self.free = at.checked_add(1).expect("a connector holds at most 2^32 values of a type");
            self.slots.push(content);
        }
        at
    }

    #[inline]
    fn get(&self, at: u32) -> &T {
        match &self.slots[at as usize] {
            Slot::Full(value) => value,
            _ => unreachable!("a ticket outlived its value"),
        }
    }

    #[inline]
    fn vacate(&mut self, at: u32, is_loan: bool) -> Slot<T> {
        let vacant =
            if is_loan { Slot::Lent } else { Slot::Free(mem::replace(&mut self.free, at)) };
        mem::replace(&mut self.slots[at as usize], vacant)
    }

    #[inline]
    fn remove(&mut self, at: u32, is_loan: bool) -> T {
        match self.vacate(at, is_loan) {
            Slot::Full(value) => value,
            _ => unreachable!("a ticket outlived its value"),
        }
    }
}

/// What can be done with a slab without knowing its type.
trait Store: Any + Send {
    fn copy(&mut self, slot: u32, cloners: &[Box<dyn Any + Send>]) -> u32;
    fn delete(&mut self, slot: u32);
    fn take_boxed(&mut self, slot: u32) -> Box<dyn Send>;
    fn is_used(&self, slot: u32) -> bool;
    #[cfg(feature = "remote")]
    fn is_away(&self, slot: u32) -> bool;
    fn slots(&self) -> u32;
}

impl<T: Send + 'static> Store for Slab<T> {
    fn copy(&mut self, slot: u32, cloners: &[Box<dyn Any + Send>]) -> u32 {
        #[cfg(feature = "remote")]
        if self.is_away(slot) {
            return self.insert(Slot::Away);
        }
        let Some(clone) = cloners.iter().find_map(|cloner| cloner.downcast_ref::<fn(&T) -> T>())
        else {
            panic!(
                "with these arguments the connector must copy a `{}`; give its definition a `Clone` bound for that type",
                type_name::<T>()
            );
        };
        self.insert(Slot::Full(clone(self.get(slot))))
    }

    fn delete(&mut self, slot: u32) {
        assert!(self.is_used(slot), "a ticket outlived its value");
        self.vacate(slot, false);
    }

    fn take_boxed(&mut self, slot: u32) -> Box<dyn Send> {
        Box::new(self.remove(slot, false))
    }

    fn is_used(&self, slot: u32) -> bool {
        !matches!(self.slots[slot as usize], Slot::Lent | Slot::Free(_))
    }

    #[cfg(feature = "remote")]
    fn is_away(&self, slot: u32) -> bool {
        matches!(self.slots[slot as usize], Slot::Away)
    }

    fn slots(&self) -> u32 {
        self.slots.len() as u32
    }
}

struct Entry {
    id: TypeId,
    size: usize,
    store: Box<dyn Store>,
    /// `None` if dropping the type runs no code.
    drop_unlocked: Option<DropUnlocked>,
}

/// All values inside one connector.
#[derive(Default)]
pub struct Values {
    stores: Vec<Entry>,
    /// `Clone::clone` of each type that the wiring may copy.
    cloners: Vec<Box<dyn Any + Send>>,
    /// Values to drop once the lock is released.
    pub(crate) trash: Vec<Ticket>,
    /// While set, `take` keeps the slot for `restore`.
    pub(crate) is_lending: bool,
    #[cfg(feature = "remote")]
    pub(crate) tags: crate::remote::Tags,
}

impl Values {
    /// Stores a value.
    #[inline]
    pub fn put<T: Send + 'static>(&mut self, value: T) -> Ticket {
        self.insert(Slot::Full(value))
    }

    /// Gives a ticket to a value that is at another site.
    #[cfg(feature = "remote")]
    pub(crate) fn reserve<T: Send + 'static>(&mut self) -> Ticket {
        self.insert::<T>(Slot::Away)
    }

    #[inline]
    fn insert<T: Send + 'static>(&mut self, content: Slot<T>) -> Ticket {
        if as_unit::<T>().is_some() {
            return Ticket::NONE;
        }
        let known = self.stores.iter().position(|entry| entry.id == TypeId::of::<T>());
        let store = known.unwrap_or_else(|| self.add_store::<T>());
        Ticket::new(store, self.slab::<T>(store).insert(content))
    }

    /// Looks at a value.
    #[inline]
    pub fn get<T: 'static>(&self, ticket: Ticket) -> &T {
        if let Some(unit) = as_unit() {
            return unit;
        }
        let store: &dyn Any = &*self.stores[ticket.store()].store;
        store.downcast_ref::<Slab<T>>().expect("arrows join equal types").get(ticket.slot())
    }

    /// Takes a value out.
    #[inline]
    pub fn take<T: 'static>(&mut self, ticket: Ticket) -> T {
        if let Some(unit) = (&mut Some(()) as &mut dyn Any).downcast_mut().and_then(Option::take) {
            return unit;
        }
        let is_loan = self.is_lending;
        #[cfg(feature = "remote")]
        if !is_loan {
            self.tags.removed(ticket);
        }
        self.slab(ticket.store()).remove(ticket.slot(), is_loan)
    }

    /// Gives back a value that was taken while lending, or fills in one that was away.
    pub(crate) fn restore<T: 'static>(&mut self, ticket: Ticket, value: T) {
        if ticket != Ticket::NONE {
            self.slab(ticket.store()).slots[ticket.slot() as usize] = Slot::Full(value);
        }
    }

    pub(crate) fn allow_copies<T: Clone + 'static>(&mut self) {
        if !self.cloners.iter().any(|cloner| cloner.is::<fn(&T) -> T>()) {
            self.cloners.push(Box::new(T::clone as fn(&T) -> T));
        }
    }

    #[inline]
    pub(crate) fn copy(&mut self, ticket: Ticket) -> Ticket {
        if ticket == Ticket::NONE {
            return ticket;
        }
        let slot = self.stores[ticket.store()].store.copy(ticket.slot(), &self.cloners);
        let copy = Ticket::new(ticket.store(), slot);
        #[cfg(feature = "remote")]
        self.tags.copied(ticket, copy);
        copy
    }

    /// Drops a value: now if that runs no code, else once the lock is released.
    #[inline]
    pub(crate) fn discard(&mut self, ticket: Ticket) {
        if ticket == Ticket::NONE {
            return;
        }
        match self.stores[ticket.store()].drop_unlocked {
            #[cfg(feature = "remote")]
            Some(_) if self.is_away(ticket) => self.delete(ticket),
            Some(_) => self.trash.push(ticket),
            None => self.delete(ticket),
        }
    }

    /// Drops a value here and now.
    #[inline]
    pub(crate) fn delete(&mut self, ticket: Ticket) {
        #[cfg(feature = "remote")]
        self.tags.removed(ticket);
        self.stores[ticket.store()].store.delete(ticket.slot());
    }

    /// Empties the trash into boxes.
    pub(crate) fn box_trash(&mut self) -> Vec<Box<dyn Send>> {
        #[cfg(feature = "remote")]
        self.trash.iter().for_each(|&ticket| self.tags.removed(ticket));
        let take = |ticket: Ticket| self.stores[ticket.store()].store.take_boxed(ticket.slot());
        self.trash.drain(..).map(take).collect()
    }

    pub(crate) fn size_of(&self, ticket: Ticket) -> usize {
        self.stores[ticket.store()].size
    }

    /// Drops a value from the trash, after making `holder` release the lock.
    pub(crate) fn drop_unlocked(holder: &mut dyn Holder, ticket: Ticket) {
        let drop = holder.values().stores[ticket.store()].drop_unlocked;
        drop.expect("only values that run code when dropped are put off")(holder, ticket);
    }

    #[cfg(feature = "remote")]
    pub(crate) fn is<T: 'static>(&self, ticket: Ticket) -> bool {
        self.stores.get(ticket.store()).map_or(TypeId::of::<()>(), |entry| entry.id)
            == TypeId::of::<T>()
    }

    #[cfg(feature = "remote")]
    #[inline]
    pub(crate) fn is_away(&self, ticket: Ticket) -> bool {
        self.tags.is_hosted()
            && ticket != Ticket::NONE
            && self.stores[ticket.store()].store.is_away(ticket.slot())
    }

    pub(crate) fn contains(&self, ticket: Ticket) -> bool {
        ticket == Ticket::NONE || self.stores[ticket.store()].store.is_used(ticket.slot())
    }

    /// Discards every value but these.
    pub(crate) fn discard_all_but(&mut self, mut kept: Vec<Ticket>) {
        kept.extend(&self.trash);
        kept.sort_unstable();
        for store in 0..self.stores.len() {
            for slot in 0..self.stores[store].store.slots() {
                let ticket = Ticket::new(store, slot);
                if self.contains(ticket) && kept.binary_search(&ticket).is_err() {
                    self.discard(ticket);
                }
            }
        }
    }

    #[inline]
    fn slab<T: 'static>(&mut self, store: usize) -> &mut Slab<T> {
        let store: &mut dyn Any = &mut *self.stores[store].store;
        store.downcast_mut().expect("arrows join equal types")
    }

    #[cold]
    fn add_store<T: Send + 'static>(&mut self) -> usize {
        let drop_unlocked: DropUnlocked = |holder, ticket| {
            let _value: T = holder.values().take(ticket);
            holder.proceed();
        };
        self.stores.push(Entry {
            id: TypeId::of::<T>(),
            size: size_of::<T>(),
            store: Box::new(Slab::<T> { slots: Vec::new(), free: 0 }),
            drop_unlocked: mem::needs_drop::<T>().then_some(drop_unlocked),
        });
        self.stores.len() - 1
    }
}

/// The typed code of a part: a user's closure or automaton, or the packing done by `zip`.
pub trait Function: Send {
    /// Runs a guard's test on the inputs that it sees. `closed` has a bit for each input at which
    /// nothing more can arrive.
    fn choose(&mut self, _values: &mut Values, _test: u32, _closed: u64, _args: &[Ticket]) -> u32 {
        unreachable!("the part has no guard")
    }

    /// Runs the code of a transition, and fills in `results`.
    fn call(
        &mut self,
        _values: &mut Values,
        _alternative: u32,
        _args: &[Ticket],
        _results: &mut [Ticket],
    ) {
        unreachable!("the part has no function")
    }

    /// Takes back a call that was made for a guard to look at, and tells whether it could.
    fn undo(&mut self, values: &mut Values, _args: &[Ticket], results: &[Ticket]) -> bool {
        results.iter().for_each(|&result| values.discard(result));
        true
    }
}

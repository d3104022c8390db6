//! A queue with one producer and one consumer, who need no lock in common.
//!
//! Its values lie side by side in a *block*, which is used round and round. When that is full the
//! producer goes on in a larger one, and the consumer frees each block that it leaves. So a ring takes
//! memory only as it fills, and gives it back as it drains. `rtrb` and `ringbuf` take all at once.

#![expect(unsafe_code, reason = "two threads use one block without a lock")]

use std::alloc::Layout;
use std::ptr;

use crossbeam_utils::CachePadded;

use super::slot::{Allocation, Descriptor, Moving, Slot};
use crate::sync::Arc;
use crate::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use crate::sync::atomic::{AtomicPtr, AtomicUsize};

/// In bytes: the first block; the size to which any ring in steady use grows, so that its producer
/// seldom asks how far the consumer is; and the largest block, which is what an empty ring may keep.
const FIRST_BLOCK: usize = 512;
const GOOD_BLOCK: usize = 2048;
const LARGEST_BLOCK: usize = 32 * 1024;

/// Positions count all values that have passed, and wrap around.
struct Shared {
    /// The values before this position can be read.
    written: CachePadded<AtomicUsize>,
    /// The places before this position can be written again.
    read: CachePadded<AtomicUsize>,
    /// The first block, until the consumer comes; the one that it was in, once it has gone.
    first: AtomicPtr<Block>,
}

struct Block {
    values: Allocation,
    descriptor: &'static Descriptor,
    /// Its number of places, which is a power of two, less one.
    mask: usize,
    /// The position of its first value.
    start: usize,
    next: AtomicPtr<Block>,
    /// Shows loom each access to a place.
    #[cfg(loom)]
    places: Vec<loom::cell::UnsafeCell<()>>,
}

impl Block {
    #[inline]
    fn place(&self, position: usize) -> *mut u8 {
        #[cfg(loom)]
        self.places[position & self.mask].with_mut(|_| ());
        let offset = (position & self.mask) * self.descriptor.layout.size();
        self.values.start.as_ptr().wrapping_add(offset)
    }
}

/// The writing end.
pub(crate) struct Producer {
    shared: Arc<Shared>,
    /// The last block, if any. The consumer frees only those that have a next.
    block: *const Block,
    written: usize,
    /// No further than the consumer.
    read: usize,
}

/// The reading end.
pub(crate) struct Consumer {
    shared: Arc<Shared>,
    cursor: Cursor,
    /// No further than the producer.
    written: usize,
}

/// Owns the values from a position on, and their blocks.
struct Cursor {
    block: *mut Block,
    position: usize,
}

// SAFETY: the values are `Send`, and each place belongs to one end at a time.
unsafe impl Send for Producer {}
// SAFETY: as above.
unsafe impl Send for Consumer {}

pub(crate) fn ring() -> (Producer, Consumer) {
    let [written, read] = [(); 2].map(|()| CachePadded::new(AtomicUsize::new(0)));
    let shared = Arc::new(Shared { written, read, first: AtomicPtr::new(ptr::null_mut()) });
    let producer = Producer { shared: shared.clone(), block: ptr::null(), written: 0, read: 0 };
    let cursor = Cursor { block: ptr::null_mut(), position: 0 };
    (producer, Consumer { shared, cursor, written: 0 })
}

impl Producer {
    /// How many values the consumer has yet to release.
    #[inline]
    pub(crate) fn refresh(&mut self) -> usize {
        self.read = self.shared.read.load(Acquire);
        self.written.wrapping_sub(self.read)
    }

    /// Adds a value. No block gets more places than it takes to hold `capacity` values.
    #[inline]
    pub(crate) fn push<T: 'static>(&mut self, value: Moving<T>, capacity: usize) {
        let place = self.next_place(Descriptor::of::<T>(), capacity);
        // SAFETY: the place is free, and is for a `T`.
        unsafe { place.cast::<Moving<T>>().write(value) }
        self.publish();
    }

    /// Adds the value of a slot.
    #[inline]
    pub(crate) fn push_from(&mut self, slot: &mut Slot, capacity: usize) {
        let (descriptor, value) = slot.vacate().expect("the slot holds a value");
        // SAFETY: the place is free, and is for this type.
        unsafe { descriptor.copy(value, self.next_place(descriptor, capacity)) }
        self.publish();
    }

    #[inline]
    fn publish(&mut self) {
        self.written = self.written.wrapping_add(1);
        self.shared.written.store(self.written, Release);
    }

    #[inline]
    fn next_place(&mut self, descriptor: &'static Descriptor, capacity: usize) -> *mut u8 {
        // SAFETY: the last block lives as long as the ring.
        match unsafe { self.block.as_ref() } {
            Some(block) if block.descriptor.id == descriptor.id && self.has_room(block) => {
                block.place(self.written)
            }
            _ => self.make_room(descriptor, capacity),
        }
    }

    #[inline]
    fn has_room(&self, block: &Block) -> bool {
        let since = |position| self.written.wrapping_sub(position);
        since(self.read) <= block.mask || since(block.start) <= block.mask
    }

    #[inline(never)]
    fn make_room(&mut self, descriptor: &'static Descriptor, capacity: usize) -> *mut u8 {
        let places = |bytes: usize| {
            let fitting = (bytes / descriptor.layout.size().max(1)).max(1);
            (1 << fitting.ilog2()).min(capacity.min(bytes).next_power_of_two())
        };
        self.refresh();
        // SAFETY: the last block lives as long as the ring.
        let last = unsafe { self.block.as_ref() };
        let len = match last.filter(|last| last.descriptor.id == descriptor.id) {
            Some(last) if last.mask + 1 >= places(GOOD_BLOCK) && self.has_room(last) => {
                return last.place(self.written);
            }
            Some(last) => places(LARGEST_BLOCK).min(2 * (last.mask + 1)),
            None => places(FIRST_BLOCK),
        };
        let (size, align) = (descriptor.layout.size(), descriptor.layout.align());
        let layout = Layout::from_size_align(len * size, align).expect("one value fits");
        let block = Box::into_raw(Box::new(Block {
            values: Allocation::new(layout),
            descriptor,
            mask: len - 1,
            start: self.written,
            next: AtomicPtr::new(ptr::null_mut()),
            #[cfg(loom)]
            places: (0..len).map(|_| loom::cell::UnsafeCell::new(())).collect(),
        }));
        // The consumer leaves the last block only for a value that is published after this.
        last.map_or(&self.shared.first, |last| &last.next).store(block, Release);
        self.block = block;
        // SAFETY: it is the last block now.
        unsafe { &*block }.place(self.written)
    }
}

impl Cursor {
    /// Gives up the next value, and tells where it is.
    ///
    /// # Safety
    ///
    /// That value has been published, in the ring of `shared`.
    #[inline]
    unsafe fn advance(&mut self, shared: &Shared) -> (&'static Descriptor, *const u8) {
        if self.block.is_null() {
            self.block = shared.first.load(Acquire);
        }
        // SAFETY: a value's block is linked before the value is published. Each block gets a value, so
        // the next one is in this block or is the first of the next, and then the producer has left
        // this one for good.
        unsafe {
            let next = (*self.block).next.load(Acquire);
            if next.as_ref().is_some_and(|next| next.start == self.position) {
                drop(Box::from_raw(std::mem::replace(&mut self.block, next)));
            }
            let place = (*self.block).place(self.position);
            self.position = self.position.wrapping_add(1);
            ((*self.block).descriptor, place)
        }
    }

    /// # Safety
    ///
    /// As for [`advance`](Self::advance).
    #[inline]
    unsafe fn pop_into(&mut self, shared: &Shared, slot: &mut Slot) {
        // SAFETY: the caller's, and `claim` gives room for the type.
        unsafe {
            let (descriptor, value) = self.advance(shared);
            descriptor.copy(value, slot.claim(descriptor));
        }
    }
}

impl Consumer {
    /// How many values can be popped.
    #[inline]
    pub(crate) fn refresh(&mut self) -> usize {
        self.written = self.shared.written.load(Acquire);
        self.written.wrapping_sub(self.cursor.position)
    }

    #[inline]
    fn expect_value(&mut self) {
        assert!(self.written != self.cursor.position || self.refresh() > 0, "the ring is empty");
    }

    /// Takes the first value. It counts as being in the ring until [`release`](Self::release).
    #[inline]
    pub(crate) fn pop<T: 'static>(&mut self) -> Moving<T> {
        self.expect_value();
        // SAFETY: there is a value, and its type is checked.
        unsafe {
            let (descriptor, value) = self.cursor.advance(&self.shared);
            assert!(descriptor.id == Descriptor::of::<T>().id, "arrows join equal types");
            value.cast::<Moving<T>>().read()
        }
    }

    /// The same, into an empty slot.
    #[inline]
    pub(crate) fn pop_into(&mut self, slot: &mut Slot) {
        self.expect_value();
        // SAFETY: there is a value.
        unsafe { self.cursor.pop_into(&self.shared, slot) }
    }

    /// Gives the places of the values that were popped back to the producer.
    #[inline]
    pub(crate) fn release(&mut self) {
        self.shared.read.store(self.cursor.position, Release);
    }
}

impl Drop for Consumer {
    fn drop(&mut self) {
        self.release();
        if !self.cursor.block.is_null() {
            self.shared.first.store(self.cursor.block, Relaxed);
        }
    }
}

impl Drop for Shared {
    fn drop(&mut self) {
        let (block, position) = (self.first.load(Relaxed), self.read.load(Relaxed));
        let mut cursor = Cursor { block, position };
        while cursor.position != self.written.load(Relaxed) {
            // SAFETY: there is a value, and both ends have gone.
            unsafe { cursor.pop_into(self, &mut Slot::empty()) }
        }
        if !cursor.block.is_null() {
            // SAFETY: each block gets a value, so this is the last.
            drop(unsafe { Box::from_raw(cursor.block) });
        }
    }
}

#[cfg(all(test, not(loom)))]
mod tests {
    use std::collections::VecDeque;

    use super::*;

    #[derive(Debug, PartialEq)]
    #[repr(align(256))]
    struct Large(Arc<usize>);

    #[test]
    fn values_of_any_type_come_out_in_order_or_are_dropped_with_the_ring() {
        for seed in 0..40 {
            let mut random = fastrand::Rng::with_seed(seed);
            let (mut producer, mut consumer) = ring();
            let (mut model, mut slot) = (VecDeque::new(), Slot::empty());
            let (capacity, pushing) = (random.usize(1..5000), random.u8(100..200));
            for number in 0..2000 {
                if random.u8(..) < pushing {
                    let (value, is_large) = (Arc::new(number), random.u8(..) < 4);
                    model.push_back((value.clone(), is_large));
                    match is_large {
                        true => producer.push_from(&mut Slot::of(Large(value)), capacity),
                        false => producer.push(Moving::new(value), capacity),
                    }
                } else if let Some((value, is_large)) = model.pop_front() {
                    if is_large {
                        consumer.pop_into(&mut slot);
                        assert_eq!(slot.split_off().take::<Large>().0, Large(value));
                    } else {
                        assert_eq!(consumer.pop::<Arc<usize>>().0, value);
                    }
                    consumer.release();
                }
            }
            assert_eq!((producer.refresh(), consumer.refresh()), (model.len(), model.len()));
            drop((consumer, producer));
            assert!(model.iter().all(|(value, _)| Arc::strong_count(value) == 1));
        }
    }
}

//! A queue with one producer and one consumer, who need no lock in common.
//!
//! Its values lie side by side in a *block*, which is used round and round. When that is full the
//! producer goes on in a larger one, and the consumer frees each block that it leaves. So a ring takes
//! memory only as it fills, and gives it back as it drains. `rtrb` and `ringbuf` take all at once.

#![expect(unsafe_code, reason = "two threads use one block without a lock")]

use std::alloc::Layout;
use std::cell::UnsafeCell;
use std::mem::MaybeUninit;
use std::ptr;

use crossbeam_utils::CachePadded;

use super::slot::{Allocation, Descriptor, Moving, Slot};
use crate::sync::Arc;
use crate::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use crate::sync::atomic::{AtomicPtr, AtomicUsize};

/// In bytes: the first block; the size to which any ring in steady use grows, so that its producer
/// seldom asks how far the consumer is; and the largest block, which is what an empty ring may keep.
const FIRST_BLOCK: usize = if cfg!(loom) { 4 } else { 512 };
const GOOD_BLOCK: usize = 4 * FIRST_BLOCK;
const LARGEST_BLOCK: usize = 32 * 1024;

/// Positions count all values that have passed, and wrap around.
struct Shared {
    front: CachePadded<Front>,
    /// The places before this position can be written again.
    read: CachePadded<AtomicUsize>,
    /// The first block, until the consumer comes; the one that it was in, once it has gone.
    first: AtomicPtr<Block>,
    /// With one place the ends can only take turns, which is fastest on one cache line.
    is_single: bool,
}

struct Front {
    /// The values before this position can be read.
    written: AtomicUsize,
    /// What a ring of one place uses for `Shared::read`, and for its first block.
    read: AtomicUsize,
    place: UnsafeCell<MaybeUninit<[u64; 4]>>,
}

// SAFETY: the values are `Send`, and each place belongs to one end at a time.
unsafe impl Sync for Front {}

impl Shared {
    #[inline]
    fn read(&self) -> &AtomicUsize {
        if self.is_single { &self.front.read } else { &self.read }
    }
}

struct Block {
    /// `None` for `Front::place`.
    values: Option<Allocation>,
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

/// One end's position, and all that it needs to go on within its block.
struct Cursor {
    position: usize,
    /// Up to here the places are in the block, and are this end's.
    limit: usize,
    /// The type of the block's values. A type may have several descriptors, and this is the last seen.
    descriptor: &'static Descriptor,
    values: *mut u8,
    mask: usize,
    /// Null before the first value.
    block: *mut Block,
}

// SAFETY: the values are `Send`, and each place belongs to one end at a time.
unsafe impl Send for Cursor {}

impl Cursor {
    fn at(position: usize) -> Self {
        let (descriptor, values, block) =
            (Descriptor::of::<()>(), ptr::null_mut(), ptr::null_mut());
        Self { position, limit: position, descriptor, values, mask: 0, block }
    }

    #[inline(always)]
    fn is_ready(&self, descriptor: &'static Descriptor) -> bool {
        self.position != self.limit && ptr::eq(self.descriptor, descriptor)
    }

    /// Goes past a place before the limit, and tells where that is.
    #[inline(always)]
    fn advance(&mut self, size: usize) -> *mut u8 {
        let index = self.position & self.mask;
        #[cfg(loom)]
        // SAFETY: with a place before the limit there is a block.
        unsafe { &*self.block }.places[index].with_mut(|_| ());
        self.position = self.position.wrapping_add(1);
        self.values.wrapping_add(index * size)
    }

    /// # Safety
    ///
    /// The block is one of the ring of `shared`, and the cursor may use it.
    unsafe fn enter(&mut self, shared: &Shared, block: *mut Block) {
        // SAFETY: the caller's.
        let Block { values, descriptor, mask, .. } = unsafe { &*block };
        self.values =
            values.as_ref().map_or(shared.front.place.get().cast(), |it| it.start.as_ptr());
        (self.block, self.descriptor, self.mask) = (block, descriptor, *mask);
    }

    /// For the one cursor that reads: moves the limit on, and frees a block that has been read to its end.
    #[inline(never)]
    fn seek(&mut self, shared: &Shared) {
        let available = shared.front.written.load(Acquire).wrapping_sub(self.position);
        assert!(available > 0, "the ring is empty");
        // SAFETY: a value's block is linked before the value is published. Each block gets a value, so
        // the next value is in this block or is the first of the next, and then the producer has left
        // this one for good.
        let in_block = unsafe {
            if self.block.is_null() {
                self.enter(shared, shared.first.load(Acquire));
            }
            loop {
                let next = (*self.block).next.load(Acquire);
                match next.as_ref().map(|next| next.start.wrapping_sub(self.position)) {
                    Some(0) => {
                        drop(Box::from_raw(self.block));
                        self.enter(shared, next);
                    }
                    left => break left.unwrap_or(available),
                }
            }
        };
        self.limit = self.position.wrapping_add(available.min(in_block));
    }

    #[inline]
    fn pop_into(&mut self, shared: &Shared, slot: &mut Slot) {
        if self.position == self.limit {
            self.seek(shared);
        }
        let (descriptor, room) = (self.descriptor, slot.claim(self.descriptor));
        // SAFETY: the place holds a value of that type, and `claim` has given room for one.
        unsafe { descriptor.copy(self.advance(descriptor.layout.size()), room) }
    }
}

/// The writing end. It is in the last block, which the consumer never frees.
#[repr(C)]
pub(crate) struct Producer {
    shared: Arc<Shared>,
    cursor: Cursor,
}

/// The reading end.
#[repr(C)]
pub(crate) struct Consumer {
    shared: Arc<Shared>,
    cursor: Cursor,
}

pub(crate) fn ring(is_single: bool) -> (Producer, Consumer) {
    let zero = || AtomicUsize::new(0);
    let front = Front { written: zero(), read: zero(), place: MaybeUninit::uninit().into() };
    let first = AtomicPtr::new(ptr::null_mut());
    let shared = Arc::new(Shared { front: front.into(), read: zero().into(), first, is_single });
    let producer = Producer { shared: shared.clone(), cursor: Cursor::at(0) };
    (producer, Consumer { shared, cursor: Cursor::at(0) })
}

impl Producer {
    /// How many values the consumer has yet to release.
    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.cursor.position.wrapping_sub(self.shared.read().load(Acquire))
    }

    /// Adds a value. No block gets more places than it takes to hold `capacity` values.
    #[inline(always)]
    pub(crate) fn push<T: 'static>(&mut self, value: Moving<T>, capacity: u32) {
        if !self.cursor.is_ready(Descriptor::of::<T>()) {
            self.make_room(Descriptor::of::<T>(), capacity as usize);
        }
        // SAFETY: the place is free, and is for a `T`.
        unsafe { self.cursor.advance(size_of::<T>()).cast::<Moving<T>>().write(value) }
        self.shared.front.written.store(self.cursor.position, Release);
    }

    /// Adds the value of a slot.
    #[inline]
    pub(crate) fn push_from(&mut self, slot: &mut Slot, capacity: u32) {
        let (descriptor, value) = slot.vacate().expect("the slot holds a value");
        if !self.cursor.is_ready(descriptor) {
            self.make_room(descriptor, capacity as usize);
        }
        // SAFETY: the place is free, and is for this type.
        unsafe { descriptor.copy(value, self.cursor.advance(descriptor.layout.size())) }
        self.shared.front.written.store(self.cursor.position, Release);
    }

    /// Makes the cursor ready for a value of this type.
    #[inline(never)]
    fn make_room(&mut self, descriptor: &'static Descriptor, capacity: usize) {
        let (size, align, position) =
            (descriptor.layout.size(), descriptor.layout.align(), self.cursor.position);
        // SAFETY: the last block lives as long as the ring.
        let last = unsafe { self.cursor.block.as_ref() };
        let fitting = last.filter(|last| last.descriptor.id == descriptor.id);
        if let Some(Block { mask, start, .. }) = fitting {
            let (len, used) = (mask + 1, self.len().min(position.wrapping_sub(*start)));
            if used < len && (len >= capacity || 2 * len * size.max(1) > GOOD_BLOCK) {
                self.cursor.limit = position.wrapping_add(len - used);
                self.cursor.descriptor = descriptor;
                return;
            }
        }
        let places = |bytes: usize| {
            let fitting = (bytes / size.max(1)).max(1);
            (1 << fitting.ilog2()).min(capacity.min(bytes).next_power_of_two())
        };
        let len =
            fitting.map_or(places(FIRST_BLOCK), |it| places(LARGEST_BLOCK).min(2 * (it.mask + 1)));
        let layout = Layout::from_size_align(len * size, align).expect("one value fits");
        let place = Layout::for_value(&self.shared.front.place);
        let is_in_front = self.shared.is_single
            && last.is_none()
            && layout.size() <= place.size()
            && align <= place.align();
        let block = Box::into_raw(Box::new(Block {
            values: (!is_in_front).then(|| Allocation::new(layout)),
            descriptor,
            mask: len - 1,
            start: position,
            next: AtomicPtr::new(ptr::null_mut()),
            #[cfg(loom)]
            places: (0..len).map(|_| loom::cell::UnsafeCell::new(())).collect(),
        }));
        // The consumer leaves the last block only for a value that is published after this.
        last.map_or(&self.shared.first, |last| &last.next).store(block, Release);
        // SAFETY: it is the last block now.
        unsafe { self.cursor.enter(&self.shared, block) }
        self.cursor.limit = position.wrapping_add(len);
    }
}

impl Consumer {
    /// How many values can be popped.
    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.shared.front.written.load(Acquire).wrapping_sub(self.cursor.position)
    }

    /// The same, for one who is about to pop them.
    #[inline(always)]
    pub(crate) fn look(&mut self) -> usize {
        let len = self.len();
        // SAFETY: this end's block lives until it leaves it. If a value that has been published is in
        // another, that has been linked.
        if unsafe { self.cursor.block.as_ref() }.is_some_and(|it| it.next.load(Acquire).is_null()) {
            self.cursor.limit = self.cursor.position.wrapping_add(len);
        }
        len
    }

    /// Takes the first value. It counts as being in the ring until [`release`](Self::release).
    ///
    /// # Panics
    ///
    /// If there is none, or it is no `T`.
    #[inline(always)]
    pub(crate) fn pop<T: 'static>(&mut self) -> Moving<T> {
        if !self.cursor.is_ready(Descriptor::of::<T>()) {
            self.make_ready(Descriptor::of::<T>());
        }
        // SAFETY: the place holds a `T`.
        unsafe { self.cursor.advance(size_of::<T>()).cast::<Moving<T>>().read() }
    }

    #[inline(never)]
    fn make_ready(&mut self, descriptor: &'static Descriptor) {
        if self.cursor.position == self.cursor.limit {
            self.cursor.seek(&self.shared);
        }
        assert!(self.cursor.descriptor.id == descriptor.id, "arrows join equal types");
        self.cursor.descriptor = descriptor;
    }

    /// The same as [`pop`](Self::pop), into an empty slot.
    #[inline]
    pub(crate) fn pop_into(&mut self, slot: &mut Slot) {
        self.cursor.pop_into(&self.shared, slot);
    }

    /// Gives the places of the values that were popped back to the producer.
    #[inline]
    pub(crate) fn release(&mut self) {
        self.shared.read().store(self.cursor.position, Release);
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
        let (mut cursor, first) = (Cursor::at(self.read().load(Relaxed)), self.first.load(Relaxed));
        while cursor.position != self.front.written.load(Relaxed) {
            cursor.pop_into(self, &mut Slot::empty());
        }
        let last = if cursor.block.is_null() { first } else { cursor.block };
        if !last.is_null() {
            // SAFETY: both ends have gone. Each block gets a value, so no other is left.
            drop(unsafe { Box::from_raw(last) });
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
            let (mut producer, mut consumer) = ring(seed % 4 == 0);
            let (mut model, mut slot) = (VecDeque::new(), Slot::empty());
            let (capacity, pushing) =
                (if seed % 4 == 0 { 1 } else { random.u32(1..5000) }, random.u8(100..200));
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
            assert_eq!((producer.len(), consumer.len()), (model.len(), model.len()));
            drop((consumer, producer));
            assert!(model.iter().all(|(value, _)| Arc::strong_count(value) == 1));
        }
    }
}

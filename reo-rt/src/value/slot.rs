//! Room for one value of any type.
//!
//! A region's parts come from many definitions, whose types none of them can name. So a value carries
//! a description of its type, which each typed access checks. Boxes would do that in safe code, at the
//! price of an allocation for each value.

#![expect(unsafe_code, reason = "values of any type are kept without a box")]

use std::alloc::{self, Layout};
use std::any::{TypeId, type_name};
use std::cell::UnsafeCell;
use std::mem::{self, MaybeUninit};
use std::ptr::{self, NonNull};

/// Holds a `String` or a `Vec`. It is a cell, since the value may have cells of its own.
type Inline = UnsafeCell<MaybeUninit<[u64; 3]>>;

/// What it takes to move and drop the values of a type.
pub(super) struct Descriptor {
    pub(super) id: TypeId,
    pub(super) layout: Layout,
    is_inline: bool,
    drop: Option<unsafe fn(*mut u8)>,
    name: fn() -> &'static str,
}

impl Descriptor {
    #[inline]
    pub(super) fn of<T: 'static>() -> &'static Self {
        unsafe fn drop<T>(value: *mut u8) {
            // SAFETY: the caller gives up a `T`.
            unsafe { value.cast::<T>().drop_in_place() }
        }
        &const {
            Self {
                id: TypeId::of::<T>(),
                layout: Layout::new::<T>(),
                is_inline: is_inline::<T>(),
                drop: if mem::needs_drop::<T>() { Some(drop::<T>) } else { None },
                name: type_name::<T>,
            }
        }
    }

    /// # Safety
    ///
    /// `from` holds a value of this type, and `to` has room for one.
    #[inline]
    pub(super) unsafe fn copy(&self, from: *const u8, to: *mut u8) {
        // SAFETY: the caller's. A length that is known here needs no call.
        unsafe {
            match self.layout.size() {
                0 => {}
                8 => ptr::copy_nonoverlapping(from, to, 8),
                size => ptr::copy_nonoverlapping(from, to, size),
            }
        }
    }
}

const fn is_inline<T>() -> bool {
    size_of::<T>() <= size_of::<Inline>() && align_of::<T>() <= align_of::<Inline>()
}

/// A value on its way through a step. It is proof that its type is `Send`, so that generated code
/// need not ask for that again, and report one mistake twice.
pub struct Moving<T>(pub(super) T);

impl<T> Moving<T> {
    #[inline]
    pub(crate) fn new(value: T) -> Self
    where
        T: Send,
    {
        Self(value)
    }

    #[inline]
    pub(crate) fn into_inner(self) -> T {
        self.0
    }
}

/// Memory that is freed on drop.
pub(super) struct Allocation {
    pub(super) start: NonNull<u8>,
    layout: Layout,
}

impl Allocation {
    pub(super) fn new(layout: Layout) -> Self {
        let layout = Layout::from_size_align(layout.size().max(1), layout.align());
        let layout = layout.expect("one byte fits");
        // SAFETY: the size is not 0.
        let start = NonNull::new(unsafe { alloc::alloc(layout) });
        Self { start: start.unwrap_or_else(|| alloc::handle_alloc_error(layout)), layout }
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        // SAFETY: `new` allocated it so.
        unsafe { alloc::dealloc(self.start.as_ptr(), self.layout) }
    }
}

/// Is empty, or holds one value.
pub struct Slot {
    held: Option<&'static Descriptor>,
    inline: Inline,
    /// Where a larger value is. It is kept for the next one.
    spill: Option<Box<Allocation>>,
}

// SAFETY: only values that are `Send` can be put in.
unsafe impl Send for Slot {}

impl Slot {
    #[inline]
    pub(crate) const fn empty() -> Self {
        Self { held: None, inline: Inline::new(MaybeUninit::uninit()), spill: None }
    }

    pub(crate) fn of<T: Send + 'static>(value: T) -> Self {
        let mut slot = Self::empty();
        slot.put(Moving(value));
        slot
    }

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.held.is_none()
    }

    #[inline]
    pub(crate) fn held_type(&self) -> Option<TypeId> {
        self.held.map(|held| held.id)
    }

    pub(super) fn type_name(&self) -> &'static str {
        self.held.map_or("nothing", |held| (held.name)())
    }

    #[inline]
    pub(crate) fn is<T: 'static>(&self) -> bool {
        self.held.is_some_and(|held| held.id == TypeId::of::<T>())
    }

    /// Drops its value if that runs no code, and tells whether it is empty now.
    #[inline(always)]
    pub(crate) fn clear_quietly(&mut self) -> bool {
        self.held.take_if(|held| held.drop.is_none());
        self.is_empty()
    }

    /// # Panics
    ///
    /// If it is not empty.
    #[inline(always)]
    pub(crate) fn put<T: 'static>(&mut self, value: Moving<T>) {
        let room = self.claim(Descriptor::of::<T>());
        // SAFETY: `claim` gave room for a `T`.
        unsafe { room.cast::<Moving<T>>().write(value) }
    }

    /// # Panics
    ///
    /// If it does not hold a `T`.
    #[inline]
    pub(crate) fn take<T: 'static>(&mut self) -> Moving<T> {
        let value: *const T = self.get::<T>();
        // SAFETY: `get` has checked the type, and the slot forgets the value.
        let value = unsafe { value.cast::<Moving<T>>().read() };
        self.held = None;
        value
    }

    /// # Panics
    ///
    /// If it does not hold a `T`.
    #[inline]
    pub(crate) fn get<T: 'static>(&self) -> &T {
        assert!(self.is::<T>(), "arrows join equal types");
        let value = match &self.spill {
            Some(spill) if !is_inline::<T>() => spill.start.as_ptr(),
            _ => self.inline.get().cast(),
        };
        // SAFETY: that is where `claim` had the `T` put.
        unsafe { &*value.cast() }
    }

    /// Puts a clone of its `T` into an empty slot. That is `Send`, as the original is.
    pub(super) fn clone_to<T: Clone + 'static>(&self, other: &mut Self) {
        other.put(Moving(self.get::<T>().clone()));
    }

    /// Moves its value, if any, to an empty slot.
    #[inline]
    pub(crate) fn move_to(&mut self, other: &mut Self) {
        assert!(other.is_empty(), "a slot holds one value");
        let Some(held) = self.held.take() else { return };
        if held.is_inline {
            // SAFETY: both have room for any inline value.
            unsafe { held.copy(self.inline.get().cast(), other.inline.get().cast()) }
        } else {
            mem::swap(&mut self.spill, &mut other.spill);
        }
        other.held = Some(held);
    }

    /// Moves its value, if any, to a new slot.
    #[inline]
    pub(crate) fn split_off(&mut self) -> Self {
        let mut other = Self::empty();
        self.move_to(&mut other);
        other
    }

    /// Drops its value, if any.
    #[inline]
    pub(crate) fn clear(&mut self) {
        if let Some((Descriptor { drop: Some(drop), .. }, value)) = self.vacate() {
            // SAFETY: the slot has forgotten the value.
            unsafe { drop(value) }
        }
    }

    /// Counts as holding a value of this type from now on. The caller must write one to the address
    /// that it gets, before anything else.
    #[inline(always)]
    pub(super) fn claim(&mut self, descriptor: &'static Descriptor) -> *mut u8 {
        assert!(self.is_empty(), "a slot holds one value");
        let room = match descriptor.is_inline {
            true => self.inline.get().cast(),
            false => self.spill(descriptor.layout),
        };
        self.held = Some(descriptor);
        room
    }

    fn spill(&mut self, layout: Layout) -> *mut u8 {
        let fits = |it: Layout| it.size() >= layout.size() && it.align() >= layout.align();
        self.spill.take_if(|spill| !fits(spill.layout));
        self.spill.get_or_insert_with(|| Box::new(Allocation::new(layout))).start.as_ptr()
    }

    /// Forgets its value, which the caller owns from now on, and tells where that is.
    #[inline]
    pub(super) fn vacate(&mut self) -> Option<(&'static Descriptor, *mut u8)> {
        let held = self.held.take()?;
        Some(match &self.spill {
            Some(spill) if !held.is_inline => (held, spill.start.as_ptr()),
            _ => (held, self.inline.get().cast()),
        })
    }
}

impl Drop for Slot {
    #[inline]
    fn drop(&mut self) {
        self.clear();
    }
}

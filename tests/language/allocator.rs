//! The system's allocator, with an account for each thread.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

/// What a piece of work did with the heap.
#[derive(Clone, Copy, Debug, Default)]
pub struct Usage {
    pub allocations: usize,
    /// The bytes that it allocated and did not free.
    pub kept: isize,
    /// The most that `kept` ever was.
    pub peak: isize,
}

thread_local! {
    static USAGE: Cell<Usage> = const { Cell::new(Usage { allocations: 0, kept: 0, peak: 0 }) };
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn note(bytes: isize) {
    let Usage { allocations, kept, peak } = USAGE.get();
    let kept = kept + bytes;
    USAGE.set(Usage {
        allocations: allocations + usize::from(bytes > 0),
        kept,
        peak: peak.max(kept),
    });
}

// SAFETY: every call goes to `System` unchanged, and `note` neither allocates nor unwinds.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        note(layout.size().cast_signed());
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        note(-layout.size().cast_signed());
        unsafe { System.dealloc(block, layout) }
    }
}

/// Runs `work`, and tells what it did with the heap on this thread.
pub fn usage(work: impl FnOnce()) -> Usage {
    USAGE.set(Usage::default());
    work();
    USAGE.get()
}

//! Seeded delays. A race is a few instructions wide, unless a thread is held up in the middle.

use std::cell::RefCell;
use std::time::Duration;
use std::{hint, thread};

use fastrand::Rng;

thread_local!(static DELAYS: RefCell<Option<Rng>> = const { RefCell::new(None) });

/// Makes [`dawdle`] take effect on this thread.
pub fn start(seed: u64) {
    DELAYS.set(Some(Rng::with_seed(seed)));
}

/// Now and then, lets other threads get ahead.
pub fn dawdle() {
    match DELAYS.with_borrow_mut(|delays| delays.as_mut().map(|rng| rng.u32(..32))) {
        // Unlike a yield, this gives way also to a thread that waits for another core.
        Some(0) => thread::sleep(Duration::from_micros(1)),
        Some(1..4) => thread::yield_now(),
        Some(n @ 4..16) => (0..n * n * 2).for_each(|_| hint::spin_loop()),
        _ => {}
    }
}

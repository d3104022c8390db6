//! Ways to wait for a condition on atomics.

use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, fence};
use std::{hint, sync, thread};

use crossbeam_utils::CachePadded;

/// What a party does until its condition holds.
#[derive(Clone, Copy)]
pub enum Waiting {
    /// Spins this often, then yields for as long as it takes. Never sleeps.
    Yield { spins: u32 },
    /// Spins and yields this often, then sleeps on std's `Mutex` and `Condvar`.
    Std { spins: u32, yields: u32 },
    /// Sleeps on parking_lot's `Mutex` and `Condvar`.
    ParkingLot,
    /// Suspends the task on tokio's `Notify`.
    Notify,
}

enum Bed {
    None,
    Std(sync::Mutex<()>, sync::Condvar),
    ParkingLot(parking_lot::Mutex<()>, parking_lot::Condvar),
    Notify(tokio::sync::Notify),
}

/// An event count: unlike a plain monitor, it costs no lock and no system call while nobody sleeps.
pub struct Signal {
    spins: u32,
    yields: u32,
    has_sleeper: AtomicBool,
    bed: Bed,
}

impl Signal {
    pub fn new(waiting: Waiting) -> CachePadded<Self> {
        let (spins, yields, bed) = match waiting {
            Waiting::Yield { spins } => (spins, 0, Bed::None),
            Waiting::Std { spins, yields } => {
                (spins, yields, Bed::Std(<_>::default(), <_>::default()))
            }
            Waiting::ParkingLot => (0, 0, Bed::ParkingLot(<_>::default(), <_>::default())),
            Waiting::Notify => (0, 0, Bed::Notify(<_>::default())),
        };
        CachePadded::new(Self { spins, yields, has_sleeper: AtomicBool::new(false), bed })
    }

    /// Returns once `ready` holds. Whoever makes it hold must then call [`Self::wake`].
    #[inline]
    pub async fn until(&self, ready: impl Fn() -> bool + Send + Sync) {
        match &self.bed {
            _ if ready() => {}
            Bed::Notify(notify) => loop {
                let notified = notify.notified();
                if !self.must_sleep(&ready) {
                    break;
                }
                notified.await;
                if ready() {
                    break;
                }
            },
            _ => self.block(&ready),
        }
    }

    #[inline]
    fn block(&self, ready: &impl Fn() -> bool) {
        let retry = |times, pause: fn()| {
            (0..times).any(|_| {
                pause();
                ready()
            })
        };
        if retry(self.spins, hint::spin_loop) || retry(self.yields, thread::yield_now) {
            return;
        }
        match &self.bed {
            Bed::None => while !retry(1, thread::yield_now) {},
            Bed::Std(mutex, condvar) => {
                drop(condvar.wait_while(mutex.lock().unwrap(), |()| self.must_sleep(ready)));
            }
            Bed::ParkingLot(mutex, condvar) => {
                condvar.wait_while(&mut mutex.lock(), |()| self.must_sleep(ready));
            }
            Bed::Notify(_) => unreachable!("tasks do not block"),
        }
    }

    /// The fence pairs with the one in `wake`: either this sees the change, or that sees the flag.
    fn must_sleep(&self, ready: &impl Fn() -> bool) -> bool {
        !ready() && {
            self.has_sleeper.store(true, Relaxed);
            fence(SeqCst);
            !ready()
        }
    }

    #[inline]
    pub fn wake(&self) {
        if !matches!(self.bed, Bed::None) {
            fence(SeqCst);
            if self.has_sleeper.load(Relaxed) && self.has_sleeper.swap(false, SeqCst) {
                self.wake_sleepers();
            }
        }
    }

    /// Passing through the mutex waits out a party that is between its last look and its sleep.
    fn wake_sleepers(&self) {
        match &self.bed {
            Bed::None => {}
            Bed::Std(mutex, condvar) => {
                drop(mutex.lock());
                condvar.notify_all();
            }
            Bed::ParkingLot(mutex, condvar) => {
                drop(mutex.lock());
                condvar.notify_all();
            }
            Bed::Notify(notify) => notify.notify_waiters(),
        }
    }
}

//! Workers that crash now and then. One that has crashed is started again, and its job is done again.

#[macro_use]
#[path = "../support/mod.rs"]
mod support;

mod declared;
mod plain;

use std::hash::{DefaultHasher, Hasher};
use std::panic::resume_unwind;
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
use std::time::Duration;

const WORKERS: usize = 4;
/// How many jobs, and how many results, may queue.
const QUEUE: usize = 16;
const JOBS: usize = 250;

/// For each job, how often it has been begun.
type Tries = [AtomicU32];

/// What a worker builds when it starts, and loses when it crashes.
struct Engine<'a> {
    tries: &'a Tries,
    is_busy: bool,
}

impl<'a> Engine<'a> {
    fn start(tries: &'a Tries) -> Self {
        Self { tries, is_busy: false }
    }

    /// One job in fifty crashes it the first time.
    fn run(&mut self, job: usize) -> (usize, u64) {
        if std::mem::replace(&mut self.is_busy, true) {
            // It has crashed, and is used again.
            std::process::abort();
        } else if self.tries[job].fetch_add(1, SeqCst) == 0 && job.is_multiple_of(50) {
            resume_unwind(Box::new("a crash"));
        }
        self.is_busy = false;
        (job, digest(job))
    }
}

/// Hashes 4 MB, which takes about a millisecond.
#[inline(never)] // So that both versions run the same code.
fn digest(job: usize) -> u64 {
    let (mut hasher, block) = (DefaultHasher::new(), [job as u8; 4000]);
    (0..1000).for_each(|_| hasher.write(&block));
    hasher.finish()
}

fn main() {
    compare!(test(declared::supervise), test(plain::supervise));
}

fn test(supervise: fn(&Tries) -> Vec<(usize, u64)>) -> Duration {
    let tries = Vec::from_iter((0..JOBS).map(|_| AtomicU32::new(0)));
    let (mut results, time) = support::timed(|| supervise(&tries));
    results.sort_unstable();
    assert!(results.into_iter().eq((0..JOBS).map(|job| (job, digest(job)))));
    assert!(
        tries
            .into_iter()
            .map(AtomicU32::into_inner)
            .eq((0..JOBS).map(|job| 1 + u32::from(job.is_multiple_of(50))))
    );
    time
}

//! What a thread does between finding that it must wait and going to sleep.
//!
//! Spinning wins if the other party has a core of its own. Yielding wins if they share one. Sleeping
//! costs ten to twenty yields, but wins beside a busy thread, which keeps the core for a whole time
//! slice once it is given it. So each thread does only what has lately paid.

use std::cell::Cell;
use std::thread;
use std::time::{Duration, Instant};

use crate::lock::pause;

/// How long a thread spins, in pauses: about as long as two switches between threads.
const SPINS: u32 = 96;
/// With so many values at a time, the ends of a ring seldom want the same cache line.
const LEAST_BATCH: u32 = 32;
/// How often it yields. One that is mostly idle comes down to never, and costs no more than its sleeps.
const FIRST_YIELDS: u32 = 32;
const MOST_YIELDS: u32 = 256;
/// A sleep that is shorter than this was not worth its waking.
const SHORT_SLEEP: Duration = Duration::from_micros(200);
/// A yield that takes this long went to a busy thread.
const SLOW_YIELD: Duration = Duration::from_millis(1);

/// How well one way of waiting has lately worked for a thread.
#[derive(Clone, Copy)]
struct Record {
    /// Rises by one with each success, and falls by more with each failure.
    credit: u32,
    /// How many waits the thread does without it.
    rest: u32,
    /// How long the last rest was.
    last_rest: u32,
}

impl Record {
    const MOST_CREDIT: u32 = 8;
    const FRESH: Self = Self { credit: Self::MOST_CREDIT, rest: 0, last_rest: 0 };

    fn is_resting(&mut self) -> bool {
        let is_resting = self.rest > 0;
        self.rest -= u32::from(is_resting);
        is_resting
    }

    fn succeed(&mut self) {
        self.credit = Self::MOST_CREDIT.min(self.credit + 1);
        self.last_rest = self.last_rest.saturating_sub(1);
    }

    /// Out of credit, the thread rests: the longer, the sooner that happens again.
    fn fail(&mut self, penalty: u32, longest_rest: u32) {
        if self.credit < penalty {
            self.last_rest = longest_rest.min(4 * self.last_rest + 16);
            self.rest = self.last_rest;
        }
        self.credit = self.credit.saturating_sub(penalty);
    }
}

thread_local! {
    static SPINNING: Cell<Record> = const { Cell::new(Record::FRESH) };
    static YIELDING: Cell<Record> = const { Cell::new(Record::FRESH) };
    static SLIPPING: Cell<Record> = const { Cell::new(Record::FRESH) };
    static YIELDS: Cell<u32> = const { Cell::new(FIRST_YIELDS) };
    static UNTIMED: Cell<u8> = const { Cell::new(0) };
}

/// Asks `is_ready` again and again for some microseconds, and tells whether it said yes. While the
/// thread spins, it asks after every `stride` pauses.
#[inline]
pub(crate) fn linger(
    stride: u32,
    deadline: Option<Instant>,
    mut is_ready: impl FnMut() -> bool,
) -> bool {
    // loom would try every number of rounds, and none of them changes any state.
    spin(stride, &mut is_ready) || !cfg!(loom) && give_way(deadline, &mut is_ready)
}

/// The first half of that: it keeps its core.
#[inline]
pub(crate) fn spin(stride: u32, is_ready: &mut impl FnMut() -> bool) -> bool {
    let mut record = SPINNING.get();
    let mut has_paid = false;
    if !cfg!(loom) && !record.is_resting() {
        has_paid = (0..SPINS.div_ceil(stride)).any(|_| {
            pause(stride);
            is_ready()
        });
        if has_paid { record.succeed() } else { record.fail(2, 64) }
    }
    SPINNING.set(record);
    has_paid
}

#[inline]
fn give_way(deadline: Option<Instant>, is_ready: &mut impl FnMut() -> bool) -> bool {
    if YIELDS.get() == 0 {
        return false;
    }
    let mut record = YIELDING.get();
    // Reading the clock adds a twentieth to a switch. While yields go well, most first ones do without.
    let untimed = UNTIMED.replace((UNTIMED.get() + 1) % 16);
    if untimed > 0 && record.credit == Record::MOST_CREDIT && deadline.is_none() {
        thread::yield_now();
        if is_ready() {
            return true;
        }
    }
    let has_paid = !record.is_resting() && give_way_timed(&mut record, deadline, is_ready);
    YIELDING.set(record);
    has_paid
}

fn give_way_timed(
    record: &mut Record,
    deadline: Option<Instant>,
    is_ready: &mut dyn FnMut() -> bool,
) -> bool {
    let (mut before, mut is_slow, mut has_paid) = (Instant::now(), false, false);
    for _ in 0..YIELDS.get() {
        if has_paid || is_slow || deadline.is_some_and(|deadline| before >= deadline) {
            break;
        }
        thread::yield_now();
        let after = Instant::now();
        (has_paid, is_slow, before) = (is_ready(), after - before > SLOW_YIELD, after);
    }
    if is_slow {
        record.fail(Record::MOST_CREDIT, 4096)
    } else {
        record.succeed()
    }
    has_paid
}

/// How many pauses lie between two looks at a ring of so many places. In a long queue, looking seldom
/// lets the other side build up a batch undisturbed.
#[inline]
pub(crate) fn stride(places: u32) -> u32 {
    (places / 8).clamp(1, SPINS)
}

/// Whether one end of a ring, having found only so many values or free places, should [`slip`].
#[inline(always)]
pub(crate) fn should_slip(found: u32, places: u32) -> bool {
    let is_due = |record: &Cell<Record>| {
        let mut now = record.get();
        let is_resting = now.is_resting();
        record.set(now);
        !is_resting
    };
    found.wrapping_sub(1) < (places / 4).min(LEAST_BATCH) && !cfg!(loom) && SLIPPING.with(is_due)
}

/// Lets the other end of a ring get ahead, and gives what `look` finds then. An end that follows on its
/// heels takes a cache line from it for each value, which makes both several times slower.
pub(crate) fn slip(found: u32, places: u32, look: impl FnOnce() -> u32) -> u32 {
    pause((places / 4).min(2 * LEAST_BATCH));
    let (mut record, now) = (SLIPPING.get(), look());
    if now >= found + (places / 16).clamp(2, 12) {
        record.succeed()
    } else {
        record.fail(4, 4096)
    }
    SLIPPING.set(record);
    now
}

/// Runs `sleep`. If that is soon over, the thread lingers longer the next time, and else less long.
pub(super) fn learn_from(sleep: impl FnOnce()) {
    let start = Instant::now();
    sleep();
    let yields = YIELDS.get();
    let is_short = start.elapsed() < SHORT_SLEEP;
    YIELDS.set(if is_short { MOST_YIELDS.min(2 * yields + 2) } else { yields / 2 });
}

pub(super) fn is_late(deadline: Option<Instant>) -> bool {
    deadline.is_some_and(|deadline| Instant::now() >= deadline)
}

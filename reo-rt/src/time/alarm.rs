//! The next times of one connector's automata.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, Weak};
use std::time::Instant;

use reo_automata::net::PartId;

use super::clock::{Clock, Sleeper};
use crate::lock::lock;

/// It is set on its clock for the earliest of them, or for an earlier time that has since been put off. So
/// a timer that only ever moves back, as most do, seldom takes the lock that all connectors share.
pub(crate) struct Alarm {
    pub(crate) clock: Clock,
    number: u64,
    start: Instant,
    /// The earliest time, in nanoseconds from the start, for operations to read without a lock.
    earliest: AtomicU64,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    times: BTreeSet<(Instant, PartId)>,
    set_for: Option<Instant>,
    sleeper: Option<Weak<dyn Sleeper>>,
}

impl Alarm {
    pub(crate) fn new(clock: Clock) -> Self {
        static COUNT: AtomicU64 = AtomicU64::new(0);
        let (number, start) = (COUNT.fetch_add(1, Relaxed), clock.now());
        Self { clock, number, start, earliest: u64::MAX.into(), state: Mutex::default() }
    }

    fn nanoseconds(&self, time: Instant) -> u64 {
        time.saturating_duration_since(self.start).as_nanos().try_into().unwrap_or(u64::MAX - 1)
    }

    #[inline(never)]
    pub(crate) fn is_due(&self) -> bool {
        let earliest = self.earliest.load(Relaxed);
        earliest != u64::MAX && self.nanoseconds(self.clock.now()) >= earliest
    }

    /// The automaton whose time comes first, if that has come by `now`.
    pub(crate) fn first_due(&self, now: Instant) -> Option<(Instant, PartId)> {
        lock(&self.state).times.first().copied().filter(|&(time, _)| time <= now)
    }

    pub(super) fn shift(&self, part: PartId, from: Option<Instant>, to: Option<Instant>) {
        self.change(|state| {
            from.inspect(|&time| _ = state.times.remove(&(time, part)));
            state.times.extend(to.map(|time| (time, part)));
        });
    }

    /// Forgets all times, for timers that are about to attach anew.
    pub(crate) fn clear(&self) {
        self.change(|state| state.times.clear());
    }

    pub(crate) fn connect(&self, sleeper: Weak<dyn Sleeper>) {
        self.change(|state| state.sleeper = Some(sleeper));
    }

    /// Sets it again after it has rung for this time.
    pub(crate) fn reset(&self, time: Instant) {
        self.change(|state| _ = state.set_for.take_if(|own| *own == time));
    }

    fn change(&self, change: impl FnOnce(&mut State)) {
        let mut state = lock(&self.state);
        change(&mut state);
        let first = state.times.first().map(|&(time, _)| time);
        self.earliest.store(first.map_or(u64::MAX, |time| self.nanoseconds(time)), Relaxed);
        if let Some(first) = first.filter(|&first| state.set_for.is_none_or(|time| first < time))
            && let Some(sleeper) = state.sleeper.clone()
        {
            self.clock.set(self.number, state.set_for.replace(first), Some((first, sleeper)));
        }
    }
}

impl Drop for Alarm {
    fn drop(&mut self) {
        self.clock.set(self.number, lock(&self.state).set_for, None);
    }
}

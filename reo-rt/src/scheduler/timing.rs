//! Fires the steps whose time has come, for a clock or ahead of an operation.

use std::sync::Arc;
use std::time::Instant;

use super::{Connector, Locked, Phase};
use crate::time::Sleeper;

impl Sleeper for Connector {
    fn ring(&self, time: Instant) {
        let mut locked = self.lock();
        locked.fire_due();
        self.alarm.get().into_iter().for_each(|alarm| alarm.reset(time));
    }
}

impl Connector {
    #[inline(always)]
    pub(super) fn is_due(&self) -> bool {
        self.alarm.get().is_some_and(|alarm| alarm.is_due())
    }

    /// Lets its clock ring it, if it has timed steps.
    pub(super) fn connect_alarm(self: &Arc<Self>) {
        self.alarm.get().into_iter().for_each(|alarm| alarm.connect(Arc::downgrade(self) as _));
    }
}

impl Locked<'_> {
    /// Lets the times come one after the other, so that their steps fire in that order.
    #[inline(never)]
    pub(super) fn fire_due(&mut self) {
        let Some(alarm) = self.connector.alarm.get() else { return };
        let now = alarm.clock.now();
        self.may_yield = false;
        while let Some((_, part)) = alarm.first_due(now) {
            let place = self.layout.place(part).expect("an automaton has a cell");
            self.recall(place.region);
            if self.phase != Phase::Running {
                return;
            }
            // Until it was recalled, a step may have moved the time.
            if let Some((time, _)) = alarm.first_due(now).filter(|&(_, first)| first == part) {
                let cell = self.regions.change(place.region).change(place.cell);
                cell.body.timer().expect("the automaton is timed").tick(time);
            }
            self.guarded(Self::settle);
        }
    }
}

//! Fires the steps whose time has come, for a clock or ahead of an operation.

use std::time::Instant;

use super::{Connector, Locked, Phase};
use crate::time::{Alarm, Sleeper};

impl Sleeper for Connector {
    fn ring(&self, time: Instant) {
        let mut locked = self.lock();
        locked.fire_due();
        self.alarm.iter().for_each(|alarm| alarm.reset(time));
    }
}

impl Connector {
    #[inline(always)]
    pub(super) fn is_due(&self) -> bool {
        self.alarm.as_deref().is_some_and(Alarm::is_due)
    }
}

impl Locked<'_> {
    /// Lets the times come one after the other, so that their steps fire in that order.
    #[inline(never)]
    pub(super) fn fire_due(&mut self) {
        let Connector { alarm: Some(alarm), layout, .. } = self.connector else { return };
        let now = alarm.clock.now();
        self.may_yield = false;
        while let Some((_, part)) = alarm.first_due(now) {
            let place = layout.place(part).expect("an automaton has a cell");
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

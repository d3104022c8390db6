//! What the host does to its connector as a whole.

use reo_automata::code::CellId;
use reo_automata::partition::RegionId;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use super::custodian::Keeper;
use super::tags::away;
use crate::region::Custodian;
use crate::remote::wire::{Payload, ValueId};
use crate::remote::{Error, lock};
use crate::scheduler::{Connector, Locked, Phase, Scheduler};
use crate::value::Slot;

impl Keeper {
    pub fn install(&self, connector: &Connector) {
        let mut locked = connector.lock();
        let layout = locked.layout.clone();
        locked.recall_all();
        locked.custodian = Some(Box::new(self.clone()));
        self.adopt(&layout, &mut locked.regions, 0..layout.net.part_count() as u32);
    }

    /// Releasing the lock resumes the panics of user code. The host lives on, to tell the sites.
    pub fn locked<R>(&self, connector: &Connector, work: impl FnOnce(&mut Locked<'_>) -> R) -> R {
        let mut locked = connector.lock();
        let result = work(&mut locked);
        while self.lift_bars(&mut locked) {
            // Searches have forgotten the steps that were barred.
            rouse(&mut locked, |_| true);
            locked.stir(false);
        }
        if lock(&self.trouble).breakdown.is_some() {
            locked.stop(Phase::Abandoned);
        }
        let _reported_by_the_hook = catch_unwind(AssertUnwindSafe(|| drop(locked)));
        result
    }

    fn lift_bars(&self, locked: &mut Scheduler) -> bool {
        lock(&self.awaited).lift_bars(&locked.layout, &mut locked.regions)
    }

    /// What has gone wrong within the connector.
    pub fn trouble(&self, connector: &Connector) -> Option<Error> {
        let poisoned = (connector.lock().phase == Phase::Poisoned).then_some(Error::Poisoned);
        let trouble = lock(&self.trouble);
        poisoned.or(trouble.breakdown.clone()).or(trouble.has_lost_site.then_some(Error::SiteLost))
    }

    /// Fires the steps that were put off for a value, which has come, is lost, or is no longer wanted.
    pub fn resume(&self, connector: &Connector, value: ValueId, payload: Option<Payload>) {
        self.locked(connector, |locked| {
            let Some(wait) = lock(&self.awaited).remove(value) else { return };
            if let Some(tag) = wait.tag.upgrade()
                && let Some(source) = &tag.source
            {
                source.arrive(payload);
            }
            rouse(locked, |slot| away(slot).is_some_and(|it| Arc::as_ptr(it) == wait.tag.as_ptr()));
            locked.stir(wait.is_presumed);
        });
    }
}

/// Has the next searches start from the cells whose slots are wanted.
fn rouse(locked: &mut Locked<'_>, is_wanted: impl Fn(&Slot) -> bool) {
    locked.recall_all();
    let layout = locked.layout.clone();
    for (id, blueprint) in (0..).map(RegionId).zip(&layout.regions) {
        for cell in (0..blueprint.cells.len() as u32).map(CellId) {
            if is_wanted(&locked.regions[id].state.values[cell.slot()]) {
                locked.regions.change(id).change(cell);
            }
        }
    }
}

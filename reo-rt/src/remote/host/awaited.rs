//! The values that the connector's code is waiting for, and the second choices that wait with them.
//!
//! Other steps go on meanwhile. But a refusal, such as `Empty` or the drop of a `lossy()`, could be made untrue by a
//! step that has only been put off. So it waits for those values whose [`Sequel`] could do that: the ones that were
//! wanted before it, and those that their steps want in turn, but not for ever new ones.

use reo_automata::code::CellId;
use reo_automata::net::PartId;
use reo_automata::partition::RegionId;
use reo_automata::search::Choice;
use std::collections::HashMap;
use std::sync::Weak;

use super::sequel::Sequel;
use super::tags::{Tag, away};
use crate::layout::Layout;
use crate::region::Regions;
use crate::remote::wire::ValueId;

/// Counts the host's events.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Cause(u64);

#[derive(Default)]
pub(super) struct Awaited {
    values: HashMap<ValueId, Wait>,
    bars: HashMap<PartId, Bar>,
    latest: Cause,
    /// The event whose consequences are being worked out.
    cause: Cause,
}

pub(super) struct Wait {
    pub tag: Weak<Tag>,
    cause: Cause,
    /// Whether a step has been put off for it, so that searches must pass it over.
    is_hidden: bool,
    /// Whether the may-fire analysis has had to let a guard on it pass.
    pub is_presumed: bool,
}

/// Keeps a part with a preference from its second choices.
struct Bar {
    /// The first that it may not take.
    alternative: u32,
    since: Cause,
    /// One that has been lifted is kept for the next step, which must not wait for newer values.
    stands: bool,
}

impl Awaited {
    pub fn begin_event(&mut self) {
        self.latest.0 += 1;
        self.cause = self.latest;
        self.bars.retain(|_, bar| bar.stands);
    }

    pub fn cause(&self) -> Cause {
        self.cause
    }

    pub fn add(&mut self, value: ValueId, tag: Weak<Tag>) -> &mut Wait {
        let cause = self.cause;
        let new = Wait { tag, cause, is_hidden: false, is_presumed: false };
        self.values.entry(value).or_insert(new)
    }

    pub fn remove(&mut self, value: ValueId) -> Option<Wait> {
        self.values.remove(&value).inspect(|wait| self.cause = wait.cause)
    }

    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    pub fn contains(&self, value: ValueId) -> bool {
        self.values.contains_key(&value)
    }

    /// Tells whether the value is awaited.
    pub fn hide(&mut self, value: ValueId) -> bool {
        self.values.get_mut(&value).map(|wait| wait.is_hidden = true).is_some()
    }

    pub fn is_hidden(&self, value: ValueId) -> bool {
        self.values.get(&value).is_some_and(|wait| wait.is_hidden)
    }

    /// Whether the operation that came to a port with this event may yet complete, or be found to wait in vain.
    pub fn holds_back_refusal(
        &self,
        layout: &Layout,
        regions: &mut Regions,
        port: PartId,
        since: Cause,
    ) -> bool {
        if self.values.values().any(|wait| wait.is_presumed && wait.cause == since) {
            return true;
        }
        let mut sources = self.holders(layout, regions, since);
        sources.extend(self.bars.iter().filter(|(_, bar)| bar.stands).map(|(&part, _)| part));
        !sources.is_empty() && Sequel::new(layout, regions, &sources).may_fire(port)
    }

    /// Bars those second choices of a step that a value could make needless, and tells whether there are any.
    pub fn holds_back_step(
        &mut self,
        layout: &Layout,
        regions: &mut Regions,
        second_choices: &[Choice],
    ) -> bool {
        for &choice @ Choice { part, alternative } in second_choices {
            let since = self.bars.get(&part).map_or(self.latest, |bar| bar.since);
            if self.may_improve(layout, regions, choice, since) {
                self.bars.insert(part, Bar { alternative, since, stands: true });
                return true;
            }
        }
        self.bars
            .retain(|&part, bar| bar.stands || second_choices.iter().all(|it| it.part != part));
        false
    }

    pub fn is_barred(&self, Choice { part, alternative }: Choice) -> bool {
        self.bars.get(&part).is_some_and(|bar| bar.stands && alternative >= bar.alternative)
    }

    /// Lifts the bars that have lost their reason, and tells whether there were any.
    pub fn lift_bars(&mut self, layout: &Layout, regions: &mut Regions) -> bool {
        let is_needless = |(&part, &Bar { alternative, since, stands })| {
            let choice = Choice { part, alternative };
            (stands && !self.may_improve(layout, regions, choice, since)).then_some(part)
        };
        let needless = Vec::from_iter(self.bars.iter().filter_map(is_needless));
        for part in &needless {
            self.bars.entry(*part).and_modify(|bar| bar.stands = false);
        }
        !needless.is_empty()
    }

    /// For a new layout, whose parts have other numbers and whose steps are all looked for anew.
    pub fn forget_bars(&mut self) {
        self.bars.clear();
    }

    fn may_improve(
        &self,
        layout: &Layout,
        regions: &mut Regions,
        choice: Choice,
        since: Cause,
    ) -> bool {
        let sources = self.holders(layout, regions, since);
        !sources.is_empty() && Sequel::new(layout, regions, &sources).may_improve(choice)
    }

    /// The ports and buffers that have a value which has been wanted since this event, or longer.
    fn holders(&self, layout: &Layout, regions: &Regions, since: Cause) -> Vec<PartId> {
        if self.values.is_empty() {
            return Vec::new();
        }
        let holds_one = |region: RegionId, cell: CellId| {
            let name = away(&regions[region].state.values[cell.slot()]).and_then(|tag| tag.name());
            name.and_then(|name| self.values.get(&name)).is_some_and(|wait| wait.cause <= since)
        };
        let regions = (0..).map(RegionId).zip(&layout.regions);
        let holders = regions.flat_map(|(region, blueprint)| {
            let cells = (0..).map(CellId).zip(&blueprint.cells);
            cells.filter(move |&(cell, _)| holds_one(region, cell)).map(|(_, it)| it.part)
        });
        holders.collect()
    }
}

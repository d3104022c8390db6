//! Decides when a hosted connector fetches a value that is at another site: for code that reads it in
//! a step that is otherwise enabled, or for a guard on which the end of a port depends. The host never waits for it.

use reo_automata::code::{CellId, Code, Op};
use reo_automata::net::PartId;
use reo_automata::search::Choice;
use std::collections::HashMap;
use std::ops::Range;
use std::sync::{Arc, Mutex};

use super::awaited::Awaited;
use super::functions;
use super::tags::{self, Trouble};
use crate::layout::Layout;
use crate::region::{Body, Course, Custodian, Regions, State};
use crate::remote::wire::ValueId;
use crate::remote::{Error, lock};
use crate::wait::Status;

#[derive(Clone, Default)]
pub(super) struct Keeper {
    pub trouble: Arc<Mutex<Trouble>>,
    pub awaited: Arc<Mutex<Awaited>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Fetch {
    Done,
    Failed,
    UnderWay,
}

impl Keeper {
    fn fetch(&self, state: &mut State, holder: CellId, is_for_analysis: bool) -> Fetch {
        let slot = &mut state.values[holder.slot()];
        if let Some(tag) = tags::away(slot)
            && let Some(source) = tag.source.as_ref().filter(|source| !source.request())
        {
            lock(&self.awaited).add(source.value, Arc::downgrade(tag)).is_presumed |=
                is_for_analysis;
            return Fetch::UnderWay;
        }
        if tags::fetch(slot, &self.trouble).is_ok() { Fetch::Done } else { Fetch::Failed }
    }
}

fn name(state: &State, holder: CellId) -> Option<ValueId> {
    tags::away(&state.values[holder.slot()])?.name()
}

fn is_port(state: &State, holder: CellId) -> bool {
    matches!(state.cells[holder.index()].body, Body::Port(_))
}

/// Why the value of a port or buffer could not be fetched, if that has been tried.
fn failure(state: &State, holder: CellId) -> Option<&Error> {
    tags::away(&state.values[holder.slot()])?.failure()
}

impl Custodian for Keeper {
    fn adopt(&self, layout: &Layout, regions: &mut Regions, parts: Range<u32>) {
        if parts.len() == layout.net.part_count() {
            lock(&self.awaited).forget_bars();
        }
        functions::adopt(layout, regions, parts, &self.trouble);
    }

    fn hides(&self, state: &State, holder: CellId) -> bool {
        name(state, holder).is_some_and(|value| lock(&self.awaited).is_hidden(value))
    }

    fn postpones(&self, state: &mut State, test: &Code, part: PartId) -> bool {
        // A send that still waits can fail in place of the step.
        read_by(state, test, Some(part))
            .into_iter()
            .any(|holder| is_port(state, holder) || failure(state, holder).is_none())
    }

    fn fetch_postponed(&self, state: &mut State, test: &Code, part: PartId) -> bool {
        let mut wanted = read_by(state, test, Some(part));
        wanted.retain(|&holder| failure(state, holder).is_none());
        // Until all have come, the step counts as enabled, and `fetch_for_step` puts it off.
        wanted.into_iter().any(|holder| self.fetch(state, holder, false) != Fetch::UnderWay)
    }

    fn fetch_for_test(&self, state: &mut State, test: &Code, part: PartId) -> bool {
        let wanted = read_by(state, test, Some(part));
        wanted.into_iter().all(|holder| self.fetch(state, holder, true) == Fetch::Done)
    }

    fn fetch_for_step(&self, state: &mut State, step: &Code, holders: &[CellId]) -> Course {
        if lock(&self.trouble).breakdown.is_some() {
            return Course::Stop;
        }
        for holder in read_by(state, step, None) {
            self.fetch(state, holder, false);
        }
        let mut awaited = lock(&self.awaited);
        let hide = |&&it: &&CellId| name(state, it).is_some_and(|value| awaited.hide(value));
        if holders.iter().filter(hide).count() > 0 {
            return Course::Skip;
        }
        for &port in &step.ports {
            match failure(state, port) {
                None => continue,
                // Nobody may be left to hear of this failure, so the sends behind it must not leave a gap.
                Some(Error::ValueLost) => state.disconnect(port, true),
                Some(_) => state.end_first(port, Status::Disconnected),
            }
            return Course::Skip;
        }
        Course::Fire
    }

    fn holds_back(&self, layout: &Layout, regions: &mut Regions, step: &[Choice]) -> bool {
        let second_choices =
            Vec::from_iter(step.iter().copied().filter(|it| it.is_second(&layout.net)));
        lock(&self.awaited).holds_back_step(layout, regions, &second_choices)
    }

    fn bars(&self, choice: Choice) -> bool {
        lock(&self.awaited).is_barred(choice)
    }
}

/// The ports and buffers whose values are not here, among those that some code hands to a function, or
/// to the test of the `guarded` part. A test needs no value on which its site has given a verdict.
fn read_by(state: &mut State, code: &Code, guarded: Option<PartId>) -> Vec<CellId> {
    let (mut origins, mut read) = (HashMap::new(), Vec::new());
    for &op in &code.ops {
        let origin = |slot| origins.get(&slot).copied().unwrap_or(slot);
        match op {
            Op::Load(buffer) => state.load(buffer),
            Op::Pop(buffer, to) => {
                state.load(buffer);
                origins.insert(to, buffer.slot());
            }
            Op::Copy(from, to) => _ = origins.insert(to, origin(from)),
            Op::Call(call) | Op::Test(call) => {
                let judged = guarded.filter(|_| matches!(op, Op::Test(_)));
                let slots = code.arguments(call).iter().map(|&slot| origin(slot));
                let is_needed = |slot: &_| {
                    let tag = tags::away(&state.values[*slot]);
                    tag.is_some_and(|tag| judged.and_then(|part| tag.verdict(part)).is_none())
                };
                read.extend(slots.filter(is_needed).map(|slot| CellId(slot.0)));
            }
            _ => {}
        }
    }
    read
}

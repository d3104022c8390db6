//! Decides when a hosted connector fetches a value that is at another site: for code that reads it in
//! a step that is otherwise enabled, or for a guard on which the end of a port depends.

use reo_automata::code::{CellId, Code, Op};
use reo_automata::net::PartId;
use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use super::tags::{self, Trouble};
use crate::region::{Body, Course, Custodian, State};
use crate::remote::{Error, lock};
use crate::wait::Status;

pub(super) struct Keeper(pub Arc<Mutex<Trouble>>);

impl Keeper {
    fn fetch(&self, state: &mut State, holder: CellId) -> bool {
        tags::fetch(&mut state.values[holder.slot()], &self.0).is_ok()
    }
}

/// Why the value of a port or buffer could not be fetched, if that has been tried.
fn failure(state: &State, holder: CellId) -> Option<&Error> {
    tags::away(&state.values[holder.slot()])?.failure()
}

impl Custodian for Keeper {
    fn postpones(&self, state: &mut State, test: &Code, part: PartId) -> bool {
        // A send that still waits can fail in place of the step.
        read_by(state, test, Some(part)).into_iter().any(|holder| {
            matches!(state.cells[holder.index()].body, Body::Port(_))
                || failure(state, holder).is_none()
        })
    }

    fn fetch_postponed(&self, state: &mut State, test: &Code, part: PartId) -> bool {
        let wanted =
            read_by(state, test, Some(part)).into_iter().find(|&it| failure(state, it).is_none());
        wanted.map(|holder| self.fetch(state, holder)).is_some()
    }

    fn fetch_for_test(&self, state: &mut State, test: &Code, part: PartId) -> bool {
        read_by(state, test, Some(part)).into_iter().all(|holder| self.fetch(state, holder))
    }

    fn fetch_for_step(&self, state: &mut State, step: &Code) -> Course {
        if lock(&self.0).breakdown.is_some() {
            return Course::Stop;
        }
        for holder in read_by(state, step, None) {
            let _kept_as_its_failure = self.fetch(state, holder);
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

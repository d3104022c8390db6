//! The one hook by which the host of a `remote` connector has a say in its steps.

use std::ops::Range;

use reo_automata::code::{CellId, Code};
use reo_automata::net::PartId;
use reo_automata::search::Choice;

use super::{Regions, State};
use crate::layout::Layout;

/// What is to become of a step that is enabled.
#[cfg_attr(not(feature = "remote"), expect(dead_code, reason = "only a host decides"))]
pub(crate) enum Course {
    Fire,
    /// One of its sends has failed, or it has been put off. Other steps may fire.
    Skip,
    /// The region fires no more.
    Stop,
}

/// Keeps values elsewhere, and fetches them only for code that reads them. Its regions are lazy.
pub(crate) trait Custodian: Send {
    /// Takes charge of parts that are new, or have moved to a new layout.
    fn adopt(&self, layout: &Layout, regions: &mut Regions, parts: Range<u32>);

    /// Whether a search must take it that a port or buffer has no value, since that is on its way.
    fn hides(&self, state: &State, holder: CellId) -> bool;

    /// Whether a search must let a part's test pass for now, since it would read such a value.
    fn postpones(&self, state: &mut State, test: &Code, part: PartId) -> bool;

    /// Asks for the values of a test that was postponed, and tells whether one has come at once.
    fn fetch_postponed(&self, state: &mut State, test: &Code, part: PartId) -> bool;

    /// Asks for all that a test reads, and tells whether it is here.
    fn fetch_for_test(&self, state: &mut State, test: &Code, part: PartId) -> bool;

    /// Asks for what a step's functions read. Its values come from the ports and buffers in `holders`.
    fn fetch_for_step(&self, state: &mut State, step: &Code, holders: &[CellId]) -> Course;

    /// Whether a step must wait, since a value on its way could spare it a second choice. If so, that is barred.
    fn holds_back(&self, layout: &Layout, regions: &mut Regions, step: &[Choice]) -> bool;

    /// Whether a search must leave out a second choice for now.
    fn bars(&self, choice: Choice) -> bool;
}

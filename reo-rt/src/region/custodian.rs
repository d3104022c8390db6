//! The one hook by which the host of a `remote` connector has a say in its steps.

use reo_automata::code::Code;
use reo_automata::net::PartId;

use super::state::State;

/// What is to become of a step that is enabled.
#[cfg_attr(not(feature = "remote"), expect(dead_code, reason = "only a host decides"))]
pub(crate) enum Course {
    Fire,
    /// One of its sends has failed, with no effect.
    Skip,
    /// The connector has broken down, and fires no more.
    Stop,
}

/// Keeps values elsewhere, and fetches them only for code that reads them. Its regions are lazy.
pub(crate) trait Custodian: Send {
    /// Whether a search must let a part's test pass for now, since it would read such a value.
    fn postpones(&self, state: &mut State, test: &Code, part: PartId) -> bool;

    /// Fetches a value for a test that was postponed, and tells whether there was one.
    fn fetch_postponed(&self, state: &mut State, test: &Code, part: PartId) -> bool;

    /// Fetches all that a test reads, and tells whether it could.
    fn fetch_for_test(&self, state: &mut State, test: &Code, part: PartId) -> bool;

    /// Fetches what a step's functions read.
    fn fetch_for_step(&self, state: &mut State, step: &Code) -> Course;
}

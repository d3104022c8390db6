//! The steps that the macro composed without knowing the connector's size.

use reo_automata::patch::Outline;
use reo_automata::search::Choice;

use crate::engine::state::State;

/// The code of one step, for any parts that are wired alike.
pub struct Routine {
    /// Runs its guards. Its conditions on levels are quicker to test as data, without a call.
    pub passes: fn(&mut State, &[Choice]) -> bool,
    /// Fires it, and touches the parts that it changes.
    pub fire: fn(&mut State, &[Choice]),
}

/// The number of each step's routine, and the places of its choices in the patch.
type Menu = &'static [(usize, &'static [u8])];

/// The steps of each [patch](reo_automata::patch) that the macro has composed.
pub struct Patches {
    /// The code of all their steps.
    pub routines: &'static [Routine],
    /// For each outline, the steps of the part at its centre.
    pub menus: &'static [(u64, Menu)],
}

impl Patches {
    /// Leaves everything to the run time.
    pub const NONE: Self = Self { routines: &[], menus: &[] };

    pub(super) fn menu(&self, Outline(outline): Outline) -> Option<Menu> {
        self.menus.iter().find(|(known, _)| *known == outline).map(|&(_, menu)| menu)
    }
}

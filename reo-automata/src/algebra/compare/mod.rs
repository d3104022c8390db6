//! Simulation and bisimulation, as a game on symbolic values.
//!
//! A position has a state and the contents of the cells for each side. One side challenges with a
//! step; the other must answer with the same ports and the same terms at the outputs. Only what
//! crosses ports is compared, so each side may keep its values in whichever cells it likes.
//!
//! Success holds for every meaning of the opaque functions. Failure may rest on two functions
//! that are in fact equal, or on an answer that would have to foresee a guard of a later step.

mod game;
mod position;
mod rules;

use std::collections::BTreeSet;

use super::{Automaton, Budget, Guard, OverBudget, Port, Term};

/// How much of a step can be seen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Observer {
    /// Internal steps count like any other.
    Strong,
    /// Internal steps are invisible: an answer may have any number before and after it.
    Weak,
    /// As `Weak`, and a step that its automaton could also take as two in a row needs no answer of
    /// its own. That is what tasks see, which cannot tell whether separate operations coincided.
    Tasks,
}

/// One of the two automata compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// The first argument.
    Left,
    /// The second.
    Right,
}

impl Side {
    /// The opposite side.
    pub fn other(self) -> Self {
        match self {
            Self::Left => Self::Right,
            Self::Right => Self::Left,
        }
    }
}

/// A step in a distinguishing run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Move {
    /// The side that chose it.
    pub side: Side,
    /// Its ports; none if it is internal.
    pub ports: BTreeSet<Port>,
    /// What it supposes of the data.
    pub guards: Vec<Guard>,
}

/// Why the last move of a run has no answer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Mismatch {
    /// The other side cannot fire those ports.
    Ports,
    /// It can, but with another value at an output.
    Data {
        /// The output.
        port: Port,
        /// What the side that moved gives.
        given: Term,
        /// What the other side gives.
        answered: Term,
    },
}

/// A run that tells two automata apart.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Difference {
    /// Both sides can follow all moves but the last.
    pub run: Vec<Move>,
    /// Whether either side could have made the same run in another way.
    pub has_choice: bool,
    /// What is wrong with the last.
    pub mismatch: Mismatch,
    /// For each [`Var::Earlier`](super::Var::Earlier) in the terms, the move and port of its entry.
    pub origins: Vec<(usize, Port)>,
}

/// `None` if `right` can follow whatever `left` does. Both have the same inputs and outputs.
pub fn simulated_by(
    left: &Automaton,
    right: &Automaton,
    observer: Observer,
    budget: &mut Budget,
) -> Result<Option<Difference>, OverBudget> {
    game::play(&rules::Rules::new([left, right], observer, budget)?, &[Side::Left], budget)
}

/// `None` if each can follow the other, whichever of them leads at each step.
pub fn bisimilar(
    left: &Automaton,
    right: &Automaton,
    observer: Observer,
    budget: &mut Budget,
) -> Result<Option<Difference>, OverBudget> {
    let rules = rules::Rules::new([left, right], observer, budget)?;
    game::play(&rules, &[Side::Left, Side::Right], budget)
}

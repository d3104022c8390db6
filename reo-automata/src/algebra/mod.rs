//! The algebra of constraint automata with memory cells.
//!
//! It follows Jongmans, Kappé and Arbab, *Constraint automata with memory cells and their
//! composition*, with three changes that suit a compiler:
//!
//! - Data constraints may hold opaque functions and guards, and have a direction: each says what
//!   its outputs and cells become. A value that would cause itself is then easy to see.
//! - Every state may idle, and a cell that a transition does not assign keeps its value.
//! - Comparisons look at ports alone, so the two automata may have different cells.

mod aggregate;
mod automaton;
mod budget;
mod compare;
mod composition;
mod constraint;
mod numbering;
mod product;
mod term;

pub use automaton::{Automaton, Transition};
pub use budget::{Budget, OverBudget};
pub use compare::{Difference, Mismatch, Move, Observer, Side, bisimilar, simulated_by};
pub use composition::{Independent, automaton_by_automaton, state_by_state};
pub use constraint::{Constraint, Guard, Unsatisfiable};
pub(crate) use numbering::Numbering;
pub use term::{Cell, Function, Port, Term, Var};

//! What automata and dataflows have in common.

use reo_automata::net::Table;
use syn::Type;

use super::Header;
use super::automaton::{self, Automaton};
use super::dataflow::{self, Calls, Dataflow};
use crate::declare::Declared;
use crate::errors::Errors;
use crate::library::{DefId, Library};
use crate::syntax::Body;

/// The user's code behind the rows of a table.
pub enum Machine {
    Automaton(Automaton),
    Dataflow(Dataflow),
}

/// Gives nothing for a connector, or after an error.
pub(super) fn resolve(
    library: &Library<Declared>,
    id: DefId,
    calls: &mut Calls,
    errors: &mut Errors,
) -> Option<(Table, Machine)> {
    let body = &library[id].syntax.body;
    match body {
        Body::Automaton(written) => {
            let header = Header::new(&library[id], errors).filter(|_| body.is_whole())?;
            let (table, automaton) = automaton::resolve(&header, &written.statements, errors)?;
            Some((table, Machine::Automaton(automaton)))
        }
        Body::Dataflow(written) => {
            let header = Header::new(&library[id], errors).filter(|_| body.is_whole())?;
            let callees = dataflow::Callees::new(library, id, calls);
            let (table, dataflow) =
                dataflow::resolve(&header, &written.statements, callees, errors)?;
            calls.insert(id, dataflow.callees.clone());
            Some((table, Machine::Dataflow(dataflow)))
        }
        Body::Circuit(_) | Body::Alias(_) | Body::Lost => None,
    }
}

impl Machine {
    pub fn as_automaton(&self) -> Option<&Automaton> {
        match self {
            Self::Automaton(automaton) => Some(automaton),
            Self::Dataflow(_) => None,
        }
    }

    pub fn as_dataflow(&self) -> Option<&Dataflow> {
        match self {
            Self::Automaton(_) => None,
            Self::Dataflow(dataflow) => Some(dataflow),
        }
    }

    /// The types that must be `Clone`.
    pub fn cloned(&self) -> &[Type] {
        match self {
            Self::Automaton(automaton) => &automaton.cloned,
            Self::Dataflow(dataflow) => &dataflow.cloned,
        }
    }
}

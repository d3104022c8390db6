//! Finds what the names in each body stand for, and turns the body into a shape.
//!
//! `circuit` does that for a connector. An `automaton` or a `dataflow` is a *machine*: its shape is a
//! table, and the user's code behind the table's rows is kept beside it.

pub mod automaton;
mod circuit;
mod dangling;
pub mod dataflow;
mod header;
mod machine;
mod parties;
mod recursion;
mod sizes;
mod tables;

use std::collections::BTreeSet;
use std::ops::Deref;
use std::rc::Rc;
use std::sync::Arc;

use reo_automata::shape::Shape;

pub use header::Header;
pub use machine::Machine;
pub use tables::{Leaf, LeafKind, Site, Tables};

use crate::declare::Declared;
use crate::errors::Errors;
use crate::import::Target;
use crate::library::{DefId, Library};

/// A definition whose body has become data.
pub struct Resolved {
    declared: Rc<Declared>,
    /// `None` if nothing could be made of its body. One that is not sound may have a part of a shape.
    pub shape: Option<Arc<Shape>>,
    pub tables: Tables,
    /// `None` for a connector, and after an error.
    pub machine: Option<Machine>,
}

impl Deref for Resolved {
    type Target = Declared;

    fn deref(&self) -> &Declared {
        &self.declared
    }
}

pub fn resolve(library: Library<Declared>, errors: &mut Errors) -> Library<Resolved> {
    let mut calls = dataflow::Calls::new();
    let (definitions, mut broken) = library.each(errors, |id, errors| {
        let (table, machine) = machine::resolve(&library, id, &mut calls, errors).unzip();
        let (shape, tables) = circuit::shape(&library, id, table, errors);
        Resolved { declared: library.share(id), shape: shape.map(Arc::new), tables, machine }
    });
    let is_broken = |&id: &DefId| !library.is_sound(id) || definitions[id.index()].shape.is_none();
    broken.extend(library.ids().filter(is_broken));
    library.each(errors, |id, errors| {
        recursion::refuse_endless(&definitions, id, &mut broken, errors);
    });
    library.advance(definitions, broken)
}

impl Resolved {
    /// The definitions that it uses directly.
    pub fn uses(&self) -> impl Iterator<Item = DefId> {
        let parts = self.tables.sites.iter().filter_map(|site| match site.target {
            Target::Definition(id) => Some(id),
            Target::Primitive(_) => None,
        });
        let dataflow = self.machine.as_ref().and_then(Machine::as_dataflow);
        parts.chain(dataflow.into_iter().flat_map(|dataflow| dataflow.callees.iter().copied()))
    }

    pub fn automaton(&self) -> Option<&automaton::Automaton> {
        self.machine.as_ref()?.as_automaton()
    }
}

impl Library<Resolved> {
    /// These definitions, those that are not sound, and all that use any of them.
    pub fn spread_errors(&self, broken: BTreeSet<DefId>) -> BTreeSet<DefId> {
        let mut users = vec![Vec::new(); self.ids().count()];
        for id in self.ids() {
            self[id].uses().for_each(|used| users[used.index()].push(id));
        }
        let mut work: Vec<DefId> =
            self.ids().filter(|&id| !self.is_sound(id)).chain(broken).collect();
        let mut all = BTreeSet::new();
        while let Some(id) = work.pop() {
            all.insert(id);
            work.append(&mut users[id.index()]);
        }
        all
    }

    /// The definition with the `party` blocks: this one, or the one that it is an alias of.
    pub fn party_owner(&self, id: DefId) -> Option<DefId> {
        let aliases = std::iter::successors(Some(id), |&id| self[id].uses().next());
        let mut aliases =
            aliases.take_while(|&id| !self[id].joiners.is_empty()).take(self.ids().count());
        aliases.find(|&id| !self[id].syntax.parties.is_empty())
    }

    /// The length of a port that is an array, if it follows from these values of the parameters.
    pub fn port_len(&self, id: DefId, port: usize, params: &[Option<usize>]) -> Option<usize> {
        let (mut id, mut params) = (id, params.to_vec());
        // A chain of aliases is no longer than the library, unless it is a loop.
        for _ in self.ids() {
            let tables = &self[id].tables;
            let Some(site) = tables.sites.first().filter(|_| self[id].syntax.ports.is_empty())
            else {
                return tables.known_value(tables.port_lens.get(port)?.as_ref()?, &params);
            };
            let Target::Definition(target) = site.target else { break };
            params = site.values.iter().map(|value| tables.known_value(value, &params)).collect();
            id = target;
        }
        None
    }
}

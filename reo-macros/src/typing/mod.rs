//! Gives each node and end a witness of its type, and finds which of those must be equal.

mod arrows;

use std::ops::Deref;
use std::rc::Rc;

pub use arrows::{Types, Witness, WitnessId};

use crate::errors::Errors;
use crate::library::{DefId, Library};
use crate::resolve::Resolved;

/// A definition whose arrows have been matched.
pub struct Typed {
    resolved: Rc<Resolved>,
    /// Complete only if the definition is sound.
    pub types: Types,
}

impl Deref for Typed {
    type Target = Resolved;

    fn deref(&self) -> &Resolved {
        &self.resolved
    }
}

pub fn match_arrows(library: Library<Resolved>, errors: &mut Errors) -> Library<Typed> {
    let (definitions, broken) = library.each(errors, |id, errors| {
        // Arrows are matched even beside other mistakes, unless those make some port a guess.
        let is_sure = |id: DefId| library[id].syntax.is_whole && library[id].has_ports;
        let types = match library[id].uses().chain([id]).all(is_sure) {
            true => arrows::connect(&library, id, errors),
            false => Types::default(),
        };
        Typed { resolved: library.share(id), types }
    });
    let broken = library.spread_errors(broken);
    library.advance(definitions, broken)
}

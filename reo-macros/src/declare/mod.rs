//! Works out what each definition shows to its users: its ports, and where its generics go.

mod alias;
mod fields;
mod generics;

use std::ops::Deref;
use std::rc::Rc;

pub use fields::{Joiner, field_types, party_generics};
pub use generics::{Half, Split};

use crate::errors::Errors;
use crate::import::Named;
use crate::library::Library;
use crate::syntax::Port;

/// A definition whose struct could be written.
pub struct Declared {
    named: Rc<Named>,
    /// Its ports. An alias has those of its target.
    pub ports: Vec<Port>,
    /// The same for its joiners.
    pub joiners: Vec<Joiner>,
    /// Whether its ports are known at all: they are not for a broken alias, or without a body.
    pub has_ports: bool,
    pub generics: Split,
}

impl Deref for Declared {
    type Target = Named;

    fn deref(&self) -> &Named {
        &self.named
    }
}

pub fn declare(library: Library<Named>, errors: &mut Errors) -> Library<Declared> {
    let (definitions, broken) = library.each(errors, |id, errors| {
        let named = library.share(id);
        let fields = alias::fields(&library, id, &mut vec![id], errors);
        let has_ports = fields.is_some();
        let fields::Fields { ports, joiners } = fields.unwrap_or_default();
        let generics = Split::new(
            &named.syntax.generics,
            &field_types(&ports, &joiners),
            &named.syntax.params,
        );
        Declared { named, ports, joiners, has_ports, generics }
    });
    library.advance(definitions, broken)
}

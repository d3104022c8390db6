//! Lowers an `automaton` or a `dataflow` to a table and the code behind it.

use proc_macro2::TokenStream;
use reo_automata::net::Table;
use syn::Type;

use crate::errors::Errors;
use crate::resolve::{DefId, Library};

/// What a user's own primitive comes to.
pub struct Machine {
    pub table: Table,
    /// An expression for its `Box<dyn Function>`. It owns the definition's parameters.
    pub function: TokenStream,
    /// Further items to emit beside the struct.
    pub items: TokenStream,
    /// The types that must be `Clone`.
    pub cloned: Vec<Type>,
    /// The other definitions that it calls.
    pub uses: Vec<DefId>,
}

pub fn lower(
    library: &Library,
    id: DefId,
    _statements: &TokenStream,
    errors: &mut Errors,
) -> Option<Machine> {
    errors.at(&library[id].syntax.name, "`automaton` and `dataflow` are not supported");
    None
}

/// Further items to emit beside a definition's struct.
pub fn items(emitter: &crate::emit::Emitter) -> TokenStream {
    emitter.definition.machine.as_ref().map(|machine| machine.items.clone()).unwrap_or_default()
}

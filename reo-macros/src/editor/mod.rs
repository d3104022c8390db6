//! What rust-analyzer gets instead of the code that rustc compiles.
//!
//! rust-analyzer takes a token of the source for every generated token that has its span. rustc
//! needs such borrowed spans to place its errors, so one expansion cannot serve both. This one has
//! two halves, and each of the user's tokens keeps its span in just one place:
//!
//! - The *view* of each definition is a function that never runs. It holds all the user's code, and
//!   says the wiring in Rust that resolves: ports are fields, nodes are variables, parts are calls.
//! - Its `interface` is the items that rustc gets, without their bodies.
//!
//! A view is made from the syntax alone, so that it is still there when a later stage gives up.

mod arrows;
mod automaton;
mod connector;
mod cursor;
mod dataflow;
mod imports;
mod interface;
mod mend;
mod order;
mod view;
mod words;

use std::collections::BTreeSet;

use proc_macro2::TokenStream;
use quote::quote;

pub use cursor::without_cursor;
pub use imports::request_next;
pub use interface::{interface, mention_stepper};

use self::cursor::word;
use self::view::View;
use crate::bounds::Bounded;
use crate::library::Library;
use crate::syntax::{Body, Unit, Use};
use crate::tokens::name;

/// Whether rust-analyzer is running the macro. It does that in a server process of its own. A `cfg`
/// would tell only the crates of the open workspace, and rustc might inherit a variable.
pub fn is_caller() -> bool {
    let program = std::env::current_exe().unwrap_or_default();
    program.file_name().is_some_and(|it| it.to_string_lossy().starts_with("rust-analyzer"))
}

/// What every expansion starts with: the places for completion that are in no view.
pub fn offers(unit: &Unit) -> TokenStream {
    let words = words::offer_alone(&unit.tokens, &unit.runtime());
    [words, imports::offer_paths(&unit.tokens)].into_iter().collect()
}

/// The view of each definition. The `library` is that of the same unit [`without_cursor`].
pub fn views(unit: Unit, library: &Library<Bounded>) -> TokenStream {
    let uses = unit.uses.iter().map(|Use { path, name, .. }| {
        let is_renamed = path.segments.last().is_some_and(|last| last.ident != *name);
        let rename = is_renamed.then(|| quote!(as #name));
        quote!(use #path #rename;)
    });
    let mut seen = BTreeSet::new();
    let views = unit.definitions.into_iter().filter_map(|written| {
        let own = word(&written.name);
        let id = library.local().find(|&id| name(&library[id].syntax.name) == own)?;
        let written = seen.insert(id).then(|| mend::mend(written))?;
        let mut view = View::new(library, id, &written);
        let sections = match &written.body {
            Body::Circuit(statements) => connector::circuit(&mut view, statements),
            Body::Alias(part) => connector::alias(&mut view, part),
            Body::Automaton(body) => automaton::sections(&mut view, &body.statements),
            Body::Dataflow(body) => dataflow::sections(&mut view, &body.statements),
            Body::Lost => return None,
        };
        Some(view.finish(sections))
    });
    quote!(const _: () = { #(#uses)* #(#views)* };)
}

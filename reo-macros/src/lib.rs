//! The `reo!` macro.
//!
//! **This crate is internal.** Depend on `reo-rt`, which re-exports the macro and documents it.
//!
//! The modules below are in order: each imports only those before it. A stage is one function from
//! the last stage's result to a type of its own, and `expand` calls them in turn.

#![forbid(unsafe_code)]

// Questions about users' tokens, and names for the macro's own.
mod tokens;

// The errors of one expansion.
mod errors;

// One record for each primitive.
mod primitives;

// How a stage hands the definitions to the next.
mod library;

// The derive that keeps a deprecated definition from warning about itself.
mod own_use;

// Tokens → `Unit`: what users write, as a tree.
mod syntax;

// → `Named`: with the definitions from elsewhere, each with an id.
mod import;

// → `Declared`: ports and generics.
mod declare;

// → `Resolved`: each body as a shape.
mod resolve;

// → `Typed`: which ends have equal types.
mod typing;

// → `Flattened`: the net and its steps, as far as the sizes allow.
mod flatten;

// → `Bounded`: what `new` demands of the generics.
mod bounds;

// → `Checked`: protocol bugs.
mod check;

// → `Drawn`: the circuit and the automaton.
mod picture;

// → tokens: the struct, the shape from which `new` builds the net, and routines for its steps.
mod emit;

// → tokens: what rust-analyzer gets instead.
mod editor;

// `reo!`
mod expand;

// `select!`
mod select;

// The manual's pages as rustdoc.
mod manual;

#[cfg(test)]
mod tests;

/// Declares connectors: each becomes a struct of typed ports, with a scheduler behind them.
#[proc_macro]
pub fn reo(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    let expand = if editor::is_caller() { expand::expand_for_editor } else { expand::expand };
    expand(input.into()).into()
}

/// What `select!` and `select_biased!` expand to.
#[doc(hidden)]
#[proc_macro]
pub fn select_arms(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    select::expand(input.into()).into()
}

/// What `reo!` hands the items of a deprecated definition to.
#[doc(hidden)]
#[proc_macro_derive(OwnUse, attributes(own_use))]
pub fn own_use(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    own_use::expand(input.into()).into()
}

/// What rust-analyzer gets on the struct of a dataflow.
#[doc(hidden)]
#[proc_macro_derive(MentionStepper)]
pub fn mention_stepper(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    editor::mention_stepper(input.into()).into()
}

/// Declares a module for each of these pages in the calling crate's `docs` folder.
#[doc(hidden)]
#[proc_macro]
pub fn manual_pages(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    manual::expand(input.into()).into()
}

//! The `reo!` macro.
//!
//! **This crate is internal.** Depend on `reo-rt`, which re-exports the macro and documents it.
//!
//! An expansion goes through these stages: `syntax` parses, `import` fetches definitions from
//! elsewhere, `resolve` turns names into shapes and types, `flatten` builds the net and lists
//! its steps as far as the sizes allow, `check` looks for protocol bugs, and `emit` writes the Rust:
//! the struct, the shape from which `new` builds the net, and typed routines for its steps.

#![forbid(unsafe_code)]

mod check;
mod emit;
mod errors;
mod expand;
mod flatten;
mod import;
mod machine;
mod picture;
mod primitives;
mod resolve;
mod select;
mod syntax;
#[cfg(test)]
mod tests;
mod tokens;

/// Declares connectors: each becomes a struct of typed ports, with a scheduler behind them.
#[proc_macro]
pub fn reo(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    expand::expand(input.into()).into()
}

/// What `select!` and `select_biased!` expand to.
#[doc(hidden)]
#[proc_macro]
pub fn select_arms(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    select::expand(input.into()).into()
}

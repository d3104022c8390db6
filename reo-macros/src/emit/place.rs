//! Puts generated code where its errors belong.
//!
//! rustc blames the whole macro for an expression whose tokens differ in hygiene. So all that can
//! fail has one hygiene, the macro's own, and only its location comes from the user. That also
//! keeps lints away from it.

use proc_macro2::{Group, Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote_spanned};

use crate::tokens::free_names::located;
use crate::tokens::{Extent, private};

/// Where some of the user's tokens are. Stable Rust cannot join two spans, but rustc joins those of
/// an expression's first and last tokens.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub(super) first: Span,
    pub(super) last: Span,
}

impl Place {
    pub(super) fn of(tokens: impl ToTokens) -> Self {
        let Extent(first, last) = Extent::of(&tokens.into_token_stream());
        let [first, last] = [first, last].map(located);
        Self { first, last }
    }

    /// Our tokens, stretched over this place.
    pub(super) fn put(self, tokens: impl ToTokens) -> TokenStream {
        let trees = tokens.into_token_stream().into_iter().enumerate().map(|(at, mut tree)| {
            let span = if at == 0 { self.first } else { self.last };
            match &mut tree {
                // Its hygiene says which crate it is.
                TokenTree::Ident(ident) if ident == "$crate" => {
                    ident.set_span(ident.span().located_at(span));
                    return tree;
                }
                TokenTree::Group(group) => {
                    *group = Group::new(group.delimiter(), self.put(group.stream()));
                }
                _ => {}
            }
            tree.set_span(span);
            tree
        });
        trees.collect()
    }

    /// One of our variables, as an expression that covers the whole place.
    pub(super) fn read(self, variable: &Ident) -> TokenStream {
        self.put(quote_spanned!(self.first=> *&#variable))
    }
}

/// One of our numbered variables.
pub(super) fn variable(stem: &str, number: usize) -> Ident {
    private(&format!("{stem}{number}"))
}

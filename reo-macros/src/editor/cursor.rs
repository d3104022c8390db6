//! How completion finds its place.
//!
//! To complete, rust-analyzer expands the macro a second time, with a marker typed at the cursor.
//! It finds the marker's offset in that expansion, and offers what is in scope at the same offset of
//! the first. So both must be alike up to there: a view comes before all else, and reads each name
//! as if the marker were not in it.

use proc_macro2::{Group, Ident, Span, TokenStream, TokenTree};
use quote::quote;

use crate::tokens::name;

const MARKER: &str = "raCompletionMarker";

/// Stands where a name has yet to be typed.
const HOLE: &str = "__reo_hole";

pub(super) fn hole() -> Ident {
    Ident::new(HOLE, Span::call_site())
}

pub(super) fn is_hole(ident: &Ident) -> bool {
    word(ident) == HOLE
}

pub(super) fn has_cursor(ident: &Ident) -> bool {
    ident.to_string().contains(MARKER)
}

/// A name as the user has typed it.
pub(super) fn word(ident: &Ident) -> String {
    name(&typed(ident))
}

/// The same as a token, with its span.
pub(super) fn typed(ident: &Ident) -> Ident {
    let text = ident.to_string();
    if !text.contains(MARKER) {
        return ident.clone();
    }
    let typed = syn::parse_str::<Ident>(&text.replace(MARKER, ""));
    typed.map_or_else(
        |_| hole(),
        |mut typed| {
            typed.set_span(ident.span());
            typed
        },
    )
}

/// A copy of a name that only completion can find.
pub(super) fn cue(ident: &Ident) -> Ident {
    let mut cue = ident.clone();
    if !has_cursor(ident) && ident != "$crate" {
        cue.set_span(Span::call_site());
    }
    cue
}

/// A statement at which completion offers what is in scope for this name. It need not resolve.
pub(super) fn offer_scope(ident: &Ident) -> TokenStream {
    let cue = cue(ident);
    quote!(#[cfg(false)] #cue;)
}

/// The same, but it offers only the members of an enum or a module.
pub(super) fn offer_members(of: TokenStream, ident: &Ident) -> TokenStream {
    let cue = cue(ident);
    quote!(#[cfg(false)] #of::#cue;)
}

/// The tokens without the marker, if they have it.
pub fn without_cursor(tokens: &TokenStream) -> Option<TokenStream> {
    let mut trees: Vec<TokenTree> = tokens.clone().into_iter().collect();
    let (at, typed) = trees.iter().enumerate().find_map(|(at, tree)| match tree {
        TokenTree::Group(group) => {
            let mut typed = Group::new(group.delimiter(), without_cursor(&group.stream())?);
            typed.set_span(group.span());
            Some((at, Some(typed.into())))
        }
        TokenTree::Ident(ident) if has_cursor(ident) => {
            let typed = ident.to_string().replace(MARKER, "").parse::<TokenStream>();
            Some((at, typed.into_iter().flatten().next()))
        }
        _ => None,
    })?;
    trees.splice(at..=at, typed);
    Some(trees.into_iter().collect())
}

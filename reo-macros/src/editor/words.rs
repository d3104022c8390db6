//! Has completion offer the language's own words. The run time has a module of them for each place.

use proc_macro2::{Delimiter, Ident, TokenStream, TokenTree};
use quote::{format_ident, quote};
use syn::Path;

use super::cursor::{has_cursor, hole, offer_members, offer_scope};
use super::view::copy;
use crate::tokens::{is_block, is_punct};

/// Where a word may stand.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Place {
    Unit,
    Connector,
    Automaton,
    State,
    /// In the parentheses after `on`.
    Step,
    Dataflow,
}

impl Place {
    fn module(self) -> Ident {
        let name = match self {
            Self::Unit => "unit",
            Self::Connector => "connector",
            Self::Automaton => "automaton",
            Self::State => "state",
            Self::Step => "step",
            Self::Dataflow => "dataflow",
        };
        format_ident!("{name}")
    }

    /// A statement of a view at which completion offers these words, and what is in scope for this name.
    pub(super) fn offer(self, ident: &Ident) -> TokenStream {
        let (module, offer) = (self.module(), offer_scope(ident));
        quote!({ use __reo::words::#module::*; #offer })
    }
}

/// An item for the places where only a word may stand. One that is half typed gets into no view.
pub(super) fn offer_alone(unit: &TokenStream, runtime: &Path) -> TokenStream {
    let (cursor, runtime) = (first_word_at_cursor(unit.clone(), Place::Unit), copy(runtime));
    let offers = [Place::Unit, Place::Automaton, Place::State].map(|place| {
        let own = cursor.clone().filter(|(at, _)| *at == place);
        let (module, ident) = (place.module(), own.map_or_else(hole, |(_, ident)| ident));
        offer_members(quote!(#runtime::__private::editor::words::#module), &ident)
    });
    quote!(const _: () = { #(#offers)* };)
}

/// The name with the cursor in it, if that starts an item, a statement of an automaton, or a step.
fn first_word_at_cursor(tokens: TokenStream, place: Place) -> Option<(Place, Ident)> {
    let (mut is_first, mut within) = (true, None);
    for tree in tokens {
        let was_first = std::mem::replace(&mut is_first, is_punct(&tree, ';') || is_block(&tree));
        match &tree {
            TokenTree::Ident(word) if was_first && has_cursor(word) => {
                return Some((place, word.clone()));
            }
            TokenTree::Ident(word) if was_first => {
                is_first = word == "pub" || word == "async";
                within = match place {
                    Place::Unit if word == "automaton" => Some(Place::Automaton),
                    Place::Automaton if word == "state" => Some(Place::State),
                    _ => None,
                };
            }
            TokenTree::Group(body) if body.delimiter() == Delimiter::Brace => {
                let found = within.take().and_then(|it| first_word_at_cursor(body.stream(), it));
                if found.is_some() {
                    return found;
                }
            }
            // An attribute, or the `(crate)` after `pub`.
            TokenTree::Group(_) => is_first = was_first,
            _ => is_first |= was_first && is_punct(&tree, '#'),
        }
    }
    None
}

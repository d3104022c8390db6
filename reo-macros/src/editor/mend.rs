//! Completes a half-typed statement, so that the code in it still has types.
//!
//! It tries a few patches beside the first syntax error, and keeps the first with which the parser
//! gets past that. The errors that the user sees are still those of what was written.

use std::collections::BTreeMap;

use proc_macro2::{Group, Spacing, Span, TokenStream, TokenTree};
use quote::quote;

use super::cursor::hole;
use crate::errors::Errors;
use crate::syntax::{self, Body, Definition};

/// One line may lack an operand, a node after an arrow, and its `;`.
const MAX_PATCHES: usize = 3;

pub(super) fn mend(written: Definition) -> Definition {
    let dotted = close_dots(&written.tokens);
    if dotted.is_none() && written.is_whole && written.body.is_whole() {
        return written;
    }
    let (mut places, patches) = (Places::default(), patches(&written.body));
    places.add(written.tokens.clone());
    let mut best = Attempt::new(dotted.unwrap_or_else(|| written.tokens.clone()), &places);
    for _ in 0..MAX_PATCHES {
        let Some((first, last)) = best.error else { break };
        // The parser may have taken the first word of the next statement for what is missing.
        let gaps = [first, last + 1, first.saturating_sub(1)].map(|at| (at, Edit::Insert));
        let insertions = patches.iter().flat_map(|patch| gaps.map(|gap| (patch, gap)));
        let replacements = patches.iter().map(|patch| (patch, (first, Edit::Replace)));
        let patched = insertions.chain(replacements).filter_map(|(patch, (at, edit))| {
            apply(&best.tokens, places.all.get(at)?, edit, patch)
        });
        let mut attempts = patched.map(|tokens| Attempt::new(tokens, &places));
        let Some(better) = attempts.find(|it| it.error.is_none_or(|(next, _)| next > last)) else {
            break;
        };
        best = better;
    }
    best.definition.unwrap_or(written)
}

/// What may be missing.
fn patches(body: &Body) -> Vec<TokenStream> {
    let hole = hole();
    let special = match body {
        Body::Circuit(_) => vec![quote!(-> #hole;), quote!(#hole -> #hole;), quote!(: #hole;)],
        Body::Alias(_) | Body::Lost => vec![quote!(()), quote!(#hole())],
        Body::Automaton(_) => vec![quote!(= #hole;), quote!(, "";)],
        Body::Dataflow(_) => vec![quote!(= #hole;)],
    };
    let general = [quote!(#hole), quote!(;), quote!(#hole;), quote!({}), quote!(#hole {})];
    general.into_iter().chain(special).collect()
}

/// Puts a name after the first `.` that ends an expression, if there is one. Among the arguments of a
/// macro that would be no error to the parser, but its ports would not be found.
fn close_dots(tokens: &TokenStream) -> Option<TokenStream> {
    let trees: Vec<TokenTree> = tokens.clone().into_iter().collect();
    let mark = |at: usize| match trees.get(at) {
        Some(TokenTree::Punct(mark)) => Some(mark.as_char()),
        _ => None,
    };
    let (at, new) = trees.iter().enumerate().find_map(|(at, tree)| {
        if let TokenTree::Group(group) = tree {
            return Some((at, refill(group, close_dots(&group.stream())?)));
        }
        let is_dot = mark(at) == Some('.') && mark(at.wrapping_sub(1)) != Some('.');
        let is_last = at + 1 == trees.len() || matches!(mark(at + 1), Some(',' | ';'));
        (is_dot && is_last).then(|| {
            // A further error there is then found at the dot.
            let mut hole = hole();
            hole.set_span(tree.span());
            (at, quote!(#tree #hole))
        })
    })?;
    Some(splice(trees, at, new))
}

struct Attempt {
    tokens: TokenStream,
    definition: Option<Definition>,
    /// The first and last token of its first error, by their numbers among those written.
    error: Option<(usize, usize)>,
}

impl Attempt {
    fn new(tokens: TokenStream, places: &Places) -> Self {
        let mut errors = Errors::default();
        let definition = syntax::parse(tokens.clone(), &mut errors).definitions.pop();
        let numbers = |span| places.numbers.get(&Place::of(span));
        // An error on an inserted token counts as no progress.
        let extents = errors.extents().map(|(first, last)| {
            let first = numbers(first).map_or(0, |numbers| numbers.0);
            (first, numbers(last).map_or(first, |numbers| numbers.1))
        });
        Self { tokens, definition, error: extents.min() }
    }
}

/// A span that can be compared.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Place(String);

impl Place {
    fn of(span: Span) -> Self {
        Self(format!("{span:?}"))
    }
}

/// Where the tokens of a definition are.
#[derive(Default)]
struct Places {
    /// Those of its tokens and closing brackets, in the order written.
    all: Vec<Place>,
    /// The first and the last of them that a span covers.
    numbers: BTreeMap<Place, (usize, usize)>,
}

impl Places {
    fn add(&mut self, tokens: TokenStream) {
        for tree in tokens {
            let first = self.all.len();
            self.all.push(Place::of(tree.span()));
            if let TokenTree::Group(group) = &tree {
                self.add(group.stream());
                let last = self.all.len();
                self.all.push(Place::of(group.span_close()));
                self.numbers.insert(Place::of(group.span_open()), (first, first));
                self.numbers.insert(Place::of(group.span_close()), (last, last));
            }
            // No patch goes between the marks of a `->`.
            let is_joint = matches!(&tree, TokenTree::Punct(it) if it.as_char() == '-' && it.spacing() == Spacing::Joint);
            let last = self.all.len() - usize::from(!is_joint);
            self.numbers.insert(Place::of(tree.span()), (first, last));
        }
    }
}

/// What a patch does to the token at its place.
#[derive(Clone, Copy)]
enum Edit {
    /// It goes before it.
    Insert,
    Replace,
}

fn apply(
    tokens: &TokenStream,
    place: &Place,
    edit: Edit,
    patch: &TokenStream,
) -> Option<TokenStream> {
    let trees: Vec<TokenTree> = tokens.clone().into_iter().collect();
    let (at, new) = trees.iter().enumerate().find_map(|(at, tree)| match (tree, edit) {
        (TokenTree::Group(group), _) if Place::of(group.span_close()) == *place => {
            let within = group.stream();
            Some((at, refill(group, quote!(#within #patch))))
        }
        (_, Edit::Insert) if Place::of(tree.span()) == *place => Some((at, quote!(#patch #tree))),
        (_, Edit::Replace) if Place::of(tree.span()) == *place => Some((at, patch.clone())),
        (TokenTree::Group(group), _) => {
            Some((at, refill(group, apply(&group.stream(), place, edit, patch)?)))
        }
        _ => None,
    })?;
    Some(splice(trees, at, new))
}

fn splice(mut trees: Vec<TokenTree>, at: usize, new: TokenStream) -> TokenStream {
    trees.splice(at..=at, new);
    trees.into_iter().collect()
}

/// A new group has one span for both brackets. An error is more often at the closing one.
fn refill(group: &Group, within: TokenStream) -> TokenStream {
    let mut new = Group::new(group.delimiter(), within);
    new.set_span(group.span_close());
    TokenTree::Group(new).into()
}

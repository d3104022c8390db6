//! Collects errors, so that one expansion reports every mistake.

use std::fmt::Display;

use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::Type;

use crate::tokens::{name, unique};

/// The most errors that one expansion shows.
const MAX_ERRORS: usize = 100;

#[derive(Default)]
pub struct Errors(Vec<syn::Error>);

impl Errors {
    pub fn push(&mut self, error: syn::Error) {
        self.0.push(error);
    }

    pub fn append(&mut self, later: Self) {
        self.0.extend(later.0);
    }

    /// Reports an error on these tokens.
    pub fn at(&mut self, tokens: impl ToTokens, message: impl Display) {
        self.push(syn::Error::new_spanned(tokens, message));
    }

    /// Gives the value, or reports the error.
    pub fn report<T>(&mut self, result: syn::Result<T>) -> Option<T> {
        result.map_err(|error| self.push(error)).ok()
    }

    /// How many there are so far. A stage compares two counts to see whether it added any.
    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// Whether further errors would not be shown.
    pub fn is_full(&self) -> bool {
        self.count() >= MAX_ERRORS
    }

    /// The first and the last token of each.
    pub fn extents(&self) -> impl Iterator<Item = (Span, Span)> {
        // syn tells both only by the spans of the tokens that it makes.
        self.0.iter().filter_map(|error| {
            let mut spans = error.to_compile_error().into_iter().map(|tree| tree.span());
            spans.next().zip(spans.last())
        })
    }

    /// Takes back all but the first `count`.
    pub fn truncate(&mut self, count: usize) {
        self.0.truncate(count);
    }

    /// A type to write where the user's is unusable. It depends on a constant whose value is the first
    /// error, and rustc says nothing of code whose types hold an error.
    pub fn stand_in(&self) -> Type {
        self.stand_in_using(TokenStream::new())
    }

    /// The same, and it mentions these types, each followed by a comma.
    pub fn stand_in_using(&self, types: TokenStream) -> Type {
        let len =
            if self.0.is_empty() { quote!(0) } else { unique("error", "").into_token_stream() };
        Type::Verbatim(quote!(<[(#types); #len] as ::core::iter::IntoIterator>::IntoIter))
    }

    pub fn into_tokens(self) -> TokenStream {
        let mut errors =
            self.0.into_iter().flatten().take(MAX_ERRORS).map(syn::Error::into_compile_error);
        let constant = unique("error", "");
        let first =
            errors.next().map(|first| quote!(const #constant: ::core::primitive::usize = #first;));
        quote!(#first #(#errors)*)
    }
}

/// Whether a type is a [stand-in](Errors::stand_in).
pub fn is_stand_in(ty: &Type) -> bool {
    matches!(ty, Type::Verbatim(_))
}

/// Whether these are the brackets in a stand-in that make it an error.
pub fn holds_error(group: &Group) -> bool {
    let last = || group.stream().into_iter().last();
    group.delimiter() == Delimiter::Bracket
        && matches!(last(), Some(TokenTree::Ident(len)) if len == unique("error", ""))
}

/// The candidate that `name` is most likely a misspelling of, by rustc's rule: at most one edit in
/// three letters.
pub fn nearest<S: AsRef<str>>(name: &str, candidates: impl IntoIterator<Item = S>) -> Option<S> {
    let (wanted, len) = (name.to_lowercase(), name.chars().count());
    let limit = len.max(3) / 3;
    let near = candidates.into_iter().filter_map(|candidate| {
        let other = candidate.as_ref();
        let is_possible = other != name && other.chars().count().abs_diff(len) <= limit;
        let distance = is_possible.then(|| strsim::osa_distance(&wanted, &other.to_lowercase()))?;
        (distance <= limit).then_some((distance, candidate))
    });
    near.min_by_key(|&(distance, _)| distance).map(|(_, candidate)| candidate)
}

/// The same, among identifiers.
pub fn nearest_ident<'a>(
    wanted: &Ident,
    candidates: impl IntoIterator<Item = &'a Ident>,
) -> Option<&'a Ident> {
    let candidates: Vec<_> = candidates.into_iter().collect();
    let meant = nearest(&name(wanted), candidates.iter().map(|it| name(it)))?;
    candidates.into_iter().find(|it| name(it) == meant)
}

/// "no arguments", "1 argument", "2 arguments".
pub fn count(number: usize, noun: &str) -> String {
    match number {
        0 => format!("no {noun}s"),
        1 => format!("1 {noun}"),
        _ => format!("{number} {noun}s"),
    }
}

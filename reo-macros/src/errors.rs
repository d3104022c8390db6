//! Collects errors, so that one expansion reports every mistake.

use std::fmt::Display;

use proc_macro2::TokenStream;
use quote::ToTokens;

#[derive(Default)]
pub struct Errors(Vec<syn::Error>);

impl Errors {
    pub fn push(&mut self, error: syn::Error) {
        self.0.push(error);
    }

    /// Reports an error on these tokens.
    pub fn at(&mut self, tokens: impl ToTokens, message: impl Display) {
        self.push(syn::Error::new_spanned(tokens, message));
    }

    /// How many there are so far. A stage compares two counts to see whether it added any.
    pub fn count(&self) -> usize {
        self.0.len()
    }

    pub fn into_tokens(self) -> TokenStream {
        self.0.into_iter().map(syn::Error::into_compile_error).collect()
    }
}

/// The candidate that `name` is most likely a misspelling of, by rustc's rule: at most one edit in
/// three letters.
pub fn nearest<S: AsRef<str>>(name: &str, candidates: impl IntoIterator<Item = S>) -> Option<S> {
    let distance =
        |other: &S| strsim::osa_distance(&name.to_lowercase(), &other.as_ref().to_lowercase());
    let others = candidates.into_iter().filter(|other| other.as_ref() != name);
    others.min_by_key(distance).filter(|other| distance(other) <= name.chars().count().max(3) / 3)
}

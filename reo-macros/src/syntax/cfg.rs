//! `#[cfg]` on definitions, `use`s, ports and statements.
//!
//! A macro cannot evaluate a predicate. So the expansion is two further calls of `reo!`, each with
//! one answer in front, and rustc keeps the right one. Later stages never see a `#[cfg]`.

use std::collections::BTreeMap;

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::{Attribute, LitBool, Meta, Result, Token, parenthesized};

use crate::errors::Errors;

#[derive(Default)]
pub(super) struct Cfgs {
    answers: BTreeMap<String, bool>,
    /// The answers as they were written.
    tokens: TokenStream,
    /// The first predicate that has no answer yet.
    open: Option<TokenStream>,
}

fn key(predicate: &TokenStream) -> String {
    predicate.to_string().split_whitespace().collect()
}

/// What goes in front of a unit to answer a predicate.
pub fn cfg_answer(predicate: &TokenStream, holds: bool) -> TokenStream {
    quote!(@ #holds (#predicate))
}

fn predicate(input: ParseStream) -> Result<TokenStream> {
    if input.peek(LitBool) {
        return Ok(input.parse::<LitBool>()?.into_token_stream());
    }
    Ok(input.parse::<Meta>()?.into_token_stream())
}

impl Cfgs {
    /// Parses a [`cfg_answer`] after its `@`.
    pub(super) fn parse_answer(&mut self, input: ParseStream) -> Result<()> {
        let holds = input.parse::<LitBool>()?.value;
        let list;
        parenthesized!(list in input);
        let predicate = list.parse()?;
        if self.answers.insert(key(&predicate), holds).is_none() {
            self.tokens.extend(cfg_answer(&predicate, holds));
        }
        Ok(())
    }

    /// The answers so far. They go with a definition to whoever imports it.
    pub(super) fn answers(&self) -> &TokenStream {
        &self.tokens
    }

    pub(super) fn into_open(self) -> Option<TokenStream> {
        self.open
    }

    fn holds(&mut self, predicate: TokenStream) -> bool {
        self.answers.get(&key(&predicate)).copied().unwrap_or_else(|| {
            self.open.get_or_insert(predicate);
            true
        })
    }

    /// Applies each `#[cfg]` and `#[cfg_attr]` in `attrs`, and says whether what they stand on stays.
    pub(super) fn keep(&mut self, attrs: &mut Vec<Attribute>, errors: &mut Errors) -> bool {
        let mut waiting: Vec<Attribute> = std::mem::take(attrs).into_iter().rev().collect();
        let mut is_kept = true;
        while let Some(attr) = waiting.pop() {
            let is_cfg = attr.path().is_ident("cfg");
            if !is_cfg && !attr.path().is_ident("cfg_attr") {
                attrs.push(attr);
                continue;
            }
            let parsed = attr.parse_args_with(|input: ParseStream| {
                let predicate = predicate(input)?;
                let has_more = input.parse::<Option<Token![,]>>()?.is_some() && !is_cfg;
                let metas =
                    has_more.then(|| Punctuated::<Meta, Token![,]>::parse_terminated(input));
                Ok((predicate, metas.transpose()?.unwrap_or_default()))
            });
            let Some((predicate, metas)) = errors.report(parsed) else { continue };
            if self.holds(predicate) {
                waiting
                    .extend(metas.into_iter().rev().map(|meta| Attribute { meta, ..attr.clone() }));
            } else {
                is_kept &= !is_cfg;
            }
        }
        is_kept
    }
}

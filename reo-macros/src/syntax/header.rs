//! Parses a definition's generics, parameters and `where` clause.
//!
//! After a mistake it keeps as many generics and parameters as were meant, so that uses of the
//! struct and calls of `new` still fit.

use std::collections::BTreeSet;

use proc_macro2::{Ident, TokenStream, TokenTree};
use syn::parse::{Parse, ParseStream, Parser};
use syn::{Error, GenericParam, Generics, Result, Token, WhereClause, parenthesized, token};

use super::Param;
use super::definition::is_at_item;
use super::recover::{Angles, attempt, declared_name, skip_element, skip_through};
use crate::errors::Errors;
use crate::tokens::{generic_name, name, private};

pub(super) fn parse(input: ParseStream, errors: &mut Errors) -> (Generics, Vec<Param>) {
    let parsed = attempt(input, Generics::parse);
    let mut generics = errors.report(parsed).unwrap_or_else(|| salvage_generics(input));
    let mut names = BTreeSet::new();
    let is_new = |param: &GenericParam| {
        let ident = generic_name(param);
        let is_new = names.insert((matches!(param, GenericParam::Lifetime(_)), name(ident)));
        if !is_new {
            errors.at(ident, format!("there is already a generic parameter named `{ident}`"));
        }
        is_new
    };
    generics.params = generics.params.into_iter().filter(is_new).collect();
    let params = if input.peek(token::Paren) { params(input, errors) } else { Ok(Vec::new()) };
    let params = errors.report(params).unwrap_or_default();
    generics.where_clause = where_clause(input, errors);
    (generics, params)
}

pub(super) fn where_clause(input: ParseStream, errors: &mut Errors) -> Option<WhereClause> {
    let parsed = attempt(input, <Option<WhereClause>>::parse);
    if parsed.is_err() {
        skip_through(input, |_| input.peek(token::Brace) || input.peek(Token![;]));
    }
    errors.report(parsed).flatten()
}

/// Takes each generic parameter that parses, and the name of each that does not.
fn salvage_generics(input: ParseStream) -> Generics {
    let mut angles = Angles::default();
    let tokens = skip_through(input, |tree| {
        angles.pass(tree);
        let is_bound = matches!(tree, TokenTree::Ident(word) if word.to_string().starts_with("Fn"));
        let is_past = input.peek(token::Brace)
            || input.peek(Token![where])
            || input.peek(Token![;])
            || is_at_item(input);
        angles.open == 0 || is_past || input.peek(token::Paren) && !is_bound
    });
    let mut generics = Generics::default();
    let list =
        |list: ParseStream| {
            while !list.is_empty() {
                let param = attempt(list, GenericParam::parse);
                generics.params.extend(param.or_else(|_| {
                    list.parse().map(|ident: Ident| GenericParam::Type(ident.into()))
                }));
                if !list.peek(syn::Ident) {
                    skip_element(list);
                }
            }
            Ok(())
        };
    // The mistake has been reported.
    let _ = list.parse2(tokens.into_iter().skip(1).collect::<TokenStream>());
    generics
}

pub(super) fn params(input: ParseStream, errors: &mut Errors) -> Result<Vec<Param>> {
    let list;
    parenthesized!(list in input);
    let (mut params, mut names) = (Vec::new(), BTreeSet::new());
    while !list.is_empty() {
        let unnamed = private(&format!("param{}", params.len()));
        let parsed = attempt(&list, |list| param(list, errors));
        let mut param = errors.report(parsed).unwrap_or_else(|| {
            skip_element(&list);
            Param { name: unnamed.clone(), ty: errors.stand_in() }
        });
        if !names.insert(name(&param.name)) {
            let message = format!("there is already a parameter named `{}`", name(&param.name));
            errors.at(std::mem::replace(&mut param.name, unnamed), message);
        }
        params.push(param);
    }
    Ok(params)
}

/// A parameter, and the comma after it.
fn param(input: ParseStream, errors: &mut Errors) -> Result<Param> {
    if let Some(keyword) = input.parse::<Option<Token![mut]>>()? {
        errors.at(keyword, "a parameter cannot be `mut`; keep state in `scan()` or an automaton");
    }
    let name = declared_name(input, errors)?;
    if input.parse::<Option<Token![:]>>()?.is_none() {
        let message = format!("a parameter needs a type, as in `{name}: usize`");
        return Err(Error::new_spanned(name, message));
    }
    let ty = input.parse()?;
    if !input.is_empty() && input.parse::<Option<Token![,]>>()?.is_none() {
        let error = input.error("expected `,` or `)`");
        if !input.peek2(Token![:]) {
            return Err(error);
        }
        errors.push(error);
    }
    Ok(Param { name, ty })
}

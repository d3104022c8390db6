//! Parses `party` blocks. One whose names can be read is never lost, so that its users still find its struct.

use std::mem;

use syn::ext::IdentExt;
use syn::parse::ParseStream;
use syn::{Attribute, Error, Ident, Result, Token, Visibility, braced, token};

use super::circuit::{self, Level};
use super::definition::Scope;
use super::recover::{declared_name, misplaced_async};
use super::{Form, Party, header};
use crate::errors::Errors;
use crate::tokens::has_impl_trait;

mod keyword {
    syn::custom_keyword!(party);
}

/// `party` is a keyword only before `name:`, so nodes and ports may be called so. Before any other name it can
/// only be a mistake for that.
pub(super) fn starts_party(input: ParseStream) -> bool {
    let input = input.fork();
    input.parse::<Visibility>().is_ok()
        && input.parse::<Option<Token![async]>>().is_ok()
        && input.peek(keyword::party)
        && input.peek2(Ident::peek_any)
        && !input.peek2(Token![as])
}

/// Whether `party name:` comes next, which cannot be a part of another statement.
pub(super) fn starts_named_party(input: ParseStream) -> bool {
    input.peek(keyword::party) && input.peek2(Ident) && input.peek3(Token![:])
}

/// Parses a block that [`starts_party`].
pub(super) fn parse(
    input: ParseStream,
    attrs: Vec<Attribute>,
    (scope, level): (&mut Scope, Level),
    errors: &mut Errors,
) -> Result<Party> {
    let vis: Visibility = input.parse()?;
    if !matches!(vis, Visibility::Inherited) {
        errors.at(vis, "a party has the visibility of its definition; remove this");
    }
    let is_async = misplaced_async(
        input,
        errors,
        "`async` goes before each port of the party, or before `connector`",
    );
    let keyword = input.parse::<keyword::party>()?;
    let message = "a party has a field and a struct, as in `party readers: Reader { … }`";
    if starts_named_party(input) {
        return Err(Error::new_spanned(keyword, message));
    }
    let field = declared_name(input, errors)?;
    if input.parse::<Option<Token![:]>>()?.is_none()
        || !input.peek(Ident::peek_any)
        || starts_named_party(input)
    {
        return Err(Error::new_spanned(field, message));
    }
    let (name, before_header) = (declared_name(input, errors)?, errors.count());
    if input.peek(Token![<]) {
        let generics: syn::Generics = input.parse()?;
        errors.at(
            generics,
            "a party has those generics of its definition that its ports mention; remove these",
        );
    }
    let mut params =
        if input.peek(token::Paren) { header::params(input, errors)? } else { Vec::new() };
    for param in params.iter_mut().filter(|param| has_impl_trait(&param.ty)) {
        let message = "a party's parameter has no `impl Trait`; use a generic of the definition, or a `Box<dyn …>`";
        errors.at(mem::replace(&mut param.ty, errors.stand_in()), message);
    }
    if let Some(extra) = params.get(MAX_PARAMS) {
        errors.at(
            &extra.name,
            format!("a party has at most {MAX_PARAMS} parameters; put some in a struct"),
        );
    }
    match level {
        _ if scope.form != Form::Connector => {
            errors.at(keyword, "only a `connector` has parties; use this definition as a part in a `party` block");
        }
        Level::Definition => {}
        Level::Party => errors.at(
            keyword,
            "`party` blocks do not nest; write this one beside the other, and join them by a node that both use",
        ),
        Level::Inner => errors.at(keyword, "a `party` block stands at the top level of its connector; move it there"),
    }
    if !input.peek(token::Brace) && errors.count() > before_header {
        // Its header is still being typed.
        return Ok(Party { attrs, field, name, params, ports: Vec::new(), statements: Vec::new() });
    }
    let content;
    braced!(content in input);
    let outer = mem::take(&mut scope.ports);
    let statements = circuit::statements(&content, scope, Level::Party, errors);
    let mut ports = mem::replace(&mut scope.ports, outer);
    ports.iter_mut().for_each(|port| port.is_async |= is_async);
    Ok(Party { attrs, field, name, params, ports, statements })
}

/// As many as `Joiner::join` takes.
const MAX_PARAMS: usize = 12;

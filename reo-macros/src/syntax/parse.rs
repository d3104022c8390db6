//! Parses definitions and their ports. After an error it goes on at the next statement.

use proc_macro2::{Delimiter, Ident, TokenStream, TokenTree};
use reo_automata::shape::Direction;
use syn::ext::IdentExt;
use syn::parse::discouraged::Speculative;
use syn::parse::{Parse, ParseStream, Parser};
use syn::{
    Attribute, Expr, Generics, ItemUse, LitStr, Path, Result, Token, UseTree, braced, bracketed,
    parenthesized, token,
};

use super::{Body, Clock, Definition, Form, Options, Param, Port, Unit, Use, circuit};
use crate::errors::Errors;

mod keyword {
    syn::custom_keyword!(connector);
    syn::custom_keyword!(automaton);
    syn::custom_keyword!(dataflow);
    syn::custom_keyword!(input);
    syn::custom_keyword!(output);
    syn::custom_keyword!(state);
    syn::custom_keyword!(when);
}

pub fn parse(tokens: TokenStream, errors: &mut Errors) -> Unit {
    let mut unit = Unit { tokens: tokens.clone(), ..Unit::default() };
    let items = |input: ParseStream| {
        while !input.is_empty() {
            recover(input, errors, |input, errors| item(input, &mut unit, errors));
        }
        Ok(())
    };
    if let Err(error) = items.parse2(tokens) {
        errors.push(error);
    }
    // Each import was put in front of those fetched before it.
    unit.imports.reverse();
    unit
}

/// Parses one item or statement; or reports why not, and skips it.
pub(super) fn recover<T>(
    input: ParseStream,
    errors: &mut Errors,
    parse: impl FnOnce(ParseStream, &mut Errors) -> Result<T>,
) -> Option<T> {
    let attempt = input.fork();
    match parse(&attempt, errors) {
        Ok(parsed) => {
            input.advance_to(&attempt);
            Some(parsed)
        }
        Err(error) => {
            errors.push(error);
            take_until(input, |tree| {
                is_semicolon(tree)
                    || is_block(tree) && !input.peek(Token![else]) && !input.peek(Token![;])
            });
            None
        }
    }
}

fn is_semicolon(tree: &TokenTree) -> bool {
    matches!(tree, TokenTree::Punct(punct) if punct.as_char() == ';')
}

fn is_block(tree: &TokenTree) -> bool {
    matches!(tree, TokenTree::Group(group) if group.delimiter() == Delimiter::Brace)
}

/// Takes tokens up to and with the first that `is_last`.
fn take_until(input: ParseStream, is_last: impl Fn(&TokenTree) -> bool) -> TokenStream {
    let mut tokens = TokenStream::new();
    while let Ok(tree) = input.parse::<TokenTree>() {
        let is_last = is_last(&tree);
        tokens.extend([tree]);
        if is_last {
            break;
        }
    }
    tokens
}

fn item(input: ParseStream, unit: &mut Unit, errors: &mut Errors) -> Result<()> {
    if input.parse::<Option<Token![@]>>()?.is_some() {
        let tokens = match input.parse::<Option<LitStr>>()? {
            Some(source) => source.parse()?,
            None => input.parse::<proc_macro2::Group>()?.stream(),
        };
        // Its own `reo!` has reported its errors.
        unit.imports.push(parse(tokens, &mut Errors::default()));
    } else if input.peek(Token![use]) {
        let item: ItemUse = input.parse()?;
        let prefix = Path { leading_colon: item.leading_colon, segments: Default::default() };
        uses(item.tree, prefix, &mut unit.uses)?;
    } else {
        unit.definitions.push(definition(input, errors)?);
    }
    Ok(())
}

fn uses(tree: UseTree, mut path: Path, all: &mut Vec<Use>) -> Result<()> {
    let (last, name) = match tree {
        UseTree::Path(step) => {
            path.segments.push(step.ident.into());
            return uses(*step.tree, path, all);
        }
        UseTree::Group(group) => {
            return group.items.into_iter().try_for_each(|tree| uses(tree, path.clone(), all));
        }
        UseTree::Glob(glob) => {
            return Err(syn::Error::new_spanned(
                glob,
                "`reo!` cannot import with `*`; name each definition",
            ));
        }
        UseTree::Name(name) => (name.ident.clone(), name.ident),
        UseTree::Rename(rename) => (rename.ident, rename.rename),
    };
    path.segments.push(last.into());
    all.push(Use { path, name });
    Ok(())
}

fn definition(input: ParseStream, errors: &mut Errors) -> Result<Definition> {
    let earlier_errors = errors.count();
    let mut attrs = input.call(Attribute::parse_outer)?;
    let options = Options::extract(&mut attrs, errors).unwrap_or_default();
    let vis = input.parse()?;
    let start = input.fork();
    let lookahead = input.lookahead1();
    let form = if lookahead.peek(keyword::connector) {
        Form::Connector
    } else if lookahead.peek(keyword::automaton) {
        Form::Automaton
    } else if lookahead.peek(keyword::dataflow) {
        Form::Dataflow
    } else {
        return Err(lookahead.error());
    };
    input.call(Ident::parse_any)?;
    let name = input.parse()?;
    let mut generics: Generics = input.parse()?;
    let mut params = Vec::new();
    if input.peek(token::Paren) {
        let list;
        parenthesized!(list in input);
        params.extend(list.parse_terminated(param, Token![,])?);
    }
    generics.where_clause = input.parse()?;
    let mut ports = Vec::new();
    let body = if form == Form::Connector && input.parse::<Option<Token![=]>>()?.is_some() {
        let part = circuit::part(input)?;
        if generics.where_clause.is_none() {
            generics.where_clause = input.parse()?;
        }
        input.parse::<Token![;]>()?;
        Body::Alias(part)
    } else {
        let content;
        braced!(content in input);
        body(&content, form, &mut ports, errors)
    };
    let tokens = take_until(&start, |_| start.cursor() >= input.cursor());
    let is_whole = errors.count() == earlier_errors;
    Ok(Definition {
        attrs,
        options,
        vis,
        form,
        name,
        generics,
        params,
        ports,
        body,
        tokens,
        is_whole,
    })
}

fn param(input: ParseStream) -> Result<Param> {
    let name = input.parse()?;
    input.parse::<Token![:]>()?;
    Ok(Param { name, ty: input.parse()? })
}

fn body(input: ParseStream, form: Form, ports: &mut Vec<Port>, errors: &mut Errors) -> Body {
    let (mut statements, mut tokens) = (Vec::new(), TokenStream::new());
    while !input.is_empty() {
        let ahead = past_attributes(input);
        if is_port(&ahead) {
            ports.extend(recover(input, errors, |input, _| port(input, form)));
        } else if form == Form::Connector {
            statements.extend(recover(input, errors, circuit::statement));
        } else {
            let is_state = ahead.peek(keyword::state) && ahead.peek2(syn::Ident);
            tokens
                .extend(take_until(input, |tree| is_semicolon(tree) || is_state && is_block(tree)));
        }
    }
    if form == Form::Connector { Body::Circuit(statements) } else { Body::Machine(tokens) }
}

fn past_attributes<'a>(input: ParseStream<'a>) -> syn::parse::ParseBuffer<'a> {
    let ahead = input.fork();
    // A malformed attribute is reported by whoever parses the statement.
    let _ = ahead.call(Attribute::parse_outer);
    ahead
}

/// `input` and `output` are keywords only before a name, so nodes and ports may be called so.
pub(super) fn is_port(input: ParseStream) -> bool {
    (input.peek(keyword::input) || input.peek(keyword::output)) && input.peek2(Ident::peek_any)
}

fn port(input: ParseStream, form: Form) -> Result<Port> {
    let attrs = input.call(Attribute::parse_outer)?;
    let direction =
        if input.call(Ident::parse_any)? == "input" { Direction::Input } else { Direction::Output };
    let name = input.parse()?;
    let len = subscript(input)?;
    input.parse::<Token![:]>()?;
    let ty = input.parse()?;
    let mut clock = None;
    if let Some(when) = input.parse::<Option<keyword::when>>()? {
        if form != Form::Dataflow {
            return Err(syn::Error::new_spanned(
                when,
                "only the ports of a `dataflow` have clocks",
            ));
        }
        let is_negated = input.parse::<Option<Token![!]>>()?.is_some();
        clock = Some(Clock { name: input.parse()?, is_negated });
    }
    input.parse::<Token![;]>()?;
    Ok(Port { attrs, direction, name, len, ty, clock })
}

/// `[expr]`, if that comes next.
pub(super) fn subscript(input: ParseStream) -> Result<Option<Expr>> {
    if !input.peek(token::Bracket) {
        return Ok(None);
    }
    let content;
    bracketed!(content in input);
    let expr = Expr::parse(&content)?;
    if content.is_empty() { Ok(Some(expr)) } else { Err(content.error("expected `]`")) }
}

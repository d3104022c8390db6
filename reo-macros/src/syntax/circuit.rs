//! Parses the statements of a `connector`.

use proc_macro2::Ident;
use quote::ToTokens;
use syn::parse::{Parse, ParseStream};
use syn::{Attribute, Expr, Result, Token, braced, parenthesized, token};

use super::parse::{is_port, recover, subscript};
use super::{Element, Let, Nodes, Part, Statement};
use crate::errors::Errors;

pub(super) fn statement(input: ParseStream, errors: &mut Errors) -> Result<Statement> {
    let attrs = input.call(Attribute::parse_outer)?;
    if let Some(attr) = attrs.iter().find(|attr| !attr.path().is_ident("doc")) {
        return Err(syn::Error::new_spanned(
            attr,
            "attributes go on definitions and ports, not on statements",
        ));
    }
    if is_port(input) {
        Err(input.error("ports are declared at the top level of a definition; for many, write `input xs[n]: T;`"))
    } else if input.parse::<Option<Token![let]>>()?.is_some() {
        let (name, len) = (input.parse()?, subscript(input)?);
        let ty = input.parse::<Option<Token![:]>>()?.map(|_| input.parse()).transpose()?;
        input.parse::<Token![;]>()?;
        Ok(Statement::Let(Box::new(Let { name, len, ty })))
    } else if input.parse::<Option<Token![for]>>()?.is_some() {
        let variable = match input.parse::<Option<Token![_]>>()? {
            Some(underscore) => Ident::new("_round", underscore.span),
            None => input.parse()?,
        };
        input.parse::<Token![in]>()?;
        Ok(Statement::For(variable, Expr::parse_without_eager_brace(input)?, block(input, errors)?))
    } else if input.parse::<Option<Token![if]>>()?.is_some() {
        let (condition, then) = (Expr::parse_without_eager_brace(input)?, block(input, errors)?);
        let otherwise = match input.parse::<Option<Token![else]>>()? {
            Some(_) if input.peek(Token![if]) => vec![statement(input, errors)?],
            Some(_) => block(input, errors)?,
            None => Vec::new(),
        };
        Ok(Statement::If(condition, then, otherwise))
    } else {
        chain(input)
    }
}

fn block(input: ParseStream, errors: &mut Errors) -> Result<Vec<Statement>> {
    let content;
    braced!(content in input);
    let mut statements = Vec::new();
    while !content.is_empty() {
        statements.extend(recover(&content, errors, statement));
    }
    input.parse::<Option<Token![;]>>()?;
    Ok(statements)
}

fn chain(input: ParseStream) -> Result<Statement> {
    let first = input.cursor().token_tree().map(|(tree, _)| tree).into_token_stream();
    let mut elements = vec![(first, element(input)?)];
    loop {
        let lookahead = input.lookahead1();
        if lookahead.peek(Token![->]) {
            elements.push((input.parse::<Token![->]>()?.into_token_stream(), element(input)?));
        } else if elements.len() > 1 && (input.is_empty() || lookahead.peek(Token![;])) {
            input.parse::<Option<Token![;]>>()?;
            return Ok(Statement::Chain(elements));
        } else {
            return Err(lookahead.error());
        }
    }
}

fn is_part(input: ParseStream) -> bool {
    input.peek(syn::Ident)
        && (input.peek2(token::Paren) || input.peek2(Token![<]) || input.peek2(Token![::]))
}

fn element(input: ParseStream) -> Result<Element> {
    if is_part(input) {
        return part(input).map(Element::Part);
    }
    Ok(Element::Nodes(match nodes(input)? {
        Nodes::Tuple(items) => items,
        named @ Nodes::Named(..) => vec![named],
    }))
}

fn nodes(input: ParseStream) -> Result<Nodes> {
    if is_part(input) {
        return Err(input.error(
            "a tuple holds nodes, not parts; give the part's end a name in a statement of its own",
        ));
    } else if input.peek(syn::Ident) {
        let named = Nodes::Named(input.parse()?, subscript(input)?.map(Box::new));
        if input.peek(token::Bracket) {
            return Err(
                input.error("arrays have one dimension; compute the index, as in `xs[i * n + j]`")
            );
        }
        return Ok(named);
    } else if !input.peek(token::Paren) {
        return Err(input.error("expected a node, a tuple of nodes, or a part such as `fifo1()`"));
    }
    let content;
    let parens = parenthesized!(content in input);
    let items = content.parse_terminated(nodes, Token![,])?;
    if items.is_empty() {
        return Err(syn::Error::new(parens.span.join(), "a tuple needs at least one node"));
    }
    let is_grouping = items.len() == 1 && !items.trailing_punct();
    let mut items: Vec<Nodes> = items.into_iter().collect();
    Ok(if is_grouping { items.remove(0) } else { Nodes::Tuple(items) })
}

pub(super) fn part(input: ParseStream) -> Result<Part> {
    let name = input.parse()?;
    if input.peek(Token![::]) && !input.peek3(Token![<]) {
        return Err(syn::Error::new_spanned(
            name,
            "a part is named without a path; bring it in with `use path::to::Name;`",
        ));
    }
    let generics =
        (input.peek(Token![<]) || input.peek(Token![::])).then(|| input.parse()).transpose()?;
    let content;
    parenthesized!(content in input);
    let args = content.parse_terminated(Expr::parse, Token![,])?.into_iter().collect();
    Ok(Part { name, generics, args })
}

//! Parses the statements of a `connector`.

use proc_macro2::Ident;
use quote::ToTokens;
use syn::parse::{Parse, ParseStream};
use syn::{Error, Expr, Result, Token, braced, parenthesized, token};

use super::definition::Scope;
use super::party::{self, starts_party};
use super::port::{self, looks_like_port, subscript};
use super::recover::{NOT_ASYNC, attributes, misplaced_async, recover, skip_through};
use super::{Element, Let, Nodes, Part, Statement};
use crate::errors::{Errors, nearest};

/// Which braces a statement stands in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Level {
    Definition,
    Party,
    /// Those of a `for` or an `if`.
    Inner,
}

/// The statements between two braces. Ports and parties go to the `scope`.
pub(super) fn statements(
    input: ParseStream,
    scope: &mut Scope,
    level: Level,
    errors: &mut Errors,
) -> Vec<Statement> {
    let (mut statements, is_outermost) = (Vec::new(), level != Level::Inner);
    while !input.is_empty() {
        let mut attrs = attributes(input, errors);
        let is_kept = scope.cfgs.keep(&mut attrs, errors);
        if starts_party(input) {
            let parsed = recover(input, errors, |input, errors| {
                party::parse(input, attrs, (scope, level), errors)
            });
            scope.parties.extend(parsed.filter(|_| is_kept));
            continue;
        } else if looks_like_port(input, scope.form) {
            if !is_outermost {
                errors.push(input.error(
                    "ports are declared at the top level of a definition; for many, write `input xs[n]: T;`",
                ));
            }
            let mut ports = port::parse(input, attrs, scope.form, errors);
            ports.iter_mut().filter(|_| !is_outermost).for_each(|port| {
                (port.len, port.ty) = (None, errors.stand_in());
            });
            scope.ports.extend(ports.into_iter().filter(|_| is_kept));
            continue;
        }
        // It may also be the start of a port, and then what follows is no mistake of its own.
        let mut ignored = Errors::default();
        let errors =
            if misplaced_async(input, errors, NOT_ASYNC) { &mut ignored } else { &mut *errors };
        if let Some(attr) = attrs.iter().find(|attr| !attr.path().is_ident("doc")) {
            errors.at(attr, "a statement takes no attribute but `#[cfg]`");
        }
        if !input.is_empty() && !matches!(input.parse::<Option<Token![;]>>(), Ok(Some(_))) {
            let parsed = recover(input, errors, |input, errors| statement(input, scope, errors));
            statements.extend(parsed.filter(|_| is_kept));
        }
    }
    statements
}

fn statement(input: ParseStream, scope: &mut Scope, errors: &mut Errors) -> Result<Statement> {
    if input.parse::<Option<Token![let]>>()?.is_some() {
        misplaced_async(input, errors, NOT_ASYNC);
        let (name, len) = (input.parse()?, subscript(input)?);
        let ty = input.parse::<Option<Token![:]>>()?.map(|_| input.parse()).transpose()?;
        if input.peek(Token![=]) {
            return Err(
                input.error("`let` declares a node, which has no value; arrows bring it values")
            );
        }
        input.parse::<Token![;]>()?;
        Ok(Statement::Let(Box::new(Let { name, len, ty })))
    } else if input.parse::<Option<Token![for]>>()?.is_some() {
        let variable = match input.parse::<Option<Token![_]>>()? {
            Some(underscore) => Ident::new("_round", underscore.span),
            None => input.parse()?,
        };
        input.parse::<Token![in]>()?;
        let rounds = Expr::parse_without_eager_brace(input)?;
        Ok(Statement::For(variable, rounds, block(input, scope, errors)?))
    } else if input.parse::<Option<Token![if]>>()?.is_some() {
        if input.peek(Token![let]) {
            return Err(input.error("a connector has no `if let`; test with `matches!`"));
        }
        let condition = Expr::parse_without_eager_brace(input)?;
        let then = block(input, scope, errors)?;
        let otherwise = match input.parse::<Option<Token![else]>>()? {
            Some(_) if input.peek(Token![if]) => vec![statement(input, scope, errors)?],
            Some(_) => block(input, scope, errors)?,
            None => Vec::new(),
        };
        Ok(Statement::If(condition, then, otherwise))
    } else if let Some(error) = misspelt_keyword(input) {
        Err(error)
    } else {
        chain(input, errors)
    }
}

/// Two names in a row, of which the first is nearly a keyword.
fn misspelt_keyword(input: ParseStream) -> Option<Error> {
    let word: Ident = input.fork().parse().ok().filter(|_| input.peek2(syn::Ident))?;
    let near = nearest(&word.to_string(), ["input", "output", "let", "for"])?;
    Some(Error::new_spanned(&word, format!("unknown keyword `{word}`; did you mean `{near}`?")))
}

fn block(input: ParseStream, scope: &mut Scope, errors: &mut Errors) -> Result<Vec<Statement>> {
    let content;
    braced!(content in input);
    Ok(statements(&content, scope, Level::Inner, errors))
}

fn chain(input: ParseStream, errors: &mut Errors) -> Result<Statement> {
    let first = input.cursor().token_tree().map(|(tree, _)| tree).into_token_stream();
    let start = input.fork();
    let mut elements = vec![(first, element(input)?)];
    let end = input.cursor();
    while let Some(arrow) = input.parse::<Option<Token![->]>>()? {
        if input.is_empty()
            || input.peek(Token![;])
            || port::starts_port(input)
            || party::starts_named_party(input)
        {
            return Err(Error::new_spanned(arrow, "expected a node or a part after this arrow"));
        }
        misplaced_async(input, errors, NOT_ASYNC);
        elements.push((arrow.into_token_stream(), element(input)?));
    }
    let is_over = input.is_empty() || input.parse::<Option<Token![;]>>()?.is_some();
    match &elements[..] {
        [_] if is_over => {
            let only = skip_through(&start, |_| start.cursor() >= end);
            Err(Error::new_spanned(only, "a statement needs an arrow, as in `a -> fifo1() -> b;`"))
        }
        _ if is_over => Ok(Statement::Chain(elements)),
        _ if input.peek(Token![<-]) => {
            Err(Error::new_spanned(input.parse::<Token![<-]>()?, "arrows point to the right: `->`"))
        }
        _ if input.peek(Token![=>]) => {
            Err(Error::new_spanned(input.parse::<Token![=>]>()?, "an arrow is written `->`"))
        }
        _ if input.peek(Token![,]) => {
            Err(input.error("expected `->` or `;`; several nodes go in parentheses: `(a, b)`"))
        }
        [_] => Err(input.error("expected `->`")),
        _ => Err(input.error("expected `->` or `;` before this")),
    }
}

fn is_part(input: ParseStream) -> bool {
    input.peek(syn::Ident)
        && !input.peek2(Token![<-])
        && (input.peek2(token::Paren) || input.peek2(Token![<]) || input.peek2(Token![::]))
}

fn element(input: ParseStream) -> Result<Element> {
    if is_part(input) {
        return part(input).map(Element::Part);
    }
    Ok(Element::Nodes(match nodes(input)? {
        Nodes::Tuple(items) => items,
        one => vec![one],
    }))
}

fn nodes(input: ParseStream) -> Result<Nodes> {
    if is_part(input) {
        return Err(input.error(
            "a tuple holds nodes, not parts; give the part's end a name in a statement of its own",
        ));
    } else if input.peek(syn::Ident) && input.peek2(Token![.]) {
        let (field, dot) = (input.parse()?, input.parse::<Token![.]>()?);
        let node = input
            .parse()
            .map_err(|_| Error::new_spanned(dot, "expected a node of the party after `.`"))?;
        if input.peek(token::Bracket) {
            return Err(input.error(
                "`field.node` takes no index; in the party's block, lead that element to a `let` node, and use that",
            ));
        }
        return Ok(Nodes::Parties(field, node));
    } else if input.peek(syn::Ident) {
        let named = Nodes::Named(input.parse()?, subscript(input)?.map(Box::new));
        if input.peek(token::Bracket) {
            return Err(
                input.error("arrays have one dimension; compute the index, as in `xs[i * n + j]`")
            );
        } else if input.peek(Token![.]) {
            return Err(input
                .error("parties have no index; `field.node` is that node of all who are present"));
        }
        return Ok(named);
    } else if !input.peek(token::Paren) {
        return Err(input.error("expected a node, a tuple of nodes, or a part such as `fifo1()`"));
    }
    let content;
    let parens = parenthesized!(content in input);
    let items = content.parse_terminated(nodes, Token![,])?;
    if items.is_empty() {
        return Err(Error::new(parens.span.join(), "a tuple needs at least one node"));
    }
    let is_grouping = items.len() == 1 && !items.trailing_punct();
    let mut items: Vec<Nodes> = items.into_iter().collect();
    Ok(if is_grouping { items.remove(0) } else { Nodes::Tuple(items) })
}

pub(super) fn part(input: ParseStream) -> Result<Part> {
    let name: Ident = input.parse()?;
    if input.peek(Token![::]) && !input.peek3(Token![<]) {
        return Err(Error::new_spanned(
            name,
            "a part is named without a path; bring it in with `use path::to::Name;`",
        ));
    }
    let generics =
        (input.peek(Token![<]) || input.peek(Token![::])).then(|| input.parse()).transpose()?;
    if !input.peek(token::Paren) {
        return Err(Error::new_spanned(&name, format!("a part has parentheses: `{name}()`")));
    }
    let parens = input.fork().parse()?;
    let content;
    parenthesized!(content in input);
    let args = content.parse_terminated(Expr::parse, Token![,])?.into_iter().collect();
    Ok(Part { name, generics, args, parens })
}

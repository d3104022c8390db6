//! Parses a definition. One whose name can be read is never lost.

use proc_macro2::{Ident, TokenStream};
use syn::ext::IdentExt;
use syn::parse::ParseStream;
use syn::{Attribute, Error, Generics, Result, Token, Visibility, braced, token};

use super::cfg::Cfgs;
use super::circuit::Level;
use super::recover::{
    NOT_ASYNC, attempt, attributes, declared_name, misplaced_async, recover, skip_through,
};
use super::{
    Body, Definition, Form, Machine, Options, Party, Port, automaton, circuit, header, machine,
    party, port,
};
use crate::errors::{Errors, nearest};
use crate::tokens::{is_block, is_punct};

pub(super) const EXPECTED: &str = "expected `connector`, `automaton`, `dataflow` or `use`";

const FORMS: [(&str, Form); 3] =
    [("connector", Form::Connector), ("automaton", Form::Automaton), ("dataflow", Form::Dataflow)];

mod keyword {
    syn::custom_keyword!(state);
}

/// What the blocks of one definition share.
pub(super) struct Scope<'a> {
    pub(super) form: Form,
    pub(super) cfgs: &'a mut Cfgs,
    pub(super) ports: Vec<Port>,
    pub(super) parties: Vec<Party>,
    /// Whether its own `#[cfg]`s hold.
    is_kept: bool,
    /// The mistakes in the statements of an automaton or a dataflow.
    statement_errors: Errors,
}

fn form_of(word: &str) -> Option<Form> {
    FORMS.iter().find(|(keyword, _)| *keyword == word).map(|&(_, form)| form)
}

pub(super) fn starts_definition(input: ParseStream) -> bool {
    let ahead = input.fork();
    ahead.parse::<Option<Token![async]>>().is_ok()
        && ahead.parse::<Visibility>().is_ok()
        && ahead.parse::<Option<Token![async]>>().is_ok()
        && ahead.parse::<Ident>().is_ok_and(|word| form_of(&word.to_string()).is_some())
}

/// Whether the next definition, or an attribute of it, comes next.
pub(super) fn is_at_item(input: ParseStream) -> bool {
    input.peek(Token![#]) || starts_definition(input)
}

pub(super) fn parse(
    input: ParseStream,
    mut attrs: Vec<Attribute>,
    is_kept: bool,
    cfgs: &mut Cfgs,
    errors: &mut Errors,
) -> Result<Definition> {
    let earlier_errors = errors.count();
    let options = Options::extract(&mut attrs, errors);
    let mut is_async =
        input.peek2(Token![pub]) && misplaced_async(input, errors, "`async` goes after `pub`");
    let vis = input.parse()?;
    let start = input.fork();
    is_async |= input.parse::<Option<Token![async]>>()?.is_some();
    let form = form(input, errors)?;
    let keyword = FORMS.iter().find(|it| Some(it.1) == form).unwrap_or(&FORMS[0]).0;
    is_async |= input.peek2(syn::Ident)
        && misplaced_async(input, errors, &format!("`async` goes before `{keyword}`"));
    let after_form = errors.count();
    let name = declared_name(input, errors)?;
    let (mut generics, params) = header::parse(input, errors);
    let is_header_whole = errors.count() == after_form;
    if input.peek(Token![async]) && (input.peek2(token::Brace) || input.peek2(Token![=])) {
        errors.at(input.parse::<Token![async]>()?, format!("`async` goes before `{keyword}`"));
        is_async = true;
    }
    let mut scope = Scope {
        form: form.unwrap_or(Form::Connector),
        cfgs,
        ports: Vec::new(),
        parties: Vec::new(),
        is_kept,
        statement_errors: Errors::default(),
    };
    let body = attempt(input, |input| body(input, &mut generics, &mut scope, errors));
    let body = body.or_else(|error| {
        if is_header_whole {
            errors.push(error);
        }
        skip_to_body(input);
        let rest = input.peek(token::Brace).then(|| block(input, &mut scope, errors));
        rest.unwrap_or(Ok(Body::Lost))
    })?;
    if form.is_none() {
        // These may come of a wrong guess at the form.
        errors.truncate(after_form);
    }
    let mut tokens = scope.cfgs.answers().clone();
    tokens.extend(skip_through(&start, |_| start.cursor() >= input.cursor()));
    let Scope { form, mut ports, mut parties, statement_errors, .. } = scope;
    let others = parties.iter_mut().flat_map(|party| &mut party.ports);
    ports.iter_mut().chain(others).for_each(|port| port.is_async |= is_async);
    let is_whole = errors.count() == earlier_errors;
    errors.append(statement_errors);
    Ok(Definition {
        attrs,
        options,
        vis,
        is_async,
        form,
        name,
        generics,
        params,
        ports,
        parties,
        body,
        tokens,
        is_whole,
    })
}

/// The keyword, or the one that was meant, if that is clear.
fn form(input: ParseStream, errors: &mut Errors) -> Result<Option<Form>> {
    let Ok(word) = input.fork().call(Ident::parse_any) else { return Err(input.error(EXPECTED)) };
    let text = word.to_string();
    let near = nearest(&text, FORMS.map(|(keyword, _)| keyword));
    let is_name = input.peek2(token::Brace) || input.peek2(token::Paren) || input.peek2(Token![<]);
    let ahead = input.fork();
    ahead.call(Ident::parse_any)?;
    // The word is all that has been typed of a definition before another.
    let is_alone =
        starts_definition(&ahead) && (ahead.peek(Token![pub]) || ahead.peek2(syn::Ident));
    if let Some(form) = form_of(&text) {
        input.call(Ident::parse_any)?;
        if is_alone || !input.peek(Ident::peek_any) {
            return Err(Error::new_spanned(word, format!("expected a name after `{text}`")));
        }
        Ok(Some(form))
    } else if input.peek2(syn::Ident) && !is_alone {
        input.call(Ident::parse_any)?;
        match near {
            Some(near) => {
                errors.at(word, format!("unknown keyword `{text}`; did you mean `{near}`?"))
            }
            None => errors.at(word, EXPECTED),
        }
        Ok(near.and_then(form_of))
    } else if input.peek(syn::Ident) && is_name {
        errors.at(word, "expected `connector`, `automaton` or `dataflow` before this name");
        Ok(None)
    } else {
        Err(input.error(EXPECTED))
    }
}

/// Skips what is left of a broken header, up to its `{` or the next definition.
fn skip_to_body(input: ParseStream) {
    let is_there = || input.peek(token::Brace) || is_at_item(input);
    if !is_there() {
        skip_through(input, |tree| is_there() || is_punct(tree, ';'));
    }
}

fn body(
    input: ParseStream,
    generics: &mut Generics,
    scope: &mut Scope,
    errors: &mut Errors,
) -> Result<Body> {
    if input.peek(token::Brace) {
        return block(input, scope, errors);
    } else if scope.form != Form::Connector {
        return Err(input.error("expected `{`"));
    } else if input.parse::<Option<Token![=]>>()?.is_none() {
        return Err(input.error("expected `{`, or `=` and another definition"));
    }
    misplaced_async(input, errors, "`async` goes before `connector`");
    let part = circuit::part(input)?;
    if generics.where_clause.is_none() {
        generics.where_clause = header::where_clause(input, errors);
    }
    if input.parse::<Option<Token![;]>>()?.is_none() {
        errors.at(&part.name, "expected `;` after this part; an alias names one definition");
        skip_to_body(input);
    }
    Ok(Body::Alias(part))
}

fn block(input: ParseStream, scope: &mut Scope, errors: &mut Errors) -> Result<Body> {
    let content;
    braced!(content in input);
    Ok(match scope.form {
        Form::Connector => {
            Body::Circuit(circuit::statements(&content, scope, Level::Definition, errors))
        }
        Form::Automaton => {
            Body::Automaton(statements(&content, scope, errors, automaton::Statement::parse))
        }
        Form::Dataflow => {
            Body::Dataflow(statements(&content, scope, errors, |input, _| input.parse()))
        }
    })
}

/// The statements of an automaton or a dataflow. Its ports go to the `scope`.
fn statements<T>(
    input: ParseStream,
    scope: &mut Scope,
    errors: &mut Errors,
    parse: impl Fn(ParseStream, &mut Errors) -> Result<T>,
) -> Machine<T> {
    let mut tokens = TokenStream::new();
    while !input.is_empty() {
        let mut attrs = attributes(input, errors);
        let is_kept = scope.cfgs.keep(&mut attrs, errors);
        if party::starts_party(input) {
            let parse = |input: ParseStream, errors: &mut _| {
                party::parse(input, attrs, (scope, Level::Definition), errors)
            };
            let parsed = recover(input, errors, parse);
            scope.parties.extend(parsed);
            continue;
        } else if port::looks_like_port(input, scope.form) {
            let ports = port::parse(input, attrs, scope.form, errors);
            scope.ports.extend(ports.into_iter().filter(|_| is_kept));
            continue;
        }
        misplaced_async(input, errors, NOT_ASYNC);
        let is_state = input.peek(keyword::state) && input.peek2(syn::Ident);
        let statement = skip_through(input, |tree| {
            is_punct(tree, ';') || is_state && is_block(tree) || port::starts_port(input)
        });
        if is_kept && scope.is_kept {
            tokens.extend(quote::quote!(#(#attrs)* #statement));
        }
    }
    machine::statements(tokens, &mut scope.statement_errors, parse)
}

//! Lowers an `automaton` or a `dataflow` to a table and the code behind it.

mod automaton;
mod dataflow;
mod free_names;
mod header;

use proc_macro2::{Delimiter, Ident, TokenStream, TokenTree};
use reo_automata::net::Table;
use syn::parse::discouraged::Speculative;
use syn::parse::{ParseStream, Parser};
use syn::{Attribute, Type};

pub use dataflow::stepper as items;
use header::Header;

use crate::errors::Errors;
use crate::resolve::{DefId, Library};
use crate::syntax::Form;
use crate::tokens::name;

/// What a user's own primitive comes to.
pub struct Machine {
    pub table: Table,
    /// An expression for its `Box<dyn Function>`. It owns the definition's parameters.
    pub function: TokenStream,
    /// The types that must be `Clone`.
    pub cloned: Vec<Type>,
    /// The other definitions that it calls.
    pub uses: Vec<DefId>,
    /// The names of an automaton's states.
    pub states: Vec<Ident>,
    /// For each test of an automaton, whether it always picks a row, as some step has no guard.
    pub is_total: Vec<bool>,
    /// For each row of an automaton, what it lists that does not fire: `closed a`, `after d`.
    pub awaited: Vec<Vec<String>>,
    /// A dataflow's step function.
    step: Option<TokenStream>,
}

pub fn lower(
    library: &Library,
    id: DefId,
    statements: &TokenStream,
    errors: &mut Errors,
) -> Option<Machine> {
    let earlier = errors.count();
    let header = Header::new(&library[id], errors);
    match library[id].syntax.form {
        Form::Automaton => {
            let statements = parse_all(statements, errors, automaton::Statement::parse);
            header
                .filter(|_| errors.count() == earlier)
                .and_then(|it| automaton::lower(&it, &statements, errors))
        }
        _ => {
            let statements = parse_all(statements, errors, |input, _| input.parse());
            header
                .filter(|_| errors.count() == earlier)
                .and_then(|it| dataflow::lower(library, id, &it, &statements, errors))
        }
    }
}

/// Parses statements. After a mistake it goes on at the next one.
fn parse_all<T>(
    tokens: &TokenStream,
    errors: &mut Errors,
    parse: impl Fn(ParseStream, &mut Errors) -> syn::Result<T>,
) -> Vec<T> {
    let mut statements = Vec::new();
    let all = |input: ParseStream| {
        while !input.is_empty() {
            let attempt = input.fork();
            match doc_comments(&attempt).and_then(|()| parse(&attempt, errors)) {
                Ok(statement) => {
                    statements.push(statement);
                    input.advance_to(&attempt);
                }
                Err(error) => {
                    errors.push(error);
                    skip_statement(input);
                }
            }
        }
        Ok(())
    };
    if let Err(error) = all.parse2(tokens.clone()) {
        errors.push(error);
    }
    statements
}

/// Goes past the next `;`, or past a block that a name follows.
fn skip_statement(input: ParseStream) {
    while let Ok(token) = input.parse::<TokenTree>() {
        match token {
            TokenTree::Punct(mark) if mark.as_char() == ';' => return,
            TokenTree::Group(block)
                if block.delimiter() == Delimiter::Brace && input.peek(syn::Ident) =>
            {
                return;
            }
            _ => {}
        }
    }
}

/// Skips doc comments. Any other attribute would have no effect, so it is refused.
fn doc_comments(input: ParseStream) -> syn::Result<()> {
    match input.call(Attribute::parse_outer)?.iter().find(|it| !it.path().is_ident("doc")) {
        Some(other) => Err(syn::Error::new_spanned(other, "only doc comments can stand here")),
        None => Ok(()),
    }
}

/// The candidate that `wanted` is most likely a misspelling of.
fn nearest<'a>(
    wanted: &Ident,
    candidates: impl IntoIterator<Item = &'a Ident>,
) -> Option<&'a Ident> {
    let candidates: Vec<_> = candidates.into_iter().collect();
    let meant = crate::errors::nearest(&name(wanted), candidates.iter().map(|it| name(it)))?;
    candidates.into_iter().find(|it| name(it) == meant)
}

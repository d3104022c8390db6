//! What the parsers of automata and dataflows share.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use syn::Attribute;
use syn::parse::ParseStream;
use syn::parse::discouraged::Speculative;

use super::Machine;
use super::recover::parse_all;
use crate::errors::Errors;

/// Parses all statements. After a mistake it goes on, to report the others.
pub(super) fn statements<T>(
    tokens: TokenStream,
    errors: &mut Errors,
    parse: impl Fn(ParseStream, &mut Errors) -> syn::Result<T>,
) -> Machine<T> {
    let (mut statements, earlier) = (Vec::new(), errors.count());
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
    if let Err(error) = parse_all(tokens, all) {
        errors.push(error);
    }
    Machine { statements, is_whole: errors.count() == earlier }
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
pub(super) fn doc_comments(input: ParseStream) -> syn::Result<()> {
    match input.call(Attribute::parse_outer)?.iter().find(|it| !it.path().is_ident("doc")) {
        Some(other) => Err(syn::Error::new_spanned(other, "only doc comments can stand here")),
        None => Ok(()),
    }
}

//! Going on after a syntax error.

use proc_macro2::{Delimiter, Group, Ident, Spacing, TokenStream, TokenTree};
use syn::ext::IdentExt;
use syn::parse::discouraged::Speculative;
use syn::parse::{ParseStream, Parser};
use syn::{Attribute, Result, Token, braced, token};

use super::party::starts_named_party;
use super::port::starts_port;
use crate::errors::Errors;
use crate::tokens::{is_block, is_punct};

pub(super) const NOT_ASYNC: &str =
    "only a port or a whole definition can be `async`, as in `async output rx: T;`";

/// Parses tokens that have no brackets of their own. syn blames a sudden end on the enclosing
/// bracket, and else on the whole macro, so they get a pair that stands at the last token.
pub(super) fn parse_all<T>(
    tokens: TokenStream,
    parse: impl FnOnce(ParseStream) -> Result<T>,
) -> Result<T> {
    let last = tokens.clone().into_iter().last();
    let mut group = Group::new(Delimiter::Brace, tokens);
    if let Some(last) = last {
        group.set_span(last.span());
    }
    let within = |input: ParseStream| {
        let content;
        braced!(content in input);
        parse(&content)
    };
    within.parse2(TokenTree::Group(group).into())
}

/// Parses something, or leaves the input where it was.
pub(super) fn attempt<T>(
    input: ParseStream,
    parse: impl FnOnce(ParseStream) -> Result<T>,
) -> Result<T> {
    let fork = input.fork();
    let parsed = parse(&fork)?;
    input.advance_to(&fork);
    Ok(parsed)
}

/// Parses one statement; or reports why not, and skips it.
pub(super) fn recover<T>(
    input: ParseStream,
    errors: &mut Errors,
    parse: impl FnOnce(ParseStream, &mut Errors) -> Result<T>,
) -> Option<T> {
    let parsed = attempt(input, |input| parse(input, errors));
    if parsed.is_err() {
        skip_statement(input);
    }
    errors.report(parsed)
}

/// Skips at least one token. It stops before a port or a party even if the `;` is missing, so none is lost.
fn skip_statement(input: ParseStream) {
    skip_through(input, |tree| {
        is_end(tree, input) || starts_port(input) || starts_named_party(input)
    });
}

/// Whether a statement or item ends with this token, which `rest` follows.
pub(super) fn is_end(tree: &TokenTree, rest: ParseStream) -> bool {
    let goes_on = || rest.peek(Token![else]) || rest.peek(Token![;]) || rest.peek(Token![->]);
    is_punct(tree, ';') || is_block(tree) && !goes_on()
}

/// Takes tokens up to and with the first that `is_last`.
pub(super) fn skip_through(
    input: ParseStream,
    mut is_last: impl FnMut(&TokenTree) -> bool,
) -> TokenStream {
    let mut trees = Vec::new();
    while let Ok(tree) = input.parse::<TokenTree>() {
        let is_last = is_last(&tree);
        trees.push(tree);
        if is_last {
            break;
        }
    }
    trees.into_iter().collect()
}

/// The attributes that come next, without the malformed ones.
pub(super) fn attributes(input: ParseStream, errors: &mut Errors) -> Vec<Attribute> {
    let mut attrs = Vec::new();
    while input.peek(Token![#]) {
        let tokens = skip_through(input, |tree| {
            let is_inner = is_punct(tree, '#') && input.peek(Token![!]);
            matches!(tree, TokenTree::Group(_)) || !is_inner && !input.peek(token::Bracket)
        });
        match Attribute::parse_outer.parse2(tokens.clone()) {
            Ok(parsed) => attrs.extend(parsed),
            Err(_) => errors.at(tokens, "expected an attribute such as `#[reo(lazy)]`, or `///`"),
        }
    }
    attrs
}

/// Reports an `async` that comes next, and skips it. One that is meant as a name stays.
pub(super) fn misplaced_async(input: ParseStream, errors: &mut Errors, message: &str) -> bool {
    let is_next = input.peek(Token![async])
        && (input.peek2(Ident::peek_any) || input.peek2(token::Paren) || input.peek2(Token![&]));
    if is_next {
        errors.at(skip_through(input, |_| true), message);
    }
    is_next
}

/// The name of a definition, port or parameter. A keyword is reported, and taken as raw.
pub(super) fn declared_name(input: ParseStream, errors: &mut Errors) -> Result<Ident> {
    if input.peek(syn::Ident) || !input.peek(Ident::peek_any) {
        return input.parse();
    }
    let keyword = input.call(Ident::parse_any)?;
    let text = keyword.to_string();
    if ["_", "self", "Self", "super", "crate", "$crate"].contains(&&*text) {
        return Err(syn::Error::new_spanned(keyword, format!("`{text}` cannot be a name")));
    }
    errors.at(&keyword, format!("`{text}` is a keyword; choose another name, or write `r#{text}`"));
    Ok(Ident::new_raw(&text, keyword.span()))
}

/// Counts the `<` that are open, token by token.
#[derive(Default)]
pub(super) struct Angles {
    pub(super) open: usize,
    is_in_arrow: bool,
}

impl Angles {
    pub(super) fn pass(&mut self, tree: &TokenTree) {
        if is_punct(tree, '<') {
            self.open += 1;
        } else if is_punct(tree, '>') && !self.is_in_arrow {
            self.open = self.open.saturating_sub(1);
        }
        self.is_in_arrow = matches!(tree, TokenTree::Punct(punct)
            if punct.as_char() == '-' && punct.spacing() == Spacing::Joint);
    }
}

/// Skips the rest of a list's element, and the comma after it.
pub(super) fn skip_element(input: ParseStream) -> TokenStream {
    let mut angles = Angles::default();
    skip_through(input, |tree| {
        angles.pass(tree);
        angles.open == 0 && is_punct(tree, ',')
    })
}

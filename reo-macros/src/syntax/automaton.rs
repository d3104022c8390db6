//! The statements of an automaton, other than its ports.

use proc_macro2::{Span, TokenTree};
use syn::parse::{Parse, ParseStream};
use syn::{Block, Expr, Ident, LitStr, Token, Type, token};

use super::recover::parse_all;
use crate::errors::Errors;

mod keyword {
    syn::custom_keyword!(after);
    syn::custom_keyword!(at);
    syn::custom_keyword!(cell);
    syn::custom_keyword!(closed);
    syn::custom_keyword!(now);
    syn::custom_keyword!(on);
    syn::custom_keyword!(require);
    syn::custom_keyword!(state);
}

pub enum Statement {
    Cell(Box<Cell>),
    Requirement(Box<Requirement>),
    State(State),
}

/// `require condition, "message";`
#[derive(Clone)]
pub struct Requirement {
    pub condition: Expr,
    pub message: LitStr,
}

/// `cell name: Type = start;`
#[derive(Clone)]
pub struct Cell {
    pub name: Ident,
    pub ty: Option<Type>,
    pub start: Expr,
}

/// `state Name { steps }`
pub struct State {
    pub name: Ident,
    pub steps: Vec<Step>,
}

/// `on (ports) if guard => Target { body }`
pub struct Step {
    pub on: Span,
    pub ports: Vec<Listed>,
    pub times: Vec<Time>,
    /// The name after `now`.
    pub now: Option<Ident>,
    pub guard: Option<Expr>,
    pub target: Option<Ident>,
    pub body: Option<Block>,
}

/// `port` or `closed port`
pub struct Listed {
    pub closed: bool,
    pub name: Ident,
}

/// `after span` or `at instant`
#[derive(Clone)]
pub struct Time {
    pub keyword: Ident,
    pub value: Expr,
}

impl Statement {
    /// A mistake in one step goes to `errors`, and the other steps are still read.
    pub(super) fn parse(input: ParseStream, errors: &mut Errors) -> syn::Result<Self> {
        if input.peek(keyword::cell) {
            return Ok(Statement::Cell(input.parse()?));
        }
        if input.parse::<Option<keyword::require>>()?.is_some() {
            return Ok(Statement::Requirement(input.parse()?));
        }
        if input.peek(keyword::on) {
            return Err(input.error("a step belongs in a state: `state Name { on (...) ... }`"));
        }
        if input.parse::<Option<keyword::state>>()?.is_none() {
            return Err(input.error("expected `input`, `output`, `require`, `cell` or `state`"));
        }
        let mut state = State { name: input.parse()?, steps: Vec::new() };
        let body;
        syn::braced!(body in input);
        while !body.is_empty() {
            let tokens = next_step(&body)?;
            match parse_all(tokens, Step::parse) {
                Ok(step) => state.steps.push(step),
                Err(error) => errors.push(error),
            }
        }
        Ok(Statement::State(state))
    }
}

/// The tokens of one step, so that a mistake in it spares the others.
fn next_step(input: ParseStream) -> syn::Result<proc_macro2::TokenStream> {
    let mut tokens = Vec::new();
    // Doc comments belong to the step after them.
    while input.peek(Token![#]) && input.peek2(token::Bracket) {
        tokens.extend([input.parse::<TokenTree>()?, input.parse()?]);
    }
    tokens.extend(input.parse::<Option<TokenTree>>()?);
    let ends_a_step = |token: &TokenTree| match token {
        TokenTree::Punct(mark) => matches!(mark.as_char(), ';' | ','),
        TokenTree::Group(group) => group.delimiter() != proc_macro2::Delimiter::Parenthesis,
        _ => false,
    };
    while !input.is_empty()
        && !(tokens.last().is_some_and(ends_a_step)
            && (input.peek(keyword::on) || input.peek(Token![#])))
    {
        tokens.push(input.parse()?);
    }
    Ok(tokens.into_iter().collect())
}

impl Parse for Cell {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        input.parse::<keyword::cell>()?;
        let name: Ident = input.parse()?;
        let ty = input.parse::<Option<Token![:]>>()?.map(|_| input.parse()).transpose()?;
        if input.parse::<Option<Token![=]>>()?.is_none() {
            return Err(input.error(format!("expected `=` and the start value of `{name}`")));
        }
        let start = input.parse()?;
        input.parse::<Token![;]>()?;
        Ok(Cell { name, ty, start })
    }
}

impl Parse for Requirement {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let condition = input.parse()?;
        if input.parse::<Option<Token![,]>>()?.is_none() || !input.peek(LitStr) {
            let message = "a requirement needs a message, as a string literal: \
                `require condition, \"what is wrong\";`";
            return Err(syn::Error::new_spanned(condition, message));
        }
        let message = input.parse()?;
        input.parse::<Option<Token![,]>>()?;
        input.parse::<Token![;]>()?;
        Ok(Requirement { condition, message })
    }
}

impl Parse for Step {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        super::machine::doc_comments(input)?;
        if input.peek(keyword::require) {
            return Err(input.error(
                "`require` checks the arguments of `new`, so it stands outside the states; \
                a step takes `if guard`",
            ));
        }
        if !(input.peek(keyword::on) && input.peek2(token::Paren)) {
            return Err(input.error("expected a step: `on (ports) if guard => State { body }`"));
        }
        let on = input.parse::<keyword::on>()?.span;
        let list;
        syn::parenthesized!(list in input);
        let (mut ports, mut times, mut now) = (Vec::new(), Vec::new(), None);
        while !list.is_empty() {
            // A name with nothing after it is a port.
            let ahead = list.fork();
            let is_word =
                ahead.parse::<Ident>().is_ok() && !ahead.is_empty() && !ahead.peek(Token![,]);
            if is_word && (list.peek(keyword::after) || list.peek(keyword::at)) {
                times.push(Time { keyword: list.parse()?, value: list.parse()? });
            } else if is_word && let Some(keyword) = list.parse::<Option<keyword::now>>()? {
                if now.replace(list.parse()?).is_some() {
                    return Err(syn::Error::new(keyword.span, "this step has `now` twice"));
                }
            } else {
                ports.push(list.parse()?);
            }
            if !list.is_empty() {
                list.parse::<Token![,]>()?;
            }
        }
        let guard =
            input.parse::<Option<Token![if]>>()?.map(|_| Expr::parse_without_eager_brace(input));
        let guard = guard.transpose()?;
        let target = input.parse::<Option<Token![=>]>>()?.map(|_| input.parse()).transpose()?;
        let body: Option<Block> = input.peek(token::Brace).then(|| input.parse()).transpose()?;
        if input.peek(Token![;]) || input.peek(Token![,]) {
            input.parse::<TokenTree>()?;
        } else if body.is_none() && !input.is_empty() {
            return Err(
                input.error("expected `if guard`, `=> State`, a body or `;`, in that order")
            );
        }
        if !input.is_empty() {
            return Err(input.error("expected the next step: `on (ports) ...`"));
        }
        Ok(Step { on, ports, times, now, guard, target, body })
    }
}

impl Parse for Listed {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        // A port may itself be called `closed`.
        let closed = input.peek(keyword::closed) && input.peek2(Ident);
        if closed {
            input.parse::<keyword::closed>()?;
        }
        Ok(Listed { closed, name: input.parse()? })
    }
}

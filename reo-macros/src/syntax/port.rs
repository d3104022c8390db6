//! Parses ports. One whose name can be read is never lost: at worst, its type is an error.

use proc_macro2::Ident;
use reo_automata::shape::Direction;
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::visit::{self, Visit};
use syn::{Attribute, Error, Expr, Result, Token, Type, Visibility, bracketed, token};

use super::party::starts_named_party;
use super::recover::{attempt, declared_name, is_end, misplaced_async, skip_through};
use super::{Clock, Form, Port};
use crate::errors::{Errors, nearest};

mod keyword {
    syn::custom_keyword!(input);
    syn::custom_keyword!(output);
    syn::custom_keyword!(when);
}

/// `input` and `output` are keywords only before a name, so nodes and ports may be called so.
pub(super) fn starts_port(input: ParseStream) -> bool {
    let input = input.fork();
    _ = input.parse::<Option<Token![async]>>();
    (input.peek(keyword::input) || input.peek(keyword::output))
        && input.peek2(Ident::peek_any)
        && !input.peek2(Token![as])
}

/// Whether a port, a party or a `let` comes next. None is lost to a port before it that is half typed.
fn starts_declaration(input: ParseStream) -> bool {
    starts_port(input) || starts_named_party(input) || input.peek(Token![let])
}

/// Whether what comes next is a port, or is meant to be one: `inptu a: T`, `pub input a` or `a: T`.
pub(super) fn looks_like_port(input: ParseStream, form: Form) -> bool {
    let ahead = input.fork();
    if ahead.parse::<Visibility>().is_ok() && starts_port(&ahead) {
        return true;
    }
    _ = ahead.parse::<Option<Token![async]>>();
    let Ok(first) = ahead.call(Ident::parse_any).map(|word| word.to_string()) else { return false };
    let is_declaration = ahead.call(Ident::parse_any).is_ok()
        && (["let", "cell"].contains(&&*first) || nearest(&first, ["let", "cell"]).is_some());
    let is_typed = subscript(&ahead).is_ok() && ahead.peek(Token![:]) && !ahead.peek(Token![::]);
    is_typed && !is_declaration && (form == Form::Connector || direction(&first).is_some())
}

/// The keyword that a word is meant to be.
fn direction(word: &str) -> Option<&'static str> {
    let keywords = ["input", "output"];
    let whole = keywords.into_iter().find(|keyword| word.len() > 1 && keyword.starts_with(word));
    whole.or_else(|| nearest(word, keywords))
}

/// Parses a declaration that [`looks_like_port`].
pub(super) fn parse(
    input: ParseStream,
    attrs: Vec<Attribute>,
    form: Form,
    errors: &mut Errors,
) -> Vec<Port> {
    let head = attempt(input, |input| head(input, errors));
    let Some((mut is_async, direction, name)) = errors.report(head) else {
        skip_declaration(input);
        return Vec::new();
    };
    let mut names = vec![name];
    if input.peek(Token![,]) {
        errors.push(input.error("expected `:`; each port has a declaration of its own"));
        while let Ok(name) = attempt(input, |input| input.parse::<Token![,]>().and(input.parse())) {
            names.push(name);
        }
    }
    let tail = attempt(input, |input| tail(input, form, &mut is_async, errors));
    let tail = if names.len() > 1 { tail.ok() } else { errors.report(tail) };
    if tail.is_none() && !starts_declaration(input) {
        skip_declaration(input);
    }
    let (len, ty, clock) = tail.unwrap_or_else(|| (None, errors.stand_in(), None));
    let ty = if direction.is_some() { ty } else { errors.stand_in() };
    let direction = direction.unwrap_or(Direction::Input);
    let port = |name| {
        let (attrs, len, ty, clock) = (attrs.clone(), len.clone(), ty.clone(), clock.clone());
        Port { attrs, is_async, direction, name, len, ty, clock }
    };
    names.into_iter().map(port).collect()
}

fn skip_declaration(input: ParseStream) {
    skip_through(input, |tree| is_end(tree, input) || starts_declaration(input));
}

/// Whether it is `async`; the direction, unless it is anyone's guess; and the name.
fn head(input: ParseStream, errors: &mut Errors) -> Result<(bool, Option<Direction>, Ident)> {
    let vis: Visibility = input.parse()?;
    if !matches!(vis, Visibility::Inherited) {
        errors.at(vis, "ports are always public; remove this");
    }
    let is_async = input.parse::<Option<Token![async]>>()?.is_some();
    if !input.peek2(Ident::peek_any) {
        let name = input.parse()?;
        errors.at(&name, "a port starts with `input` or `output`, and a node with `let`");
        return Ok((is_async, None, name));
    }
    let word = input.call(Ident::parse_any)?;
    if starts_declaration(input) && input.peek2(Ident::peek_any) {
        return Err(Error::new_spanned(&word, format!("expected a name after `{word}`")));
    }
    let keyword = direction(&word.to_string());
    match keyword {
        Some(keyword) if word == keyword => {}
        Some(keyword) => {
            errors.at(&word, format!("unknown keyword `{word}`; did you mean `{keyword}`?"))
        }
        None => errors.at(&word, format!("expected `input`, `output` or `let`, found `{word}`")),
    }
    let direction =
        keyword.map(|word| if word == "input" { Direction::Input } else { Direction::Output });
    let is_late = misplaced_async(input, errors, &format!("`async` goes before `{word}`"));
    Ok((is_async || is_late, direction, declared_name(input, errors)?))
}

/// All that follows the name.
fn tail(
    input: ParseStream,
    form: Form,
    is_async: &mut bool,
    errors: &mut Errors,
) -> Result<(Option<Expr>, Type, Option<Clock>)> {
    let len = subscript(input)?;
    if !input.peek(Token![:]) {
        return Err(input.error("expected `:` and the type of the port's values"));
    }
    let colon = input.parse::<Token![:]>()?;
    if input.is_empty() || input.peek(Token![;]) || starts_declaration(input) {
        return Err(Error::new_spanned(colon, "expected the type of the port's values after `:`"));
    }
    *is_async |= misplaced_async(input, errors, "`async` goes before `input` or `output`");
    let ty = input.parse()?;
    if is_unsized(&ty) {
        return Err(Error::new_spanned(
            ty,
            "a port's values need a known size; put this in a `Box`",
        ));
    }
    let mut unnamed = Unnamed(Ok(()));
    unnamed.visit_type(&ty);
    unnamed.0?;
    let mut clock = None;
    if let Some(when) = input.parse::<Option<keyword::when>>()? {
        if form != Form::Dataflow {
            return Err(Error::new_spanned(when, "only the ports of a `dataflow` have clocks"));
        }
        let is_negated = input.parse::<Option<Token![!]>>()?.is_some();
        clock = Some(Clock { name: input.parse()?, is_negated });
    }
    if let Some(comma) = input.parse::<Option<Token![,]>>()? {
        errors.at(comma, "a port ends with `;`, not `,`");
    } else if input.parse::<Option<Token![;]>>()?.is_none() {
        let error = Error::new_spanned(&ty, "expected `;` after this type");
        if !input.is_empty() && !input.peek(Token![#]) && !starts_declaration(input) {
            return Err(error);
        }
        errors.push(error);
    }
    Ok((len, ty, clock))
}

fn is_unsized(ty: &Type) -> bool {
    match ty {
        Type::Slice(_) | Type::TraitObject(_) => true,
        Type::Path(path) => path.path.is_ident("str"),
        _ => false,
    }
}

/// Finds what a struct's field cannot have in its type.
struct Unnamed(Result<()>);

impl Visit<'_> for Unnamed {
    fn visit_type(&mut self, ty: &Type) {
        let message = match ty {
            Type::Infer(_) | Type::ImplTrait(_) => {
                "a port's type must be written out; to leave it open, add a generic parameter"
            }
            Type::Reference(reference) if reference.lifetime.is_none() => {
                "values pass between threads, so a reference must be `&'static`"
            }
            // Their lifetimes may be left out.
            Type::FnPtr(_) | Type::TraitObject(_) => return,
            _ => return visit::visit_type(self, ty),
        };
        self.0 = Err(Error::new_spanned(ty, message));
    }

    fn visit_expr(&mut self, _: &Expr) {}
}

/// `[expr]`, if that comes next.
pub(super) fn subscript(input: ParseStream) -> Result<Option<Expr>> {
    if !input.peek(token::Bracket) {
        return Ok(None);
    }
    let content;
    let brackets = bracketed!(content in input);
    if content.is_empty() {
        return Err(Error::new(brackets.span.join(), "expected a size or an index between these"));
    }
    let expr = Expr::parse(&content)?;
    if content.is_empty() { Ok(Some(expr)) } else { Err(content.error("expected `]`")) }
}

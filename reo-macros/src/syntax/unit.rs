//! Parses the items of one `reo!`.

use proc_macro2::{Group, TokenStream, TokenTree};
use quote::ToTokens;
use syn::parse::{Parse, ParseStream};
use syn::{Attribute, Error, Item, ItemUse, LitStr, Path, Result, Token, UseTree};

use super::cfg::Cfgs;
use super::definition::{self, starts_definition};
use super::recover::{
    NOT_ASYNC, attempt, attributes, is_end, misplaced_async, parse_all, recover, skip_through,
};
use super::{Unit, Use, fragments, limits};
use crate::errors::Errors;

/// Parses as much as it can. It reports each mistake once, and goes on at the next statement.
pub fn parse(tokens: TokenStream, errors: &mut Errors) -> Unit {
    let mut unit = Unit { tokens: tokens.clone(), ..Unit::default() };
    let mut cfgs = Cfgs::default();
    let outcome = limits::check(&tokens).and_then(|()| {
        parse_all(fragments::normalise(tokens), |input| {
            while !input.is_empty() {
                item(input, &mut unit, &mut cfgs, errors);
            }
            Ok(())
        })
    });
    errors.report(outcome);
    // Each import was put in front of those fetched before it.
    unit.imports.reverse();
    unit.open_cfg = cfgs.into_open();
    unit
}

fn item(input: ParseStream, unit: &mut Unit, cfgs: &mut Cfgs, errors: &mut Errors) {
    if input.peek(Token![;]) {
        skip_through(input, |_| true);
        return;
    } else if input.peek(Token![@]) {
        recover(input, errors, |input, _| answer(input, unit, cfgs));
        return;
    }
    let mut attrs = attributes(input, errors);
    let is_kept = cfgs.keep(&mut attrs, errors);
    let mut parsed = Unit::default();
    if input.is_empty() {
        if let Some(attr) = attrs.last() {
            errors.at(attr, "expected a definition after this");
        }
    } else if let Err(error) =
        attempt(input, |input| contents(input, attrs, is_kept, &mut parsed, cfgs, errors))
    {
        errors.push(error);
        let is_next = || input.peek(Token![pub]) || input.peek(Token![#]);
        let mut is_own = true;
        skip_through(input, |tree| {
            // Its own `pub connector` starts nothing new.
            is_own &= starts_definition(input) && is_qualifier(tree);
            let is_at_use = input.peek(Token![use]) && !is_qualifier(tree);
            is_end(tree, input) || is_at_use || !is_own && (is_next() || starts_definition(input))
        });
    }
    if is_kept {
        unit.uses.append(&mut parsed.uses);
        unit.definitions.append(&mut parsed.definitions);
        unit.strays.extend(parsed.strays);
    }
}

/// Whether a token may stand before the keyword of an item.
fn is_qualifier(tree: &TokenTree) -> bool {
    match tree {
        TokenTree::Ident(word) => word == "pub" || word == "async",
        other => matches!(other, TokenTree::Group(_)),
    }
}

/// `@ …`, which no user writes: the answer to a question that an earlier expansion asked rustc.
fn answer(input: ParseStream, unit: &mut Unit, cfgs: &mut Cfgs) -> Result<()> {
    let at = input.parse::<Token![@]>()?;
    let tokens = if input.peek(syn::LitBool) {
        return cfgs.parse_answer(input);
    } else if input.peek(LitStr) {
        input.parse::<LitStr>()?.value().parse().ok()
    } else {
        input.parse::<Group>().ok().map(|group| group.stream())
    };
    let tokens = tokens.ok_or_else(|| Error::new_spanned(at, definition::EXPECTED))?;
    // Its own `reo!` has reported its errors.
    unit.imports.push(parse(tokens, &mut Errors::default()));
    Ok(())
}

fn contents(
    input: ParseStream,
    attrs: Vec<Attribute>,
    is_kept: bool,
    unit: &mut Unit,
    cfgs: &mut Cfgs,
    errors: &mut Errors,
) -> Result<()> {
    if input.peek2(Token![use]) {
        misplaced_async(input, errors, NOT_ASYNC);
    }
    let item = if starts_definition(input) { None } else { attempt(input, Item::parse).ok() };
    match item {
        None if input.peek(Token![use]) => return input.parse::<ItemUse>().map(drop),
        None => unit.definitions.push(definition::parse(input, attrs, is_kept, cfgs, errors)?),
        Some(Item::Use(item)) if !is_from_std(&item.tree) => {
            if !matches!(item.vis, syn::Visibility::Inherited) {
                errors.at(&item.vis, "a `use` in `reo!` is private; re-export outside the macro");
            }
            let prefix = Path { leading_colon: item.leading_colon, segments: Default::default() };
            errors.report(uses(item.tree, prefix, &mut unit.uses));
        }
        Some(item) => {
            let message = match item {
                Item::Use(_) => {
                    "a `use` in `reo!` brings in definitions only; move this one outside"
                }
                _ => "`reo!` holds connectors, automata and dataflows only; move this item outside",
            };
            let tokens = item.into_token_stream();
            errors.at(tokens.clone().into_iter().next(), message);
            unit.strays.extend(quote::quote!(#(#attrs)* #tokens));
        }
    }
    Ok(())
}

fn is_from_std(tree: &UseTree) -> bool {
    matches!(tree, UseTree::Path(path) if ["std", "core", "alloc"].iter().any(|std| path.ident == std))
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
            let message = "`reo!` cannot import with `*`; name each definition";
            return Err(Error::new_spanned(glob, message));
        }
        UseTree::Name(name) => (name.ident.clone(), name.ident),
        UseTree::Rename(rename) => (rename.ident, rename.rename),
    };
    if ["self", "super", "crate"].iter().any(|module| last == module) {
        return Err(Error::new_spanned(last, "expected the name of a definition, not a module"));
    }
    path.segments.push(last.into());
    all.push(Use { path, name });
    Ok(())
}

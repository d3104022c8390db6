//! `use`, while its path may be half typed or wrong.
//!
//! A definition is fetched by calling the macro at its path, and if there is none, nothing of the unit is ever
//! expanded. No other macro can stand in: rust-analyzer would take that one also where the definition has yet to be
//! written by another `reo!`. So a `use` is not fetched before something needs it.

use proc_macro2::{Delimiter, Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote};

use super::cursor::{cue, hole, word};
use super::view::copy;
use crate::import;
use crate::syntax::{Unit, Use};
use crate::tokens::{is_punct, spelling};

/// Items at which completion offers the rest of each `use`. They come first in every expansion,
/// since the others differ with whether its path parses and resolves.
pub(super) fn offer_paths(unit: &TokenStream) -> TokenStream {
    let trees: Vec<TokenTree> = unit.clone().into_iter().collect();
    let uses = trees.split(|tree| matches!(tree, TokenTree::Ident(word) if word == "use")).skip(1);
    let paths = uses.map(import_path);
    quote!(#(#[cfg(false)] use #paths;)*)
}

/// The path that these tokens start with, however little of it has been typed.
fn import_path(trees: &[TokenTree]) -> TokenStream {
    match trees {
        [colon, rest @ ..] if is_punct(colon, ':') => import_path(rest),
        [TokenTree::Ident(name), colon, rest @ ..] if is_punct(colon, ':') => {
            let (name, rest) = (cue(name), import_path(rest));
            quote!(#name::#rest)
        }
        // A keyword is the start of the next item.
        [TokenTree::Ident(name), ..] if syn::parse2::<Ident>(quote!(#name)).is_ok() => {
            cue(name).into_token_stream()
        }
        [TokenTree::Group(list), ..] => {
            let list: Vec<_> = list.stream().into_iter().collect();
            let paths = list.split(|tree| is_punct(tree, ',')).map(import_path);
            quote!({ #(#paths),* })
        }
        _ => hole().into_token_stream(),
    }
}

/// As [`import::request_next`], with an error if the path of the `use` leads to no definition.
pub fn request_next(unit: &Unit) -> Option<TokenStream> {
    let next = unit.uses.get(unit.imports.len()).filter(|_| unit.open_cfg.is_none());
    let Some(used) = next else { return import::request_next(unit) };
    let (runtime, tokens, path) = (copy(unit.runtime()), &unit.tokens, copy(&used.path));
    let request = match is_needed(unit, &used.name) {
        true => quote!(#path! { [#runtime::reo] #tokens }),
        false => quote!(#runtime::reo! { @ "" #tokens }),
    };
    let check = check_path(used);
    Some(quote!(#request #check))
}

/// Whether a definition uses a name as a part or a callee, or is compared with it.
fn is_needed(unit: &Unit, name: &Ident) -> bool {
    let wanted = word(name);
    unit.definitions.iter().any(|it| {
        let mut compared = it.options.refines.iter().chain(&it.options.equivalent);
        compared.any(|other| word(other) == wanted) || calls(it.tokens.clone(), &wanted)
    })
}

/// Whether the name stands before arguments, which may be generic.
fn calls(tokens: TokenStream, name: &str) -> bool {
    let trees: Vec<TokenTree> = tokens.into_iter().collect();
    trees.iter().enumerate().any(|(at, tree)| match tree {
        TokenTree::Group(group) => calls(group.stream(), name),
        TokenTree::Ident(ident) if word(ident) == name => match &trees[at + 1..] {
            [TokenTree::Group(next), ..] => next.delimiter() == Delimiter::Parenthesis,
            [first, _, third, ..] if is_punct(first, ':') => is_punct(third, '<'),
            [next, ..] => is_punct(next, '<'),
            // It may be all of a fragment from a `macro_rules!`.
            [] => at == 0,
        },
        _ => false,
    })
}

/// Within a block another macro can stand in, since those are expanded after all that is outside. The definition's own
/// turns the error into a string.
fn check_path(Use { path, .. }: &Use) -> TokenStream {
    let message = format!("`{}` is no connector, automaton or dataflow", spelling(path));
    let error = syn::Error::new_spanned(path.segments.last(), message).into_compile_error();
    let path = copy(path);
    quote! {
        const _: () = {
            macro_rules! __reo_missing { ([$($callback:tt)*] $($error:tt)*) => { $($error)* }; }
            use __reo_missing as __reo_found;
            { use #path as __reo_found; let _ = __reo_found!([::core::stringify] #error); }
        };
    }
}

//! Lets the items of a `#[deprecated]` definition name its struct and ports without a warning.
//!
//! `#[allow(deprecated)]` would be an error under `forbid`, and would hide the warnings on the user's
//! closures. But rustc never reports that lint on what a derive wrote. So the items pass through a
//! derive, which makes the marked tokens its own and leaves the others as they are.

use proc_macro2::{Group, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{DeriveInput, Path};

use crate::tokens::{private, unique};

/// Marks code that may name what is deprecated. It must declare each variable that it uses.
pub fn mark(tokens: impl ToTokens) -> TokenStream {
    let marker = private("own_use");
    quote!(#marker(#tokens))
}

/// Hands the items of the definition `name` to the derive.
pub fn wrap(runtime: &Path, name: &str, items: TokenStream) -> TokenStream {
    let carrier = unique("own_use", name);
    quote! {
        #[::core::prelude::v1::derive(#runtime::OwnUse)]
        #[own_use(#items)]
        struct #carrier;
    }
}

/// The derive.
pub fn expand(input: TokenStream) -> TokenStream {
    let items = syn::parse2::<DeriveInput>(input).and_then(|carrier| {
        let attrs = carrier.attrs.iter().filter(|attr| attr.path().is_ident("own_use"));
        attrs.map(|attr| Ok(unmark(attr.meta.require_list()?.tokens.clone()))).collect()
    });
    items.unwrap_or_else(syn::Error::into_compile_error)
}

fn unmark(tokens: TokenStream) -> TokenStream {
    let (marker, mut is_marked) = (private("own_use"), false);
    let trees = tokens.into_iter().map(|tree| match tree {
        TokenTree::Ident(ident) if ident == marker => {
            is_marked = true;
            TokenStream::new()
        }
        TokenTree::Group(group) if std::mem::take(&mut is_marked) => adopt(group.stream()),
        TokenTree::Group(group) => {
            let mut new = Group::new(group.delimiter(), unmark(group.stream()));
            new.set_span(group.span());
            new.into_token_stream()
        }
        other => other.into(),
    });
    trees.collect()
}

/// The same tokens in the same places, as if the derive had written them.
fn adopt(tokens: TokenStream) -> TokenStream {
    let trees = tokens.into_iter().map(|mut tree| {
        let span = Span::call_site().located_at(tree.span());
        match &mut tree {
            // Its hygiene says which crate it is.
            TokenTree::Ident(ident) if ident == "$crate" => return tree,
            TokenTree::Group(group) => {
                *group = Group::new(group.delimiter(), adopt(group.stream()))
            }
            _ => {}
        }
        tree.set_span(span);
        tree
    });
    trees.collect()
}

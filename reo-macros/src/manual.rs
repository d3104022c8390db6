//! Turns pages of the manual into modules for rustdoc.

use std::{env, fs};

use proc_macro2::TokenStream;
use quote::quote;

pub(crate) fn expand(input: TokenStream) -> TokenStream {
    let folder = env::var("CARGO_MANIFEST_DIR").expect("Cargo sets it") + "/docs";
    let pages = Vec::from_iter(input.clone().into_iter().map(|name| name.to_string()));
    let modules = input.into_iter().map(|name| {
        let path = format!("{folder}/{name}.md");
        let text = fs::read_to_string(&path).unwrap_or_else(|error| panic!("{path}: {error}"));
        let text = relink(&text, &pages);
        // `include_str!` tells Cargo that the docs depend on the file.
        quote! { #[doc = #text] pub mod #name { const _: &str = include_str!(#path); } }
    });
    modules.collect()
}

/// Rustdoc cannot follow a link to a file. One to another of the `pages` leads to its module, and any other to the
/// module that holds them.
fn relink(text: &str, pages: &[String]) -> String {
    let mut pieces = text.split("](");
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |text, piece| match piece.split_once(')') {
        Some((target, rest)) if let Some((page, anchor)) = target.split_once(".md") => {
            if pages.iter().any(|it| it == page) {
                text + &format!("](crate::manual::{page}{anchor}){rest}")
            } else {
                text + &format!("](crate::manual#other-pages){rest}")
            }
        }
        _ => text + "](" + piece,
    })
}

#[test]
fn links_to_pages_lead_to_modules() {
    let text = "[a](time.md#clocks), [b](remote.md), [c](#here) and `fs[0](x)`";
    assert_eq!(
        relink(text, &["time".into()]),
        "[a](crate::manual::time#clocks), [b](crate::manual#other-pages), [c](#here) and `fs[0](x)`",
    );
}

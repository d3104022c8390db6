//! What `#[reo(remote)]` adds to a definition: the trait by which a site finds its ports, and tells
//! it from another.

use std::collections::BTreeSet;
use std::hash::Hasher;

use proc_macro2::{Delimiter, Span, TokenStream, TokenTree};
use quote::{quote, quote_spanned};
use reo_automata::Digest;
use reo_automata::shape::Direction;
use syn::spanned::Spanned;

use super::{Emitter, ours};
use crate::declare::Joiner;
use crate::import::Target;
use crate::library::{DefId, Library};
use crate::resolve::Resolved;
use crate::tokens::name;

pub(super) fn items(emitter: &Emitter) -> TokenStream {
    let Emitter { library, id, definition, runtime, private: hidden, .. } = emitter;
    if !definition.syntax.options.remote.is_present() {
        return TokenStream::new();
    }
    let bounds = emitter.fields().map(|(_, port)| {
        let (ty, span) = (&port.ty, Span::call_site().located_at(port.ty.span()));
        match port.direction {
            Direction::Input => {
                quote_spanned!(span=> #runtime::Sender<#ty>: #runtime::remote::Port)
            }
            Direction::Output => {
                quote_spanned!(span=> #runtime::Receiver<#ty>: #runtime::remote::Port)
            }
        }
    });
    let declarations = emitter.fields().map(|(_, port)| {
        let (text, field) = (name(&port.name), ours(&port.name));
        let method = if port.len.is_some() { quote!(array) } else { quote!(port) };
        quote!(.#method(#text, &self.#field))
    });
    let bounds = bounds.chain(emitter.joiners().map(|Joiner { name, party, params, .. }| {
        let span = Span::call_site().located_at(name.span());
        quote_spanned!(span=> #runtime::Joiner<#party, #params>: #runtime::remote::Port)
    }));
    let declarations = declarations.chain(emitter.joiners().map(|joiner| {
        let (text, field) = (name(&joiner.name), ours(&joiner.name));
        quote!(.port(#text, &self.#field))
    }));
    let header =
        emitter.impl_header(Some(quote!(#runtime::remote::Remote)), &Vec::from_iter(bounds));
    let (own, source) = (name(&definition.syntax.name), digest(library, *id));
    let describe = emitter.own_use(quote! {
        fn describe(&self) -> #hidden::Description {
            #hidden::Description::new(#own, #source) #(#declarations)*
        }
    });
    quote!(#header { #describe })
}

/// Covers the definition and those that it uses. It must not vary with the compiler, which rules out
/// the standard hashers and the printing of token streams.
fn digest(library: &Library<Resolved>, root: DefId) -> u64 {
    let (mut text, mut seen, mut work) = (String::new(), BTreeSet::from([root]), vec![root]);
    while let Some(id) = work.pop() {
        spell(library[id].syntax.tokens.clone(), &mut text);
        for site in &library[id].tables.sites {
            if let Target::Definition(used) = site.target
                && seen.insert(used)
            {
                work.push(used);
            }
        }
    }
    let mut digest = Digest::default();
    digest.write(text.as_bytes());
    digest.finish()
}

/// Writes the tokens out, without doc comments.
fn spell(tokens: TokenStream, text: &mut String) {
    for tree in tokens {
        match tree {
            TokenTree::Group(group) if text.ends_with("# ") && is_doc(group.stream()) => {
                text.truncate(text.len() - 2)
            }
            TokenTree::Group(group) => {
                let (open, close) = match group.delimiter() {
                    Delimiter::Parenthesis => ("( ", ") "),
                    Delimiter::Brace => ("{ ", "} "),
                    Delimiter::Bracket => ("[ ", "] "),
                    Delimiter::None => ("", ""),
                };
                text.push_str(open);
                spell(group.stream(), text);
                text.push_str(close);
            }
            TokenTree::Ident(ident) => text.extend([&name(&ident), " "]),
            other => text.extend([&other.to_string(), " "]),
        }
    }
}

fn is_doc(attribute: TokenStream) -> bool {
    matches!(attribute.into_iter().next(), Some(TokenTree::Ident(ident)) if ident == "doc")
}

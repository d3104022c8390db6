//! Declares the macro by which another `reo!` [imports](crate::import) a definition.

use proc_macro2::{Group, Ident, Span, TokenStream, TokenTree};
use quote::quote;
use syn::Visibility;

use crate::import::Home;
use crate::library::{DefId, Library};
use crate::resolve::Resolved;
use crate::tokens::{name, unique};

/// Declares the macro that answers a `use` of this definition.
pub(super) fn export(library: &Library<Resolved>, id: DefId) -> TokenStream {
    let definition = &library[id].syntax;
    let source = without_dollars(source(library, id)).to_string();
    // Exported macros share the crate's root.
    let unique = unique(&name(&definition.name), &source);
    let mut public = definition.name.clone();
    public.set_span(Span::call_site());
    let vis = &definition.vis;
    let attr = matches!(vis, Visibility::Public(_)).then(|| {
        // The one `allow` in an expansion. Only an exported macro can be re-exported as `pub`, the
        // lint fires on any such macro in a function body, and a macro cannot tell where it is called.
        quote! { #[macro_export] #[allow(non_local_definitions)] }
    });
    quote! {
        #[doc(hidden)] #attr
        macro_rules! #unique {
            ([$($reo:tt)*] $($unit:tt)*) => { $($reo)*! { @ #source $($unit)* } };
        }
        #[doc(hidden)]
        #vis use #unique as #public;
    }
}

/// A unit with this definition first, then all that it uses.
fn source(library: &Library<Resolved>, id: DefId) -> TokenStream {
    let (mut imports, mut uses, mut definitions) =
        (Vec::new(), TokenStream::new(), TokenStream::new());
    let mut needed = vec![id];
    let mut next = 0;
    while let Some(&id) = needed.get(next) {
        next += 1;
        if let Home::Imported(import) = &library[id].home {
            let (tokens, name) = (&import.tokens, &import.name);
            imports.push(quote!(@ { #tokens }));
            uses.extend(quote!(use #name;));
            continue;
        }
        definitions.extend(library[id].syntax.tokens.clone());
        for used in library[id].uses() {
            if !needed.contains(&used) {
                needed.push(used);
            }
        }
    }
    imports.reverse();
    quote!(#(#imports)* #uses #definitions)
}

/// `$crate` would not survive as text. Only the wiring is read from that, so any path will do.
fn without_dollars(tokens: TokenStream) -> TokenStream {
    let trees = tokens.into_iter().map(|tree| match tree {
        TokenTree::Group(group) => {
            Group::new(group.delimiter(), without_dollars(group.stream())).into()
        }
        TokenTree::Ident(ident) if ident == "$crate" => Ident::new("crate", ident.span()).into(),
        other => other,
    });
    trees.collect()
}

//! Writes the Rust for a definition: its struct, `new`, and the hidden items behind them.

mod constructors;
mod place;
mod remote;
mod routines;
mod shape;
mod types;
mod wiring;

use std::collections::BTreeSet;

use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use reo_automata::flatten::MAX_PARTS;
use reo_automata::shape::Direction;
use syn::Token;
use syn::punctuated::Punctuated;

use self::place::Place;
use crate::errors::{Errors, is_stand_in};
use crate::flatten::{Flat, port_len};
use crate::import;
use crate::resolve::{DefId, Definition, Library};
use crate::syntax::Port;
use crate::tokens::{name, private};

/// What all the items of one definition have in common.
pub struct Emitter<'a> {
    pub library: &'a Library,
    pub id: DefId,
    pub definition: &'a Definition,
    /// The path of `reo_rt`.
    pub runtime: syn::Path,
    /// The path of its hidden module.
    pub private: TokenStream,
}

/// `notes` are paragraphs to add to the struct's docs.
pub fn definition(
    library: &Library,
    id: DefId,
    flat: Option<&Flat>,
    notes: &[String],
) -> TokenStream {
    let definition = &library[id];
    let runtime = definition.syntax.options.runtime();
    let emitter =
        Emitter { library, id, definition, private: quote!(#runtime::__private), runtime };
    let (pictures, picture_items) = crate::picture::draw(&emitter, flat);
    let items = [
        emitter.structure(&[&pictures, notes].concat()),
        picture_items,
        remote::items(&emitter),
        emitter.constructors(flat),
        emitter.debug().unwrap_or_default(),
        emitter.port_types(),
        crate::machine::items(&emitter),
        import::export(library, id),
    ];
    items.into_iter().collect()
}

/// What stands for a definition whose ports are not known: a name for the type of an error.
pub fn unknown(library: &Library, id: DefId, errors: &Errors) -> TokenStream {
    let Definition { syntax, generics, .. } = &library[id];
    let (vis, own, params) = (&syntax.vis, ours(&syntax.name), generics.on_struct.declared());
    let types = generics.on_struct.types();
    let (stand_in, export) =
        (errors.stand_in_using(quote!(#(#types,)*)), import::export(library, id));
    quote!(#[doc(hidden)] #vis type #own<#(#params),*> = #stand_in; #export)
}

/// The user's name, marked as ours. Editors still find it, and lints on unused items stay quiet: a
/// definition that is only a part never builds its struct.
fn ours(ident: &Ident) -> Ident {
    let mut ident = ident.clone();
    ident.set_span(Span::call_site().located_at(ident.span()));
    ident
}

impl Emitter<'_> {
    /// The ports, each with its place among those declared. A name that is declared twice has one field.
    pub fn fields(&self) -> impl Iterator<Item = (usize, &Port)> {
        let mut seen = BTreeSet::new();
        self.definition
            .ports
            .iter()
            .enumerate()
            .filter(move |(_, port)| seen.insert(name(&port.name)))
    }

    /// `impl<…> Trait for Name<…> where …`, with the user's bounds and `extra`.
    pub fn impl_header(&self, of_trait: Option<TokenStream>, extra: &[TokenStream]) -> TokenStream {
        let (half, name) = (&self.definition.generics.on_struct, &self.definition.syntax.name);
        let (declared, applied, predicates) = (half.declared(), half.applied(), &half.predicates);
        let of_trait = of_trait.map(|path| quote!(#path for));
        quote!(impl<#(#declared),*> #of_trait #name<#(#applied),*> where #(#predicates,)* #(#extra,)*)
    }

    /// The path of a port's type, without the type of its values.
    fn handle(&self, port: &Port) -> TokenStream {
        let runtime = &self.runtime;
        match (port.direction, port.is_async) {
            (Direction::Input, false) => quote!(#runtime::Sender),
            (Direction::Output, false) => quote!(#runtime::Receiver),
            (Direction::Input, true) => quote!(#runtime::AsyncSender),
            (Direction::Output, true) => quote!(#runtime::AsyncReceiver),
        }
    }

    fn structure(&self, notes: &[String]) -> TokenStream {
        let definition = self.definition;
        let fields = self.fields().map(|(at, port)| {
            let (attrs, field, mut item) =
                (&port.attrs, ours(&port.name), port.ty.to_token_stream());
            if is_stand_in(&port.ty) {
                // The type that was meant may be the only one to use these.
                let types = definition.generics.on_struct.types();
                item = quote!((#item, #(#types,)*));
            }
            let place = Place::of(&port.ty);
            let handle = place.put(self.handle(port));
            let handle = quote_spanned!(place.last=> #handle<#item>);
            let len = port_len(self.library, self.id, at, &[])
                .filter(|&len| len <= MAX_PARTS)
                .map(Literal::usize_unsuffixed);
            let ty = match (&port.len, len) {
                (None, _) => handle,
                (Some(_), Some(len)) => quote!([#handle; #len]),
                (Some(_), None) => quote!(::std::vec::Vec<#handle>),
            };
            quote!(#(#attrs)* pub #field: #ty)
        });
        let (attrs, vis, own) =
            (&definition.syntax.attrs, &definition.syntax.vis, ours(&definition.syntax.name));
        let (params, predicates) =
            (&definition.generics.on_struct.params, &definition.generics.on_struct.predicates);
        quote! {
            #(#attrs)*
            #(#[doc = ""] #[doc = #notes])*
            #vis struct #own<#(#params),*> where #(#predicates,)* { #(#fields,)* }
        }
    }

    /// `Debug`, unless the user derives it.
    fn debug(&self) -> Option<TokenStream> {
        let syntax = &self.definition.syntax;
        let mut derives = syntax.attrs.iter().filter(|attr| attr.path().is_ident("derive"));

        let derives_it = |attr: &syn::Attribute| {
            let paths = attr.parse_args_with(Punctuated::<syn::Path, Token![,]>::parse_terminated);
            paths
                .iter()
                .flatten()
                .flat_map(|path| path.segments.last())
                .any(|last| last.ident == "Debug")
        };
        if derives.any(derives_it) {
            return None;
        }
        let header = self.impl_header(Some(quote!(::core::fmt::Debug)), &[]);
        let (own, formatter) = (name(&syntax.name), private("formatter"));
        Some(quote! {
            #header {
                fn fmt(&self, #formatter: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                    #formatter.debug_struct(#own).finish_non_exhaustive()
                }
            }
        })
    }

    /// Lets an alias in another module name the type of each port.
    fn port_types(&self) -> TokenStream {
        let (half, hidden) = (&self.definition.generics.on_struct, &self.private);
        let (declared, applied, predicates) = (half.declared(), half.applied(), &half.predicates);
        let own = &self.definition.syntax.name;
        let impls = self.definition.ports.iter().enumerate().map(|(at, port)| {
            let (at, ty) = (Literal::usize_unsuffixed(at), &port.ty);
            let place = Place::of(ty);
            let (names, item) =
                (place.put(quote!(#hidden::Names)), Ident::new("ReoItem", place.last));
            // `type Item = Private` would be an error, where the field is at most a warning.
            quote_spanned! {place.last=>
                #[doc(hidden)]
                impl<#(#declared,)* #item> #hidden::PortType<#at> for #own<#(#applied),*>
                where #(#predicates,)* Self: #names<#ty, Named = #item>
                { type Item = #item; }
            }
        });
        impls.collect()
    }
}

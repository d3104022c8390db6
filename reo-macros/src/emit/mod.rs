//! Writes the Rust for a definition: its struct, `new`, and the hidden items behind them.

mod automaton;
mod constructors;
mod dataflow;
mod export;
mod party;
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

pub use dataflow::stepper_name;

use self::export::export;
use self::place::Place;
use crate::declare::{Half, Joiner, field_types};
use crate::errors::{Errors, is_stand_in};
use crate::library::{DefId, Library};
use crate::own_use;
use crate::picture::{Drawn, Pictures};
use crate::syntax::Port;
use crate::tokens::{name, private};

/// What all the items of one definition have in common.
struct Emitter<'a> {
    library: &'a Library<Drawn>,
    id: DefId,
    definition: &'a Drawn,
    errors: &'a Errors,
    /// Whether the user's code is written, which it cannot be after an error.
    has_code: bool,
    /// The path of `reo_rt`.
    runtime: syn::Path,
    /// The path of its hidden module.
    private: TokenStream,
}

/// The name and generics of a struct.
type Struct<'a> = (&'a Ident, &'a Half);

/// Whether the functions that hold the user's code have their bodies.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Bodies {
    Written,
    Omitted,
}

/// Writes the local definitions.
pub fn emit(library: &Library<Drawn>, errors: &Errors) -> TokenStream {
    library.local().map(|id| items(library, id, Bodies::Written, errors)).collect()
}

/// Writes one of them.
pub fn items(library: &Library<Drawn>, id: DefId, bodies: Bodies, errors: &Errors) -> TokenStream {
    let definition = &library[id];
    let Some(pictures) = &definition.pictures else { return unknown(library, id, errors) };
    let runtime = definition.syntax.options.runtime();
    let (private, has_code) =
        (quote!(#runtime::__private), bodies == Bodies::Written && library.is_sound(id));
    let emitter = Emitter { library, id, definition, errors, has_code, private, runtime };
    let structure = emitter.structure(&[&pictures.docs, definition.note.as_slice()].concat());
    let items = [
        party::impls(&emitter),
        emitter.pictures(pictures),
        remote::items(&emitter),
        emitter.constructors(),
        emitter.debug(&definition.syntax.attrs, emitter.own_struct()),
        emitter.port_types(),
        dataflow::stepper(&emitter),
    ];
    let mut items = items.into_iter().collect();
    if emitter.has_deprecation() {
        items = own_use::wrap(&emitter.runtime, &name(&definition.syntax.name), items);
    }
    [structure, party::structures(&emitter), items, export(library, id)].into_iter().collect()
}

/// What stands for a definition whose ports are not known: a name for the type of an error.
fn unknown(library: &Library<Drawn>, id: DefId, errors: &Errors) -> TokenStream {
    let (syntax, generics) = (&library[id].syntax, &library[id].generics);
    let (vis, own, params) = (&syntax.vis, ours(&syntax.name), generics.on_struct.declared());
    let types = generics.on_struct.types();
    let (stand_in, export) = (errors.stand_in_using(quote!(#(#types,)*)), export(library, id));
    quote!(#[doc(hidden)] #vis type #own<#(#params),*> = #stand_in; #export)
}

/// The user's name, marked as ours. Editors still find it, and lints on unused items stay quiet: a
/// definition that is only a part never builds its struct.
fn ours(ident: &Ident) -> Ident {
    let mut ident = ident.clone();
    ident.set_span(Span::call_site().located_at(ident.span()));
    ident
}

/// The ports, each with its place among those declared. A name that is declared twice has one field.
fn distinct(ports: &[Port]) -> impl Iterator<Item = (usize, &Port)> {
    let mut seen = BTreeSet::new();
    ports.iter().enumerate().filter(move |(_, port)| seen.insert(name(&port.name)))
}

impl Emitter<'_> {
    /// Whether the definition or one of its fields is `#[deprecated]`.
    fn has_deprecation(&self) -> bool {
        let ports = self.definition.syntax.parties.iter().flat_map(|party| &party.ports);
        let of_ports = self.definition.ports.iter().chain(ports).flat_map(|port| &port.attrs);
        let of_joiners = self.definition.joiners.iter().flat_map(|joiner| &joiner.attrs);
        let mut attrs = self.definition.syntax.attrs.iter().chain(of_ports).chain(of_joiners);
        attrs.any(|attr| attr.path().is_ident("deprecated"))
    }

    /// Code that names the struct or its fields.
    fn own_use(&self, tokens: TokenStream) -> TokenStream {
        if self.has_deprecation() { own_use::mark(tokens) } else { tokens }
    }

    /// The struct, with its generic parameters as arguments.
    fn own_type(&self) -> TokenStream {
        let (name, half) = (&self.definition.syntax.name, &self.definition.generics.on_struct);
        let applied = half.applied();
        self.own_use(quote!(#name<#(#applied),*>))
    }

    /// The user's `#[allow]`s. Every item needs them, since each repeats types that the user wrote.
    fn allows(&self) -> TokenStream {
        let attrs = self.definition.syntax.attrs.iter();
        let allows = attrs.filter(|attr| attr.path().is_ident("allow"));
        allows.map(ToTokens::to_token_stream).collect()
    }

    /// The ports, each with its place among those declared. A name that is declared twice has one field.
    fn fields(&self) -> impl Iterator<Item = (usize, &Port)> {
        distinct(&self.definition.ports)
    }

    /// The joiners whose names no earlier field has.
    fn joiners(&self) -> impl Iterator<Item = &Joiner> {
        let mut seen: BTreeSet<_> =
            self.definition.ports.iter().map(|port| name(&port.name)).collect();
        self.definition.joiners.iter().filter(move |joiner| seen.insert(name(&joiner.name)))
    }

    /// `impl<…> Trait for Name<…> where …` for the definition's struct or a party's, with the user's bounds and
    /// `extra`.
    fn bare_impl_header(
        &self,
        (name, half): Struct,
        of_trait: Option<TokenStream>,
        extra: &[TokenStream],
    ) -> TokenStream {
        let (declared, applied, predicates) = (half.declared(), half.applied(), &half.predicates);
        let (of_trait, own) =
            (of_trait.map(|path| quote!(#path for)), self.own_use(quote!(#name<#(#applied),*>)));
        quote!(impl<#(#declared),*> #of_trait #own where #(#predicates,)* #(#extra,)*)
    }

    /// The same, after the user's `#[allow]`s.
    fn impl_header_of(
        &self,
        of: Struct,
        of_trait: Option<TokenStream>,
        extra: &[TokenStream],
    ) -> TokenStream {
        let (allows, header) = (self.allows(), self.bare_impl_header(of, of_trait, extra));
        quote!(#allows #header)
    }

    fn impl_header(&self, of_trait: Option<TokenStream>, extra: &[TokenStream]) -> TokenStream {
        self.impl_header_of(self.own_struct(), of_trait, extra)
    }

    fn own_struct(&self) -> Struct<'_> {
        (&self.definition.syntax.name, &self.definition.generics.on_struct)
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

    /// The field of a port. `len` is that of an array, if the macro knows it.
    fn field(&self, port: &Port, len: Option<usize>, generics: &Half) -> TokenStream {
        let (attrs, field, mut item) = (&port.attrs, ours(&port.name), port.ty.to_token_stream());
        if is_stand_in(&port.ty) {
            // The type that was meant may be the only one to use these.
            let types = generics.types();
            item = self.errors.stand_in_using(quote!(#(#types,)*)).into_token_stream();
        }
        let place = Place::of(&port.ty);
        let handle = place.put(self.handle(port));
        let handle = quote_spanned!(place.last=> #handle<#item>);
        let ty =
            match (&port.len, len.filter(|&len| len <= MAX_PARTS).map(Literal::usize_unsuffixed)) {
                (None, _) => handle,
                (Some(_), Some(len)) => quote!([#handle; #len]),
                (Some(_), None) => quote!(::std::vec::Vec<#handle>),
            };
        quote!(#(#attrs)* pub #field: #ty)
    }

    fn structure(&self, notes: &[String]) -> TokenStream {
        let Self { definition, runtime, .. } = self;
        let len = |at| self.library.port_len(self.id, at, &[]);
        let ports = self
            .fields()
            .map(|(at, port)| self.field(port, len(at), &definition.generics.on_struct));
        let fields = ports.chain(self.joiners().map(|Joiner { attrs, name, party, params }| {
            let field = ours(name);
            quote!(#(#attrs)* pub #field: #runtime::Joiner<#party, #params>)
        }));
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

    fn pictures(&self, Pictures { circuit, automaton, .. }: &Pictures) -> TokenStream {
        let header = self.impl_header(None, &[]);
        quote! {
            #header {
                /// The circuit, as text for Graphviz.
                pub const CIRCUIT_DOT: &'static ::core::primitive::str = #circuit;
                /// The composed automaton, as text for Graphviz.
                pub const AUTOMATON_DOT: &'static ::core::primitive::str = #automaton;
            }
        }
    }

    /// `Debug`, unless the user derives it.
    fn debug(&self, attrs: &[syn::Attribute], (own, generics): Struct) -> TokenStream {
        let mut derives = attrs.iter().filter(|attr| attr.path().is_ident("derive"));

        let derives_it = |attr: &syn::Attribute| {
            let paths = attr.parse_args_with(Punctuated::<syn::Path, Token![,]>::parse_terminated);
            paths
                .iter()
                .flatten()
                .flat_map(|path| path.segments.last())
                .any(|last| last.ident == "Debug")
        };
        if derives.any(derives_it) {
            return TokenStream::new();
        }
        let header = self.impl_header_of((own, generics), Some(quote!(::core::fmt::Debug)), &[]);
        let (own, formatter) = (name(own), private("formatter"));
        quote! {
            #header {
                fn fmt(&self, #formatter: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                    #formatter.debug_struct(#own).finish_non_exhaustive()
                }
            }
        }
    }

    /// Lets an alias in another module name the type of each port.
    fn port_types(&self) -> TokenStream {
        let (half, hidden) = (&self.definition.generics.on_struct, &self.private);
        let (declared, predicates) = (half.declared(), &half.predicates);
        let (own, allows) = (self.own_type(), self.allows());
        let types = field_types(&self.definition.ports, &self.definition.joiners);
        let impls = types.into_iter().enumerate().map(|(at, ty)| {
            let at = Literal::usize_unsuffixed(at);
            let place = Place::of(ty);
            let (names, item) =
                (place.put(quote!(#hidden::Names)), Ident::new("ReoItem", place.last));
            // `type Item = Private` would be an error, where the field is at most a warning.
            quote_spanned! {place.last=>
                #[doc(hidden)] #allows
                impl<#(#declared,)* #item> #hidden::PortType<#at> for #own
                where #(#predicates,)* Self: #names<#ty, Named = #item>
                { type Item = #item; }
            }
        });
        impls.collect()
    }
}

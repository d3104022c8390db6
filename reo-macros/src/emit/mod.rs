//! Writes the Rust for a definition: its struct, `new`, and the hidden items behind them.

mod remote;
mod shape;
mod steps;
mod wiring;

use std::collections::BTreeSet;

use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use reo_automata::shape::{Direction, MAX_PARTS};
use syn::spanned::Spanned;
use syn::visit_mut::VisitMut;
use syn::{Type, parse_quote};

use crate::flatten::{Flat, port_len};
use crate::import;
use crate::resolve::{Bound, DefId, Definition, Library, Trait};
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
    /// The definition's `#[cfg]` attributes, which every item needs.
    pub cfgs: TokenStream,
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
    let cfgs = definition.syntax.attrs.iter().filter(|attr| attr.path().is_ident("cfg"));
    let emitter = Emitter {
        library,
        id,
        definition,
        private: quote!(#runtime::__private),
        runtime,
        cfgs: quote!(#(#cfgs)*),
    };
    let (pictures, picture_items) = crate::picture::draw(&emitter, flat);
    let items = [
        emitter.structure(&[&pictures, notes].concat()),
        picture_items,
        remote::items(&emitter),
        emitter.constructors(flat),
        emitter.traits(),
        crate::machine::items(&emitter),
        import::export(library, id, &emitter.cfgs),
    ];
    items.into_iter().collect()
}

/// What stands for a definition whose ports are not known: a name for the type of an error.
pub fn unknown(library: &Library, id: DefId, stand_in: &Type) -> TokenStream {
    let Definition { syntax, generics, .. } = &library[id];
    let (vis, own, params) = (&syntax.vis, ours(&syntax.name), generics.on_struct.declared());
    let export = import::export(library, id, &TokenStream::new());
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
        let (half, name, cfgs) =
            (&self.definition.generics.on_struct, &self.definition.syntax.name, &self.cfgs);
        let (declared, applied, predicates) = (half.declared(), half.applied(), &half.predicates);
        let of_trait = of_trait.map(|path| quote!(#path for));
        quote!(#cfgs impl<#(#declared),*> #of_trait #name<#(#applied),*> where #(#predicates,)* #(#extra,)*)
    }

    fn structure(&self, notes: &[String]) -> TokenStream {
        let Self { definition, runtime, .. } = self;
        let fields = self.fields().map(|(at, port)| {
            let (attrs, field, item) = (&port.attrs, ours(&port.name), &port.ty);
            let handle = match port.direction {
                Direction::Input => quote!(#runtime::Sender<#item>),
                Direction::Output => quote!(#runtime::Receiver<#item>),
            };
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

    /// The parameters of `new`. An `impl Trait` gets the bounds that its uses need.
    pub fn params(&self) -> Vec<TokenStream> {
        struct Widen(bool);
        impl VisitMut for Widen {
            fn visit_type_impl_trait_mut(&mut self, ty: &mut syn::TypeImplTrait) {
                // The new bounds go first, so that they cannot run into a return type.
                let bounds = ty.bounds.iter();
                let clone = self.0.then(|| quote!(::core::clone::Clone+));
                *ty = parse_quote!(impl #clone ::core::marker::Send + 'static #(+ #bounds)*);
            }
        }
        let params = self.definition.syntax.params.iter().enumerate().map(|(at, param)| {
            let (name, mut ty): (_, Type) = (&param.name, param.ty.clone());
            Widen(self.definition.captures.needs_clone.get(at) == Some(&true))
                .visit_type_mut(&mut ty);
            quote!(#name: #ty)
        });
        params.collect()
    }

    /// The `where` clause of `new`.
    pub fn constructor_bounds(&self) -> TokenStream {
        let generics = &self.definition.generics;
        let (predicates, types) = (
            &generics.on_new.predicates,
            generics.on_struct.types().chain(generics.on_new.types()),
        );
        let is_implied = |bound: &&Bound| {
            bound.demands == Trait::Send
                && generics
                    .order
                    .iter()
                    .any(|(ident, _)| *ident == bound.ty.to_token_stream().to_string())
        };
        let inferred = self.definition.bounds.iter().filter(|bound| !is_implied(bound)).map(
            |Bound { ty, demands, cause }| {
                let span = Span::call_site().located_at(cause.span());
                match demands {
                    Trait::Clone => quote_spanned!(span=> #ty: ::core::clone::Clone),
                    Trait::Send => quote_spanned!(span=> #ty: ::core::marker::Send + 'static),
                    Trait::Sync => quote_spanned!(span=> #ty: ::core::marker::Sync),
                }
            },
        );
        quote!(where #(#predicates,)* #(#types: ::core::marker::Send + 'static,)* #(#inferred,)*)
    }

    fn constructors(&self, flat: Option<&Flat>) -> TokenStream {
        let Self { definition, runtime, private: hidden, .. } = self;
        let (header, params, bounds) =
            (self.impl_header(None, &[]), self.params(), self.constructor_bounds());
        let generics = definition.generics.on_new.declared();
        let forwarded = definition
            .generics
            .order
            .iter()
            .filter(|(_, is_on_struct)| !is_on_struct)
            .map(|(ident, _)| ident);
        let turbofish = quote!(::<#(#forwarded),*>);
        let args: Vec<&Ident> = definition.syntax.params.iter().map(|param| &param.name).collect();
        let [wiring, wired, handles] = ["wiring", "wired", "handles"].map(private);
        let steps = flat
            .filter(|_| !definition.syntax.options.lazy.is_present())
            .and_then(|flat| steps::program(flat, hidden));
        let program = match steps {
            Some(program) => quote!(::core::option::Option::Some(&#program)),
            None => quote!(::core::option::Option::None),
        };
        let fields = self.fields().map(|(_, port)| ours(&port.name));
        let port_types = definition.ports.iter().map(|port| &port.ty);
        let witnesses = definition.ports.iter().map(|_| quote!(#hidden::Type::IS));
        let body = wiring::body(self, &wiring);
        quote! {
            #header {
                /// Builds the connector, and gives its ports.
                ///
                /// # Panics
                ///
                /// With the message of the error that [`try_new`](Self::try_new) would give.
                #[must_use]
                #[track_caller]
                pub fn new<#(#generics),*>(#(#params),*) -> Self #bounds {
                    #hidden::built(Self::try_new #turbofish(#(#args),*))
                }

                /// Builds the connector, and gives its ports.
                ///
                /// # Errors
                ///
                /// The arguments give no valid wiring.
                pub fn try_new<#(#generics),*>(#(#params),*) -> ::core::result::Result<Self, #runtime::BuildError> #bounds {
                    let mut #wiring = #hidden::Wiring::default();
                    let #wired = Self::new_part #turbofish(#hidden::Type::IS, &mut #wiring, #(#args),*);
                    #wiring.finish(#wired, #program).map(|mut #handles| Self { #(#fields: #handles.field(),)* })
                }

                #[doc(hidden)]
                #[must_use]
                pub fn __types() -> (#hidden::Type<Self>, #(#hidden::Type<#port_types>,)*) {
                    (#hidden::Type::IS, #(#witnesses,)*)
                }

                #[doc(hidden)]
                pub fn new_part<#(#generics),*>(_: #hidden::Type<Self>, #wiring: &mut #hidden::Wiring, #(#params),*) -> #hidden::Wired #bounds {
                    #body
                }
            }
        }
    }

    fn traits(&self) -> TokenStream {
        let hidden = &self.private;
        let formatter = private("formatter");
        let (header, own) = (
            self.impl_header(Some(quote!(::core::fmt::Debug)), &[]),
            name(&self.definition.syntax.name),
        );
        let mut items = quote! {
            #header {
                fn fmt(&self, #formatter: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                    #formatter.debug_struct(#own).finish_non_exhaustive()
                }
            }
        };
        for (at, port) in self.definition.ports.iter().enumerate() {
            let (at, ty) = (Literal::usize_unsuffixed(at), &port.ty);
            let header = self.impl_header(Some(quote!(#hidden::PortType<#at>)), &[]);
            items.extend(quote!(#[doc(hidden)] #header { type Item = #ty; }));
        }
        items
    }
}

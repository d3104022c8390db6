//! Writes `new` and `try_new`, and the hidden functions that they and other definitions call.

use std::collections::BTreeMap;

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::visit_mut::VisitMut;
use syn::{Type, TypeParamBound};

use super::place::Place;
use super::{Emitter, distinct, ours, wiring};
use crate::bounds::Trait;
use crate::declare::field_types;
use crate::syntax::Port;
use crate::tokens::{mentions, private};

impl Emitter<'_> {
    /// The parameters of `new`. An `impl Trait` gets the bounds that its uses need.
    pub(super) fn params(&self) -> Vec<TokenStream> {
        struct Widen(Vec<TokenStream>);
        impl VisitMut for Widen {
            fn visit_type_impl_trait_mut(&mut self, ty: &mut syn::TypeImplTrait) {
                // The new bounds go first, so that they cannot run into a return type.
                for bound in &self.0 {
                    ty.bounds.insert(0, TypeParamBound::Verbatim(bound.clone()));
                }
            }
        }
        let params = self.definition.syntax.params.iter().enumerate().map(|(at, param)| {
            let (name, mut ty): (_, Type) = (&param.name, param.ty.clone());
            let needs_clone = self.definition.captures.needs_clone.get(at) == Some(&true);
            let demands = [Trait::Send].into_iter().chain(needs_clone.then_some(Trait::Clone));
            Widen(demands.map(|demand| bound(demand, name)).collect()).visit_type_mut(&mut ty);
            quote!(#name: #ty)
        });
        params.collect()
    }

    /// The `where` clause of `new`.
    pub(super) fn constructor_bounds(&self) -> TokenStream {
        let (generics, ports) = (&self.definition.generics, &self.definition.ports);
        let types: Vec<&Ident> =
            generics.on_struct.types().chain(generics.on_new.types()).collect();
        let sendable = types.iter().map(|&ty| {
            let port = ports.iter().find(|port| mentions(&port.ty, ty));
            let cause = port.map_or_else(|| ty.to_token_stream(), |port| port.ty.to_token_stream());
            let bound = bound(Trait::Send, cause);
            quote!(#ty: #bound)
        });
        let inferred = self.definition.bounds.iter().filter_map(|inferred| {
            let (ty, bound) = (&inferred.ty, bound(inferred.demands, &inferred.cause));
            let text = ty.to_token_stream().to_string();
            let is_implied = inferred.demands == Trait::Send && types.iter().any(|&ty| *ty == text);
            (!is_implied).then(|| quote!(#ty: #bound))
        });
        let predicates = &generics.on_new.predicates;
        let lifetimes = self.definition.syntax.generics.lifetimes().map(|param| &param.lifetime);
        quote!(where #(#predicates,)* #(#lifetimes: 'static,)* #(#sendable,)* #(#inferred,)*)
    }

    /// Takes each field from the `handles`, which demands `Send` of the port's type.
    pub(super) fn field_values(&self, ports: &[Port], handles: &Ident) -> TokenStream {
        let (hidden, mut places) = (&self.private, BTreeMap::new());
        let values = distinct(ports).map(|(_, port)| {
            // A type that several ports have is one mistake, and rustc reports one per place.
            let text = port.ty.to_token_stream().to_string();
            let place = places.entry(text).or_insert_with(|| Place::of(&port.ty));
            let (field, function) =
                (ours(&port.name), place.put(quote!(#hidden::wiring::Handles::field)));
            let call = quote_spanned!(place.last=> #function(&mut #handles));
            quote!(#field: #call,)
        });
        values.collect()
    }

    pub(super) fn constructors(&self) -> TokenStream {
        let Self { definition, runtime, private: hidden, .. } = self;
        let (header, params, bounds) = (
            self.bare_impl_header(self.own_struct(), None, &[]),
            self.params(),
            self.constructor_bounds(),
        );
        let generics = definition.generics.on_new.declared();
        let on_new = definition.generics.order.iter().filter(|(_, is_on_struct)| !is_on_struct);
        let forwarded = on_new.map(|(ident, _)| ident);
        let turbofish = quote!(::<#(#forwarded),*>);
        let args: Vec<&Ident> = definition.syntax.params.iter().map(|param| &param.name).collect();
        let [wiring, wired, handles] = ["wiring", "wired", "handles"].map(private);
        // The block holds none of the user's code, so its name can clash with nothing.
        let recording = match definition.flat {
            Some(_) => quote!(::core::option::Option::Some({
                static RECORDING: #hidden::wiring::Recording = #hidden::wiring::Recording::new();
                &RECORDING
            })),
            None => quote!(::core::option::Option::None),
        };
        let is_lazy = definition.syntax.options.lazy.is_present();
        let strategy = if is_lazy { quote!(Lazy) } else { quote!(Listed) };
        let (fields, place) =
            (self.field_values(&definition.ports, &handles), Place::of(&definition.syntax.name));
        let joiners = self.joiners().map(|it| ours(&it.name));
        let joiners = quote!(#(#joiners: #handles.joiner(),)*);
        let build =
            self.own_use(quote_spanned!(place.first=> |mut #handles| Self { #fields #joiners }));
        let types = field_types(&definition.ports, &definition.joiners);
        let port_types = types.iter().map(|ty| {
            let place = Place::of(ty);
            let witness = place.put(quote!(#hidden::wiring::Type));
            quote_spanned!(place.last=> #witness<#ty>)
        });
        let witnesses = types.iter().map(|ty| Place::of(ty).put(quote!(#hidden::wiring::Type::IS)));
        let body = wiring::body(self);
        let lints = definition.syntax.lint_levels();
        // "Defined here", and an editor's "go to definition", lead to the name.
        quote_spanned! {place.first=>
            #lints
            #header {
                /// Builds the connector, and gives its ports.
                ///
                /// # Panics
                ///
                /// With the message of the error that [`try_new`](Self::try_new) would give.
                #[must_use]
                #[track_caller]
                pub fn new<#(#generics),*>(#(#params),*) -> Self #bounds {
                    #hidden::wiring::built(Self::try_new #turbofish(#(#args),*))
                }

                /// Builds the connector, and gives its ports.
                ///
                /// # Errors
                ///
                /// The arguments give no valid wiring.
                pub fn try_new<#(#generics),*>(#(#params),*) -> ::core::result::Result<Self, #runtime::BuildError> #bounds {
                    let mut #wiring = #hidden::wiring::Wiring::new(#recording);
                    let #wired = Self::new_part #turbofish(#hidden::wiring::Type::IS, &mut #wiring, #(#args),*);
                    #wiring.finish(#wired, #hidden::wiring::Strategy::#strategy).map(#build)
                }

                #[doc(hidden)]
                #[must_use]
                pub fn port_types() -> (#hidden::wiring::Type<Self>, #(#port_types,)*) {
                    (#hidden::wiring::Type::IS, #(#witnesses,)*)
                }

                #[doc(hidden)]
                pub fn new_part<#(#generics),*>(_: #hidden::wiring::Type<Self>, #wiring: &mut #hidden::wiring::Wiring, #(#params),*) -> #hidden::Wired #bounds {
                    #body
                }
            }
        }
    }
}

/// A bound that rustc shows at its cause: "required by this bound".
fn bound(demand: Trait, cause: impl ToTokens) -> TokenStream {
    let place = Place::of(cause);

    match demand {
        Trait::Clone => place.put(quote!(::core::clone::Clone)),
        Trait::Sync => place.put(quote!(::core::marker::Sync)),
        Trait::Send => place.put(quote!(::core::marker::Send + 'static)),
    }
}

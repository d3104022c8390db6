//! Writes the struct of each `party` block.

use proc_macro2::TokenStream;
use quote::quote;

use super::{Emitter, distinct, ours};
use crate::declare::{Half, party_generics};
use crate::syntax::Party;
use crate::tokens::private;

pub(super) fn structures(emitter: &Emitter) -> TokenStream {
    let (definition, allows) = (emitter.definition, emitter.allows());
    let items = definition.syntax.parties.iter().enumerate().map(|(block, party)| {
        let generics = party_generics(&definition.syntax, party).on_struct;
        let len = |at: usize| {
            let shape = definition.shape.as_ref()?;
            let family = shape.family(shape.parties.get(block)?.ports[at].0);
            definition.tables.known_value(&family.len.as_ref()?.expr, &[])
        };
        let fields = distinct(&party.ports).map(|(at, port)| emitter.field(port, len(at), &generics));
        // That is for the joiner, whose type names the struct.
        let attrs = party.attrs.iter().filter(|attr| !attr.path().is_ident("deprecated"));
        let (vis, own) = (&definition.syntax.vis, ours(&party.name));
        let (params, predicates) = (&generics.params, &generics.predicates);
        quote!(#allows #(#attrs)* #vis struct #own<#(#params),*> where #(#predicates,)* { #(#fields,)* })
    });
    items.collect()
}

pub(super) fn impls(emitter: &Emitter) -> TokenStream {
    let (Emitter { definition, private: hidden, .. }, handles) = (emitter, private("handles"));
    let items = definition.syntax.parties.iter().map(|party| {
        let own = (&party.name, &party_generics(&definition.syntax, party).on_struct);
        let types = party
            .ports
            .iter()
            .map(|port| &port.ty)
            .filter(|ty| definition.generics.is_mentioned_in(ty));
        let sendable: Vec<_> =
            types.map(|ty| quote!(#ty: ::core::marker::Send + 'static)).collect();
        let header = emitter.impl_header_of(own, Some(quote!(#hidden::wiring::Party)), &sendable);
        let values = emitter.field_values(&party.ports, &handles);
        let (value, debug) =
            (emitter.own_use(quote!(Self { #values })), emitter.debug(&party.attrs, own));
        let declare = declare(emitter, party, own.1);
        quote! {
            #declare
            #[doc(hidden)]
            #header {
                fn from_handles(mut #handles: #hidden::wiring::Handles) -> Self {
                    #value
                }
            }
            #debug
        }
    });
    items.collect()
}

/// Tells `remote` the types of a party's ports. Every party has this, since an alias elsewhere may be `remote`.
fn declare(emitter: &Emitter, party: &Party, generics: &Half) -> TokenStream {
    let (hidden, survey, it) = (&emitter.private, private("__Survey"), private("survey"));
    let (declared, applied, predicates) =
        (generics.declared(), generics.applied(), &generics.predicates);
    let (allows, own) = (emitter.allows(), &party.name);
    let own = emitter.own_use(quote!(#own<#(#applied),*>));
    let types = Vec::from_iter(distinct(&party.ports).map(|(_, port)| &port.ty));
    quote! {
        #[doc(hidden)]
        #allows
        impl<#(#declared,)* #survey> #hidden::wiring::Declares<#survey> for #own
        where
            #(#predicates,)*
            #(#survey: #hidden::wiring::Survey<#types>,)*
        {
            fn declare(#it: &mut #survey) {
                #(<#survey as #hidden::wiring::Survey<#types>>::port(#it);)*
            }
        }
    }
}

//! The fields of a definition's struct.

use proc_macro2::Ident;
use syn::{Attribute, Type, parse_quote};

use super::Split;
use crate::syntax::{Definition, Party, Port};

/// The field of a `party` block.
#[derive(Clone)]
pub struct Joiner {
    pub attrs: Vec<Attribute>,
    pub name: Ident,
    /// The struct of the party's ports.
    pub party: Type,
    /// The tuple of its parameters' types.
    pub params: Type,
}

#[derive(Default)]
pub(super) struct Fields {
    pub(super) ports: Vec<Port>,
    pub(super) joiners: Vec<Joiner>,
}

/// The generics of a party's struct are [`Split::on_struct`].
pub fn party_generics(definition: &Definition, party: &Party) -> Split {
    Split::new(&definition.generics, &Vec::from_iter(party.ports.iter().map(|port| &port.ty)), &[])
}

impl Fields {
    /// Those of a definition that is no alias.
    pub(super) fn of(definition: &Definition) -> Self {
        let joiner = |party: &Party| {
            let (name, generics) =
                (&party.name, party_generics(definition, party).on_struct.applied());
            let params = party.params.iter().map(|param| &param.ty);
            Joiner {
                attrs: party
                    .attrs
                    .iter()
                    .filter(|attr| ["doc", "deprecated"].iter().any(|it| attr.path().is_ident(it)))
                    .cloned()
                    .collect(),
                name: party.field.clone(),
                party: parse_quote!(#name<#(#generics),*>),
                params: parse_quote!((#(#params,)*)),
            }
        };
        Self {
            ports: definition.ports.clone(),
            joiners: definition.parties.iter().map(joiner).collect(),
        }
    }

    /// The types that they are made of, in the order in which `PortType` numbers them.
    pub(super) fn types_mut(&mut self) -> impl Iterator<Item = &mut Type> {
        let joiners = self.joiners.iter_mut().flat_map(|it| [&mut it.party, &mut it.params]);
        self.ports.iter_mut().map(|port| &mut port.ty).chain(joiners)
    }
}

/// See [`Fields::types_mut`].
pub fn field_types<'a>(ports: &'a [Port], joiners: &'a [Joiner]) -> Vec<&'a Type> {
    ports
        .iter()
        .map(|port| &port.ty)
        .chain(joiners.iter().flat_map(|it| [&it.party, &it.params]))
        .collect()
}

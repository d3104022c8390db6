//! `connector Name = Other(args);` has the ports of the other.

use proc_macro2::{Group, Ident, Literal, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use reo_automata::flatten::MAX_DEPTH;

use super::Split;
use super::fields::{Fields, field_types};
use crate::errors::{Errors, is_stand_in};
use crate::import::{Named, Target};
use crate::library::{DefId, Library};
use crate::syntax::{Body, Part};
use crate::tokens::name;

/// Names that mean the same type in every crate that has not gone out of its way.
const EVERYWHERE: &[&str] = &[
    "bool", "char", "str", "f32", "f64", "i8", "i16", "i32", "i64", "i128", "isize", "u8", "u16",
    "u32", "u64", "u128", "usize", "Box", "Option", "String", "Vec", "static",
];

/// A definition's own fields, or those of its target. `path` holds the aliases that led here.
pub(super) fn fields(
    library: &Library<Named>,
    id: DefId,
    path: &mut Vec<DefId>,
    errors: &mut Errors,
) -> Option<Fields> {
    let definition = &library[id].syntax;
    let part = match &definition.body {
        Body::Alias(part) => part,
        Body::Circuit(_) | Body::Automaton(_) | Body::Dataflow(_) => {
            return Some(Fields::of(definition));
        }
        Body::Lost => return None,
    };
    // The mistakes of an alias further along are reported when its turn comes.
    let mut ignored = Errors::default();
    let is_first = path.len() == 1;
    let own_errors = if is_first { &mut *errors } else { &mut ignored };
    let Target::Definition(target) = library.target(id, &part.name, own_errors)? else {
        own_errors.at(
            &part.name,
            "an alias names a definition; to wrap a primitive, write a connector with ports",
        );
        return None;
    };
    if path.contains(&target) || path.len() > MAX_DEPTH {
        // A loop is reported at its first alias, and not at those that only lead into it.
        let own = name(&library[path[0]].syntax.name);
        if path.len() > MAX_DEPTH {
            let message = format!("`{own}` goes through more than {MAX_DEPTH} aliases");
            errors.at(&library[path[0]].syntax.name, message);
        } else if target == path[0] && path.iter().all(|&other| target <= other) {
            errors.at(&part.name, format!("`{own}` is an alias of itself"));
        }
        return None;
    }
    path.push(target);
    let mut fields = fields(library, target, path, errors)?;
    let types = field_types(&fields.ports, &fields.joiners);
    let split =
        Split::new(&library[target].syntax.generics, &types, &library[target].syntax.params);
    let bindings =
        bindings(library, id, part, &split, if is_first { errors } else { &mut ignored })?;
    let arguments =
        split.order.iter().filter(|(_, is_on_struct)| *is_on_struct).map(|(ident, _)| ident);
    let arguments = substitute(quote!(#(#arguments),*), &bindings);
    fields.ports.iter_mut().for_each(|port| port.is_async |= definition.is_async);
    for (index, field) in fields.types_mut().enumerate() {
        let ty = field.to_token_stream();
        if is_stand_in(field) {
            *field = errors.stand_in();
        } else if library[target].scope == library[id].scope || is_portable(ty.clone(), &bindings) {
            *field = syn::parse2(substitute(ty, &bindings)).ok()?;
        } else {
            let (target, runtime, index) = (
                library[target].path(),
                definition.options.runtime(),
                Literal::usize_unsuffixed(index),
            );
            *field = syn::parse2(
                quote!(<#target<#arguments> as #runtime::__private::PortType<#index>>::Item),
            )
            .ok()?;
        }
    }
    Some(fields)
}

/// What each generic parameter of the target's struct stands for. Without `<…>`, it is the alias's
/// own parameter of that name.
fn bindings(
    library: &Library<Named>,
    id: DefId,
    part: &Part,
    target: &Split,
    errors: &mut Errors,
) -> Option<Vec<(Ident, TokenStream)>> {
    let (arguments, own) =
        (Split::arguments(part), Split::new(&library[id].syntax.generics, &[], &[]));
    let on_struct = target.order.iter().enumerate().filter(|(_, (_, is_on_struct))| *is_on_struct);
    on_struct
        .map(|(at, (param, _))| {
            let same_name = || {
                own.order
                    .iter()
                    .find(|(ident, _)| ident == param)
                    .map(|(ident, _)| ident.to_token_stream())
            };
            let value = arguments.get(at).map(ToTokens::to_token_stream).or_else(same_name);
            if value.is_none() {
                let target = name(&part.name);
                errors.at(
                    &part.name,
                    format!(
                        "the alias must say what `{param}` of `{target}` is: write `{target}<…>(…)`"
                    ),
                );
            }
            Some((param.clone(), value?))
        })
        .collect()
}

fn is_portable(tokens: TokenStream, bindings: &[(Ident, TokenStream)]) -> bool {
    tokens.into_iter().all(|tree| match tree {
        TokenTree::Group(group) => is_portable(group.stream(), bindings),
        TokenTree::Ident(ident) => {
            EVERYWHERE.contains(&&*name(&ident))
                || bindings.iter().any(|(param, _)| *param == ident)
        }
        _ => true,
    })
}

fn substitute(tokens: TokenStream, bindings: &[(Ident, TokenStream)]) -> TokenStream {
    let trees = tokens.into_iter().map(|tree| match &tree {
        TokenTree::Group(group) => {
            Group::new(group.delimiter(), substitute(group.stream(), bindings)).into_token_stream()
        }
        TokenTree::Ident(ident) => match bindings.iter().find(|(param, _)| param == ident) {
            Some((_, value)) => value.clone(),
            None => tree.into(),
        },
        _ => tree.into(),
    });
    trees.collect()
}

//! Divides a definition's generics between its struct and its `new`.

use proc_macro2::Ident;
use quote::ToTokens;
use syn::{GenericArgument, GenericParam, Generics, Type, WherePredicate, parse_quote};

use crate::errors::is_stand_in;
use crate::syntax::{Param, Part};
use crate::tokens::{generic_name, mentions};

/// Generics with all their bounds moved into predicates.
#[derive(Default)]
pub struct Half {
    pub params: Vec<GenericParam>,
    pub predicates: Vec<WherePredicate>,
}

#[derive(Default)]
pub struct Split {
    /// Those that a port or a joiner mentions.
    pub on_struct: Half,
    /// The others.
    pub on_new: Half,
    /// The types and constants in the order written, and whether each is on the struct.
    pub order: Vec<(Ident, bool)>,
}

impl Split {
    /// `fields` has the types that the fields of the struct mention.
    pub(super) fn new(generics: &Generics, fields: &[&Type], params: &[Param]) -> Self {
        let mut split = Self::default();
        let mut predicates: Vec<WherePredicate> = Vec::new();
        // A port whose type is unusable may have mentioned whatever no parameter does.
        let is_unsure = fields.is_empty() || fields.iter().any(|ty| is_stand_in(ty));
        for mut param in generics.params.iter().cloned() {
            let own = generic_name(&param).clone();
            let is_on_struct = fields.iter().any(|ty| mentions(ty, &own))
                || is_unsure && !params.iter().any(|param| mentions(&param.ty, &own));
            match &mut param {
                GenericParam::Type(param) if !param.bounds.is_empty() => {
                    let bounds = std::mem::take(&mut param.bounds);
                    predicates.push(parse_quote!(#own: #bounds));
                }
                GenericParam::Lifetime(param) if !param.bounds.is_empty() => {
                    let (lifetime, bounds) = (&param.lifetime, std::mem::take(&mut param.bounds));
                    predicates.push(parse_quote!(#lifetime: #bounds));
                }
                _ => {}
            }
            if !matches!(param, GenericParam::Lifetime(_)) {
                split.order.push((own, is_on_struct));
            }
            if is_on_struct { &mut split.on_struct } else { &mut split.on_new }.params.push(param);
        }
        predicates.extend(
            generics.where_clause.iter().flat_map(|clause| clause.predicates.iter().cloned()),
        );
        for predicate in predicates {
            let needs_new =
                split.on_new.params.iter().any(|param| mentions(&predicate, generic_name(param)));
            if needs_new { &mut split.on_new } else { &mut split.on_struct }
                .predicates
                .push(predicate);
        }
        split
    }

    /// Whether the tokens mention one of the type or const parameters.
    pub fn is_mentioned_in(&self, tokens: impl ToTokens) -> bool {
        self.order.iter().any(|(ident, _)| mentions(&tokens, ident))
    }

    /// The generic arguments that a part gives this definition, in the order of [`Self::order`].
    pub fn arguments(part: &Part) -> Vec<&GenericArgument> {
        let all = part.generics.iter().flat_map(|generics| &generics.args);
        all.filter(|argument| !matches!(argument, GenericArgument::Lifetime(_))).collect()
    }
}

impl Half {
    /// The parameters as a function or an `impl` declares them: without defaults.
    pub fn declared(&self) -> Vec<GenericParam> {
        let mut params = self.params.clone();
        for param in &mut params {
            match param {
                GenericParam::Type(param) => param.default = None,
                GenericParam::Const(param) => param.default = None,
                GenericParam::Lifetime(_) => {}
            }
        }
        params
    }

    /// The parameters as arguments.
    pub fn applied(&self) -> Vec<proc_macro2::TokenStream> {
        let argument = |param: &GenericParam| match param {
            GenericParam::Lifetime(param) => param.lifetime.to_token_stream(),
            _ => generic_name(param).to_token_stream(),
        };
        self.params.iter().map(argument).collect()
    }

    /// The names of the type parameters.
    pub fn types(&self) -> impl Iterator<Item = &Ident> {
        self.params.iter().filter(|param| matches!(param, GenericParam::Type(_))).map(generic_name)
    }
}

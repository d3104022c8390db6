//! What the views of connectors, automata and dataflows share.

use std::collections::BTreeSet;

use proc_macro2::{Group, Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{GenericArgument, Type};

use super::cursor::{cue, hole, offer_scope, typed, word};
use crate::bounds::{Bounded, Trait};
use crate::errors::{holds_error, is_stand_in};
use crate::library::{DefId, Library};
use crate::syntax::{Definition, Param, Port};
use crate::tokens::free_names::{Access, Usage};

/// An expression that has the type of a node, a port or a part. Completion offers every variable, so all are fields of
/// one, whose name has no letter for what is typed to match.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Witness(usize);

impl ToTokens for Witness {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let index = syn::Index::from(self.0);
        tokens.extend(quote!(___.#index));
    }
}

/// The body of a view. Each section is a scope of its own, so a node hides no function or parameter.
#[derive(Default)]
pub(super) struct Sections {
    /// The names that are not Rust's: nodes, states, and the ports in arrows and steps. rustc has no conventions for
    /// them.
    pub(super) names: TokenStream,
    /// The user's Rust.
    pub(super) code: TokenStream,
    /// Which types are equal. It is inferred first, but stands last, since most edits change it.
    pub(super) arrows: TokenStream,
}

/// A port of the definition or of a party.
#[derive(Clone)]
pub(super) struct Field<'a> {
    pub(super) port: &'a Port,
    pub(super) witness: Witness,
    /// The struct that has it.
    owner: TokenStream,
}

impl Field<'_> {
    /// A statement that makes this use of its name one of the field.
    pub(super) fn mention(&self, name: &Ident) -> TokenStream {
        let owner = &self.owner;
        quote!(__reo::any::<#owner>().#name;)
    }

    /// A place that has the type of its values, and in which `name` is a use of the field. Were the
    /// port a variable there, renaming it would miss the uses outside the macro.
    pub(super) fn value(&self, name: &Ident, borrow: TokenStream) -> TokenStream {
        let (offer, mention, witness) = (offer_scope(name), self.mention(name), self.witness);
        quote!(({ #offer #mention (#borrow #witness,) }.0))
    }

    /// A variable of its name, for completion to offer. If the code uses it, renaming the port's declaration
    /// renames it too.
    pub(super) fn variable(&self, borrow: TokenStream, spelt: &Spelt) -> TokenStream {
        let (name, witness) = (typed(&self.port.name), self.witness);
        if spelt.0.contains(&word(&name)) {
            return quote!(#[expect(nonstandard_style)] let #name = #borrow #witness;);
        }
        let name = cue(&name);
        quote!(let #name = #borrow #witness;)
    }
}

/// The names that some code has where only a variable can stand: in a format string, or in a macro whose arguments
/// are not expressions.
#[derive(Default)]
pub(super) struct Spelt(BTreeSet<String>);

impl Spelt {
    pub(super) fn note(&mut self, name: &Ident, usage: Usage) {
        self.0.extend((usage.access == Access::Unknown).then(|| word(name)));
    }
}

pub(super) struct View<'a> {
    pub(super) library: &'a Library<Bounded>,
    pub(super) id: DefId,
    pub(super) written: &'a Definition,
    pub(super) ports: Vec<Field<'a>>,
    witnesses: Vec<TokenStream>,
}

impl<'a> View<'a> {
    pub(super) fn new(library: &'a Library<Bounded>, id: DefId, written: &'a Definition) -> Self {
        let mut view = Self { library, id, written, ports: Vec::new(), witnesses: Vec::new() };
        view.ports = view.fields(&written.ports, quote!(Self));
        view
    }

    pub(super) fn witness(&mut self, ty: Option<&Type>) -> Witness {
        let ty = ty.map_or(quote!(_), usable);
        self.witnesses.push(quote!(__reo::any::<(#ty)>()));
        Witness(self.witnesses.len() - 1)
    }

    pub(super) fn fields(&mut self, ports: &'a [Port], owner: TokenStream) -> Vec<Field<'a>> {
        let field = |port: &'a Port| Field {
            port,
            witness: self.witness(Some(&port.ty)),
            owner: owner.clone(),
        };
        ports.iter().map(field).collect()
    }

    pub(super) fn port(&self, name: &Ident) -> Option<&Field<'a>> {
        let wanted = word(name);
        self.ports.iter().find(|field| word(&field.port.name) == wanted)
    }

    /// The generic arguments of a used definition: for its struct, and for its `new`.
    pub(super) fn turbofishes(&self, used: DefId, given: &[&GenericArgument]) -> [TokenStream; 2] {
        [true, false].map(|wanted| {
            let params = self.library[used].generics.order.iter().enumerate();
            let arguments = params
                .filter(|(_, (_, is_on_struct))| *is_on_struct == wanted)
                .map(|(at, _)| given.get(at).map_or(quote!(_), ToTokens::to_token_stream));
            quote!(::<#(#arguments),*>)
        })
    }

    /// What `new` adds to the user's bounds, as far as that gives values more methods.
    fn cloned(&self) -> Vec<TokenStream> {
        let definition = &self.library[self.id];
        if self.library.is_sound(self.id) {
            let cloned = definition.bounds.iter().filter(|bound| bound.demands == Trait::Clone);
            return cloned.map(|bound| copy(&bound.ty)).collect();
        }
        definition.syntax.generics.type_params().map(|param| copy(&param.ident)).collect()
    }

    /// The uses of these parameters in the option `check`.
    pub(super) fn swept<'p>(&self, params: impl Iterator<Item = &'p Ident>) -> TokenStream {
        let params: Vec<String> = params.map(word).collect();
        let sweeps = self.written.options.check.iter().flat_map(|check| &check.0);
        let names = sweeps.map(|sweep| &sweep.name).filter(|name| params.contains(&word(name)));
        quote!(#(let _ = &#names;)*)
    }

    pub(super) fn finish(self, Sections { names, code, arrows }: Sections) -> TokenStream {
        let (definition, generics) = (&self.library[self.id], &self.written.generics);
        let (own, applied) = (&definition.syntax.name, definition.generics.on_struct.applied());
        let (own, runtime) =
            (copy(quote!(#own<#(#applied),*>)), copy(definition.syntax.options.runtime()));
        let predicates = generics.where_clause.iter().flat_map(|clause| &clause.predicates);
        let (cloned, params) = (self.cloned(), params(&self.written.params));
        let options = &definition.syntax.options;
        let compared = options.refines.iter().chain(&options.equivalent);
        let constants = generics.const_params().map(|param| &param.ident);
        let swept = self.swept(self.written.params.iter().map(|it| &it.name).chain(constants));
        let (witnesses, end) = (&self.witnesses, offer_scope(&hole()));
        let lints = copy(definition.syntax.lint_levels());
        quote! {
            #lints
            impl #generics #runtime::__private::editor::View for #own where #(#predicates,)* #(#cloned: ::core::clone::Clone,)* {
                fn view(#params) {
                    use #runtime::__private::editor as __reo;
                    let mut ___ = (#(#witnesses,)*);
                    __reo::infer_last_first(|| { #[expect(nonstandard_style)] { #names #end } { #code } }, { #arrows });
                    #({ use #compared as _; })*
                    #swept
                }
            }
        }
    }
}

/// A list of parameters, for a function or a closure.
pub(super) fn params(params: &[Param]) -> TokenStream {
    let declared = params.iter().map(|Param { name, ty }| {
        let ty = usable(ty);
        quote!(#name: #ty,)
    });
    declared.collect()
}

/// A type, or one that does not resolve if it has a mistake. rust-analyzer is silent about those.
fn usable(ty: &Type) -> TokenStream {
    if is_stand_in(ty) { hole().into_token_stream() } else { ty.to_token_stream() }
}

/// The same tokens, which no longer stand for anything in the source.
pub(super) fn copy(tokens: impl ToTokens) -> TokenStream {
    tokens.into_token_stream().into_iter().map(unspanned).collect()
}

pub(super) fn unspanned(mut tree: TokenTree) -> TokenTree {
    match &mut tree {
        // Its hygiene says which crate it is.
        TokenTree::Ident(ident) if ident == "$crate" => return tree,
        // That would not keep rust-analyzer from complaining of the type's users.
        TokenTree::Group(group) if holds_error(group) => return hole().into(),
        TokenTree::Group(group) => *group = Group::new(group.delimiter(), copy(group.stream())),
        _ => {}
    }
    tree.set_span(Span::call_site());
    tree
}

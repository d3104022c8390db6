//! The body of a definition's hidden function: its types, then its user code.
//!
//! All arrows are declared before any closure, and closures come in data-flow order, so rustc knows
//! the type of each closure's argument when it gets there.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use reo_automata::shape::SiteId;
use syn::spanned::Spanned;
use syn::visit_mut::VisitMut;
use syn::{Expr, WherePredicate};

use super::{Emitter, shape};
use crate::primitives::{Primitive, Typing};
use crate::resolve::{Captures, DefId, LeafKind, Site, Split, Target, Witness, WitnessId};
use crate::tokens::{mentions, private, respan};

pub(super) fn body(emitter: &Emitter, wiring: &Ident) -> TokenStream {
    let (definition, hidden) = (emitter.definition, &emitter.private);
    let Some(own_shape) = &definition.shape else {
        // The definition has an error, so this never runs. It keeps its users free of further errors.
        let params = definition.syntax.params.iter().map(|param| &param.name);
        return quote!(let _ = (#wiring, #(#params,)*); ::core::unreachable!());
    };
    let writer = Writer { emitter, wiring, rounds: private("rounds") };
    let (types, leaves) = (writer.types(), writer.leaves());
    let mut sites = TokenStream::new();
    let mut names: Vec<Ident> = (0..definition.tables.sites.len())
        .map(|at| variable("site", at, Span::call_site()))
        .collect();
    for &site in &definition.types.order {
        let (name, code) = (&names[site.0 as usize], writer.site(site));
        sites.extend(quote!(let #name = #code;));
    }
    if let Some(machine) = &definition.machine {
        let (name, function) = (private("machine"), &machine.function);
        sites.extend(quote!(let #name = #hidden::Site::once(|_, _| #hidden::Equipment::Function(#function));));
        names.push(name);
    }
    let own_shape = shape::constant(own_shape, hidden);
    quote! {
        #types
        #sites
        #wiring.flatten(#own_shape, &mut #leaves, &mut [#(#names),*])
    }
}

/// One of our numbered variables. An error that involves it points at `span`.
fn variable(stem: &str, number: usize, span: Span) -> Ident {
    let mut variable = private(&format!("{stem}{number}"));
    variable.set_span(variable.span().located_at(span));
    variable
}

fn witness(id: WitnessId, span: Span) -> Ident {
    variable("type", id.0, span)
}

struct Writer<'a> {
    emitter: &'a Emitter<'a>,
    wiring: &'a Ident,
    rounds: Ident,
}

impl Writer<'_> {
    fn hidden(&self, span: Span) -> TokenStream {
        let hidden = self.emitter.private.clone().into_iter().map(|mut tree| {
            tree.set_span(tree.span().located_at(span));
            tree
        });
        hidden.collect()
    }

    /// Declares the witnesses, and what must hold of them.
    fn types(&self) -> TokenStream {
        let (definition, hidden, wiring) =
            (self.emitter.definition, &self.emitter.private, self.wiring);
        let here = Span::call_site();
        let mut code = TokenStream::new();
        for (at, kind) in definition.types.witnesses.iter().enumerate() {
            let value = match kind {
                Witness::Port => continue,
                Witness::Unknown => quote!(#hidden::Type::IS),
                Witness::Declared(ty) => quote!(#hidden::Type::<#ty>::IS),
                Witness::Unit => quote!(#hidden::Type::<()>::IS),
                Witness::Shared(of) => witness(*of, here)
                    .into_token_stream()
                    .into_iter()
                    .chain(quote!(.shared()))
                    .collect(),
                Witness::Gathered(of) => witness(*of, here)
                    .into_token_stream()
                    .into_iter()
                    .chain(quote!(.gathered()))
                    .collect(),
                Witness::Zipped(elements) => {
                    let elements = elements.iter().map(|&element| witness(element, here));
                    quote!(#hidden::Types::zipped(&(#(#elements,)*)))
                }
            };
            let name = witness(WitnessId(at), here);
            code.extend(quote!(let #name = #value;));
        }
        for (at, (site, ends)) in
            definition.tables.sites.iter().zip(&definition.types.sites).enumerate()
        {
            let Target::Definition(used) = site.target else { continue };
            let span = site.part.name.span();
            let (own, ports, [path, _]) = (
                variable("part", at, span),
                ends.ports.iter().map(|&port| witness(port, span)),
                self.paths(site, used),
            );
            code.extend(quote_spanned!(span=> let (#own, #(#ports,)*) = #path::__types();));
        }
        for (at, port) in definition.ports.iter().enumerate() {
            let span = port.ty.span();
            let (hidden, own) = (self.hidden(span), witness(WitnessId(at), span));
            code.extend(quote_spanned!(span=> #hidden::port(#own);));
        }
        for &(from, to, arrow) in &definition.types.arrows {
            // The two halves of `->` have a span each, and the call reaches from one to the other.
            let spans: Vec<Span> = definition
                .tables
                .tokens(arrow)
                .clone()
                .into_iter()
                .map(|tree| tree.span())
                .collect();
            let (first, last) = (spans[0], spans[spans.len() - 1]);
            let (hidden, from, to) = (self.hidden(first), witness(from, first), witness(to, last));
            let function = respan(quote!(arrow), last);
            code.extend(quote_spanned!(last=> #hidden::#function(#from, #to);));
        }
        for (&copied, cause) in &definition.copies {
            let copied = witness(copied, cause.span());
            code.extend(quote_spanned!(cause.span()=> #wiring.copies(#copied);));
        }
        // The user may know of copies that no sample of the sizes showed.
        let generics = &definition.generics;
        for predicate in generics.on_struct.predicates.iter().chain(&generics.on_new.predicates) {
            if let WherePredicate::Type(predicate) = predicate
                && predicate.lifetimes.is_none()
                && predicate
                    .bounds
                    .iter()
                    .any(|bound| bound.to_token_stream().to_string() == "Clone")
            {
                let ty = &predicate.bounded_ty;
                code.extend(quote!(#wiring.copies(#hidden::Type::<#ty>::IS);));
            }
        }
        code
    }

    /// The struct of the definition at a site, and the turbofish of its hidden function.
    fn paths(&self, site: &Site, used: DefId) -> [TokenStream; 2] {
        let (used, given) = (&self.emitter.library[used], Split::arguments(&site.part));
        let [on_struct, on_new] = [true, false].map(|wanted| {
            let params = used
                .generics
                .order
                .iter()
                .enumerate()
                .filter(|(_, (_, is_on_struct))| *is_on_struct == wanted);
            let arguments = params.map(|(at, _)| {
                given.get(at).map_or_else(
                    || quote_spanned!(site.part.name.span()=> _),
                    ToTokens::to_token_stream,
                )
            });
            quote_spanned!(site.part.name.span()=> ::<#(#arguments),*>)
        });
        let mut path = used.path();
        for segment in &mut path.segments {
            segment.ident.set_span(segment.ident.span().located_at(site.part.name.span()));
        }
        [quote!(#path #on_struct), on_new]
    }

    /// Binds the loop variables that the tokens mention.
    fn bind_rounds(&self, tokens: &impl ToTokens, loops: &[Ident]) -> TokenStream {
        let rounds = &self.rounds;
        let used = loops.iter().enumerate().filter(|(_, variable)| mentions(tokens, variable));
        used.map(|(depth, variable)| quote!(let #variable = #rounds[#depth]; let _ = #variable;))
            .collect()
    }

    /// An expression that may use up its own clones of the shared parameters.
    fn with_clones(&self, expr: &Expr, loops: &[Ident]) -> TokenStream {
        struct Move;
        impl VisitMut for Move {
            fn visit_expr_closure_mut(&mut self, closure: &mut syn::ExprClosure) {
                closure.capture.get_or_insert(syn::Token![move](closure.inputs_begin.span));
            }
        }
        let definition = self.emitter.definition;
        let cloned = definition.captures.cloned(&definition.syntax.params, expr, loops);
        let mut expr = expr.clone();
        Move.visit_expr_mut(&mut expr);
        if cloned.is_empty() {
            return expr.into_token_stream();
        }
        quote!({ #(let #cloned = ::core::clone::Clone::clone(&#cloned); let _ = &#cloned;)* #expr })
    }

    /// A closure that evaluates each leaf of the shape.
    fn leaves(&self) -> TokenStream {
        let (hidden, rounds, number) = (&self.emitter.private, &self.rounds, private("leaf"));
        let leaves = (0_u32..)
            .zip(&self.emitter.definition.tables.leaves)
            .filter(|(_, leaf)| leaf.is_emitted);
        let arms = leaves.map(|(at, leaf)| {
            let bindings = self.bind_rounds(&leaf.expr, &leaf.loops);
            let (span, may_move) = (leaf.expr.span(), Captures::may_move(leaf.kind, &leaf.expr));
            let expr = if may_move { self.with_clones(&leaf.expr, &leaf.loops) } else { leaf.expr.to_token_stream() };
            let (at_leaf, value) = (self.hidden(span), variable("value", 0, span));
            let leaf = match leaf.kind {
                LeafKind::Number => quote!(let #value = #expr; #at_leaf::Whole::leaf(#value)),
                LeafKind::Truth => quote!(let #value: ::core::primitive::bool = #expr; #at_leaf::Leaf::truth(#value)),
                LeafKind::Items => quote!(#at_leaf::Leaf::items(#expr)),
            };
            quote!(#at => { #bindings #leaf })
        });
        quote!(|#number, #rounds| -> #hidden::Leaf { let _ = #rounds; match #number { #(#arms)* _ => ::core::unreachable!() } })
    }

    /// The `Site` that gives the part at a site its arguments.
    fn site(&self, id: SiteId) -> TokenStream {
        let (hidden, rounds, site) =
            (&self.emitter.private, &self.rounds, self.emitter.definition.tables.site(id));
        let span = site.part.name.span();
        let wiring = Ident::new(&self.wiring.to_string(), self.wiring.span().located_at(span));
        let args = site.part.args.iter().map(|arg| self.with_clones(arg, &site.loops));
        let equipment = match site.target {
            Target::Primitive(primitive) if !primitive.has_code() => {
                return quote!(#hidden::Site::plain());
            }
            Target::Primitive(primitive) => {
                let (method, types) = (
                    Ident::new(primitive.name, span),
                    self.end_types(id, primitive).into_iter().map(|end| witness(end, span)),
                );
                quote_spanned!(span=> #wiring.#method(#(#types,)* #(#args),*))
            }
            Target::Definition(used) => {
                let ([path, turbofish], own) =
                    (self.paths(site, used), variable("part", id.0 as usize, span));
                let call =
                    quote_spanned!(span=> #path::new_part #turbofish(#own, #wiring, #(#args),*));
                quote!(#hidden::Equipment::Definition(#call))
            }
        };
        let all_args = &site.part.args;
        let bindings = self.bind_rounds(&quote!(#(#all_args),*), &site.loops);
        let often = if site.loops.is_empty() { quote!(once) } else { quote!(each) };
        quote!(#hidden::Site::#often(|#wiring, #rounds| { let _ = #rounds; #bindings #equipment }))
    }

    /// The witnesses that a primitive's method takes.
    fn end_types(&self, site: SiteId, primitive: &Primitive) -> Vec<WitnessId> {
        let types = &self.emitter.definition.types;
        let ends = &types.sites[site.0 as usize];
        let all = ends.inputs.iter().chain(&ends.outputs).copied();
        match primitive.typing {
            Typing::Mapped => all.collect(),
            Typing::Tuple => {
                all.filter(|end| matches!(types.witnesses[end.0], Witness::Zipped(_))).collect()
            }
            _ => all.take(1).collect(),
        }
    }
}

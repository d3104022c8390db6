//! The items that users' code sees. Only the names of structs and fields keep their spans.

use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream, TokenTree};
use quote::quote;

use super::view::{copy, unspanned};
use crate::declare::Declared;
use crate::emit::{self, Bodies};
use crate::errors::Errors;
use crate::library::{DefId, Library};
use crate::picture::Drawn;
use crate::syntax::{Body, Form};
use crate::tokens::{is_block, is_punct};

/// The items, and then the errors.
pub fn interface(library: &Library<Drawn>, errors: Errors) -> TokenStream {
    let items = library.local().map(|id| {
        let items = emit::items(library, id, Bodies::Omitted, &errors);
        Names::of(library, id).respan(items, &[])
    });
    let mut items: TokenStream = items.collect();
    items.extend(errors.into_tokens());
    hide_own(items)
}

/// Keeps completion from offering the items that have names of the macro's own. `#[doc(hidden)]` would do that only
/// in other crates.
fn hide_own(items: TokenStream) -> TokenStream {
    let mut trees: Vec<TokenTree> = Vec::new();
    for tree in items {
        let declares = |it: &TokenTree| ["!", "const", "struct"].contains(&&*it.to_string());
        if matches!(&tree, TokenTree::Ident(name) if is_own(name))
            && trees.last().is_some_and(declares)
        {
            let at = start_of_item(&trees);
            trees.splice(at..at, quote!(#[unstable(feature = "reo", issue = "none")]));
        }
        trees.push(tree);
    }
    trees.into_iter().collect()
}

fn is_own(name: &Ident) -> bool {
    name.to_string().starts_with("__reo")
}

/// A derive that mentions `NameStepper` at the place of `Name`, so that renaming the one renames the uses of the
/// other. Only rename looks into a derive, so hover still tells of one struct.
pub fn mention_stepper(item: TokenStream) -> TokenStream {
    let mut words = item.into_iter().skip_while(|tree| tree.to_string() != "struct");
    let Some(TokenTree::Ident(name)) = words.nth(1) else { return TokenStream::new() };
    let mut stepper = emit::stepper_name(&name);
    stepper.set_span(name.span());
    quote!(const _: () = { use #stepper as _; };)
}

/// The names that the items of a definition declare.
struct Names<'a> {
    /// The user's structs, each with its fields.
    structs: Vec<(&'a Ident, Vec<&'a Ident>)>,
    /// Where "go to definition" leads for the others, such as `new`: just before the `{` of the body, or an alias's
    /// `;`. With the macro's own span it would have two targets. rust-analyzer renames whatever has one, so this
    /// covers no text.
    generated: Span,
    /// Whether its ports are declared in another `reo!`, and so have no span here.
    has_foreign_ports: bool,
    /// What each of the user's structs gets.
    attributes: TokenStream,
}

impl<'a> Names<'a> {
    fn of(library: &'a Library<Declared>, id: DefId) -> Self {
        let definition = &library[id];
        let (syntax, ports) = (&definition.syntax, definition.ports.iter().map(|port| &port.name));
        let fields = ports.chain(definition.joiners.iter().map(|joiner| &joiner.name));
        let parties = (syntax.parties.iter())
            .map(|party| (&party.name, party.ports.iter().map(|port| &port.name).collect()));
        let structs = [(&syntax.name, fields.collect())].into_iter().chain(parties).collect();
        let last = syntax.tokens.clone().into_iter().last();
        let generated = last.map_or_else(Span::call_site, |last| start(last.span()));
        let targets = std::iter::successors(Some(id), |&id| match &library[id].syntax.body {
            Body::Alias(part) => library.lookup(id, &part.name),
            _ => None,
        });
        let has_foreign_ports =
            targets.take(library.ids().count()).any(|id| !library[id].is_local());
        // rustc takes these names for the macro's, and so has no conventions for them.
        let mut attributes = quote!(#[expect(nonstandard_style)]);
        if syntax.form == Form::Dataflow {
            let runtime = copy(syntax.options.runtime());
            attributes.extend(
                quote!(#[::core::prelude::v1::derive(#runtime::__private::editor::MentionStepper)]),
            );
        }
        Self { structs, generated, has_foreign_ports, attributes }
    }

    /// `fields` are those of the struct whose braces hold the tokens, if it is one of the user's.
    fn respan(&self, tokens: TokenStream, fields: &[&Ident]) -> TokenStream {
        let (mut word, mut next_fields, mut trees) = (String::new(), &[][..], Vec::new());
        for tree in tokens {
            let before = std::mem::take(&mut word);
            let tree = match &tree {
                TokenTree::Group(group) if group.delimiter() == Delimiter::Brace => {
                    let within = self.respan(group.stream(), std::mem::take(&mut next_fields));
                    Group::new(Delimiter::Brace, within).into()
                }
                TokenTree::Ident(ident) => {
                    word = ident.to_string();
                    let declared = match &*before {
                        _ if is_own(ident) => None,
                        "pub" => fields.iter().find(|name| **name == ident).map(|own| {
                            if self.has_foreign_ports { self.generated } else { own.span() }
                        }),
                        "struct" | "type" => {
                            let own = self.structs.iter().find(|(name, _)| *name == ident);
                            if own.is_some() && before == "struct" {
                                let at = start_of_item(&trees);
                                trees.splice(at..at, self.attributes.clone());
                            }
                            next_fields = own.map_or(&[], |(_, fields)| fields);
                            Some(own.map_or(self.generated, |(name, _)| name.span()))
                        }
                        "fn" | "const" => Some(self.generated),
                        _ => None,
                    };
                    let mut tree = unspanned(tree);
                    declared.inspect(|&span| tree.set_span(span));
                    tree
                }
                _ => unspanned(tree),
            };
            trees.push(tree);
        }
        trees.into_iter().collect()
    }
}

/// Where the item starts that these tokens end in.
fn start_of_item(trees: &[TokenTree]) -> usize {
    trees.iter().rposition(|tree| is_block(tree) || is_punct(tree, ';')).map_or(0, |end| end + 1)
}

/// The empty span at the start of another. Only a real macro has those.
fn start(span: Span) -> Span {
    if proc_macro::is_available() { span.unwrap().start().into() } else { span }
}

//! Explains the error in a body that uses a variable of its guard's `if let`.
//!
//! A guard only borrows, and runs apart from the body, so what it binds cannot reach there. The name may
//! yet mean a function or a constant, which only rustc can tell. So the error is left to rustc, in our words.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::visit::{self, Visit};
use syn::{BinOp, Block, Expr, ExprLet, Ident, PatIdent, Stmt};

use super::Step;
use crate::resolve::Header;
use crate::syntax::automaton::Cell;
use crate::tokens::free_names::{self, Access, Usage, located, same};
use crate::tokens::{is_plain_macro, mentions, name, private};

pub(super) fn explain_in_body(step: &mut Step, header: &Header, cells: &[&Cell]) {
    let (Some(guard), Some(body)) = (&step.guard, &mut step.body) else { return };
    // In the body, such a name has a meaning of its own.
    let is_in_scope = |used: &Ident| {
        let cells = cells.iter().map(|cell| &cell.name);
        let generics = header.definition.generics.order.iter().map(|(name, _)| name);
        let mut names = header.parameters.iter().chain(cells).chain(&step.now).chain(generics);
        header.port(used).is_some() || names.any(|it| same(it, used))
    };
    let mut bound: Vec<Ident> = lets(guard).into_iter().flat_map(variables).collect();
    bound.retain(|it| !is_in_scope(it) && is_plain_to_see(it, body));
    if bound.is_empty() {
        return;
    }
    let mut used: Vec<Ident> = Vec::new();
    free_names::visit_block(body, &mut |name: &Ident, Usage { access, .. }| {
        if !bound.iter().any(|it| same(it, name)) {
            return None;
        } else if !used.iter().any(|it| same(it, name)) {
            used.push(name.clone());
            return None;
        }
        // A generic function may have another type at each use, which a variable cannot.
        let item = private("item");
        let (import, own) = (import(name, &item), hidden(name));
        matches!(access, Access::Value | Access::Callee)
            .then(|| quote_spanned!(own.span()=> ({ #import { use #item as #own; #name } })))
    });

    let declare = |name| Stmt::Expr(Expr::Verbatim(item_or_error(name)), Some(Default::default()));
    body.stmts.splice(..0, used.iter().map(declare));
}

/// Whether no macro may bind the name, and no `#[cfg]` take its use away.
fn is_plain_to_see(variable: &Ident, body: &Block) -> bool {
    struct Finder<'a>(&'a Ident, bool);
    impl Visit<'_> for Finder<'_> {
        fn visit_macro(&mut self, call: &syn::Macro) {
            self.1 &= is_plain_macro(call) || !mentions(&call.tokens, self.0);
        }

        fn visit_attribute(&mut self, attr: &syn::Attribute) {
            self.1 &= !attr.path().is_ident("cfg");
        }
    }
    let mut finder = Finder(variable, true);
    finder.visit_block(body);
    finder.1
}

/// The same name, which sees the user's items but not the user's variables.
fn hidden(name: &Ident) -> Ident {
    let mut hidden = name.clone();
    hidden.set_span(located(name.span()));
    hidden
}

/// Imports the function or constant `name`, if there is one. The module keeps the import from failing.
fn import(name: &Ident, alias: &Ident) -> TokenStream {
    let name = hidden(name);
    quote!(mod #name {} use #name as #alias;)
}

/// Binds `name` to the item of that name. If there is none, the import does not shadow the run time's
/// `GuardVariable`, whose method fails.
fn item_or_error(name: &Ident) -> TokenStream {
    let span = located(name.span());
    let (item, rt) =
        (Ident::new("GuardVariable", span), Ident::new(&private("rt").to_string(), span));
    let import = import(name, &item);
    // To a constant, this is a pattern that matches.
    quote_spanned! {span=>
        let (#name, true) = ({
            use #rt::{#item, Item as _};
            { #import #item.value_in_body(()) }
        }, true) else { ::core::unreachable!() }
    }
}

/// The `let`s of a chain of conditions.
fn lets(guard: &Expr) -> Vec<&ExprLet> {
    match guard {
        Expr::Let(it) => vec![it],
        Expr::Binary(it) if matches!(it.op, BinOp::And(_)) => {
            [lets(&it.left), lets(&it.right)].concat()
        }
        _ => Vec::new(),
    }
}

fn variables(condition: &ExprLet) -> Vec<Ident> {
    struct Variables(Vec<Ident>);
    impl Visit<'_> for Variables {
        fn visit_pat_ident(&mut self, pattern: &PatIdent) {
            // Only its capital tells `None` or a constant from a variable.
            if !name(&pattern.ident).starts_with(char::is_uppercase) {
                self.0.push(pattern.ident.clone());
            }
            visit::visit_pat_ident(self, pattern);
        }
    }
    let mut variables = Variables(Vec::new());
    variables.visit_pat(&condition.pat);
    variables.0
}

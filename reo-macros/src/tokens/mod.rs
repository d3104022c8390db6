//! Small questions about users' tokens, and names for the macro's own.

pub mod free_names;
mod spelling;

use std::hash::{Hash, Hasher};

use proc_macro2::{Ident, Spacing, Span, TokenStream, TokenTree};
use quote::ToTokens;
use reo_automata::Digest;
use syn::{Expr, GenericParam, Stmt};

pub use spelling::{spelling, type_spelling};

/// An identifier as a name: `r#in` and `in` are the same.
pub fn name(ident: &Ident) -> String {
    // Newer lexers know a second prefix, `k#`.
    ident.to_string().rsplit('#').take(1).collect()
}

/// A local name of the macro's own. Hygiene hides it from the user's code, but does not hide the
/// user's constants from its `let`: the prefix does that.
pub fn private(name: &str) -> Ident {
    Ident::new(&format!("__reo_{name}"), Span::mixed_site())
}

/// A name for an item of the macro's own. It differs between two calls of `reo!`, even if one
/// `macro_rules!` wrote both, and between two `contents`.
pub fn unique(stem: &str, contents: &str) -> Ident {
    let mut hasher = Digest::default();
    (format!("{:?}", Span::call_site()), contents).hash(&mut hasher);
    Ident::new(&format!("__reo_{stem}_{:016x}", hasher.finish()), Span::call_site())
}

pub fn is_punct(tree: &TokenTree, char: char) -> bool {
    matches!(tree, TokenTree::Punct(punct) if punct.as_char() == char)
}

pub fn is_block(tree: &TokenTree) -> bool {
    matches!(tree, TokenTree::Group(group) if group.delimiter() == proc_macro2::Delimiter::Brace)
}

/// The name of a generic parameter, without the `'` of a lifetime.
pub fn generic_name(param: &GenericParam) -> &Ident {
    match param {
        GenericParam::Type(param) => &param.ident,
        GenericParam::Const(param) => &param.ident,
        GenericParam::Lifetime(param) => &param.lifetime.ident,
    }
}

/// An expression without the parentheses, braces and invisible groups around it.
pub fn peel(mut expr: &Expr) -> &Expr {
    loop {
        expr = match expr {
            Expr::Paren(paren) => &paren.expr,
            Expr::Group(group) => &group.expr,
            Expr::Block(block) => match &block.block.stmts[..] {
                [Stmt::Expr(inner, None)] if block.label.is_none() => inner,
                _ => return expr,
            },
            _ => return expr,
        };
    }
}

/// The identifier that is the whole expression, if it is one.
pub fn as_ident(expr: &Expr) -> Option<&Ident> {
    match peel(expr) {
        Expr::Path(path) if path.qself.is_none() => path.path.get_ident(),
        _ => None,
    }
}

/// How code uses a variable, as far as its tokens show.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Usage {
    None,
    /// Only as `&x`, `x[i]` or `x.len()`.
    Borrowed,
    /// Perhaps by value.
    Moved,
}

/// Whether the tokens mention a variable or a generic parameter.
pub fn mentions(tokens: impl ToTokens, ident: &Ident) -> bool {
    usage(tokens, ident) != Usage::None
}

/// Looks at tokens and not at syntax, because macros such as `format!` use variables too.
pub fn usage(tokens: impl ToTokens, ident: &Ident) -> Usage {
    scan(tokens.into_token_stream(), &name(ident), false)
}

fn scan(tokens: TokenStream, wanted: &str, mut in_closure: bool) -> Usage {
    let trees: Vec<TokenTree> = tokens.into_iter().collect();
    let punct = |at: usize, char| match trees.get(at) {
        Some(TokenTree::Punct(punct)) if punct.as_char() == char => Some(punct.spacing()),
        _ => None,
    };
    let mut usage = Usage::None;
    for (at, tree) in trees.iter().enumerate() {
        in_closure |= punct(at, '|').is_some();
        let (before, earlier) = (at.wrapping_sub(1), at.wrapping_sub(2));
        let is_field = punct(before, '.').is_some() && punct(earlier, '.').is_none();
        let is_in_path =
            punct(before, ':').is_some() && punct(earlier, ':') == Some(Spacing::Joint);
        usage = usage.max(match tree {
            TokenTree::Group(group) => scan(group.stream(), wanted, in_closure),
            TokenTree::Ident(ident) if !is_field && !is_in_path && name(ident) == wanted => {
                let is_borrowed = punct(before, '&').is_some()
                    || matches!(trees.get(at + 1), Some(TokenTree::Group(g)) if g.delimiter() == proc_macro2::Delimiter::Bracket)
                    || matches!(trees.get(at + 2), Some(TokenTree::Ident(method)) if punct(at + 1, '.').is_some() && method == "len");
                if is_borrowed && !in_closure { Usage::Borrowed } else { Usage::Moved }
            }
            TokenTree::Literal(literal) => {
                let text = literal.to_string();
                let is_captured = [format!("{{{wanted}}}"), format!("{{{wanted}:"), format!("{wanted}$")].iter().any(|form| text.contains(form));
                if is_captured { Usage::Moved } else { Usage::None }
            }
            _ => Usage::None,
        });
    }
    usage
}

/// Whether an expression holds a closure.
pub fn has_closure(expr: &Expr) -> bool {
    struct Finder(bool);
    impl syn::visit::Visit<'_> for Finder {
        fn visit_expr_closure(&mut self, _: &syn::ExprClosure) {
            self.0 = true;
        }
    }
    let mut finder = Finder(false);
    syn::visit::visit_expr(&mut finder, expr);
    finder.0
}

/// Whether a call is of a standard macro, with no other inside. That neither binds a name nor writes a closure.
pub fn is_plain_macro(call: &syn::Macro) -> bool {
    const STANDARD: &str = "assert assert_eq assert_ne dbg eprint eprintln format matches panic print println vec write writeln";
    fn has_call(tokens: TokenStream) -> bool {
        let trees: Vec<TokenTree> = tokens.into_iter().collect();
        trees.iter().enumerate().any(|(at, tree)| match (tree, trees.get(at + 1)) {
            (TokenTree::Group(group), _) => has_call(group.stream()),
            (TokenTree::Ident(_), Some(TokenTree::Punct(next))) => {
                next.as_char() == '!' && next.spacing() == Spacing::Alone
            }
            _ => false,
        })
    }
    STANDARD.split(' ').any(|own| call.path.is_ident(own)) && !has_call(call.tokens.clone())
}

/// Whether a type holds an `impl Trait`.
pub fn has_impl_trait(ty: &syn::Type) -> bool {
    mentions(ty, &Ident::new("impl", Span::call_site()))
}

/// The first and last token of some code, for an error to underline.
#[derive(Clone, Copy)]
pub struct Extent(pub Span, pub Span);

impl Extent {
    pub fn of(tokens: &TokenStream) -> Extent {
        let mut spans = tokens.clone().into_iter().map(|token| token.span());
        let first = spans.next().unwrap_or_else(Span::call_site);
        Extent(first, spans.last().unwrap_or(first))
    }
}

impl ToTokens for Extent {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        tokens.extend([self.0, self.1].map(|span| TokenTree::Ident(Ident::new("_", span))));
    }
}

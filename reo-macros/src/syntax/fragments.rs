//! Keeps the meaning of a `macro_rules!` fragment.
//!
//! An `$e:expr` comes in an invisible group, which rustc ignores once a macro has handled it. So
//! with `1 + 2` for `$e`, `x * $e` would be `x * 1 + 2`.

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use syn::Expr;

/// Makes those groups visible that could run into their neighbours. `None` if there are none.
pub(super) fn parenthesize(tokens: &TokenStream) -> Option<TokenStream> {
    let mut trees: Vec<TokenTree> = tokens.clone().into_iter().collect();
    let mut has_changed = false;
    for tree in &mut trees {
        let TokenTree::Group(group) = tree else { continue };
        let is_loose = group.delimiter() == Delimiter::None && is_operation(group.stream());
        let within = parenthesize(&group.stream());
        // A new group has one span for both its brackets, so the others are left alone.
        if is_loose || within.is_some() {
            let delimiter = if is_loose { Delimiter::Parenthesis } else { group.delimiter() };
            let mut new = Group::new(delimiter, within.unwrap_or_else(|| group.stream()));
            new.set_span(group.span());
            (*group, has_changed) = (new, true);
        }
    }
    has_changed.then(|| trees.into_iter().collect())
}

fn is_operation(fragment: TokenStream) -> bool {
    matches!(
        syn::parse2(fragment),
        Ok(Expr::Binary(_)
            | Expr::Cast(_)
            | Expr::Closure(_)
            | Expr::Range(_)
            | Expr::Reference(_)
            | Expr::Struct(_)
            | Expr::Unary(_))
    )
}

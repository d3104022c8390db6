//! Decides which parameters `new` moves into a part, and which it clones for each use.

use proc_macro2::Ident;
use syn::Expr;

use super::{Definition, LeafKind};
use crate::syntax::Param;
use crate::tokens::{Usage, as_ident, name, usage};

#[derive(Default)]
pub struct Captures {
    /// For each parameter: it is used more than once, or in a loop.
    is_shared: Vec<bool>,
    /// For each parameter: it must be `Clone`, here or in a definition that it is passed to.
    pub needs_clone: Vec<bool>,
}

fn usage_in(expr: &Expr, loops: &[Ident], param: &Param) -> Usage {
    if loops.iter().any(|variable| name(variable) == name(&param.name)) {
        Usage::None
    } else {
        usage(expr, &param.name)
    }
}

impl Captures {
    pub(super) fn new(definition: &Definition) -> Self {
        let mut captures = Self::default();
        for param in &definition.syntax.params {
            let (mut uses, mut is_moved) = (0, false);
            for site in &definition.tables.sites {
                for usage in site
                    .part
                    .args
                    .iter()
                    .map(|arg| usage_in(arg, &site.loops, param))
                    .filter(|&usage| usage != Usage::None)
                {
                    uses += if site.loops.is_empty() { 1 } else { 2 };
                    is_moved |= usage == Usage::Moved;
                }
            }
            for leaf in definition.tables.leaves.iter().filter(|leaf| leaf.is_emitted) {
                let usage = usage_in(&leaf.expr, &leaf.loops, param);
                // A leaf may be evaluated any number of times.
                uses += if usage == Usage::None { 0 } else { 2 };
                is_moved |= usage == Usage::Moved && Self::may_move(leaf.kind, &leaf.expr);
            }
            captures.is_shared.push(uses > 1);
            captures.needs_clone.push(uses > 1 && is_moved);
        }
        captures
    }

    /// Whether a leaf may use a parameter up. Reading a number, a field or a method's answer does not.
    pub fn may_move(kind: LeafKind, expr: &Expr) -> bool {
        kind == LeafKind::Items
            || !match expr {
                Expr::Field(_) => true,
                Expr::MethodCall(call) => {
                    call.args.is_empty() && as_ident(&call.receiver).is_some()
                }
                Expr::Call(call) => {
                    call.args.iter().all(|arg| matches!(arg, Expr::Lit(_) | Expr::Reference(_)))
                }
                _ => as_ident(expr).is_some(),
            }
    }

    /// The parameters that must be cloned for an expression.
    pub fn cloned<'a>(&self, params: &'a [Param], expr: &Expr, loops: &[Ident]) -> Vec<&'a Ident> {
        let shared = params.iter().zip(&self.is_shared).filter(|(_, is_shared)| **is_shared);
        shared
            .filter(|(param, _)| usage_in(expr, loops, param) == Usage::Moved)
            .map(|(param, _)| &param.name)
            .collect()
    }
}

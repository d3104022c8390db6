//! Decides which parameters `new` moves into a part, and which it clones for each use.

use proc_macro2::Ident;
use reo_automata::shape::PartyId;
use syn::Expr;

use crate::resolve::{LeafKind, Resolved};
use crate::syntax::{Definition, Param};
use crate::tokens::{Usage, as_ident, name, usage};

#[derive(Default)]
pub struct Captures {
    /// For each of [all parameters](Definition::all_params): it is used more than once, or in a loop.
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
    pub(super) fn new(definition: &Resolved) -> Self {
        let mut captures = Self::default();
        for (param, block) in definition.syntax.all_params() {
            let (mut uses, mut is_moved) = (0, false);
            let is_visible = |party: Option<PartyId>| block.is_none() || block == party;
            for site in definition.tables.sites.iter().filter(|site| is_visible(site.party)) {
                for usage in site
                    .part
                    .args
                    .iter()
                    .map(|arg| usage_in(arg, &site.loops, param))
                    .filter(|&usage| usage != Usage::None)
                {
                    // Each party gets a clone of what it needs of the definition's.
                    uses += if site.loops.is_empty() && site.party == block { 1 } else { 2 };
                    is_moved |= usage == Usage::Moved || site.party != block;
                }
            }
            for leaf in definition
                .tables
                .leaves
                .iter()
                .filter(|leaf| leaf.is_emitted && is_visible(leaf.party))
            {
                let usage = usage_in(&leaf.expr, &leaf.loops, param);
                // A leaf may be evaluated any number of times.
                uses += if usage == Usage::None { 0 } else { 2 };
                is_moved |= usage == Usage::Moved && Self::may_move(leaf.kind, &leaf.expr);
                is_moved |= usage != Usage::None && leaf.party != block;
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
    pub fn cloned<'a>(
        &self,
        definition: &'a Definition,
        expr: &Expr,
        (loops, party): (&[Ident], Option<PartyId>),
    ) -> Vec<&'a Ident> {
        let shared =
            definition.all_params().zip(&self.is_shared).filter(|(_, is_shared)| **is_shared);
        let visible =
            shared.map(|(param, _)| param).filter(|(_, block)| block.is_none() || *block == party);
        let moved = visible.filter(|(param, _)| usage_in(expr, loops, param) == Usage::Moved);
        moved.map(|(param, _)| &param.name).collect()
    }

    /// The parameters of the definition that a block uses.
    pub fn of_party(definition: &Resolved, party: PartyId) -> impl Iterator<Item = &Ident> {
        let sites = definition.tables.sites.iter().filter(move |site| site.party == Some(party));
        let leaves = definition
            .tables
            .leaves
            .iter()
            .filter(move |it| it.is_emitted && it.party == Some(party));
        let args = sites.flat_map(|site| site.part.args.iter().map(|arg| (arg, &site.loops)));
        let all = args.chain(leaves.map(|leaf| (&leaf.expr, &leaf.loops)));
        let is_used = move |param: &&Param| {
            all.clone().any(|(it, loops)| usage_in(it, loops, param) != Usage::None)
        };
        definition.syntax.params.iter().filter(is_used).map(|param| &param.name)
    }
}

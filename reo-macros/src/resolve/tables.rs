//! The user's code behind the ids of a shape.

use proc_macro2::{Ident, TokenStream};
use quote::ToTokens;
use reo_automata::shape::{self, LeafId, Mark, PartyId};
use syn::{Expr, Type};

use crate::import::Target;
use crate::syntax;

/// What the ids in a shape stand for.
#[derive(Default)]
pub struct Tables {
    marks: Vec<TokenStream>,
    pub leaves: Vec<Leaf>,
    pub sites: Vec<Site>,
    /// The declared type of each family.
    pub family_types: Vec<Option<Type>>,
    /// The length of each port that is an array. An alias has none of its own.
    pub port_lens: Vec<Option<shape::Expr>>,
    /// The literals in its sizes, indices and conditions.
    pub numbers: Vec<usize>,
    /// The conditions that depend on a leaf.
    pub open_conditions: Vec<Mark>,
}

impl Tables {
    pub(super) fn mark(&mut self, tokens: impl ToTokens) -> Mark {
        self.marks.push(tokens.into_token_stream());
        Mark(self.marks.len() as u32 - 1)
    }

    /// The tokens that a mark stands for.
    pub fn tokens(&self, mark: Mark) -> &TokenStream {
        &self.marks[mark.0 as usize]
    }

    pub fn site(&self, site: shape::SiteId) -> &Site {
        &self.sites[site.0 as usize]
    }

    /// The value of an expression outside loops, if it follows from these values of the parameters.
    pub fn known_value(&self, expr: &shape::Expr, params: &[Option<usize>]) -> Option<usize> {
        let mut leaf = |leaf: LeafId| {
            self.leaves[leaf.0 as usize]
                .param
                .and_then(|param| *params.get(param)?)
                .map(|value| value as i128)
                .ok_or(())
        };
        expr.evaluate(&[], &mut leaf, &|_| ()).ok()?.try_into().ok()
    }
}

/// A place where a part is used.
pub struct Site {
    pub part: syntax::Part,
    pub target: Target,
    /// The variables of the enclosing loops, outermost first.
    pub loops: Vec<Ident>,
    /// The block that it stands in.
    pub party: Option<PartyId>,
    /// Each argument as arithmetic, in case the macro can evaluate it.
    pub values: Vec<shape::Expr>,
}

/// A Rust expression that a shape does not look into.
pub struct Leaf {
    pub expr: Expr,
    pub kind: LeafKind,
    /// The parameter that it is, if it is nothing more.
    pub param: Option<usize>,
    /// The variables of the enclosing loops.
    pub loops: Vec<Ident>,
    /// The block that it stands in.
    pub party: Option<PartyId>,
    /// Whether `new` evaluates it. The leaves of a part's arguments serve only the macro.
    pub is_emitted: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LeafKind {
    Number,
    Truth,
    /// An iterator of `usize`.
    Items,
}

//! What users write, as a tree.

mod cfg;
mod circuit;
mod definition;
mod fragments;
mod header;
mod limits;
mod options;
mod port;
mod recover;
mod unit;

use proc_macro2::{Ident, TokenStream};
use reo_automata::shape::Direction;
use syn::{AngleBracketedGenericArguments, Attribute, Expr, Generics, Path, Type, Visibility};

pub use cfg::cfg_answer;
#[cfg(test)]
pub use limits::check as check_limits;
pub use options::Options;
pub use unit::parse;

/// The contents of one `reo!`.
#[derive(Default)]
pub struct Unit {
    pub uses: Vec<Use>,
    /// What the first so many `uses` stand for. Each exports its first definition.
    pub imports: Vec<Unit>,
    pub definitions: Vec<Definition>,
    /// Rust items, which belong outside. They are passed on, so that their users still find them.
    pub strays: TokenStream,
    /// The first `#[cfg]` predicate that rustc has yet to answer.
    pub open_cfg: Option<TokenStream>,
    /// All its tokens.
    pub tokens: TokenStream,
}

/// `use path::to::Name;`, perhaps with `as`.
pub struct Use {
    pub path: Path,
    pub name: Ident,
}

/// The keyword of a definition.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Connector,
    Automaton,
    Dataflow,
}

pub struct Definition {
    /// Its attributes other than `#[reo(...)]`.
    pub attrs: Vec<Attribute>,
    pub options: Options,
    pub vis: Visibility,
    /// Whether all its ports are for tasks.
    pub is_async: bool,
    pub form: Form,
    pub name: Ident,
    pub generics: Generics,
    pub params: Vec<Param>,
    pub ports: Vec<Port>,
    pub body: Body,
    /// Its tokens from the keyword on, after the answers to the `#[cfg]`s among them.
    pub tokens: TokenStream,
    /// Whether all of it could be parsed.
    pub is_whole: bool,
}

pub struct Param {
    pub name: Ident,
    pub ty: Type,
}

#[derive(Clone)]
pub struct Port {
    pub attrs: Vec<Attribute>,
    /// Whether its handle is one for tasks.
    pub is_async: bool,
    pub direction: Direction,
    pub name: Ident,
    pub len: Option<Expr>,
    pub ty: Type,
    pub clock: Option<Clock>,
}

/// `when ck` or `when !ck`, on a dataflow's port.
#[derive(Clone)]
pub struct Clock {
    pub name: Ident,
    pub is_negated: bool,
}

pub enum Body {
    Circuit(Vec<Statement>),
    /// `= Other(args);`
    Alias(Part),
    /// The statements of an automaton or a dataflow, other than its ports.
    Machine(TokenStream),
    /// Missing, or past recovery. So the ports are not known.
    Lost,
}

pub enum Statement {
    Let(Box<Let>),
    /// Each element, with the arrow before it (its own first token, for the first).
    Chain(Vec<(TokenStream, Element)>),
    For(Ident, Expr, Vec<Statement>),
    If(Expr, Vec<Statement>, Vec<Statement>),
}

pub struct Let {
    pub name: Ident,
    pub len: Option<Expr>,
    pub ty: Option<Type>,
}

pub enum Element {
    Part(Part),
    /// A tuple, or one item on its own.
    Nodes(Vec<Nodes>),
}

#[derive(Clone)]
pub struct Part {
    pub name: Ident,
    pub generics: Option<AngleBracketedGenericArguments>,
    pub args: Vec<Expr>,
}

pub enum Nodes {
    /// `x`, `xs[i]` or `xs[a..b]`.
    Named(Ident, Option<Box<Expr>>),
    Tuple(Vec<Nodes>),
}

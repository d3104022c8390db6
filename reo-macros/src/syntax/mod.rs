//! What users write, as a tree.

pub mod automaton;
mod cfg;
mod circuit;
pub mod dataflow;
mod definition;
mod fragments;
mod header;
mod limits;
mod machine;
mod options;
mod party;
mod port;
mod recover;
mod sweep;
mod unit;

use proc_macro2::{Group, Ident, TokenStream};
use quote::ToTokens;
use reo_automata::shape::{Direction, PartyId};
use syn::{AngleBracketedGenericArguments, Attribute, Expr, Generics, Path, Type, Visibility};

pub use cfg::cfg_answer;
pub use limits::check as check_limits;
pub use options::Options;
pub use sweep::{MAX_SETTINGS, Sweep, Value};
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

impl Unit {
    /// Where the run time is, as the first definition with that option says.
    pub fn runtime(&self) -> Path {
        let mut paths = self.definitions.iter().filter_map(|it| it.options.crate_path.clone());
        paths.next().unwrap_or_else(|| Options::default().runtime())
    }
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
    pub parties: Vec<Party>,
    pub body: Body,
    /// Its tokens from the keyword on, after the answers to the `#[cfg]`s among them.
    pub tokens: TokenStream,
    /// Whether all of it could be parsed, but for the statements of an automaton or a dataflow. A
    /// mistake in those leaves no doubt about its ports.
    pub is_whole: bool,
}

/// `party field: Name(params) { … }`
pub struct Party {
    pub attrs: Vec<Attribute>,
    pub field: Ident,
    pub name: Ident,
    pub params: Vec<Param>,
    pub ports: Vec<Port>,
    pub statements: Vec<Statement>,
}

impl Definition {
    /// Its `#[allow]`, `#[warn]`, `#[deny]` and `#[forbid]`, for each item that holds its code.
    pub fn lint_levels(&self) -> TokenStream {
        let is_level = |attr: &&Attribute| {
            ["allow", "warn", "deny", "forbid"].iter().any(|level| attr.path().is_ident(level))
        };
        self.attrs.iter().filter(is_level).map(ToTokens::to_token_stream).collect()
    }

    /// Its own parameters and then those of its parties, each with the block that declares it.
    pub fn all_params(&self) -> impl Iterator<Item = (&Param, Option<PartyId>)> {
        let blocks = (0..).map(PartyId).zip(&self.parties);
        let others =
            blocks.flat_map(|(id, party)| party.params.iter().map(move |it| (it, Some(id))));
        self.params.iter().map(|it| (it, None)).chain(others)
    }
}

#[derive(Clone)]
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
    Automaton(Machine<automaton::Statement>),
    Dataflow(Machine<dataflow::Statement>),
    /// Missing, or past recovery. So the ports are not known.
    Lost,
}

impl Body {
    /// Whether no statement of an automaton or a dataflow has a mistake.
    pub fn is_whole(&self) -> bool {
        !matches!(
            self,
            Self::Automaton(Machine { is_whole: false, .. })
                | Self::Dataflow(Machine { is_whole: false, .. })
        )
    }
}

/// The body of an automaton or a dataflow.
pub struct Machine<S> {
    /// Those that could be parsed, other than ports.
    pub statements: Vec<S>,
    is_whole: bool,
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
    /// The arguments as they were written.
    pub parens: Group,
}

pub enum Nodes {
    /// `x`, `xs[i]` or `xs[a..b]`.
    Named(Ident, Option<Box<Expr>>),
    Tuple(Vec<Nodes>),
    /// `field.node`
    Parties(Ident, Ident),
}

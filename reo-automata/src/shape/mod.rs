//! A definition as data: its nodes, arrows, loops and sizes, without its types and user code.
//!
//! The macro flattens a shape when it knows the sizes, and also writes it into the user's program,
//! where `new` flattens it with the same code. So both number the parts alike.

mod size;

pub use size::{Expr, LeafId, Operator, Size};

pub use crate::part::Direction;
use crate::part::{Kind, Table};
use crate::{List, Shared, Text};

/// Names some tokens of a definition. Only the macro knows which.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Mark(pub u32);

impl Mark {
    /// The definition's name.
    pub const NAME: Self = Self(0);
}

/// Names a [`Family`] of a shape.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FamilyId(pub u32);

/// Names a [`Site`] of a shape.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SiteId(pub u32);

/// Names a [`Party`] block of a shape.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PartyId(pub u32);

impl PartyId {
    /// The block's place in tables that have an entry for every block.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A definition.
#[derive(Clone, Debug)]
pub struct Shape {
    /// Its name.
    pub name: Text,
    /// Its nodes and arrays of nodes. The ports come first, in the order written.
    pub families: List<Family>,
    /// The direction of each port.
    pub ports: List<Direction>,
    /// The places where it uses a part.
    pub sites: List<Site>,
    /// Whether its functions may run at the same time as others.
    pub is_parallel: bool,
    /// What lies between its ports.
    pub body: Body,
    /// Its `party` blocks.
    pub parties: List<Party>,
}

/// Wiring that is made anew for each party that joins.
#[derive(Clone, Debug)]
pub struct Party {
    /// The name of its joiner.
    pub name: Text,
    /// Its ports, in the order written.
    pub ports: List<(FamilyId, Direction)>,
    /// Its other nodes and its statements.
    pub block: Block,
}

impl Shape {
    /// Looks a family up.
    pub fn family(&self, family: FamilyId) -> &Family {
        &self.families[family.0 as usize]
    }

    /// Looks a site up.
    pub fn site(&self, site: SiteId) -> &Site {
        &self.sites[site.0 as usize]
    }
}

/// What lies between a definition's ports.
#[derive(Clone, Debug)]
pub enum Body {
    /// Arrows and parts.
    Circuit(Block),
    /// Nothing of its own: its ports are those of the definition at site 0.
    Alias,
    /// One automaton, whose ends are the ports. The host meets it as site 0.
    Table(Table),
}

/// A name that stands for one node or an array of them.
#[derive(Clone, Debug)]
pub struct Family {
    /// The name.
    pub name: Text,
    /// Its declaration, or its first use.
    pub mark: Mark,
    /// Its length, if it is a declared array.
    pub len: Option<Size>,
    /// The block that declares it, if each party has its own.
    pub party: Option<PartyId>,
}

/// A place where a part is used. In a loop, it makes one part each round.
#[derive(Clone, Debug)]
pub struct Site {
    /// The part's name.
    pub name: Text,
    /// That name's tokens.
    pub mark: Mark,
    /// The primitive, or `None` for a definition.
    pub primitive: Option<Primitive>,
    /// Arguments that are arithmetic on sizes. They are tried first, so `n - 1` at 0 is a fault.
    pub sizes: List<Size>,
    /// For a definition in a `party` block: its shape, which tells what parties will do before any has joined.
    pub shape: Option<Shared<Shape>>,
}

/// The automaton and ends of a primitive.
#[derive(Clone, Copy, Debug)]
pub struct Primitive {
    /// What it does.
    pub kind: Kind,
    /// Its inputs.
    pub inputs: Arity,
    /// Its outputs.
    pub outputs: Arity,
    /// Whether it may start with values.
    pub is_filled: bool,
}

/// How many ends a primitive has on one side.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arity {
    /// None.
    Zero,
    /// One.
    One,
    /// As many as its neighbour.
    Many,
}

/// Statements between braces.
#[derive(Clone, Debug)]
pub struct Block {
    /// The nodes that are fresh each time the block is entered.
    pub declares: List<FamilyId>,
    /// The other statements.
    pub statements: List<Statement>,
}

/// A statement of a circuit.
#[derive(Clone, Debug)]
pub enum Statement {
    /// `a -> b -> c;`: each element, with the arrow before it (its own tokens, for the first).
    Chain(List<(Mark, Element)>),
    /// `for i in rounds { … }`
    For(Rounds, Block),
    /// `if condition { … } else { … }`
    If(Size, Block, Block),
}

/// The values that a loop variable takes.
#[derive(Clone, Debug)]
pub enum Rounds {
    /// From the first size up to, but without, the second.
    Range(Size, Size),
    /// Every so many of the values.
    StepBy(List<Rounds>, Size),
    /// The values, backwards.
    Reversed(List<Rounds>),
    /// Any other iterator, which only the run time can evaluate.
    Leaf(LeafId, Mark),
}

/// What stands between arrows.
#[derive(Clone, Debug)]
pub enum Element {
    /// A part.
    Part(SiteId),
    /// A tuple of nodes, or one of them on its own.
    Nodes(List<Nodes>),
}

/// One or more nodes.
#[derive(Clone, Debug)]
pub enum Nodes {
    /// `x`: a node, or the whole of a declared array.
    Whole(FamilyId),
    /// `xs[i]`
    Index(FamilyId, Size),
    /// `xs[a..b]`
    Slice(FamilyId, Size, Size),
    /// A tuple within a tuple, which counts as an array.
    Tuple(List<Nodes>),
    /// `field.node`: a node of every party that is present.
    Parties(FamilyId, Mark),
}

impl Nodes {
    /// Whether a `field.node` is among them.
    pub fn has_parties(&self) -> bool {
        match self {
            Self::Parties(..) => true,
            Self::Tuple(items) => items.iter().any(Self::has_parties),
            _ => false,
        }
    }
}

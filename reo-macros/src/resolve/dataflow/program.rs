//! What the passes' results are made of.

use std::convert::Infallible;
use std::ops::Index;

use proc_macro2::{Span, TokenStream};
use syn::{Ident, Type};

use crate::tokens::Extent;
use crate::tokens::free_names::Access;

/// An index into [`Streams::all`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StreamId(pub usize);

/// The streams of a dataflow. `C` is what is known of their clocks.
pub struct Streams<C = Clock> {
    pub all: Vec<Stream<C>>,
    pub inputs: Vec<StreamId>,
    pub outputs: Vec<StreamId>,
}

pub struct Stream<C> {
    /// The streams that passes add have none.
    pub name: Option<Ident>,
    pub ty: Option<Type>,
    pub clock: C,
}

/// The instants at which a stream is present.
#[derive(Clone, Copy, PartialEq)]
pub enum Clock {
    Base,
    /// Those at which the sampler is present and has the right value. So it lies within the
    /// sampler's own clock.
    On(Sampler),
}

/// The `ck` or `!ck` of a `when`.
#[derive(Clone, Copy)]
pub struct Sampler {
    pub stream: StreamId,
    pub is: bool,
    pub span: Span,
}

/// An equation in normal form, with the clock on which it is evaluated. `D` is how it has a delay.
pub struct Equation<D> {
    pub target: Pattern,
    pub value: Value<D>,
    pub clock: Clock,
}

/// The left side of an equation.
pub enum Pattern {
    Stream(StreamId, Span),
    Tuple(Vec<Pattern>),
    Ignored,
}

/// The right side of an equation in normal form.
pub enum Value<D> {
    /// What the step was given for this input.
    Input(StreamId),
    Expr(Expr),
    /// With its inputs. The target is a tuple of streams.
    Call(Box<Call>, Vec<Expr>),
    /// The target is one stream.
    Delay(D),
}

/// A value that comes from an earlier instant, except in the first.
pub trait Delay {
    /// What it reads of the present instant.
    fn present(&self) -> &[Expr];
}

/// `M` is the operators with memory that it may hold. In normal form there are none.
#[derive(Clone)]
pub struct Expr<M = Infallible> {
    pub kind: Kind<M>,
    /// What `kind` applies to, as each variant says.
    pub operands: Vec<Self>,
    pub extent: Extent,
    /// It stands in a loop or closure of the Rust around it.
    pub repeated: bool,
}

#[derive(Clone)]
pub enum Kind<M = Infallible> {
    Stream(StreamId, Access),
    Parameter(Ident, Access),
    /// The user's Rust, with a [`hole`] for each operand.
    Rust(TokenStream),
    Tuple,
    /// Of a condition and two branches. Only where it may be split; elsewhere it stays Rust.
    If,
    When(Sampler),
    /// Of the streams for when the sampler holds, and for when it does not.
    Merge(Sampler),
    Memory(M),
}

#[derive(Clone)]
pub enum Memory {
    /// Of `first` and `next`.
    Fby,
    /// Of the inputs.
    Call(Box<Call>),
}

#[derive(Clone)]
pub struct Call {
    /// The callee's `stepper` function.
    pub stepper: TokenStream,
    /// They read no stream.
    pub parameters: Vec<Expr>,
    /// How each of the callee's ports is sampled, if it is.
    pub inputs: Vec<Option<PortSampler>>,
    pub outputs: Vec<Option<PortSampler>>,
}

/// What samples a port of a callee, in the caller's terms.
#[derive(Clone, Copy)]
pub enum PortSampler {
    Argument(Sampler),
    /// The callee's output with this number, and the value that it must have.
    Output(usize, bool),
}

/// Stands for an operand in [`Kind::Rust`].
pub fn hole(operand: usize, span: Span) -> Ident {
    Ident::new(&format!("{HOLE}{operand}"), span)
}

pub fn operand_of(hole: &Ident) -> Option<usize> {
    hole.to_string().strip_prefix(HOLE)?.parse().ok()
}

const HOLE: &str = "__reo_operand_";

impl<C> Streams<C> {
    pub fn add(&mut self, stream: Stream<C>) -> StreamId {
        self.all.push(stream);
        StreamId(self.all.len() - 1)
    }

    pub fn ports(&self) -> impl Iterator<Item = StreamId> {
        self.inputs.iter().chain(&self.outputs).copied()
    }
}

impl<C> Index<StreamId> for Streams<C> {
    type Output = Stream<C>;

    fn index(&self, stream: StreamId) -> &Stream<C> {
        &self.all[stream.0]
    }
}

impl Clock {
    pub fn sampler(self) -> Option<StreamId> {
        match self {
            Clock::Base => None,
            Clock::On(sampler) => Some(sampler.stream),
        }
    }
}

impl Sampler {
    pub fn negated(self) -> Sampler {
        Sampler { is: !self.is, ..self }
    }
}

impl PartialEq for Sampler {
    fn eq(&self, other: &Sampler) -> bool {
        (self.stream, self.is) == (other.stream, other.is)
    }
}

impl PortSampler {
    /// The clock of the port, given the streams that the call defines.
    pub fn clock(self, outputs: &[(StreamId, Span)]) -> Clock {
        Clock::On(match self {
            PortSampler::Argument(sampler) => sampler,
            PortSampler::Output(n, is) => Sampler { stream: outputs[n].0, is, span: outputs[n].1 },
        })
    }
}

impl Pattern {
    pub fn streams(&self) -> Vec<(StreamId, Span)> {
        match self {
            Pattern::Stream(stream, span) => vec![(*stream, *span)],
            Pattern::Tuple(parts) => parts.iter().flat_map(Pattern::streams).collect(),
            Pattern::Ignored => Vec::new(),
        }
    }
}

impl<D: Delay> Value<D> {
    /// The expressions that are evaluated for it in each instant.
    pub fn present(&self) -> &[Expr] {
        match self {
            Value::Input(_) => &[],
            Value::Expr(expr) => std::slice::from_ref(expr),
            Value::Call(_, inputs) => inputs,
            Value::Delay(delay) => delay.present(),
        }
    }
}

impl<M> Kind<M> {
    /// The same kind for an expression of another form, unless it has memory.
    pub fn without_memory<N>(self) -> Result<Kind<N>, M> {
        Ok(match self {
            Kind::Stream(stream, access) => Kind::Stream(stream, access),
            Kind::Parameter(name, access) => Kind::Parameter(name, access),
            Kind::Rust(code) => Kind::Rust(code),
            Kind::Tuple => Kind::Tuple,
            Kind::If => Kind::If,
            Kind::When(sampler) => Kind::When(sampler),
            Kind::Merge(sampler) => Kind::Merge(sampler),
            Kind::Memory(memory) => return Err(memory),
        })
    }
}

impl<M> Expr<M> {
    pub fn new(kind: Kind<M>, operands: Vec<Self>, extent: Extent) -> Self {
        Expr { kind, operands, extent, repeated: false }
    }

    pub fn leaf(kind: Kind<M>, extent: Extent) -> Self {
        Expr::new(kind, Vec::new(), extent)
    }

    /// The value of a stream that a pass has added.
    pub fn stream(stream: StreamId, extent: Extent) -> Self {
        Expr::leaf(Kind::Stream(stream, Access::Value), extent)
    }

    /// The same expression in another form, unless it has memory.
    pub fn without_memory<N>(self) -> Option<Expr<N>> {
        let Expr { kind, operands, extent, repeated } = self;
        let operands = operands.into_iter().map(Self::without_memory).collect::<Option<_>>()?;
        Some(Expr { kind: kind.without_memory().ok()?, operands, extent, repeated })
    }

    /// Whether it has one value for all time, which is known before the first instant.
    pub fn is_constant(&self) -> bool {
        matches!(self.kind, Kind::Parameter(..) | Kind::Rust(_) | Kind::Tuple | Kind::If)
            && self.operands.iter().all(Expr::is_constant)
    }

    /// Visits it and everything in it. `visit` also learns whether a part may be evaluated more than once.
    pub fn for_each<'a>(&'a self, repeated: bool, visit: &mut impl FnMut(&'a Kind<M>, bool)) {
        let repeated = repeated || self.repeated;
        visit(&self.kind, repeated);
        self.operands.iter().for_each(|operand| operand.for_each(repeated, visit));
    }
}

//! The form of a dataflow that all passes work on.

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::ToTokens;
use syn::{Ident, Type};

use crate::machine::free_names::Access;

/// An index into [`Program::streams`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StreamId(pub usize);

/// An index into [`Program::registers`].
#[derive(Clone, Copy)]
pub struct RegisterId(pub usize);

#[derive(Default)]
pub struct Program {
    pub streams: Vec<Stream>,
    pub inputs: Vec<StreamId>,
    pub outputs: Vec<StreamId>,
    /// One defines each stream, inputs included.
    pub equations: Vec<Equation>,
    /// Empty until `initialise`.
    pub registers: Vec<Register>,
}

pub struct Stream {
    /// The streams that passes add have none.
    pub name: Option<Ident>,
    pub ty: Option<Type>,
    /// As declared until `clocks`, which fills in the rest.
    pub clock: Option<Clock>,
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

pub struct Equation {
    pub target: Pattern,
    pub value: Expr,
    /// When it is evaluated. Set by `clocks`.
    pub clock: Clock,
}

/// The left side of an equation.
pub enum Pattern {
    Stream(StreamId, Span),
    Tuple(Vec<Pattern>),
    Ignored,
}

/// Memory from one instant of a clock to the next.
pub struct Register {
    pub ty: Option<Type>,
    /// Reads no stream. A register without it is not read in the first instant.
    pub start: Option<Expr>,
    pub next: Expr,
    pub clock: Clock,
}

#[derive(Clone)]
pub struct Expr {
    pub kind: Kind,
    /// What `kind` applies to, as each variant says.
    pub operands: Vec<Expr>,
    pub extent: Extent,
    /// It stands in a loop or closure of the Rust around it.
    pub repeated: bool,
}

#[derive(Clone)]
pub enum Kind {
    /// The value that the step was given for this input.
    Input(StreamId),
    Stream(StreamId, Read),
    Parameter(Ident, Read),
    /// The user's Rust, with a [`hole`] for each operand.
    Rust(TokenStream),
    Tuple,
    /// Of a condition and two branches. Only where it may be split; elsewhere it stays Rust.
    If,
    /// Of `first` and `next`. Stands alone in its equation after `unnest`; gone after `initialise`.
    Fby,
    When(Sampler),
    /// Of the streams for when the sampler holds, and for when it does not.
    Merge(Sampler),
    /// Of the inputs. After `unnest` it stands alone, and its target is a tuple of streams.
    Call(Box<Call>),
    Register(RegisterId),
}

#[derive(Clone, Copy)]
pub struct Read {
    pub access: Access,
    /// Nothing reads the value later, so it need not be cloned. Set by `schedule`.
    pub last: bool,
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

/// The first and last token of an expression, for an error to underline.
#[derive(Clone, Copy)]
pub struct Extent(pub Span, pub Span);

/// Stands for an operand in [`Kind::Rust`].
pub fn hole(operand: usize, span: Span) -> Ident {
    Ident::new(&format!("{HOLE}{operand}"), span)
}

pub fn operand_of(hole: &Ident) -> Option<usize> {
    hole.to_string().strip_prefix(HOLE)?.parse().ok()
}

const HOLE: &str = "__reo_operand_";

impl Program {
    pub fn add_stream(&mut self, stream: Stream) -> StreamId {
        self.streams.push(stream);
        StreamId(self.streams.len() - 1)
    }

    /// The clock of a stream, after `clocks`.
    pub fn clock(&self, stream: StreamId) -> Clock {
        self.streams[stream.0].clock.unwrap_or(Clock::Base)
    }

    pub fn name(&self, stream: StreamId) -> Option<&Ident> {
        self.streams[stream.0].name.as_ref()
    }

    pub fn ports(&self) -> impl Iterator<Item = StreamId> {
        self.inputs.iter().chain(&self.outputs).copied()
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

impl Expr {
    pub fn new(kind: Kind, operands: Vec<Expr>, extent: Extent) -> Expr {
        Expr { kind, operands, extent, repeated: false }
    }

    pub fn leaf(kind: Kind, extent: Extent) -> Expr {
        Expr::new(kind, Vec::new(), extent)
    }

    /// The value of a stream that a pass has added.
    pub fn stream(stream: StreamId, extent: Extent) -> Expr {
        Expr::leaf(Kind::Stream(stream, Read { access: Access::Value, last: false }), extent)
    }

    /// Adds the streams whose present values it needs: all but those to the right of an `fby`.
    pub fn reads_now(&self, streams: &mut Vec<StreamId>) {
        match self.kind {
            Kind::Stream(stream, _) => streams.push(stream),
            Kind::When(sampler) | Kind::Merge(sampler) => streams.push(sampler.stream),
            Kind::Fby => return self.operands[0].reads_now(streams),
            _ => {}
        }
        self.operands.iter().for_each(|operand| operand.reads_now(streams));
    }

    /// Whether it has one value for all time, which is known before the first instant.
    pub fn is_constant(&self) -> bool {
        matches!(self.kind, Kind::Parameter(..) | Kind::Rust(_) | Kind::Tuple | Kind::If)
            && self.operands.iter().all(Expr::is_constant)
    }

    /// Visits it and everything in it, but for the parameters of calls. `visit` also learns
    /// whether a part may be evaluated more than once.
    pub fn for_each<'a>(&'a mut self, repeated: bool, visit: &mut impl FnMut(&'a mut Kind, bool)) {
        let repeated = repeated || self.repeated;
        visit(&mut self.kind, repeated);
        self.operands.iter_mut().for_each(|operand| operand.for_each(repeated, visit));
    }
}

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

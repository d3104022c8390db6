//! Normalisation, part one: every `fby` and call gets an equation of its own, and equations over
//! tuples are split into one for each stream.
//!
//! ```text
//! (x, y) = if res { (0, 0) } else { fby((0, 0), (x + 1, y - 1)) };
//!
//! t1 = fby(0, x + 1);  x = if res { 0 } else { t1 };
//! t2 = fby(0, y - 1);  y = if res { 0 } else { t2 };
//! ```
//!
//! This is why they advance whichever branch of an `if` they stand in, and why `(x, y) = (1, x)`
//! is no cycle. All other Rust stays where it is, and so stays lazy.

use super::program::{Clock, Delay, Expr, Kind, Memory, Pattern, Stream, StreamId, Streams, Value};
use super::streams::Written;
use crate::tokens::Extent;

/// A dataflow in normal form.
pub struct Unnested {
    /// With the clocks that they declare.
    pub streams: Streams<Option<Clock>>,
    /// One defines each stream, inputs included.
    pub equations: Vec<(Pattern, Value<Fby>)>,
}

pub struct Fby {
    pub first: Expr,
    pub next: Expr,
    pub extent: Extent,
}

impl Delay for Fby {
    fn present(&self) -> &[Expr] {
        std::slice::from_ref(&self.first)
    }
}

pub fn unnest(Written { streams, equations: written }: Written) -> Unnested {
    let inputs = streams.inputs.iter().filter_map(|&input| {
        Some((Pattern::Stream(input, streams[input].name.as_ref()?.span()), Value::Input(input)))
    });
    let mut unnested = Unnested { equations: inputs.collect(), streams };
    written.into_iter().for_each(|(target, value)| unnested.define(target, value));
    unnested
}

impl Unnested {
    /// Adds `target = value` in normal form.
    fn define(&mut self, target: Pattern, value: Expr<Memory>) {
        let Expr { kind, operands, extent, repeated } = value;
        let equation = match (target, kind) {
            // A call defines its targets directly, since one of them may be the clock of another.
            (target @ Pattern::Stream(..), Kind::Memory(Memory::Call(call)))
                if call.outputs.len() == 1 =>
            {
                (Pattern::Tuple(vec![target]), Value::Call(call, self.each_flat(operands)))
            }
            (Pattern::Tuple(parts), Kind::Memory(Memory::Call(call)))
                if call.outputs.len() == parts.len() && parts.len() != 1 =>
            {
                let parts = parts.into_iter().map(|part| self.named(part, extent)).collect();
                (Pattern::Tuple(parts), Value::Call(call, self.each_flat(operands)))
            }
            (target @ Pattern::Stream(..), Kind::Memory(Memory::Fby)) => {
                let mut operands = self.each_flat(operands);
                let (first, next) = (operands.remove(0), operands.remove(0));
                (target, Value::Delay(Fby { first, next, extent }))
            }
            (target, kind) => match (target, Expr { kind, operands, extent, repeated }) {
                (Pattern::Tuple(parts), value) if splits(&value, parts.len()) => {
                    let pairs = parts.into_iter().zip(self.split(value));
                    return pairs.for_each(|(part, value)| self.define(part, value));
                }
                (target, value) => (target, Value::Expr(self.flat(value))),
            },
        };
        self.equations.push(equation);
    }

    /// The same expression, with a new stream in place of each `fby` and call.
    fn flat<M>(&mut self, value: Expr<Memory>) -> Expr<M> {
        let Expr { kind, operands, extent, repeated } = value;
        let memory = match kind.without_memory() {
            Ok(kind) => return Expr { kind, operands: self.each_flat(operands), extent, repeated },
            Err(memory) => memory,
        };
        let (width, ty) = match (&memory, &operands[..]) {
            (Memory::Call(call), _) => (call.outputs.len(), None),
            // Lets `fby(0.0, x).abs()` compile, although `next` comes later in the step.
            (Memory::Fby, [_, Expr { kind: Kind::Stream(next, _), .. }]) => {
                (1, self.streams[*next].ty.clone())
            }
            (Memory::Fby, _) => (1, None),
        };
        let streams: Vec<_> = (0..width).map(|_| self.fresh(ty.clone())).collect();
        let value = Expr::new(Kind::Memory(memory), operands, extent);
        if let [stream] = streams[..] {
            self.define(Pattern::Stream(stream, extent.0), value);
            return Expr { repeated, ..Expr::stream(stream, extent) };
        }
        let targets = streams.iter().map(|&stream| Pattern::Stream(stream, extent.0));
        self.define(Pattern::Tuple(targets.collect()), value);
        let operands = streams.iter().map(|&stream| Expr::stream(stream, extent)).collect();
        Expr { kind: Kind::Tuple, operands, extent, repeated }
    }

    fn each_flat<M>(&mut self, values: Vec<Expr<Memory>>) -> Vec<Expr<M>> {
        values.into_iter().map(|value| self.flat(value)).collect()
    }

    /// The components of an expression that [`splits`].
    fn split(&mut self, value: Expr<Memory>) -> Vec<Expr<Memory>> {
        let Expr { kind, mut operands, extent, .. } = match value.kind {
            Kind::Tuple => return value.operands,
            Kind::Memory(Memory::Call(_)) => return self.flat(value).operands,
            _ => value,
        };
        // The condition is repeated, so its memory is taken out first.
        let condition = matches!(kind, Kind::If).then(|| self.flat(operands.remove(0)));
        let mut components = Vec::new();
        for operand in operands {
            let parts = self.split(operand);
            let empty = || Expr::new(kind.clone(), condition.iter().cloned().collect(), extent);
            components.resize_with(parts.len(), empty);
            for (component, part) in components.iter_mut().zip(parts) {
                component.operands.push(part);
            }
        }
        components
    }

    /// A stream that stands for a pattern.
    fn named(&mut self, pattern: Pattern, extent: Extent) -> Pattern {
        if let Pattern::Stream(..) = pattern {
            return pattern;
        }
        let stream = self.fresh(None);
        self.define(pattern, Expr::stream(stream, extent));
        Pattern::Stream(stream, extent.0)
    }

    fn fresh(&mut self, ty: Option<syn::Type>) -> StreamId {
        self.streams.add(Stream { name: None, ty, clock: None })
    }
}

/// Whether each of `width` components can be written as an expression of its own.
fn splits(value: &Expr<Memory>, width: usize) -> bool {
    match &value.kind {
        Kind::Tuple => value.operands.len() == width,
        Kind::Memory(Memory::Call(call)) => call.outputs.len() == width && width != 1,
        Kind::If => value.operands[1..].iter().all(|branch| splits(branch, width)),
        Kind::Memory(Memory::Fby) | Kind::When(_) | Kind::Merge(_) => {
            value.operands.iter().all(|operand| splits(operand, width))
        }
        _ => false,
    }
}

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

use std::mem::take;

use super::program::{Clock, Equation, Expr, Extent, Kind, Pattern, Program, Stream, StreamId};

pub fn unnest(program: &mut Program) {
    for equation in take(&mut program.equations) {
        define(program, equation.target, equation.value);
    }
}

/// Adds `target = value` in normal form.
fn define(program: &mut Program, target: Pattern, mut value: Expr) {
    let outputs = if let Kind::Call(call) = &value.kind { Some(call.outputs.len()) } else { None };
    // A call defines its targets directly, since one of them may be the clock of another.
    let target = match target {
        Pattern::Stream(..) if outputs == Some(1) => Pattern::Tuple(vec![target]),
        Pattern::Tuple(parts) if outputs == Some(parts.len()) && parts.len() != 1 => {
            Pattern::Tuple(
                parts.into_iter().map(|part| named(program, part, value.extent)).collect(),
            )
        }
        Pattern::Tuple(parts) if splits(&value, parts.len()) => {
            for (part, value) in parts.into_iter().zip(split(program, value)) {
                define(program, part, value);
            }
            return;
        }
        Pattern::Stream(..) if matches!(value.kind, Kind::Fby) => target,
        _ => {
            value = flat(program, value);
            program.equations.push(Equation { target, value, clock: Clock::Base });
            return;
        }
    };
    value.operands = value.operands.into_iter().map(|operand| flat(program, operand)).collect();
    program.equations.push(Equation { target, value, clock: Clock::Base });
}

/// The same expression, with a new stream in place of each `fby` and call.
fn flat(program: &mut Program, mut value: Expr) -> Expr {
    let (extent, repeated) = (value.extent, take(&mut value.repeated));
    let width = match &value.kind {
        Kind::Fby => 1,
        Kind::Call(call) => call.outputs.len(),
        _ => {
            value.operands = value.operands.into_iter().map(|it| flat(program, it)).collect();
            return Expr { repeated, ..value };
        }
    };
    let streams: Vec<_> = (0..width).map(|_| fresh(program)).collect();
    if let [stream] = streams[..] {
        // Lets `fby(0.0, x).abs()` compile, although `next` comes later in the step.
        if let (Kind::Fby, [_, Expr { kind: Kind::Stream(next, _), .. }]) =
            (&value.kind, &value.operands[..])
        {
            program.streams[stream.0].ty = program.streams[next.0].ty.clone();
        }
        define(program, Pattern::Stream(stream, extent.0), value);
        return Expr { repeated, ..Expr::stream(stream, extent) };
    }
    let targets = streams.iter().map(|&stream| Pattern::Stream(stream, extent.0));
    define(program, Pattern::Tuple(targets.collect()), value);
    let operands = streams.iter().map(|&stream| Expr::stream(stream, extent)).collect();
    Expr { kind: Kind::Tuple, operands, extent, repeated }
}

/// Whether each of `width` components can be written as an expression of its own.
fn splits(value: &Expr, width: usize) -> bool {
    match &value.kind {
        Kind::Tuple => value.operands.len() == width,
        Kind::Call(call) => call.outputs.len() == width && width != 1,
        Kind::If => value.operands[1..].iter().all(|branch| splits(branch, width)),
        Kind::Fby | Kind::When(_) | Kind::Merge(_) => {
            value.operands.iter().all(|operand| splits(operand, width))
        }
        _ => false,
    }
}

/// The components of an expression that [`splits`].
fn split(program: &mut Program, value: Expr) -> Vec<Expr> {
    let Expr { kind, mut operands, extent, .. } = match value.kind {
        Kind::Tuple => return value.operands,
        Kind::Call(_) => return flat(program, value).operands,
        _ => value,
    };
    // The condition is repeated, so its memory is taken out first.
    let condition = matches!(kind, Kind::If).then(|| flat(program, operands.remove(0)));
    let mut components: Vec<Expr> = Vec::new();
    for operand in operands {
        let parts = split(program, operand);
        let empty = || Expr::new(kind.clone(), condition.iter().cloned().collect(), extent);
        components.resize_with(parts.len(), empty);
        for (component, part) in components.iter_mut().zip(parts) {
            component.operands.push(part);
        }
    }
    components
}

/// A stream that stands for a pattern.
fn named(program: &mut Program, pattern: Pattern, extent: Extent) -> Pattern {
    if let Pattern::Stream(..) = pattern {
        return pattern;
    }
    let stream = fresh(program);
    define(program, pattern, Expr::stream(stream, extent));
    Pattern::Stream(stream, extent.0)
}

fn fresh(program: &mut Program) -> StreamId {
    program.add_stream(Stream { name: None, ty: None, clock: None })
}

//! Normalisation, part two: every `fby` becomes a register with a constant start.
//!
//! Where the first value is not a constant, a flag that is true in the first instant chooses it.
//! All such equations of one clock share one flag.
//!
//! ```text
//! t = fby(n, cpt - 1);
//!
//! first = fby(true, false);  t = if first { n } else { fby(_, cpt - 1) };
//! ```
//!
//! A Rust type need not have any value to write for `_`, so that register starts empty.

use quote::quote;

use super::clocks::Clocked;
use super::program::{
    Clock, Delay, Equation, Expr, Kind, Pattern, Stream, StreamId, Streams, Value,
};
use super::unnest::Fby;
use crate::tokens::Extent;

/// A dataflow whose memory is in registers and callees.
pub struct Initialised {
    pub streams: Streams,
    pub equations: Vec<Equation<Recall>>,
    pub registers: Vec<Register>,
}

/// Memory from one instant of a clock to the next.
pub struct Register {
    pub ty: Option<syn::Type>,
    /// Reads no stream. A register without it is not read in the first instant.
    pub start: Option<Expr>,
    pub next: Expr,
    pub clock: Clock,
}

/// What a register holds.
pub struct Recall {
    /// An index into [`Initialised::registers`].
    pub register: usize,
    /// If that has no start: the flag, and the value while it is true.
    pub first: Option<[Expr; 2]>,
    pub extent: Extent,
}

impl Delay for Recall {
    fn present(&self) -> &[Expr] {
        self.first.as_slice().as_flattened()
    }
}

pub fn initialise(Clocked { streams, equations }: Clocked) -> Initialised {
    let mut memory = Memory { streams, registers: Vec::new(), flags: Vec::new() };
    let equations = equations.into_iter().map(|Equation { target, value, clock }| {
        let value = match value {
            Value::Input(input) => Value::Input(input),
            Value::Expr(expr) => Value::Expr(expr),
            Value::Call(call, inputs) => Value::Call(call, inputs),
            Value::Delay(fby) => Value::Delay(memory.fby(&target, fby, clock)),
        };
        Equation { target, value, clock }
    });
    let mut equations: Vec<_> = equations.collect();
    let Memory { streams, registers, flags } = memory;
    equations.extend(flags.into_iter().map(|(_, equation)| equation));
    Initialised { streams, equations, registers }
}

struct Memory {
    streams: Streams,
    registers: Vec<Register>,
    flags: Vec<(StreamId, Equation<Recall>)>,
}

impl Memory {
    fn fby(&mut self, target: &Pattern, Fby { first, next, extent }: Fby, clock: Clock) -> Recall {
        let ty = target.streams().first().and_then(|&(stream, _)| self.streams[stream].ty.clone());
        let (start, first) = match first.is_constant() {
            true => (Some(first), None),
            false => (None, Some([Expr::stream(self.flag(clock, extent), extent), first])),
        };
        Recall { register: self.add(Register { ty, start, next, clock }), first, extent }
    }

    /// The stream `fby(true, false)` on a clock.
    fn flag(&mut self, clock: Clock, extent: Extent) -> StreamId {
        if let Some(&(flag, _)) = self.flags.iter().find(|(_, it)| it.clock == clock) {
            return flag;
        }
        let [start, next] =
            [true, false].map(|value| Expr::leaf(Kind::Rust(quote!(#value)), extent));
        let register = self.add(Register { ty: None, start: Some(start), next, clock });
        let flag = self.streams.add(Stream { name: None, ty: None, clock });
        let value = Value::Delay(Recall { register, first: None, extent });
        self.flags.push((flag, Equation { target: Pattern::Stream(flag, extent.0), value, clock }));
        flag
    }

    fn add(&mut self, register: Register) -> usize {
        self.registers.push(register);
        self.registers.len() - 1
    }
}

#[cfg(test)]
mod tests {
    use proc_macro2::TokenStream;
    use quote::quote;

    fn registers(equations: TokenStream) -> usize {
        let ports = quote!(input x: u8; input c: bool; output y: u8; output z: u8 when c;);
        let code = crate::expand::expand(quote!(dataflow D(start: u8) { #ports #equations }));
        code.to_string().matches(":: Register ::").count()
    }

    #[test]
    fn a_constant_start_needs_no_flag() {
        assert_eq!(registers(quote!(y = fby(0, x); z = fby(start + 1, z);)), 2);
    }

    #[test]
    fn each_clock_has_one_flag() {
        let equations = quote!(y = fby(x, y) + fby(x, fby(y, x)); z = fby(when(x, c), fby(z, z)););
        assert_eq!(registers(equations), 5 + 2);
    }
}

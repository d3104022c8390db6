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

use super::program::{
    Clock, Equation, Expr, Extent, Kind, Pattern, Program, Register, RegisterId, Stream, StreamId,
};

pub fn initialise(program: &mut Program) {
    let mut flags: Vec<(Clock, StreamId)> = Vec::new();
    for index in 0..program.equations.len() {
        let Equation { target: Pattern::Stream(stream, _), value, clock } =
            &mut program.equations[index]
        else {
            continue;
        };
        let (clock, extent, ty) = (*clock, value.extent, program.streams[stream.0].ty.clone());
        if !matches!(value.kind, Kind::Fby) {
            continue;
        }
        let (next, first) = (value.operands.remove(1), value.operands.remove(0));

        program.equations[index].value = if first.is_constant() {
            read(program, Register { ty, start: Some(first), next, clock }, extent)
        } else {
            let known = flags.iter().find(|(of, _)| *of == clock).map(|&(_, flag)| flag);
            let flag = known.unwrap_or_else(|| {
                let flag = first_instant(program, clock, extent);
                flags.push((clock, flag));
                flag
            });
            let later = read(program, Register { ty, start: None, next, clock }, extent);
            Expr::new(Kind::If, vec![Expr::stream(flag, extent), first, later], extent)
        };
    }
}

/// Adds the stream `fby(true, false)` on a clock.
fn first_instant(program: &mut Program, clock: Clock, extent: Extent) -> StreamId {
    let [start, next] = [true, false].map(|value| Expr::leaf(Kind::Rust(quote!(#value)), extent));
    let value = read(program, Register { ty: None, start: Some(start), next, clock }, extent);
    let flag = program.add_stream(Stream { name: None, ty: None, clock: Some(clock) });
    program.equations.push(Equation { target: Pattern::Stream(flag, extent.0), value, clock });
    flag
}

/// Adds a register, and gives the expression that reads it.
fn read(program: &mut Program, register: Register, extent: Extent) -> Expr {
    program.registers.push(register);
    Expr::leaf(Kind::Register(RegisterId(program.registers.len() - 1)), extent)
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

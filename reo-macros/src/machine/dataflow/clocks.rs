//! Clock inference and checking: streams that are combined must be present at the same instants.
//!
//! Ports have the clocks that they declare. Local streams and constants take the clock that their
//! uses ask for, and the base clock if none does. A well-clocked dataflow needs no buffer and never
//! reads an absent value.

use super::program::{Clock, Equation, Expr, Extent, Kind, Program, Sampler, StreamId};
use crate::errors::Errors;

pub fn infer(program: &mut Program, errors: &mut Errors) {
    let terms =
        program.streams.iter().map(|it| it.clock.map_or(Term::Unknown, Term::Known)).collect();
    let mut inference = Inference { program, terms, errors };
    let equations: Vec<_> = program.equations.iter().map(|it| inference.equation(it)).collect();
    let mut solve = |variable| inference.known(variable).unwrap_or(Clock::Base);
    let equations: Vec<_> = equations.into_iter().map(&mut solve).collect();
    let streams: Vec<_> = (0..program.streams.len()).map(|it| solve(Variable(it))).collect();

    for (equation, clock) in program.equations.iter_mut().zip(equations) {
        equation.clock = clock;
    }
    for (stream, clock) in program.streams.iter_mut().zip(streams) {
        stream.clock = Some(clock);
    }
}

/// Stands for a clock. The first ones are those of the streams.
#[derive(Clone, Copy, PartialEq)]
struct Variable(usize);

#[derive(Clone, Copy)]
enum Term {
    Unknown,
    Same(Variable),
    Known(Clock),
}

/// What asks for a clock.
#[derive(Clone, Copy)]
enum Demand<'a> {
    Stream(StreamId),
    Operand(&'a Expr),
    Branch,
    CalleePort,
}

struct Inference<'a> {
    program: &'a Program,
    terms: Vec<Term>,
    errors: &'a mut Errors,
}

impl Inference<'_> {
    /// Gives the clock on which the equation is evaluated.
    fn equation(&mut self, Equation { target, value, .. }: &Equation) -> Variable {
        let targets = target.streams();
        let Kind::Call(call) = &value.kind else {
            let clock = self.expr(value);
            for (stream, _) in targets {
                self.expect(value.extent, clock, Variable(stream.0), Demand::Stream(stream));
            }
            return clock;
        };
        // The callee's base clock may be any clock of the caller.
        let base = self.fresh(Term::Unknown);
        for (argument, sampler) in value.operands.iter().zip(&call.inputs) {
            let wanted = sampler.map_or(base, |it| self.fresh(Term::Known(it.clock(&targets))));
            let found = self.expr(argument);
            self.expect(argument.extent, found, wanted, Demand::CalleePort);
        }
        for (&(stream, span), sampler) in targets.iter().zip(&call.outputs) {
            let wanted = sampler.map_or(base, |it| self.fresh(Term::Known(it.clock(&targets))));
            self.expect(Extent(span, span), Variable(stream.0), wanted, Demand::CalleePort);
        }
        base
    }

    fn expr(&mut self, expr: &Expr) -> Variable {
        match expr.kind {
            Kind::Input(stream) | Kind::Stream(stream, _) => Variable(stream.0),
            Kind::When(sampler) => {
                let (value, outer) = (&expr.operands[0], Variable(sampler.stream.0));
                let found = self.expr(value);
                self.expect(value.extent, found, outer, Demand::Stream(sampler.stream));
                self.on(sampler)
            }
            Kind::Merge(sampler) => {
                for (branch, sampler) in expr.operands.iter().zip([sampler, sampler.negated()]) {
                    let (found, wanted) = (self.expr(branch), self.on(sampler));
                    self.expect(branch.extent, found, wanted, Demand::Branch);
                }
                Variable(sampler.stream.0)
            }
            _ => {
                let common = self.fresh(Term::Unknown);
                let mut witness = None;
                let mut agree = true;
                for operand in &expr.operands {
                    let found = self.expr(operand);
                    let demand = Demand::Operand(witness.unwrap_or(operand));
                    agree = agree && self.expect(operand.extent, found, common, demand);
                    if witness.is_none() && self.known(common).is_some() {
                        witness = Some(operand);
                    }
                }
                // After a mistake any clock will do, so that it is reported once.
                if agree { common } else { self.fresh(Term::Unknown) }
            }
        }
    }

    /// Makes two clocks the same, or reports that they are not.
    fn expect(&mut self, at: Extent, found: Variable, wanted: Variable, demand: Demand) -> bool {
        let (found, wanted) = (self.root(found), self.root(wanted));
        match (self.terms[found.0], self.terms[wanted.0]) {
            (Term::Known(found), Term::Known(wanted)) if found != wanted => {
                let message = self.mismatch(found, wanted, demand);
                self.errors.at(at, message);
                return false;
            }
            _ if found == wanted => {}
            (Term::Unknown, _) => self.terms[found.0] = Term::Same(wanted),
            _ => self.terms[wanted.0] = Term::Same(found),
        }
        true
    }

    fn mismatch(&self, found: Clock, wanted: Clock, demand: Demand) -> String {
        let name = match demand {
            Demand::Stream(stream)
            | Demand::Operand(&Expr { kind: Kind::Stream(stream, _), .. }) => {
                self.program.name(stream)
            }
            _ => None,
        };
        let other = match (name, demand) {
            (Some(name), _) => format!("`{name}` is"),
            (_, Demand::Branch) => "this branch of `merge` must be".into(),
            (_, Demand::CalleePort) => "the port of the called dataflow is".into(),
            _ => "an operand before it is".into(),
        };
        let (found, wanted) = (self.describe(found), self.describe(wanted));
        format!(
            "clock mismatch: this is on {found}, but {other} on {wanted}; use `when` or `merge`"
        )
    }

    fn describe(&self, clock: Clock) -> String {
        let Clock::On(Sampler { stream, is, .. }) = clock else {
            return "the base clock".into();
        };
        match self.program.name(stream) {
            Some(name) => format!("the clock `{}{name}`", if is { "" } else { "!" }),
            None => "the clock of an unnamed output of a call".into(),
        }
    }

    fn on(&mut self, sampler: Sampler) -> Variable {
        self.fresh(Term::Known(Clock::On(sampler)))
    }

    fn fresh(&mut self, term: Term) -> Variable {
        self.terms.push(term);
        Variable(self.terms.len() - 1)
    }

    fn root(&mut self, variable: Variable) -> Variable {
        let mut root = variable;
        while let Term::Same(next) = self.terms[root.0] {
            root = next;
        }
        if root != variable {
            self.terms[variable.0] = Term::Same(root);
        }
        root
    }

    fn known(&mut self, variable: Variable) -> Option<Clock> {
        let root = self.root(variable);
        match self.terms[root.0] {
            Term::Known(clock) => Some(clock),
            _ => None,
        }
    }
}

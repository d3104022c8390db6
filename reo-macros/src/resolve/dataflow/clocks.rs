//! Clock inference and checking: streams that are combined must be present at the same instants.
//!
//! Ports have the clocks that they declare. Local streams and constants take the clock that their
//! uses ask for, and the base clock if none does. A well-clocked dataflow needs no buffer and never
//! reads an absent value.

use super::program::{
    Call, Clock, Equation, Expr, Kind, Pattern, Sampler, Stream, StreamId, Streams, Value,
};
use super::unnest::{Fby, Unnested};
use crate::errors::Errors;
use crate::tokens::Extent;

/// A dataflow in which every stream and equation has its clock.
pub struct Clocked {
    pub streams: Streams,
    pub equations: Vec<Equation<Fby>>,
}

pub fn infer(Unnested { streams, equations }: Unnested, errors: &mut Errors) -> Clocked {
    let terms = streams.all.iter().map(|it| it.clock.map_or(Term::Unknown, Term::Known)).collect();
    let mut inference = Inference { streams: &streams, terms, errors };
    let variables: Vec<_> =
        equations.iter().map(|(target, value)| inference.equation(target, value)).collect();
    let mut solve = |variable| inference.known(variable).unwrap_or(Clock::Base);
    let equations = equations.into_iter().zip(variables);
    let equations = equations
        .map(|((target, value), variable)| Equation { target, value, clock: solve(variable) })
        .collect();
    let clocks: Vec<_> = (0..streams.all.len()).map(|it| solve(Variable(it))).collect();

    let Streams { all, inputs, outputs } = streams;
    let all = all.into_iter().zip(clocks);
    let all = all.map(|(Stream { name, ty, .. }, clock)| Stream { name, ty, clock }).collect();
    Clocked { streams: Streams { all, inputs, outputs }, equations }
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
    streams: &'a Streams<Option<Clock>>,
    terms: Vec<Term>,
    errors: &'a mut Errors,
}

impl Inference<'_> {
    /// Gives the clock on which the equation is evaluated.
    fn equation(&mut self, target: &Pattern, value: &Value<Fby>) -> Variable {
        let (clock, extent) = match value {
            Value::Input(stream) => return Variable(stream.0),
            Value::Call(call, inputs) => return self.call(target, call, inputs),
            Value::Expr(expr) => (self.expr(expr), expr.extent),
            Value::Delay(Fby { first, next, extent }) => (self.common([first, next]), *extent),
        };
        for (stream, _) in target.streams() {
            self.expect(extent, clock, Variable(stream.0), Demand::Stream(stream));
        }
        clock
    }

    fn call(&mut self, target: &Pattern, call: &Call, inputs: &[Expr]) -> Variable {
        let targets = target.streams();
        // The callee's base clock may be any clock of the caller.
        let base = self.fresh(Term::Unknown);
        for (argument, sampler) in inputs.iter().zip(&call.inputs) {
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
            Kind::Stream(stream, _) => Variable(stream.0),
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
            _ => self.common(&expr.operands),
        }
    }

    /// The one clock that all these must be on.
    fn common<'e>(&mut self, operands: impl IntoIterator<Item = &'e Expr>) -> Variable {
        let common = self.fresh(Term::Unknown);
        let mut witness = None;
        let mut agree = true;
        for operand in operands {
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
                self.streams[stream].name.as_ref()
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
        match self.streams[stream].name.as_ref() {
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

//! The stream semantics, read off directly: the value of an expression at an instant is defined
//! by looking back along the streams. There are no registers, no normal form and no schedule.

use super::syntax::{Clock, Expr, INPUTS, Operator, Program, Stream, mix, odd};
use std::collections::HashMap;

/// A stream at one instant: absent, or a number (0 or 1 for a Boolean).
pub type Value = Option<i32>;

/// The outputs of a program at each instant of `inputs`.
pub fn run(programs: &[Program], number: usize, inputs: &[[Value; INPUTS]]) -> Vec<[Value; 3]> {
    let mut history = History::new(programs, number, inputs.to_vec());
    (0..inputs.len())
        .map(|now| programs[number].outputs.map(|it| history.stream(it, now)))
        .collect()
}

struct History<'a> {
    programs: &'a [Program],
    program: &'a Program,
    inputs: Vec<[Value; INPUTS]>,
    /// These two only save time. An expression is known by its address.
    known: HashMap<(*const Expr, usize, usize), Value>,
    callees: HashMap<*const Expr, History<'a>>,
}

impl<'a> History<'a> {
    fn new(programs: &'a [Program], number: usize, inputs: Vec<[Value; INPUTS]>) -> Self {
        History {
            programs,
            program: &programs[number],
            inputs,
            known: HashMap::new(),
            callees: HashMap::new(),
        }
    }

    fn stream(&mut self, stream: Stream, now: usize) -> Value {
        if stream < INPUTS {
            return self.inputs[now][stream];
        }
        let mut equations = self.program.equations.iter();
        let definition = equations
            .find_map(|(targets, expr)| Some((expr, targets.iter().position(|&it| it == stream)?)));
        let (expr, component) = definition.expect("every stream has an equation");
        self.value(expr, component, now)
    }

    fn value(&mut self, expr: &Expr, component: usize, now: usize) -> Value {
        let key = (std::ptr::from_ref(expr), component, now);
        if let Some(&value) = self.known.get(&key) {
            return value;
        }
        let value = self.define(expr, component, now);
        self.known.insert(key, value);
        value
    }

    fn define(&mut self, expr: &Expr, component: usize, now: usize) -> Value {
        match expr {
            Expr::Constant(value, _, Clock::Base) => Some(*value),
            Expr::Constant(value, _, Clock::On(by, is)) => {
                (self.stream(*by, now) == Some((*is).into())).then_some(*value)
            }
            Expr::Stream(stream) => self.stream(*stream, now),
            Expr::Apply(operator, operands) => {
                let v = together(operands.iter().map(|it| self.value(it, 0, now)).collect())?;
                Some(match operator {
                    Operator::Mix => mix(v[0], v[1]),
                    Operator::Xor => v[0] ^ v[1],
                    Operator::Less => (v[0] < v[1]).into(),
                    Operator::And => v[0] & v[1],
                    Operator::Not => 1 - v[0],
                    Operator::Odd => odd(v[0]).into(),
                })
            }
            Expr::Pair(both) => self.value(&both[component], 0, now),
            Expr::First(call) => self.value(call, 0, now),
            Expr::If(parts) => {
                let [condition, then, otherwise] = &**parts;
                let parts = [(condition, 0), (then, component), (otherwise, component)];
                let v = together(
                    parts.map(|(part, component)| self.value(part, component, now)).to_vec(),
                )?;
                Some(if v[0] == 1 { v[1] } else { v[2] })
            }
            Expr::Fby(both) => {
                let first = self.value(&both[0], component, now)?;
                (0..now)
                    .rev()
                    .find_map(|then| self.value(&both[1], component, then))
                    .or(Some(first))
            }
            Expr::When(value, by, is) => {
                let v = together(vec![self.value(value, component, now), self.stream(*by, now)])?;
                (v[1] == i32::from(*is)).then_some(v[0])
            }
            Expr::Merge(by, both) => {
                let [then, otherwise] = both.each_ref().map(|it| self.value(it, component, now));
                match (self.stream(*by, now), then, otherwise) {
                    (Some(1), Some(value), None) | (Some(0), None, Some(value)) => Some(value),
                    (None, None, None) => None,
                    _ => panic!("the generator made an ill-clocked merge"),
                }
            }
            // The callee lives through the instants at which its first input is present.
            Expr::Call(callee, arguments) => {
                self.value(&arguments[0], 0, now)?;
                let instants =
                    (0..=now).map(|then| arguments.each_ref().map(|it| self.value(it, 0, then)));
                let inputs: Vec<_> = instants.filter(|inputs| inputs[0].is_some()).collect();
                let (programs, last) = (self.programs, inputs.len() - 1);
                let history = self
                    .callees
                    .entry(expr)
                    .or_insert_with(|| History::new(programs, *callee, Vec::new()));
                history.inputs = inputs;
                history.stream(programs[*callee].outputs[component], last)
            }
        }
    }
}

/// Operands are all present or all absent.
fn together(values: Vec<Value>) -> Option<Vec<i32>> {
    let aligned = values.iter().all(|value| value.is_some() == values[0].is_some());
    assert!(aligned, "the generator made an ill-clocked expression");
    values.into_iter().collect()
}

//! The algebra against the theorems and examples of Jongmans, Kappé and Arbab, *Constraint
//! automata with memory cells and their composition*.
#![cfg(feature = "compiler")]

mod alternator;
mod channels;
mod comparison;
mod concrete;
mod constraints;
mod nets;
mod random;
mod theorems;

use reo_automata::algebra::{Automaton, Budget, Observer, bisimilar, simulated_by};

fn ample() -> Budget {
    Budget::new(20_000_000)
}

fn same(left: &Automaton, right: &Automaton, observer: Observer) -> bool {
    assert_eq!((&left.inputs, &left.outputs), (&right.inputs, &right.outputs));
    bisimilar(left, right, observer, &mut ample()).unwrap().is_none()
}

fn below(left: &Automaton, right: &Automaton, observer: Observer) -> bool {
    simulated_by(left, right, observer, &mut ample()).unwrap().is_none()
}

fn times(left: &Automaton, right: &Automaton) -> Automaton {
    left.multiply(right, &mut ample()).unwrap()
}

/// The product of the factors with its internal ports subtracted.
fn joined(factors: &[Automaton]) -> Automaton {
    let product = factors[1..].iter().fold(factors[0].clone(), |a, b| times(&a, b).prune());
    product.subtract(&product.internal)
}

fn aggregated(automaton: &Automaton) -> Automaton {
    automaton.aggregate(&mut ample()).unwrap().prune()
}

//! Multiplication.

use std::collections::BTreeSet;

use super::{Automaton, Budget, Constraint, OverBudget, Port, Transition};

impl Automaton {
    /// Multiplication: both automata side by side, agreeing in each step on the ports they share.
    /// The pair of states `(p, q)` gets the number `p * other.states.len() + q`.
    ///
    /// # Panics
    /// If a shared port is not an input of one and an output of the other, or both use one cell.
    pub fn multiply(&self, other: &Self, budget: &mut Budget) -> Result<Self, OverBudget> {
        let interface = interface(&[self, other]);
        let width = other.states.len();
        budget.spend(self.states.len().saturating_mul(width))?;
        let shared = |transition: &Transition, partner: &Self| -> Vec<Port> {
            transition.ports.iter().copied().filter(|&port| partner.has_port(port)).collect()
        };
        let moves = |own: &Self, partner: &Self| -> Vec<Vec<(Transition, Vec<Port>)>> {
            let of_state = |(state, transitions): (usize, &Vec<Transition>)| {
                let all = transitions.iter().cloned().chain([idle(state)]);
                all.map(|transition| {
                    let ports = shared(&transition, partner);
                    (transition, ports)
                })
                .collect()
            };
            own.states.iter().enumerate().map(of_state).collect()
        };
        let (lefts, rights) = (moves(self, other), moves(other, self));

        let mut states = Vec::new();
        for (lefts, rights) in lefts.iter().flat_map(|l| rights.iter().map(move |r| (l, r))) {
            let mut transitions = Vec::new();
            for (left, wanted) in lefts {
                budget.spend(rights.len())?;
                for (right, _) in rights.iter().filter(|(_, offered)| offered == wanted) {
                    let target = left.target * width + right.target;
                    transitions.extend(together(&[left, right], budget, || target)?);
                }
            }
            states.push(transitions);
        }
        Ok(interface.with_states(states))
    }
}

fn idle(state: usize) -> Transition {
    Transition { ports: BTreeSet::new(), constraint: Constraint::default(), target: state }
}

/// The transitions fired as one, unless no data allow that.
pub(super) fn together(
    transitions: &[&Transition],
    budget: &mut Budget,
    target: impl FnOnce() -> usize,
) -> Result<Option<Transition>, OverBudget> {
    let Ok(constraint) = Constraint::all(transitions.iter().map(|one| &one.constraint)) else {
        return Ok(None);
    };
    let ports: BTreeSet<Port> = transitions.iter().flat_map(|one| &one.ports).copied().collect();
    budget.spend(ports.len())?;
    constraint.charge(budget)?;
    Ok(Some(Transition { ports, constraint, target: target() }))
}

/// The ports and cells of the product of `factors`, as an automaton without states.
pub(super) fn interface(factors: &[&Automaton]) -> Automaton {
    let mut product = Automaton::default();
    let mut cells = BTreeSet::new();
    for factor in factors {
        let sides = [(&factor.inputs, true), (&factor.outputs, false)];
        for (&port, is_input) in
            sides.iter().flat_map(|(ports, is)| ports.iter().zip(std::iter::repeat(*is)))
        {
            let opposite = if is_input { &mut product.outputs } else { &mut product.inputs };
            if opposite.remove(&port) {
                product.internal.insert(port);
            } else {
                assert!(!product.has_port(port), "{port:?} must join one output to one input");
                let same = if is_input { &mut product.inputs } else { &mut product.outputs };
                same.insert(port);
            }
        }
        for &port in &factor.internal {
            assert!(!product.has_port(port), "{port:?} is internal, so it cannot be shared");
            product.internal.insert(port);
        }
        let stores = factor.states.iter().flatten().flat_map(|one| one.constraint.stores());
        let own: BTreeSet<_> =
            stores.map(|(cell, _)| cell).chain(factor.memory.keys().copied()).collect();
        assert!(cells.is_disjoint(&own), "automata cannot share a memory cell");
        cells.extend(own);
        product.memory.extend(factor.memory.clone());
    }
    product
}

//! Constraint automata, and the two operations that only take things away.

use std::collections::{BTreeMap, BTreeSet};

use super::{Cell, Constraint, Numbering, Port, Term};

/// One way to leave a state.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Transition {
    /// The ports that fire together. A transition without any is internal.
    pub ports: BTreeSet<Port>,
    /// What happens to data.
    pub constraint: Constraint,
    /// The index of the state that it enters.
    pub target: usize,
}

/// A constraint automaton with memory cells. It starts in state 0.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Automaton {
    /// Ports whose values come from outside.
    pub inputs: BTreeSet<Port>,
    /// Ports whose values its constraints define.
    pub outputs: BTreeSet<Port>,
    /// Ports at which a multiplication has joined an output to an input.
    pub internal: BTreeSet<Port>,
    /// The constants in those cells that start with a value.
    pub memory: BTreeMap<Cell, Term>,
    /// For each state, the transitions that leave it.
    pub states: Vec<Vec<Transition>>,
}

impl Automaton {
    /// The number of transitions, idling aside.
    pub fn transition_count(&self) -> usize {
        self.states.iter().map(Vec::len).sum()
    }

    /// Whether `port` is an input, an output or an internal port.
    pub fn has_port(&self, port: Port) -> bool {
        self.inputs.contains(&port) || self.outputs.contains(&port) || self.internal.contains(&port)
    }

    /// Subtraction: hides `ports` from synchronisation constraints and data constraints.
    pub fn subtract(&self, ports: &BTreeSet<Port>) -> Self {
        let hide = |transition: &Transition| Transition {
            ports: &transition.ports - ports,
            constraint: transition.constraint.hide(|port| ports.contains(&port)),
            target: transition.target,
        };
        let states = self.states.iter().map(|state| state.iter().map(hide).collect());
        Self {
            inputs: &self.inputs - ports,
            outputs: &self.outputs - ports,
            internal: &self.internal - ports,
            ..self.with_states(states.collect())
        }
    }

    /// Pruning: keeps the reachable states, numbered breadth first.
    pub fn prune(&self) -> Self {
        let mut reached = Numbering::starting_at(0);
        let mut states = Vec::new();
        while let Some(&old) = reached.get(states.len()) {
            let renumber = |transition: &Transition| Transition {
                target: reached.number(transition.target),
                ..transition.clone()
            };
            states.push(self.states[old].iter().map(renumber).collect());
        }
        self.with_states(states)
    }

    /// The same ports and cells with other transitions, less repeats and those that only idle.
    pub(crate) fn with_states(&self, mut states: Vec<Vec<Transition>>) -> Self {
        for (source, transitions) in states.iter_mut().enumerate() {
            transitions.retain(|transition| {
                !transition.ports.is_empty()
                    || transition.target != source
                    || !transition.constraint.equations().is_empty()
            });
            transitions.sort();
            transitions.dedup();
        }
        Self {
            inputs: self.inputs.clone(),
            outputs: self.outputs.clone(),
            internal: self.internal.clone(),
            memory: self.memory.clone(),
            states,
        }
    }
}

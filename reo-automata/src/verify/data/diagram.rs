//! A connector's automaton in words, ready to be drawn.

use super::Vocabulary;
use super::product::{Folding, Labeller, Shown, explored};
use crate::algebra::{Budget, Numbering, OverBudget, Term, Transition, Var};
use crate::net::{Buffer, Kind, PartId};
use crate::verify::Connector;

/// A connector's composed automaton as plain text, with internal steps folded and constraints
/// simplified. The texts hold users' names and code, and are not escaped.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagram {
    /// The parts that have a level or memory, each with the name that the other texts give it.
    pub cells: Vec<(PartId, String)>,
    /// For each state, the levels that are not 0: `m1`, `m2: 3`. State 0 is the start.
    pub states: Vec<Vec<String>>,
    /// The transitions.
    pub arcs: Vec<Arc>,
}

/// A transition of a [`Diagram`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Arc {
    /// The state that it leaves.
    pub from: usize,
    /// The state that it enters.
    pub to: usize,
    /// The ports that fire, none if it is internal; then what it awaits: `closed a`, `after d`.
    pub ports: Vec<String>,
    /// What must hold: `is_even(a)`.
    pub guards: Vec<String>,
    /// Where values go: `out = m1`, `m1' = f(a)`. A prime marks a cell after the step.
    pub equations: Vec<String>,
}

impl Connector<'_> {
    /// The composed automaton. A buffer of unknown or unbounded size is past any budget.
    pub fn diagram(self, budget: &mut Budget) -> Result<Diagram, OverBudget> {
        let model = self.exact_model()?;
        let space = explored(&model, Folding::Confluent, budget)?;
        let mut vocabulary = Vocabulary::default();
        let automaton =
            Labeller::new(&model, Shown::All, &mut vocabulary).automaton(&space, budget)?;

        let stateful = model
            .slots
            .iter()
            .enumerate()
            .filter(|(_, slot)| !slot.kind.has_preference() && slot.kind != Kind::Detachable);
        let (slots, cells): (Vec<usize>, Vec<(PartId, String)>) = stateful
            .zip(1..)
            .map(|((index, slot), number)| (index, (slot.part, format!("m{number}"))))
            .unzip();
        let is_queue =
            |part| matches!(self.net.kind(part), Kind::Buffer(Buffer::Queue | Buffer::Overwrite));
        let name = |var| match var {
            Var::Port(port) => vocabulary.port_name(port).to_string(),
            Var::Cell(cell) => {
                let (part, place) = self.place(cell);
                let (_, name) = &cells[cells.partition_point(|(other, _)| *other < part)];
                if is_queue(part) { format!("{name}[{place}]") } else { name.clone() }
            }
            Var::Hidden(..) | Var::Earlier(_) => "_".into(),
        };

        // Steps that cannot fire are gone, and so are the states that only they lead to.
        let mut reached = Numbering::starting_at(0);
        let (mut states, mut arcs) = (Vec::new(), Vec::new());
        while let Some(&state) = reached.get(states.len()) {
            for Transition { ports, constraint, target } in &automaton.states[state] {
                let equation = |(target, term): &(Var, Term)| {
                    let prime = if matches!(target, Var::Cell(_)) { "'" } else { "" };
                    format!("{}{prime} = {}", name(*target), vocabulary.show(term, &name))
                };
                arcs.push(Arc {
                    from: states.len(),
                    to: reached.number(*target),
                    ports: ports.iter().map(|&port| name(Var::Port(port))).collect(),
                    guards: constraint
                        .guards()
                        .iter()
                        .map(|guard| vocabulary.show_guard(guard, &name))
                        .collect(),
                    equations: constraint.equations().iter().map(equation).collect(),
                });
            }
            let levels = slots.iter().zip(&cells).filter_map(|(&slot, (part, name))| {
                match (space.state(state)[slot], self.net.kind(*part)) {
                    (0, _) | (_, Kind::Buffer(Buffer::Constant)) => None,
                    (_, Kind::Buffer(_)) if !is_queue(*part) => Some(name.clone()),
                    (level, _) => Some(format!("{name}: {level}")),
                }
            });
            states.push(levels.collect());
        }
        Ok(Diagram { cells, states, arcs })
    }
}

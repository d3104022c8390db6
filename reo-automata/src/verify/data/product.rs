//! The explored state space as an automaton.

use std::collections::{BTreeMap, BTreeSet};

use super::Vocabulary;
use super::store::Store;
use crate::algebra::{Automaton, Budget, Constraint, OverBudget, Port, Term, Transition, Var};
use crate::net::{Kind, PartId};
use crate::verify::Connector;
use crate::verify::space::{Model, Precision, Space, Touch};

/// What building a constraint costs for each command, in the units of the state space.
const COMMAND_COST: usize = 20;

/// Which states to keep.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Folding {
    /// All that can be reached.
    None,
    /// Not those in which an internal step is bound to come next.
    Confluent,
}

/// What labels show of a step beside its ports.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Shown {
    /// Nothing. A time is just a guard.
    Ports,
    /// Its times, as if a clock fired a port. A guard alone would let two timers with equal cells
    /// pass for one, though they were started at different moments.
    Times,
    /// Its times, and the closes that it needs. Only then are steps that need a close kept.
    All,
}

impl Connector<'_> {
    /// The numbers of states and of steps between them. It takes far less than [`Self::automaton`].
    pub fn count(
        self,
        folding: Folding,
        budget: &mut Budget,
    ) -> Result<(usize, usize), OverBudget> {
        let model = self.exact_model()?;
        let space = explored(&model, folding, budget)?;
        Ok((space.edges.len(), space.edges.iter().map(Vec::len).sum()))
    }

    /// What the composed steps and their commands do while no port is closed. A buffer of unknown
    /// or unbounded size is past any budget.
    pub fn automaton(
        self,
        folding: Folding,
        vocabulary: &mut Vocabulary,
        budget: &mut Budget,
    ) -> Result<Automaton, OverBudget> {
        self.automaton_with(Shown::Ports, folding, vocabulary, budget)
    }

    pub(super) fn automaton_with(
        self,
        shown: Shown,
        folding: Folding,
        vocabulary: &mut Vocabulary,
        budget: &mut Budget,
    ) -> Result<Automaton, OverBudget> {
        let model = self.exact_model()?;
        let space = explored(&model, folding, budget)?;
        Ok(Labeller::new(&model, shown, vocabulary).automaton(&space, budget)?.prune())
    }

    /// The first buffer that has no known, finite number of states.
    pub fn unlimited_buffer(self) -> Option<PartId> {
        let model = Model::new(self, Precision::Fine);
        model.slots.iter().find(|slot| !slot.gauge.is_exact()).map(|slot| slot.part)
    }
}

impl<'a> Connector<'a> {
    pub(super) fn exact_model(self) -> Result<Model<'a>, OverBudget> {
        let model = Model::new(self, Precision::Fine);
        if model.slots.iter().all(|slot| slot.gauge.is_exact()) {
            Ok(model)
        } else {
            Err(OverBudget)
        }
    }
}

pub(super) fn explored<'m>(
    model: &'m Model,
    folding: Folding,
    budget: &mut Budget,
) -> Result<Space<'m>, OverBudget> {
    let mut space = match folding {
        Folding::None => Space::full(model),
        Folding::Confluent => Space::folding(model, budget)?,
    };
    space.explore(budget)?;
    Ok(space)
}

fn awaited<'a>(model: &Model<'a>, touch: &Touch) -> &'a [String] {
    let slot = &model.slots[touch.slot];
    match slot.kind {
        Kind::Table(_) => model.connector.arguments.awaited(slot.part, touch.alternative),
        _ => &[],
    }
}

/// Gives edges their ports and data constraints.
pub(super) struct Labeller<'a> {
    pub model: &'a Model<'a>,
    pub ports: BTreeMap<PartId, Port>,
    shown: Shown,
    vocabulary: &'a mut Vocabulary,
}

impl<'a> Labeller<'a> {
    pub fn new(model: &'a Model<'a>, shown: Shown, vocabulary: &'a mut Vocabulary) -> Self {
        let net = model.connector.net;
        let ports =
            net.ports().iter().flatten().map(|&port| (port, vocabulary.port(net, port))).collect();
        Self { model, ports, shown, vocabulary }
    }

    /// The ports of a step, with those that stand for what it awaits.
    pub fn label(&mut self, step: usize) -> BTreeSet<Port> {
        let rule = &self.model.rules[step];
        let mut label: BTreeSet<Port> = rule.ports.iter().map(|port| self.ports[port]).collect();
        if self.shown != Shown::Ports {
            let model = self.model;
            let texts = rule.touches.iter().flat_map(|touch| awaited(model, touch));
            label.extend(texts.map(|text| self.vocabulary.awaited(text)));
        }
        label
    }

    /// The automaton of a space that is fully explored, with the same numbers for its states.
    pub fn automaton(
        &mut self,
        space: &Space,
        budget: &mut Budget,
    ) -> Result<Automaton, OverBudget> {
        let connector = self.model.connector;
        let mut states = Vec::new();
        for (source, edges) in space.edges.iter().enumerate() {
            let labelled = edges
                .iter()
                .map(|edge| self.transition(space.state(source), &edge.steps, edge.target, budget));
            states.push(labelled.filter_map(Result::transpose).collect::<Result<_, _>>()?);
        }
        let of_kind = |kind| {
            self.ports
                .iter()
                .filter(move |(part, _)| connector.net.kind(**part) == kind)
                .map(|(_, port)| *port)
                .collect()
        };
        let mut automaton = Automaton {
            inputs: of_kind(Kind::Input),
            outputs: of_kind(Kind::Output),
            ..Automaton::default()
        };
        for cell in connector.net.parts().flat_map(|part| connector.initial_cells(part)) {
            budget.spend(COMMAND_COST)?;
            automaton.memory.insert(cell, connector.initial_value(cell, self.vocabulary));
        }
        Ok(automaton.with_states(states))
    }

    /// Some steps in a row as one transition, unless that needs impossible data, or a closed port
    /// that is not shown.
    pub fn transition(
        &mut self,
        levels: &[u32],
        steps: &[usize],
        target: usize,
        budget: &mut Budget,
    ) -> Result<Option<Transition>, OverBudget> {
        let Model { connector, slots, rules, .. } = self.model;
        let level = |part| {
            slots
                .binary_search_by_key(&part, |slot| slot.part)
                .map_or(0, |slot| levels[slot] as usize)
        };
        let offered = |port| connector.at_port(port, self.ports[&port].into());
        let mut store = Store::new(*connector, &level);
        for &step in steps {
            budget.spend(COMMAND_COST * (1 + connector.steps[step].commands.len()))?;
            let mut touches = rules[step].touches.iter();
            if touches.any(|touch| {
                connector.net.transition(slots[touch.slot].part, touch.alternative).closed != 0
                    && (self.shown != Shown::All || awaited(self.model, touch).is_empty())
            }) {
                return Ok(None);
            }
            store.fire(&connector.steps[step], &offered, self.vocabulary);
        }

        let mut reduced = |term: &Term| term.charge(budget).map(|()| term.reduce());
        let mut guards = std::mem::take(&mut store.guards);
        for guard in &mut guards {
            guard.test = reduced(&guard.test)?;
        }
        let outputs = store.delivered.iter().map(|(port, term)| {
            (Var::Port(self.ports[port]), connector.at_port(*port, term.clone()))
        });
        let equations =
            outputs.chain(store.stores()).map(|(target, term)| Ok((target, reduced(&term)?)));
        let equations: Vec<_> = equations.collect::<Result<_, _>>()?;
        budget.spend(COMMAND_COST * equations.len())?;
        let ports = steps.iter().flat_map(|&step| self.label(step)).collect();
        Ok(Constraint::new(guards, equations).ok().map(|constraint| Transition {
            ports,
            constraint,
            target,
        }))
    }
}

//! Each part of a net as an automaton. Their product is what the connector means, so it is the
//! yardstick for the compiler's steps and commands, which this module does not use.

use std::collections::BTreeSet;

use super::Vocabulary;
use super::store::Store;
use crate::algebra::{
    Automaton, Budget, Constraint, Function, Numbering, OverBudget, Port, Term, Transition, Var,
};
use crate::net::{Call, End, Flow, Kind, PartId, Source};
use crate::search::Choice;
use crate::verify::Connector;
use crate::verify::space::{Change, Gauge, Precision};

impl Connector<'_> {
    /// An automaton for each part, with every port ready and none closed. Wires are ports that two
    /// of them share. A buffer of unknown or unbounded size is past any budget.
    pub fn factors(
        self,
        vocabulary: &mut Vocabulary,
        budget: &mut Budget,
    ) -> Result<Vec<Automaton>, OverBudget> {
        self.net.parts().map(|part| self.factor(part, vocabulary, budget)).collect()
    }

    /// Wires are numbered from the top, clear of the vocabulary's ports.
    fn wire(self, end: End) -> Port {
        Port(usize::MAX - self.net.end_index(end).min(self.net.end_index(self.net.peer(end))))
    }

    fn factor(
        self,
        part: PartId,
        vocabulary: &mut Vocabulary,
        budget: &mut Budget,
    ) -> Result<Automaton, OverBudget> {
        let (net, ends) = (self.net, self.net.part(part));
        let gauge = Gauge::new(ends.kind, part, self.arguments, Precision::Fine);
        if !gauge.is_exact() {
            return Err(OverBudget);
        }
        let wire = |index| self.wire(End { part, index });
        let mut inputs: BTreeSet<Port> = (0..ends.inputs).map(wire).collect();
        let mut outputs: BTreeSet<Port> = ends.output_ends().map(wire).collect();
        match ends.kind {
            Kind::Input => inputs.insert(vocabulary.port(net, part)),
            Kind::Output => outputs.insert(vocabulary.port(net, part)),
            _ => false,
        };

        let mut levels = Numbering::starting_at(gauge.start);
        let mut states = Vec::new();
        while let Some(&level) = levels.get(states.len()) {
            let mut transitions = Vec::new();
            for alternative in net.alternatives(part) {
                budget.spend(1 + level as usize)?;
                let transition = net.transition(part, alternative);
                let is_allowed = ends.kind.is_port()
                    || transition.needs.is_none_or(|needs| gauge.holds(needs, level));
                // A wire from a part to itself fires at both ends or at neither.
                let is_whole =
                    transition.inputs.iter().chain(transition.outputs.iter()).all(|index| {
                        let peer = net.peer(End { part, index });
                        peer.part != part || transition.fires(peer.index)
                    });
                if is_allowed
                    && is_whole
                    && transition.closed == 0
                    && let Some((ports, constraint)) =
                        self.label(Choice { part, alternative }, level, vocabulary)
                {
                    let target = levels.number(gauge.after(Change::of(&transition), level).0);
                    transitions.push(Transition { ports, constraint, target });
                }
            }
            states.push(transitions);
        }
        let memory =
            self.initial_cells(part).map(|cell| (cell, self.initial_value(cell, vocabulary)));
        Ok(Automaton {
            internal: &inputs & &outputs,
            inputs: &inputs - &outputs,
            outputs: &outputs - &inputs,
            memory: memory.collect(),
            states,
        })
    }

    /// The ports and constraint of a transition at a level, unless its value would cause itself.
    fn label(
        self,
        choice: Choice,
        level: u32,
        vocabulary: &mut Vocabulary,
    ) -> Option<(BTreeSet<Port>, Constraint)> {
        let (net, Choice { part, alternative }) = (self.net, choice);
        let transition = net.transition(part, alternative);
        let wire = |index| self.wire(End { part, index });
        let value = |index| Term::from(wire(index));
        let values = |ends: crate::net::Ends| ends.iter().map(value).collect::<Vec<Term>>();
        let mut ports: BTreeSet<Port> =
            transition.inputs.iter().chain(transition.outputs.iter()).map(wire).collect();
        let own = net.kind(part).is_port().then(|| vocabulary.port(net, part));
        ports.extend(own);

        let level = |_| level as usize;
        let mut store = Store::new(self, &level);
        if let Some(guard) = transition.guard {
            store.test(part, guard, &values(guard.sees), vocabulary);
        }
        let results = match transition.flow {
            // This reduces to `()`, but still depends on its input, so a loop through it is a cycle.
            Flow::Call { call: Call::Signal, .. } => {
                vec![Term::apply(
                    Function::Field(0),
                    [Term::apply(Function::Tuple, [Term::unit(), value(0)])],
                )]
            }
            Flow::Call { args, .. } => store.call(choice, &values(args), vocabulary),
            _ => Vec::new(),
        };
        let mut equations = Vec::new();
        for index in transition.outputs.iter() {
            let term = match net.source(End { part, index }, alternative) {
                Source::Input(input) => value(input),
                Source::Result(nth) => results[nth as usize].clone(),
                Source::Cell => store.read(part, transition.flow == Flow::Cell { keeps: true }),
                Source::Port => self.at_port(part, own?.into()),
            };
            equations.push((Var::Port(wire(index)), term));
        }
        match transition.flow {
            Flow::Cell { .. } if !transition.inputs.is_empty() => store.write(part, value(0)),
            Flow::Receive => equations.push((Var::Port(own?), self.at_port(part, value(0)))),
            _ => {}
        }
        equations.extend(store.stores());
        Some((ports, Constraint::new(store.guards, equations).ok()?))
    }

    /// What can be told of a value as it crosses a port.
    pub(super) fn at_port(self, port: PartId, value: Term) -> Term {
        if self.arguments.is_unit(port) { Term::unit() } else { value }
    }
}

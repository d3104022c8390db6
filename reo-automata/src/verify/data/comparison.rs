//! `refines` and `equivalent`.

use std::collections::BTreeSet;

use super::Vocabulary;
use super::product::{Folding, Labeller, Shown};
use crate::algebra::{self, Automaton, Budget, Difference, Observer, OverBudget, Port};
use crate::net::{Buffer, Condition, Kind};
use crate::verify::Connector;
use crate::verify::space::{Certainty, Model, Space, Touch};

impl Connector<'_> {
    /// `None` if `specification`, which has the same ports, simulates this connector.
    pub fn refines(
        self,
        specification: Connector,
        vocabulary: &mut Vocabulary,
        budget: &mut Budget,
    ) -> Result<Option<Difference>, OverBudget> {
        // A specification without times allows each of its steps at any time.
        let shown = if specification.times().is_empty() { Shown::Ports } else { Shown::Times };
        let own = self.automaton_with(shown, Folding::Confluent, vocabulary, budget)?;
        let labels = own.states.iter().flatten().map(|transition| &transition.ports);
        let wanted = labels.filter(|ports| ports.len() > 1).collect();
        let allowed = with_coincidences(specification, shown, &wanted, vocabulary, budget)?;
        algebra::simulated_by(&own, &allowed, Observer::Tasks, budget)
    }

    /// `None` if the two, which have the same ports, are weakly bisimilar.
    pub fn equivalent(
        self,
        other: Connector,
        vocabulary: &mut Vocabulary,
        budget: &mut Budget,
    ) -> Result<Option<Difference>, OverBudget> {
        let own = self.automaton_with(Shown::Times, Folding::Confluent, vocabulary, budget)?;
        let other = other.automaton_with(Shown::Times, Folding::Confluent, vocabulary, budget)?;
        algebra::bisimilar(&own, &other, Observer::Tasks, budget)
    }

    /// The times that steps wait for while all ports are open, as they are written.
    pub fn times(self) -> BTreeSet<String> {
        let mut times = BTreeSet::new();
        for part in self.net.parts() {
            let Kind::Table(table) = self.net.kind(part) else { continue };
            for (number, row) in (0..).zip(self.net.table(table).rows.iter()) {
                if row.is_timed && row.closed == 0 {
                    times.extend(self.arguments.awaited(part, number).iter().cloned());
                }
            }
        }
        times
    }
}

/// The connector's automaton, with those coincidences of steps that fire a `wanted` set of ports.
///
/// The product lets independent steps fire at once, so a barrier refines two drains. The compiler
/// does not list such steps, and there are too many to add them all.
fn with_coincidences(
    connector: Connector,
    shown: Shown,
    wanted: &BTreeSet<&BTreeSet<Port>>,
    vocabulary: &mut Vocabulary,
    budget: &mut Budget,
) -> Result<Automaton, OverBudget> {
    let model = connector.exact_model()?;
    let mut labeller = Labeller::new(&model, shown, vocabulary);
    let labels: Vec<BTreeSet<Port>> =
        (0..model.rules.len()).map(|step| labeller.label(step)).collect();
    let mut coincidences = Vec::new();
    for ports in wanted {
        coincidences.extend(covers(&model, &labels, ports, budget)?);
    }

    let mut space = Space::folding(&model, budget)?;
    while let Some(levels) = space.frontier() {
        space.expand(&model.enabled(&levels, budget)?, Certainty::Guarded, budget)?;
        for steps in &coincidences {
            budget.spend(steps.len())?;
            if can_coincide(&model, steps, &levels) {
                space.add_sequence(steps, budget)?;
            }
        }
    }
    Ok(labeller.automaton(&space, budget)?.prune())
}

/// The sets of several steps that can coincide and together fire just `ports`, readers first.
fn covers(
    model: &Model,
    labels: &[BTreeSet<Port>],
    ports: &BTreeSet<Port>,
    budget: &mut Budget,
) -> Result<Vec<Vec<usize>>, OverBudget> {
    let mut covers = Vec::new();
    let mut open = vec![(Vec::new(), ports.clone())];
    while let Some((steps, rest)) = open.pop() {
        let Some(first) = rest.first() else {
            covers.extend(readers_first(model, steps).filter(|steps| steps.len() > 1));
            continue;
        };
        budget.spend(labels.len() + steps.len() + rest.len())?;
        for (step, label) in labels.iter().enumerate() {
            if label.contains(first)
                && label.is_subset(&rest)
                && steps.iter().all(|&other| are_apart(model, step, other))
            {
                open.push(([&steps[..], &[step]].concat(), &rest - label));
            }
        }
    }
    Ok(covers)
}

/// Whether two steps share no part, except queues that one reads and the other writes.
fn are_apart(model: &Model, one: usize, other: usize) -> bool {
    let Connector { net, steps, .. } = model.connector;
    let theirs = &steps[other].choices;
    steps[one].choices.iter().all(|own| {
        match theirs.binary_search_by_key(&own.part, |choice| choice.part) {
            Ok(at) => {
                let pair = [own.alternative, theirs[at].alternative];
                matches!(net.kind(own.part), Kind::Buffer(_))
                    && net.alternatives(own.part).contains(&Buffer::BOTH)
                    && matches!(pair, [Buffer::READ, Buffer::WRITE] | [Buffer::WRITE, Buffer::READ])
            }
            Err(_) => true,
        }
    })
}

/// Whether one of `steps` reads the buffer in `slot`.
fn is_read(model: &Model, slot: usize, steps: &[usize]) -> bool {
    let mut touches = steps.iter().flat_map(|&step| &model.rules[step].touches);
    touches.any(|touch| touch.slot == slot && touch.alternative == Buffer::READ)
}

/// Puts each queue's reader before its writer. A ring of them is a listed step already.
fn readers_first(model: &Model, mut steps: Vec<usize>) -> Option<Vec<usize>> {
    let mut ordered = Vec::new();
    while !steps.is_empty() {
        let waits = |touch: &Touch| {
            matches!(model.slots[touch.slot].kind, Kind::Buffer(_))
                && touch.alternative == Buffer::WRITE
                && is_read(model, touch.slot, &steps)
        };
        let next = steps.iter().position(|&step| !model.rules[step].touches.iter().any(waits))?;
        ordered.push(steps.remove(next));
    }
    Some(ordered)
}

/// Whether the levels allow all the steps at once. A read makes room for a write.
fn can_coincide(model: &Model, steps: &[usize], levels: &[u32]) -> bool {
    steps.iter().flat_map(|&step| &model.rules[step].touches).all(|touch| {
        model.holds(touch, levels)
            || touch.needs == Some(Condition::HasRoom) && is_read(model, touch.slot, steps)
    })
}

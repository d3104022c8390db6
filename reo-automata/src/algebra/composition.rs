//! The paper's two ways to compose many automata.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::product::{interface, together};
use super::{Automaton, Budget, Numbering, OverBudget, Port, Transition};

/// Composes one automaton at a time: multiplies, subtracts the ports just joined, aggregates and
/// prunes. The next factor is always a neighbour, if one is left.
///
/// A ring of buffers is an open chain until its last factor, so this can take exponential time
/// even where the result is small.
pub fn automaton_by_automaton(
    factors: &[Automaton],
    budget: &mut Budget,
) -> Result<Automaton, OverBudget> {
    let mut composite = Automaton { states: vec![Vec::new()], ..Automaton::default() };
    let mut rest = farthest_first(factors);
    while !rest.is_empty() {
        let is_neighbour = |&next: &usize| {
            let mut ports = factors[next].inputs.iter().chain(&factors[next].outputs);
            ports.any(|&port| composite.has_port(port))
        };
        let next = rest.remove(rest.iter().position(is_neighbour).unwrap_or(0));
        let product = composite.multiply(&factors[next], budget)?;
        composite = product.subtract(&product.internal).aggregate(budget)?.prune();
    }
    Ok(composite)
}

/// Orders factors by falling distance from an output (reverse Cuthill-McKee), so that few ports
/// are open at a time and a chain of buffers is aggregated in the direction of its flow.
fn farthest_first(factors: &[Automaton]) -> Vec<usize> {
    let owners = owners(factors);
    let mut roots: Vec<usize> = (0..factors.len()).collect();
    roots.sort_by_key(|&root| factors[root].outputs.iter().all(|port| owners[port].len() > 1));
    let mut order = Numbering::new();
    let mut next = 0;
    for root in roots {
        order.number(root);
        while let Some(&factor) = order.get(next) {
            let ports = factors[factor].inputs.iter().chain(&factors[factor].outputs);
            ports.flat_map(|port| &owners[port]).for_each(|&other| _ = order.number(other));
            next += 1;
        }
    }
    order.into_items().into_iter().rev().collect()
}

/// The one or two factors that have each port.
fn owners(factors: &[Automaton]) -> HashMap<Port, Vec<usize>> {
    let mut owners: HashMap<Port, Vec<usize>> = HashMap::new();
    for (index, factor) in factors.iter().enumerate() {
        for &port in factor.inputs.iter().chain(&factor.outputs) {
            owners.entry(port).or_default().push(index);
        }
    }
    owners
}

/// What becomes of steps that share no factor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Independent {
    /// They may also fire at once, as in [`Automaton::multiply`].
    Multiplied,
    /// They fire one at a time, as in a scheduler.
    Interleaved,
}

/// Builds the reachable states of the product of all factors, one state at a time.
/// Nothing is subtracted or aggregated.
pub fn state_by_state(
    factors: &[Automaton],
    independent: Independent,
    budget: &mut Budget,
) -> Result<Automaton, OverBudget> {
    let interface = interface(&factors.iter().collect::<Vec<_>>());
    let owners = owners(factors);

    let mut reached = Numbering::starting_at(vec![0; factors.len()]);
    let mut states = Vec::new();
    while let Some(state) = reached.get(states.len()).cloned() {
        let mut steps = connected_steps(factors, &owners, &state, budget)?;
        if independent == Independent::Multiplied {
            steps = unions(&steps, budget)?;
        }
        let mut transitions = Vec::new();
        for step in steps {
            budget.spend(factors.len())?;
            let target = || {
                let mut target = state.clone();
                step.iter().for_each(|(&factor, chosen)| target[factor] = chosen.target);
                reached.number(target)
            };
            let chosen: Vec<&Transition> = step.values().copied().collect();
            transitions.extend(together(&chosen, budget, target)?);
        }
        states.push(transitions);
    }
    Ok(interface.with_states(states))
}

/// A transition for each factor that does not idle.
type Step<'a> = BTreeMap<usize, &'a Transition>;

/// The steps that are held together by their ports. Each is grown from the first of its factors.
fn connected_steps<'a>(
    factors: &'a [Automaton],
    owners: &HashMap<Port, Vec<usize>>,
    state: &[usize],
    budget: &mut Budget,
) -> Result<Vec<Step<'a>>, OverBudget> {
    let mut steps = Vec::new();
    for root in 0..factors.len() {
        let mut partial = vec![(Step::new(), BTreeSet::from([root]))];
        while let Some((step, mut awaited)) = partial.pop() {
            let Some(factor) = awaited.pop_first() else {
                steps.push(step);
                continue;
            };
            let partners = |port| {
                let all = owners.get(port).into_iter().flatten();
                all.copied().filter(move |&owner| owner != factor)
            };
            let ends = factors[factor].inputs.iter().chain(&factors[factor].outputs);
            let decided: Vec<(&Port, bool)> = ends
                .filter_map(|port| match partners(port).next()? {
                    earlier if earlier < root => Some((port, false)),
                    partner => Some((port, step.get(&partner)?.ports.contains(port))),
                })
                .collect();
            for transition in &factors[factor].states[state[factor]] {
                budget.spend(1)?;
                if decided.iter().all(|(port, fires)| transition.ports.contains(port) == *fires) {
                    budget.spend(step.len())?;
                    let (mut step, mut awaited) = (step.clone(), awaited.clone());
                    let drawn_in = transition.ports.iter().flat_map(partners);
                    awaited.extend(drawn_in.filter(|partner| !step.contains_key(partner)));
                    step.insert(factor, transition);
                    partial.push((step, awaited));
                }
            }
        }
    }
    Ok(steps)
}

/// Every union of one or more steps that share no factor.
fn unions<'a>(steps: &[Step<'a>], budget: &mut Budget) -> Result<Vec<Step<'a>>, OverBudget> {
    let mut unions = vec![Step::new()];
    for step in steps {
        for index in 0..unions.len() {
            budget.spend(1)?;
            if step.keys().all(|factor| !unions[index].contains_key(factor)) {
                budget.spend(unions[index].len() + step.len())?;
                unions.push(unions[index].iter().chain(step).map(|(&f, &t)| (f, t)).collect());
            }
        }
    }
    Ok(unions.split_off(1))
}

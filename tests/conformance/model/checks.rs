//! What the compiler's checks should say of a connector, found by visiting all its states.

use std::collections::HashMap;

use super::net::{Net, State};
use super::step::Step;

#[derive(Debug)]
pub struct Verdict {
    /// How many states are reachable, where a state is how full each buffer is.
    pub states: usize,
    pub dead_port: bool,
    pub deadlock: bool,
    /// Whether steps can go on for ever with no port involved, even if only behind a guard or a
    /// `detachable()` that is cut off. A call on such a connector might never return.
    pub endless: bool,
}

impl Verdict {
    pub fn of(net: &Net) -> Verdict {
        let memories = net.parts.iter().map(|part| part.start.blurred(0)).collect();
        let start = State { memories, ..net.start() };
        let mut detached = start.clone();
        net.detach(&mut detached.memories);
        let graph = explore(net, start.clone(), |_| true);
        let live = graph.iter().flatten().fold(0, |ports, (step, _)| ports | step.ports);
        Verdict {
            states: graph.len(),
            dead_port: live != net.inputs | net.outputs,
            deadlock: explore(net, start, |step| !step.is_guarded(net)).iter().any(Vec::is_empty),
            endless: has_internal_cycle(&explore(net, detached, |_| true)),
        }
    }

    /// The checks that the connector has to turn off, as the option `allow` names them.
    pub fn allowances(&self) -> Vec<&'static str> {
        let checks = [(self.dead_port, "dead_port"), (self.deadlock, "deadlock")];
        checks.into_iter().filter_map(|(fails, name)| fails.then_some(name)).collect()
    }
}

/// For each state, its steps, and the number of the target of those that were followed.
type Graph<'a> = Vec<Vec<(&'a Step, Option<usize>)>>;

fn explore(net: &Net, start: State, follow: impl Fn(&Step) -> bool) -> Graph<'_> {
    let mut numbers = HashMap::from([(start.clone(), 0)]);
    let mut states = vec![start];
    let mut graph = Graph::new();
    while let Some(state) = states.get(graph.len()).cloned() {
        let mut number = |target: State| {
            *numbers.entry(target).or_insert_with_key(|target| {
                states.push(target.clone());
                states.len() - 1
            })
        };
        let steps = net.steps.iter().filter(|step| step.is_admitted(net, &state));
        graph.push(
            steps
                .map(|step| (step, follow(step).then(|| number(step.foresee(net, &state)))))
                .collect(),
        );
    }
    graph
}

/// Strikes out states whose internal steps all lead to states struck out. What remains is endless.
fn has_internal_cycle(graph: &Graph) -> bool {
    let mut remains = vec![true; graph.len()];
    let mut shrinking = true;
    while std::mem::take(&mut shrinking) {
        for (state, steps) in graph.iter().enumerate().rev() {
            let mut targets =
                steps.iter().filter(|(step, _)| step.ports == 0).filter_map(|&(_, target)| target);
            if remains[state] && !targets.any(|target| remains[target]) {
                remains[state] = false;
                shrinking = true;
            }
        }
    }
    remains.contains(&true)
}

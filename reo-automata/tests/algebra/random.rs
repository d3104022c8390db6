//! Seeded random automata and connectors.

use fastrand::Rng;
use reo_automata::algebra::{Automaton, Cell, Guard, Term, Transition};

use crate::channels::*;

/// Runs a property for each seed, and names the seed if it fails.
pub fn for_seeds(count: u64, mut property: impl FnMut(&mut Rng) -> bool) {
    for seed in 0..count {
        assert!(property(&mut Rng::with_seed(seed)), "fails for seed {seed}");
    }
}

/// One to three states and one cell. Internal transitions lead to later states, so chains end.
/// Only ports below 3 apply a function: in a ring, terms would make comparisons slow.
pub fn arbitrary(rng: &mut Rng, inputs: &[usize], outputs: &[usize], cell: usize) -> Automaton {
    let count = rng.usize(1..=3);
    let mut transition = |source: usize| loop {
        let mut some = |ports: &[usize]| -> Vec<usize> {
            ports.iter().copied().filter(|_| rng.bool()).collect()
        };
        let (taken, given) = (some(inputs), some(outputs));
        let mut sources: Vec<Term> = taken.iter().map(|&port| at(port)).collect();
        sources.push(Cell(cell).into());
        let value = |rng: &mut Rng| sources[rng.usize(..sources.len())].clone();
        let mut equations = Vec::new();
        for &port in &given {
            let term =
                if rng.u8(..4) == 0 && port < 3 { call(1, [value(rng)]) } else { value(rng) };
            equations.push(gives(port, term));
        }
        if rng.bool() {
            equations.push(stores(cell, value(rng)));
        }
        let guard = (rng.u8(..5) == 0).then(|| Guard::predicate(call(2, [value(rng)]), rng.bool()));
        let (ports, target) = ([taken, given].concat(), rng.usize(..count));
        if !ports.is_empty() || target > source {
            break step(&ports, guard.as_slice(), &equations, target);
        }
    };
    let states = (0..count).map(|source| (0..2).map(|_| transition(source)).collect()).collect();
    Automaton { memory: [(Cell(cell), call(0, []))].into(), ..automaton(inputs, outputs, states) }
}

/// Three automata, each with a port of its own, joined in a ring by ports 3, 4 and 5.
pub fn ring(rng: &mut Rng) -> [Automaton; 3] {
    [
        arbitrary(rng, &[0, 5], &[3], 0),
        arbitrary(rng, &[3], &[1, 4], 1),
        arbitrary(rng, &[4], &[2, 5], 2),
    ]
}

/// A bisimilar automaton of another shape: each state twice, and a stray one.
pub fn unfolded(rng: &mut Rng, original: &Automaton) -> Automaton {
    let count = original.states.len();
    let mut copy = |one: &Transition| Transition {
        target: one.target + count * rng.usize(..2),
        ..one.clone()
    };
    let twice = original.states.iter().chain(&original.states);
    let mut states: Vec<Vec<_>> =
        twice.map(|state| state.iter().map(&mut copy).collect()).collect();
    states.push(original.states[0][1..].to_vec());
    Automaton { states, ..original.clone() }
}

/// A connector grown from two inputs by adding channels to open outputs. Without `choices` it has
/// no merger and no lossy channel, so no internal step takes away another step.
pub fn connector(rng: &mut Rng, choices: bool) -> Vec<Automaton> {
    let mut factors = vec![sync(0, 2), sync(1, 3)];
    let mut open = vec![2, 3];
    for new in (4..).step_by(2).take(rng.usize(3..=6)) {
        rng.shuffle(&mut open);
        let Some(end) = open.pop() else { break };
        let factor = match rng.u8(..if choices { 10 } else { 8 }) {
            0 => map(end, 1, new),
            1 => filter(end, 2, new),
            2 if open.len() < 2 => node(&[end], &[new, new + 1]),
            3 if open.len() > 1 => sync_drain(end, open.remove(0)),
            4 => fifo1_full(end, 0, new),
            8 => lossy(end, new),
            9 if !open.is_empty() => node(&[end, open.remove(0)], &[new]),
            _ => fifo1(end, new),
        };
        open.extend(factor.outputs.iter().map(|port| port.0));
        factors.push(factor);
    }
    factors
}

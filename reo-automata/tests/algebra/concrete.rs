//! Runs automata on numbers, as the paper's definition 15 does, without any symbolic reasoning.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use reo_automata::algebra::{Automaton, Cell, Port, Term, Transition, Var};

/// The values at the ports that fire.
pub type Letter = BTreeMap<Port, u64>;
type Snapshot = (usize, BTreeMap<Cell, u64>);

/// Gives each opaque function an arbitrary meaning.
fn evaluate(term: &Term, letter: &Letter, memory: &BTreeMap<Cell, u64>) -> u64 {
    match term {
        Term::Var(Var::Port(port)) => letter[port],
        Term::Var(Var::Cell(cell)) => memory.get(cell).copied().unwrap_or(0),
        Term::Var(var) => panic!("{var:?} has no concrete value"),
        Term::Apply { function, args, .. } => {
            let args: Vec<u64> = args.iter().map(|arg| evaluate(arg, letter, memory)).collect();
            let mut hasher = DefaultHasher::new();
            (function, args).hash(&mut hasher);
            hasher.finish()
        }
    }
}

fn fire(
    transition: &Transition,
    inputs: &Letter,
    (_, memory): &Snapshot,
) -> Option<(Letter, Snapshot)> {
    let value = |term| evaluate(term, inputs, memory);
    let mut guards = transition.constraint.guards().iter();
    if !guards.all(|guard| value(&guard.test) as usize % guard.outcomes == guard.outcome) {
        return None;
    }
    let (mut letter, mut next) = (inputs.clone(), memory.clone());
    letter.retain(|port, _| transition.ports.contains(port));
    for (target, term) in transition.constraint.equations() {
        match *target {
            Var::Port(port) => letter.insert(port, value(term)),
            Var::Cell(cell) => next.insert(cell, value(term)),
            _ => unreachable!(),
        };
    }
    Some((letter, (transition.target, next)))
}

/// The words of at most `length` letters, where input `p` offers `offer(i, p)` for letter `i`.
pub fn words(
    automaton: &Automaton,
    length: usize,
    offer: impl Fn(usize, Port) -> u64,
) -> BTreeSet<Vec<Letter>> {
    let constant = |term| evaluate(term, &Letter::new(), &BTreeMap::new());
    let memory = automaton.memory.iter().map(|(cell, term)| (*cell, constant(term))).collect();
    let mut open: Vec<(Vec<Letter>, Snapshot)> = vec![(Vec::new(), (0, memory))];
    let mut seen = BTreeSet::new();
    while let Some((word, snapshot)) = open.pop() {
        if !seen.insert((word.clone(), snapshot.clone())) || word.len() == length {
            continue;
        }
        let inputs = automaton.inputs.iter().map(|&port| (port, offer(word.len(), port))).collect();
        for transition in &automaton.states[snapshot.0] {
            if let Some((letter, next)) = fire(transition, &inputs, &snapshot) {
                let visible = Some(letter).filter(|letter| !letter.is_empty());
                open.push((word.iter().cloned().chain(visible).collect(), next));
            }
        }
    }
    seen.into_iter().map(|(word, _)| word).collect()
}

/// The words of up to three letters, with a different value in every input.
pub fn sample(automaton: &Automaton) -> BTreeSet<Vec<Letter>> {
    words(automaton, 3, |index, port| (1 + index * 1000 + port.0) as u64)
}

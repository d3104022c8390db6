//! The composed steps and their commands mean the product of the parts.

use fastrand::Rng;
use reo_automata::algebra::{Automaton, Budget, Independent, Observer, bisimilar, state_by_state};
use reo_automata::compose::ComposedStep;
use reo_automata::plan::Command;
use reo_automata::verify::{Connector, Folding, Vocabulary};

use super::circuit::Circuit;
use super::families::{NAMES, family};
use super::generated::{CHOOSY, PLAIN, generate};
use crate::{ample, same};

/// States of the full product, then states and steps with internal steps folded.
fn expected(name: &str, n: usize) -> (usize, (usize, usize)) {
    let (two, four) = (1 << n, 1 << (2 * n));
    match name {
        "Alternator" => (two / 2, (n, n)),
        "EarlyAsyncMerger" | "LateAsyncRouter" => (two, (two, n * two)),
        "EarlyAsyncBarrierMerger" => (four, (four - two, [20, 132, 736, 0, 0, 0, 392_192][n - 2])),
        "EarlyAsyncOutSequencer" => (2 * n, (2 * n, 2 * n)),
        "EarlyAsyncReplicator" => (2, (2, 2)),
        "LateAsyncMerger" => (2, (2, n + 1)),
        "LateAsyncReplicator" => (two, (two, n * two / 2 + 1)),
        _ => (n + 1, (n + 1, 2 * n)),
    }
}

#[test]
fn the_families_have_their_known_numbers_of_states() {
    for name in NAMES {
        for n in [2, 3, 4, 8] {
            let circuit = family(name, n);
            let steps = circuit.steps();
            let count = |folding| {
                circuit.with(&steps).count(folding, &mut Budget::new(usize::MAX)).unwrap()
            };
            assert_eq!(
                (count(Folding::None).0, count(Folding::Confluent)),
                expected(name, n),
                "{name} at {n}"
            );
        }
    }
}

pub fn product(connector: Connector, vocabulary: &mut Vocabulary) -> Automaton {
    let factors = connector.factors(vocabulary, &mut ample()).unwrap();
    let product = state_by_state(&factors, Independent::Interleaved, &mut ample()).unwrap();
    product.subtract(&product.internal)
}

#[test]
fn the_steps_of_the_families_are_bisimilar_to_the_product() {
    for name in NAMES {
        for n in 2..=3 {
            let (circuit, mut words) = (family(name, n), Vocabulary::default());
            let steps = circuit.steps();
            let connector = circuit.with(&steps);
            let product = product(connector, &mut words);
            assert_eq!(product.states.len(), expected(name, n).0, "{name} at {n}");
            for (folding, observer) in
                [(Folding::None, Observer::Strong), (Folding::Confluent, Observer::Weak)]
            {
                let compiled = connector.automaton(folding, &mut words, &mut ample()).unwrap();
                assert!(same(&compiled, &product, observer), "{name} at {n}, {folding:?}");
            }
        }
    }
}

/// Whether the steps mean the product; `None` if that takes long to tell.
fn agrees(circuit: &Circuit, steps: &[ComposedStep], folding: Folding) -> Option<bool> {
    let (connector, mut words) = (circuit.with(steps), Vocabulary::default());
    let compiled = connector.automaton(folding, &mut words, &mut Budget::new(100_000)).ok()?;
    // The compiler reads and writes a queue in one step only where two would not do.
    let difference = bisimilar(
        &compiled,
        &product(connector, &mut words),
        Observer::Tasks,
        &mut Budget::new(40_000),
    );
    difference.ok().map(|difference| difference.is_none())
}

#[test]
fn the_steps_of_random_nets_are_bisimilar_to_the_product() {
    let mut compared = 0;
    for seed in 0..200 {
        let (circuit, text) =
            generate(&mut Rng::with_seed(seed), [PLAIN, CHOOSY][seed as usize % 2]);
        if circuit.net.guard_faults().next().is_none() {
            let folding = [Folding::None, Folding::Confluent][seed as usize / 2 % 2];
            let verdict = agrees(&circuit, &circuit.steps(), folding);
            assert_ne!(verdict, Some(false), "seed {seed}: {text}");
            compared += usize::from(verdict.is_some());
        }
    }
    assert!(compared >= 120, "only {compared} were within the budget");
}

#[test]
fn a_lost_step_or_a_swapped_value_is_noticed() {
    let circuit = family("Alternator", 3);
    let steps = circuit.steps();
    assert_eq!(agrees(&circuit, &steps, Folding::None), Some(true));
    assert_eq!(agrees(&circuit, &steps[1..], Folding::None), Some(false));

    let mut swapped = steps;
    let commands = swapped
        .iter_mut()
        .map(|step| &mut step.commands)
        .max_by_key(|commands| commands.len())
        .unwrap();
    let mut pushed = commands.iter_mut().filter_map(|command| match command {
        Command::Push(_, register) => Some(register),
        _ => None,
    });
    std::mem::swap(pushed.next().unwrap(), pushed.next().unwrap());
    assert_eq!(agrees(&circuit, &swapped, Folding::None), Some(false));
}

#[test]
fn a_diagram_has_simplified_constraints() {
    let circuit =
        Circuit::new("a", "z", "a -> x -> filter(p) -> map(f) -> fifo1() -> y -> fifo1() -> z");
    let diagram = circuit.with(&circuit.steps()).diagram(&mut ample()).unwrap();
    assert_eq!(diagram.states, [vec![], vec!["m2"], vec!["m1", "m2"]]);
    let first = diagram.arcs.iter().filter(|arc| arc.from == 0);
    let texts: Vec<_> = first
        .map(|arc| [&arc.ports, &arc.guards, &arc.equations].map(|list| list.join(", ")))
        .collect();
    assert_eq!(texts, [["a", "!p(a)", ""], ["a", "p(a)", "m2' = f(a)"]]);
}

//! The checks, with all their shortcuts, against a plain look at the whole product.

use std::collections::BTreeSet;

use fastrand::Rng;
use reo_automata::algebra::{Automaton, Budget, Transition};
use reo_automata::verify::{Gap, Verdict, Vocabulary};

use super::circuit::Circuit;
use super::families::{NAMES, family};
use super::generated::{PLAIN, generate};
use super::steps::product;
use crate::ample;

/// The states that transitions of a kind lead to.
fn reach(
    automaton: &Automaton,
    from: usize,
    takes: impl Fn(&Transition) -> bool,
) -> BTreeSet<usize> {
    let (mut seen, mut open) = (BTreeSet::new(), vec![from]);
    while let Some(state) = open.pop() {
        if seen.insert(state) {
            open.extend(
                automaton.states[state].iter().filter(|one| takes(one)).map(|one| one.target),
            );
        }
    }
    seen
}

#[test]
fn verdicts_on_random_nets_are_those_of_the_product() {
    let mut found = [0; 3];
    for seed in 0..500 {
        let (circuit, text) = generate(&mut Rng::with_seed(seed), PLAIN);
        let (steps, mut words) = (circuit.steps(), Vocabulary::default());
        let connector = circuit.with(&steps);
        let product = product(connector, &mut words);

        let fired: BTreeSet<_> =
            product.states.iter().flatten().flat_map(|one| &one.ports).collect();
        let dead: BTreeSet<_> = product
            .inputs
            .union(&product.outputs)
            .filter(|port| !fired.contains(port))
            .copied()
            .collect();
        match connector.dead_ports(&mut ample()) {
            Verdict::Found(groups) => {
                let mut ports = groups.iter().flat_map(|group| &group.ports);
                assert!(
                    ports.all(|&port| dead.contains(&words.port(&circuit.net, port))),
                    "seed {seed}: {text}"
                );
                found[0] += 1;
            }
            verdict => assert!(verdict == Verdict::Clear && dead.is_empty(), "seed {seed}: {text}"),
        }

        // A step that puts back the very value it took is a step here, but idling in the algebra.
        let endless = connector.endless_steps(&mut ample());
        if matches!(&endless, Verdict::Found(endless) if endless.cycle.len() == 1) {
            continue;
        }
        let is_stuck = product.states.iter().any(Vec::is_empty);
        let verdict = connector.deadlock(&mut ample());
        assert!(!matches!(verdict, Verdict::Open(_)));
        assert_eq!(verdict != Verdict::Clear, is_stuck, "seed {seed}: {text}");
        found[1] += usize::from(is_stuck);

        let is_internal = |one: &Transition| one.ports.is_empty();
        let is_restless = |state| {
            reach(&product, state, is_internal)
                .iter()
                .all(|&next| product.states[next].iter().any(is_internal))
        };
        let is_endless = (0..product.states.len()).any(is_restless);
        assert_eq!(endless != Verdict::Clear, is_endless, "seed {seed}: {text}");
        found[2] += usize::from(is_endless);
    }
    assert!(found.iter().all(|&count| count > 0), "{found:?}");
}

#[test]
fn the_families_are_checked_in_full_at_64() {
    for name in NAMES {
        let circuit = family(name, 64);
        let steps = circuit.steps();
        let (connector, budget) = (circuit.with(&steps), &mut Budget::new(400_000));
        assert_eq!(connector.dead_ports(budget), Verdict::Clear, "{name}");
        assert_eq!(connector.deadlock(budget), Verdict::Clear, "{name}");
        assert_eq!(connector.endless_steps(budget), Verdict::Clear, "{name}");
    }
}

fn deadlock(statements: &str, budget: usize) -> Verdict<usize> {
    let circuit = Circuit::new("a", "z", statements);
    match circuit.with(&circuit.steps()).deadlock(&mut Budget::new(budget)) {
        Verdict::Found(deadlock) => Verdict::Found(deadlock.run.len()),
        Verdict::Open(gap) => Verdict::Open(gap),
        Verdict::Clear => Verdict::Clear,
    }
}

#[test]
fn long_queues_cost_little_and_are_counted_when_it_matters() {
    assert_eq!(
        deadlock("a -> fifo(1000000) -> fifo(1000000) -> unbounded() -> z", 20_000),
        Verdict::Clear
    );
    let stuck = |places| {
        format!("a -> fifo({places}) -> x; x -> router() -> (y, z); (y, z) -> sync_drain()")
    };
    assert_eq!(deadlock(&stuck(100), 20_000), Verdict::Found(100));
    assert!(matches!(deadlock(&stuck(1_000_000), 20_000), Verdict::Open(Gap::Budget(100..))));
    // Rounded, the credits could run out while the queue looks empty.
    let credits = "a -> fifo(20) -> z; z -> fifo_full(20) -> credit; (a, credit) -> sync_drain()";
    assert_eq!(deadlock(credits, 20_000), Verdict::Clear);
    assert!(matches!(deadlock("a -> fifo(n) -> z", 20_000), Verdict::Open(Gap::Unknown(_))));
}

#[test]
fn a_deadlock_counts_only_if_no_guard_or_preference_stands_in_its_way() {
    let ring = |channel| {
        format!(
            "a -> z; back -> fifo1_full() -> {channel} -> fifo1() -> back; (a, back) -> sync_drain()"
        )
    };
    assert_eq!(deadlock(&ring("filter(p)"), 20_000), Verdict::Clear);
    assert_eq!(deadlock(&ring("lossy()"), 20_000), Verdict::Clear);
    assert_eq!(
        deadlock(&(ring("router() -> (x, y); x") + "; y -> async_drain()"), 20_000),
        Verdict::Found(1)
    );
}

#[test]
fn a_source_that_fills_a_queue_is_endless_only_without_a_bound() {
    for (queue, is_endless) in [
        ("fifo(100)", false),
        ("unbounded()", true),
        ("fifo1() -> unbounded()", true),
        ("overwrite(2)", true),
        ("variable()", true),
    ] {
        let circuit = Circuit::new("", "z", &format!("repeat() -> {queue} -> z"));
        let verdict = circuit.with(&circuit.steps()).endless_steps(&mut Budget::new(100_000));
        assert_eq!(matches!(verdict, Verdict::Found(_)), is_endless, "{queue}");
    }
}

#[test]
fn refinement_lets_independent_steps_coincide() {
    let refines = |outputs, own, specification| {
        let [own, specification] =
            [own, specification].map(|text| Circuit::new("a b", outputs, text));
        let (steps, allowed) = (own.steps(), specification.steps());
        own.with(&steps)
            .refines(specification.with(&allowed), &mut Vocabulary::default(), &mut ample())
            .unwrap()
            .is_none()
    };
    assert!(refines("", "(a, b) -> sync_drain()", "a -> async_drain(); b -> async_drain()"));
    assert!(!refines("", "(a, b) -> sync_drain()", "(a, b) -> async_drain()"));
    assert!(refines(
        "z",
        "a -> fifo_full(1) -> z; (a, z) -> sync_drain(); b -> async_drain()",
        "a -> fifo_full(1) -> z; b -> async_drain()"
    ));
    assert!(!refines("z", "a -> z; b -> async_drain()", "a -> fifo(1) -> z; b -> async_drain()"));
}

//! The paper's theorems, on random automata.

use std::collections::BTreeSet;

use fastrand::Rng;
use reo_automata::algebra::Observer::{Strong, Weak};
use reo_automata::algebra::{Automaton, Independent, Port, automaton_by_automaton, state_by_state};

use crate::channels::*;
use crate::concrete::sample;
use crate::random::{arbitrary, connector, for_seeds, ring, unfolded};
use crate::{aggregated, ample, below, joined, same, times};

const SEEDS: u64 = 100;

fn some_ports(rng: &mut Rng, ports: &[usize]) -> BTreeSet<Port> {
    ports.iter().copied().filter(|_| rng.bool()).map(Port).collect()
}

#[test]
fn theorem_5_multiplication_commutes() {
    for_seeds(SEEDS, |rng| {
        let [a, b, _] = ring(rng);
        same(&times(&a, &b), &times(&b, &a), Strong)
    });
}

#[test]
fn theorem_6_multiplication_associates() {
    for_seeds(SEEDS, |rng| {
        let [a, b, c] = ring(rng);
        same(&times(&a, &times(&b, &c)), &times(&times(&a, &b), &c), Strong)
    });
}

#[test]
fn theorem_7_multiplication_keeps_bisimilarity() {
    for_seeds(SEEDS, |rng| {
        let [a, b, _] = ring(rng);
        let (a2, b2) = (unfolded(rng, &a), unfolded(rng, &b));
        same(&a, &a2, Strong)
            && same(&b, &b2, Strong)
            && same(&times(&a, &b), &times(&a2, &b2), Strong)
    });
}

#[test]
fn theorem_8_subtraction_keeps_bisimilarity() {
    for_seeds(SEEDS, |rng| {
        let a = arbitrary(rng, &[0, 1], &[2, 3], 0);
        let ports = some_ports(rng, &[0, 1, 2, 3]);
        same(&a.subtract(&ports), &unfolded(rng, &a).subtract(&ports), Strong)
    });
}

#[test]
fn theorem_9_subtraction_of_unshared_ports_distributes() {
    for_seeds(SEEDS, |rng| {
        let [a, b, _] = ring(rng);
        let ports = some_ports(rng, &[0, 1, 4, 5]);
        same(
            &times(&a, &b).subtract(&ports),
            &times(&a.subtract(&ports), &b.subtract(&ports)),
            Strong,
        )
    });
}

#[test]
fn theorem_11_aggregation_keeps_the_language() {
    for_seeds(SEEDS, |rng| {
        let a = arbitrary(rng, &[0], &[1], 0);
        sample(&a) == sample(&aggregated(&a))
    });
    for_seeds(30, |rng| {
        let a = joined(&connector(rng, true));
        sample(&a) == sample(&aggregated(&a))
    });
}

#[test]
fn theorem_13_pruning_keeps_bisimilarity() {
    let mut removed = 0;
    for_seeds(SEEDS, |rng| {
        let [a, b, _] = ring(rng);
        let product = times(&a, &b);
        removed += product.states.len() - product.prune().states.len();
        same(&product, &product.prune(), Strong)
    });
    assert!(removed > 0);
}

/// The paper's definition 30.
fn weakly_congruent(left: &Automaton, right: &Automaton) -> bool {
    same(&aggregated(left), &aggregated(right), Strong)
}

#[test]
fn theorem_18_aggregation_keeps_weak_congruence() {
    for_seeds(SEEDS, |rng| {
        let a = arbitrary(rng, &[0], &[1], 0);
        let star = aggregated(&a);
        // The theorem only asks that aggregation be idempotent; the simulations ask for more.
        weakly_congruent(&a, &star)
            && below(&star, &a, Weak)
            && star.states.iter().flatten().all(|transition| !transition.ports.is_empty())
    });
}

#[test]
fn theorem_19_both_ways_to_compose_agree() {
    for_seeds(40, |rng| {
        let factors = connector(rng, false);
        weakly_congruent(
            &automaton_by_automaton(&factors, &mut ample()).unwrap(),
            &joined(&factors),
        )
    });
}

#[test]
fn with_choices_both_ways_to_compose_have_one_language() {
    for_seeds(30, |rng| {
        let factors = connector(rng, true);
        sample(&automaton_by_automaton(&factors, &mut ample()).unwrap())
            == sample(&joined(&factors))
    });
}

/// The product can make its hidden choice while the drain fires. Aggregated first, it cannot.
#[test]
fn theorem_19_does_not_extend_to_internal_choices() {
    let hidden_choice = [fifo1_full(0, 0, 1), lossy(1, 2), fifo1(2, 3), node(&[4], &[])];
    let early = automaton_by_automaton(&hidden_choice, &mut ample()).unwrap();
    assert!(!weakly_congruent(&early, &joined(&hidden_choice)));
}

#[test]
fn theorem_23_state_by_state_gives_the_pruned_product() {
    for_seeds(SEEDS, |rng| {
        let factors = ring(rng);
        let product = times(&times(&factors[0], &factors[1]), &factors[2]).prune();
        let found = state_by_state(&factors, Independent::Multiplied, &mut ample()).unwrap();
        let interleaved = state_by_state(&factors, Independent::Interleaved, &mut ample()).unwrap();
        same(&found, &product, Strong)
            && found.transition_count() == product.transition_count()
            && interleaved.states.len() == product.states.len()
            && below(&interleaved, &product, Strong)
    });
}

/// Without this, a comparison that always said yes would prove every theorem above.
#[test]
fn simulation_agrees_with_concrete_runs() {
    let (mut similar, mut different) = (0, 0);
    for_seeds(600, |rng| {
        let a = arbitrary(rng, &[0], &[1], 0);
        let mut mutant = unfolded(rng, &a);
        let donor = arbitrary(rng, &[0], &[1], 0).states[0][0].clone();
        let state = rng.usize(..a.states.len());
        mutant.states[state][0] = donor;
        let simulated = below(&mutant, &a, Weak);
        *(if simulated { &mut similar } else { &mut different }) += 1;
        !simulated || sample(&mutant).is_subset(&sample(&a))
    });
    assert!(similar > 100 && different > 100, "{similar} similar, {different} different");
}

//! Alternator₃, the paper's running example.

use reo_automata::algebra::{
    Automaton, Budget, Cell, Independent, Observer, OverBudget, Port, automaton_by_automaton,
    state_by_state,
};

use crate::channels::*;
use crate::concrete::{Letter, words};
use crate::{aggregated, ample, joined, same};

const IN1: usize = 1;
const IN2: usize = 2;
const IN3: usize = 3;
const OUT: usize = 4;

fn factors() -> Vec<Automaton> {
    vec![
        node(&[IN1], &[10, 11]),
        node(&[IN2], &[20, 21, 22]),
        node(&[IN3], &[30, 31]),
        sync_drain(11, 21),
        sync_drain(22, 31),
        sync(10, 40),
        sync(20, 41),
        sync(30, 42),
        node(&[42], &[50]),
        fifo1(50, 51),
        node(&[41, 51], &[52]),
        fifo1(52, 53),
        node(&[40, 53], &[OUT]),
    ]
}

/// The automaton of section 3.3, with cells of its own.
fn expected() -> Automaton {
    let take = [gives(OUT, at(IN1)), stores(0, at(IN2)), stores(1, at(IN3))];
    let states = vec![
        vec![step(&[IN1, IN2, IN3, OUT], &[], &take, 1)],
        vec![step(&[OUT], &[], &[gives(OUT, Cell(0).into())], 2)],
        vec![step(&[OUT], &[], &[gives(OUT, Cell(1).into())], 0)],
    ];
    automaton(&[IN1, IN2, IN3], &[OUT], states)
}

#[test]
fn the_product_has_four_states_and_one_internal_step() {
    let product = joined(&factors());
    let internal = product.states.iter().flatten().filter(|one| one.ports.is_empty());
    assert_eq!((product.states.len(), product.transition_count(), internal.count()), (4, 4, 1));
    assert!(same(&product, &expected(), Observer::Weak));
    assert!(!same(&product, &expected(), Observer::Strong));
}

#[test]
fn both_ways_to_compose_give_the_three_states_of_the_paper() {
    let product = state_by_state(&factors(), Independent::Multiplied, &mut ample()).unwrap();
    let by_state = aggregated(&product.subtract(&product.internal));
    for composite in [by_state, automaton_by_automaton(&factors(), &mut ample()).unwrap()] {
        assert_eq!((composite.states.len(), composite.transition_count()), (3, 3));
        assert!(same(&composite, &expected(), Observer::Strong));
    }
}

#[test]
fn its_only_word_on_the_naturals_is_word_iii() {
    let letter =
        |values: &[(usize, u64)]| values.iter().map(|&(port, value)| (Port(port), value)).collect();
    let round = |n| -> [Letter; 3] {
        let all = letter(&[(IN1, n), (IN2, n + 1), (IN3, n + 2), (OUT, n)]);
        [all, letter(&[(OUT, n + 1)]), letter(&[(OUT, n + 2)])]
    };
    let composite = automaton_by_automaton(&factors(), &mut ample()).unwrap();
    let mut found = words(&composite, 9, |index, port| (index + port.0 - IN1) as u64);
    found.retain(|word| word.len() == 9);
    assert_eq!(found, [[round(0), round(3), round(6)].concat()].into());
}

#[test]
fn a_small_budget_stops_both() {
    assert_eq!(automaton_by_automaton(&factors(), &mut Budget::new(50)), Err(OverBudget));
    assert_eq!(
        state_by_state(&factors(), Independent::Multiplied, &mut Budget::new(50)),
        Err(OverBudget)
    );
}

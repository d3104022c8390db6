//! Simplification of data constraints.

use reo_automata::algebra::{Budget, Cell, Constraint, Guard, OverBudget, Port, Unsatisfiable};

use crate::channels::*;
use crate::{aggregated, joined};

#[test]
fn a_hundred_channels_in_a_row_are_one() {
    let chain: Vec<_> = (0..100).map(|port| sync(port, port + 1)).collect();
    assert_eq!(joined(&chain), sync(0, 100));
}

#[test]
fn a_long_chain_of_equations_needs_no_deep_stack() {
    let chain = (0..50_000).map(|port| gives(port, at(port + 1)));
    let solved = Constraint::new([], chain).unwrap();
    assert_eq!(solved.hide(|port| port.0 % 50_000 != 0).equations(), [gives(0, at(50_000))]);
}

#[test]
fn guards_see_through_hidden_ports_and_contradictions_go() {
    assert_eq!(joined(&[filter(0, 7, 1), filter(1, 7, 2)]).transition_count(), 2);
    assert_eq!(joined(&[filter(0, 7, 1), filter(1, 8, 2)]).transition_count(), 3);
    let guards =
        [(0, true), (1, false)].map(|(port, holds)| Guard::predicate(call(7, [at(port)]), holds));
    assert_eq!(Constraint::new(guards, [gives(1, at(0))]), Err(Unsatisfiable::Contradiction));
}

#[test]
fn a_value_cannot_cause_itself() {
    let equations = [gives(0, at(1)), gives(1, call(7, [at(1)]))];
    assert_eq!(Constraint::new([], equations), Err(Unsatisfiable::Cycle(Port(1))));
    assert_eq!(joined(&[node(&[0], &[1, 2]), sync(1, 0)]).transition_count(), 0);
}

#[test]
fn aggregation_passes_values_through_cells_in_order() {
    let star = aggregated(&joined(&[fifo1(0, 1), map(1, 7, 2), fifo1(2, 3)]));
    let value = call(7, [Cell(0).into()]);
    let read = step(&[3], &[], &[gives(3, value.clone()), stores(2, value)], 0);
    assert!(star.states[1].contains(&read), "{:?}", star.states[1]);
}

#[test]
fn aggregation_gives_up_on_an_internal_counter() {
    let count = step(&[], &[], &[stores(0, call(7, [Cell(0).into()]))], 0);
    let counter = automaton(&[], &[], vec![vec![count]]);
    assert_eq!(counter.aggregate(&mut Budget::new(usize::MAX)), Err(OverBudget));
}

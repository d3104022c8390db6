//! Comparisons between automata with different cells, and the runs that they report.

use reo_automata::algebra::Observer::{Strong, Tasks, Weak};
use reo_automata::algebra::{
    Automaton, Cell, Difference, Function, Mismatch, Port, Side, Term, Var, bisimilar,
};

use crate::channels::*;
use crate::{ample, below, joined, same};

fn difference(left: &Automaton, right: &Automaton) -> Difference {
    bisimilar(left, right, Weak, &mut ample()).unwrap().expect("they differ")
}

fn ports(difference: &Difference) -> Vec<Vec<usize>> {
    let visible = difference.run.iter().filter(|one| !one.ports.is_empty());
    visible.map(|one| one.ports.iter().map(|port| port.0).collect()).collect()
}

/// Two places, read from the front (a queue) or from the back (a stack).
fn two_places(queue: bool) -> Automaton {
    let write = |cell, target| step(&[0], &[], &[stores(cell, at(0))], target);
    let read_only = step(&[9], &[], &[gives(9, Cell(20).into())], 0);
    let read_one = match queue {
        true => vec![gives(9, Cell(20).into()), stores(20, Cell(21).into())],
        false => vec![gives(9, Cell(21).into())],
    };
    let states = vec![
        vec![write(20, 1)],
        vec![write(21, 2), read_only],
        vec![step(&[9], &[], &read_one, 1)],
    ];
    automaton(&[0], &[9], states)
}

#[test]
fn two_buffers_are_a_queue_to_tasks() {
    let chain = joined(&[fifo1(0, 1), fifo1(1, 9)]);
    assert!(same(&chain, &two_places(true), Tasks));
    // Only the chain can be read and written at once.
    assert!(below(&two_places(true), &chain, Weak));
    assert_eq!(ports(&difference(&chain, &two_places(true))), [vec![0], vec![0, 9]]);
}

#[test]
fn a_stack_differs_from_a_queue_in_data_alone() {
    let found = difference(&two_places(true), &two_places(false));
    assert_eq!(ports(&found), [[0], [0], [9]]);
    let Mismatch::Data { port, given, answered } = &found.mismatch else { panic!("{found:?}") };
    let origin = |term: &Term| match term {
        Term::Var(Var::Earlier(number)) => found.origins[*number],
        _ => panic!("{term:?}"),
    };
    assert_eq!((*port, origin(given), origin(answered)), (Port(9), (0, Port(0)), (1, Port(0))));
}

#[test]
fn a_function_may_stand_on_either_side_of_a_buffer() {
    let before = joined(&[map(0, 7, 1), fifo1(1, 9)]);
    assert!(same(&before, &joined(&[fifo1(0, 1), map(1, 7, 9)]), Strong));
    assert!(!same(&before, &joined(&[fifo1(0, 1), map(1, 8, 9)]), Weak));
    assert!(!same(&before, &fifo1(0, 9), Weak));
}

#[test]
fn the_outcome_of_a_guard_is_remembered_while_its_value_is_held() {
    let once = joined(&[filter(0, 7, 1), fifo1(1, 9)]);
    assert!(same(&once, &joined(&[filter(0, 7, 1), fifo1(1, 2), filter(2, 7, 9)]), Strong));
    assert!(!same(&once, &joined(&[filter(0, 7, 1), fifo1(1, 2), filter(2, 8, 9)]), Weak));
}

#[test]
fn a_filter_refines_a_lossy_channel_but_not_the_reverse() {
    assert!(below(&filter(0, 7, 9), &lossy(0, 9), Strong));
    let found = difference(&lossy(0, 9), &filter(0, 7, 9));
    assert_eq!((found.run.len(), found.run[0].side, found.run[0].guards.len()), (1, Side::Left, 1));
}

#[test]
fn one_step_may_be_answered_case_by_case() {
    assert!(same(&node(&[0], &[]), &joined(&[filter(0, 7, 1), node(&[1], &[])]), Strong));
}

#[test]
fn accumulators_and_counters_have_finitely_many_positions() {
    assert!(same(&scan(0, 1, 7, 9), &joined(&[sync(0, 1), scan(1, 1, 7, 9)]), Strong));
    assert!(!same(&scan(0, 1, 7, 9), &scan(0, 2, 7, 9), Strong));
    let counter = |cell: usize, lag: bool| {
        let next = call(7, [Cell(cell).into()]);
        let (start, given) = if lag {
            (call(1, []), next.clone())
        } else {
            (call(7, [call(1, [])]), Cell(cell).into())
        };
        let count = step(&[9], &[], &[gives(9, given), stores(cell, next)], 0);
        Automaton {
            memory: [(Cell(cell), start)].into(),
            ..automaton(&[], &[9], vec![vec![count]])
        }
    };
    assert!(same(&counter(0, false), &counter(1, false), Strong));
    assert!(same(&counter(0, true), &counter(1, false), Strong));
}

#[test]
fn a_tuple_in_one_cell_is_as_good_as_two_cells() {
    let buffer = |write: &[_], first, second| {
        let read = step(&[8, 9], &[], &[gives(8, first), gives(9, second)], 0);
        automaton(&[0, 1], &[8, 9], vec![vec![step(&[0, 1], &[], write, 1)], vec![read]])
    };
    let field = |index| Term::apply(Function::Field(index), [Cell(0).into()]);
    let pair = [stores(0, Term::apply(Function::Tuple, [at(0), at(1)]))];
    let apart = buffer(&[stores(0, at(0)), stores(1, at(1))], Cell(0).into(), Cell(1).into());
    assert!(same(&apart, &buffer(&pair, field(0), field(1)), Strong));
    assert!(!same(&apart, &buffer(&pair, field(1), field(0)), Strong));
}

#[test]
fn bisimulation_sees_when_a_choice_is_made() {
    let go = |port, target| step(&[port], &[], &[], target);
    let late = automaton(&[0, 1, 2], &[], vec![vec![go(0, 1)], vec![go(1, 0), go(2, 0)]]);
    let early =
        automaton(&[0, 1, 2], &[], vec![vec![go(0, 1), go(0, 2)], vec![go(1, 0)], vec![go(2, 0)]]);
    assert!(below(&early, &late, Strong));
    assert!(!below(&late, &early, Weak));
    assert_eq!(difference(&early, &late).run.len(), 2);
}

//! Which buffers become regions, and which stay cut. The conformance tests run the code for both.

use reo_automata::fold::Folded;

use super::circuit::Circuit;
use super::families::{NAMES, family};

fn fold(circuit: &Circuit) -> Folded {
    circuit.with(&circuit.steps()).fold()
}

/// The states of each region, and how many steps are left to fire on their own.
fn counts(circuit: &Circuit) -> (Vec<usize>, usize) {
    let Folded { regions, steps, .. } = fold(circuit);
    let scheduled = steps.iter().filter(|step| step.is_scheduled()).count();
    (regions.iter().map(|region| region.states).collect(), scheduled)
}

#[test]
fn an_alternator_has_a_state_for_each_producer_and_no_internal_step() {
    for n in [3, 4, 16, 64] {
        assert_eq!(counts(&family("Alternator", n)), (vec![n], 2), "at {n}");
    }
}

#[test]
fn a_receive_from_an_alternator_moves_one_value_whatever_its_size() {
    let Folded { steps, .. } = fold(&family("Alternator", 64));
    let receive = steps.iter().find(|step| step.edges[0].1.len() == 63).unwrap();
    let folded = receive.edges[0].1.iter().flat_map(|edge| &edge.folded);
    assert_eq!(receive.commands.len(), 2);
    assert_eq!(folded.clone().count(), 62 * 63 / 2);
    assert!(folded.into_iter().all(|&step| steps[step].commands.is_empty()));
}

#[test]
fn a_region_past_its_budget_stays_cut() {
    // The barrier's buffers fill in any order, and the state in which all are full is folded away.
    for (n, states) in [(2, vec![3]), (4, vec![15]), (8, vec![]), (64, vec![])] {
        let scheduled = 2 * n + usize::from(states.is_empty());
        assert_eq!(counts(&family("EarlyAsyncBarrierMerger", n)), (states, scheduled), "at {n}");
    }
    // Here the states are few, but each would need the code of many maps.
    let stages = |n| format!("a -> fifo1() {} -> z", "-> map(f) -> fifo1()".repeat(n));
    assert_eq!(counts(&Circuit::new("a", "z", &stages(3))), (vec![5], 2));
    assert_eq!(counts(&Circuit::new("a", "z", &stages(30))), (vec![], 32));
}

#[test]
fn each_region_has_a_budget_of_its_own() {
    let stages = "-> map(f) -> fifo1()".repeat(30);
    let wiring = format!("a -> fifo1() {stages} -> y; a -> fifo1() -> fifo1() -> z");
    assert_eq!(counts(&Circuit::new("a", "y z", &wiring)), (vec![3], 33));
}

#[test]
fn buffers_with_nothing_to_fold_are_not_multiplied() {
    for name in NAMES.into_iter().filter(|name| !name.contains("Barrier") && *name != "Alternator")
    {
        assert_eq!(counts(&family(name, 3)).0, [], "{name}");
    }
    for wiring in [
        "a -> fifo1() -> filter(p) -> fifo1() -> z",
        "a -> fifo1() -> lossy() -> fifo1() -> z",
        "a -> fifo1() -> fifo(2) -> z",
        "a -> fifo1() -> router() -> (x, y); x -> fifo1() -> z; y -> fifo1() -> z",
    ] {
        assert_eq!(counts(&Circuit::new("a", "z", wiring)).0, [], "{wiring}");
    }
}

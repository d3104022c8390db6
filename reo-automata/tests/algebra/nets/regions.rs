//! Where nets are cut, and that the regions' lists together have the steps of the whole.

use reo_automata::compose::{Budget, Composer};
use reo_automata::partition::Partition;
use reo_automata::search::Seed;

use super::circuit::Circuit;
use super::families;

fn regions(inputs: &str, outputs: &str, wiring: &str, is_parallel: bool) -> usize {
    let net = Circuit::new(inputs, outputs, wiring).net;
    Partition::new(&net, |part| is_parallel && net.name(part) == "map()").count
}

#[test]
fn a_net_is_cut_at_its_queues() {
    assert_eq!(regions("a", "b", "a -> b", false), 1);
    assert_eq!(regions("a", "b", "a -> filter(p) -> fifo(4) -> map(f) -> b", false), 2);
    assert_eq!(regions("a b", "c", "a -> fifo1() -> c; b -> unbounded() -> c", false), 3);
    assert_eq!(regions("a", "b", "a -> overwrite(4) -> b", false), 1);
}

#[test]
fn steps_without_a_port_stay_with_their_writer_unless_they_are_parallel() {
    let stages = "a -> fifo(4) -> map(f) -> fifo(4) -> map(g) -> fifo(4) -> b";
    assert_eq!([false, true].map(|it| regions("a", "b", stages, it)), [2, 4]);
}

#[test]
fn a_loop_is_one_region_and_the_queues_around_it_are_still_cut() {
    let wiring = "a -> fifo(4) -> x; (x, c) -> sync_drain(); x -> fifo(4) -> router() -> (b, back);
        back -> fifo(4) -> x; back -> fifo(4) -> d";
    assert_eq!(regions("a c", "b d", wiring, false), 3);
}

#[test]
fn pruning_leaves_out_no_step() {
    for (name, n) in families::NAMES.into_iter().flat_map(|name| [(name, 2), (name, 5)]) {
        let circuit = families::family(name, n);
        let (net, joint) = (&circuit.net, circuit.net.joint_buffers());
        let seeds = net.parts().filter(|&part| net.kind(part).is_active()).map(Seed::Part);
        let pruned = Composer::new(net, &joint).list(seeds, Budget { steps: 1000, size: 100_000 });
        let [pruned, all] = [pruned.unwrap(), circuit.steps()].map(|steps| {
            let mut choices: Vec<_> = steps.into_iter().map(|step| step.choices).collect();
            choices.sort();
            choices
        });
        assert_eq!(pruned, all, "{name} at {n}");
    }
}

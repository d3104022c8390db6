//! An outline must tell apart any two patches whose steps differ, and nothing that only the size changes.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use reo_automata::compose::{Budget, compose_around};
use reo_automata::net::{Kind, Net, PartId};
use reo_automata::patch::{Outline, Patch};
use reo_automata::search::Choice;

use super::families::family;
use super::generated::{CHOOSY, PLAIN, generate};

/// The outline of each port and buffer that has one, with the choices of its patch.
fn patches(net: &Net) -> Vec<(PartId, Outline, Vec<Choice>)> {
    let (mut patch, joint) = (Patch::default(), net.joint_buffers());
    let survey = |part| Some((part, patch.survey(net, &joint, part)?, patch.choices().to_vec()));
    net.parts().filter(|&part| net.kind(part).is_active()).filter_map(survey).collect()
}

#[test]
fn patches_with_one_outline_have_the_same_steps() {
    let (mut known, mut compared) = (BTreeMap::new(), 0);
    for seed in 0..1500 {
        let (circuit, text) =
            generate(&mut Rng::with_seed(seed), [PLAIN, CHOOSY][seed as usize % 2]);
        let net = &circuit.net;
        if net.guard_faults().next().is_some() {
            continue;
        }
        for (part, outline, choices) in patches(net) {
            let steps = compose_around(net, part, Budget { steps: 10_000, size: 1 << 20 }).unwrap();
            let describe = |choice: &Choice| {
                let transition = net.transition(choice.part, choice.alternative);
                let place = choices.iter().position(|other| other == choice).expect(&text);
                format!("{place} {:?} {:?}", transition.needs, transition.flow)
            };
            let steps: BTreeSet<(BTreeSet<String>, usize)> = steps
                .iter()
                .map(|step| (step.choices.iter().map(describe).collect(), step.commands.len()))
                .collect();
            let (first, earlier) = known.entry(outline).or_insert((text.clone(), steps.clone()));
            assert_eq!(*earlier, steps, "{first}\n{text}");
            compared += usize::from(*first != text && steps.len() > 1);
        }
    }
    assert!(compared >= 500, "only {compared} patches came up again");
}

#[test]
fn a_branch_of_a_merge_or_router_has_one_outline_at_every_size() {
    for name in ["EarlyAsyncMerger", "LateAsyncRouter"] {
        let of_buffers = |n| {
            let net = family(name, n).net;
            let buffers =
                patches(&net).into_iter().filter(|it| matches!(net.kind(it.0), Kind::Buffer(_)));
            buffers.map(|(_, outline, _)| outline).collect::<Vec<_>>()
        };
        assert_eq!(of_buffers(300), vec![of_buffers(2)[0]; 300], "{name}");
    }
}

#[test]
fn a_patch_that_grows_with_the_size_has_no_outline_in_a_large_net() {
    assert_eq!(patches(&family("EarlyAsyncReplicator", 3).net).len(), 5);
    // Only the input is left, whose one step writes the buffer.
    assert_eq!(patches(&family("EarlyAsyncReplicator", 300).net).len(), 1);
}

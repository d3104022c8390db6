//! Composes what does not depend on a definition's size: the steps of each patch of wiring that comes
//! up again at another size.
//!
//! The run time uses these steps only where it finds the very same patch. So a poor choice of sizes
//! here can cost speed, but cannot change what a connector does.

use std::collections::BTreeMap;

use reo_automata::compose::{Budget, ComposedStep, compose_around};
use reo_automata::net::{Net, PartId};
use reo_automata::patch::{MOST_STEPS, Outline, Patch};

use super::samples::specimen;
use crate::resolve::{DefId, Library};

/// Two each that are odd, even and powers of two, and all with rounds far from both ends of a loop.
const SIZES: [usize; 4] = [4, 5, 7, 8];
/// A larger specimen would take the macro too long.
const MOST_PARTS: usize = 512;
/// The most patches that become code.
const MOST_PATCHES: usize = 24;

/// The steps of one patch, in the net in which it was first seen.
pub struct ComposedPatch<'a> {
    pub outline: Outline,
    pub net: &'a Net,
    /// Each with the places of its choices in the patch.
    pub steps: Vec<(ComposedStep, Vec<usize>)>,
}

/// The definition at a few sizes.
pub fn specimens(library: &Library, id: DefId) -> Vec<Net> {
    let nets = SIZES.iter().filter_map(|&size| Some(specimen(library, id, size)?.0.net));
    nets.take_while(|net| net.part_count() <= MOST_PARTS).collect()
}

struct Sighting {
    net: usize,
    part: PartId,
    count: usize,
    recurs: bool,
}

/// The patches that several nets have in common, the most frequent first.
pub fn common_patches(nets: &[Net]) -> Vec<ComposedPatch<'_>> {
    let (mut patch, mut seen) = (Patch::default(), BTreeMap::new());
    let joints: Vec<_> = nets.iter().map(Net::joint_buffers).collect();
    for (at, net) in nets.iter().enumerate() {
        for part in net.parts().filter(|&part| net.kind(part).is_active()) {
            let Some(outline) = patch.survey(net, &joints[at], part) else { continue };
            let first = Sighting { net: at, part, count: 0, recurs: false };
            let sighting = seen.entry(outline).or_insert(first);
            sighting.count += 1;
            sighting.recurs |= sighting.net != at;
        }
    }
    let mut common: Vec<_> = seen.into_values().filter(|sighting| sighting.recurs).collect();
    common.sort_by_key(|it| (std::cmp::Reverse(it.count), it.net, it.part));
    let composed = common.into_iter().filter_map(|Sighting { net, part, .. }| {
        let (outline, net) = (patch.survey(&nets[net], &joints[net], part)?, &nets[net]);
        let steps = compose_around(net, part, Budget { steps: MOST_STEPS, size: 128 })?;
        let placed = steps.into_iter().map(|step| {
            let place = |choice| patch.choices().iter().position(|other| other == choice);
            let places = step.choices.iter().map(place).collect::<Option<_>>();
            (step, places.expect("a patch holds every step of its part"))
        });
        Some(ComposedPatch { outline, net, steps: placed.collect() })
    });
    composed.take(MOST_PATCHES).collect()
}

//! Takes away the arrows of a party that has closed ports or reached final states, and frees it at last.

use std::collections::HashSet;

use reo_automata::net::{Direction, End, Kind, Net, PartId};

use super::facts::Fact;
use super::future::Closed;
use super::mirror::{Mirror, Scene};
use super::outlook::Outlook;
use crate::layout::Layout;
use crate::region::Tenancy;

#[derive(Default)]
pub(super) struct Leaving {
    /// Only once some party has lost something.
    pub(super) outlook: Option<Outlook>,
    /// The seats whose arrows have to be looked at, and then whether they are done.
    touched: Vec<usize>,
    weakened: Vec<usize>,
}

/// Whether an arrow into a party leads to outputs of that party, and all of those are closed.
fn leads_to_closed_outputs(net: &Net, mirror: &Mirror, gate: PartId) -> bool {
    let (mut seen, mut work, mut has_output) = (HashSet::new(), vec![gate], false);
    while let Some(part) = work.pop() {
        let onward = net.part(part).output_ends().map(|index| net.peer(End { part, index }).part);
        for next in onward.filter(|&next| seen.insert(next)) {
            match net.kind(next) {
                Kind::Output if !mirror.readings[next.index()].is_closed => return false,
                Kind::Output => has_output = true,
                Kind::Gate(_) => {}
                _ => work.push(next),
            }
        }
    }
    has_output
}

impl Leaving {
    /// Takes in that a port has closed, or an automaton has reached a final state.
    pub(super) fn touch(&mut self, layout: &Layout, part: PartId) {
        self.touched.extend(layout.net.seat_of(part).filter(|it| self.touched.last() != Some(it)));
    }

    /// Does the next things that follow, and tells whether there were any. No region may be apart.
    pub(super) fn proceed(&mut self, scene: &mut Scene<'_>, mirror: &mut Mirror) -> bool {
        let (layout, net) = (scene.layout, &*scene.layout.prospect);
        for seat in self.touched.drain(..) {
            let outlook =
                self.outlook.get_or_insert_with(|| Outlook::new(net, mirror, Closed::Own));
            layout.seating.seats[seat]
                .crossings
                .iter()
                .for_each(|it| outlook.doubt((it.gate, Fact::Fires)));
            self.weakened.push(seat);
        }
        let Some(outlook) = &mut self.outlook else { return false };
        while let Some(claim @ (gate, _)) = outlook.next_doubt() {
            let (Kind::Gate(direction), Some(seat)) = (net.kind(gate), layout.net.seat_of(gate))
            else {
                continue;
            };
            if mirror.readings[gate.index()].tenancy == Tenancy::Present
                && (direction == Direction::Input && leads_to_closed_outputs(net, mirror, gate)
                    || !outlook.allows(scene, mirror, claim))
            {
                let crossings = &layout.seating.seats[seat].crossings;
                let crossing = crossings[crossings.partition_point(|it| it.gate < gate)];
                scene.roster.as_mut().expect("there are parties").detach(
                    layout,
                    scene.regions,
                    crossing,
                );
                mirror.notice(gate);
                self.weakened.push(seat);
                return true;
            }
        }
        self.weakened.dedup();
        let mut has_freed = false;
        for seat in self.weakened.drain(..) {
            if scene.roster.as_mut().expect("there are parties").free_if_done(
                layout,
                scene.regions,
                seat,
            ) {
                layout.seating.seats[seat]
                    .parts
                    .clone()
                    .for_each(|part| mirror.notice(PartId(part)));
                has_freed = true;
            }
        }
        has_freed
    }
}

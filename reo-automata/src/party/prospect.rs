//! The net that the may-fire analysis works on, in which no step needs all parties.

use std::collections::HashMap;

use super::Seating;
use crate::net::{End, Kind, Net, PartId};
use crate::shape::Direction;

impl Seating {
    /// The net as it may yet be. Any party may leave, so a muster needs just one, and a broadcast none.
    ///
    /// A broadcast becomes a router, which keeps proofs short, unless a step may need two of its arrows. Then
    /// it stays as it is, and each of its gates must be taken to be able to skip.
    pub fn prospect(&self, net: &Net) -> Net {
        let mut prospect = net.clone();
        let (broadcasts, musters): (Vec<_>, Vec<_>) =
            self.fans.iter().copied().partition(|fan| fan.direction == Direction::Input);
        musters.iter().for_each(|fan| prospect.parts[fan.part.index()].kind = Kind::Node);
        let simple: Vec<_> =
            broadcasts.iter().filter(|it| !arrows_meet(&prospect, it.part)).collect();
        simple.iter().for_each(|fan| prospect.parts[fan.part.index()].kind = Kind::Router);
        prospect
    }
}

/// Whether ends that can fire together lead from an arrow of a broadcast back to one.
fn arrows_meet(net: &Net, fan: PartId) -> bool {
    let mut work: Vec<_> =
        net.part(fan).output_ends().map(|index| End { part: fan, index }).collect();
    let mut entries = HashMap::new();
    while let Some(End { part, index: entry }) = work.pop().map(|end| net.peer(end)) {
        let (inputs, outputs) = (0..net.part(part).inputs, net.part(part).output_ends());
        let is_input = inputs.contains(&entry);
        if part == fan && !is_input {
            return true;
        }
        // Two ways in from one side lead to all that any way does.
        let known: &mut Vec<u32> = entries.entry((part, is_input)).or_default();
        if part == fan || known.len() == 2 || known.contains(&entry) {
            continue;
        }
        known.push(entry);
        let onward = match net.kind(part) {
            Kind::Buffer(_) => continue,
            Kind::Node | Kind::Priority if is_input => outputs,
            Kind::Router | Kind::Route if !is_input => inputs,
            _ => 0..outputs.end,
        };
        work.extend(onward.filter(|&index| index != entry).map(|index| End { part, index }));
    }
    false
}

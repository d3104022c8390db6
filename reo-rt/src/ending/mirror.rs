//! The state of the whole connector as the may-fire analysis last saw it.

use reo_automata::net::{Buffer, Condition, Kind, Net, PartId};

use crate::layout::Layout;
use crate::party::Roster;
use crate::region::{Custodian, Reading, Regions};

/// Only harmless steps have fired since, so what may yet happen is still the same.
pub(super) struct Mirror {
    pub(super) readings: Vec<Reading>,
    /// See [`Net::tested_parts`].
    pub(super) tested: Vec<bool>,
    /// See [`Table::components`](reo_automata::net::Table::components).
    components: Vec<Vec<u32>>,
    /// Whether no port has closed, and no automaton has reached a final state.
    pub(super) is_intact: bool,
    changed: Vec<PartId>,
    is_changed: Vec<bool>,
}

/// The running connector.
pub(crate) struct Scene<'a> {
    pub(crate) layout: &'a Layout,
    pub(crate) regions: &'a mut Regions,
    pub(crate) custodian: Option<&'a dyn Custodian>,
    pub(crate) roster: Option<&'a mut Roster>,
}

/// Whether a part is a port that has closed, or an automaton in a final state.
pub(super) fn is_lost(net: &Net, part: PartId, now: &Reading) -> bool {
    let Kind::Table(table) = net.kind(part) else { return now.is_closed };
    net.table(table).rows.iter().all(|row| row.from != now.level)
}

/// Whether a part is an automaton with guards.
pub(super) fn is_guarded(net: &Net, part: PartId) -> bool {
    matches!(net.kind(part), Kind::Table(table) if net.table(table).rows.iter().any(|row| row.guard.is_some()))
}

impl Mirror {
    pub(super) fn new(Scene { layout, regions, .. }: &mut Scene<'_>) -> Self {
        let net = &layout.prospect;
        let readings: Vec<_> = net.parts().map(|part| regions.read(layout, part)).collect();
        Self {
            is_intact: !net.parts().any(|part| is_lost(net, part, &readings[part.index()])),
            readings,
            tested: layout.tested().to_vec(),
            components: net.tables().iter().map(|table| table.components()).collect(),
            changed: Vec::new(),
            is_changed: vec![false; net.part_count()],
        }
    }

    #[inline]
    pub(super) fn notice(&mut self, part: PartId) {
        if !std::mem::replace(&mut self.is_changed[part.index()], true) {
            self.changed.push(part);
        }
    }

    /// Catches up, and gives the parts that have changed as they were before.
    pub(super) fn update(&mut self, scene: &mut Scene<'_>, before: &mut Vec<(PartId, Reading)>) {
        before.clear();
        for part in self.changed.drain(..) {
            self.is_changed[part.index()] = false;
            let now = scene.regions.read(scene.layout, part);
            self.is_intact &= !is_lost(&scene.layout.prospect, part, &now);
            before.push((part, std::mem::replace(&mut self.readings[part.index()], now)));
        }
    }

    /// Whether a part's transitions lead from each of two states to the other.
    pub(super) fn is_round_trip(&self, net: &Net, part: PartId, states: [u32; 2]) -> bool {
        let Kind::Table(table) = net.kind(part) else { return true };
        let [first, second] = states.map(|it| self.components[table.0 as usize].get(it as usize));
        first == second
    }
}

/// What steps must be able to give a buffer, if any value is to get to its front.
pub(super) fn turnover(kind: Kind) -> &'static [Condition] {
    match kind {
        Kind::Buffer(Buffer::Variable | Buffer::Constant) => &[Condition::HasValue],
        _ => &[Condition::HasValue, Condition::HasRoom],
    }
}

//! What becomes of a seat's cells when its party joins, when one of its arrows goes, and when it is freed.
//!
//! No region may be apart meanwhile.

use std::sync::{Arc, OnceLock};

use reo_automata::net::{Direction, Gate, Kind, PartId};
use reo_automata::party::{Crossing, Fragment};

use super::{Member, Roster, Ticket};
use crate::layout::{Layout, Place};
use crate::region::{Equipment, Regions, Tenancy};
use crate::time::Alarm;

fn place(layout: &Layout, part: PartId) -> Place {
    layout.place(part).expect("the part has a state")
}

fn set_gate(layout: &Layout, regions: &mut Regions, gate: PartId, state: Gate) {
    let Place { region, cell } = place(layout, gate);
    if regions[region].state.cells[cell.index()].level != state as u32 {
        regions.change(region).change(cell).level = state as u32;
        regions[region].unlist(layout, region);
    }
}

/// Gives all parts of a seat a tenancy. Unless that is `Present`, they take part in no step.
pub(super) fn set_tenancy(layout: &Layout, regions: &mut Regions, seat: usize, tenancy: Tenancy) {
    let seat = &layout.seating.seats[seat];
    for part in seat.parts.clone().map(PartId) {
        let kind = layout.net.kind(part);
        for Place { region, cell: id } in layout.places(part) {
            let state = regions.change(region);
            match kind {
                _ if tenancy != Tenancy::Gone => {}
                Kind::Input | Kind::Output => state.close(id, kind == Kind::Input),
                Kind::Gate(_) => {}
                _ => state.dismantle(id),
            }
            let cell = state.change(id);
            cell.tenancy = tenancy;
            if let Kind::Table(table) = kind {
                cell.level =
                    if tenancy == Tenancy::Present { 0 } else { layout.net.table(table).states };
            }
            // Only a list that depends on who is present has left its steps out.
            if tenancy == Tenancy::Present && layout.regions[region.index()].has_gates {
                regions[region].unlist(layout, region);
            }
        }
    }
    for crossing in &seat.crossings {
        let state = if tenancy == Tenancy::Present { Gate::Pass } else { crossing.absent() };
        set_gate(layout, regions, crossing.gate, state);
    }
}

impl Roster {
    /// Gives a party the seat that [`vacancy`](Self::vacancy) has named.
    pub(crate) fn admit(
        &mut self,
        layout: &Layout,
        regions: &mut Regions,
        fragment: &Fragment,
        equipment: Vec<(PartId, Equipment)>,
        alarm: &OnceLock<Arc<Alarm>>,
    ) -> Ticket {
        let (fragment, _) = self.vacancies.get_key_value(fragment).expect("it has a vacancy");
        let (fragment, block) = (fragment.clone(), &mut self.blocks[fragment.party.index()]);
        let vacancies = self.vacancies.get_mut(&fragment).expect("it has a vacancy");
        let seat = vacancies.seats.pop().expect("it has a vacancy");
        let ticket = Ticket { block: fragment.party, number: block.joined };
        vacancies.taken += 1;
        (block.joined, block.present) = (block.joined + 1, block.present + 1);
        self.parts += fragment.part_count();
        self.members.insert(ticket, Member { fragment, seat });
        layout.net.seat(seat, ticket.number);
        regions.equip(layout, layout.seating.seats[seat].parts.clone(), equipment, alarm);
        set_tenancy(layout, regions, seat, Tenancy::Present);
        for fan in layout.seating.seats[seat].crossings.iter().filter_map(|it| it.fan) {
            self.attend(layout, regions, fan, 1);
        }
        ticket
    }

    /// Counts the arrows that a fan gains or loses. A muster waits while it has none.
    pub(super) fn attend(
        &mut self,
        layout: &Layout,
        regions: &mut Regions,
        fan: usize,
        change: i32,
    ) {
        let (count, fan) = (&mut self.attendance[fan], layout.seating.fans[fan]);
        *count = count.strict_add_signed(change);
        let waits = *count == 0 && fan.direction == Direction::Output;
        set_gate(layout, regions, fan.stand_in, if waits { Gate::Shut } else { Gate::Skip });
    }

    /// Takes away an arrow between a party and the rest.
    pub(crate) fn detach(&mut self, layout: &Layout, regions: &mut Regions, crossing: Crossing) {
        set_gate(layout, regions, crossing.gate, crossing.absent());
        regions.cell(place(layout, crossing.gate)).tenancy = Tenancy::Gone;
        crossing.fan.into_iter().for_each(|fan| self.attend(layout, regions, fan, -1));
    }

    /// Frees a party if its ports are closed and its last arrow has gone, and tells whether it did.
    pub(crate) fn free_if_done(
        &mut self,
        layout: &Layout,
        regions: &mut Regions,
        seat: usize,
    ) -> bool {
        let own = &layout.seating.seats[seat];
        let is_done = |part: PartId| match layout.net.kind(part) {
            Kind::Input | Kind::Output => regions.cell(place(layout, part)).is_closed,
            Kind::Gate(_) => regions.cell(place(layout, part)).tenancy == Tenancy::Gone,
            _ => true,
        };
        let number = layout
            .net
            .sitter(PartId(own.parts.start))
            .filter(|_| own.parts.clone().map(PartId).all(is_done));
        let ticket = number.map(|number| Ticket { block: own.party, number });
        let Some(member) = ticket.and_then(|ticket| self.members.remove(&ticket)) else {
            return false;
        };
        self.blocks[own.party.index()].present -= 1;
        (self.parts, self.freed) = (self.parts - member.fragment.part_count(), self.freed + 1);
        set_tenancy(layout, regions, seat, Tenancy::Gone);
        true
    }
}

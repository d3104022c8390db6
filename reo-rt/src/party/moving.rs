//! Lays a connector out anew, for the parties that are present and those that may come.

#![expect(
    clippy::mutable_key_type,
    reason = "a fragment has no seats, whose numbers alone could change"
)]

use std::sync::{Arc, OnceLock};

use reo_automata::net::{Call, Fault, Instance, Kind, PartId};
use reo_automata::party::{Fragment, Joints, Sitter};
use reo_automata::shape::PartyId;

use super::seats::set_tenancy;
use super::{Key, Map, Roster, Ticket, Vacancies};
use crate::layout::{Layout, Outlines, Strategy};
use crate::region::{Body, Regions, Tenancy};
use crate::time::Alarm;
use crate::value::{Function, Slot, SlotId, Values};

/// So many vacant seats are made for a wiring that is in demand, however few are present.
const FEWEST_VACANCIES: usize = 6;
/// A step may need two parties that are yet to come.
const PHANTOMS: usize = 2;

/// A layout that a connector is about to have.
pub(crate) struct Plan {
    pub(crate) layout: Layout,
    /// Those in its first seats.
    members: Vec<Ticket>,
    vacancies: Map<Arc<Fragment>, Vacancies>,
}

/// The values of all parties that are present, on their way to a `gather()`.
pub(crate) struct Gathered(pub(crate) Vec<Slot>);

struct Muster;

impl Function for Muster {
    fn call(&mut self, values: &mut Values, _: u32, args: &[SlotId], results: &[SlotId]) {
        let all = Gathered(args.iter().map(|&arg| values[arg].split_off()).collect());
        values.put(results[0], all);
    }

    fn undo(&mut self, values: &mut Values, args: &[SlotId], results: &[SlotId]) -> bool {
        let Gathered(all) = values.take(results[0]);
        args.iter().zip(all).for_each(|(&arg, mut value)| value.move_to(&mut values[arg]));
        true
    }
}

impl Roster {
    /// How many vacant seats to make for each wiring.
    fn demand<'a>(&'a self, newcomer: Option<&'a Arc<Fragment>>) -> Map<&'a Arc<Fragment>, usize> {
        let mut demand = Map::default();
        self.members.values().for_each(|member| *demand.entry(&member.fragment).or_insert(0) += 1);
        let lately = self.vacancies.iter().map(|(fragment, it)| (fragment, it.taken));
        for (fragment, wanted) in lately.chain(newcomer.map(|it| (it, usize::MAX))) {
            let count = demand.entry(fragment).or_insert(0);
            *count = wanted.min(FEWEST_VACANCIES).max(*count);
        }
        // Seats are in the order of joining only while all that are vacant are alike.
        let is_in_order = |it: &Arc<Fragment>| {
            let newcomer = newcomer.filter(|newcomer| newcomer.party == it.party);
            !self.core.is_ordered(it.party)
                || newcomer.map_or(self.vacancy(it).is_some(), |own| own == it)
        };
        demand.retain(|it, count| *count > 0 && self.is_open(it.party) && is_in_order(it));
        demand
    }

    /// Makes a layout, which has a seat for the `newcomer` unless its wiring is not valid.
    pub(crate) fn plan(
        &self,
        newcomer: Option<&Arc<Fragment>>,
        strategy: Strategy,
        outlines: Outlines,
    ) -> Result<Plan, (Fault, Vec<Instance>)> {
        let mut members: Vec<Ticket> = self.members.keys().copied().collect();
        members.sort_unstable();
        let mut sitters: Vec<_> =
            members.iter().map(|it| Sitter::Party(&self.members[it].fragment)).collect();
        let mut vacancies = Map::default();
        for (fragment, count) in self.demand(newcomer) {
            let seats = (sitters.len()..sitters.len() + count).rev().collect();
            vacancies.insert(fragment.clone(), Vacancies { seats, taken: 0 });
            sitters.extend(std::iter::repeat_n(Sitter::Party(fragment), count));
        }
        let first_phantom = sitters.len();
        let sketches = self.blocks.iter().filter_map(|block| block.sketch.as_ref());
        sitters.extend(sketches.flat_map(|sketch| [Sitter::Party(sketch); PHANTOMS]));
        let unknown =
            (0..).map(PartyId).zip(&self.blocks).filter(|(_, block)| block.sketch.is_none());
        sitters.extend(unknown.map(|(id, _)| Sitter::Anybody(id)));

        let (builder, seating) = self.core.graft(sitters, Joints::Gated);
        // Only the first layout and a new wiring can bring a fault.
        let is_new = newcomer.map_or(self.blocks.iter().all(|it| it.joined == 0), |it| {
            !self.vacancies.contains_key(it)
        });
        let net = if is_new { builder.check()? } else { builder.finish() };
        if is_new {
            let is_present = |part| net.seat_of(part).is_none_or(|seat| seat < first_phantom);
            let verdict = self.cloners.check(&net, || net.copies(is_present));
            verdict.map_err(|fault| (fault, net.instances().to_vec()))?;
        }
        Ok(Plan { layout: Layout::new(net, seating, strategy, outlines), members, vacancies })
    }

    /// Takes up a plan, and gives its layout and regions. All that is in the `old` ones is carried over, and
    /// `moved` is told the old and the new id of each port.
    pub(crate) fn carry_out(
        &mut self,
        Plan { layout, members, vacancies }: Plan,
        old: Option<(&Layout, &mut Regions)>,
        (alarm, seed): (&OnceLock<Arc<Alarm>>, u32),
        mut moved: impl FnMut(&Layout, PartId, PartId),
    ) -> (Layout, Regions) {
        let mut regions = Regions::new(&layout, self.cloners.clone(), seed);
        (self.vacancies, self.freed) = (vacancies, 0);
        let mut runs = vec![(0..self.core.part_count() as u32, 0)];
        for (seat, ticket) in members.iter().enumerate() {
            let former = std::mem::replace(
                &mut self.members.get_mut(ticket).expect("it is a member").seat,
                seat,
            );
            let former = old.as_ref().map(|(layout, _)| layout.seating.seats[former].parts.clone());
            runs.extend(former.map(|parts| (parts, layout.seating.seats[seat].parts.start)));
            layout.net.seat(seat, ticket.number);
        }
        self.members.shrink_to(2 * members.len());

        if let Some((old_layout, old)) = old {
            alarm.get().into_iter().for_each(|alarm| alarm.clear());
            let renumber = |part| self.part(&layout, self.key(old_layout, part)?);
            let pairs = runs
                .into_iter()
                .flat_map(|(parts, first)| parts.map(PartId).zip((first..).map(PartId)));
            for (from, to) in pairs {
                regions.take_over(&layout, (old_layout, old), (from, to), &renumber);
                let Some(place) = layout.place(to) else { continue };
                regions
                    .cell(place)
                    .body
                    .timer()
                    .into_iter()
                    .for_each(|timer| timer.attach(to, alarm));
                if layout.net.kind(to).is_port() {
                    moved(&layout, from, to);
                }
            }
        }
        self.furnish(&layout, &mut regions, members.len());
        (layout, regions)
    }

    /// Sets up the fans, and the seats behind the first `taken`.
    fn furnish(&mut self, layout: &Layout, regions: &mut Regions, taken: usize) {
        let seats = &layout.seating.seats;
        for (at, seat) in seats.iter().enumerate().skip(taken) {
            let tenancy = if self.is_open(seat.party) { Tenancy::Vacant } else { Tenancy::Gone };
            set_tenancy(layout, regions, at, tenancy);
        }
        self.attendance = vec![0; layout.seating.fans.len()];
        for crossing in seats[..taken].iter().flat_map(|seat| &seat.crossings) {
            let gate = layout.place(crossing.gate).expect("a gate has a cell");
            if let Some(fan) =
                crossing.fan.filter(|_| regions.cell(gate).tenancy == Tenancy::Present)
            {
                self.attendance[fan] += 1;
            }
        }
        for (at, fan) in layout.seating.fans.iter().enumerate() {
            self.attend(layout, regions, at, 0);
            if let (Kind::Function(Call::Muster), Some(place)) =
                (layout.net.kind(fan.part), layout.place(fan.part))
            {
                regions.cell(place).body = Body::Function(Box::new(Muster), 0);
            }
        }
    }

    /// What names a part of the core or of a party from now on.
    pub(crate) fn key(&self, layout: &Layout, part: PartId) -> Option<Key> {
        if part.index() < self.core.part_count() {
            return Some(Key { ticket: None, offset: part.0 });
        }
        let seat = &layout.seating.seats[layout.net.seat_of(part)?];
        let ticket = Some(Ticket { block: seat.party, number: layout.net.sitter(part)? });
        Some(Key { ticket, offset: part.0 - seat.parts.start })
    }
}

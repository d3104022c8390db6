//! Carries the state of a part, with its values and waiting operations, from one layout to the next.

use std::mem;

use reo_automata::net::{Kind, PartId};
use reo_automata::search::Choice;

use super::crowd::{Fuss, Setting};
use super::{Body, Cell, Regions, State};
use crate::layout::{Layout, Place};
use crate::value::{Slot, SlotId};

/// Regions with their layout. None is apart.
pub(crate) type House<'a> = (&'a Layout, &'a mut Regions);

impl Regions {
    /// Makes the part `to` what `from` is in the `old` regions. `renumber` gives the new ids of other parts.
    pub(crate) fn take_over(
        &mut self,
        layout: &Layout,
        (old_layout, old): House<'_>,
        (from, to): (PartId, PartId),
        renumber: &dyn Fn(PartId) -> Option<PartId>,
    ) {
        let (Some(source), Some(target)) = (old_layout.place(from), layout.place(to)) else {
            return;
        };
        if old_layout.places(from).count() != layout.places(to).count() {
            // The queue has become a ring, or is one no more.
            let values = old[source.region].state.take_values(source);
            let &mut Cell { capacity, places, count, tenancy, .. } = old.cell(source);
            self.make_buffer(layout, target, places, values);
            for end in layout.places(to) {
                let cell = self.cell(end);
                (cell.capacity, cell.count, cell.tenancy) = (capacity, count, tenancy);
            }
            return;
        }
        for (source, target) in old_layout.places(from).zip(layout.places(to)) {
            let Cell { level, capacity, places, is_closed, is_dead, tenancy, count, body, .. } =
                mem::take(old.cell(source));
            let state = &mut self[target.region].state;
            old[source.region].state.values[source.cell.slot()]
                .move_to(&mut state.values[target.cell.slot()]);
            let cell = state.change(target.cell);
            (cell.level, cell.capacity, cell.places, cell.count) = (level, capacity, places, count);
            (cell.is_closed, cell.is_dead, cell.tenancy, cell.body) =
                (is_closed, is_dead, tenancy, body);
        }
        let region = &mut self[target.region];
        region.has_ended_input |= region.state.ended(target.cell) != 0;
        match layout.net.kind(to) {
            Kind::Input | Kind::Output => region.state.count_operations(layout, target, renumber),
            Kind::Detachable if region.state.cells[target.cell.index()].level == 1 => {
                region.unlist(layout, target.region);
            }
            _ => {}
        }
    }
}

impl State {
    /// Empties a buffer at its reading end.
    fn take_values(&mut self, Place { cell, .. }: Place) -> Vec<Slot> {
        let (len, spare) = (self.refresh(cell).level, SlotId(self.values.slots.len() as u32));
        self.values.slots.push(Slot::empty());
        let value = |_| {
            self.pop_into(cell, spare);
            self.values[spare].split_off()
        };
        (0..len).map(value).collect()
    }

    /// Takes in those that wait at a port which has just been carried here.
    fn count_operations(
        &mut self,
        layout: &Layout,
        place @ Place { cell, .. }: Place,
        renumber: &dyn Fn(PartId) -> Option<PartId>,
    ) {
        let Body::Port(port) = &mut self.cells[cell.index()].body else {
            unreachable!("the cell is a port")
        };
        port.lease = 0;
        self.waiting += u32::from(port.first.is_some());
        let Some(crowd) = &mut port.crowd else { return };
        let (eager, others) = crowd.counts();
        (self.waiting, self.observers) = (self.waiting + eager, self.observers + others);
        (crowd.fuss, crowd.is_noted) = (Fuss::None, false);
        crowd.setting = Setting::of(layout, layout.purpose(place).part);
        let renumber = |it: Choice| Some(Choice { part: renumber(it.part)?, ..it });
        crowd.woken_futures.iter_mut().for_each(|(_, buffer)| *buffer = buffer.and_then(renumber));
        if let Some((_, kept)) = &mut crowd.reserved {
            *kept = kept.iter().copied().filter_map(renumber).collect();
        }
        self.reseat(cell);
    }
}

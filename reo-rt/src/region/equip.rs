//! Gives new parts their arguments, and joins regions by rings.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use reo_automata::flatten::Ports;
use reo_automata::net::{PartId, Stop};

use super::{Body, Cell, Regions};
use crate::layout::{Layout, Place};
use crate::time::Alarm;
use crate::value::{Function, Slot, ring};

/// What a site's arguments make of its part.
pub enum Equipment {
    /// Its code.
    Function(Box<dyn Function>),
    /// Its capacity and first values.
    Buffer(usize, Vec<Slot>),
    /// Why an automaton cannot work with its arguments.
    Refusal(String),
    /// The ports of the definition that it is.
    Definition(Result<Ports, Stop>),
}

impl Regions {
    pub(crate) fn cell(&mut self, Place { region, cell }: Place) -> &mut Cell {
        &mut self[region].state.cells[cell.index()]
    }

    /// Makes a run of `parts` ready to fire. `equipment` is in their order, and counts from the first of them.
    pub(crate) fn equip(
        &mut self,
        layout: &Layout,
        parts: Range<u32>,
        equipment: Vec<(PartId, Equipment)>,
        alarm: &OnceLock<Arc<Alarm>>,
    ) {
        let (first, mut equipment) = (parts.start, equipment.into_iter().peekable());
        for part in parts.map(PartId) {
            let Some(own) = layout.place(part) else { continue };
            match equipment.next_if(|(it, _)| first + it.0 == part.0).map(|(_, it)| it) {
                Some(Equipment::Function(mut function)) => {
                    function.timer().into_iter().for_each(|timer| timer.attach(part, alarm));
                    self.cell(own).body = Body::Function(function, 0);
                }
                Some(Equipment::Buffer(capacity, values)) => {
                    self.make_buffer(
                        layout,
                        own,
                        u32::try_from(capacity).unwrap_or(u32::MAX),
                        values,
                    );
                }
                None if layout.purpose(own).far.is_some() => {
                    self.make_buffer(layout, own, 1, Vec::new())
                }
                None => {}
                Some(Equipment::Refusal(_) | Equipment::Definition(_)) => {
                    unreachable!("the site is a sound primitive")
                }
            }
        }
    }

    pub(super) fn make_buffer(
        &mut self,
        layout: &Layout,
        own: Place,
        capacity: u32,
        values: Vec<Slot>,
    ) {
        let writer = layout.purpose(own).far.unwrap_or(own);
        for end in [own, writer] {
            let cell = self.cell(end);
            (cell.capacity, cell.places) = (capacity, capacity);
        }
        if writer != own {
            let (producer, consumer) = ring(capacity == 1);
            self.cell(own).body = Body::Reader(consumer);
            self.cell(writer).body = Body::Writer(producer);
        }
        values.into_iter().for_each(|value| self[writer.region].state.fill(writer.cell, value));
    }
}

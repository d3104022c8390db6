//! Makes the regions of a layout, joins them by rings, and gives their parts their arguments.

use std::sync::Arc;

use reo_automata::net::PartId;

use super::site::Equipment;
use crate::layout::Layout;
use crate::lock::SpinLock;
use crate::region::{Body, Region, Regions, Runner};
use crate::scheduler::Connector;
use crate::value::{Cloners, ring};

pub(super) fn connector(
    layout: Arc<Layout>,
    equipment: Vec<(PartId, Equipment)>,
    cloners: Cloners,
    mut runner: Runner,
) -> Arc<Connector> {
    let cloners = (!cloners.is_empty()).then(|| Arc::new(cloners));
    let region = |blueprint| {
        let mut region = Region::new(&layout.net, blueprint, layout.regions.len() == 1);
        region.state.values.cloners.clone_from(&cloners);
        region
    };
    let mut regions: Regions = layout.regions.iter().map(region).collect();
    let (mut fillings, mut alarm) = (Vec::new(), None);
    for (part, equipment) in equipment {
        let own = layout.place(part).expect("a part with arguments has a cell");
        match equipment {
            Equipment::Function(mut function) => {
                function.timer().into_iter().for_each(|timer| timer.attach(part, &mut alarm));
                regions[own.region].state.cells[own.cell.index()].body = Body::Function(function, 0)
            }
            Equipment::Buffer(capacity, values) => {
                let writer = layout.purpose(own).far.unwrap_or(own);
                for end in [own, writer] {
                    let cell = &mut regions[end.region].state.cells[end.cell.index()];
                    cell.capacity = u32::try_from(capacity).unwrap_or(u32::MAX);
                    cell.places = cell.capacity;
                }
                fillings.extend((!values.is_empty()).then_some((writer, values)));
            }
            Equipment::Refusal(_) | Equipment::Definition(_) => {
                unreachable!("the site is a sound primitive")
            }
        }
    }
    for &reader in &layout.rings {
        let writer = layout.purpose(reader).far.expect("a ring has two ends");
        let cell = &mut regions[reader.region].state.cells[reader.cell.index()];
        let (producer, consumer) = ring(cell.capacity == 1);
        cell.body = Body::Reader(consumer);
        regions[writer.region].state.cells[writer.cell.index()].body = Body::Writer(producer);
    }
    let is_filled = !fillings.is_empty();
    for (writer, values) in fillings {
        values.into_iter().for_each(|value| regions[writer.region].state.fill(writer.cell, value));
    }
    runner.serial = layout.needs_serial_lock.then(|| Box::new(SpinLock::new(()).into()));
    Connector::start(layout, runner, regions, alarm, is_filled)
}

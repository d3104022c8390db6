//! Follows a large value through the site's own copy of the circuit, before it is offered to the host.

use reo_automata::net::{End, Kind, Net, PartId};
use std::collections::HashSet;
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::port::Port;
use crate::region::Body;
use crate::remote::wire::Verdict;
use crate::value::{Slot, SlotId, Values};

/// Runs the `filter`s and `route`s that the value can reach unchanged, so that the host needs no value
/// for them.
pub(super) fn preview(port: &Port, value: &mut Slot) -> Vec<Verdict> {
    let mut locked = port.connector.lock();
    let Some((layout, part)) = port.whereabouts(&locked) else { return Vec::new() };
    let mut values = Values { slots: vec![value.split_off()], ..Values::default() };
    locked.recall_all();
    let verdicts = follow(&layout.net, part, |part| {
        // A party's parts have other numbers at the host, and later.
        let place = layout.place(part).filter(|_| layout.net.seat_of(part).is_none())?;
        let cell = &mut locked.regions[place.region].state.cells[place.cell.index()];
        let Body::Function(function, _) = &mut cell.body else { return None };
        // A panic is left for the host to meet, where it poisons the connector.
        catch_unwind(AssertUnwindSafe(|| function.choose(&mut values, 0, 0, &[SlotId(0)]))).ok()
    });
    values.slots[0].move_to(value);
    verdicts
}

fn follow(net: &Net, port: PartId, mut choose: impl FnMut(PartId) -> Option<u32>) -> Vec<Verdict> {
    let (mut verdicts, mut seen) = (Vec::new(), HashSet::new());
    let mut work = vec![net.peer(End { part: port, index: 0 })];
    while let Some(End { part, index }) = work.pop() {
        // Only in an automaton does it matter by which input a value comes.
        if !seen.insert((part, matches!(net.kind(part), Kind::Table(_)).then_some(index))) {
            continue;
        }
        let mut outputs = net.part(part).output_ends();
        let onward = |index| net.peer(End { part, index });
        match net.kind(part) {
            Kind::Function(_) => {}
            Kind::Table(table) => {
                let passes = net.table(table).rows.iter().flat_map(|row| row.passes.iter());
                let own = passes.filter(|&&(_, input)| input == index);
                work.extend(own.map(|&(output, _)| onward(outputs.start + output)));
            }
            Kind::Filter | Kind::Route => {
                let Some(choice) = choose(part) else { continue };
                verdicts.push(Verdict { part: part.0, choice });
                // A filter's second alternative has no output.
                work.extend(outputs.nth(choice as usize).map(onward));
            }
            Kind::Input
            | Kind::Output
            | Kind::Node
            | Kind::Priority
            | Kind::Router
            | Kind::Lossy
            | Kind::Gate(_)
            | Kind::Detachable
            | Kind::SyncDrain
            | Kind::Seq
            | Kind::Buffer(_) => work.extend(outputs.map(onward)),
        }
    }
    verdicts
}

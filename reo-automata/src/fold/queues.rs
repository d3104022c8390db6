//! Keeps a row of `fifo1`s in one queue, so that no value has to move along it.
//!
//! Otherwise each state of the row would need code to move each of its values. The region's state
//! still says which buffers are full; the queue holds their values in that order.

use std::collections::BTreeMap;

use crate::compose::ComposedStep;
use crate::net::PartId;
use crate::plan::Command;
use crate::verify::Connector;

/// The buffers that a step moves a value from and to, if it does nothing else.
fn as_move(commands: &[Command]) -> Option<(PartId, PartId)> {
    match *commands {
        [Command::Pop(from), Command::Push(to, _)] => Some((from, to)),
        _ => None,
    }
}

/// The rows of buffers, each from its reading end, along which the `bound` steps move values.
///
/// Since those steps have no rival, any other step that writes a buffer of a row also writes all
/// behind it. So values enter at the back, and leave at the front.
pub(super) fn find<'a>(
    connector: Connector,
    bound: impl Iterator<Item = &'a ComposedStep>,
) -> Vec<Vec<PartId>> {
    let mut reads: BTreeMap<PartId, usize> = BTreeMap::new();
    for command in connector.steps.iter().flat_map(|step| &step.commands) {
        if let Command::Pop(buffer) = *command {
            *reads.entry(buffer).or_default() += 1;
        }
    }
    let ahead: BTreeMap<PartId, PartId> = bound
        .filter_map(|step| as_move(&step.commands))
        .filter(|(from, _)| reads[from] == 1)
        .collect();
    let behind: BTreeMap<PartId, PartId> = ahead.iter().map(|(&from, &to)| (to, from)).collect();
    let fronts = behind.keys().filter(|buffer| !ahead.contains_key(buffer));
    let row = |&front| std::iter::successors(Some(front), |at| behind.get(at).copied()).collect();
    fronts.map(row).collect()
}

/// A step's commands, with the first buffer of each row standing for the others.
pub(super) fn rewrite(rows: &[Vec<PartId>], commands: &[Command]) -> Vec<Command> {
    let mut commands = commands.to_vec();
    for row in rows {
        if as_move(&commands).is_some_and(|(from, _)| row[1..].contains(&from)) {
            return Vec::new();
        }
        // Nothing in a step comes after its pushes but other deliveries, so they may go last.
        let mut pushes = BTreeMap::new();
        commands.retain(|&command| {
            let Command::Push(buffer, value) = command else { return true };
            let Some(place) = row.iter().position(|&other| other == buffer) else { return true };
            pushes.insert(place, Command::Push(row[0], value));
            false
        });
        commands.extend(pushes.into_values());
    }
    commands
}

//! Decides when a hosted connector fetches a value that is at another site: for code that reads it in
//! a step that is otherwise enabled, or for a guard on which the end of a port depends.

use reo_automata::net::{Net, PartId};
use reo_automata::plan::{Command, Planner};
use reo_automata::search::Step;

use super::state::State;
use crate::remote::Error;
use crate::values::Ticket;

/// A value that is not here.
#[derive(Clone, Copy)]
struct Away {
    ticket: Ticket,
    /// Its send still waits, and so can fail in place of the step.
    is_offer: bool,
}

/// Whether the search must let a guard pass for now, since it would read a value that is not here.
#[inline]
pub(super) fn postpones(state: &State, commands: &[Command], part: PartId) -> bool {
    let is_due = |away: &Away| away.is_offer || state.values.tags.failure(away.ticket).is_none();
    state.values.tags.is_hosted() && read_by(state, commands, Some(part), None).iter().any(is_due)
}

/// Fetches a value for a postponed guard of a step, and tells whether there was one. If so, the step
/// may not be enabled after all.
pub(super) fn fetch_for_guard(
    net: &Net,
    state: &mut State,
    step: &Step,
    planner: &mut Planner,
) -> bool {
    let wanted = step.choices().iter().find_map(|choice| {
        let guard = net.transition(choice.part, choice.alternative).guard?;
        let commands = planner.guard(net, step, choice.part, guard);
        let read = read_by(state, commands, Some(choice.part), None);
        read.into_iter().find(|away| state.values.tags.failure(away.ticket).is_none())
    });
    wanted.map(|away| state.values.fetch(away.ticket)).is_some()
}

/// Fetches what a guard reads, and tells whether all of it is here.
pub(super) fn fetch_for_test(
    state: &mut State,
    commands: &[Command],
    part: PartId,
    offer: Option<Ticket>,
) -> bool {
    !state.values.tags.is_hosted()
        || read_by(state, commands, Some(part), offer)
            .iter()
            .all(|away| state.values.fetch(away.ticket).is_ok())
}

/// What is to become of a step that is enabled.
pub(super) enum Course {
    Fire,
    /// The value of one of its sends is not to be had. That send has failed, with no effect.
    Skip,
    /// The connector has broken down, and fires no more.
    Stop,
}

/// Fetches what a step's functions read.
pub(super) fn fetch_for_step(state: &mut State, commands: &[Command]) -> Course {
    if state.values.tags.has_broken_down() {
        return Course::Stop;
    }
    for away in read_by(state, commands, None, None) {
        let _kept_as_its_failure = state.values.fetch(away.ticket);
    }
    for &command in commands {
        let Command::Offered(port) = command else { continue };
        match state.values.tags.failure(state.offered(port.0)) {
            None => continue,
            // Nobody may be left to hear of this failure, so the sends behind it must not leave a gap.
            Some(Error::ValueLost) => state.disconnect(port),
            Some(_) => state.refuse(port, state.first(port.0)),
        }
        return Course::Skip;
    }
    Course::Fire
}

/// The values that are not here, among those that `commands` hand to a function or leave for the test
/// of the `guarded` part. A test needs no value on which its site has given a verdict.
/// `offer` stands in for the first send of every port.
fn read_by(
    state: &State,
    commands: &[Command],
    guarded: Option<PartId>,
    offer: Option<Ticket>,
) -> Vec<Away> {
    let away = |ticket, is_offer| state.values.is_away(ticket).then_some(Away { ticket, is_offer });
    let (mut registers, mut args, mut read) = (Vec::new(), Vec::new(), Vec::new());
    for &command in commands {
        match command {
            Command::Offered(port) => {
                registers.push(away(offer.unwrap_or_else(|| state.offered(port.0)), true))
            }
            Command::Front(buffer) | Command::Pop(buffer) => {
                registers.push(away(state.front(buffer.0), false))
            }
            Command::Unit => registers.push(None),
            Command::Copy(original) => registers.push(registers[original.0 as usize]),
            Command::Argument(register) => args.extend(registers[register.0 as usize]),
            Command::Call(_, results) => {
                read.append(&mut args);
                registers.resize(registers.len() + results as usize, None);
            }
            Command::Accept(_)
            | Command::Deliver(..)
            | Command::Push(..)
            | Command::Discard(_)
            | Command::Enter(..) => {}
        }
    }
    let verdict = |away: &Away| state.values.tags.verdict(away.ticket, guarded?);
    read.extend(args.into_iter().filter(|away| verdict(away).is_none()));
    read
}

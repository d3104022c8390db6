//! Runs commands that were planned at run time.

use reo_automata::net::PartId;
use reo_automata::plan::{Command, Register};

use super::state::State;
use crate::values::Ticket;

/// The values that the commands have given so far.
#[derive(Default)]
pub(crate) struct Registers {
    values: Vec<Ticket>,
    args: Vec<Ticket>,
}

impl Registers {
    /// Fires a step, and touches the parts whose change may enable another.
    #[inline]
    pub(crate) fn fire(&mut self, state: &mut State, commands: &[Command]) {
        let Self { values, args } = self;
        values.clear();
        args.clear();
        for &command in commands {
            let value = |register: Register| values[register.0 as usize];
            match command {
                Command::Offered(port) => values.push(state.offered(port.0)),
                Command::Front(buffer) => values.push(state.front(buffer.0)),
                Command::Pop(buffer) => {
                    values.push(state.pop(buffer.0));
                    state.changed(buffer.0);
                }
                Command::Unit => values.push(state.unit()),
                Command::Copy(register) => values.push(state.copy(value(register))),
                Command::Argument(register) => args.push(value(register)),
                Command::Call(choice, results) => {
                    let first = values.len();
                    values.resize(first + results as usize, Ticket::default());
                    state.call(choice.part.0, choice.alternative, args, &mut values[first..]);
                    args.clear();
                }
                Command::Accept(port) => {
                    state.accept(port.0);
                    state.served(port.0);
                }
                Command::Deliver(port, register) => {
                    state.deliver(port.0, value(register));
                    state.served(port.0);
                }
                Command::Push(buffer, register) => {
                    state.push(buffer.0, value(register));
                    state.changed(buffer.0);
                }
                Command::Discard(register) => state.discard(value(register)),
                Command::Enter(part, next) => {
                    state.enter(part.0, next);
                    state.changed(part.0);
                }
            }
        }
    }

    /// Runs a guard's commands and its test. `offer` stands in for the first send of every port.
    pub(crate) fn test(
        &mut self,
        state: &mut State,
        commands: &[Command],
        part: PartId,
        test: u32,
        offer: Option<Ticket>,
    ) -> u32 {
        let Self { values, args } = self;
        values.clear();
        args.clear();
        for &command in commands {
            match command {
                Command::Offered(port) => {
                    values.push(offer.unwrap_or_else(|| state.offered(port.0)))
                }
                Command::Front(buffer) => values.push(state.front(buffer.0)),
                Command::Unit => {
                    let unit = state.unit();
                    values.push(state.spare(unit));
                }
                Command::Copy(register) => {
                    let copy = state.copy(values[register.0 as usize]);
                    values.push(state.spare(copy));
                }
                Command::Argument(register) => args.push(values[register.0 as usize]),
                Command::Call(choice, results) => {
                    let first = values.len();
                    values.resize(first + results as usize, Ticket::default());
                    state.lend(choice.part.0, args, &mut values[first..]);
                    args.clear();
                }
                _ => unreachable!("a guard changes nothing"),
            }
        }
        state.test(part.0, test, args)
    }
}

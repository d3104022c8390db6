//! The operations at a port, which are served in the order in which they arrive.

use std::collections::BTreeSet;

use reo_automata::code::CellId;

use super::crowd::{Bench, Crowd};
use super::state::{Body, Cell, Port, State};
use crate::value::{Hand, Junk, Slot};
use crate::wait::{Operation, Status, Waiter};

impl Port {
    pub(super) fn crowd(&mut self) -> &mut Crowd {
        self.crowd.get_or_insert_default()
    }

    #[inline]
    pub(super) fn has_returns(&self) -> bool {
        self.crowd.as_ref().is_some_and(|crowd| !crowd.returns.is_empty())
    }

    #[inline(always)]
    fn next_operation(&mut self) -> Operation {
        self.turn += 1;
        Operation::new(self.turn)
    }
}

#[inline]
fn port(body: &mut Body) -> &mut Port {
    let Body::Port(port) = body else { unreachable!("the cell is a port") };
    port
}

impl State {
    #[inline]
    pub(super) fn port(&mut self, id: CellId) -> &mut Port {
        port(&mut self.cells[id.index()].body)
    }

    /// Adds an operation to an open port that has no other. The value of a send is in the port's slot.
    #[inline(always)]
    pub(crate) fn arrive_first(&mut self, id: CellId) -> Operation {
        self.waiting += 1;
        let cell = self.change(id);
        cell.level = 1;
        let port = port(&mut cell.body);
        let operation = port.next_operation();
        port.first = Some(operation.clone());
        operation
    }

    /// Adds a send of what `hand` gives, or a receive.
    pub(crate) fn arrive(&mut self, id: CellId, hand: &mut dyn Hand) -> Operation {
        if self.port(id).has_returns() {
            return self.port(id).crowd().returns.pop_front().expect("there is one");
        }
        let &Cell { level, is_dead, .. } = &self.cells[id.index()];
        if level == 0 && !is_dead {
            hand.give(&mut self.values[id.slot()]);
            return self.arrive_first(id);
        }
        let operation = self.port(id).next_operation();
        operation.store(hand);
        if is_dead {
            operation.end(Status::Disconnected);
        } else {
            self.sit_out(id, Bench::Eager, operation.clone());
        }
        operation
    }

    /// Adds an operation that only waits for the port to disconnect.
    pub(crate) fn observe(&mut self, id: CellId) -> Operation {
        let operation = self.port(id).next_operation();
        if self.cells[id.index()].is_dead {
            operation.end(Status::Disconnected);
        } else {
            self.sit_out(id, Bench::Observers, operation.clone());
        }
        operation
    }

    /// Ends the operations of a step that has fired. That of the `caller` has not arrived.
    #[inline(never)]
    pub(super) fn complete(&mut self, ports: &[CellId], caller: Option<CellId>) {
        for &port in ports.iter().filter(|&&port| Some(port) != caller) {
            self.cells[port.index()].count += 1;
            self.end_first(port, Status::Done);
        }
    }

    /// Ends the first operation at a port, which gets what is left in the slot.
    #[inline(always)]
    pub(crate) fn end_first(&mut self, id: CellId, status: Status) {
        let (cell, values) = self.change_with_values(id);
        let (port, slot) = (port(&mut cell.body), &mut values[id.slot()]);
        let operation = port.first.take().expect("an operation waits");
        if !slot.is_empty() {
            operation.store(slot);
        }
        let is_crowded = port.crowd.as_ref().is_some_and(|crowd| !crowd.is_idle());
        cell.level = 0;
        self.waiting -= 1;
        if is_crowded {
            self.release(id, &operation);
            self.reseat(id);
        }
        self.tell(&operation, status);
    }

    /// Whoever withdraws an operation needs no waking.
    #[inline(always)]
    fn tell(&mut self, operation: &Operation, status: Status) {
        if status != Status::Waiting
            && let Some(waiter) = operation.end(status)
        {
            self.wake_later(waiter);
        }
    }

    #[inline(always)]
    pub(super) fn wake_later(&mut self, waiter: Waiter) {
        match self.wake {
            None => self.wake = Some(waiter),
            Some(_) => self.more_wakes.push(waiter),
        }
    }

    /// Ends an operation if it is still at its port, or with `Waiting` withdraws it. A send keeps its value.
    pub(crate) fn end(&mut self, id: CellId, turn: u64, status: Status) {
        if let Some(operation) = self.lift(id, turn) {
            self.release(id, &operation);
            self.reseat(id);
            self.tell(&operation, status);
        }
    }

    /// The turns of the operations that wait at a port for a step, or of all.
    pub(crate) fn turns(&mut self, id: CellId, with_observers: bool) -> Vec<u64> {
        let port = self.port(id);
        let others = port.crowd.iter().flat_map(|crowd| crowd.turns(with_observers));
        port.first.iter().map(Operation::turn).chain(others).collect()
    }

    /// Lets a send that is not the first trade values with that. Tells whether it still waits.
    pub(crate) fn trade_offers(&mut self, id: CellId, turn: u64) -> bool {
        let port = port(&mut self.cells[id.index()].body);
        let Some(other) = port.crowd.as_ref().and_then(|crowd| crowd.get(turn)) else {
            return port.first.as_ref().is_some_and(|first| first.turn() == turn);
        };
        let mut first = self.values[id.slot()].split_off();
        other.unload(&mut self.values[id.slot()]);
        other.store(&mut first);
        true
    }

    /// Whether anybody waits at a port, for a step or for its end.
    pub(crate) fn is_awaited(&mut self, id: CellId) -> bool {
        let port = self.port(id);
        port.first.is_some()
            || port.crowd.as_ref().is_some_and(|it| it.turns(true).next().is_some())
    }

    /// Whether a receive would find a value that a cancelled one has given back.
    pub(crate) fn has_returns(&mut self, id: CellId) -> bool {
        self.port(id).has_returns()
    }

    /// Passes the value of a cancelled receive on to the next.
    pub(crate) fn give_back(&mut self, id: CellId, receive: Operation) {
        if self.cells[id.index()].is_closed {
            let mut value = Slot::empty();
            receive.unload(&mut value);
            return self.values.trash.push(Junk::Value(value));
        }
        let returns = &mut self.port(id).crowd().returns;
        returns.insert(returns.partition_point(|other| other.turn() < receive.turn()), receive);
        self.serve_returns(id);
    }

    /// Hands the values that were given back to the receives that wait. Shy ones are only woken.
    pub(crate) fn serve_returns(&mut self, id: CellId) {
        let turns = if self.has_returns(id) { self.turns(id, false) } else { return };
        for turn in BTreeSet::from_iter(turns) {
            let Some(next) = self.has_returns(id).then(|| self.lift(id, turn)).flatten() else {
                break;
            };
            if next.habit().is_shy() {
                self.rouse(&next);
                self.sit_out(id, Bench::of(&next), next);
            } else {
                let receive = self.port(id).crowd().returns.pop_front().expect("there is one");
                let mut value = Slot::empty();
                receive.unload(&mut value);
                next.store(&mut value);
                self.release(id, &next);
                next.set_turn(receive.turn());
                self.tell(&next, Status::Done);
            }
        }
        self.reseat(id);
    }

    /// Fails every operation on a port, now and from now on.
    pub(crate) fn disconnect(&mut self, id: CellId, is_input: bool) {
        self.change(id).is_dead = true;
        if !is_input {
            // Of a step that has panicked.
            self.values.discard(id.slot());
        } else if self.first(id).is_some() && self.values[id.slot()].is_empty() {
            // A value that such a step has taken cannot be handed back.
            self.end_first(id, Status::Done);
        }
        if self.is_awaited(id) {
            for turn in self.turns(id, true) {
                self.end(id, turn, Status::Disconnected);
            }
        }
    }

    /// Disconnects a port for its own users, so that it keeps no value for them either.
    pub(crate) fn close(&mut self, id: CellId, is_input: bool) {
        self.cells[id.index()].is_closed = true;
        self.disconnect(id, is_input);
        while let Some(receive) = self.port(id).crowd.as_mut().and_then(|it| it.returns.pop_front())
        {
            self.give_back(id, receive);
        }
    }
}

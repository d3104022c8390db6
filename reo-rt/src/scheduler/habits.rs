//! Makes operations shy, and lets them take their steps when they are polled.

use super::operations::{Manner, Progress, Socket};
use super::{Connector, Locked};
use crate::layout::Place;
use crate::region::Setting;
use crate::value::Hand;
use crate::wait::{Habit, Operation, Status};

impl Connector {
    /// For a shy operation that is being polled: fires a step for it, if one is enabled. Gives its status if
    /// it has left its port, and `hand` has all that it held.
    #[inline(never)]
    pub(crate) fn attend(
        &self,
        socket: Socket,
        operation: &Operation,
        hand: &mut dyn Hand,
    ) -> Option<Status> {
        let mut locked = self.lock();
        let socket @ Socket { place: Place { region, cell }, .. } = locked.locate(socket)?;
        locked.allow_yielding();
        locked.approach(socket);
        if operation.status() != Status::Waiting {
            return None;
        } else if let Some(status) = locked.stand_in(socket, operation, hand) {
            return Some(status);
        }
        let habit = operation.habit_after_poll();
        locked.behave(socket.place, operation, Habit::Eager);
        locked.regions[region].state.serve_returns(cell);
        locked.follow_up(region);
        locked.review(socket, operation, true);
        locked.turn_shy(socket, operation, habit);
        None
    }
}

impl Locked<'_> {
    /// The short way for an operation that has been woken, and that no finder sees: a new one takes its step.
    fn stand_in(
        &mut self,
        socket: Socket,
        operation: &Operation,
        hand: &mut dyn Hand,
    ) -> Option<Status> {
        let Place { region, cell } = socket.place;
        // Steps that fire apart let others in, who must find the operation whole.
        if !operation.is_woken()
            || self.regions[region].state.is_strict()
            || self.regions[region].state.first(cell).is_some()
            || self.may_yield
            || self.is_tested(socket.place)
        {
            return None;
        }
        operation.unload(hand);
        let Progress::Ended(status @ (Status::Done | Status::Disconnected)) =
            self.operate(socket, hand, Manner::Glance, &mut None)
        else {
            operation.store(hand);
            return None;
        };
        self.approach(socket);
        self.regions[region].state.end(cell, operation.turn(), Status::Waiting);
        Some(status)
    }

    fn is_tested(&self, place: Place) -> bool {
        let layout = &self.layout;
        layout.tested()[layout.purpose(place).part.index()]
    }

    pub(super) fn behave(&mut self, place: Place, operation: &Operation, habit: Habit) {
        let setting = Setting::of(&self.layout, self.layout.purpose(place).part);
        let region = &mut self.regions[place.region];
        if !region.state.behave_alone(place.cell, habit, setting) {
            region.is_disturbed = true;
            region.state.behave(place.cell, operation.turn(), habit, setting);
        }
    }

    /// For an operation whose poll has found no step.
    #[inline(never)]
    pub(super) fn turn_shy(&mut self, socket: Socket, operation: &Operation, habit: Habit) {
        let Place { region, cell } = socket.place;
        self.approach(socket);
        // Where every step needs another operation, shyness would change nothing but the cost. But a
        // later list may have one that does not.
        let may_change = self.layout.regions[region.index()].may_change;
        let listing = self.regions[region].listing().filter(|_| !may_change);
        if operation.status() != Status::Waiting
            || listing.is_some_and(|it| !it.links[cell.index()].has_lone_steps)
        {
            return;
        }
        self.behave(socket.place, operation, habit);
        // It may have been in the way of others, or have had something reserved.
        if self.regions[region].state.waiting + self.regions[region].state.observers > 1 {
            self.follow_up(region);
        }
    }
}

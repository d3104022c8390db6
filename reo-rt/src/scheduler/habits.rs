//! Makes operations shy, and lets them take their steps when they are polled.

use super::operations::Socket;
use super::{Connector, Locked};
use crate::layout::Place;
use crate::region::Setting;
use crate::wait::{Habit, Operation, Status};

impl Connector {
    /// For a shy operation that is being polled: fires a step for it, if one is enabled.
    #[inline(never)]
    pub(crate) fn attend(&self, socket: Socket, operation: &Operation) {
        let (mut locked, Place { region, cell }) = (self.lock(), socket.place);
        locked.may_yield = self.layout.has_parallel_functions;
        locked.approach(socket);
        if operation.status() != Status::Waiting {
            return;
        }
        let habit = operation.habit_after_poll();
        locked.behave(socket.place, operation, Habit::Eager);
        locked.regions[region].state.serve_returns(cell);
        locked.follow_up(region);
        locked.review(socket, operation, true);
        locked.turn_shy(socket, operation, habit);
        locked.reward(region);
    }
}

impl Locked<'_> {
    pub(super) fn behave(&mut self, place: Place, operation: &Operation, habit: Habit) {
        let layout = &self.connector.layout;
        let is_tested = layout.tested()[layout.purpose(place).part.index()];
        let region = &mut self.regions[place.region];
        let is_sociable =
            region.listing().is_none_or(|it| it.links[place.cell.index()].is_sociable);
        region.is_disturbed = true;
        region.state.behave(
            place.cell,
            operation.turn(),
            habit,
            Setting { is_sociable, is_tested },
        );
    }

    /// For an operation whose poll has found no step.
    #[inline(never)]
    pub(super) fn turn_shy(&mut self, socket: Socket, operation: &Operation, habit: Habit) {
        let Place { region, cell } = socket.place;
        self.approach(socket);
        let listing = self.regions[region].listing();
        // Where every step needs another operation, shyness would change nothing but the cost.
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

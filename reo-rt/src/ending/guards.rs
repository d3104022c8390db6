//! What the may-fire analysis makes of an automaton's guards.
//!
//! An automaton is *whole* while no loss has touched any of its steps, and its guards then count as passable.
//! Otherwise those of its present state are run, for as long as no step that could change its cells is
//! known to be possible.

use std::collections::{HashSet, VecDeque};

use reo_automata::net::{Buffer, Condition, End, Guard, Kind, Net, PartId, Row};
use reo_automata::plan::Command;
use reo_automata::search::Choice;

use super::facts::Fact;
use super::future::{Closed, Future, Given, Premise};
use crate::region::Body;

/// An outcome that no row asks for.
const NO_ROW: Option<u32> = Some(u32::MAX);

/// The port from which all values at an input come in the same step, if there is one.
fn sole_source(net: &Net, mut end: End) -> Option<PartId> {
    for _ in 0..net.part_count() {
        let part = net.peer(end).part;
        match net.kind(part) {
            Kind::Input => return Some(part),
            Kind::Buffer(_) | Kind::Table(_) => return None,
            _ => end = (net.part(part).inputs == 1).then_some(End { part, index: 0 })?,
        }
    }
    None
}

impl Future<'_, '_> {
    /// The outcome of a row's test; `None` if its guard counts as passable.
    pub(super) fn row_outcome(
        &mut self,
        commands: &[Command],
        choice: Choice,
        guard: Guard,
    ) -> Option<u32> {
        let (part, row) = (choice.part, self.net.row(choice.part, choice.alternative)?);
        if self.claim == (part, Fact::Whole) {
            return if self.sees_new_values(commands) { None } else { NO_ROW };
        } else if self.relies_on((part, Fact::Whole)) {
            return None;
        }
        match self.claim.1 {
            Fact::Regains(_) => return self.regained_outcome(commands, part, row, guard),
            Fact::Recurs(_) | Fact::Whole => return NO_ROW,
            _ if row.from != self.reading(part).level => return None,
            _ => self.notes.grounds.push((part, Fact::Front)),
        }
        if row.guard.is_some_and(|it| it.has_memory)
            && self.relies_on((part, self.movement(part, row)))
        {
            return None;
        }
        // Its own `closed` and time may yet hold. Those of earlier rows need not.
        let ended = self.foresee(part, row.closed, Some(choice.alternative));
        let outcome = self.present_outcome(commands, part, guard);
        self.foresee(part, 0, None);
        self.set_ended(part, ended);
        outcome
    }

    /// Whether each `variable()` that a test looks at can still be written. It could be read in any case.
    fn sees_new_values(&mut self, commands: &[Command]) -> bool {
        commands.iter().all(|command| match *command {
            Command::Front(buffer) if self.net.kind(buffer) == Kind::Buffer(Buffer::Variable) => {
                self.relies_on((buffer, Fact::Recurs(Condition::HasValue)))
            }
            _ => true,
        })
    }

    /// The fact that would put the cells out of reach. While a send is first at a port, nothing else can come
    /// in by an input that only this port feeds.
    fn movement(&self, part: PartId, row: &Row) -> Fact {
        match self.claim {
            (own, fact @ Fact::Moves(_)) if own == part => fact,
            (port, Fact::Carries) if self.notes.is_first_offer => {
                let mut inputs = (0..u64::BITS).filter(|input| row.inputs >> input & 1 == 1);
                Fact::Moves(
                    inputs.find(|&index| sole_source(self.net, End { part, index }) == Some(port)),
                )
            }
            _ => Fact::Moves(None),
        }
    }

    fn body(&mut self, part: PartId) -> &mut Body {
        let place = self.scene.layout.place(part).expect("an automaton has a cell");
        &mut self.scene.regions[place.region].state.cells[place.cell.index()].body
    }

    /// Lets a row's `closed` and time hold, and gives the ends that have really ended.
    fn foresee(&mut self, part: PartId, closed: u64, row: Option<u32>) -> u64 {
        let body = self.body(part);
        body.timer().into_iter().for_each(|timer| timer.foreseen = row);
        let Body::Function(_, ended) = body else { return 0 };
        std::mem::replace(ended, *ended | closed)
    }

    fn set_ended(&mut self, part: PartId, mask: u64) {
        if let Body::Function(_, ended) = self.body(part) {
            *ended = mask;
        }
    }

    /// The same for a proof that a step has lost nothing.
    fn regained_outcome(
        &mut self,
        commands: &[Command],
        part: PartId,
        row: &Row,
        guard: Guard,
    ) -> Option<u32> {
        let state = Condition::State(row.from);
        if self.is_true((part, Fact::Regains(state))) || self.takes_any_value(commands) {
            return None;
        } else if let Given::Sure(_) = self.notes.given {
            return NO_ROW;
        }
        // In another state it has been shown to get there, by steps.
        let premise = Premise::of(self.scene, part, state)?;
        self.presume(Some(premise));
        self.nearby_outcome(commands, part, guard).unwrap_or(NO_ROW)
    }

    /// Whether the inputs that a row needs `closed` may yet end. One at which a value waits does so only if
    /// the automaton moves, or if somebody else can still take the value.
    pub(super) fn may_close(&mut self, part: PartId, row: &Row) -> bool {
        let (reading, inputs) = (*self.reading(part), self.net.part(part).inputs);
        if self.notes.closed != Closed::All
            || row.from != reading.level
            || matches!(self.claim.1, Fact::Recurs(_) | Fact::Regains(_) | Fact::Whole)
        {
            return true;
        }
        (0..inputs).filter(|index| (row.closed & !reading.ended) >> index & 1 == 1).all(|index| {
            !self.is_true((part, Fact::Arrives(index)))
                || self.has_neighbour(End { part, index })
                || self.relies_on((part, Fact::Moves(None)))
        })
    }

    /// Whether an open port or a timed automaton is joined to an end, other than through the end's own part.
    fn has_neighbour(&mut self, end: End) -> bool {
        let net = self.net;
        let (mut seen, mut work) = (HashSet::from([end.part]), VecDeque::from([end]));
        while let Some(part) = work.pop_front().map(|end| net.peer(end).part) {
            if !seen.insert(part) {
                continue;
            }
            let is_lively = match net.kind(part) {
                Kind::Input | Kind::Output => {
                    self.relies_on((part, Fact::Holds(Condition::Pending)))
                }
                Kind::Table(table) => net.table(table).rows.iter().any(|row| row.is_timed),
                _ => false,
            };
            if is_lively {
                return true;
            }
            work.extend((0..net.part(part).output_ends().end).map(|index| End { part, index }));
        }
        false
    }
}

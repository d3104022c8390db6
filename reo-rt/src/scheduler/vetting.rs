//! Decides whether a step of a [fussy](crate::region::State::is_fussy) region may fire.
//!
//! Finders know only the first operation at each port. Where its step must not fire, that operation is
//! passed over for a while, and the finder is asked again.

use std::mem::take;

use reo_automata::code::CellId;
use reo_automata::net::{Condition, Kind, Net};
use reo_automata::partition::RegionId;
use reo_automata::search::Choice;

use super::settle::Chosen;
use super::{Locked, Scheduler};
use crate::layout::{Layout, Place};
use crate::region::{Finder, Region, State};
use crate::wait::{Habit, Operation, Status, Veto, claim};

/// How many steps of shy operations are put off, in search of one that fires for them at once.
const MOST_PUT_OFF: usize = 16;

/// What has been passed over since a step last fired.
#[derive(Default)]
pub(super) struct Detours {
    taken: Vec<Detour>,
    /// The ports at which enough futures have been woken.
    hushed: Vec<CellId>,
    /// The steps that shy operations have been woken for, by port and turn.
    put_off: Vec<((CellId, u64), Vec<Choice>)>,
    /// One of those that has to fire after all.
    forced: Option<(CellId, u64)>,
    times_forced: usize,
    /// Whether the finder has been told to [skip](crate::region::Listed::skip) steps.
    is_skipping: bool,
}

struct Detour {
    port: CellId,
    former_horizon: u64,
    /// The port to pass over instead, if this leads to no step.
    otherwise: Option<CellId>,
}

impl Detours {
    fn pass_over(&mut self, state: &mut State, port: CellId, otherwise: Option<CellId>) {
        if let Some(turn) = state.first(port).map(Operation::turn) {
            self.pass_until(state, port, turn + 1, otherwise);
        }
    }

    fn pass_until(
        &mut self,
        state: &mut State,
        port: CellId,
        turn: u64,
        otherwise: Option<CellId>,
    ) {
        let former_horizon = state.set_horizon(port, turn);
        self.taken.push(Detour { port, former_horizon, otherwise });
    }

    pub(super) fn is_empty(&self) -> bool {
        self.taken.is_empty() && self.hushed.is_empty() && !self.is_skipping
    }

    /// For when no step is enabled: seats other operations, if any are left to try.
    #[inline(never)]
    pub(super) fn try_others(&mut self, region: &mut Region) -> bool {
        let mut next = region.state.obstructed();
        while next.is_none()
            && let Some(Detour { port, former_horizon, otherwise }) = self.taken.pop()
        {
            region.state.set_horizon(port, former_horizon);
            (next, region.is_disturbed) = (otherwise, true);
        }
        if let Some(port) = next {
            self.pass_over(&mut region.state, port, None);
            region.is_disturbed = true;
        }
        next.is_some()
    }

    /// Gives every operation its place back.
    #[inline(never)]
    pub(super) fn end(&mut self, region: &mut Region) {
        while let Some(Detour { port, former_horizon, .. }) = self.taken.pop() {
            region.state.set_horizon(port, former_horizon);
            region.is_disturbed = true;
        }
        region.is_disturbed |= !self.hushed.is_empty();
        self.hushed.drain(..).for_each(|port| region.state.hush(port, false));
        if let (true, Finder::Listed(listed)) = (take(&mut self.is_skipping), &mut region.finder) {
            listed.skip_none();
        }
        self.put_off.clear();
        (self.forced, self.times_forced) = (None, 0);
    }
}

/// Whether a `lossy()` or `priority()` that is in both steps prefers the first.
fn is_preferred(net: &Net, first: &[Choice], second: &[Choice]) -> bool {
    let mut lesser = second.iter().filter(|it| it.is_second(net));
    lesser.any(|it| first.iter().any(|own| own.part == it.part && own.alternative < it.alternative))
}

/// Whether a step may disable another that has this transition.
fn competes(net: &Net, step: &[Choice], kept: Choice) -> bool {
    match net.kind(kept.part) {
        Kind::Buffer(_) => step.contains(&kept),
        Kind::Seq | Kind::Table(_) => step.iter().any(|it| it.part == kept.part),
        _ => false,
    }
}

/// How often in a row a step's buffers would let it fire. The region is to hear when that changes.
fn supply(layout: &Layout, region: RegionId, step: &[Choice], state: &mut State) -> u32 {
    let supply = |&Choice { part, alternative }: &Choice| {
        let id = layout.cell(region, part)?;
        let need = layout.net.transition(part, alternative).needs?;
        if layout.purpose(Place { region, cell: id }).far.is_some() {
            state.watch(id);
        }
        let cell = state.refresh(id);
        match (need, layout.net.kind(part)) {
            (_, Kind::Buffer(buffer)) if buffer.keeps() => None,
            (Condition::HasValue, _) => Some(cell.level),
            (Condition::HasRoom, _) => Some(cell.capacity - cell.level),
            _ => None,
        }
    };
    step.iter().filter_map(supply).min().unwrap_or(1)
}

impl Locked<'_> {
    /// Whether a step is to fire now. If so, its arms have been claimed. If not, it will not be found again
    /// and again.
    #[inline(never)]
    pub(super) fn vet(&mut self, id: RegionId, step: &Chosen, detours: &mut Detours) -> bool {
        let Scheduler { layout, regions, .. } = &mut **self;
        let (net, Region { state, finder, is_disturbed, .. }) = (&*layout.net, &mut regions[id]);
        let (ports, choices) = match (step, &*finder) {
            (Chosen::Found(found), _) => (&found.program.code.ports, &found.choices),
            (&Chosen::Listed(id), Finder::Listed(it)) => {
                (&it.listing.step(id).program.code.ports, &it.listing.step(id).choices)
            }
            (Chosen::Listed(_), Finder::Lazy(_)) => unreachable!("the region is listed"),
        };
        *is_disturbed = true;
        let is_rival = |kept| competes(net, choices, kept);
        if !ports.is_empty() && state.trespass(ports, is_rival).is_some() {
            // Every step that needs the same of such a buffer would trespass too, and there may be thousands.
            let is_plain = |it: Choice| {
                matches!(net.kind(it.part), Kind::Buffer(_)) && !layout.joint[it.part.index()]
            };
            let kept = state.trespass(ports, |kept| is_plain(kept) && is_rival(kept));
            let (port, turn) = (ports[0], state.next_hopeful(ports[0]));
            detours.pass_until(state, port, turn, None);
            if let (Some((keeper, kept)), &Chosen::Listed(step), Finder::Listed(listed)) =
                (kept, step, finder)
                && let Some(buffer) = layout.cell(id, kept.part)
            {
                detours.is_skipping |= listed.skip(step, buffer, keeper);
            }
            return false;
        }
        if let &[port] = &ports[..]
            && let Some(turn) =
                state.first(port).filter(|it| it.habit().is_shy()).map(Operation::turn)
            && detours.forced != Some((port, turn))
        {
            let buffer = choices
                .iter()
                .copied()
                .filter(|it| matches!(net.kind(it.part), Kind::Buffer(_)))
                .min();
            let woken = state.woken_before(port, buffer);
            if woken > 0 && woken >= supply(layout, id, choices, state) as usize {
                if layout.tested()[layout.purpose(Place { region: id, cell: port }).part.index()] {
                    // The value of the next may go another way.
                    detours.pass_over(state, port, None);
                } else {
                    state.hush(port, true);
                    detours.hushed.push(port);
                }
                return false;
            }
            state.nudge(port, choices, buffer);
            if state.first(port).is_some_and(|it| it.turn() == turn) {
                let has_room = detours.put_off.len() < MOST_PUT_OFF;
                let may_have_company = state.waiting > 1 && has_room;
                // Past that many, a step is of interest only if it may be preferred to another.
                let is_new = (has_room
                    || choices.iter().any(|it| net.kind(it.part).has_preference()))
                    && !detours.put_off.iter().any(|it| (it.0, &it.1) == ((port, turn), choices));
                detours.put_off.extend(is_new.then(|| ((port, turn), choices.clone())));
                match (step, finder) {
                    _ if !is_new || !may_have_company => detours.pass_over(state, port, None),
                    (&Chosen::Listed(step), Finder::Listed(listed)) => listed.turns.take(step),
                    _ => {}
                }
            }
            return false;
        }
        let is_better = |(_, step): &&(_, Vec<_>)| is_preferred(net, step, choices);
        // Preferences that go round in a circle never block.
        if detours.times_forced < MOST_PUT_OFF
            && let Some(&(better, _)) = detours.put_off.iter().find(is_better)
        {
            let times_forced = detours.times_forced + 1;
            detours.end(&mut regions[id]);
            (detours.forced, detours.times_forced) = (Some(better), times_forced);
            return false;
        }
        let arm = |&port: &CellId| {
            let first = state.first(port).filter(|it| it.habit() == Habit::Arm)?;
            Some(((port, first.turn()), first.arm()))
        };
        match claim(ports.iter().filter_map(arm).collect()) {
            Ok(()) => return true,
            Err(Veto::Twins((one, _), (other, _))) => detours.pass_over(state, one, Some(other)),
            Err(Veto::Stale((port, turn))) => state.end(port, turn, Status::Waiting),
        }
        false
    }
}

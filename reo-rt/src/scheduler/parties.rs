//! What a joiner asks of its connector: to let a party in, and to close. Either may make it move.

use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;

use reo_automata::flatten::MAX_PARTS;
use reo_automata::net::{Fault, Instance, Kind, PartId};
use reo_automata::partition::RegionId;
use reo_automata::party::Fragment;
use reo_automata::shape::PartyId;

use super::apart::Outpost;
use super::{Connector, Locked, Phase, Scheduler, Socket};
use crate::party::{Plan, Roster, Ticket};
use crate::region::Equipment;
use crate::sync::thread;
use crate::value::Cloners;

/// A party that has been wired.
pub(crate) struct Newcomer {
    pub(crate) fragment: Arc<Fragment>,
    pub(crate) equipment: Vec<(PartId, Equipment)>,
    pub(crate) cloners: Cloners,
}

/// Why a party is not let in.
pub(crate) enum Rebuff {
    Closed,
    Disconnected,
    TooLarge,
    Invalid(Fault, Vec<Instance>),
}

impl Connector {
    /// Takes the newcomer's equipment if it lets it in. Otherwise the caller drops that, with no lock held.
    pub(crate) fn join(self: &Arc<Self>, newcomer: &mut Newcomer) -> Result<Ticket, Rebuff> {
        let mut locked = self.lock();
        let ticket = locked.join(newcomer)?;
        self.connect_alarm();
        locked.guarded(Locked::settle);
        // If a `Drop` or waker panics now, the party gets no handles that could close its ports.
        if let Err(panic) = panic::catch_unwind(AssertUnwindSafe(|| drop(locked))) {
            self.lock().dismiss(ticket);
            panic::resume_unwind(panic);
        }
        Ok(ticket)
    }
}

impl Locked<'_> {
    fn roster(&mut self) -> &mut Roster {
        self.roster.as_mut().expect("the connector has parties")
    }

    /// Fires all that callers who are under way have enabled, and leaves no region apart.
    fn come_to_rest(&mut self) {
        if self.connector.is_due() {
            self.fire_due();
        }
        self.recall_all();
        self.guarded(Self::settle);
        self.recall_all();
    }

    /// The same, and waits for callers who have let go of the lock, since a move would void what they know.
    fn prepare_to_move(&mut self) {
        self.movers += 1;
        self.come_to_rest();
        while self.away > 0 {
            self.scheduler = None;
            thread::yield_now();
            self.scheduler = Some(self.connector.scheduler.lock());
            self.come_to_rest();
        }
        self.movers -= 1;
    }

    fn join(
        &mut self,
        Newcomer { fragment, equipment, cloners }: &mut Newcomer,
    ) -> Result<Ticket, Rebuff> {
        match self.roster().vacancy(fragment) {
            Some(_) => self.come_to_rest(),
            None => self.prepare_to_move(),
        }
        if !self.roster().is_open(fragment.party) {
            return Err(Rebuff::Closed);
        } else if self.phase != Phase::Running {
            return Err(Rebuff::Disconnected);
        } else if self.roster().parts_with(fragment) > MAX_PARTS {
            return Err(Rebuff::TooLarge);
        } else if self.roster().vacancy(fragment).is_none() {
            self.roster().cloners.merge(cloners);
            let plan =
                self.plan(Some(fragment)).map_err(|(fault, all)| Rebuff::Invalid(fault, all))?;
            self.move_to(plan);
            self.come_to_rest();
        }
        let seat = self.roster().vacancy(fragment).expect("the plan has a seat for it");
        let mut is_welcome = false;
        self.guarded(|locked| {
            let (mut scene, ending) = locked.scene();
            is_welcome = ending.as_mut().is_none_or(|ending| ending.welcomes(&mut scene, seat));
        });
        if !is_welcome {
            return Err(Rebuff::Disconnected);
        }
        let alarm = &self.connector.alarm;
        let Scheduler {
            layout, regions, roster, open_outputs, is_stale, ending, custodian, ..
        } = &mut **self;
        let roster = roster.as_mut().expect("the connector has parties");
        let ticket = roster.admit(layout, regions, fragment, std::mem::take(equipment), alarm);
        let parts = layout.seating.seats[seat].parts.clone();
        custodian.iter().for_each(|it| it.adopt(layout, regions, parts.clone()));
        let parts = parts.map(PartId);
        *open_outputs +=
            parts.clone().filter(|&part| layout.net.kind(part) == Kind::Output).count();
        if let Some(ending) = ending {
            parts.for_each(|part| ending.notice(part));
            *is_stale = true;
        }
        Ok(ticket)
    }

    /// Closes all ports of a party.
    fn dismiss(&mut self, ticket: Ticket) {
        let (layout, roster) = (self.layout.clone(), self.roster());
        let parts =
            roster.seat(ticket).into_iter().flat_map(|it| layout.seating.seats[it].parts.clone());
        let socket = |part: PartId| {
            let (kind, key) = (layout.net.kind(part), roster.key(&layout, part));
            let place = layout.place(part).filter(|_| kind.is_port())?;
            Some(Socket { place, is_input: kind == Kind::Input, key })
        };
        let sockets: Vec<_> = parts.map(PartId).filter_map(socket).collect();
        sockets.into_iter().for_each(|socket| self.close(socket));
    }

    /// Lets no more parties of a block in, if it is open.
    pub(super) fn close_joiner(&mut self, block: PartyId) {
        if !self.roster().is_open(block) {
            return;
        }
        self.prepare_to_move();
        if self.roster().is_open(block) {
            self.roster().close(block);
            if self.roster().core.has_output(block) {
                self.lose_output();
            }
            self.is_stale = true;
            self.move_in_place();
        }
    }

    /// Gives back the memory of parties that have left, if that is most of it.
    pub(super) fn move_if_sparse(&mut self) {
        if self.away == 0 && self.roster.as_ref().is_some_and(|roster| roster.is_sparse()) {
            self.come_to_rest();
            self.move_in_place();
        }
    }

    /// Moves with those who are present.
    fn move_in_place(&mut self) {
        if self.phase == Phase::Running {
            let Ok(plan) = self.plan(None) else { unreachable!("their wiring has been valid") };
            self.move_to(plan);
            self.guarded(Self::settle);
        }
    }

    fn plan(&mut self, newcomer: Option<&Arc<Fragment>>) -> Result<Plan, (Fault, Vec<Instance>)> {
        let (strategy, outlines) = (self.layout.strategy, self.layout.outlines.clone());
        self.roster().plan(newcomer, strategy, outlines)
    }

    /// The connector must be at rest, and nobody away.
    fn move_to(&mut self, plan: Plan) {
        let alarm = &self.connector.alarm;
        let it = &mut **self;
        it.moves = it.moves.wrapping_add(1);
        // A region takes the outpost of its ports, so that their doors still lead there.
        let mut former: Vec<_> = it.outposts.drain(..).map(Some).collect();
        let mut outposts = vec![None; plan.layout.regions.len()];
        let roster = it.roster.as_mut().expect("the connector has parties");
        let old = Some((&*it.layout, &mut it.regions));
        let (layout, regions) =
            roster.carry_out(plan, old, (alarm, it.moves), |layout, from, to| {
                if let (Some(from), Some(to)) = (it.layout.place(from), layout.place(to))
                    && outposts[to.region.index()].is_none()
                {
                    outposts[to.region.index()] = former[from.region.index()].take();
                }
            });
        it.outposts = outposts.into_iter().map(|it| it.unwrap_or_else(Outpost::new)).collect();
        it.is_stale |= it.ending.take().is_some() || layout.net.may_end_by_itself();
        (it.layout, it.regions, it.lazy, it.waiters) = (layout.into(), regions, None, 0);
        (it.messages, it.unsure, it.unheard) = Default::default();
        if let Some(custodian) = &it.custodian {
            custodian.adopt(&it.layout, &mut it.regions, 0..it.layout.net.part_count() as u32);
        }
        (0..it.outposts.len() as u32).for_each(|id| _ = it.regions.change(RegionId(id)));
    }
}

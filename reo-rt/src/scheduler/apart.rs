//! Regions that run under locks of their own.
//!
//! A region is set apart while it is at rest: nobody waits in it, and neither it nor a neighbour watches
//! a ring between them. So a step there enables none in another region. Whoever is about to wait for
//! a ring first recalls the region at its other end, and then looks again. That is why no wake-up is
//! lost, although a step that fires apart has no fence and looks for no waiter.

use std::any::Any;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use crossbeam_utils::CachePadded;
use reo_automata::code::CellId;
use reo_automata::partition::RegionId;

use super::chores::Chores;
use super::operations::{Manner, Progress, Socket, refusal};
use super::presence::is_inside_any;
use super::{Connector, Locked, Phase};
use crate::layout::Place;
use crate::lock::{Guard, SpinLock};
use crate::region::{Entry, Region, Rights, Shortcut};
use crate::sync::atomic::{AtomicBool, Ordering::Relaxed};
use crate::value::{Carrier, Hand};
use crate::wait::Status;

/// So many operations in a row must need nobody else before their region is set apart. One that is
/// recalled after every few would only be moved to and fro.
const STREAK: u8 = if cfg!(loom) { 1 } else { 3 };
/// The same for a connector's only region, which gains less by being apart.
const LONE_STREAK: u8 = if cfg!(loom) { 1 } else { 16 };

/// Where a region is while it is apart.
#[repr(C)]
pub(crate) struct Outpost {
    /// Whether operations may enter. It is only a hint to those that do not hold the lock.
    is_open: AtomicBool,
    quarters: SpinLock<Quarters>,
}

#[derive(Default)]
#[repr(C)]
struct Quarters {
    /// How often the connector had moved when the region came.
    moves: u32,
    /// Its id, and whether it is the only one.
    id: u32,
    is_alone: bool,
    shortcut: Shortcut,
    region: Option<Box<Region>>,
}

/// A step that is firing with only its region locked.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Busy {
    pub(super) region: RegionId,
    /// Tells it from later steps of that region.
    number: u32,
    pub(super) is_harmless: bool,
}

type Held<'a> = Guard<'a, Quarters>;

/// The lock of a region that is apart, for an operation that could not take the [`Shortcut`].
pub(crate) struct Threshold<'a>(Option<Held<'a>>);

/// What a handle keeps of its port, to take the [`Shortcut`] at once.
pub(crate) struct Door {
    outpost: Arc<CachePadded<Outpost>>,
    /// How often the connector had moved, and the port's cell then. A move keeps the outpost if it can.
    address: AtomicU64,
}

impl Clone for Door {
    fn clone(&self) -> Self {
        Self { outpost: self.outpost.clone(), address: self.address.load(Relaxed).into() }
    }
}

impl Outpost {
    pub(super) fn new() -> Arc<CachePadded<Self>> {
        let quarters = SpinLock::new(Quarters::default());
        Arc::new(Self { is_open: AtomicBool::new(false), quarters }.into())
    }
}

impl Door {
    /// Its cell, unless the connector has moved since it learnt that.
    #[inline(always)]
    fn port(&self, quarters: &Quarters) -> Option<CellId> {
        let address = self.address.load(Relaxed);
        ((address >> 32) as u32 == quarters.moves).then_some(CellId(address as u32))
    }

    /// Does an operation by the shortcut if it can, with as many values as `carrier` has and the ring
    /// allows. Otherwise it tells how far it has got.
    #[inline(always)]
    pub(crate) fn hurry<const IS_INPUT: bool>(
        &self,
        carrier: &mut impl Carrier,
    ) -> Result<(), Threshold<'_>> {
        if !self.outpost.is_open.load(Relaxed) || is_inside_any() {
            return Err(Threshold(None));
        }
        let mut held = self.outpost.quarters.lock();
        let Some(port) = self.port(&held) else { return Err(Threshold(None)) };
        let Quarters { shortcut, region, .. } = &mut *held;
        let is_done = (shortcut.serves(port) || shortcut.turn_to(port, region))
            && if IS_INPUT { shortcut.send(carrier) } else { shortcut.receive(carrier) };
        if is_done { Ok(()) } else { Err(Threshold(Some(held))) }
    }

    /// Goes on with such an operation if its region is apart, and gives `None` if it takes the scheduler.
    #[inline(always)]
    pub(crate) fn enter(
        &self,
        Threshold(held): Threshold<'_>,
        connector: &Connector,
        carrier: &mut impl Carrier,
        manner: Manner,
    ) -> Option<Progress> {
        let held = held?;
        let port = self.port(&held)?;
        if !held.shortcut.serves(port) {
            let is_open = self.outpost.is_open.load(Relaxed);
            is_open.then(|| connector.enter_apart((&self.outpost, held), port, carrier, manner))?
        } else if !held.shortcut.is_final() {
            None
        } else if let Manner::Linger(_) = manner {
            Some(Progress::Lingers(held.shortcut.capacity))
        } else {
            refusal(held.region.as_ref()?, port, Entry::Blocked, manner)
        }
    }

    /// One that never opens.
    #[cfg(feature = "remote")]
    pub(crate) fn shut() -> Self {
        Self { outpost: Outpost::new(), address: 0.into() }
    }
}

impl Connector {
    /// How many values the queue of a port holds, and how many places it was given. Its region stays where it is.
    pub(crate) fn measure(&self, socket: Socket) -> Option<(usize, u32)> {
        loop {
            let mut locked = self.lock();
            if self.is_due() {
                locked.fire_due();
            }
            let (place, layout) = (locked.locate(socket)?.place, &locked.layout);
            let buffer =
                layout.cell(place.region, layout.net.queue_at(layout.purpose(place).part)?)?;
            let measure = |region: &mut Region| {
                let cell = region.state.refresh(buffer);
                (cell.level as usize, cell.places)
            };
            if let Some(region) = locked.regions.home(place.region) {
                return Some(measure(region));
            }
            let (outpost, moves) = (locked.outposts[place.region.index()].clone(), locked.moves);
            drop(locked);
            let mut held = outpost.quarters.lock();
            if let Quarters { shortcut, region: Some(region), moves: own, .. } = &mut *held
                && *own == moves
            {
                let (len, places) = measure(region);
                return Some((shortcut.len(buffer).unwrap_or(len), places));
            }
        }
    }

    #[inline(never)]
    fn enter_apart(
        &self,
        (outpost, mut held): (&Outpost, Held<'_>),
        port: CellId,
        carrier: &mut impl Carrier,
        manner: Manner,
    ) -> Option<Progress> {
        if self.is_due() {
            return None;
        }
        let Quarters { shortcut, region, is_alone, .. } = &mut *held;
        let region = region.as_deref_mut()?;
        shortcut.close(region);
        let rights = Rights { epoch: region.epoch, parallel: true, second_choices: *is_alone };
        let (mut is_done, mut is_settled, presence) = (false, true, self.step_in());
        let entry = panic::catch_unwind(AssertUnwindSafe(
            #[inline(always)]
            || loop {
                let entry = region.enter(&self.runner, (port, carrier), rights, |_| false);
                if entry != Entry::Passed {
                    return entry;
                }
                is_done = true;
                is_settled = region.follow(&self.runner, rights) && region.state.watching == 0;
                if !is_settled || !carrier.has_more() {
                    return entry;
                }
            },
        ));
        let closes = presence.end();
        let entry = match entry {
            Ok(entry) => entry,
            Err(payload) => {
                return Some(self.poison((outpost, held), port, carrier, payload, is_done));
            }
        };
        if let Entry::Open(_) | Entry::Blocked = entry {
            region.leave(port, carrier);
        }
        let progress = if !is_settled {
            return Some(self.hand_over(outpost, held));
        } else if is_done {
            // Nobody would look at the time there.
            if self.alarm.get().is_none() {
                shortcut.open(region, port);
            }
            Some(Progress::Ended(Status::Done))
        } else {
            refusal(region, port, entry, manner)
        };
        if region.state.has_chores() {
            finish(held);
        } else {
            drop(held);
        }
        // Dropping the `Option` would be a call each time.
        if let Some(closes) = closes {
            drop(closes);
        }
        progress
    }

    /// Ends an operation whose step has left work for the scheduler. No other may enter before that is done.
    #[inline(never)]
    fn hand_over(&self, outpost: &Outpost, held: Held<'_>) -> Progress {
        outpost.is_open.store(false, Relaxed);
        let (region, moves) = (RegionId(held.id), held.moves);
        drop(held);
        let mut locked = self.lock();
        // Whoever has moved the connector has done that work first.
        if locked.moves == moves {
            locked.allow_yielding();
            while locked.yields_to(region) {}
            locked.recall(region);
            locked.guarded(Locked::settle);
        }
        Progress::Ended(Status::Done)
    }

    #[cold]
    fn poison(
        &self,
        (outpost, mut held): (&Outpost, Held<'_>),
        port: CellId,
        hand: &mut dyn Hand,
        payload: Box<dyn Any + Send>,
        is_done: bool,
    ) -> Progress {
        outpost.is_open.store(false, Relaxed);
        held.region.iter_mut().for_each(|region| region.is_broken = true);
        let region = RegionId(held.id);
        drop(held);
        let mut locked = self.lock();
        locked.poison(payload);
        locked.regions[region].leave(port, hand);
        Progress::Ended(if is_done { Status::Done } else { Status::Disconnected })
    }
}

#[inline(never)]
fn finish(mut held: Held<'_>) {
    let mut chores = Chores::default();
    held.region.iter_mut().for_each(|region| chores.collect(&mut region.state));
    drop(held);
    chores.run();
}

impl Locked<'_> {
    pub(crate) fn door(&self, place: Place) -> Door {
        let door = Door { outpost: self.outposts[place.region.index()].clone(), address: 0.into() };
        self.update(&door, place);
        door
    }

    /// Tells a door where its port is now. One whose port has got another outpost stays shut.
    #[inline]
    pub(super) fn update(&self, door: &Door, Place { region, cell }: Place) {
        let address = u64::from(self.moves) << 32 | u64::from(cell.0);
        if door.address.load(Relaxed) != address
            && Arc::ptr_eq(&door.outpost, &self.outposts[region.index()])
        {
            door.address.store(address, Relaxed);
        }
    }

    /// Notes that an operation has needed nobody else, and sets its region apart if that will pay.
    #[inline(always)]
    pub(super) fn reward(&mut self, id: RegionId) {
        let streak = if self.outposts.len() > 1 { STREAK } else { LONE_STREAK };
        if let Some(region) = self.regions.home(id).as_mut().filter(|it| it.is_at_rest()) {
            region.streak = region.streak.saturating_add(1);
            if region.streak >= streak {
                self.open_apart(id);
            }
        }
    }

    #[inline(never)]
    fn open_apart(&mut self, id: RegionId) {
        if self.phase == Phase::Running && self.tracers.is_empty() && !self.is_stale {
            self.regions[id].epoch = self.epoch();
            let quarters = self.set_apart(id);
            let outpost = &self.outposts[id.index()];
            let mut held = outpost.quarters.lock();
            *held = quarters;
            outpost.is_open.store(true, Relaxed);
        }
    }

    fn set_apart(&mut self, id: RegionId) -> Quarters {
        self.release(id);
        let (moves, is_alone, region) =
            (self.moves, self.outposts.len() == 1, self.regions.home(id).take());
        Quarters { moves, id: id.0, is_alone, shortcut: Shortcut::default(), region }
    }

    /// Fires a step with only its region locked. Anything may have changed when this returns. Tells whether it is
    /// still for the caller to assess the step: whoever else has recalled the region has assumed the worst.
    pub(super) fn fire_apart(
        &mut self,
        id: RegionId,
        is_harmless: bool,
        fire: impl FnOnce(&mut Region),
    ) -> bool {
        let outpost = self.outposts[id.index()].clone();
        let mut held = outpost.quarters.lock();
        *held = self.set_apart(id);
        self.steps_apart = self.steps_apart.wrapping_add(1);
        let own = Busy { region: id, number: self.steps_apart, is_harmless };
        self.busy.push(own);
        let result = self.step_away(move || {
            let region = held.region.as_mut().expect("it has just been set apart");
            let result = panic::catch_unwind(AssertUnwindSafe(|| fire(region)));
            region.is_broken = result.is_err();
            result
        });
        let is_first = self.busy.extract_if(.., |it| *it == own).count() > 0;
        self.recall(id);
        result.unwrap_or_else(|payload| panic::resume_unwind(payload));
        is_first
    }

    /// Makes sure that a region is not apart. The connector is poisoned if that was broken.
    #[inline]
    pub(crate) fn recall(&mut self, id: RegionId) {
        if self.regions.home(id).is_none() {
            self.bring_home(id);
        }
    }

    #[inline(never)]
    fn bring_home(&mut self, id: RegionId) {
        let outpost = &self.outposts[id.index()];
        outpost.is_open.store(false, Relaxed);
        let Quarters { mut shortcut, region, .. } = std::mem::take(&mut *outpost.quarters.lock());
        let mut region = region.expect("the region is apart");
        shortcut.close(&mut region);
        region.streak = 0;
        let is_broken = region.is_broken;
        *self.regions.home(id) = Some(region);
        if let Some(at) = self.busy.iter().position(|it| it.region == id) {
            self.is_stale |= !self.busy.remove(at).is_harmless;
        }
        self.regions.schedule(id);
        self.spread(id);
        if is_broken {
            self.stop(Phase::Poisoned);
        }
    }

    /// If a region is running a function, waits for that without holding up the others, and says so.
    /// Then anything may have changed.
    #[inline]
    pub(super) fn yields_to(&mut self, id: RegionId) -> bool {
        if !self.may_yield || self.regions.home(id).is_some() {
            return false;
        }
        let outpost = &self.outposts[id.index()];
        outpost.is_open.store(false, Relaxed);
        let is_running = outpost.quarters.try_lock().is_none();
        if is_running {
            let outpost = outpost.clone();
            self.step_away(|| drop(outpost.quarters.lock()));
        }
        is_running
    }

    /// Makes sure that no region is apart, and that all changes have been heard of. That takes time only
    /// for the regions that have been used.
    pub(crate) fn recall_all(&mut self) {
        self.may_yield = false;
        while let Some(id) = self.unheard.pop() {
            self.recall(id);
            self.hear(id);
            self.regions[id].is_unheard = false;
        }
    }
}

//! What a port asks of its connector: to start, withdraw and cancel operations, and to close.

use std::any::Any;
use std::panic::{self, AssertUnwindSafe};

use reo_automata::code::CellId;
use reo_automata::partition::RegionId;

use super::settle::Chosen;
use super::{Connector, Door, Locked, Phase};
use crate::layout::{Place, StepId};
use crate::party::Key;
use crate::region::{Entry, Region, Rights};
use crate::value::{Hand, Slot};
use crate::wait::{Arm, Habit, Operation, Status};

/// Where a port meets its connector.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Socket {
    pub(crate) place: Place,
    pub(crate) is_input: bool,
    /// If the connector has parties. Then `place` holds only until it moves: see [`Locked::locate`].
    pub(crate) key: Option<Key>,
}

/// What an operation is to do if it cannot complete at once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Manner {
    /// Be refused.
    Try,
    /// The same, but nobody relies on the refusal, so the word of a ring is enough. It tells whether
    /// lingering could help.
    Glance,
    /// Come back soon if only rings stand in its way, and else wait.
    Linger(Habit),
    Wait(Habit),
}

/// It fits in a register. One that is copied through memory stalls the processor for longer than a
/// step takes.
#[derive(Clone, Copy)]
pub(crate) enum Progress {
    /// With `Waiting` it has been refused.
    Ended(Status),
    /// It has not arrived. The smallest of its rings has so many places.
    Lingers(u32),
    Waits,
}

/// What becomes of an operation that has found no step, unless it has to arrive.
#[inline]
pub(super) fn refusal(
    region: &Region,
    port: CellId,
    entry: Entry,
    manner: Manner,
) -> Option<Progress> {
    let is_alive = || !region.state.cells[port.index()].is_doubtful;
    let refused = Progress::Ended(Status::Waiting);
    match (entry, manner) {
        (Entry::Blocked, Manner::Try) if is_alive() && region.is_exact => Some(refused),
        (Entry::Blocked | Entry::Behind, Manner::Glance) if is_alive() => {
            Some(region.lingering(port).map_or(refused, Progress::Lingers))
        }
        (Entry::Blocked | Entry::Behind, Manner::Linger(_)) => {
            region.lingering(port).map(Progress::Lingers)
        }
        _ => None,
    }
}

/// An operation at a port whose party has been freed.
fn failed(hand: &mut dyn Hand) -> Operation {
    let operation = Operation::new(0);
    operation.store(hand);
    operation.end(Status::Disconnected);
    operation
}

impl Connector {
    /// Starts a send of what `hand` gives, or a receive, under the scheduler's lock. If it waits, it is
    /// left in `waiting`.
    #[inline(never)]
    pub(crate) fn schedule(
        &self,
        (socket, door): (&Socket, &Door),
        hand: &mut dyn Hand,
        manner: Manner,
        waiting: &mut Option<Operation>,
    ) -> Progress {
        let mut locked = self.lock();
        let Some(socket) = locked.locate(*socket) else {
            return Progress::Ended(Status::Disconnected);
        };
        if socket.key.is_some() {
            locked.update(door, socket.place);
        }
        let progress = locked.operate(socket, hand, manner, waiting);
        if !locked.chores.is_empty() && waiting.is_some() {
            self.unlock_or_withdraw(locked, socket, hand, waiting);
        }
        progress
    }

    /// Takes the operation back if a `Drop` or waker panics as the lock is released.
    #[inline(never)]
    fn unlock_or_withdraw(
        &self,
        locked: Locked<'_>,
        socket: Socket,
        hand: &mut dyn Hand,
        waiting: &mut Option<Operation>,
    ) {
        let Err(panic) = panic::catch_unwind(AssertUnwindSafe(|| drop(locked))) else { return };
        match waiting.take() {
            Some(send) if socket.is_input => _ = self.collect(socket, send, hand),
            receive => receive.into_iter().for_each(|it| self.cancel(socket, it)),
        }
        panic::resume_unwind(panic);
    }

    /// Takes an operation back, whether it has ended or not. `hand` gets the value that it has not sent,
    /// or has received.
    #[inline]
    pub(crate) fn collect(
        &self,
        socket: Socket,
        operation: Operation,
        hand: &mut dyn Hand,
    ) -> Status {
        if operation.status() == Status::Done {
            return unload(socket, operation, hand);
        }
        self.lock().collect(socket, operation, hand)
    }

    /// Passes a value that was received, and is not wanted, to the port's next receive.
    pub(crate) fn give_back(&self, socket: Socket, value: &mut Slot) {
        let receive = Operation::new(0);
        receive.store(value);
        receive.end(Status::Done);
        self.cancel(socket, receive);
    }

    /// Takes back an operation whose result nobody wants. A value that it has received goes to the
    /// port's next receive.
    #[inline(never)]
    pub(crate) fn cancel(&self, socket: Socket, operation: Operation) {
        let mut locked = self.lock();
        if locked.withdraw(socket, &operation) == Status::Done
            && let Some(Socket { place: Place { region, cell }, is_input: false, .. }) =
                locked.locate(socket)
        {
            locked.regions.change(region).give_back(cell, operation);
            locked.follow_up(region);
        } else {
            let mut unsent = Slot::empty();
            operation.unload(&mut unsent);
            drop(locked);
            operation.recycle();
        }
    }
}

/// The status of an operation that its port has let go of.
#[inline]
fn unload(socket: Socket, operation: Operation, hand: &mut dyn Hand) -> Status {
    let status = operation.status();
    if socket.is_input != (status == Status::Done) {
        operation.unload(hand);
    }
    operation.recycle();
    status
}

impl Locked<'_> {
    /// Where a port is now; `None` if its party has been freed, and so the port is closed.
    #[inline(always)]
    pub(crate) fn locate(&self, socket: Socket) -> Option<Socket> {
        let (Some(key), Some(roster)) = (socket.key, &self.roster) else { return Some(socket) };
        Some(Socket { place: self.layout.place(roster.part(&self.layout, key)?)?, ..socket })
    }

    /// Fires all that a change in a region has enabled.
    #[inline(never)]
    pub(super) fn follow_up(&mut self, region: RegionId) {
        if self.phase != Phase::Running {
            self.spread(region);
        }
        self.guarded(|locked| {
            locked.run(region, false);
            locked.settle();
        });
    }

    /// The same, where nothing is enabled in the region itself.
    #[inline(never)]
    fn announce(&mut self, region: RegionId) {
        self.spread(region);
        self.guarded(Self::settle);
    }

    /// Recalls the region of a port, and works out what earlier closes have left open.
    #[inline(always)]
    pub(super) fn approach(&mut self, socket: Socket) {
        if self.regions.home(socket.place.region).is_none()
            || self.is_stale
            || self.connector.is_due()
        {
            self.prepare(socket);
        }
    }

    #[inline(never)]
    fn prepare(&mut self, Socket { place, .. }: Socket) {
        if self.connector.is_due() {
            self.fire_due();
        }
        while self.yields_to(place.region) {}
        self.recall(place.region);
        // Whoever was there last may have left steps to fire.
        if self.is_stale || !self.regions[place.region].is_idle() {
            self.may_yield = false;
            self.guarded(Self::settle);
        }
    }

    #[inline(never)]
    pub(super) fn operate(
        &mut self,
        socket: Socket,
        hand: &mut dyn Hand,
        manner: Manner,
        waiting: &mut Option<Operation>,
    ) -> Progress {
        let (connector, Place { region: id, cell: port }) = (self.connector, socket.place);
        self.is_used = true;
        self.allow_yielding();
        self.approach(socket);
        let (scheduler, chores) = self.split();
        let rights = scheduler.rights();
        let (region, runner) = (scheduler.release(id), &connector.runner);
        let may_wait = |may_linger: bool| match manner {
            Manner::Try | Manner::Glance => false,
            Manner::Linger(_) => !may_linger,
            Manner::Wait(_) => true,
        };
        let (mut entry, mut is_settled) = (Entry::Unknown, true);
        let result = panic::catch_unwind(AssertUnwindSafe(
            #[inline(always)]
            || {
                let is_fussy = region.state.is_fussy();
                if is_fussy && (region.state.is_strict() || region.state.first(port).is_some()) {
                    return;
                }
                let second_choices = rights.second_choices && !is_fussy;
                entry = region.enter(
                    runner,
                    (port, hand),
                    Rights { second_choices, ..rights },
                    may_wait,
                );
                is_settled = entry != Entry::Passed
                    || !region.state.is_fussy() && region.follow(runner, rights);
            },
        ));
        chores.collect(&mut region.state);
        let has_news =
            !region.state.new_watches.is_empty() || entry == Entry::Passed && region.watched > 0;
        let operation = match (result, entry) {
            (Err(panic), _) => return self.fail(socket, hand, entry, panic),
            (_, Entry::Open(step)) => return self.pass(socket, hand, step),
            (_, Entry::Passed) => {
                if !is_settled {
                    self.follow_up(id);
                } else if has_news {
                    self.announce(id);
                }
                self.reward(id);
                return Progress::Ended(Status::Done);
            }
            _ if let Some(it) = refusal(region, port, entry, manner) => {
                if entry == Entry::Blocked {
                    region.leave(port, hand);
                }
                return it;
            }
            // It has seen that it enables no step, and watches the rings that could change that.
            (_, Entry::Blocked | Entry::Behind) if may_wait(false) => {
                region.streak = 0;
                let operation = match entry {
                    Entry::Blocked => region.state.arrive_first(port),
                    _ => region.state.arrive(port, hand),
                };
                if has_news {
                    self.announce(id);
                }
                self.review(socket, &operation, true);
                operation
            }
            _ => {
                if entry == Entry::Blocked {
                    region.leave(port, hand);
                }
                self.post(socket, hand, None)
            }
        };
        if operation.status() != Status::Waiting {
            Progress::Ended(unload(socket, operation, hand))
        } else if may_wait(false) {
            if let Manner::Linger(habit) | Manner::Wait(habit) = manner
                && habit.is_shy()
            {
                self.turn_shy(socket, &operation, habit);
            }
            *waiting = Some(operation);
            Progress::Waits
        } else {
            self.guarded(Self::settle_fully);
            Progress::Ended(self.collect(socket, operation, hand))
        }
    }

    /// Fires a step for an operation that has not arrived, where the region may not do that by itself.
    #[inline(never)]
    fn pass(&mut self, socket: Socket, hand: &mut dyn Hand, step: StepId) -> Progress {
        let Place { region, cell } = socket.place;
        let fire = || self.fire(region, &Chosen::Listed(step), Some((cell, hand)));
        if let Err(panic) = panic::catch_unwind(AssertUnwindSafe(fire)) {
            return self.fail(socket, hand, Entry::Open(step), panic);
        }
        self.follow_up(region);
        self.reward(region);
        Progress::Ended(Status::Done)
    }

    /// Ends such an operation after a panic.
    #[cold]
    fn fail(
        &mut self,
        Socket { place, .. }: Socket,
        hand: &mut dyn Hand,
        entry: Entry,
        panic: Box<dyn Any + Send>,
    ) -> Progress {
        self.poison(panic);
        self.regions[place.region].leave(place.cell, hand);
        Progress::Ended(if entry == Entry::Passed { Status::Done } else { Status::Disconnected })
    }

    /// Lets an operation arrive, perhaps as an `arm` of a `select!`, and fires what it can.
    #[inline(never)]
    pub(crate) fn post(
        &mut self,
        socket: Socket,
        hand: &mut dyn Hand,
        arm: Option<Arm>,
    ) -> Operation {
        let Some(socket) = self.locate(socket) else { return failed(hand) };
        let Place { region: id, cell } = socket.place;
        self.is_used = true;
        self.approach(socket);
        let region = &mut self.regions[id];
        (region.streak, region.is_disturbed) = (0, true);
        let operation = region.state.arrive(cell, hand);
        if let Some(arm) = arm.filter(|_| operation.status() == Status::Waiting) {
            operation.set_arm(arm);
            self.behave(socket.place, &operation, Habit::Arm);
        }
        self.follow_up(id);
        self.review(socket, &operation, true);
        operation
    }

    /// Posts an operation that only waits for the port to disconnect.
    pub(crate) fn observe(&mut self, socket: Socket) -> Operation {
        let Some(socket) = self.locate(socket) else { return failed(&mut Slot::empty()) };
        self.approach(socket);
        let operation = self.regions[socket.place.region].state.observe(socket.place.cell);
        self.hear(socket.place.region);
        self.review(socket, &operation, false);
        operation
    }

    /// Whether an operation would fail. That is worked out only when somebody waits at the port.
    pub(crate) fn is_disconnected(&mut self, socket: Socket) -> bool {
        if self.busy.iter().any(|it| !it.is_harmless) {
            self.guarded(Self::settle_fully);
        }
        let Some(Socket { place, .. }) = self.locate(socket) else { return true };
        let observer = self.observe(socket);
        self.withdraw(socket, &observer) == Status::Disconnected
            && !self.regions[place.region].state.has_returns(place.cell)
    }

    /// Fails an operation that waits in vain.
    #[inline]
    pub(super) fn review(&mut self, socket: Socket, operation: &Operation, has_value: bool) {
        if self.ending.is_some() && operation.status() == Status::Waiting {
            self.question(socket.place, has_value.then_some(operation.turn()));
        }
    }

    #[inline(never)]
    fn question(&mut self, place @ Place { region, cell }: Place, turn: Option<u64>) {
        let port = self.layout.purpose(place).part;
        let is_sure = |it: &Self| it.ending.as_ref().is_some_and(|it| it.vouches_for(port));
        if !is_sure(self) {
            self.ending.iter_mut().for_each(|ending| ending.ask(port, turn));
            self.guarded(Self::settle);
        }
        if is_sure(self)
            && let Some(region) = self.regions.home(region)
        {
            region.state.cells[cell.index()].is_doubtful = false;
        }
    }

    /// Takes an operation off its port, if it still waits, and tells how far it had got.
    pub(crate) fn withdraw(&mut self, socket: Socket, operation: &Operation) -> Status {
        let Some(socket) = self.locate(socket) else { return operation.status() };
        let Place { region, cell } = socket.place;
        self.may_yield = false;
        self.approach(socket);
        if operation.status() == Status::Waiting {
            self.regions[region].is_disturbed = true;
            self.regions[region].state.end(cell, operation.turn(), Status::Waiting);
            operation.end(Status::Waiting).into_iter().for_each(|it| self.chores.release(it));
            self.regions[region].state.serve_returns(cell);
            // The next send may pass a guard that this one did not.
            self.follow_up(region);
        }
        operation.status()
    }

    /// See [`Connector::collect`].
    #[inline(never)]
    pub(crate) fn collect(
        &mut self,
        socket: Socket,
        operation: Operation,
        hand: &mut dyn Hand,
    ) -> Status {
        if !self.busy.is_empty() {
            self.guarded(Self::settle_fully);
        }
        let Some(socket) = self.locate(socket) else { return unload(socket, operation, hand) };
        let Place { region, cell } = socket.place;
        // A receive that failed may be in time for a value that was given back since.
        let is_in_time = self.withdraw(socket, &operation) == Status::Disconnected
            && self.regions[region].state.has_returns(cell);
        let operation =
            if is_in_time { self.regions[region].state.arrive(cell, hand) } else { operation };
        unload(socket, operation, hand)
    }

    /// Closes a port, if it is open.
    pub(crate) fn close(&mut self, socket: Socket) {
        let Some(Socket { place, is_input, key }) = self.locate(socket) else { return };
        if self.connector.is_due() {
            self.fire_due();
        }
        // Callers that are under way may have steps left to fire, and those come before this close.
        let was_stale = self.is_stale;
        self.recall_all();
        if !was_stale && self.is_used {
            self.guarded(Self::settle);
            self.recall_all();
        }
        let state = &mut self.regions[place.region].state;
        if state.cells[place.cell.index()].is_closed {
            return;
        }
        let was_fussy = state.is_fussy();
        state.close(place.cell, is_input);
        if was_fussy {
            // What was reserved for one of its operations is free again.
            self.regions.change(place.region);
        }
        if !is_input {
            self.lose_output();
        }
        self.is_stale = true;
        self.hear(place.region);
        // Most ports close when a program is done with them. If nobody could tell, what follows is
        // worked out only for the next operation.
        let has_automata = !self.layout.net.tables().is_empty();
        if self.waiters > 0 || has_automata || key.is_some() || !is_input && self.is_used {
            self.guarded(Self::settle);
        }
        self.move_if_sparse();
    }

    pub(super) fn lose_output(&mut self) {
        self.open_outputs -= 1;
        if self.open_outputs == 0 {
            self.stop(Phase::Abandoned);
        }
    }
}

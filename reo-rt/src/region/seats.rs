//! Changes which operation is the first at a port, for those that do not simply wait their turn.
//!
//! A step for a *shy* operation alone does not fire: the operation is woken, and takes the step when it is
//! polled. A region in which any is seated, or an arm of a `select!` waits, is *fussy*: the scheduler vets
//! each of its steps.

use reo_automata::code::CellId;
use reo_automata::search::Choice;

use super::crowd::{Bench, Fuss, Setting};
use super::state::{Port, State};
use crate::wait::{Habit, Operation};

impl State {
    #[inline(always)]
    pub(crate) fn is_fussy(&self) -> bool {
        self.fussy > 0
    }

    /// Whether even an operation's own step, or one that it shares with others, has to be vetted.
    #[inline(always)]
    pub(crate) fn is_strict(&self) -> bool {
        self.strict > 0
    }

    fn set_fuss(&mut self, id: CellId, fuss: Fuss) {
        let former = std::mem::replace(&mut self.port(id).crowd().fuss, fuss);
        self.fussy = self.fussy + u32::from(fuss != Fuss::None) - u32::from(former != Fuss::None);
        self.strict =
            self.strict + u32::from(fuss == Fuss::Strict) - u32::from(former == Fuss::Strict);
    }

    pub(crate) fn first(&mut self, id: CellId) -> Option<&Operation> {
        self.port(id).first.as_ref()
    }

    fn count(&mut self, bench: Bench) -> &mut u32 {
        if bench == Bench::Eager { &mut self.waiting } else { &mut self.observers }
    }

    pub(super) fn sit_out(&mut self, id: CellId, bench: Bench, operation: Operation) {
        *self.count(bench) += 1;
        self.port(id).crowd().add(bench, operation);
    }

    /// Takes an operation off its port, with its value. It must be followed by [`reseat`](Self::reseat).
    pub(super) fn lift(&mut self, id: CellId, turn: u64) -> Option<Operation> {
        if let Some(first) = self.port(id).first.take_if(|first| first.turn() == turn) {
            first.store(&mut self.values[id.slot()]);
            self.waiting -= 1;
            return Some(first);
        }
        let (bench, operation) = self.port(id).crowd.as_mut()?.remove(turn)?;
        *self.count(bench) -= 1;
        Some(operation)
    }

    /// Forgets what was kept for an operation that leaves, or whose habit is about to change.
    pub(super) fn release(&mut self, id: CellId, operation: &Operation) {
        let Some(crowd) = &mut self.port(id).crowd else { return };
        crowd.woken_futures.retain(|&(turn, _)| turn != operation.turn());
        crowd.reserved.take_if(|(turn, _)| *turn == operation.turn());
    }

    /// Seats the operation whose turn it is.
    #[inline(never)]
    pub(super) fn reseat(&mut self, id: CellId) {
        if self.port(id).crowd.is_some() {
            let turn = self.first(id).map(Operation::turn);
            if let Some(first) = turn.and_then(|turn| self.lift(id, turn)) {
                self.sit_out(id, Bench::of(&first), first);
            }
            let crowd = self.port(id).crowd();
            let (fuss, next) = (crowd.due_fuss(), crowd.next_from(crowd.horizon));
            let is_notable =
                fuss != Fuss::None && crowd.setting.is_tested || crowd.reserved.is_some();
            if is_notable && !std::mem::replace(&mut crowd.is_noted, true) {
                self.noted.push(id);
            }
            self.set_fuss(id, fuss);
            if let Some(next) = next.and_then(|turn| self.lift(id, turn)) {
                next.unload(&mut self.values[id.slot()]);
                self.port(id).first = Some(next);
                self.waiting += 1;
            }
        }
        self.change(id).level = self.first(id).is_some().into();
    }

    /// Gives another habit to an eager operation that is alone at its port, and tells whether it is.
    #[inline]
    pub(crate) fn behave_alone(&mut self, id: CellId, habit: Habit, setting: Setting) -> bool {
        let port = self.port(id);
        let (Some(first), crowd) = (&port.first, port.crowd.get_or_insert_default()) else {
            return false;
        };
        let is_alone = crowd.is_idle() && habit != Habit::Eager && !setting.is_tested;
        if is_alone {
            first.set_habit(habit);
            crowd.setting = setting;
            self.set_fuss(
                id,
                if matches!(habit, Habit::Arm | Habit::Owed) { Fuss::Strict } else { Fuss::Shy },
            );
        }
        is_alone
    }

    /// Gives an operation that waits another habit. It counts as not woken.
    pub(crate) fn behave(&mut self, id: CellId, turn: u64, habit: Habit, setting: Setting) {
        let Some(operation) = self.lift(id, turn) else { return };
        // One that is being polled keeps what is reserved for it.
        let reserved = self.port(id).crowd().reserved.take_if(|_| habit == Habit::Eager);
        self.release(id, &operation);
        let crowd = self.port(id).crowd();
        (crowd.setting, crowd.reserved) = (setting, crowd.reserved.take().or(reserved));
        operation.set_habit(habit);
        self.sit_out(id, Bench::of(&operation), operation);
        self.reseat(id);
    }

    /// Wakes the first operation at a port, unless that has been done, for a step that uses this `buffer`.
    /// One that is owed its turn gets the step's transitions reserved.
    pub(crate) fn nudge(&mut self, id: CellId, step: &[Choice], buffer: Option<Choice>) {
        let operation = self.first(id).expect("an operation waits").clone();
        let crowd = self.port(id).crowd();
        if operation.habit() == Habit::Owed && crowd.reserved.is_none() {
            crowd.reserved = Some((operation.turn(), step.to_vec()));
        } else if operation.habit() == Habit::Future && !operation.is_woken() {
            crowd.woken_futures.push((operation.turn(), buffer));
        }
        self.rouse(&operation);
        self.reseat(id);
    }

    /// Wakes a shy operation that is on no bench, unless that has been done.
    pub(super) fn rouse(&mut self, operation: &Operation) {
        operation.nudge().into_iter().for_each(|waiter| self.wake_later(waiter));
    }

    /// If the first operation at a port is a future that has not been woken: how many others have been, for
    /// steps that use this buffer.
    pub(crate) fn woken_before(&mut self, id: CellId, buffer: Option<Choice>) -> usize {
        let is_asleep =
            self.first(id).is_some_and(|it| it.habit() == Habit::Future && !it.is_woken());
        let woken = self.port(id).crowd().woken_futures.iter();
        woken.filter(|&&(_, own)| is_asleep && own == buffer).count()
    }

    /// Passes over the futures that have not been woken, or ends that.
    pub(crate) fn hush(&mut self, id: CellId, is_hushed: bool) {
        self.port(id).crowd().is_hushed = is_hushed;
        self.reseat(id);
    }

    /// Passes over the operations before this turn, and gives the turn that held until now.
    pub(crate) fn set_horizon(&mut self, id: CellId, turn: u64) -> u64 {
        let former = std::mem::replace(&mut self.port(id).crowd().horizon, turn);
        self.reseat(id);
        former
    }

    /// Forgets the ports that no longer need looking at, and gives the others.
    #[inline]
    fn noted(&mut self) -> Vec<CellId> {
        if self.noted.is_empty() {
            return Vec::new();
        }
        let mut noted = std::mem::take(&mut self.noted);
        noted.retain(|&id| {
            let crowd = self.port(id).crowd();
            crowd.is_noted =
                crowd.reserved.is_some() || crowd.fuss != Fuss::None && crowd.setting.is_tested;
            crowd.is_noted
        });
        self.noted.clone_from(&noted);
        noted
    }

    /// If a step for these ports would take what is kept for another operation: the port of that, and what it is.
    pub(crate) fn trespass(
        &mut self,
        ports: &[CellId],
        is_rival: impl Fn(Choice) -> bool,
    ) -> Option<(CellId, Choice)> {
        self.noted().into_iter().find_map(|id| {
            let own = self.first(id).map(Operation::turn).filter(|_| ports.contains(&id));
            let (turn, kept) = self.port(id).crowd().reserved.as_ref()?;
            kept.iter().find(|&&it| own != Some(*turn) && is_rival(it)).map(|&it| (id, it))
        })
    }

    /// The turn of the next operation at a port that may fare better than the first, which has trespassed.
    pub(crate) fn next_hopeful(&mut self, id: CellId) -> u64 {
        let first = self.first(id).expect("an operation waits").turn();
        match self.port(id).crowd() {
            crowd if crowd.setting.is_tested => first + 1,
            crowd => {
                crowd.reserved.as_ref().map(|it| it.0).filter(|&it| it > first).unwrap_or(u64::MAX)
            }
        }
    }

    /// A port at which a guard may hold up one send, and let another pass that need not wait its turn: one
    /// behind a shy send, or another arm of the same `select!`.
    pub(crate) fn obstructed(&mut self) -> Option<CellId> {
        self.noted().into_iter().find(|&id| {
            let Port { first: Some(first), crowd: Some(crowd), .. } = self.port(id) else {
                return false;
            };
            let next = crowd.next_from(first.turn()).and_then(|turn| crowd.get(turn));
            next.filter(|_| crowd.setting.is_tested).is_some_and(|next| {
                let are_arms = [first.habit(), next.habit()] == [Habit::Arm; 2];
                first.habit().is_shy() || are_arms && first.arm().is_twin_of(&next.arm())
            })
        })
    }
}

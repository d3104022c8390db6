//! The operations at a port that are not its first, and which of them is seated next.

use std::collections::{BTreeMap, VecDeque};

use reo_automata::net::PartId;
use reo_automata::search::Choice;

use crate::layout::Layout;
use crate::wait::{Habit, Operation};

/// Where an operation waits while another is the first.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Bench {
    /// Steps fire for these.
    Eager,
    Futures,
    Streams,
    /// Those of the last two that have been woken, and not polled since.
    Woken,
    /// These wait only for the port to disconnect.
    Observers,
}

const BENCHES: [Bench; 5] =
    [Bench::Eager, Bench::Futures, Bench::Streams, Bench::Woken, Bench::Observers];

/// What shy operations have to know of their port.
#[derive(Clone, Copy, Default)]
pub(crate) struct Setting {
    /// Some step may have to fire for them at once, so they take part even when they have been woken.
    pub(crate) is_sociable: bool,
    /// A guard looks at their values, so a step may be enabled for one and not for another.
    pub(crate) is_tested: bool,
}

impl Setting {
    pub(crate) fn of(layout: &Layout, port: PartId) -> Self {
        Self { is_sociable: layout.is_sociable(port), is_tested: layout.tested()[port.index()] }
    }
}

/// Which steps have to be vetted on account of a port.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Fuss {
    #[default]
    None,
    /// Those for a shy operation alone, and second choices.
    Shy,
    /// All: an arm waits there, or a future that is owed its turn.
    Strict,
}

/// What a port seldom needs. Keys are turns.
#[derive(Default)]
pub(super) struct Crowd {
    benches: [BTreeMap<u64, Operation>; BENCHES.len()],
    len: usize,
    /// Receives that were cancelled after their step, and still hold their values.
    pub(super) returns: VecDeque<Operation>,
    pub(super) setting: Setting,
    /// How many on the eager bench are arms, or are owed a turn.
    particular: u32,
    /// The futures that have been woken, each with a buffer of its step; and whether that is enough for now.
    pub(super) woken_futures: Vec<(u64, Option<Choice>)>,
    pub(super) is_hushed: bool,
    /// Earlier turns are passed over for now.
    pub(super) horizon: u64,
    /// The transitions that are kept for the operation with this turn.
    pub(super) reserved: Option<(u64, Vec<Choice>)>,
    /// How the region counts the port, and whether it has it among those to look at.
    pub(super) fuss: Fuss,
    pub(super) is_noted: bool,
}

impl Bench {
    pub(super) fn of(operation: &Operation) -> Self {
        match operation.habit() {
            Habit::Eager | Habit::Arm | Habit::Owed => Self::Eager,
            _ if operation.is_woken() => Self::Woken,
            Habit::Future => Self::Futures,
            Habit::Stream => Self::Streams,
        }
    }
}

impl Crowd {
    fn bench(&self, bench: Bench) -> &BTreeMap<u64, Operation> {
        &self.benches[bench as usize]
    }

    /// Whether the port can do without it, until another operation waits.
    #[inline]
    pub(super) fn is_idle(&self) -> bool {
        self.len == 0 && self.fuss == Fuss::None && self.reserved.is_none()
    }

    /// How many are on the eager bench, and how many on the others.
    pub(super) fn counts(&self) -> (u32, u32) {
        let eager = self.bench(Bench::Eager).len();
        (eager as u32, (self.len - eager) as u32)
    }

    pub(super) fn add(&mut self, bench: Bench, operation: Operation) {
        self.len += 1;
        self.particular += u32::from(bench == Bench::Eager && operation.habit() != Habit::Eager);
        self.benches[bench as usize].insert(operation.turn(), operation);
    }

    pub(super) fn remove(&mut self, turn: u64) -> Option<(Bench, Operation)> {
        let remove = |bench| {
            let all = Some(&mut self.benches[bench as usize]).filter(|all| !all.is_empty())?;
            Some((bench, all.remove(&turn)?))
        };
        let (bench, operation) = BENCHES.into_iter().find_map(remove)?;
        self.len -= 1;
        self.particular -= u32::from(bench == Bench::Eager && operation.habit() != Habit::Eager);
        Some((bench, operation))
    }

    pub(super) fn get(&self, turn: u64) -> Option<&Operation> {
        self.benches.iter().find_map(|bench| bench.get(&turn))
    }

    /// The turns of those that wait for a step, or of all.
    pub(super) fn turns(&self, with_observers: bool) -> impl Iterator<Item = u64> {
        let benches =
            BENCHES.into_iter().filter(move |&it| with_observers || it != Bench::Observers);
        benches.flat_map(|bench| self.bench(bench).keys().copied())
    }

    /// The benches of the shy operations that steps are to be looked for.
    fn shy_benches(&self, is_hushed: bool) -> impl Iterator<Item = &BTreeMap<u64, Operation>> {
        let shown = [
            (Bench::Futures, !is_hushed),
            (Bench::Streams, true),
            (Bench::Woken, self.setting.is_sociable),
        ];
        shown.into_iter().filter(|&(_, is_shown)| is_shown).map(|(bench, _)| self.bench(bench))
    }

    /// The turn of the operation to seat, from this one on.
    pub(super) fn next_from(&self, turn: u64) -> Option<u64> {
        let benches = self.shy_benches(self.is_hushed).chain([self.bench(Bench::Eager)]);
        let benches = benches.filter(|bench| !bench.is_empty());
        benches.filter_map(|bench| Some(*bench.range(turn..).next()?.0)).min()
    }

    /// What those on the benches call for.
    pub(super) fn due_fuss(&self) -> Fuss {
        if self.particular > 0 || self.reserved.is_some() {
            Fuss::Strict
        } else if self.shy_benches(false).any(|bench| !bench.is_empty()) {
            Fuss::Shy
        } else {
            Fuss::None
        }
    }
}

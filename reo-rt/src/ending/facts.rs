//! Facts about what may yet happen, and which of them rest on which.

use std::num::NonZeroU32;

use reo_automata::code::CellId;
use reo_automata::net::{Condition, Kind, Net, PartId};

/// Something that is, or may become, true of one part.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Fact {
    /// The part satisfies the condition. For a port this means that it is open, and for a gate that its
    /// arrow is there.
    Holds(Condition),
    /// Whatever the state, a step can make the buffer satisfy the condition, or take any value from
    /// the port; or the part can go round all states that it can come back from. So no step makes this
    /// false, unless it takes an automaton out of such a round.
    Recurs(Condition),
    /// A step can make the part satisfy the condition, from the state that is given. This is
    /// forgotten after each question.
    Regains(Condition),
    /// A step uses the port or gate.
    Fires,
    /// A step takes the value of each send that waits at the port.
    Carries,
    /// A step reads the buffer.
    Read,
    /// A step writes the buffer.
    Written,
    /// The buffer's first value, or the automaton's cells, are as they are now.
    Front,
    /// If the part had a value to give, a step would take it.
    Leaves,
    /// If the automaton were willing, a value would pass this end of it.
    Arrives(u32),
    /// Guards aside, the automaton can take each of its steps again and again.
    Whole,
    /// A step changes the automaton and leaves it a way back; if an input is given, without using that.
    Moves(Option<u32>),
}

/// What is known of a step that has just fired.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Harm {
    /// It is harmless until the epoch ends.
    Never,
    /// So it is whenever it leaves a value in this queue of its region.
    NotWhileStocked(CellId),
    NotNow,
    Perhaps,
}

/// A fact, and whose it is.
pub(super) type Claim = (PartId, Fact);

/// What is known of a claim.
#[derive(Clone, Default)]
pub(super) struct Record {
    /// A step shows it, and everything that this step rests on still stands.
    pub(super) is_shown: bool,
    /// It can never be true again.
    pub(super) is_refuted: bool,
    /// The last pass of a proof that came to it.
    pub(super) pass: u64,
    /// How often it has been withdrawn.
    version: u32,
    /// The claims that rest on it, each with its version at the time.
    dependents: Vec<(Claim, u32)>,
}

/// That of a claim which nobody has come to.
static BLANK: Record =
    Record { is_shown: false, is_refuted: false, pass: 0, version: 0, dependents: Vec::new() };

pub(super) struct Facts {
    /// For each part, how many records it has, and where they begin once it needs any. Most never do.
    runs: Vec<(u32, Option<NonZeroU32>)>,
    records: Vec<Record>,
    work: Vec<Claim>,
    /// The claims that were withdrawn, and that somebody wants to know about.
    pub(super) doubts: Vec<Claim>,
}

impl Facts {
    pub(super) fn new(net: &Net) -> Self {
        let count = |part| match net.kind(part) {
            Kind::Input | Kind::Output => 4,
            Kind::Detachable => 6 + 4 * 2,
            Kind::Gate(_) => 4,
            Kind::Buffer(_) => 10,
            Kind::Seq => 6 + 4 * net.part(part).inputs,
            Kind::Table(table) => {
                6 + 4 * net.table(table).states.max(net.part(part).output_ends().end)
            }
            _ => 0,
        };
        let runs = net.parts().map(|part| (count(part), None)).collect();
        Self { runs, records: vec![Record::default()], work: Vec::new(), doubts: Vec::new() }
    }

    fn place(&self, (part, fact): Claim) -> Option<usize> {
        let first = self.runs[part.index()].1?;
        let offset = match fact {
            Fact::Holds(Condition::Pending | Condition::HasValue) => 0,
            Fact::Fires | Fact::Leaves | Fact::Whole => 1,
            Fact::Carries | Fact::Holds(Condition::HasRoom) | Fact::Moves(None) => 2,
            Fact::Read | Fact::Recurs(Condition::Pending) => 3,
            Fact::Written => 4,
            Fact::Front => 5,
            Fact::Recurs(Condition::HasValue) => 6,
            Fact::Recurs(Condition::HasRoom) => 7,
            Fact::Regains(Condition::Pending | Condition::HasValue) => 8,
            Fact::Regains(Condition::HasRoom) => 9,
            Fact::Recurs(Condition::State(_)) => 0,
            Fact::Holds(Condition::State(state)) => 6 + 4 * state,
            Fact::Arrives(end) => 7 + 4 * end,
            Fact::Regains(Condition::State(state)) => 8 + 4 * state,
            Fact::Moves(Some(input)) => 9 + 4 * input,
        };
        Some((first.get() + offset) as usize)
    }

    pub(super) fn get(&self, claim: Claim) -> &Record {
        self.place(claim).map_or(&BLANK, |place| &self.records[place])
    }

    pub(super) fn get_mut(&mut self, claim: Claim) -> &mut Record {
        if let (count, first @ None) = &mut self.runs[claim.0.index()] {
            *first = NonZeroU32::new(self.records.len() as u32);
            self.records.resize_with(self.records.len() + *count as usize, Record::default);
        }
        let place = self.place(claim).expect("the part has its records");
        &mut self.records[place]
    }

    pub(super) fn is_relied_on(&self, claim: Claim) -> bool {
        !self.get(claim).dependents.is_empty()
    }

    /// Notes that `claim` stands only as long as `ground` does.
    pub(super) fn rest(&mut self, claim: Claim, ground: Claim) {
        let entry = (claim, self.get(claim).version);
        let mut dependents = std::mem::take(&mut self.get_mut(ground).dependents);
        if dependents.len() == dependents.capacity() {
            dependents.retain(|&(claim, version)| self.get(claim).version == version);
            dependents.sort_unstable_by_key(|&(claim, _)| self.place(claim));
            dependents.dedup();
            dependents.reserve(dependents.len());
        }
        dependents.push(entry);
        self.get_mut(ground).dependents = dependents;
    }

    /// Withdraws a claim, and all that rest on it. They may be shown anew in some other way.
    pub(super) fn withdraw(&mut self, claim: Claim) {
        if self.place(claim).is_none() {
            return;
        }
        self.retract(claim);
        while let Some(ground) = self.work.pop() {
            while let Some((claim, version)) = self.get_mut(ground).dependents.pop() {
                if self.get(claim).version == version {
                    self.retract(claim);
                }
            }
        }
    }

    fn retract(&mut self, claim: Claim) {
        let record = self.get_mut(claim);
        record.is_shown = false;
        record.version = record.version.wrapping_add(1);
        self.work.push(claim);
        match claim.1 {
            Fact::Fires | Fact::Carries | Fact::Leaves | Fact::Arrives(_) => {
                self.doubts.push(claim)
            }
            Fact::Recurs(Condition::Pending) => self.doubts.push((claim.0, Fact::Carries)),
            _ => {}
        }
    }
}

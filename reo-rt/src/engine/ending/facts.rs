//! Facts about what may yet happen, and which of them rest on which.

use reo_automata::net::{Condition, Kind, Net, PartId};

/// Something that is, or may become, true of one part.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Fact {
    /// The part satisfies the condition. For a port this means that it is open.
    Holds(Condition),
    /// A step uses the port.
    Fires,
    /// A step takes the value of each send that waits at the port.
    Carries,
    /// A step reads the buffer.
    Read,
    /// A step writes the buffer.
    Written,
    /// The buffer's first value is the one that it is now.
    Front,
    /// If the part had a value to give, a step would take it.
    Leaves,
    /// If the automaton were willing, a value would arrive at this input.
    Arrives(u32),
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

pub(super) struct Facts {
    /// Where each part's records begin.
    firsts: Vec<u32>,
    records: Vec<Record>,
    work: Vec<Claim>,
    /// The claims that were withdrawn and that nothing rests on: somebody wants to know about them.
    pub(super) doubts: Vec<Claim>,
}

impl Facts {
    pub(super) fn new(net: &Net) -> Self {
        let mut total = 0;
        let firsts = net.parts().map(|part| {
            let count = match net.kind(part) {
                Kind::Input | Kind::Output | Kind::Detachable => 3,
                Kind::Buffer(_) => 6,
                Kind::Seq => 2 * net.part(part).inputs,
                Kind::Table(table) => 2 * net.table(table).states.max(net.part(part).inputs),
                _ => 0,
            };
            total += count;
            total - count
        });
        let firsts = firsts.collect();
        Self {
            firsts,
            records: vec![Record::default(); total as usize],
            work: Vec::new(),
            doubts: Vec::new(),
        }
    }

    fn place(&self, (part, fact): Claim) -> usize {
        let offset = match fact {
            Fact::Holds(Condition::Pending | Condition::HasValue) => 0,
            Fact::Fires | Fact::Leaves => 1,
            Fact::Carries | Fact::Holds(Condition::HasRoom) => 2,
            Fact::Read => 3,
            Fact::Written => 4,
            Fact::Front => 5,
            Fact::Holds(Condition::State(state)) => 2 * state,
            Fact::Arrives(input) => 2 * input + 1,
        };
        (self.firsts[part.index()] + offset) as usize
    }

    pub(super) fn get(&self, claim: Claim) -> &Record {
        &self.records[self.place(claim)]
    }

    pub(super) fn get_mut(&mut self, claim: Claim) -> &mut Record {
        let place = self.place(claim);
        &mut self.records[place]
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
        match claim.1 {
            Fact::Fires | Fact::Carries | Fact::Leaves | Fact::Arrives(_) => {
                self.doubts.push(claim)
            }
            _ => self.work.push(claim),
        }
    }
}

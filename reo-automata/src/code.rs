//! Gives each value of a plan a place, which makes it code that a region can run.
//!
//! A region has a *cell* for each of its parts that has a state, and a *slot* for one value with each
//! cell: that of a port holds the value of its first operation, and that of a buffer its first value.
//! Further slots hold the values that exist only within a step.

use std::hash::{Hash, Hasher};
use std::mem::discriminant;

use crate::Digest;
use crate::net::{InstanceId, Net, PartId, Role};
use crate::plan::{Command, Register};
use crate::shape::SiteId;

/// Names a cell of a region.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CellId(pub u32);

impl CellId {
    /// The cell's place in tables that have an entry for every cell of its region.
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }

    /// The slot that goes with it.
    #[inline]
    pub fn slot(self) -> SlotId {
        SlotId(self.0)
    }
}

/// Names a slot of a region.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SlotId(pub u32);

/// A use of a part's function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Invocation {
    /// Whose function it is.
    pub cell: CellId,
    /// The transition, or the test.
    pub entry: u32,
    /// Where its arguments and its results begin among the operands, and where they end.
    bounds: [u32; 3],
}

/// One thing to do. Values go from the first operand to the second.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// Makes sure that a buffer's first value is in its slot.
    Load(CellId),
    /// Takes a buffer's first value.
    Pop(CellId, SlotId),
    /// Makes a `()`.
    Unit(SlotId),
    /// Clones a value.
    Copy(SlotId, SlotId),
    /// Runs a function.
    Call(Invocation),
    /// Runs a guard's test, which ends its code.
    Test(Invocation),
    /// Moves a value.
    Move(SlotId, SlotId),
    /// Puts a value at the back of a buffer.
    Push(SlotId, CellId),
    /// Drops a value.
    Discard(SlotId),
    /// Puts a part in a state.
    Enter(u32, CellId),
}

impl Op {
    /// The buffer or function that it uses.
    pub fn cell(self) -> Option<CellId> {
        match self {
            Self::Load(cell) | Self::Pop(cell, _) | Self::Push(_, cell) => Some(cell),
            Self::Call(invocation) | Self::Test(invocation) => Some(invocation.cell),
            _ => None,
        }
    }
}

/// The code of one step, or of one test.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Code {
    /// What to do, in order.
    pub ops: Vec<Op>,
    /// The ports whose first operations complete after that.
    pub ports: Vec<CellId>,
    /// How many slots it uses, with those of the cells.
    pub slots: u32,
    operands: Vec<SlotId>,
}

/// Writes code, reusing its memory from one plan to the next.
#[derive(Debug, Default)]
pub struct Coder {
    /// For each register, its slot.
    places: Vec<SlotId>,
    /// For each register, the slot of the port that receives it, where it goes at once.
    receivers: Vec<Option<SlotId>>,
}

impl Coder {
    /// Makes `code` do a plan in a region of so many `cells`. With a `test`, it is the plan for that test
    /// of that part.
    pub fn write(
        &mut self,
        code: &mut Code,
        commands: &[Command],
        test: Option<(PartId, u32)>,
        cells: u32,
        cell: impl Fn(PartId) -> CellId,
    ) {
        let Self { places, receivers } = self;
        places.clear();
        receivers.clear();
        for &command in commands {
            if let Command::Deliver(port, register) = command {
                receivers.resize(receivers.len().max(register.0 as usize + 1), None);
                receivers[register.0 as usize] = Some(cell(port).slot());
            }
        }
        code.ops.clear();
        code.ports.clear();
        code.operands.clear();
        code.slots = cells;
        let mut first_argument = 0;
        let fresh = |code: &mut Code, places: &mut Vec<SlotId>| {
            let slot = receivers.get(places.len()).copied().flatten().unwrap_or_else(|| {
                code.slots += 1;
                SlotId(code.slots - 1)
            });
            places.push(slot);
            slot
        };
        for &command in commands {
            let place = |register: Register| places[register.0 as usize];
            let op = match command {
                Command::Offered(port) => {
                    places.push(cell(port).slot());
                    continue;
                }
                Command::Argument(register) => {
                    code.operands.push(place(register));
                    continue;
                }
                Command::Accept(port) => {
                    code.ports.push(cell(port));
                    continue;
                }
                Command::Deliver(port, register) => {
                    code.ports.push(cell(port));
                    if place(register) == cell(port).slot() {
                        continue;
                    }
                    Op::Move(place(register), cell(port).slot())
                }
                Command::Front(buffer) => {
                    places.push(cell(buffer).slot());
                    Op::Load(cell(buffer))
                }
                Command::Pop(buffer) => Op::Pop(cell(buffer), fresh(code, places)),
                Command::Unit => Op::Unit(fresh(code, places)),
                Command::Copy(register) => Op::Copy(place(register), fresh(code, places)),
                Command::Call(choice, results) => {
                    let first_result = code.operands.len() as u32;
                    for _ in 0..results {
                        let slot = fresh(code, places);
                        code.operands.push(slot);
                    }
                    let bounds = [first_argument, first_result, first_result + results];
                    first_argument = first_result + results;
                    let (cell, entry) = (cell(choice.part), choice.alternative);
                    Op::Call(Invocation { cell, entry, bounds })
                }
                Command::Push(buffer, register) => Op::Push(place(register), cell(buffer)),
                Command::Discard(register) => Op::Discard(place(register)),
                Command::Enter(part, state) => Op::Enter(state, cell(part)),
            };
            code.ops.push(op);
        }
        if let Some((part, entry)) = test {
            let end = code.operands.len() as u32;
            let bounds = [first_argument, end, end];
            code.ops.push(Op::Test(Invocation { cell: cell(part), entry, bounds }));
        }
    }
}

impl Code {
    /// The slots of a function's arguments.
    #[inline]
    pub fn arguments(&self, Invocation { bounds, .. }: Invocation) -> &[SlotId] {
        &self.operands[bounds[0] as usize..bounds[1] as usize]
    }

    /// The slots for its results.
    #[inline]
    pub fn results(&self, Invocation { bounds, .. }: Invocation) -> &[SlotId] {
        &self.operands[bounds[1] as usize..bounds[2] as usize]
    }

    /// What the code looks like to one use of a definition. `part` tells whose a cell is.
    pub fn outline(&self, net: &Net, of: InstanceId, part: impl Fn(CellId) -> PartId) -> Outline {
        let stroke = |(at, &op): (usize, &Op)| {
            let origin = op.cell().map(|cell| net.origin(part(cell)));
            let site = match origin.filter(|origin| origin.instance == of).map(|it| it.role) {
                Some(Role::Site(site)) => Some(site),
                _ => None,
            };
            let made = match op {
                Op::Pop(_, slot) => &[slot],
                Op::Call(call) => self.results(call),
                _ => &[],
            };
            let used = match self.ops.get(at + 1) {
                Some(&Op::Push(slot, _)) => &[slot],
                Some(&Op::Call(call)) => self.arguments(call),
                _ => &[],
            };
            Stroke { op, site, feeds_next: made.len() == 1 && made == used }
        };
        Outline(self.ops.iter().enumerate().map(stroke).collect())
    }
}

/// All that the macro's typed code for a step relies on. The body of a loop gives the same one in each
/// round, at any size.
pub struct Outline(pub Vec<Stroke>);

/// One [`Op`] of an [`Outline`].
pub struct Stroke {
    /// Only its kind counts.
    pub op: Op,
    /// Where its part is written, if that is in the definition itself.
    pub site: Option<SiteId>,
    /// Whether it makes one value, which is all that the next one uses.
    pub feeds_next: bool,
}

impl Outline {
    /// No routine is written for more ops: it would cost more to build than it saves.
    pub const MOST_OPS: usize = 8;

    /// Equal in the macro and at run time.
    pub fn digest(&self) -> u64 {
        let mut digest = Digest::default();
        for Stroke { op, site, feeds_next } in &self.0 {
            (discriminant(op), site, feeds_next).hash(&mut digest);
        }
        digest.finish()
    }
}

//! The code of a step or test, with all that it takes to run it.

use reo_automata::code::{CellId, Code, Coder, Op, Outline, SlotId};
use reo_automata::net::{Buffer, InstanceId, Kind, PartId};
use reo_automata::partition::RegionId;
use reo_automata::plan::Command;
use reo_automata::search::Choice;

use super::{Layout, Place, Purpose, Spread, is_function, is_parallel};

/// For each use of a definition that has routines, in order: the digests of their outlines.
pub(crate) type Outlines = Vec<(InstanceId, &'static [u64])>;

/// Typed code that the macro has written, and what it is to work on.
#[derive(Debug)]
pub(crate) struct Routine {
    /// A place in [`Outlines`].
    pub(crate) definition: u32,
    pub(crate) number: u32,
    /// For the ops that it leaves to the run time.
    pub(crate) code: Code,
    pub(crate) operands: [Operands; Outline::MOST_OPS],
}

/// The cell of an op, and the slots of its first argument and result, as far as it has any.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Operands {
    pub(crate) cell: CellId,
    pub(crate) from: SlotId,
    pub(crate) to: SlotId,
}

impl Operands {
    fn of(op: Option<&Op>, code: &Code) -> Self {
        let (from, to) = match op {
            Some(Op::Pop(_, to)) => (None, Some(to)),
            Some(Op::Push(from, _) | Op::Discard(from)) => (Some(from), None),
            Some(&(Op::Call(call) | Op::Test(call))) => {
                (code.arguments(call).first(), code.results(call).first())
            }
            _ => (None, None),
        };
        let [from, to] = [from, to].map(|slot| slot.copied().unwrap_or(SlotId(u32::MAX)));
        Self { cell: op.and_then(|op| op.cell()).unwrap_or(CellId(u32::MAX)), from, to }
    }
}

#[derive(Debug, Default)]
pub(crate) struct Program {
    pub(crate) code: Code,
    /// Does what the ops of `code` say, but faster.
    pub(crate) routine: Option<Box<Routine>>,
    /// The same for a broadcast that is too wide for a routine.
    pub(crate) spread: Option<Box<Spread>>,
    /// The filters and the like that drop their values in this step.
    pub(crate) drops: Vec<CellId>,
    /// The rings that it writes even when they are full. Only the scheduler can then make room.
    pub(crate) overwrites: Vec<CellId>,
    /// It runs a function that excludes those of other regions.
    pub(crate) is_serial: bool,
    /// It runs a function that must not hold up those of other regions.
    pub(crate) is_parallel: bool,
}

impl Program {
    /// With a `test`, the commands are for that test of that part.
    pub(crate) fn new(
        layout: &Layout,
        region: RegionId,
        commands: &[Command],
        test: Option<(PartId, u32)>,
    ) -> Self {
        let mut program = Self::default();
        program.rewrite(&mut Coder::default(), layout, region, commands, test);
        program
    }

    /// The same, in the memory of an earlier one.
    pub(crate) fn rewrite(
        &mut self,
        coder: &mut Coder,
        layout: &Layout,
        region: RegionId,
        commands: &[Command],
        test: Option<(PartId, u32)>,
    ) {
        let (net, cells) = (&*layout.net, layout.regions[region.index()].cells.len() as u32);
        let cell = |part| layout.cell(region, part).expect("a step stays in its region");
        coder.write(&mut self.code, commands, test, cells, cell);
        let part = |cell| layout.purpose(Place { region, cell }).part;
        let pushes = self.code.ops.iter().filter(|op| matches!(op, Op::Push(..)));
        self.overwrites.clear();
        self.overwrites.extend(pushes.filter_map(|op| op.cell()).filter(|&cell| {
            let Purpose { part, far } = layout.purpose(Place { region, cell });
            far.is_some() && net.kind(part) == Kind::Buffer(Buffer::Overwrite)
        }));
        let calls = |parallel: bool| {
            let functions = self.code.ops.iter().filter(|op| matches!(op, Op::Call(_)));
            let mut functions = functions.filter_map(|op| op.cell().map(part));
            test.is_none()
                && functions.any(|it| is_function(net.kind(it)) && is_parallel(net, it) == parallel)
        };
        (self.is_serial, self.is_parallel) = (
            layout.needs_serial_lock && calls(false),
            layout.has_parallel_functions && calls(true),
        );
    }

    /// Notes which parts of its step drop their values.
    pub(crate) fn note_drops(&mut self, layout: &Layout, region: RegionId, choices: &[Choice]) {
        let drops =
            choices.iter().filter(|it| it.alternative == 1 && layout.net.kind(it.part).sifts());
        self.drops.clear();
        self.drops.extend(drops.filter_map(|it| layout.cell(region, it.part)));
    }

    /// Looks for the macro's code, which pays for a step that is kept.
    pub(super) fn compiled(self, layout: &Layout, region: RegionId) -> Self {
        let (Layout { net, outlines, .. }, code) = (layout, &self.code);
        let part = |cell| layout.purpose(Place { region, cell }).part;
        // A step of several definitions may be known to any of them. Those of a wide step are alike.
        let owners = code.ops.iter().filter_map(|op| Some(net.origin(part(op.cell()?)).instance));
        let routine = owners.take(4).find_map(|instance| {
            let definition = outlines.binary_search_by_key(&instance, |&(it, _)| it).ok()?;
            let digest = code.outline(net, instance, part).digest();
            let number = outlines[definition].1.iter().position(|&known| known == digest)?;
            let operands = std::array::from_fn(|at| Operands::of(code.ops.get(at), code));
            let (definition, number) = (definition as u32, number as u32);
            Some(Box::new(Routine { definition, number, code: code.clone(), operands }))
        });
        Self { routine, spread: Spread::find(code).map(Box::new), ..self }
    }
}

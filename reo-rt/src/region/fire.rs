//! Runs the code of steps and tests: by the macro's routine if there is one, and else op by op.

use std::panic::{self, AssertUnwindSafe};

use crossbeam_utils::CachePadded;
use reo_automata::code::{CellId, Code, Op};

use super::routine::Firing;
use super::state::{Body, State};
use crate::layout::{Program, Routine, Spread};
use crate::lock::SpinLock;
use crate::value::{Function, Junk, Slot, Values};

/// Runs the routine with this number. One for a test gives the outcome.
type Routines = dyn Fn(Firing<'_>, u32) -> u32 + Sync;

/// What all regions of a connector need to run users' code.
#[derive(Default)]
pub(crate) struct Runner {
    /// For each use of a definition that has any.
    pub(crate) routines: Vec<&'static Routines>,
    /// Keeps the functions of different regions apart. It is the last lock to be taken.
    pub(crate) serial: Option<Box<CachePadded<SpinLock<()>>>>,
}

impl State {
    /// Fires a step that is enabled. The `caller` is a port whose operation has not had to arrive.
    #[inline(always)]
    pub(crate) fn fire(&mut self, program: &Program, runner: &Runner, caller: Option<CellId>) {
        match &program.routine {
            Some(routine) if !program.is_serial => _ = self.run_routine(routine, runner),
            _ if !program.is_serial => self.run_ops(program),
            _ => self.run_alone(program, runner),
        }
        caller.iter().for_each(|port| self.cells[port.index()].count += 1);
        program.drops.iter().for_each(|part| self.cells[part.index()].count += 1);
        if program.code.ports.len() > usize::from(caller.is_some()) {
            self.complete(&program.code.ports, caller);
        }
    }

    #[inline(never)]
    fn run_ops(&mut self, Program { code, spread, .. }: &Program) {
        match spread {
            None => code.ops.iter().for_each(|op| _ = self.run(op, code)),
            Some(spread) => self.run_spread(spread, code),
        }
    }

    #[inline(never)]
    fn run_spread(
        &mut self,
        Spread { before, from, buffers, plainly, after }: &Spread,
        code: &Code,
    ) {
        before.iter().for_each(|op| _ = self.run_one(op, code));
        match self.values.spreader(*from) {
            Some(spreader) => spreader(*from, buffers.len(), &mut (&mut *self, &buffers[..])),
            None => plainly.iter().for_each(|op| _ = self.run_one(op, code)),
        }
        after.iter().for_each(|op| _ = self.run_one(op, code));
    }

    #[inline(never)]
    fn run_alone(&mut self, program: &Program, runner: &Runner) {
        let _alone = runner.serial.as_ref().map(|lock| lock.lock());
        match &program.routine {
            Some(routine) => _ = self.run_routine(routine, runner),
            None => self.run_ops(program),
        }
    }

    /// The outcome of a test whose values are there.
    #[inline(always)]
    pub(crate) fn judge(&mut self, program: &Program, runner: &Runner) -> u32 {
        match (&program.routine, &program.code.ops[..]) {
            (Some(routine), _) => self.run_routine(routine, runner),
            (None, [only @ Op::Test(_)]) => self.run(only, &program.code),
            (None, _) => self.test(&program.code),
        }
    }

    #[inline(always)]
    fn run_routine(&mut self, routine: &Routine, runner: &Runner) -> u32 {
        runner.routines[routine.definition as usize](
            Firing { state: self, routine },
            routine.number,
        )
    }

    /// Makes sure that there are so many slots.
    pub(crate) fn reserve(&mut self, slots: u32) {
        if self.values.slots.len() < slots as usize {
            self.values.slots.resize_with(slots as usize, Slot::empty);
        }
    }

    /// Runs a test. A filter behind a `zip` must see the tuple, so that is made for the test, and is
    /// taken apart again afterwards.
    pub(crate) fn test(&mut self, code: &Code) -> u32 {
        if code.ops.iter().all(|op| matches!(op, Op::Load(_) | Op::Test(_))) {
            return code.ops.iter().fold(0, |_, op| self.run_one(op, code));
        }
        let (mut done, mut outcome) = (0, 0);
        self.values.is_lending = true;
        let result = panic::catch_unwind(AssertUnwindSafe(|| {
            for op in &code.ops {
                (outcome, done) = (self.run_one(op, code), done + 1);
            }
        }));
        self.values.is_lending = false;
        let older_trash = self.values.trash.len();
        let is_undone = code.ops[..done].iter().rev().all(|&op| self.undo(op, code, older_trash));
        result.unwrap_or_else(|payload| panic::resume_unwind(payload));
        assert!(
            is_undone,
            "a guard or `map_ref` kept a clone of the `Arc` that `share()` showed it"
        );
        outcome
    }

    fn undo(&mut self, op: Op, code: &Code, older_trash: usize) -> bool {
        let call = match op {
            Op::Unit(spare) | Op::Copy(_, spare) => {
                self.values.discard(spare);
                return true;
            }
            Op::Call(call) => call,
            _ => return true,
        };
        let (function, _, values) = self.function(call.cell);
        let (args, results) = (code.arguments(call), code.results(call));
        function.undo(values, args, results) || {
            // An `Arc` cannot be unwrapped while the test's own leftovers still share it.
            values.trash.drain(older_trash..).for_each(drop::<Junk>);
            function.undo(values, args, results)
        }
    }

    #[inline(always)]
    pub(super) fn function(&mut self, cell: CellId) -> (&mut dyn Function, u64, &mut Values) {
        let Body::Function(function, ended) = &mut self.cells[cell.index()].body else {
            unreachable!("the part has a function")
        };
        (&mut **function, *ended, &mut self.values)
    }

    #[inline(never)]
    pub(super) fn run_one(&mut self, op: &Op, code: &Code) -> u32 {
        self.run(op, code)
    }

    /// Gives the outcome, if it is a test.
    #[inline(always)]
    fn run(&mut self, op: &Op, code: &Code) -> u32 {
        match *op {
            Op::Load(buffer) => self.load(buffer),
            Op::Pop(buffer, to) => self.pop_into(buffer, to),
            Op::Unit(to) => self.values.put(to, ()),
            Op::Copy(from, to) => self.values.copy(from, to),
            Op::Call(call) => {
                let (function, _, values) = self.function(call.cell);
                function.call(values, call.entry, code.arguments(call), code.results(call));
            }
            Op::Test(test) => {
                let (function, ended, values) = self.function(test.cell);
                return function.choose(values, test.entry, ended, code.arguments(test));
            }
            Op::Move(from, to) => self.values.shift(from, to),
            Op::Push(from, buffer) => self.push_from(from, buffer),
            Op::Discard(value) => self.values.discard(value),
            Op::Enter(state, part) => {
                let cell = self.change(part);
                (cell.level, cell.count) = (state, cell.count + 1);
            }
        }
        0
    }
}

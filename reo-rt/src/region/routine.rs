//! What the macro's routines are made of: the ops of a step, with their types.

use std::any::Any;
use std::ops::Deref;

use reo_automata::code::{CellId, SlotId};

use super::state::State;
use crate::layout::{Operands, Routine};
use crate::types::Type;
use crate::value::{Function, Moving, Values};

/// A function that makes one value of another.
pub trait Apply: Send + 'static {
    /// What it takes.
    type From: 'static;
    /// What it makes.
    type To: Send + 'static;

    /// Runs it.
    fn apply(&mut self, value: Self::From) -> Self::To;
}

/// A guard that picks an alternative by one value.
pub trait Pick: Send + 'static {
    /// What it looks at.
    type Of: 'static;

    /// Runs it.
    fn pick(&self, value: &Self::Of) -> u32;
}

pub(crate) struct Applied<F>(pub(crate) F);

impl<F: Apply> Function for Applied<F> {
    fn call(&mut self, values: &mut Values, _: u32, args: &[SlotId], results: &[SlotId]) {
        let result = self.0.apply(values.take(args[0]));
        values.put(results[0], result);
    }
}

pub(crate) struct Picked<F>(pub(crate) F);

impl<F: Pick> Function for Picked<F> {
    fn choose(&mut self, values: &mut Values, _: u32, _: u64, args: &[SlotId]) -> u32 {
        self.0.pick(values.get(args[0]))
    }
}

/// A step or test that a routine is running.
///
/// Each method does the op at a given place in its code. The routine names the types, so a value goes
/// from one op to the next in a variable, and users' closures are inlined.
pub struct Firing<'a> {
    pub(super) state: &'a mut State,
    pub(super) routine: &'a Routine,
}

impl Firing<'_> {
    /// Does an op whose types the routine cannot name.
    pub fn run(&mut self, at: usize) {
        self.state.run_one(&self.routine.code.ops[at], &self.routine.code);
    }

    #[inline(always)]
    fn operands(&self, at: usize) -> Operands {
        self.routine.operands[at]
    }

    #[inline(always)]
    fn function<F: Function>(&mut self, cell: CellId) -> (&mut F, &mut Values) {
        let (function, _, values) = self.state.function(cell);
        ((function as &mut dyn Any).downcast_mut().expect("the site makes one type"), values)
    }

    /// Takes the value that an op uses out of its slot.
    #[inline(always)]
    pub fn take<T: 'static>(&mut self, at: usize) -> Moving<T> {
        let from = self.operands(at).from;
        self.state.values[from].take()
    }

    /// Puts the value that an op has made into its slot.
    #[inline(always)]
    pub fn put<T: 'static>(&mut self, at: usize, value: Moving<T>) {
        let to = self.operands(at).to;
        self.state.values[to].put(value);
    }

    /// Drops the value that an op uses.
    #[inline(always)]
    pub fn discard(&mut self, at: usize) {
        self.state.values.discard(self.operands(at).from);
    }

    /// Takes a buffer's first value.
    #[inline(always)]
    pub fn pop<T: 'static>(&mut self, at: usize, _: Type<T>) -> Moving<T> {
        self.state.pop(self.operands(at).cell)
    }

    /// Puts a value at the back of a buffer.
    #[inline(always)]
    pub fn push<T: 'static>(&mut self, at: usize, _: Type<T>, value: Moving<T>) {
        self.state.push(value, self.operands(at).cell);
    }
}

impl<F: Apply> Type<F> {
    /// Runs the `map` or `scan` whose function has this type.
    #[inline(always)]
    pub fn apply(
        &self,
        firing: &mut Firing<'_>,
        at: usize,
        value: Moving<F::From>,
    ) -> Moving<F::To> {
        let (Applied::<F>(function), _) = firing.function(firing.operands(at).cell);
        Moving::new(function.apply(value.into_inner()))
    }
}

impl<F: Pick> Type<F> {
    /// Runs the `filter` or `route` whose test has this type.
    #[inline(always)]
    pub fn pick(&self, firing: &mut Firing<'_>, at: usize) -> u32 {
        let Operands { cell, from, .. } = firing.operands(at);
        let (Picked::<F>(function), values) = firing.function(cell);
        function.pick(values.get(from))
    }
}

/// Where a routine's call goes if the user's function does not fit. rustc has then said so at the
/// function, and would otherwise say it again.
pub struct Misfit;

impl<F> Deref for Type<F> {
    type Target = Misfit;

    fn deref(&self) -> &Misfit {
        &Misfit
    }
}

impl Misfit {
    pub fn apply<T, U>(&self, _: &mut Firing<'_>, _: usize, _: Moving<T>) -> Moving<U> {
        unreachable!()
    }

    pub fn pick(&self, _: &mut Firing<'_>, _: usize) -> u32 {
        unreachable!()
    }
}

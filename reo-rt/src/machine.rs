//! What the code of automata and dataflows calls.

use crate::time::Timer;
use crate::value::{Function, SlotId, Values};

/// What the connector wants of an automaton or a dataflow.
pub enum Request<'a> {
    /// The outcome of the test with this number, given which inputs are closed.
    Test(u32, u64, Seen<'a>),
    /// To run the body of this row. The answer is ignored.
    Body(u32, Frame<'a>),
    /// To tell its timer the times of the present state. The answer is ignored.
    Times,
}

/// The inputs that a test sees.
pub struct Seen<'a> {
    values: &'a Values,
    args: &'a [SlotId],
}

impl Seen<'_> {
    /// Looks at the input at this place.
    #[inline]
    pub fn get<T: 'static>(&self, at: usize) -> &T {
        self.values.get(self.args[at])
    }

    /// A clone of the input with this number, if it is among those seen.
    #[inline]
    pub fn sampled<T: Clone + 'static>(&self, seen: u64, input: u32) -> Option<T> {
        place(seen, input).map(|at| self.get::<T>(at).clone())
    }
}

/// The inputs that a body takes or looks at, and room for its results.
pub struct Frame<'a> {
    values: &'a mut Values,
    args: &'a [SlotId],
    results: &'a [SlotId],
}

impl Frame<'_> {
    /// Looks at the input at this place.
    #[inline]
    pub fn get<T: 'static>(&self, at: usize) -> &T {
        self.values.get(self.args[at])
    }

    /// Takes the input at this place.
    #[inline]
    pub fn take<T: 'static>(&mut self, at: usize) -> T {
        self.values.take(self.args[at])
    }

    /// Gives the result at this place.
    #[inline]
    pub fn put<T: Send + 'static>(&mut self, at: usize, value: T) {
        self.values.put(self.results[at], value);
    }

    /// Takes the input with this number, if it is among those that fire.
    #[inline]
    pub fn take_sampled<T: 'static>(&mut self, firing: u64, input: u32) -> Option<T> {
        place(firing, input).map(|at| self.take(at))
    }

    /// Gives the output with this number, if it is among those that fire.
    #[inline]
    pub fn put_sampled<T: Send + 'static>(&mut self, firing: u64, output: u32, value: Option<T>) {
        if let Some(at) = place(firing, output) {
            self.put(at, value.expect("the clock of a port changed, so it is not pure"));
        }
    }
}

/// How many ports of a set come before this one, if it is in the set.
#[inline]
fn place(set: u64, port: u32) -> Option<usize> {
    (set >> port & 1 == 1).then(|| (set & ((1 << port) - 1)).count_ones() as usize)
}

/// Guards and bodies are one closure, because they share cells and parameters of unnamed types.
pub fn function(answer: impl FnMut(Request<'_>) -> u32 + Send + 'static) -> Box<dyn Function> {
    Box::new(Answer(answer))
}

struct Answer<F>(F);

impl<F: FnMut(Request<'_>) -> u32 + Send + 'static> Function for Answer<F> {
    fn choose(&mut self, values: &mut Values, test: u32, closed: u64, args: &[SlotId]) -> u32 {
        self.0(Request::Test(test, closed, Seen { values, args }))
    }

    fn call(&mut self, values: &mut Values, row: u32, args: &[SlotId], results: &[SlotId]) {
        self.0(Request::Body(row, Frame { values, args, results }));
    }
}

/// The same as [`function`], for an automaton with timed steps.
pub fn timed_function(
    answer: impl FnMut(Request<'_>, &mut Timer) -> u32 + Send + 'static,
) -> Box<dyn Function> {
    let mut timed = Timed { answer, timer: Timer::new() };
    timed.wind();
    Box::new(timed)
}

struct Timed<F> {
    answer: F,
    timer: Timer,
}

impl<F: FnMut(Request<'_>, &mut Timer) -> u32> Timed<F> {
    fn wind(&mut self) {
        self.timer.wind(|timer| _ = (self.answer)(Request::Times, timer));
    }
}

impl<F: FnMut(Request<'_>, &mut Timer) -> u32 + Send + 'static> Function for Timed<F> {
    fn choose(&mut self, values: &mut Values, test: u32, closed: u64, args: &[SlotId]) -> u32 {
        (self.answer)(Request::Test(test, closed, Seen { values, args }), &mut self.timer)
    }

    fn call(&mut self, values: &mut Values, row: u32, args: &[SlotId], results: &[SlotId]) {
        (self.answer)(Request::Body(row, Frame { values, args, results }), &mut self.timer);
        self.wind();
    }

    fn timer(&mut self) -> Option<&mut Timer> {
        Some(&mut self.timer)
    }
}

/// How much of an instant a step function runs.
#[derive(Clone, Copy, PartialEq)]
pub struct Phase(Extent);

#[derive(Clone, Copy, PartialEq)]
enum Extent {
    /// Until it knows which ports take part.
    Ports,
    /// Until it knows the outputs, which a caller needs to decide on its own ports.
    Outputs,
    /// To the end, where it writes its registers.
    Whole,
}

impl Phase {
    /// Whether it stops once it knows which ports take part.
    #[inline]
    pub fn only_decides(self) -> bool {
        self.0 == Extent::Ports
    }

    /// Whether it may change its memory.
    #[inline]
    pub fn commits(self) -> bool {
        self.0 == Extent::Whole
    }
}

/// What a step function gives.
pub enum Reply<O> {
    /// The outputs of the instant.
    Outputs(O),
    /// A bit for each port that takes part: inputs, then outputs.
    Ports(u128),
    /// This input is due, but was not given.
    Missing(&'static str),
}

impl<O> Reply<O> {
    /// From whether each port takes part.
    #[inline]
    pub fn ports(present: &[bool]) -> Self {
        Reply::Ports(present.iter().rfold(0, |mask, &bit| mask << 1 | u128::from(bit)))
    }
}

/// A step function with its memory. `I` and `O` are tuples with an `Option` for each port.
pub struct StepFunction<I, O>(Box<dyn FnMut(Phase, I) -> Reply<O> + Send>);

impl<I, O> StepFunction<I, O> {
    /// Boxes it, which gives steppers a type that users can name.
    pub fn new(step: impl FnMut(Phase, I) -> Reply<O> + Send + 'static) -> Self {
        StepFunction(Box::new(step))
    }

    /// Runs one instant.
    #[track_caller]
    pub fn step(&mut self, inputs: I) -> O {
        self.nested(Phase(Extent::Whole), inputs)
    }

    /// Runs as part of the instant of a dataflow that calls it.
    #[track_caller]
    pub fn nested(&mut self, caller: Phase, inputs: I) -> O {
        let phase = if caller.commits() { caller } else { Phase(Extent::Outputs) };
        match self.0(phase, inputs) {
            Reply::Outputs(outputs) => outputs,
            Reply::Missing(name) => missing(name),
            Reply::Ports(_) => unreachable!("it was asked for outputs"),
        }
    }

    /// Whether exactly these ports would take part in the next instant. Changes nothing.
    pub fn would_fire(&mut self, ports: u128, inputs: I) -> bool {
        matches!(self.0(Phase(Extent::Ports), inputs), Reply::Ports(due) if due == ports)
    }
}

#[cold]
#[track_caller]
fn missing(name: &str) -> ! {
    panic!("the input `{name}` is due in this instant, but was given as `None`")
}

/// The memory of one `fby`. Each instant of its clock reads it at most once, and then writes it.
pub struct Register<T>(Option<T>);

impl<T: Clone> Register<T> {
    /// Without a start value it must be written before it is read.
    #[inline]
    pub fn new(start: Option<T>) -> Self {
        Register(start)
    }

    /// The value from the instant before. It is moved out if a write will follow.
    #[inline]
    pub fn read(&mut self, phase: Phase) -> T {
        let value = if phase.commits() { self.0.take() } else { self.0.clone() };
        value.expect("an earlier step of this dataflow panicked")
    }

    /// Keeps a value for the next instant.
    #[inline]
    pub fn write(&mut self, next: T) {
        self.0 = Some(next);
    }
}

/// The value of a sampled stream, in an instant of its clock.
#[inline]
pub fn present<T>(value: Option<T>) -> T {
    value.expect("a well-clocked dataflow reads no absent value")
}

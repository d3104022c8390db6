//! The names that rust-analyzer finds in a `reo!`: what it shows for them, and the types by which it
//! follows the wiring. rustc gets another expansion, so nothing here is ever called.

pub use reo_macros::MentionStepper;

use crate::types::Type;

/// Holds a definition's view, so that `Self` is right there and completion does not offer it.
#[doc(hidden)]
pub trait View {
    /// A view has the definition's parameters. rust-analyzer does not compare the signatures.
    fn view();
}

/// A value of whatever type is needed.
pub fn any<T>() -> T {
    unreachable!("only rust-analyzer sees a call of this")
}

/// A value of the type that a witness stands for. Its field is a place that can be assigned.
pub fn of<T>(_: Type<T>) -> (T,) {
    any()
}

/// An array of nodes.
pub fn array<T>(_: T) -> Vec<T> {
    any()
}

/// The types in a closure are inferred after those in the other arguments.
pub fn infer_last_first(_: impl FnOnce(), _: ()) {}

/// A part that takes `I` and gives `O`.
pub struct Part<I, O> {
    /// What its inputs take.
    pub input: I,
    /// What its outputs give.
    pub output: O,
}

macro_rules! signatures {
    ($($(#[$doc:meta])* fn $name:ident$(<$($generic:ident),*>)?($($param:ident: $ty:ty),*) -> $result:ty;)*) => {$(
        $(#[$doc])*
        pub fn $name$(<$($generic),*>)?($($param: $ty),*) -> $result {
            $(let _ = $param;)*
            super::any()
        }
    )*};
}

/// The parts that every connector is made of.
pub mod primitives {
    use std::sync::Arc;

    use super::Part;

    signatures! {
        /// Passes a value if it can pass now, and else drops it.
        fn lossy<T>() -> Part<T, T>;
        /// Passes values. Once its output is cut off, it accepts and drops them.
        fn detachable<T>() -> Part<T, T>;
        /// Drops each value that fails the test. One that passes waits for its reader.
        fn filter<T>(keep: impl Fn(&T) -> bool) -> Part<T, T>;
        /// Turns each value into another, in the same step.
        fn map<T, U>(function: impl Fn(T) -> U) -> Part<T, U>;
        /// Makes a value by looking at another, which a second arrow can then take without a clone.
        fn map_ref<T, U>(function: impl Fn(&T) -> U) -> Part<T, U>;
        /// Maps values with a state, which starts as `init`.
        fn scan<S, T, U>(init: S, function: impl Fn(&mut S, T) -> U) -> Part<T, U>;
        /// Gives `()` for each value, and takes no copy of it.
        fn signal<T>() -> Part<T, ()>;
        /// Puts each value in an `Arc`, so that a broadcast clones only the pointer.
        fn share<T>() -> Part<T, Arc<T>>;

        /// A buffer with one place. It is never read and written in one step.
        fn fifo1<T>() -> Part<T, T>;
        /// A buffer with one place, which starts with `value` in it.
        fn fifo1_full<T>(value: T) -> Part<T, T>;
        /// A queue of `capacity` places, which must be at least 1.
        fn fifo<T>(capacity: usize) -> Part<T, T>;
        /// A queue of `capacity` places, which starts with `values` in it.
        fn fifo_from<T>(capacity: usize, values: impl IntoIterator<Item = T>) -> Part<T, T>;
        /// A queue that always has room.
        fn unbounded<T>() -> Part<T, T>;
        /// A queue that always accepts, and drops its oldest value when it is full.
        fn overwrite<T>(capacity: usize) -> Part<T, T>;
        /// Always accepts. Once written, it gives a clone of its latest value as often as asked.
        fn variable<T>() -> Part<T, T>;
        /// Has no input, and always offers a clone of `value`.
        fn repeat<T>(value: T) -> Part<(), T>;

        /// Takes from one of its inputs in each step, fairly.
        fn merge<T>() -> Part<T, T>;
        /// Takes from the first of its inputs that can fire.
        fn priority<T>() -> Part<T, T>;
        /// Takes from all its inputs at once, and gives a tuple of the values.
        fn zip<Tuple>() -> Part<Tuple, Tuple>;
        /// Takes from all its inputs at once, and gives a `Vec` of the values, in order.
        fn gather<T>() -> Part<T, Vec<T>>;
        /// Gives each value to all its outputs at once.
        fn replicate<T>() -> Part<T, T>;
        /// Gives each value to exactly one output that can take it, fairly.
        fn router<T>() -> Part<T, T>;
        /// Gives each value to the output that `choose` picks, modulo their number.
        fn route<T>(choose: impl Fn(&T) -> usize) -> Part<T, T>;
        /// Gives each element of a tuple to an output of its own, at once.
        fn unzip<Tuple>() -> Part<Tuple, Tuple>;

        /// Drops a value from all its inputs at once. They may differ in type.
        fn sync_drain() -> Part<(), ()>;
        /// Drops a value from one of its inputs in each step. They may differ in type.
        fn async_drain() -> Part<(), ()>;
        /// Drops a value from each of its inputs in turn, round and round. They may differ in type.
        fn seq() -> Part<(), ()>;
        /// Always accepts, and drops the value.
        fn drain() -> Part<(), ()>;
    }
}

/// The operators on the streams of a dataflow.
pub mod operators {
    signatures! {
        /// "Followed by": `first` in the first instant, and after that the previous value of `next`.
        fn fby<T>(first: T, next: T) -> T;
        /// `value` in the instants where `clock` holds, and absent in the others. The clock is the
        /// name of a stream, with or without `!`.
        fn when<T>(value: T, clock: bool) -> T;
        /// `when_true` where `clock` holds, and `when_false` where it does not. Each is present only then.
        fn merge<T>(clock: bool, when_true: T, when_false: T) -> T;
    }
}

/// The language's own words, by where they may stand. They are types, so that completion adds nothing to them.
#[expect(non_camel_case_types, reason = "they are spelt as users write them")]
pub mod words {
    /// Between definitions.
    pub mod unit {
        /// `connector Name(params) { … }` joins ports by arrows and parts.
        pub enum connector {}
        /// `automaton Name(params) { … }` is a part with states and steps of its own.
        pub enum automaton {}
        /// `dataflow Name(params) { … }` is a part whose outputs are given by equations on streams.
        pub enum dataflow {}
    }

    /// At the start of a statement of a dataflow.
    pub mod dataflow {
        /// `input name: Type;` is a port that tasks send to.
        pub enum input {}
        /// `output name: Type;` is a port that tasks receive from.
        pub enum output {}
    }

    /// The same for a connector.
    pub mod connector {
        pub use super::dataflow::{input, output};

        /// `party field: Name(params) { … }` is ports and wiring that are made anew for each who joins.
        pub enum party {}
    }

    /// The same for an automaton.
    pub mod automaton {
        pub use super::dataflow::{input, output};

        /// `require condition, "message";` checks the arguments of `new`.
        pub enum require {}
        /// `cell name: Type = start;` keeps a value from one step to the next.
        pub enum cell {}
        /// `state Name { steps }`. The first is where the automaton starts.
        pub enum state {}
    }

    /// Within a state.
    pub mod state {
        /// `on (ports) if guard => State { body }` is a step.
        pub enum on {}
    }

    /// Among the ports of a step.
    pub mod step {
        /// `closed port` holds once nothing more can arrive at that input, or leave by that output.
        pub enum closed {}
        /// `after duration` holds that long after the state was entered.
        pub enum after {}
        /// `at instant` holds from that instant on.
        pub enum at {}
        /// `now name` gives the body the present instant.
        pub enum now {}
    }
}

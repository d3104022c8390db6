//! The typed half of each primitive that has one: a method of its name, which takes the types at
//! its ends and then the user's arguments.

use std::sync::Arc;

use super::{Equipment, Wiring};
use crate::party::Gathered;
use crate::region::{Applied, Apply, Pick, Picked};
use crate::types::{Type, for_each_tuple};
use crate::value::{Function, Slot, SlotId, Values};

/// A function whose type the routines can learn, and so call it directly.
pub struct Typed<F>(Box<dyn Function>, Type<F>);

impl<F> Typed<F> {
    /// Gives the witness its type. As an argument beside the user's, it would take the blame for that.
    pub fn equip(self, _: Type<F>) -> Equipment {
        Equipment::Function(self.0)
    }
}

/// The function of a `map`.
pub struct Map<F, T>(F, Type<T>);

impl<F: Fn(T) -> U + Send + 'static, T: 'static, U: Send + 'static> Apply for Map<F, T> {
    type From = T;
    type To = U;

    #[inline]
    fn apply(&mut self, value: T) -> U {
        self.0(value)
    }
}

/// The function of a `scan`, with its state.
pub struct Scan<F, S, T>(F, S, Type<T>);

impl<F, S: Send + 'static, T: 'static, U: Send + 'static> Apply for Scan<F, S, T>
where
    F: Fn(&mut S, T) -> U + Send + 'static,
{
    type From = T;
    type To = U;

    #[inline]
    fn apply(&mut self, value: T) -> U {
        self.0(&mut self.1, value)
    }
}

/// The test of a `filter`.
pub struct Filter<F, T>(F, Type<T>);

impl<F: Fn(&T) -> bool + Send + 'static, T: 'static> Pick for Filter<F, T> {
    type Of = T;

    #[inline]
    fn pick(&self, value: &T) -> u32 {
        u32::from(!self.0(value))
    }
}

/// The test of a `route`, with its number of outputs.
pub struct Route<F, T>(F, u32, Type<T>);

impl<F: Fn(&T) -> usize + Send + 'static, T: 'static> Pick for Route<F, T> {
    type Of = T;

    #[inline]
    fn pick(&self, value: &T) -> u32 {
        let (output, outputs) = (self.0(value), self.1 as usize);
        // A division takes as long as the rest of a step.
        (if output < outputs { output } else { output % outputs }) as u32
    }
}

struct MapRef<F, T>(F, Type<T>);

impl<F: Fn(&T) -> U + Send + 'static, T: 'static, U: Send + 'static> Function for MapRef<F, T> {
    fn call(&mut self, values: &mut Values, _: u32, args: &[SlotId], results: &[SlotId]) {
        let result = self.0(values.get(args[0]));
        values.put(results[0], result);
    }
}

struct Share<T>(Type<T>);

impl<T: Send + Sync + 'static> Function for Share<T> {
    fn call(&mut self, values: &mut Values, _: u32, args: &[SlotId], results: &[SlotId]) {
        let value: T = values.take(args[0]);
        values.put(results[0], Arc::new(value));
    }

    fn undo(&mut self, values: &mut Values, args: &[SlotId], results: &[SlotId]) -> bool {
        let is_unshared = Arc::strong_count(values.get::<Arc<T>>(results[0])) == 1;
        let value = is_unshared.then(|| Arc::<T>::into_inner(values.take(results[0]))).flatten();
        value.map(|value| values.put(args[0], value)).is_some()
    }
}

/// With the number of values that each end has brought, if that was the end of all parties.
struct Gather<T>(Vec<Option<usize>>, Type<T>);

impl<T: Send + 'static> Function for Gather<T> {
    fn call(&mut self, values: &mut Values, _: u32, args: &[SlotId], results: &[SlotId]) {
        let mut all: Vec<T> = Vec::with_capacity(args.len());
        self.0.clear();
        for &arg in args {
            let parties = values[arg].is::<Gathered>().then(|| values.take::<Gathered>(arg).0);
            self.0.push(parties.as_ref().map(Vec::len));
            match parties {
                Some(parties) => {
                    all.extend(parties.into_iter().map(|mut it| it.take::<T>().into_inner()))
                }
                None => all.push(values.take(arg)),
            }
        }
        values.put(results[0], all);
    }

    fn undo(&mut self, values: &mut Values, args: &[SlotId], results: &[SlotId]) -> bool {
        let mut all = values.take::<Vec<T>>(results[0]).into_iter();
        for (&arg, parties) in args.iter().zip(&self.0) {
            match *parties {
                Some(len) => {
                    values.put(arg, Gathered(all.by_ref().take(len).map(Slot::of).collect()))
                }
                None => all.next().into_iter().for_each(|value| values.put(arg, value)),
            }
        }
        true
    }
}

/// A tuple whose elements can be moved in and out of slots.
pub trait Tuple: Send + 'static {
    /// Takes one value for each element.
    fn take(values: &mut Values, slots: &[SlotId]) -> Self;
    /// Stores each element.
    fn put(self, values: &mut Values, slots: &[SlotId]);
}

macro_rules! tuple {
    ($($name:ident $index:tt,)*) => {
        impl<$($name: Send + 'static),*> Tuple for ($($name,)*) {
            fn take(values: &mut Values, slots: &[SlotId]) -> Self {
                ($(values.take::<$name>(slots[$index]),)*)
            }

            fn put(self, values: &mut Values, slots: &[SlotId]) {
                $(values.put(slots[$index], self.$index);)*
            }
        }
    };
}
for_each_tuple!(tuple);

fn pack<T: Tuple>(values: &mut Values, elements: &[SlotId], tuple: &[SlotId]) {
    let value = T::take(values, elements);
    values.put(tuple[0], value);
}

fn unpack<T: Tuple>(values: &mut Values, tuple: &[SlotId], elements: &[SlotId]) {
    values.take::<T>(tuple[0]).put(values, elements);
}

/// Moves values from some slots to others, and back.
struct Repack([Direction; 2]);

type Direction = fn(&mut Values, &[SlotId], &[SlotId]);

impl Function for Repack {
    fn call(&mut self, values: &mut Values, _: u32, args: &[SlotId], results: &[SlotId]) {
        self.0[0](values, args, results);
    }

    fn undo(&mut self, values: &mut Values, args: &[SlotId], results: &[SlotId]) -> bool {
        self.0[1](values, results, args);
        true
    }
}

#[expect(missing_docs, reason = "the manual describes each under its name")]
impl Wiring {
    pub fn filter<T: 'static, F: Fn(&T) -> bool + Send + 'static>(
        &mut self,
        of: Type<T>,
        keep: F,
    ) -> Typed<Filter<F, T>> {
        Typed(Box::new(Picked(Filter(keep, of))), Type::IS)
    }

    pub fn route<T: 'static, F: Fn(&T) -> usize + Send + 'static>(
        &mut self,
        of: Type<T>,
        choose: F,
    ) -> Typed<Route<F, T>> {
        Typed(Box::new(Picked(Route(choose, self.outputs, of))), Type::IS)
    }

    pub fn map<T: 'static, U: Send + 'static, F: Fn(T) -> U + Send + 'static>(
        &mut self,
        from: Type<T>,
        _: Type<U>,
        function: F,
    ) -> Typed<Map<F, T>> {
        Typed(Box::new(Applied(Map(function, from))), Type::IS)
    }

    pub fn map_ref<T: 'static, U: Send + 'static>(
        &mut self,
        from: Type<T>,
        _: Type<U>,
        function: impl Fn(&T) -> U + Send + 'static,
    ) -> Equipment {
        Equipment::Function(Box::new(MapRef(function, from)))
    }

    pub fn scan<S: Send + 'static, T: 'static, U: Send + 'static, F>(
        &mut self,
        from: Type<T>,
        _: Type<U>,
        state: S,
        function: F,
    ) -> Typed<Scan<F, S, T>>
    where
        F: Fn(&mut S, T) -> U + Send + 'static,
    {
        Typed(Box::new(Applied(Scan(function, state, from))), Type::IS)
    }

    pub fn share<T: Send + Sync + 'static>(&mut self, input: Type<T>) -> Equipment {
        Equipment::Function(Box::new(Share(input)))
    }

    pub fn gather<T: Send + 'static>(&mut self, input: Type<T>) -> Equipment {
        Equipment::Function(Box::new(Gather(Vec::new(), input)))
    }

    pub fn zip<T: Tuple>(&mut self, _: Type<T>) -> Equipment {
        Equipment::Function(Box::new(Repack([pack::<T>, unpack::<T>])))
    }

    pub fn unzip<T: Tuple>(&mut self, _: Type<T>) -> Equipment {
        Equipment::Function(Box::new(Repack([unpack::<T>, pack::<T>])))
    }

    pub fn fifo1_full<T: Send + 'static>(&mut self, of: Type<T>, value: T) -> Equipment {
        self.fifo_from(of, 1, [value])
    }

    pub fn repeat<T: Send + 'static>(&mut self, of: Type<T>, value: T) -> Equipment {
        self.fifo1_full(of, value)
    }

    pub fn fifo<T>(&mut self, _: Type<T>, capacity: usize) -> Equipment {
        Equipment::Buffer(capacity, Vec::new())
    }

    pub fn overwrite<T>(&mut self, of: Type<T>, capacity: usize) -> Equipment {
        self.fifo(of, capacity)
    }

    pub fn unbounded<T>(&mut self, of: Type<T>) -> Equipment {
        self.fifo(of, usize::MAX)
    }

    pub fn fifo_from<T: Send + 'static>(
        &mut self,
        _: Type<T>,
        capacity: usize,
        values: impl IntoIterator<Item = T>,
    ) -> Equipment {
        // One value too many is enough to refuse, even if there is no end to them.
        let values = values.into_iter().take(capacity.saturating_add(1));
        Equipment::Buffer(capacity, values.map(Slot::of).collect())
    }
}

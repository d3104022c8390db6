//! The typed half of each primitive that has one: a method of its name, which takes the types at
//! its ends and then the user's arguments.

use std::marker::PhantomData;
use std::sync::Arc;

use super::types::{Type, for_each_tuple};
use super::{Equipment, Wiring};
use crate::values::{Function, Ticket, Values};

/// A function made of a closure over tickets, with one argument and one result.
struct Apply<F>(F);

impl<F: FnMut(&mut Values, Ticket) -> Ticket + Send> Function for Apply<F> {
    fn call(&mut self, values: &mut Values, _: u32, args: &[Ticket], results: &mut [Ticket]) {
        results[0] = self.0(values, args[0]);
    }
}

/// A guard made of a closure that picks an alternative.
struct Pick<F>(F);

impl<F: FnMut(&Values, Ticket) -> u32 + Send> Function for Pick<F> {
    fn choose(&mut self, values: &mut Values, _: u32, _: u64, args: &[Ticket]) -> u32 {
        self.0(values, args[0])
    }
}

fn apply(function: impl FnMut(&mut Values, Ticket) -> Ticket + Send + 'static) -> Equipment {
    Equipment::Function(Box::new(Apply(function)))
}

fn pick(test: impl FnMut(&Values, Ticket) -> u32 + Send + 'static) -> Equipment {
    Equipment::Function(Box::new(Pick(test)))
}

struct Share<T>(Type<T>);

impl<T: Send + Sync + 'static> Function for Share<T> {
    fn call(&mut self, values: &mut Values, _: u32, args: &[Ticket], results: &mut [Ticket]) {
        let value: T = values.take(args[0]);
        results[0] = values.put(Arc::new(value));
    }

    fn undo(&mut self, values: &mut Values, args: &[Ticket], results: &[Ticket]) -> bool {
        let is_unshared = Arc::strong_count(values.get::<Arc<T>>(results[0])) == 1;
        let value = is_unshared.then(|| Arc::<T>::into_inner(values.take(results[0]))).flatten();
        value.map(|value| values.restore(args[0], value)).is_some()
    }
}

struct Gather<T>(Type<T>);

impl<T: Send + 'static> Function for Gather<T> {
    fn call(&mut self, values: &mut Values, _: u32, args: &[Ticket], results: &mut [Ticket]) {
        let all: Vec<T> = args.iter().map(|&arg| values.take(arg)).collect();
        results[0] = values.put(all);
    }

    fn undo(&mut self, values: &mut Values, args: &[Ticket], results: &[Ticket]) -> bool {
        let all: Vec<T> = values.take(results[0]);
        args.iter().zip(all).for_each(|(&arg, value)| values.restore(arg, value));
        true
    }
}

/// A tuple whose elements can be moved in and out of a connector's values.
pub trait Tuple: Send + 'static {
    /// Takes one value for each element.
    fn take(values: &mut Values, tickets: &[Ticket]) -> Self;
    /// Stores each element.
    fn put(self, values: &mut Values, tickets: &mut [Ticket]);
    /// Gives each element back to the slot that lent it.
    fn restore(self, values: &mut Values, tickets: &[Ticket]);
}

macro_rules! tuple {
    ($($name:ident $index:tt,)*) => {
        impl<$($name: Send + 'static),*> Tuple for ($($name,)*) {
            fn take(values: &mut Values, tickets: &[Ticket]) -> Self {
                ($(values.take::<$name>(tickets[$index]),)*)
            }

            fn put(self, values: &mut Values, tickets: &mut [Ticket]) {
                $(tickets[$index] = values.put(self.$index);)*
            }

            fn restore(self, values: &mut Values, tickets: &[Ticket]) {
                $(values.restore(tickets[$index], self.$index);)*
            }
        }
    };
}
for_each_tuple!(tuple);

struct Zip<T>(PhantomData<fn() -> T>);

impl<T: Tuple> Function for Zip<T> {
    fn call(&mut self, values: &mut Values, _: u32, args: &[Ticket], results: &mut [Ticket]) {
        let tuple = T::take(values, args);
        results[0] = values.put(tuple);
    }

    fn undo(&mut self, values: &mut Values, args: &[Ticket], results: &[Ticket]) -> bool {
        values.take::<T>(results[0]).restore(values, args);
        true
    }
}

struct Unzip<T>(PhantomData<fn() -> T>);

impl<T: Tuple> Function for Unzip<T> {
    fn call(&mut self, values: &mut Values, _: u32, args: &[Ticket], results: &mut [Ticket]) {
        values.take::<T>(args[0]).put(values, results);
    }

    fn undo(&mut self, values: &mut Values, args: &[Ticket], results: &[Ticket]) -> bool {
        let tuple = T::take(values, results);
        values.restore(args[0], tuple);
        true
    }
}

#[expect(missing_docs, reason = "the manual describes each under its name")]
impl Wiring {
    pub fn filter<T: 'static>(
        &mut self,
        _: Type<T>,
        keep: impl Fn(&T) -> bool + Send + 'static,
    ) -> Equipment {
        pick(move |values, value| u32::from(!keep(values.get(value))))
    }

    pub fn route<T: 'static>(
        &mut self,
        _: Type<T>,
        choose: impl Fn(&T) -> usize + Send + 'static,
    ) -> Equipment {
        let outputs = self.outputs as usize;
        pick(move |values, value| (choose(values.get(value)) % outputs) as u32)
    }

    pub fn map<T: 'static, U: Send + 'static>(
        &mut self,
        _: Type<T>,
        _: Type<U>,
        function: impl Fn(T) -> U + Send + 'static,
    ) -> Equipment {
        apply(move |values, value| {
            let result = function(values.take(value));
            values.put(result)
        })
    }

    pub fn map_ref<T: 'static, U: Send + 'static>(
        &mut self,
        _: Type<T>,
        _: Type<U>,
        function: impl Fn(&T) -> U + Send + 'static,
    ) -> Equipment {
        apply(move |values, value| {
            let result = function(values.get(value));
            values.put(result)
        })
    }

    pub fn scan<S: Send + 'static, T: 'static, U: Send + 'static>(
        &mut self,
        _: Type<T>,
        _: Type<U>,
        mut state: S,
        function: impl Fn(&mut S, T) -> U + Send + 'static,
    ) -> Equipment {
        apply(move |values, value| {
            let result = function(&mut state, values.take(value));
            values.put(result)
        })
    }

    pub fn share<T: Send + Sync + 'static>(&mut self, input: Type<T>) -> Equipment {
        Equipment::Function(Box::new(Share(input)))
    }

    pub fn gather<T: Send + 'static>(&mut self, input: Type<T>) -> Equipment {
        Equipment::Function(Box::new(Gather(input)))
    }

    pub fn zip<T: Tuple>(&mut self, _: Type<T>) -> Equipment {
        Equipment::Function(Box::new(Zip::<T>(PhantomData)))
    }

    pub fn unzip<T: Tuple>(&mut self, _: Type<T>) -> Equipment {
        Equipment::Function(Box::new(Unzip::<T>(PhantomData)))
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
        Equipment::Buffer(capacity, values.map(|value| self.state.values.put(value)).collect())
    }
}

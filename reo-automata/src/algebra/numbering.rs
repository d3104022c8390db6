//! Dense numbers for states and the like.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::hash::Hash;

/// Numbers things in the order in which they are met. Going through the numbers while more are
/// added is a breadth-first search.
pub(crate) struct Numbering<T> {
    items: Vec<T>,
    numbers: HashMap<T, usize>,
}

impl<T: Clone + Eq + Hash> Numbering<T> {
    pub(crate) fn new() -> Self {
        Self { items: Vec::new(), numbers: HashMap::new() }
    }

    pub(crate) fn starting_at(first: T) -> Self {
        let mut numbering = Self::new();
        numbering.number(first);
        numbering
    }

    pub(crate) fn number(&mut self, item: T) -> usize {
        match self.numbers.entry(item) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(new) => {
                self.items.push(new.key().clone());
                *new.insert(self.items.len() - 1)
            }
        }
    }

    pub(crate) fn get(&self, number: usize) -> Option<&T> {
        self.items.get(number)
    }

    pub(crate) fn len(&self) -> usize {
        self.items.len()
    }

    pub(crate) fn find(&self, item: &T) -> Option<usize> {
        self.numbers.get(item).copied()
    }

    pub(crate) fn into_items(self) -> Vec<T> {
        self.items
    }
}

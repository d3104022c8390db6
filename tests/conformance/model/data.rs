//! Values as the model sees them.

use crate::values::arithmetic::combine;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Data {
    Number(u32),
    /// A tuple or a `Vec`; `()` if empty.
    List(Vec<Data>),
    /// An `Arc`.
    Shared(Box<Data>),
    /// A value of the future. It passes every guard, and fails it too.
    Unknown,
}

impl Data {
    pub fn digest(&self) -> Option<u32> {
        match self {
            Data::Number(n) => Some(*n),
            Data::List(items) => {
                items.iter().try_fold(0, |sum, item| Some(combine(sum, item.digest()?)))
            }
            Data::Shared(inner) => inner.digest(),
            Data::Unknown => None,
        }
    }

    pub fn apply(&self, function: impl Fn(u32) -> u32) -> Data {
        self.digest().map_or(Data::Unknown, |n| Data::Number(function(n)))
    }

    /// How many `Value`s a clone of this clones.
    pub fn cost_of_clone(&self) -> usize {
        match self {
            Data::Number(_) => 1,
            Data::List(items) => items.iter().map(Data::cost_of_clone).sum(),
            Data::Shared(_) | Data::Unknown => 0,
        }
    }

    /// How many `Value`s this keeps alive.
    pub fn size(&self) -> usize {
        match self {
            Data::List(items) => items.iter().map(Data::size).sum(),
            Data::Shared(inner) => inner.size(),
            Data::Number(_) | Data::Unknown => 1,
        }
    }
}

//! Lets rustc infer and check the types of a definition's nodes. Nothing here runs.

use std::marker::PhantomData;
use std::sync::Arc;

/// Stands for the type of the values at a node or an end.
pub struct Type<T>(PhantomData<fn(T) -> T>);

impl<T> Clone for Type<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Type<T> {}

impl<T> Type<T> {
    /// The one value.
    pub const IS: Self = Self(PhantomData);

    /// The type that `gather()` makes of this one.
    pub fn gathered(self) -> Type<Vec<T>> {
        Type::IS
    }

    /// The type that `share()` makes of this one.
    pub fn shared(self) -> Type<Arc<T>> {
        Type::IS
    }
}

/// A tuple of [`Type`]s.
pub trait Types {
    /// The tuple of the types that they stand for.
    type Tuple;

    /// The type that `zip()` makes of these.
    fn zipped(&self) -> Type<Self::Tuple> {
        Type::IS
    }
}

/// Calls a macro with the element types and indices of each length of tuple that `zip()` handles.
macro_rules! for_each_tuple {
    ($each:ident) => {
        for_each_tuple!($each [] A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7, I 8, J 9, K 10, L 11,);
    };
    ($each:ident [$($done:tt)*]) => {};
    ($each:ident [$($done:tt)*] $name:ident $index:tt, $($rest:tt)*) => {
        $each!($($done)* $name $index,);
        for_each_tuple!($each [$($done)* $name $index,] $($rest)*);
    };
}
pub(crate) use for_each_tuple;

macro_rules! types {
    ($($name:ident $index:tt,)*) => {
        impl<$($name),*> Types for ($(Type<$name>,)*) {
            type Tuple = ($($name,)*);
        }
    };
}
for_each_tuple!(types);

/// A reference to this is what [`Carries`] is asked of. Nobody can write its type, so rustc does not
/// suggest adding the trait to a `where` clause.
pub fn arrow() {}

/// Holds for an arrow with one type at both ends. It is a trait for the sake of its message.
#[diagnostic::on_unimplemented(
    message = "mismatched types: this brings `{From}` to an end that takes `{To}`",
    label = "expected `{To}`, found `{From}`"
)]
pub trait Carries<From, To>: Sized {
    /// Declares an arrow. `Self` comes last: were it known sooner, rustc would equate the types
    /// before it has seen them, and blame an argument.
    fn check(_: Type<From>, _: Type<To>, _: Self) {}
}

#[diagnostic::do_not_recommend]
impl<T, A> Carries<T, T> for &A {}

// rustc explains a trait that has just one impl by that impl, with the two types swapped.
#[diagnostic::do_not_recommend]
impl<T, A> Carries<T, T> for &mut A {}

/// Clones a parameter that is used more than once. Its name explains a missing `Clone`.
pub fn clone_for_each_use<T: Clone>(parameter: &T) -> T {
    parameter.clone()
}

/// Stands for a name in an automaton's body that only its guard has bound.
pub struct GuardVariable;

impl GuardVariable {
    /// Goes before that of [`Item`], and never compiles.
    pub fn value_in_body<T: InScope>(self, _: T) -> T::Value {
        unreachable!("nothing is in scope")
    }
}

/// A function or constant that has the same name as a variable of the guard.
pub trait Item: Sized {
    /// The item itself.
    #[must_use]
    fn value_in_body(self, (): ()) -> Self {
        self
    }
}

impl<T> Item for T {}

/// Holds for nothing. It is a trait for the sake of its message.
#[diagnostic::on_unimplemented(
    message = "this is a variable of the guard, which runs apart from the body",
    label = "not in scope here",
    note = "to have it here, start the body by matching again: after `if let Ok(x) = a`, write `let Ok(x) = a else {{ unreachable!() }};`"
)]
pub trait InScope {
    /// Unknown, so that rustc says nothing more of the variable.
    type Value;
}

//! What generated code calls. This is internal, and changes in any release.

use reo_automata::{flatten, net};

/// The names that a definition's shape is written with.
pub mod data {
    pub use core::option::Option::{None, Some};

    pub use reo_automata::Shared;
    pub use reo_automata::net::{Buffer, Call, Kind, Row, RowGuard, Table};
    pub use reo_automata::shape::*;
}

#[doc(hidden)]
#[path = "editor.rs"]
pub mod editor;

pub use crate::machine::*;
#[cfg(feature = "remote")]
pub use crate::remote::definition::Description;
pub use crate::value::Function;

/// What a definition's hidden function calls. rustc does not look this far for a name to print, so
/// users' errors say `Wiring::map` and not `__private`.
pub mod wiring {
    pub use crate::layout::Strategy;
    pub use crate::types::{Carries, GuardVariable, Item, Type, Types, arrow, clone_for_each_use};
    pub use crate::wiring::{
        Declares, Equipment, Handles, Leaf, Outlet, Party, Probe, Recording, Site, Survey, Whole,
        Wiring, built,
    };
}

/// What a `select!` calls.
pub mod select {
    pub use crate::select::{Arm, Fallback, Order, PortArm, select};
}

/// What a definition's hidden function gives.
pub type Wired = Result<flatten::Ports, net::Stop>;

/// Names the type of a connector's port with this number, for an alias in another crate.
pub trait PortType<const N: usize> {
    /// The type of its values.
    type Item;
}

/// Gives a [`PortType`] its value by way of a bound, in which a private type may stand.
pub trait Names<T> {
    /// `T`
    type Named;
}

impl<S, T> Names<T> for S {
    type Named = T;
}

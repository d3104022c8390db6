//! How generated code tells which of its types are `Clone`.

use std::ops::Deref;

use super::Wiring;
use crate::types::Type;
use crate::value::{Copier, Outlet};

/// Asks whether a type is known to be `Clone` where the question is written. If not, its own `copier` does
/// not apply, and rustc goes on to that of [`Type`].
pub struct Probe<T>(pub Type<T>);

impl<T> Deref for Probe<T> {
    type Target = Type<T>;

    fn deref(&self) -> &Type<T> {
        &self.0
    }
}

impl<T: Clone + 'static> Probe<T> {
    /// One that clones.
    #[must_use]
    pub fn copier(&self) -> Copier {
        Copier::of::<T>()
    }
}

impl<T: 'static> Type<T> {
    /// One that only names the type.
    #[must_use]
    pub fn copier(&self) -> Copier {
        Copier::lacking::<T>()
    }
}

impl Wiring {
    /// Notes a type that may fan out at these outlets of the definition that is flattened next, or within its
    /// parts. The `advice` says how to make it `Clone`.
    pub fn may_copy(&mut self, copier: Copier, outlets: &'static [Outlet], advice: &'static str) {
        match outlets {
            [] => self.cloners.add(copier),
            _ => self.cloners.add_at(copier, (&self.path, outlets), advice),
        }
    }
}

//! Values for a definition's parameters, from its `check` option.

use proc_macro2::Ident;

use crate::syntax::{Param, Value};
use crate::tokens::name;

/// One value for each of some parameters, by name.
#[derive(Clone, Default)]
pub struct Setting(pub Vec<(String, Value)>);

impl Setting {
    /// That of the stages which know only what is written in the wiring.
    pub const NONE: &Self = &Self(Vec::new());

    pub(super) fn get(&self, param: &Ident) -> Option<i128> {
        self.0.iter().find(|(own, _)| *own == name(param)).map(|&(_, value)| value.into())
    }

    pub(super) fn arguments(&self, params: &[Param]) -> impl Iterator<Item = Option<i128>> {
        params.iter().map(|param| self.get(&param.name))
    }
}

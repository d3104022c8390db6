//! Constraint automata for `reo!`. Internal.

#[cfg(feature = "compiler")]
pub mod algebra;

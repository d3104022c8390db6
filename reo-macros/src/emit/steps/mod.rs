//! Writes the steps that the macro has composed as code.

mod program;
mod writer;

pub(super) use program::program;

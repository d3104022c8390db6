//! Stock connectors.

mod machines;

pub use machines::*;

//! What an editor and a strict crate see of the macro.

mod hygiene;
mod lints;
mod scratch;
mod snapshots;
mod spans;

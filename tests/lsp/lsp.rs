//! What `reo!` is like in a real rust-analyzer, over LSP. `.ci/editor` runs this.
//!
//! All tests edit one buffer, `tests/editor/fixtures/everything.rs`, and none saves it.

mod buffer;
mod completion;
mod diagnostics;
mod names;
mod server;

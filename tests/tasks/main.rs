//! What the handles for tasks promise.

// Each binary uses a part of these helpers.
#[allow(dead_code)]
#[path = "../language/allocator.rs"]
mod allocator;
#[allow(dead_code, unused_imports, unused_macros)]
#[path = "../ports/support/mod.rs"]
mod support;

#[macro_use]
mod shapes;

mod at_once;
mod cancellation;
mod declarations;
mod ending;
mod guards;
mod many;
mod model;
mod mpsc;
mod runtime;
mod streams;
mod turns;
mod waking;

//! What ports promise. `docs/guarantees.md` says which test stands behind which promise.

#[macro_use]
mod support;

mod blocking;
mod bridges;
mod cancellation;
mod executors;
mod leaving;
mod many;
mod panics;
mod parallel;
mod reentrancy;
mod streams;
mod stress;
mod values;
mod waiting;

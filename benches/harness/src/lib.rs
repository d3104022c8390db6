//! Everything in the benchmark table that is not `reo!`.
//!
//! This crate does not depend on `reo-rt`, so a change there rebuilds only `benches/table`.
//!
//! A [`Row`] names some [`Contender`]s. Each puts its own [`ports`] into the same one of the
//! [`workloads`], which gives a [`Job`]. A [`Host`] times the job, and [`main`] prints the medians.

pub mod baselines;
mod cli;
mod host;
mod measure;
mod os;
pub mod ports;
mod report;
mod row;
#[cfg(test)]
mod tests;
pub mod workloads;

pub use cli::main;
pub use host::{Host, Job};
pub use os::{process_cpu, thread_cpu};
pub use row::{Contender, Peers, Pipeline, Protocol, Role, Row, Target};

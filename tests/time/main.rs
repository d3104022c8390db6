//! Timed steps, clocks and the stock parts that use them. All but `system` run on clocks that need
//! no sleeping.

#[macro_use]
mod support;

mod arguments;
mod clocks;
mod parts;
mod steps;
mod stock;
mod system;
#[cfg(feature = "tokio")]
mod tokio;

//! The compiler's steps, state spaces and checks, against the algebra.

mod checks;
mod circuit;
mod families;
mod generated;
mod regions;
mod steps;

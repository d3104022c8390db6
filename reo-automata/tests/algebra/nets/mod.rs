//! The compiler's steps, state spaces and checks, against the algebra.

mod checks;
mod circuit;
mod families;
mod folding;
mod generated;
mod patches;
mod steps;

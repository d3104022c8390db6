//! `automaton` and `dataflow`: their language, their stock parts and their examples.

mod automata;
mod composed;
mod dataflows;
mod ending;
mod generated;
mod paxos;
mod pid;
mod reentrancy;
mod slides;
mod stock;
mod support;

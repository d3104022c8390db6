//! `automaton` and `dataflow`: their language, their stock parts and their examples.

mod automata;
mod composed;
mod dataflows;
mod generated;
mod paxos;
mod pid;
mod slides;
mod stock;
mod support;

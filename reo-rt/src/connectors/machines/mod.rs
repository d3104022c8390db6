//! Stock automata.

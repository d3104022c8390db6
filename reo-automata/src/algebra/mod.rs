//! The algebra of constraint automata with memory cells.

//! What the code of automata and dataflows calls.

//! Joins ports to other crates.

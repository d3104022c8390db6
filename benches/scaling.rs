//! How connectors of run-time size scale.

fn main() {}

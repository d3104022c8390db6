//! The stock connectors of `reo_rt::connectors`.

mod broadcast;
mod collectives;
mod coordination;
mod families;
mod guards;
mod parts;
mod pools;
#[path = "../language/support.rs"]
mod support;

/// Each test runs at all of these: one party is the edge case, and a ring begins at three.
const SIZES: [usize; 4] = [1, 2, 3, 7];

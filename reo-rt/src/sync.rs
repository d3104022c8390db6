//! The synchronisation primitives, which are loom's when it checks the models.

#[cfg(loom)]
pub(crate) use loom::{
    sync::{Arc, atomic},
    thread,
};
#[cfg(not(loom))]
pub(crate) use std::{
    sync::{Arc, atomic},
    thread,
};

/// Keeps a value off its neighbours' cache lines.
#[repr(align(128))]
pub(crate) struct Padded<T>(pub(crate) T);

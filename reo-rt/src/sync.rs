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

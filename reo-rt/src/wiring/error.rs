//! Why `try_new` fails.

use std::fmt;

use reo_automata::net::{Fault, Instance};

/// The arguments of `try_new` give no valid wiring.
///
/// Its message names the definition and the cause: an index out of range, arithmetic that leaves
/// `usize`, arrays of unequal length, a node without an arrow in or out, a buffer with no room, or a
/// size or depth past the limit.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BuildError {
    message: String,
}

impl BuildError {
    pub(super) fn new(fault: &Fault, instances: &[Instance]) -> Self {
        let (root, own) = (&instances[0], &instances[fault.instance.0 as usize]);
        let within =
            if own.user.is_some() { format!("in `{}`, ", own.shape.name) } else { String::new() };
        Self { message: format!("cannot build `{}`: {within}{}", root.shape.name, fault.message) }
    }
}

impl fmt::Display for BuildError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.message.fmt(f)
    }
}

impl std::error::Error for BuildError {}

/// Makes `new` of `try_new`.
#[track_caller]
pub fn built<T>(result: Result<T, BuildError>) -> T {
    match result {
        Ok(connector) => connector,
        Err(error) => panic!("{error}"),
    }
}

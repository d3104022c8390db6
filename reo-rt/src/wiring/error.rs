//! Why `try_new` and `join` fail.

use std::fmt;

use reo_automata::net::{Fault, Instance};

/// The arguments of `try_new` give no valid wiring.
///
/// Its message names the definition and the cause: an index out of range, arithmetic that leaves
/// `usize`, arrays of unequal length, a node without an arrow in or out, a buffer with no room, a
/// fan-out of a type that is not known to be `Clone`, or a size or depth past the limit.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BuildError {
    message: String,
}

impl BuildError {
    pub(super) fn new(fault: &Fault, instances: &[Instance]) -> Self {
        Self {
            message: format!(
                "cannot build `{}`: {}",
                instances[0].shape.name,
                cause(fault, instances)
            ),
        }
    }
}

/// What is wrong, and in which definition if that is used as a part.
pub(super) fn cause(fault: &Fault, instances: &[Instance]) -> String {
    let own = &instances[fault.instance.0 as usize];
    let within =
        if own.user.is_some() { format!("in `{}`, ", own.shape.name) } else { String::new() };
    within + &fault.message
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

/// Why a party could not [join](crate::Joiner). The connector is as it was before.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum JoinError {
    /// The joiner is closed.
    Closed,
    /// Every port of the party would be disconnected at once.
    Disconnected,
    /// The arguments give no valid wiring, for this reason. See [`BuildError`].
    Invalid(String),
}

impl fmt::Display for JoinError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cause = match self {
            Self::Closed => "the joiner is closed",
            Self::Disconnected => "all ports of the party would be disconnected",
            Self::Invalid(cause) => cause,
        };
        write!(f, "cannot join: {cause}")
    }
}

impl std::error::Error for JoinError {}

//! What can go wrong between sites.

use serde::{Deserialize, Serialize};
use std::fmt;

use super::wire::MAX_VALUE;

/// Why a call on a [`Site`](super::Site) failed, or why a port was disconnected other than by an orderly end.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// Zenoh could not be set up, or would ignore a security setting; the text says why.
    Network(String),
    /// No host of that name answered within the lease, or it did not let this site in.
    NoHost,
    /// The host has another definition, or speaks another version of the protocol; the text says what differs.
    Mismatch(String),
    /// The port has been claimed before, by this site or another.
    Claimed,
    /// The [`Site`](super::Site) that claimed the port has been dropped.
    Left,
    /// The host has gone, or has given up on this site.
    HostLost,
    /// A site that was still needed was killed, or did not answer within the lease.
    SiteLost,
    /// The value of this operation has been lost with the site that held it.
    ValueLost,
    /// A value takes more than [`MAX_VALUE`] bytes.
    TooLarge,
    /// A value could not be serialised or deserialised; the text is the reason.
    Encoding(String),
    /// A user function panicked at the host.
    Poisoned,
    /// The connector has stopped, because a guard, a `scan` or an automaton could not get a value; the text says why.
    Stopped(String),
    /// Two hosts have this name on one network.
    NameTaken,
}

/// [`Error`] on the wire, kept apart so that serde's traits are no part of its public face.
#[derive(Serialize, Deserialize)]
#[serde(remote = "Error")]
pub(super) enum WireError {
    Network(String),
    NoHost,
    Mismatch(String),
    Claimed,
    Left,
    HostLost,
    SiteLost,
    ValueLost,
    TooLarge,
    Encoding(String),
    Poisoned,
    Stopped(String),
    NameTaken,
}

impl Error {
    /// Whether it befell one value, so that the port goes on.
    pub(super) fn is_of_one_value(&self) -> bool {
        matches!(self, Self::ValueLost | Self::TooLarge | Self::Encoding(_))
    }

    pub(super) fn network(cause: zenoh::Error) -> Self {
        Self::Network(cause.to_string())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Network(cause) => write!(f, "cannot set up Zenoh: {cause}"),
            Self::NoHost => f.write_str("no host of that name answered within the lease"),
            Self::Mismatch(difference) => {
                write!(f, "this process does not match the host: {difference}")
            }
            Self::Claimed => f.write_str("the port has been claimed before"),
            Self::Left => f.write_str("the `Site` that claimed the port has been dropped"),
            Self::HostLost => f.write_str("the connection to the host has ended"),
            Self::SiteLost => f.write_str("a site was killed or stopped answering"),
            Self::ValueLost => f.write_str("the value was lost with the site that held it"),
            Self::TooLarge => write!(f, "the value takes more than {MAX_VALUE} bytes"),
            Self::Encoding(cause) => write!(f, "the value cannot cross between sites: {cause}"),
            Self::Poisoned => f.write_str("a user function panicked at the host"),
            Self::NameTaken => f.write_str("two hosts have this name on one network"),
            Self::Stopped(cause) => {
                write!(f, "the connector has stopped for want of a value: {cause}")
            }
        }
    }
}

impl std::error::Error for Error {}

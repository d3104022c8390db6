//! What `#[reo(remote)]` tells of a connector, and what two processes compare to know that they have the same one.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::any::Any;
use std::sync::Arc;

use super::codec::Codec;
use super::member::FarPort;
use crate::{AsyncReceiver, AsyncSender, Receiver, Sender, port};

/// A connector whose definition has `#[reo(remote)]`, and whose ports' types have serde's traits.
///
/// Only `reo!` implements it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be used across sites",
    note = "put `#[reo(remote)]` on its definition"
)]
pub trait Remote {
    #[doc(hidden)]
    fn describe(&self) -> Description;
}

/// A sender or receiver, of either kind, whose values are `Serialize` and `DeserializeOwned`.
pub trait Port: Sealed {}

pub trait Sealed {
    fn erase(&self) -> Erased;
    fn restore(port: Claimed) -> Self;
    fn declaration(name: &str) -> String;
}

/// A port of the connector that a site was given.
#[derive(Clone)]
pub struct Erased {
    pub(super) port: Arc<port::Port>,
    pub(super) codec: Codec,
}

pub struct Claimed(pub(super) port::Port);

macro_rules! ports {
    ($($handle:ident: $keyword:literal),*) => {$(
        impl<T: Serialize + DeserializeOwned + Send + 'static> Port for $handle<T> {}

        impl<T: Serialize + DeserializeOwned + Send + 'static> Sealed for $handle<T> {
            fn erase(&self) -> Erased {
                Erased { port: self.port.port.clone(), codec: Codec::of::<T>() }
            }

            fn restore(Claimed(port): Claimed) -> Self {
                Self::new(Arc::new(port).into())
            }

            fn declaration(name: &str) -> String {
                format!("{} {name}: {}", $keyword, type_name::<T>())
            }
        }

        impl<T> $handle<T> {
            /// The cause of the latest `Disconnected` on a port that a [`Site`](super::Site) has claimed.
            ///
            /// It is `None` if there was none, if it was an orderly end, and for any other port.
            pub fn fault(&self) -> Option<super::Error> {
                (&**self.port.far.as_ref()? as &dyn Any).downcast_ref::<FarPort>()?.fault()
            }
        }
    )*};
}

ports!(Sender: "input", Receiver: "output", AsyncSender: "input", AsyncReceiver: "output");

/// Built by generated code.
pub struct Description {
    pub(super) definition: Definition,
    pub(super) ports: Vec<Erased>,
}

impl Description {
    /// `source` is a digest of the definition's tokens.
    pub fn new(name: &str, source: u64) -> Self {
        Self {
            definition: Definition { name: name.into(), source, wiring: 0, ports: Vec::new() },
            ports: Vec::new(),
        }
    }

    /// Adds the declaration of one port.
    pub fn port<P: Port>(self, name: &str, port: &P) -> Self {
        self.declare(name, std::slice::from_ref(port))
    }

    /// Adds the declaration of an array of ports.
    pub fn array<P: Port>(self, name: &str, ports: &[P]) -> Self {
        self.declare(&format!("{name}[{}]", ports.len()), ports)
    }

    fn declare<P: Port>(mut self, name: &str, ports: &[P]) -> Self {
        self.definition.ports.push(P::declaration(name));
        self.ports.extend(ports.iter().map(P::erase));
        self
    }

    /// # Panics
    ///
    /// If the struct's fields were replaced by ports from elsewhere.
    pub(super) fn of(connector: &impl Remote) -> Self {
        let mut description = connector.describe();
        if let Some(first) = description.ports.first() {
            let connector = &first.port.connector;
            let is_own = |Erased { port, .. }: &Erased| {
                Arc::ptr_eq(&port.connector, connector) && port.far.is_none()
            };
            assert!(
                description.ports.iter().all(is_own),
                "a site needs a connector as `new` gave it"
            );
            description.definition.wiring = connector.layout.net.fingerprint();
        }
        description
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Definition {
    pub name: String,
    /// A digest of the definition's tokens.
    pub source: u64,
    /// A digest of the circuit, once sizes are known and parts from elsewhere are filled in.
    pub wiring: u64,
    /// Each declaration of ports, such as `input jobs[4]: Vec<u8>`.
    pub ports: Vec<String>,
}

impl Definition {
    /// What sets this process apart from the host, for a person to read.
    pub fn difference(&self, host: &Self) -> Option<String> {
        let name = &host.name;
        let port = self.ports.iter().zip(&host.ports).find(|(ours, theirs)| ours != theirs);
        Some(if self.name != *name {
            format!("it has `{}` where the host has `{name}`", self.name)
        } else if let Some((ours, theirs)) = port {
            format!("it has `{ours}` where the host has `{theirs}`")
        } else if self.source != host.source {
            format!("it was built from another definition of `{name}`")
        } else if self != host {
            format!(
                "its `{name}` is wired differently, by its arguments or by a part defined elsewhere"
            )
        } else {
            return None;
        })
    }
}

/// The name of `T` without its paths, which differ between two programs that share a module.
fn type_name<T>() -> String {
    let mut segments: Vec<&str> = std::any::type_name::<T>().split("::").collect();
    let last = segments.pop();
    let before_path = |segment: &'static str| {
        segment.trim_end_matches(|c: char| c.is_alphanumeric() || "_{}".contains(c))
    };
    segments.into_iter().map(before_path).chain(last).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn type_names_lose_their_paths() {
        struct Job;
        assert_eq!(
            super::type_name::<(Vec<Option<Job>>, [String; 2])>(),
            "(Vec<Option<Job>>, [String; 2])"
        );
    }
}

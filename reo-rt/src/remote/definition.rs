//! What `#[reo(remote)]` tells of a connector, and what two processes compare to know that they have the same one.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::any::Any;
use std::sync::Arc;

use super::Error;
use super::codec::Codec;
use super::member::{FarPort, Member, Twin};
use super::wire::{Format, Outcome, Payload, PortId, Request};
use crate::scheduler::Connector;
use crate::wiring::JoinError;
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

/// What a site can claim: a sender or receiver, of either kind, whose values are `Serialize` and
/// `DeserializeOwned`; or a [`Joiner`](crate::Joiner) whose parameters are, and whose party has such ports.
pub trait Port: Sealed {}

pub trait Sealed: Sized {
    fn declaration(name: &str) -> String;
    fn add_to(&self, description: &mut Description);
    fn claim(&self, claimant: Claimant<'_>) -> Result<Self, Error>;
}

pub struct Claimant<'a> {
    pub(super) member: &'a Arc<Member>,
    pub(super) description: &'a Description,
}

/// A port of the connector that a site was given, or of one of its parties.
#[derive(Clone)]
pub(super) struct Erased {
    pub port: Arc<port::Port>,
    pub codec: Codec,
}

/// A joiner of that connector.
pub(super) trait ErasedJoiner: Send + Sync {
    /// Gives the ports of each declaration.
    fn join(&self, arguments: &Payload, format: Format) -> Result<Vec<Vec<Erased>>, JoinError>;

    fn close(&self);

    fn len(&self) -> usize;
}

impl Claimant<'_> {
    fn port(&self, own: &Arc<port::Port>) -> Result<Arc<port::Port>, Error> {
        let ports = &self.description.ports;
        let at = ports.iter().position(|it| Arc::ptr_eq(&it.port, own));
        let at = at.expect("`claim` was given a port of another connector");
        if let Outcome::Failed(error) = self.member.call(Request::Claim(PortId(at))) {
            return Err(error);
        }
        let far =
            FarPort::new(self.member.clone(), PortId(at), ports[at].codec, Twin::Port(own.clone()));
        let (connector, name) = (own.connector.clone(), own.name.clone());
        Ok(port::Port::far(connector, own.socket.is_input, name, Arc::new(far)).into())
    }
}

macro_rules! ports {
    ($($handle:ident: $keyword:literal),*) => {$(
        impl<T: Serialize + DeserializeOwned + Send + 'static> Port for $handle<T> {}

        impl<T: Serialize + DeserializeOwned + Send + 'static> Sealed for $handle<T> {
            fn declaration(name: &str) -> String {
                format!("{} {name}: {}", $keyword, type_name::<T>())
            }

            fn add_to(&self, description: &mut Description) {
                let port = self.port.port.clone();
                description.note_connector(Some(&port.connector).filter(|_| port.far.is_none()));
                description.ports.push(Erased { port, codec: Codec::of::<T>() });
            }

            fn claim(&self, claimant: Claimant<'_>) -> Result<Self, Error> {
                Ok(Self::new(claimant.port(&self.port.port)?.into()))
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
    /// `None` if it has neither ports nor joiners.
    pub(super) connector: Option<Arc<Connector>>,
    pub(super) ports: Vec<Erased>,
    pub(super) joiners: Vec<Arc<dyn ErasedJoiner>>,
}

impl Description {
    /// `source` is a digest of the definition's tokens.
    pub fn new(name: &str, source: u64) -> Self {
        Self {
            definition: Definition { name: name.into(), source, wiring: 0, ports: Vec::new() },
            connector: None,
            ports: Vec::new(),
            joiners: Vec::new(),
        }
    }

    /// Adds the declaration of one port, or of a joiner.
    pub fn port<P: Port>(self, name: &str, port: &P) -> Self {
        self.declare(name, std::slice::from_ref(port))
    }

    /// Adds the declaration of an array of ports.
    pub fn array<P: Port>(self, name: &str, ports: &[P]) -> Self {
        self.declare(&format!("{name}[{}]", ports.len()), ports)
    }

    fn declare<P: Port>(mut self, name: &str, ports: &[P]) -> Self {
        self.definition.ports.push(P::declaration(name));
        ports.iter().for_each(|port| port.add_to(&mut self));
        self
    }

    /// Takes in the connector of a field, which has none if it is far or has been used.
    ///
    /// # Panics
    ///
    /// If the struct's fields were replaced by others.
    pub(super) fn note_connector(&mut self, connector: Option<&Arc<Connector>>) {
        let is_own = connector
            .is_some_and(|it| Arc::ptr_eq(self.connector.get_or_insert_with(|| it.clone()), it));
        assert!(is_own, "a site needs a connector as `new` gave it");
    }

    pub(super) fn of(connector: &impl Remote) -> Self {
        let mut description = connector.describe();
        if let Some(connector) = &description.connector {
            description.definition.wiring = connector.lock().layout.net.fingerprint();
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
pub(super) fn type_name<T>() -> String {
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

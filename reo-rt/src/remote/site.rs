//! A process's part in a connector.

use std::fmt;
use std::sync::Arc;
use std::thread::JoinHandle;

use super::config::Role;
use super::definition::{Claimed, Description, Erased};
use super::member::{self, FarPort, Member};
use super::network::Network;
use super::wire::{Outcome, PortId, Request};
use super::{Config, Error, Port, Remote, Traffic, host, off_runtime};

/// A process's part in a connector of type `C` that spans several.
///
/// Dropping it closes the ports that it has claimed, and blocks until the values that it still owes are handed over.
/// The host goes on serving for as long as other sites keep receiving, and then disconnects them. So keep a site for
/// as long as its ports, and drop it before `std::process::exit`.
#[must_use = "dropping a site closes its ports"]
pub struct Site<C> {
    connector: C,
    ports: Vec<Erased>,
    member: Arc<Member>,
    host: Option<JoinHandle<()>>,
}

impl<C: Remote> Site<C> {
    /// Runs `connector` in this process, and lets others attach to it by `name`, which may be any text.
    ///
    /// # Errors
    ///
    /// [`Error::Network`] if Zenoh cannot start, for instance because the address is in use, or if it would ignore a
    /// security setting of `config`.
    pub fn host(config: &Config, name: &str, connector: C) -> Result<Self, Error> {
        Self::start(config, name, connector, Role::Host)
    }

    /// Joins the connector that is hosted under `name`, and waits up to a lease for its host to appear.
    ///
    /// `connector` must be made with the same arguments as the host's. It is compared with the host's, and lends its
    /// `filter`s and `route`s; nothing is sent through it.
    ///
    /// # Errors
    ///
    /// [`Error::Network`] as for [`host`](Self::host), [`Error::NoHost`] or [`Error::Mismatch`]. A wrong or missing
    /// password gives `Network` in Zenoh's mode `client`, and `NoHost` in the mode `peer`.
    pub fn attach(config: &Config, name: &str, connector: C) -> Result<Self, Error> {
        Self::start(config, name, connector, Role::Member)
    }

    fn start(config: &Config, name: &str, connector: C, role: Role) -> Result<Self, Error> {
        let description = Description::of(&connector);
        let (member, host) = off_runtime(|| {
            let network = Network::open(config, name, role)?;
            let started =
                match role {
                    Role::Host => host::start(&network, &description)
                        .map(|(member, host)| (member, Some(host))),
                    Role::Member => member::attach(&network, &description.definition)
                        .map(|member| (member, None)),
                };
            started.inspect_err(|_| network.close())
        })?;
        Ok(Self { connector, ports: description.ports, member, host })
    }
}

impl<C> Site<C> {
    /// Takes the port that `select` points to, as in `site.claim(|ports| &ports.workers[2])`.
    ///
    /// A port is claimed once, by one site; clone the handle to share it there. Until then it counts as open.
    ///
    /// # Errors
    ///
    /// [`Error::Claimed`] or [`Error::HostLost`].
    ///
    /// # Panics
    ///
    /// If `select` gives a port of another connector.
    pub fn claim<P: Port>(&self, select: impl FnOnce(&C) -> &P) -> Result<P, Error> {
        let twin = select(&self.connector).erase();
        let id = self.ports.iter().position(|own| Arc::ptr_eq(&own.port, &twin.port));
        let id = PortId(id.expect("`claim` was given a port of another connector"));
        self.call(Request::Claim(id))?;
        let (connector, socket) = (twin.port.connector.clone(), twin.port.socket);
        let far = Arc::new(FarPort::new(self.member.clone(), id, twin));
        Ok(P::restore(Claimed(crate::port::Port::new(connector, socket, Some(far)))))
    }

    /// Blocks until every port of the connector has been claimed and closed. This is for a host that only serves.
    ///
    /// # Errors
    ///
    /// [`Error::SiteLost`], [`Error::Poisoned`] or [`Error::Stopped`] if that happened on the way, and
    /// [`Error::HostLost`].
    pub fn wait(&self) -> Result<(), Error> {
        self.call(Request::AwaitEnd)?;
        self.member.fault().map_or(Ok(()), Err)
    }

    /// Tells, without waiting for a port to fail, whether a site or the host has been lost, or the
    /// connector is poisoned or has stopped.
    pub fn fault(&self) -> Option<Error> {
        self.member.fault().or_else(|| self.member.has_ended().then_some(Error::HostLost))
    }

    /// The TCP port on which this site listens, if it was configured by [`Config::loopback`].
    pub fn loopback_port(&self) -> Option<u16> {
        self.member.network.address.loopback
    }

    /// How many bytes of values have left and reached this site so far.
    pub fn traffic(&self) -> Traffic {
        self.member.network.traffic()
    }

    fn call(&self, request: Request) -> Result<(), Error> {
        match self.member.call(request) {
            Outcome::Failed(error) => Err(error),
            _ => Ok(()),
        }
    }
}

impl<C> Drop for Site<C> {
    fn drop(&mut self) {
        self.member.leave();
        match self.host.take() {
            Some(host) => drop(host.join()),
            None => off_runtime(|| self.member.network.close()),
        }
        self.member.depot.close();
    }
}

impl<C> fmt::Debug for Site<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Site")
            .field("is_host", &self.host.is_some())
            .field("loopback_port", &self.loopback_port())
            .finish_non_exhaustive()
    }
}

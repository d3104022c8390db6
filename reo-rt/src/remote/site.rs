//! A process's part in a connector.

use std::fmt;
use std::sync::Arc;

use super::config::Role;
use super::definition::{Claimant, Description};
use super::member::{self, Member};
use super::network::Network;
use super::wire::{Outcome, Request};
use super::{Config, Error, Port, Remote, Traffic, host, off_runtime};

/// A process's part in a connector of type `C` that spans several.
///
/// Dropping it closes the ports that it has claimed, and blocks until the values that it still owes are handed over.
/// The host goes on serving for as long as other sites keep receiving, and then disconnects them. So keep a site for
/// as long as its ports, and drop it before `std::process::exit`.
#[must_use = "dropping a site closes its ports"]
pub struct Site<C> {
    connector: C,
    description: Description,
    member: Arc<Member>,
    host: Option<host::Hosting>,
}

impl<C: Remote> Site<C> {
    /// Runs `connector` in this process, and lets others attach to it by `name`, which may be any text.
    ///
    /// # Errors
    ///
    /// [`Error::Network`] if Zenoh cannot start, for instance because the address is in use, or if it would ignore a
    /// security setting of `config`. [`Error::NameTaken`] if another host that it can see has this name.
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
    /// [`Error::Network`] as for [`host`](Self::host), [`Error::NoHost`], [`Error::Mismatch`], or
    /// [`Error::NameTaken`] if it sees two hosts. A password or certificate that is not accepted gives `Network` in
    /// Zenoh's mode `client`, and `NoHost` in the mode `peer`.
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
        Ok(Self { connector, description, member, host })
    }
}

impl<C> Site<C> {
    /// Takes the port that `select` points to, as in `site.claim(|ports| &ports.workers[2])`.
    ///
    /// A port is claimed once, by one site; clone the handle to share it there. Until then it counts as open.
    ///
    /// A [`Joiner`](crate::Joiner) may be claimed by any number of sites. It stays open until one of them closes it, or
    /// the host's site is dropped.
    ///
    /// # Errors
    ///
    /// [`Error::Claimed`] or [`Error::HostLost`].
    ///
    /// # Panics
    ///
    /// If `select` gives a port of another connector.
    pub fn claim<P: Port>(&self, select: impl FnOnce(&C) -> &P) -> Result<P, Error> {
        select(&self.connector)
            .claim(Claimant { member: &self.member, description: &self.description })
    }

    /// Blocks until every port of the connector has been claimed and closed, and every joiner and every port
    /// of a party has been closed. This is for a host that only serves.
    ///
    /// # Errors
    ///
    /// [`Error::SiteLost`], [`Error::Poisoned`] or [`Error::Stopped`] if that happened on the way, and
    /// [`Error::HostLost`].
    pub fn wait(&self) -> Result<(), Error> {
        if let Outcome::Failed(error) = self.member.call(Request::AwaitEnd) {
            return Err(error);
        }
        self.member.fault().map_or(Ok(()), Err)
    }

    /// Tells, without waiting for a port to fail, whether a site or the host has been lost, or the
    /// connector is poisoned or has stopped.
    ///
    /// It also shows the fault of a value that a bridge, a stream, a sink or an owning iterator of this site has gone
    /// past, since those hide their port; and [`Error::NameTaken`] while a host sees another of its name.
    pub fn fault(&self) -> Option<Error> {
        let has_rival = || self.host.as_ref().is_some_and(host::Hosting::has_rival);
        (self.member.fault())
            .or_else(|| self.member.skipped())
            .or_else(|| self.member.has_ended().then_some(Error::HostLost))
            .or_else(|| self.member.has_lost_parties().then_some(Error::SiteLost))
            .or_else(|| has_rival().then_some(Error::NameTaken))
    }

    /// The TCP port on which this site listens, if it was configured by [`Config::loopback`].
    pub fn loopback_port(&self) -> Option<u16> {
        self.member.network.address.loopback
    }

    /// How many bytes of values have left and reached this site so far.
    pub fn traffic(&self) -> Traffic {
        self.member.network.traffic()
    }
}

impl<C> Drop for Site<C> {
    fn drop(&mut self) {
        self.member.leave();
        match self.host.take() {
            Some(host) => drop(host.thread.join()),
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

//! Which site has each port, and whether it is closed.

use reo_automata::net::Kind;
use std::sync::Arc;

use super::Host;
use super::bridge::Bridge;
use super::operations::Ticket;
use crate::remote::Error;
use crate::remote::wire::{JoinerId, Outcome, PortId, SiteId};

pub(super) struct Port {
    /// Operations may outlast the port of a party, which is forgotten when it closes.
    pub bridge: Arc<Bridge>,
    pub owner: Option<SiteId>,
    pub joiner: Option<JoinerId>,
    closed: bool,
}

impl Port {
    pub fn new(bridge: Bridge) -> Self {
        Self { bridge: bridge.into(), owner: None, joiner: None, closed: false }
    }

    pub fn of_party(bridge: Bridge, owner: SiteId, joiner: JoinerId) -> Self {
        Self { owner: Some(owner), joiner: Some(joiner), ..Self::new(bridge) }
    }

    pub fn is_open_at(&self, site: SiteId) -> bool {
        self.owner == Some(site) && !self.closed
    }

    pub fn may_deliver(&self) -> bool {
        self.bridge.kind() == Kind::Output && !self.bridge.is_disconnected()
    }
}

impl Host {
    pub(super) fn claim(&mut self, ticket @ (site, _): Ticket, port: PortId) {
        let outcome = match self.ports.get_mut(&port).expect("the port exists") {
            Port { owner: Some(_), .. } => Outcome::Failed(Error::Claimed),
            Port { closed: true, .. } => Outcome::Failed(Error::HostLost),
            Port { owner, .. } => {
                *owner = Some(site);
                Outcome::Done
            }
        };
        self.answer(ticket, outcome);
    }

    /// Whether it is the port of a party, and has been closed.
    pub(super) fn is_forgotten(&self, port: PortId) -> bool {
        port < self.next_port && !self.ports.contains_key(&port)
    }

    pub(super) fn close_ports(&mut self, of: impl Fn(Option<SiteId>) -> bool) {
        let ports = self.ports.iter().filter(|(_, port)| of(port.owner));
        for port in Vec::from_iter(ports.map(|(&id, _)| id)) {
            self.close(port);
        }
    }

    pub(super) fn close(&mut self, id: PortId) {
        let port = self.ports.get_mut(&id).expect("the port exists");
        port.closed = true;
        port.bridge.close();
        if port.joiner.is_some() {
            self.ports.remove(&id);
        }
        self.report_trouble();
        self.announce_end();
    }

    pub(super) fn announce_end(&mut self) {
        if !self.awaiting_end.is_empty()
            && self.ports.values().all(|port| port.closed)
            && self.joiners.iter().all(|joiner| joiner.is_closed)
        {
            for ticket in std::mem::take(&mut self.awaiting_end) {
                self.answer(ticket, Outcome::Done);
            }
        }
    }

    /// The ports on which an operation would fail even if the host stayed.
    pub(super) fn ended_ports(&self) -> Vec<PortId> {
        let ended = self.ports.iter().filter(|(_, port)| port.bridge.is_disconnected());
        ended.map(|(&id, _)| id).collect()
    }
}

//! The host: one thread that performs every site's operations on the real connector.
//!
//! A step, a withdrawal and the loss of a site are therefore ordered by the connector's own lock, as in one process.

mod bridge;
mod custodian;
mod functions;
mod ledger;
mod members;
mod operations;
mod source;
mod tags;

use crossbeam_channel::{Receiver, Sender, at, never, select_biased, unbounded};
use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::Instant;

use super::definition::{Definition, Description};
use super::depot::Depot;
use super::member::Member;
use super::network::{Incoming, Network, Presence};
use super::wire::{Payload, RequestId, SiteId, ToHost, ToMember, VERSION, ValueId};
use super::{Error, spawn};
use ledger::Ledger;
use members::Guest;
use operations::{Operation, Port};

/// What reaches the host from the sites.
enum Event {
    Presence(Presence),
    Far(SiteId, Incoming<ToHost>),
    Near(ToHost),
}

/// What the host's own work gives rise to.
enum Notice {
    Ready(SiteId, RequestId),
    Dropped(ValueId),
    HandedOver(ValueId, Option<Payload>),
}

struct Host {
    me: SiteId,
    network: Arc<Network>,
    definition: Definition,
    near: Arc<Member>,
    guests: HashMap<SiteId, Guest>,
    ports: Vec<Port>,
    pending: HashMap<(SiteId, RequestId), Operation>,
    awaiting_end: Vec<(SiteId, RequestId)>,
    leaving: HashSet<SiteId>,
    ledger: Ledger,
    fault: Option<Error>,
    notify: Sender<Notice>,
    notices: Receiver<Notice>,
    /// Once the host's own site has left: when it stops waiting for readers.
    closing: Option<Instant>,
}

/// Starts the host's thread, and gives the member that stands for the host's own process.
pub(super) fn start(
    network: &Arc<Network>,
    Description { definition, ports }: &Description,
) -> Result<(Arc<Member>, JoinHandle<()>), Error> {
    let trouble = Arc::default();
    if let Some(first) = ports.first() {
        functions::install(&first.port.connector, &trouble);
    }
    let me = network.address.site;
    let (report, events) = unbounded();
    let (far, near) = (report.clone(), report.clone());
    network.watch(&format!("member/{}", me.0), move |presence| {
        drop(report.send(Event::Presence(presence)))
    })?;
    network.listen(move |site, incoming| drop(far.send(Event::Far(site, incoming))))?;
    let depot = Depot::open(network, me)?;
    network.announce(&format!("host/{VERSION}"))?;

    let near =
        Member::new(network.clone(), depot, move |message| drop(near.send(Event::Near(message))));
    let (notify, notices) = unbounded();
    let host = Host {
        me,
        network: network.clone(),
        definition: definition.clone(),
        near: near.clone(),
        guests: HashMap::new(),
        ports: ports.iter().map(|port| Port::new(port.clone(), trouble.clone())).collect(),
        pending: HashMap::new(),
        awaiting_end: Vec::new(),
        leaving: HashSet::new(),
        ledger: Ledger::default(),
        fault: None,
        notify,
        notices,
        closing: None,
    };
    Ok((near, spawn("reo-host", move || host.run(&events))))
}

impl Host {
    fn run(mut self, events: &Receiver<Event>) {
        while self.closing.is_none_or(|deadline| self.is_needed(deadline)) {
            let deadline =
                self.closing.filter(|_| !self.ledger.has_transfers()).map_or_else(never, at);
            select_biased! {
                recv(self.notices) -> notice => self.on_notice(notice.expect("the host has a sender")),
                recv(events) -> event => self.on_event(event.expect("the host's member has a sender")),
                recv(deadline) -> _ => {}
            }
            self.settle();
        }
        self.shut_down(events);
    }

    fn on_event(&mut self, event: Event) {
        match event {
            Event::Presence(presence) => self.on_presence(&presence),
            Event::Far(site, incoming) => self.on_frame(site, incoming),
            Event::Near(message) => self.on_message(self.me, message),
        }
    }

    fn on_message(&mut self, site: SiteId, message: ToHost) {
        match message {
            ToHost::Request(id, request) => self.on_request(site, id, request),
            ToHost::Withdraw(id) => self.conclude(site, id),
            ToHost::Fetched(id) => self.ledger.finish(ledger::Transfer::Delivery(site, id)),
            ToHost::Leave => self.on_leave(site),
            ToHost::Hello(_) | ToHost::Join { .. } => self.expel(site),
        }
    }

    fn on_notice(&mut self, notice: Notice) {
        match notice {
            Notice::Ready(site, id) => self.conclude(site, id),
            Notice::Dropped(value) => self.ledger.exit(value),
            Notice::HandedOver(value, payload) => self.on_handover(value, payload),
        }
    }

    /// Follows up everything that the last event has caused.
    fn settle(&mut self) {
        while let Ok(notice) = self.notices.try_recv() {
            self.on_notice(notice);
        }
        self.report_trouble();
        self.dismiss_leavers();
        for (site, value) in self.ledger.take_forgotten() {
            self.tell(site, ToMember::Forget(value));
        }
    }

    /// Passes on what has gone wrong within the connector, if anything.
    fn report_trouble(&mut self) {
        if let Some(fault) = self.ports.first().and_then(Port::trouble) {
            self.report(fault);
        }
    }

    /// Tells every site, ahead of the disconnections that it explains. A lost site gives way to a fault
    /// that stops the connector.
    fn report(&mut self, fault: Error) {
        if self.fault.as_ref().is_none_or(|known| *known != fault && *known == Error::SiteLost) {
            for &site in self.guests.keys().chain([&self.me]) {
                self.tell(site, ToMember::Fault(fault.clone()));
            }
            self.fault = Some(fault);
        }
    }
}

/// Also when its thread panics, nobody may be left waiting.
impl Drop for Host {
    fn drop(&mut self) {
        self.near.end(Vec::new());
        self.network.close();
    }
}

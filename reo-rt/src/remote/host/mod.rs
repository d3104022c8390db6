//! The host: one thread that performs every site's operations on the real connector.
//!
//! A step, a withdrawal and the loss of a site are therefore ordered by the connector's own lock, as in one process.

mod awaited;
mod bridge;
mod connector;
mod custodian;
mod functions;
mod ledger;
mod members;
mod operations;
mod parties;
mod ports;
mod sequel;
mod source;
mod tags;

use crossbeam_channel::{Receiver, Sender, at, never, select_biased, unbounded};
use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::Instant;

use super::definition::{Definition, Description};
use super::depot::Depot;
use super::link::Link;
use super::member::Member;
use super::network::{Network, Presence};
use super::wire::{Message, Payload, PortId, SiteId, ToHost, ToMember, ValueId};
use super::{Error, lock, spawn};
use crate::scheduler::Connector;
use bridge::{Bridge, Pending};
use custodian::Keeper;
use ledger::Ledger;
use members::Guest;
use operations::{Batch, Deferral, Ticket};
use parties::Joiner;
use ports::Port;

/// What reaches the host from the sites.
enum Event {
    /// Without a message, the link has ended.
    Far(Arc<Link>, Option<Message>),
    Near(ToHost),
}

/// What the host's own work gives rise to.
enum Notice {
    Ready(Ticket),
    Dropped(ValueId),
    Arrived(ValueId, Option<Payload>),
}

struct Host {
    me: SiteId,
    network: Arc<Network>,
    definition: Definition,
    near: Arc<Member>,
    guests: HashMap<SiteId, Guest>,
    connector: Option<Arc<Connector>>,
    ports: BTreeMap<PortId, Port>,
    next_port: PortId,
    joiners: Vec<Joiner>,
    pending: HashMap<Ticket, (Batch, Pending)>,
    /// Those that are to be withdrawn once some values have come.
    deferred: HashMap<Ticket, Deferral>,
    keeper: Keeper,
    awaiting_end: Vec<Ticket>,
    leaving: HashSet<SiteId>,
    ledger: Ledger,
    fault: Option<Error>,
    notify: Sender<Notice>,
    notices: Receiver<Notice>,
    /// Once the host's own site has left: when it stops waiting for readers.
    closing: Option<Instant>,
}

/// What a site keeps of the host that it runs.
pub(super) struct Hosting {
    pub thread: JoinHandle<()>,
    rivals: Arc<Mutex<HashSet<SiteId>>>,
}

impl Hosting {
    /// Whether another host has the same name, as may come to light when two networks are joined.
    pub fn has_rival(&self) -> bool {
        !lock(&self.rivals).is_empty()
    }
}

/// Announces the host, and gives the other hosts of its name as they come and go.
fn take_name(network: &Network) -> Result<Arc<Mutex<HashSet<SiteId>>>, Error> {
    let is_free = || if network.hosts()?.is_empty() { Ok(()) } else { Err(Error::NameTaken) };
    // Before, so as not to disturb a host that is there; and after, for one that starts at the same time.
    is_free()?;
    network.announce()?;
    is_free()?;
    let rivals = Arc::<Mutex<HashSet<SiteId>>>::default();
    let (seen, me) = (rivals.clone(), network.address.site);
    network.watch_hosts(move |Presence { site, alive, .. }| match alive && site != me {
        true => _ = lock(&seen).insert(site),
        false => _ = lock(&seen).remove(&site),
    })?;
    Ok(rivals)
}

/// Starts the host's thread, and gives the member that stands for the host's own process.
pub(super) fn start(
    network: &Arc<Network>,
    Description { definition, connector, ports, joiners }: &Description,
) -> Result<(Arc<Member>, Hosting), Error> {
    let keeper = Keeper::default();
    connector.iter().for_each(|connector| keeper.install(connector));
    let (me, (near, events)) = (network.address.site, unbounded());
    let (depot, far) = (Depot::new(network, me), near.clone());
    network.accept(depot.handler(move |link, it| drop(far.send(Event::Far(link.clone(), it)))));
    let rivals = take_name(network)?;

    let to_host = move |message| drop(near.send(Event::Near(message)));
    let near = Arc::new(Member::new(network.clone(), depot, to_host));
    let bridges = ports.iter().map(|port| Bridge::new(port.clone(), &network.config, &keeper));
    let (notify, notices) = unbounded();
    let host = Host {
        me,
        network: network.clone(),
        definition: definition.clone(),
        near: near.clone(),
        guests: HashMap::new(),
        ports: (0..).map(PortId).zip(bridges.map(Port::new)).collect(),
        connector: connector.clone(),
        next_port: PortId(ports.len()),
        joiners: joiners
            .iter()
            .map(|real| Joiner { real: real.clone(), is_closed: false })
            .collect(),
        pending: HashMap::new(),
        deferred: HashMap::new(),
        keeper,
        awaiting_end: Vec::new(),
        leaving: HashSet::new(),
        ledger: Ledger::default(),
        fault: None,
        notify,
        notices,
        closing: None,
    };
    Ok((near, Hosting { thread: spawn("reo-host", move || host.run(&events)), rivals }))
}

impl Host {
    fn run(mut self, events: &Receiver<Event>) {
        while self.closing.is_none_or(|deadline| self.is_needed(deadline)) {
            let deadline = self.closing.filter(|_| !self.has_transfers()).map_or_else(never, at);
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
        lock(&self.keeper.awaited).begin_event();
        match event {
            Event::Far(link, message) => self.on_link(&link, message),
            Event::Near(message) => self.on_message(self.me, message),
        }
    }

    fn on_message(&mut self, site: SiteId, message: ToHost) {
        match message {
            ToHost::Request(id, request) => self.on_request((site, id), request),
            ToHost::Withdraw(id) => self.withdraw((site, id)),
            ToHost::Fetched(id, index) => {
                self.ledger.finish(ledger::Transfer::Delivery(site, id, index));
            }
            ToHost::Leave => self.on_leave(site),
        }
    }

    fn on_notice(&mut self, notice: Notice) {
        match notice {
            Notice::Ready(ticket) => self.on_ready(ticket),
            Notice::Dropped(value) => {
                self.ledger.exit(value);
                self.resume(value, None);
            }
            Notice::Arrived(value, payload) => {
                // The host holds it from now on, so that it outlives its site.
                self.take_over(value, payload.clone());
                self.resume(value, payload);
            }
        }
    }

    fn resume(&self, value: ValueId, payload: Option<Payload>) {
        if let Some(connector) = &self.connector {
            self.keeper.resume(connector, value, payload);
        }
    }

    fn trouble(&self) -> Option<Error> {
        self.keeper.trouble(self.connector.as_ref()?)
    }

    fn has_transfers(&self) -> bool {
        self.ledger.has_transfers() || !lock(&self.keeper.awaited).is_empty()
    }

    /// Follows up everything that the last event has caused.
    fn settle(&mut self) {
        while let Ok(notice) = self.notices.try_recv() {
            self.on_notice(notice);
        }
        self.end_deferrals();
        self.report_trouble();
        self.dismiss_leavers();
        for (site, value) in self.ledger.take_forgotten() {
            self.tell(site, ToMember::Forget(value));
        }
    }

    /// Passes on what has gone wrong within the connector, if anything.
    fn report_trouble(&mut self) {
        if let Some(fault) = self.trouble() {
            self.report(fault);
        }
    }

    /// Tells every site, ahead of the disconnections that it explains. A lost site gives way to a fault
    /// that stops the connector.
    fn report(&mut self, fault: Error) {
        if self.fault.as_ref().is_none_or(|known| *known != fault && *known == Error::SiteLost) {
            self.tell_all(|| ToMember::Fault(fault.clone()));
            self.fault = Some(fault);
        }
    }
}

/// Also when its thread panics, nobody may be left waiting.
impl Drop for Host {
    fn drop(&mut self) {
        self.near.end(Vec::new());
        self.network.close();
        self.near.depot.close();
    }
}

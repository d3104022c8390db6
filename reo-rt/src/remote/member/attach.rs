//! Finds the host, and asks it to be let in.

use crossbeam_channel::{Receiver, unbounded};
use std::sync::{Arc, Weak};
use std::time::Instant;

use super::Member;
use crate::remote::definition::Definition;
use crate::remote::depot::Depot;
use crate::remote::link::{Link, Stake};
use crate::remote::network::{Network, Presence};
use crate::remote::wire::{Message, Outcome, Request, SiteId, ToMember, VERSION};
use crate::remote::{Error, spawn};

pub(in crate::remote) fn attach(
    network: &Arc<Network>,
    definition: &Definition,
) -> Result<Arc<Member>, Error> {
    let deadline = Instant::now() + network.config.lease;
    let (report, presences) = unbounded();
    network.watch_hosts(move |presence| drop(report.send(presence)))?;
    let host = find_host(&presences, deadline)?;
    // A token that Zenoh is just giving to the subscriber may be missing from the answer to the query.
    let announced = presences.try_iter().filter(|it| it.alive).map(|it| it.site);
    if network.hosts()?.into_iter().chain(announced).any(|other| other != host) {
        return Err(Error::NameTaken);
    }

    let depot = Depot::new(network, host);
    network.accept(depot.handler(|_, _| {}));
    let member = Arc::new_cyclic(|member: &Weak<Member>| {
        let member = member.clone();
        let handler = depot.handler(move |link, message| {
            member.upgrade().inspect(|member| on_message(member, link, message));
        });
        let link = network.connect(host, Stake::Site, handler);
        depot.add_neighbour(&link);
        Member::new(network.clone(), depot, move |message| _ = link.send(Message::ToHost(message)))
    });
    let (definition, format) = (definition.clone(), network.config.format);
    match member.call(Request::Attach { definition, format, loopback: network.address.loopback }) {
        Outcome::Done => Ok(member),
        Outcome::Failed(mismatch @ Error::Mismatch(_)) => Err(mismatch),
        _ => Err(Error::NoHost),
    }
}

fn find_host(presences: &Receiver<Presence>, deadline: Instant) -> Result<SiteId, Error> {
    loop {
        match presences.recv_deadline(deadline).map_err(|_| Error::NoHost)? {
            Presence { alive: false, .. } => {}
            Presence { version, site, .. } if version == VERSION.to_string() => return Ok(site),
            Presence { version, .. } => {
                let difference = format!(
                    "it speaks version {VERSION} of the protocol, and the host version {version}"
                );
                return Err(Error::Mismatch(difference));
            }
        }
    }
}

fn on_message(member: &Arc<Member>, link: &Link, message: Option<Message>) {
    match message {
        Some(Message::ToMember(ToMember::Goodbye { ended })) => member.end(ended),
        Some(Message::ToMember(message)) => return member.handle(message),
        _ => member.end(Vec::new()),
    }
    // The reset tells a host that is shutting down that its goodbye has arrived.
    link.close();
    member.depot.close();
    // Or else Zenoh would go on trying to connect.
    let network = member.network.clone();
    spawn("reo-close", move || network.close());
}

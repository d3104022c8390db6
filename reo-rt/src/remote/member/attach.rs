//! Finds the host, greets it until both directions work, and joins.

use crossbeam_channel::{Receiver, unbounded};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

use super::Member;
use crate::remote::definition::Definition;
use crate::remote::depot::Depot;
use crate::remote::network::{Inbox, Network, Outbox, Presence};
use crate::remote::wire::{Numbered, SiteId, ToHost, ToMember, VERSION};
use crate::remote::{Error, lock, spawn};

const GREETING_PERIOD: Duration = Duration::from_millis(20);

pub(in crate::remote) fn attach(
    network: &Arc<Network>,
    definition: &Definition,
) -> Result<Arc<Member>, Error> {
    let deadline = Instant::now() + network.config.lease;
    let (report, presences) = unbounded();
    network.watch("host/*", move |presence| drop(report.send(presence)))?;
    let host = find_host(&presences, deadline)?;

    let joined = Arc::new(OnceLock::<Arc<Member>>::new());
    let (greet, greetings) = unbounded();
    let (member, inbox) = (joined.clone(), Mutex::new(Inbox::default()));
    let (break_off, broken) = unbounded();
    network.listen(move |sender, incoming| match (incoming, member.get()) {
        _ if sender != host => {}
        (Some(Numbered { message, .. }), None) => drop(greet.send(message)),
        (None, None) => {}
        (incoming, Some(member)) => {
            // Held while the message is handled, since Zenoh may call this from several threads.
            let mut inbox = lock(&inbox);
            let over = match inbox.accept(incoming) {
                Ok(None) => false,
                Ok(Some(message)) => {
                    let last = matches!(message, ToMember::Goodbye { .. });
                    member.handle(message);
                    last
                }
                Err(_) => true,
            };
            if over {
                let _ = break_off.send(());
            }
        }
    })?;
    let depot = Depot::open(network, host)?;
    network.announce(&format!("member/{}", host.0))?;

    let outbox = network.outbox(host);
    introduce(&outbox, definition, &greetings, deadline)?;
    let outbox = Arc::new(outbox);
    let to_host = outbox.clone();
    let member = joined
        .get_or_init(|| Member::new(network.clone(), depot, move |message| to_host.send(message)))
        .clone();
    outbox.send(ToHost::Join { loopback: network.address.loopback });

    let watched = member.clone();
    spawn("reo-watch", move || {
        await_loss(host, &presences, &broken);
        watched.end(Vec::new());
        // The host sees this site's token go, and Zenoh does not try to reconnect.
        watched.network.close();
    });
    Ok(member)
}

fn find_host(presences: &Receiver<Presence>, deadline: Instant) -> Result<SiteId, Error> {
    loop {
        match presences.recv_deadline(deadline).map_err(|_| Error::NoHost)? {
            Presence { alive: false, .. } => {}
            Presence { group, site, .. } if group == VERSION.to_string() => return Ok(site),
            Presence { group, .. } => {
                let difference = format!(
                    "it speaks version {VERSION} of the protocol, and the host version {group}"
                );
                return Err(Error::Mismatch(difference));
            }
        }
    }
}

fn introduce(
    outbox: &Outbox<ToHost>,
    definition: &Definition,
    greetings: &Receiver<ToMember>,
    deadline: Instant,
) -> Result<(), Error> {
    loop {
        outbox.greet(ToHost::Hello(definition.clone()));
        match greetings.recv_timeout(GREETING_PERIOD) {
            Ok(ToMember::Welcome) => return Ok(()),
            Ok(ToMember::Refused(reason)) => return Err(reason),
            _ if Instant::now() > deadline => return Err(Error::NoHost),
            _ => {}
        }
    }
}

/// Returns when the host's token has gone, its stream is over, or the session is closed.
fn await_loss(host: SiteId, presences: &Receiver<Presence>, broken: &Receiver<()>) {
    loop {
        crossbeam_channel::select! {
            recv(broken) -> _ => return,
            recv(presences) -> presence => {
                if !presence.is_ok_and(|presence| presence.alive || presence.site != host) {
                    return;
                }
            }
        }
    }
}

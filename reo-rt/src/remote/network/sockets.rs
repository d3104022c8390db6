//! Keeps Zenoh from blocking when it closes a connection whose other end is out of reach.
//!
//! Zenoh gives each TCP socket an `SO_LINGER` of 10 s, and closes it on one of the two threads that receive for the
//! whole process. Linux blocks there even for a non-blocking socket, so two sites behind a partition would make the
//! host deaf to all others for longer than their leases (<https://github.com/eclipse-zenoh/zenoh/issues/1101>).
//! Zenoh has no setting for this and shows no socket, but its admin space tells the addresses of its connections.
//! Without the option, the kernel still sends what is left, in the background.
#![expect(unsafe_code, reason = "the sockets are Zenoh's")]

use crossbeam_channel::{Receiver, unbounded};
use socket2::SockRef;
use std::collections::HashSet;
use std::net::SocketAddr;
use std::os::fd::{BorrowedFd, RawFd};
use std::time::Duration;
use zenoh::sample::{Locality, Sample};
use zenoh::{Session, Wait};

const ZENOHS_LINGER: Duration = Duration::from_secs(10);

/// The sockets of one session.
pub(super) struct Sockets {
    opened: Receiver<Connection>,
    /// Zenoh reports a connection only after its handshake, which a break can cut short too. So what counts is the
    /// address that it shares with earlier ones.
    services: HashSet<Service>,
}

#[derive(Clone, Copy)]
struct Connection {
    local: SocketAddr,
    peer: SocketAddr,
}

/// The end of a connection that listened for it.
#[derive(PartialEq, Eq, Hash)]
enum Service {
    Own(SocketAddr),
    Dialed(SocketAddr),
}

impl Connection {
    /// Reads JSON such as `{"src":"tcp/127.0.0.1:7447","dst":"tcp/127.0.0.1:50000",…}`.
    fn reported(sample: &Sample) -> Option<Self> {
        let json = sample.payload().try_to_string().ok()?;
        let address = |field: &str| {
            let locator = json.split_once(field)?.1.split(['"', '?']).next()?;
            locator.strip_prefix("tcp/").or(locator.strip_prefix("tls/"))?.parse().ok()
        };
        Some(Self { local: address(r#""src":""#)?, peer: address(r#""dst":""#)? })
    }

    fn of(socket: &SockRef<'_>) -> Option<Self> {
        let (local, peer) = (socket.local_addr().ok()?, socket.peer_addr().ok()?);
        Some(Self { local: local.as_socket()?, peer: peer.as_socket()? })
    }

    fn service(self, listeners: &[SocketAddr]) -> Service {
        let Self { local, peer } = self;
        let has_accepted = |it: &SocketAddr| {
            it.port() == local.port() && (it.ip().is_unspecified() || it.ip() == local.ip())
        };
        if listeners.iter().any(has_accepted) { Service::Own(local) } else { Service::Dialed(peer) }
    }
}

impl Sockets {
    pub fn of(session: &Session) -> zenoh::Result<Self> {
        let key = format!("@/{}/session/transport/unicast/*/link/*", session.zid());
        let (report, opened) = unbounded();
        let note =
            move |sample: &Sample| _ = Connection::reported(sample).map(|it| report.send(it));
        let (subscriber, on_sample) = (session.declare_subscriber(&key), note.clone());
        let subscriber = subscriber.allowed_origin(Locality::SessionLocal);
        subscriber.callback(move |sample| on_sample(&sample)).background().wait()?;
        let present = session.get(&key).allowed_destination(Locality::SessionLocal);
        present.callback(move |reply| reply.result().into_iter().for_each(&note)).wait()?;
        Ok(Self { opened, services: HashSet::new() })
    }

    pub fn stop_lingering(&mut self) {
        let entries = std::fs::read_dir("/proc/self/fd").into_iter().flatten().flatten();
        let numbers = entries.filter_map(|entry| entry.file_name().to_str()?.parse::<RawFd>().ok());
        // SAFETY: none is -1. Its owner may close one meanwhile, but it is never read, written, duplicated or closed
        // here: at worst a call fails, or a socket that has just got its number is given the default that it has.
        let fds = Vec::from_iter(numbers.map(|fd| unsafe { BorrowedFd::borrow_raw(fd) }));
        let sockets = || fds.iter().map(SockRef::from);

        let listeners = sockets().filter(|it| it.is_listener().unwrap_or(false));
        let listeners =
            Vec::from_iter(listeners.filter_map(|it| it.local_addr().ok()?.as_socket()));
        self.services.extend(self.opened.try_iter().map(|it| it.service(&listeners)));
        for socket in sockets().filter(|it| it.linger().is_ok_and(|it| it == Some(ZENOHS_LINGER))) {
            if Connection::of(&socket)
                .is_some_and(|it| self.services.contains(&it.service(&listeners)))
            {
                let _ = socket.set_linger(None);
            }
        }
    }
}

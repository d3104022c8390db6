//! Zenoh's sockets must not linger when they are closed, and those of the program must be left alone.

use socket2::SockRef;
use std::net::{TcpListener, TcpStream};
use std::os::fd::{BorrowedFd, RawFd};
use std::time::Duration;

use reo_rt::remote::Site;

use crate::process::LEASE;
use crate::relay::Relay;
use crate::support::*;

/// What Zenoh sets too.
const LINGER: Option<Duration> = Some(Duration::from_secs(10));

/// The lingers of this process's connections that have `port` at either end.
fn lingers(port: u16) -> Vec<Option<Duration>> {
    let linger = |entry: std::fs::DirEntry| {
        let fd: RawFd = entry.file_name().to_str()?.parse().ok()?;
        // SAFETY: it is not -1, and is only asked about. If it has been closed, that fails.
        let fd = unsafe { BorrowedFd::borrow_raw(fd) };
        let socket = SockRef::from(&fd);
        let ends = [socket.local_addr().ok()?.as_socket()?, socket.peer_addr().ok()?.as_socket()?];
        ends.iter().any(|end| end.port() == port).then(|| socket.linger().ok())?
    };
    std::fs::read_dir("/proc/self/fd").unwrap().flatten().filter_map(linger).collect()
}

#[test]
fn only_the_sockets_of_zenoh_stop_lingering() {
    with_deadline(|| {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let dialed = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
        let accepted = listener.accept().unwrap().0;
        let own = [SockRef::from(&listener), SockRef::from(&dialed), SockRef::from(&accepted)];
        own.iter().for_each(|socket| socket.set_linger(LINGER).unwrap());

        let host = host_with(LEASE, Queue::<u8>::new());
        let relay = Relay::to(host.loopback_port().unwrap());
        let site = Site::attach(&through(relay.port, "client", LEASE), NAME, Queue::new()).unwrap();
        let (tx, rx) = (site.claim(|c| &c.tx).unwrap(), host.claim(|c| &c.rx).unwrap());
        // The first connections, and those after a break.
        for n in 0..2u8 {
            assert_eq!((tx.send(n), rx.recv()), (Ok(()), Ok(n)));
            for port in [relay.port, host.loopback_port().unwrap()] {
                eventually(|| {
                    let lingers = lingers(port);
                    lingers.len() >= 2 && lingers.iter().all(Option::is_none)
                });
            }
            relay.cut();
        }
        drop((tx, rx, site, host));
        assert_eq!(own.map(|socket| socket.linger().unwrap()), [LINGER; 3]);
    });
}

//! Bad messages, put on the test's own connector by a bare Zenoh session.

use reo_rt::remote::zenoh::qos::CongestionControl;
use reo_rt::remote::zenoh::{Session, Wait};
use reo_rt::remote::{Error, MAX_VALUE, Site};
use reo_rt::{Receiver, RecvError, Sender};
use std::time::Duration;

use crate::process::{HOUR, LEASE};
use crate::relay::Relay;
use crate::support::*;

/// One direction of the link between the host and the one other site.
struct Way {
    key: String,
    /// The version, the link and the sender.
    prefix: Vec<u8>,
}

impl Way {
    /// A frame with a lease of an hour, and the piece that follows those of attaching and of one claim.
    fn frame(&self, piece: &[u8]) -> Vec<u8> {
        let header = [0, 0, 0x80, 0xdd, 0xdb, 0x01, 2, 1, 0, 1, 0, 0, 0];
        with_checksum([&self.prefix, &header[..], piece].concat())
    }

    fn put(&self, router: &Session, piece: &[u8]) {
        put(router, &self.key, self.frame(piece));
    }
}

fn with_checksum(mut frame: Vec<u8>) -> Vec<u8> {
    frame.extend(crc32fast::hash(&frame).to_le_bytes());
    frame
}

fn put(router: &Session, key: &str, frame: Vec<u8>) {
    router.put(key, frame).congestion_control(CongestionControl::Block).wait().unwrap();
}

/// A host that reads and a site that writes, each with a relay to a router that overhears them.
struct Overheard {
    tx: Sender<u8>,
    rx: Receiver<u8>,
    _sites: [Site<Queue<u8>>; 2],
    relays: [Relay; 2],
    /// To the host, and to the site.
    ways: [Way; 2],
    router: Session,
}

const HOST: usize = 0;
const SITE: usize = 1;

impl Overheard {
    fn new(site_lease: Duration) -> Self {
        let (router, port) = router_and_port();
        let relays = [(); 2].map(|()| Relay::to(port));
        let at_host = client(relays[HOST].port).lease(HOUR);
        let at_site = client(relays[SITE].port).lease(site_lease);
        let frames = router.declare_subscriber("reo/test/to/*").wait().unwrap();
        let host = Site::host(&at_host, NAME, Queue::new()).unwrap();
        let site = Site::attach(&at_site, NAME, Queue::new()).unwrap();
        let mut ways = frames.iter().map(|sample| {
            let frame = sample.payload().to_bytes();
            let (last, _) = frame.iter().enumerate().filter(|it| *it.1 < 0x80).nth(2).unwrap();
            Way { key: sample.key_expr().to_string(), prefix: frame[..=last].to_vec() }
        });
        let to_host = ways.next().unwrap();
        let to_site = ways.find(|way| way.key != to_host.key).unwrap();
        let (tx, rx) = (site.claim(|c| &c.tx).unwrap(), host.claim(|c| &c.rx).unwrap());
        Self { tx, rx, _sites: [site, host], relays, ways: [to_host, to_site], router }
    }

    /// Speaks for one side while that is cut off, so that it cannot object; then runs `check`.
    fn forge(&self, receiver: usize, piece: &[u8], check: impl FnOnce()) {
        let sender = &self.relays[1 - receiver];
        sender.set_up(false);
        sender.cut();
        self.ways[receiver].put(&self.router, piece);
        check();
        sender.set_up(true);
    }
}

fn with_length(message: &[u8]) -> Vec<u8> {
    [&(message.len() as u32).to_le_bytes(), message].concat()
}

#[test]
fn a_site_whose_messages_make_no_sense_is_sent_away_and_the_host_lives_on() {
    let exabyte = [0x80, 0x80, 0x80, 0x80, 0x80, 0x80, 0x80, 0x80, 0x10];
    let pieces = [
        ("empty", with_length(&[])),
        ("noise", with_length(&[0xff, 0xff, 0xff])),
        ("longer than any message", u32::MAX.to_le_bytes().to_vec()),
        ("meant for a member", with_length(&[1, 3, 0])),
        (
            "a length that is a lie",
            with_length(&[&[0, 0, 9, 2, 0, 1, 1, 0][..], &exabyte].concat()),
        ),
        ("a port that does not exist", with_length(&[0, 0, 9, 1, 77])),
        ("a port of somebody else", with_length(&[0, 0, 9, 3, 1, 1, 1])),
        ("a receive on an input", with_length(&[0, 0, 9, 3, 0, 1, 1])),
    ];
    with_deadline(move || {
        for (what, piece) in pieces {
            let sites @ Overheard { tx, rx, .. } = &Overheard::new(HOUR);
            sites.forge(HOST, &piece, || {
                assert_eq!(
                    (rx.recv(), rx.fault()),
                    (Err(RecvError), Some(Error::SiteLost)),
                    "{what}"
                );
            });
            assert_eq!((tx.send(1).is_err(), tx.fault()), (true, Some(Error::HostLost)), "{what}");
        }
    });
}

/// Shows that the other tests get what they do for their messages, and not for their frames.
#[test]
fn a_message_that_makes_sense_is_carried_out() {
    with_deadline(|| {
        let (sites, send) = (Overheard::new(HOUR), with_length(&[0, 0, 9, 2, 0, 1, 1, 0, 1, 42]));
        sites.forge(HOST, &send, || assert_eq!(sites.rx.recv(), Ok(42)));
        // The host acknowledges a piece that the site never sent.
        assert_eq!(sites.rx.recv(), Err(RecvError));
    });
}

#[test]
fn a_site_gives_up_a_host_whose_messages_make_no_sense() {
    with_deadline(|| {
        // The host is cut off when the site ends their link, and so waits for its lease.
        let sites @ Overheard { tx, .. } = &Overheard::new(LEASE);
        sites.forge(SITE, &with_length(&[0xff]), || {
            assert_eq!((tx.send(1).is_err(), tx.fault()), (true, Some(Error::HostLost)));
        });
    });
}

#[test]
fn oversized_and_damaged_frames_and_those_of_strangers_are_ignored() {
    with_deadline(|| {
        let Overheard { tx, rx, ways, router, .. } = &Overheard::new(HOUR);
        // Had this one been put together and read, its site would be sent away.
        ways[HOST].put(router, &vec![0; MAX_VALUE + (3 << 20)]);
        let mut damaged = ways[HOST].frame(&with_length(&[0, 0, 9, 2, 0, 1, 1, 0, 1, 42]));
        *damaged.iter_mut().nth_back(4).unwrap() += 1;
        put(router, &ways[HOST].key, damaged);
        let mut random = fastrand::Rng::with_seed(8);
        for _ in 0..400 {
            let noise = (0..random.usize(..20)).map(|_| random.u8(..3));
            let frame = Vec::from_iter([ways[HOST].prefix[0]].into_iter().chain(noise));
            put(router, &ways[random.usize(..2)].key, with_checksum(frame));
        }
        assert_eq!((tx.send(1), rx.recv()), (Ok(()), Ok(1)));
    });
}

#[test]
fn a_host_of_another_version_is_refused() {
    with_deadline(|| {
        let (router, config) = router();
        let _token = router.liveliness().declare_token("reo/test/host/1/7").wait().unwrap();
        assert_eq!(
            Site::attach(&config, NAME, Queue::<u8>::new()).unwrap_err().to_string(),
            "this process does not match the host: it speaks version 2 of the protocol, and the host version 1",
        );
    });
}

#[test]
fn a_value_that_does_not_decode_is_an_error() {
    // Two programs that disagree on a type of the same name.
    mod old {
        #[derive(Debug, serde::Serialize, serde::Deserialize)]
        pub struct Job(pub String);
    }
    mod new {
        #[derive(Debug, serde::Serialize, serde::Deserialize)]
        pub struct Job(pub String, pub u8);
    }
    with_deadline(|| {
        let host = host(Queue::<new::Job>::new());
        let site = Site::attach(&config(&host), NAME, Queue::<old::Job>::new()).unwrap();
        let (tx, rx) = (site.claim(|c| &c.tx).unwrap(), host.claim(|c| &c.rx).unwrap());
        assert!(
            tx.send(old::Job("inline".into())).is_err()
                && matches!(tx.fault(), Some(Error::Encoding(_)))
        );
        tx.send(old::Job(large('a'))).unwrap();
        assert!(rx.recv().is_err() && matches!(rx.fault(), Some(Error::Encoding(_))));
    });

    // The same, where it is the host's code that reads the value.
    reo_rt::reo! {
        #[reo(remote)]
        connector Mapped<T> {
            input direct: T;
            input buffered: T;
            output rx: u8;

            buffered -> fifo1() -> ready;
            direct -> ready -> map(|_| 1) -> fifo1() -> rx;
        }
    }
    with_deadline(|| {
        let host = host(Mapped::<new::Job>::new());
        let site = Site::attach(&config(&host), NAME, Mapped::<old::Job>::new()).unwrap();
        let (direct, rx) = (site.claim(|c| &c.direct).unwrap(), host.claim(|c| &c.rx).unwrap());
        assert!(direct.send(old::Job(large('a'))).is_err());
        assert!(matches!(direct.fault(), Some(Error::Encoding(_))));
        assert_eq!(rx.try_recv(), Err(reo_rt::TryRecvError::Empty));
        site.claim(|c| &c.buffered).unwrap().send(old::Job(large('b'))).unwrap();
        assert!(rx.recv().is_err() && matches!(rx.fault(), Some(Error::Encoding(_))));
    });
}

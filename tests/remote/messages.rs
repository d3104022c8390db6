//! Bad messages, put on the test's own connector by a bare Zenoh session.

use reo_rt::RecvError;
use reo_rt::remote::zenoh::qos::CongestionControl;
use reo_rt::remote::zenoh::{Session, Wait};
use reo_rt::remote::{Error, MAX_VALUE, Site};

use crate::support::*;

/// The identifiers of the host and of the one other site.
fn identifiers(router: &Session) -> (String, String) {
    let tokens =
        router.liveliness().declare_subscriber("reo/test/member/**").history(true).wait().unwrap();
    let token = tokens.recv().unwrap();
    let chunks: Vec<&str> = token.key_expr().split('/').collect();
    (chunks[3].into(), chunks[4].into())
}

fn put(router: &Session, receiver: &str, sender: &str, frame: Vec<u8>) {
    let key = format!("reo/test/to/{receiver}/{sender}");
    router.put(key, frame).congestion_control(CongestionControl::Block).wait().unwrap();
}

#[test]
fn a_site_whose_messages_make_no_sense_is_sent_away_and_the_host_lives_on() {
    let exabyte = [0x80, 0x80, 0x80, 0x80, 0x80, 0x80, 0x80, 0x80, 0x10];
    // The site has joined and claimed, so its next message is number 3.
    let frames = [
        ("empty", vec![]),
        ("noise", vec![1, 0xff, 0xff, 0xff]),
        ("another version", vec![2, 3, 5]),
        ("a gap", vec![1, 9, 5]),
        ("a length that is a lie", [&[1, 3, 2, 9, 1, 0, 1, 0][..], &exabyte].concat()),
        ("a port that does not exist", vec![1, 3, 2, 9, 0, 77]),
        ("a port of somebody else", vec![1, 3, 2, 9, 2, 1, 1]),
        ("a receive on an input", vec![1, 3, 2, 9, 2, 0, 1]),
    ];
    with_deadline(move || {
        for (what, frame) in frames {
            let (router, config) = router();
            let host = Site::host(&config, NAME, Queue::<u8>::new()).unwrap();
            let site = Site::attach(&config, NAME, Queue::<u8>::new()).unwrap();
            let (tx, rx) = (site.claim(|c| &c.tx).unwrap(), host.claim(|c| &c.rx).unwrap());
            let (host_id, site_id) = identifiers(&router);
            put(&router, &host_id, &site_id, frame);
            assert_eq!((rx.recv(), rx.fault()), (Err(RecvError), Some(Error::SiteLost)), "{what}");
            assert_eq!((tx.send(1).is_err(), tx.fault()), (true, Some(Error::HostLost)), "{what}");
        }
    });
}

#[test]
fn a_site_gives_up_a_host_whose_messages_make_no_sense() {
    with_deadline(|| {
        let (router, config) = router();
        let host = Site::host(&config, NAME, Queue::<u8>::new()).unwrap();
        let site = Site::attach(&config, NAME, Queue::<u8>::new()).unwrap();
        let rx = site.claim(|c| &c.rx).unwrap();
        let (host_id, site_id) = identifiers(&router);
        put(&router, &site_id, &host_id, vec![1, 2, 0xff]);
        assert_eq!((rx.recv(), rx.fault()), (Err(RecvError), Some(Error::HostLost)));
        drop((site, host));
    });
}

#[test]
fn oversized_messages_and_those_of_strangers_are_ignored() {
    with_deadline(|| {
        let (router, config) = router();
        let host = Site::host(&config, NAME, Queue::<u8>::new()).unwrap();
        let site = Site::attach(&config, NAME, Queue::<u8>::new()).unwrap();
        let (tx, rx) = (site.claim(|c| &c.tx).unwrap(), host.claim(|c| &c.rx).unwrap());
        let (host_id, site_id) = identifiers(&router);

        // Had this one been put together and read, its site would be sent away.
        put(&router, &host_id, &site_id, vec![0; MAX_VALUE + (2 << 20)]);
        let mut random = fastrand::Rng::with_seed(8);
        for _ in 0..200 {
            let noise = Vec::from_iter(
                [1].into_iter().chain((0..random.usize(..12)).map(|_| random.u8(..6))),
            );
            put(&router, &host_id, "7", noise.clone());
            let replies =
                router.get(format!("reo/test/value/{site_id}")).payload(noise).wait().unwrap();
            assert!(replies.recv().is_err());
        }
        assert_eq!((tx.send(1), rx.recv()), (Ok(()), Ok(1)));
    });
}

#[test]
fn a_host_of_another_version_is_refused() {
    with_deadline(|| {
        let (router, config) = router();
        let _token = router.liveliness().declare_token("reo/test/host/2/7").wait().unwrap();
        assert_eq!(
            Site::attach(&config, NAME, Queue::<u8>::new()).unwrap_err().to_string(),
            "this process does not match the host: it speaks version 1 of the protocol, and the host version 2",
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

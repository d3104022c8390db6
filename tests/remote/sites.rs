//! Hosting, attaching, claiming and leaving.

use reo_rt::remote::zenoh::Wait;
use reo_rt::remote::{Config, Error, Remote, Site};
use reo_rt::{RecvError, SendError, reo};
use std::thread;
use std::time::Duration;

use crate::circuits::Broadcast;
use crate::relay::Relay;
use crate::support::*;

fn refusal<C: Remote, D: Remote>(host: &Site<C>, connector: D) -> String {
    match Site::attach(&config(host), NAME, connector) {
        Err(Error::Mismatch(difference)) => difference,
        other => panic!("not refused: {other:?}"),
    }
}

#[test]
fn another_definition_is_refused_with_the_difference() {
    mod edited {
        reo_rt::reo! {
            #[reo(remote)]
            pub connector Queue<T> { input tx: T; output rx: T; tx -> fifo(9) -> rx; }
        }
    }
    mod reworded {
        reo_rt::reo! {
            /// Comments and layout are no part of a definition.
            #[reo(remote)]
            pub connector Queue<T> {
                /// Nor here.
                input tx: T; output rx: T; tx->fifo(8)->rx;
            }
        }
    }
    with_deadline(|| {
        let queue = host(Queue::<u8>::new());
        assert_eq!(
            refusal(&queue, Rendezvous::<u8>::new()),
            "it has `Rendezvous` where the host has `Queue`"
        );
        assert_eq!(
            refusal(&queue, Queue::<i8>::new()),
            "it has `input tx: i8` where the host has `input tx: u8`"
        );
        assert_eq!(
            refusal(&queue, edited::Queue::<u8>::new()),
            "it was built from another definition of `Queue`"
        );
        assert!(Site::attach(&config(&queue), NAME, reworded::Queue::<u8>::new()).is_ok());

        let difference = refusal(&host(Broadcast::new(2)), Broadcast::new(3));
        assert_eq!(
            difference,
            "it has `output readers[3]: String` where the host has `output readers[2]: String`"
        );
    });
}

#[test]
fn arguments_that_change_the_wiring_are_refused() {
    reo! {
        #[reo(remote)]
        connector Either(lose: bool) {
            input tx: u8;
            output rx: u8;

            if lose { tx -> lossy() -> rx; } else { tx -> fifo1() -> rx; }
        }
    }
    with_deadline(|| {
        assert!(refusal(&host(Either::new(true)), Either::new(false)).contains("wired differently"))
    });
}

#[test]
fn any_text_is_a_name_and_matches_only_itself() {
    with_deadline(|| {
        let name = "jobs/é ?#$*@";
        let host = Site::host(&Config::loopback(0), name, Queue::<u8>::new()).unwrap();
        assert!(Site::attach(&config(&host), name, Queue::<u8>::new()).is_ok());
        for other in ["", "**", "jobs/*"] {
            let site =
                Site::attach(&config(&host).lease(Duration::ZERO), other, Queue::<u8>::new());
            assert_eq!(site.err(), Some(Error::NoHost));
        }
    });
}

#[test]
fn an_address_in_use_is_an_error() {
    with_deadline(|| {
        let first = host(Queue::<u8>::new());
        assert!(matches!(
            Site::host(&config(&first), NAME, Queue::<u8>::new()),
            Err(Error::Network(_))
        ));
    });
}

#[test]
fn a_port_is_claimed_once() {
    with_deadline(|| {
        let host = host(Queue::<u8>::new());
        let site = attach(&host, Queue::new());
        let tx = site.claim(|c| &c.tx).unwrap();
        assert_eq!(site.claim(|c| &c.tx).err(), Some(Error::Claimed));
        assert_eq!(host.claim(|c| &c.tx).err(), Some(Error::Claimed));
        drop(site);
        assert_eq!((tx.send(1), tx.fault()), (Err(SendError(1)), Some(Error::Left)));
    });
}

#[test]
fn a_host_that_leaves_first_serves_its_readers() {
    with_deadline(|| {
        let host = host(Queue::<String>::new());
        let site = attach(&host, Queue::new());
        let (tx, rx) = (host.claim(|c| &c.tx).unwrap(), site.claim(|c| &c.rx).unwrap());
        tx.send(large('a')).and(tx.send(large('b'))).unwrap();
        let leaving = thread::spawn(move || drop(host));
        assert!(rx.iter().eq([large('a'), large('b')]));
        leaving.join().unwrap();
        assert_eq!((rx.recv(), rx.fault()), (Err(RecvError), None));
    });
}

#[test]
fn a_host_that_leaves_an_idle_reader_says_whether_values_were_left() {
    with_deadline(|| {
        for (values, fault) in [(0, None), (1, Some(Error::HostLost))] {
            let brief = Config::loopback(0).lease(Duration::from_secs(1));
            let host = Site::host(&brief, NAME, Queue::<u8>::new()).unwrap();
            let site = attach(&host, Queue::new());
            let (tx, rx) = (host.claim(|c| &c.tx).unwrap(), site.claim(|c| &c.rx).unwrap());
            (0..values).try_for_each(|n| tx.send(n)).unwrap();
            drop(host);
            assert_eq!((rx.recv(), rx.fault()), (Err(RecvError), fault));
        }
    });
}

#[test]
fn wait_returns_when_every_port_is_closed() {
    with_deadline(|| {
        let host = host(Rendezvous::<u8>::new());
        let site = attach(&host, Rendezvous::new());
        let serving = thread::spawn(move || host.wait());
        let (tx, rx) = (site.claim(|c| &c.tx).unwrap(), site.claim(|c| &c.rx).unwrap());
        thread::spawn(move || tx.send(1));
        assert!(rx.iter().eq([1]) && !serving.is_finished());
        drop(rx);
        assert_eq!(serving.join().unwrap(), Ok(()));
    });
}

#[test]
fn sites_meet_through_a_router_that_the_user_configured() {
    with_deadline(|| {
        let (_router, config) = router();
        let host = Site::host(&config, NAME, Queue::<String>::new()).unwrap();
        let [writer, reader] =
            [(); 2].map(|()| Site::attach(&config, NAME, Queue::<String>::new()).unwrap());
        writer.claim(|c| &c.tx).unwrap().send(large('a')).unwrap();
        assert!(reader.claim(|c| &c.rx).unwrap().iter().eq([large('a')]));
        assert_eq!((host.traffic().received, host.loopback_port()), (0, None));
    });
}

#[test]
fn the_host_relays_between_sites_that_cannot_reach_each_other() {
    with_deadline(|| {
        let host = host(Queue::<String>::new());
        let config = Config::zenoh(zenoh_config("peer", None, host.loopback_port()));
        let [writer, reader] =
            [(); 2].map(|()| Site::attach(&config, NAME, Queue::<String>::new()).unwrap());
        writer.claim(|c| &c.tx).unwrap().send(large('a')).unwrap();
        assert!(reader.claim(|c| &c.rx).unwrap().iter().eq([large('a')]));
        assert_eq!((host.traffic().received, host.traffic().sent), (bytes(1), bytes(1)));
    });
}

#[test]
fn a_name_is_taken_for_as_long_as_its_host_runs() {
    with_deadline(|| {
        let (_router, behind_router) = router();
        let first = host(Queue::<u8>::new());
        let direct = client(first.loopback_port().unwrap());
        let second = Site::host(&behind_router, NAME, Queue::<u8>::new()).unwrap();
        for config in [&direct, &behind_router] {
            let rival = Site::host(config, NAME, Rendezvous::<u8>::new());
            assert_eq!(rival.err(), Some(Error::NameTaken));
            assert!(Site::host(config, "another", Queue::<u8>::new()).is_ok());
        }
        assert_eq!((first.fault(), second.fault()), (None, None));
        drop(second);
        eventually(|| Site::host(&behind_router, NAME, Queue::<u8>::new()).is_ok());
    });
}

#[test]
fn hosts_that_started_apart_show_a_fault_when_they_meet() {
    with_deadline(|| {
        let first = host(Queue::<u8>::new());
        let relay = Relay::to(first.loopback_port().unwrap());
        relay.set_up(false);
        let config = Config::zenoh(zenoh_config("peer", None, Some(relay.port)));
        let second = Site::host(&config, NAME, Queue::<u8>::new()).unwrap();
        relay.set_up(true);
        eventually(|| [&first, &second].iter().all(|it| it.fault() == Some(Error::NameTaken)));
        drop(second);
        eventually(|| first.fault().is_none());
    });
}

#[test]
fn a_site_that_sees_two_hosts_joins_neither() {
    with_deadline(|| {
        let (router, config) = router();
        let _host = Site::host(&config, NAME, Queue::<u8>::new()).unwrap();
        let _rival = router.liveliness().declare_token("reo/test/host/2/7").wait().unwrap();
        assert_eq!(Site::attach(&config, NAME, Queue::<u8>::new()).err(), Some(Error::NameTaken));
    });
}

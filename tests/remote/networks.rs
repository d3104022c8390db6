//! Connections that break, crawl or stall.

use futures::FutureExt;
use futures::executor::block_on;
use reo_rt::remote::{Config, Error, Site};
use reo_rt::{RecvError, reo};
use std::net::Ipv4Addr;
use std::thread;
use std::time::Duration;

use crate::process::*;
use crate::relay::{Line, Relay};
use crate::support::*;

/// Says which one it is in every byte. Every third is large.
fn numbered(n: usize) -> String {
    format!("{n:04}").repeat(if n.is_multiple_of(3) { 20_000 } else { 1 })
}

#[test]
fn connections_that_are_cut_again_and_again_lose_double_and_reorder_nothing() {
    for (seed, mode) in [(1, "peer"), (2, "client")] {
        with_deadline(move || {
            let (lease, host) = (Duration::from_secs(10), host(Queue::<String>::new()));
            let relays = [(); 2].map(|()| Relay::to(host.loopback_port().unwrap()));
            let [writer, reader] = relays.each_ref().map(|it| {
                Site::attach(&through(it.port, mode, lease), NAME, Queue::new()).unwrap()
            });
            let (tx, rx) = (writer.claim(|c| &c.tx).unwrap(), reader.claim(|c| &c.rx).unwrap());
            thread::spawn(move || tx.send_all((0..90).map(numbered)));
            let mut random = fastrand::Rng::with_seed(seed);
            for n in 0..90 {
                assert!(rx.recv() == Ok(numbered(n)), "{mode}: {n}: {:?}", rx.fault());
                if n % 10 == 0 {
                    relays[random.usize(..2)].cut();
                }
            }
            assert_eq!((rx.recv(), rx.fault()), (Err(RecvError), None));
            assert_eq!([host.fault(), writer.fault(), reader.fault()], [None, None, None]);
        });
    }
}

#[test]
fn a_connection_that_dies_in_silence_is_replaced_within_the_lease() {
    with_deadline(|| {
        let lease = Duration::from_secs(4);
        let host = host_with(lease, Queue::<String>::new());
        let relay = Relay::to(host.loopback_port().unwrap());
        let site = Site::attach(&through(relay.port, "client", lease), NAME, Queue::new()).unwrap();
        let (tx, rx) = (site.claim(|c| &c.tx).unwrap(), host.claim(|c| &c.rx).unwrap());
        relay.forget();
        assert!(tx.send(large('a')).is_ok() && rx.recv() == Ok(large('a')));
        assert_eq!((host.fault(), site.fault()), (None, None));
    });
}

#[test]
fn a_site_gets_through_where_zenoh_does_not_connect_again() {
    with_deadline(|| {
        let lease = Duration::from_secs(4);
        let host = host_with(lease, Queue::<u8>::new());
        let relay = Relay::to(host.loopback_port().unwrap());
        // After one failure, Zenoh waits for an hour.
        let endpoint = format!(
            "tcp/127.0.0.1:{}#retry_period_init_ms=3600000;retry_period_max_ms=3600000",
            relay.port
        );
        let mut config = zenoh_config("client", None, None);
        config.insert_json5("connect/endpoints", &format!("['{endpoint}']")).unwrap();
        let site =
            Site::attach(&Config::zenoh(config).lease(lease), NAME, Queue::<u8>::new()).unwrap();
        let (tx, rx) = (site.claim(|c| &c.tx).unwrap(), host.claim(|c| &c.rx).unwrap());
        relay.set_up(false);
        relay.cut();
        thread::sleep(lease / 4);
        relay.set_up(true);
        assert_eq!((tx.send(1), rx.recv()), (Ok(()), Ok(1)));
    });
}

#[test]
fn a_break_of_half_the_lease_loses_nobody_and_a_long_one_ends_both_sides() {
    with_deadline(|| {
        let lease = Duration::from_secs(3);
        let host = host_with(lease, Queue::<u8>::new());
        let relay = Relay::to(host.loopback_port().unwrap());
        let site =
            Site::attach(&through(relay.port, "peer", lease), NAME, Queue::<u8>::new()).unwrap();
        let (tx, rx) = (site.claim(|c| &c.tx).unwrap(), host.claim(|c| &c.rx).unwrap());
        relay.set_up(false);
        relay.cut();
        thread::scope(|scope| {
            scope.spawn(|| {
                thread::sleep(lease / 2);
                relay.set_up(true);
            });
            assert_eq!((tx.send(1), rx.recv()), (Ok(()), Ok(1)));
        });

        relay.set_up(false);
        relay.cut();
        assert_eq!((tx.send(2).is_err(), tx.fault()), (true, Some(Error::HostLost)));
        assert_eq!((rx.recv(), rx.fault()), (Err(RecvError), Some(Error::SiteLost)));
    });
}

#[test]
fn a_value_may_take_longer_than_the_lease_to_travel() {
    for inline_up_to in [0, usize::MAX] {
        with_deadline(move || {
            let host = host_with(LEASE, Queue::<String>::new());
            let line = Line { bytes_per_second: Some(512 << 10), ..Line::default() };
            let relay =
                Relay::over(line, (Ipv4Addr::LOCALHOST, host.loopback_port().unwrap()).into());
            let config = through(relay.port, "client", LEASE).inline_up_to(inline_up_to);
            let site = Site::attach(&config, NAME, Queue::new()).unwrap();
            let (tx, rx) = (site.claim(|c| &c.tx).unwrap(), host.claim(|c| &c.rx).unwrap());
            let value = "x".repeat(3 << 19);
            assert!(tx.send(value.clone()).is_ok() && rx.recv().as_ref() == Ok(&value));
            assert_eq!((host.fault(), site.fault()), (None, None));
            assert!(relay.bytes() < value.len() * 3 / 2, "it was sent again");
        });
    }
}

reo! {
    #[reo(remote)]
    connector Lanes {
        input tx[2]: String;
        output rx[2]: String;

        for i in 0..2 {
            tx[i] -> fifo(4) -> rx[i];
        }
    }
}

/// The frozen site has a lease of an hour, so a test that waited for it would miss its deadline.
#[cfg(unix)]
#[test]
fn a_frozen_reader_holds_up_no_other() {
    const HUGE: usize = 15 << 20;
    let reader = |config: Config| {
        let site = Site::attach(&config.lease(HOUR), NAME, Lanes::new()).unwrap();
        let rx = site.claim(|c| &c.rx[0]).unwrap();
        let mut receiving = rx.recv_async();
        assert!((&mut receiving).now_or_never().is_none());
        // The host answers this after it has posted the receive.
        assert_eq!(site.claim(|c| &c.rx[0]).err(), Some(Error::Claimed));
        ready(&site);
        assert_eq!(block_on(receiving).map(|it| it.len()), Ok(HUGE));
    };
    two_processes(reader, || {
        // Inline, the value is on its way whether or not its reader asks for it.
        let config = Config::loopback(0).lease(HOUR).inline_up_to(usize::MAX);
        let host = Site::host(&config, NAME, Lanes::new()).unwrap();
        let tx = [0, 1].map(|i| host.claim(|c| &c.tx[i]).unwrap());
        let healthy = attach(&host, Lanes::new());
        let rx = healthy.claim(|c| &c.rx[1]).unwrap();
        let mut process = Process::start(host.loopback_port().unwrap());
        process.freeze();
        tx[0].send("x".repeat(HUGE)).unwrap();
        for mark in ['a', 'b'] {
            assert!(tx[1].send(large(mark)).is_ok() && rx.recv() == Ok(large(mark)));
        }
        process.signal(libc::SIGCONT);
        process.exit();
        assert_eq!(host.fault(), None);
    });
}

#[test]
fn a_value_whose_reader_is_cut_off_holds_up_no_other_from_its_site() {
    with_deadline(|| {
        let host = host_with(HOUR, Lanes::new());
        let line = Line { bytes_per_second: Some(4 << 20), ..Line::default() };
        let relay = Relay::over(line, (Ipv4Addr::LOCALHOST, host.loopback_port().unwrap()).into());
        let unlucky =
            Site::attach(&through(relay.port, "client", HOUR), NAME, Lanes::new()).unwrap();
        let healthy = attach(&host, Lanes::new());
        let tx = [0, 1].map(|i| host.claim(|c| &c.tx[i]).unwrap());
        let rx = [unlucky.claim(|c| &c.rx[0]).unwrap(), healthy.claim(|c| &c.rx[1]).unwrap()];
        let value = "x".repeat(4 << 20);
        tx[0].send(value.clone()).unwrap();
        thread::scope(|scope| {
            let receiving = scope.spawn(|| rx[0].recv());
            eventually(|| relay.bytes() > LARGE);
            relay.forget();
            assert!(tx[1].send(large('a')).is_ok() && rx[1].recv() == Ok(large('a')));
            relay.cut();
            assert!(receiving.join().unwrap() == Ok(value));
        });
    });
}

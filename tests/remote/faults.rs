//! Real processes that exit, are killed, or freeze.

use futures::FutureExt;
use futures::executor::block_on;
use reo_rt::remote::{Config, Error, Remote, Site};
use reo_rt::{RecvError, SendError, Sender, reo};

use crate::process::*;
use crate::support::*;

fn producer(config: Config) {
    produce(&config, Queue::new(), |c| &c.tx);
}

fn produce<C: Remote>(config: &Config, connector: C, tx: fn(&C) -> &Sender<String>) {
    let site = Site::attach(config, NAME, connector).unwrap();
    let tx = site.claim(tx).unwrap();
    [large('a'), large('b'), "small".into(), large('c')]
        .into_iter()
        .try_for_each(|value| tx.send(value))
        .unwrap();
    ready(&site);
}

#[test]
fn a_site_that_exits_hands_over_what_it_owes() {
    two_processes(producer, || {
        let host = host(Queue::<String>::new());
        let reader = attach(&host, Queue::new());
        let rx = reader.claim(|c| &c.rx).unwrap();
        let mut process = Process::start(host.loopback_port().unwrap());
        assert!(rx.recv() == Ok(large('a')));
        process.exit();
        assert!(rx.iter().eq([large('b'), "small".into(), large('c')]));
        assert_eq!((rx.fault(), host.traffic().received), (None, bytes(2) + 6));
    });
}

#[test]
fn values_lost_with_their_site_show_as_errors() {
    two_processes(producer, || {
        for fail in FAILURES {
            let host = host(Queue::<String>::new());
            let reader = attach(&host, Queue::new());
            let rx = reader.claim(|c| &c.rx).unwrap();
            let mut process = Process::start(host.loopback_port().unwrap());
            assert!(rx.recv() == Ok(large('a')));
            fail(&mut process);
            assert_eq!((rx.recv(), rx.fault()), (Err(RecvError), Some(Error::ValueLost)));
            assert_eq!(rx.recv().unwrap(), "small");
            assert_eq!((rx.recv(), rx.fault()), (Err(RecvError), Some(Error::ValueLost)));
            assert_eq!((rx.recv(), rx.fault()), (Err(RecvError), Some(Error::SiteLost)));
        }
    });
}

#[test]
fn what_a_function_would_have_made_of_a_lost_value_shows_as_an_error() {
    reo! {
        #[reo(remote)]
        connector Lengths {
            input tx: String;
            output rx: usize;

            tx -> fifo(8) -> next;
            (next, next) -> zip() -> map(|(text, _): (String, String)| text.len()) -> rx;
        }
    }
    let producer = |config| produce(&config, Lengths::new(), |c| &c.tx);
    two_processes(producer, || {
        for fail in FAILURES {
            let host = host(Lengths::new());
            let rx = host.claim(|c| &c.rx).unwrap();
            let mut process = Process::start(host.loopback_port().unwrap());
            assert_eq!(rx.recv(), Ok(LARGE));
            fail(&mut process);
            assert_eq!((rx.recv(), rx.fault()), (Err(RecvError), Some(Error::ValueLost)));
            assert_eq!(rx.recv(), Ok("small".len()));
            assert_eq!((rx.recv(), rx.fault()), (Err(RecvError), Some(Error::ValueLost)));
            assert_eq!((rx.recv(), rx.fault()), (Err(RecvError), Some(Error::SiteLost)));
        }
    });
}

reo! {
    #[reo(remote)]
    connector Totals {
        input buffered: String;
        input guarded: String;
        input sorted: String;
        input direct: String;
        input other: String;
        output rx: usize;

        buffered -> fifo(8) -> next;
        guarded -> fifo(8) -> NonEmpty() -> next;
        sorted -> fifo(8) -> head -> next;
        head -> map_ref(String::len) -> route(|len: &usize| *len) -> (odd, even);
        (odd, even) -> merge() -> drain();
        (direct, other) -> merge() -> next;
        next -> scan(0, |sum: &mut usize, text: String| { *sum += text.len(); *sum }) -> rx;
    }

    automaton NonEmpty {
        input tx: String;
        output rx: String;

        state Open {
            on (tx, rx) if !tx.is_empty() { rx = tx; }
        }
    }
}

/// Kills or freezes the producer after its first value.
fn code_misses_a_value() {
    for fail in FAILURES {
        let host = host(Totals::new());
        let (other, rx) = (host.claim(|c| &c.other).unwrap(), host.claim(|c| &c.rx).unwrap());
        let mut process = Process::start(host.loopback_port().unwrap());
        assert_eq!(rx.recv(), Ok(LARGE));
        fail(&mut process);
        let stopped = Some(Error::Stopped(Error::ValueLost.to_string()));
        // The step in which a `scan` misses its value has fired, and ends this receive.
        assert!(rx.recv().is_err() && rx.fault().is_some());
        for _ in 0..2 {
            assert_eq!((rx.recv(), rx.fault()), (Err(RecvError), stopped.clone()));
        }
        assert!(other.send("more".into()).is_err() && !other.is_poisoned());
        assert_eq!((other.fault(), host.fault()), (stopped.clone(), stopped));
    }
}

#[test]
fn a_scan_that_misses_a_value_ends_the_connector() {
    two_processes(|config| produce(&config, Totals::new(), |c| &c.buffered), code_misses_a_value);
}

#[test]
fn an_automaton_that_misses_a_value_ends_the_connector() {
    two_processes(|config| produce(&config, Totals::new(), |c| &c.guarded), code_misses_a_value);
}

#[test]
fn a_route_that_misses_a_value_ends_the_connector() {
    two_processes(|config| produce(&config, Totals::new(), |c| &c.sorted), code_misses_a_value);
}

#[test]
fn the_sends_that_waited_when_their_site_was_lost_have_no_effect() {
    let writer = |config| {
        let site = Site::attach(&config, NAME, Totals::new()).unwrap();
        let direct = site.claim(|c| &c.direct).unwrap();
        let mut sends = [large('a'), "behind".into()].map(|value| direct.send_async(value));
        assert!(sends.iter_mut().all(|send| send.now_or_never().is_none()));
        // The host answers this after it has posted the sends.
        let _buffered = site.claim(|c| &c.buffered).unwrap();
        ready(&site);
    };
    two_processes(writer, || {
        for fail in FAILURES {
            let host = host(Totals::new());
            let (other, rx) = (host.claim(|c| &c.other).unwrap(), host.claim(|c| &c.rx).unwrap());
            let mut process = Process::start(host.loopback_port().unwrap());
            fail(&mut process);
            let mut receiving = rx.recv_async();
            assert_eq!((&mut receiving).now_or_never(), None);
            other.send("four".into()).unwrap();
            eventually(|| host.fault().is_some());
            assert_eq!((block_on(receiving), host.fault()), (Ok(4), Some(Error::SiteLost)));
        }
    });
}

#[test]
fn a_value_that_the_host_has_read_outlives_its_site() {
    reo! {
        #[reo(remote)]
        connector Weighed {
            input tx: String;
            output rx: String;

            tx -> map_ref(String::len) -> filter(|len: &usize| *len > 0) -> drain();
            tx -> fifo(8) -> rx;
        }
    }
    let producer = |config| produce(&config, Weighed::new(), |c| &c.tx);
    two_processes(producer, || {
        let host = host(Weighed::new());
        let reader = attach(&host, Weighed::new());
        Process::start(host.loopback_port().unwrap()).kill();
        let rx = reader.claim(|c| &c.rx).unwrap();
        assert!(rx.iter().eq([large('a'), large('b'), "small".into(), large('c')]));
    });
}

#[test]
fn a_lost_reader_is_withdrawn_and_closed() {
    let reader = |config| {
        let site = Site::attach(&config, NAME, Rendezvous::<u8>::new()).unwrap();
        let _rx = site.claim(|c| &c.rx).unwrap();
        ready(&site);
    };
    two_processes(reader, || {
        for fail in FAILURES {
            let host = host(Rendezvous::<u8>::new());
            let tx = host.claim(|c| &c.tx).unwrap();
            let mut process = Process::start(host.loopback_port().unwrap());
            assert_eq!(host.fault(), None);
            let mut sending = tx.send_async(1);
            assert_eq!((&mut sending).now_or_never(), None);
            fail(&mut process);
            assert_eq!((block_on(sending), tx.fault()), (Err(SendError(1)), Some(Error::SiteLost)));
            drop(tx);
            assert_eq!((host.wait(), host.fault()), (Err(Error::SiteLost), Some(Error::SiteLost)));
        }
    });
}

#[test]
fn every_port_disconnects_when_the_host_is_lost() {
    let host = |config| ready(&Site::host(&config, NAME, Rendezvous::<u8>::new()).unwrap());
    two_processes(host, || {
        for fail in FAILURES {
            let mut process = Process::start(0);
            let site = Site::attach(&Config::loopback(process.port), NAME, Rendezvous::<u8>::new())
                .unwrap();
            let (tx, rx) = (site.claim(|c| &c.tx).unwrap(), site.claim(|c| &c.rx).unwrap());
            fail(&mut process);
            assert_eq!((rx.recv(), rx.fault()), (Err(RecvError), Some(Error::HostLost)));
            assert_eq!((tx.send(1), tx.fault()), (Err(SendError(1)), Some(Error::HostLost)));
            assert_eq!((site.wait(), site.fault()), (Err(Error::HostLost), Some(Error::HostLost)));
        }
    });
}

#[cfg(unix)]
#[test]
fn a_site_that_wakes_after_its_lease_stays_out() {
    let sleeper = |config| {
        let site = Site::attach(&config, NAME, Queue::<u8>::new()).unwrap();
        let tx = site.claim(|c| &c.tx).unwrap();
        tx.send(1).unwrap();
        ready(&site);
        assert_eq!((tx.send(2), tx.fault()), (Err(SendError(2)), Some(Error::HostLost)));
    };
    two_processes(sleeper, || {
        let host = host(Queue::<u8>::new());
        let rx = host.claim(|c| &c.rx).unwrap();
        let mut process = Process::start(host.loopback_port().unwrap());
        process.freeze();
        assert!(rx.iter().eq([1]));
        process.signal(libc::SIGCONT);
        process.exit();
        assert_eq!((rx.recv(), rx.fault()), (Err(RecvError), Some(Error::SiteLost)));
    });
}

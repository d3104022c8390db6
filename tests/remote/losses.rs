//! Handles that hide their port go on past a bad value, and show its fault at their site.

use futures::executor::block_on;
use futures::{SinkExt, StreamExt};
use reo_rt::remote::{Error, MAX_VALUE, Site};
use reo_rt::{Receiver, RecvError, reo};

use crate::process::*;
use crate::support::*;

#[test]
fn a_feed_goes_on_past_a_value_that_is_too_large() {
    with_deadline(|| {
        let host = host(Queue::<String>::new());
        let site = attach(&host, Queue::new());
        let (source, channel) = crossbeam_channel::unbounded();
        for value in ["first".into(), "x".repeat(MAX_VALUE), "last".into()] {
            source.send(value).unwrap();
        }
        drop(source);
        let _feed = site.claim(|c| &c.tx).unwrap().feed_from(channel);
        assert!(host.claim(|c| &c.rx).unwrap().iter().eq(["first", "last"]));
        assert_eq!(site.fault(), Some(Error::TooLarge));
    });
}

#[test]
fn the_site_of_a_sink_tells_why_it_failed() {
    with_deadline(|| {
        let host = host(Queue::<String>::new());
        let mut sink = host.claim(|c| &c.tx).unwrap().into_sink();
        assert!(block_on(sink.send("x".repeat(MAX_VALUE))).is_err());
        assert!(block_on(sink.send("small".into())).is_ok());
        assert_eq!(host.fault(), Some(Error::TooLarge));
    });
}

const READERS: [fn(Receiver<String>) -> Vec<String>; 4] = [
    |rx| rx.into_crossbeam().iter().collect(),
    |rx| block_on(rx.into_stream().collect()),
    |rx| block_on(rx.into_async().collect()),
    |rx| rx.into_iter().collect(),
];

#[test]
fn readers_go_on_past_a_value_that_was_lost_with_its_site() {
    // It closes its port, so that its death is no fault in itself.
    let producer = |config| {
        let site = Site::attach(&config, NAME, Queue::<String>::new()).unwrap();
        site.claim(|c| &c.tx)
            .unwrap()
            .send_all(["first".into(), large('a'), "last".into()])
            .unwrap();
        ready(&site);
    };
    two_processes(producer, || {
        let hosts = READERS.map(|_| host(Queue::<String>::new()));
        hosts.iter().for_each(|host| Process::start(host.loopback_port().unwrap()).kill());
        for (host, read) in hosts.iter().zip(READERS) {
            assert_eq!(read(host.claim(|c| &c.rx).unwrap()), ["first", "last"]);
            assert_eq!(host.fault(), Some(Error::ValueLost));
        }
    });
}

#[test]
fn a_reader_ends_if_it_is_given_a_bad_value_for_ever() {
    reo! {
        #[reo(remote)]
        connector Stuck {
            output rx: Option<()>;

            repeat(Some(())) -> rx;
        }
    }
    with_deadline(|| {
        let config = reo_rt::remote::Config::loopback(0).self_describing(true);
        let host = Site::host(&config, NAME, Stuck::new()).unwrap();
        assert_eq!(host.claim(|c| &c.rx).unwrap().into_iter().count(), 0);
        assert!(matches!(host.fault(), Some(Error::Encoding(_))));
    });
}

#[test]
fn a_batch_stops_before_a_bad_value_so_that_the_next_receive_tells_of_it() {
    reo! {
        #[reo(remote)]
        connector Padded {
            input tx: usize;
            output rx: String;

            tx -> fifo(8) -> map(|len| "x".repeat(len)) -> rx;
        }
    }
    with_deadline(|| {
        let host = host(Padded::new());
        let (tx, rx) = (host.claim(|c| &c.tx).unwrap(), host.claim(|c| &c.rx).unwrap());
        tx.send_all([1, MAX_VALUE, 2, 3]).unwrap();
        let mut values = Vec::new();
        assert_eq!((rx.recv_many(&mut values, 8), rx.fault()), (Ok(1), None));
        assert_eq!(
            (rx.recv_many(&mut values, 8), rx.fault()),
            (Err(RecvError), Some(Error::TooLarge))
        );
        assert_eq!(rx.recv_many(&mut values, 8), Ok(2));
        assert_eq!(values, ["x", "xx", "xxx"]);
        assert_eq!(host.fault(), None, "the port has told of it");
    });
}

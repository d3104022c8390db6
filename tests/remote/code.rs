//! Large values that the connector's own code reads, or could have read.

use futures::FutureExt;
use futures::executor::block_on;
use reo_rt::connectors::{OrderedMap, RequestReply};
use reo_rt::remote::{Config, Error, Site};
use reo_rt::{RecvError, SendTimeoutError, TrySendError, reo};
use std::time::Duration;

use crate::support::*;

reo! {
    #[reo(remote)]
    connector Measured {
        input direct: String;
        input offered: String;
        input latest: String;
        output rx[3]: usize;

        direct -> map(|text: String| text.len()) -> rx[0];
        offered -> lossy() -> map(|text: String| text.len()) -> rx[1];
        latest -> overwrite(1) -> map(|text: String| text.len()) -> rx[2];
    }

    #[reo(remote)]
    connector Censored = Censor();

    automaton Censor {
        input tx: String;
        output rx: String;

        state Open {
            on (tx, rx) if !tx.starts_with('!') { rx = tx; }
        }
    }

    automaton EveryOther {
        input tx: String;
        output rx: String;

        state Passing { on (tx, rx) => Skipping { rx = tx; } }
        state Skipping { on (tx) => Passing; }
    }
}

#[test]
fn a_value_that_never_gets_to_a_function_stays_at_home() {
    with_deadline(|| {
        let host = host(Measured::new());
        let site = attach(&host, Measured::new());
        let timed_out =
            site.claim(|c| &c.direct).unwrap().send_timeout(large('a'), Duration::from_millis(5));
        assert!(matches!(timed_out, Err(SendTimeoutError::Timeout(_))));
        site.claim(|c| &c.offered).unwrap().send(large('b')).unwrap();
        let latest = site.claim(|c| &c.latest).unwrap();
        "cde".chars().try_for_each(|mark| latest.send(large(mark))).unwrap();
        assert_eq!(values(site.traffic()), (0, 0));

        assert_eq!(site.claim(|c| &c.rx[2]).unwrap().recv(), Ok(LARGE));
        assert_eq!(site.traffic().sent, bytes(1));
    });
}

#[test]
fn a_guard_gets_a_value_only_when_the_rest_of_its_step_is_ready() {
    with_deadline(|| {
        let host = host(Censored::new());
        let site = attach(&host, Censored::new());
        let (tx, rx) = (site.claim(|c| &c.tx).unwrap(), site.claim(|c| &c.rx).unwrap());
        assert!(tx.try_send(large('a')).is_err());
        assert_eq!(values(site.traffic()), (0, 0));

        let mut receiving = rx.recv_async();
        assert!((&mut receiving).now_or_never().is_none());
        assert!(tx.try_send(large('!')).is_err() && tx.try_send(large('b')).is_ok());
        assert!(block_on(receiving) == Ok(large('b')));
        assert_eq!(values(site.traffic()), (2, 0));
    });
}

#[test]
fn a_guard_gets_the_value_of_a_send_that_may_have_to_fail() {
    reo! {
        #[reo(remote)]
        connector Split {
            input tx: String;
            output rx[2]: u8;

            tx -> map_ref(|text: &String| text.as_bytes()[0]) -> route(|byte: &u8| (*byte).into()) -> rx;
        }
    }
    with_deadline(|| {
        let host = host(Split::new());
        let site = attach(&host, Split::new());
        let tx = site.claim(|c| &c.tx).unwrap();
        assert!(matches!(tx.try_send(large('0')), Err(TrySendError::Full(_))));
        assert_eq!(values(site.traffic()), (0, 0));

        drop(host.claim(|c| &c.rx[0]));
        assert!(matches!(tx.try_send(large('0')), Err(TrySendError::Disconnected(_))));
        assert!(matches!(tx.try_send(large('1')), Err(TrySendError::Full(_))));
        assert_eq!((values(site.traffic()), tx.fault()), ((2, 0), None));
    });
}

#[test]
fn an_automaton_passes_a_value_on_to_a_filter_without_reading_it() {
    reo! {
        use EveryOther;

        #[reo(remote)]
        connector Thinned {
            input tx: String;
            output rx: String;

            tx -> EveryOther() -> filter(|text: &String| !text.starts_with('!')) -> fifo(4) -> rx;
        }
    }
    with_deadline(|| {
        let host = host(Thinned::new());
        let [writer, reader] = [(); 2].map(|()| attach(&host, Thinned::new()));
        let tx = writer.claim(|c| &c.tx).unwrap();
        "ab!cd".chars().try_for_each(|mark| tx.send(large(mark))).unwrap();
        assert!(reader.claim(|c| &c.rx).unwrap().try_iter().eq([large('a'), large('d')]));
        assert_eq!(
            [&host, &writer, &reader].map(|site| values(site.traffic())),
            [(0, 0), (2, 0), (0, 2)]
        );
    });
}

#[test]
fn the_host_gets_a_value_once_for_all_its_functions_and_readers() {
    reo! {
        #[reo(remote)]
        connector Thrice {
            input tx: String;
            output len: usize;
            output first: u8;
            output whole: String;

            tx -> fifo1() -> map(|text: String| text.len()) -> len;
            tx -> fifo1() -> map_ref(|text: &String| text.as_bytes()[0]) -> first;
            tx -> fifo1() -> whole;
        }
    }
    with_deadline(|| {
        let uncached = Config::loopback(0).cache(0);
        let host = Site::host(&uncached, NAME, Thrice::new()).unwrap();
        let site = attach(&host, Thrice::new());
        site.claim(|c| &c.tx).unwrap().send(large('a')).unwrap();
        assert_eq!(host.claim(|c| &c.len).unwrap().recv(), Ok(LARGE));
        drop(site);
        assert_eq!(host.claim(|c| &c.first).unwrap().recv(), Ok(b'a'));
        assert!(host.claim(|c| &c.whole).unwrap().recv() == Ok(large('a')));
        assert_eq!(values(host.traffic()), (0, 1));
    });
}

#[test]
fn the_stock_pools_read_no_job_and_no_result() {
    reo! {
        use OrderedMap;
        use RequestReply;

        #[reo(remote)]
        connector Ordered = OrderedMap<String, String>(1, 2);

        #[reo(remote)]
        connector Served = RequestReply<String, String>(1, 1);
    }
    with_deadline(|| {
        let ordered = host(Ordered::new());
        let [client, worker] = [(); 2].map(|()| attach(&ordered, Ordered::new()));
        let (item, out) = (client.claim(|c| &c.item).unwrap(), client.claim(|c| &c.out).unwrap());
        item.send(large('a')).unwrap();
        let jobs = worker.claim(|c| &c.jobs[0]).unwrap();
        worker.claim(|c| &c.results[0]).unwrap().send(jobs.recv().unwrap()).unwrap();
        assert!(out.recv() == Ok(large('a')));
        assert_eq!(values(ordered.traffic()), (0, 0));

        let served = host(Served::new());
        let [client, server] = [(); 2].map(|()| attach(&served, Served::new()));
        let (requests, replies) =
            (client.claim(|c| &c.requests[0]).unwrap(), client.claim(|c| &c.replies[0]).unwrap());
        let jobs = server.claim(|c| &c.jobs[0]).unwrap();
        let (sent, job) =
            block_on(futures::future::join(requests.send_async(large('b')), jobs.recv_async()));
        sent.and(server.claim(|c| &c.results[0]).unwrap().send(job.unwrap())).unwrap();
        assert!(replies.recv() == Ok(large('b')));
        assert_eq!(values(served.traffic()), (0, 0));
    });
}

#[test]
fn a_filter_that_panics_at_the_producer_poisons_the_connector() {
    reo! {
        #[reo(remote)]
        connector Touchy {
            input tx: String;
            output rx: String;

            tx -> filter(|text: &String| text.parse::<u8>().is_ok_and(|n| n > 0) || panic!()) -> fifo1() -> rx;
        }
    }
    with_deadline(|| {
        let host = host(Touchy::new());
        let site = attach(&host, Touchy::new());
        let (tx, rx) = (site.claim(|c| &c.tx).unwrap(), site.claim(|c| &c.rx).unwrap());
        assert!(tx.send(large('a')).is_err());
        assert_eq!((rx.recv(), rx.fault()), (Err(RecvError), Some(Error::Poisoned)));
    });
}

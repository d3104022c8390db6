//! Parties that join from other sites.

use futures::executor::block_on;
use futures::future::join;
use reo_rt::connectors::{Client, RetryPool, Server, Service, Worker};
use reo_rt::remote::{Config, Error, MAX_VALUE, Site};
use reo_rt::{JoinError, RecvError, SendError, reo};
use std::thread;

use crate::process::*;
use crate::support::*;

reo! {
    use RetryPool;
    use Service;

    #[reo(remote)]
    connector Pool = RetryPool<String, String>(4);

    #[reo(remote)]
    connector Desk<T> = Service<T, usize>();

    #[reo(remote)]
    connector News {
        input publish: String;

        publish -> filter(|text: &String| !text.starts_with('!')) -> passed;
        party readers: Reader(topic: String, copies: usize) {
            async output hear[copies]: String;
            let kept;
            passed -> filter(move |text: &String| text.starts_with(&topic)) -> kept;
            for i in 0..copies {
                kept -> fifo(2) -> hear[i];
            }
        }
    }

    #[reo(remote)]
    connector Tally {
        output all: Vec<String>;

        party voters: Voter(divisor: usize) {
            input vote: String;
            let cast;
            vote -> fifo(1usize.div_euclid(divisor)) -> cast;
        }
        voters.cast -> gather() -> all;
    }
}

#[test]
fn any_number_of_sites_claim_a_joiner_and_join_with_their_own_arguments() {
    with_deadline(|| {
        let host = host(News::new());
        let sites = [(); 3].map(|()| attach(&host, News::new()));
        let publish = sites[0].claim(|c| &c.publish).unwrap();
        let joiners = [&host, &sites[1], &sites[2]].map(|site| site.claim(|c| &c.readers).unwrap());
        let [a, b, all] = [(0, "a", 1), (1, "b", 2), (2, "", 1)]
            .map(|(at, topic, copies)| joiners[at].join(topic.into(), copies).unwrap());
        assert_eq!(joiners.each_ref().map(|it| it.len()), [3; 3]);
        assert_eq!(
            format!("{:?}", b.hear[1]),
            r#"AsyncReceiver { port: "readers[1].hear[1]", .. }"#
        );

        publish.send_all([large('a'), large('!'), large('b')]).unwrap();
        drop(publish);
        let heard =
            |reader: Reader| Vec::from_iter(reader.hear.into_iter().flat_map(|it| it.into_sync()));
        assert!(heard(a) == [large('a')] && heard(b) == [large('b'), large('b')]);
        assert!(heard(all) == [large('a'), large('b')]);
        assert_eq!([&host, &sites[0]].map(Site::fault), [None, None]);
    });
}

/// So many join and leave that the connector moves to a new layout several times, with large values in it.
#[test]
fn values_that_are_still_at_their_site_survive_the_coming_and_going_of_parties() {
    with_deadline(|| {
        let host = host(Pool::new());
        let [client, site] = [(); 2].map(|()| attach(&host, Pool::new()));
        let (item, out) = (client.claim(|c| &c.item).unwrap(), client.claim(|c| &c.out).unwrap());
        let workers = site.claim(|c| &c.workers).unwrap();
        let jobs = || ('a'..='z').map(large);
        thread::spawn(move || item.send_all(jobs()));
        let mut idle = Vec::new();
        for expected in jobs() {
            assert!(workers.join().unwrap().job.recv() == Ok(expected.clone()));
            let Worker { job, result } = workers.join().unwrap();
            result.send(job.recv().unwrap().to_uppercase()).unwrap();
            assert!(out.recv() == Ok(expected.to_uppercase()));
            idle.push(job);
            idle.drain(..idle.len() / 10 * 10);
        }
        assert_eq!((out.recv(), out.fault(), host.fault()), (Err(RecvError), None, None));
    });
}

#[test]
fn the_parties_of_a_lost_site_leave_and_what_they_had_sent_stays() {
    let worker = |config| {
        let site = Site::attach(&config, NAME, Pool::new()).unwrap();
        let Worker { job, result } = site.claim(|c| &c.workers).unwrap().join().unwrap();
        result.send(job.recv().unwrap().to_uppercase()).unwrap();
        job.recv().unwrap();
        ready(&site);
    };
    two_processes(worker, || {
        let hosts = Vec::from_iter(FAILURES.iter().map(|fail| {
            let host = host(Pool::new());
            host.claim(|c| &c.item).unwrap().send_all([large('a'), large('b')]).unwrap();
            let mut process = Process::start(host.loopback_port().unwrap());
            fail(&mut process);
            (host, process)
        }));
        for (host, _) in &hosts {
            let (out, workers) =
                (host.claim(|c| &c.out).unwrap(), host.claim(|c| &c.workers).unwrap());
            let Worker { job, result } = workers.join().unwrap();
            assert!(job.recv() == Ok(large('b')) && result.send("again".into()).is_ok());
            assert!(out.iter().eq([large('A'), "again".into()]));
            assert_eq!((out.fault(), host.fault()), (None, Some(Error::SiteLost)));
            drop((out, job, result));
            workers.close();
            assert_eq!(host.wait(), Ok(()));
        }
    });
}

#[test]
fn a_lost_party_is_a_fault_at_the_ports_once_nobody_can_take_its_place() {
    let worker = |config| {
        let site = Site::attach(&config, NAME, Pool::new()).unwrap();
        let worker = site.claim(|c| &c.workers).unwrap().join().unwrap();
        worker.job.recv().unwrap();
        ready(&site);
    };
    two_processes(worker, || {
        let host = host(Pool::new());
        let (item, out) = (host.claim(|c| &c.item).unwrap(), host.claim(|c| &c.out).unwrap());
        item.send("job".into()).unwrap();
        let mut process = Process::start(host.loopback_port().unwrap());
        host.claim(|c| &c.workers).unwrap().close();
        process.kill();
        assert_eq!((out.recv(), out.fault()), (Err(RecvError), Some(Error::SiteLost)));
    });
}

#[test]
fn a_joiner_stays_open_until_some_site_closes_it() {
    with_deadline(|| {
        let host = host(Desk::<String>::new());
        let [early, late] = [(); 2].map(|()| attach(&host, Desk::new()));
        let clients = early.claim(|c| &c.clients).unwrap();
        drop((early.claim(|c| &c.servers), early));
        assert_eq!((clients.join().err(), clients.len()), (Some(JoinError::Disconnected), 0));

        let (clients, servers) =
            (host.claim(|c| &c.clients).unwrap(), late.claim(|c| &c.servers).unwrap());
        let (Client { request, reply }, Server { job, result }) =
            (clients.join().unwrap(), servers.join().unwrap());
        servers.close();
        assert_eq!(host.claim(|c| &c.servers).unwrap().join().err(), Some(JoinError::Closed));
        let (sent, asked) = block_on(join(request.send_async(large('a')), job.recv_async()));
        assert!(sent.is_ok() && result.send(asked.unwrap().len()).is_ok());
        assert_eq!(reply.recv(), Ok(LARGE));

        result.close();
        assert_eq!((result.send(1), result.fault()), (Err(SendError(1)), None));
        clients.close();
        thread::scope(|scope| {
            let waiting = scope.spawn(|| host.wait());
            drop((request, reply, result));
            assert!(!waiting.is_finished());
            drop(job);
            assert_eq!(waiting.join().unwrap(), Ok(()));
        });
    });
}

#[test]
fn a_join_that_fails_says_why_and_harms_nobody() {
    with_deadline(|| {
        let host = host(Tally::new());
        let site = attach(&host, Tally::new());
        let (all, voters) = (host.claim(|c| &c.all).unwrap(), site.claim(|c| &c.voters).unwrap());
        for (divisor, cause) in [(2, "capacity"), (0, "panicked at the host")] {
            let error = voters.join(divisor).map(drop).unwrap_err();
            assert!(matches!(&error, JoinError::Invalid(text) if text.contains(cause)), "{error}");
        }
        let present = [(); 2].map(|()| voters.join(1).unwrap());
        for (voter, vote) in present.iter().zip([large('a'), "b".into()]) {
            voter.vote.send(vote).unwrap();
        }
        assert!(all.recv() == Ok(vec![large('a'), "b".into()]));

        let news = crate::support::host(News::new());
        let error = news.claim(|c| &c.readers).unwrap().join("x".repeat(MAX_VALUE), 1).map(drop);
        assert_eq!(error, Err(JoinError::Invalid(Error::TooLarge.to_string())));
    });
}

#[test]
fn the_types_of_a_party_are_compared() {
    with_deadline(|| {
        let host = host(Desk::<u8>::new());
        let error =
            Site::attach(&Config::loopback(host.loopback_port().unwrap()), NAME, Desk::<i8>::new());
        let difference = "it has `party clients() { i8, usize }` where the host has `party clients() { u8, usize }`";
        assert_eq!(error.err(), Some(Error::Mismatch(difference.into())));
    });
}

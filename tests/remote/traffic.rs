//! Payload bytes, counted at each site.

use futures::FutureExt;
use futures::executor::block_on;
use reo_rt::remote::{Config, Remote, Site};
use reo_rt::{Receiver, Sender, reo};
use std::future::poll_fn;
use std::io;
use std::net::{Shutdown, TcpListener, TcpStream};
use std::thread;

use crate::circuits;
use crate::support::*;

reo! {
    #[reo(remote)]
    connector Unread {
        input tx: String;
        output tick: ();
        output rx: String;
        output latest: String;

        tx -> drain();
        tx -> signal() -> unbounded() -> tick;
        tx -> lossy() -> rx;
        tx -> overwrite(1) -> latest;
    }

    #[reo(remote)]
    connector Sorted {
        input tx: String;
        output even: String;
        output odd: usize;

        tx -> filter(|value: &String| !value.starts_with('!')) -> fifo(4) -> kept;
        kept -> route(|value: &String| value.as_bytes()[0].into()) -> (even, long);
        long -> map(|value: String| value.len()) -> odd;
    }

    #[reo(remote)]
    connector Latest {
        input tx: String;
        output rx: String;
        output later: String;

        tx -> variable() -> rx;
        tx -> fifo(8) -> later;
    }

    #[reo(remote)]
    connector Expand {
        input tx: char;
        output rx[3]: String;

        tx -> map(large) -> made;
        for i in 0..3 {
            made -> fifo1() -> rx[i];
        }
    }
}

#[test]
fn a_broadcast_reaches_each_site_once() {
    with_deadline(|| {
        assert_eq!(circuits::broadcast(LARGE, 0).map(values), [(0, 0), (2, 0), (0, 1), (0, 1)]);
        assert_eq!(
            circuits::broadcast(LARGE, usize::MAX).map(values),
            [(8, 1), (1, 0), (0, 4), (0, 4)]
        );
    });
}

#[test]
fn the_circuit_of_the_thesis_is_optimal() {
    with_deadline(|| {
        assert_eq!(circuits::thesis(LARGE, 0).map(values), [(0, 0), (2, 0), (1, 1), (0, 2)]);
        assert_eq!(
            circuits::thesis(LARGE, usize::MAX).map(values),
            [(6, 6), (3, 0), (3, 2), (0, 4)]
        );
    });
}

#[test]
fn drained_signalled_and_dropped_values_stay_at_home() {
    with_deadline(|| {
        let host = host(Unread::new());
        let [writer, reader] = [(); 2].map(|()| attach(&host, Unread::new()));
        let (tx, tick) = (writer.claim(|c| &c.tx).unwrap(), reader.claim(|c| &c.tick).unwrap());
        "abc".chars().try_for_each(|mark| tx.send(large(mark))).unwrap();
        assert_eq!((tick.try_iter().count(), values(writer.traffic())), (3, (0, 0)));

        // Only the value that is still in a buffer is handed over.
        drop(writer);
        assert_eq!(values(host.traffic()), (0, 1));
        assert!(reader.claim(|c| &c.latest).unwrap().recv() == Ok(large('c')));
    });
}

#[test]
fn filters_and_routes_run_at_the_producer_and_maps_at_the_host() {
    with_deadline(|| {
        let host = host(Sorted::new());
        let [writer, reader] = [(); 2].map(|()| attach(&host, Sorted::new()));
        let tx = writer.claim(|c| &c.tx).unwrap();
        let (even, odd) = (reader.claim(|c| &c.even).unwrap(), reader.claim(|c| &c.odd).unwrap());

        tx.send(large('!')).and(tx.send(large('0'))).unwrap();
        assert!(even.recv() == Ok(large('0')));
        assert_eq!(
            [&host, &writer, &reader].map(|site| values(site.traffic())),
            [(0, 0), (1, 0), (0, 1)]
        );

        tx.send(large('1')).unwrap();
        assert_eq!((odd.recv(), host.traffic().received), (Ok(LARGE), bytes(1)));
    });
}

#[test]
fn code_behind_a_filter_needs_no_value_that_the_filter_rejects() {
    reo! {
        #[reo(remote)]
        connector Screen(n: usize) {
            input tx: String;
            output rx[n]: usize;

            tx -> filter(|value: &String| !value.starts_with('!')) -> passed;
            passed -> map_ref(String::len) -> filter(|len: &usize| *len > 0) -> rx;
        }

        #[reo(remote)]
        connector Composed = Screen(1);
    }
    fn check<C: Remote>(
        new: fn() -> C,
        tx: fn(&C) -> &Sender<String>,
        rx: fn(&C) -> &Receiver<usize>,
    ) {
        let host = host(new());
        let site = attach(&host, new());
        let (tx, rx) = (site.claim(tx).unwrap(), site.claim(rx).unwrap());
        let mut sending = tx.send_async(large('a'));
        let mut rejected = tx.send_async(large('!'));
        assert!(
            (&mut sending).now_or_never().is_none() && (&mut rejected).now_or_never().is_none()
        );
        let mut receives = [rx.recv_async(), rx.recv_async()];
        let first = block_on(poll_fn(|cx| {
            let first = receives[0].poll_unpin(cx);
            assert!(receives[1].poll_unpin(cx).is_pending());
            first
        }));
        assert!(first == Ok(LARGE) && block_on(sending).is_ok() && block_on(rejected).is_ok());
        assert!(tx.send(large('!')).is_ok());
        assert_eq!(site.traffic().sent, bytes(1));
    }
    with_deadline(|| {
        check(|| Screen::new(1), |c| &c.tx, |c| &c.rx[0]);
        check(Composed::new, |c| &c.tx, |c| &c.rx[0]);
    });
}

#[test]
fn a_value_arrives_once_across_steps_and_buffers_if_the_cache_holds_it() {
    with_deadline(|| {
        for (cache, arrivals) in [(bytes(1), 1), (bytes(1) - 1, 4)] {
            let host = host(Latest::new());
            let writer = attach(&host, Latest::new());
            let reader =
                Site::attach(&config(&host).cache(cache as usize), NAME, Latest::new()).unwrap();
            let tx = writer.claim(|c| &c.tx).unwrap();
            let (rx, later) =
                (reader.claim(|c| &c.rx).unwrap(), reader.claim(|c| &c.later).unwrap());
            tx.send(large('a')).unwrap();
            assert!([&rx, &rx, &later, &rx].iter().all(|port| port.recv() == Ok(large('a'))));
            assert_eq!(values(reader.traffic()), (0, arrivals));
        }
    });
}

#[test]
fn a_value_never_travels_back_to_its_maker() {
    with_deadline(|| {
        let host = host(Latest::new());
        let maker = Site::attach(&config(&host).cache(0), NAME, Latest::new()).unwrap();
        let tx = maker.claim(|c| &c.tx).unwrap();
        tx.send(large('a')).unwrap();
        assert!(host.claim(|c| &c.rx).unwrap().recv() == Ok(large('a')));
        assert!(maker.claim(|c| &c.later).unwrap().recv() == Ok(large('a')));
        assert_eq!(values(maker.traffic()), (1, 0));
    });
}

#[test]
fn a_value_made_by_the_host_reaches_a_site_once() {
    with_deadline(|| {
        let host = host(Expand::new());
        let reader = attach(&host, Expand::new());
        host.claim(|c| &c.tx).unwrap().send('a').unwrap();
        assert!((0..3).all(|i| reader.claim(|c| &c.rx[i]).unwrap().recv() == Ok(large('a'))));
        assert_eq!(values(reader.traffic()), (0, 1));
    });
}

#[test]
fn small_values_travel_inline() {
    with_deadline(|| {
        let host = host(Queue::<String>::new());
        let writer = attach(&host, Queue::new());
        let tx = writer.claim(|c| &c.tx).unwrap();
        // With two bytes of length, the first takes exactly 1 KiB.
        tx.send("x".repeat(1022)).and(tx.send("x".repeat(1023))).unwrap();
        assert_eq!(host.traffic().received, 1024);
    });
}

/// Forwards one connection to `port`, and then tells how many bytes passed.
fn tap(port: u16) -> (u16, thread::JoinHandle<u64>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let tap = listener.local_addr().unwrap().port();
    let counting = thread::spawn(move || {
        let (near, far) =
            (listener.accept().unwrap().0, TcpStream::connect(("127.0.0.1", port)).unwrap());
        let forward = |mut from: &TcpStream, mut to: &TcpStream| {
            let (mut buffer, mut count) = ([0; 4096], 0);
            while let Ok(read @ 1..) = io::Read::read(&mut from, &mut buffer) {
                count += read as u64;
                let _ = io::Write::write_all(&mut to, &buffer[..read]);
            }
            let _ = to.shutdown(Shutdown::Both);
            count
        };
        thread::scope(|scope| {
            let up = scope.spawn(|| forward(&near, &far));
            forward(&far, &near) + up.join().unwrap()
        })
    });
    (tap, counting)
}

#[test]
fn the_sockets_of_the_host_agree_with_its_counters() {
    with_deadline(|| {
        let through_host = |inline_up_to| {
            let host = Site::host(
                &Config::loopback(0).inline_up_to(inline_up_to),
                NAME,
                Queue::<String>::new(),
            )
            .unwrap();
            let taps = [(); 2].map(|()| tap(host.loopback_port().unwrap()));
            let [writer, reader] = [taps[0].0, taps[1].0].map(|port| {
                Site::attach(
                    &Config::loopback(port).inline_up_to(inline_up_to),
                    NAME,
                    Queue::<String>::new(),
                )
                .unwrap()
            });
            writer.claim(|c| &c.tx).unwrap().send(large('a')).unwrap();
            assert!(reader.claim(|c| &c.rx).unwrap().recv() == Ok(large('a')));
            drop((writer, reader));
            taps.into_iter().map(|(_, counting)| counting.join().unwrap()).sum::<u64>()
        };
        assert!(through_host(0) < bytes(1) / 4);
        assert!(through_host(usize::MAX) > bytes(2));
    });
}

//! Joining and leaving. These times are means: a median would leave out the joins at which a connector moves.

use std::any::Any;
use std::time::Duration;

use futures::FutureExt;
use reo_rt::connectors::{Client, Phaser, RetryPool, Server, Service, Topic, Worker};

use crate::allocator::usage;
use crate::stopwatch::{Round, per_round, seconds};
use crate::table::Table;

const SIZES: [usize; 2] = [100, 10_000];
/// Enough for the larger size to move twice.
const VISITS: usize = 20_000;

const CRASHES: usize = 600;

/// Lets a party join a connector, and gives its ports.
type Join = Box<dyn Fn() -> Box<dyn Any>>;
/// Builds a connector.
type Kind = fn() -> Join;

pub fn rows(table: &mut Table) {
    let kinds: [(&str, Kind); 3] = [("Topic", topic), ("RetryPool", pool), ("Phaser", phaser)];
    for (name, kind) in kinds {
        table.sized(&format!("`{name}`: a join, as the crowd doubles"), SIZES, move |it| {
            it.map(|n| waves(kind(), n)[0])
        });
        table.sized(&format!("`{name}`: a leave, as it halves"), SIZES, move |it| {
            it.map(|n| waves(kind(), n)[1])
        });
    }
    table.sized("`RetryPool`: a worker joins, does a job and leaves", SIZES, |it| {
        it.map(|n| mean(worker(n)))
    });
    table.sized("`Service`: a client joins, asks and leaves", SIZES, |it| {
        it.map(|n| mean(client(n)))
    });
    table.pair(
        "`RetryPool` of 4: 50 jobs, without and with a worker that crashes and rejoins",
        || [false, true].map(|crashes| seconds(|| crashing(crashes)) / CRASHES as f64),
    );
    table.row("`Topic`: the longest join, on the way to 100 and to 10,000", || {
        let longest = |n| {
            let (join, mut all) = (topic(), Vec::new());
            let time = (0..n).map(|_| seconds(|| all.push(join()))).fold(0.0, f64::max);
            format!("{:.1?}", Duration::from_secs_f64(time))
        };
        SIZES.map(longest).into_iter().chain([String::new()]).collect()
    });
    table.row("`RetryPool`: bytes left by 1,000 visits, and by 100,000", || {
        let left = |visits| {
            let mut visit = worker(4);
            usage(|| (0..visits).for_each(&mut visit)).kept.to_string()
        };
        vec![left(1000), left(100_000), String::new()]
    });
    table.pair("`Topic`: a message to 4, before and after 100,000 visits", || {
        per_round([0, 100_000].map(visited))
    });
}

fn topic() -> Join {
    let Topic { publish, subscribers } = Topic::<usize>::new(16);
    Box::new(move || {
        let _open = &publish;
        Box::new(subscribers.join().unwrap())
    })
}

fn pool() -> Join {
    let pool = RetryPool::<usize, usize>::new(16);
    Box::new(move || {
        let _open = &pool;
        Box::new(pool.workers.join().unwrap())
    })
}

fn phaser() -> Join {
    let Phaser { members } = Phaser::new();
    Box::new(move || Box::new(members.join().unwrap()))
}

/// The mean times of a join and of a leave, as the crowd goes from `n` to twice that and back.
fn waves(join: Join, n: usize) -> [f64; 2] {
    let (mut present, mut times) = (Vec::from_iter((0..n).map(|_| join())), [0.0; 2]);
    for _ in 0..VISITS / n {
        times[0] += seconds(|| present.extend((0..n).map(|_| join())));
        times[1] += seconds(|| drop(present.drain(..n)));
    }
    times.map(|time| time / VISITS as f64)
}

fn mean(mut visit: Round) -> f64 {
    seconds(|| (0..VISITS).for_each(&mut visit)) / VISITS as f64
}

fn worker(present: usize) -> Round {
    let RetryPool { item, out, workers } = RetryPool::new(16);
    let others = Vec::from_iter((0..present).map(|_| workers.join().unwrap()));
    Box::new(move |n| {
        let (Worker { job, result }, _) = (workers.join().unwrap(), &others);
        item.send(n).unwrap();
        result.send(job.recv().unwrap()).unwrap();
        assert_eq!(out.recv(), Ok(n));
    })
}

/// The steps after a leave or a join cost more too, until their region has a new list.
fn crashing(crashes: bool) {
    let RetryPool { item, out, workers } = RetryPool::new(16);
    let mut present = [(); 4].map(|()| workers.join().unwrap());
    for n in 0..50 * CRASHES {
        let worker = &mut present[n % 4];
        item.send(n).unwrap();
        if crashes && n % 50 == 0 {
            worker.job.recv().unwrap();
            *worker = workers.join().unwrap();
        }
        worker.result.send(worker.job.recv().unwrap()).unwrap();
        assert_eq!(out.recv(), Ok(n));
    }
}

fn client(present: usize) -> Round {
    let Service { clients, servers } = Service::new();
    let Server { job, result } = servers.join().unwrap();
    let others = Vec::from_iter((0..present).map(|_| clients.join().unwrap()));
    Box::new(move |n| {
        let (Client { request, reply }, _, mut next) =
            (clients.join().unwrap(), &others, job.recv_async());
        assert_eq!((&mut next).now_or_never(), None);
        request.send(n).unwrap();
        result.send(next.now_or_never().unwrap().unwrap()).unwrap();
        assert_eq!(reply.recv(), Ok(n));
    })
}

fn visited(visits: usize) -> Round {
    let Topic { publish, subscribers } = Topic::new(16);
    let present = [(); 4].map(|()| subscribers.join().unwrap().hear);
    (0..visits).for_each(|_| drop(subscribers.join().unwrap()));
    Box::new(move |n| {
        publish.send(n).unwrap();
        let _open = &subscribers;
        assert!(present.iter().all(|hear| hear.recv() == Ok(n)));
    })
}

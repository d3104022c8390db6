//! Pipelines that are declared, against the same work written by hand on channels.

use std::hint::black_box;
use std::iter::zip;

use reo_harness::ports::{Duplex, Put, Take};
use reo_harness::workloads::Order::PerProducer;
use reo_harness::workloads::pipelines::{
    BATCH, CAPACITY, CHUNK, alone, batched, calls, chunked, heavy, is_wanted, light, ordered, pool,
    routed, stream, way,
};
use reo_harness::workloads::{Load, fan_in, fan_out};
use reo_harness::{Contender, Host, Job, Peers, Pipeline, Role, Row, Target, baselines};
use reo_rt::connectors::{self, Broadcast, OrderedMap, RequestReply, Semaphore};
use reo_rt::{Receiver, Sender, reo};

use crate::connectors::Fifo;

reo! {
    use reo_rt::connectors::Batch;

    connector FilterMap {
        input a: u64;
        output b: u64;

        a -> filter(is_wanted) -> map(light) -> fifo(CAPACITY) -> b;
    }

    connector MapBetweenQueues {
        input a: u64;
        output b: u64;

        a -> fifo(CAPACITY) -> map(light) -> fifo(CAPACITY) -> b;
    }

    #[reo(parallel)]
    connector HeavyMaps {
        input a: u64;
        output b: u64;

        a -> map(heavy) -> fifo(CAPACITY) -> map(heavy) -> b;
    }

    connector Route {
        input a: u64;
        output evens: u64;
        output odds: u64;

        a -> route(way) -> (even, odd);
        even -> fifo(CAPACITY) -> evens;
        odd -> fifo(CAPACITY) -> odds;
    }

    connector Batches {
        input a: u64;
        output b: Vec<u64>;

        a -> Batch(BATCH) -> fifo(CAPACITY) -> b;
    }

    connector Merge {
        input left: u64;
        input right: u64;
        output out: u64;

        left -> fifo(CAPACITY) -> out;
        right -> fifo(CAPACITY) -> out;
    }

    pub connector Pool(n: usize) {
        input item: u64;
        input results[n]: u64;
        output jobs[n]: u64;
        output out: u64;

        item -> fifo(CAPACITY) -> router() -> jobs;
        results -> merge() -> fifo(CAPACITY) -> out;
    }

    connector Alternator<T> {
        input a: T;
        input b: T;
        output out: T;

        (a, b) -> sync_drain();
        a -> out;
        b -> fifo1() -> out;
    }
}

pub fn rows() -> Vec<Row> {
    vec![
        row("filter, map, fifo(256)", 1.0, Pipeline::FilterMap, |load| {
            let FilterMap { a, b } = FilterMap::new();
            stream(load, |value| is_wanted(&value).then(|| light(value)), (put(a), take(b)))
        }),
        row("fifo(256), map, fifo(256)", 1.0, Pipeline::MapBetweenQueues, |load| {
            let MapBetweenQueues { a, b } = MapBetweenQueues::new();
            stream(load, |value| Some(light(value)), (put(a), take(b)))
        }),
        row("two slow maps, parallel", 0.9, Pipeline::HeavyMaps, |load| {
            let HeavyMaps { a, b } = HeavyMaps::new();
            stream(load, |value| Some(light(light(value))), (put(a), take(b)))
        }),
        row("route into two queues", 1.0, Pipeline::Route, |load| {
            let Route { a, evens, odds } = Route::new();
            routed(load, (put(a), [evens, odds].map(take)))
        }),
        row("Batch(16), fifo(256)", 1.0, Pipeline::Batch, |load| {
            let Batches { a, b } = Batches::new();
            batched(load, put(a), move || b.recv().unwrap())
        }),
        row("merge of two queues", 1.0, Pipeline::Merge, |load| {
            let Merge { left, right, out } = Merge::new();
            fan_in(load, PerProducer, (vec![put(left), put(right)], take(out)))
        }),
        row("pool of two workers", 1.0, Pipeline::Pool, |load| {
            let Pool { item, results, jobs, out } = Pool::new(2);
            pool(load, (put(item), pairs(results, jobs), take(out)))
        }),
        row("OrderedMap(2, 256)", 1.25, Pipeline::OrderedMap, |load| {
            let OrderedMap { item, results, jobs, out } = OrderedMap::new(2, CAPACITY);
            ordered(load, (put(item), pairs(results, jobs), take(out)))
        }),
        row("Broadcast(3, 256)", 1.25, Pipeline::Broadcast, |load| {
            let Broadcast { item, outs } = Broadcast::new(3, CAPACITY);
            fan_out(load, (put(item), outs.into_iter().map(take).collect()))
        }),
        row("RequestReply(2, 1)", 0.5, Pipeline::RequestReply, |load| {
            let RequestReply { requests, results, jobs, replies } = RequestReply::new(2, 1);
            calls(load, pairs(requests, replies), pairs(results, jobs).remove(0))
        }),
        row("Semaphore, one thread", 1.0, Pipeline::Semaphore, |load| {
            let Semaphore { acquire, release } = Semaphore::new(CAPACITY);
            alone(load, move || {
                acquire.send(()).unwrap();
                release.send(()).unwrap();
            })
        }),
        row("send_many and recv_many of 64", 2.0, Pipeline::Chunks, |load| {
            let Fifo { a, b } = Fifo::new(CAPACITY);
            let tail = move |values: &mut _| a.send_many(values).unwrap();
            chunked(load, tail, move |values| _ = b.recv_many(values, CHUNK).unwrap())
        }),
        row("new and drop, alternator of two", 0.5, Pipeline::NewAndDrop, |load| {
            alone(load, || drop(black_box(Alternator::<u64>::new())))
        }),
        row("new and drop, Alternator::new(2)", 0.5, Pipeline::NewAndDrop, |load| {
            alone(load, || drop(black_box(connectors::Alternator::<u64>::new(2))))
        }),
    ]
}

fn row(name: &str, ratio: f64, pipeline: Pipeline, job: fn(Load) -> Job) -> Row {
    let mut contenders = baselines::pipeline_peers(pipeline);
    contenders.push(Contender::new("reo", Role::Subject, job));
    let target = Target { ratio, against: Peers::All };
    Row { group: "pipeline", name: name.to_owned(), host: Host::Threads, target, contenders }
}

fn put(port: Sender<u64>) -> impl Put {
    move |value| port.send(value).unwrap()
}

fn take(port: Receiver<u64>) -> impl Take {
    move || port.recv().unwrap()
}

fn pairs(tails: Vec<Sender<u64>>, heads: Vec<Receiver<u64>>) -> Vec<impl Put + Take> {
    zip(tails, heads).map(|(tail, head)| Duplex(put(tail), take(head))).collect()
}

//! Values that flow through stages, and the functions that the stages apply to them.

use std::hint::black_box;

use super::{Load, item, wavefront};
use crate::host::Job;
use crate::ports::{Put, Take};

/// The places of each queue.
pub const CAPACITY: usize = 256;
/// The values in a batch that the pipeline makes.
pub const BATCH: usize = 16;
/// The values that a party hands over in one call.
pub const CHUNK: usize = 64;

/// Tells one worker to stop. Closing a port would do so too, but closing is not to be timed.
const STOP: u64 = u64::MAX - 1;

/// A filter that passes three values in four.
#[inline]
pub fn is_wanted(value: &u64) -> bool {
    !value.is_multiple_of(4)
}

/// A map that costs next to nothing. It is not linear, so a sum of results shows a wrong one.
#[inline]
pub fn light(value: u64) -> u64 {
    wavefront::mix(value, 1)
}

/// [`light`], after a few microseconds of arithmetic that a check need not repeat.
#[inline(never)]
pub fn heavy(value: u64) -> u64 {
    black_box((0..2000).fold(value, wavefront::mix));
    light(value)
}

/// Which of two ways a value takes.
#[inline]
pub fn way(value: &u64) -> usize {
    (value % 2) as usize
}

/// Sends the numbers up to `count`, and then stops so many workers.
fn feed(job: &mut Job, mut tail: impl Put, count: u64, workers: usize) {
    job.party(async move {
        for value in 0..count {
            tail.put(value).await;
        }
        for _ in 0..workers {
            tail.put(STOP).await;
        }
        tail
    });
}

fn expect(job: &mut Job, mut head: impl Take, values: impl Iterator<Item = u64> + Send + 'static) {
    job.party(async move {
        for value in values {
            assert_eq!(head.take().await, value, "a value is wrong or out of order");
        }
        head
    });
}

/// One producer, and a consumer that gets `stages` of each value. An operation is one value sent.
pub fn stream(
    load: Load,
    stages: impl Fn(u64) -> Option<u64> + Send + 'static,
    (tail, head): (impl Put, impl Take),
) -> Job {
    let mut job = load.job(1);
    feed(&mut job, tail, load.rounds, 0);
    expect(&mut job, head, (0..load.rounds).filter_map(stages));
    job
}

/// One producer, and a consumer for each [`way`]. An operation is one value sent.
pub fn routed(load: Load, (tail, heads): (impl Put, [impl Take; 2])) -> Job {
    let mut job = load.job(1);
    feed(&mut job, tail, load.rounds, 0);
    for (me, head) in heads.into_iter().enumerate() {
        expect(&mut job, head, (0..load.rounds).filter(move |value| way(value) == me));
    }
    job
}

/// A producer of single values, and a consumer of batches. An operation is one value.
pub fn batched(
    load: Load,
    tail: impl Put,
    mut head: impl FnMut() -> Vec<u64> + Send + 'static,
) -> Job {
    let (mut job, count) = (load.job(BATCH), load.rounds * BATCH as u64);
    feed(&mut job, tail, count, 0);
    job.party(async move {
        for first in (0..count).step_by(BATCH) {
            assert!(head().into_iter().eq(first..first + BATCH as u64), "a batch is wrong");
        }
        head
    });
    job
}

/// A [`stream`] without stages, in which `tail` empties a vector and `head` adds to one.
pub fn chunked(
    load: Load,
    mut tail: impl FnMut(&mut Vec<u64>) + Send + 'static,
    mut head: impl FnMut(&mut Vec<u64>) + Send + 'static,
) -> Job {
    let (mut job, count) = (load.job(CHUNK), load.rounds * CHUNK as u64);
    job.party(async move {
        let mut values = Vec::with_capacity(CHUNK);
        for first in (0..count).step_by(CHUNK) {
            values.extend(first..first + CHUNK as u64);
            tail(&mut values);
        }
        tail
    });
    job.party(async move {
        let (mut values, mut next) = (Vec::with_capacity(CHUNK), 0);
        while next < count {
            head(&mut values);
            for value in values.drain(..) {
                assert_eq!(value, next, "a value is out of order");
                next += 1;
            }
        }
        head
    });
    job
}

/// Feeds the workers, which answer each job with [`light`] of it.
fn workers(load: Load, tail: impl Put, workers: Vec<impl Take + Put>) -> Job {
    let mut job = load.job(1);
    feed(&mut job, tail, load.rounds, workers.len());
    for mut worker in workers {
        job.party(async move {
            loop {
                match worker.take().await {
                    STOP => break worker,
                    value => worker.put(light(value)).await,
                }
            }
        });
    }
    job
}

/// A producer, workers, and a consumer of their results in any order. An operation is one item.
pub fn pool(
    load: Load,
    (tail, crew, mut head): (impl Put, Vec<impl Take + Put>, impl Take),
) -> Job {
    let mut job = workers(load, tail, crew);
    job.party(async move {
        let mut balance = 0u64;
        for value in 0..load.rounds {
            balance = balance.wrapping_add(head.take().await).wrapping_sub(light(value));
        }
        assert_eq!(balance, 0, "a result is wrong or missing");
        head
    });
    job
}

/// A [`pool`] whose results keep the order of the items.
pub fn ordered(load: Load, (tail, crew, head): (impl Put, Vec<impl Take + Put>, impl Take)) -> Job {
    let mut job = workers(load, tail, crew);
    expect(&mut job, head, (0..load.rounds).map(light));
    job
}

/// Clients that each await one answer at a time from a server. An operation is one call.
pub fn calls(load: Load, clients: Vec<impl Put + Take>, mut server: impl Take + Put) -> Job {
    let (mut job, count) = (load.job(clients.len()), load.rounds * clients.len() as u64);
    job.party(async move {
        for _ in 0..count {
            let request = server.take().await;
            server.put(light(request)).await;
        }
        server
    });
    for (me, mut client) in clients.into_iter().enumerate() {
        job.party(async move {
            for request in (0..load.rounds).map(|round| item(me, round)) {
                client.put(request).await;
                assert_eq!(client.take().await, light(request), "the answer is not this call's");
            }
            client
        });
    }
    job
}

/// One party repeats an operation that has no result, and panics if it fails.
pub fn alone(load: Load, mut operation: impl FnMut() + Send + 'static) -> Job {
    let mut job = load.job(1);
    job.party(async move {
        (0..load.rounds).for_each(|_| operation());
        operation
    });
    job
}

use std::{panic::catch_unwind, thread};

use reo_rt::connectors::{RetryPool, Worker};

use crate::{Engine, JOBS, QUEUE, Tries, WORKERS};

pub fn supervise(tries: &Tries) -> Vec<(usize, u64)> {
    let RetryPool { item, out, workers } = RetryPool::new(QUEUE);
    // A crash drops the worker's ports, which gives its job back. When all is done, nobody can join.
    let worker = || {
        while let Ok(Worker { job, result }) = workers.join() {
            let mut engine = Engine::start(tries);
            _ = catch_unwind(move || result.send_all(job.iter().map(|it| engine.run(it))));
        }
    };
    thread::scope(|scope| {
        scope.spawn(move || item.send_all(0..JOBS));
        (0..WORKERS).for_each(|_| _ = scope.spawn(worker));
        out.iter().collect()
    })
}

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::thread;

use crossbeam_channel::bounded;

use crate::{Engine, JOBS, QUEUE, Tries, WORKERS};

pub fn supervise(tries: &Tries) -> Vec<(usize, u64)> {
    let ((item, jobs), (result, out)) = (bounded(QUEUE), bounded(QUEUE));
    let worker = || {
        let mut engine = Engine::start(tries);
        for job in &jobs {
            while catch_unwind(AssertUnwindSafe(|| result.send(engine.run(job)))).is_err() {
                engine = Engine::start(tries);
            }
        }
    };
    thread::scope(|scope| {
        scope.spawn(move || (0..JOBS).try_for_each(|job| item.send(job)));
        (0..WORKERS).for_each(|_| _ = scope.spawn(worker));
        out.iter().take(JOBS).collect()
    })
}

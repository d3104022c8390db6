//! Runs the parties of a job once, and times them.

use std::hint::black_box;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Barrier;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use crossbeam_utils::CachePadded;
use futures::FutureExt;
use futures::future::BoxFuture;

use crate::os;

/// A party hands back its ports, so that closing them is not timed.
type Party = BoxFuture<'static, Box<dyn Send>>;

/// Parties that are ready to run.
pub struct Job {
    parties: Vec<Party>,
    pub(crate) extent: Extent,
}

/// How much work a job is.
#[derive(Clone, Copy)]
pub(crate) enum Extent {
    /// As many rounds as were asked for, or as the workload allows, of so many operations each.
    Rounds { rounds: u64, operations: u64 },
    /// One run of a program. The time that it took to build its ports counts too.
    Program { setup: Duration },
}

impl Job {
    pub(crate) fn new(extent: Extent) -> Self {
        Self { parties: Vec::new(), extent }
    }

    pub(crate) fn parties(&self) -> usize {
        self.parties.len()
    }

    pub(crate) fn party(&mut self, party: impl Future<Output: Send + 'static> + Send + 'static) {
        self.parties.push(Box::pin(async move {
            // Aligns the future, so that no two parties' variables share a cache line.
            let alignment = CachePadded::new(0u8);
            let ports = party.await;
            black_box(&alignment);
            Box::new(ports) as Box<dyn Send>
        }));
    }
}

/// Where parties run.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Host {
    /// A thread each, on two cores.
    Threads,
    /// A thread each, all on one core.
    OneCore,
    /// A task each, on a tokio runtime with two workers.
    Tokio,
}

pub(crate) struct Elapsed {
    pub wall: Duration,
    pub cpu: Duration,
}

impl Host {
    pub(crate) fn cores(self) -> usize {
        if self == Host::OneCore { 1 } else { 2 }
    }

    pub(crate) fn run(self, job: Job) -> Elapsed {
        match self {
            Host::Threads | Host::OneCore => on_threads(job.parties),
            Host::Tokio => on_tasks(job.parties, self.cores()),
        }
    }
}

/// A barrier whose threads stay awake, and so stay on their cores.
struct Gate(AtomicUsize);

impl Gate {
    fn pass(&self) {
        self.0.fetch_sub(1, Ordering::Relaxed);
        while self.0.load(Ordering::Relaxed) > 0 {
            thread::yield_now();
        }
    }
}

fn on_threads(parties: Vec<Party>) -> Elapsed {
    let cores = os::allowed_cores();
    let [placed, freed] = [(); 2].map(|()| Gate(AtomicUsize::new(parties.len())));
    let finished = Barrier::new(parties.len());
    let run = |index: usize, party: Party| {
        // The kernel takes longer than a sample to spread new threads. So they start spread out,
        // and are then free to move.
        os::confine(cores.get(index % cores.len().max(1)).copied().as_slice());
        placed.pass();
        os::confine(&cores);
        freed.pass();
        let (cpu, start) = (os::thread_cpu(), Instant::now());
        let ports = panic::catch_unwind(AssertUnwindSafe(|| party.now_or_never()));
        let (span, cpu) = (start..Instant::now(), os::thread_cpu() - cpu);
        // Ending a thread is dear, and would take time from the parties that are still running.
        finished.wait();
        (span, cpu, ports.expect("a party failed").expect("ports for threads block"))
    };
    let runs: Vec<_> = thread::scope(|scope| {
        let threads: Vec<_> = (parties.into_iter().enumerate())
            .map(|(index, party)| scope.spawn(move || run(index, party)))
            .collect();
        threads.into_iter().map(|thread| thread.join().expect("a party failed")).collect()
    });
    let start = runs.iter().map(|(span, ..)| span.start).min().expect("a job has parties");
    let end = runs.iter().map(|(span, ..)| span.end).max().expect("a job has parties");
    Elapsed { wall: end - start, cpu: runs.iter().map(|(_, cpu, _)| cpu).sum() }
}

fn on_tasks(parties: Vec<Party>, workers: usize) -> Elapsed {
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .worker_threads(workers)
        .build()
        .expect("a runtime");
    let (cpu, start) = (os::process_cpu(), Instant::now());
    let tasks: Vec<_> = parties.into_iter().map(|party| runtime.spawn(party)).collect();
    let _ports = runtime.block_on(futures::future::try_join_all(tasks)).expect("a party failed");
    let wall = start.elapsed();
    // Stopping the workers brings the process's clock up to date.
    drop(runtime);
    Elapsed { wall, cpu: os::process_cpu() - cpu }
}

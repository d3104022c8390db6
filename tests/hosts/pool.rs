//! A pool whose workers join. Whatever befalls them, the others go on, and every job is delivered exactly once.

use reo_rt::connectors::{RetryPool, Worker};
use reo_rt::remote::{Config, Error, Site};

use crate::cluster::{Cluster, Fault};
use crate::history::{Event, LONGEST_WAIT, ensure};
use crate::site::Role::{PoolHost, PoolWorker, PoolWriter};
use crate::site::{self, Job, LEASE, NAME, SLOW_HOST};

reo_rt::reo! {
    use RetryPool;

    #[reo(remote)]
    connector Pool = RetryPool<Job, Job>(8);
}

pub fn host(config: &Config) -> Result<(), Error> {
    let site = Site::host(config, NAME, Pool::new())?;
    site::read(&site.claim(|c| &c.out)?);
    Ok(())
}

pub fn writer(config: &Config) -> Result<(), Error> {
    let site = Site::attach(config, NAME, Pool::new())?;
    site::write(&site.claim(|c| &c.item)?);
    Ok(())
}

pub fn worker(config: &Config) -> Result<(), Error> {
    let site = Site::attach(config, NAME, Pool::new())?;
    let Worker { job, result } = site.claim(|c| &c.workers)?.join().unwrap();
    site::work(&job, &result);
    Ok(())
}

pub fn run(seed: u64) -> Result<String, String> {
    let (mut cluster, mut numbers) = (Cluster::new(seed), 0..);
    cluster.start(PoolHost, 0)?;
    cluster.start(PoolWriter, 0)?;
    let mut hire = |cluster: &mut Cluster, host| {
        let worker = PoolWorker(numbers.next().unwrap());
        cluster.start(worker, host).map(|()| (worker, host))
    };
    let mut workers = Vec::new();
    for host in [1, 1, 1, SLOW_HOST, SLOW_HOST, SLOW_HOST] {
        workers.push(hire(&mut cluster, host)?);
    }
    cluster.progress(30)?;

    let short = [Fault::Partition, Fault::Reset, Fault::Freeze].map(|fault| (fault, false));
    let long = [Fault::Partition, Fault::Freeze, Fault::Kill].map(|fault| (fault, true));
    let mut faults = [short, long].concat().repeat(2);
    cluster.random.shuffle(&mut faults);
    for (fault, is_long) in faults {
        if !is_long {
            let roles = workers.iter().map(|&(worker, _)| worker).chain([PoolHost, PoolWriter]);
            cluster.short_fault(&Vec::from_iter(roles), fault)?;
            continue;
        }
        let (victim, host) = workers[cluster.random.usize(..workers.len())];
        let is_hit = |it: &mut (_, _)| it.0 == victim || fault == Fault::Partition && it.1 == host;
        let victims = Vec::from_iter(workers.extract_if(.., is_hit).map(|(worker, _)| worker));
        cluster.harm(victim, fault);
        // The other workers do not wait for the lease.
        cluster.progress_within(30, LEASE * 3 / 4)?;
        if fault != Fault::Kill {
            std::thread::sleep(LONGEST_WAIT);
            cluster.heal(victim, fault);
            cluster.until_ended(&victims)?;
            let is_unaware = |&it: &_| cluster.history.has(it, |it| *it == Event::Ended(None));
            ensure!(!victims.iter().any(is_unaware), "one of {victims:?} saw no fault");
        }
        for _ in victims {
            workers.push(hire(&mut cluster, host)?);
        }
    }

    cluster.stop_writing(PoolWriter);
    let survivors = Vec::from_iter(workers.iter().map(|it| it.0).chain([PoolHost, PoolWriter]));
    cluster.until_ended(&survivors)?;
    cluster.until_exited(&survivors)?;
    let (history, log) = (&cluster.history, cluster.log.join(", "));
    let is_orderly = |&it: &_| history.has(it, |it| *it == Event::Ended(None));
    ensure!(survivors.iter().all(is_orderly), "{:?} after {log}", history.faults());
    // Without a fault at the reader, this lets no job be missing.
    history.check(PoolHost).map(|it| format!("{it}; {log}")).map_err(|it| format!("{it}; {log}"))
}

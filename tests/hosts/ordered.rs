//! An ordered map with a fixed set of workers. Short faults lose nothing; a long one ends it, and everybody is told.

use reo_rt::connectors::OrderedMap;
use reo_rt::remote::{Config, Error, Site};

use crate::cluster::{Cluster, Fault};
use crate::history::{Event, ensure};
use crate::site::Role::{OrderedHost, OrderedWorker, OrderedWriter};
use crate::site::{self, Job, NAME, SLOW_HOST};

reo_rt::reo! {
    use OrderedMap;

    #[reo(remote)]
    connector Ordered = OrderedMap<Job, Job>(2, 8);
}

pub fn host(config: &Config) -> Result<(), Error> {
    let site = Site::host(config, NAME, Ordered::new())?;
    site::read(&site.claim(|c| &c.out)?);
    Ok(())
}

pub fn writer(config: &Config) -> Result<(), Error> {
    let site = Site::attach(config, NAME, Ordered::new())?;
    site::write(&site.claim(|c| &c.item)?);
    Ok(())
}

pub fn worker(config: &Config, i: usize) -> Result<(), Error> {
    let site = Site::attach(config, NAME, Ordered::new())?;
    site::work(&site.claim(|c| &c.jobs[i])?, &site.claim(|c| &c.results[i])?);
    Ok(())
}

pub fn run(seed: u64, last: Option<Fault>) -> Result<String, String> {
    let mut cluster = Cluster::new(seed);
    let roles = [OrderedHost, OrderedWorker(0), OrderedWorker(1), OrderedWriter];
    for (role, host) in roles.into_iter().zip([0, 1, SLOW_HOST, 1]) {
        cluster.start(role, host)?;
    }
    cluster.progress(30)?;
    let mut faults = [Fault::Partition, Fault::Reset, Fault::Freeze].repeat(2);
    cluster.random.shuffle(&mut faults);
    for &fault in &faults[..if last.is_some() { 1 } else { faults.len() }] {
        cluster.short_fault(&roles, fault)?;
    }

    let victim = roles[1 + seed as usize % 3];
    let others = Vec::from_iter(roles.into_iter().filter(|&role| role != victim));
    if let Some(fault) = last {
        ensure!(cluster.history.faults().is_empty(), "{:?}", cluster.history.faults());
        cluster.harm(victim, fault);
        // Nobody waits for the site any longer, if it was needed. If not, the others carry on.
        let _ = cluster.until_ended(&[OrderedHost]);
    }
    // A writer that is lost must meet its fault, and not stop for another reason first.
    if last.is_none() || victim != OrderedWriter {
        cluster.stop_writing(OrderedWriter);
    }
    let survivors = if last.is_some() { &others[..] } else { &roles };
    cluster.until_ended(survivors)?;
    cluster.until_exited(survivors)?;
    if let Some(fault @ (Fault::Partition | Fault::Freeze)) = last {
        cluster.heal(victim, fault);
        cluster.until_ended(&[victim])?;
        ensure!(
            !cluster.history.has(victim, |it| *it == Event::Ended(None)),
            "{victim:?} saw no fault"
        );
    }

    let (history, log) = (&cluster.history, cluster.log.join(", "));
    let (delivered, faults) = (history.jobs(Event::Delivered), history.faults());
    ensure!(delivered.iter().copied().eq(0..delivered.len() as u64), "out of order: {delivered:?}");
    ensure!(faults.is_empty() == last.is_none(), "{faults:?} after {log}");
    history.check(OrderedHost).map(|it| format!("{it}; {log}")).map_err(|it| format!("{it}; {log}"))
}

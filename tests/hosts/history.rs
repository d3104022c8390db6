//! What sites print, and the checks that every run must pass.

use serde::{Deserialize, Serialize};
use std::collections::HashSet;
use std::time::{Duration, Instant};

use crate::site::{LEASE, Role};

/// The lease and its quarter, and a second for processes to be scheduled and to exit.
pub const LONGEST_WAIT: Duration = Duration::from_millis(LEASE.as_millis() as u64 * 5 / 4 + 1000);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Event {
    /// The site has its ports.
    Ready,
    Sent(u64),
    /// The result of this job, with the right contents.
    Delivered(u64),
    /// Its loop is over, perhaps with a fault.
    Ended(Option<String>),
    /// Its process has exited by itself, with success or not.
    Exited(bool),
}

#[derive(Default)]
pub struct History(pub Vec<(Instant, Role, Event)>);

macro_rules! ensure {
    ($condition:expr, $($why:tt)+) => {
        if !$condition {
            return Err(format!($($why)+));
        }
    };
}

pub(crate) use ensure;

impl History {
    pub fn jobs(&self, kind: fn(u64) -> Event) -> Vec<u64> {
        let jobs = self.0.iter().filter_map(|(.., event)| match *event {
            Event::Sent(job) | Event::Delivered(job) if *event == kind(job) => Some(job),
            _ => None,
        });
        jobs.collect()
    }

    pub fn has(&self, role: Role, matches: impl Fn(&Event) -> bool) -> bool {
        self.0.iter().any(|(_, own, event)| *own == role && matches(event))
    }

    pub fn faults(&self) -> Vec<String> {
        let faults = self.0.iter().filter_map(|(_, role, event)| match event {
            Event::Ended(Some(fault)) => Some(format!("{role:?}: {fault}")),
            _ => None,
        });
        faults.collect()
    }

    /// No value is doubled or lost without a fault at its reader, and the reader never waits past the lease.
    pub fn check(&self, reader: Role) -> Result<String, String> {
        let (sent, delivered) = (self.jobs(Event::Sent), self.jobs(Event::Delivered));
        let distinct = HashSet::<_>::from_iter(&delivered);
        ensure!(distinct.len() == delivered.len(), "a result came twice: {delivered:?}");
        let missing = Vec::from_iter(sent.iter().filter(|job| !distinct.contains(job)));
        let has_fault = self.has(reader, |it| matches!(it, Event::Ended(Some(_))));
        ensure!(missing.is_empty() || has_fault, "{missing:?} were lost without a fault");
        let crashed = self.0.iter().find(|(.., event)| *event == Event::Exited(false));
        ensure!(crashed.is_none(), "a site has crashed: {crashed:?}");

        let own = self.0.iter().filter(|(_, role, event)| {
            *role == reader && !matches!(event, Event::Ready | Event::Exited(_))
        });
        let times = Vec::from_iter(own.map(|&(time, ..)| time));
        let longest = times.windows(2).map(|pair| pair[1] - pair[0]).max().unwrap_or_default();
        ensure!(longest < LONGEST_WAIT, "the reader has waited for {longest:.2?}");
        Ok(format!("{} of {} delivered, longest wait {longest:.2?}", delivered.len(), sent.len()))
    }
}

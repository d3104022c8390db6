//! Plays a plan on a real connector, and shows the model the history.

use std::collections::HashSet;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use reo_rt::{Receiver, Sender};

use super::calls::{receive, select, send};
use super::delay::{self, dawdle};
use super::plan::{Action, Manner, Plan};
use crate::driver::Ports;
use crate::model::{Answer, Call, Judge};
use crate::values::Value;

/// How long a call may stay blocked although the model says that it must end.
pub const PATIENCE: Duration = Duration::from_secs(20);

/// Long enough for a blocked thread to go to sleep, as a rule.
const GLANCE: Duration = Duration::from_micros(200);

/// The thread that opens a race, releases blocked calls and empties the queues afterwards.
const REFEREE: usize = 0;

#[derive(Clone, Copy)]
pub struct Record {
    pub thread: usize,
    pub manner: Manner,
    pub call: Call,
}

pub struct Rejection {
    /// By time of invocation.
    pub history: Vec<Record>,
    pub culprit: Call,
}

struct Race {
    inputs: Vec<Sender<Value>>,
    outputs: Vec<Receiver<Value>>,
    clock: AtomicU64,
    /// One for each thread, so that they do not take turns at a lock. Times are taken under it.
    logs: Vec<Mutex<Vec<Record>>>,
    /// How many threads have not reached the start.
    absent: AtomicUsize,
}

pub fn run(ports: Ports, plan: Plan, judge: &mut Judge) -> Result<(), Rejection> {
    let race = Arc::new(Race {
        inputs: ports.inputs,
        outputs: ports.outputs,
        clock: AtomicU64::new(1),
        logs: (0..=plan.threads.len()).map(|_| Mutex::default()).collect(),
        absent: AtomicUsize::new(plan.threads.len()),
    });
    for action in plan.opening {
        race.call(REFEREE, action);
    }
    let spawn = |(number, (seed, actions)): (usize, (u64, Vec<Action>))| {
        let race = Arc::clone(&race);
        thread::spawn(move || race.compete(number, seed, &actions))
    };
    let threads: Vec<_> = (1..).zip(plan.threads).map(spawn).collect();
    race.supervise(&threads, plan.releases, judge)?;
    threads.into_iter().for_each(|thread| thread.join().unwrap());
    race.empty();
    check(race.history(), judge)
}

fn check(history: Vec<Record>, judge: &mut Judge) -> Result<(), Rejection> {
    let verdict = judge.check(history.iter().map(|record| record.call));
    verdict.map_err(|culprit| Rejection { history, culprit })
}

impl Race {
    fn compete(&self, thread: usize, seed: u64, actions: &[Action]) {
        delay::start(seed);
        // A barrier that sleeps would wake its threads one after another.
        self.absent.fetch_sub(1, SeqCst);
        while self.absent.load(SeqCst) > 0 {
            thread::yield_now();
        }
        for &action in actions {
            dawdle();
            self.call(thread, action);
        }
    }

    /// Waits for the threads, and closes a port whenever all are blocked. A close would hide a lost
    /// wake-up, so the model must first agree that they have to wait.
    fn supervise(
        &self,
        threads: &[JoinHandle<()>],
        mut releases: Vec<usize>,
        judge: &mut Judge,
    ) -> Result<(), Rejection> {
        while !threads.iter().all(JoinHandle::is_finished) {
            let time = self.clock.load(SeqCst);
            let is_still = || self.clock.load(SeqCst) == time;
            thread::sleep(GLANCE);
            let running = threads.iter().filter(|thread| !thread.is_finished()).count();
            let history = self.history();
            let open = history.iter().filter(|record| record.call.answer == Answer::Blocked);
            let blocked = open.filter(|it| matches!(it.manner, Manner::Blocking | Manner::Awaited));
            let blocked: HashSet<_> = blocked.map(|record| record.thread).collect();
            if running == 0 || blocked.len() != running || !is_still() {
                continue;
            }
            let Err(rejection) = check(history, judge) else {
                let port = releases.pop().expect("no call may wait once all ports are closed");
                self.call(REFEREE, Action::new(port, Manner::Close));
                continue;
            };
            // A call may just be slow to return.
            let deadline = Instant::now() + PATIENCE;
            while is_still() {
                if Instant::now() > deadline {
                    return Err(rejection);
                }
                thread::sleep(GLANCE);
            }
        }
        Ok(())
    }

    /// Brings to light what the race has left in the queues.
    fn empty(&self) {
        for port in self.inputs.len()..self.inputs.len() + self.outputs.len() {
            let receive = Action::new(port, Manner::Try);
            while let Answer::Received(_) = self.call(REFEREE, receive) {}
        }
    }

    /// All calls up to one moment.
    fn history(&self) -> Vec<Record> {
        let logs: Vec<_> = self.logs.iter().map(|log| log.lock().unwrap()).collect();
        let mut history: Vec<_> = logs.iter().flat_map(|log| log.iter().copied()).collect();
        history.sort_by_key(|record| record.call.invoked);
        history
    }

    /// Gives the answer at the action's own port.
    fn call(&self, thread: usize, action: Action) -> Answer {
        let Action { port, manner, value, rival } = action;
        let arms: Vec<_> = [(port, value)].into_iter().chain(rival).collect();
        {
            let mut log = self.logs[thread].lock().unwrap();
            let (invoked, returned) = (self.clock.fetch_add(1, SeqCst), u64::MAX);
            let is_shy = matches!(manner, Manner::Awaited | Manner::Dropped(_));
            for &(port, value) in &arms {
                let sends = (port < self.inputs.len() && manner != Manner::Close).then_some(value);
                let call = Call { port, sends, is_shy, answer: Answer::Blocked, invoked, returned };
                log.push(Record { thread, manner, call });
            }
        }
        let outcomes = match self.inputs.get(port) {
            _ if rival.is_some() => select(&self.inputs, &self.outputs, manner, &arms),
            Some(sender) => vec![send(sender, manner, value)],
            None => vec![receive(&self.outputs[port - self.inputs.len()], manner)],
        };
        {
            let mut log = self.logs[thread].lock().unwrap();
            let returned = self.clock.fetch_add(1, SeqCst);
            for (record, &(answer, _)) in log.iter_mut().rev().zip(outcomes.iter().rev()) {
                (record.call.answer, record.call.returned) = (answer, returned);
            }
        }
        // The values are dropped only now, since a delay in a `Drop` would blur the time of return.
        outcomes[0].0
    }
}

//! Plays a plan on a real connector, and shows the model the history.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex, OnceLock};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use super::calls::{receive, select, send};
use super::delay::{self, dawdle};
use super::plan::{Action, Manner, Plan};
use crate::model::{Answer, Call, Judge, Net};
use crate::ports::{Port, Ports};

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
    /// Those of a party are there once its `join` has returned.
    ports: Vec<OnceLock<Port>>,
    /// The ports of each place.
    places: Vec<Range<usize>>,
    clock: AtomicU64,
    /// One for each thread, so that they do not take turns at a lock. Times are taken under it.
    logs: Vec<Mutex<Vec<Record>>>,
    /// How many threads have not reached the start.
    absent: AtomicUsize,
}

pub fn run(net: &Net, ports: Ports, plan: Plan, judge: &mut Judge) -> Result<(), Rejection> {
    for joiner in ports.all.iter().filter_map(Port::joiner) {
        (0..plan.visitors).for_each(|_| drop(joiner.join(0)));
    }
    let mut ports: Vec<_> = ports.all.into_iter().map(OnceLock::from).collect();
    ports.resize_with(net.names.len(), OnceLock::new);
    let race = Arc::new(Race {
        ports,
        places: net.places.iter().map(|place| place.ports.clone()).collect(),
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
                let next = releases.iter().rposition(|&port| self.ports[port].get().is_some());
                let port =
                    releases.remove(next.expect("no call may wait once all ports are closed"));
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

    /// Brings to light what the race has left in the queues, and who is left.
    fn empty(&self) {
        // A `variable()` or `repeat` never runs dry.
        const MOST: usize = 16;
        for (number, port) in self.ports.iter().enumerate() {
            let receive = || self.call(REFEREE, Action::new(number, Manner::Try));
            match port.get() {
                Some(Port::Output(_)) => {
                    _ = (0..MOST).all(|_| matches!(receive(), Some(Answer::Received(_))))
                }
                Some(Port::Joiner(_)) => _ = self.call(REFEREE, Action::new(number, Manner::Count)),
                _ => {}
            }
        }
    }

    /// All calls up to one moment.
    fn history(&self) -> Vec<Record> {
        let logs: Vec<_> = self.logs.iter().map(|log| log.lock().unwrap()).collect();
        let mut history: Vec<_> = logs.iter().flat_map(|log| log.iter().copied()).collect();
        history.sort_by_key(|record| record.call.invoked);
        history
    }

    /// Gives the answer at the action's own port; `None` if that is not there yet.
    fn call(&self, thread: usize, action: Action) -> Option<Answer> {
        let Action { port, manner, value, rival } = action;
        let own = self.ports[port].get()?;
        let rival = rival.filter(|&(port, _)| self.ports[port].get().is_some());
        let numbers: Vec<_> = [(port, value)].into_iter().chain(rival).collect();
        let arm = |&(port, value): &(usize, u32)| Some((self.ports[port].get()?, value));
        let arms: Vec<_> = numbers.iter().filter_map(arm).collect();
        {
            let mut log = self.logs[thread].lock().unwrap();
            let (invoked, returned) = (self.clock.fetch_add(1, SeqCst), u64::MAX);
            let is_shy = matches!(manner, Manner::Awaited | Manner::Dropped(_));
            for (&(port, value), (handle, _)) in numbers.iter().zip(&arms) {
                let sends =
                    (matches!(handle, Port::Input(_)) && manner != Manner::Close).then_some(value);
                let call = Call { port, sends, is_shy, answer: Answer::Blocked, invoked, returned };
                log.push(Record { thread, manner, call });
            }
        }
        let mut newcomer = Vec::new();
        let outcomes = match (own, manner) {
            (_, Manner::Close) => {
                own.close();
                vec![(Answer::Closed, None)]
            }
            _ if rival.is_some() => select(manner, &arms),
            (Port::Input(sender), _) => vec![send(sender, manner, value)],
            (Port::Output(receiver), _) => vec![receive(receiver, manner)],
            (Port::Joiner(joiner), Manner::Join(place)) => {
                let (answer, ports) = joiner.join(0);
                newcomer.extend(self.places[place].clone().zip(ports));
                vec![(Answer::Join(place, answer), None)]
            }
            (Port::Joiner(joiner), _) => vec![(Answer::Parties(joiner.parties()), None)],
        };
        {
            let mut log = self.logs[thread].lock().unwrap();
            let returned = self.clock.fetch_add(1, SeqCst);
            for (record, &(answer, _)) in log.iter_mut().rev().zip(outcomes.iter().rev()) {
                (record.call.answer, record.call.returned) = (answer, returned);
            }
        }
        newcomer.into_iter().for_each(|(number, port)| _ = self.ports[number].set(port));
        // The values are dropped only now, since a delay in a `Drop` would blur the time of return.
        Some(outcomes[0].0)
    }
}

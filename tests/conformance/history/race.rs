//! Plays a plan on a real connector, and shows the model the history.

use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use reo_rt::{Receiver, Sender};

use super::delay::{self, dawdle};
use super::plan::{Action, Manner, Plan};
use crate::driver::Ports;
use crate::model::{Answer, Call, Judge};
use crate::values::{Value, value};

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
            let blocked = open.filter(|record| record.manner == Manner::Blocking).count();
            if running == 0 || blocked != running || !is_still() {
                continue;
            }
            let Err(rejection) = check(history, judge) else {
                let port = releases.pop().expect("no call may wait once all ports are closed");
                self.call(REFEREE, Action { port, manner: Manner::Close, value: 0 });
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
            let receive = Action { port, manner: Manner::Try, value: 0 };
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

    fn call(&self, thread: usize, Action { port, manner, value: number }: Action) -> Answer {
        let sender = self.inputs.get(port);
        let sends = (sender.is_some() && manner != Manner::Close).then_some(number);
        {
            let mut log = self.logs[thread].lock().unwrap();
            let invoked = self.clock.fetch_add(1, SeqCst);
            let call = Call { port, sends, answer: Answer::Blocked, invoked, returned: u64::MAX };
            log.push(Record { thread, manner, call });
        }
        let (answer, item) = match sender {
            Some(sender) => send(sender, manner, number),
            None => receive(&self.outputs[port - self.inputs.len()], manner),
        };
        {
            let mut log = self.logs[thread].lock().unwrap();
            let call = &mut log.last_mut().unwrap().call;
            (call.answer, call.returned) = (answer, self.clock.fetch_add(1, SeqCst));
        }
        // Only now, since a delay in its `Drop` would blur the time of return.
        drop(item);
        answer
    }
}

/// The answer, and the value if it came back.
fn send(port: &Sender<Value>, manner: Manner, number: u32) -> (Answer, Option<Value>) {
    let result = match manner {
        Manner::Try => {
            port.try_send(value(number)).map_err(|error| (error.is_full(), error.into_inner()))
        }
        Manner::Timed(timeout) => (port.send_timeout(value(number), timeout))
            .map_err(|error| (error.is_timeout(), error.into_inner())),
        Manner::Blocking => port.send(value(number)).map_err(|error| (false, error.into_inner())),
        Manner::Close => {
            port.close();
            return (Answer::Closed, None);
        }
    };
    let Err((is_refused, item)) = result else { return (Answer::Sent, None) };
    assert_eq!(item.number(), number, "a send that fails hands back what it was given");
    (failure(is_refused), Some(item))
}

/// The answer, and the value if there was one.
fn receive(port: &Receiver<Value>, manner: Manner) -> (Answer, Option<Value>) {
    let result = match manner {
        Manner::Try => port.try_recv().map_err(|error| error.is_empty()),
        Manner::Timed(timeout) => port.recv_timeout(timeout).map_err(|error| error.is_timeout()),
        Manner::Blocking => port.recv().map_err(|_| false),
        Manner::Close => {
            port.close();
            return (Answer::Closed, None);
        }
    };
    match result {
        Ok(item) => (Answer::Received(item.number()), Some(item)),
        Err(is_refused) => (failure(is_refused), None),
    }
}

fn failure(is_refused: bool) -> Answer {
    if is_refused { Answer::Refused } else { Answer::Disconnected }
}

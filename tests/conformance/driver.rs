//! Plays a script on a real connector, on one thread, and shows the model all that happens.

use std::cell::OnceCell;
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{Context, Poll, Wake, Waker};

use reo_rt::{RecvFuture, SendFuture, TryRecvError, TrySendError};

use crate::model::{Admission, Net, Objection, Operation, Outcome, Report, Tracker};
use crate::ports::{Port, Ports};
use crate::script::Action;
use crate::values::{self, Digest, Value, value};

/// Choices that no port reveals multiply the possible states. Past this many, a script is cut short.
const MAX_STATES: usize = 64;

/// What happened, call by call, and why the last call is wrong.
pub struct Disagreement {
    pub log: Vec<(Event, Report)>,
    pub objections: Vec<Objection>,
}

#[derive(Clone, Copy, Debug)]
pub enum Event {
    New,
    Try(Operation),
    Begin(Operation),
    Withdraw(usize),
    Close(usize),
    Join(usize, Admission),
    Drop,
}

/// Returns how many actions were played.
pub fn play(net: &Net, build: fn() -> Ports, script: &[Action]) -> Result<usize, Disagreement> {
    let connector = build();
    let parties: Vec<_> = script.iter().map(|_| OnceCell::new()).collect();
    let mut ports: Vec<_> = connector.all.iter().map(Some).collect();
    ports.resize(net.names.len(), None);
    let (tracker, host) = (Tracker::new(net), connector.host.as_deref());
    let (pending, log) = Default::default();
    let mut driver = Driver { net, ports, parties: parties.iter(), host, pending, tracker, log };
    let played = driver.play(script);
    let mut log = std::mem::take(&mut driver.log);
    drop(driver);
    let is_hosted = host.is_some();
    drop((connector, parties));
    let last = measure(Vec::new(), is_hosted);
    match played {
        Ok(_) if last.alive > 0 => {
            log.push((Event::Drop, last));
            Err(Disagreement { log, objections: vec![Objection::AliveAtMost(0)] })
        }
        _ => played.map_err(|objections| Disagreement { log, objections }),
    }
}

/// Work and values are counted by thread, so those of a host are not seen.
fn measure(ended: Vec<(usize, Outcome)>, is_hosted: bool) -> Report {
    if is_hosted {
        return Report { ended, ..Report::default() };
    }
    Report { ended, work: Some(values::take_work()), alive: values::alive(), parties: Vec::new() }
}

enum PortFuture<'a> {
    Send(SendFuture<'a, Value>),
    Recv(RecvFuture<'a, Value>),
}

struct Woken(AtomicBool);

impl Wake for Woken {
    fn wake(self: Arc<Self>) {
        self.0.store(true, Ordering::Relaxed);
    }
}

struct Pending<'a> {
    operation: Operation,
    future: PortFuture<'a>,
    woken: Arc<Woken>,
}

impl Pending<'_> {
    fn poll(&mut self) -> Poll<Outcome> {
        let waker = Waker::from(Arc::clone(&self.woken));
        let context = &mut Context::from_waker(&waker);
        match &mut self.future {
            PortFuture::Send(future) => Pin::new(future).poll(context).map(|result| match result {
                Ok(()) => Outcome::Sent,
                Err(error) => {
                    assert_returned(self.operation, Some(error.0));
                    Outcome::Disconnected
                }
            }),
            PortFuture::Recv(future) => Pin::new(future).poll(context).map(|result| {
                result.map_or(Outcome::Disconnected, |item| Outcome::Received(item.digest()))
            }),
        }
    }

    fn withdraw(self) {
        let returned = match self.future {
            PortFuture::Send(future) => future.withdraw(),
            PortFuture::Recv(future) => future.withdraw(),
        };
        assert_returned(self.operation, returned);
    }
}

fn assert_returned(operation: Operation, returned: Option<Value>) {
    let returned = returned.map(|item| item.digest());
    assert_eq!(
        returned, operation.sends,
        "an operation that does not complete hands back what it was given"
    );
}

struct Driver<'a> {
    net: &'a Net,
    /// At a place, those of the last party that took it.
    ports: Vec<Option<&'a Port>>,
    /// Where to keep the ports of each party to come, for as long as futures may borrow them.
    parties: std::slice::Iter<'a, OnceCell<Vec<Port>>>,
    host: Option<&'a dyn Fn()>,
    pending: Vec<Pending<'a>>,
    tracker: Tracker<'a>,
    log: Vec<(Event, Report)>,
}

impl<'a> Driver<'a> {
    fn play(&mut self, script: &[Action]) -> Result<usize, Vec<Objection>> {
        self.report(Event::New, Vec::new())?;
        for (played, &action) in script.iter().enumerate() {
            if self.tracker.possible_states() > MAX_STATES {
                return Ok(played);
            }
            self.act(action)?;
        }
        Ok(script.len())
    }

    fn port(&self, port: usize) -> &'a Port {
        self.ports[port].expect("its party has joined")
    }

    fn begin(&mut self, port: usize, number: u32) -> Operation {
        let sends = self.net.is_input(port).then_some(number);
        let operation = Operation { id: self.log.len(), port, sends };
        self.tracker.begin(operation);
        operation
    }

    fn act(&mut self, action: Action) -> Result<(), Vec<Objection>> {
        match action {
            Action::Try { port, .. } | Action::Begin { port, .. } | Action::Close { port }
                if self.ports[port].is_none() =>
            {
                Ok(())
            }
            Action::Join { place, .. } if !self.tracker.is_vacant(place) => Ok(()),
            Action::Join { place, variant } => self.join(place, variant),
            Action::Try { port, value } => self.attempt(port, value),
            Action::Begin { port, value: number, limit } => {
                if self.pending.iter().filter(|pending| pending.operation.port == port).count()
                    >= limit
                {
                    return Ok(());
                }
                let operation = self.begin(port, number);
                let future = match self.port(port) {
                    Port::Input(sender) => PortFuture::Send(sender.send_async(value(number))),
                    Port::Output(receiver) => PortFuture::Recv(receiver.recv_async()),
                    Port::Joiner(_) => unreachable!("a joiner has no operations"),
                };
                let woken = Arc::new(Woken(AtomicBool::new(true)));
                self.pending.push(Pending { operation, future, woken });
                self.report(Event::Begin(operation), Vec::new())
            }
            Action::Withdraw { .. } | Action::Cancel { .. } if self.pending.is_empty() => Ok(()),
            Action::Withdraw { choice } | Action::Cancel { choice } => {
                let pending = self.pending.remove(choice % self.pending.len());
                let id = pending.operation.id;
                match action {
                    Action::Withdraw { .. } => pending.withdraw(),
                    _ => drop(pending),
                }
                self.tracker.withdraw(id);
                self.report(Event::Withdraw(id), Vec::new())
            }
            Action::Close { port } => {
                self.port(port).close();
                self.tracker.close(port);
                self.report(Event::Close(port), Vec::new())
            }
        }
    }

    fn join(&mut self, place: usize, variant: usize) -> Result<(), Vec<Objection>> {
        let (joiner, numbers) = (self.net.places[place].joiner, &self.net.places[place].ports);
        let (answer, ports) = self.port(joiner).joiner().unwrap().join(variant);
        let ports = self.parties.next().unwrap().get_or_init(|| ports);
        numbers.clone().zip(ports).for_each(|(number, port)| self.ports[number] = Some(port));
        let verdict = self.tracker.join(place, answer);
        verdict.and(self.report(Event::Join(place, answer), Vec::new()))
    }

    /// To the model, a `try_` operation is one that is withdrawn unless it ends at once.
    fn attempt(&mut self, port: usize, number: u32) -> Result<(), Vec<Objection>> {
        let operation = self.begin(port, number);
        let outcome = match self.port(port) {
            Port::Input(sender) => match sender.try_send(value(number)) {
                Ok(()) => Some(Outcome::Sent),
                Err(error) => {
                    let disconnected = matches!(error, TrySendError::Disconnected(_));
                    assert_returned(operation, Some(error.into_inner()));
                    disconnected.then_some(Outcome::Disconnected)
                }
            },
            Port::Output(receiver) => match receiver.try_recv() {
                Ok(item) => Some(Outcome::Received(item.digest())),
                Err(TryRecvError::Disconnected) => Some(Outcome::Disconnected),
                Err(TryRecvError::Empty) => None,
            },
            Port::Joiner(_) => unreachable!("a joiner has no operations"),
        };
        // Until the withdrawal, the model counts the value of the send as alive.
        let _stand_in = (outcome.is_none() && operation.sends.is_some()).then(|| value(number));
        let ended = outcome.map(|outcome| (operation.id, outcome));
        self.report(Event::Try(operation), ended.into_iter().collect())?;
        self.tracker.withdraw(operation.id);
        Ok(())
    }

    /// Polls only the futures that were woken, so that a lost wake-up shows as a missing outcome.
    fn poll_woken(&mut self, ended: &mut Vec<(usize, Outcome)>) {
        let take_wake = |pending: &Pending| pending.woken.0.swap(false, Ordering::Relaxed);
        while let Some(position) = self.pending.iter().position(take_wake) {
            if let Poll::Ready(outcome) = self.pending[position].poll() {
                ended.push((self.pending.remove(position).operation.id, outcome));
            }
        }
    }

    fn report(
        &mut self,
        event: Event,
        mut ended: Vec<(usize, Outcome)>,
    ) -> Result<(), Vec<Objection>> {
        self.poll_woken(&mut ended);
        if let Some(catch_up) = self.host {
            catch_up();
            // Their wake-ups may still be on the way.
            self.pending.iter().for_each(|pending| pending.woken.wake_by_ref());
            self.poll_woken(&mut ended);
        }
        let joiners = self.ports.iter().filter_map(|&port| port?.joiner());
        let parties = joiners.map(|joiner| joiner.parties()).collect();
        let report = Report { parties, ..measure(ended, self.host.is_some()) };
        let verdict = self.tracker.observe(&report);
        self.log.push((event, report));
        verdict
    }
}

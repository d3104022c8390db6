//! One site's side of the conversation with the host. The host's own process has one too.

mod attach;
mod port;
mod preview;
mod requests;

use crossbeam_channel::{Sender, unbounded};
use std::sync::{Arc, Mutex, MutexGuard};
use std::task::{Poll, Waker};
use std::thread;
use std::time::Instant;

use super::depot::Depot;
use super::network::Network;
use super::wire::{Answer, Outcome, PortId, Request, RequestId, ToHost, ToMember};
use super::{Error, lock, spawn};
pub(super) use attach::attach;
pub(super) use port::FarPort;
use requests::{Effect, Requests, Waiter};

pub(super) struct Member {
    pub network: Arc<Network>,
    pub depot: Arc<Depot>,
    to_host: Box<dyn Fn(ToHost) + Send + Sync>,
    requests: Mutex<Requests>,
    /// Messages are handled on Zenoh's threads, or the host's. What may block there is left to a thread of its own.
    errands: Sender<Box<dyn FnOnce() + Send>>,
}

impl Member {
    pub fn new(
        network: Arc<Network>,
        depot: Arc<Depot>,
        to_host: impl Fn(ToHost) + Send + Sync + 'static,
    ) -> Arc<Self> {
        let (errands, queue) = unbounded::<Box<dyn FnOnce() + Send>>();
        spawn("reo-errands", move || queue.into_iter().for_each(|errand| errand()));
        Arc::new(Self {
            network,
            depot,
            to_host: Box::new(to_host),
            requests: Mutex::default(),
            errands,
        })
    }

    fn requests(&self) -> MutexGuard<'_, Requests> {
        lock(&self.requests)
    }

    /// Every request that is started must be polled until it is ready, or waited for.
    pub fn start(&self, request: Request) -> RequestId {
        let (id, answered) = self.requests().open(&request);
        if !answered {
            (self.to_host)(ToHost::Request(id, request));
        }
        id
    }

    /// A request that has failed before it could be made.
    pub fn refuse(&self, error: Error) -> RequestId {
        self.requests().open_refused(error)
    }

    pub fn poll(&self, id: RequestId, waker: &Waker) -> Poll<Outcome> {
        let mut waiter = Some(Waiter::Task(waker.clone()));
        // The waker that this replaces is dropped after the lock is released.
        let outcome = self.requests().take(id, &mut waiter);
        outcome.map_or(Poll::Pending, Poll::Ready)
    }

    /// Past the deadline the request is withdrawn, and this waits for the host to say what came first.
    pub fn wait(&self, id: RequestId, mut deadline: Option<Instant>) -> Outcome {
        loop {
            let mut waiter = Some(Waiter::Thread(thread::current()));
            let outcome = self.requests().take(id, &mut waiter);
            if let Some(outcome) = outcome {
                return outcome;
            }
            match deadline.map(|deadline| deadline.saturating_duration_since(Instant::now())) {
                None => thread::park(),
                Some(left) if !left.is_zero() => thread::park_timeout(left),
                Some(_) => {
                    deadline = None;
                    (self.to_host)(ToHost::Withdraw(id));
                }
            }
        }
    }

    pub fn call(&self, request: Request) -> Outcome {
        self.wait(self.start(request), None)
    }

    /// Leaves a value that nobody has looked at, or the news of its loss, for the port's next receive.
    pub fn give_back(self: &Arc<Self>, port: PortId, id: RequestId, outcome: Outcome) {
        self.update(|requests| requests.give_back(port, id, outcome));
    }

    pub fn close(&self, port: PortId) {
        self.call(Request::Close(port));
        self.requests().close(port);
    }

    pub fn has_ended(&self) -> bool {
        self.requests().has_ended()
    }

    pub fn fault(&self) -> Option<Error> {
        self.requests().fault.clone()
    }

    /// Returns when the host has let this site go, or is lost.
    pub fn leave(&self) {
        let farewell = self.requests().open_farewell();
        (self.to_host)(ToHost::Leave);
        self.wait(farewell, None);
    }

    pub fn handle(self: &Arc<Self>, message: ToMember) {
        match message {
            ToMember::Answer(id, Answer::Final(outcome)) => {
                self.update(|requests| requests.answer(id, outcome))
            }
            ToMember::Answer(id, Answer::Fetch(value, holder)) => {
                self.requests().fetching(id);
                let member = self.clone();
                self.depot.obtain(value, holder, move |payload| {
                    let outcome =
                        payload.map_or(Outcome::Failed(Error::ValueLost), Outcome::Received);
                    member.update(|requests| requests.answer(id, outcome));
                    member.send_later(ToHost::Fetched(id));
                });
            }
            ToMember::Forget(value) => self.depot.forget(value),
            ToMember::Fault(fault) => self.requests().fault = Some(fault),
            ToMember::Goodbye { ended } => self.end(ended),
            ToMember::Welcome | ToMember::Refused(_) => {}
        }
    }

    /// Fails what is pending and all that follows: as an orderly end on the ports in `ended`, else with a cause.
    pub fn end(self: &Arc<Self>, ended: Vec<PortId>) {
        self.update(|requests| requests.end(ended));
    }

    fn update(self: &Arc<Self>, change: impl FnOnce(&mut Requests)) {
        let mut requests = self.requests();
        change(&mut requests);
        let effects = std::mem::take(&mut requests.effects);
        drop(requests);
        for effect in effects {
            match effect {
                Effect::Wake(Waiter::Thread(thread)) => thread.unpark(),
                // Waking may run or drop a task, and so wait for an answer that this thread has yet to handle.
                Effect::Wake(Waiter::Task(waker)) => self.later(move || waker.wake()),
                Effect::Withdraw(id) => self.send_later(ToHost::Withdraw(id)),
            }
        }
    }

    fn send_later(self: &Arc<Self>, message: ToHost) {
        let member = self.clone();
        self.later(move || (member.to_host)(message));
    }

    fn later(&self, errand: impl FnOnce() + Send + 'static) {
        let errand = move || drop(std::panic::catch_unwind(std::panic::AssertUnwindSafe(errand)));
        self.errands
            .send(Box::new(errand))
            .expect("the thread runs for as long as the member exists");
    }
}

//! The handles of a real connector, whatever its struct.

use reo_rt::{JoinError, Joiner, Receiver, Sender};

use crate::model::Admission;
use crate::values::Value;

/// A port or a joiner.
pub enum Port {
    Input(Sender<Value>),
    Output(Receiver<Value>),
    Joiner(Box<dyn Joins>),
}

impl Port {
    pub fn close(&self) {
        match self {
            Port::Input(sender) => sender.close(),
            Port::Output(receiver) => receiver.close(),
            Port::Joiner(joiner) => joiner.close(),
        }
    }

    pub fn joiner(&self) -> Option<&dyn Joins> {
        if let Port::Joiner(joiner) = self { Some(&**joiner) } else { None }
    }
}

pub struct Ports {
    /// In the model's order.
    pub all: Vec<Port>,
    /// For a connector on another thread: waits until that has dealt with every call so far.
    pub host: Option<Box<dyn Fn()>>,
}

impl Ports {
    pub fn new(
        inputs: impl Into<Vec<Sender<Value>>>,
        outputs: impl Into<Vec<Receiver<Value>>>,
    ) -> Ports {
        let inputs = inputs.into().into_iter().map(Port::Input);
        Ports {
            all: inputs.chain(outputs.into().into_iter().map(Port::Output)).collect(),
            host: None,
        }
    }
}

/// A joiner. Its parties behave alike whatever their `variant`, but may differ in their wiring.
pub trait Joins: Send + Sync {
    /// The ports of the party; none unless it has joined.
    fn join(&self, variant: usize) -> (Admission, Vec<Port>);
    fn close(&self);
    fn parties(&self) -> usize;
}

impl<P> Joins for (Joiner<P, (usize,)>, fn(P) -> Ports) {
    fn join(&self, variant: usize) -> (Admission, Vec<Port>) {
        match self.0.join(variant) {
            Ok(party) => (Admission::Joined, self.1(party).all),
            Err(JoinError::Closed) => (Admission::Closed, Vec::new()),
            Err(JoinError::Disconnected) => (Admission::Disconnected, Vec::new()),
            Err(error) => panic!("{error}"),
        }
    }

    fn close(&self) {
        self.0.close();
    }

    fn parties(&self) -> usize {
        self.0.len()
    }
}

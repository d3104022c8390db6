//! A row of the table, before it is measured.

use serde::{Deserialize, Serialize};

use crate::host::{Host, Job};
use crate::workloads::Load;

/// What the parties of a row do. `n` is the number of parties that comes with it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Protocol {
    /// A producer and a consumer; a send returns once its value is received.
    Rendezvous,
    /// `n` producers and a consumer share a queue of this many places.
    Queue(usize),
    /// One party sends to a queue of this many places, then receives from it.
    Echo(usize),
    /// `n` workers share a queue of jobs and a queue of results.
    Pool,
    /// `n` consumers have a queue each, and the producer fills them all.
    Broadcast,
    /// `n` producers have a queue each, and a consumer selects on them all.
    Select,
    /// `n` parties wait for each other.
    Barrier,
    /// The sends of `n` producers return together, once the consumer asks for the first value.
    Alternator,
    /// `n` parties share a fair lock.
    Lock,
    /// `n` workers run the NAS CG kernel.
    Cg,
    /// `n` workers sweep a grid as a pipeline.
    Wavefront,
}

/// Work that is otherwise written by hand on channels, with a thread for each party.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pipeline {
    /// A filter and a map before a queue.
    FilterMap,
    /// A map with a queue on either side.
    MapBetweenQueues,
    /// Two slow maps with a queue between them.
    HeavyMaps,
    /// Each value picks one of two queues.
    Route,
    /// Values are put in batches before a queue.
    Batch,
    /// Two producers have a queue each, and one consumer.
    Merge,
    /// Two workers share a queue of jobs and a queue of results.
    Pool,
    /// A pool whose results keep their order, with a bound on the items under way.
    OrderedMap,
    /// Three consumers have a queue each, and the producer fills them all.
    Broadcast,
    /// Two clients call one server.
    RequestReply,
    /// One party takes a permit and gives it back.
    Semaphore,
    /// A queue whose parties may hand over many values at once.
    Chunks,
    /// What joins two producers to a consumer is made and dropped.
    NewAndDrop,
}

/// Which of the table's columns a contender competes for.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Role {
    /// What the row is about.
    Subject,
    /// Another way to do the same work.
    Peer {
        /// Built on crossbeam-channel or std, or for tasks on tokio.
        is_standard: bool,
        /// Built on a library's channels, and not on atomics or locks.
        is_channels: bool,
    },
    /// Not a peer: a cache line going there and back.
    Floor,
}

/// Some of a row's peers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Peers {
    /// Every peer.
    All,
    /// Those built on crossbeam-channel or std, or for tasks on tokio.
    Standard,
    /// Those built on a library's channels.
    Channels,
}

impl Peers {
    pub(crate) fn include(self, role: Role) -> bool {
        let Role::Peer { is_standard, is_channels } = role else { return false };
        match self {
            Self::All => true,
            Self::Standard => is_standard,
            Self::Channels => is_channels,
        }
    }
}

/// What the subject should reach.
#[derive(Clone, Copy, Debug)]
pub struct Target {
    /// The least acceptable ratio of a peer's time to the subject's.
    pub ratio: f64,
    /// That peer is the fastest of these.
    pub against: Peers,
}

/// One way to do a row's work.
pub struct Contender {
    pub(crate) name: String,
    pub(crate) role: Role,
    pub(crate) job: Box<dyn Fn(Load) -> Job>,
}

impl Contender {
    /// `job` is called afresh for each sample.
    pub fn new(name: &str, role: Role, job: impl Fn(Load) -> Job + 'static) -> Self {
        Self { name: name.to_owned(), role, job: Box::new(job) }
    }
}

/// A comparison between one subject and its peers.
pub struct Row {
    /// The heading that the row stands under.
    pub group: &'static str,
    /// Unique within the group.
    pub name: String,
    /// Where the parties run.
    pub host: Host,
    /// What the subject should reach.
    pub target: Target,
    /// One subject, and at least one peer of the kind that the target names.
    pub contenders: Vec<Contender>,
}

impl Row {
    pub(crate) fn title(&self) -> String {
        format!("{}: {}", self.group, self.name)
    }
}

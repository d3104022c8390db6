//! Stock connectors whose parties join and leave.

mod phaser;
mod topics;
mod work;

pub use phaser::{Member, Phaser};
pub use topics::{LossySubscriber, LossyTopic, Subscriber, Topic, Watch, Watcher};
pub use work::{Client, RetryPool, Server, Service, Worker};

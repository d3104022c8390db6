//! One connector across processes and machines, on [Zenoh](zenoh). Needs the feature `remote`.
//!
//! One process [hosts](Site::host) a connector whose definition has `#[reo(remote)]`, and others
//! [attach](Site::attach) to it by name. Each [claims](Site::claim) the ports that it needs, and gets the same
//! [`Sender`](crate::Sender)s and [`Receiver`](crate::Receiver)s as in one process.
//!
//! ```
//! use reo_rt::remote::{Config, Site};
//!
//! reo_rt::reo! {
//!     #[reo(remote)]
//!     connector Jobs {
//!         input submit: String;
//!         output take: String;
//!
//!         submit -> fifo(16) -> take;
//!     }
//! }
//!
//! let host = Site::host(&Config::loopback(0), "jobs", Jobs::new())?;
//! let take = host.claim(|ports| &ports.take)?;
//! let port = host.loopback_port().unwrap();
//!
//! // Usually in another process:
//! let site = Site::attach(&Config::loopback(port), "jobs", Jobs::new())?;
//! let submit = site.claim(|ports| &ports.submit)?;
//! submit.send("build".into()).unwrap();
//! drop(site);
//!
//! assert_eq!(take.iter().collect::<Vec<_>>(), ["build"]);
//! assert_eq!(take.fault(), None);
//! # Ok::<(), reo_rt::remote::Error>(())
//! ```
//!
//! All sites must trust each other, and the host is a single point of failure. `docs/remote.md` in the repository
//! and the pages that it names describe faults, security and traffic.

mod codec;
mod config;
pub(crate) mod definition;
mod depot;
mod error;
mod host;
mod joiner;
mod link;
mod member;
mod network;
mod security;
mod site;
mod store;
mod stream;
mod strict;
mod wire;

use std::thread::{self, JoinHandle};

pub use config::Config;
pub use definition::{Port, Remote};
pub use error::Error;
pub use network::Traffic;
pub use site::Site;
pub use wire::MAX_VALUE;
/// The version of Zenoh that [`Config::zenoh`] expects.
pub use zenoh;

// No user code runs under this module's locks, so a poisoned one still guards consistent data.
use crate::lock::lock;

fn spawn<T: Send + 'static>(name: &str, run: impl FnOnce() -> T + Send + 'static) -> JoinHandle<T> {
    thread::Builder::new().name(name.into()).spawn(run).expect("the system starts no more threads")
}

/// Zenoh's `open` and `close` panic on a thread of Tokio's single-threaded runtime, which the caller may be.
fn off_runtime<T: Send>(run: impl FnOnce() -> T + Send) -> T {
    thread::scope(|scope| scope.spawn(run).join())
        .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

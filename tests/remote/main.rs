//! One connector across sites. Everything listens and connects on 127.0.0.1.
#![cfg(feature = "remote")]

mod batches;
#[cfg(feature = "tls")]
mod certificates;
mod circuits;
mod code;
mod faults;
mod fetches;
mod formats;
mod inspection;
mod losses;
mod messages;
mod networks;
mod parties;
mod ports;
mod process;
mod relay;
mod security;
mod sites;
#[cfg(target_os = "linux")]
mod sockets;
mod support;
mod time;
#[cfg(feature = "tls")]
mod tls;
mod traffic;

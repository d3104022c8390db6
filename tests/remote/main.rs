//! One connector across sites. Everything listens and connects on 127.0.0.1.
#![cfg(feature = "remote")]

mod circuits;
mod code;
mod faults;
mod messages;
mod ports;
mod security;
mod sites;
mod support;
mod time;
mod traffic;

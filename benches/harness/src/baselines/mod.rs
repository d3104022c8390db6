//! The peers: for each protocol, every sound way to get it from a library or to write it by hand.

mod atomics;
mod channels;
mod libraries;
mod pipelines;
mod signal;

use std::sync::Arc;

use self::libraries::{Library, Sharing};
pub use self::pipelines::pipeline_peers;
use self::signal::Waiting;
use crate::host::{Host, Job};
use crate::row::{Contender, Protocol, Role};
use crate::workloads::Order::{InTurn, PerProducer};
use crate::workloads::pipelines::{CAPACITY, pool};
use crate::workloads::{Load, barrier, cg, echo, fan_in, fan_out, lock, round_trip, wavefront};

const STANDARD_CHANNELS: Role = Role::Peer { is_standard: true, is_channels: true };
const CHANNELS: Role = Role::Peer { is_standard: false, is_channels: true };
const STANDARD: Role = Role::Peer { is_standard: true, is_channels: false };
const OTHER: Role = Role::Peer { is_standard: false, is_channels: false };

/// The peers that run `protocol` for `n` parties on `host`.
pub fn peers(protocol: Protocol, n: usize, host: Host) -> Vec<Contender> {
    let mut field = Field { protocol, n, host, contenders: Vec::new() };
    if host == Host::Tokio {
        field.library_for_tasks("tokio mpsc", STANDARD_CHANNELS, libraries::Tokio);
        field.library_for_tasks("kanal", CHANNELS, libraries::KanalAsync);
        field.library_for_tasks("flume", CHANNELS, libraries::FlumeAsync);
        field.library_for_tasks("crossfire", CHANNELS, libraries::CrossfireAsync);
        field.atomics("tokio Notify", STANDARD, Waiting::Notify);
    } else {
        field.library("crossbeam-channel", STANDARD_CHANNELS, libraries::Crossbeam);
        field.library("std mpsc", STANDARD_CHANNELS, libraries::Std);
        field.library("kanal", CHANNELS, libraries::Kanal);
        field.library("flume", CHANNELS, libraries::Flume);
        field.library("crossfire", CHANNELS, libraries::Crossfire);
        field.atomics("std Condvar", STANDARD, Waiting::Std { spins: 0, yields: 0 });
        field.atomics("parking_lot Condvar", OTHER, Waiting::ParkingLot);
        field.atomics("atomics, yield", OTHER, Waiting::Yield { spins: 0 });
        field.atomics("atomics, short spin", OTHER, Waiting::Yield { spins: 12 });
        field.atomics("atomics, long spin", OTHER, Waiting::Yield { spins: 200 });
        field.atomics("atomics, spin and park", OTHER, Waiting::Std { spins: 12, yields: 64 });
    }
    field.ready_made();
    field.contenders
}

/// A cache line's trip to the other core and back.
pub fn floor() -> Contender {
    Contender::new("cache line round trip", Role::Floor, round_trip)
}

/// One handle for each of `n` parties.
fn shared<T>(value: T, n: usize) -> Vec<Arc<T>> {
    std::iter::repeat_n(Arc::new(value), n).collect()
}

struct Field {
    protocol: Protocol,
    n: usize,
    host: Host,
    contenders: Vec<Contender>,
}

impl Field {
    fn add(&mut self, name: &str, role: Role, job: impl Fn(Load) -> Job + 'static) {
        self.contenders.push(Contender::new(name, role, job));
    }

    fn library_for_tasks(&mut self, name: &str, role: Role, kind: impl Sharing) {
        let n = self.n;
        match self.protocol {
            Protocol::Pool => self.add(name, role, move |load| pool(load, kind.pool(CAPACITY, n))),
            _ => self.library(name, role, kind),
        }
    }

    fn library<L: Library>(&mut self, name: &str, role: Role, kind: L) {
        let n = self.n;
        let queue = move |capacity| {
            move |load| match n {
                1 => {
                    let (tail, head) = kind.bounded(capacity);
                    fan_in(load, PerProducer, (vec![tail], head))
                }
                _ => fan_in(load, PerProducer, kind.shared(capacity, n)),
            }
        };
        let alternator = move |load| fan_in(load, InTurn, channels::alternator(kind, n));
        match self.protocol {
            Protocol::Rendezvous if L::HAS_RENDEZVOUS => self.add(name, role, queue(0)),
            Protocol::Rendezvous => self.add(&format!("{name}, with reply"), role, alternator),
            Protocol::Queue(capacity) => self.add(name, role, queue(capacity)),
            Protocol::Echo(capacity) => {
                self.add(name, role, move |load| echo(load, kind.bounded(capacity)));
            }
            Protocol::Barrier => {
                self.add(name, role, move |load| barrier(load, channels::barrier(kind, n)));
                if n == 2 && L::HAS_RENDEZVOUS {
                    let job = move |load| barrier(load, channels::rendezvous_barrier(kind));
                    self.add(&format!("{name}, rendezvous"), role, job);
                }
            }
            Protocol::Alternator => self.add(name, role, alternator),
            Protocol::Wavefront => self.add(name, role, move |_| {
                wavefront::job(|| channels::several(kind, wavefront::DEPTH, n - 1))
            }),
            Protocol::Broadcast => {
                self.add(name, role, move |load| {
                    fan_out(load, channels::broadcast(kind, CAPACITY, n))
                });
            }
            Protocol::Pool | Protocol::Select | Protocol::Lock | Protocol::Cg => {}
        }
    }

    fn atomics(&mut self, name: &str, role: Role, waiting: Waiting) {
        let n = self.n;
        let alternator = move |load| fan_in(load, InTurn, atomics::alternator(waiting, n));
        match self.protocol {
            // A channel is compared with the libraries' channels, but tokio has no rendezvous.
            Protocol::Rendezvous if self.host == Host::Tokio => self.add(name, role, alternator),
            Protocol::Rendezvous | Protocol::Queue(_) | Protocol::Echo(_) => {}
            Protocol::Pool | Protocol::Broadcast | Protocol::Select => {}
            Protocol::Barrier => {
                self.add(name, role, move |load| barrier(load, atomics::barrier(waiting, n)));
            }
            Protocol::Alternator => self.add(name, role, alternator),
            Protocol::Lock => {
                self.add(name, role, move |load| lock(load, atomics::lock(waiting, n)))
            }
            // A run is too long to try every way of waiting; the barrier rows show these are no better.
            Protocol::Cg
                if matches!(waiting, Waiting::ParkingLot | Waiting::Yield { spins: 1.. }) => {}
            Protocol::Cg => self.add(name, role, move |_| {
                cg::job(|| atomics::summing(atomics::barrier(waiting, n)))
            }),
            Protocol::Wavefront => self.add(name, role, move |_| {
                wavefront::job(|| channels::several(waiting, wavefront::DEPTH, n - 1))
            }),
        }
    }

    /// The libraries' own barriers, selections and fair locks.
    fn ready_made(&mut self) {
        let n = self.n;
        match (self.protocol, self.host) {
            (Protocol::Barrier, Host::Tokio) => self.add("tokio Barrier", STANDARD, move |load| {
                barrier(load, shared(tokio::sync::Barrier::new(n), n))
            }),
            (Protocol::Barrier, _) => self.add("std Barrier", STANDARD, move |load| {
                barrier(load, shared(std::sync::Barrier::new(n), n))
            }),
            (Protocol::Select, _) => {
                self.add("crossbeam-channel", STANDARD_CHANNELS, move |load| {
                    fan_in(load, PerProducer, pipelines::selected(n))
                })
            }
            (Protocol::Lock, Host::Tokio) => self.add("tokio Mutex", STANDARD, move |load| {
                lock(load, shared(tokio::sync::Mutex::new(()), n))
            }),
            (Protocol::Lock, _) => {
                self.add("parking_lot FairMutex", OTHER, move |load| {
                    lock(load, shared(parking_lot::FairMutex::new(()), n))
                });
                self.add("kanal token", CHANNELS, move |load| {
                    let (tail, head) = kanal::bounded::<u64>(1);
                    tail.send(0).unwrap();
                    lock(load, vec![(tail, head); n])
                });
            }
            _ => {}
        }
    }
}

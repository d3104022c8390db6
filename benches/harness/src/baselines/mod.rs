//! The peers: for each protocol, every sound way to get it from a library or to write it by hand.

mod atomics;
mod channels;
mod libraries;
mod signal;

use std::sync::Arc;

use self::libraries::Library;
use self::signal::Waiting;
use crate::host::{Host, Job};
use crate::row::Role::{Peer, Standard};
use crate::row::{Contender, Protocol, Role};
use crate::workloads::Order::{InTurn, PerProducer};
use crate::workloads::{Load, barrier, cg, echo, fan_in, fan_out, lock, round_trip, wavefront};

/// The peers that run `protocol` for `n` parties on `host`.
pub fn peers(protocol: Protocol, n: usize, host: Host) -> Vec<Contender> {
    let mut field = Field { protocol, n, host, contenders: Vec::new() };
    if host == Host::Tokio {
        field.library("tokio mpsc", Standard, libraries::Tokio);
        field.library("kanal", Peer, libraries::KanalAsync);
        field.library("flume", Peer, libraries::FlumeAsync);
        field.library("crossfire", Peer, libraries::CrossfireAsync);
        field.atomics("tokio Notify", Standard, Waiting::Notify);
    } else {
        field.library("crossbeam-channel", Standard, libraries::Crossbeam);
        field.library("std mpsc", Standard, libraries::Std);
        field.library("kanal", Peer, libraries::Kanal);
        field.library("flume", Peer, libraries::Flume);
        field.library("crossfire", Peer, libraries::Crossfire);
        field.atomics("std Condvar", Standard, Waiting::Std { spins: 0, yields: 0 });
        field.atomics("parking_lot Condvar", Peer, Waiting::ParkingLot);
        field.atomics("atomics, yield", Peer, Waiting::Yield { spins: 0 });
        field.atomics("atomics, short spin", Peer, Waiting::Yield { spins: 12 });
        field.atomics("atomics, long spin", Peer, Waiting::Yield { spins: 200 });
        field.atomics("atomics, spin and park", Peer, Waiting::Std { spins: 12, yields: 64 });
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

    fn library<L: Library>(&mut self, name: &str, role: Role, kind: L) {
        let n = self.n;
        let queue = move |capacity| {
            move |load| match n {
                1 => {
                    let (tails, mut heads) = channels::several(kind, capacity, 1);
                    fan_in(load, PerProducer, (tails, heads.remove(0)))
                }
                _ => fan_in(load, PerProducer, kind.shared(capacity, n)),
            }
        };
        let alternator = move |load| fan_in(load, InTurn, channels::alternator(kind, n));
        match self.protocol {
            Protocol::Rendezvous if L::HAS_RENDEZVOUS => self.add(name, role, queue(0)),
            Protocol::Rendezvous if n == 1 => {
                self.add(&format!("{name}, with reply"), role, alternator)
            }
            Protocol::Queue(capacity) => self.add(name, role, queue(capacity)),
            Protocol::Echo(capacity) => {
                self.add(name, role, move |load| echo(load, channels::several(kind, capacity, 1)));
            }
            Protocol::Barrier => {
                self.add(name, role, move |load| barrier(load, channels::barrier(kind, n)));
                if n == 2 && L::HAS_RENDEZVOUS {
                    let job = move |load| barrier(load, channels::rendezvous_barrier(kind));
                    self.add(&format!("{name}, rendezvous"), role, job);
                }
            }
            Protocol::Alternator => self.add(name, role, alternator),
            Protocol::OrderedMerge => {
                self.add(name, role, move |load| {
                    fan_in(load, InTurn, channels::ordered_merge(kind, n))
                });
            }
            Protocol::Broadcast => {
                self.add(name, role, move |load| fan_out(load, channels::broadcast(kind, n)));
            }
            Protocol::Wavefront => self.add(name, role, move |_| {
                wavefront::job(|| channels::several(kind, wavefront::DEPTH, n - 1))
            }),
            Protocol::Rendezvous | Protocol::Lock | Protocol::Cg(_) => {}
        }
    }

    fn atomics(&mut self, name: &str, role: Role, waiting: Waiting) {
        let n = self.n;
        let alternator = move |load| fan_in(load, InTurn, atomics::alternator(waiting, n));
        match self.protocol {
            // A channel is compared with the libraries' channels, but tokio has no rendezvous.
            Protocol::Rendezvous if self.host == Host::Tokio && n == 1 => {
                self.add(name, role, alternator)
            }
            Protocol::Rendezvous | Protocol::Queue(_) | Protocol::Echo(_) => {}
            Protocol::Barrier => {
                self.add(name, role, move |load| barrier(load, atomics::barrier(waiting, n)));
            }
            Protocol::Alternator => self.add(name, role, alternator),
            Protocol::OrderedMerge => {
                self.add(name, role, move |load| {
                    fan_in(load, InTurn, channels::ordered_merge(waiting, n))
                });
            }
            Protocol::Broadcast => {
                self.add(name, role, move |load| fan_out(load, atomics::broadcast(waiting, n)));
            }
            Protocol::Lock => {
                self.add(name, role, move |load| lock(load, atomics::lock(waiting, n)))
            }
            // A run is too long to try every way of waiting; the barrier rows show these are no better.
            Protocol::Cg(_)
                if matches!(waiting, Waiting::ParkingLot | Waiting::Yield { spins: 1.. }) => {}
            Protocol::Cg(class) => self.add(name, role, move |_| {
                cg::job(class, || atomics::summing(atomics::barrier(waiting, n)))
            }),
            Protocol::Wavefront => self.add(name, role, move |_| {
                wavefront::job(|| channels::several(waiting, wavefront::DEPTH, n - 1))
            }),
        }
    }

    /// The libraries' own barriers and fair locks.
    fn ready_made(&mut self) {
        let n = self.n;
        match (self.protocol, self.host) {
            (Protocol::Barrier, Host::Tokio) => self.add("tokio Barrier", Standard, move |load| {
                barrier(load, shared(tokio::sync::Barrier::new(n), n))
            }),
            (Protocol::Barrier, _) => self.add("std Barrier", Standard, move |load| {
                barrier(load, shared(std::sync::Barrier::new(n), n))
            }),
            (Protocol::Lock, Host::Tokio) => self.add("tokio Mutex", Standard, move |load| {
                lock(load, shared(tokio::sync::Mutex::new(()), n))
            }),
            (Protocol::Lock, _) => {
                self.add("parking_lot FairMutex", Peer, move |load| {
                    lock(load, shared(parking_lot::FairMutex::new(()), n))
                });
                self.add("kanal token", Peer, move |load| {
                    let (tail, head) = kanal::bounded::<u64>(1);
                    tail.send(0).unwrap();
                    lock(load, vec![(tail, head); n])
                });
            }
            _ => {}
        }
    }
}

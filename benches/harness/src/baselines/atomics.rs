//! Protocols made by hand from atomics, for any way of [`Waiting`].
//!
//! They do the least that the workloads need: values are words, and there is no closing, timeout
//! or cancellation.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};

use crossbeam_utils::CachePadded;

use super::libraries::Channel;
use super::shared;
use super::signal::{Signal, Waiting};
use crate::ports::{Exclude, Meet, Put, Reduce, Take};

const MAX_PARTIES: usize = 64;

/// All that the parties share. The counters and the first values are on one cache line, so that a
/// hand-over moves only that.
#[repr(C)]
struct Board {
    /// Counts what the many parties have done.
    many: AtomicU64,
    /// Counts what the single party has done.
    one: AtomicU64,
    values: [AtomicU64; MAX_PARTIES],
    many_moved: CachePadded<Signal>,
    one_moved: CachePadded<Signal>,
}

/// One party's view of a board.
#[derive(Clone)]
struct Seat {
    board: Arc<Board>,
    n: u64,
    round: u64,
}

impl Seat {
    fn new(waiting: Waiting, n: usize) -> Self {
        let board = Board {
            many: AtomicU64::new(0),
            one: AtomicU64::new(0),
            values: [const { AtomicU64::new(0) }; MAX_PARTIES],
            many_moved: Signal::new(waiting),
            one_moved: Signal::new(waiting),
        };
        Self { board: Arc::new(board), n: n as u64, round: 0 }
    }

    /// Counts this party in. The last of the round wakes whoever waits for them all.
    fn arrive(&self) -> bool {
        let is_last = self.board.many.fetch_add(1, AcqRel) + 1 == self.round * self.n;
        if is_last {
            self.board.many_moved.wake();
        }
        is_last
    }

    async fn all_arrived(&self) {
        let (board, count) = (&*self.board, self.round * self.n);
        board.many_moved.until(|| board.many.load(Acquire) >= count).await;
    }

    fn announce(&self) {
        self.board.one.store(self.round, Release);
        self.board.one_moved.wake();
    }

    async fn announced(&self) {
        let (board, round) = (&*self.board, self.round);
        board.one_moved.until(|| board.one.load(Acquire) >= round).await;
    }
}

impl Meet for Seat {
    async fn meet(&mut self) {
        self.round += 1;
        if !self.arrive() {
            self.all_arrived().await;
        }
    }
}

/// A central counter. On two cores a tree would only add hand-overs.
pub fn barrier(waiting: Waiting, n: usize) -> Vec<impl Meet> {
    vec![Seat::new(waiting, n); n]
}

struct Offer(Seat, usize);

impl Put for Offer {
    async fn put(&mut self, value: u64) {
        let Self(seat, me) = self;
        seat.round += 1;
        seat.board.values[*me].store(value, Relaxed);
        seat.arrive();
        seat.announced().await;
    }
}

struct Collect {
    seat: Seat,
    held: [u64; MAX_PARTIES],
    next: usize,
}

impl Take for Collect {
    async fn take(&mut self) -> u64 {
        let Self { seat, held, next } = self;
        if *next == seat.n as usize {
            seat.round += 1;
            seat.all_arrived().await;
            for (held, value) in held[..*next].iter_mut().zip(&seat.board.values) {
                *held = value.load(Relaxed);
            }
            seat.announce();
            *next = 0;
        }
        *next += 1;
        held[*next - 1]
    }
}

/// With one producer, this is a rendezvous.
pub fn alternator(waiting: Waiting, n: usize) -> (Vec<impl Put>, impl Take) {
    let seat = Seat::new(waiting, n);
    let tails = (0..n).map(|me| Offer(seat.clone(), me)).collect();
    (tails, Collect { seat, held: [0; MAX_PARTIES], next: n })
}

/// One end of a ring for one producer and one consumer. A place holds its value plus one, or 0 if
/// it is empty, so the ends share no indices.
#[derive(Clone)]
pub struct Ring {
    board: Arc<Board>,
    capacity: usize,
    next: usize,
}

impl Ring {
    fn advance(&mut self) -> (&Board, &AtomicU64) {
        let index = self.next;
        self.next = if index + 1 == self.capacity { 0 } else { index + 1 };
        (&self.board, &self.board.values[index])
    }
}

impl Put for Ring {
    async fn put(&mut self, value: u64) {
        let (board, place) = self.advance();
        board.one_moved.until(|| place.load(Acquire) == 0).await;
        place.store(value + 1, Release);
        board.many_moved.wake();
    }
}

impl Take for Ring {
    async fn take(&mut self) -> u64 {
        let (board, place) = self.advance();
        board.many_moved.until(|| place.load(Acquire) != 0).await;
        let value = place.load(Relaxed) - 1;
        place.store(0, Release);
        board.one_moved.wake();
        value
    }
}

impl Channel for Waiting {
    type Tail = Ring;
    type Head = Ring;

    fn bounded(self, capacity: usize) -> (Ring, Ring) {
        let ring = Ring { board: Seat::new(self, 1).board, capacity, next: 0 };
        (ring.clone(), ring)
    }
}

/// A ticket lock. Each waiting ticket has its own signal, so a release wakes only the next holder.
struct Tickets {
    issued_and_served: CachePadded<(AtomicU64, AtomicU64)>,
    turns: [CachePadded<Signal>; MAX_PARTIES],
}

impl Exclude for Arc<Tickets> {
    async fn exclusively(&mut self, section: impl FnOnce() + Send) {
        let (issued, served) = &*self.issued_and_served;
        let turn = |ticket: u64| &self.turns[ticket as usize % MAX_PARTIES];
        let ticket = issued.fetch_add(1, Relaxed);
        turn(ticket).until(|| served.load(Acquire) == ticket).await;
        section();
        served.store(ticket + 1, Release);
        turn(ticket + 1).wake();
    }
}

pub fn lock(waiting: Waiting, n: usize) -> Vec<impl Exclude> {
    let turns = std::array::from_fn(|_| Signal::new(waiting));
    shared(Tickets { issued_and_served: CachePadded::default(), turns }, n)
}

/// Sums through shared memory, with one meeting. Sums alternate between two sets of places, so a
/// fast party cannot overwrite what a slow one is still reading.
struct Summing<M> {
    barrier: M,
    parts: Arc<[Vec<AtomicU64>; 2]>,
    me: usize,
    set: usize,
}

impl<M: Meet> Meet for Summing<M> {
    async fn meet(&mut self) {
        self.barrier.meet().await;
    }
}

impl<M: Meet> Reduce for Summing<M> {
    async fn sum(&mut self, part: f64) -> f64 {
        self.set ^= 1;
        let parts = &self.parts[self.set];
        parts[self.me].store(part.to_bits(), Relaxed);
        self.barrier.meet().await;
        parts.iter().map(|part| f64::from_bits(part.load(Relaxed))).sum()
    }
}

pub fn summing(barriers: Vec<impl Meet>) -> Vec<impl Reduce> {
    let parts = Arc::new([(); 2].map(|()| barriers.iter().map(|_| AtomicU64::new(0)).collect()));
    let party = |(me, barrier)| Summing { barrier, parts: parts.clone(), me, set: 0 };
    barriers.into_iter().enumerate().map(party).collect()
}

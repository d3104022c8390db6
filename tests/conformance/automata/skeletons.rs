//! Automata whose guards, bodies and times come from a seed, each beside its steps as data.

use super::model::{Link, Reads::*, Row, Time, When::*};
use reo_rt::{Receiver, Sender};
use std::array::from_fn;
use std::time::{Duration, Instant};

pub const TICK: Duration = Duration::from_secs(1);
pub const VALUES: u8 = 2;
const CELLS: u8 = 3;

/// What each step does, by cell and input value. Where there is none to read, it is 0.
#[derive(Clone, Copy, Debug)]
pub struct Table {
    entries: [[[(bool, u8); VALUES as usize]; CELLS as usize]; TIMED.len()],
}

impl Table {
    pub fn new(rng: &mut fastrand::Rng) -> Self {
        let odds = rng.u8(3..8);
        let mut entry = || (rng.u8(..8) < odds, rng.u8(..CELLS));
        Table { entries: from_fn(|_| from_fn(|_| from_fn(|_| entry()))) }
    }

    pub fn holds(&self, row: usize, cell: u8, value: u8) -> bool {
        self.entries[row][cell as usize][value as usize].0
    }

    /// Changes the cell, and gives the value for an output.
    pub fn run(&self, row: usize, cell: &mut u8, value: u8) -> u8 {
        let output = (*cell + value) % VALUES;
        *cell = self.entries[row][*cell as usize][value as usize].1;
        output
    }

    /// Never 0, with which a cycle of timed steps would not end.
    pub fn ticks(&self, row: usize, cell: u8) -> u8 {
        1 + self.entries[row][cell as usize][1].1
    }

    fn wait(&self, row: usize, cell: u8) -> Duration {
        TICK * self.ticks(row, cell).into()
    }
}

const A: Option<usize> = Some(0);
const B: Option<usize> = Some(1);
const X: Option<usize> = Some(2);
const Y: Option<usize> = Some(3);
const STEP: Row = Row {
    from: 0,
    to: None,
    input: None,
    output: None,
    reads: Cell,
    when: Always,
    time: Time::Keep,
};

// Only `a` and `x` are joined to queues. Each step with `x` needs a port or time, so a loop comes to rest.
const PLAIN: &[Row] = &[
    Row { input: A, reads: Both, ..STEP },
    Row { input: B, output: X, reads: Value, ..STEP },
    Row { input: B, output: Y, ..STEP },
    Row { input: A, output: Y, reads: Both, ..STEP },
    Row { output: Y, ..STEP },
];

const TIMED: &[Row] = &[
    Row { input: A, reads: Both, time: Time::Set, ..STEP },
    Row { input: B, output: X, reads: Both, ..STEP },
    Row { input: A, output: Y, reads: Value, to: Some(1), ..STEP },
    Row { input: A, output: Y, ..STEP },
    Row { output: Y, ..STEP },
    Row { when: Closed(1), to: Some(2), ..STEP },
    Row { when: At, time: Time::Clear, ..STEP },
    Row { from: 1, input: B, reads: Both, to: Some(0), ..STEP },
    Row { from: 1, output: X, when: After, to: Some(0), ..STEP },
    Row { from: 1, output: Y, to: Some(1), ..STEP },
    Row { from: 1, when: After, to: Some(0), ..STEP },
];

reo_rt::reo! {
    pub automaton Plain(t: Table) {
        input a: u8;
        input b: u8;
        output x: u8;
        output y: u8;
        cell c: u8 = 0;

        state Only {
            on (a) if t.holds(0, *c, *a) { t.run(0, c, a); }
            on (b, x) if t.holds(1, 0, *b) { x = t.run(1, c, b); }
            on (b, y) if t.holds(2, *c, 0) { y = t.run(2, c, b); }
            on (a, y) if t.holds(3, *c, *a) { y = t.run(3, c, a); }
            on (y) if t.holds(4, *c, 0) { y = t.run(4, c, 0); }
        }
    }

    pub automaton Timed(t: Table) {
        input a: u8;
        input b: u8;
        output x: u8;
        output y: u8;
        cell c: u8 = 0;
        cell due: Option<Instant> = None;

        state Idle {
            on (a, now time) if t.holds(0, *c, *a) { *due = Some(time + t.wait(0, *c)); t.run(0, c, a); }
            on (b, x) if t.holds(1, *c, *b) { x = t.run(1, c, b); }
            on (a, y) if t.holds(2, 0, *a) => Busy { y = t.run(2, c, a); }
            on (a, y) if t.holds(3, *c, 0) { y = t.run(3, c, a); }
            on (y) if t.holds(4, *c, 0) { y = t.run(4, c, 0); }
            on (closed b) if t.holds(5, *c, 0) => Done { t.run(5, c, 0); }
            on (at *due) if t.holds(6, *c, 0) { *due = None; t.run(6, c, 0); }
        }
        state Busy {
            on (b) if t.holds(7, *c, *b) => Idle { t.run(7, c, b); }
            on (x, after t.wait(8, *c)) if t.holds(8, *c, 0) => Idle { x = t.run(8, c, 0); }
            on (y) if t.holds(9, *c, 0) => Busy { y = t.run(9, c, 0); }
            on (after t.wait(10, *c)) if t.holds(10, *c, 0) => Idle { t.run(10, c, 0); }
        }
        state Done {}
    }
}

pub struct Ports {
    pub inputs: Vec<Sender<u8>>,
    pub outputs: Vec<Receiver<u8>>,
}

/// A connector, and for each of its automata the steps and what `a`, `b`, `x` and `y` are joined to.
pub struct Shape {
    pub name: &'static str,
    pub build: fn(Table, Table) -> Ports,
    pub machines: &'static [(&'static [Row], [Link; 4])],
}

// Ports are numbered with the inputs first.
const ALONE: [Link; 4] = [Link::Port(0), Link::Port(1), Link::Port(2), Link::Port(3)];
const HEAD: [Link; 4] = [Link::Port(0), Link::Port(1), Link::Queue(0), Link::Port(3)];
const TAIL: [Link; 4] = [Link::Queue(0), Link::Port(2), Link::Port(4), Link::Port(5)];
const FORTH: [Link; 4] = [Link::Queue(1), Link::Port(0), Link::Queue(0), Link::Port(2)];
const BACK: [Link; 4] = [Link::Queue(0), Link::Port(1), Link::Queue(1), Link::Port(3)];

macro_rules! shapes {
    ($module:ident $first:ident $first_rows:ident $second:ident $second_rows:ident $(#[$option:meta])?) => {
        mod $module {
            use super::*;

            reo_rt::reo! {
                use super::{$first as First, $second as Second};

                $(#[$option])?
                connector Alone(t: Table) {
                    input i[2]: u8;
                    output o[2]: u8;
                    (i[0], i[1]) -> First(t) -> (o[0], o[1]);
                }

                $(#[$option])?
                connector Chain(t: Table, u: Table) {
                    input i[3]: u8;
                    output o[3]: u8;
                    (i[0], i[1]) -> First(t) -> (sent, o[0]);
                    sent -> fifo(2) -> queued;
                    (queued, i[2]) -> Second(u) -> (o[1], o[2]);
                }

                $(#[$option])?
                connector Loop(t: Table, u: Table) {
                    input i[2]: u8;
                    output o[2]: u8;
                    (returned, i[0]) -> First(t) -> (sent, o[0]);
                    sent -> fifo(2) -> queued;
                    (queued, i[1]) -> Second(u) -> (back, o[1]);
                    back -> fifo1() -> returned;
                }
            }

            pub const SHAPES: [Shape; 3] = [
                shape!($module Alone |t, _| Alone::new(t), ($first_rows, ALONE)),
                shape!($module Chain |t, u| Chain::new(t, u), ($first_rows, HEAD), ($second_rows, TAIL)),
                shape!($module Loop |t, u| Loop::new(t, u), ($first_rows, FORTH), ($second_rows, BACK)),
            ];
        }
    };
}

macro_rules! shape {
    ($module:ident $name:ident |$t:pat_param, $u:pat_param| $new:expr, $($machine:expr),+) => {
        Shape {
            name: concat!(stringify!($module), "::", stringify!($name)),
            build: |$t, $u| {
                let $name { i, o } = $new;
                Ports { inputs: i.into(), outputs: o.into() }
            },
            machines: &[$($machine),+],
        }
    };
}

shapes!(plain_first Plain PLAIN Timed TIMED);
shapes!(timed_first Timed TIMED Plain PLAIN);
shapes!(lazy_plain_first Plain PLAIN Timed TIMED #[reo(lazy)]);
shapes!(lazy_timed_first Timed TIMED Plain PLAIN #[reo(lazy)]);

pub const LISTED: [[Shape; 3]; 2] = [plain_first::SHAPES, timed_first::SHAPES];
pub const LAZY: [[Shape; 3]; 2] = [lazy_plain_first::SHAPES, lazy_timed_first::SHAPES];

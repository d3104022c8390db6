//! The level of one part: how many values a buffer holds, or which state an automaton is in.

use crate::net::{Buffer, Condition, Flow, Kind, PartId, Transition};
use crate::verify::{Arguments, Capacity};

/// Whether a run can take an edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    /// That depends on values, on a closed port, on an unknown size or on a preference.
    Guarded,
    /// That depends on a count that a gauge has rounded.
    Rough,
    /// It can.
    Sure,
}

/// How far queues are counted before their level is just "many".
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Precision {
    /// A few values, so that a long queue costs no more than a short one.
    Coarse,
    /// As far as any budget reaches, except in a queue without a bound.
    Fine,
}

/// What a transition does to a level.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    None,
    Take,
    Put,
    Enter(u32),
}

impl Change {
    pub fn of(transition: &Transition) -> Self {
        match (transition.flow, transition.enters) {
            (Flow::Cell { keeps }, _) => {
                match (!transition.outputs.is_empty() && !keeps, !transition.inputs.is_empty()) {
                    (true, false) => Self::Take,
                    (false, true) => Self::Put,
                    _ => Self::None,
                }
            }
            (_, Some(state)) => Self::Enter(state),
            (_, None) => Self::None,
        }
    }
}

/// How the level of a part is counted.
#[derive(Clone, Copy, Debug)]
pub struct Gauge {
    pub start: u32,
    /// The level without room.
    full: u32,
    scale: Scale,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Scale {
    Exact,
    /// The level below `full` stands for all counts from there on that leave room.
    Rounded {
        is_bounded: bool,
    },
    /// The level is not followed, so every condition may hold.
    Unknown,
}

impl Gauge {
    pub fn new(kind: Kind, part: PartId, arguments: &dyn Arguments, precision: Precision) -> Self {
        let exact = |start, full| Self { start, full, scale: Scale::Exact };
        let (capacity, held) = match kind {
            Kind::Buffer(Buffer::Queue | Buffer::Overwrite) => {
                (arguments.capacity(part), arguments.held(part))
            }
            Kind::Buffer(Buffer::Constant) => return exact(1, 1),
            Kind::Buffer(_) => (Capacity::Of(1), arguments.held(part)),
            _ => return exact(0, 0),
        };
        let (places, held) = match (capacity, held) {
            (Capacity::Of(places), Some(held)) => (Some(places), held.min(places)),
            (Capacity::Unbounded, Some(held)) => (None, held),
            _ => return Self { scale: Scale::Unknown, ..exact(0, 0) },
        };
        let many: u32 = match (precision, places) {
            (Precision::Coarse, _) => 4,
            (Precision::Fine, None) => 32,
            (Precision::Fine, Some(_)) => 1 << 20,
        };
        match places {
            Some(places) if places <= many as usize + 1 => exact(held as u32, places as u32),
            _ => Self {
                start: if Some(held) == places { many + 1 } else { held.min(many as usize) as u32 },
                full: many + 1,
                scale: Scale::Rounded { is_bounded: places.is_some() },
            },
        }
    }

    pub fn is_known(&self) -> bool {
        self.scale != Scale::Unknown
    }

    pub fn is_exact(&self) -> bool {
        self.scale == Scale::Exact
    }

    /// Whether values can be put in for ever.
    pub fn is_unbounded(&self) -> bool {
        self.scale == Scale::Rounded { is_bounded: false }
    }

    pub fn holds(&self, condition: Condition, level: u32) -> bool {
        matches!(self.scale, Scale::Unknown) || condition.holds(level as usize, self.full as usize)
    }

    /// The level after a change, and another that it may be instead.
    pub fn after(&self, change: Change, level: u32) -> (u32, Option<u32>) {
        let is_many = matches!(self.scale, Scale::Rounded { .. }) && level + 1 == self.full;
        match change {
            _ if matches!(self.scale, Scale::Unknown) => (level, None),
            Change::None => (level, None),
            Change::Enter(state) => (state, None),
            Change::Take => (level - 1, is_many.then_some(level)),
            Change::Put if is_many => (level, (!self.is_unbounded()).then_some(self.full)),
            Change::Put => (self.full.min(level + 1), None),
        }
    }
}

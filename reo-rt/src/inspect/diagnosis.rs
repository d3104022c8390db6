//! Puts what a port waits for in the user's names.

use std::fmt;
use std::time::Duration;

use reo_automata::net::{End, Kind, Net, PartId};
use reo_automata::search::Choice;

use super::ways::{self, Lack, Waits, Way, Wish};
use crate::port::Port;

/// What an operation at a port waits for, from [`Sender::diagnose`](crate::Sender::diagnose).
///
/// It is shown as the rest of a sentence about the port: ``waits for a send at `b` ``.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Diagnosis {
    /// An operation would complete at once.
    Ready,
    /// It needs another port or part.
    #[non_exhaustive]
    Waiting {
        /// Any one of these lets it complete, if all its obstacles are gone at one time. The
        /// shortest come first. There are none if no step can use the port.
        ways: Vec<Vec<Obstacle>>,
        /// False if there may be more ways, or shorter ones, than were looked for.
        is_complete: bool,
    },
    /// An operation would fail.
    Disconnected,
    /// The connector runs in another process. Ask a port there.
    Remote,
}

/// One thing that a step lacks. Each names its port or part, in words that are meant for people.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Obstacle {
    /// Nobody is sending at this input.
    Send(String),
    /// Nobody is receiving at this output.
    Receive(String),
    /// This buffer is empty.
    Empty(String),
    /// This buffer is full.
    Full(String),
    /// This `seq()` or automaton is in another state.
    State(String),
    /// This automaton has a `closed` step, and that port is still open.
    Open(String),
    /// This automaton has a timed step, whose time comes after so long.
    Time(String, Duration),
    /// The test of this `filter`, `route` or automaton must choose the step. It is not run to see
    /// whether it would.
    Guard(String),
    /// It takes one more party at this joiner.
    Party(String),
}

pub(super) fn diagnose(port: &Port) -> Diagnosis {
    if port.far.is_some() {
        return Diagnosis::Remote;
    }
    if port.is_disconnected() {
        return Diagnosis::Disconnected;
    }
    let mut locked = port.connector.lock();
    let readings = locked.read();
    let Some((ref layout, own)) = port.whereabouts(&locked) else { return Diagnosis::Disconnected };
    let place = layout.place(own).expect("a port has a cell");
    if locked.regions[place.region].state.has_returns(place.cell) {
        return Diagnosis::Ready;
    }
    let mut waits = Waits::new();
    for (part, place) in layout.net.parts().filter_map(|part| Some((part, layout.place(part)?))) {
        let timer = locked.regions[place.region].state.cells[place.cell.index()].body.timer();
        let own = timer.iter().flat_map(|timer| timer.waits());
        waits.extend(own.map(|(alternative, wait)| (Choice { part, alternative }, wait)));
    }
    drop(locked);

    let (found, is_complete) = ways::ways(layout, &readings, &waits, own);
    if found.first().is_some_and(Way::is_empty) {
        return Diagnosis::Ready;
    }
    let mut ways: Vec<Vec<Obstacle>> = Vec::new();
    for way in found {
        let mut way: Vec<Wish> = way.into_iter().collect();
        way.sort_by_key(|&(part, lack)| (lack, part));
        let way = way.into_iter().map(|wish| obstacle(&layout.net, wish)).collect();
        // Two outcomes of one test read alike.
        if !ways.contains(&way) {
            ways.push(way);
        }
    }
    Diagnosis::Waiting { ways, is_complete }
}

fn obstacle(net: &Net, (part, lack): Wish) -> Obstacle {
    match lack {
        Lack::Party(block) => {
            let shape = &net.instance(net.origin(part).instance).shape;
            Obstacle::Party(shape.parties[block.index()].name.to_string())
        }
        Lack::Operation if net.kind(part) == Kind::Input => Obstacle::Send(net.name(part)),
        Lack::Operation => Obstacle::Receive(net.name(part)),
        Lack::Value => Obstacle::Empty(located(net, part)),
        Lack::Room => Obstacle::Full(located(net, part)),
        Lack::State => Obstacle::State(located(net, part)),
        Lack::ClosedInputs => Obstacle::Open(located(net, part)),
        Lack::Time(wait) => Obstacle::Time(located(net, part), wait),
        Lack::Outcome(..) => Obstacle::Guard(located(net, part)),
    }
}

/// A part between its neighbours, to tell it from its namesakes: `b -> fifo1() -> out`.
pub(super) fn located(net: &Net, part: PartId) -> String {
    const MAX_NEIGHBOURS: usize = 4;
    let side = |ends: std::ops::Range<u32>| {
        let count = ends.len();
        let neighbour = |index| net.name(net.peer(End { part, index }).part);
        let names = ends.take(MAX_NEIGHBOURS).map(neighbour).collect::<Vec<_>>().join(", ");
        match count {
            0 => None,
            1 => Some(names),
            2..=MAX_NEIGHBOURS => Some(format!("({names})")),
            _ => Some(format!("({names}, …)")),
        }
    };
    let ends = net.part(part);
    let chain = [side(0..ends.inputs), Some(net.name(part)), side(ends.output_ends())];
    let chain = chain.into_iter().flatten().collect::<Vec<_>>().join(" -> ");
    net.party_name(part).map_or_else(|| chain.clone(), |party| format!("{party}: {chain}"))
}

impl fmt::Display for Diagnosis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const MAX_SHOWN: usize = 8;
        let (ways, is_complete) = match self {
            Self::Ready => return f.write_str("is ready"),
            Self::Disconnected => return f.write_str("is disconnected"),
            Self::Remote => return f.write_str("belongs to a connector in another process"),
            Self::Waiting { ways, is_complete } => (ways, *is_complete),
        };
        if ways.is_empty() {
            return f.write_str(match is_complete {
                true => "is in no step that can still fire",
                false => "has too many steps to look through",
            });
        }
        for (nth, way) in ways.iter().enumerate() {
            f.write_str(if nth == 0 { "waits for " } else { "; or for " })?;
            for (nth, obstacle) in way.iter().take(MAX_SHOWN).enumerate() {
                write!(f, "{}{obstacle}", if nth == 0 { "" } else { " and " })?;
            }
            if way.len() > MAX_SHOWN {
                write!(f, " and {} more", way.len() - MAX_SHOWN)?;
            }
        }
        f.write_str(if is_complete { "" } else { "; or perhaps for something else" })
    }
}

/// Shows what would remove it: ``room in `b -> fifo1() -> out` ``.
impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (cure, name) = match self {
            Self::Send(port) => ("a send at", port),
            Self::Receive(port) => ("a receive at", port),
            Self::Empty(buffer) => ("a value in", buffer),
            Self::Full(buffer) => ("room in", buffer),
            Self::State(part) => ("another state of", part),
            Self::Open(part) => ("the closing of an input of", part),
            Self::Time(part, wait) => return write!(f, "{wait:?} to pass at `{part}`"),
            Self::Party(joiner) => ("a party to join", joiner),
            Self::Guard(part) => ("the guard of", part),
        };
        write!(f, "{cure} `{name}`")
    }
}

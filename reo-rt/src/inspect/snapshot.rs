//! The state and the counts of a whole connector.

use std::fmt;

use reo_automata::net::{Buffer, Kind, PartId};

use super::diagnosis::located;
use crate::port::Port;
use crate::region::Tenancy;
use crate::scheduler::Phase;

/// A connector at one moment, from [`Sender::snapshot`](crate::Sender::snapshot).
///
/// It prints as a table. A port that was claimed from another site gives one without rows.
///
/// ```
/// reo_rt::reo! {
///     connector Evens {
///         input a: u32;
///         output b: u32;
///
///         a -> filter(|n| n % 2 == 0) -> fifo(4) -> b;
///     }
/// }
///
/// let Evens { a, b } = Evens::new();
/// a.send_all(1..=5).unwrap();
/// b.recv().unwrap();
/// let table = "\
/// part                     holds  state  waiting  completed  dropped
/// a                                            0          5
/// b                                            0          1
/// a -> filter() -> fifo()                                          3
/// filter() -> fifo() -> b    1/4                                   0
/// ";
/// assert_eq!(a.snapshot().to_string(), table);
/// assert_eq!(a.snapshot().parts[1].completed, Some(1));
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Snapshot {
    /// The ports in the order declared, and then the other parts that hold, drop or have a state.
    pub parts: Vec<PartSnapshot>,
}

/// One row of a [`Snapshot`]. What does not apply to its kind of part is `None`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct PartSnapshot {
    /// A port's name, such as `jobs[2]`, or `readers[0].hear` for the first party that joined `readers`. Any
    /// other part is put between its neighbours, for people to read.
    pub name: String,
    /// How many values a buffer holds.
    pub len: Option<usize>,
    /// How many it can hold, unless it is unbounded.
    pub capacity: Option<usize>,
    /// An automaton's state, or the input whose turn it is at a `seq()`. It is gone once the connector has
    /// stopped.
    pub state: Option<String>,
    /// How many operations wait at a port.
    pub waiting: Option<usize>,
    /// How many have completed there.
    pub completed: Option<u64>,
    /// How many values a `filter`, `lossy()`, `detachable()` or buffer has dropped.
    pub dropped: Option<u64>,
}

pub(super) fn snapshot(port: &Port) -> Snapshot {
    if port.far.is_some() {
        return Snapshot { parts: Vec::new() };
    }
    let mut locked = port.connector.lock();
    let (layout, readings) = (&locked.layout.clone(), locked.read());
    let (net, is_running) = (&layout.net, locked.phase == Phase::Running);
    let is_present = |part: &PartId| readings[part.index()].tenancy == Tenancy::Present;
    let ports = net.ports().iter().flatten().copied().filter(is_present);
    let places = ports.clone().filter_map(|port| layout.place(port));
    let waiting: Vec<_> =
        places.map(|it| locked.regions[it.region].state.turns(it.cell, false).len()).collect();
    drop(locked);

    let ports = ports.zip(waiting).map(|(port, waiting)| PartSnapshot {
        name: net.name(port),
        waiting: Some(waiting),
        completed: Some(readings[port.index()].count),
        ..PartSnapshot::default()
    });
    let others = net.parts().filter(is_present).filter_map(|part| {
        let (now, mut row) = (&readings[part.index()], PartSnapshot::default());
        match net.kind(part) {
            Kind::Buffer(Buffer::Constant) => return None,
            Kind::Buffer(_) => {
                (row.len, row.dropped) = (Some(now.level as usize), Some(now.count));
                row.capacity = (now.places < u32::MAX).then_some(now.places as usize);
            }
            Kind::Table(table) => {
                let name = net.table(table).names.get(now.level as usize)?;
                row.state = is_running.then(|| name.to_string());
            }
            Kind::Seq => row.state = is_running.then(|| now.level.to_string()),
            kind if kind.sifts() => row.dropped = Some(now.count),
            _ => return None,
        }
        Some(PartSnapshot { name: located(net, part), ..row })
    });
    Snapshot { parts: ports.chain(others).collect() }
}

impl PartSnapshot {
    fn cells(&self) -> [String; 6] {
        fn cell(value: Option<impl ToString>) -> String {
            value.map(|value| value.to_string()).unwrap_or_default()
        }
        let holds = cell(self.len) + &cell(self.capacity.map(|capacity| format!("/{capacity}")));
        let state = cell(self.state.as_ref());
        [
            self.name.clone(),
            holds,
            state,
            cell(self.waiting),
            cell(self.completed),
            cell(self.dropped),
        ]
    }
}

impl fmt::Display for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let header =
            ["part", "holds", "state", "waiting", "completed", "dropped"].map(String::from);
        let rows: Vec<_> =
            [header].into_iter().chain(self.parts.iter().map(PartSnapshot::cells)).collect();
        let width =
            |column: usize| rows.iter().map(|row| row[column].chars().count()).fold(0, usize::max);
        let widths: [usize; 6] = std::array::from_fn(width);
        for row in &rows {
            let cells =
                row.iter().zip(widths).skip(1).map(|(cell, width)| format!("  {cell:>width$}"));
            let line = format!("{:1$}{2}", row[0], widths[0], String::from_iter(cells));
            writeln!(f, "{}", line.trim_end())?;
        }
        Ok(())
    }
}

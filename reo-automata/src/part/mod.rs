//! What single parts are and do, apart from any wiring.

mod kind;
mod transition;

pub use kind::{Buffer, Direction, Gate, Kind, Row, RowGuard, Table, TableId};
pub use transition::{Call, Condition, Ends, Flow, Guard, Source, Transition};

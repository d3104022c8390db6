//! What it costs that parties can join and leave.

mod steady;
mod tasks;
mod visits;

use crate::table::Table;

pub fn table() -> Table {
    let mut table = Table::new("parties", &["Work", "First", "Second", "Second over first"]);
    visits::rows(&mut table);
    steady::rows(&mut table);
    tasks::rows(&mut table);
    table
}

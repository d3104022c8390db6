//! Costs that should not jump: each row sets an ordinary case beside one that could be far dearer.

mod ending;
mod growing;
mod idling;
mod leaving;
mod observing;
mod rounds;

use crate::table::Table;

pub fn table() -> Table {
    let mut table = Table::new("cliffs", &["Work", "Before", "After", "Ratio"]);
    leaving::rows(&mut table);
    observing::rows(&mut table);
    growing::rows(&mut table);
    ending::rows(&mut table);
    idling::rows(&mut table);
    table
}

//! How the cost of a connector grows with its size, and with what has happened to it.
//! `docs/sizes.md` has the method and the figures.

#[path = "../../tests/language/allocator.rs"]
mod allocator;
mod cliffs;
mod memory;
mod parties;
mod stopwatch;
mod table;
mod timers;
mod times;

use std::process::ExitCode;

use crate::table::Table;

const USAGE: &str = "\
usage: cargo bench --bench scaling -- [--list] [FILTER]...

Measures the rows whose `table: title` contains any FILTER, or all of them.
The tables are `times`, `cliffs`, `memory`, `timers` and `parties`. --list prints the titles, and measures nothing.";

fn main() -> ExitCode {
    // Cargo adds `--bench`.
    let args = std::env::args().skip(1).filter(|arg| arg != "--bench");
    let (options, filters): (Vec<_>, Vec<_>) = args.partition(|arg| arg.starts_with("--"));
    let mut tables =
        vec![times::table(), cliffs::table(), memory::table(), timers::table(), parties::table()];
    tables.retain_mut(|table| table.select(&filters));
    match options.as_slice() {
        _ if tables.is_empty() => {
            eprintln!("error: no row matches\n\n{USAGE}");
            return ExitCode::FAILURE;
        }
        // `cargo test --all-targets` comes here.
        [] if cfg!(debug_assertions) => println!("An unoptimised build is not measured."),
        [] => tables.into_iter().for_each(Table::print),
        [only] if only == "--list" => tables.iter().for_each(Table::list),
        _ => {
            eprintln!("{USAGE}");
            return ExitCode::FAILURE;
        }
    }
    ExitCode::SUCCESS
}

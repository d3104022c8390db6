//! The command line. Each row is measured in a process of its own: libraries count the cores once
//! and remember, and a row that fails or hangs should not take the table with it.

use std::error::Error;
use std::process::{Command, ExitCode, Stdio};
use std::time::Duration;
use std::{env, fs, panic, process, thread};

use crate::measure::{Effort, Score, measure};
use crate::os;
use crate::report::{Outcome, chart, table};
use crate::row::Row;

const USAGE: &str = "\
usage: cargo bench --bench table -- [OPTIONS] [FILTER]...

Measures the rows whose title contains any FILTER, or all of them.

  --quick       spend a fifth of the time
  --verbose     also print every contender's times, to standard error
  --chart FILE  also draw the ratios as SVG
  --list        print the titles, and measure nothing";

const ROW_DEADLINE: Duration = Duration::from_secs(60);

type Result<T> = std::result::Result<T, Box<dyn Error>>;

#[derive(Default)]
struct Options {
    filters: Vec<String>,
    quick: bool,
    verbose: bool,
    list: bool,
    help: bool,
    chart: Option<String>,
    /// In a child process, the title of the row to measure.
    row: Option<String>,
}

impl Options {
    fn parse() -> Result<Self> {
        let mut options = Self::default();
        // Cargo adds `--bench`.
        let mut args = env::args().skip(1).filter(|arg| arg != "--bench");
        while let Some(arg) = args.next() {
            let mut value = || args.next().ok_or(format!("{arg} needs a value"));
            match arg.as_str() {
                "--quick" => options.quick = true,
                "--verbose" => options.verbose = true,
                "--list" => options.list = true,
                "--help" | "-h" => options.help = true,
                "--chart" => options.chart = Some(value()?),
                "--row" => options.row = Some(value()?),
                _ if arg.starts_with("--") => Err(format!("unknown option {arg}\n\n{USAGE}"))?,
                _ => options.filters.push(arg),
            }
        }
        Ok(options)
    }

    fn selects(&self, row: &Row) -> bool {
        let title = row.title();
        match &self.row {
            Some(only) => *only == title,
            None => self.filters.is_empty() || self.filters.iter().any(|f| title.contains(f)),
        }
    }
}

/// Measures the rows that the command line selects, and prints the table.
///
/// Fails if a row computes a wrong result or hangs, but not if it misses its target.
pub fn main(rows: Vec<Row>) -> ExitCode {
    match Options::parse().and_then(|options| run(rows, &options)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run(mut rows: Vec<Row>, options: &Options) -> Result<()> {
    rows.retain(|row| options.selects(row));
    if options.help {
        println!("{USAGE}");
    } else if rows.is_empty() {
        Err("no row matches; --list prints their titles")?;
    } else if options.list {
        rows.iter().for_each(|row| println!("{}", row.title()));
    } else if cfg!(debug_assertions) {
        // `cargo test --all-targets` comes here.
        println!("An unoptimised build is not measured.\n\n{USAGE}");
    } else if os::allowed_cores().len() < 2 {
        Err("the benchmark needs Linux and two cores")?;
    } else if options.row.is_some() {
        measure_here(&rows[0], options)?;
    } else {
        print_table(&rows, options)?;
    }
    Ok(())
}

fn print_table(rows: &[Row], options: &Options) -> Result<()> {
    println!("{}", table::HEADER);
    let mut outcomes = Vec::new();
    for row in rows {
        match measure_in_child(row, options) {
            Ok(scores) => {
                let outcome = Outcome { row, scores };
                println!("{}", table::line(&outcome));
                if options.verbose {
                    eprint!("{}", table::details(&outcome));
                }
                outcomes.push(outcome);
            }
            Err(error) => println!("| {} | failed: {error} |", row.title()),
        }
    }
    println!("\n{}", table::summary(&outcomes));
    if let Some(path) = &options.chart {
        fs::write(path, chart::svg(&outcomes)).map_err(|error| format!("{path}: {error}"))?;
    }
    match rows.len() - outcomes.len() {
        0 => Ok(()),
        failed => Err(format!("{failed} of the rows failed").into()),
    }
}

fn measure_in_child(row: &Row, options: &Options) -> Result<Vec<Score>> {
    let output = Command::new(env::current_exe()?)
        .args(["--row", &row.title()])
        .args(options.quick.then_some("--quick"))
        .stderr(Stdio::inherit())
        .output()?;
    if !output.status.success() {
        Err(output.status.to_string())?;
    }
    Ok(serde_json::from_slice(&output.stdout)?)
}

fn measure_here(row: &Row, options: &Options) -> Result<()> {
    // The other parties would wait for ever for one that has panicked.
    let report = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        report(info);
        process::exit(1);
    }));
    thread::spawn(|| {
        thread::sleep(ROW_DEADLINE);
        panic!("the row is still running after {ROW_DEADLINE:?}");
    });
    os::confine(&os::allowed_cores()[..row.host.cores()]);
    crossfire::detect_backoff_cfg();
    let effort = if options.quick { Effort::QUICK } else { Effort::FULL };
    println!("{}", serde_json::to_string(&measure(row, effort))?);
    Ok(())
}

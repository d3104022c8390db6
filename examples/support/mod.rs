//! Runs both versions of a program of the cookbook through its test, and compares them.

use std::time::{Duration, Instant};
use std::{env, process, thread};

/// Compares `declared.rs` and `plain.rs`. Each test gives the time of its main part.
macro_rules! compare {
    ($declared:expr, $plain:expr) => {
        support::compare(
            [include_str!("declared.rs"), include_str!("plain.rs")],
            [&|| $declared, &|| $plain],
        )
    };
}

/// With the argument `--time` it gives the medians of many runs, which are taken in turn.
pub fn compare(sources: [&str; 2], tests: [&dyn Fn() -> Duration; 2]) {
    thread::spawn(|| {
        thread::sleep(Duration::from_secs(120));
        eprintln!("it hangs");
        process::exit(1);
    });
    let runs = if env::args().any(|arg| arg == "--time") { 15 } else { 1 };
    let samples: Vec<_> = (0..runs).map(|_| tests.map(|test| test())).collect();
    let [declared, plain] = [0, 1].map(|at| {
        let mut times: Vec<_> = samples.iter().map(|pair| pair[at]).collect();
        times.sort();
        times[runs / 2]
    });
    let [ours, theirs] = sources.map(lines);
    println!(
        "Both pass. With reo!: {ours} lines, {declared:.1?}. Without: {theirs} lines, {plain:.1?}."
    );
    if runs > 1 {
        println!("With reo! it is {:.2}× as fast.", plain.div_duration_f64(declared));
    }
}

/// All lines count but blank ones, comments and the file's imports.
fn lines(source: &str) -> usize {
    let counts = |line: &&str| {
        !(line.is_empty() || line.trim().starts_with("//") || line.starts_with("use "))
    };
    source.lines().filter(counts).count()
}

#[allow(dead_code, reason = "the programs on tokio read the clock themselves")]
pub fn timed<R>(work: impl FnOnce() -> R) -> (R, Duration) {
    let start = Instant::now();
    (work(), start.elapsed())
}

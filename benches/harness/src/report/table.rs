//! The table, in Markdown.

use super::Outcome;
use crate::measure::{Score, quantile};
use crate::row::{Peers, Role, Target};

pub const HEADER: &str = "\
| Work | Target | Met | Ratio | Peer | reo wall / CPU | Peer wall / CPU | Ratio to standard | Ratio to fastest | Round trips |
|---|--:|---|--:|---|--:|--:|--:|---|--:|";

pub fn line(outcome: &Outcome) -> String {
    let (subject, peer) = (outcome.subject(), outcome.rival());
    let Target { ratio: least, against } = outcome.row.target;
    let ratio = |peer| format!("{:.2}×", outcome.speedup(peer));
    let faster = outcome.fastest(Peers::All).filter(|fastest| fastest.wall < peer.wall);
    let floor = outcome.with_role(Role::Floor);
    let cells = [
        outcome.row.title(),
        match against {
            Peers::All => format!("{least:.2}×"),
            Peers::Standard => format!("{least:.2}× standard"),
            Peers::Channels => format!("{least:.2}× channels"),
        },
        if outcome.is_met() { "yes" } else { "**no**" }.to_owned(),
        ratio(peer),
        peer.name.clone(),
        times(subject),
        times(peer),
        outcome.fastest(Peers::Standard).map_or(String::new(), ratio),
        faster.map_or(String::new(), |peer| format!("{} {}", ratio(peer), peer.name)),
        floor.map_or(String::new(), |floor| format!("{:.1}", subject.wall / floor.wall)),
    ];
    format!("| {} |", cells.join(" | "))
}

/// Every contender of a row, fastest first.
pub fn details(outcome: &Outcome) -> String {
    let mut scores: Vec<_> = outcome.scores.iter().collect();
    scores.sort_by(|a, b| a.wall.total_cmp(&b.wall));
    let line = |score: &Score| {
        let Score { name, samples, wall_quartiles: (low, high), .. } = score;
        let (times, low, high) = (times(score), time(*low), time(*high));
        format!("    {name:32} {times:>20}   quartiles {low} to {high} of {samples}\n")
    };
    scores.into_iter().map(line).collect()
}

pub fn summary(outcomes: &[Outcome]) -> String {
    let met = outcomes.iter().filter(|outcome| outcome.is_met()).count();
    let mut text = format!("{met} of {} rows meet their target.", outcomes.len());
    let floors: Vec<_> = (outcomes.iter())
        .filter_map(|outcome| Some(outcome.with_role(Role::Floor)?.wall))
        .collect();
    if !floors.is_empty() {
        let [least, median, most] = [0.0, 0.5, 1.0].map(|rank| time(quantile(&floors, rank)));
        text += &format!(" A cache line's round trip took {median} ({least} to {most} by row).");
    }
    text
}

fn times(score: &Score) -> String {
    format!("{} / {}", time(score.wall), time(score.cpu))
}

fn time(nanos: f64) -> String {
    let (value, unit) = match nanos {
        ..1e3 => (nanos, "ns"),
        ..1e6 => (nanos / 1e3, "µs"),
        _ => (nanos / 1e6, "ms"),
    };
    let decimals = usize::from(value < 100.0);
    format!("{value:.decimals$} {unit}")
}

//! Samples the contenders of one row in turn, and takes medians.

use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use crate::host::Extent;
use crate::row::{Contender, Peers, Role, Row};
use crate::workloads::Load;

/// A peer that is this many times slower than the best of its kind is sampled no further.
const HOPELESS: f64 = 2.0;

/// How long to spend on a row.
#[derive(Clone, Copy)]
pub struct Effort {
    /// What one sample should take.
    sample: Duration,
    /// No pass over the contenders starts after this, once `passes` are done.
    row: Duration,
    passes: usize,
}

impl Effort {
    pub const FULL: Self =
        Self { sample: Duration::from_millis(10), row: Duration::from_millis(1100), passes: 5 };
    pub const QUICK: Self =
        Self { sample: Duration::from_millis(3), row: Duration::from_millis(180), passes: 1 };
}

/// One contender's result. Times are nanoseconds per operation.
#[derive(Serialize, Deserialize)]
pub struct Score {
    pub name: String,
    pub role: Role,
    pub samples: usize,
    pub wall: f64,
    pub wall_quartiles: (f64, f64),
    pub cpu: f64,
}

struct Series<'a> {
    row: &'a Row,
    contender: &'a Contender,
    load: Load,
    wall: Vec<f64>,
    cpu: Vec<f64>,
}

impl Series<'_> {
    /// Adds a sample. Contenders differ a hundredfold, so each finds its own number of rounds, and
    /// the first run and those that are too short on the way there are its warm-up.
    fn sample(&mut self, length: Duration) {
        for run in 0.. {
            let job = (self.contender.job)(self.load);
            let extent = job.extent;
            // Many threads take a while to get going, which must stay a small part of the sample.
            let length = length * (1 + job.parties() as u32 / 32);
            let elapsed = self.row.host.run(job);
            let (operations, setup) = match extent {
                Extent::Program { setup } => (1, setup),
                Extent::Rounds { rounds, operations } => {
                    let is_capped = rounds < self.load.rounds;
                    let scale = length.div_duration_f64(elapsed.wall).min(8.0);
                    self.load.rounds = Load::FIRST.max((rounds as f64 * scale) as u64);
                    if self.wall.is_empty() && (run == 0 || scale > 2.0) && !is_capped {
                        continue;
                    }
                    (rounds * operations, Duration::ZERO)
                }
            };
            let each = |time: Duration| (time + setup).as_nanos() as f64 / operations as f64;
            self.wall.push(each(elapsed.wall));
            self.cpu.push(each(elapsed.cpu));
            return;
        }
    }

    /// Whether even its best sample is far behind a peer that competes for the same columns.
    fn is_hopeless(&self, all: &[Self]) -> bool {
        let mut columns = vec![Peers::All, Peers::Standard, self.row.target.against];
        columns.retain(|peers| peers.include(self.contender.role));
        let beats = |other: &Self| {
            let is_rival = columns.iter().all(|peers| peers.include(other.contender.role));
            is_rival && quantile(&other.wall, 0.5) * HOPELESS < quantile(&self.wall, 0.0)
        };
        !columns.is_empty() && all.iter().any(beats)
    }

    fn score(&self) -> Score {
        Score {
            name: self.contender.name.clone(),
            role: self.contender.role,
            samples: self.wall.len(),
            wall: quantile(&self.wall, 0.5),
            wall_quartiles: (quantile(&self.wall, 0.25), quantile(&self.wall, 0.75)),
            cpu: quantile(&self.cpu, 0.5),
        }
    }
}

pub fn measure(row: &Row, effort: Effort) -> Vec<Score> {
    let load = Load { rounds: Load::FIRST };
    let mut all: Vec<_> = (row.contenders.iter())
        .map(|contender| Series { row, contender, load, wall: Vec::new(), cpu: Vec::new() })
        .collect();
    let start = Instant::now();
    let mut pass = 0;
    while pass < effort.passes || start.elapsed() < effort.row {
        // One sample may be bad luck, but whole programs are too long to give everybody three.
        let may_drop = pass >= 3 || (pass >= 1 && start.elapsed() > effort.row);
        for turn in 0..all.len() {
            let index = (turn + pass) % all.len();
            if !(may_drop && all[index].is_hopeless(&all)) {
                all[index].sample(effort.sample);
            }
        }
        pass += 1;
    }
    all.iter().map(Series::score).collect()
}

/// Interpolates between the two nearest samples.
pub fn quantile(samples: &[f64], fraction: f64) -> f64 {
    let mut sorted = samples.to_vec();
    sorted.sort_by(f64::total_cmp);
    let rank = fraction * (sorted.len() - 1) as f64;
    let (below, above) = (sorted[rank.floor() as usize], sorted[rank.ceil() as usize]);
    below + (above - below) * rank.fract()
}

//! From scores to ratios, and from those to a table and a chart.

pub mod chart;
pub mod table;

use crate::measure::Score;
use crate::row::{Role, Row, Target};

/// A measured row.
pub struct Outcome<'a> {
    pub row: &'a Row,
    pub scores: Vec<Score>,
}

impl Outcome<'_> {
    fn best(&self, roles: &[Role]) -> Option<&Score> {
        let scores = self.scores.iter().filter(|score| roles.contains(&score.role));
        scores.min_by(|a, b| a.wall.total_cmp(&b.wall))
    }

    fn subject(&self) -> &Score {
        self.best(&[Role::Subject]).expect("a row has a subject")
    }

    fn fastest_peer(&self) -> &Score {
        self.best(&[Role::Standard, Role::Peer]).expect("a row has a peer")
    }

    /// How many times faster the subject is.
    fn speedup(&self, peer: &Score) -> f64 {
        peer.wall / self.subject().wall
    }

    /// The speed-up that the target speaks of, and the least that it asks for.
    fn against_target(&self) -> (f64, f64) {
        match self.row.target {
            Target::Fastest(least) => (self.speedup(self.fastest_peer()), least),
            Target::Standard(least) => {
                let peer = self.best(&[Role::Standard]).expect("the target names a standard peer");
                (self.speedup(peer), least)
            }
        }
    }

    pub fn is_met(&self) -> bool {
        let (speedup, least) = self.against_target();
        speedup >= least
    }
}

//! From scores to ratios, and from those to a table and a chart.

pub mod chart;
pub mod table;

use crate::measure::Score;
use crate::row::{Peers, Role, Row};

/// A measured row.
pub struct Outcome<'a> {
    pub row: &'a Row,
    pub scores: Vec<Score>,
}

impl Outcome<'_> {
    fn with_role(&self, role: Role) -> Option<&Score> {
        self.scores.iter().find(|score| score.role == role)
    }

    fn subject(&self) -> &Score {
        self.with_role(Role::Subject).expect("a row has a subject")
    }

    fn fastest(&self, peers: Peers) -> Option<&Score> {
        let scores = self.scores.iter().filter(|score| peers.include(score.role));
        scores.min_by(|a, b| a.wall.total_cmp(&b.wall))
    }

    /// The peer that the target speaks of.
    fn rival(&self) -> &Score {
        self.fastest(self.row.target.against).expect("a row has the peer that its target names")
    }

    /// How many times faster the subject is.
    fn speedup(&self, peer: &Score) -> f64 {
        peer.wall / self.subject().wall
    }

    pub fn is_met(&self) -> bool {
        self.speedup(self.rival()) >= self.row.target.ratio
    }
}

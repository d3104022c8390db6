//! Solves the game, and plays it out if the challenger wins.

use std::collections::{BTreeMap, VecDeque};

use super::position::Position;
use super::rules::{Challenge, Rules};
use super::{Difference, Mismatch, Move, Side};
use crate::algebra::{Budget, Numbering, OverBudget, Term, Var};

/// The game so far. Positions and challenges are numbered as they are met.
struct Graph {
    positions: Numbering<Position>,
    /// For each challenge, its position and how many of its answers are not yet known to lose.
    challenges: Vec<(usize, usize)>,
    /// For each position, the challenges that it answers.
    answers: BTreeMap<usize, Vec<usize>>,
    /// The positions that the defender loses, and in which order that became known.
    lost: BTreeMap<usize, usize>,
}

/// Explores breadth first and stops once the start is lost, so a short difference is found even
/// if the whole game is past the budget.
pub(super) fn play(
    rules: &Rules,
    challengers: &[Side],
    budget: &mut Budget,
) -> Result<Option<Difference>, OverBudget> {
    let mut graph = Graph {
        positions: Numbering::starting_at(rules.start().canonical().0),
        challenges: Vec::new(),
        answers: BTreeMap::new(),
        lost: BTreeMap::new(),
    };
    let mut next = 0;
    while let Some(position) = graph.positions.get(next).cloned() {
        for challenge in all_challenges(rules, &position, challengers, budget)? {
            graph.add(next, challenge.answers, budget)?;
        }
        if graph.lost.contains_key(&0) {
            return graph.replay(rules, challengers, budget).map(Some);
        }
        next += 1;
    }
    Ok(None)
}

fn all_challenges<'a>(
    rules: &Rules<'a>,
    position: &Position,
    challengers: &[Side],
    budget: &mut Budget,
) -> Result<Vec<Challenge<'a>>, OverBudget> {
    let mut all = Vec::new();
    for &side in challengers {
        all.extend(rules.challenges(position, side, budget)?);
    }
    Ok(all)
}

impl Graph {
    fn add(
        &mut self,
        from: usize,
        answers: Vec<Position>,
        budget: &mut Budget,
    ) -> Result<(), OverBudget> {
        let mut standing = 0;
        for answer in answers {
            budget.spend(answer.sides.iter().map(|side| 1 + side.memory.len()).sum())?;
            let answer = self.positions.number(answer.canonical().0);
            if !self.lost.contains_key(&answer) {
                self.answers.entry(answer).or_default().push(self.challenges.len());
                standing += 1;
            }
        }
        self.challenges.push((from, standing));
        if standing == 0 {
            self.lose(from);
        }
        Ok(())
    }

    fn lose(&mut self, position: usize) {
        let mut open = VecDeque::from([position]);
        while let Some(position) = open.pop_front() {
            let order = self.lost.len();
            self.lost.entry(position).or_insert(order);
            for challenge in self.answers.remove(&position).unwrap_or_default() {
                let (from, standing) = &mut self.challenges[challenge];
                *standing -= 1;
                if *standing == 0 {
                    open.push_back(*from);
                }
            }
        }
    }

    /// Follows the winning challenges and the answers that hold out longest.
    fn replay(
        &self,
        rules: &Rules,
        challengers: &[Side],
        budget: &mut Budget,
    ) -> Result<Difference, OverBudget> {
        let mut run = Vec::new();
        let mut origins = Numbering::new();
        let mut has_choice = false;
        // `meaning` undoes what `canonical` forgets, so that the report speaks of actual inputs.
        let (mut position, mut meaning) = rules.start().canonical();
        loop {
            let options = all_challenges(rules, &position, challengers, budget)?;
            let ranked = options.iter().map(|challenge| {
                let answers = challenge.answers.iter().map(|answer| answer.clone().canonical());
                let best = answers.max_by_key(|(answer, _)| self.resistance(answer));
                (best, challenge)
            });
            let (answer, challenge) = ranked
                .min_by_key(|(best, _)| best.as_ref().map(|(answer, _)| self.resistance(answer)))
                .expect("a lost position has a challenge");

            let step = run.len();
            let mut actual = |term: &Term| {
                term.substitute(&mut |var| match var {
                    Var::Earlier(number) => Some(meaning[number].clone()),
                    Var::Port(port) => Some(Term::Var(Var::Earlier(origins.number((step, port))))),
                    Var::Cell(_) | Var::Hidden(..) => None,
                })
            };
            let guards = challenge.guards.iter().map(|guard| guard.map(&mut actual)).collect();
            run.push(Move { side: challenge.side, ports: challenge.ports.clone(), guards });
            let Some((next, forgotten)) = answer else {
                let mismatch = match challenge.mismatch.clone() {
                    Mismatch::Ports => Mismatch::Ports,
                    Mismatch::Data { port, given, answered } => {
                        Mismatch::Data { port, given: actual(&given), answered: actual(&answered) }
                    }
                };
                return Ok(Difference { run, has_choice, mismatch, origins: origins.into_items() });
            };
            let is_twin = |other: &&Challenge| {
                (other.side, other.ports, &other.guards)
                    == (challenge.side, challenge.ports, &challenge.guards)
            };
            has_choice |= challenge.ports.is_empty()
                || challenge.answers.len() > 1
                || options.iter().filter(is_twin).count() > 1;
            (position, meaning) = (next, forgotten.iter().map(actual).collect());
        }
    }

    /// Grows with the time that the defender can hold out in a position.
    fn resistance(&self, position: &Position) -> usize {
        let order = self.positions.find(position).and_then(|number| self.lost.get(&number));
        order.copied().unwrap_or(usize::MAX)
    }
}

//! Follows a running connector: keeps every state that explains all that was seen of it so far.

use std::collections::HashSet;

use super::data::Data;
use super::ending::Ending;
use super::net::{Net, State};
use super::part::Kind;
use super::party::Admission;
use super::step::{Step, preferred};
use super::{Set, has, members, set_of};
use crate::values::Work;

/// In how many calls in a row an arrow may be passed over before that counts as "for ever".
const PATIENCE: usize = 24;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Operation {
    pub id: usize,
    pub port: usize,
    /// `None` for a receive.
    pub sends: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outcome {
    Sent,
    Received(u32),
    Disconnected,
}

/// All that can be seen of one call.
#[derive(Debug, Default)]
pub struct Report {
    /// The operations that ended, by id.
    pub ended: Vec<(usize, Outcome)>,
    pub work: Option<Work>,
    /// How many values exist afterwards.
    pub alive: usize,
    /// The `len()` of each joiner.
    pub parties: Vec<usize>,
}

/// Why a run of the model does not explain a report. Operations go by their ids.
#[derive(Clone, Debug, PartialEq)]
pub enum Objection {
    CouldEnd(usize, Outcome),
    CannotEnd(usize, Outcome),
    MustDisconnect(usize),
    WorkShouldBe(Work),
    AliveAtMost(usize),
    Starves(String),
    JoinCannotEnd(Admission),
    PartiesShouldBe(Vec<usize>),
}

/// A run of the model, part of the way through one call.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Run {
    state: State,
    /// Positions in [`Tracker::pending`].
    ended: Set,
    work: Work,
    /// The wires that had a chance to fire, and those that did.
    enabled: Set,
    fired: Set,
}

pub struct Tracker<'a> {
    net: &'a Net,
    ending: Ending<'a>,
    states: HashSet<State>,
    /// In order of arrival.
    pending: Vec<Operation>,
    closed: Set,
    /// For each wire, in how many calls it was passed over since it last fired.
    passed_over: Vec<usize>,
    /// Whether clones can be made for steps that do not fire.
    tries_with_copies: bool,
}

impl<'a> Tracker<'a> {
    pub fn new(net: &'a Net) -> Self {
        Tracker {
            net,
            ending: Ending::new(net),
            states: HashSet::from([net.start()]),
            pending: Vec::new(),
            closed: net.ports_of_parties(),
            passed_over: vec![0; net.source.len()],
            tries_with_copies: net.steps.iter().any(|step| step.tries_with_copies(net)),
        }
    }

    pub fn possible_states(&self) -> usize {
        self.states.len()
    }

    pub fn begin(&mut self, operation: Operation) {
        self.pending.push(operation);
    }

    pub fn withdraw(&mut self, id: usize) {
        self.pending.retain(|operation| operation.id != id);
    }

    pub fn close(&mut self, port: usize) {
        self.closed |= 1 << port;
    }

    pub fn is_vacant(&self, place: usize) -> bool {
        self.states.iter().all(|state| !state.present.contains(&place))
    }

    /// Keeps the states in which a party that asks for this vacant place can get that answer.
    pub fn join(&mut self, place: usize, answer: Admission) -> Result<(), Vec<Objection>> {
        let before = self.closed;
        for state in std::mem::take(&mut self.states) {
            if let Some((state, closed)) = self.ending.join((&state, before), place, answer) {
                self.states.insert(state);
                self.closed = closed;
            }
        }
        members(self.net.places[place].wires).for_each(|wire| self.passed_over[wire] = 0);
        if self.states.is_empty() { Err(vec![Objection::JoinCannotEnd(answer)]) } else { Ok(()) }
    }

    /// Lets every possible state run until no step is enabled, and keeps the runs that match the
    /// report. If none does, says what was wrong with each.
    pub fn observe(&mut self, report: &Report) -> Result<(), Vec<Objection>> {
        let outcome =
            |operation: &Operation| report.ended.iter().find(|(id, _)| *id == operation.id);
        let outcomes: Vec<_> =
            self.pending.iter().map(|operation| Some(outcome(operation)?.1)).collect();
        let starts = self.states.drain();
        let mut runs: Vec<_> = starts
            .map(|state| Run { state, ended: 0, work: Work::default(), enabled: 0, fired: 0 })
            .collect();
        let (mut seen, mut matching, mut objections) = (HashSet::new(), Vec::new(), Vec::new());
        let mut object = |objection| {
            if !objections.contains(&objection) {
                objections.push(objection);
            }
        };
        while let Some(mut run) = runs.pop() {
            self.ending.conclude(&mut run.state, self.closed);
            if !seen.insert(run.clone()) {
                continue;
            }
            runs.extend(self.disconnect_one(&run, &outcomes));
            let steps = preferred(self.net, &run.state.present, self.enabled(&run));
            if steps.is_empty() {
                match self.judge(&run, &outcomes, report) {
                    Ok(()) => matching.push(run),
                    Err(objection) => object(objection),
                }
                continue;
            }
            run.enabled |= steps.iter().fold(0, |wires, (step, _)| wires | step.wires);
            for (step, values) in steps {
                match self.fire(&run, step, &values, &outcomes) {
                    Ok(next) => runs.push(next),
                    Err(objection) => object(objection),
                }
            }
        }
        if matching.is_empty() {
            return Err(objections);
        }
        self.states = matching.iter().map(|run| run.state.clone()).collect();
        for (operation, outcome) in self.pending.iter().zip(outcomes) {
            if outcome == Some(Outcome::Disconnected) {
                self.ending.note_failure(&self.states, self.closed, operation.port);
            }
        }
        self.pending.retain(|operation| outcome(operation).is_none());
        self.count_chances(&matching).map_err(|objection| vec![objection])
    }

    /// The positions of the operations that have not ended in this run.
    fn waiting(&self, run: &Run) -> impl Iterator<Item = usize> + use<> {
        let ended = run.ended;
        (0..self.pending.len()).filter(move |&position| !has(ended, position))
    }

    /// The position of the operation whose turn it is at `port`.
    fn first_at(&self, run: &Run, port: usize) -> Option<usize> {
        self.waiting(run).find(|&position| self.pending[position].port == port)
    }

    fn sent(&self, position: usize) -> Data {
        self.pending[position].sends.map_or(Data::Unknown, Data::Number)
    }

    fn enabled(&self, run: &Run) -> Vec<(&'a Step, Vec<Data>)> {
        if self.ending.is_abandoned(self.closed) {
            return Vec::new();
        }
        let net = self.net;
        let ready = set_of(self.waiting(run).map(|position| self.pending[position].port))
            & !self.ending.shut(self.closed);
        let store = |part| match self.first_at(run, part) {
            Some(position) => self.sent(position),
            None => run.state[part].head(),
        };
        net.steps
            .iter()
            .filter(|step| step.ports & !ready == 0 && step.is_possible(net, &run.state))
            .filter_map(|step| Some((step, step.values(net, &run.state.present, store)?)))
            .collect()
    }

    fn fire(
        &self,
        run: &Run,
        step: &Step,
        values: &[Data],
        outcomes: &[Option<Outcome>],
    ) -> Result<Run, Objection> {
        let mut ended = run.ended;
        for &port in step.parts.iter().filter(|&&part| has(step.ports, part)) {
            let position = self.first_at(run, port).unwrap();
            let outcome = match self.net.parts[port].ins[..] {
                [wire] => Outcome::Received(values[wire].digest().unwrap()),
                _ => Outcome::Sent,
            };
            if outcomes[position] != Some(outcome) {
                return Err(Objection::CouldEnd(self.pending[position].id, outcome));
            }
            ended |= 1 << position;
        }
        let work = step.work(self.net, values);
        Ok(Run {
            state: step.fire(self.net, &run.state, values),
            ended,
            work: Work {
                clones: run.work.clones + work.clones,
                calls: run.work.calls + work.calls,
            },
            enabled: run.enabled,
            fired: run.fired | step.wires,
        })
    }

    /// The run in which one more operation fails, if one did and it is not too early for that.
    fn disconnect_one(&mut self, run: &Run, outcomes: &[Option<Outcome>]) -> Option<Run> {
        let position = self.waiting(run).find(|&position| {
            let (port, data) = (self.pending[position].port, self.sent(position));
            outcomes[position] == Some(Outcome::Disconnected)
                && self.ending.may_fail(&run.state, self.closed, port, &data)
        })?;
        Some(Run { ended: run.ended | 1 << position, ..run.clone() })
    }

    /// Compares a run that has no step left with the report.
    fn judge(
        &mut self,
        run: &Run,
        outcomes: &[Option<Outcome>],
        report: &Report,
    ) -> Result<(), Objection> {
        let mut alive = 0;
        for position in self.waiting(run) {
            let Operation { id, port, sends } = self.pending[position];
            if let Some(outcome) = outcomes[position] {
                return Err(Objection::CannotEnd(id, outcome));
            }
            // The value of a send is at hand once it is its turn.
            let first = self.first_at(run, port) == Some(position);
            let data = if first { self.sent(position) } else { Data::Unknown };
            if self.ending.must_fail(&run.state, self.closed, port, &data) {
                return Err(Objection::MustDisconnect(id));
            }
            alive += usize::from(sends.is_some());
        }
        for (part, memory) in self.net.parts.iter().zip(&run.state.memories) {
            let is_there = part.place.is_none_or(|place| run.state.present.contains(&place));
            if is_there && !matches!(part.kind, Kind::Scan) {
                alive += memory.held.iter().map(Data::size).sum::<usize>();
            }
        }
        let parties = |joiner| self.ending.parties(&run.state, self.closed, joiner);
        let parties: Vec<_> = members(self.net.joiners).map(parties).collect();
        let most_clones = if self.tries_with_copies { usize::MAX } else { run.work.clones };
        if report.work.is_some_and(|work| {
            work.calls != run.work.calls || !(run.work.clones..=most_clones).contains(&work.clones)
        }) {
            Err(Objection::WorkShouldBe(run.work))
        } else if report.alive > alive {
            Err(Objection::AliveAtMost(alive))
        } else if report.parties != parties {
            Err(Objection::PartiesShouldBe(parties))
        } else {
            Ok(())
        }
    }

    /// Fairness: a wire is passed over if it had a chance in every matching run, and fired in none.
    fn count_chances(&mut self, matching: &[Run]) -> Result<(), Objection> {
        for (wire, count) in self.passed_over.iter_mut().enumerate() {
            if matching.iter().any(|run| has(run.fired, wire)) {
                *count = 0;
            } else if matching.iter().all(|run| has(run.enabled, wire)) {
                *count += 1;
            }
            if *count > PATIENCE {
                return Err(Objection::Starves(self.net.describe(wire)));
            }
        }
        Ok(())
    }
}

//! Ports that take part in no run.

use std::collections::BTreeSet;

use super::stepless::why_stepless;
use super::{Gap, Verdict};
use crate::algebra::{Budget, OverBudget};
use crate::net::{Buffer, Condition, End, Net, PartId};
use crate::shape::Mark;
use crate::verify::Connector;
use crate::verify::space::{Certainty, Change, Model, Precision, Space, Touch};

/// The ports that can never fire for one reason.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DeadPorts {
    /// The ports, in ascending order, which is the order declared.
    pub ports: Vec<PartId>,
    /// The reason.
    pub cause: Cause,
}

/// Why something can never fire.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Cause {
    /// Each of these conditions could come true only in a step that needs the next, and the last
    /// needs the first: buffers that nothing fills or empties, states that are never reached.
    Waits(Vec<(PartId, Condition)>),
    /// A condition never comes true, because what would bring it about has a cause of its own.
    Lacks(PartId, Condition, Box<Cause>),
    /// These conditions never hold at the same time.
    NeverTogether(Vec<(PartId, Condition)>),
    /// A value would cause itself, on its way through these parts.
    Loop(Vec<PartId>),
    /// These ends of one part would have to fire together, and none of its transitions does that.
    /// It may be a single end that an automaton never uses.
    Exclusion(PartId, Vec<u32>),
    /// These parts run the same test on the same value, and would need different results.
    Contradiction(Vec<PartId>),
    /// One of these parts always prefers another step.
    PassedOver(Vec<PartId>),
    /// The part has no transition that would help.
    Missing,
}

impl Connector<'_> {
    /// Looks for ports that can never fire, and groups them by cause.
    pub fn dead_ports(self, budget: &mut Budget) -> Verdict<Vec<DeadPorts>> {
        self.dead_ports_at(Precision::Coarse, budget)
    }

    /// Looks for ports that only preferences keep from firing. It gives `None` if those rule out no step.
    pub fn passed_over_ports(self, budget: &mut Budget) -> Option<Verdict<Vec<DeadPorts>>> {
        // Rounding long queues finds a run for every live port, and for some dead ones: count to confirm.
        let mut precision = Precision::Coarse;
        loop {
            let mut model = Model::new(self, precision);
            match model.follow_preferences(budget) {
                Err(OverBudget) => return Some(Verdict::Open(Gap::Budget(0))),
                Ok(()) if model.preferences == 0 => return None,
                Ok(()) => {}
            }
            let mut dead: BTreeSet<PartId> = self.net.ports().iter().flatten().copied().collect();
            stroll(&model, &mut dead, budget);
            let must_confirm = precision == Precision::Coarse && !dead.is_empty() && rounds(&model);
            // Folding a step would skip the state in which a preferred step is not yet enabled.
            let mut space = Space::full(&model);
            let ended = cross_off(&model, &mut space, &mut dead, budget);
            if dead.is_empty() && must_confirm {
                precision = Precision::Fine;
            } else if ended.is_err() || dead.is_empty() {
                return Some(Verdict::nothing(&model, &space, ended));
            } else {
                let cause = Cause::PassedOver(choosers(&model, &dead));
                return Some(Verdict::Found(vec![DeadPorts {
                    ports: Vec::from_iter(dead),
                    cause,
                }]));
            }
        }
    }

    fn dead_ports_at(self, precision: Precision, budget: &mut Budget) -> Verdict<Vec<DeadPorts>> {
        let model = Model::new(self, precision);
        let hopes = Hopes::new(&model);
        let ports = self.net.ports().iter().flatten().copied();
        let mut dead: BTreeSet<PartId> = ports.clone().collect();
        let possible = model.rules.iter().filter(|rule| hopes.blocker(&rule.touches).is_none());
        possible.flat_map(|rule| &rule.ports).for_each(|port| _ = dead.remove(port));

        // That much is sure at any size. If it finds nothing, look for a run for every port.
        if dead.is_empty() {
            dead.extend(ports.clone());
            stroll(&model, &mut dead, budget);
            let Ok(mut space) = Space::folding(&model, budget) else {
                return Verdict::Open(Gap::Budget(0));
            };
            let may_rest_on_rounding =
                precision == Precision::Coarse && !dead.is_empty() && rounds(&model);
            let ended = cross_off(&model, &mut space, &mut dead, budget);
            // Rounding long queues finds a run for every live port, and for some dead ones: count to confirm.
            if dead.is_empty() && may_rest_on_rounding {
                return self.dead_ports_at(Precision::Fine, budget);
            }
            if ended.is_err() || dead.is_empty() {
                return Verdict::nothing(&model, &space, ended);
            }
        }

        let mut groups: Vec<DeadPorts> = Vec::new();
        let mut explaining = Budget::new(200_000);
        for port in ports.filter(|port| dead.contains(port)) {
            // Explaining costs time too. Past a limit, the last cause stands for the rest.
            if explaining.spend(self.net.end_count()).is_err()
                && let Some(last) = groups.last_mut()
            {
                last.ports.push(port);
                continue;
            }
            let cause = hopes.cause(port);
            let site = cause.source(self.net);
            match groups.iter_mut().find(|group| group.cause.source(self.net) == site) {
                Some(group) => group.ports.push(port),
                None => groups.push(DeadPorts { ports: vec![port], cause }),
            }
        }
        Verdict::Found(groups)
    }
}

impl Cause {
    /// Where the parts that are to blame are written. A mistake in a loop, or in a definition that
    /// is used twice, has one source.
    fn source<'n>(&self, net: &'n Net) -> BTreeSet<(&'n str, Mark)> {
        let parts = match self {
            Self::Lacks(part, _, cause) if **cause == Self::Missing => vec![*part],
            Self::Lacks(.., cause) => return cause.source(net),
            Self::Waits(wishes) | Self::NeverTogether(wishes) => {
                wishes.iter().map(|(part, _)| *part).collect()
            }
            Self::Loop(parts) | Self::Contradiction(parts) | Self::PassedOver(parts) => {
                parts.clone()
            }
            Self::Exclusion(part, _) => vec![*part],
            Self::Missing => Vec::new(),
        };
        let written = |part| {
            let shape = &net.instance(net.origin(part).instance).shape;
            (&*shape.name, net.origin(part).role.mark(shape))
        };
        parts.into_iter().map(written).collect()
    }
}

/// Whether some queue is not counted to its end.
fn rounds(model: &Model) -> bool {
    model.slots.iter().any(|slot| slot.gauge.is_known() && !slot.gauge.is_exact())
}

/// The parts that pass over steps of these ports. If none does, those that pass over any step.
fn choosers(model: &Model, ports: &BTreeSet<PartId>) -> Vec<PartId> {
    let beaten = model.rules.iter().filter(|rule| !rule.betters.is_empty());
    let (own, others): (Vec<_>, Vec<_>) =
        beaten.partition(|rule| rule.ports.iter().any(|port| ports.contains(port)));
    let betters = if own.is_empty() { others } else { own }.into_iter().flat_map(|it| &it.betters);
    Vec::from_iter(betters.map(|&(_, part)| part).collect::<BTreeSet<_>>())
}

/// Crosses off the ports of one run that takes each step at most once. That is often all of them,
/// and far cheaper than a search.
fn stroll(model: &Model, silent: &mut BTreeSet<PartId>, budget: &mut Budget) {
    let mut levels = model.start();
    let mut untaken: Vec<usize> = (0..model.rules.len()).collect();
    while budget.spend(2 * untaken.len()).is_ok() {
        let before = untaken.len();
        untaken.retain(|&step| {
            let is_taken = model.allows(step, &levels) && model.fire_exactly(step, &mut levels);
            if is_taken {
                model.rules[step].ports.iter().for_each(|port| _ = silent.remove(port));
            }
            !is_taken
        });
        if untaken.len() == before {
            break;
        }
    }
}

/// Explores until every port has fired.
fn cross_off(
    model: &Model,
    space: &mut Space,
    silent: &mut BTreeSet<PartId>,
    budget: &mut Budget,
) -> Result<(), OverBudget> {
    while let Some(levels) = space.frontier() {
        let enabled = model.enabled(&levels, budget)?;
        enabled
            .iter()
            .flat_map(|&step| &model.rules[step].ports)
            .for_each(|port| _ = silent.remove(port));
        if silent.is_empty() {
            break;
        }
        space.expand(&enabled, Certainty::Guarded, budget)?;
    }
    Ok(())
}

/// The conditions that may ever hold, judging each slot by itself.
struct Hopes<'m> {
    model: &'m Model<'m>,
    reached: BTreeSet<(usize, Condition)>,
}

impl<'m> Hopes<'m> {
    fn new(model: &'m Model<'m>) -> Self {
        let mut hopes = Self { model, reached: BTreeSet::new() };
        let mut open: Vec<usize> = (0..model.rules.len()).rev().collect();
        let mut has_fired = vec![false; model.rules.len()];
        while let Some(step) = open.pop() {
            let touches = &model.rules[step].touches;
            if has_fired[step] || hopes.blocker(touches).is_some() {
                continue;
            }
            has_fired[step] = true;
            for touch in touches {
                let condition = match touch.change {
                    Change::None => continue,
                    Change::Put => Condition::HasValue,
                    Change::Take => Condition::HasRoom,
                    Change::Enter(state) => Condition::State(state),
                };
                if hopes.reached.insert((touch.slot, condition)) {
                    let users = model.slots[touch.slot].users.iter();
                    open.extend(
                        users
                            .filter(|(_, user)| user.needs == Some(condition))
                            .map(|(user, _)| *user),
                    );
                }
            }
        }
        hopes
    }

    /// The first of a step's conditions that can never hold.
    fn blocker(&self, touches: &[Touch]) -> Option<(usize, Condition)> {
        touches.iter().find_map(|touch| {
            let (slot, needs) = (&self.model.slots[touch.slot], touch.needs?);
            let holds_at_first = match needs {
                Condition::HasValue if !slot.gauge.is_known() => {
                    self.model.connector.arguments.held(slot.part) != Some(0)
                }
                _ => slot.gauge.holds(needs, slot.gauge.start),
            };
            Some((touch.slot, needs)).filter(|wish| !holds_at_first && !self.reached.contains(wish))
        })
    }

    fn cause(&self, port: PartId) -> Cause {
        let Model { connector, slots, rules, .. } = self.model;
        let named = |(slot, condition): (usize, Condition)| (slots[slot].part, condition);
        let own = rules.iter().filter(|rule| rule.ports.contains(&port));
        let Some(rule) = own.min_by_key(|rule| self.blocker(&rule.touches).is_some()) else {
            return why_stepless(connector.net, End { part: port, index: 0 });
        };
        let Some(first) = self.blocker(&rule.touches) else {
            let conditions =
                rule.touches.iter().filter_map(|touch| Some(named((touch.slot, touch.needs?))));
            return Cause::NeverTogether(conditions.collect());
        };

        // Ask what would have to happen first, until the questions go round or have no answer.
        let mut chain = vec![first];
        loop {
            let (slot, condition) = chain[chain.len() - 1];
            let part = slots[slot].part;
            let Some(enabler) = slots[slot].enablers(Some(condition)).next() else {
                // A queue may be written only in steps that also read it.
                if slots[slot].users.iter().any(|(_, touch)| {
                    touch.needs == Some(Condition::HasValue) && touch.alternative == Buffer::BOTH
                }) {
                    return Cause::Waits(vec![(part, condition)]);
                }
                let cause = match condition {
                    Condition::HasValue => why_stepless(connector.net, End { part, index: 0 }),
                    Condition::HasRoom => why_stepless(connector.net, End { part, index: 1 }),
                    _ => Cause::Missing,
                };
                return Cause::Lacks(part, condition, Box::new(cause));
            };
            let next =
                self.blocker(&rules[enabler].touches).expect("or the condition could come true");
            if let Some(start) = chain.iter().position(|&wish| wish == next) {
                return Cause::Waits(chain.drain(start..).map(named).collect());
            }
            chain.push(next);
        }
    }
}

//! The steps of a connector, reduced to what they need of levels and do to them.

use super::{Certainty, Change, Gauge, Precision};
use crate::algebra::{Budget, OverBudget};
use crate::net::{Buffer, Call, Condition, Kind, PartId};
use crate::search::Choice;
use crate::verify::Connector;

/// A part in which one step can make a difference to another: it has a level, memory of its own,
/// or a preference.
pub struct Slot {
    pub part: PartId,
    pub kind: Kind,
    pub gauge: Gauge,
    /// The steps that it takes part in.
    pub users: Vec<(usize, Touch)>,
    /// Those of them that are internal.
    internal: Vec<usize>,
}

fn has_slot(kind: Kind) -> bool {
    kind.has_preference()
        || matches!(
            kind,
            Kind::Buffer(_)
                | Kind::Seq
                | Kind::Table(_)
                | Kind::Detachable
                | Kind::Function(Call::Update)
        )
}

/// What a step has to do with one slot.
#[derive(Clone, Copy, Debug)]
pub struct Touch {
    pub slot: usize,
    pub alternative: u32,
    pub needs: Option<Condition>,
    pub change: Change,
}

/// A composed step, without its data.
pub struct Rule {
    /// The ports that fire, sorted. An internal step has none.
    pub ports: Vec<PartId>,
    /// Sorted by slot.
    pub touches: Vec<Touch>,
    /// Whether more than the levels decides if it can fire.
    pub is_guarded: bool,
    /// Whether it takes an alternative that is not a part's first preference.
    pub(super) is_reluctant: bool,
    /// Whether it is just a step that reads a queue and then those that write it. It leads nowhere
    /// new, so it is never explored.
    pub(super) is_compound: bool,
    /// The steps that go before it whenever their levels hold, each with the part that prefers them. Only a
    /// model that [follows preferences](Model::follow_preferences) has any.
    pub betters: Vec<(usize, PartId)>,
}

/// Rules are numbered as the connector's steps.
pub struct Model<'a> {
    pub connector: Connector<'a>,
    pub slots: Vec<Slot>,
    pub rules: Vec<Rule>,
    /// How many [`Rule::betters`] there are in all.
    pub preferences: usize,
}

impl<'a> Model<'a> {
    pub fn new(connector: Connector<'a>, precision: Precision) -> Self {
        Self::of_parts(connector, precision, |_| true)
    }

    /// Follows only some parts. A step that depends on any other counts as guarded.
    pub fn of_parts(
        connector: Connector<'a>,
        precision: Precision,
        is_followed: impl Fn(PartId) -> bool,
    ) -> Self {
        let net = connector.net;
        let mut slots = Vec::new();
        let mut slot_of = vec![None; net.part_count()];
        for part in net.parts().filter(|&part| has_slot(net.kind(part)) && is_followed(part)) {
            let kind = net.kind(part);
            slot_of[part.index()] = Some(slots.len());
            let gauge = Gauge::new(kind, part, connector.arguments, precision);
            slots.push(Slot { part, kind, gauge, users: Vec::new(), internal: Vec::new() });
        }

        let mut rules = Vec::new();
        for (index, step) in connector.steps.iter().enumerate() {
            let is_guarded = !step.tests.is_empty();
            let mut rule = Rule {
                ports: Vec::new(),
                touches: Vec::new(),
                is_guarded,
                is_reluctant: false,
                is_compound: false,
                betters: Vec::new(),
            };
            for &Choice { part, alternative } in &step.choices {
                if let Some(slot) = slot_of[part.index()] {
                    let transition = net.transition(part, alternative);
                    let touch = Touch {
                        slot,
                        alternative,
                        needs: transition.needs,
                        change: Change::of(&transition),
                    };
                    rule.is_guarded |= transition.closed != 0 || !slots[slot].gauge.is_known();
                    rule.is_reluctant |= alternative > 0 && slots[slot].kind.has_preference();
                    rule.touches.push(touch);
                    slots[slot].users.push((index, touch));
                } else if net.kind(part).is_port() {
                    rule.ports.push(part);
                } else {
                    rule.is_guarded |= has_slot(net.kind(part));
                }
            }
            if rule.ports.is_empty() {
                rule.touches.iter().for_each(|touch| slots[touch.slot].internal.push(index));
            }
            rules.push(rule);
        }
        for (step, rule) in rules.iter_mut().enumerate() {
            let mut queues = rule.touches.iter().filter(|touch| touch.alternative == Buffer::BOTH);
            rule.is_compound = queues.any(|queue| {
                let mut readers = slots[queue.slot]
                    .users
                    .iter()
                    .filter(|(_, touch)| touch.alternative == Buffer::READ);
                matches!(slots[queue.slot].kind, Kind::Buffer(_))
                    && readers.any(|(reader, _)| begins(connector, *reader, step))
            });
        }
        Self { connector, slots, rules, preferences: 0 }
    }

    pub fn start(&self) -> Vec<u32> {
        self.slots.iter().map(|slot| slot.gauge.start).collect()
    }

    /// The first buffer whose size or contents only `new` knows.
    pub fn unknown_buffer(&self) -> Option<PartId> {
        self.slots.iter().find(|slot| !slot.gauge.is_known()).map(|slot| slot.part)
    }

    pub fn holds(&self, touch: &Touch, levels: &[u32]) -> bool {
        match touch.needs {
            Some(needs) => self.slots[touch.slot].gauge.holds(needs, levels[touch.slot]),
            None => true,
        }
    }

    /// Whether the levels let a step fire, whatever its guards may say.
    pub fn allows(&self, step: usize, levels: &[u32]) -> bool {
        let rule = &self.rules[step];
        let holds = |rule: &Rule| rule.touches.iter().all(|touch| self.holds(touch, levels));
        !rule.is_compound
            && holds(rule)
            && !rule.betters.iter().any(|&(better, _)| holds(&self.rules[better]))
    }

    pub fn enabled(&self, levels: &[u32], budget: &mut Budget) -> Result<Vec<usize>, OverBudget> {
        budget.spend(2 * (self.rules.len() + self.preferences))?;
        Ok((0..self.rules.len()).filter(|&step| self.allows(step, levels)).collect())
    }

    /// Whether an enabled step is sure to be able to fire.
    pub fn certainty(
        &self,
        step: usize,
        levels: &[u32],
        budget: &mut Budget,
    ) -> Result<Certainty, OverBudget> {
        let rule = &self.rules[step];
        let is_doubtful =
            rule.is_guarded || rule.is_reluctant && self.is_outranked(rule, levels, budget)?;
        Ok(if is_doubtful { Certainty::Guarded } else { Certainty::Sure })
    }

    /// Whether a `lossy()` or `priority()` has a step that it likes better and that is ready
    /// whenever this one is.
    fn is_outranked(
        &self,
        rule: &Rule,
        levels: &[u32],
        budget: &mut Budget,
    ) -> Result<bool, OverBudget> {
        for own in rule.touches.iter().filter(|touch| self.slots[touch.slot].kind.has_preference())
        {
            let users = &self.slots[own.slot].users;
            budget.spend(users.len())?;
            if users.iter().any(|(other, touch)| {
                touch.alternative < own.alternative
                    && self.rules[*other].ports.iter().all(|port| rule.ports.contains(port))
                    && self.rules[*other].touches.iter().all(|touch| self.holds(touch, levels))
            }) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The levels after an enabled step. There are several where a gauge has lost count.
    pub fn successors(
        &self,
        step: usize,
        levels: &[u32],
        budget: &mut Budget,
    ) -> Result<Vec<(Vec<u32>, Certainty)>, OverBudget> {
        budget.spend(2 * self.rules[step].touches.len())?;
        let mut all = vec![(levels.to_vec(), Certainty::Sure)];
        for &Touch { slot, change, .. } in &self.rules[step].touches {
            let (level, other) = self.slots[slot].gauge.after(change, levels[slot]);
            for index in 0..all.len() {
                all[index].0[slot] = level;
                if let Some(other) = other {
                    budget.spend(levels.len())?;
                    all[index].1 = Certainty::Rough;
                    let mut second = all[index].clone();
                    second.0[slot] = other;
                    all.push(second);
                }
            }
        }
        Ok(all)
    }

    /// Fires an enabled step, unless it has several successors.
    pub fn fire_exactly(&self, step: usize, levels: &mut [u32]) -> bool {
        let touches = &self.rules[step].touches;
        let after = |touch: &Touch, level| self.slots[touch.slot].gauge.after(touch.change, level);
        let is_exact = touches.iter().all(|touch| after(touch, levels[touch.slot]).1.is_none());
        if is_exact {
            touches
                .iter()
                .for_each(|touch| levels[touch.slot] = after(touch, levels[touch.slot]).0);
        }
        is_exact
    }

    /// The internal steps that share a slot with `step`.
    pub fn internal_neighbours(&self, step: usize) -> impl Iterator<Item = usize> {
        self.rules[step].touches.iter().flat_map(|touch| &self.slots[touch.slot].internal).copied()
    }
}

/// Whether `whole` does all that `first` does, perhaps writing the buffers that it reads.
fn begins(connector: Connector, first: usize, whole: usize) -> bool {
    let all = &connector.steps[whole].choices;
    connector.steps[first].choices.iter().all(|&choice| {
        let is_read = matches!(connector.net.kind(choice.part), Kind::Buffer(_))
            && choice.alternative == Buffer::READ;
        let joint = Choice { alternative: Buffer::BOTH, ..choice };
        all.binary_search(&choice).is_ok() || is_read && all.binary_search(&joint).is_ok()
    })
}

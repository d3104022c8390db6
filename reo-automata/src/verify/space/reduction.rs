//! Two ways to explore less and find the same. Both rest on which steps contend for a part.

use super::model::Slot;
use super::{Change, Model, Touch};
use crate::algebra::{Budget, OverBudget};
use crate::net::{Buffer, Condition, Kind};

impl Slot {
    /// Whether each of its steps needs one particular level.
    fn is_strict(&self) -> bool {
        matches!(self.kind, Kind::Buffer(Buffer::Fifo1) | Kind::Seq | Kind::Table(_))
    }

    /// Whether the two uses can be enabled together, and their order can then matter.
    fn contend(&self, one: &Touch, other: &Touch) -> bool {
        match self.kind {
            _ if self.is_strict() => one.needs == other.needs,
            Kind::Buffer(Buffer::Constant) | Kind::Detachable => false,
            Kind::Buffer(Buffer::Queue) => !matches!(
                (one.change, other.change),
                (Change::Take, Change::Put) | (Change::Put, Change::Take)
            ),
            _ => true,
        }
    }

    /// The steps that can make a condition come true.
    pub fn enablers(&self, condition: Option<Condition>) -> impl Iterator<Item = usize> {
        let wanted = condition.and_then(|condition| match condition {
            Condition::HasValue => Some(Change::Put),
            Condition::HasRoom => Some(Change::Take),
            Condition::State(state) => Some(Change::Enter(state)),
            Condition::Pending => None,
        });
        self.users
            .iter()
            .filter(move |(_, touch)| Some(touch.change) == wanted)
            .map(|(step, _)| *step)
    }
}

impl Model<'_> {
    /// Whether a step is internal and, once enabled, is bound to fire with the same effect whatever
    /// else happens first. Folding it into the step before it then hides nothing.
    ///
    /// That holds if every step that contends with it needs one of its strict parts at another
    /// level, since those levels stay as they are until it fires.
    pub fn is_confluent(&self, step: usize, budget: &mut Budget) -> Result<bool, OverBudget> {
        let rule = &self.rules[step];
        if rule.is_guarded || !rule.ports.is_empty() {
            return Ok(false);
        }
        let is_shut_out = |other: usize| {
            let theirs = &self.rules[other].touches;
            rule.touches.iter().filter(|own| self.slots[own.slot].is_strict()).any(|own| {
                let shared = theirs.binary_search_by_key(&own.slot, |touch| touch.slot);
                shared.is_ok_and(|at| theirs[at].needs != own.needs)
            })
        };
        for own in &rule.touches {
            let slot = &self.slots[own.slot];
            budget.spend(slot.users.len())?;
            for (other, touch) in &slot.users {
                if *other != step
                    && !self.rules[*other].is_compound
                    && slot.contend(own, touch)
                    && !is_shut_out(*other)
                {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }

    /// Some of the `enabled` steps, such that every run from here to a state without steps can be
    /// reordered to start with one of them: a stubborn set (Valmari, *Stubborn sets for reduced
    /// state space generation*). Independent buffers then add states instead of multiplying them.
    pub fn stubborn(
        &self,
        enabled: &[usize],
        levels: &[u32],
        budget: &mut Budget,
    ) -> Result<Vec<usize>, OverBudget> {
        /// Trying more seeds seldom finds a smaller set.
        const SEEDS: usize = 8;
        let mut best = enabled.to_vec();
        for &seed in enabled.iter().step_by(enabled.len().div_ceil(SEEDS).max(1)) {
            if best.len() > 1
                && let Some(smaller) = self.closure(seed, best.len(), levels, budget)?
            {
                best = smaller;
            }
        }
        Ok(best)
    }

    /// The enabled steps of a stubborn set around `seed`, if they are fewer than `limit`.
    fn closure(
        &self,
        seed: usize,
        limit: usize,
        levels: &[u32],
        budget: &mut Budget,
    ) -> Result<Option<Vec<usize>>, OverBudget> {
        let mut members = vec![false; self.rules.len()];
        let mut open = vec![seed];
        let mut enabled = Vec::new();
        while let Some(step) = open.pop() {
            if std::mem::replace(&mut members[step], true) || self.rules[step].is_compound {
                continue;
            }
            let touches = &self.rules[step].touches;
            budget.spend(4 + touches.len())?;
            let enablers = |touch: &Touch| self.slots[touch.slot].enablers(touch.needs);
            // A disabled step stays so until one of its conditions changes; any one will do.
            let unmet = touches.iter().filter(|touch| !self.holds(touch, levels));
            let mut scanned = 0;
            let cheapest = unmet.min_by_key(|touch| {
                scanned += self.slots[touch.slot].users.len();
                enablers(touch).filter(|&other| !members[other]).count()
            });
            if let Some(touch) = cheapest {
                open.extend(enablers(touch));
            } else {
                enabled.push(step);
                if enabled.len() >= limit {
                    return Ok(None);
                }
                for own in touches {
                    let slot = &self.slots[own.slot];
                    scanned += slot.users.len();
                    let rivals = slot
                        .users
                        .iter()
                        .filter(|(other, touch)| !members[*other] && slot.contend(own, touch));
                    open.extend(rivals.map(|(other, _)| *other));
                }
            }
            budget.spend(scanned)?;
        }
        enabled.sort_unstable();
        Ok(Some(enabled))
    }
}

//! Finds the steps that a `priority()` or `lossy()` is sure to pass over.
//!
//! A port may be idle at any time. So one step rules out another only if it needs no further port, and nothing
//! else that the levels do not tell.

use super::model::Rule;
use super::{Model, Touch};
use crate::algebra::{Budget, OverBudget};
use crate::compose::Test;
use crate::search::Choice;

impl Model<'_> {
    /// From now on, allows no step while one is enabled that is preferred to it.
    pub fn follow_preferences(&mut self, budget: &mut Budget) -> Result<(), OverBudget> {
        for step in 0..self.rules.len() {
            let (rule, mut betters) = (&self.rules[step], Vec::new());
            for own in rule.touches.iter().filter(|it| rule.is_reluctant && self.is_second(it)) {
                let slot = &self.slots[own.slot];
                for (other, _) in slot.users.iter().filter(|it| it.1.alternative < own.alternative)
                {
                    budget.spend(4 + self.connector.steps[*other].choices.len())?;
                    if self.rules_out(*other, step) {
                        betters.push((*other, slot.part));
                    }
                }
            }
            self.preferences += betters.len();
            self.rules[step].betters = betters;
        }
        if self.preferences > 0 {
            // A step's second half may be passed over where the whole is not.
            self.rules.iter_mut().for_each(|rule| rule.is_compound = false);
        }
        Ok(())
    }

    fn is_second(&self, touch: &Touch) -> bool {
        touch.alternative > 0 && self.slots[touch.slot].kind.has_preference()
    }

    /// Whether `better` can fire in place of `step`, given only that its levels hold.
    fn rules_out(&self, better: usize, step: usize) -> bool {
        let net = self.connector.net;
        let [(own, own_step), (other, other_step)]: [(&Rule, _); 2] =
            [step, better].map(|it| (&self.rules[it], &self.connector.steps[it]));
        let is_sure = |touch: &Touch| {
            let shared = own.touches.iter().find(|it| it.slot == touch.slot);
            // Where preferences conflict, they take turns.
            let is_no_worse = !self.is_second(touch)
                || shared.is_some_and(|it| touch.alternative <= it.alternative);
            let is_known = self.slots[touch.slot].gauge.is_known()
                || touch.needs.is_none()
                || shared.is_some_and(|it| it.needs == touch.needs);
            is_no_worse && is_known
        };
        let is_passed = |test: &Test| {
            let mut tests = own_step.tests.iter();
            tests.any(|it| {
                (it.part, it.guard, &it.commands) == (test.part, test.guard, &test.commands)
            })
        };
        // Any other party may leave.
        let stays = |&Choice { part, alternative }: &Choice| {
            let is_own =
                |seat| own_step.choices.iter().any(|it| net.seat_of(it.part) == Some(seat));
            net.transition(part, alternative).closed == 0 && net.seat_of(part).is_none_or(is_own)
        };
        other.ports.iter().all(|port| own.ports.contains(port))
            && other.touches.iter().all(is_sure)
            && other_step.tests.iter().all(is_passed)
            && other_step.choices.iter().all(stays)
    }
}

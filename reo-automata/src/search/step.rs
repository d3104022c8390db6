//! A step of the product, whole or in the making.

use crate::net::{Buffer, Call, End, Ends, Flow, Kind, Net, PartId, Source};

/// The transition that one part takes in a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Choice {
    /// The part.
    pub part: PartId,
    /// Its transition.
    pub alternative: u32,
}

impl Choice {
    /// Whether it reads and writes a buffer where two steps would do as well. `joint` is from
    /// [`Net::joint_buffers`].
    #[inline]
    pub fn is_needless(self, net: &Net, joint: &[bool]) -> bool {
        self.alternative == Buffer::BOTH
            && matches!(net.kind(self.part), Kind::Buffer(_))
            && !joint[self.part.index()]
    }

    /// Whether its part would prefer another alternative.
    #[inline]
    pub fn is_second(self, net: &Net) -> bool {
        self.alternative > 0 && net.kind(self.part).has_preference()
    }
}

/// A transition for each part that takes part. The others idle.
#[derive(Debug)]
pub struct Step {
    choices: Vec<Choice>,
    /// For each part, 1 + its place in `choices`, or 0.
    levels: Vec<u32>,
}

impl Step {
    /// The step of `net` in which no part takes part.
    pub fn new(net: &Net) -> Self {
        Self { choices: Vec::new(), levels: vec![0; net.part_count()] }
    }

    /// The parts that take part, in the order in which they joined.
    #[inline]
    pub fn choices(&self) -> &[Choice] {
        &self.choices
    }

    /// The transition that `part` takes, if any.
    #[inline]
    pub fn alternative(&self, part: PartId) -> Option<u32> {
        let place = self.level(part).checked_sub(1)?;
        Some(self.choices[place as usize].alternative)
    }

    /// Makes it the step with these choices.
    pub fn assign(&mut self, choices: &[Choice]) {
        self.truncate(0);
        choices.iter().for_each(|&choice| self.push(choice));
    }

    /// Whether it completes an operation or changes a part. Other steps never fire.
    #[inline]
    pub fn has_effect(&self, net: &Net) -> bool {
        self.choices
            .iter()
            .any(|choice| net.transition(choice.part, choice.alternative).has_effect())
    }

    /// 1 + the place of `part` among the choices, or 0.
    #[inline]
    pub fn level(&self, part: PartId) -> u32 {
        self.levels[part.index()]
    }

    #[inline]
    pub(super) fn push(&mut self, choice: Choice) {
        self.choices.push(choice);
        self.levels[choice.part.index()] = self.choices.len() as u32;
    }

    #[inline]
    pub(super) fn truncate(&mut self, len: usize) {
        while self.choices.len() > len {
            if let Some(choice) = self.choices.pop() {
                self.levels[choice.part.index()] = 0;
            }
        }
    }
}

/// What a [`Trace`] found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Traced {
    /// Every value comes from a port or a buffer.
    Grounded,
    /// Some value comes from a part that has not joined the step.
    Open,
    /// Some value causes itself.
    Circular,
}

/// Follows values upstream through a step.
#[derive(Debug, Default)]
pub(super) struct Trace {
    /// The levels of the parts that the values pass, and that could have chosen otherwise.
    pub(super) path: Vec<u32>,
    /// For each input end: `stamp` while it is being followed, `stamp + 1` after that.
    marks: Vec<u64>,
    stamp: u64,
    stack: Vec<(End, bool)>,
}

impl Trace {
    /// Follows the values at `inputs`. With `causes` it also passes signals, which need their
    /// input to fire but not its value.
    pub(super) fn follow(
        &mut self,
        net: &Net,
        step: &Step,
        inputs: impl Iterator<Item = End>,
        causes: bool,
    ) -> Traced {
        self.marks.resize(net.end_count(), 0);
        self.stamp += 2;
        self.path.clear();
        self.stack.clear();
        self.stack.extend(inputs.map(|end| (end, false)));
        let mut traced = Traced::Grounded;
        while let Some((input, is_done)) = self.stack.pop() {
            let mark = &mut self.marks[net.end_index(input)];
            if is_done {
                *mark = self.stamp + 1;
                continue;
            } else if *mark == self.stamp {
                return Traced::Circular;
            } else if *mark > self.stamp {
                continue;
            }
            *mark = self.stamp;
            self.stack.push((input, true));
            let output = net.peer(input);
            let End { part, index } = output;
            let chosen = step
                .alternative(part)
                .map(|alternative| (alternative, net.transition(part, alternative)));
            let Some((alternative, transition)) =
                chosen.filter(|(_, transition)| transition.fires(index))
            else {
                traced = Traced::Open;
                continue;
            };
            // A guard's value passes any other part because of the one before it, and in just one way.
            if causes || net.alternatives(part).len() > 1 {
                self.path.push(step.level(part));
            }
            let upstream = match (net.source(output, alternative), transition.flow) {
                (Source::Input(index), _) => Ends::one(index),
                (Source::Result(_), Flow::Call { call, args, .. })
                    if causes || call != Call::Signal =>
                {
                    args
                }
                _ => Ends::NONE,
            };
            self.stack.extend(upstream.iter().map(|index| (End { part, index }, false)));
        }
        traced
    }
}

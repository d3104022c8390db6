//! The wiring around one part, as far as its steps can reach.
//!
//! In a connector whose size only `new` knows, most such *patches* look alike whatever the size: the
//! body of a loop gives the same one each round. So the macro composes their steps in advance, and the
//! run time needs only to recognise a patch by its [`Outline`].

use std::hash::{Hash, Hasher};
use std::mem::discriminant;

use crate::digest::Digest;
use crate::net::{End, Kind, Net, PartId};
use crate::search::Choice;

/// The most steps of one part that are worth testing one by one.
pub const MOST_STEPS: usize = 8;

/// The most choices in a patch, and the most ends that it follows. A larger one is likely to grow with
/// the connector.
const LIMIT: usize = 48;

/// A digest of a patch's transitions and wires. Two patches with the same outline have the same
/// steps, if a choice is named by its place in [`Patch::choices`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Outline(pub u64);

/// Surveys patches, reusing its memory from one to the next.
#[derive(Debug, Default)]
pub struct Patch {
    choices: Vec<Choice>,
    /// The ends by which a step can draw in a part.
    entries: Vec<End>,
    /// Ends, in the order in which the outline has numbered them.
    ends: Vec<End>,
}

impl Patch {
    /// Every choice that can be in a step with the part that was surveyed last.
    pub fn choices(&self) -> &[Choice] {
        &self.choices
    }

    /// The outline of the patch around `part`, unless that is too large. `joint` is from
    /// [`Net::joint_buffers`].
    pub fn survey(&mut self, net: &Net, joint: &[bool], part: PartId) -> Option<Outline> {
        self.choices.clear();
        self.entries.clear();
        self.spread(net, joint, part, None)?;
        let mut next = 0;
        while let Some(&End { part, index }) = self.entries.get(next) {
            self.spread(net, joint, part, Some(index))?;
            next += 1;
        }
        Some(self.outline(net))
    }

    /// Adds the choices that fire a part's `entry`, and notes whom their other ends draw in. So a
    /// merge or router that is entered by one of its branches does not bring in the others.
    fn spread(
        &mut self,
        net: &Net,
        joint: &[bool],
        part: PartId,
        entry: Option<u32>,
    ) -> Option<()> {
        let alternatives = match entry {
            Some(index) => net.alternatives_at(End { part, index }),
            None => net.alternatives(part),
        };
        if alternatives.len() > LIMIT {
            return None;
        }
        for alternative in alternatives {
            let (choice, transition) =
                (Choice { part, alternative }, net.transition(part, alternative));
            if choice.is_needless(net, joint) || entry.is_some_and(|end| !transition.fires(end)) {
                continue;
            }
            if place(&mut self.choices, choice) == LIMIT {
                return None;
            }
            let ends = transition.inputs.iter().chain(transition.outputs.iter());
            for index in ends.filter(|&index| Some(index) != entry) {
                if place(&mut self.entries, net.peer(End { part, index })) == LIMIT {
                    return None;
                }
            }
        }
        Some(())
    }

    fn outline(&mut self, net: &Net) -> Outline {
        let digest = &mut Digest::default();
        self.ends.clear();
        for &Choice { part, alternative } in &self.choices {
            let (kind, transition) = (net.kind(part), net.transition(part, alternative));
            let first_choice = self.choices.iter().position(|other| other.part == part);
            (first_choice, discriminant(&kind), transition.outputs.len()).hash(digest);
            // All branches of these do the same, however many there are.
            if !matches!(kind, Kind::Node | Kind::Priority | Kind::Router) {
                (alternative, transition).hash(digest);
                for index in transition.outputs.iter() {
                    net.source(End { part, index }, alternative).hash(digest);
                }
            }
            for index in transition.inputs.iter().chain(transition.outputs.iter()) {
                let end = End { part, index };
                (place(&mut self.ends, end), place(&mut self.ends, net.peer(end))).hash(digest);
            }
        }
        Outline(digest.finish())
    }
}

/// Where an item is in a list, to which it is added if it is new.
fn place<T: PartialEq>(list: &mut Vec<T>, item: T) -> usize {
    list.iter().position(|known| *known == item).unwrap_or_else(|| {
        list.push(item);
        list.len() - 1
    })
}

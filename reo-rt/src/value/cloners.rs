//! How a connector copies its values, and which it cannot copy.
//!
//! The macro demands `Clone` where it sees a fan-out, but it cannot try every size. So wherever one might yet
//! appear, the generated code says whether the type is known to be `Clone`. A wiring that needs a copy which
//! nobody can make is refused before it runs.

use std::any::{TypeId, type_name};
use std::collections::BTreeMap;

use reo_automata::net::{End, Fault, Net, Origin, Role};
use reo_automata::shape::{Direction, SiteId};

use super::spread::spread;
use super::{Moving, Slot, Spreader};

/// Makes one clone, or one for each of many buffers.
type Cloner = (fn(&Slot, &mut Slot), Spreader);

/// A type, with its `Clone::clone` if that is known.
#[derive(Clone, Copy)]
pub struct Copier {
    id: TypeId,
    name: &'static str,
    clone: Option<Cloner>,
}

impl Copier {
    pub(crate) fn of<T: Clone + 'static>() -> Self {
        Self { clone: Some((Slot::clone_to::<T>, spread::<T>)), ..Self::lacking::<T>() }
    }

    pub(crate) fn lacking<T: 'static>() -> Self {
        Self { id: TypeId::of::<T>(), name: type_name::<T>(), clone: None }
    }
}

/// Where values of one type may be copied in a definition.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outlet {
    /// The nodes of the family with this number.
    Nodes(u32),
    /// All outputs of the part at this site.
    Outputs(u32),
    /// One of the output ports at a site.
    Output(u32, u32),
    /// An input that an automaton looks at, by its number and its name.
    Look(u32, &'static str),
}

impl Outlet {
    fn covers(self, role: Role, input: u32) -> bool {
        match role {
            Role::Named(family, _) => self == Self::Nodes(family.0),
            Role::Site(SiteId(site)) => self == Self::Outputs(site),
            Role::Beside(SiteId(site), Direction::Output, port) => {
                self == Self::Outputs(site) || self == Self::Output(site, port)
            }
            Role::Whole => matches!(self, Self::Look(own, _) if own == input),
            Role::Beside(..) => false,
        }
    }
}

/// A type that one definition cannot clone. Another may know better.
#[derive(Clone, Copy)]
struct Gap {
    copier: Copier,
    outlets: &'static [Outlet],
    advice: &'static str,
}

/// `Clone::clone` of each type that the wiring may copy.
#[derive(Clone, Default)]
pub(crate) struct Cloners {
    known: Vec<(TypeId, Cloner)>,
    /// By the sites that lead from the connector to a use of a definition. Those decide its types, and are the
    /// same in every round of a loop and in every party.
    gaps: BTreeMap<Vec<SiteId>, Vec<Gap>>,
}

impl Cloners {
    pub(super) const NONE: Self = Self { known: Vec::new(), gaps: BTreeMap::new() };

    pub(crate) fn is_empty(&self) -> bool {
        self.known.is_empty()
    }

    fn can_copy(&self, id: TypeId) -> bool {
        id == TypeId::of::<()>() || self.known.iter().any(|&(known, _)| known == id)
    }

    /// Keeps the copier's `clone`, if it has one.
    pub(crate) fn add(&mut self, Copier { id, clone, .. }: Copier) {
        if !self.can_copy(id) {
            self.known.extend(clone.map(|clone| (id, clone)));
        }
    }

    /// The same, for the values that may fan out at these outlets of the definition that `path` leads to.
    pub(crate) fn add_at(
        &mut self,
        copier: Copier,
        (path, outlets): (&[SiteId], &'static [Outlet]),
        advice: &'static str,
    ) {
        self.add(copier);
        let is_noted = |gaps: &Vec<Gap>| gaps.iter().any(|gap| gap.outlets == outlets);
        if !self.can_copy(copier.id) && !self.gaps.get(path).is_some_and(is_noted) {
            self.gaps.entry(path.to_vec()).or_default().push(Gap { copier, outlets, advice });
        }
    }

    pub(crate) fn merge(&mut self, other: &Self) {
        self.known.extend(&other.known);
        self.known.sort_by_key(|&(id, _)| id);
        self.known.dedup_by_key(|&mut (id, _)| id);
        self.gaps.extend(other.gaps.clone());
    }

    /// Fails at the first place in `net` that needs a copy which cannot be made. Finding the `copying` places takes
    /// time, so they are asked for only if there may be one.
    pub(crate) fn check<Places: AsRef<[End]>>(
        &self,
        net: &Net,
        copying: impl FnOnce() -> Places,
    ) -> Result<(), Fault> {
        let is_open = |gap: &&Gap| !self.can_copy(gap.copier.id);
        if !self.gaps.values().flatten().any(|gap| is_open(&gap)) {
            return Ok(());
        }
        let mut path = Vec::new();
        for &End { part, index } in copying().as_ref() {
            let Origin { instance, role } = net.origin(part);
            let user = |id| net.instance(id).user;
            path.clear();
            path.extend(std::iter::successors(user(instance), |it| user(it.0)).map(|it| it.1));
            path.reverse();
            let mut gaps = self.gaps.get(&path).into_iter().flatten().filter(is_open);
            let outlet = |gap: &Gap| gap.outlets.iter().find(|it| it.covers(role, index));
            if let Some((outlet, Gap { copier, advice, .. })) =
                gaps.find_map(|gap| Some((outlet(gap)?, gap)))
            {
                let place = match outlet {
                    Outlet::Look(_, input) => format!("it looks at in `{input}`"),
                    _ => format!("leave `{}`", net.name(part)),
                };
                let message = format!(
                    "the values that {place} must be copied, but their type, `{}`, is not known to be `Clone`; {advice}",
                    copier.name
                );
                return Err(Fault {
                    instance,
                    mark: role.mark(&net.instance(instance).shape),
                    message,
                });
            }
        }
        Ok(())
    }

    #[inline]
    fn find(&self, original: &Slot) -> Option<Cloner> {
        self.known.iter().find(|&&(id, _)| original.held_type() == Some(id)).map(|it| it.1)
    }

    #[inline]
    pub(super) fn spreader(&self, original: &Slot) -> Option<Spreader> {
        self.find(original).map(|(_, spreader)| spreader)
    }

    #[inline]
    pub(crate) fn copy(&self, original: &mut Slot, copy: &mut Slot) {
        match self.find(original) {
            Some((clone, _)) => clone(original, copy),
            None if original.is::<()>() => copy.put(Moving::new(())),
            None => {
                unreachable!("`check` refuses a wiring that copies a `{}`", original.type_name())
            }
        }
    }
}

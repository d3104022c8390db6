//! The definitions of one `reo!`, as each stage hands them to the next.
//!
//! A stage changes nothing that an earlier one found. It wraps each definition in a type of its
//! own, which adds its findings and dereferences to the last stage's type. A library dereferences
//! to the last stage's in the same way. So `&Library<Typed>` in a signature says just what is known
//! there, and any later library will do for it.

use std::collections::BTreeSet;
use std::ops::{Deref, Index};
use std::rc::Rc;

/// Names a definition, in the libraries of all stages.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct DefId(usize);

impl DefId {
    pub fn new(index: usize) -> Self {
        Self(index)
    }

    pub fn index(self) -> usize {
        self.0
    }
}

/// A definition as one stage leaves it.
pub trait Stage {
    /// What that stage's library is built on.
    type Earlier;
}

impl<D: Deref<Target: Stage + Sized>> Stage for D {
    type Earlier = Library<D::Target>;
}

/// The definitions of one `reo!`, and all that they use.
pub struct Library<D: Stage> {
    earlier: D::Earlier,
    definitions: Vec<Rc<D>>,
    broken: BTreeSet<DefId>,
}

impl<D: Stage> Library<D> {
    /// `broken` are those of the `definitions` that are not [sound](Self::is_sound).
    pub fn new(earlier: D::Earlier, definitions: Vec<D>, broken: BTreeSet<DefId>) -> Self {
        Self { earlier, definitions: definitions.into_iter().map(Rc::new).collect(), broken }
    }

    /// The next stage's library. `broken` are the definitions in which that stage found an error.
    pub fn advance<Next: Stage<Earlier = Self>>(
        self,
        definitions: Vec<Next>,
        mut broken: BTreeSet<DefId>,
    ) -> Library<Next> {
        broken.extend(&self.broken);
        Library::new(self, definitions, broken)
    }

    /// A definition, for the next stage to wrap.
    pub fn share(&self, id: DefId) -> Rc<D> {
        Rc::clone(&self.definitions[id.0])
    }

    pub fn ids(&self) -> impl Iterator<Item = DefId> + use<D> {
        (0..self.definitions.len()).map(DefId)
    }

    /// Whether a definition has been free of errors so far. From `typing` on, this also means that
    /// it has a shape, and that all that it uses are sound.
    pub fn is_sound(&self, id: DefId) -> bool {
        !self.broken.contains(&id)
    }
}

impl<D: Stage> Index<DefId> for Library<D> {
    type Output = D;

    fn index(&self, id: DefId) -> &D {
        &self.definitions[id.0]
    }
}

impl<D: Stage> Deref for Library<D> {
    type Target = D::Earlier;

    fn deref(&self) -> &D::Earlier {
        &self.earlier
    }
}

//! Works out what `new` must demand of a definition's generics, and the order of its closures.

mod captures;
mod inference;
mod probes;
mod terms;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Deref;
use std::rc::Rc;

use proc_macro2::TokenStream;
use quote::ToTokens;
use reo_automata::shape::SiteId;
use syn::Type;

pub use captures::Captures;
use inference::Inference;
pub use probes::{Outlet, Probe, Subject};

use crate::flatten::Flattened;
use crate::import::Target;
use crate::library::{DefId, Library};
use crate::tokens::{Usage, spelling, usage};

/// A definition whose `new` could be written. One that is not sound demands nothing.
pub struct Bounded {
    flattened: Rc<Flattened>,
    pub captures: Captures,
    /// What `new` demands beyond what the user wrote.
    pub bounds: Vec<Bound>,
    /// The types that it clones if it can, and if the sizes call for it.
    pub probes: Vec<Probe>,
    /// The sites, in an order in which each closure's argument types are known before it.
    pub order: Vec<SiteId>,
}

impl Deref for Bounded {
    type Target = Flattened;

    fn deref(&self) -> &Flattened {
        &self.flattened
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trait {
    Clone,
    /// `Send + 'static`
    Send,
    Sync,
}

/// `ty: trait`, which the macro adds.
pub struct Bound {
    pub ty: Type,
    pub demands: Trait,
    /// The tokens that need it.
    pub cause: TokenStream,
}

/// What a definition is so far known to demand. It grows with the demands of those that it uses.
#[derive(Default)]
struct Demands {
    captures: Captures,
    bounds: Vec<Bound>,
    /// The types that it may have to copy and that depend on its generics, by their text. A user may know them to be
    /// `Clone`. `None` stands for those that cannot be written.
    wishes: BTreeMap<String, Option<Type>>,
}

/// A recursive definition can ask for ever larger types; rustc reports what is then still missing.
const MAX_RECURSION: usize = 3;

/// With several recursive uses those types multiply, so it takes in no more once it has this many.
const MAX_RECURSIVE_TYPES: usize = 64;

pub fn infer(library: Library<Flattened>) -> Library<Bounded> {
    let start = |id| match library.is_sound(id) {
        true => (
            Some(Inference::new(&library, &library[id])),
            Demands { captures: Captures::new(&library[id]), ..Demands::default() },
        ),
        false => (None, Demands::default()),
    };
    let (mut inferences, mut demands): (Vec<_>, Vec<_>) = library.ids().map(start).unzip();
    let outlets = |id| library.is_sound(id).then(|| probes::outlets(&library[id]));
    let outlets: Vec<_> = library.ids().map(outlets).map(Option::unwrap_or_default).collect();
    for (id, inference) in library.ids().zip(&inferences) {
        let Some(inference) = inference else { continue };
        let types = outlets[id.index()].iter().map(|&(witness, _)| inference.written(witness));
        wish(&library[id], types, &mut demands[id.index()]);
    }
    for _ in 0..inferences.iter().flatten().count() + MAX_RECURSION {
        let mut has_changed = false;
        for (id, inference) in library.ids().zip(&mut inferences) {
            if let Some(inference) = inference {
                has_changed |= widen(&library, id, inference, &mut demands);
            }
        }
        if !has_changed {
            break;
        }
    }
    let probes =
        library.ids().zip(&mut inferences).zip(outlets).map(|((id, inference), outlets)| {
            let inference = inference.as_mut().filter(|_| library[id].is_local())?;
            Some(probes::probes(&library, id, (outlets, &demands), inference))
        });
    let probes: Vec<_> = probes.map(Option::unwrap_or_default).collect();
    let all = library.ids().zip(inferences).zip(demands).zip(probes);
    let definitions = all.map(|(((id, inference), Demands { captures, bounds, .. }), probes)| {
        let order = inference.map(|mut it| it.order(&library[id])).unwrap_or_default();
        Bounded { flattened: library.share(id), captures, bounds, probes, order }
    });
    let definitions = definitions.collect();
    library.advance(definitions, BTreeSet::new())
}

/// Adds to the demands of one definition, and tells whether there was anything to add.
fn widen(
    library: &Library<Flattened>,
    id: DefId,
    inference: &mut Inference,
    all: &mut [Demands],
) -> bool {
    let mut has_changed = false;
    for param in passed_on_as_clone(library, id, all) {
        has_changed |= !std::mem::replace(&mut all[id.index()].captures.needs_clone[param], true);
    }
    let Demands { bounds, wishes, .. } = &all[id.index()];
    let has_room = |types| types < MAX_RECURSIVE_TYPES || !is_recursive(library, id);
    let bounds = has_room(bounds.len()).then(|| inference.bounds(library, id, all));
    let wishes = has_room(wishes.len()).then(|| inference.wishes_of_parts(library, id, all));
    for bound in bounds.into_iter().flatten() {
        let known = &mut all[id.index()].bounds;
        let text = |bound: &Bound| (bound.demands, bound.ty.to_token_stream().to_string());
        if library[id].generics.is_mentioned_in(&bound.ty)
            && known.iter().all(|known| text(known) != text(&bound))
        {
            known.push(bound);
            has_changed = true;
        }
    }
    wish(&library[id], wishes.into_iter().flatten(), &mut all[id.index()]) || has_changed
}

fn is_recursive(library: &Library<Flattened>, id: DefId) -> bool {
    let (mut work, mut reached) = (vec![id], BTreeSet::new());
    while let Some(user) = work.pop() {
        work.extend(library[user].uses().filter(|&used| reached.insert(used)));
    }
    reached.contains(&id)
}

/// Adds to its wishes, and tells whether any was new.
fn wish(
    definition: &Flattened,
    types: impl IntoIterator<Item = Option<Type>>,
    demands: &mut Demands,
) -> bool {
    let (generics, known) = (&definition.generics, demands.wishes.len());
    let is_generic = |ty: &Option<Type>| ty.as_ref().is_none_or(|ty| generics.is_mentioned_in(ty));
    demands.wishes.extend(types.into_iter().filter(is_generic).map(|ty| (spelling(&ty), ty)));
    demands.wishes.len() > known
}

/// The parameters that are handed to a definition which clones them.
fn passed_on_as_clone(library: &Library<Flattened>, id: DefId, all: &[Demands]) -> Vec<usize> {
    let mut params = Vec::new();
    for site in &library[id].tables.sites {
        let Target::Definition(used) = site.target else { continue };
        let cloned = site
            .part
            .args
            .iter()
            .zip(&all[used.index()].captures.needs_clone)
            .filter(|(_, needs_clone)| **needs_clone);
        for (arg, _) in cloned {
            let own = library[id].syntax.all_params().enumerate();
            let own = own.filter(|(_, (_, block))| block.is_none() || *block == site.party);
            params.extend(
                own.filter(|(_, (param, _))| usage(arg, &param.name) == Usage::Moved)
                    .map(|(at, _)| at),
            );
        }
    }
    params
}

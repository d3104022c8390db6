//! Fetches the definitions that a `use` names, and puts them in one library with the local ones.
//!
//! A macro cannot look a name up, but it can call another macro. So each definition also declares a
//! macro of its own name, which calls `reo!` back with the definition's source. That source is read
//! for its wiring only. Its user code stays in the hidden function where it was written, so it can
//! use what is private there.

mod names;
mod stock;

use std::collections::BTreeSet;

use proc_macro2::{Ident, TokenStream};
use quote::quote;
use syn::Path;

pub use names::Target;
use names::{ScopeId, Scopes};

use crate::errors::Errors;
use crate::library::{DefId, Library, Stage};
use crate::syntax::{self, Unit, cfg_answer};

/// A definition that has its place in a library.
pub struct Named {
    pub syntax: syntax::Definition,
    pub home: Home,
    pub scope: ScopeId,
}

impl Stage for Named {
    type Earlier = Scopes;
}

/// Where a definition was written.
pub enum Home {
    Local,
    /// Elsewhere, and a `use` of the unit that imports it names it.
    Imported(Import),
    /// Elsewhere, and only its neighbours there use it.
    Foreign,
}

pub struct Import {
    pub path: Path,
    /// What the importing unit calls it.
    pub name: Ident,
    /// The unit that it came in.
    pub tokens: TokenStream,
}

impl Named {
    pub fn is_local(&self) -> bool {
        matches!(self.home, Home::Local)
    }

    /// How local code names its struct.
    pub fn path(&self) -> Path {
        match &self.home {
            Home::Imported(import) => import.path.clone(),
            Home::Local | Home::Foreign => self.syntax.name.clone().into(),
        }
    }
}

/// Asks rustc about the next `#[cfg]` or `use` that has not been answered, if there is one. Either
/// way, rustc calls `reo!` again with the answer in front of the unit.
pub fn request_next(unit: &Unit) -> Option<TokenStream> {
    let (runtime, tokens) = (unit.runtime(), &unit.tokens);
    if let Some(predicate) = &unit.open_cfg {
        let [yes, no] = [true, false].map(|holds| cfg_answer(predicate, holds));
        return Some(quote! {
            #[cfg(#predicate)] #runtime::reo! { #yes #tokens }
            #[cfg(not(#predicate))] #runtime::reo! { #no #tokens }
        });
    }
    let path = &unit.uses.get(unit.imports.len())?.path;
    Some(quote! { #path! { [#runtime::reo] #tokens } })
}

/// Gathers the definitions of a unit that has no [request](request_next) left.
pub fn gather(unit: Unit, errors: &mut Errors) -> Library<Named> {
    let mut gathered = Gathered::default();
    gathered.add(unit, true, errors);
    let Gathered { scopes, definitions } = gathered;
    let broken = definitions.iter().enumerate().filter(|(_, it)| !it.syntax.is_whole);
    let broken = broken.map(|(at, _)| DefId::new(at)).collect();
    Library::new(scopes, definitions, broken)
}

#[derive(Default)]
struct Gathered {
    scopes: Scopes,
    definitions: Vec<Named>,
}

impl Gathered {
    /// Adds a unit, and gives its first definition.
    fn add(&mut self, unit: Unit, is_local: bool, errors: &mut Errors) -> Option<DefId> {
        let scope = self.scopes.open();
        for (import, used) in unit.imports.into_iter().zip(unit.uses) {
            let tokens = import.tokens.clone();
            if let Some(id) = self.add(import, false, &mut Errors::default())
                && self.scopes.declare(scope, &used.name, id, errors)
            {
                self.definitions[id.index()].home =
                    Home::Imported(Import { path: used.path, name: used.name, tokens });
            }
        }
        let first = self.definitions.len();
        for syntax in unit.definitions {
            let id = DefId::new(self.definitions.len());
            if self.scopes.declare(scope, &syntax.name, id, errors) {
                let home = if is_local { Home::Local } else { Home::Foreign };
                self.definitions.push(Named { syntax, home, scope });
            }
        }
        (first < self.definitions.len()).then_some(DefId::new(first))
    }
}

impl Library<Named> {
    /// The definitions that this `reo!` must emit, in the order written.
    pub fn local(&self) -> impl Iterator<Item = DefId> {
        self.ids().filter(|&id| self[id].is_local())
    }

    /// Takes a step for every definition. Gives the results, and the definitions for which it
    /// reported an error. Those of an imported one are not shown, as its own `reo!` shows them.
    pub fn each<T>(
        &self,
        errors: &mut Errors,
        mut step: impl FnMut(DefId, &mut Errors) -> T,
    ) -> (Vec<T>, BTreeSet<DefId>) {
        let (mut results, mut broken) = (Vec::new(), BTreeSet::new());
        for id in self.ids() {
            let mut ignored = Errors::default();
            let errors = if self[id].is_local() { &mut *errors } else { &mut ignored };
            let earlier = errors.count();
            results.push(step(id, errors));
            broken.extend((errors.count() > earlier).then_some(id));
        }
        (results, broken)
    }
}

//! Which definition or primitive a name stands for.

use std::collections::BTreeMap;

use proc_macro2::Ident;

use super::{Named, stock};
use crate::errors::{Errors, nearest};
use crate::library::{DefId, Library};
use crate::primitives::{PRIMITIVES, Primitive};
use crate::tokens::name;

/// Names the `reo!` in which a definition was written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct ScopeId(usize);

/// The definitions that are visible in each `reo!`.
#[derive(Default)]
pub struct Scopes {
    names: Vec<BTreeMap<String, DefId>>,
}

/// What a part's name stands for.
#[derive(Clone, Copy, Debug)]
pub enum Target {
    Primitive(&'static Primitive),
    Definition(DefId),
}

impl Scopes {
    pub(super) fn open(&mut self) -> ScopeId {
        self.names.push(BTreeMap::new());
        ScopeId(self.names.len() - 1)
    }

    /// Tells whether the name is new.
    pub(super) fn declare(
        &mut self,
        scope: ScopeId,
        ident: &Ident,
        id: DefId,
        errors: &mut Errors,
    ) -> bool {
        let is_new = *self.names[scope.0].entry(name(ident)).or_insert(id) == id;
        if !is_new {
            errors.at(ident, format!("the name `{}` is defined more than once", name(ident)));
        }
        is_new
    }
}

impl Library<Named> {
    fn scope(&self, user: DefId) -> &BTreeMap<String, DefId> {
        &self.names[self[user].scope.0]
    }

    /// The definition that `ident` names within `user`.
    pub fn lookup(&self, user: DefId, ident: &Ident) -> Option<DefId> {
        self.scope(user).get(&name(ident)).copied()
    }

    /// The names of the definitions that are visible within `user`.
    pub fn visible(&self, user: DefId) -> impl Iterator<Item = &str> {
        self.scope(user).keys().map(String::as_str)
    }

    /// The part that `ident` names within `user`. A definition shadows a primitive.
    pub fn find(&self, user: DefId, ident: &Ident) -> Option<Target> {
        let wanted = name(ident);
        let primitive = || PRIMITIVES.iter().find(|primitive| primitive.name == wanted);
        self.lookup(user, ident)
            .map(Target::Definition)
            .or_else(|| primitive().map(Target::Primitive))
    }

    /// The same, with an error if there is none.
    pub fn target(&self, user: DefId, ident: &Ident, errors: &mut Errors) -> Option<Target> {
        let (target, wanted) = (self.find(user, ident), name(ident));
        if target.is_none() {
            let all = self.visible(user).chain(PRIMITIVES.iter().map(|primitive| primitive.name));
            let near = nearest(&wanted, all.take_while(|_| !errors.is_full()));
            let guess = || match near {
                Some(near) => format!("did you mean `{near}`?"),
                None if wanted.starts_with(char::is_lowercase) => {
                    format!("to apply a function, write `map({wanted})`")
                }
                None => {
                    format!("one from another `reo!` needs `use path::to::{wanted};` in this one")
                }
            };
            let help = stock::hint(&wanted, self.visible(user)).unwrap_or_else(guess);
            errors.at(ident, format!("cannot find a part named `{wanted}`; {help}"));
        }
        target
    }
}

//! Finds what each name stands for, and turns definitions into shapes and types.
//!
//! Imported definitions go through the same steps as local ones, but report no errors.

mod alias;
mod arrows;
mod bounds;
mod captures;
mod circuit;
mod dangling;
mod generics;
mod recursion;
mod sizes;
mod stock;
mod terms;

use std::collections::BTreeMap;
use std::ops::{Index, IndexMut};
use std::sync::Arc;

use proc_macro2::{Ident, TokenStream};
use quote::ToTokens;
use reo_automata::shape::{self, Mark, Shape};
use syn::{Path, Type};

pub use arrows::{Types, Witness, WitnessId};
pub use bounds::{Bound, Trait, infer_bounds};
pub use captures::Captures;
pub use generics::Split;
pub use sizes::{Leaf, LeafKind};

use crate::errors::{Errors, nearest};
use crate::machine::{self, Machine};
use crate::primitives::{PRIMITIVES, Primitive};
use crate::syntax::{self, Body, Port, Unit};
use crate::tokens::name;

/// Names a definition of a [`Library`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct DefId(usize);

impl DefId {
    pub fn index(self) -> usize {
        self.0
    }
}

/// The definitions of one `reo!`, and all that they use.
#[derive(Default)]
pub struct Library {
    definitions: Vec<Definition>,
    /// The names that are visible in each unit.
    scopes: Vec<BTreeMap<String, DefId>>,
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

pub struct Definition {
    pub syntax: syntax::Definition,
    pub home: Home,
    scope: usize,
    /// Its ports. An alias has those of its target.
    pub ports: Vec<Port>,
    /// Whether its ports are known at all: they are not for a broken alias, or without a body.
    pub has_ports: bool,
    /// Whether it has no syntax error.
    is_parsed: bool,
    pub generics: Split,
    /// `None` if it, or something that it uses, has an error.
    pub shape: Option<Arc<Shape>>,
    pub tables: Tables,
    pub machine: Option<Machine>,
    pub types: Types,
    pub captures: Captures,
    /// The types that its wiring clones, each with the tokens that are to blame.
    pub copies: BTreeMap<WitnessId, TokenStream>,
    /// What `new` demands beyond what the user wrote.
    pub bounds: Vec<Bound>,
}

/// What the ids in a shape stand for.
#[derive(Default)]
pub struct Tables {
    marks: Vec<TokenStream>,
    pub leaves: Vec<Leaf>,
    pub sites: Vec<Site>,
    /// The declared type of each family.
    pub family_types: Vec<Option<Type>>,
    /// The length of each port that is an array. An alias has none of its own.
    pub port_lens: Vec<Option<shape::Expr>>,
    /// The literals in its sizes, indices and conditions.
    pub numbers: Vec<usize>,
    /// The conditions that depend on a leaf.
    pub open_conditions: Vec<Mark>,
}

impl Tables {
    fn mark(&mut self, tokens: impl ToTokens) -> Mark {
        self.marks.push(tokens.into_token_stream());
        Mark(self.marks.len() as u32 - 1)
    }

    /// The tokens that a mark stands for.
    pub fn tokens(&self, mark: Mark) -> &TokenStream {
        &self.marks[mark.0 as usize]
    }

    pub fn site(&self, site: shape::SiteId) -> &Site {
        &self.sites[site.0 as usize]
    }
}

/// A place where a part is used.
pub struct Site {
    pub part: syntax::Part,
    pub target: Target,
    /// The variables of the enclosing loops, outermost first.
    pub loops: Vec<Ident>,
    /// Each argument as arithmetic, in case the macro can evaluate it.
    pub values: Vec<shape::Expr>,
}

#[derive(Clone, Copy, Debug)]
pub enum Target {
    Primitive(&'static Primitive),
    Definition(DefId),
}

impl Definition {
    pub fn is_local(&self) -> bool {
        matches!(self.home, Home::Local)
    }

    /// The definitions that it uses directly.
    pub fn uses(&self) -> impl Iterator<Item = DefId> {
        let parts = self.tables.sites.iter().filter_map(|site| match site.target {
            Target::Definition(id) => Some(id),
            Target::Primitive(_) => None,
        });
        parts.chain(self.machine.iter().flat_map(|machine| machine.uses.iter().copied()))
    }

    /// How local code names its struct.
    pub fn path(&self) -> Path {
        match &self.home {
            Home::Imported(import) => import.path.clone(),
            Home::Local | Home::Foreign => self.syntax.name.clone().into(),
        }
    }
}

impl Index<DefId> for Library {
    type Output = Definition;

    fn index(&self, id: DefId) -> &Definition {
        &self.definitions[id.0]
    }
}

impl IndexMut<DefId> for Library {
    fn index_mut(&mut self, id: DefId) -> &mut Definition {
        &mut self.definitions[id.0]
    }
}

impl Library {
    pub fn ids(&self) -> impl Iterator<Item = DefId> + use<> {
        (0..self.definitions.len()).map(DefId)
    }

    /// The definitions that this `reo!` must emit, in the order written.
    pub fn local(&self) -> impl Iterator<Item = DefId> {
        self.ids().filter(|&id| self[id].is_local())
    }

    /// The definition that `ident` names within `user`.
    pub fn lookup(&self, user: DefId, ident: &Ident) -> Option<DefId> {
        self.scopes[self[user].scope].get(&name(ident)).copied()
    }

    /// The names of the definitions that are visible within `user`.
    pub fn visible(&self, user: DefId) -> impl Iterator<Item = &str> {
        self.scopes[self[user].scope].keys().map(String::as_str)
    }

    /// The part that `ident` names within `user`. A definition shadows a primitive.
    fn find(&self, user: DefId, ident: &Ident) -> Option<Target> {
        let wanted = name(ident);
        let primitive = || PRIMITIVES.iter().find(|primitive| primitive.name == wanted);
        self.lookup(user, ident)
            .map(Target::Definition)
            .or_else(|| primitive().map(Target::Primitive))
    }

    /// The same, with an error if there is none.
    fn target(&self, user: DefId, ident: &Ident, errors: &mut Errors) -> Option<Target> {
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

    /// Adds a unit, and gives its first definition.
    fn add(&mut self, unit: Unit, is_local: bool, errors: &mut Errors) -> Option<DefId> {
        let scope = self.scopes.len();
        self.scopes.push(BTreeMap::new());
        for (import, used) in unit.imports.into_iter().zip(unit.uses) {
            let tokens = import.tokens.clone();
            if let Some(id) = self.add(import, false, &mut Errors::default())
                && self.declare(scope, &used.name, id, errors)
            {
                self[id].home = Home::Imported(Import { path: used.path, name: used.name, tokens });
            }
        }
        let first = DefId(self.definitions.len());
        for syntax in unit.definitions {
            if self.declare(scope, &syntax.name, DefId(self.definitions.len()), errors) {
                self.definitions.push(Definition {
                    home: if is_local { Home::Local } else { Home::Foreign },
                    scope,
                    ports: syntax.ports.clone(),
                    has_ports: true,
                    is_parsed: syntax.is_whole,
                    generics: Split::default(),
                    shape: None,
                    tables: Tables::default(),
                    machine: None,
                    types: Types::default(),
                    captures: Captures::default(),
                    copies: BTreeMap::new(),
                    bounds: Vec::new(),
                    syntax,
                });
            }
        }
        (first.0 < self.definitions.len()).then_some(first)
    }

    fn declare(&mut self, scope: usize, ident: &Ident, id: DefId, errors: &mut Errors) -> bool {
        let is_new = *self.scopes[scope].entry(name(ident)).or_insert(id) == id;
        if !is_new {
            errors.at(ident, format!("the name `{}` is defined more than once", name(ident)));
        }
        is_new
    }

    /// Runs a stage on every definition. One for which it reports an error loses its shape.
    fn stage(&mut self, errors: &mut Errors, mut stage: impl FnMut(&mut Self, DefId, &mut Errors)) {
        for id in self.ids() {
            let mut ignored = Errors::default();
            let errors = if self[id].is_local() { &mut *errors } else { &mut ignored };
            let earlier = errors.count();
            stage(self, id, errors);
            if errors.count() > earlier {
                self[id].syntax.is_whole = false;
            }
        }
    }

    /// Takes the shape from every definition that has an error, or uses one that has.
    pub fn spread_errors(&mut self) {
        let mut users = vec![Vec::new(); self.definitions.len()];
        for id in self.ids() {
            self[id].uses().for_each(|used| users[used.0].push(id));
        }
        let is_broken = |id: &DefId| self[*id].shape.is_none() || !self[*id].syntax.is_whole;
        let mut broken: Vec<DefId> = self.ids().filter(is_broken).collect();
        while let Some(id) = broken.pop() {
            self[id].shape = None;
            broken.append(&mut users[id.0]);
        }
    }
}

pub fn resolve(unit: Unit, errors: &mut Errors) -> Library {
    let mut library = Library::default();
    library.add(unit, true, errors);
    library.stage(errors, alias::inherit_ports);
    library.stage(errors, |library, id, _| {
        let Definition { syntax, ports, generics, .. } = &mut library[id];
        *generics = Split::new(&syntax.generics, ports, &syntax.params);
    });
    library.stage(errors, |library, id, errors| {
        if let Body::Machine(statements) = &library[id].syntax.body {
            library[id].machine = machine::lower(library, id, statements, errors);
        }
        let (shape, tables) = circuit::shape(library, id, errors);
        (library[id].shape, library[id].tables) = (shape.map(Arc::new), tables);
    });
    library.stage(errors, recursion::refuse_endless);
    library.stage(errors, |library, id, errors| {
        // Arrows are matched even beside other mistakes, unless those make some port a guess.
        let is_sure = |id: DefId| library[id].is_parsed && library[id].has_ports;
        if library[id].shape.is_some() && library[id].uses().chain([id]).all(is_sure) {
            library[id].types = arrows::connect(library, id, errors);
            library[id].captures = Captures::new(&library[id]);
        } else {
            library[id].shape = None;
        }
    });
    library.spread_errors();
    library
}

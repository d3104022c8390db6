//! Decides when two pieces of the user's code count as one function.
//!
//! They do if they are written alike and their names stand for the same things. A parameter stands
//! for its argument, and the parameters of the connectors that are compared match by name.

use std::hash::{BuildHasher, BuildHasherDefault, Hash};

use proc_macro2::Ident;
use reo_automata::Digest;
use reo_automata::net::{InstanceId, PartId};
use reo_automata::shape::Arity;
use reo_automata::verify::Code;
use syn::Expr;
use syn::visit::{self, Visit};

use crate::flatten::{Flat, Flattened, elements};
use crate::import::Target;
use crate::library::Library;
use crate::primitives::{Argument, Typing};
use crate::resolve::{Resolved, Site};
use crate::tokens::{as_ident, mentions, name, peel, spelling};

/// Longer code is cut short in messages.
const MAX_TEXT: usize = 40;

pub(super) struct Coder<'a> {
    pub library: &'a Library<Flattened>,
    pub flat: &'a Flat,
}

/// Where an expression is evaluated.
#[derive(Clone, Copy)]
struct Place<'a> {
    instance: InstanceId,
    loops: &'a [Ident],
    rounds: &'a [usize],
}

impl<'a> Coder<'a> {
    /// The function or test of a part.
    pub fn function(&self, part: PartId) -> Code {
        let Some((site, place)) = self.site(part) else {
            let instance = self.flat.net.origin(part).instance;
            let automaton = &self.definition(instance).syntax;
            let arguments: Vec<Code> =
                (0..automaton.params.len()).map(|at| self.parameter(instance, at)).collect();
            return opaque(name(&automaton.name), (spelling(&automaton.tokens), arguments));
        };
        match (argument(site, &[Argument::Function]), site.target) {
            (Some((_, function)), _) => self.expression(function, place),
            (None, Target::Primitive(primitive)) if primitive.typing == Typing::Tuple => {
                if primitive.shape.inputs == Arity::Many {
                    Code::Zip
                } else {
                    Code::Unzip
                }
            }
            (None, _) => opaque(name(&site.part.name), "primitive"),
        }
    }

    /// One of the values that a part starts with.
    pub fn value(&self, part: PartId, nth: usize) -> Code {
        let given = self.site(part).and_then(|(site, place)| {
            Some((argument(site, &[Argument::Value, Argument::Values, Argument::State])?, place))
        });
        match given {
            Some(((Argument::Values, values), place)) => match element(values, nth) {
                Some(value) => self.expression(&value, place),
                None => {
                    opaque(format!("({})[{nth}]", spelling(values)), self.expression(values, place))
                }
            },
            Some(((_, value), place)) => self.expression(value, place),
            None => opaque("_".into(), part),
        }
    }

    fn definition(&self, instance: InstanceId) -> &'a Resolved {
        &self.library[self.flat.definitions[instance.0 as usize]]
    }

    fn site(&self, part: PartId) -> Option<(&'a Site, Place<'a>)> {
        let site = self.flat.site(self.library, part)?;
        let rounds = &self.flat.arguments.get(part.index())?.rounds;
        Some((
            site,
            Place { instance: self.flat.net.origin(part).instance, loops: &site.loops, rounds },
        ))
    }

    /// What a parameter stands for in one use of its definition.
    fn parameter(&self, instance: InstanceId, at: usize) -> Code {
        let given = self.flat.net.instance(instance).user.and_then(|(user, site)| {
            let site = self.definition(user).tables.site(site);
            let rounds = &self.flat.uses[instance.0 as usize].rounds;
            Some(self.expression(
                site.part.args.get(at)?,
                Place { instance: user, loops: &site.loops, rounds },
            ))
        });
        given.unwrap_or_else(|| {
            opaque(name(&self.definition(instance).syntax.params[at].name), "parameter")
        })
    }

    fn expression(&self, expr: &Expr, place: Place) -> Code {
        let expr = peel(expr);
        if matches!(expr, Expr::Tuple(tuple) if tuple.elems.is_empty()) {
            return Code::Zip;
        }
        let definition = self.definition(place.instance);
        let loops = place
            .loops
            .iter()
            .zip(place.rounds)
            .rev()
            .filter(|(variable, _)| mentions(expr, variable));
        let params = definition
            .syntax
            .params
            .iter()
            .enumerate()
            .filter(|(_, param)| mentions(expr, &param.name));
        let mut bindings: Vec<(&Ident, Code)> = loops
            .map(|(variable, round)| (variable, closed(round.to_string(), &[], None)))
            .chain(params.map(|(at, param)| (&param.name, self.parameter(place.instance, at))))
            .collect();
        if as_ident(expr).is_some() && !bindings.is_empty() {
            return bindings.swap_remove(0).1;
        }
        // In another module, a name may be another item's.
        let is_foreign = !definition.is_local() && names_items(expr, definition, place);
        closed(spelling(expr), &bindings, is_foreign.then_some(definition))
    }
}

/// Code together with what its variables stand for and, if that matters, where it is written.
fn closed(mut text: String, bindings: &[(&Ident, Code)], home: Option<&Resolved>) -> Code {
    let values: Vec<&Code> = bindings.iter().map(|(_, value)| value).collect();
    let identity = digest((&text, values, home.map(|home| spelling(&home.syntax.tokens))));
    if let Some((end, _)) = text.char_indices().nth(MAX_TEXT) {
        text.replace_range(end.., "…");
    }
    for (variable, value) in bindings {
        match value {
            Code::Opaque { text: value, .. }
                if *value != name(variable) && value.len() <= MAX_TEXT =>
            {
                text += &format!(" with {} = {value}", name(variable));
            }
            _ => {}
        }
    }
    Code::Opaque { text, identity }
}

fn opaque(text: String, scope: impl Hash) -> Code {
    Code::Opaque { identity: digest((&text, scope)), text }
}

fn digest(value: impl Hash) -> u64 {
    BuildHasherDefault::<Digest>::new().hash_one(value)
}

/// A primitive's argument that has one of these roles.
fn argument<'a>(site: &'a Site, roles: &[Argument]) -> Option<(Argument, &'a Expr)> {
    let Target::Primitive(primitive) = site.target else { return None };
    primitive.arguments.iter().copied().zip(&site.part.args).find(|(role, _)| roles.contains(role))
}

/// One of the values of `[a, b]`, `[a; n]` or their `vec!` forms.
fn element(values: &Expr, nth: usize) -> Option<Expr> {
    match elements(values)? {
        Expr::Array(array) => array.elems.into_iter().nth(nth),
        Expr::Repeat(repeat) => Some(*repeat.expr),
        _ => None,
    }
}

/// Whether an expression names anything but its own variables, parameters and loop variables.
fn names_items(expr: &Expr, definition: &Resolved, place: Place) -> bool {
    struct Finder {
        known: Vec<String>,
        found: bool,
    }
    impl Visit<'_> for Finder {
        fn visit_pat_ident(&mut self, pattern: &syn::PatIdent) {
            self.known.push(name(&pattern.ident));
            visit::visit_pat_ident(self, pattern);
        }

        // The type of a closure's parameter follows from the wiring.
        fn visit_pat_type(&mut self, pattern: &syn::PatType) {
            self.visit_pat(&pattern.pat);
        }

        fn visit_path(&mut self, path: &syn::Path) {
            self.found |= path.get_ident().is_none_or(|ident| !self.known.contains(&name(ident)));
        }
    }
    let variables =
        place.loops.iter().chain(definition.syntax.params.iter().map(|param| &param.name));
    let prelude = ["None", "Some", "Ok", "Err"].map(String::from);
    let mut finder = Finder { known: variables.map(name).chain(prelude).collect(), found: false };
    finder.visit_expr(expr);
    finder.found
}

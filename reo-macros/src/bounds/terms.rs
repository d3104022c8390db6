//! A little type inference of the macro's own.
//!
//! rustc checks the types. But the macro must write `T: Clone` on `new` before rustc has seen
//! anything, and must order closures so that rustc knows their argument types. For that it unifies
//! the types as they are written, and ignores whatever does not match.

use std::collections::BTreeMap;

use quote::ToTokens;
use syn::visit_mut::{self, VisitMut};
use syn::{Type, parse_quote};

use crate::tokens::name;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct TermId(usize);

#[derive(Clone)]
enum Term {
    Unknown,
    /// Unknown to the macro, but rustc will know it by now.
    Inferred,
    Same(TermId),
    Known(Box<Known>),
}

/// A type with holes for the types within it.
#[derive(Clone)]
struct Known {
    outline: Type,
    parts: Vec<TermId>,
    /// It is written in another module, so its paths may mean nothing here.
    is_foreign: bool,
}

#[derive(Default)]
pub(super) struct Terms(Vec<Term>);

/// Replaces each type directly within another.
struct Holes<F>(F);

impl<F: FnMut(&mut Type)> VisitMut for Holes<F> {
    fn visit_type_mut(&mut self, ty: &mut Type) {
        self.0(ty);
    }
}

/// Types can grow without end under a wrong program, such as `x -> gather() -> x`.
const MAX_DEPTH: usize = 8;

impl Terms {
    fn add(&mut self, term: Term) -> TermId {
        self.0.push(term);
        TermId(self.0.len() - 1)
    }

    pub(super) fn unknown(&mut self) -> TermId {
        self.add(Term::Unknown)
    }

    /// The term for `outline` with its `_`s filled by `parts`.
    pub(super) fn apply(&mut self, outline: Type, parts: Vec<TermId>) -> TermId {
        self.add(Term::Known(Box::new(Known { outline, parts, is_foreign: false })))
    }

    /// The term for a written type, in which `generics` stand for other terms.
    pub(super) fn read(
        &mut self,
        ty: &Type,
        generics: &BTreeMap<String, TermId>,
        is_foreign: bool,
    ) -> TermId {
        match ty {
            Type::Paren(inner) => return self.read(&inner.elem, generics, is_foreign),
            Type::Group(inner) => return self.read(&inner.elem, generics, is_foreign),
            Type::Infer(_) | Type::ImplTrait(_) => return self.unknown(),
            Type::Path(path) if path.qself.is_none() => {
                if let Some(&term) =
                    path.path.segments.first().and_then(|first| generics.get(&name(&first.ident)))
                {
                    return if path.path.segments.len() == 1 { term } else { self.unknown() };
                }
            }
            _ => {}
        }
        let (mut outline, mut parts) = (ty.clone(), Vec::new());
        let mut holes = Holes(|part: &mut Type| {
            parts.push(self.read(&std::mem::replace(part, parse_quote!(_)), generics, is_foreign))
        });
        visit_mut::visit_type_mut(&mut holes, &mut outline);
        // A constant among the generics has no term, so its name would stay, as in `[_; N]`.
        let text = outline.to_token_stream().to_string();
        let mut words = text.split(|it: char| !it.is_alphanumeric() && it != '_');
        let is_foreign = is_foreign || words.any(|word| generics.contains_key(word));
        self.add(Term::Known(Box::new(Known { outline, parts, is_foreign })))
    }

    pub(super) fn root(&self, mut term: TermId) -> TermId {
        while let Term::Same(other) = self.0[term.0] {
            term = other;
        }
        term
    }

    pub(super) fn unify(&mut self, left: TermId, right: TermId) {
        let mut work = vec![(left, right)];
        while let Some((left, right)) = work.pop() {
            let (left, right) = (self.root(left), self.root(right));
            let keeps_left = match (&self.0[left.0], &self.0[right.0]) {
                _ if left == right => continue,
                (Term::Known(a), Term::Known(b)) => {
                    if head(&a.outline) == head(&b.outline) {
                        work.extend(a.parts.iter().copied().zip(b.parts.iter().copied()));
                    }
                    !a.is_foreign
                }
                (_, Term::Known(_)) => false,
                _ => true,
            };
            let (kept, merged) = if keeps_left { (left, right) } else { (right, left) };
            self.0[merged.0] = Term::Same(kept);
        }
    }

    /// The terms within a term, itself included.
    fn within(&self, term: TermId) -> Vec<TermId> {
        let mut all = vec![self.root(term)];
        let mut next = 0;
        while let Some(term) = all.get(next) {
            if let Term::Known(known) = &self.0[term.0] {
                for part in known.parts.iter().map(|&part| self.root(part)) {
                    if !all.contains(&part) {
                        all.push(part);
                    }
                }
            }
            next += 1;
        }
        all
    }

    /// Whether rustc knows the whole type by now.
    pub(super) fn is_settled(&self, term: TermId) -> bool {
        self.within(term).iter().all(|term| !matches!(self.0[term.0], Term::Unknown))
    }

    /// Notes that rustc does.
    pub(super) fn settle(&mut self, term: TermId) {
        for term in self.within(term) {
            if matches!(self.0[term.0], Term::Unknown) {
                self.0[term.0] = Term::Inferred;
            }
        }
    }

    /// The type, if it can be written here. If not, the largest types within it that can.
    pub(super) fn write(&self, term: TermId) -> Result<Type, Vec<Type>> {
        self.write_within(term, MAX_DEPTH)
    }

    fn write_within(&self, term: TermId, depth: usize) -> Result<Type, Vec<Type>> {
        let (Term::Known(known), 1..) = (&self.0[self.root(term).0], depth) else {
            return Err(Vec::new());
        };
        let parts: Vec<_> =
            known.parts.iter().map(|&part| self.write_within(part, depth - 1)).collect();
        if known.is_foreign || parts.iter().any(Result::is_err) {
            return Err(parts
                .into_iter()
                .flat_map(|part| part.map_or_else(|within| within, |ty| vec![ty]))
                .collect());
        }
        let (mut ty, mut parts) = (known.outline.clone(), parts.into_iter().flatten());
        visit_mut::visit_type_mut(
            &mut Holes(|hole: &mut Type| *hole = parts.next().unwrap_or_else(|| hole.clone())),
            &mut ty,
        );
        Ok(ty)
    }
}

/// What tells two outlines apart. `Vec<_>` and `std::vec::Vec<_>` are taken to be the same.
fn head(outline: &Type) -> String {
    match outline {
        Type::Path(path) => {
            path.path.segments.last().map(|last| name(&last.ident)).unwrap_or_default()
        }
        Type::Tuple(tuple) => tuple.elems.len().to_string(),
        other => other.to_token_stream().to_string(),
    }
}

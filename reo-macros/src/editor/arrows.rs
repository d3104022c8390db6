//! Makes the types on both sides of an arrow equal.
//!
//! Unlike `typing`, this takes any chain, however wrong. Where it cannot tell which ends meet it
//! joins none, and leaves a mismatch for rustc to find.

use proc_macro2::{Delimiter, Group, TokenStream};
use quote::{ToTokens, format_ident, quote};
use reo_automata::shape::{Arity, Direction};

use super::view::Witness;
use crate::bounds::Bounded;
use crate::library::{DefId, Library};
use crate::primitives::{Primitive, Typing};
use crate::tokens::Extent;

/// Longer arrays count as being of unknown length.
const MAX_LEN: usize = 64;

/// Ends of one type.
#[derive(Clone)]
pub(super) struct Run {
    /// A place that has the type, if anything depends on it.
    pub(super) place: Option<TokenStream>,
    pub(super) len: Option<usize>,
}

impl Run {
    pub(super) const UNKNOWN: Self = Self { place: None, len: None };
}

/// For each port or tuple element, its runs.
type Side = Vec<Vec<Run>>;

/// An element of a chain.
pub(super) enum Ends {
    Nodes(Side),
    /// The witness is a `Part`.
    Primitive(Witness, &'static Primitive),
    /// The witness is what `port_types` gives.
    Definition(Witness, DefId),
}

/// The statements for a chain, whose elements each come with the arrow before them.
pub(super) fn chain(library: &Library<Bounded>, elements: &[(&TokenStream, Ends)]) -> TokenStream {
    let mut code = TokenStream::new();
    for pair in elements.windows(2) {
        let [(_, left), (arrow, right)] = pair else { continue };
        let mut from = side(library, left, Direction::Output);
        let mut to = side(library, right, Direction::Input);
        code.extend(spread_tuple(left, Direction::Output, &mut from, &to));
        code.extend(spread_tuple(right, Direction::Input, &mut to, &from));
        let has_part = !matches!((left, right), (Ends::Nodes(_), Ends::Nodes(_)));
        if has_part && from.len() == to.len() {
            code.extend(from.iter().zip(&to).map(|(from, to)| join(from, to, arrow)));
            continue;
        }
        let (from, to) = (from.concat(), to.concat());
        // One node does not meet all the ports of a part.
        let is_refused = |own: &Ends, runs: &[Run], other: &[Run]| {
            matches!(own, Ends::Definition(..)) && runs.len() > 1 && total(other) == Some(1)
        };
        if !is_refused(left, &from, &to) && !is_refused(right, &to, &from) {
            code.extend(join(&from, &to, arrow));
        }
    }
    code
}

fn total(runs: &[Run]) -> Option<usize> {
    runs.iter().map(|run| run.len.filter(|&len| len <= MAX_LEN)).sum()
}

fn end(part: Witness, direction: Direction) -> TokenStream {
    if direction == Direction::Input { quote!(#part.input) } else { quote!(#part.output) }
}

fn arity(primitive: &Primitive, direction: Direction) -> Arity {
    if direction == Direction::Input { primitive.shape.inputs } else { primitive.shape.outputs }
}

fn side(library: &Library<Bounded>, ends: &Ends, direction: Direction) -> Side {
    match *ends {
        Ends::Nodes(ref nodes) => nodes.clone(),
        Ends::Primitive(part, primitive) => {
            let is_typed = match primitive.typing {
                Typing::Any => false,
                Typing::Unit => direction == Direction::Output,
                _ => arity(primitive, direction) != Arity::Zero,
            };
            let len = (arity(primitive, direction) == Arity::One).then_some(1);
            vec![vec![Run { place: is_typed.then(|| end(part, direction)), len }]]
        }
        Ends::Definition(part, id) => {
            let ports = library[id].ports.iter().enumerate();
            let runs = ports.filter(|(_, port)| port.direction == direction).map(|(at, port)| {
                let index = syn::Index::from(at + 1);
                let len = if port.len.is_some() { library.port_len(id, at, &[]) } else { Some(1) };
                vec![Run { place: Some(quote!(__reo::of(#part.#index).0)), len }]
            });
            runs.collect()
        }
    }
}

/// Gives the many ends of a `zip()` or `unzip()` a type each.
fn spread_tuple(ends: &Ends, direction: Direction, own: &mut Side, other: &Side) -> TokenStream {
    let &Ends::Primitive(part, primitive) = ends else { return TokenStream::new() };
    if primitive.typing != Typing::Tuple || arity(primitive, direction) != Arity::Many {
        return TokenStream::new();
    }
    let Some(len) = total(&other.concat()) else {
        *own = vec![vec![Run::UNKNOWN]];
        return TokenStream::new();
    };
    let names: Vec<_> = (0..len).map(|at| format_ident!("element_{at}")).collect();
    let runs = names.iter().map(|name| Run { place: Some(name.to_token_stream()), len: Some(1) });
    *own = vec![runs.collect()];
    let tuple = end(part, direction);
    quote!(#(let mut #names = __reo::any();)* #tuple = (#(#names,)*);)
}

fn join(from: &[Run], to: &[Run], arrow: &TokenStream) -> TokenStream {
    let numbered = |runs: &[Run]| -> Vec<usize> {
        let each = runs.iter().enumerate();
        each.flat_map(|(at, run)| std::iter::repeat_n(at, run.len.unwrap_or(0))).collect()
    };
    let mut pairs: Vec<(usize, usize)> = match (total(from), total(to)) {
        _ if from.is_empty() || to.is_empty() => Vec::new(),
        (Some(left), Some(right)) if left == right => {
            numbered(from).into_iter().zip(numbered(to)).collect()
        }
        (Some(2..), Some(2..)) => Vec::new(),
        _ if from.len() == 1 => (0..to.len()).map(|at| (0, at)).collect(),
        _ if to.len() == 1 => (0..from.len()).map(|at| (at, 0)).collect(),
        _ => vec![(0, 0), (from.len() - 1, to.len() - 1)],
    };
    pairs.dedup();
    // A mismatch is reported on the value, so that stands on the two marks of the arrow.
    let Extent(first, last) = Extent::of(arrow);
    let dot = syn::Token![.](last);
    let assignments = pairs.into_iter().filter_map(|(left, right)| {
        let (from, to) = (from[left].place.as_ref()?, to[right].place.as_ref()?);
        let mut value = Group::new(Delimiter::Parenthesis, quote!(#from,));
        value.set_span(first);
        Some(quote!(#to = #value #dot 0;))
    });
    assignments.collect()
}

//! Draws a definition.
//!
//! `circuit` turns a net into the symbols of Reo's notation. `dot` writes those, and the composed
//! automaton, for Graphviz; `svg` lays the circuit out for rustdoc.

mod circuit;
mod dot;
#[cfg(feature = "diagram")]
mod svg;

use proc_macro2::TokenStream;
use quote::quote;
use reo_automata::net::Kind;
use reo_automata::verify::Diagram;
use reo_automata::{algebra, compose};

use crate::check::Subject;
use crate::emit::Emitter;
use crate::flatten::{Flat, specimen};
use crate::resolve::Library;
use crate::tokens::name;
use circuit::Circuit;

/// The most parts that are drawn, ports and branching nodes included.
const MAX_PARTS: usize = 200;
/// The most transitions that are drawn.
const MAX_TRANSITIONS: usize = 200;
/// Every expansion pays for the automaton, so it gets a fraction of what a check may spend.
const BUDGET: algebra::Budget = algebra::Budget::new(100_000);
const LISTING: compose::Budget = compose::Budget { steps: 64, size: 2048 };

/// What stands in for sizes that are chosen at run time: the first that gives a valid wiring.
/// It takes three parties to show a pattern in a circuit, but an automaton grows much faster.
const CIRCUIT_SIZES: [usize; 5] = [3, 2, 4, 1, 8];
const AUTOMATON_SIZES: [usize; 5] = [2, 3, 4, 1, 8];
/// A sample with more parts gives way to the next, if that is smaller.
const CROWDED: usize = 48;

/// A picture, or the reason why there is none.
struct Figure<T> {
    /// The values that were made up to draw it: `n = 3`.
    sample: Vec<String>,
    content: Result<T, String>,
}

impl<T> Figure<T> {
    /// What must be said with it, to follow the picture's name.
    fn remark(&self) -> String {
        let mut remark = String::new();
        if !self.sample.is_empty() {
            remark += &format!(", for the sample {}", self.sample.join(", "));
        }
        if let Err(reason) = &self.content {
            remark += &format!(", is not drawn: {reason}");
        }
        remark
    }
}

/// Paragraphs for the struct's docs, and items to emit beside it.
pub fn draw(emitter: &Emitter, flat: Option<&Flat>) -> (Vec<String>, TokenStream) {
    let Emitter { library, id, definition, .. } = *emitter;
    let title = name(&definition.syntax.name);
    let circuit = figure(emitter, flat, CIRCUIT_SIZES, |flat| Ok(Circuit::new(library, flat)));
    // A circuit can show a capacity by its name, but states must be counted.
    let counted = flat.filter(|flat| flat.net.part_count() > MAX_PARTS || has_capacities(flat));
    let automaton = figure(emitter, counted, AUTOMATON_SIZES, |flat| {
        let subject = Subject::new(library, id, flat).listed_within(LISTING);
        let too_large = || "it has too many states or transitions".to_string();
        let connector = subject.connector().ok_or_else(too_large)?;
        match connector.diagram(&mut { BUDGET }) {
            Ok(mut diagram) if diagram.arcs.len() <= MAX_TRANSITIONS => {
                name_states(library, flat, &mut diagram);
                Ok(dot::automaton(connector, &diagram))
            }
            _ => Err(uncountable(flat).unwrap_or_else(too_large)),
        }
    });

    #[cfg(feature = "diagram")]
    let docs = svg::paragraphs(&title, &circuit);
    #[cfg(not(feature = "diagram"))]
    let docs = Vec::new();
    let circuit = dot::graph(&title, "circuit", &circuit, dot::circuit);
    let automaton = dot::graph(&title, "automaton", &automaton, String::clone);
    let header = emitter.impl_header(None, &[]);
    let items = quote! {
        #header {
            /// The circuit, as text for Graphviz.
            pub const CIRCUIT_DOT: &'static ::core::primitive::str = #circuit;
            /// The composed automaton, as text for Graphviz.
            pub const AUTOMATON_DOT: &'static ::core::primitive::str = #automaton;
        }
    };
    (docs, items)
}

/// Draws the net if it is known, and otherwise a sample.
fn figure<T>(
    emitter: &Emitter,
    known: Option<&Flat>,
    sizes: [usize; 5],
    draw: impl Fn(&Flat) -> Result<T, String>,
) -> Figure<T> {
    let bounded = |flat: &Flat| match flat.net.part_count() {
        0..=MAX_PARTS => draw(flat),
        parts => Err(format!("it has {parts} parts, and the limit is {MAX_PARTS}")),
    };
    let refuse = |reason: &str| Figure { sample: Vec::new(), content: Err(reason.into()) };
    if let Some(flat) = known {
        return Figure { sample: Vec::new(), content: bounded(flat) };
    } else if emitter.definition.shape.is_none() {
        return refuse("the definition has an error");
    }
    let mut samples =
        sizes.into_iter().filter_map(|size| specimen(emitter.library, emitter.id, size));
    let parts = |(flat, _): &(Flat, _)| flat.net.part_count();
    let chosen = samples.next().map(|first| match parts(&first) {
        0..=CROWDED => first,
        most => samples.next().filter(|second| parts(second) < most).unwrap_or(first),
    });
    match chosen {
        Some((flat, values)) => Figure {
            sample: values
                .iter()
                .map(|(text, value)| format!("{} = {value}", short(text)))
                .collect(),
            content: bounded(&flat),
        },
        None => refuse("no sample of its sizes gives a small, valid wiring"),
    }
}

/// Gives the states of users' automata their names, in place of numbers.
fn name_states(library: &Library, flat: &Flat, Diagram { cells, states, .. }: &mut Diagram) {
    for (part, cell) in cells {
        let definition = flat.definitions[flat.net.origin(*part).instance.0 as usize];
        let machine = library[definition].machine.as_ref();
        let Some(machine) = machine.filter(|machine| machine.states.len() > 1) else { continue };
        let prefix = format!("{cell}: ");
        for levels in &mut *states {
            let number = |level: &mut String| level.strip_prefix(&prefix)?.parse::<usize>().ok();
            let listed = levels.iter_mut().find_map(number).unwrap_or(0);
            levels.retain(|level| !level.starts_with(&prefix));
            levels.push(format!("{prefix}{}", name(&machine.states[listed])));
        }
    }
}

fn has_capacities(flat: &Flat) -> bool {
    let is_buffer = |part| matches!(flat.net.kind(part), Kind::Buffer(_));
    let mut buffers = flat.net.parts().filter(|&part| is_buffer(part));
    buffers.all(|part| flat.arguments[part.index()].capacity.is_some())
}

/// Names a buffer whose states cannot be listed, if there is one.
fn uncountable(flat: &Flat) -> Option<String> {
    let mut buffers =
        flat.net.parts().filter(|&part| matches!(flat.net.kind(part), Kind::Buffer(_)));
    buffers.find_map(|part| {
        let (known, name) = (&flat.arguments[part.index()], flat.net.name(part));
        match (known.capacity, known.level) {
            (Some(usize::MAX), _) => Some(format!("{name} has infinitely many states")),
            (_, None) => Some(format!("what {name} starts with is known only at run time")),
            _ => None,
        }
    })
}

/// The user's text as a label: one line, of bounded length.
fn short(text: &str) -> String {
    clip(text, 36)
}

fn clip(text: &str, limit: usize) -> String {
    let mut chars = text.chars();
    let mut line = String::new();
    for char in chars.by_ref().take(limit) {
        match char {
            // XML has no way to write these.
            '\0'..='\x1f' | '\x7f'..='\u{9f}' | '\u{fffe}' | '\u{ffff}' => {
                line.extend(char.escape_default());
            }
            _ => line.push(char),
        }
    }
    line.extend(chars.next().map(|_| '…'));
    line
}

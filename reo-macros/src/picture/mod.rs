//! Draws a definition.
//!
//! `circuit` turns a net into the symbols of Reo's notation. `dot` writes those, and the composed
//! automaton, for Graphviz; `svg` lays the circuit out for rustdoc.

mod circuit;
mod dot;
#[cfg(feature = "diagram")]
mod svg;

use std::collections::BTreeSet;
use std::ops::Deref;
use std::rc::Rc;

use reo_automata::net::Kind;
use reo_automata::verify::Diagram;
use reo_automata::{algebra, compose};

use crate::check::{Checked, Subject};
use crate::flatten::{Flat, Flattened, specimen};
use crate::library::{DefId, Library};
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

/// A definition with its pictures.
pub struct Drawn {
    checked: Rc<Checked>,
    /// `None` unless its struct is written here.
    pub pictures: Option<Pictures>,
}

impl Deref for Drawn {
    type Target = Checked;

    fn deref(&self) -> &Checked {
        &self.checked
    }
}

#[derive(Default)]
pub struct Pictures {
    /// Paragraphs for the struct's docs.
    pub docs: Vec<String>,
    /// The circuit, as text for Graphviz.
    pub circuit: String,
    /// The same for the composed automaton.
    pub automaton: String,
}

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

pub fn draw(library: Library<Checked>) -> Library<Drawn> {
    draw_with(library, pictures)
}

/// For an editor, which shows no picture.
pub fn leave_blank(library: Library<Checked>) -> Library<Drawn> {
    draw_with(library, |_, _| Pictures::default())
}

fn draw_with(
    library: Library<Checked>,
    pictures: fn(&Library<Flattened>, DefId) -> Pictures,
) -> Library<Drawn> {
    let definitions = library.ids().map(|id| {
        let is_written = library[id].is_local() && library[id].has_ports;
        Drawn { checked: library.share(id), pictures: is_written.then(|| pictures(&library, id)) }
    });
    let definitions = definitions.collect();
    library.advance(definitions, BTreeSet::new())
}

fn pictures(library: &Library<Flattened>, id: DefId) -> Pictures {
    let (definition, flat) = (&library[id], library[id].flat.as_ref());
    let title = name(&definition.syntax.name);
    let mut circuit =
        figure(library, id, flat, CIRCUIT_SIZES, |flat| Ok(Circuit::new(library, flat)));
    // A circuit can show a capacity by its name, but states must be counted.
    let counted = flat.filter(|flat| flat.net.part_count() > MAX_PARTS || has_capacities(flat));
    let mut automaton = figure(library, id, counted, AUTOMATON_SIZES, |flat| {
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

    if !definition.joiners.is_empty() {
        let counts = definition.joiners.iter().map(|it| format!("{}.len() = 2", name(&it.name)));
        circuit.sample.extend(counts.clone());
        automaton.sample.extend(counts);
    }

    #[cfg(feature = "diagram")]
    let docs = svg::paragraphs(&title, &circuit);
    #[cfg(not(feature = "diagram"))]
    let docs = Vec::new();
    let circuit = dot::graph(&title, "circuit", &circuit, dot::circuit);
    let automaton = dot::graph(&title, "automaton", &automaton, String::clone);
    Pictures { docs, circuit, automaton }
}

/// Draws the net if it is known, and otherwise a sample.
fn figure<T>(
    library: &Library<Flattened>,
    id: DefId,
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
    } else if !library.is_sound(id) {
        return refuse("the definition has an error");
    }
    let mut samples = sizes.into_iter().filter_map(|size| specimen(library, id, size));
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
fn name_states(
    library: &Library<Flattened>,
    flat: &Flat,
    Diagram { cells, states, .. }: &mut Diagram,
) {
    for (part, cell) in cells {
        let definition = flat.definitions[flat.net.origin(*part).instance.0 as usize];
        let automaton = library[definition].automaton();
        let Some(automaton) = automaton.filter(|it| it.states.len() > 1) else { continue };
        let prefix = format!("{cell}: ");
        for levels in &mut *states {
            let number = |level: &mut String| level.strip_prefix(&prefix)?.parse::<usize>().ok();
            let listed = levels.iter_mut().find_map(number).unwrap_or(0);
            levels.retain(|level| !level.starts_with(&prefix));
            levels.push(format!("{prefix}{}", name(&automaton.states[listed])));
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

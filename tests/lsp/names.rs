//! Hover, go to definition, references, rename and highlighting, at every use of every kind of name.

use crate::buffer::{Buffer, assert_none, open};

/// The declaration of a name, with `$` before it; its highlight; and what hovering shows.
const NAMES: &[(&str, &str, &str)] = &[
    // Connectors
    ("connector $Pricing", "struct", "Prices jobs on several lanes."),
    ("connector $Pairs", "struct", "Gives each value twice."),
    ("Pairs<$Twin", "typeParameter", "Twin: Clone"),
    ("($width: usize", "parameter", "width: usize"),
    ("$limit: u32", "parameter", "limit: u32"),
    ("input $jobs", "property", "Where jobs come in."),
    ("output $prices", "property", "prices: Vec<Receiver<u32>"),
    ("let $lanes", "variable", "lanes: Vec<u32"),
    ("let $held", "variable", "held: u32"),
    ("$priced -> map(|price|", "variable", "priced: u32"),
    ("($left, right);", "variable", "left: u32"),
    ("for $lane", "variable", "lane: usize"),
    ("|$price|", "parameter", "price: u32"),
    ("one, $other)", "parameter", "other: u32"),
    ("fn $doubled", "function", "fn doubled(number: u32) -> u32"),
    ("struct $Job", "struct", "pub struct Job"),
    // Automata
    ("automaton $Batcher", "struct", "Hands out a batch"),
    ("Batcher<$Piece", "typeParameter", "Piece"),
    ("($most: usize", "parameter", "most: usize"),
    ("$linger: Duration", "parameter", "linger: Duration"),
    ("input $item", "property", "item: Sender<Piece>"),
    ("output $takings", "property", "takings: Receiver<u32>"),
    ("input $sale", "property", "sale: Sender<Job>"),
    ("cell $buffer", "variable", "buffer: &mut Vec<Piece>"),
    ("now $arrival", "variable", "arrival: Instant"),
    ("state $Due", "enumMember", "Due"),
    ("state $Filling", "enumMember", "Filling"),
    // Dataflows
    ("dataflow $Current", "struct", "The latest value"),
    ("($default: Seen", "parameter", "default: Seen"),
    ("input $tick", "property", "tick: Sender<bool>"),
    ("input $reading", "property", "reading: Sender<u32>"),
    ("output $latest", "property", "latest: Receiver<Seen>"),
    ("let $even", "variable", "even: bool"),
    ("let $halved", "variable", "halved: u32"),
    ("let $sum", "variable", "sum: u32"),
    // Parties, after a `use`
    ("connector $Store", "struct", "Keeps values for later."),
    ("connector $Shelf", "struct", "pub struct Shelf"),
    ("($wait: Duration", "parameter", "wait: Duration"),
    ("party $readers", "property", "readers: Joiner<Reader, (String,)>"),
    ("readers: $Reader", "struct", "pub struct Reader"),
    ("($prefix: String", "parameter", "prefix: String"),
    ("output $hear", "property", "hear: Receiver<String>"),
    ("let $vote;", "variable", "vote: usize"),
    ("$news;", "variable", "news: String"),
    ("|$line|", "parameter", "line: &String"),
];

/// One use of a name.
struct Use {
    word: String,
    at: usize,
    declaration: usize,
    highlight: &'static str,
    hover: &'static str,
}

/// Asks at every use of every name. `check` gives what is wrong there.
fn at_every_use(mut check: impl FnMut(&mut Buffer, &Use) -> Option<String>) {
    let (mut buffer, mut complaints) = (open(), Vec::new());
    // Nothing may depend on the file on disk.
    buffer.edit("use reo_rt::reo;", "\n\nuse reo_rt::reo;");
    for &(piece, highlight, hover) in NAMES {
        let declaration = buffer.find(piece);
        let word: String =
            buffer.text[declaration..].chars().take_while(|c| c.is_alphanumeric()).collect();
        for at in buffer.places_of(&word) {
            let found =
                check(&mut buffer, &Use { word: word.clone(), at, declaration, highlight, hover });
            complaints.extend(found.map(|found| format!("{}: {found}", buffer.show(at))));
        }
    }
    assert_none(complaints);
}

/// Each item in a hover starts with a block of code, and all but variables have one more for their path.
fn tells_of_one_thing(hover: &str) -> bool {
    let items = hover.split("\n---\n").filter(|part| part.trim_start().starts_with("```rust"));
    items.count() == 1 && !hover.contains("__reo")
}

#[test]
fn hover_tells_of_that_thing_alone() {
    at_every_use(|buffer, name| {
        let hover = buffer.hover(name.at);
        (!hover.contains(name.hover) || !tells_of_one_thing(&hover)).then_some(hover)
    });
}

#[test]
fn a_name_has_one_definition() {
    at_every_use(|buffer, name| {
        let found = buffer.definitions(name.at);
        (found != [Ok(name.declaration)]).then(|| format!("{found:?}, not {}", name.declaration))
    });
}

#[test]
fn references_are_every_use() {
    at_every_use(|buffer, name| {
        let (found, all) = (buffer.references(name.at), buffer.places_of(&name.word));
        (found != all).then(|| format!("{found:?}, not {all:?}"))
    });
}

/// What is wrong with renaming the word at a place.
fn check_rename(buffer: &mut Buffer, word: &str, at: usize) -> Option<String> {
    let (new, mut wanted) = (format!("{word}2"), buffer.text.clone());
    buffer.places_of(word).iter().rev().for_each(|at| wanted.insert(at + word.len(), '2'));
    match buffer.renamed(at, &new) {
        Ok(renamed) => {
            let mut lines = renamed.lines().zip(wanted.lines());
            lines.find(|(found, wanted)| found != wanted).map(|(found, _)| found.into())
        }
        Err(refusal) => Some(refusal),
    }
}

#[test]
fn rename_changes_every_use() {
    at_every_use(|buffer, name| check_rename(buffer, &name.word, name.at));
}

#[test]
fn rename_at_a_port_changes_the_uses_of_its_aliases() {
    let mut buffer = open();
    buffer.edit("    /// Gives each value twice.", "connector Two = Pricing(2, 9);");
    buffer.append("fn two() { Two::new().jobs; }");
    let port = buffer.find("input $jobs");
    assert_eq!(check_rename(&mut buffer, "jobs", port), None);
    let at = buffer.find("Two::new().$jobs");
    assert_eq!(buffer.definitions(at), [Ok(port)]);
}

#[test]
fn rename_at_a_port_changes_format_strings_and_the_arguments_of_any_macro() {
    let mut buffer = open();
    buffer.append(
        r#"macro_rules! twice { (of $value:expr) => { $value * 2 } }
        reo! {
            pub automaton Teller {
                input told: u8;
                state Only { on (told) if format!("{told}").len() > 1 { println!("{told:>3}"); } }
            }
            pub dataflow Printer {
                input printed: u8;
                input scaled: u8;
                output text: String;
                text = format!("{printed}") + &twice!(of scaled).to_string();
            }
        }
        fn tell() { Teller::new().told; Printer::new().printed; }"#,
    );
    for word in ["told", "printed", "scaled"] {
        let port = buffer.find(&format!("input ${word}"));
        assert_eq!(check_rename(&mut buffer, word, port), None);
        for at in buffer.places_of(word) {
            assert_eq!(buffer.definitions(at), [Ok(port)], "{}", buffer.show(at));
        }
    }
}

#[test]
fn rename_at_a_dataflow_changes_the_name_of_its_stepper() {
    let mut buffer = open();
    buffer.append("fn keep(_: SumOfEvensStepper) {}");
    let at = buffer.find("dataflow $SumOfEvens");
    assert_eq!(buffer.renamed(at, "Sum"), Ok(buffer.text.replace("SumOfEvens", "Sum")));
}

#[test]
fn rename_at_a_generated_name_overwrites_nothing_of_its_definition() {
    let mut buffer = open();
    let at = buffer.find("Pricing::$new");
    let renamed = buffer.renamed(at, "make").unwrap();
    assert!(renamed.contains("limit: u32) make{\n"), "{renamed}");
}

#[test]
fn names_are_highlighted_as_what_they_are() {
    let mut highlights = None;
    at_every_use(|buffer, name| {
        let highlights = highlights.get_or_insert_with(|| buffer.highlights());
        let found = highlights.iter().find(|(at, _)| *at == name.at).map(|(_, it)| it.as_str());
        // As in any format string.
        let wanted =
            if buffer.text[..name.at].ends_with('{') { "variable" } else { name.highlight };
        (found != Some(wanted)).then(|| format!("{found:?}"))
    });
}

#[test]
fn primitives_and_stock_parts_have_their_docs() {
    let (mut buffer, mut complaints) = (open(), Vec::new());
    let highlights = buffer.highlights();
    for (piece, docs, file, highlight) in [
        ("$fifo(places)", "A queue of `capacity` places", "editor.rs", "function"),
        ("$map(doubled)", "Turns each value into another", "editor.rs", "function"),
        ("$router()", "exactly one output", "editor.rs", "function"),
        ("$fby(0, sum)", "the previous value", "editor.rs", "function"),
        ("$merge(tick", "where `clock` holds", "editor.rs", "function"),
        ("$Delay(wait", "pub struct Delay", "connectors/timed/delays.rs", "struct"),
        ("connectors::$Delay", "pub struct Delay", "connectors/timed/delays.rs", "struct"),
    ] {
        let at = buffer.find(piece);
        let (hover, definitions) = (buffer.hover(at), buffer.definitions(at));
        if !hover.contains(docs)
            || !tells_of_one_thing(&hover)
            || definitions != [Err(format!("/reo-rt/src/{file}"))]
            || !highlights.contains(&(at, highlight.into()))
        {
            complaints.push(format!("{piece}: {definitions:?} {hover}"));
        }
    }
    assert_none(complaints);
}

#[test]
fn a_generated_name_leads_to_the_body_of_its_definition() {
    let mut buffer = open();
    let highlights = buffer.highlights();
    for (name, body) in [
        ("Pricing::$new", "limit: u32) ${"),
        ("SumOfEvens::$stepper", "dataflow SumOfEvens ${"),
        ("Shelf::$new", "Shelf = Store<u8>(3)$;"),
        ("Shelf::new().$put", "Shelf = Store<u8>(3)$;"),
    ] {
        let (name, body) = (buffer.find(name), buffer.find(body));
        assert_eq!(buffer.definitions(name), [Ok(body)]);
        assert_eq!(highlights.iter().find(|(at, _)| *at == body), None);
    }
}

//! What rust-analyzer itself reports, before any save.

use crate::buffer::{assert_none, open};

/// Some saved text; what is typed over it; what is then underlined, from the `$` on; and the message.
const MISTAKES: &[(&str, &str, &str, &str)] = &[
    // The macro's own
    ("-> labels;", "-> $lables;", "lables", "did you mean `labels`?"),
    ("fifo(places)", "$fiof(places)", "fiof", "did you mean `fifo`?"),
    ("fifo(places)", "$fifo()", "fifo", "takes 1 argument"),
    ("Store(8)", "$Store(8, 9)", "Store", "takes 1 argument"),
    ("readers.vote", "readers.$voet", "voet", "did you mean `vote`?"),
    ("(closed item) => Due", "(closed item) => $Dew", "Dew", "there is no state"),
    ("on (batch)", "on ($btach)", "btach", "did you mean `batch`?"),
    ("total = Current", "$totla = Current", "totla", "did you mean `total`?"),
    ("fby(0, sum)", "$fby(sum)", "fby", "expected `fby(first, next)`"),
    // A `use` that leads nowhere
    ("connectors::Delay;", "conectors::$Delay;", "Delay", "is no connector"),
    ("connectors::Delay;", "connectors::Delay; use crate::$Job;", "Job", "is no connector"),
    // A type that is lost troubles nobody who uses it
    ("input jobs: Job;", "input jobs: $&Job;", "&", "must be `&'static`"),
    ("limit: u32)", "$limit)", "limit", "needs a type"),
    // Under a `#[cfg]`, and in a function
    (
        "fifo(places) -> take;",
        "fifo(places) -> take; #[cfg(true)] put -> fifo($true) -> take;",
        "true",
        "expected usize",
    ),
    (
        "let pricing =",
        "reo! { connector In = Late($true); connector Late(n: u8) { input a: u8; a -> drain(); } } let pricing =",
        "true",
        "expected u8",
    ),
    // Types in the user's Rust
    ("|job| job.cost < limit", "|job| job.$cost", "cost", "expected bool, found u32"),
    ("|price| price.count_ones()", "|price| price.pow($true)", "true", "expected u32, found bool"),
    ("overwrite(4)", "overwrite($\"two\")", "\"two\"", "expected usize"),
    ("Delay(wait, 4)", "Delay($true, 4)", "true", "expected Duration, found bool"),
    ("answer.topic.len()", "$true", "true", "expected usize, found bool"),
    ("*since = Some(arrival)", "*since = $arrival", "arrival", "found Instant"),
    ("takings = sale.cost", "takings = $sale", "sale", "expected u32, found Job"),
    ("if !buffer.is_empty()", "if $most", "most", "expected bool, found usize"),
    ("after linger", "after $most", "most", "Duration"),
    ("reading / 2", "fby(reading, $true)", "true", "found bool"),
    ("Current(0)(even, sum)", "$even", "even", "expected u32, found bool"),
    (
        "Current(0)(even, sum)",
        "$Current(true)(even, true)",
        "Current(true)(even, true",
        "found bool",
    ),
    // Types at the ends of an arrow
    (
        "-> held -> prices[lane];",
        "-> held -> prices[lane]; jobs $-> held;",
        "->",
        "expected u32, found Job",
    ),
    ("-> news;", "-> news; post -> Store(1) $-> votes;", "->", "expected usize, found String"),
    ("both -> (first, second);", "both -> first; both -> signal() $-> second;", "->", "found ()"),
];

/// The same for a line that is half typed, which gets one error somewhere.
const HALF_TYPED: &[(&str, &str)] = &[
    ("boxed -> filter(|_| true) -> labels;", "boxed -> filter(|_| true) -> ;"),
    ("boxed -> filter(|_| true) -> labels;", "boxed -> fil"),
    ("boxed -> filter(|_| true) -> labels;", "box_"),
    ("boxed -> filter(|_| true) -> labels;", "boxed -"),
    ("boxed -> filter(|_| true) -> labels;", "priced -> lanes[]"),
    ("boxed -> filter(|_| true) -> labels;", "for i in"),
    ("boxed -> filter(|_| true) -> labels;", "if width > 1"),
    ("boxed -> filter(|_| true) -> labels;", "input x"),
    ("boxed -> filter(|_| true) -> labels;", "party late: Late"),
    ("job.cost < limit", "job."),
    ("input item: Piece;", "input item: Piece; input stop:"),
    ("    /// Gives each value twice.", "conn"),
    ("    /// Gives each value twice.", "connector"),
    ("use crate::elsewhere::Store;", "use crate::elsewhere::Store; use reo_rt::conn"),
    ("use crate::elsewhere::Store;", "use crate::elsewhere::Store; use reo_rt::connectors::Deb;"),
    ("use crate::elsewhere::Store;", "use crate::elsewhere::Store; use crate::news;"),
    ("output votes: usize;", "output votes: usize; async in"),
    ("output votes: usize;", "output votes: usize; pa"),
    ("output votes: usize;", "output votes: usize; party"),
    ("output votes: usize;", "output votes: usize; party late:"),
    ("output votes: usize;", "output votes: usize; party late: Late(size)"),
    ("output votes: usize;", "output votes: usize; output late"),
    ("readers.vote -> fifo1() -> votes;", "readers.vote -> fifo1"),
    ("readers.vote -> fifo1() -> votes;", "readers.vote -> fifo1()"),
    ("readers.vote -> fifo1() -> votes;", "readers.vote -> fifo()"),
    ("Shelf = Store<u8>(3);", "Shelf = Store<u8>(3); connector Late<T"),
    ("let halved = reading / 2;", "let halved = reading / 2; let late: u32 ="),
    ("output total: u32;", "output total: u32; output"),
    ("job.cost < limit", "job.cost <"),
    ("output labels: Box<dyn ToString + Send>;", "output labels:"),
    ("readers.vote", "readers."),
    ("buffer.push(item);", "buffer.;"),
    ("(closed item) => Due;", "(closed item) =>"),
    ("on (closed item) => Due;", "on (closed item) if"),
    ("on (closed item) => Due;", "on"),
    ("Seen when tick", "Seen when"),
    ("total = Current(0)(even, sum);", "total ="),
    ("total = Current(0)(even, sum);", "total = sum.;"),
];

/// Names around those lines, and what hovering shows.
const TYPES: &[(&str, &str)] = &[
    ("($left, right) -> zip", "left: u32"),
    ("map(|job| $job.cost)", "job: Job"),
    ("$line.starts_with", "line: &String"),
    ("take($buffer)", "buffer: &mut Vec<Piece>"),
    ("let $even", "even: bool"),
    ("pricing.$jobs", "jobs: Sender<Job>"),
    ("batcher.$item", "item: Sender<Piece>"),
    ("joined.$hear", "hear: Receiver<String>"),
    ("new().$reading", "reading: Sender<u32>"),
];

#[test]
fn correct_code_has_none() {
    assert_eq!(open().diagnostics(), []);
}

/// rustc's conventions hold for parameters, cells and streams, and for no other name.
#[test]
fn names_are_held_to_just_the_conventions_that_rustc_has_for_them() {
    let mut buffer = open();
    buffer.append(
        "reo! {
            pub connector odd {
                input In: u8;
                let B;
                party Others: other { output Out: u8; A -> Out; }
                In -> B -> A;
            }
            #[allow(non_snake_case)]
            pub automaton Allowed(N: u8) {
                input X: u8;
                state only { on (X) { println!(\"{X} {N}\"); } }
            }
            pub connector Warned(Size: usize) { input a: u8; a -> fifo(Size) -> drain(); }
        }",
    );
    let places: Vec<_> = buffer.diagnostics().into_iter().map(|(range, _)| range.start).collect();
    assert_eq!(places, [buffer.find("($Size: usize")]);
}

#[test]
fn one_mistake_gives_one_in_its_place() {
    let (mut buffer, mut complaints) = (open(), Vec::new());
    for &(old, new, underlined, message) in MISTAKES {
        let (at, found) = (buffer.edit(old, new), buffer.diagnostics());
        let place = at..at + underlined.len();
        if !matches!(&found[..], [(range, text)] if *range == place && text.contains(message)) {
            complaints.push(format!("{new}: {found:?}, not {place:?}"));
        }
    }
    assert_none(complaints);
}

#[test]
fn a_half_typed_line_spoils_nothing_else() {
    let (mut buffer, mut complaints) = (open(), Vec::new());
    for &(old, new) in HALF_TYPED {
        let (end, found) = (buffer.edit(old, &format!("{new}$")), buffer.diagnostics());
        // What is missing may show only on the next line that is not blank.
        let rest = buffer.text[end..].split_once('\n').unwrap().1.trim_start();
        let next = buffer.text.len() - rest.len() + rest.find('\n').unwrap();
        let line = end - new.len()..next;
        if !matches!(&found[..], [(range, _)] if line.contains(&range.start)) {
            complaints.push(format!("{new}: {found:?}, not in {line:?}"));
        }
        for &(piece, wanted) in TYPES {
            let at = buffer.find(piece);
            let hover = buffer.hover(at);
            complaints
                .extend((!hover.contains(wanted)).then(|| format!("{new}: {piece}: {hover}")));
        }
    }
    assert_none(complaints);
}

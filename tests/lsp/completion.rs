//! Completion and signature help, in lines as they are while being typed.

use crate::buffer::{assert_none, open};

const DEFINITION: &str = "    /// Gives each value twice.";
const CHAIN: &str = "boxed -> filter(|_| true) -> labels;";
const STEP: &str = "on (closed item) => Due;";
const BODY: &str = "takings = sale.cost;";
const EQUATION: &str = "total = Current(0)(even, sum);";
const AFTER_USE: &str = "readers.vote -> fifo1() -> votes;";

/// Some saved text; what is typed over it, with `$` for the cursor; and what must be offered.
const OFFERS: &[(&str, &str, &str)] = &[
    // Wiring
    (CHAIN, "boxed -> $", "fifo map Pairs Batcher priced lanes labels"),
    (CHAIN, "boxed -> $;", "fifo Pairs priced labels"),
    (CHAIN, "boxed -> fi$", "fifo fifo1 filter"),
    (CHAIN, "boxed -> fi$(4) -> labels;", "fifo fifo1 filter"),
    (CHAIN, "boxed -> labels$;", "labels left"),
    (CHAIN, "boxed -> (labels, $);", "priced jobs"),
    (CHAIN, "$", "jobs priced repeat"),
    (CHAIN, "pri$", "priced prices"),
    ("-> held -> prices[lane];", "-> $", "held lanes fifo"),
    ("-> held -> prices[lane];", "-> held -> prices[la$];", "lane"),
    (AFTER_USE, "post -> $", "Store Delay fifo news votes"),
    (AFTER_USE, "rea$", "readers"),
    (AFTER_USE, "readers.$", "vote hear reply"),
    (AFTER_USE, "readers.v$ -> fifo1() -> votes;", "vote"),
    ("-> overwrite(4) -> hear;", "-> $", "hear vote news overwrite"),
    ("Shelf = Store<u8>(3);", "Shelf = St$;", "Store"),
    ("use reo_rt::connectors::Delay;", "use reo_rt::connectors::De$;", "Delay Debounce"),
    ("use reo_rt::connectors::Delay;", "use reo_rt::connectors::$", "Delay Debounce"),
    ("use reo_rt::connectors::Delay;", "use reo_rt::connectors::{Delay, $};", "Debounce"),
    (CHAIN, "for i in 0..wi$", "width"),
    (CHAIN, "if width.$", "is_power_of_two"),
    // Types
    ("input both: Twin;", "input both: $", "Twin Job String"),
    ("input both: Twin;", "input both: Vec<$>;", "Twin Job"),
    ("input both: Twin;", "input both: std::time::$;", "Instant"),
    ("let held: u32;", "let held: J$;", "Job"),
    ("limit: u32)", "limit: Dur$)", "Duration"),
    ("cell since: Option<Instant>", "cell since: Option<Pi$>", "Piece"),
    // Arguments
    (CHAIN, "boxed -> fifo($)", "width limit doubled"),
    (CHAIN, "jobs -> map(|job| job.$)", "cost topic is_urgent"),
    (CHAIN, "jobs -> map(|job| job.topic.tr$) -> labels;", "trim"),
    (CHAIN, "priced -> map(|it| { let _ = it.$ })", "count_ones"),
    ("line.starts_with(&prefix)", "line.$", "starts_with"),
    ("line.starts_with(&prefix)", "line == $", "prefix wait"),
    ("Delay(wait, 4)", "Delay(wait.$, 4)", "mul_f64"),
    // Automata
    (STEP, "on ($)", "item batch"),
    (STEP, "on (closed it$) => Due;", "item"),
    (STEP, "on (item) => $", "Filling Due"),
    (STEP, "on (item) => D$;", "Due"),
    (STEP, "on (item) if $", "item buffer most"),
    (STEP, "on (item) if buffer.$ {}", "len"),
    (STEP, "on (after linger.$) => Due;", "mul_f64"),
    ("on (after linger)", "on (item) => $\n on (after linger)", "Filling Due"),
    ("on (after linger)", "on (item) if buffer.$\n on (after linger)", "len"),
    ("buffer.push(item);", "buffer.$\n", "push"),
    ("buffer.push(item);", "arrival.$;", "elapsed"),
    (BODY, "$", "sale takings"),
    (BODY, "takings = sale.$", "cost is_urgent"),
    (BODY, "sale.$\n takings = 1;", "cost is_urgent"),
    (BODY, "sale.$\n let x = 1;", "cost is_urgent"),
    (BODY, "takings = sale$;", "sale"),
    (BODY, "if sale.$", "is_urgent"),
    (BODY, "println!(\"{}\", sale.$);", "cost"),
    ("most > 0, \"a batch of {most} holds nothing\";", "most.$", "is_power_of_two"),
    // Dataflows
    (EQUATION, "total = $", "reading sum even fby when merge Current"),
    (EQUATION, "total = halved.$", "count_ones"),
    (EQUATION, "total = fby(0, reading.$);", "count_ones"),
    (EQUATION, "to$", "total"),
    ("let halved = reading / 2;", "let halved = reading.$", "count_ones"),
    // The language's words
    (DEFINITION, "$", "connector automaton dataflow"),
    (DEFINITION, "pub auto$", "automaton"),
    ("use reo_rt::connectors::Delay;", "use reo_rt::connectors::Delay; con$", "connector"),
    (CHAIN, "$", "input output party let for"),
    ("let vote;", "outp$\n let vote;", "output"),
    ("state Due {", "$\n state Due {", "input output require cell state"),
    ("state Due {", "ce$\n state Due {", "cell"),
    (STEP, "o$", "on"),
    (STEP, "on ($)", "closed after at now"),
    (STEP, "on (item, af$)", "after"),
    (EQUATION, "out$", "output"),
    ("let halved", "$\n let halved", "input output let"),
    // Outside
    ("pricing.prices[0].recv().ok()", "pricing.$", "jobs prices labels"),
];

#[test]
fn completion_offers_what_fits() {
    let (mut buffer, mut complaints) = (open(), Vec::new());
    for &(old, new, wanted) in OFFERS {
        let at = buffer.edit(old, new);
        let offered = buffer.completions(at);
        let missing: Vec<_> =
            wanted.split(' ').filter(|it| !offered.iter().any(|o| o == it)).collect();
        if !missing.is_empty() {
            complaints.push(format!("{new}: no {missing:?} among {}", offered.len()));
        }
    }
    assert_none(complaints);
}

#[test]
fn every_primitive_in_the_manual_is_offered() {
    let rows = include_str!("../../docs/primitives.md").lines().filter(|it| it.starts_with("| `"));
    let calls = rows.flat_map(|row| row.split('|').nth(1).unwrap().split('`'));
    let primitives: Vec<_> = calls.filter_map(|call| Some(call.split_once('(')?.0)).collect();
    assert!(primitives.contains(&"fifo_from"), "{primitives:?}");
    let mut buffer = open();
    let at = buffer.edit(CHAIN, "boxed -> $;");
    let offered = buffer.completions(at);
    assert_none(
        primitives.into_iter().map(String::from).filter(|it| !offered.contains(it)).collect(),
    );
}

#[test]
fn only_states_are_offered_as_targets() {
    let mut buffer = open();
    let at = buffer.edit(STEP, "on (item) => $;");
    let mut offered = buffer.completions(at);
    offered.retain(|it| it.starts_with(char::is_uppercase));
    offered.sort();
    assert_eq!(offered, ["Due", "Filling"]);
}

#[test]
fn no_name_of_the_macros_own_is_offered_and_no_word_out_of_place() {
    let (mut buffer, mut complaints) = (open(), Vec::new());
    for (old, new) in [
        (CHAIN, "boxed -> $"),
        (CHAIN, "boxed -> fifo($)"),
        (BODY, "$"),
        (EQUATION, "total = $"),
        ("pricing.prices[0].recv().ok()", "$"),
    ] {
        let at = buffer.edit(old, new);
        let offered = buffer.completions(at);
        assert!(offered.iter().any(|it| it == "doubled"), "{new}");
        let wrong = offered.iter().filter(|it| it.contains("__reo") || *it == "input");
        complaints.extend(wrong.map(|it| format!("{new}: {it}")));
    }
    assert_none(complaints);
}

#[test]
fn signature_help_names_the_parameters() {
    let (mut buffer, mut complaints) = (open(), Vec::new());
    for (old, new, wanted, parameter) in [
        (CHAIN, "boxed -> fifo($)", "(capacity: usize)", 0),
        (CHAIN, "boxed -> fifo(4$) -> labels;", "(capacity: usize)", 0),
        (CHAIN, "boxed -> scan(0, $)", "fn scan", 1),
        (CHAIN, "boxed -> Batcher(4, $) -> labels;", "(most: usize, linger: Duration)", 1),
        (AFTER_USE, "post -> Store($)", "(places: usize)", 0),
        (AFTER_USE, "post -> Delay(wait, $)", "capacity: usize", 1),
        (EQUATION, "total = fby(0, $)", "fn fby", 1),
        (EQUATION, "total = Current($)", "(default: ", 0),
        (EQUATION, "total = Current(0)(even, $);", "tick: bool, sample: ", 1),
        ("Pricing::new(2, 10)", "Pricing::new(2, $)", "(width: usize, limit: u32)", 1),
    ] {
        let at = buffer.edit(old, new);
        let (signature, active) = buffer.signature(at);
        if !signature.contains(wanted) || active != Some(parameter) {
            complaints.push(format!("{new}: `{signature}` at {active:?}"));
        }
    }
    assert_none(complaints);
}

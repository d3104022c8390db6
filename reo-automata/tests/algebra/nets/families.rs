//! The nine families of the paper's section 2.2, for n ≥ 2.

use super::circuit::Circuit;

pub const NAMES: [&str; 9] = [
    "Alternator",
    "EarlyAsyncMerger",
    "EarlyAsyncBarrierMerger",
    "EarlyAsyncOutSequencer",
    "EarlyAsyncReplicator",
    "LateAsyncMerger",
    "LateAsyncReplicator",
    "LateAsyncRouter",
    "Lock",
];

pub fn family(name: &str, n: usize) -> Circuit {
    // In a template, `#` is the index and `<` the one before it.
    let each = |from: usize, template: &str| -> String {
        let round = |i: usize| {
            template.replace('#', &i.to_string()).replace('<', &((i + n - 1) % n).to_string())
        };
        (from..n).map(round).collect()
    };
    let (tails, heads) = (each(0, "t# "), each(0, "h# "));
    let tuple = |stem: &str| format!("({stem}0{})", each(1, &format!(", {stem}#")));
    let (inputs, outputs, statements) = match name {
        "Alternator" => (
            &*tails,
            "h",
            each(0, "t# -> x#;")
                + &each(1, "(t<, t#) -> sync_drain(); x# -> fifo1() -> x<;")
                + "x0 -> h",
        ),
        "EarlyAsyncMerger" => (&*tails, "h", each(0, "t# -> fifo1() -> h;")),
        "EarlyAsyncBarrierMerger" => (
            &*tails,
            "h",
            each(0, "t# -> fifo1() -> h; t# -> signal() -> fifo1() -> s#;")
                + &each(1, "(s<, s#) -> sync_drain();"),
        ),
        "EarlyAsyncOutSequencer" => (
            "t",
            &*heads,
            format!(
                "t -> fifo1() -> router() -> {}; u{} -> fifo1_full() -> u0;",
                tuple("h"),
                n - 1
            ) + &each(1, "u< -> fifo1() -> u#;")
                + &each(0, "(u#, h#) -> sync_drain();"),
        ),
        "EarlyAsyncReplicator" => ("t", &*heads, each(0, "x -> h#;") + "t -> fifo1() -> x"),
        "LateAsyncMerger" => (&*tails, "h", each(0, "t# -> x;") + "x -> fifo1() -> h"),
        "LateAsyncReplicator" => ("t", &*heads, each(0, "t -> fifo1() -> h#;")),
        "LateAsyncRouter" => (
            "t",
            &*heads,
            format!("t -> router() -> {};", tuple("x")) + &each(0, "x# -> fifo1() -> h#;"),
        ),
        "Lock" => (
            &*each(0, "a# r# "),
            "",
            each(0, "a# -> want; a# -> fifo1() -> held#; (held#, r#) -> sync_drain(); r# -> back;")
                + "back -> fifo1_full() -> free; (want, free) -> sync_drain()",
        ),
        _ => panic!("no family `{name}`"),
    };
    Circuit::new(inputs, outputs, &statements)
}

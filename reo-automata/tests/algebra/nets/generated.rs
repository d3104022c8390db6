//! Seeded random nets, with loops, merges and every kind of primitive.

use fastrand::Rng;

use super::circuit::Circuit;

pub const PLAIN: &[&str] = &[
    "",
    "",
    "fifo1()",
    "fifo1()",
    "fifo1()",
    "fifo1_full()",
    "fifo(2)",
    "fifo_full(1)",
    "overwrite(2)",
    "variable()",
    "signal()",
    "map(f)",
];
pub const CHOOSY: &[&str] = &[
    "",
    "fifo1()",
    "fifo1_full()",
    "fifo(1)",
    "lossy()",
    "filter(p)",
    "filter(q)",
    "map_ref(g)",
    "scan(s)",
];

/// A net with inputs `a`, `b` and output `z`, and its text.
pub fn generate(rng: &mut Rng, channels: &[&str]) -> (Circuit, String) {
    const NODES: [&str; 6] = ["a", "b", "x", "y", "w", "z"];
    let mut text = String::new();
    let mut channel =
        |rng: &mut Rng, from: &str, to: &str| match channels[rng.usize(..channels.len())] {
            "" => text += &format!("{from} -> {to}; "),
            part => text += &format!("{from} -> {part} -> {to}; "),
        };
    for to in 2..NODES.len() {
        let from = NODES[rng.usize(..to)];
        channel(rng, from, NODES[to]);
    }
    if rng.bool() {
        let (from, to) = (NODES[rng.usize(..6)], NODES[rng.usize(2..6)]);
        channel(rng, from, to);
    }
    for _ in 0..rng.usize(..3) {
        let [p, q, r] = [0, 2, 2].map(|first| NODES[rng.usize(first..6)]);
        text += &match rng.u8(..6) {
            0 | 1 => format!("({p}, {q}) -> sync_drain(); "),
            2 => format!("({p}, {q}) -> seq(); "),
            3 => format!("({p}, {q}) -> async_drain(); "),
            4 => format!("{p} -> router() -> ({q}, {r}); "),
            _ => format!("(a, {p}) -> zip() -> unzip() -> ({q}, {r}); "),
        };
    }
    (Circuit::new("a b", "z", &text), text)
}

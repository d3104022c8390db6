//! Draws random connectors, and writes those that are worth running to `generated.rs`.

use std::collections::HashSet;
use std::fmt::Write;

use fastrand::Rng;

use crate::model::{Net, Verdict};

const CONNECTORS: usize = 130;

/// One connector in this many has a dead port or a deadlock.
const STUCK_ONE_IN: usize = 10;

/// Pieces of wiring between nodes of the one port type. `<` stands for a node that feeds the piece,
/// `>` for one that it feeds, `B` for a buffer and `C` for a channel. Repeats are weights.
const PIECES: &[&str] = &[
    "< B >",
    "< B >",
    "< B >",
    "< B >",
    "< B >",
    "< C >",
    "< C >",
    "< C >",
    "< C B >",
    "< C B >",
    "< B C >",
    "< B C >",
    "< >",
    "<< B >",
    "< B >>",
    "<< merge() >",
    "<< priority() >",
    "<< priority() >",
    "< replicate() >>",
    "< router() >>",
    "< router() >>",
    "<<< priority() B >",
    "< route(pick) >>",
    "< B route(pick) >>",
    "< map_ref(split) unzip() >>",
    "<< zip() map(next) >",
    "<< zip() C map_ref(peek) >",
    "<< gather() filter(most) map(next) >",
    "< share() C map_ref(peek) >",
    "< signal() fifo1() map_ref(peek) >",
    "<< sync_drain()",
    "<< sync_drain()",
    "<< async_drain()",
    "<< seq()",
    "< C drain()",
    "repeat(value(3)) >",
];

const BUFFERS: &[&str] = &[
    "fifo1()",
    "fifo1()",
    "fifo1()",
    "fifo1_full(value(1))",
    "fifo(1)",
    "fifo(2)",
    "fifo_from(1, [value(2)])",
    "fifo_from(3, [value(4), value(7)])",
    "unbounded()",
    "overwrite(1)",
    "overwrite(2)",
    "variable()",
];

const CHANNELS: &[&str] = &[
    "lossy()",
    "lossy()",
    "lossy()",
    "detachable()",
    "detachable()",
    "filter(even)",
    "filter(most)",
    "map(next)",
    "map_ref(peek)",
    "scan(0, total)",
];

/// A connector that grows piece by piece. Nodes are numbers, and the first ones are the inputs.
struct Draft<'a> {
    rng: &'a mut Rng,
    /// For each node, whether an arrow leaves it.
    read: Vec<bool>,
    chains: Vec<String>,
}

fn name(node: usize) -> String {
    char::from(b'a' + node as u8).to_string()
}

impl Draft<'_> {
    /// Draws 32 bits, so that the corpus is the same on every platform.
    fn below(&mut self, bound: usize) -> usize {
        self.rng.u32(..bound as u32) as usize
    }

    fn choose<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.below(options.len())]
    }

    /// Mostly a node that nothing reads yet; any other makes a fan-out.
    fn source(&mut self, used: &[usize]) -> Option<usize> {
        let free: Vec<_> = (0..self.read.len()).filter(|node| !used.contains(node)).collect();
        let unread: Vec<_> = free.iter().copied().filter(|&node| !self.read[node]).collect();
        let options = if unread.is_empty() || self.below(3) == 0 { free } else { unread };
        let node = (!options.is_empty()).then(|| self.choose(&options))?;
        self.read[node] = true;
        Some(node)
    }

    /// Mostly a new node; any other makes a merge, and often a feedback loop.
    fn sink(&mut self, used: &[usize]) -> usize {
        let node = self.below(self.read.len());
        if self.below(3) == 0 && !used.contains(&node) {
            return node;
        }
        self.read.push(false);
        self.read.len() - 1
    }

    fn add_piece(&mut self) -> Option<()> {
        let (mut used, mut terms) = (Vec::new(), Vec::new());
        for word in self.choose(PIECES).split(' ') {
            terms.push(match word {
                "B" => self.choose(BUFFERS).to_owned(),
                "C" => self.choose(CHANNELS).to_owned(),
                _ if word.starts_with(['<', '>']) => {
                    let mut nodes = Vec::new();
                    for end in word.chars() {
                        let node = if end == '<' { self.source(&used)? } else { self.sink(&used) };
                        used.push(node);
                        nodes.push(name(node));
                    }
                    if nodes.len() == 1 {
                        nodes.remove(0)
                    } else {
                        format!("({})", nodes.join(", "))
                    }
                }
                _ => word.to_owned(),
            });
        }
        self.chains.push(terms.join(" -> ") + ";");
        Some(())
    }
}

/// Inputs, outputs and chains of arrows.
fn draw(rng: &mut Rng) -> Option<[Vec<String>; 3]> {
    let mut draft = Draft { rng, read: Vec::new(), chains: Vec::new() };
    let inputs = draft.choose(&[1, 1, 2, 2, 2, 3]);
    draft.read = vec![false; inputs];
    for _ in 0..draft.choose(&[3, 3, 4, 4, 5]) {
        draft.add_piece()?;
    }
    if draft.read[..inputs].contains(&false) {
        return None;
    }
    let outputs =
        (inputs..draft.read.len()).filter(|&node| !draft.read[node] || draft.below(8) == 0);
    let outputs: Vec<_> = outputs.map(name).collect();
    (1..=3)
        .contains(&outputs.len())
        .then(|| [(0..inputs).map(name).collect(), outputs, draft.chains])
}

fn generate() -> String {
    let mut rng = Rng::with_seed(1);
    let mut text = "//! Written by `generator.rs`; `REO_REGENERATE=1 cargo test --test conformance` renews it.\n\ncorpus! {\n".to_owned();
    let mut wirings = HashSet::new();
    while wirings.len() < CONNECTORS {
        let Some([inputs, outputs, chains]) = draw(&mut rng) else { continue };
        let wiring = chains.join(" ");
        let net = Net::new(&inputs, &outputs, &wiring);
        if net.guards_a_result()
            || net.has_signal_loop()
            || !(3..=24).contains(&net.number_of_steps())
        {
            continue;
        }
        let verdict = Verdict::of(&net);
        let allow = match &verdict.allowances()[..] {
            [] => String::new(),
            checks => format!(" allow({})", checks.join(", ")),
        };
        let number = wirings.len();
        let wanted = allow.is_empty() != number.is_multiple_of(STUCK_ONE_IN);
        if wanted && !verdict.endless && wirings.insert(wiring.clone()) {
            let (inputs, outputs) = (inputs.join(", "), outputs.join(", "));
            writeln!(text, "    Random{number}({inputs} => {outputs}){allow} {{ {wiring} }}")
                .unwrap();
        }
    }
    text + "}\n"
}

#[test]
fn the_generated_corpus_is_up_to_date() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/conformance/corpus/generated.rs");
    let text = generate();
    if std::env::var_os("REO_REGENERATE").is_some() {
        std::fs::write(path, &text).unwrap();
    }
    let stored = std::fs::read_to_string(path).unwrap();
    assert!(stored.lines().eq(text.lines()), "run this test again with REO_REGENERATE=1");
}

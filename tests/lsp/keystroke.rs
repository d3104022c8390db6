//! Types lines into a `reo!`, and times how long rust-analyzer then takes to know the new expansion.
//! That is the macro, unoptimised as editors run it, and the server's own work on the result.

#[expect(dead_code, reason = "it asks one question")]
mod buffer;
mod server;

use std::time::Instant;

/// Some saved text, and the line that is typed after it.
const LINES: [(&str, &str); 4] = [
    ("let lanes[width];", "jobs -> map(|job| job.topic.len()) -> fifo(4) -> drain();"),
    (
        "on (closed item) => Due;",
        "on (item, batch) if buffer.is_empty() => Due { batch = vec![item]; }",
    ),
    ("let halved = reading / 2;", "let peak: u32 = reading.max(fby(0, peak));"),
    ("readers.vote -> fifo1() -> votes;", "readers.reply -> signal() -> drain();"),
];

/// The closing brackets that an editor has added after this text.
fn closers(typed: &str) -> String {
    let mut open = Vec::new();
    for char in typed.chars() {
        if let Some(kind) = "([{".find(char) {
            open.push(&")]}"[kind..=kind]);
        } else if ")]}".contains(char) {
            open.pop();
        }
    }
    open.into_iter().rev().collect()
}

fn main() {
    let mut buffer = buffer::open();
    buffer.diagnostics();
    println!("median ms  slowest ms  line");
    for (saved, line) in LINES {
        let keystrokes = (1..=line.len()).map(|len| {
            let start = Instant::now();
            buffer.edit(saved, &format!("{saved}\n{}{}", &line[..len], closers(&line[..len])));
            let name = buffer.find("joined: $Reader");
            assert_eq!(buffer.definitions(name).len(), 1);
            start.elapsed().as_millis()
        });
        let mut times: Vec<_> = keystrokes.collect();
        times.sort_unstable();
        println!("{:9}  {:10}  {line}", times[times.len() / 2], times[times.len() - 1]);
    }
}

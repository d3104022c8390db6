//! Tests of the whole macro as a function from tokens to tokens. What rustc makes of its output is
//! tested in the workspace's `tests/ui` and `tests/editor`.

mod expansion;
mod findings;
mod layers;
mod limits;
mod mutation;

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use proc_macro2::TokenStream;

/// Valid input that uses most of the language. The fuzzer starts from these too.
const SEEDS: [&str; 8] = [
    include_str!("seeds/answers.reo"),
    include_str!("seeds/arrays.reo"),
    include_str!("seeds/automaton.reo"),
    include_str!("seeds/dataflow.reo"),
    include_str!("seeds/functions.reo"),
    include_str!("seeds/parties.reo"),
    include_str!("seeds/parts.reo"),
    include_str!("seeds/time.reo"),
];

/// The stack that rustc and rust-analyzer give a macro.
const STACK: usize = 8 << 20;

/// Far more than any expansion needs, even on a busy machine.
const DEADLINE: Duration = Duration::from_secs(60);

fn tokens(text: &str) -> TokenStream {
    text.parse().expect("the brackets match")
}

/// Expands `text`, and gives what `read` makes of the output. A panic or a hang names the input.
fn expand<T: Send + 'static>(text: &str, read: fn(TokenStream) -> T) -> T {
    expand_by(crate::expand::expand, text, read)
}

fn expand_by<T: Send + 'static>(
    expand: fn(TokenStream) -> TokenStream,
    text: &str,
    read: fn(TokenStream) -> T,
) -> T {
    let (sender, receiver) = mpsc::channel();
    let input = text.to_owned();
    let work = move || sender.send(read(expand(tokens(&input))));
    std::thread::Builder::new().stack_size(STACK).spawn(work).expect("a thread starts");
    receiver.recv_timeout(DEADLINE).unwrap_or_else(|error| match error {
        RecvTimeoutError::Timeout => panic!("no answer for:\n{text:.2000}"),
        RecvTimeoutError::Disconnected => panic!("a panic for:\n{text:.2000}"),
    })
}

/// The message of each error in an expansion.
pub fn errors(output: TokenStream) -> Vec<String> {
    let trees: Vec<_> = output.into_iter().map(|tree| tree.to_string()).collect();
    let calls = trees.windows(3).filter(|call| call[0] == "compile_error");
    let message = |block: &str| {
        syn::parse_str::<syn::LitStr>(block.trim_matches(['{', '}', ' ']))
            .expect("an error holds one string")
    };
    calls.map(|call| message(&call[2]).value()).collect()
}

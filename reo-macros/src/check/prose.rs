//! Pieces of messages.

use std::fmt::Write;

use quote::ToTokens;

/// How many items a list shows before it only counts the rest.
const SHOWN: usize = 8;

/// An error with rustc's kind of footnotes.
pub struct Message(String);

impl Message {
    pub fn new(headline: String) -> Self {
        Self(headline)
    }

    pub fn note(&mut self, text: &str) {
        _ = write!(self.0, "\nnote: {text}");
    }

    pub fn help(&mut self, text: &str) {
        _ = write!(self.0, "\nhelp: {text}");
    }

    /// A note, and under it an indented line for each item. Of a long list it shows both ends.
    pub fn listing(&mut self, heading: &str, items: &[String]) {
        self.note(heading);
        let skipped = if items.len() > 2 * SHOWN + 1 { SHOWN..items.len() - SHOWN } else { 0..0 };
        for (at, item) in items.iter().enumerate() {
            if !skipped.contains(&at) {
                _ = write!(self.0, "\n    {item}");
            } else if at == skipped.start {
                _ = write!(self.0, "\n    … {} more …", skipped.len());
            }
        }
    }

    pub fn qualified(self, circumstance: &str) -> Self {
        Self(qualified(&self.0, circumstance))
    }

    pub fn at(self, tokens: impl ToTokens) -> syn::Error {
        syn::Error::new_spanned(tokens, self.0)
    }
}

/// The same message, with a circumstance at the end of its first clause.
pub fn qualified(message: &str, circumstance: &str) -> String {
    let (headline, rest) = message.split_at(message.find(['\n', ';']).unwrap_or(message.len()));
    format!("{headline} {circumstance}{rest}")
}

/// `a`, `a and b`, `a, b and c`.
pub fn list(items: &[String], conjunction: &str) -> String {
    match items {
        [] => String::new(),
        [only] => only.clone(),
        _ if items.len() > SHOWN => {
            let shown = SHOWN / 2;
            format!("{} {conjunction} {} more", items[..shown].join(", "), items.len() - shown)
        }
        [first @ .., last] => format!("{} {conjunction} {last}", first.join(", ")),
    }
}

/// `1 value`, `2 values`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Numbers the steps of a run, and says only once what happens several times in a row.
pub fn numbered(steps: &[String]) -> Vec<String> {
    let mut done = 0;
    let line = |same: &[String]| {
        let first = done + 1;
        done += same.len();
        if first == done {
            format!("{first}. {}", same[0])
        } else {
            format!("{first}-{done}. {}", same[0])
        }
    };
    steps.chunk_by(PartialEq::eq).map(line).collect()
}

/// What tasks do in one step, given the names of its inputs and outputs.
pub fn operations(inputs: &[String], outputs: &[String]) -> String {
    let sides = [("send to", inputs), ("receive from", outputs)].into_iter();
    let phrases = sides
        .filter(|(_, ports)| !ports.is_empty())
        .map(|(verb, ports)| format!("{verb} {}", list(ports, "and")));
    phrases.collect::<Vec<_>>().join(", ")
}

//! Feeds text to the macro, which must neither panic nor hang. `fuzz/run` starts it.

#![no_main]

// Only the compiler can link a proc-macro crate, so its modules are compiled in here.
#[path = "../../reo-macros/src"]
mod stages {
    pub mod check;
    pub mod emit;
    pub mod errors;
    pub mod expand;
    pub mod flatten;
    pub mod import;
    pub mod machine;
    pub mod picture;
    pub mod primitives;
    pub mod resolve;
    pub mod syntax;
    pub mod tokens;
}
use stages::*;

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(tokens) = text.parse() {
        expand::expand(tokens);
    }
});

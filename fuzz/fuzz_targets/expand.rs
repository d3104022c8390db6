//! Feeds text to the macro, which must neither panic nor hang. `fuzz/run` starts it.

#![no_main]

extern crate proc_macro;

// Only the compiler can link a proc-macro crate, so its modules are compiled in here.
#[path = "../../reo-macros/src"]
mod stages {
    pub mod bounds;
    pub mod check;
    pub mod declare;
    #[expect(dead_code, unused_imports, reason = "the fuzzer asks for both expansions, and no derive")]
    pub mod editor;
    pub mod emit;
    pub mod errors;
    pub mod expand;
    pub mod flatten;
    pub mod import;
    pub mod library;
    #[expect(dead_code, reason = "only rustc calls its derive")]
    pub mod own_use;
    pub mod picture;
    pub mod primitives;
    pub mod resolve;
    pub mod syntax;
    pub mod tokens;
    pub mod typing;
}
use stages::*;

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(tokens) = text.parse::<proc_macro2::TokenStream>() {
        expand::expand(tokens.clone());
        expand::expand_for_editor(tokens);
    }
});

//! Draws a definition.

use proc_macro2::TokenStream;

use crate::emit::Emitter;
use crate::flatten::Flat;

/// Paragraphs for the struct's docs, and items to emit beside it.
pub fn draw(_emitter: &Emitter, _flat: Option<&Flat>) -> (Vec<String>, TokenStream) {
    (Vec::new(), TokenStream::new())
}

//! What `#[reo(remote)]` adds to a definition.

use proc_macro2::TokenStream;

use super::Emitter;

pub(super) fn items(_emitter: &Emitter) -> TokenStream {
    TokenStream::new()
}

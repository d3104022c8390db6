//! Writes the steps that the macro has composed as code.

mod patches;
mod program;
mod writer;

use proc_macro2::TokenStream;
use quote::quote;

use super::Emitter;
use crate::check::Subject;
use crate::flatten::{Flat, common_patches, specimens};

/// A constant expression of type `Composed`. Without a `flat`, only `new` knows the size.
pub(super) fn composed(emitter: &Emitter, flat: Option<&Flat>) -> TokenStream {
    let &Emitter { library, id, definition, private: ref hidden, .. } = emitter;
    let nets = match flat {
        _ if definition.syntax.options.lazy.is_present() => Vec::new(),
        None => specimens(library, id),
        Some(flat) => match Subject::new(library, id, flat).connector() {
            Some(connector) => {
                let program = program::program(connector, hidden);
                return quote!(#hidden::Composed::Whole(#program));
            }
            None => Vec::new(),
        },
    };
    let patches = patches::patches(&common_patches(&nets), hidden);
    quote!(#hidden::Composed::Partly(#patches))
}

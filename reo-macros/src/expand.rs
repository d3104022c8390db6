//! The whole macro, as a plain function from tokens to tokens.

use proc_macro2::TokenStream;

use crate::errors::Errors;
use crate::{check, emit, flatten, import, resolve, syntax};

pub fn expand(input: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let mut unit = syntax::parse(input, &mut errors);
    if let Some(request) = import::request_next(&unit) {
        return request;
    }
    let mut output = std::mem::take(&mut unit.strays);
    let mut library = resolve::resolve(unit, &mut errors);
    let flats = flatten::flatten_all(&mut library, &mut errors);
    resolve::infer_bounds(&mut library);
    let notes = check::check_all(&library, &flats, &mut errors);
    for id in library.local() {
        if !library[id].has_ports {
            output.extend(emit::unknown(&library, id, &errors));
            continue;
        }
        output.extend(emit::definition(
            &library,
            id,
            flats[id.index()].as_ref(),
            &notes[id.index()],
        ));
    }
    output.extend(errors.into_tokens());
    output
}

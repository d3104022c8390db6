//! The whole macro, as a plain function from tokens to tokens.

use proc_macro2::TokenStream;

use crate::bounds::Bounded;
use crate::errors::Errors;
use crate::library::Library;
use crate::syntax::Unit;
use crate::{
    bounds, check, declare, editor, emit, flatten, import, picture, resolve, syntax, typing,
};

/// What rustc gets.
pub fn expand(input: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let mut unit = syntax::parse(input, &mut errors);
    if let Some(request) = import::request_next(&unit) {
        return request;
    }
    let mut output = std::mem::take(&mut unit.strays);
    let bounded = analyse(unit, &mut errors);
    let checked = check::check(bounded, &mut errors);
    let drawn = picture::draw(checked);
    output.extend(emit::emit(&drawn, &errors));
    output.extend(errors.into_tokens());
    output
}

/// What rust-analyzer gets.
pub fn expand_for_editor(input: TokenStream) -> TokenStream {
    if syntax::check_limits(&input).is_err() {
        return expand(input);
    }
    let mut written = syntax::parse(input.clone(), &mut Errors::default());
    let mut output = editor::offers(&written);
    if let Some(request) = editor::request_next(&written) {
        output.extend(request);
        return output;
    }
    let (strays, typed) = (std::mem::take(&mut written.strays), editor::without_cursor(&input));
    let (is_completing, mut errors) = (typed.is_some(), Errors::default());
    let unit = syntax::parse(typed.unwrap_or(input), &mut errors);
    let bounded = analyse(unit, &mut errors);
    output.extend([editor::views(written, &bounded), strays]);
    if !is_completing {
        let drawn = picture::leave_blank(check::check(bounded, &mut errors));
        output.extend(editor::interface(&drawn, errors));
    }
    output
}

fn analyse(unit: Unit, errors: &mut Errors) -> Library<Bounded> {
    let named = import::gather(unit, errors);
    let declared = declare::declare(named, errors);
    let resolved = resolve::resolve(declared, errors);
    let typed = typing::match_arrows(resolved, errors);
    bounds::infer(flatten::flatten(typed, errors))
}

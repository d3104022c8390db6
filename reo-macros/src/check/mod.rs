//! Looks for protocol bugs.

use crate::errors::Errors;
use crate::flatten::Flat;
use crate::resolve::Library;

/// Checks the local definitions, and gives for each definition the paragraphs to add to its docs.
pub fn check_all(
    _library: &Library,
    flats: &[Option<Flat>],
    _errors: &mut Errors,
) -> Vec<Vec<String>> {
    vec![Vec::new(); flats.len()]
}

//! Input that once made the macro panic or hang, as the mutation test or the fuzzer found it.

use super::{errors, expand};

/// Each with words from its one error.
const FINDINGS: &[(&str, &str)] = &[
    ("#[reo(lazy())] connector C { input a: u8; a -> drain(); }", "is written `lazy`"),
    ("#[reo(allow(deadlock()))] connector C { input a: u8; a -> drain(); }", "is written `allow("),
];

#[test]
fn each_finding_gets_its_error() {
    for (text, wanted) in FINDINGS {
        let errors = expand(text, errors);
        assert!(matches!(&errors[..], [error] if error.contains(wanted)), "{text}: {errors:?}");
    }
}

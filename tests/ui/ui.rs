//! Compile errors, compared with the snapshots beside them. `TRYBUILD=overwrite` renews those.

#[test]
fn errors_read_as_in_their_snapshots() {
    trybuild::TestCases::new().compile_fail("*/*.rs");
}

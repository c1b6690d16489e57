//! Mistakes that `cargo build` must refuse, with the messages it gives. `TRYBUILD=overwrite` renews them.

#[test]
fn mistakes_are_compile_errors() {
    trybuild::TestCases::new().compile_fail("tests/ui/*.rs");
}

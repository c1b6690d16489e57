//! Any text gets diagnostics, and an accepted one passes through every later stage, without a panic.
#![no_main]

#[path = "../../cl-check/tests/suite/exercise.rs"]
mod exercise;

use cl_check::{Options, Source, Standard, check};
use std::hint::black_box;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    let standard = [Standard::Cl20, Standard::Cl30]
        .into_iter()
        .find(|standard| text.contains(standard.name()));
    let options = Options {
        standard: standard.unwrap_or_default(),
        ..Options::default()
    };
    let files = [("main.cl", &*text), ("empty.h", "")];
    let checked = check(
        vec![Source::new("main.cl", &*text)],
        &options,
        &&files[..],
        exercise::exercise,
    );
    assert!(checked.output.is_some(), "the checker failed");
    for diagnostic in &checked.diagnostics {
        black_box((diagnostic.short(), diagnostic.json()));
    }
});

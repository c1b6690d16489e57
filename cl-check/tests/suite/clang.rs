//! clang 19, the oracle. `CLANG` names another executable.

use crate::support::{MAIN, Scratch};
use std::collections::BTreeMap;
use std::process::Command;

/// The first error on each line of `source` that has one.
pub fn errors(source: &str, flags: &str) -> BTreeMap<u32, String> {
    let mut command = Command::new(std::env::var("CLANG").unwrap_or("clang-19".to_owned()));
    command.args(
        "-x cl -cl-std=CL1.2 -target spir64 -fsyntax-only -ferror-limit=0 -fno-caret-diagnostics"
            .split(' '),
    );
    let outcome = Scratch::new()
        .write(MAIN, source)
        .run(command.args(flags.split_whitespace()).arg(MAIN));
    let mut errors = BTreeMap::new();
    for (place, message) in outcome
        .stderr
        .lines()
        .filter_map(|line| line.split_once(" error: "))
    {
        let line = place.split(':').nth(1).and_then(|line| line.parse().ok());
        errors
            .entry(line.unwrap_or_else(|| panic!("{}", outcome.stderr)))
            .or_insert(message.to_owned());
    }
    assert_eq!(
        outcome.status,
        Some(i32::from(!errors.is_empty())),
        "{}",
        outcome.stderr
    );
    errors
}

//! Faults from public bug reports. `topic.bad.cl` marks its fault with `// EXPECT severity: word|word`,
//! and `topic.ok.cl` is the fix. The marks are model-labelled.

use crate::support::{assert_none, diagnose, is_error, read_all};
use cl_check::Diagnostic;

pub fn flags(text: &str) -> &str {
    text.lines()
        .next()
        .and_then(|line| line.strip_prefix("// FLAGS:"))
        .unwrap_or_default()
}

#[test]
fn faults_are_named_and_fixes_are_silent() {
    let mut problems = Vec::new();
    for (name, text) in read_all("cases") {
        let (mut source, mut mark) = (String::new(), None);
        for (line, number) in text.lines().zip(1u32..) {
            let (code, expected) = line.split_once("// EXPECT ").unwrap_or((line, ""));
            mark = mark.or(expected
                .split_once(':')
                .map(|(severity, words)| (number, severity == "error", words)));
            source += &format!("{}\n", code.trim_end());
        }
        assert_eq!(mark.is_some(), name.ends_with(".bad.cl"), "{name}");
        let found = diagnose(&source, flags(&text), &[]);
        let passes = mark.map_or(found.is_empty(), |(line, rejects, words)| {
            let fits = |diagnostic: &Diagnostic| {
                let text = diagnostic.short().to_lowercase();
                is_error(diagnostic) == rejects
                    && diagnostic.location.line.abs_diff(line) <= 1
                    && words
                        .split('|')
                        .any(|word| text.contains(&word.trim().to_lowercase()))
            };
            found.iter().any(fits) && found.iter().any(is_error) == rejects
        });
        if !passes {
            problems.push(format!(
                "{name}: wanted {mark:?}\n{}",
                found.iter().map(Diagnostic::short).collect::<String>()
            ));
        }
    }
    assert_none(&problems);
}

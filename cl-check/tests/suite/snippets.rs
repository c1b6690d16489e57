//! The files in `tests/snippets`, which mark every diagnostic that they get.
//!
//! `//# title` starts a snippet, with any options after a `|`. `//~ error: a & b` marks a line that has one
//! error, whose text holds `a` and `b`; `//~ warning: ...` likewise. A line without a mark has no diagnostic.
//! clang must reject the same lines, except those that hold `/*!clang*/`.

use crate::support::{MAIN, assert_none, diagnose, is_error, read_all};
use cl_check::{Diagnostic, Lint};

pub struct Snippet {
    name: String,
    pub flags: String,
    pub source: String,
}

pub fn all() -> Vec<Snippet> {
    let mut snippets = Vec::new();
    for (file, text) in read_all("snippets") {
        for (heading, source) in text.split("//# ").filter_map(|part| part.split_once('\n')) {
            let (title, flags) = heading.split_once(" | ").unwrap_or((heading, ""));
            snippets.push(Snippet {
                name: format!("{file}: {title}"),
                flags: flags.to_owned(),
                source: source.to_owned(),
            });
        }
    }
    snippets
}

fn mark(line: &str) -> Option<(bool, &str)> {
    line.split_once("//~ ")?
        .1
        .split_once(": ")
        .map(|(severity, words)| (severity == "error", words))
}

#[test]
fn diagnostics_are_as_marked() {
    let mut problems = Vec::new();
    for Snippet {
        name,
        flags,
        source,
    } in all()
    {
        let mut found = diagnose(&source, &flags, &[]);
        for (line, number) in source.lines().zip(1..) {
            let here: Vec<_> = found
                .extract_if(.., |diagnostic| diagnostic.location.line == number)
                .collect();
            let text: String = here.iter().map(Diagnostic::short).collect();
            let fits = match (mark(line), &here[..]) {
                (None, []) => true,
                (Some((rejects, words)), [only]) => {
                    is_error(only) == rejects && words.split(" & ").all(|word| text.contains(word))
                }
                _ => false,
            };
            if !fits {
                problems.push(format!("{name}: {line}\n{text}"));
            }
        }
        problems.extend(
            found
                .iter()
                .map(|stray| format!("{name}: {}", stray.short())),
        );
    }
    assert_none(&problems);
}

#[test]
fn clang_agrees_with_the_marks() {
    let mut problems = Vec::new();
    for Snippet {
        name,
        flags,
        source,
    } in all()
    {
        let errors = crate::clang::errors(&source, &flags);
        for (line, number) in source.lines().zip(1..) {
            let rejects = mark(line).is_some_and(|mark| mark.0);
            if errors.contains_key(&number) != (rejects != line.contains("/*!clang*/")) {
                problems.push(format!(
                    "{name}: {line}\n    clang: {:?}",
                    errors.get(&number)
                ));
            }
        }
    }
    assert_none(&problems);
}

#[test]
fn every_lint_has_a_snippet_and_an_entry_in_the_docs() {
    let docs =
        std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/lints.md")).unwrap();
    let snippets = all();
    for name in Lint::ALL.iter().map(|lint| lint.name()) {
        assert!(
            docs.contains(&format!("| `{name}` |")),
            "docs/lints.md lacks `{name}`"
        );
        assert!(
            snippets
                .iter()
                .any(|snippet| snippet.source.contains(&format!("[{name}]"))),
            "no snippet has `{name}`"
        );
    }
}

#[test]
fn an_error_shows_its_macros_and_includes() {
    let files = [
        ("lib/outer.h", "#pragma once\n#include \"inner.h\"\n"),
        (
            "lib/inner.h",
            "#define ABS(x) fabsf(x)\n#define NORM(x) ABS(x)\nfloat f(float x) { return NORM(x); }\n",
        ),
    ];
    let found = diagnose(
        "#include <outer.h>\n#include \"lib/outer.h\"\n",
        "-I lib",
        &files,
    );
    let expected = format!(
        "lib/inner.h:3:27: error: call to undeclared function `fabsf`
lib/inner.h:3:27: help: write `fabs`: OpenCL C's math functions take any floating-point type
lib/inner.h:2:17: note: in the expansion of macro `NORM`
lib/inner.h:1:16: note: in the expansion of macro `ABS`
lib/outer.h:2:10: note: in a file included here
{MAIN}:1:10: note: in a file included here
"
    );
    assert_eq!(
        found.iter().map(Diagnostic::short).collect::<String>(),
        expected
    );
}

#[test]
fn long_long_reaches_the_driver_as_long() {
    let source = "_Static_assert(sizeof(long long) + sizeof(long unsigned long int) + sizeof(1ULL) == 24, \"\");";
    let sources = vec![cl_check::Source::new(MAIN, source)];
    let checked = cl_check::check(sources, &Default::default(), &&[][..], |program| {
        program.driver_text().text
    });
    assert_eq!(checked.diagnostics, []);
    assert_eq!(
        crate::clang::errors(&checked.output.unwrap(), ""),
        Default::default()
    );
}

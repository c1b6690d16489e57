//! The words that stand for numbers which only rustc knows, while `cargo build` checks a program.

use super::diagnostic::Diagnostic;

const PREFIX: &str = "__cl_unknown";

/// A constant whose value the checker is given only at run time.
pub struct UnknownConstant;

impl UnknownConstant {
    /// The word for one of the numbers in the constant of that name.
    pub fn word(name: &str, position: usize) -> String {
        format!("{PREFIX}{position}_{name}")
    }

    /// The name of the constant that the word is part of, if it is such a word.
    pub(crate) fn name_in(word: &str) -> Option<&str> {
        Some(word.strip_prefix(PREFIX)?.split_once('_')?.1)
    }

    /// The text with the constant's name in place of each `((TYPE)WORD)`, as the user wrote it.
    pub fn restore_names(mut text: &str) -> String {
        let mut restored = String::new();
        while let Some(start) = text.find(PREFIX) {
            let is_letter = |c: char| c.is_alphanumeric() || c == '_';
            let (before, rest) = text.split_at(start);
            let after = rest.trim_start_matches(is_letter);
            let word = &rest[..rest.len() - after.len()];
            let cast = before
                .strip_suffix(')')
                .map(|open| open.trim_end_matches(is_letter));
            let outside = cast
                .and_then(|open| open.strip_suffix("(("))
                .zip(after.strip_prefix(')'));
            let (before, after) = outside.unwrap_or((before, after));
            restored += before;
            restored += Self::name_in(word).unwrap_or(word);
            text = after;
        }
        restored + text
    }

    /// Words the error for a use that needs the value. `subject` is what cannot wait for it.
    pub(crate) fn explain(error: &mut Diagnostic, subject: &str, name: &str) {
        error.message = format!("{subject} cannot depend on the Rust constant `{name}`");
        error
            .help(
                "`#define` the number in OpenCL C instead; Rust can read it from the \
                kernel's module",
            )
            .note(
                "`cargo build` checks the program before rustc has computed the value",
                None,
            );
    }
}

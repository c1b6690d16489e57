//! Puts the checker's diagnostics on the call's tokens.

use crate::input::Input;
use crate::report::Report;
use cl_check::{Diagnostic, Location, Severity, UnknownConstant};

pub fn place(diagnostic: &Diagnostic, input: &Input, report: &mut Report) {
    let mut diagnostic = diagnostic.clone();
    // The definition of a Rust constant's macro is no text of the user's.
    let is_stand_in = |place: &Location| place.file == "<run-time define>";
    diagnostic
        .notes
        .retain(|note| !note.location.as_ref().is_some_and(is_stand_in));
    let diagnostic = &diagnostic;
    let own_tokens = input.tokens_at(&diagnostic.location);
    let message = if own_tokens.is_some() {
        without_snippet(diagnostic)
    } else {
        with_snippet(diagnostic)
    };
    let message = UnknownConstant::restore_names(&message);
    // The last note on an included file is the `#include` in one of the call's own sources.
    let trail = diagnostic
        .notes
        .iter()
        .rev()
        .filter_map(|note| note.location.as_ref());
    let spans = [&diagnostic.location]
        .into_iter()
        .chain(trail)
        .find_map(|location| input.spans_at(location));
    let spans = spans.unwrap_or_else(|| input.nearest(&diagnostic.location));
    match diagnostic.severity {
        Severity::Error => report.error_between(spans, &message),
        Severity::Warning => report.warning(
            spans.0,
            diagnostic.lint.map_or("warning", |lint| lint.name()),
            &message,
        ),
    }
}

fn without_snippet(diagnostic: &Diagnostic) -> String {
    let mut message = diagnostic.title();
    for note in &diagnostic.notes {
        message += &format!("\n{}: {}", note.kind.name(), note.message);
        if let Some(place) = &note.location {
            message += &format!(" ({}:{})", place.file, place.line);
        }
    }
    message
}

/// rustc cannot point into a string or at a file that is not Rust, so the message shows the place
/// itself.
fn with_snippet(diagnostic: &Diagnostic) -> String {
    let text = diagnostic.human(false);
    text.split_once(": ")
        .map_or(text.as_str(), |(_severity, rest)| rest)
        .trim_end()
        .to_owned()
}

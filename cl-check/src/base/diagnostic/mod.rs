//! Errors and warnings, as data.

mod render;
pub(crate) mod report;

use crate::base::lint::Lint;
use crate::base::text::source::Location;

/// Whether a diagnostic rejects the program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    /// The program is rejected.
    Error,
    /// The program is accepted.
    Warning,
}

/// What a line under a diagnostic is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoteKind {
    /// What to write instead.
    Help,
    /// A fact that explains the diagnostic.
    Note,
}

/// A line under a diagnostic.
#[derive(Clone, Debug, PartialEq)]
pub struct Note {
    /// Help or fact.
    pub kind: NoteKind,
    /// The text.
    pub message: String,
    /// The other place that it speaks of, if any.
    pub location: Option<Location>,
}

/// One error or warning.
#[derive(Clone, Debug, PartialEq)]
pub struct Diagnostic {
    /// Error or warning.
    pub severity: Severity,
    /// The lint that reported it, if one did.
    pub lint: Option<Lint>,
    /// The cause.
    pub message: String,
    /// The place.
    pub location: Location,
    /// Fixes, related places, and the macros and includes on the way to the place.
    pub notes: Vec<Note>,
}

impl Diagnostic {
    pub(crate) fn help(&mut self, message: impl Into<String>) -> &mut Self {
        let after_other_help = self
            .notes
            .iter()
            .take_while(|note| note.kind == NoteKind::Help)
            .count();
        self.notes.insert(
            after_other_help,
            Note {
                kind: NoteKind::Help,
                message: message.into(),
                location: None,
            },
        );
        self
    }

    pub(crate) fn note(
        &mut self,
        message: impl Into<String>,
        location: Option<Location>,
    ) -> &mut Self {
        self.notes.push(Note {
            kind: NoteKind::Note,
            message: message.into(),
            location,
        });
        self
    }
}

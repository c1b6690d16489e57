//! The three message formats.

use super::{Diagnostic, NoteKind, Severity};
use crate::base::text::source::Location;
use std::fmt::Write;

const RED: &str = "\x1b[1;31m";
const YELLOW: &str = "\x1b[1;33m";
const BLUE: &str = "\x1b[1;34m";
const BOLD: &str = "\x1b[1m";

impl Severity {
    fn name(self) -> &'static str {
        if self == Self::Error {
            "error"
        } else {
            "warning"
        }
    }
}

impl NoteKind {
    /// `help` or `note`.
    pub fn name(self) -> &'static str {
        if self == Self::Help { "help" } else { "note" }
    }
}

fn paint(colour: bool, style: &str, text: &str) -> String {
    if colour {
        format!("{style}{text}\x1b[0m")
    } else {
        text.to_owned()
    }
}

impl Diagnostic {
    /// The message, with the lint's name after it.
    pub fn title(&self) -> String {
        self.lint.map_or_else(
            || self.message.clone(),
            |lint| format!("{} [{}]", self.message, lint.name()),
        )
    }

    /// One line per message and note: `FILE:LINE:COL: error: text`.
    pub fn short(&self) -> String {
        let line = |at: &Location, kind, text: &str| {
            format!("{}:{}:{}: {kind}: {text}\n", at.file, at.line, at.column)
        };
        let mut text = line(&self.location, self.severity.name(), &self.title());
        for note in &self.notes {
            text += &line(
                note.location.as_ref().unwrap_or(&self.location),
                note.kind.name(),
                &note.message,
            );
        }
        text
    }

    /// The message with its source lines, as rustc lays it out.
    pub fn human(&self, colour: bool) -> String {
        let style = if self.severity == Severity::Error {
            RED
        } else {
            YELLOW
        };
        let title = paint(colour, BOLD, &format!(": {}", self.title()));
        let mut text = format!("{}{title}\n", paint(colour, style, self.severity.name()));
        let places = self
            .notes
            .iter()
            .filter_map(|note| note.location.as_ref())
            .chain([&self.location]);
        let gutter = places
            .map(|place| place.line.to_string().len())
            .max()
            .unwrap_or(1);
        text += &snippet(&self.location, gutter, colour, style);
        for note in &self.notes {
            let kind = paint(colour, BOLD, note.kind.name());
            text += &match &note.location {
                Some(place) => format!(
                    "{kind}: {}\n{}",
                    note.message,
                    snippet(place, gutter, colour, BLUE)
                ),
                None => format!(
                    "{:gutter$} {} {kind}: {}\n",
                    "",
                    paint(colour, BLUE, "="),
                    note.message
                ),
            };
        }
        text
    }

    /// One JSON object on one line.
    pub fn json(&self) -> String {
        let place = |at: &Location| {
            format!(
                r#""file":{},"line":{},"column":{},"width":{}"#,
                quote(&at.file),
                at.line,
                at.column,
                at.width
            )
        };
        let notes = self.notes.iter().map(|note| {
            let at = note
                .location
                .as_ref()
                .map_or(String::new(), |at| format!(",{}", place(at)));
            format!(
                r#"{{"kind":"{}","message":{}{at}}}"#,
                note.kind.name(),
                quote(&note.message)
            )
        });
        format!(
            "{{\"severity\":\"{}\",\"lint\":{},\"message\":{},{},\"notes\":[{}],\"rendered\":{}}}\n",
            self.severity.name(),
            self.lint
                .map_or("null".to_owned(), |lint| quote(lint.name())),
            quote(&self.message),
            place(&self.location),
            notes.collect::<Vec<_>>().join(","),
            quote(&self.human(false)),
        )
    }
}

fn snippet(at: &Location, gutter: usize, colour: bool, style: &str) -> String {
    let visible = |c: char| match c {
        '\t' => "    ".to_owned(),
        c if c.is_control() => char::REPLACEMENT_CHARACTER.to_string(),
        c => c.to_string(),
    };
    let before = (at.column - 1 - at.line_text_skipped) as usize;
    let indent: usize = at
        .line_text
        .chars()
        .take(before)
        .map(|c| visible(c).chars().count())
        .sum();
    let line: String = at.line_text.trim_end().chars().map(visible).collect();
    let bar = paint(colour, BLUE, &format!("{:gutter$} |", ""));
    let number = paint(colour, BLUE, &format!("{:gutter$} |", at.line));
    let (arrow, carets) = (
        paint(colour, BLUE, "-->"),
        paint(colour, style, &"^".repeat(at.width as usize)),
    );
    format!(
        "{:gutter$}{arrow} {}:{}:{}\n{bar}\n{number} {line}\n{bar} {:indent$}{carets}\n",
        "", at.file, at.line, at.column, ""
    )
}

fn quote(text: &str) -> String {
    let mut quoted = String::from('"');
    for c in text.chars() {
        match c {
            '"' | '\\' => quoted.extend(['\\', c]),
            '\n' => quoted.push_str("\\n"),
            '\0'..' ' => _ = write!(quoted, "\\u{:04x}", c as u32),
            _ => quoted.push(c),
        }
    }
    quoted + "\""
}

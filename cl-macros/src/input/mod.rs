//! Reads a macro call: its options, and the texts to check.

mod directive;
mod guess;
mod inline;
mod settings;
mod token;

pub use settings::Settings;

use crate::manifest;
use crate::report::Report;
use cl_check::{Disk, Files, Location, Source};
use proc_macro::{Span, TokenTree};
use settings::Part;
use std::ops::Range;

/// Where one of the sources came from.
enum Origin {
    /// A `file` option.
    File(Span),
    /// A `source` option.
    Text(Span),
    /// Tokens, each with its byte range in the text.
    Inline(Vec<(Range<usize>, Span)>),
}

/// A macro call.
pub struct Input {
    pub settings: Settings,
    pub sources: Vec<Source>,
    origins: Vec<Origin>,
    /// Whether the text was put together without line numbers, as in an editor, so that its errors may be false.
    pub is_guessed: bool,
}

impl Input {
    pub fn read(tokens: Vec<TokenTree>, disk: &Disk, report: &mut Report) -> Self {
        let (settings, body) = Settings::read(tokens, report);
        let (mut sources, mut origins, mut is_guessed) = (Vec::new(), Vec::new(), false);
        for part in &settings.parts {
            match part {
                Part::File(literal) => {
                    let (path, span) = (literal.value(), literal.span().unwrap());
                    match disk.read(&path) {
                        Ok(text) => {
                            sources.push(Source::new(path, text));
                            origins.push(Origin::File(span));
                        }
                        Err(error) => report.error(span, &unreadable(&path, &error, span, disk)),
                    }
                }
                Part::Text(literal) => {
                    let span = literal.span().unwrap();
                    sources.push(string_source(literal, span));
                    origins.push(Origin::Text(span));
                }
            }
        }
        if let Some(text) = inline::write(body) {
            is_guessed = text.is_guessed;
            sources.push(text.source);
            origins.push(Origin::Inline(text.spans));
        }
        Self {
            settings,
            sources,
            origins,
            is_guessed,
        }
    }

    /// The paths of the `file` options that could be read.
    pub fn files(&self) -> impl Iterator<Item = &str> {
        let files = self
            .sources
            .iter()
            .zip(&self.origins)
            .filter(|(_, origin)| matches!(origin, Origin::File(_)));
        files.map(|(source, _)| source.name.as_str())
    }

    /// The first and last of the user's tokens at `location`, if it is in inline code.
    pub fn tokens_at(&self, location: &Location) -> Option<(Span, Span)> {
        let (index, range) = location.in_root.as_ref()?;
        let Origin::Inline(spans) = &self.origins[*index] else {
            return None;
        };
        let first = spans
            .partition_point(|(token, _)| token.end <= range.start)
            .min(spans.len().checked_sub(1)?);
        let last = spans
            .partition_point(|(token, _)| token.start < range.end)
            .saturating_sub(1)
            .max(first);
        Some((spans[first].1, spans[last].1))
    }

    /// The tokens at `location`, or else the option that brought its text in.
    pub fn spans_at(&self, location: &Location) -> Option<(Span, Span)> {
        match self.origins[location.in_root.as_ref()?.0] {
            Origin::File(span) | Origin::Text(span) => Some((span, span)),
            Origin::Inline(_) => self.tokens_at(location),
        }
    }

    /// Where to report something at `location`, which may be in an included file.
    pub fn nearest(&self, location: &Location) -> (Span, Span) {
        self.spans_at(location)
            .unwrap_or_else(|| (self.anchor(), self.anchor()))
    }

    /// Where to report what concerns the whole program.
    pub fn anchor(&self) -> Span {
        match self.origins.last() {
            Some(Origin::File(span) | Origin::Text(span)) => *span,
            Some(Origin::Inline(spans)) => {
                spans.first().map_or_else(Span::call_site, |first| first.1)
            }
            None => Span::call_site(),
        }
    }
}

fn unreadable(path: &str, error: &std::io::Error, span: Span, disk: &Disk) -> String {
    if error.kind() != std::io::ErrorKind::NotFound {
        return format!("cannot read `{path}`: {error}");
    }
    let mut message = format!(
        "cannot find the file `{path}`\nnote: paths are relative to the crate's Cargo.toml"
    );
    let beside = std::path::Path::new(&manifest::source_name(span)).with_file_name(path);
    if disk.0.join(&beside).is_file() {
        message += &format!("\nhelp: did you mean `{}`?", beside.display());
    }
    message
}

/// The string, with the lines and columns that it has in the Rust file.
fn string_source(literal: &syn::LitStr, span: Span) -> Source {
    let (written, text) = (literal.token().to_string(), literal.value());
    let (opening, inside) = written.split_once('"').unwrap_or_default();
    let indent = if inside.starts_with(['\n', '\\', '\u{feff}']) {
        0
    } else {
        span.column() + opening.len()
    };
    let line_marks = string_line_marks(&written, span.line() as u32);
    Source {
        name: manifest::source_name(span),
        text: " ".repeat(indent) + &text,
        line_marks,
    }
}

/// Maps the lines of a string to those of its literal, where `\n` adds a line and a final `\` removes one.
fn string_line_marks(literal: &str, first_line: u32) -> Vec<(u32, u32)> {
    let mut marks = vec![(1, first_line)];
    if literal.starts_with('r') {
        return marks;
    }
    let (mut text_line, mut file_line, mut starts_line) = (1, first_line, true);
    let mut characters = literal.chars().skip(1);
    while let Some(character) = characters.next() {
        match (
            character,
            if character == '\\' {
                characters.next()
            } else {
                None
            },
        ) {
            ('\n', _) => (text_line, file_line, starts_line) = (text_line + 1, file_line + 1, true),
            ('\\', Some('n')) => (text_line, starts_line) = (text_line + 1, true),
            ('\\', Some('\n')) => file_line += 1,
            _ if starts_line && !character.is_whitespace() => {
                marks.pop_if(|mark| mark.0 == text_line);
                marks.push((text_line, file_line));
                starts_line = false;
            }
            _ => {}
        }
    }
    marks
}

#[cfg(test)]
mod tests {
    use super::string_line_marks;

    #[test]
    fn escapes_move_the_lines_of_a_string() {
        assert_eq!(string_line_marks("r\"a\\nb\nc\"", 7), [(1, 7)]);
        assert_eq!(
            string_line_marks("\"a\\nb\nc\"", 7),
            [(1, 7), (2, 7), (3, 8)]
        );
        assert_eq!(
            string_line_marks("\"\\\n  a\\n\\\n  b\"", 7),
            [(1, 8), (2, 9)]
        );
    }
}

//! Reads a macro call: its options, and the texts to check.

mod constant;
mod directive;
mod generic;
mod guess;
mod inline;
pub mod rust_file;
mod settings;
mod source;
mod string;
mod token;

pub use constant::RustConstant;
pub use generic::{Generic, MAX_PARAMETERS};
pub use settings::{FIELD_ORDER, Settings, UNUSED_CONSTANT};

use crate::report::Report;
use cl_check::{Disk, Location, Source};
use proc_macro::{Span, TokenTree};
use settings::Part;
use source::Origin;

/// A macro call.
pub struct Input {
    pub settings: Settings,
    pub sources: Vec<Source>,
    origins: Vec<Origin>,
    /// Whether the text was put together without line numbers, as in an editor, so that its errors
    /// may be false.
    pub is_guessed: bool,
    pub first_token: Option<Span>,
}

impl Input {
    pub fn read(tokens: Vec<TokenTree>, disk: &Disk, report: &mut Report) -> Self {
        let first_token = tokens.first().map(TokenTree::span);
        let (settings, body) = Settings::read(tokens, report);
        let mut is_guessed = settings.dependencies.is_guessed;
        let mut parts = Vec::new();
        for part in &settings.parts {
            match part {
                Part::File(path) => match source::of_file(path, disk) {
                    Ok(file) => parts.push(file),
                    Err(message) => report.error(path.span.unwrap(), &message),
                },
                Part::Text(string) => parts.extend(source::of_string(string)),
            }
        }
        if let Some(text) = inline::write(body) {
            is_guessed |= text.is_guessed;
            parts.push((text.source, Origin::Inline(text.spans)));
        }
        let (sources, origins) = parts.into_iter().unzip();
        Self {
            settings,
            sources,
            origins,
            is_guessed,
            first_token,
        }
    }

    /// The paths of the sources that are whole files.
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

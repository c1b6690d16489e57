//! Collects diagnostics, and traces each from a token back to the text that the user wrote.

use super::{Diagnostic, Severity};
use crate::base::limits;
use crate::base::lint::{Level, Lint};
use crate::base::options::Options;
use crate::base::text::source::{Location, Position, SourceMap, Span};
use crate::base::text::symbol::{Interner, Symbol};
use crate::base::text::token::{Expansion, SPACED, Token, TokenId};

/// Macro expansions shown under one diagnostic.
const EXPANSION_NOTES: usize = 4;
/// Errors at places that have one already, as inside one large macro, before the checker stops.
const REPEATED_ERRORS: usize = 500;

/// The text of a program, with what is needed to say where a token came from.
pub struct Text {
    pub sources: SourceMap,
    pub names: Interner,
    pub expansions: Vec<Expansion>,
    /// The macros that the program defines, for suggestions.
    pub macro_names: Vec<Symbol>,
}

impl Text {
    pub fn spelled(&self, token: Token) -> Span {
        Span {
            start: token.position,
            len: self.names.text(token.symbol).len() as u32,
        }
    }

    /// Where the token stands in ordinary text: for one from a macro's body, at the macro's use.
    #[inline(always)]
    pub fn origin(&self, token: Token) -> Position {
        if token.expansion == 0 {
            token.position
        } else {
            self.expansions[token.expansion as usize - 1].origin
        }
    }

    fn outermost(&self, mut token: Token) -> Token {
        while token.expansion != 0 {
            token = self.expansions[token.expansion as usize - 1].call;
        }
        token
    }

    /// The text from one token to another, or only the first where they are far apart.
    pub fn span(&self, first: Token, last: Token) -> Span {
        let (first, last) = (
            self.spelled(self.outermost(first)),
            self.spelled(self.outermost(last)),
        );
        let on_one_line = last.start >= first.start
            && self
                .sources
                .file(first.start)
                .line_range(first.start)
                .contains(&last.start);
        if on_one_line {
            Span {
                start: first.start,
                len: last.start + last.len - first.start,
            }
        } else {
            first
        }
    }

    pub fn locate(&self, token: Token) -> Location {
        self.sources.locate(self.span(token, token))
    }

    /// The tokens as they were written, or `...` if that is long.
    pub fn quote(&self, tokens: &[Token]) -> String {
        let (Some(&first), Some(&last)) = (tokens.first(), tokens.last()) else {
            return String::new();
        };
        let written = self.sources.text(self.span(first, last));
        let is_whole = tokens.len() == 1
            || self.line(first) == self.line(last)
                && self.origin(first) != self.origin(last)
                && last.expansion == 0;
        let mut text = if is_whole && first.expansion == 0 {
            written.to_owned()
        } else {
            String::new()
        };
        if text.is_empty() {
            for token in tokens.iter().take(60) {
                text += if token.flags & SPACED != 0 && !text.is_empty() {
                    " "
                } else {
                    ""
                };
                text += self.names.text(token.symbol);
            }
        }
        if text.len() > 48 {
            "...".to_owned()
        } else {
            text
        }
    }

    pub fn line(&self, token: Token) -> u32 {
        let origin = self.origin(token);
        self.sources.file(origin).line(origin)
    }
}

pub struct Report {
    diagnostics: Vec<Diagnostic>,
    pub errors: usize,
    repeated_errors: usize,
    /// Set when going on would only give noise, or exceed a limit.
    pub stopped: bool,
    /// The token that the next diagnostic is about, by which they are sorted.
    pub cursor: TokenId,
    order: Vec<TokenId>,
    levels: Vec<Level>,
    /// Takes the notes of a diagnostic that is not reported.
    discarded: Diagnostic,
}

impl Report {
    pub fn new(options: &Options) -> Self {
        let discarded = Diagnostic {
            severity: Severity::Warning,
            lint: None,
            message: String::new(),
            location: Location::default(),
            notes: Vec::new(),
        };
        let levels = Lint::ALL.iter().map(|&lint| options.level(lint)).collect();
        Self {
            diagnostics: Vec::new(),
            errors: 0,
            repeated_errors: 0,
            stopped: false,
            cursor: 0,
            order: Vec::new(),
            levels,
            discarded,
        }
    }

    /// The diagnostics of all passes, in the order of the source.
    pub fn finish(self) -> Vec<Diagnostic> {
        let mut all: Vec<_> = self.order.into_iter().zip(self.diagnostics).collect();
        all.sort_by_key(|entry| entry.0);
        all.into_iter().map(|entry| entry.1).collect()
    }

    /// Notes that `count` tokens were put before those that have diagnostics so far.
    pub fn move_on(&mut self, count: TokenId) {
        for token in &mut self.order {
            *token += count;
        }
    }

    pub fn discard(&mut self) -> &mut Diagnostic {
        self.discarded.notes.clear();
        &mut self.discarded
    }

    /// Reports an error, or a lint at its level, at `span`. `token` gives the macro expansions to show.
    pub fn add(
        &mut self,
        text: &Text,
        lint: Option<Lint>,
        token: Token,
        span: Span,
        message: String,
    ) -> &mut Diagnostic {
        let severity = match lint.map_or(Level::Deny, |lint| self.levels[lint as usize]) {
            _ if self.stopped => return self.discard(),
            Level::Deny => Severity::Error,
            Level::Warn if self.diagnostics.len() - self.errors < limits::DIAGNOSTICS => {
                Severity::Warning
            }
            _ => return self.discard(),
        };
        let location = text.sources.locate(span);
        let repeats = |old: &Diagnostic| {
            (old.location.line, old.location.column, old.lint)
                == (location.line, location.column, lint)
                && old.location.file == location.file
        };
        if self.diagnostics.iter().any(repeats) {
            self.repeated_errors += usize::from(severity == Severity::Error);
            self.stopped = self.repeated_errors > REPEATED_ERRORS;
            return self.discard();
        }
        let mut diagnostic = Diagnostic {
            severity,
            lint,
            message,
            location,
            notes: Vec::new(),
        };
        add_trail(&mut diagnostic, text, token, span);
        self.errors += usize::from(severity == Severity::Error);
        if self.errors == limits::DIAGNOSTICS {
            self.stopped = true;
            diagnostic.note(
                format!("stopping after {} errors", limits::DIAGNOSTICS),
                None,
            );
        }
        let index = self.diagnostics.len();
        self.diagnostics.push(diagnostic);
        self.order.push(self.cursor);
        &mut self.diagnostics[index]
    }
}

/// Notes the macros and the includes through which the place was reached.
fn add_trail(diagnostic: &mut Diagnostic, text: &Text, mut token: Token, span: Span) {
    let mut steps = Vec::new();
    while token.expansion != 0 {
        let call = text.expansions[token.expansion as usize - 1].call;
        steps.push((call.symbol, token));
        token = call;
    }
    if steps.len() > EXPANSION_NOTES {
        steps.drain(EXPANSION_NOTES / 2..steps.len() - EXPANSION_NOTES / 2);
    }
    for &(name, token) in steps.iter().rev() {
        let place = text.sources.locate(text.spelled(token));
        diagnostic.note(
            format!("in the expansion of macro `{}`", text.names.text(name)),
            Some(place),
        );
    }
    let mut position = span.start;
    for _ in 0..EXPANSION_NOTES * 2 {
        let Some(include) = text.sources.file(position).included_at else {
            break;
        };
        diagnostic.note(
            "in a file included here",
            Some(text.sources.locate(include)),
        );
        position = include.start;
    }
}

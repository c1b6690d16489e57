//! What the lints share.

use crate::base::diagnostic::Diagnostic;
use crate::base::diagnostic::report::Report;
use crate::base::lint::Lint;
use crate::base::text::source::Location;
use crate::front::syntax::Syntax;
use crate::front::tree::Tree;
use crate::ir::{Module, Span};

pub struct Linter<'a> {
    pub syntax: &'a Syntax,
    pub tree: &'a Tree,
    pub module: &'a Module,
    pub report: &'a mut Report,
}

impl Linter<'_> {
    pub fn warn(&mut self, lint: Lint, span: Span, message: impl Into<String>) -> &mut Diagnostic {
        let text = &self.syntax.text;
        let first = self.syntax.token(span.first);
        self.report.cursor = span.last;
        self.report.add(
            text,
            Some(lint),
            first,
            text.span(first, self.syntax.token(span.last)),
            message.into(),
        )
    }

    pub fn locate(&self, span: Span) -> Location {
        let text = &self.syntax.text;
        text.sources
            .locate(text.span(self.syntax.token(span.first), self.syntax.token(span.last)))
    }

    pub fn quote(&self, span: Span) -> String {
        self.syntax.quote(span.first, span.last)
    }
}

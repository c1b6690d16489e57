//! The lints that need the whole function or program. The type checker reports the others as it goes.

mod group;
mod uninitialized;
mod values;

use crate::base::lint::Lint;

use crate::Program;
use crate::base::diagnostic::Diagnostic;
use crate::base::diagnostic::report::Report;
use crate::base::text::source::Location;
use crate::base::text::token::TokenId;
use crate::front::tree::{ExprId, FunctionId, Tree};

struct Linter<'a> {
    program: &'a Program<'a>,
    tree: &'a Tree,
    report: &'a mut Report,
}

pub(crate) fn run(program: &Program, report: &mut Report) {
    let mut linter = Linter {
        program,
        tree: &program.tree,
        report,
    };
    linter.double_literals();
    for id in (0..program.tree.functions.len() as FunctionId)
        .filter(|&id| program.tree.function(id).body.is_some())
    {
        linter.values(id);
        linter.uninitialized(id);
        linter.group(id);
    }
}

impl Linter<'_> {
    fn warn_at(
        &mut self,
        lint: Lint,
        first: TokenId,
        last: TokenId,
        message: String,
    ) -> &mut Diagnostic {
        let (text, token) = (&self.program.text, self.program.token(first));
        self.report.cursor = last;
        self.report.add(
            text,
            Some(lint),
            token,
            text.span(token, self.program.token(last)),
            message,
        )
    }

    fn warn(&mut self, lint: Lint, id: ExprId, message: impl Into<String>) -> &mut Diagnostic {
        self.warn_at(
            lint,
            self.tree.expr(id).first,
            self.tree.expr(id).last,
            message.into(),
        )
    }

    fn locate(&self, id: ExprId) -> Option<Location> {
        let (text, expr) = (&self.program.text, self.tree.expr(id));
        Some(text.sources.locate(text.span(
            self.program.token(expr.first),
            self.program.token(expr.last),
        )))
    }
}

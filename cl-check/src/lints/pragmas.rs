//! Names in a `#pragma cl_kernel` that the program lacks.

use super::linter::Linter;
use crate::base::lint::Lint;
use crate::base::suggest::closest;
use std::collections::BTreeSet;

/// The reports that get a suggestion, since each one reads all names.
const SUGGESTIONS: usize = 8;

impl Linter<'_> {
    pub(super) fn allowed_names(&mut self) {
        let syntax = self.syntax;
        let mut known = None;
        let mut reports = 0;
        for pragma in &syntax.preprocessed.pragmas {
            let names = pragma.allowed_races().or_else(|| pragma.overwritten());
            for name in names.unwrap_or_default() {
                let known: &BTreeSet<&str> = known.get_or_insert_with(|| {
                    let variables = self.tree.variables.iter();
                    variables
                        .map(|variable| syntax.name(variable.name))
                        .collect()
                });
                if known.contains(name) {
                    continue;
                }
                let at = pragma.directive;
                self.report.cursor = pragma.before;
                let diagnostic = self.report.add(
                    &syntax.text,
                    Some(Lint::Directive),
                    at,
                    syntax.text.span(at, at),
                    format!(
                        "this pragma names `{name}`, but no parameter or variable is called so"
                    ),
                );
                reports += 1;
                if reports <= SUGGESTIONS
                    && let Some(meant) = closest(name, known.iter().copied())
                {
                    diagnostic.help(format!("did you mean `{meant}`?"));
                }
            }
        }
    }
}

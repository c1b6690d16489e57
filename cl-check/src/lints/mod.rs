//! The lints that need a whole function or program. The type checker reports the others as it goes.
//!
//! A new one is a name in `base/lint.rs`, and a method on the linter.

mod group;
mod indices;
mod linter;
mod pragmas;
mod race;
mod samplers;
mod uninitialized;
mod unset_local;
mod written;

use crate::base::diagnostic::report::Report;
use crate::base::lint::Lint;
use crate::facts::reach::Reach;
use crate::front::syntax::Syntax;
use crate::ir::{Module, Span};
use linter::Linter;

pub fn run(syntax: &Syntax, module: &Module, report: &mut Report) {
    let mut linter = Linter {
        syntax,
        tree: &syntax.tree,
        module,
        report,
    };
    linter.written();
    linter.samplers();
    linter.allowed_names();

    let reach = Reach::of_module(module, &syntax.tree.types);
    linter.groups(&reach);
    linter.races(&reach);
    for member in reach.all() {
        let function = reach.function(member);
        linter.constant_indices(function);
        linter.uninitialized(function);
        linter.unset_local(function);
        if function.may_miss_return && !linter.has_unreachable(function) {
            let message = format!(
                "`{}` can reach its end without returning a value",
                syntax.name(function.name)
            );
            linter.warn(Lint::MissingReturn, Span::at(function.end), message);
        }
    }
}

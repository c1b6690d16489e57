//! Barriers and other group operations on which the work-items of a group may disagree.

use super::linter::Linter;
use crate::base::handle::Handle;
use crate::base::lint::Lint;
use crate::facts::access::agreed_arguments;
use crate::facts::reach::Reach;
use crate::facts::uniformity::{self, DATA, Event, EventKind, ID, Summary};
use crate::front::builtins::Group;
use crate::ir::{Builtin, Expr, Function, Operands};

impl Linter<'_> {
    pub(super) fn groups(&mut self, reach: &Reach) {
        let builtins = self.module.builtins.items();
        if !builtins
            .iter()
            .any(|builtin| builtin.behaviour.is_collective())
        {
            return;
        }
        let summaries = uniformity::analyze(reach, None);
        for member in reach.all() {
            let function = reach.function(member);
            let summary = &summaries[member.index()];
            for event in &summary.events {
                let is_divergent = summary.resolve(event.control.mask) & (ID | DATA) != 0;
                match event.kind {
                    EventKind::Call(callee, _) if !summaries[callee.index()].has_collective => {}
                    _ if is_divergent => self.divergent(function, event),
                    EventKind::Collective(builtin, arguments) => {
                        self.uneven_arguments(function, summary, builtin, arguments);
                    }
                    EventKind::Call(..) => {}
                }
            }
        }
    }

    fn divergent(&mut self, function: &Function, event: &Event) {
        let name = self.syntax.spelling(event.span.token);
        let what = match event.kind {
            EventKind::Call(..) => format!("`{name}` holds a barrier, but this call"),
            _ if name.ends_with("barrier") => "this barrier".to_owned(),
            _ => format!("`{name}` acts as a barrier, but this call"),
        };
        let cause = event
            .control
            .cause
            .map(|cause| self.locate(function.exprs[cause].span));
        self.warn(
            Lint::DivergentBarrier,
            event.span,
            format!("{what} may be reached by only some work-items of a group"),
        )
        .help("let every work-item reach it, and put the condition around the work instead")
        .note("this condition can differ between work-items", cause);
    }

    fn uneven_arguments(
        &mut self,
        function: &Function,
        summary: &Summary,
        builtin: Handle<Builtin>,
        arguments: Operands,
    ) {
        let builtin = &self.module.builtins[builtin];
        let agreed = match builtin.behaviour.group {
            Group::Barrier => function.operands[arguments].to_vec(),
            _ => agreed_arguments(function, &self.tree.types, builtin.behaviour, arguments),
        };
        let varies = |argument: &Handle<Expr>| summary.of(*argument) & (ID | DATA) != 0;
        if let Some(argument) = agreed.into_iter().find(varies) {
            let message = format!(
                "this argument can differ between work-items, \
                 but the whole group must pass the same to `{}`",
                builtin.name
            );
            self.warn(
                Lint::DivergentBarrier,
                function.exprs[argument].span,
                message,
            )
            .help("the group makes one call together: use `get_group_id`, not a work-item's id");
        }
    }
}

//! Variables that are read before anything can have been assigned to them.

use super::{Lint, Linter};
use crate::tree::{ExprId, ExprKind, FunctionId, StmtKind, Storage, VarId};
use crate::types::Space;
use std::collections::BTreeMap;

#[derive(Default)]
struct Uses {
    mentions: Vec<ExprId>,
    /// Each plain assignment, and the mention that is its target.
    assignments: Vec<(ExprId, ExprId)>,
}

impl Linter<'_> {
    pub(super) fn uninitialized(&mut self, id: FunctionId) {
        let (tree, function) = (self.tree, self.tree.function(id));
        let is_candidate = |variable: VarId| {
            let variable = tree.variable(variable);
            variable.init.is_none()
                && variable.storage == Storage::Automatic
                && variable.ty.space == Space::Private
                && variable.addresses_taken == 0
        };
        let has_asm = || function.stmts.clone().any(|id| matches!(tree.stmt(id).kind, StmtKind::Asm(_)));
        if function.has_goto || !function.variables.clone().any(is_candidate) || has_asm() {
            return;
        }
        let mut uses: BTreeMap<VarId, Uses> = BTreeMap::new();
        for id in function.exprs.clone() {
            match tree.expr(id).kind {
                ExprKind::Variable(variable) if is_candidate(variable) => {
                    uses.entry(variable).or_default().mentions.push(id)
                }
                ExprKind::Assign(place, _) | ExprKind::Cast(place)
                    if matches!(tree.expr(id).kind, ExprKind::Assign(..)) || tree.ty(id).is_void() =>
                {
                    if let Some(uses) = tree.root_variable(place).and_then(|variable| uses.get_mut(&variable)) {
                        let target =
                            uses.mentions.iter().rev().find(|&&mention| {
                                mention <= place && tree.expr(mention).token <= tree.expr(place).token
                            });
                        uses.assignments.extend(target.map(|&target| (id, target)));
                    }
                }
                _ => {}
            }
        }
        let loops: Vec<_> = function
            .stmts
            .clone()
            .filter_map(|id| if let StmtKind::Loop(parts) = tree.stmt(id).kind { Some(parts) } else { None })
            .collect();
        for (variable, Uses { mentions, assignments }) in uses {
            let assigned = assignments.first().map_or(ExprId::MAX, |assignment| assignment.0);
            let mut early = mentions.iter().copied().take_while(|&mention| mention < assigned);
            let Some(read) = early.find(|mention| assignments.iter().all(|assignment| assignment.1 != *mention)) else {
                continue;
            };
            // In a loop, an earlier round may have given it a value that does not depend on the old one.
            let variable = tree.variable(variable);
            let is_fresh = |&(assignment, target): &(ExprId, ExprId)| {
                !mentions.iter().any(|&mention| mention > target && mention < assignment)
            };
            let around = loops.iter().filter(|parts| {
                (parts.exprs.0..parts.exprs.1).contains(&read) && variable.token < tree.stmt(parts.body).token
            });
            if !around
                .map(|parts| parts.exprs.1)
                .max()
                .is_some_and(|end| assignments.iter().any(|assignment| assignment.0 < end && is_fresh(assignment)))
            {
                let (name, declared) = (self.program.name(variable.name), self.program.locate(variable.token));
                self.warn(Lint::Uninitialized, read, format!("`{name}` is read before it has a value"))
                    .help("give it an initial value")
                    .note("declared here", Some(declared));
            }
        }
    }
}

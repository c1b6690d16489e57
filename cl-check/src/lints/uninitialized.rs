//! Variables that are read before anything can have been assigned to them.

use super::{Lint, Linter};
use crate::base::types::Space;
use crate::front::tree::{ExprId, ExprKind, FunctionId, Loop, StmtKind, Storage, VarId};
use std::cell::OnceCell;
use std::collections::BTreeMap;

/// A loop, and the index of the loop around it.
type Nested = (Loop, Option<usize>);

#[derive(Default)]
struct Uses {
    mentions: Vec<ExprId>,
    /// Each plain assignment, and the mention that is its target.
    assignments: Vec<(ExprId, ExprId)>,
}

impl Linter<'_> {
    /// The function's loops, and the innermost around each of its expressions.
    fn loops(&self, id: FunctionId) -> (Vec<Nested>, Vec<Option<usize>>) {
        let function = self.tree.function(id);
        let (mut loops, mut innermost) = (Vec::new(), vec![None; function.exprs.len()]);
        // A statement is made after those inside it, so outer loops come first here.
        for statement in function.stmts.clone().rev() {
            if let StmtKind::Loop(parts) = self.tree.stmt(statement).kind {
                let inside = &mut innermost[(parts.exprs.0 - function.exprs.start) as usize
                    ..(parts.exprs.1 - function.exprs.start) as usize];
                loops.push((parts, inside.first().copied().flatten()));
                inside.fill(Some(loops.len() - 1));
            }
        }
        (loops, innermost)
    }

    pub(super) fn uninitialized(&mut self, id: FunctionId) {
        let (tree, function) = (self.tree, self.tree.function(id));
        let is_candidate = |variable: VarId| {
            let variable = tree.variable(variable);
            variable.init.is_none()
                && variable.storage == Storage::Automatic
                && variable.ty.space == Space::Private
                && variable.addresses_taken == 0
        };
        let has_asm = || {
            function
                .stmts
                .clone()
                .any(|id| matches!(tree.stmt(id).kind, StmtKind::Asm(_)))
        };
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
                    if matches!(tree.expr(id).kind, ExprKind::Assign(..))
                        || tree.ty(id).is_void() =>
                {
                    if let Some(uses) = tree
                        .root_variable(place)
                        .and_then(|variable| uses.get_mut(&variable))
                    {
                        let target = uses.mentions.iter().rev().find(|&&mention| {
                            mention <= place && tree.expr(mention).token <= tree.expr(place).token
                        });
                        uses.assignments.extend(target.map(|&target| (id, target)));
                    }
                }
                _ => {}
            }
        }
        let loops = OnceCell::new();
        for (
            variable,
            Uses {
                mentions,
                assignments,
            },
        ) in uses
        {
            let assigned = assignments
                .first()
                .map_or(ExprId::MAX, |assignment| assignment.0);
            let mut early = mentions
                .iter()
                .copied()
                .take_while(|&mention| mention < assigned);
            let mut targets: Vec<ExprId> =
                assignments.iter().map(|assignment| assignment.1).collect();
            targets.sort_unstable();
            let Some(read) = early.find(|mention| targets.binary_search(mention).is_err()) else {
                continue;
            };
            // In a loop, an earlier round may have given it a value that does not depend on the old one.
            let variable = tree.variable(variable);
            let is_fresh = |&(assignment, target): &(ExprId, ExprId)| {
                mentions
                    .get(mentions.partition_point(|&mention| mention <= target))
                    .is_none_or(|&next| next >= assignment)
            };
            let (loops, innermost) = loops.get_or_init(|| self.loops(id));
            let around = std::iter::successors(
                innermost[(read - function.exprs.start) as usize],
                |&inner| loops[inner].1,
            );
            let around = around
                .map(|index| loops[index].0)
                .take_while(|parts| variable.token < tree.stmt(parts.body).token);
            if !around.last().is_some_and(|parts| {
                assignments
                    .iter()
                    .any(|assignment| assignment.0 < parts.exprs.1 && is_fresh(assignment))
            }) {
                let (name, declared) = (
                    self.program.name(variable.name),
                    self.program.locate(variable.token),
                );
                self.warn(
                    Lint::Uninitialized,
                    read,
                    format!("`{name}` is read before it has a value"),
                )
                .help("give it an initial value")
                .note("declared here", Some(declared));
            }
        }
    }
}

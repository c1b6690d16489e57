//! The places where the work-items of a group could part ways before a barrier.
//!
//! Drivers compile barriers on the promise that the whole group reaches them, and drop tests that
//! only a broken promise would need. So each such place is settled by the host test, or put to a vote.

use crate::Program;
use crate::analysis::uniformity::{EventKind, MAY_VARY};
use crate::base::text::token::TokenId;
use crate::front::tree::{ExprId, ExprKind, FunctionId, StmtId, StmtKind};
use std::collections::BTreeSet;

#[derive(Default)]
pub struct Forks {
    /// Conditions that may vary, and that decide whether a barrier is reached.
    pub conditions: BTreeSet<ExprId>,
    /// Statements without barriers that some work-items may jump out of, past a barrier.
    pub escapes: BTreeSet<StmtId>,
    /// The `return`, `break` and `continue` statements that leave those.
    pub exits: BTreeSet<StmtId>,
}

impl Forks {
    pub fn is_empty(&self) -> bool {
        self.conditions.is_empty() && self.escapes.is_empty()
    }
}

/// Which jumps from here would skip a barrier.
#[derive(Clone, Copy, Default)]
struct Skips {
    by_return: bool,
    by_break: bool,
    by_continue: bool,
}

struct Finder<'a> {
    program: &'a Program<'a>,
    function: FunctionId,
    /// The tokens of the function's barriers and of its calls that hold one, sorted.
    barriers: Vec<TokenId>,
    forks: &'a mut Forks,
}

impl Program<'_> {
    pub(super) fn forks(&self, functions: &[FunctionId]) -> Forks {
        let (summaries, mut forks) = (&self.analysis().uniformity.functions, Forks::default());
        for &function in functions
            .iter()
            .filter(|&&id| summaries[id as usize].has_collective)
        {
            let is_barrier = |kind| {
                kind == EventKind::Collective
                    || matches!(kind, EventKind::Call(callee) if summaries[callee as usize].has_collective)
            };
            let mut barriers: Vec<TokenId> = summaries[function as usize]
                .events
                .iter()
                .filter(|event| is_barrier(event.kind))
                .map(|event| self.tree.expr(event.expr).token)
                .collect();
            barriers.sort_unstable();
            let mut finder = Finder {
                program: self,
                function,
                barriers,
                forks: &mut forks,
            };
            self.tree
                .function(function)
                .body
                .into_iter()
                .for_each(|body| finder.statement(body, Skips::default()));
            self.tree
                .function(function)
                .exprs
                .clone()
                .for_each(|id| finder.operator(id));
        }
        forks
    }
}

impl Finder<'_> {
    fn has_barrier(&self, first: TokenId, last: TokenId) -> bool {
        self.barriers
            .get(self.barriers.partition_point(|&token| token < first))
            .is_some_and(|&token| token <= last)
    }

    fn may_vary(&self, condition: ExprId) -> bool {
        self.program
            .analysis()
            .uniformity
            .of(self.function, condition)
            & MAY_VARY
            != 0
    }

    fn decide(&mut self, condition: ExprId) {
        if self.may_vary(condition) {
            self.forks.conditions.insert(condition);
        }
    }

    fn operator(&mut self, id: ExprId) {
        let expr = self.program.tree.expr(id);
        match expr.kind {
            ExprKind::Conditional(condition, ..)
                if !self.program.tree.ty(condition).is_vector()
                    && self.has_barrier(expr.token, expr.last) =>
            {
                self.decide(condition)
            }
            ExprKind::Binary(op, left, _)
                if op.is_logical()
                    && !expr.ty.is_vector()
                    && self.has_barrier(expr.token, expr.last) =>
            {
                self.decide(left)
            }
            _ => {}
        }
    }

    fn statement(&mut self, id: StmtId, mut skips: Skips) {
        let (tree, statement) = (&self.program.tree, self.program.tree.stmt(id));
        if !self.has_barrier(statement.token, statement.last)
            && !matches!(statement.kind, StmtKind::Case(..))
        {
            skips.by_return |= self.has_barrier(statement.last, TokenId::MAX);
            let mut exits = Vec::new();
            if self.exits(id, skips, false, &mut exits) {
                self.forks.escapes.insert(id);
                self.forks.exits.extend(exits);
            }
            return;
        }
        match statement.kind {
            StmtKind::If(condition, ..) => self.decide(condition),
            StmtKind::Switch(subject, _) => {
                self.decide(subject);
                skips.by_break = true;
            }
            StmtKind::Loop(parts) => {
                parts
                    .condition
                    .into_iter()
                    .for_each(|condition| self.decide(condition));
                skips = Skips {
                    by_return: true,
                    by_break: true,
                    by_continue: true,
                };
            }
            _ => {}
        }
        tree.for_each_child(id, &mut |child| self.statement(child, skips));
    }

    /// Collects the jumps that skip a barrier, and says whether a condition that may vary leads to one.
    fn exits(
        &self,
        id: StmtId,
        mut skips: Skips,
        mut varies: bool,
        exits: &mut Vec<StmtId>,
    ) -> bool {
        let tree = &self.program.tree;
        match tree.stmt(id).kind {
            StmtKind::Return(_) if !skips.by_return => return false,
            StmtKind::Break if !skips.by_break => return false,
            StmtKind::Continue if !skips.by_continue => return false,
            StmtKind::Return(_) | StmtKind::Break | StmtKind::Continue => {
                exits.push(id);
                return varies;
            }
            StmtKind::If(condition, ..) => varies |= self.may_vary(condition),
            // Jumps inside these decide who gets to an exit, too.
            StmtKind::Switch(..) => (varies, skips.by_break) = (true, false),
            StmtKind::Loop(_) => (varies, skips.by_break, skips.by_continue) = (true, false, false),
            _ => {}
        }
        let mut found = false;
        tree.for_each_child(id, &mut |child| {
            found |= self.exits(child, skips, varies, exits)
        });
        found
    }
}

//! Statements and branches.

use super::{Interpreter, Path, Value};
use crate::base::operator::BinaryOp;
use crate::bounds::host::Condition;
use crate::bounds::term::TermId;
use crate::front::tree::{ExprId, StmtId, StmtKind, VarId};

/// What a branch did, after it has been undone.
struct Outcome<T> {
    result: T,
    path: Path,
    /// The variables that it assigned, sorted, with their last values.
    changes: Vec<(VarId, Value)>,
}

impl Interpreter<'_> {
    pub(super) fn statement(&mut self, id: StmtId) {
        let tree = self.tree;
        match tree.stmt(id).kind {
            StmtKind::Empty | StmtKind::Asm(_) | StmtKind::Goto(_) => {}
            StmtKind::Expr(value) => _ = self.expr(value),
            StmtKind::Declare(list) => tree
                .list(list)
                .iter()
                .for_each(|&variable| self.declare(variable)),
            StmtKind::Block(list) => tree
                .list(list)
                .iter()
                .for_each(|&item| self.statement(item)),
            StmtKind::If(condition, then, otherwise) => {
                let test = self.test(condition);
                self.branch(
                    test,
                    |this| this.statement(then),
                    |this| {
                        otherwise
                            .into_iter()
                            .for_each(|otherwise| this.statement(otherwise))
                    },
                );
            }
            StmtKind::Loop(parts) => self.repeat(&parts),
            StmtKind::Switch(subject, body) => self.switch(subject, body),
            StmtKind::Case(_, inner) | StmtKind::Label(_, inner) => self.statement(inner),
            StmtKind::Break | StmtKind::Continue => self.leave(id),
            StmtKind::Return(value) => {
                if let Some(value) = value {
                    let value = self.expr(value);
                    self.returned.push((self.path.taken, value));
                }
                self.leave(id);
            }
        }
    }

    pub(super) fn declare(&mut self, variable: VarId) {
        self.set(variable, Value::Poison);
        if let Some(init) = self.tree.variable(variable).init {
            let value = self.expr(init);
            self.set(variable, value);
        }
    }

    fn leave(&mut self, exit: StmtId) {
        if self.forks.exits.contains(&exit) {
            let taken = self.terms.range(self.path.taken, 0);
            self.together
                .iter_mut()
                .for_each(|conditions| conditions.push(Condition::Never(taken)));
        }
        self.path.is_live = self.has_goto;
    }

    /// The truth value of a condition.
    pub(super) fn test(&mut self, condition: ExprId) -> TermId {
        let test = match self.expr(condition) {
            Value::Integer(term) => self.terms.truth(term),
            _ => self.terms.add(crate::bounds::term::Term::Any(
                crate::base::types::Scalar::Bool,
            )),
        };
        if self.forks.conditions.contains(&condition) {
            let range = self.terms.range(test, self.path.facts);
            self.together
                .iter_mut()
                .for_each(|conditions| conditions.push(Condition::Settled(range)));
        }
        test
    }

    /// Goes on where the truth value `test` is as `holds` says. With `goto`, any place may be reached some other way.
    pub(super) fn assume(&mut self, test: TermId, holds: bool) {
        if !self.has_goto {
            self.path.facts = self.terms.assume(self.path.facts, test, holds);
            if !self.forks.exits.is_empty() || self.depth > 1 {
                let test = if holds { test } else { self.terms.not(test) };
                self.path.taken = self.terms.exact(BinaryOp::And, self.path.taken, test);
            }
        }
    }

    fn attempt<T>(
        &mut self,
        test: TermId,
        holds: bool,
        run: impl FnOnce(&mut Self) -> T,
    ) -> Outcome<T> {
        let (before, start) = (self.path, self.trail.len());
        self.assume(test, holds);
        let result = run(self);
        let mut changes: Vec<(VarId, Value)> = Vec::new();
        if self.trail.len() > start {
            changes.extend(
                self.trail[start..]
                    .iter()
                    .map(|&(variable, _)| (variable, self.get(variable))),
            );
            changes.sort_by_key(|change| change.0);
            changes.dedup_by_key(|change| change.0);
            self.undo(start);
        }
        Outcome {
            result,
            path: std::mem::replace(&mut self.path, before),
            changes,
        }
    }

    pub(super) fn undo(&mut self, start: usize) {
        for (variable, old) in self.trail.drain(start..).rev() {
            self.values[(variable - self.first_variable) as usize] = old;
        }
    }

    /// Runs both sides of a branch, and joins what they leave.
    pub(super) fn branch<T>(
        &mut self,
        test: TermId,
        yes: impl FnOnce(&mut Self) -> T,
        no: impl FnOnce(&mut Self) -> T,
    ) -> (T, T) {
        let (yes, no) = (self.attempt(test, true, yes), self.attempt(test, false, no));
        if !yes.path.is_live || !no.path.is_live {
            let survivor = if yes.path.is_live { &yes } else { &no };
            self.path = survivor.path;
            survivor
                .changes
                .iter()
                .for_each(|&(variable, value)| self.set(variable, value));
            return (yes.result, no.result);
        }
        let last = |changes: &[(VarId, Value)], variable| {
            changes
                .binary_search_by_key(&variable, |change| change.0)
                .ok()
                .map(|index| changes[index].1)
        };
        for &(variable, value) in &yes.changes {
            let merged = self.select(
                test,
                value,
                last(&no.changes, variable).unwrap_or(self.get(variable)),
            );
            self.set(variable, merged);
        }
        for &(variable, value) in no
            .changes
            .iter()
            .filter(|change| last(&yes.changes, change.0).is_none())
        {
            let merged = self.select(test, self.get(variable), value);
            self.set(variable, merged);
        }
        (yes.result, no.result)
    }

    /// Each `case` starts with nothing known about what the `switch` assigns or declares.
    fn switch(&mut self, subject: ExprId, body: StmtId) {
        self.expr(subject);
        if self.forks.conditions.contains(&subject) {
            self.together = None;
        }
        let (tree, before, start) = (self.tree, self.path, self.trail.len());
        let (first, last) = (tree.stmt(body).token, tree.stmt(body).last);
        let inside = (subject + 1..tree.exprs.len() as ExprId)
            .take_while(|&id| (first..=last).contains(&tree.expr(id).token))
            .count() as ExprId;
        let assigned = self.assignments((subject + 1, subject + 1 + inside));
        assigned
            .iter()
            .for_each(|assignment| self.set(assignment.0, Value::Poison));
        let forgotten = self.trail.len();
        tree.for_each_child(body, &mut |item| {
            if matches!(tree.stmt(item).kind, StmtKind::Case(..)) {
                self.undo(forgotten);
                self.path = before;
            }
            self.statement(item);
        });
        self.undo(start);
        assigned
            .iter()
            .for_each(|assignment| self.set(assignment.0, Value::Poison));
        self.path = before;
    }
}

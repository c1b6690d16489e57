//! Finds the expressions that a constant condition rules out.

use crate::base::operator::BinaryOp;
use crate::front::tree::{ExprId, ExprKind, StmtId, StmtKind, Tree};

struct Marks<'a> {
    tree: &'a Tree,
    exprs: Vec<bool>,
    stmts: Vec<bool>,
}

/// A flag for each expression of the tree.
pub fn find(tree: &Tree) -> Vec<bool> {
    let mut marks = Marks {
        tree,
        exprs: vec![false; tree.exprs.len()],
        stmts: vec![false; tree.stmts.len()],
    };
    let truth = |condition| tree.expr(condition).constant.truth();
    for expr in &tree.exprs {
        match expr.kind {
            ExprKind::Conditional(condition, yes, no) => match truth(condition) {
                Some(true) => marks.expr(no),
                Some(false) => marks.expr(yes),
                None => {}
            },
            ExprKind::Binary(op, left, right)
                if op.is_logical() && truth(left) == Some(op == BinaryOp::Or) =>
            {
                marks.expr(right)
            }
            _ => {}
        }
    }
    for statement in &tree.stmts {
        match statement.kind {
            StmtKind::If(condition, then, _) if truth(condition) == Some(false) => marks.stmt(then),
            StmtKind::If(condition, _, Some(otherwise)) if truth(condition) == Some(true) => {
                marks.stmt(otherwise)
            }
            // Which of its cases run is not worked out.
            StmtKind::Switch(subject, body) if truth(subject).is_some() => marks.stmt(body),
            StmtKind::Block(list) => marks.after_jump(tree.list(list)),
            _ => {}
        }
    }
    marks.unselected();
    marks.exprs
}

impl Marks<'_> {
    /// What follows `if (N == 0) return;` in its block.
    fn after_jump(&mut self, block: &[StmtId]) {
        let mut is_dead = false;
        for &statement in block {
            let kind = self.tree.stmt(statement).kind;
            is_dead &= !matches!(kind, StmtKind::Case(..) | StmtKind::Label(..));
            if is_dead {
                self.stmt(statement);
            } else if let StmtKind::If(condition, then, _) = kind {
                is_dead = self.tree.expr(condition).constant.truth() == Some(true)
                    && self.ends_in_jump(then);
            }
        }
    }

    fn ends_in_jump(&self, id: StmtId) -> bool {
        match self.tree.stmt(id).kind {
            StmtKind::Return(_) | StmtKind::Break | StmtKind::Continue | StmtKind::Goto(_) => true,
            StmtKind::Block(list) => self
                .tree
                .list(list)
                .last()
                .is_some_and(|&last| self.ends_in_jump(last)),
            _ => false,
        }
    }

    /// The other branches of each `_Generic`.
    fn unselected(&mut self) {
        let mut ranges = self.tree.unselected.clone();
        ranges.sort_by_key(|range| range.start);
        let mut end = 0;
        for range in &mut ranges {
            end = range.end.max(end);
            range.end = end;
        }
        for (expr, is_dead) in self.tree.exprs.iter().zip(&mut self.exprs) {
            let before = ranges.partition_point(|range| range.start <= expr.token);
            *is_dead |= ranges[..before]
                .last()
                .is_some_and(|range| expr.token < range.end);
        }
    }

    fn expr(&mut self, id: ExprId) {
        if std::mem::replace(&mut self.exprs[id as usize], true) {
            return;
        }
        let tree = self.tree;
        match tree.expr(id).kind {
            ExprKind::Block(block) => self.stmt(block),
            _ => tree.for_each_operand(id, &mut |operand| self.expr(operand)),
        }
    }

    fn stmt(&mut self, id: StmtId) {
        if std::mem::replace(&mut self.stmts[id as usize], true) {
            return;
        }
        let tree = self.tree;
        match tree.stmt(id).kind {
            StmtKind::Expr(value) | StmtKind::Return(Some(value)) => self.expr(value),
            StmtKind::Declare(list) => {
                for init in tree
                    .list(list)
                    .iter()
                    .filter_map(|&variable| tree.variable(variable).init)
                {
                    self.expr(init);
                }
            }
            StmtKind::Block(list) => {
                for &statement in tree.list(list) {
                    self.stmt(statement);
                }
            }
            StmtKind::If(condition, then, otherwise) => {
                self.parts([Some(condition), None], [Some(then), otherwise])
            }
            StmtKind::Loop(parts) => self.parts(
                [parts.condition, parts.step],
                [parts.init, Some(parts.body)],
            ),
            StmtKind::Switch(subject, body) => {
                self.parts([Some(subject), None], [Some(body), None])
            }
            StmtKind::Case(_, statement) | StmtKind::Label(_, statement) => self.stmt(statement),
            _ => {}
        }
    }

    fn parts(&mut self, exprs: [Option<ExprId>; 2], stmts: [Option<StmtId>; 2]) {
        for expr in exprs.into_iter().flatten() {
            self.expr(expr);
        }
        for statement in stmts.into_iter().flatten() {
            self.stmt(statement);
        }
    }
}

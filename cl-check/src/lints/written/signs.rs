//! The values whose sign the program goes on to turn, or takes to be negative.

use super::Scan;
use crate::base::operator::{BinaryOp, UnaryOp};
use crate::front::builtins::Role;
use crate::front::tree::{ExprId, ExprKind};

impl Scan<'_, '_> {
    /// For each expression, whether it is such a value or a term of one, also through variables.
    pub(super) fn find_negated(&self) -> Vec<bool> {
        let tree = self.tree;
        let mut sources: Vec<Vec<ExprId>> = Vec::new();
        for variable in &tree.variables {
            sources.push(variable.init.into_iter().collect());
        }
        let mut pending = Vec::new();
        for (id, expr) in (0..).zip(&tree.exprs) {
            if let ExprKind::Assign(target, _) | ExprKind::Update(_, target, _) = expr.kind
                && let Some(variable) = tree.root_variable(target)
            {
                sources[variable as usize].push(id);
            }
            pending.extend(self.negated_operand(id));
        }

        let mut negated = vec![false; tree.exprs.len()];
        while let Some(id) = pending.pop() {
            if std::mem::replace(&mut negated[id as usize], true) {
                continue;
            }
            match tree.expr(id).kind {
                ExprKind::Variable(variable) => pending.append(&mut sources[variable as usize]),
                ExprKind::Index(whole, _) => pending.push(whole),
                ExprKind::Binary(op, ..) if op.gives_truth() => {}
                _ => tree.for_each_operand(id, &mut |operand| pending.push(operand)),
            }
        }
        negated
    }

    fn negated_operand(&self, id: ExprId) -> Option<ExprId> {
        if let Some((behaviour, &[operand])) = self.tree.builtin_call(id) {
            return (behaviour.role == Role::Abs).then_some(operand);
        }
        match self.tree.expr(id).kind {
            ExprKind::Unary(UnaryOp::Negate, operand) => Some(operand),
            ExprKind::Binary(op, left, right) | ExprKind::Update(op, left, right) => match op {
                BinaryOp::Sub => Some(right),
                BinaryOp::Lt if self.number(right) == Some(0) => Some(left),
                _ if op != BinaryOp::Mul && !op.is_comparison() => None,
                _ if self.is_negative(right) => Some(left),
                _ => self.is_negative(left).then_some(right),
            },
            _ => None,
        }
    }
}

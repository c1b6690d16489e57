//! Shift counts that must reach the width of their type.

use super::walk::Walk;
use crate::base::handle::Handle;
use crate::base::lint::Lint;
use crate::base::operator::BinaryOp;
use crate::ir::{Expr, ExprKind, Function, Variable};
use std::collections::BTreeSet;

fn for_each_read(function: &Function, expr: Handle<Expr>, visit: &mut dyn FnMut(Handle<Variable>)) {
    match function.exprs[expr].kind {
        ExprKind::Read(variable) => visit(variable),
        kind => function.for_each_operand(kind, &mut |inner| for_each_read(function, inner, visit)),
    }
}

/// The variables that are divided by a width, as `i` is in `words[i >> 5] |= 1u << i`. They number
/// the bits of several words, and a shift is meant to take them modulo that width.
fn bit_numbers(function: &Function) -> BTreeSet<(Handle<Variable>, i64)> {
    let mut found = BTreeSet::new();
    for expr in function.exprs.items() {
        let ExprKind::Binary(op, number, by) = expr.kind else {
            continue;
        };
        let width = match (op, function.integer(function.underlying(by))) {
            (BinaryOp::Shr, Some(places @ 3..=6)) => 1 << places,
            (BinaryOp::Div, Some(width)) => width,
            _ => continue,
        };
        for_each_read(function, function.underlying(number), &mut |variable| {
            found.insert((variable, width));
        });
    }
    found
}

impl Walk<'_, '_> {
    /// Only into the operands that are always evaluated.
    pub fn check_shifts(&mut self, handle: Handle<Expr>) {
        let expr = &self.function.exprs[handle];
        match expr.kind {
            ExprKind::Convert { operand, .. } | ExprKind::Unary(_, operand) => {
                self.check_shifts(operand)
            }
            // Each half of a rotation may go a whole turn.
            ExprKind::Binary(BinaryOp::BitOr, left, right)
                if self.is_shift(left) && self.is_shift(right) => {}
            ExprKind::Binary(op, left, right) if !op.is_logical() => {
                self.check_shifts(left);
                self.check_shifts(right);
                if op.is_shift()
                    && let Some((scalar, _)) = expr.ty.as_number()
                    && let Some(places) = self.excess_over(right, scalar.size() as i64 * 8)
                    && !self.is_bit_number(right, scalar.size() as i64 * 8)
                {
                    let message = format!(
                        "this shift's count reaches {places}, but `{}` has {} bits: the \
                         count is taken modulo the width",
                        scalar.name(),
                        scalar.size() * 8
                    );
                    self.linter.warn(Lint::ShiftOutOfRange, expr.span, message);
                }
            }
            _ => {}
        }
    }

    fn is_bit_number(&mut self, count: Handle<Expr>, width: i64) -> bool {
        let function = self.function;
        let numbers = self
            .bit_numbers
            .get_or_insert_with(|| bit_numbers(function));
        let mut found = false;
        for_each_read(function, function.underlying(count), &mut |variable| {
            found |= numbers.contains(&(variable, width))
        });
        found
    }

    fn is_shift(&self, expr: Handle<Expr>) -> bool {
        matches!(self.function.exprs[expr].kind, ExprKind::Binary(op, ..) if op.is_shift())
    }
}

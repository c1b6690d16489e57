//! The outcomes of conditions, and the operations whose results rest on one.

use super::launch::Item;
use super::run::Run;
use super::value::{COARSE, DATA, GUARDS, ITEM, OPAQUE, Value};
use super::world::{Truth, usual};
use crate::base::constant::fold_integers;
use crate::base::handle::Handle;
use crate::base::operator::{BinaryOp, UnaryOp};
use crate::base::types::{Scalar, Type};
use crate::ir::{Expr, ExprKind};

const NAMED_IDS: usize = 3;

impl Run<'_> {
    pub fn truth_value(&mut self, condition: Handle<Expr>) -> Value {
        self.decide(condition, None).value()
    }

    /// Takes a condition as `wanted` if that is possible, or else as it usually is.
    pub fn decide(&mut self, condition: Handle<Expr>, wanted: Option<bool>) -> Truth {
        self.steps_left -= 1;
        match self.function.exprs[condition].kind {
            ExprKind::Unary(UnaryOp::Not, operand) => {
                let mut truth = self.decide(operand, wanted.map(|wanted| !wanted));
                truth.holds = !truth.holds;
                truth
            }
            ExprKind::Binary(op @ (BinaryOp::And | BinaryOp::Or), left, right) => {
                let first = self.decide(left, wanted);
                if first.holds == matches!(op, BinaryOp::Or) {
                    return first;
                }
                let mut second = self.decide(right, wanted);
                second.taint |= first.taint;
                second.is_assumed |= first.is_assumed;
                second
            }
            ExprKind::Binary(op, left, right) if op.is_comparison() => {
                let ty = self.function.ty(left);
                let left = self.expr(left);
                let right = self.expr(right);
                self.compare(op, left, right, ty, wanted)
            }
            _ => {
                let value = self.expr(condition);
                let ty = self.function.ty(condition);
                self.compare(BinaryOp::Ne, value, Value::ZERO, ty, wanted)
            }
        }
    }

    fn compare(
        &mut self,
        op: BinaryOp,
        mut left: Value,
        mut right: Value,
        ty: Type,
        wanted: Option<bool>,
    ) -> Truth {
        let taint = left.taint | right.taint;
        if left.object != right.object {
            let is_null_test = left.is_known() || right.is_known();
            return Truth::known(
                op == BinaryOp::Ne,
                if is_null_test { taint } else { OPAQUE },
            );
        }
        let scalar = ty.as_integer().unwrap_or(Scalar::Long);
        if left.symbol == 0 && right.symbol == 0 {
            if matches!(op, BinaryOp::Eq | BinaryOp::Ne) && (left.taint ^ right.taint) & ITEM != 0 {
                self.name_id(left.known.wrapping_sub(right.known).wrapping_abs());
            }
            let holds = fold_integers(op, left.known, right.known, scalar) == Some(1);
            return Truth::known(holds, taint);
        }
        self.steps_left -= 4;
        if ty.is_float() {
            // A float is never known, though one that comes from an id is far from free.
            left.taint = taint;
            right.taint = taint;
        }
        if matches!(scalar, Scalar::Ulong) {
            for side in [&mut left, &mut right] {
                if side.symbol == 0 && side.known < 0 {
                    side.known = i64::from(u32::MAX);
                }
            }
        }
        let wanted = match wanted {
            Some(wanted) => wanted,
            None if taint & DATA != 0 => self.turn().is_multiple_of(2),
            None => usual(op, &left, &right),
        };
        self.world.compare(op, &left, &right, wanted)
    }

    fn name_id(&mut self, id: i64) {
        let is_new = self.named_ids.len() < NAMED_IDS && !self.named_ids.contains(&id);
        if is_new && (2..self.launch.size[0]).contains(&id) && self.trace.item == Item::FIRST {
            self.named_ids.push(id);
        }
    }

    /// The lesser or the greater of two integers.
    pub fn extreme(&mut self, op: BinaryOp, a: Value, b: Value, ty: Type) -> Value {
        let taint = a.taint | b.taint;
        if taint & (DATA | OPAQUE) != 0 || a.symbol != 0 && b.symbol != 0 && taint & ITEM == 0 {
            return a.derived(op as u64).combined(&b).tainted(COARSE);
        }
        let truth = self.compare(op, a, b, ty, None);
        if truth.holds { a } else { b }.tainted(truth.taint)
    }

    /// An id's quotient or remainder by an unknown, which is taken to be the greater.
    pub fn divided(
        &mut self,
        op: BinaryOp,
        id: &Value,
        divisor: &Value,
        ty: Type,
    ) -> Option<Value> {
        // `(id + n) % n` is how code wraps an id that may be negative.
        let is_wrapped = op == BinaryOp::Rem && id.symbol == divisor.symbol && divisor.known == 0;
        let taint = id.taint | divisor.taint;
        if id.symbol != 0 && !is_wrapped
            || taint & (DATA | OPAQUE) != 0
            || divisor.taint & ITEM != 0
        {
            return None;
        }
        if id.known < 0 {
            return is_wrapped.then_some(*id);
        }
        let small = Value::number(id.known, id.taint);
        let truth = self.compare(BinaryOp::Lt, small, *divisor, ty, Some(true));
        let result = if op == BinaryOp::Rem { id.known } else { 0 };
        truth
            .holds
            .then_some(Value::number(result, taint | truth.taint & GUARDS))
    }
}

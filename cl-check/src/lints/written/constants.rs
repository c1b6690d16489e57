//! Constants that lose their value, and constant shift counts and divisors.

use super::Scan;
use crate::base::constant::Constant;
use crate::base::lint::Lint;
use crate::base::operator::{BinaryOp, UnaryOp};
use crate::base::text::symbol::sym;
use crate::base::types::Scalar;
use crate::front::tree::{ExprId, ExprKind};

/// The least magnitude that rounds to infinity.
fn overflow_threshold(scalar: Scalar) -> f64 {
    match scalar {
        Scalar::Half => 65520.0,
        Scalar::Float => f64::from(f32::MAX) + 2f64.powi(103),
        _ => f64::INFINITY,
    }
}

impl Scan<'_, '_> {
    pub(super) fn division(&mut self, id: ExprId, divisor: ExprId) {
        if self.number(divisor) == Some(0) {
            self.warn(Lint::DivisionByZero, id, "division by zero");
        }
    }

    pub(super) fn shift(&mut self, id: ExprId, op: BinaryOp, value: ExprId, count: ExprId) {
        if let ExprKind::Vector(lanes) = self.tree.expr(count).kind {
            for &lane in self.tree.list(lanes) {
                self.shift(id, op, value, lane);
            }
        }
        let (Some(places), Some((scalar, lanes))) =
            (self.number(count), self.tree.ty(value).as_number())
        else {
            return;
        };
        let scalar = if lanes == 1 {
            scalar.promoted()
        } else {
            scalar
        };
        let width = i128::from(scalar.size() * 8);
        if (0..width).contains(&places) {
            return self.shifted_out(id, op, value, places);
        }
        // Half of a rotation by 0, which comes out right.
        if places == width
            && matches!(
                self.tree.expr(self.tree.unconverted(count)).kind,
                ExprKind::Binary(BinaryOp::Sub, ..)
            )
        {
            return;
        }
        let message = format!(
            "`{}` has {width} bits, so a shift by {places} is one by {}: the count is taken \
             modulo the width",
            scalar.name(),
            places.rem_euclid(width)
        );
        let diagnostic = self.warn(Lint::ShiftOutOfRange, id, message);
        if (width..64).contains(&places) && op == BinaryOp::Shl {
            diagnostic.help("convert the value to a wider type before the shift");
        }
    }

    /// `long size = 8 << 30`. Unsigned values are often meant to lose bits, as in a rotation.
    fn shifted_out(&mut self, id: ExprId, op: BinaryOp, value: ExprId, places: i128) {
        let expr = self.tree.expr(id);
        if let (BinaryOp::Shl, Some(0), Some(value @ 1..)) =
            (op, self.number(id), self.number(value))
            && expr.ty.as_integer().is_some_and(Scalar::is_signed)
            && self.syntax.token(expr.token).expansion == 0
        {
            self.report_overflow(id, value << places);
        }
    }

    pub(super) fn overflow(&mut self, id: ExprId, op: BinaryOp, left: ExprId, right: ExprId) {
        let (Some(scalar @ (Scalar::Int | Scalar::Long)), Some(a), Some(b)) = (
            self.tree.ty(id).as_integer(),
            self.number(left),
            self.number(right),
        ) else {
            return;
        };
        let exact = match op {
            BinaryOp::Add => a + b,
            BinaryOp::Sub => a - b,
            _ => a * b,
        };
        // `(1 << 31) - 1` wraps twice, and gives what it is meant to.
        let is_mask = op == BinaryOp::Sub
            && b == 1
            && matches!(
                self.tree.expr(left).kind,
                ExprKind::Binary(BinaryOp::Shl, ..)
            );
        if !scalar.holds(exact) && !is_mask {
            self.report_overflow(id, exact);
        }
    }

    fn report_overflow(&mut self, id: ExprId, exact: i128) {
        let scalar = self.tree.ty(id).as_scalar().unwrap_or(Scalar::Int);
        let message = format!(
            "this overflows: {exact} does not fit in `{}`",
            scalar.name()
        );
        self.warn(Lint::ConstantOverflow, id, message)
            .help("give an operand a wider or unsigned type, as with the suffix `L` or `U`");
    }

    pub(super) fn float_literal(&mut self, id: ExprId) {
        let expr = self.tree.expr(id);
        if let (Constant::Float(value), Some(scalar)) = (expr.constant, expr.ty.as_scalar())
            && value >= overflow_threshold(scalar)
        {
            self.report_change(id, scalar, "infinity");
        }
    }

    /// An implicit conversion. A cast says that the change is meant.
    pub(super) fn converted_constant(&mut self, id: ExprId, operand: ExprId) {
        let Some((to, _)) = self.tree.ty(id).as_number() else {
            return;
        };
        let source = self.tree.expr(operand);
        match source.constant {
            _ if matches!(to, Scalar::Bool | Scalar::Double) => {}
            Constant::Integer(_) if !to.is_float() => self.narrowed_integer(operand, to),
            Constant::Integer(_) if matches!(to, Scalar::Half) => {
                self.narrowed_float(operand, self.number(operand).unwrap_or(0) as f64, to)
            }
            Constant::Float(value) if to.is_float() => self.narrowed_float(operand, value, to),
            Constant::Float(value) if !value.is_finite() || !to.holds(value as i128) => {
                self.report_change(operand, to, "undefined")
            }
            Constant::Float(value) if value.fract() != 0.0 && self.is_literal(operand) => {
                self.report_change(operand, to, &(value as i128).to_string())
            }
            _ => {}
        }
    }

    fn is_literal(&self, id: ExprId) -> bool {
        match self.tree.expr(id).kind {
            ExprKind::Unary(UnaryOp::Negate, operand) => self.is_literal(operand),
            kind => matches!(kind, ExprKind::Literal | ExprKind::Named),
        }
    }

    /// A change of sign keeps the bits, and `~mask` is meant to lose its upper ones.
    fn narrowed_integer(&mut self, id: ExprId, to: Scalar) {
        let value = self.number(id).unwrap_or(0);
        if to.holds(value) {
            return;
        }
        let is_bit_pattern = matches!(
            self.tree.expr(id).kind,
            ExprKind::Unary(UnaryOp::Complement, _) | ExprKind::Binary(BinaryOp::Shr, ..)
        );
        let loses_bits = !to.signed().holds(value) && !to.unsigned().holds(value);
        if loses_bits && !is_bit_pattern || to.is_signed() && self.is_quantity(id) {
            self.report_change(id, to, &to.value(to.wrap(value as i64)).to_string());
        }
    }

    /// A limit such as `UINT_MAX` or a decimal number, other than in a list, which may be of bytes.
    fn is_quantity(&self, id: ExprId) -> bool {
        let expr = self.tree.expr(id);
        let is_decimal = self
            .syntax
            .spelling(expr.token)
            .starts_with(|c| matches!(c, '1'..='9'));
        let before = self.syntax.token(expr.first.saturating_sub(1));
        let is_listed = matches!(before.symbol, sym::COMMA | sym::L_BRACE);
        matches!(expr.kind, ExprKind::Named)
            || matches!(expr.kind, ExprKind::Literal) && is_decimal && !is_listed
    }

    fn narrowed_float(&mut self, id: ExprId, value: f64, to: Scalar) {
        if value.is_finite() && value.abs() >= overflow_threshold(to) {
            self.report_change(id, to, "infinity");
        } else if value != 0.0 && value as f32 == 0.0 {
            self.report_change(id, to, "0");
        }
    }

    fn report_change(&mut self, id: ExprId, to: Scalar, outcome: &str) {
        let message = format!(
            "`{}` does not fit in `{}`, where it becomes {outcome}",
            self.quote(id),
            to.name()
        );
        self.warn(Lint::ConstantOverflow, id, message)
            .help("change the constant or the type; if this is meant, write a cast");
    }
}

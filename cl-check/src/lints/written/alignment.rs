//! Casts to an address that is never aligned.

use super::Scan;
use crate::base::lint::Lint;
use crate::base::operator::BinaryOp;
use crate::front::tree::{ExprId, ExprKind};

impl Scan<'_, '_> {
    /// An integer as some multiple of the first number, plus the second. The first is 0 for a
    /// constant.
    fn congruence(&self, id: ExprId) -> (u64, u64) {
        let lowest_bit = |value: u64| value & value.wrapping_neg();
        match (self.tree.integer(id), self.tree.expr(id).kind) {
            (Some(value), _) => (0, value as u64),
            (_, ExprKind::Convert(inner) | ExprKind::Cast(inner))
                if self.tree.ty(inner).is_integer() =>
            {
                self.congruence(inner)
            }
            (
                _,
                ExprKind::Binary(op @ (BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul), left, right),
            ) => {
                let ((m, a), (n, b)) = (self.congruence(left), self.congruence(right));
                match op {
                    BinaryOp::Add => (lowest_bit(m | n), a.wrapping_add(b)),
                    BinaryOp::Sub => (lowest_bit(m | n), a.wrapping_sub(b)),
                    _ => (
                        lowest_bit(m.wrapping_mul(n) | m.wrapping_mul(b) | n.wrapping_mul(a)),
                        a.wrapping_mul(b),
                    ),
                }
            }
            _ => (1, 0),
        }
    }

    pub(super) fn misaligned_cast(&mut self, id: ExprId, mut pointer: ExprId) {
        let (tree, types) = (self.tree, &self.tree.types);
        let (Some(to), Some(from)) = (types.pointee(tree.ty(id)), types.pointee(tree.ty(pointer)))
        else {
            return;
        };
        let (align, stride, mut steps, mut offset) =
            (types.align(to), types.stride(from), 0u64, 0u64);
        loop {
            let (base, index, sign) = match tree.expr(pointer).kind {
                ExprKind::Binary(op, base, index) => {
                    (base, index, if op == BinaryOp::Sub { u64::MAX } else { 1 })
                }
                ExprKind::AddressOf(place) => match tree.expr(place).kind {
                    ExprKind::Index(base, index) => (base, index, 1),
                    _ => return,
                },
                // Only a parameter or an array is known to start on a boundary.
                ExprKind::Variable(variable)
                    if tree.variable(variable).init.is_none()
                        && !tree.variable(variable).reassigned =>
                {
                    break;
                }
                ExprKind::Decay(array)
                    if matches!(tree.expr(array).kind, ExprKind::Variable(_)) =>
                {
                    break;
                }
                _ => return,
            };
            let (step, rest) = self.congruence(index);
            (pointer, steps, offset) = (
                base,
                steps | step.wrapping_mul(stride),
                offset.wrapping_add(rest.wrapping_mul(stride).wrapping_mul(sign)),
            );
        }
        let known = (steps | align) & (steps | align).wrapping_neg();
        if offset % known != 0 {
            let help = to.as_number().filter(|number| number.1 > 1).map_or(
                "copy the bytes instead".to_owned(),
                |(_, lanes)| {
                    format!("use `vload{lanes}` or `vstore{lanes}`, which need no such alignment")
                },
            );
            self.warn(
                Lint::MisalignedCast,
                id,
                format!(
                    "this address is never aligned to the {align} bytes that `{}` needs",
                    types.spell(to.value(), &self.syntax.text.names)
                ),
            )
            .help(help);
        }
    }
}

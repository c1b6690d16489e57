//! Comparisons whose outcome the types decide.

use super::Scan;
use crate::base::lint::Lint;
use crate::base::operator::BinaryOp;
use crate::base::types::Scalar;
use crate::front::tree::{ExprId, ExprKind};

impl Scan<'_, '_> {
    /// The unsigned operand of `value op 0` or its mirror image, written out by the user.
    fn compared_with_zero(
        &self,
        wanted: BinaryOp,
        op: BinaryOp,
        left: ExprId,
        right: ExprId,
    ) -> Option<ExprId> {
        let (value, zero) = if op == wanted {
            (left, right)
        } else if op == wanted.mirrored() {
            (right, left)
        } else {
            return None;
        };
        let is_written_zero = self.tree.integer(zero) == Some(0)
            && matches!(
                self.tree.expr(self.tree.unconverted(zero)).kind,
                ExprKind::Literal
            )
            && self.syntax.token(self.tree.expr(zero).token).expansion == 0;
        (is_written_zero
            && matches!(
                self.tree.ty(value).as_scalar(),
                Some(Scalar::Uint | Scalar::Ulong)
            )
            && self.tree.integer(value).is_none())
        .then_some(value)
    }

    pub(super) fn unsigned_comparison(
        &mut self,
        id: ExprId,
        op: BinaryOp,
        left: ExprId,
        right: ExprId,
    ) {
        if let Some(value) = self.compared_with_zero(BinaryOp::Lt, op, left, right) {
            self.warn(
                Lint::ImpossibleComparison,
                id,
                format!(
                    "`{}` is unsigned, so it is never below 0",
                    self.quote(value)
                ),
            )
            .help("compute it as an `int` or a `long`, or drop the test");
        }
    }

    pub(super) fn endless_countdown(&mut self, condition: ExprId) {
        if let ExprKind::Binary(op, left, right) = self.tree.expr(condition).kind
            && let Some(value) = self.compared_with_zero(BinaryOp::Ge, op, left, right)
        {
            self.warn(
                Lint::ImpossibleComparison,
                condition,
                format!(
                    "`{}` is unsigned, so this test never ends the loop",
                    self.quote(value)
                ),
            )
            .help("count with an `int`");
        }
    }

    /// `byte == 300`, which never holds.
    pub(super) fn equality_out_of_range(&mut self, id: ExprId, left: ExprId, right: ExprId) {
        let (value, constant) = match (self.number(left), self.number(right)) {
            (None, Some(constant)) => (left, constant),
            (Some(constant), None) => (right, constant),
            _ => return,
        };
        let narrow = self.tree.unconverted(value);
        if let Some(scalar) = self.tree.ty(narrow).as_integer()
            && self
                .tree
                .ty(value)
                .as_integer()
                .is_some_and(|wide| wide.is_signed() || !scalar.is_signed())
            && !scalar.holds(constant)
        {
            let message = format!(
                "`{}` is of type `{}`, so it never equals {constant}",
                self.quote(narrow),
                scalar.name()
            );
            self.warn(Lint::ImpossibleComparison, id, message);
        }
    }

    /// `for (uchar i = 0; i < 256; i++)`
    pub(super) fn endless_count(&mut self, condition: ExprId) {
        let ExprKind::Binary(op @ (BinaryOp::Lt | BinaryOp::Le), left, right) =
            self.tree.expr(condition).kind
        else {
            return;
        };
        let counter = self.tree.unconverted(left);
        if let Some(scalar) = self.tree.ty(counter).as_integer()
            && let (None, Some(limit)) = (self.number(left), self.number(right))
            && (scalar.size() < 4 || !scalar.is_signed())
            && limit + i128::from(op == BinaryOp::Le) > scalar.range().1
        {
            let message = format!(
                "`{}` is at most {}, so this test never ends the loop",
                self.quote(counter),
                scalar.range().1
            );
            self.warn(Lint::ImpossibleComparison, condition, message)
                .help("count with a wider type");
        }
    }
}

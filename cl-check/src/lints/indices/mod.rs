//! Indices outside their arrays: constant ones here, and those that a loop must reach.

mod linear;
mod loops;
mod pointers;
mod shifts;
mod walk;

use super::linter::Linter;
use crate::base::handle::Handle;
use crate::base::lint::Lint;
use crate::base::operator::BinaryOp;
use crate::base::types::Kind;
use crate::base::words::count;
use crate::ir::{Block, Expr, ExprKind, Function, Place, PlaceKind, StatementKind};

impl Linter<'_> {
    pub(super) fn constant_indices(&mut self, function: &Function) {
        walk::run(self, function);
        for place in function.places.items() {
            if self.excess(function, place, false).is_some() {
                return self.indices_in_block(function, function.body);
            }
        }
    }

    /// The index and the array's length, if the one is outside the other.
    #[inline(always)]
    fn excess(
        &self,
        function: &Function,
        place: &Place,
        is_only_addressed: bool,
    ) -> Option<(i64, u64)> {
        let PlaceKind::Element(array, index) = place.kind else {
            return None;
        };
        let index = function.integer(index)?;
        let Kind::Array(_, Some(length)) = self.tree.types.kind(function.places[array].ty) else {
            return None;
        };
        (index < 0 || index as u64 >= length + u64::from(is_only_addressed))
            .then_some((index, length))
    }

    /// Passes over what a constant condition rules out, as in `if (N > 3) a[3]`.
    fn indices_in_block(&mut self, function: &Function, block: Block) {
        for statement in &function.statements[block] {
            function.for_each_expr(statement.kind, &mut |expr| {
                self.indices_in_expr(function, expr)
            });
            match statement.kind {
                StatementKind::Load { place, .. } | StatementKind::Store { place, .. } => {
                    self.indices_in_place(function, place, false)
                }
                StatementKind::If {
                    condition,
                    then,
                    otherwise,
                } if function.integer(condition).is_some() => {
                    let holds = function.integer(condition) != Some(0);
                    self.indices_in_block(function, if holds { then } else { otherwise });
                }
                kind => function
                    .for_each_block(kind, &mut |inner| self.indices_in_block(function, inner)),
            }
        }
    }

    fn indices_in_expr(&mut self, function: &Function, expr: Handle<Expr>) {
        let kind = function.exprs[expr].kind;
        match kind {
            ExprKind::Address(place) => self.indices_in_place(function, place, true),
            ExprKind::Select { condition, .. }
            | ExprKind::Binary(BinaryOp::And | BinaryOp::Or, condition, _)
                if function.integer(condition).is_some() => {}
            _ => function
                .for_each_operand(kind, &mut |operand| self.indices_in_expr(function, operand)),
        }
    }

    fn indices_in_place(
        &mut self,
        function: &Function,
        place: Handle<Place>,
        is_only_addressed: bool,
    ) {
        let place = &function.places[place];
        let Some(whole) = place.kind.whole() else {
            return;
        };
        self.indices_in_place(function, whole, false);
        if let Some((index, length)) = self.excess(function, place, is_only_addressed) {
            let array = self.quote(function.places[whole].span);
            let message = format!(
                "index {index} is out of range: `{array}` has {}",
                count(length as usize, "element")
            );
            self.warn(Lint::IndexOutOfRange, place.span, message);
        }
    }
}

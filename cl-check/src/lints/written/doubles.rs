//! Double constants that drag other arithmetic into double precision.

use super::Scan;
use crate::base::lint::Lint;
use crate::base::text::symbol::sym;
use crate::base::types::{Scalar, Type};
use crate::front::tree::{ExprId, ExprKind};
use std::collections::{BTreeMap, BTreeSet};

const DOUBLE: Type = Type::scalar(Scalar::Double);

impl Scan<'_, '_> {
    /// One report for the program, and none if it names `double`.
    pub(super) fn double_literals(&mut self) {
        if !self.tree.exprs.iter().any(|expr| expr.ty.id == DOUBLE.id) || self.names_double() {
            return;
        }
        let found = self.widening_constants();
        let Some(&first) = found.first() else {
            return;
        };
        let constant = self.tree.expr(first);
        let text = self.syntax.spelling(constant.token);
        let single = match constant.kind {
            ExprKind::Literal => format!("{}f", text.trim_end_matches(['l', 'L'])),
            _ if text.starts_with("M_") => format!("{text}_F"),
            _ => text.replace("DBL", "FLT").replace("VAL", "VALF"),
        };
        let message = format!(
            "`{text}` is a double, so this arithmetic runs in double precision, which is \
             slow on most GPUs"
        );
        let diagnostic = self
            .linter
            .warn(Lint::DoubleLiteral, self.span(first), message);
        diagnostic.help(format!("write `{single}`"));
        if found.len() > 1 {
            diagnostic.note(
                format!("the program has {} more like it", found.len() - 1),
                None,
            );
        }
    }

    fn names_double(&self) -> bool {
        let is_double = |ty: Type| matches!(ty.as_number(), Some((Scalar::Double, _)));
        let mut tokens = self.syntax.preprocessed.tokens.iter();
        tokens.any(|token| token.symbol == sym::DOUBLE)
            || self.tree.variables.iter().any(|variable| {
                is_double(self.tree.types.pointee(variable.ty).unwrap_or(variable.ty))
            })
    }

    /// The constants for whose sake a value that is not constant is converted to double, or a
    /// builtin computes one.
    fn widening_constants(&self) -> BTreeSet<ExprId> {
        let tree = self.tree;
        // The constant that makes each expression a double. Operands come before what they are part
        // of.
        let mut causes = BTreeMap::new();
        let mut found = BTreeSet::new();
        for (id, expr) in (0..).zip(&tree.exprs) {
            let mut cause = None;
            let mut widens = matches!(expr.kind, ExprKind::Builtin(..))
                && expr.ty.id == DOUBLE.id
                && !expr.constant.is_known();
            match expr.kind {
                ExprKind::Literal | ExprKind::Named => cause = Some(id),
                ExprKind::Update(_, _, value) => found.extend(causes.get(&value)),
                ExprKind::Unary(..)
                | ExprKind::Binary(..)
                | ExprKind::Conditional(..)
                | ExprKind::Builtin(..) => tree.for_each_operand(id, &mut |operand| {
                    let value = tree.expr(operand);
                    if value.ty.id == DOUBLE.id {
                        cause = cause.or(causes.get(&operand).copied());
                        widens |= matches!(value.kind, ExprKind::Convert(_))
                            && !value.constant.is_known();
                    }
                }),
                _ => {}
            }
            if let Some(cause) = cause {
                if widens {
                    found.insert(cause);
                }
                if expr.ty.id == DOUBLE.id {
                    causes.insert(id, cause);
                }
            }
        }
        found
    }
}

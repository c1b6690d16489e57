//! The `?:` operator, which with a vector condition chooses per component.

use super::Sema;
use super::convert::PointerFit;
use crate::base::constant::Constant;
use crate::base::lint::Lint;
use crate::base::text::token::TokenId;
use crate::base::types::{CONST, Kind, Type, VOLATILE};
use crate::front::tree::{ExprId, ExprKind};

impl Sema<'_> {
    pub fn conditional(
        &mut self,
        condition: ExprId,
        yes: ExprId,
        no: ExprId,
        token: TokenId,
    ) -> ExprId {
        let (condition, yes, no) = (self.value(condition), self.value(yes), self.value(no));
        let test = self.tree.ty(condition);
        if test.is_error() || self.tree.ty(yes).is_error() || self.tree.ty(no).is_error() {
            return self.invalid(token);
        }
        let result = match test.as_number() {
            Some((scalar, _)) if scalar.is_float() => {
                let text = self.quote(condition);
                self.error_in(
                    condition,
                    format!(
                        "the condition of `?:` cannot be floating-point, and this is `{}`",
                        self.spell(test.value())
                    ),
                )
                .help(format!("compare it: `{text} != 0`"));
                None
            }
            Some((_, 2..)) => self.selected_type(test, yes, no, token),
            None if self.condition(condition) != condition => None,
            _ => self.branch_type(yes, no, token),
        };
        let Some(result) = result else {
            return self.invalid(token);
        };
        let (yes, no) = (self.coerce(yes, result), self.coerce(no, result));
        let constant = self
            .tree
            .expr(condition)
            .constant
            .truth()
            .map_or(Constant::None, |holds| {
                self.tree.expr(if holds { yes } else { no }).constant
            });
        self.node(
            ExprKind::Conditional(condition, yes, no),
            result,
            constant,
            token,
            &[condition, yes, no],
        )
    }

    fn selected_type(
        &mut self,
        test: Type,
        yes: ExprId,
        no: ExprId,
        token: TokenId,
    ) -> Option<Type> {
        let (mask, lanes) = test.as_number()?;
        let result = match (self.tree.ty(yes).as_number(), self.tree.ty(no).as_number()) {
            // Here scalars meet without being promoted to `int`.
            (Some((a, 1)), Some((b, 1))) => Type::number(a.max(b), lanes),
            (Some(_), Some(_)) => self.common_vector(yes, no, token)?,
            _ => return self.mismatched_branches(yes, no, token),
        };
        let (element, result_lanes) = result.as_number()?;
        if (element.size(), result_lanes) != (mask.size(), lanes)
            || element == crate::base::types::Scalar::Bool
        {
            let message = format!(
                "a `{}` condition cannot choose between `{}` values",
                self.spell(test.value()),
                self.spell(result)
            );
            self.error(token, message)
                .help("the condition needs as many components as the result, and of the same size");
            return None;
        }
        Some(result)
    }

    fn branch_type(&mut self, yes: ExprId, no: ExprId, token: TokenId) -> Option<Type> {
        let (a, b) = (self.tree.ty(yes).value(), self.tree.ty(no).value());
        Some(match (self.tree.types.kind(a), self.tree.types.kind(b)) {
            (Kind::Number(x, 1), Kind::Number(y, 1)) => Type::scalar(x.common(y)),
            (Kind::Number(..), Kind::Number(..)) => self.common_vector(yes, no, token)?,
            (Kind::Void, _) | (_, Kind::Void) => Type::VOID,
            (Kind::Record(_) | Kind::Event | Kind::Sampler, _) if a.id == b.id => a,
            (Kind::Pointer(_), _) if self.is_null(no) => a,
            (_, Kind::Pointer(_)) if self.is_null(yes) => b,
            (Kind::Pointer(x), Kind::Pointer(y)) => {
                let (narrow, wide) = if x.space.includes(y.space) {
                    (y, x)
                } else {
                    (x, y)
                };
                let target = match self.pointer_fit(narrow, wide) {
                    PointerFit::OtherSpace => return self.mismatched_branches(yes, no, token),
                    _ if self.tree.types.compatible(x, y) => wide,
                    _ => Type::VOID.within(wide),
                };
                self.tree
                    .types
                    .pointer_to(target.with(narrow.flags & (CONST | VOLATILE)))
            }
            (Kind::Pointer(_), _) | (_, Kind::Pointer(_)) if a.is_integer() || b.is_integer() => {
                self.warn(
                    Lint::IncompatiblePointer,
                    token,
                    "one branch of `?:` is a pointer and the other an integer",
                );
                if a.is_integer() { b } else { a }
            }
            _ => return self.mismatched_branches(yes, no, token),
        })
    }

    fn mismatched_branches(&mut self, yes: ExprId, no: ExprId, token: TokenId) -> Option<Type> {
        self.error(
            token,
            format!(
                "`?:` cannot choose between `{}` and `{}`",
                self.spell_type_of(yes),
                self.spell_type_of(no)
            ),
        );
        None
    }
}

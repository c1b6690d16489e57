//! Unary and binary operators.

use super::Sema;
use super::convert::PointerFit;
use crate::base::constant::Constant;
use crate::base::lint::Lint;
use crate::base::operator::{BinaryOp, UnaryOp};
use crate::base::text::token::TokenId;
use crate::base::types::{DEVICE_SIZED, GNU_VECTOR, Scalar, Type};
use crate::front::tree::{ExprId, ExprKind};

/// Operands after their conversions, and the type of the result.
pub struct Operands {
    pub left: ExprId,
    pub right: ExprId,
    pub result: Type,
}

impl Sema<'_> {
    pub fn unary(&mut self, op: UnaryOp, operand: ExprId, token: TokenId) -> ExprId {
        let operand = self.value(operand);
        let operand = if op == UnaryOp::Not {
            operand
        } else {
            self.promote(operand)
        };
        let (ty, constant) = (self.tree.ty(operand), self.tree.expr(operand).constant);
        let (result, constant) = match (op, ty.as_number()) {
            (UnaryOp::Not, Some((scalar, 1))) => (Type::INT, constant.unary(op, scalar)),
            (UnaryOp::Not, Some((scalar, lanes))) => {
                (Type::number(scalar.signed(), lanes), Constant::None)
            }
            (UnaryOp::Not, None) if self.tree.types.is_pointer(ty) => (Type::INT, Constant::None),
            (_, Some((scalar, _))) if op != UnaryOp::Complement || !scalar.is_float() => {
                (ty.value(), constant.unary(op, scalar))
            }
            _ => {
                if !ty.is_error() {
                    self.error(
                        token,
                        format!(
                            "`{}` cannot be applied to `{}`",
                            self.spelling(token),
                            self.spell(ty.value())
                        ),
                    );
                }
                return self.invalid(token);
            }
        };
        self.node(
            ExprKind::Unary(op, operand),
            result,
            constant,
            token,
            &[operand],
        )
    }

    pub fn binary(&mut self, op: BinaryOp, left: ExprId, right: ExprId, token: TokenId) -> ExprId {
        let Some(Operands {
            left,
            right,
            result,
        }) = self.operands(op, left, right, token)
        else {
            return self.invalid(token);
        };
        let (a, b) = (self.tree.expr(left), self.tree.expr(right));
        let constant = match a.ty.as_scalar() {
            Some(scalar) if a.constant.is_known() && result.is_scalar_number() => {
                a.constant.binary(op, b.constant, scalar)
            }
            _ => Constant::None,
        };
        self.node(
            ExprKind::Binary(op, left, right),
            result,
            constant,
            token,
            &[left, right],
        )
    }

    /// Checks and converts the operands of `left op right`.
    pub fn operands(
        &mut self,
        op: BinaryOp,
        left: ExprId,
        right: ExprId,
        token: TokenId,
    ) -> Option<Operands> {
        let (left, right) = (self.value(left), self.value(right));
        let (a, b) = (self.tree.ty(left), self.tree.ty(right));
        if a.is_error() || b.is_error() {
            return None;
        }
        let (Some((x, n)), Some((y, m))) = (a.as_number(), b.as_number()) else {
            return self.pointer_operands(op, left, right, token);
        };
        let needs_integers = matches!(
            op,
            BinaryOp::Rem
                | BinaryOp::Shl
                | BinaryOp::Shr
                | BinaryOp::BitAnd
                | BinaryOp::BitXor
                | BinaryOp::BitOr
        );
        if needs_integers && (x.is_float() || y.is_float()) {
            let help = if op == BinaryOp::Rem {
                "for the remainder of floats, use `fmod`"
            } else {
                "it needs integers"
            };
            return self.invalid_operands(left, right, token, Some(help.to_owned()));
        }
        if op.is_shift() {
            if m != 1 && m != n {
                return self.invalid_operands(
                    left,
                    right,
                    token,
                    Some(
                        "a vector of shift counts needs a vector of the same length to shift"
                            .to_owned(),
                    ),
                );
            }
            let (left, right) = (self.promote(left), self.promote(right));
            return Some(Operands {
                left,
                right,
                result: self.tree.ty(left).value(),
            });
        }
        if n == 1 && m == 1 {
            if op.is_logical() {
                return Some(Operands {
                    left,
                    right,
                    result: Type::INT,
                });
            }
            let common = Type::scalar(x.common(y)).with((a.flags | b.flags) & DEVICE_SIZED);
            let (left, right) = (self.coerce(left, common), self.coerce(right, common));
            return Some(Operands {
                left,
                right,
                result: if op.is_comparison() {
                    Type::INT
                } else {
                    common
                },
            });
        }
        let vector = self.common_vector(left, right, token)?;
        let (left, right, (scalar, lanes)) = (
            self.coerce(left, vector),
            self.coerce(right, vector),
            vector.as_number()?,
        );
        Some(Operands {
            left,
            right,
            result: if op.gives_truth() {
                Type::number(scalar.signed(), lanes).with(vector.flags & GNU_VECTOR)
            } else {
                vector
            },
        })
    }

    /// The vector type that two numbers, of which one at least is a vector, are combined in.
    pub fn common_vector(&mut self, left: ExprId, right: ExprId, token: TokenId) -> Option<Type> {
        let (a, b) = (self.tree.ty(left), self.tree.ty(right));
        let (vector, other) = if a.is_vector() {
            (a.value(), right)
        } else {
            (b.value(), left)
        };
        let ((element, lanes), (scalar, other_lanes)) =
            (vector.as_number()?, self.tree.ty(other).as_number()?);
        if a.id == b.id || other_lanes == 1 && scalar as u8 <= element as u8 {
            return Some(vector);
        }
        let (text, name) = (self.quote(other), element.name());
        let help = match other_lanes {
            1 if scalar == Scalar::Double
                && element == Scalar::Float
                && matches!(self.tree.expr(other).kind, ExprKind::Literal) =>
            {
                format!("a scalar cannot outrank the vector's components: write `{text}f`")
            }
            1 => {
                format!("a scalar cannot outrank the vector's components: write `({name})({text})`")
            }
            _ if other_lanes == lanes => {
                format!("vectors never convert implicitly: write `convert_{name}{lanes}({text})`")
            }
            _ => "the vectors differ in length".to_owned(),
        };
        self.invalid_operands(left, right, token, Some(help));
        None
    }

    fn pointer_operands(
        &mut self,
        op: BinaryOp,
        left: ExprId,
        right: ExprId,
        token: TokenId,
    ) -> Option<Operands> {
        let (a, b) = (self.tree.ty(left), self.tree.ty(right));
        let (x, y) = (self.tree.types.pointee(a), self.tree.types.pointee(b));
        let truth = |left, right| {
            Some(Operands {
                left,
                right,
                result: Type::INT,
            })
        };
        match (op, x, y) {
            (BinaryOp::And | BinaryOp::Or, ..)
                if (x.is_some() || a.is_scalar_number())
                    && (y.is_some() || b.is_scalar_number()) =>
            {
                truth(left, right)
            }
            (BinaryOp::Add | BinaryOp::Sub, Some(target), None) if b.is_integer() => {
                self.has_stride(target, token).then_some(Operands {
                    left,
                    right,
                    result: a.value(),
                })
            }
            (BinaryOp::Add, None, Some(target)) if a.is_integer() => {
                self.has_stride(target, token).then_some(Operands {
                    left: right,
                    right: left,
                    result: b.value(),
                })
            }
            (_, Some(_), _) if op.is_comparison() && self.is_null(right) => {
                truth(left, self.coerce(right, a))
            }
            (_, _, Some(_)) if op.is_comparison() && self.is_null(left) => {
                truth(self.coerce(left, b), right)
            }
            (_, Some(x), Some(y)) if op.is_comparison() || op == BinaryOp::Sub => {
                let (wider, fit) = if x.space.includes(y.space) {
                    (a, self.pointer_fit(y, x))
                } else {
                    (b, self.pointer_fit(x, y))
                };
                if fit == PointerFit::OtherSpace {
                    return self.invalid_operands(
                        left,
                        right,
                        token,
                        Some("the pointers are into different address spaces".to_owned()),
                    );
                } else if op == BinaryOp::Sub && !self.tree.types.compatible(x, y) {
                    return self.invalid_operands(
                        left,
                        right,
                        token,
                        Some("the pointers are to different types".to_owned()),
                    );
                }
                let result = if op == BinaryOp::Sub {
                    Type::scalar(Scalar::Long).with(DEVICE_SIZED)
                } else {
                    Type::INT
                };
                let (left, right) = (self.coerce(left, wider), self.coerce(right, wider));
                (op != BinaryOp::Sub || self.has_stride(x, token)).then_some(Operands {
                    left,
                    right,
                    result,
                })
            }
            _ if op.is_comparison()
                && (x.is_some() && b.is_integer() || y.is_some() && a.is_integer()) =>
            {
                self.warn(
                    Lint::IncompatiblePointer,
                    token,
                    "a pointer is compared with an integer",
                )
                .help("to compare the value that it points to, index it");
                let pointer = if x.is_some() { a } else { b };
                truth(self.coerce(left, pointer), self.coerce(right, pointer))
            }
            _ => self.invalid_operands(
                left,
                right,
                token,
                (x.is_some() || y.is_some())
                    .then(|| "to use the value that a pointer points to, index it".to_owned()),
            ),
        }
    }

    /// Whether a pointer to `target` can be moved; reports it if not.
    pub fn has_stride(&mut self, target: Type, token: TokenId) -> bool {
        let known = target.is_void() || self.tree.types.size(target).is_some();
        if !known {
            self.error(
                token,
                format!(
                    "a pointer to the incomplete type `{}` cannot be moved or indexed",
                    self.spell(target.value())
                ),
            );
        }
        known
    }

    pub fn invalid_operands(
        &mut self,
        left: ExprId,
        right: ExprId,
        token: TokenId,
        help: Option<String>,
    ) -> Option<Operands> {
        let message = format!(
            "`{}` cannot combine `{}` and `{}`",
            self.spelling(token),
            self.spell_type_of(left),
            self.spell_type_of(right)
        );
        let diagnostic = self.error(token, message);
        if let Some(help) = help {
            diagnostic.help(help);
        }
        None
    }

    pub fn comma(&mut self, left: ExprId, right: ExprId, token: TokenId) -> ExprId {
        let right = self.value(right);
        self.node(
            ExprKind::Comma(left, right),
            self.tree.ty(right).value(),
            Constant::None,
            token,
            &[left, right],
        )
    }
}

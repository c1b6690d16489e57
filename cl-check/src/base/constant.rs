//! Values known at compile time, and arithmetic on them.

use crate::base::operator::{BinaryOp, UnaryOp};
use crate::base::types::{Scalar, Type};

/// A value known at compile time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Constant {
    None,
    /// Sign- or zero-extended, as its type says.
    Integer(i64),
    Float(f64),
}

/// `a op b` in the integer type `scalar`, or `None` for a division by zero.
pub fn fold_integers(op: BinaryOp, a: i64, b: i64, scalar: Scalar) -> Option<i64> {
    let (x, y) = (scalar.value(a), scalar.value(b));
    // OpenCL C takes a shift count modulo the width.
    let count = b as u32 & (scalar.size() as u32 * 8 - 1);
    Some(scalar.wrap(match op {
        BinaryOp::Add => a.wrapping_add(b),
        BinaryOp::Sub => a.wrapping_sub(b),
        BinaryOp::Mul => a.wrapping_mul(b),
        BinaryOp::Div => x.checked_div(y)? as i64,
        BinaryOp::Rem => x.checked_rem(y)? as i64,
        BinaryOp::Shl => a << count,
        BinaryOp::Shr => (x >> count) as i64,
        BinaryOp::BitAnd => a & b,
        BinaryOp::BitXor => a ^ b,
        BinaryOp::BitOr => a | b,
        BinaryOp::And => i64::from(a != 0 && b != 0),
        BinaryOp::Or => i64::from(a != 0 || b != 0),
        _ => i64::from(compare(op, x, y)),
    }))
}

fn compare<T: PartialOrd>(op: BinaryOp, a: T, b: T) -> bool {
    match op {
        BinaryOp::Lt => a < b,
        BinaryOp::Gt => a > b,
        BinaryOp::Le => a <= b,
        BinaryOp::Ge => a >= b,
        BinaryOp::Eq => a == b,
        _ => a != b,
    }
}

fn float(value: f64, scalar: Scalar) -> Constant {
    Constant::Float(if scalar == Scalar::Double {
        value
    } else {
        f64::from(value as f32)
    })
}

impl Constant {
    #[inline(always)]
    pub fn is_known(self) -> bool {
        !matches!(self, Self::None)
    }

    pub fn truth(self) -> Option<bool> {
        match self {
            Self::None => None,
            Self::Integer(value) => Some(value != 0),
            Self::Float(value) => Some(value != 0.0),
        }
    }

    pub fn convert(self, from: Type, to: Type) -> Self {
        let (true, Some(from), Some(to)) = (self.is_known(), from.as_scalar(), to.as_scalar())
        else {
            return Self::None;
        };
        match self {
            Self::Integer(bits) if to.is_float() => float(from.value(bits) as f64, to),
            Self::Integer(bits) => Self::Integer(to.wrap(bits)),
            Self::Float(value) if to.is_float() => float(value, to),
            Self::Float(value) if to == Scalar::Bool => Self::Integer(i64::from(value != 0.0)),
            Self::Float(value)
                if !value.is_nan() && (to.range().0..=to.range().1).contains(&(value as i128)) =>
            {
                Self::Integer(value as i128 as i64)
            }
            _ => Self::None,
        }
    }

    pub fn unary(self, op: UnaryOp, scalar: Scalar) -> Self {
        match (op, self) {
            (UnaryOp::Plus, _) | (_, Self::None) => self,
            (UnaryOp::Not, _) => Self::Integer(i64::from(self.truth() == Some(false))),
            (UnaryOp::Negate, Self::Integer(bits)) => {
                Self::Integer(scalar.wrap(bits.wrapping_neg()))
            }
            (_, Self::Integer(bits)) => Self::Integer(scalar.wrap(!bits)),
            (_, Self::Float(value)) => Self::Float(-value),
        }
    }

    /// `self op other`, with operands of type `scalar`.
    pub fn binary(self, op: BinaryOp, other: Self, scalar: Scalar) -> Self {
        match (self, other) {
            (Self::None, _) => Self::None,
            _ if op.is_logical() => {
                let decided = self.truth().filter(|&left| left == (op == BinaryOp::Or));
                decided
                    .or(other.truth())
                    .map_or(Self::None, |truth| Self::Integer(truth.into()))
            }
            (Self::Integer(a), Self::Integer(b)) => {
                fold_integers(op, a, b, scalar).map_or(Self::None, Self::Integer)
            }
            (Self::Float(a), Self::Float(b)) => match op {
                BinaryOp::Add => float(a + b, scalar),
                BinaryOp::Sub => float(a - b, scalar),
                BinaryOp::Mul => float(a * b, scalar),
                BinaryOp::Div => float(a / b, scalar),
                _ => Self::Integer(compare(op, a, b).into()),
            },
            _ => Self::None,
        }
    }
}

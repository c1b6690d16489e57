//! The operators of OpenCL C.

use crate::base::text::symbol::{Symbol, sym};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BinaryOp {
    Mul,
    Div,
    Rem,
    Add,
    Sub,
    Shl,
    Shr,
    Lt,
    Gt,
    Le,
    Ge,
    Eq,
    Ne,
    BitAnd,
    BitXor,
    BitOr,
    And,
    Or,
}

impl BinaryOp {
    #[inline(always)]
    pub fn from_symbol(symbol: Symbol) -> Option<Self> {
        Some(match symbol {
            sym::STAR => Self::Mul,
            sym::SLASH => Self::Div,
            sym::PERCENT => Self::Rem,
            sym::PLUS => Self::Add,
            sym::MINUS => Self::Sub,
            sym::SHL => Self::Shl,
            sym::SHR => Self::Shr,
            sym::LT => Self::Lt,
            sym::GT => Self::Gt,
            sym::LE => Self::Le,
            sym::GE => Self::Ge,
            sym::EQ_EQ => Self::Eq,
            sym::NE => Self::Ne,
            sym::AMP => Self::BitAnd,
            sym::CARET => Self::BitXor,
            sym::PIPE => Self::BitOr,
            sym::AMP_AMP => Self::And,
            sym::PIPE_PIPE => Self::Or,
            _ => return None,
        })
    }

    /// The operator of a compound assignment such as `+=`.
    pub fn from_assignment(symbol: Symbol) -> Option<Self> {
        use BinaryOp::*;
        [Mul, Div, Rem, Add, Sub, Shl, Shr, BitAnd, BitXor, BitOr]
            .get(symbol.checked_sub(sym::STAR_EQ)? as usize)
            .copied()
    }

    #[inline(always)]
    pub fn precedence(self) -> u8 {
        [10, 10, 10, 9, 9, 8, 8, 7, 7, 7, 7, 6, 6, 5, 4, 3, 2, 1][self as usize]
    }

    pub fn text(self) -> &'static str {
        [
            "*", "/", "%", "+", "-", "<<", ">>", "<", ">", "<=", ">=", "==", "!=", "&", "^", "|",
            "&&", "||",
        ][self as usize]
    }

    #[inline(always)]
    pub fn is_shift(self) -> bool {
        matches!(self, Self::Shl | Self::Shr)
    }

    #[inline(always)]
    pub fn is_comparison(self) -> bool {
        matches!(
            self,
            Self::Lt | Self::Gt | Self::Le | Self::Ge | Self::Eq | Self::Ne
        )
    }

    #[inline(always)]
    pub fn is_logical(self) -> bool {
        matches!(self, Self::And | Self::Or)
    }

    #[inline(always)]
    pub fn gives_truth(self) -> bool {
        self.is_comparison() || self.is_logical()
    }

    /// The comparison that holds exactly when this one, between integers, does not.
    pub fn negated(self) -> Self {
        match self {
            Self::Lt => Self::Ge,
            Self::Gt => Self::Le,
            Self::Le => Self::Gt,
            Self::Ge => Self::Lt,
            Self::Eq => Self::Ne,
            _ => Self::Eq,
        }
    }

    /// The same comparison with its operands exchanged.
    pub fn mirrored(self) -> Self {
        match self {
            Self::Lt => Self::Gt,
            Self::Gt => Self::Lt,
            Self::Le => Self::Ge,
            Self::Ge => Self::Le,
            other => other,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum UnaryOp {
    Plus,
    Negate,
    Complement,
    Not,
}

impl UnaryOp {
    pub fn text(self) -> &'static str {
        ["+", "-", "~", "!"][self as usize]
    }
}

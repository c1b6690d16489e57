//! Names, literals and `sizeof`.

use super::scope::Meaning;
use super::{Sema, Use};
use crate::base::constant::Constant;
use crate::base::text::symbol::sym;
use crate::base::text::token::TokenId;
use crate::base::types::{Scalar, Space, Type};
use crate::front::literal::{self, Number};
use crate::front::tree::{ExprId, ExprKind};

pub const ENABLE_HALF: &str = "add `#pragma OPENCL EXTENSION cl_khr_fp16 : enable`";

impl Sema<'_> {
    pub fn identifier(&mut self, token: TokenId) -> ExprId {
        let symbol = self.tokens[token as usize].symbol;
        match self.lookup(symbol) {
            Meaning::Variable(id) => {
                let variable = self.tree.variable(id);
                let fixed = variable.init.filter(|_| variable.has_constant_init);
                let expr = self.lvalue(ExprKind::Variable(id), variable.ty, token, &[]);
                if let Some(init) = fixed {
                    let init = *self.tree.expr(init);
                    let expr = self.expr_mut(expr);
                    expr.constant = init.constant;
                    expr.is_driver_dependent = init.is_driver_dependent;
                }
                return expr;
            }
            Meaning::Enumerator(index) => {
                let enumerator = self.tree.enumerators[index as usize];
                if let Some(&unknown) = self.unknowns.enumerators.get(&index) {
                    return self.unknown_value(unknown, enumerator.ty, token);
                }
                self.tree.enumerator_uses.push((token, index));
                return self.integer(enumerator.value, enumerator.ty, token);
            }
            Meaning::Named(mut named) => {
                // These are macros for literals, which the option changes like any other.
                if named.scalar == Scalar::Double
                    && self.name(symbol) != "HUGE_VAL"
                    && self.has_single_constants()
                {
                    named.value = named
                        .value
                        .convert(Type::scalar(named.scalar), Type::scalar(Scalar::Float));
                    named.scalar = Scalar::Float;
                }
                let is_chosen = ["CLK_", "FP_", "memory_"]
                    .iter()
                    .any(|prefix| self.name(symbol).starts_with(prefix));
                let expr = self.node(
                    ExprKind::Named,
                    Type::scalar(named.scalar),
                    named.value,
                    token,
                    &[],
                );
                self.expr_mut(expr).is_driver_dependent |= is_chosen;
                return expr;
            }
            Meaning::Function(_) | Meaning::Builtin(_) => {
                let name = self.name(symbol);
                self.error(
                    token,
                    format!("`{name}` is a function, and OpenCL C has no function pointers"),
                )
                .help(format!(
                    "to call it, write `{name}(...)`; if a variable is meant, declare it"
                ));
            }
            Meaning::Typedef(_) => {
                _ = self.error(
                    token,
                    format!("expected a value, found the type `{}`", self.name(symbol)),
                )
            }
            Meaning::Unknown
                if matches!(
                    self.name(symbol),
                    "__func__" | "__FUNCTION__" | "__PRETTY_FUNCTION__"
                ) && self.function.is_some() =>
            {
                let name = self
                    .function
                    .map_or(sym::NONE, |id| self.tree.function(id).name);
                return self.string_of(self.name(name).len() as u64 + 1, token, token);
            }
            Meaning::Unknown => match self.rust_constant(token) {
                Some(constant) => return constant,
                None => self.unknown_name(token, Use::Value),
            },
            _ => {}
        }
        self.invalid(token)
    }

    fn has_single_constants(&self) -> bool {
        self.options
            .has_driver_option("-cl-single-precision-constant")
    }

    pub fn integer(&mut self, value: i64, ty: Type, token: TokenId) -> ExprId {
        self.node(ExprKind::Literal, ty, Constant::Integer(value), token, &[])
    }

    pub fn number(&mut self, token: TokenId) -> ExprId {
        match literal::number(self.spelling(token)) {
            Ok(Number::Integer(value, scalar)) => {
                if scalar.size() == 8 && self.spelling(token).matches(['l', 'L']).count() > 1 {
                    self.tree.long_longs.push(token);
                }
                return self.integer(value, Type::scalar(scalar), token);
            }
            Ok(Number::Float(_, Scalar::Half)) if !self.half_enabled => {
                _ = self
                    .error(token, "a `half` literal needs the extension cl_khr_fp16")
                    .help(ENABLE_HALF)
            }
            Ok(Number::Float(value, Scalar::Double)) if self.has_single_constants() => {
                return self.node(
                    ExprKind::Literal,
                    Type::scalar(Scalar::Float),
                    Constant::Float(f64::from(value as f32)),
                    token,
                    &[],
                );
            }
            Ok(Number::Float(value, scalar)) => {
                return self.node(
                    ExprKind::Literal,
                    Type::scalar(scalar),
                    Constant::Float(value),
                    token,
                    &[],
                );
            }
            Err(message) => _ = self.error(token, message),
        }
        self.invalid(token)
    }

    pub fn character(&mut self, token: TokenId) -> ExprId {
        match literal::character(self.spelling(token)) {
            Ok(value) => self.integer(value, Type::INT, token),
            Err(message) => {
                self.error(token, message);
                self.invalid(token)
            }
        }
    }

    /// The bytes of the adjacent string literals from `first` to `last`.
    pub fn string_bytes(&mut self, first: TokenId, last: TokenId) -> Vec<u8> {
        let mut bytes = Vec::new();
        for token in (first..=last).filter(|&token| {
            self.tokens[token as usize].kind == crate::base::text::token::TokenKind::String
        }) {
            match literal::unescape(self.spelling(token)) {
                Ok(part) => bytes.extend_from_slice(&part),
                Err(message) => _ = self.error(token, message),
            }
        }
        bytes
    }

    pub fn string(&mut self, first: TokenId, last: TokenId) -> ExprId {
        let length = self.string_bytes(first, last).len() as u64 + 1;
        self.string_of(length, first, last)
    }

    fn string_of(&mut self, length: u64, first: TokenId, last: TokenId) -> ExprId {
        let ty = self.tree.types.array_of(
            Type::scalar(Scalar::Char).in_space(Space::Constant),
            Some(length),
        );
        let id = self.lvalue(ExprKind::String, ty, first, &[]);
        self.expr_mut(id).last = last;
        id
    }

    /// `sizeof`, `_Alignof` or `vec_step` of a type.
    pub fn measure(&mut self, keyword: u32, ty: Type, token: TokenId) -> ExprId {
        let size = self.tree.types.size(ty).filter(|_| !ty.is_void());
        // Some devices have shorter pointers into some address spaces.
        if self.tree.types.holds_pointer(ty) {
            self.tree.unmodelled.get_or_insert(token);
        }
        let value = match keyword {
            _ if ty.is_error() => return self.invalid(token),
            sym::VEC_STEP if ty.is_void() => Some(1),
            sym::VEC_STEP => ty
                .as_number()
                .map(|(scalar, _)| self.tree.types.stride(ty) / scalar.size()),
            sym::SIZEOF => size,
            _ => size.map(|_| self.tree.types.align(ty)),
        };
        let Some(value) = value else {
            self.error(
                token,
                format!(
                    "`{}` cannot be applied to the type `{}`",
                    self.spelling(token),
                    self.spell(ty)
                ),
            );
            return self.invalid(token);
        };
        if keyword == sym::SIZEOF {
            return self.bytes_within(ty, value, token);
        }
        self.integer(value as i64, Type::SIZE, token)
    }

    /// The value of an expression that must be an integer constant; `what` names it for the error.
    pub fn integer_constant(&mut self, id: ExprId, what: &str) -> Option<i128> {
        let ty = self.tree.ty(id);
        match (self.tree.integer(id), ty.as_integer()) {
            (Some(bits), Some(scalar)) => return Some(scalar.value(bits)),
            _ if ty.is_error() => {}
            (_, Some(_)) => match self.unknown(id) {
                Some(unknown) => self.refuse_unknown(self.tree.expr(id).first, what, unknown),
                None => _ = self.error_in(id, format!("{what} must be a constant")),
            },
            _ => {
                _ = self.error_in(
                    id,
                    format!(
                        "{what} must be an integer, not `{}`",
                        self.spell(ty.value())
                    ),
                )
            }
        }
        None
    }
}

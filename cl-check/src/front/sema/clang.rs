//! clang's builtins that take several types, and its casts between vectors.

use super::{Purpose, Sema};
use crate::base::text::token::TokenId;
use crate::base::types::{GNU_VECTOR, Scalar, Space, Type};
use crate::front::builtins::portable;
use crate::front::tree::{ExprId, Respelling};
use std::ops::Range;

impl Sema<'_> {
    /// Their arguments are not converted.
    pub(super) fn call_by_rule(
        &mut self,
        builtin: u32,
        token: TokenId,
        arguments: &mut [ExprId],
        close: TokenId,
    ) -> Option<ExprId> {
        let stem = &self.spelling(token)[portable::PREFIX.len()..];
        let arity = match stem {
            "shufflevector" => return self.shuffle_vector(token, arguments),
            "constant_p" | "isnan" | "isinf" | "isfinite" | "isnormal" | "signbit" => 1,
            _ if stem.starts_with("is") => 2,
            _ => 3,
        };
        if !self.has_arity(arity, token, arguments, close, None) {
            return None;
        }
        let result = match stem {
            "constant_p" => {
                let is_constant = self.tree.expr(arguments[0]).constant.is_known();
                return Some(self.settled(is_constant.into(), token..close + 1));
            }
            _ if stem.starts_with("mem") => self.memory_function(token, arguments)?,
            _ if stem.ends_with("overflow") => self.checked_arithmetic(token, arguments)?,
            _ => self.classification(token, arguments)?,
        };
        Some(self.builtin_node(builtin, result, token, arguments))
    }

    fn require(&mut self, holds: bool, token: TokenId, argument: ExprId, what: &str) -> Option<()> {
        if !holds {
            let message = format!(
                "`{}` needs {what} here, not `{}`",
                self.spelling(token),
                self.spell_type_of(argument)
            );
            self.error_in(argument, message);
        }
        holds.then_some(())
    }

    fn classification(&mut self, token: TokenId, arguments: &[ExprId]) -> Option<Type> {
        let has_float = arguments
            .iter()
            .any(|&argument| self.tree.ty(argument).is_float());
        for &argument in arguments {
            let fits = has_float && self.tree.ty(argument).is_scalar_number();
            self.require(fits, token, argument, "a floating-point scalar")?;
        }
        Some(Type::INT)
    }

    fn writable_target(&self, pointer: ExprId) -> Option<Type> {
        let target = self.tree.types.pointee(self.tree.ty(pointer))?;
        (!target.is_const() && target.space != Space::Constant).then_some(target)
    }

    fn checked_arithmetic(&mut self, token: TokenId, arguments: &[ExprId]) -> Option<Type> {
        for &operand in &arguments[..2] {
            self.require(
                self.tree.ty(operand).is_integer(),
                token,
                operand,
                "an integer",
            )?;
        }
        let result = self
            .writable_target(arguments[2])
            .and_then(Type::as_integer);
        let fits = result.is_some_and(|scalar| scalar != Scalar::Bool);
        self.require(
            fits,
            token,
            arguments[2],
            "a pointer to an integer that it can set",
        )?;
        Some(Type::scalar(Scalar::Bool))
    }

    fn memory_function(&mut self, token: TokenId, arguments: &mut [ExprId]) -> Option<Type> {
        let target = self.writable_target(arguments[0]);
        self.require(
            target.is_some(),
            token,
            arguments[0],
            "a pointer to writable memory",
        )?;
        if self.spelling(token).ends_with("set") {
            arguments[1] = self.convert(arguments[1], Type::INT, Purpose::Argument(1, None));
        } else {
            let is_pointer = self.tree.types.is_pointer(self.tree.ty(arguments[1]));
            self.require(is_pointer, token, arguments[1], "a pointer")?;
        }
        arguments[2] = self.convert(arguments[2], Type::SIZE, Purpose::Argument(2, None));
        Some(
            self.tree
                .types
                .pointer_to(Type::VOID.in_space(target?.space)),
        )
    }

    fn shuffle_vector(&mut self, token: TokenId, arguments: &[ExprId]) -> Option<ExprId> {
        let (&[first, second, ref picks @ ..], 4..=6 | 10 | 18) = (arguments, arguments.len())
        else {
            self.error(
                token,
                "`__builtin_shufflevector` takes two vectors, and 2, 3, 4, 8 or 16 indices",
            );
            return None;
        };
        let ty = self.tree.ty(first);
        self.require(ty.is_vector(), token, first, "a vector")?;
        self.require(
            self.tree.ty(second).id == ty.id,
            token,
            second,
            "a vector like the first",
        )?;
        let (scalar, lanes) = ty.as_number()?;
        let sources = [self.hold(first), self.hold(second)];
        let mut parts = Vec::new();
        for &pick in picks {
            let index = self.integer_constant(pick, "an index")?;
            if !(-1..2 * i128::from(lanes)).contains(&index) {
                self.error_in(pick, format!("the two vectors have no component {index}"));
                return None;
            } else if index == -1 {
                // It leaves the lane undefined.
                self.tree.unmodelled.get_or_insert(token);
            }
            let index = index.max(0) as u8;
            parts.push(self.held_lane(sources[usize::from(index / lanes)], index % lanes));
        }
        let result = Type::number(scalar, parts.len() as u8).with(ty.value().flags);
        let vector = self.vector_literal(result, &mut parts, token);
        Some(self.in_order(&[sources[0].setting, sources[1].setting, vector], token))
    }

    /// `__builtin_astype(value, to)`
    pub fn as_type(&mut self, value: ExprId, to: Type, token: TokenId) -> Option<ExprId> {
        let from = self.tree.ty(value);
        let fits = from.is_number()
            && to.is_number()
            && self.tree.types.size(from) == self.tree.types.size(to);
        self.require(
            fits,
            token,
            value,
            &format!("a number of the size of `{}`", self.spell(to)),
        )?;
        self.vector_function("as", value, to, token)
    }

    /// `__builtin_convertvector(value, to)`
    pub fn convert_vector(&mut self, value: ExprId, to: Type, token: TokenId) -> Option<ExprId> {
        let types = &self.tree.types;
        let from = self.tree.ty(value);
        let fits = from.is_vector() && to.is_vector() && types.length(from) == types.length(to);
        self.require(
            fits,
            token,
            value,
            &format!("a vector as long as `{}`", self.spell(to)),
        )?;
        self.vector_function("convert", value, to, token)
    }

    fn vector_function(
        &mut self,
        verb: &str,
        value: ExprId,
        to: Type,
        token: TokenId,
    ) -> Option<ExprId> {
        if to.as_scalar() == Some(Scalar::Bool) {
            self.error(token, "not every byte is a `bool`: name another type");
            return None;
        }
        let name = self.function_to(verb, to)?;
        Some(self.implied_call(name, None, to.value(), token, &[value]))
    }

    /// Such as `as_int4`.
    fn function_to(&self, verb: &str, to: Type) -> Option<String> {
        let (scalar, lanes) = to.as_number()?;
        Some(format!(
            "{verb}_{}",
            self.spell(Type::number(scalar, lanes))
        ))
    }

    /// A cast to or from a `vector_size` type keeps the bits. A driver gets OpenCL's vectors for
    /// those types, so it gets `as_type` around `tokens`, the operand.
    pub fn cast_bits(
        &mut self,
        to: Type,
        value: ExprId,
        token: TokenId,
        tokens: Range<TokenId>,
    ) -> Option<ExprId> {
        let from = self.tree.ty(value);
        if (from.flags | to.flags) & GNU_VECTOR == 0 {
            return None;
        }
        let is_integer_or_vector = |ty: Type| ty.is_vector() || ty.is_integer();
        let keeps_bits = from.id != to.id
            && is_integer_or_vector(from)
            && is_integer_or_vector(to)
            && self.tree.types.size(from) == self.tree.types.size(to);
        let name = self.function_to("as", to).filter(|_| keeps_bits)?;
        for (at, text) in [
            (tokens.start, format!("{name}(")),
            (tokens.end, ")".to_owned()),
        ] {
            self.tree.respelled.push(Respelling {
                tokens: at..at,
                text,
            });
        }
        self.vector_function("as", value, to, token)
    }
}

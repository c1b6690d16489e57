//! clang's builtins that take a type, or choose between expressions.

use super::{Parsed, Parser};
use crate::base::text::symbol::sym;
use crate::base::text::token::TokenId;
use crate::front::builtins::portable;
use crate::front::tree::ExprId;

impl Parser<'_> {
    /// Reads the arguments of the name at `token`, if it is one of these.
    pub(super) fn clang_form(&mut self, token: TokenId) -> Parsed<Option<ExprId>> {
        let form = match self.sema.spelling(token).strip_prefix(portable::PREFIX) {
            Some("astype" | "convertvector") => Self::value_and_type,
            Some("types_compatible_p") => Self::two_types,
            Some("choose_expr") => Self::choice,
            _ => return Ok(None),
        };
        self.advance();
        let value = self.nested(|this| form(this, token))?;
        self.close(sym::R_PAREN, token + 1)?;
        Ok(Some(value))
    }

    // value-and-type: assignment ',' type-name
    fn value_and_type(&mut self, token: TokenId) -> Parsed<ExprId> {
        let value = self.assignment()?;
        let value = self.sema.value(value);
        self.expect(sym::COMMA)?;
        let ty = self.type_name()?;
        let call = if ty.is_error() || self.sema.tree.ty(value).is_error() {
            None
        } else if self.sema.spelling(token).ends_with("astype") {
            self.sema.as_type(value, ty, token)
        } else {
            self.sema.convert_vector(value, ty, token)
        };
        let call = call.unwrap_or_else(|| self.sema.invalid(token));
        self.sema.expr_mut(call).last = self.at;
        Ok(call)
    }

    // two-types: type-name ',' type-name
    fn two_types(&mut self, token: TokenId) -> Parsed<ExprId> {
        let first = self.type_name()?;
        self.expect(sym::COMMA)?;
        let second = self.type_name()?;
        let are_alike = self.sema.tree.types.compatible(first, second);
        // Compilers differ on address spaces here, and an operand that never runs is not respelled.
        if self.sema.unevaluated > 0 {
            self.sema.tree.unmodelled.get_or_insert(token);
        }
        Ok(self.sema.settled(are_alike.into(), token..self.at + 1))
    }

    // choice: constant ',' assignment ',' assignment
    fn choice(&mut self, token: TokenId) -> Parsed<ExprId> {
        let takes_first = self.constant("the condition")? != Some(0);
        let mut chosen = 0;
        for is_chosen in [takes_first, !takes_first] {
            self.expect(sym::COMMA)?;
            if is_chosen {
                chosen = self.assignment()?;
            } else {
                self.unevaluated(Self::assignment)?;
            }
        }
        let expr = self.sema.expr_mut(chosen);
        expr.parenthesized = true;
        expr.first = token;
        expr.last = self.at;
        Ok(chosen)
    }
}

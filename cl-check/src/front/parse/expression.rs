//! Expressions.

use super::{Parsed, Parser, Stop};
use crate::base::constant::Constant;
use crate::base::operator::{BinaryOp, UnaryOp};
use crate::base::text::symbol::sym;
use crate::base::text::token::{TokenId, TokenKind};
use crate::base::types::{ENUM, Scalar, Space, Type};
use crate::front::sema::Use;
use crate::front::sema::scope::Meaning;
use crate::front::tree::{ExprId, ExprKind, StmtKind, Storage};
use std::collections::HashSet;

impl Parser<'_> {
    // expression: assignment (',' assignment)*
    pub(super) fn expression(&mut self) -> Parsed<ExprId> {
        let mut left = self.assignment()?;
        while self.symbol == sym::COMMA {
            let (token, right) = (self.advance(), self.assignment()?);
            left = self.sema.comma(left, right, token);
        }
        Ok(left)
    }

    // assignment: conditional [('=' | '+=' | ...) assignment]
    pub(super) fn assignment(&mut self) -> Parsed<ExprId> {
        let left = self.conditional()?;
        if !matches!(self.symbol, sym::EQ..=sym::PIPE_EQ) {
            return Ok(left);
        }
        let (op, token) = (BinaryOp::from_assignment(self.symbol), self.advance());
        let right = self.deeper(Self::assignment)?;
        Ok(match op {
            Some(op) => self.sema.update(op, left, right, token),
            None => self.sema.assign(left, right, token),
        })
    }

    // conditional: binary ['?' [expression] ':' conditional]
    pub(super) fn conditional(&mut self) -> Parsed<ExprId> {
        let condition = self.binary(1)?;
        if self.symbol != sym::QUESTION {
            return Ok(condition);
        }
        let token = self.advance();
        if self.eat(sym::COLON) {
            let no = self.deeper(Self::conditional)?;
            return Ok(self.sema.or_else(condition, no, token));
        }
        let yes = self.nested(Self::expression)?;
        self.close(sym::COLON, token)?;
        let no = self.deeper(Self::conditional)?;
        Ok(self.sema.conditional(condition, yes, no, token))
    }

    /// An integer constant, or `None` after an error; `what` names it in that error.
    pub(super) fn constant(&mut self, what: &str) -> Parsed<Option<i128>> {
        let id = self.conditional()?;
        Ok(self.sema.integer_constant(id, what))
    }

    // binary: unary (operator unary)*
    fn binary(&mut self, weakest: u8) -> Parsed<ExprId> {
        let mut left = self.unary()?;
        while let Some(op) = BinaryOp::from_symbol(self.symbol)
            && op.precedence() >= weakest
        {
            let (token, right) = (self.advance(), self.binary(op.precedence() + 1)?);
            left = self.sema.binary(op, left, right, token);
        }
        Ok(left)
    }

    // unary: ('+' | '-' | '~' | '!' | '*' | '&' | '++' | '--') unary | measure | cast | postfix
    fn unary(&mut self) -> Parsed<ExprId> {
        let symbol = self.symbol;
        match symbol {
            sym::PLUS_PLUS..=sym::BANG | sym::EXTENSION => {
                let (token, operand) = (self.advance(), self.deeper(Self::unary)?);
                Ok(match symbol {
                    sym::PLUS_PLUS => self.sema.step(BinaryOp::Add, operand, false, token),
                    sym::MINUS_MINUS => self.sema.step(BinaryOp::Sub, operand, false, token),
                    sym::AMP => self.sema.address_of(operand, token),
                    sym::STAR => self.sema.deref(operand, token),
                    sym::PLUS => self.sema.unary(UnaryOp::Plus, operand, token),
                    sym::MINUS => self.sema.unary(UnaryOp::Negate, operand, token),
                    sym::TILDE => self.sema.unary(UnaryOp::Complement, operand, token),
                    sym::BANG => self.sema.unary(UnaryOp::Not, operand, token),
                    _ => operand,
                })
            }
            sym::SIZEOF | sym::VEC_STEP | sym::ALIGNOF => self.nested(Self::measure),
            sym::OFFSETOF => self.nested(Self::offset_of),
            sym::L_PAREN if self.at_parenthesized_type() => self.nested(Self::cast),
            _ => match self.primary() {
                Ok(operand)
                    if matches!(
                        self.symbol,
                        sym::L_PAREN | sym::L_BRACKET | sym::DOT..=sym::MINUS_MINUS
                    ) =>
                {
                    self.postfix(operand)
                }
                other => other,
            },
        }
    }

    fn at_parenthesized_type(&mut self) -> bool {
        self.is_type_start(self.peek_token(1))
            && !(self.peek(2) == sym::L_PAREN
                && self.peek(3) != sym::STAR
                && self.peek(1) != sym::TYPEOF
                && self.peek(1) != sym::ATTRIBUTE)
    }

    fn parenthesized_type(&mut self) -> Parsed<Type> {
        let (open, ty) = (self.advance(), self.type_name()?);
        self.close(sym::R_PAREN, open).map(|_| ty)
    }

    pub(super) fn unevaluated<T>(
        &mut self,
        parse: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Parsed<T> {
        let first = self.sema.tree.exprs.len();
        self.sema.unevaluated += 1;
        let result = parse(self);
        self.sema.unevaluated -= 1;
        // Some lints scan a function's expressions, and must not find these.
        self.sema.tree.exprs[first..]
            .iter_mut()
            .for_each(|expr| expr.kind = ExprKind::Error);
        result
    }

    // measure: ('sizeof' | 'vec_step' | '_Alignof') ('(' type-name ')' | unary)
    fn measure(&mut self) -> Parsed<ExprId> {
        let (keyword, token) = (self.symbol, self.advance());
        let ty = if self.symbol == sym::L_PAREN && self.at_parenthesized_type() {
            let mut ty = self.parenthesized_type()?;
            if self.symbol == sym::L_BRACE {
                self.unevaluated(|this| this.initializer(&mut ty))?;
            }
            ty
        } else {
            let operand = self.unevaluated(Self::unary)?;
            self.sema.tree.ty(operand)
        };
        let id = self.sema.measure(keyword, ty, token);
        Ok(self.extend(id))
    }

    // offset-of: '__builtin_offsetof' '(' type-name ',' name ('.' name | '[' constant ']')* ')'
    fn offset_of(&mut self) -> Parsed<ExprId> {
        let (token, open) = (self.advance(), self.expect(sym::L_PAREN)?);
        let (mut ty, mut offset) = (self.type_name()?, 0u64);
        let whole = ty;
        self.expect(sym::COMMA)?;
        loop {
            let Some(path) = self
                .sema
                .field_path(ty, self.symbol)
                .filter(|_| self.at_name())
            else {
                return if ty.is_error() {
                    Err(Stop)
                } else {
                    self.expected(&format!("a field of `{}`", self.sema.spell(ty)))
                };
            };
            self.advance();
            for index in path {
                let field = &self.sema.tree.types.record(ty).ok_or(Stop)?.fields[index as usize];
                (ty, offset) = (field.ty, offset.wrapping_add(field.offset));
            }
            while let Some(element) = self.sema.tree.types.element(ty)
                && self.eat(sym::L_BRACKET)
            {
                let index = self.constant("the index")?.unwrap_or(0) as u64;
                self.expect(sym::R_BRACKET)?;
                (ty, offset) = (
                    element,
                    offset.wrapping_add(index.wrapping_mul(self.sema.tree.types.stride(element))),
                );
            }
            if !self.eat(sym::DOT) {
                self.close(sym::R_PAREN, open)?;
                let id = self.sema.bytes_within(whole, offset, token);
                return Ok(self.extend(id));
            }
        }
    }

    /// Makes the expression reach up to the token just read.
    fn extend(&mut self, id: ExprId) -> ExprId {
        self.sema.expr_mut(id).last = self.at - 1;
        id
    }

    // cast: '(' type-name ')' (unary | '(' parts ')' postfix* | braced-initializer postfix*)
    fn cast(&mut self) -> Parsed<ExprId> {
        let (token, ty) = (self.at, self.parenthesized_type()?);
        let start = self.at;
        let literal = if self.symbol == sym::L_BRACE {
            self.compound_literal(ty, token)?
        } else if self.symbol == sym::L_PAREN
            && (ty.is_vector() || ty.is_error())
            && !self.at_parenthesized_type()
            && self.peek(1) != sym::L_BRACE
        {
            match &mut self.arguments()?.0[..] {
                [] => {
                    self.sema
                        .error(self.at - 1, "expected the vector's components");
                    return Err(Stop);
                }
                &mut [only] => {
                    let bits = self.sema.cast_bits(ty, only, token, start..self.at);
                    bits.unwrap_or_else(|| self.sema.cast(ty, only, token))
                }
                parts => self.sema.vector_literal(ty, parts, token),
            }
        } else {
            let operand = self.unary()?;
            if let Some(bits) = self.sema.cast_bits(ty, operand, token, start..self.at) {
                return Ok(bits);
            }
            let operand = self.sema.lane_value(operand, ty);
            return Ok(self.sema.cast(ty, operand, token));
        };
        self.extend(literal);
        self.postfix(literal)
    }

    fn compound_literal(&mut self, mut ty: Type, token: TokenId) -> Parsed<ExprId> {
        let init = self.initializer(&mut ty)?;
        if self.sema.function.is_none() {
            return Ok(init);
        } else if !matches!(ty.space, Space::Unspecified | Space::Private)
            || self.sema.tree.types.size(ty).is_none()
        {
            self.sema.error(
                token,
                format!(
                    "a compound literal in a function cannot be `{}`",
                    self.sema.spell(ty)
                ),
            );
        }
        let ty = ty.in_space(Space::Private);
        let variable = self
            .sema
            .add_variable(sym::NONE, ty, token, Storage::Automatic);
        self.sema.tree.variables[variable as usize].init = Some(init);
        Ok(self
            .sema
            .lvalue(ExprKind::Temporary(variable), ty, token, &[init]))
    }

    // postfix: primary ('[' expression ']' | '.' name | '->' name | '++' | '--')*
    fn postfix(&mut self, mut operand: ExprId) -> Parsed<ExprId> {
        loop {
            let token = self.at;
            operand = match self.symbol {
                sym::L_BRACKET => {
                    self.advance();
                    let index = self.nested(Self::expression)?;
                    self.close(sym::R_BRACKET, token)?;
                    let element = self.sema.index(operand, index, token);
                    self.extend(element)
                }
                sym::DOT | sym::ARROW => {
                    self.advance();
                    if !self.at_name() {
                        return self.expected("the name of a field or component");
                    }
                    self.advance();
                    self.sema.member(operand, token)
                }
                sym::PLUS_PLUS | sym::MINUS_MINUS => {
                    let op = if self.symbol == sym::PLUS_PLUS {
                        BinaryOp::Add
                    } else {
                        BinaryOp::Sub
                    };
                    self.advance();
                    self.sema.step(op, operand, true, token)
                }
                sym::L_PAREN => {
                    if !self.sema.tree.ty(operand).is_error() {
                        let message = format!(
                            "`{}` is a `{}`, not a function",
                            self.sema.quote(operand),
                            self.sema.spell_type_of(operand)
                        );
                        self.sema
                            .error(token, message)
                            .help("an operator, a `,` or a `;` may be missing before this `(`");
                    }
                    self.arguments()?;
                    self.sema.invalid(token)
                }
                _ => return Ok(operand),
            };
        }
    }

    // arguments: '(' [assignment (',' assignment)*] ')'
    /// Returns them with the closing parenthesis.
    pub(super) fn arguments(&mut self) -> Parsed<(Vec<ExprId>, TokenId)> {
        let (open, mut arguments) = (self.advance(), Vec::new());
        let mut more = self.symbol != sym::R_PAREN;
        while more {
            arguments.push(self.nested(Self::assignment)?);
            more = self.eat(sym::COMMA);
        }
        Ok((arguments, self.close(sym::R_PAREN, open)?))
    }

    // primary: name | name arguments | literal | '(' expression ')' | '(' block ')' | selection
    fn primary(&mut self) -> Parsed<ExprId> {
        let token = self.at;
        match self.token().kind {
            TokenKind::Word if self.peek(1) == sym::L_PAREN && self.is_type_start(self.token()) => {
                return self.constructor();
            }
            TokenKind::Word if self.at_name() && self.peek(1) == sym::L_PAREN => {
                return self.call();
            }
            TokenKind::Word if self.symbol == sym::GENERIC_SELECTION => {
                return self.nested(Self::selection);
            }
            TokenKind::Punctuator if self.at_parenthesized_callee() => return self.call(),
            TokenKind::Punctuator if self.symbol == sym::L_PAREN => {
                return self.nested(Self::parenthesized);
            }
            _ => {}
        }
        let id = match self.token().kind {
            TokenKind::Word if self.at_name() => self.sema.identifier(token),
            TokenKind::Word if matches!(self.symbol, sym::TRUE | sym::FALSE) => self.sema.integer(
                (self.symbol == sym::TRUE).into(),
                Type::scalar(Scalar::Bool),
                token,
            ),
            TokenKind::Number => self.sema.number(token),
            TokenKind::Character => self.sema.character(token),
            TokenKind::String => {
                while self.peek_token(1).kind == TokenKind::String {
                    self.advance();
                }
                self.sema.string(token, self.at)
            }
            _ if self.symbol == sym::CARET => {
                self.sema.error(token, "blocks are not supported");
                return Err(Stop);
            }
            _ => return self.expected("an expression"),
        };
        self.advance();
        Ok(id)
    }

    /// `(max)(a, b)`, which keeps a macro of that name from expanding.
    fn at_parenthesized_callee(&mut self) -> bool {
        self.symbol == sym::L_PAREN
            && self.peek(2) == sym::R_PAREN
            && self.peek(3) == sym::L_PAREN
            && self.peek_token(1).is_word()
            && matches!(
                self.sema.lookup(self.peek(1)),
                Meaning::Function(_) | Meaning::Builtin(_)
            )
    }

    // call: (name | '(' name ')') arguments
    fn call(&mut self) -> Parsed<ExprId> {
        let is_parenthesized = self.eat(sym::L_PAREN);
        let token = self.advance();
        if is_parenthesized {
            self.advance();
        }
        if let Some(value) = self.clang_form(token)? {
            return Ok(value);
        }
        self.sema.check_callee(token);
        let (mut arguments, close) = self.arguments()?;
        Ok(self.sema.call(token, &mut arguments, close))
    }

    /// `float4(a, b, c, d)`, a habit from C++ and shading languages.
    fn constructor(&mut self) -> Parsed<ExprId> {
        let (name, token) = (self.sema.spelling(self.at), self.advance());
        self.sema
            .error(
                token,
                format!("expected a value, found the type `{name}`: OpenCL C has no constructors"),
            )
            .help(format!("put the type in parentheses: `({name})(...)`"));
        self.arguments()?;
        Ok(self.sema.invalid(token))
    }

    fn parenthesized(&mut self) -> Parsed<ExprId> {
        let casts_to_unknown_type = self.peek(2) == sym::R_PAREN
            && (self.peek_token(3).is_word()
                || self.peek_token(3).kind == TokenKind::Number
                || self.peek(3) == sym::L_PAREN);
        let open = self.advance();
        if casts_to_unknown_type
            && self.at_name()
            && let meaning @ (Meaning::Unknown | Meaning::Reported) = self.sema.lookup(self.symbol)
        {
            if let Meaning::Unknown = meaning {
                self.sema.unknown_name(self.at, Use::Type);
            }
            self.advance();
            self.advance();
            return self.unary().map(|_| self.sema.invalid(open));
        }
        let id = if self.symbol == sym::L_BRACE {
            self.statement_expression()?
        } else {
            self.expression()?
        };
        let close = self.close(sym::R_PAREN, open)?;
        let expr = self.sema.expr_mut(id);
        (expr.first, expr.last, expr.parenthesized) = (open, close, true);
        Ok(id)
    }

    fn statement_expression(&mut self) -> Parsed<ExprId> {
        let (token, first) = (self.at, self.sema.tree.exprs.len());
        if self.sema.function.is_none() {
            return self.expected("an expression");
        }

        let outer = std::mem::replace(&mut self.jumps.open_expression, token);
        let block = self.block();
        self.jumps.open_expression = outer;
        self.jumps.expression_ends.insert(token, self.at);
        let block = block?;
        let mut ty = Type::VOID;
        if let StmtKind::Block(list) = self.sema.tree.stmt(block).kind
            && let Some(&last) = self.sema.tree.list(list).last()
            && let StmtKind::Expr(value) = self.sema.tree.stmt(last).kind
        {
            let value = self.sema.value(value);
            self.sema.tree.stmts[last as usize].kind = StmtKind::Expr(value);
            ty = self.sema.tree.ty(value).value();
        }
        // Its height counts what it holds, since the analyses recurse through it.
        let tallest = (first..self.sema.tree.exprs.len())
            .max_by_key(|&id| self.sema.tree.exprs[id].height)
            .map(|id| id as ExprId);
        Ok(self.sema.node(
            ExprKind::Block(block),
            ty,
            Constant::None,
            token,
            tallest.as_slice(),
        ))
    }

    // selection: '_Generic' '(' assignment (',' (type-name | 'default') ':' assignment)+ ')'
    fn selection(&mut self) -> Parsed<ExprId> {
        let (token, open) = (self.advance(), self.expect(sym::L_PAREN)?);
        let subject =
            self.unevaluated(|this| this.assignment().map(|subject| this.sema.value(subject)))?;
        let subject = self.sema.tree.ty(subject);
        let mut chosen = None;
        let mut chosen_tokens = self.at..self.at;
        let mut listed = HashSet::new();
        while self.eat(sym::COMMA) {
            let start = self.at;
            let ty = if self.eat(sym::DEFAULT) {
                None
            } else {
                Some(self.type_name()?)
            };
            let key = ty.map(|ty| (ty.id, ty.flags, ty.space));
            // Enums, `long long` and `signed char` are types of their own only to a driver.
            let may_repeat = ty.is_some_and(|ty| {
                ty.is_error()
                    || ty.flags & ENUM != 0
                    || ty
                        .as_integer()
                        .is_some_and(|scalar| matches!(scalar.size(), 1 | 8))
            });
            if !listed.insert(key) && !may_repeat {
                self.sema
                    .error(start, "this `_Generic` has such a branch already");
            } else if ty.is_some_and(|ty| ty.is_void()) {
                self.sema
                    .error(start, "a branch of `_Generic` cannot be for `void`");
            }
            self.expect(sym::COLON)?;
            let first = self.at;
            let value = self.assignment()?;
            if ty.map_or(chosen.is_none(), |ty| {
                self.sema.tree.types.compatible(ty, subject)
            }) {
                chosen = Some(value);
                chosen_tokens = first..self.at;
            }
        }
        let close = self.close(sym::R_PAREN, open)?;
        // Compilers differ on qualifiers and address spaces here, so a driver gets only the chosen branch.
        let unselected = [
            token..open,
            open + 1..chosen_tokens.start,
            chosen_tokens.end..close,
        ];
        self.sema.tree.unselected.extend(unselected);
        Ok(chosen.unwrap_or_else(|| {
            self.sema.error(
                token,
                format!(
                    "no branch of `_Generic` matches `{}`",
                    self.sema.spell(subject.value())
                ),
            );
            self.sema.invalid(token)
        }))
    }
}

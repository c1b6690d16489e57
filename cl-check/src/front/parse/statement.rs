//! Blocks, branches and loops.

use super::{Parsed, Parser};
use crate::base::text::symbol::sym;
use crate::base::text::token::{TokenId, TokenKind};
use crate::front::sema::Subject;
use crate::front::sema::scope::Meaning;
use crate::front::tree::{ExprId, Loop, Stmt, StmtId, StmtKind};

impl Parser<'_> {
    // block: '{' (declaration | statement)* '}'
    pub(super) fn block(&mut self) -> Parsed<StmtId> {
        self.scoped(Self::block_in_scope)
    }

    /// Adds a statement that starts at `token`.
    pub(super) fn add_statement(&mut self, kind: StmtKind, token: TokenId) -> StmtId {
        self.sema.tree.stmts.push(Stmt { kind, token });
        self.sema.tree.stmts.len() as StmtId - 1
    }

    fn scoped<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.sema.scopes.enter();
        let result = self.nested(parse);
        self.sema.scopes.leave();
        result
    }

    pub(super) fn block_in_scope(&mut self) -> Parsed<StmtId> {
        let (open, mut items) = (self.advance(), Vec::new());
        let outer_float_modes = self.sema.tree.float_modes.len();
        let outer_float_pragmas = self.float_pragmas();
        self.sema.scopes.braces += 1;
        while self.symbol != sym::R_BRACE && !self.at_end() {
            let start = self.at;
            match self.block_item() {
                Ok(item) => items.push(item),
                Err(_) => self.recover(start),
            }
        }
        self.sema.scopes.braces -= 1;
        self.apply_pragmas();
        if self.sema.tree.float_modes.len() > outer_float_modes {
            self.set_float_pragmas(self.at, outer_float_pragmas);
        }
        self.close(sym::R_BRACE, open)?;
        let list = self.sema.tree.add_list(&items);
        Ok(self.add_statement(StmtKind::Block(list), open))
    }

    fn at_declaration(&mut self) -> bool {
        match self.symbol {
            sym::IF..=sym::RETURN => false,
            sym::STATIC_ASSERT => true,
            sym::ATTRIBUTE => !matches!(
                self.sema
                    .spelling((self.at + 3).min(self.tokens.len() as u32 - 1))
                    .trim_matches('_'),
                "opencl_unroll_hint" | "fallthrough"
            ),
            _ => {
                self.token().is_word()
                    && self.peek(1) != sym::COLON
                    && (self.is_type_start(self.token()) || self.at_unknown_type())
            }
        }
    }

    pub(super) fn block_item(&mut self) -> Parsed<StmtId> {
        self.apply_pragmas();
        if !self.at_declaration() {
            return self.statement();
        }
        let (token, variables) = (self.at, self.declaration()?);
        let list = self.sema.tree.add_list(&variables);
        Ok(self.add_statement(StmtKind::Declare(list), token))
    }

    // statement: block | if | loop | switch | labelled | jump | asm | [expression] ';'
    pub(super) fn statement(&mut self) -> Parsed<StmtId> {
        self.apply_pragmas();
        let token = self.at;
        let unroll_hint = if self.symbol == sym::ATTRIBUTE {
            self.statement_attributes()?
        } else {
            None
        };
        let symbol = self.symbol;
        let kind = match symbol {
            sym::L_BRACE => return self.block(),
            sym::IF => self.deeper(Self::if_statement)?,
            sym::FOR | sym::WHILE | sym::DO => StmtKind::Loop(Loop {
                unroll_hint,
                ..self.scoped(Self::loop_statement)?
            }),
            sym::SWITCH => self.nested(Self::switch)?,
            sym::CASE | sym::DEFAULT => self.deeper(Self::case)?,
            sym::BREAK | sym::CONTINUE | sym::GOTO | sym::RETURN => self.jump()?,
            _ if self.eat(sym::SEMI) => StmtKind::Empty,
            _ if self.peek(1) == sym::COLON && self.at_name() => self.deeper(Self::label)?,
            _ if self.at_asm() => self.asm()?,
            _ => {
                let value = self.expression()?;
                self.semicolon("the expression")?;
                StmtKind::Expr(value)
            }
        };
        Ok(self.add_statement(kind, token))
    }

    /// Returns the count that they give a loop.
    fn statement_attributes(&mut self) -> Parsed<Option<u32>> {
        let attributes = self.trailing_attributes()?;
        let subject = match self.symbol {
            sym::FOR | sym::WHILE | sym::DO => Subject::Loop,
            sym::SEMI if self.jumps.is_in_switch() => Subject::CaseEnd,
            _ => Subject::Other,
        };
        self.sema.check_attributes(&attributes, subject);
        Ok(attributes.unroll_hint)
    }

    fn parenthesized_condition(&mut self) -> Parsed<ExprId> {
        let (open, condition) = (self.expect(sym::L_PAREN)?, self.expression()?);
        self.close(sym::R_PAREN, open)?;
        Ok(self.sema.condition(condition))
    }

    // if: 'if' '(' expression ')' statement ['else' statement]
    fn if_statement(&mut self) -> Parsed<StmtKind> {
        self.advance();
        let (condition, then) = (self.parenthesized_condition()?, self.statement()?);
        Ok(StmtKind::If(
            condition,
            then,
            if self.eat(sym::ELSE) {
                Some(self.statement()?)
            } else {
                None
            },
        ))
    }

    // loop: 'while' '(' expression ')' statement | 'do' statement 'while' '(' expression ')' ';'
    //     | 'for' '(' (declaration | [expression] ';') [expression] ';' [expression] ')' statement
    fn loop_statement(&mut self) -> Parsed<Loop> {
        let (keyword, mut parts) = (
            self.symbol,
            Loop {
                init: None,
                condition: None,
                step: None,
                body: 0,
                tests_first: self.symbol != sym::DO,

                unroll_hint: None,
            },
        );
        self.advance();
        if keyword == sym::WHILE {
            parts.condition = Some(self.parenthesized_condition()?);
        } else if keyword == sym::FOR {
            self.for_header(&mut parts)?;
        }
        self.jumps.loops += 1;
        let body = self.statement();
        self.jumps.loops -= 1;
        parts.body = body?;
        if keyword == sym::DO {
            self.expect(sym::WHILE)?;
            parts.condition = Some(self.parenthesized_condition()?);
            self.semicolon("`do ... while`")?;
        }

        Ok(parts)
    }

    fn for_header(&mut self, parts: &mut Loop) -> Parsed<()> {
        let open = self.expect(sym::L_PAREN)?;
        if self.symbol == sym::TYPEDEF {
            self.sema.error(
                self.at,
                "the first part of `for` can declare only variables",
            );
        }
        if self.at_declaration() {
            parts.init = Some(self.block_item()?);
        } else if !self.eat(sym::SEMI) {
            let (token, init) = (self.at, self.expression()?);
            self.expect(sym::SEMI)?;
            parts.init = Some(self.add_statement(StmtKind::Expr(init), token));
        }

        if self.symbol != sym::SEMI {
            let condition = self.expression()?;
            parts.condition = Some(self.sema.condition(condition));
        }
        self.expect(sym::SEMI)?;
        if self.symbol != sym::R_PAREN {
            parts.step = Some(self.expression()?);
        }
        self.close(sym::R_PAREN, open).map(drop)
    }

    /// Plain `asm` is no keyword, but NVIDIA's driver takes it.
    pub(super) fn at_asm(&mut self) -> bool {
        self.symbol == sym::ASM
            || matches!(self.peek(1), sym::L_PAREN | sym::VOLATILE)
                && self.sema.spelling(self.at) == "asm"
                && matches!(self.sema.lookup(self.symbol), Meaning::Unknown)
    }

    // asm: 'asm' ['volatile'] '(' (string | ':' | ',' | '[' name ']' | '(' expression ')')* ')' ';'
    fn asm(&mut self) -> Parsed<StmtKind> {
        self.advance();
        while self.eat(sym::VOLATILE) || self.eat(sym::INLINE) {}
        let (open, mut operands) = (self.expect(sym::L_PAREN)?, Vec::new());
        loop {
            if self.symbol == sym::L_PAREN {
                operands.extend(self.arguments()?.0);
            } else if self.eat(sym::L_BRACKET) {
                self.advance();
                self.expect(sym::R_BRACKET)?;
            } else if self.token().kind == TokenKind::String
                || matches!(self.symbol, sym::COLON | sym::COMMA)
            {
                self.advance();
            } else {
                break;
            }
        }
        self.close(sym::R_PAREN, open)?;
        self.semicolon("the assembly")?;
        Ok(StmtKind::Asm(self.sema.tree.add_list(&operands)))
    }
}

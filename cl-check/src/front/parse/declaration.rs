//! Declarations and function definitions.

use super::declarator::Naming;
use super::specifier::Specifiers;
use super::{Parsed, Parser, Stop};
use crate::base::text::symbol::sym;
use crate::base::text::token::{TokenId, TokenKind};
use crate::base::types::{Kind, Type};
use crate::front::sema::Declared;
use crate::front::sema::scope::Meaning;
use crate::front::tree::{ExprKind, VarId};

impl Parser<'_> {
    // external-declaration: ';' | declaration
    pub(super) fn external_declaration(&mut self) -> Parsed<()> {
        match self.symbol {
            sym::SEMI => _ = self.advance(),
            _ if self.token().is_word() && !matches!(self.symbol, sym::IF..=sym::FALSE) => {
                _ = self.declaration()?
            }
            sym::R_BRACE | sym::IF..=sym::RETURN => {
                let message = format!(
                    "expected a declaration, found {} outside any function",
                    self.found()
                );
                self.sema.error(self.at, message).help("a `{` may be missing, or a `}` too many, further up; a macro that goes on needs `\\` at the end of its line");
                self.skip_to_next_function();
            }
            _ => return self.expected("a declaration"),
        }
        Ok(())
    }

    /// Skips the rest of a function body that was closed too early.
    fn skip_to_next_function(&mut self) {
        self.advance();
        while !self.at_end()
            && !matches!(
                self.symbol,
                sym::KERNEL | sym::TYPEDEF | sym::STATIC | sym::INLINE
            )
        {
            if self.tokens[self.at as usize - 1].symbol == sym::R_BRACE
                && self.is_type_start(self.token())
                && self.peek(2) == sym::L_PAREN
            {
                break;
            }
            self.advance();
        }
    }

    // declaration: static-assertion | specifiers [init-declarator (',' init-declarator)*] ';' | specifiers declarator block
    /// Returns the variables that it declares.
    pub(super) fn declaration(&mut self) -> Parsed<Vec<VarId>> {
        let (start, mut variables) = (self.at, Vec::new());
        if self.symbol == sym::STATIC_ASSERT {
            return self.static_assertion().map(|()| variables);
        }
        let specifiers = self.specifiers()?;
        if self.symbol == sym::SEMI
            || specifiers.has_tag
                && matches!(
                    self.symbol,
                    sym::VOID..=sym::ENUM | sym::KERNEL | sym::TYPEDEF
                )
        {
            self.reject_function_specifiers(&specifiers, "a type");
            return self.semicolon("the type's definition").map(|()| variables);
        }
        let mut is_first = true;
        loop {
            let mut declared = self.declarator(&specifiers, Naming::Required)?;
            if declared.storage == sym::TYPEDEF {
                self.reject_function_specifiers(&specifiers, "a typedef");
                self.sema.declare_typedef(&declared, specifiers.enumeration);
            } else if let Kind::Function(signature) = self.sema.tree.types.kind(declared.ty) {
                let has_parameter_list = declared.parens.1 != 0;
                if is_first && self.symbol == sym::L_BRACE && has_parameter_list {
                    return self
                        .function_definition(&mut declared, signature, start)
                        .map(|()| variables);
                }
                let function = self.sema.declare_function(&declared, signature, false);
                if is_first && self.symbol == sym::SEMI {
                    self.sema.tree.functions[function as usize]
                        .declarations
                        .push(start..self.at + 1);
                } else if self.sema.scopes.nesting == 0
                    && !matches!(self.symbol, sym::COMMA | sym::SEMI)
                {
                    return self.missing_body();
                }
            } else {
                self.reject_function_specifiers(&specifiers, "a variable");
                variables.push(self.variable(&declared)?);
            }
            is_first = false;
            if !self.eat(sym::COMMA) {
                return self.semicolon("the declaration").map(|()| variables);
            }
        }
    }

    fn missing_body(&mut self) -> Parsed<Vec<VarId>> {
        let message = format!(
            "expected `{{` or `;` after the function's parameters, found {}",
            self.found()
        );
        self.sema.error(
            if self.token().kind == TokenKind::Reported {
                self.at
            } else {
                self.at - 1
            },
            message,
        );
        if !matches!(
            self.symbol,
            sym::KERNEL | sym::TYPEDEF | sym::STATIC | sym::INLINE
        ) && self.peek(2) != sym::L_PAREN
        {
            self.skip_to_next_function();
        }
        Ok(Vec::new())
    }

    fn reject_function_specifiers(&mut self, specifiers: &Specifiers, what: &str) {
        if let Some(token) = specifiers
            .kernel
            .or(specifiers.inline)
            .filter(|_| !specifiers.ty.is_error())
        {
            let keyword = self.sema.spelling(token);
            self.sema
                .error(
                    token,
                    format!("`{keyword}` applies to functions, but here it stands before {what}"),
                )
                .help(format!(
                    "move `{keyword}` to just before the function that it is meant for"
                ));
        }
    }

    // init-declarator: declarator ['=' initializer]
    fn variable(&mut self, declared: &Declared) -> Parsed<VarId> {
        let id = self.sema.declare_variable(declared);
        let (mut ty, mut init) = (self.sema.tree.variable(id).ty, None);
        if self.symbol == sym::EQ && declared.storage == sym::EXTERN && self.sema.function.is_some()
        {
            self.sema.error(
                self.at,
                "an `extern` variable cannot be initialised inside a function",
            );
        }
        if self.eat(sym::EQ) {
            match self.initializer(&mut ty) {
                Ok(value) => init = Some(value),
                Err(Stop) => {
                    self.sema.tree.variables[id as usize].ty = Type::ERROR;
                    return Err(Stop);
                }
            }
        }
        self.sema.finish_variable(id, ty, init);
        Ok(id)
    }

    fn function_definition(
        &mut self,
        declared: &mut Declared,
        signature: u32,
        start: TokenId,
    ) -> Parsed<()> {
        if self.sema.scopes.nesting > 0 {
            let outer = self
                .sema
                .function
                .and_then(|outer| self.sema.locate(self.sema.tree.function(outer).token));
            self.sema
                .error(
                    if declared.is_kernel { start } else { self.at },
                    format!(
                        "function `{}` is defined inside another function",
                        self.sema.name(declared.name)
                    ),
                )
                .help("a `}` is probably missing further up")
                .note("this function is still open", outer);
            self.sema.report.stopped = true;
            return Err(Stop);
        }
        let id = self.sema.declare_function(declared, signature, true);
        let counts = |tree: &crate::front::tree::Tree| {
            (
                tree.exprs.len() as u32,
                tree.stmts.len() as u32,
                tree.variables.len() as u32,
            )
        };
        let before = counts(&self.sema.tree);
        self.sema.function = Some(id);
        self.sema.scopes.enter();
        for &parameter in &declared.parameters {
            let variable = self.sema.tree.variable(parameter);
            let binding = self
                .sema
                .scopes
                .binding(Meaning::Variable(parameter), variable.token);
            if variable.name != sym::NONE {
                self.sema.scopes.ordinary.bind(variable.name, binding);
            }
        }
        let body = self.block_in_scope();
        self.sema.scopes.leave();
        self.sema.scopes.forget_reported();
        self.sema.function = None;
        let has_goto = self.finish_jumps();
        let after = counts(&self.sema.tree);
        let function = &mut self.sema.tree.functions[id as usize];
        function.exprs = before.0..after.0;
        function.stmts = before.1..after.1;
        function.variables = declared.parameters.first().copied().unwrap_or(before.2)..after.2;
        function.tokens = start..self.at;
        function.declarations.push(start..self.at);
        (function.body, function.has_goto) = (Some(body?), has_goto);
        Ok(())
    }

    // static-assertion: '_Static_assert' '(' constant [',' string] ')' ';'
    pub(super) fn static_assertion(&mut self) -> Parsed<()> {
        let token = self.advance();
        if self.symbol != sym::L_PAREN {
            return self.expected("`(`");
        }
        let arguments = self.arguments()?.0;
        let Some(&condition) = arguments.first() else {
            return self.expected("a condition");
        };
        for (position, &argument) in arguments.iter().enumerate().skip(1) {
            if position > 1 || !matches!(self.sema.tree.expr(argument).kind, ExprKind::String) {
                self.sema.error_in(
                    argument,
                    "`_Static_assert` takes a condition and one string",
                );
            }
        }
        if self
            .sema
            .integer_or_unknown(condition, "the asserted condition")
            == Some(0)
        {
            let reason = arguments.get(1).map_or(String::new(), |&text| {
                format!(": {}", self.sema.spelling(self.sema.tree.expr(text).first))
            });
            self.sema
                .error(token, format!("static assertion failed{reason}"));
        }
        self.semicolon("the assertion")
    }
}

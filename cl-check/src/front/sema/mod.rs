//! The type checker. The parser calls it as it goes, so each node is typed when it is made.

mod advice;
mod attribute;
mod call;
mod cast;
mod clang;
mod conditional;
mod constant;
mod convert;
mod expansion;
mod function;
mod kernel;
mod member;
mod operator;
mod overload;
mod place;
mod primary;
pub mod printf;
pub mod scope;
mod unknown;
mod variable;

pub use advice::Use;
pub use attribute::{Attributes, Restricted, Subject, VectorAttribute};
pub use convert::Purpose;
pub use function::Declared;
pub use member::swizzle_lanes;
pub use unknown::Unknown;

use crate::base::constant::Constant;
use crate::base::diagnostic::Diagnostic;
use crate::base::diagnostic::report::{Report, Text};
use crate::base::limits;
use crate::base::lint::Lint;
use crate::base::options::Options;
use crate::base::text::source::Location;
use crate::base::text::symbol::Symbol;
use crate::base::text::token::{Token, TokenId, TokenKind};
use crate::base::types::Type;
use crate::front::tree::{Expr, ExprId, ExprKind, FunctionId, Tree};

pub struct Sema<'a> {
    pub text: &'a Text,
    pub report: &'a mut Report,
    pub options: &'a Options,
    pub tokens: &'a [Token],
    pub tree: Tree,
    pub scopes: scope::Scopes,
    /// The function whose body is being read.
    pub function: Option<FunctionId>,
    /// Whether `cl_khr_fp16` is enabled here.
    pub half_enabled: bool,
    /// Above zero inside `sizeof` and its kind, whose operands never run.
    pub unevaluated: u32,
    pub unknowns: unknown::Unknowns,
    /// The overload chosen for a builtin and the kinds of its arguments.
    resolved_calls: std::collections::BTreeMap<[u32; 7], usize>,
}

impl<'a> Sema<'a> {
    pub fn new(
        text: &'a Text,
        report: &'a mut Report,
        options: &'a Options,
        tokens: &'a [Token],
    ) -> Self {
        let mut tree = Tree::new();
        tree.exprs.reserve(tokens.len() * 3 / 4);
        Self {
            text,
            report,
            options,
            tokens,
            tree,
            scopes: scope::Scopes::default(),
            function: None,
            half_enabled: false,
            unevaluated: 0,
            unknowns: unknown::Unknowns::default(),
            resolved_calls: Default::default(),
        }
    }

    pub fn name(&self, symbol: Symbol) -> &'a str {
        self.text.names.text(symbol)
    }

    pub fn spelling(&self, token: TokenId) -> &'a str {
        self.name(self.tokens[token as usize].symbol)
    }

    pub fn spell(&self, ty: Type) -> String {
        self.tree.types.spell(ty, &self.text.names)
    }

    /// The type of an expression's value, for a message.
    pub fn spell_type_of(&self, id: ExprId) -> String {
        self.spell(self.tree.ty(id).value())
    }

    /// An expression as it was written, or `...` if that is long.
    pub fn quote(&self, id: ExprId) -> String {
        let expr = self.tree.expr(id);
        self.text
            .quote(&self.tokens[expr.first as usize..=expr.last.max(expr.first) as usize])
    }

    pub fn locate(&self, token: TokenId) -> Option<Location> {
        Some(self.text.locate(self.tokens[token as usize]))
    }

    fn diagnose(
        &mut self,
        lint: Option<Lint>,
        first: TokenId,
        last: TokenId,
        message: String,
    ) -> &mut Diagnostic {
        self.report.cursor = last;
        let (first, last) = (self.tokens[first as usize], self.tokens[last as usize]);
        if first.kind == TokenKind::Reported {
            return self.report.discard();
        }
        self.report
            .add(self.text, lint, first, self.text.span(first, last), message)
    }

    pub fn error(&mut self, token: TokenId, message: impl Into<String>) -> &mut Diagnostic {
        self.diagnose(None, token, token, message.into())
    }

    pub fn error_in(&mut self, id: ExprId, message: impl Into<String>) -> &mut Diagnostic {
        let Expr { first, last, .. } = *self.tree.expr(id);
        self.diagnose(None, first, last, message.into())
    }

    pub fn warn(
        &mut self,
        lint: Lint,
        token: TokenId,
        message: impl Into<String>,
    ) -> &mut Diagnostic {
        self.diagnose(Some(lint), token, token, message.into())
    }

    pub fn warn_in(
        &mut self,
        lint: Lint,
        id: ExprId,
        message: impl Into<String>,
    ) -> &mut Diagnostic {
        let Expr { first, last, .. } = *self.tree.expr(id);
        self.diagnose(Some(lint), first, last, message.into())
    }

    pub fn fatal(&mut self, token: TokenId, message: String) {
        self.error(token, message);
        self.report.stopped = true;
    }

    #[inline(always)]
    pub fn expr_mut(&mut self, id: ExprId) -> &mut Expr {
        &mut self.tree.exprs.as_mut_slice()[id as usize]
    }

    /// Adds an expression that is a value and covers its token and its operands.
    pub fn node(
        &mut self,
        kind: ExprKind,
        ty: Type,
        constant: Constant,
        token: TokenId,
        mut operands: &[ExprId],
    ) -> ExprId {
        let mut expr = Expr {
            kind,
            ty,
            constant,
            token,
            first: token,
            last: token,
            height: 1,
            is_lvalue: false,
            parenthesized: false,
            has_effects: matches!(
                kind,
                ExprKind::Step { .. }
                    | ExprKind::Assign(..)
                    | ExprKind::Update(..)
                    | ExprKind::Call(..)
                    | ExprKind::Temporary(_)
                    | ExprKind::Block(_)
            ),
            is_driver_dependent: matches!(constant, Constant::Float(_)),
        };
        let exprs = self.tree.exprs.as_slice();
        let id = exprs.len() as ExprId;
        while let [operand, rest @ ..] = operands {
            let operand = &exprs[*operand as usize];
            if operand.first < expr.first {
                expr.first = operand.first;
            }
            if operand.last > expr.last {
                expr.last = operand.last;
            }
            if operand.height >= expr.height {
                expr.height = operand.height + 1;
            }
            expr.has_effects |= operand.has_effects;
            expr.is_driver_dependent |= operand.is_driver_dependent;
            operands = rest;
        }
        if expr.height as u32 > limits::TREE_DEPTH {
            self.fatal(
                token,
                format!(
                    "this expression is deeper than the limit of {} operations",
                    limits::TREE_DEPTH
                ),
            );
            (expr.kind, expr.ty, expr.height) = (ExprKind::Error, Type::ERROR, 1);
        }
        self.tree.exprs.push(expr);
        id
    }

    /// Adds an expression that names an object.
    pub fn lvalue(
        &mut self,
        kind: ExprKind,
        ty: Type,
        token: TokenId,
        operands: &[ExprId],
    ) -> ExprId {
        let id = self.node(kind, ty, Constant::None, token, operands);
        self.expr_mut(id).is_lvalue = true;
        id
    }

    /// Stands for an expression that has an error.
    pub fn invalid(&mut self, token: TokenId) -> ExprId {
        self.lvalue(ExprKind::Error, Type::ERROR, token, &[])
    }
}

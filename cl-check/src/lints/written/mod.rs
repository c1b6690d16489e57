//! Lints on how one expression is written, which the IR no longer shows.

mod alignment;
mod comparisons;
mod constants;
mod dead;
mod doubles;
mod flags;
mod macros;
mod masks;
mod signs;

use super::linter::Linter;
use crate::base::constant::Constant;
use crate::base::diagnostic::Diagnostic;
use crate::base::lint::Lint;
use crate::base::operator::BinaryOp;
use crate::front::syntax::Syntax;
use crate::front::tree::{ExprId, ExprKind, Loop, StmtKind, Tree};
use crate::ir::{Function, Span};

struct Scan<'l, 'a> {
    linter: &'l mut Linter<'a>,
    syntax: &'a Syntax,
    tree: &'a Tree,
    /// For each expression, whether a constant condition rules it out. Found for the first report.
    dead: Option<Vec<bool>>,
    /// Likewise, whether the program turns its sign.
    negated: Option<Vec<bool>>,
}

impl Linter<'_> {
    /// Whether it uses `__builtin_unreachable`, of which the lowering keeps no trace.
    pub(super) fn has_unreachable(&self, function: &Function) -> bool {
        let text = &self.syntax.text;
        (function.token..function.end).any(|token| {
            let expansion = (self.syntax.token(token).expansion as usize).checked_sub(1);
            expansion.is_some_and(|index| {
                text.names.text(text.expansions[index].call.symbol) == "__builtin_unreachable"
            })
        })
    }

    pub(super) fn written(&mut self) {
        let tree = self.tree;
        let mut scan = Scan {
            syntax: self.syntax,
            tree,
            linter: self,
            dead: None,
            negated: None,
        };
        let count = tree.exprs.len() as ExprId;
        let mut id = 0;
        while id < count {
            scan.expression(id);
            id += 1;
        }
        for statement in &tree.stmts {
            if let StmtKind::Loop(Loop {
                condition: Some(condition),
                ..
            }) = statement.kind
            {
                scan.endless_countdown(condition);
                scan.endless_count(condition);
            }
        }
        scan.double_literals();
    }
}

impl Scan<'_, '_> {
    #[inline(always)]
    fn expression(&mut self, id: ExprId) {
        let expr = self.tree.expr(id);
        match expr.kind {
            ExprKind::Binary(op, left, right) => {
                self.operation(id, op, left, right);
                self.torn_macro(id, left, right);
            }
            ExprKind::Update(op, left, right) => self.operation(id, op, left, right),
            ExprKind::Conditional(condition, _, no) => {
                self.torn_macro(id, condition, no);
                if self.tree.ty(condition).is_vector() {
                    self.top_bit_never_set(condition, "`?:`");
                }
            }
            ExprKind::Convert(operand) if self.tree.expr(operand).constant.is_known() => {
                if expr.ty.is_number() {
                    self.converted_constant(id, operand);
                } else {
                    self.sampler_flags(operand);
                }
            }
            ExprKind::Literal if matches!(expr.constant, Constant::Float(_)) => {
                self.float_literal(id)
            }
            ExprKind::Cast(operand) => self.misaligned_cast(id, operand),
            ExprKind::Builtin(..) => {
                self.barrier_without_fence(id);
                self.mask_argument(id);
            }
            _ => {}
        }
    }

    #[inline(always)]
    fn operation(&mut self, id: ExprId, op: BinaryOp, left: ExprId, right: ExprId) {
        let is_lanes = |operand| matches!(self.tree.expr(operand).kind, ExprKind::Swizzle(_));
        if self.tree.ty(left).is_vector() || is_lanes(left) || is_lanes(right) {
            self.mask_as_number(id, op, left, right);
        }
        match op {
            BinaryOp::Shl | BinaryOp::Shr => self.shift(id, op, left, right),
            BinaryOp::Div | BinaryOp::Rem => self.division(id, right),
            BinaryOp::Lt | BinaryOp::Gt => self.unsigned_comparison(id, op, left, right),
            BinaryOp::Eq | BinaryOp::Ne => self.equality_out_of_range(id, left, right),
            BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul if self.tree.integer(id).is_some() => {
                self.overflow(id, op, left, right)
            }
            _ => {}
        }
    }

    /// Says nothing of code that never runs, as in `N == 0 ? 0 : x / N`.
    fn warn(&mut self, lint: Lint, id: ExprId, message: impl Into<String>) -> &mut Diagnostic {
        let dead = self.dead.get_or_insert_with(|| dead::find(self.tree));
        if dead[id as usize] {
            return self.linter.report.discard();
        }
        self.linter.warn(lint, self.span(id), message)
    }

    fn span(&self, id: ExprId) -> Span {
        let expr = self.tree.expr(id);
        Span {
            token: expr.token,
            first: expr.first,
            last: expr.last,
        }
    }

    fn quote(&self, id: ExprId) -> String {
        self.linter.quote(self.span(id))
    }

    /// The value of an integer constant, or of a vector that has it in every lane.
    fn number(&self, id: ExprId) -> Option<i128> {
        let expr = self.tree.expr(id);
        match (expr.constant, expr.kind) {
            (Constant::Integer(bits), _) => Some(expr.ty.as_integer()?.value(bits)),
            (_, ExprKind::Convert(lane) | ExprKind::Cast(lane))
                if expr.ty.is_vector() && !expr.ty.is_float() =>
            {
                let (scalar, _) = expr.ty.as_number()?;
                Some(scalar.value(scalar.wrap(self.tree.integer(lane)?)))
            }
            _ => None,
        }
    }
}

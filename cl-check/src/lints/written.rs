//! Lints on how one expression is written, which the IR no longer shows.

use super::linter::Linter;
use crate::base::lint::Lint;
use crate::base::operator::BinaryOp;
use crate::base::text::symbol::sym;
use crate::base::types::Scalar;
use crate::front::builtins::Group;
use crate::front::tree::{ExprId, ExprKind, Function, Loop, StmtKind};
use crate::ir::Span;

impl Linter<'_> {
    pub(super) fn written(&mut self, function: &Function) {
        let tree = self.tree;
        let mut id = function.exprs.start;
        while id < function.exprs.end {
            match tree.expr(id).kind {
                ExprKind::Binary(op, left, right) if op.is_comparison() => {
                    self.unsigned_comparison(id, op, left, right)
                }
                ExprKind::Cast(operand) => self.misaligned_cast(id, operand),
                ExprKind::Builtin(..) => self.barrier_without_fence(id),
                _ => {}
            }
            id += 1;
        }
        for statement in function.stmts.clone() {
            if let StmtKind::Loop(Loop {
                condition: Some(condition),
                ..
            }) = tree.stmt(statement).kind
            {
                self.endless_countdown(condition);
            }
        }
    }

    fn barrier_without_fence(&mut self, id: ExprId) {
        if let Some((behaviour, &[flags, ..])) = self.tree.builtin_call(id)
            && matches!(behaviour.group, Group::Barrier)
            && self.tree.integer(flags) == Some(0)
        {
            self.warn(
                Lint::BarrierWithoutFence,
                self.span(id),
                "this barrier has no fence flag, so it does not order memory",
            )
            .help("pass `CLK_LOCAL_MEM_FENCE` or `CLK_GLOBAL_MEM_FENCE`");
        }
    }

    fn span(&self, id: ExprId) -> Span {
        let expr = self.tree.expr(id);
        Span {
            token: expr.token,
            first: expr.first,
            last: expr.last,
        }
    }

    /// The unsigned operand of `value op 0` or its mirror image, written out by the user.
    fn compared_with_zero(
        &self,
        wanted: BinaryOp,
        op: BinaryOp,
        left: ExprId,
        right: ExprId,
    ) -> Option<ExprId> {
        let (value, zero) = if op == wanted {
            (left, right)
        } else if op == wanted.mirrored() {
            (right, left)
        } else {
            return None;
        };
        let is_written_zero = self.tree.integer(zero) == Some(0)
            && matches!(
                self.tree.expr(self.tree.unconverted(zero)).kind,
                ExprKind::Literal
            )
            && self.syntax.token(self.tree.expr(zero).token).expansion == 0;
        (is_written_zero
            && matches!(
                self.tree.ty(value).as_scalar(),
                Some(Scalar::Uint | Scalar::Ulong)
            )
            && self.tree.integer(value).is_none())
        .then_some(value)
    }

    fn unsigned_comparison(&mut self, id: ExprId, op: BinaryOp, left: ExprId, right: ExprId) {
        if let Some(value) = self.compared_with_zero(BinaryOp::Lt, op, left, right) {
            self.warn(
                Lint::ImpossibleComparison,
                self.span(id),
                format!(
                    "`{}` is unsigned, so it is never below 0",
                    self.quote(self.span(value))
                ),
            )
            .help("compute it as an `int` or a `long`, or drop the test");
        }
    }

    fn endless_countdown(&mut self, condition: ExprId) {
        if let ExprKind::Binary(op, left, right) = self.tree.expr(condition).kind
            && let Some(value) = self.compared_with_zero(BinaryOp::Ge, op, left, right)
        {
            self.warn(
                Lint::ImpossibleComparison,
                self.span(condition),
                format!(
                    "`{}` is unsigned, so this test never ends the loop",
                    self.quote(self.span(value))
                ),
            )
            .help("count with an `int`");
        }
    }

    /// An integer as some multiple of the first number, plus the second. The first is 0 for a constant.
    fn congruence(&self, id: ExprId) -> (u64, u64) {
        let lowest_bit = |value: u64| value & value.wrapping_neg();
        match (self.tree.integer(id), self.tree.expr(id).kind) {
            (Some(value), _) => (0, value as u64),
            (_, ExprKind::Convert(inner) | ExprKind::Cast(inner))
                if self.tree.ty(inner).is_integer() =>
            {
                self.congruence(inner)
            }
            (
                _,
                ExprKind::Binary(op @ (BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul), left, right),
            ) => {
                let ((m, a), (n, b)) = (self.congruence(left), self.congruence(right));
                match op {
                    BinaryOp::Add => (lowest_bit(m | n), a.wrapping_add(b)),
                    BinaryOp::Sub => (lowest_bit(m | n), a.wrapping_sub(b)),
                    _ => (
                        lowest_bit(m.wrapping_mul(n) | m.wrapping_mul(b) | n.wrapping_mul(a)),
                        a.wrapping_mul(b),
                    ),
                }
            }
            _ => (1, 0),
        }
    }

    fn misaligned_cast(&mut self, id: ExprId, mut pointer: ExprId) {
        let (tree, types) = (self.tree, &self.tree.types);
        let (Some(to), Some(from)) = (types.pointee(tree.ty(id)), types.pointee(tree.ty(pointer)))
        else {
            return;
        };
        let (align, stride, mut steps, mut offset) =
            (types.align(to), types.stride(from), 0u64, 0u64);
        loop {
            let (base, index, sign) = match tree.expr(pointer).kind {
                ExprKind::Binary(op, base, index) => {
                    (base, index, if op == BinaryOp::Sub { u64::MAX } else { 1 })
                }
                ExprKind::AddressOf(place) => match tree.expr(place).kind {
                    ExprKind::Index(base, index) => (base, index, 1),
                    _ => return,
                },
                // Only a parameter or an array is known to start on a boundary.
                ExprKind::Variable(variable)
                    if tree.variable(variable).init.is_none()
                        && !tree.variable(variable).reassigned =>
                {
                    break;
                }
                ExprKind::Decay(array)
                    if matches!(tree.expr(array).kind, ExprKind::Variable(_)) =>
                {
                    break;
                }
                _ => return,
            };
            let (step, rest) = self.congruence(index);
            (pointer, steps, offset) = (
                base,
                steps | step.wrapping_mul(stride),
                offset.wrapping_add(rest.wrapping_mul(stride).wrapping_mul(sign)),
            );
        }
        let known = (steps | align) & (steps | align).wrapping_neg();
        if offset % known != 0 {
            let help = to.as_number().filter(|number| number.1 > 1).map_or(
                "copy the bytes instead".to_owned(),
                |(_, lanes)| {
                    format!("use `vload{lanes}` or `vstore{lanes}`, which need no such alignment")
                },
            );
            self.warn(
                Lint::MisalignedCast,
                self.span(id),
                format!(
                    "this address is never aligned to the {align} bytes that `{}` needs",
                    types.spell(to.value(), &self.syntax.text.names)
                ),
            )
            .help(help);
        }
    }

    /// One report for the program: a `0.5` that drags float arithmetic into double, where `double` is never named.
    pub(super) fn double_literals(&mut self) {
        let tree = self.tree;
        let is_double_literal = |id| {
            tree.ty(id).as_scalar() == Some(Scalar::Double)
                && matches!(tree.expr(id).kind, ExprKind::Literal)
        };
        let is_widened_float = |id| matches!(tree.expr(id).kind, ExprKind::Convert(inner) if tree.ty(inner).as_scalar() == Some(Scalar::Float) && !tree.expr(inner).constant.is_known());
        let mut found = Vec::new();
        for expr in tree.exprs.as_slice() {
            match expr.kind {
                ExprKind::Binary(op, a, b)
                    if !op.gives_truth()
                        && expr.ty.id == crate::base::types::Type::scalar(Scalar::Double).id =>
                {
                    found.extend(
                        [(a, b), (b, a)]
                            .into_iter()
                            .find(|&(literal, other)| {
                                is_double_literal(literal) && is_widened_float(other)
                            })
                            .map(|pair| pair.0),
                    );
                }
                ExprKind::Update(_, place, value)
                    if is_double_literal(value)
                        && tree.ty(place).as_scalar() == Some(Scalar::Float) =>
                {
                    found.push(value)
                }
                _ => {}
            }
        }
        let names_double = || {
            self.syntax
                .preprocessed
                .tokens
                .iter()
                .any(|token| token.symbol == sym::DOUBLE)
                || tree
                    .variables
                    .iter()
                    .any(|variable| matches!(variable.ty.as_number(), Some((Scalar::Double, _))))
        };
        if let Some(&first) = found.first().filter(|_| !names_double()) {
            let text = self.syntax.spelling(tree.expr(first).token);
            let diagnostic = self.warn(Lint::DoubleLiteral, self.span(first), format!("`{text}` is a double, so this float arithmetic runs in double precision, which is slow on most GPUs"));
            diagnostic.help(format!("write `{text}f`"));
            if found.len() > 1 {
                diagnostic.note(
                    format!("the program has {} more like it", found.len() - 1),
                    None,
                );
            }
        }
    }
}

//! Lints that look at one expression at a time.

use super::{Lint, Linter};
use crate::base::operator::BinaryOp;
use crate::base::text::symbol::sym;
use crate::base::types::{Kind, Scalar};
use crate::front::builtins::Role;
use crate::front::tree::{ExprId, ExprKind, FunctionId, StmtKind};
use std::cell::OnceCell;

impl Linter<'_> {
    pub(super) fn values(&mut self, id: FunctionId) {
        let (tree, function) = (self.tree, self.tree.function(id));
        let (mut next, dead) = (function.exprs.start, OnceCell::new());
        while next < function.exprs.end {
            match tree.expr(next).kind {
                ExprKind::Index(pointer, index) if tree.integer(index).is_some() => {
                    self.constant_index(id, next, pointer, index, &dead)
                }
                ExprKind::Binary(op, left, right) if op.is_comparison() => {
                    self.unsigned_comparison(next, op, left, right)
                }
                ExprKind::Cast(operand) => self.misaligned_cast(next, operand),
                ExprKind::Builtin(..) => match tree.builtin_call(next) {
                    Some((Role::Barrier, [flags, ..])) if tree.integer(*flags) == Some(0) => {
                        self.warn(
                            Lint::BarrierWithoutFence,
                            next,
                            "this barrier has no fence flag, so it does not order memory",
                        )
                        .help("pass `CLK_LOCAL_MEM_FENCE` or `CLK_GLOBAL_MEM_FENCE`");
                    }
                    _ => {}
                },
                _ => {}
            }
            next += 1;
        }
        for statement in function.stmts.clone() {
            if let StmtKind::Loop(parts) = tree.stmt(statement).kind {
                parts
                    .condition
                    .into_iter()
                    .for_each(|condition| self.endless_countdown(condition));
            }
        }
        if tree.may_miss_return(id) {
            let (name, end) = (self.program.name(function.name), function.tokens.end - 1);
            self.warn_at(
                Lint::MissingReturn,
                end,
                end,
                format!("`{name}` can reach its end without returning a value"),
            );
        }
    }

    fn constant_index(
        &mut self,
        function: FunctionId,
        id: ExprId,
        pointer: ExprId,
        index: ExprId,
        dead: &OnceCell<Vec<bool>>,
    ) {
        let tree = self.tree;
        let (ExprKind::Decay(array), Some(value)) = (tree.expr(pointer).kind, tree.integer(index))
        else {
            return;
        };
        let Kind::Array(_, Some(length)) = tree.types.kind(tree.ty(array)) else {
            return;
        };
        let only_addressed = id + 1 < tree.function(function).exprs.end
            && matches!(tree.expr(id + 1).kind, ExprKind::AddressOf(_));
        let is_open_ended = length <= 1 && matches!(tree.expr(array).kind, ExprKind::Member(..));
        if (value < 0 || value as u64 >= length + u64::from(only_addressed))
            && !is_open_ended
            && !dead.get_or_init(|| self.dead_tokens(function))
                [(tree.expr(id).token - tree.function(function).tokens.start) as usize]
        {
            let message = format!(
                "index {value} is out of range: `{}` has {}",
                self.program.quote(array),
                crate::base::words::count(length as usize, "element")
            );
            self.warn(Lint::IndexOutOfRange, id, message);
        }
    }

    /// For each token of the function, whether a constant condition rules it out, as in `if (N > 3) a[3]`.
    fn dead_tokens(&self, id: FunctionId) -> Vec<bool> {
        let (tree, function) = (self.tree, self.tree.function(id));
        let truth = |condition| tree.expr(condition).constant.truth();
        let statements =
            function
                .stmts
                .clone()
                .filter_map(|statement| match tree.stmt(statement).kind {
                    StmtKind::If(condition, then, otherwise) => {
                        if truth(condition)? {
                            otherwise
                        } else {
                            Some(then)
                        }
                    }
                    _ => None,
                });
        let operands = function
            .exprs
            .clone()
            .filter_map(|outer| match tree.expr(outer).kind {
                ExprKind::Conditional(condition, yes, no) => {
                    Some(if truth(condition)? { no } else { yes })
                }
                ExprKind::Binary(op, left, right)
                    if op.is_logical() && truth(left)? == (op == BinaryOp::Or) =>
                {
                    Some(right)
                }
                _ => None,
            });
        let statements = statements.map(|branch| (tree.stmt(branch).token, tree.stmt(branch).last));
        let mut ends = vec![0; function.tokens.len()];
        for (first, last) in statements
            .chain(operands.map(|branch| (tree.expr(branch).first, tree.expr(branch).last)))
        {
            let end = &mut ends[(first - function.tokens.start) as usize];
            *end = (last + 1).max(*end);
        }
        let mut dead_until = 0;
        let is_dead = |(token, end): (u32, u32)| {
            dead_until = dead_until.max(end);
            token < dead_until
        };
        function.tokens.clone().zip(ends).map(is_dead).collect()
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
            && self.program.token(self.tree.expr(zero).token).expansion == 0;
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
                id,
                format!(
                    "`{}` is unsigned, so it is never below 0",
                    self.program.quote(value)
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
                condition,
                format!(
                    "`{}` is unsigned, so this test never ends the loop",
                    self.program.quote(value)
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
                id,
                format!(
                    "this address is never aligned to the {align} bytes that `{}` needs",
                    types.spell(to.value(), &self.program.text.names)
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
            self.program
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
            let text = self.program.spelling(tree.expr(first).token);
            let diagnostic = self.warn(Lint::DoubleLiteral, first, format!("`{text}` is a double, so this float arithmetic runs in double precision, which is slow on most GPUs"));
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

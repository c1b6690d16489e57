//! Macros and their arguments that an operator next to them tears apart.
//!
//! In `y + 1 * width`, from `CELL(y + 1)`, the `+` belongs to the argument but has the `*` of the
//! macro's body as its operand. With parentheses the operator from inside is always the operand.

use super::Scan;
use crate::base::lint::Lint;
use crate::base::operator::{BinaryOp, UnaryOp};
use crate::base::text::token::{Expansion, Token, TokenId};
use crate::front::tree::{ExprId, ExprKind};

/// Of macros inside macros, and of operators down one side of an operand.
const DEPTH: usize = 16;

impl Scan<'_, '_> {
    /// `left` and `right` are the operands at the two ends of a binary or conditional expression.
    #[inline(always)]
    pub(super) fn torn_macro(&mut self, id: ExprId, left: ExprId, right: ExprId) {
        if !self.syntax.text.expansions.is_empty() {
            self.torn_side(id, left, true);
            self.torn_side(id, right, false);
        }
    }

    /// Goes down the operators that share an operand with that of `id`.
    fn torn_side(&mut self, id: ExprId, mut operand: ExprId, is_left: bool) {
        let tree = self.tree;
        let mut depth = 0;
        while depth < DEPTH {
            operand = tree.unconverted(operand);
            let expr = tree.expr(operand);
            let next = match expr.kind {
                _ if expr.parenthesized => return,
                ExprKind::Binary(_, _, right) if is_left => right,
                ExprKind::Binary(_, left, _) => left,
                ExprKind::Unary(_, inner) | ExprKind::Deref(inner)
                    if is_left && expr.first == expr.token =>
                {
                    inner
                }
                ExprKind::Cast(inner) if is_left => {
                    if !self.cast_matters(id, operand, inner) {
                        return;
                    }
                    inner
                }
                _ => return,
            };
            if !(is_left && self.regroups_harmlessly(id, operand))
                && self.report_tear(id, expr.token)
            {
                return;
            }
            operand = next;
            depth += 1;
        }
    }

    /// Whether a macro casts only the start of its argument, and so rounds at another point.
    fn cast_matters(&self, outer: ExprId, cast: ExprId, inner: ExprId) -> bool {
        let tree = self.tree;
        let ExprKind::Binary(op, _, right) = tree.expr(outer).kind else {
            return false;
        };
        let is_float = |id| tree.ty(tree.unconverted(id)).is_float();
        let token = |id| self.syntax.token(tree.expr(id).token);
        let moves_rounding = match op {
            BinaryOp::Div if tree.ty(cast).is_float() => !is_float(inner) && !is_float(right),
            BinaryOp::Mul if is_float(inner) => tree.ty(cast).is_integer(),
            _ => tree.ty(cast).is_integer() && tree.ty(outer).is_float(),
        };
        moves_rounding && self.taker(token(cast), token(outer)).is_some()
    }

    /// Whether `a inner b outer c` means the same however it is grouped.
    fn regroups_harmlessly(&self, outer: ExprId, inner: ExprId) -> bool {
        use BinaryOp::*;
        let ExprKind::Binary(op, _, divisor) = self.tree.expr(outer).kind else {
            return false;
        };
        match (self.tree.expr(inner).kind, op) {
            (ExprKind::Binary(Add, ..), Add | Sub) | (ExprKind::Binary(Mul, ..), Mul) => true,
            (ExprKind::Binary(Mul, _, factor), Div) => {
                match (self.number(factor), self.number(divisor)) {
                    (Some(factor), Some(divisor)) => factor.checked_rem(divisor) == Some(0),
                    _ => self.tree.ty(outer).is_float(),
                }
            }
            (ExprKind::Binary(Mul, ..), Shl)
            | (ExprKind::Unary(UnaryOp::Negate, _), Mul | Div | Rem | Shl) => true,
            (ExprKind::Binary(first, ..), BitAnd | BitOr | BitXor | And | Or) => first == op,
            (ExprKind::Unary(UnaryOp::Plus, _), _) => true,
            _ => false,
        }
    }

    /// Reports it if the operator of `id` is inside an argument or a macro that `intruder` is
    /// outside.
    fn report_tear(&mut self, id: ExprId, intruder: TokenId) -> bool {
        let at = self.tree.expr(id).token;
        let own = self.syntax.token(at);
        let other = self.syntax.token(intruder);
        if own.expansion == other.expansion || !self.has_neighbours_in_place(own) {
            return false;
        }
        let text = &self.syntax.text;
        let (name, what, help) = if let Some(user) = self.taker(other, own) {
            (
                user.call.symbol,
                "an argument of macro",
                "put parentheses around each parameter in the macro's body",
            )
        } else if own.expansion != 0 && !self.is_within(other, own) {
            let own_macro = text.expansions[own.expansion as usize - 1];
            (
                own_macro.call.symbol,
                "macro",
                "put parentheses around the macro's body",
            )
        } else {
            return false;
        };
        let operator = match self.syntax.spelling(intruder) {
            "(" => "cast".to_owned(),
            operator => format!("`{operator}`"),
        };
        let message = format!(
            "{what} `{}` is torn apart: the {operator} next to it takes precedence \
             over its own `{}`",
            self.syntax.name(name),
            self.syntax.spelling(at),
        );
        let place = text.sources.locate(text.spelled(other));
        self.warn(Lint::MacroPrecedence, id, message)
            .help(help)
            .note("the operator next to it", Some(place));
        true
    }

    /// The expansions that a token came from, innermost first.
    fn expansions(&self, token: Token) -> impl Iterator<Item = (u32, &Expansion)> {
        let numbered = |number: u32| {
            Some((
                number,
                self.syntax
                    .text
                    .expansions
                    .get((number as usize).checked_sub(1)?)?,
            ))
        };
        std::iter::successors(numbered(token.expansion), move |(_, expansion)| {
            numbered(expansion.call.expansion)
        })
        .take(DEPTH)
    }

    /// The expansion that `body` came from and that was given `argument`.
    fn taker(&self, body: Token, argument: Token) -> Option<&Expansion> {
        let mut takers = self.expansions(body).map(|(_, expansion)| expansion);
        takers.find(|taker| {
            let calls = self
                .expansions(argument)
                .map(|(_, expansion)| expansion.call);
            calls
                .chain([argument])
                .any(|token| taker.has_in_arguments(token))
        })
    }

    /// Whether `token` came from the macro that `own` did, or from an argument on the way to it.
    fn is_within(&self, token: Token, own: Token) -> bool {
        self.expansions(token).count() == DEPTH
            || self.expansions(own).count() == DEPTH
            || self
                .expansions(token)
                .any(|(number, _)| number == own.expansion)
            || self.taker(own, token).is_some()
    }

    /// Not so for an operator that is itself an argument, or at one end of a macro such as `+ 1`.
    fn has_neighbours_in_place(&self, operator: Token) -> bool {
        let text = &self.syntax.text;
        let span = text.spelled(operator);
        let file = text.sources.file(span.start);
        let start = (span.start - file.start) as usize;
        let source = &file.source.text;
        let (Some(before), Some(after)) =
            (source.get(..start), source.get(start + span.len as usize..))
        else {
            return false;
        };
        let is_alone =
            before.trim_end().ends_with([',', '(']) || after.trim_start().starts_with([',', ')']);
        let is_at_end = self
            .expansions(operator)
            .next()
            .is_some_and(|(_, own)| own.body_ends.contains(&operator.position));
        !is_alone && !is_at_end
    }
}

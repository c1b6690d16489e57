//! Takes the guards on `p[j]` out of a loop that counts `j` up by one.
//!
//! The loop is written twice. The first copy runs without those guards, for as long as `j` is below
//! the room in every such `p`. The second has them all, and is left with nothing to do in a correct launch.

use super::Printer;
use crate::base::operator::BinaryOp;
use crate::base::types::{Scalar, Space};
use crate::front::tree::{ExprId, ExprKind, Loop, StmtId, StmtKind, VarId};

impl Printer<'_> {
    /// Writes the first copy, if the loop has that shape.
    pub(super) fn sweep(&mut self, token: u32, parts: Loop) {
        let (tree, Some((counter, condition, step))) = (self.tree, self.counter(parts)) else {
            return;
        };
        let accesses: Vec<(ExprId, ExprId)> = (step + 1..parts.exprs.1)
            .filter_map(|id| match tree.expr(id).kind {
                ExprKind::Index(pointer, index)
                    if self.steady_variable(pointer, parts, None).is_some()
                        && matches!(tree.expr(index).kind, ExprKind::Variable(named) if named == counter) =>
                {
                    Some((id, pointer))
                }
                _ => None,
            })
            .filter(|&(id, _)| self.bounds.is_guarded((id, 0), self.guards) && tree.types.stride(tree.ty(id)) > 0)
            .collect();
        let Some(scalar) = tree
            .variable(counter)
            .ty
            .as_integer()
            .filter(|&scalar| scalar >= Scalar::Int && !accesses.is_empty())
        else {
            return;
        };
        let (name, mut room) = (
            self.variable_name(counter),
            format!("{}UL", scalar.range().1),
        );
        for &(id, pointer) in &accesses {
            room = format!(
                "__clk_room_{}({}, {}, {room})",
                self.space(tree.ty(id).space),
                self.expr(pointer),
                tree.types.stride(tree.ty(id))
            );
        }
        let (condition, step) = (self.expr(condition), self.expr(step));
        self.emit(
            token,
            format!(
                "{{ {} __clk_room = {name} < 0 ? {name} : {room};",
                scalar.name()
            ),
        );
        self.emit(
            token,
            format!("for (; ({name} < __clk_room) & {condition}; {step})"),
        );
        self.swept = accesses.into_iter().map(|access| access.0).collect();
        self.braced(parts.body);
        self.swept.clear();
        self.emit(token, "}");
    }

    /// The counter, the condition and the step of a simple innermost loop.
    fn counter(&self, parts: Loop) -> Option<(VarId, ExprId, ExprId)> {
        let (tree, condition, step) = (self.tree, parts.condition?, parts.step?);
        let ExprKind::Step {
            target,
            op: BinaryOp::Add,
            ..
        } = tree.expr(step).kind
        else {
            return None;
        };
        let has_effect = |id| {
            matches!(
                tree.expr(id).kind,
                ExprKind::Assign(..)
                    | ExprKind::Update(..)
                    | ExprKind::Step { .. }
                    | ExprKind::Call(..)
                    | ExprKind::Builtin(..)
            ) || tree.ty(id).flags & crate::base::types::VOLATILE != 0
        };
        // The condition is tested once more than in the source, so it must do nothing else.
        let is_plain = matches!(tree.expr(condition).kind, ExprKind::Binary(op, ..) if op.is_comparison())
            && !(parts.exprs.0..=condition).any(has_effect);
        let is_isolated = self.cast_align == 0
            && self.bounds.forks.is_empty()
            && !tree.has_statement_expressions
            && !tree.function(self.function).has_goto;
        (is_plain && is_isolated && self.runs_through(parts.body)).then_some((
            self.steady_variable(target, parts, Some(step))?,
            condition,
            step,
        ))
    }

    fn runs_through(&self, id: StmtId) -> bool {
        let mut holds = !matches!(
            self.tree.stmt(id).kind,
            StmtKind::Break | StmtKind::Loop(_) | StmtKind::Label(..) | StmtKind::Case(..)
        );
        self.tree
            .for_each_child(id, &mut |child| holds = holds && self.runs_through(child));
        holds
    }

    /// The private variable that `id` names, if it is declared before the body, and nothing in the loop but `except` changes it.
    fn steady_variable(&self, id: ExprId, parts: Loop, except: Option<ExprId>) -> Option<VarId> {
        let (tree, ExprKind::Variable(named)) = (self.tree, self.tree.expr(id).kind) else {
            return None;
        };
        let changes = |id| match tree.expr(id).kind {
            ExprKind::Assign(place, _)
            | ExprKind::Update(_, place, _)
            | ExprKind::Step { target: place, .. } => {
                Some(id) != except && tree.root_variable(place) == Some(named)
            }
            _ => false,
        };
        let variable = tree.variable(named);
        let is_own = variable.ty.space == Space::Private
            && variable.addresses_taken == 0
            && variable.token < tree.stmt(parts.body).token;
        (is_own && (!variable.reassigned || !(parts.exprs.0..parts.exprs.1).any(changes)))
            .then_some(named)
    }
}

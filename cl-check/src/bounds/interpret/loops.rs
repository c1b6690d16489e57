//! Loops. The body is run once, with each variable that it changes standing for all of its values.

use super::{Interpreter, Value};
use crate::base::operator::BinaryOp;
use crate::base::types::Scalar;
use crate::bounds::range::{Motion, Overflow};
use crate::bounds::term::{Term, TermId, Terms};
use crate::front::builtins::Role;
use crate::front::tree::{ExprId, ExprKind, Loop, StmtId, StmtKind, VarId};

/// A variable that one assignment moves, at most once in a round.
#[derive(Clone, Copy)]
struct Mover {
    variable: VarId,
    assignment: ExprId,
    op: BinaryOp,
    /// `None` for 1.
    amount: Option<ExprId>,
    start: Value,
}

/// A mover that the loop's condition keeps within a limit.
struct Counted {
    value: TermId,
    /// An upper bound on the rounds, if each round moves it.
    rounds: Option<TermId>,
}

impl Interpreter<'_> {
    /// The followed variables that a run of expressions assigns, sorted, each with an assignment.
    pub(super) fn assignments(
        &mut self,
        (mut next, end): (ExprId, ExprId),
    ) -> Vec<(VarId, ExprId)> {
        let mut found = Vec::new();
        self.terms.fuel -= i64::from(end - next) / 4;
        while next < end {
            if let ExprKind::Assign(place, _)
            | ExprKind::Update(_, place, _)
            | ExprKind::Step { target: place, .. } = self.tree.expr(next).kind
                && let Some(variable) = self
                    .tree
                    .root_variable(place)
                    .filter(|&variable| self.is_followed(variable))
            {
                found.push((variable, next));
            }
            next += 1;
        }
        found.sort_unstable();
        found
    }

    pub(super) fn repeat(&mut self, parts: &Loop) {
        parts.init.into_iter().for_each(|init| self.statement(init));
        let (before, assigned) = (self.path, self.assignments(parts.exprs));
        let is_single = |index: usize| {
            assigned
                .get(index + 1)
                .is_none_or(|next| next.0 != assigned[index].0)
                && (index == 0 || assigned[index - 1].0 != assigned[index].0)
        };
        // A statement expression may hide an inner loop, or a jump.
        let is_plain = !self.tree.has_statement_expressions
            || !(parts.exprs.0..parts.exprs.1)
                .any(|id| matches!(self.tree.expr(id).kind, ExprKind::Block(_)));
        let movers: Vec<Mover> = (0..assigned.len())
            .filter(|&index| is_plain && is_single(index))
            .filter_map(|index| self.mover(assigned[index], parts, &assigned))
            .collect();
        assigned
            .iter()
            .for_each(|assignment| self.set(assignment.0, Value::Poison));

        let (mut rounds, mut followers) = (None, Vec::new());
        for mover in movers {
            match self.counted(mover, parts, &assigned) {
                Some(counted) => {
                    self.set(mover.variable, Value::Integer(counted.value));
                    rounds = rounds.or(counted.rounds);
                }
                None => followers.push(mover),
            }
        }
        rounds.into_iter().for_each(|rounds| {
            followers
                .iter()
                .for_each(|&mover| self.follow(mover, rounds))
        });
        let at_head = self.trail.len();

        if let (Some(condition), true) = (parts.condition, parts.tests_first) {
            let test = self.test(condition);
            self.assume(test, true);
        }
        if let Some(rounds) = rounds {
            let earlier_rounds = self.terms.exact(BinaryOp::Sub, rounds, Terms::ONE);
            followers
                .iter()
                .for_each(|&mover| self.follow(mover, earlier_rounds));
        }
        let (in_round, round_start) = (self.path, self.trail.len());
        self.statement(parts.body);
        // A `continue` may get to the step from anywhere in the body.
        self.undo(round_start);
        let body = (
            self.tree.stmt(parts.body).token,
            self.tree.stmt(parts.body).last,
        );
        let tree = self.tree;
        assigned
            .iter()
            .filter(|assignment| (body.0..=body.1).contains(&tree.expr(assignment.1).token))
            .for_each(|assignment| self.set(assignment.0, Value::Poison));
        self.path = in_round;
        parts.step.into_iter().for_each(|step| _ = self.expr(step));
        if let (Some(condition), false) = (parts.condition, parts.tests_first) {
            self.test(condition);
        }
        // Wherever the loop is left, each variable has a value that the next round could start with.
        self.undo(at_head);
        self.path = before;
    }

    fn is_in_condition(&self, parts: &Loop, id: ExprId) -> bool {
        parts.condition.is_some_and(|condition| {
            (self.tree.expr(condition).first..=self.tree.expr(condition).last)
                .contains(&self.tree.expr(id).token)
        })
    }

    fn mover(
        &self,
        (variable, assignment): (VarId, ExprId),
        parts: &Loop,
        assigned: &[(VarId, ExprId)],
    ) -> Option<Mover> {
        let tree = self.tree;
        let names_it = |id| matches!(tree.expr(tree.unconverted(id)).kind, ExprKind::Variable(named) if named == variable);
        let (op, amount) = match tree.expr(assignment).kind {
            ExprKind::Step { target, op, .. } if names_it(target) => (op, None),
            ExprKind::Update(op, place, amount) if names_it(place) => (op, Some(amount)),
            ExprKind::Assign(place, value) if names_it(place) => {
                match tree.expr(tree.unconverted(value)).kind {
                    ExprKind::Binary(op, left, amount) if names_it(left) => (op, Some(amount)),
                    _ => return None,
                }
            }
            _ => return None,
        };
        let is_once_a_round = !self.is_in_condition(parts, assignment)
            && !self.is_in_inner_loop(parts.body, assignment)
            && tree.variable(variable).token < tree.stmt(parts.body).token;
        let is_steady = amount.is_none_or(|amount| {
            tree.ty(amount).is_integer() && self.is_invariant(amount, parts, assigned)
        });
        (is_once_a_round && is_steady).then(|| Mover {
            variable,
            assignment,
            op,
            amount,
            start: self.get(variable),
        })
    }

    fn is_in_inner_loop(&self, id: StmtId, assignment: ExprId) -> bool {
        let statement = self.tree.stmt(id);
        if !(statement.token..=statement.last).contains(&self.tree.expr(assignment).token) {
            return false;
        }
        let mut found = matches!(statement.kind, StmtKind::Loop(_));
        self.tree.for_each_child(id, &mut |child| {
            found = found || self.is_in_inner_loop(child, assignment)
        });
        found
    }

    /// Whether the expression has the same value in every round, and no effect.
    fn is_invariant(&self, id: ExprId, parts: &Loop, assigned: &[(VarId, ExprId)]) -> bool {
        let tree = self.tree;
        let mut holds = match tree.expr(id).kind {
            _ if tree.integer(id).is_some() => return true,
            ExprKind::Variable(variable) => {
                assigned
                    .binary_search_by_key(&variable, |assignment| assignment.0)
                    .is_err()
                    && tree.variable(variable).token < tree.stmt(parts.body).token
            }
            ExprKind::Binary(..)
            | ExprKind::Unary(..)
            | ExprKind::Convert(_)
            | ExprKind::Cast(_)
            | ExprKind::Member(..)
            | ExprKind::Swizzle(_)
            | ExprKind::Conditional(..) => true,
            ExprKind::Builtin(builtin, _) => {
                use Role::*;
                matches!(
                    tree.builtins[builtin as usize].role,
                    GlobalId
                        | LocalId
                        | GroupId
                        | GlobalSize
                        | LocalSize
                        | GroupCount
                        | Min
                        | Max
                        | Pure
                )
            }
            _ => false,
        };
        tree.for_each_operand(id, &mut |operand| {
            holds = holds && self.is_invariant(operand, parts, assigned)
        });
        holds
    }

    fn amount(&mut self, mover: Mover) -> TermId {
        mover
            .amount
            .map_or(Terms::ONE, |amount| self.integer(amount))
    }

    /// The comparison in the condition that has the variable on one side and an invariant limit on the other.
    fn limit(
        &self,
        condition: ExprId,
        variable: VarId,
        upward: bool,
        parts: &Loop,
        assigned: &[(VarId, ExprId)],
    ) -> Option<(BinaryOp, ExprId)> {
        let tree = self.tree;
        let names_it = |id| {
            tree.ty(id).is_integer()
                && matches!(tree.expr(tree.unconverted(id)).kind, ExprKind::Variable(named) if named == variable)
        };
        let (op, limit) = match tree.expr(condition).kind {
            ExprKind::Binary(BinaryOp::And, left, right) => {
                return [left, right]
                    .into_iter()
                    .find_map(|part| self.limit(part, variable, upward, parts, assigned));
            }
            ExprKind::Binary(op, left, right) if names_it(left) => (op, right),
            ExprKind::Binary(op, left, right) if names_it(right) => (op.mirrored(), left),
            _ => return None,
        };
        let fits = if upward {
            matches!(op, BinaryOp::Lt | BinaryOp::Le)
        } else {
            matches!(op, BinaryOp::Gt | BinaryOp::Ge)
        };
        (fits && self.is_invariant(limit, parts, assigned)).then_some((op, limit))
    }

    fn counted(
        &mut self,
        mover: Mover,
        parts: &Loop,
        assigned: &[(VarId, ExprId)],
    ) -> Option<Counted> {
        let (Value::Integer(start), Some(stored)) = (
            mover.start,
            self.tree
                .variable(mover.variable)
                .ty
                .as_integer()
                .filter(|&scalar| scalar != Scalar::Bool),
        ) else {
            return None;
        };
        let motion = match mover.op {
            BinaryOp::Add => Motion::Up,
            BinaryOp::Sub => Motion::Down,
            BinaryOp::Mul | BinaryOp::Shl => Motion::Multiplied,
            BinaryOp::Div | BinaryOp::Shr => Motion::Divided,
            _ => return None,
        };
        let (mut last, mut tested) = (Terms::ZERO, stored);
        if motion != Motion::Divided {
            let (op, limit) = self.limit(
                parts.condition.filter(|_| parts.tests_first)?,
                mover.variable,
                motion != Motion::Down,
                parts,
                assigned,
            )?;
            (last, tested) = (self.integer(limit), self.tree.ty(limit).as_integer()?);
            if let BinaryOp::Lt | BinaryOp::Gt = op {
                last = self.terms.exact(
                    if op == BinaryOp::Lt {
                        BinaryOp::Sub
                    } else {
                        BinaryOp::Add
                    },
                    last,
                    Terms::ONE,
                );
            }
        }
        let mut step = self.amount(mover);
        if mover.op.is_shift() {
            step = self
                .terms
                .value(step)
                .filter(|count| (0..31).contains(count))
                .map_or(Terms::POISON, |count| self.terms.constant(1 << count));
        }
        let value = self.terms.add(Term::Counter {
            motion,
            start,
            step,
            last,
            stored,
            tested,
        });
        let moves_every_round = parts
            .step
            .is_some_and(|step| self.is_unconditional(mover.assignment, step));
        let rounds =
            (moves_every_round && matches!(motion, Motion::Up | Motion::Down)).then(|| {
                let distance = if motion == Motion::Up {
                    self.terms.exact(BinaryOp::Sub, last, start)
                } else {
                    self.terms.exact(BinaryOp::Sub, start, last)
                };
                let steps = self.terms.exact(BinaryOp::Div, distance, step);
                let rounds = self.terms.exact(BinaryOp::Add, steps, Terms::ONE);
                // The count means nothing if the counter wraps, and then the counter is poison: pass that on.
                let nothing = self.terms.add(Term::Binary(
                    BinaryOp::Mul,
                    Overflow::Exact,
                    value,
                    Terms::ZERO,
                ));
                let rounds = self.terms.exact(BinaryOp::Add, rounds, nothing);
                self.terms.add(Term::Max(rounds, Terms::ZERO))
            });
        Some(Counted { value, rounds })
    }

    fn is_unconditional(&self, assignment: ExprId, within: ExprId) -> bool {
        assignment == within
            || matches!(self.tree.expr(within).kind, ExprKind::Comma(a, b) if self.is_unconditional(assignment, a) || self.is_unconditional(assignment, b))
    }

    /// Gives a mover its value after at most `rounds` moves.
    fn follow(&mut self, mover: Mover, rounds: TermId) {
        if !matches!(mover.op, BinaryOp::Add | BinaryOp::Sub) {
            return;
        }
        let (amount, moves) = (
            self.amount(mover),
            self.terms.add(Term::Between(Terms::ZERO, rounds)),
        );
        let (distance, ty) = (
            self.terms.exact(BinaryOp::Mul, moves, amount),
            self.tree.variable(mover.variable).ty,
        );
        let value = match (mover.start, ty.as_integer()) {
            (Value::Integer(start), Some(scalar)) => {
                let exact = self.terms.exact(mover.op, start, distance);
                Value::Integer(
                    self.terms
                        .add(Term::Convert(Overflow::Undefined(scalar), exact)),
                )
            }
            (pointer, _) => self.moved(pointer, ty, mover.op, distance),
        };
        self.set(mover.variable, value);
    }
}

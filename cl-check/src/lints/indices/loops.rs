//! Loops whose rounds can be counted: one test, on variables that move by a constant in each round.

use super::linear::{Counter, Linear};
use super::walk::{AXES, Walk};
use crate::base::handle::Handle;
use crate::base::operator::BinaryOp;
use crate::front::builtins::Role;
use crate::ir::{Block, Expr, ExprKind, Label, Statement, StatementKind, Variable};
use std::collections::BTreeMap;

/// Deeper loops are not rehearsed, since each level doubles the work.
const REHEARSAL_DEPTH: usize = 4;

/// A variable that moves by the same amount in every round.
struct Mover {
    variable: Handle<Variable>,
    /// Its value at the start of a round.
    value: Linear,
    stride: i64,
    /// It starts at an id and moves by the number of work-items, so together they reach each value.
    is_shared_out: bool,
}

/// The test that ends a loop.
#[derive(Clone, Copy)]
struct Test {
    /// It holds while the loop goes on.
    condition: Handle<Expr>,
    comes_first: bool,
}

impl Walk<'_, '_> {
    pub fn repeat(&mut self, kind: StatementKind, label: Handle<Label>, body: Block, step: Block) {
        let function = self.function;
        let round = self.counters.len();
        self.counters.push(None);
        let first_sure = self.first_sure;
        let test = self.test(label, body, step);
        let (breaks, continues) = self.jumps_to(label, body, step);
        let movers = self.movers(round, body, step, continues > 0);

        if let Some(test) = test.filter(|_| breaks == 1 && self.jumps_out(kind) == 0) {
            self.counters[round] = self.last_round(round, test, &movers);
        }
        for mover in &movers {
            self.set_if_exact(mover.variable, Some(mover.value.clone()));
        }
        // The body may never run, or not to its end.
        if self.counters[round].is_none() {
            self.first_sure = first_sure.max(self.counters.len());
        }
        let skipped = usize::from(test.is_some_and(|test| test.comes_first));
        self.statements(&function.statements[body][skipped..]);
        self.first_sure = first_sure;
        self.pass_over(kind);

        for mover in movers.iter().filter(|mover| !mover.is_shared_out) {
            let rounds = self.counters[round].and_then(|last| Linear::constant(last + 1));
            let start = mover
                .value
                .clone()
                .plus(-mover.stride, &Linear::counter(round));
            let end = start
                .zip(rounds)
                .and_then(|(start, rounds)| start.plus(mover.stride, &rounds));
            self.set_if_exact(mover.variable, end);
        }
    }

    fn set_if_exact(&mut self, variable: Handle<Variable>, value: Option<Linear>) {
        let scalar = self.function.variables[variable].ty.as_integer();
        self.values[variable] = value.filter(|value| {
            scalar.is_none_or(|scalar| scalar.size() >= 4 || self.fits(value, scalar))
        });
    }

    /// `unless (condition) break`, at the start of the body or as the whole step.
    fn test(&self, label: Handle<Label>, body: Block, step: Block) -> Option<Test> {
        let function = self.function;
        let test = |statements: &[Statement], comes_first| {
            let StatementKind::If {
                condition,
                then,
                otherwise,
            } = statements.first()?.kind
            else {
                return None;
            };
            let [only] = &function.statements[otherwise] else {
                return None;
            };
            let leaves = matches!(only.kind, StatementKind::Break(target) if target == label);
            (leaves && then.is_empty()).then_some(Test {
                condition,
                comes_first,
            })
        };
        test(&function.statements[body], true)
            .or(test(&function.statements[step], false).filter(|_| step.len() == 1))
    }

    /// The numbers of the loop's own `break` and `continue` statements.
    fn jumps_to(&self, label: Handle<Label>, body: Block, step: Block) -> (usize, usize) {
        let mut breaks = 0;
        let mut continues = 0;
        for block in [body, step] {
            self.function
                .walk(block, &mut |statement| match statement.kind {
                    StatementKind::Break(target) => breaks += usize::from(target == label),
                    StatementKind::Continue(target) => continues += usize::from(target == label),
                    _ => {}
                });
        }
        (breaks, continues)
    }

    /// Also forgets the values of all that the loop writes.
    fn movers(&mut self, round: Counter, body: Block, step: Block, may_skip: bool) -> Vec<Mover> {
        let function = self.function;
        let mut writes: BTreeMap<Handle<Variable>, (usize, Option<Linear>)> = BTreeMap::new();
        for block in [body, step] {
            function.walk(block, &mut |statement| {
                if let Some(variable) = function.written_variable(statement.kind) {
                    writes
                        .entry(variable)
                        .or_insert((0, self.values[variable].take()))
                        .0 += 1;
                }
            });
        }
        let every_round = if may_skip {
            &[][..]
        } else {
            &function.statements[body]
        };
        let mut movers = Vec::new();
        for statement in every_round.iter().chain(&function.statements[step]) {
            if let StatementKind::Assign { target, value } = statement.kind
                && let Some((1, Some(start))) = writes.get(&target)
            {
                movers.extend(self.mover(round, target, start, value));
            }
        }
        if let Some(position) = movers.iter().position(|mover| mover.is_shared_out) {
            return vec![movers.swap_remove(position)];
        }
        let has_loop = |statement: &Statement| matches!(statement.kind, StatementKind::Loop { .. });
        if self.depth <= REHEARSAL_DEPTH && every_round.iter().any(has_loop) {
            for mover in &movers {
                writes.remove(&mover.variable);
            }
            let mut starts = Vec::new();
            for (variable, written) in writes {
                if let (1, Some(start)) = written {
                    starts.push((variable, start));
                }
            }
            movers.extend(self.moved_by_inner_loops(round, body, starts));
        }
        movers
    }

    /// Walks one round with each variable at an unknown value, and sees how far it has moved.
    fn moved_by_inner_loops(
        &mut self,
        round: Counter,
        body: Block,
        starts: Vec<(Handle<Variable>, Linear)>,
    ) -> Vec<Mover> {
        let mut movers = Vec::new();
        if starts.is_empty() {
            return movers;
        }
        let first_unknown = self.counters.len();
        for (variable, _) in &starts {
            self.values[*variable] = Some(Linear::counter(self.counters.len()));
            self.counters.push(None);
        }
        let first_sure = self.first_sure;
        let was_rehearsing = std::mem::replace(&mut self.is_rehearsing, true);
        self.statements(&self.function.statements[body]);
        self.is_rehearsing = was_rehearsing;
        self.first_sure = first_sure;

        for (unknown, (variable, start)) in (first_unknown..).zip(starts) {
            if let Some(end) = self.values[variable].take()
                && end.terms == [(unknown, 1)]
                && end.constant != 0
                && let Some(value) = start.plus(end.constant, &Linear::counter(round))
            {
                movers.push(Mover {
                    variable,
                    value,
                    stride: end.constant,
                    is_shared_out: false,
                });
            }
        }
        self.forget_writes(body);
        movers
    }

    fn mover(
        &self,
        round: Counter,
        variable: Handle<Variable>,
        start: &Linear,
        next: Handle<Expr>,
    ) -> Option<Mover> {
        let function = self.function;
        let (op, old, amount) = match function.exprs[self.unconverted(next)].kind {
            ExprKind::Binary(op @ (BinaryOp::Add | BinaryOp::Sub), old, amount) => {
                (op, old, amount)
            }
            ExprKind::Offset { pointer, .. } => (BinaryOp::Add, pointer, next),
            _ => return None,
        };
        let old = function.exprs[function.underlying(old)].kind;
        if !matches!(old, ExprKind::Read(read) if read == variable) {
            return None;
        }
        let id = match self.query(function.underlying(amount)) {
            Some((Role::LocalSize, axis)) => Some(axis),
            Some((Role::GlobalSize, axis)) => Some(AXES + axis),
            _ => None,
        };
        if op == BinaryOp::Add
            && id.is_some_and(|id| *start == Linear::counter(id) && id >= self.first_sure)
        {
            return Some(Mover {
                variable,
                value: Linear::counter(round),
                stride: 1,
                is_shared_out: true,
            });
        }
        let amount = if amount == next {
            self.movement(next)
        } else {
            self.value(amount)
        };
        let amount = amount?.as_constant()?;
        let stride = if op == BinaryOp::Add { amount } else { -amount };
        let value = start.clone().plus(stride, &Linear::counter(round))?;
        Some(Mover {
            variable,
            value,
            stride,
            is_shared_out: false,
        })
    }

    fn unconverted(&self, expr: Handle<Expr>) -> Handle<Expr> {
        match self.function.exprs[expr].kind {
            ExprKind::Convert { operand, .. } if self.function.ty(operand).is_integer() => operand,
            _ => expr,
        }
    }

    /// The number of the last round whose body runs.
    fn last_round(&mut self, round: Counter, test: Test, movers: &[Mover]) -> Option<i64> {
        let function = self.function;
        let ExprKind::Binary(op, left, right) = function.exprs[test.condition].kind else {
            return None;
        };
        let moves = i64::from(!test.comes_first);
        for mover in movers {
            self.values[mover.variable] = Linear::constant(mover.stride)
                .and_then(|stride| mover.value.clone().plus(moves, &stride));
        }
        let sides = [self.value(left)?, self.value(right)?];
        let gap = sides[0].clone().plus(-1, &sides[1])?;
        let &[(counter, slope)] = gap.terms.as_slice() else {
            return None;
        };
        let passed = passes(op, gap.constant, slope).filter(|_| counter == round)?;

        // The test that fails must see the same numbers, with nothing wrapped.
        self.counters[round] = Some(passed);
        let scalar = function.ty(left).as_integer()?;
        let stays_exact = |mover: &Mover| {
            let own = function.variables[mover.variable].ty.as_integer();
            let value = self.values[mover.variable].as_ref();
            !function.reads(test.condition, mover.variable)
                || own
                    .zip(value)
                    .is_some_and(|(own, value)| self.fits(value, own))
        };
        let is_exact =
            sides.iter().all(|side| self.fits(side, scalar)) && movers.iter().all(stays_exact);
        Some(passed + moves - 1).filter(|&last| is_exact && last >= 0)
    }
}

/// How many times in a row `gap + slope * round op 0` holds, unless it always does.
fn passes(op: BinaryOp, gap: i64, slope: i64) -> Option<i64> {
    match op {
        BinaryOp::Lt if slope > 0 => Some(((-gap).max(0) + slope - 1) / slope),
        BinaryOp::Le => passes(BinaryOp::Lt, gap - 1, slope),
        BinaryOp::Gt | BinaryOp::Ge => passes(op.mirrored(), -gap, -slope),
        BinaryOp::Ne if gap % slope == 0 && -gap / slope >= 0 => Some(-gap / slope),
        _ => None,
    }
}

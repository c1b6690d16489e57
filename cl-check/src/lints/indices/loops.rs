//! Loops whose rounds can be counted: one test, on variables that move by a constant in each round.

use super::linear::{Counter, Linear};
use super::walk::{AXES, Walk};
use crate::base::handle::Handle;
use crate::base::operator::BinaryOp;
use crate::front::builtins::Role;
use crate::ir::{Block, Expr, ExprKind, Label, Statement, StatementKind, Variable};
use std::collections::BTreeMap;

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
            let scalar = function.variables[mover.variable].ty.as_integer();
            let is_exact =
                scalar.is_some_and(|scalar| scalar.size() >= 4 || self.fits(&mover.value, scalar));
            self.values[mover.variable] = is_exact.then(|| mover.value.clone());
        }
        // The body may never run, or not to its end.
        if self.counters[round].is_none() {
            self.first_sure = first_sure.max(self.counters.len());
        }
        let skipped = usize::from(test.is_some_and(|test| test.comes_first));
        self.statements(&function.statements[body][skipped..]);
        self.first_sure = first_sure;
        self.pass_over(kind);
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
        let ExprKind::Binary(op @ (BinaryOp::Add | BinaryOp::Sub), old, amount) =
            function.exprs[self.unconverted(next)].kind
        else {
            return None;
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
        let amount = self.value(amount)?.as_constant()?;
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

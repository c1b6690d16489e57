//! Runs a function on linear forms, and reports an index or a shift count that must leave its
//! range.
//!
//! A counter is *sure* at a statement that runs for every value of it. So a branch, or a jump that
//! may skip what follows, takes the sureness from all the counters around it.

use super::linear::{Counter, Linear};
use super::pointers::{Caller, Object};
use crate::base::constant::fold_integers;
use crate::base::handle::{Handle, Table};
use crate::base::lint::Lint;
use crate::base::operator::{BinaryOp, UnaryOp};
use crate::base::text::token::TokenId;
use crate::base::types::{Kind, Scalar};
use crate::base::words::count;
use crate::front::builtins::Role;
use crate::ir::{
    Block, Expr, ExprKind, Function, Place, PlaceKind, Statement, StatementKind, Variable,
};
use crate::lints::linter::Linter;
use std::collections::BTreeSet;

/// Deeper statements are not looked at, since each level reads all those below it.
const DEPTH: usize = 10;
/// The statements and variables of helpers that are walked for each statement of their caller.
const HELPER_SHARE: usize = 32;
/// The first counters are the local ids, and then the global ones.
pub const AXES: usize = 3;

pub struct Walk<'w, 'a> {
    pub linter: &'w mut Linter<'a>,
    pub function: &'w Function,
    pub values: Table<Variable, Option<Linear>>,
    /// What each pointer among the values points into.
    pub objects: Table<Variable, Option<Object>>,
    /// The last value of each counter, where that is known.
    pub counters: Vec<Option<i64>>,
    /// The counters before this one are not sure.
    pub first_sure: Counter,
    pub depth: usize,
    /// The walk only finds what a loop's round does, and reports nothing.
    pub is_rehearsing: bool,
    pub caller: Option<Caller>,
    pub helper_budget: usize,
    /// The accesses through pointers, and the calls, that have a report.
    pub reported: BTreeSet<TokenId>,
    /// Found for the first shift that goes too far.
    pub bit_numbers: Option<BTreeSet<(Handle<Variable>, i64)>>,
}

pub fn run(linter: &mut Linter, function: &Function) {
    if function.has_goto || !has_subject(function) {
        return;
    }
    let mut counters = vec![None; 2 * AXES];
    for (last, size) in counters
        .iter_mut()
        .zip(function.required_group_size.iter().flatten())
    {
        *last = Some(*size as i64 - 1);
    }
    let mut walk = Walk {
        linter,
        function,
        values: Table::new(function.variables.len(), None),
        counters,
        first_sure: 0,
        depth: 0,
        objects: Table::new(function.variables.len(), None),
        is_rehearsing: false,
        caller: None,
        helper_budget: HELPER_SHARE * function.statements.len(),
        reported: BTreeSet::new(),
        bit_numbers: None,
    };
    walk.block(function.body);
}

/// Whether it has an index into an array, or a shift count, that is not a constant, or takes an
/// address.
fn has_subject(function: &Function) -> bool {
    let is_open = |index| function.integer(index).is_none();
    let mut places = function.places.items().iter();
    let mut exprs = function.exprs.items().iter();
    places.any(|place| matches!(place.kind, PlaceKind::Element(_, index) if is_open(index)))
        || exprs.any(|expr| match expr.kind {
            ExprKind::Binary(BinaryOp::Shl | BinaryOp::Shr, _, count) => is_open(count),
            ExprKind::Address(place) => !matches!(
                function.places[function.root(place)].kind,
                PlaceKind::Deref(_)
            ),
            _ => false,
        })
}

impl Walk<'_, '_> {
    fn block(&mut self, block: Block) {
        self.statements(&self.function.statements[block]);
    }

    pub fn statements(&mut self, statements: &[Statement]) {
        self.depth += 1;
        for statement in statements {
            self.statement(statement);
        }
        self.depth -= 1;
    }

    fn statement(&mut self, statement: &Statement) {
        let function = self.function;
        match statement.kind {
            StatementKind::Assign { target, value } => {
                self.check_shifts(value);
                self.values[target] = self.value(value);
                self.objects[target] = self.object(value);
            }
            StatementKind::Load { place, .. } => {
                self.check_place(place);
                self.check_dereference(place);
            }
            StatementKind::Store { place, value } => {
                self.check_shifts(value);
                self.check_place(place);
                self.check_dereference(place);
            }
            StatementKind::If {
                condition,
                then,
                otherwise,
            } if self.depth < DEPTH => match self.truth(condition) {
                Some(true) => self.block(then),
                Some(false) => self.block(otherwise),
                None => self.branches(statement.kind),
            },
            StatementKind::Loop { label, body, step } if self.depth < DEPTH => {
                self.repeat(statement.kind, label, body, step)
            }
            StatementKind::If { .. }
            | StatementKind::Loop { .. }
            | StatementKind::Switch { .. }
            | StatementKind::Labelled { .. } => self.pass_over(statement.kind),
            StatementKind::Break(_)
            | StatementKind::Continue(_)
            | StatementKind::Return(_)
            | StatementKind::Assembly(_) => self.first_sure = Counter::MAX,
            kind => {
                match kind {
                    StatementKind::Builtin {
                        builtin, arguments, ..
                    } => self.check_builtin(builtin, arguments, statement.span),
                    StatementKind::Call {
                        callee, arguments, ..
                    } if self.depth < DEPTH => self.follow_call(
                        &self.linter.module.functions[callee],
                        arguments,
                        statement.span,
                    ),
                    _ => {}
                }
                if let Some(variable) = function.written_variable(kind) {
                    self.values[variable] = None;
                }
            }
        }
    }

    fn branches(&mut self, kind: StatementKind) {
        let function = self.function;
        let first_sure = self.first_sure;
        function.for_each_block(kind, &mut |branch| {
            self.first_sure = first_sure.max(self.counters.len());
            self.block(branch);
            self.forget_writes(branch);
        });
        self.first_sure = first_sure;
        self.pass_over(kind);
    }

    /// Goes on after a statement, knowing nothing of what it did.
    pub fn pass_over(&mut self, kind: StatementKind) {
        let function = self.function;
        function.for_each_block(kind, &mut |block| self.forget_writes(block));
        if self.jumps_out(kind) > 0 {
            self.first_sure = self.first_sure.max(self.counters.len());
        }
    }

    pub fn forget_writes(&mut self, block: Block) {
        let function = self.function;
        function.walk(block, &mut |statement| {
            if let Some(variable) = function.written_variable(statement.kind) {
                self.values[variable] = None;
            }
        });
    }

    /// The jumps from inside the statement to a place outside it.
    pub fn jumps_out(&self, kind: StatementKind) -> usize {
        let function = self.function;
        let mut inner = BTreeSet::new();
        let mut jumps = 0;
        let mut note = |kind| match kind {
            StatementKind::Loop { label, .. }
            | StatementKind::Switch { label, .. }
            | StatementKind::Labelled { label, .. } => _ = inner.insert(label),
            StatementKind::Break(label) | StatementKind::Continue(label) => {
                jumps += usize::from(!inner.contains(&label))
            }
            StatementKind::Return(_) => jumps += 1,
            _ => {}
        };
        note(kind);
        function.for_each_block(kind, &mut |block| {
            function.walk(block, &mut |statement| note(statement.kind))
        });
        jumps
    }

    fn truth(&self, condition: Handle<Expr>) -> Option<bool> {
        let ExprKind::Binary(op, left, right) = self.function.exprs[condition].kind else {
            self.function.ty(condition).as_integer()?;
            return Some(self.value(condition)?.as_constant()? != 0);
        };
        let scalar = self.function.ty(left).as_integer()?;
        let left = scalar.wrap(self.value(left)?.as_constant()?);
        let right = scalar.wrap(self.value(right)?.as_constant()?);
        Some(fold_integers(op, left, right, scalar)? != 0)
    }

    /// It is right modulo 2^32.
    pub fn value(&self, handle: Handle<Expr>) -> Option<Linear> {
        let function = self.function;
        let expr = &function.exprs[handle];
        let Some(scalar) = expr.ty.as_integer() else {
            return self.offset(handle);
        };
        match expr.kind {
            ExprKind::Integer(value) => Linear::constant(value),
            ExprKind::Read(variable) => self.values[variable].clone(),
            ExprKind::Convert { operand, .. } if function.ty(operand).is_integer() => {
                let value = self.value(operand)?;
                (scalar.size() >= 4 || self.fits(&value, scalar)).then_some(value)
            }
            ExprKind::Unary(UnaryOp::Negate, operand) => {
                Linear::default().plus(-1, &self.value(operand)?)
            }
            ExprKind::Binary(op, left, right) if function.ty(left).is_integer() => {
                let left = self.value(left)?;
                let right = self.value(right)?;
                let times = |value, factor| Linear::default().plus(factor, value);
                match (op, left.as_constant(), right.as_constant()) {
                    (BinaryOp::Add, ..) => left.plus(1, &right),
                    (BinaryOp::Sub, ..) => left.plus(-1, &right),
                    (BinaryOp::Mul, Some(factor), _) => times(&right, factor),
                    (BinaryOp::Mul, _, Some(factor)) => times(&left, factor),
                    (BinaryOp::Shl, _, Some(places @ 0..30)) => times(&left, 1 << places),
                    (_, Some(a @ 0..), Some(b @ 0..)) => {
                        Linear::constant(fold_integers(op, a, b, scalar)?)
                    }
                    _ => None,
                }
            }
            _ => match self.query(handle)? {
                (Role::LocalId, axis) => Some(Linear::counter(axis)),
                (Role::GlobalId, axis) => Some(Linear::counter(AXES + axis)),
                (Role::LocalSize, axis) => {
                    Linear::constant(function.required_group_size?[axis] as i64)
                }
                _ => None,
            },
        }
    }

    /// What a call such as `get_local_id(0)` asks for, and its axis.
    pub fn query(&self, expr: Handle<Expr>) -> Option<(Role, usize)> {
        let function = self.function;
        let ExprKind::Builtin(builtin, arguments) = function.exprs[expr].kind else {
            return None;
        };
        let axis = function.integer(*function.operands[arguments].first()?)? as usize;
        (axis < AXES).then_some((self.linter.module.builtins[builtin].behaviour.role, axis))
    }

    pub fn fits(&self, value: &Linear, scalar: Scalar) -> bool {
        let extremes = value.extremes(|counter| self.counters[counter]);
        extremes.is_some_and(|(least, greatest)| {
            scalar.holds(least.into()) && scalar.holds(greatest.into())
        })
    }

    /// The least and the greatest value that it must take.
    pub fn sure_extremes(&self, value: &Linear) -> Option<(i64, i64)> {
        // A condition may be there to rule out a fixed value.
        if value.terms.is_empty() && self.first_sure > 0 {
            return None;
        }
        value.extremes(|counter| self.counters[counter].filter(|_| counter >= self.first_sure))
    }

    /// A value below 0, or from `limit` on, that the expression must take.
    pub fn excess_over(&self, expr: Handle<Expr>, limit: i64) -> Option<i64> {
        // Literals have a lint of their own, and each helper has a walk of its own.
        if self.function.integer(expr).is_some() || self.is_rehearsing || self.caller.is_some() {
            return None;
        }
        let (least, greatest) = self.sure_extremes(&self.value(expr)?)?;
        [greatest, least]
            .into_iter()
            .find(|value| !(0..limit).contains(value))
    }

    fn check_place(&mut self, handle: Handle<Place>) {
        let function = self.function;
        let place = &function.places[handle];
        let Some(whole) = place.kind.whole() else {
            return;
        };
        self.check_place(whole);
        let whole = &function.places[whole];
        let types = &self.linter.tree.types;
        let length = types.length(whole.ty);
        if let PlaceKind::Element(_, index) = place.kind
            && let Some(index) = self.excess_over(index, length as i64)
        {
            let array = self.linter.quote(whole.span);
            let is_in_bytes = matches!(types.kind(whole.ty), Kind::Array(..))
                && index as u64 == types.stride(whole.ty) - 1;
            let message = format!(
                "this index reaches {index}, which is out of range: `{array}` has {}",
                count(length as usize, "element")
            );
            let diagnostic = self.linter.warn(Lint::IndexOutOfRange, place.span, message);
            if is_in_bytes {
                diagnostic.help(format!(
                    "`sizeof` counts bytes: divide by `sizeof({array}[0])`"
                ));
            }
        }
    }
}

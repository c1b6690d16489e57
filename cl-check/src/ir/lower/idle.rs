//! Finds loops that never end if they repeat at all, such as `while (*flag == 0);`.
//!
//! A compiler makes a block without an exit of one. With such a block in a kernel that has barriers,
//! even one that never runs, PoCL takes every work-item down the branches of the first.

use crate::base::handle::Handle;
use crate::base::types::VOLATILE;
use crate::ir::{
    Block, Expr, ExprKind, Function, Statement, StatementKind, Variable, VariableKind,
};
use std::collections::BTreeSet;

pub const DOUBT: &str = "nothing that this loop does can end it";

pub fn is_idle(function: &Function, body: Block, step: Block) -> bool {
    if leaves_at_once(function, body) || leaves_at_once(function, step) {
        return false;
    }
    let mut scan = Scan {
        function,
        changing: BTreeSet::new(),
        writes_memory: false,
        may_jump: false,
        is_steered: false,
    };
    // Most loops show in their step and their first test that they are not idle.
    function.walk(step, &mut |statement| scan.effects(statement));
    if let Some(first) = function.statements[body].first() {
        scan.decision(first);
        if scan.is_steered && is_exit_test(function, first) {
            return false;
        }
    }
    function.walk(body, &mut |statement| scan.effects(statement));
    for block in [body, step] {
        function.walk(block, &mut |statement| scan.decision(statement));
    }
    !scan.may_jump || !scan.is_steered
}

fn is_exit(statement: &Statement) -> bool {
    matches!(
        statement.kind,
        StatementKind::Break(_) | StatementKind::Return(_)
    )
}

fn is_exit_test(function: &Function, statement: &Statement) -> bool {
    matches!(statement.kind, StatementKind::If { otherwise, .. } if leaves_at_once(function, otherwise))
}

/// As `do ... while (0)` does.
fn leaves_at_once(function: &Function, block: Block) -> bool {
    let always_leaves = |statement: &Statement| match statement.kind {
        StatementKind::If {
            condition,
            otherwise,
            ..
        } => function.integer(condition) == Some(0) && leaves_at_once(function, otherwise),
        _ => is_exit(statement),
    };
    function.statements[block].iter().any(always_leaves)
}

struct Scan<'a> {
    function: &'a Function,
    /// The variables that may differ from one round to the next.
    changing: BTreeSet<Handle<Variable>>,
    writes_memory: bool,
    may_jump: bool,
    /// A condition reads one of those variables.
    is_steered: bool,
}

impl Scan<'_> {
    fn effects(&mut self, statement: &Statement) {
        self.may_jump |= is_exit(statement);
        match statement.kind {
            StatementKind::Assign { target, .. } => {
                let kind = self.function.variables[target].kind;
                if matches!(kind, VariableKind::Declared | VariableKind::Parameter) {
                    self.changing.insert(target);
                }
            }
            StatementKind::Store { .. }
            | StatementKind::Call { .. }
            | StatementKind::Builtin { .. }
            | StatementKind::Assembly(_) => {
                self.writes_memory = true;
                self.changing
                    .extend(self.function.written_variable(statement.kind));
            }
            _ => {}
        }
    }

    fn changes(&self, expr: Handle<Expr>) -> bool {
        let kind = self.function.exprs[expr].kind;
        let mut changes =
            matches!(kind, ExprKind::Read(variable) if self.changing.contains(&variable));
        self.function.for_each_operand(kind, &mut |operand| {
            changes = changes || self.changes(operand)
        });
        changes
    }

    fn decision(&mut self, statement: &Statement) {
        if self.is_steered {
            return;
        }
        let function = self.function;
        let mut changes = false;
        function.for_each_expr(statement.kind, &mut |expr| changes |= self.changes(expr));
        match statement.kind {
            StatementKind::If { .. } | StatementKind::Switch { .. } => self.is_steered = changes,
            StatementKind::Assign { target, .. } if changes => _ = self.changing.insert(target),
            StatementKind::Load { target, place, .. } => {
                let is_volatile = function.places[place].ty.flags & VOLATILE != 0;
                if changes || is_volatile || self.writes_memory {
                    self.changing.insert(target);
                }
            }
            _ => {}
        }
    }
}

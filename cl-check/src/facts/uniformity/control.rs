//! The walk through a function's statements: which conditions enclose each, and what loops carry.

use super::value::unsure;
use super::walk::{Carried, Change, Construct, Walk};
use super::{Control, Event, EventKind, Mask, Summary, UNKNOWN, parameter_bit};
use crate::base::handle::{Handle, Table};
use crate::front::builtins::Role;
use crate::ir::{Block, Expr, ExprKind, Label, Statement, StatementKind};

/// After this many walks of a function, all that a loop carries depends on what any of it does.
const PRECISE_WALKS: u32 = 8;

impl Walk<'_> {
    pub fn function(mut self, is_called: bool) -> Summary {
        let function = self.function;
        for expr in function.exprs.items() {
            if let ExprKind::Builtin(builtin, arguments) = expr.kind
                && matches!(
                    self.reach.module.builtins[builtin].behaviour.role,
                    Role::LocalId
                )
            {
                self.group_dimensions |= self.dimension_bit(arguments);
            }
        }
        if self.is_for_lints {
            self.prepare_even();
        }
        while !self.is_settled {
            self.is_settled = true;
            self.walks += 1;
            if self.walks > 1 {
                self.variables = Table::new(function.variables.len(), 0);
                self.summary.events.clear();
                self.trail.clear();
                self.parts.clear();
            }
            // What the host passes is the same for all.
            for (position, &parameter) in function.parameters.iter().enumerate() {
                self.variables[parameter] = if is_called {
                    parameter_bit(position)
                } else {
                    0
                };
            }
            self.control = Control::NONE;
            self.open(None, Control::NONE);
            self.block(function.body);
            self.constructs.clear();
        }
        self.summary
    }

    /// Makes each variable that was assigned since `start` depend on every value that it had
    /// since, and on `control`. The trail keeps one entry for each, from before.
    fn join(&mut self, start: usize, control: Mask) {
        if self.trail.len() == start {
            return;
        }
        let mut kept = start;
        for position in start..self.trail.len() {
            let change = self.trail[position];
            self.variables[change.variable] |= change.old | control;
            let is_repeat = self.trail[start..kept]
                .iter()
                .rev()
                .take(8)
                .any(|earlier| earlier.variable == change.variable);
            if !is_repeat {
                self.trail[kept] = change;
                kept += 1;
            }
        }
        self.trail.truncate(kept);
    }

    fn innermost(&mut self) -> &mut Construct {
        let last = self.constructs.len() - 1;
        &mut self.constructs[last]
    }

    fn open(&mut self, label: Option<Handle<Label>>, left: Control) {
        self.constructs.push(Construct {
            label,
            enclosing: Control::NONE,
            left,
            continued: Control::NONE,
        });
        self.control = self.control.and(left);
    }

    /// Returns what made some work-items leave the construct.
    fn close(&mut self, before: Control, start: usize) -> Control {
        let left = self
            .constructs
            .pop()
            .map_or(Control::NONE, |construct| construct.left);
        self.join(start, left.mask);
        self.rejoin(before);
        left
    }

    /// Goes back to the conditions from `before` a statement, and those of the jumps out of it.
    fn rejoin(&mut self, before: Control) {
        let innermost = *self.innermost();
        self.control = innermost.left.and(innermost.continued).and(before);
    }

    fn jump(&mut self, label: Option<Handle<Label>>, continues: bool) -> Control {
        let target = self
            .constructs
            .iter()
            .rposition(|construct| construct.label == label)
            .unwrap_or(0);
        let mut control = Control::NONE;
        for construct in &self.constructs[target..] {
            control = control
                .and(construct.left)
                .and(construct.continued)
                .and(construct.enclosing);
        }
        for (depth, construct) in self.constructs[target..].iter_mut().enumerate() {
            if depth == 0 && continues {
                construct.continued = construct.continued.and(control);
            } else {
                construct.left = construct.left.and(control);
            }
        }
        control
    }

    /// Walks a block that runs only where `control` lets it.
    fn under(&mut self, control: Control, block: Block) {
        let before = self.control;
        let enclosing = self.innermost().enclosing;
        self.innermost().enclosing = enclosing.and(control);
        self.control = before.and(control);
        self.block(block);
        self.innermost().enclosing = enclosing;
        self.control = before;
    }

    fn block(&mut self, block: Block) {
        for statement in block {
            self.statement(&self.function.statements[statement]);
        }
    }

    fn statement(&mut self, statement: &Statement) {
        match statement.kind {
            // The copy zeroes only a register. Memory keeps what an earlier round left there.
            StatementKind::Declare(variable) => {
                if self.origins.is_none() || self.function.variables[variable].is_register {
                    self.set(variable, 0);
                    self.parts.remove(&variable);
                }
            }
            StatementKind::Assign { target, value } => {
                let mask = self.expr(value);
                self.set(target, mask);
                self.set_parts(target, value);
            }
            StatementKind::Load { target, place, .. } => {
                self.variables[target] = self.load(place);
                self.copy_parts(target, place);
            }
            StatementKind::Store { place, value } => self.store(place, value),
            StatementKind::Call {
                target,
                callee,
                arguments,
            } => {
                let mask = self.call(self.reach.member(callee), arguments, statement.span);
                if let Some(target) = target {
                    self.variables[target] = mask;
                }
            }
            StatementKind::Builtin {
                target,
                builtin,
                arguments,
            } => {
                let behaviour = self.reach.module.builtins[builtin].behaviour;
                let mask = self.builtin(behaviour, arguments);
                if behaviour.is_collective() {
                    self.summary.has_collective = true;
                    self.event(EventKind::Collective(builtin, arguments), statement.span);
                }
                if let Some(target) = target {
                    self.variables[target] = mask;
                }
            }
            StatementKind::Assembly(operands) => {
                for &operand in &self.function.operands[operands] {
                    if let ExprKind::Read(variable) = self.function.exprs[operand].kind {
                        self.set(variable, UNKNOWN);
                    }
                }
            }
            StatementKind::If {
                condition,
                then,
                otherwise,
            } => self.branch(condition, then, otherwise),
            StatementKind::Loop { label, body, step } => self.repeat(label, body, step),
            StatementKind::Switch {
                label,
                subject,
                cases,
            } => {
                let (control, before, start) = (self.test(subject), self.control, self.trail.len());
                self.open(Some(label), Control::NONE);
                for case in &self.function.cases[cases] {
                    let case_start = self.trail.len();
                    self.under(control, case.body);
                    self.join(case_start, control.mask);
                    self.rejoin(before);
                }
                self.close(before, start);
            }
            StatementKind::Labelled { label, body } => {
                let (before, start) = (self.control, self.trail.len());
                self.open(Some(label), Control::NONE);
                self.block(body);
                self.close(before, start);
            }
            StatementKind::Break(label) => _ = self.jump(Some(label), false),
            StatementKind::Continue(label) => _ = self.jump(Some(label), true),
            StatementKind::Return(value) => {
                let value = value.map_or(0, |value| self.handed_over(value));
                self.summary.result |= value | self.jump(None, false).mask;
            }
            StatementKind::Entry(_) => {}
        }
    }

    fn branch(&mut self, condition: Handle<Expr>, then: Block, otherwise: Block) {
        let control = self.test(condition);
        let start = self.trail.len();
        self.under(control, then);
        if self.trail.len() > start && self.tests_for_group_of_one(condition) {
            for position in start..self.trail.len() {
                let mask = &mut self.variables[self.trail[position].variable];
                *mask = unsure(*mask);
            }
        }
        self.join(start, control.mask);
        if !otherwise.is_empty() {
            self.under(control, otherwise);
            self.join(start, control.mask);
        }
        self.rejoin(self.control);
    }

    fn repeat(&mut self, label: Handle<Label>, body: Block, step: Block) {
        let before = self.control;
        let start = self.trail.len();
        let first_event = self.summary.events.len();
        let mut carried = std::mem::take(&mut self.carried[label]);
        for &(variable, mask) in &carried.variables {
            self.set(variable, self.variables[variable] | mask);
        }

        let round_start = self.trail.len();
        let left_before = carried.left.unwrap_or(Control::NONE);
        self.open(Some(label), left_before);
        self.block(body);
        let continued = std::mem::replace(&mut self.innermost().continued, Control::NONE);
        self.join(round_start, continued.mask);
        self.rejoin(before);
        self.block(step);
        self.join(round_start, 0);
        self.carry(&mut carried, round_start);

        let left = self.close(before, start);
        let misses_exit = |event: &Event| left.mask & !event.control.mask != 0;
        if left.mask != left_before.mask
            && self.summary.events[first_event..].iter().any(misses_exit)
        {
            self.is_settled = false;
        }
        carried.left = Some(left);
        self.carried[label] = carried;
    }

    /// Notes the variables that end a round depending on more than they began it with.
    fn carry(&mut self, carried: &mut Carried, round_start: usize) {
        let changes = &mut self.trail[round_start..];
        changes.sort_by_key(|change| change.variable);
        let mut all = 0;
        if self.walks >= PRECISE_WALKS {
            for change in changes.iter() {
                all |= self.variables[change.variable];
            }
        }
        let function = self.function;
        for group in changes.chunk_by(|a, b| a.variable == b.variable) {
            let Change { variable, old } = group[0];
            let mask = self.variables[variable] | all;
            let is_fresh_each_round =
                !function.has_goto && function.variables[variable].is_unchanged();
            if mask & !old != 0 && !is_fresh_each_round {
                carried.variables.push((variable, mask));
                self.is_settled = false;
            }
        }
    }
}

//! Statements.

use super::{Lowerer, idle};
use crate::base::handle::Handle;
use crate::front::tree::{self, ExprId, StmtId, StmtKind};
use crate::ir::{Block, Case, Expr, ExprKind, Label, Selector, Span, StatementKind};

/// A statement that `break` can leave.
pub struct Target {
    label: Handle<Label>,
    is_loop: bool,
    /// What is being lowered.
    part: LoopPart,
    /// The loop around its step that a `continue` there restarts.
    step_label: Option<Handle<Label>>,
}

#[derive(Clone, Copy, PartialEq)]
enum LoopPart {
    Condition,
    Body,
    Step,
    /// That of `do ... while`, whose jumps belong to the statement around the loop.
    LateCondition,
}

impl Target {
    fn new(label: Handle<Label>, is_loop: bool) -> Self {
        Self {
            label,
            is_loop,
            part: LoopPart::Body,
            step_label: None,
        }
    }
}

impl Lowerer<'_> {
    /// The block of what `fill` lowers.
    pub(super) fn nested(&mut self, fill: impl FnOnce(&mut Self)) -> Block {
        let mark = self.builder.open();
        let outer = self.gotos.enter(mark);
        fill(self);
        self.gotos.scope = outer;
        self.builder.close(mark)
    }

    pub(super) fn block(&mut self, id: StmtId) -> Block {
        self.nested(|this| this.statement(id))
    }

    fn enter_statement(&mut self, id: StmtId) {
        self.builder.span = Span::at(self.tree.stmt(id).token);
    }

    pub(super) fn statement(&mut self, id: StmtId) {
        let tree = self.tree;
        match tree.stmt(id).kind {
            StmtKind::Empty => {}
            StmtKind::Expr(value) => self.discard(value),
            StmtKind::Declare(variables) => {
                for &variable in tree.list(variables) {
                    self.declare(variable);
                }
            }
            StmtKind::Block(items) => self.items(tree.list(items)),
            StmtKind::If(condition, then, otherwise) => {
                let condition = self.value(condition);
                let then = self.block(then);
                let otherwise = otherwise.map_or(Block::EMPTY, |otherwise| self.block(otherwise));
                self.enter_statement(id);
                self.builder.branch(condition, then, otherwise);
            }
            StmtKind::Loop(parts) => self.repeat(id, parts),
            StmtKind::Switch(subject, body) => self.switch(id, subject, body),
            StmtKind::Case(_, inner) => {
                self.enter_statement(id);
                self.buried_case(id);
                self.statement(inner);
            }
            StmtKind::Label(name, inner) => {
                self.enter_statement(id);
                self.place_label(name);
                self.statement(inner);
            }
            StmtKind::Goto(name) => {
                self.enter_statement(id);
                self.goto(name);
            }
            StmtKind::Break => {
                self.enter_statement(id);
                if let Some(target) = self.jump_target(false) {
                    let label = self.targets[target].label;
                    self.builder.push(StatementKind::Break(label));
                }
            }
            StmtKind::Continue => {
                self.enter_statement(id);
                self.next_round();
            }
            StmtKind::Return(value) => self.leave(id, value),
            StmtKind::Asm(operands) => self.assembly(id, tree.list(operands)),
        }
    }

    /// The position of the statement that a `break` or a `continue` belongs to, as clang has it.
    fn jump_target(&mut self, needs_loop: bool) -> Option<usize> {
        for position in (0..self.targets.len()).rev() {
            let Target { is_loop, part, .. } = self.targets[position];
            if part != LoopPart::Body {
                self.doubt(self.builder.span.token, "it jumps out of a loop's header");
            }
            if part != LoopPart::LateCondition && (is_loop || !needs_loop) {
                return Some(position);
            }
        }
        None
    }

    fn next_round(&mut self) {
        let Some(position) = self.jump_target(true) else {
            return;
        };
        let target = &mut self.targets[position];
        let label = if target.part == LoopPart::Step {
            *target
                .step_label
                .get_or_insert_with(|| self.builder.label())
        } else {
            target.label
        };
        self.builder.push(StatementKind::Continue(label));
    }

    fn items(&mut self, items: &[StmtId]) {
        let outer = self.gotos.enter(self.builder.open());
        for &item in items {
            self.statement(item);
        }
        self.gotos.scope = outer;
    }

    fn leave(&mut self, id: StmtId, value: Option<ExprId>) {
        let value = match value {
            Some(value) if self.builder.function.result.is_void() => {
                self.discard(value);
                None
            }
            Some(value) => Some(self.value(value)),
            None => None,
        };
        self.enter_statement(id);
        self.builder.push(StatementKind::Return(value));
    }

    fn assembly(&mut self, id: StmtId, operands: &[ExprId]) {
        let mut values = Vec::new();
        for &operand in operands {
            let ty = self.tree.ty(operand);
            if ty.as_number().is_some() || self.tree.types.is_pointer(ty) {
                values.push(self.value(operand));
            }
        }
        self.enter_statement(id);
        let operands = self.builder.operands(&values);
        self.builder.push(StatementKind::Assembly(operands));
    }

    pub(super) fn statement_expression(&mut self, id: ExprId, block: StmtId) -> Handle<Expr> {
        let tree = self.tree;
        if let StmtKind::Block(items) = tree.stmt(block).kind
            && let [first @ .., last] = tree.list(items)
            && let StmtKind::Expr(value) = tree.stmt(*last).kind
        {
            let outer_variables = self.builder.function.variables.len();
            self.items(first);
            let value = self.value(value);
            let own_variables = &self.builder.function.variables.items()[outer_variables..];
            if tree.types.holds_pointer(tree.ty(id))
                && own_variables.iter().any(|variable| variable.is_addressed)
            {
                let token = tree.expr(id).token;
                self.doubt(token, "a pointer may outlive a variable of this block");
            }
            return self.builder.keep_any(value, &tree.types);
        }
        self.statement(block);
        self.builder.expr(ExprKind::Zero, tree.ty(id))
    }

    fn repeat(&mut self, id: StmtId, parts: tree::Loop) {
        if let Some(init) = parts.init {
            self.statement(init);
        }
        self.enter_statement(id);
        let label = self.builder.label();
        self.builder.function.labels[label].unroll_hint = parts.unroll_hint;
        let position = self.targets.len();
        self.targets.push(Target::new(label, true));
        let body = self.nested(|this| {
            if parts.tests_first {
                this.targets[position].part = LoopPart::Condition;
                this.exit_test(parts.condition, label);
            }
            this.targets[position].part = LoopPart::Body;
            this.items(&[parts.body]);
        });
        let mut step = self.nested(|this| {
            if let Some(step) = parts.step {
                this.targets[position].part = LoopPart::Step;
                this.discard(step);
            }
            if !parts.tests_first {
                this.targets[position].part = LoopPart::LateCondition;
                this.exit_test(parts.condition, label);
            }
        });
        if let Some(label) = self.targets[position].step_label {
            step = self.restartable(label, step);
        }
        self.targets.pop();
        self.enter_statement(id);
        if idle::is_idle(&self.builder.function, body, step) {
            self.builder.function.labels[label].is_idle = true;
            self.doubt(self.builder.span.token, idle::DOUBT);
        }
        self.builder.push(StatementKind::Loop { label, body, step });
    }

    /// Runs the block once, and again at each `Continue` of the label.
    pub(super) fn restartable(&mut self, label: Handle<Label>, block: Block) -> Block {
        let body = self.builder.block(|builder| {
            builder.splice(block);
            builder.push(StatementKind::Break(label));
        });
        let step = Block::EMPTY;
        self.builder
            .block(|builder| builder.push(StatementKind::Loop { label, body, step }))
    }

    fn exit_test(&mut self, condition: Option<ExprId>, label: Handle<Label>) {
        let Some(condition) = condition else { return };
        let holds = self.value(condition);
        if self
            .builder
            .function
            .integer(holds)
            .is_none_or(|value| value == 0)
        {
            self.enter(condition);
            self.builder
                .unless(holds, |builder| builder.push(StatementKind::Break(label)));
        }
    }

    pub(super) fn selector(&self, values: Option<(ExprId, ExprId)>) -> Selector {
        let Some((least, greatest)) = values else {
            return Selector::Default;
        };
        let value = |id| self.tree.integer(id).unwrap_or(0);
        let number = |id| {
            self.tree
                .ty(id)
                .as_integer()
                .map(|scalar| scalar.value(value(id)))
        };
        if number(least) > number(greatest) {
            return Selector::Never;
        }
        Selector::Values {
            least: value(least),
            greatest: value(greatest),
        }
    }

    fn switch(&mut self, id: StmtId, subject: ExprId, body: StmtId) {
        let subject = self.value(subject);
        let only = [body];
        let items = match self.tree.stmt(body).kind {
            StmtKind::Block(items) => self.tree.list(items),
            _ => &only,
        };
        self.enter_statement(id);
        let label = self.builder.label();
        self.targets.push(Target::new(label, false));
        let kind = match self.buried_cases(items) {
            Some(cases) => {
                let body = self.nested(|this| {
                    this.jump_to_cases(subject, &cases, label);
                    this.items(items);
                });
                StatementKind::Labelled { label, body }
            }
            None => {
                let cases = self.cases(items);
                let cases = self.builder.function.cases.add_all(&cases);
                StatementKind::Switch {
                    label,
                    subject,
                    cases,
                }
            }
        };
        self.targets.pop();
        self.enter_statement(id);
        self.builder.push(kind);
    }

    fn cases(&mut self, items: &[StmtId]) -> Vec<Case> {
        let mut cases = Vec::new();
        let mut selector = Selector::Never;
        let mark = self.builder.open();
        let outer = self.gotos.enter(mark);
        for mut item in items.iter().copied() {
            while let StmtKind::Case(values, inner) = self.tree.stmt(item).kind {
                let body = self.builder.close(mark);
                if selector != Selector::Never || !body.is_empty() {
                    cases.push(Case { selector, body });
                }
                self.gotos.enter(mark);
                selector = self.selector(values);
                item = inner;
            }
            self.statement(item);
        }
        self.gotos.scope = outer;
        cases.push(Case {
            selector,
            body: self.builder.close(mark),
        });
        cases
    }
}

//! Statements, calls and loops.

use super::path::{Arrival, Candidate, Jump};
use super::{DEPTH, Value, Walk};
use crate::base::handle::{Handle, List};
use crate::base::operator::BinaryOp;
use crate::base::types::{Kind, Type};
use crate::facts::ranges::claim::Need;
use crate::facts::ranges::induction::Induction;
use crate::facts::ranges::interval::Width;
use crate::facts::ranges::term::Term;
use crate::facts::reach::{Member, Slot};
use crate::facts::site::Subject;
use crate::ir::{
    Block, Case, Expr, Function, Label, Operands, Selector, StatementKind, Variable, VariableKind,
};

/// A loop of fewer rounds than two to this power ends soon enough after a fault by itself.
const SHORT_LOOP_BITS: u8 = 24;

impl Walk<'_> {
    /// Walks a function's body, and returns its result. Missing arguments are unknown.
    pub(super) fn enter(&mut self, member: Handle<Member>, arguments: &[Value]) -> Value {
        let caller = self.member;
        self.member = member;
        self.function = self.reach.function(member);
        self.is_active[member] = true;
        let result = self.reach.result_slot(member);
        self.values.fill(self.first_slot()..=result, Value::Unknown);
        for (&parameter, &value) in self.function.parameters.iter().zip(arguments) {
            let slot = self.reach.slot(member, parameter);
            if self.function.variables[parameter].is_register || self.is_followed(slot) {
                self.values[slot] = value;
            }
        }

        let before = self.facts;
        self.expect(Jump::Return, result);
        self.block(self.function.body);
        self.arrive();
        // A compiler may drop a call that only loops, so that it has returned says nothing.
        self.facts = before;

        self.is_active[member] = false;
        self.member = caller;
        self.function = self.reach.function(caller);
        self.values[result]
    }

    fn call(&mut self, callee: Handle<Function>, arguments: Operands) -> Value {
        let mut values = Vec::with_capacity(arguments.len());
        for argument in arguments {
            values.push(self.expr(self.function.operands[argument]));
        }
        let callee = self.reach.member(callee);
        let size =
            self.reach.function(callee).exprs.len() + self.reach.function(callee).variables.len();
        if self.budget > size as i64 && self.depth < DEPTH {
            self.budget -= size as i64 + 1;
            return self.enter(callee, &values);
        }
        self.is_skipped[callee] = true;
        for slot in self.function_writes[callee].clone().unwrap_or_default() {
            self.set(slot, Value::Unknown);
        }
        Value::Unknown
    }

    fn block(&mut self, block: Block) {
        self.depth += 1;
        for statement in block {
            if self.facts.is_none() {
                break;
            }
            self.statement(self.function.statements[statement].kind);
        }
        self.depth -= 1;
    }

    /// Gives a register its value.
    #[inline(always)]
    fn assign(&mut self, target: Handle<Variable>, value: Value) {
        let slot = self.reach.slot(self.member, target);
        match self.function.variables[target].kind {
            // It is used only where this statement has run, so no path needs its old value back.
            VariableKind::Temporary => self.values[slot] = value,
            _ => self.set(slot, value),
        }
    }

    fn statement(&mut self, kind: StatementKind) {
        match kind {
            StatementKind::Declare(variable) => {
                self.set(self.reach.slot(self.member, variable), Value::Unknown)
            }
            StatementKind::Assign { target, value } => {
                let value = self.expr(value);
                self.assign(target, value);
            }
            StatementKind::Load { target, place, .. } => {
                let value = self.load(target, place);
                self.assign(target, value);
            }
            StatementKind::Store { place, value } => {
                let value = self.expr(value);
                self.store(place, value);
            }
            StatementKind::Call {
                target,
                callee,
                arguments,
            } => {
                let value = self.call(callee, arguments);
                if let Some(target) = target {
                    self.assign(target, value);
                }
            }
            StatementKind::Builtin {
                target,
                builtin,
                arguments,
            } => {
                self.builtin_statement(
                    target,
                    self.reach.module.builtins[builtin].behaviour,
                    arguments,
                );
                if let Some(target) = target {
                    self.assign(target, Value::Unknown);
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
            } => self.switch(label, subject, cases),
            StatementKind::Labelled { label, body } => {
                self.expect(Jump::Break(label), self.first_slot());
                self.block(body);
                self.arrive();
            }
            StatementKind::Break(label) => self.jump(Jump::Break(label)),
            StatementKind::Continue(label) => self.jump(Jump::Continue(label)),
            StatementKind::Return(value) => {
                if let Some(value) = value {
                    let value = self.expr(value);
                    self.set(self.reach.result_slot(self.member), value);
                }
                self.jump(Jump::Return);
            }
            StatementKind::Assembly(_) | StatementKind::Entry(_) => {}
        }
    }

    /// Needs the value to be the same for the whole group, if it is a fork.
    pub(super) fn need_agreement(&mut self, expr: Handle<Expr>, value: Value) {
        let forks = &self.inputs.forks.varying;
        if forks.is_empty() || !forks.contains(&(self.member, expr)) {
            return;
        }
        match value {
            Value::Integer(term) => self.need(Subject::Agreement, false, Need::Settled(term)),
            Value::Pointer { object, offset } => {
                self.need(Subject::Agreement, false, Need::Settled(object));
                self.need(Subject::Agreement, false, Need::Settled(offset));
            }
            _ => self.lose(Subject::Agreement, false),
        }
    }

    fn branch(&mut self, condition: Handle<Expr>, then: Block, otherwise: Block) {
        let test = self.test(condition);
        self.need_agreement(condition, Value::Integer(test));
        if let Some(constant) = self.terms.value(test) {
            return self.block(if constant != 0 { then } else { otherwise });
        }
        let before = self.facts;
        let start = self.trail.len();
        let mut arrivals = Vec::new();
        for (holds, block) in [(true, then), (false, otherwise)] {
            self.facts = before.map(|facts| self.terms.assume(facts, test, holds));
            self.block(block);
            if let Some(arrival) = self.arrival(start, self.first_slot()) {
                arrivals.push(arrival);
            }
            self.undo(start);
        }
        self.meet_paths(&arrivals);
    }

    fn switch(&mut self, label: Handle<Label>, subject: Handle<Expr>, cases: List<Case>) {
        let function = self.function;
        let value = self.integer(subject);
        self.need_agreement(subject, Value::Integer(value));
        let (Some(before), Some(scalar)) = (self.facts.take(), function.ty(subject).as_integer())
        else {
            return;
        };
        let known = self.terms.value(value);
        let selects = |case: &Case| match (case.selector, known) {
            (Selector::Values { least, greatest }, Some(known)) => {
                (scalar.value(least)..=scalar.value(greatest)).contains(&known)
            }
            _ => false,
        };
        let is_chosen = function.cases[cases].iter().any(selects);
        let start = self.trail.len();
        self.expect(Jump::Break(label), self.first_slot());
        let mut has_default = false;
        for case in &function.cases[cases] {
            let facts = match case.selector {
                Selector::Values { least, greatest } if known.is_none() => {
                    let least = self.terms.constant(scalar.value(least));
                    let greatest = self.terms.constant(scalar.value(greatest));
                    let facts = self.terms.compare(before, value, BinaryOp::Ge, least);
                    Some(self.terms.compare(facts, value, BinaryOp::Le, greatest))
                }
                Selector::Default => {
                    has_default = true;
                    Some(before).filter(|_| !is_chosen)
                }
                _ => Some(before).filter(|_| selects(case)),
            };
            self.also_from(start, facts);
            self.block(case.body);
        }
        self.also_from(start, Some(before).filter(|_| !has_default && !is_chosen));
        self.arrive();
    }

    /// Joins the current path with one that has these facts, and no changes since `start`.
    fn also_from(&mut self, start: usize, facts: Option<crate::facts::ranges::term::Facts>) {
        let Some(facts) = facts else { return };
        let mut arrivals = vec![Arrival {
            facts,
            changes: Vec::new(),
        }];
        arrivals.extend(self.arrival(start, self.first_slot()));
        self.undo(start);
        self.meet_paths(&arrivals);
    }

    fn repeat(&mut self, label: Handle<Label>, body: Block, step: Block) {
        let Some(before) = self.facts else { return };
        let mut induction = Induction::new(&self.terms, before);
        let mut heads: Vec<(Handle<Slot>, Value)> = Vec::new();
        for slot in self.writes_of_loop(label, body, step) {
            if !matches!(self.values[slot], Value::Unknown) {
                let head = self.carry(
                    &mut induction,
                    self.values[slot],
                    self.reach.variable(slot).ty,
                );
                self.set(slot, head);
                heads.push((slot, head));
            }
        }

        self.expect(Jump::Break(label), self.first_slot());
        self.expect(Jump::Continue(label), self.first_slot());
        self.block(body);
        self.arrive();
        self.block(step);
        match self.facts.replace(before) {
            Some(round) => {
                for (slot, head) in heads {
                    self.go_round(head, self.values[slot]);
                }
                match induction.close(&mut self.terms, round) {
                    Some(rounds) => self.need_fit(
                        Subject::Loop(label),
                        rounds,
                        Width::unsigned(SHORT_LOOP_BITS),
                    ),
                    None => self.lose(Subject::Loop(label), false),
                }
            }
            None => self.meet(Subject::Loop(label), false),
        }
        self.facts = None;
        self.arrive();
    }

    /// The value of a variable at the head of a loop that may change it.
    fn carry(&mut self, induction: &mut Induction, start: Value, ty: Type) -> Value {
        match (start, ty.as_integer()) {
            (Value::Integer(start), Some(scalar)) => {
                Value::Integer(induction.carry(&mut self.terms, start, Width::of(scalar)))
            }
            (Value::Pointer { object, offset }, _) => Value::Pointer {
                object: induction.carry(&mut self.terms, object, Width::EXACT),
                offset: induction.carry(&mut self.terms, offset, Width::EXACT),
            },
            (Value::Parts(_) | Value::Argument { .. }, _)
                if !matches!(self.reach.types.kind(ty), Kind::Image(..)) =>
            {
                let Some(mut parts) = self.split(start, ty) else {
                    return Value::Unknown;
                };
                for (position, part) in parts.iter_mut().enumerate() {
                    *part = self.carry(induction, *part, self.part_of(ty, position).ty);
                }
                Value::Parts(self.parts.add_all(&parts))
            }
            _ => Value::Unknown,
        }
    }

    /// Notes what a round makes of a head.
    fn go_round(&mut self, head: Value, next: Value) {
        match (head, next) {
            (Value::Integer(head), Value::Integer(next)) => self.set_next(head, Some(next)),
            (Value::Integer(head), _) => self.set_next(head, None),
            (
                Value::Pointer { object, offset },
                Value::Pointer {
                    object: next_object,
                    offset: next_offset,
                },
            ) => {
                self.set_next(object, Some(next_object));
                self.set_next(offset, Some(next_offset));
            }
            (Value::Pointer { object, offset }, _) => {
                self.set_next(object, None);
                self.set_next(offset, None);
            }
            (Value::Parts(heads), _) => {
                for position in 0..heads.len() {
                    let next = match next {
                        Value::Parts(parts) => self.parts[parts].get(position).copied(),
                        _ => None,
                    };
                    self.go_round(
                        self.parts[heads.at(position)],
                        next.unwrap_or(Value::Unknown),
                    );
                }
            }
            (Value::Unknown | Value::Argument { .. }, _) => {}
        }
    }

    fn set_next(&mut self, head: Handle<Term>, next: Option<Handle<Term>>) {
        let carried = self.terms.carried_of(head);
        let width = self.terms.carried[carried].width;
        self.terms.carried[carried].next = next.unwrap_or_else(|| self.terms.any(width));
    }

    /// `yes` where the test holds, and else `no`, each evaluated with what that says.
    pub(super) fn choose(
        &mut self,
        test: Handle<Term>,
        yes: Handle<Expr>,
        no: Handle<Expr>,
    ) -> Value {
        if let Some(constant) = self.terms.value(test) {
            return self.expr(if constant != 0 { yes } else { no });
        }
        let before = self.facts;
        let candidates = [(true, yes), (false, no)].map(|(holds, expr)| {
            self.facts = before.map(|facts| self.terms.assume(facts, test, holds));
            let value = self.expr(expr);
            let value = self.with_terms(value, self.function.ty(expr));
            Candidate {
                value,
                facts: self.facts,
            }
        });
        self.facts = before;
        self.one_of(&candidates)
    }
}

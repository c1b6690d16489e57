//! Takes the guards on `p[j]` out of an innermost loop that counts `j` up.
//!
//! The loop is written twice. The first copy runs without those guards, for as long as `j` is below
//! the room in every such `p`; that also ends it after a fault. The second has them all, and is left
//! with nothing to do in a correct launch.

use super::{Guards, ULONG};
use crate::base::handle::Handle;
use crate::base::operator::BinaryOp;
use crate::base::types::{Scalar, VOLATILE};
use crate::facts::site::Subject;
use crate::front::builtins::Group;
use crate::ir::{
    Block, Expr, ExprKind, Label, Place, PlaceKind, Rewrite, Statement, StatementKind, Variable,
};
use crate::rewrite::mutation::keeps;

/// Larger loops are not written twice.
const MOST_STATEMENTS: usize = 400;

/// A `Break` of the first copy must pass the second too.
#[derive(Clone, Copy)]
pub struct Exit {
    pub of: Handle<Label>,
    pub to: Handle<Label>,
}

struct Counter {
    variable: Handle<Variable>,
    scalar: Scalar,
    step: i64,
}

/// An access `pointer[counter]`.
struct Swept {
    root: Handle<Place>,
    pointer: Handle<Expr>,
}

impl Guards<'_, '_> {
    /// Writes both copies, if the loop has that shape.
    pub(super) fn sweep(&mut self, label: Handle<Label>, body: Block, step: Block) -> bool {
        let statements = self.builder.function.statements[body].to_vec();
        let Some(counter) = self.counter(step) else {
            return false;
        };
        let Some(test) = statements
            .iter()
            .position(|statement| !self.is_harmless(statement))
        else {
            return false;
        };
        let Some(condition) = self.exit_test(statements[test].kind, label) else {
            return false;
        };
        let accesses = self.swept_accesses(body, &statements[..test], &counter);
        if accesses.is_empty() {
            return false;
        }

        let exit = Exit {
            of: label,
            to: self.builder.label(),
        };
        let both = self.builder.open();
        let limit = self.limit(&counter, &accesses);
        let first = self.builder.open();
        self.each(&statements[..test]);
        let position = self.builder.read(counter.variable);
        let has_room = self.builder.binary(BinaryOp::Lt, position, limit);
        let goes_on = self.builder.binary(BinaryOp::BitAnd, has_room, condition);
        self.builder
            .unless(goes_on, |builder| builder.push(StatementKind::Break(label)));
        self.swept = accesses.iter().map(|access| access.root).collect();
        self.sweep_exit = Some(exit);
        self.each(&statements[test + 1..]);
        self.swept.clear();
        self.sweep_exit = None;
        let first = self.builder.close(first);
        self.builder.push(StatementKind::Loop {
            label,
            body: first,
            step,
        });

        self.repeat(label, body, step);
        let both = self.builder.close(both);
        self.builder.push(StatementKind::Labelled {
            label: exit.to,
            body: both,
        });
        true
    }

    fn each(&mut self, statements: &[Statement]) {
        let outer = self.builder.span;
        for statement in statements {
            self.builder.span = statement.span;
            self.statement(statement.kind);
        }
        self.builder.span = outer;
    }

    /// The variable of a step that only adds a positive constant.
    fn counter(&self, step: Block) -> Option<Counter> {
        let [
            Statement {
                kind: StatementKind::Assign { target, value },
                ..
            },
        ] = self.builder.function.statements[step]
        else {
            return None;
        };
        let ExprKind::Binary(BinaryOp::Add, left, right) = self.original.exprs[value].kind else {
            return None;
        };
        let right = match self.original.exprs[right].kind {
            ExprKind::Convert { operand, .. } => operand,
            _ => right,
        };
        let scalar = self.original.variables[target]
            .ty
            .as_integer()
            .filter(|&scalar| scalar >= Scalar::Int)?;
        let step = self
            .original
            .integer(right)
            .filter(|step| (1..1 << 16).contains(step))?;
        self.is_read_of(left, target).then_some(Counter {
            variable: target,
            scalar,
            step,
        })
    }

    fn is_read_of(&self, expr: Handle<Expr>, variable: Handle<Variable>) -> bool {
        matches!(self.original.exprs[expr].kind, ExprKind::Read(read) if read == variable)
    }

    /// The condition is tested once more than in the source, so what leads up to it must do nothing else.
    fn is_harmless(&self, statement: &Statement) -> bool {
        matches!(statement.kind, StatementKind::Load { place, .. } if self.original.places[place].ty.flags & VOLATILE == 0)
    }

    /// The comparison, if the statement leaves the loop unless one holds.
    fn exit_test(&self, kind: StatementKind, label: Handle<Label>) -> Option<Handle<Expr>> {
        let StatementKind::If {
            condition,
            then,
            otherwise,
        } = kind
        else {
            return None;
        };
        let leaves = matches!(self.builder.function.statements[otherwise], [Statement { kind: StatementKind::Break(left), .. }] if left == label);
        // The test may be the exit that an earlier pass gave a loop that never ends.
        let test = self.builder.function.exprs[condition].kind;
        let is_truth = matches!(test, ExprKind::Binary(op, ..) if op.gives_truth());
        (then.is_empty() && leaves && is_truth).then_some(condition)
    }

    fn swept_accesses(
        &self,
        body: Block,
        before_test: &[Statement],
        counter: &Counter,
    ) -> Vec<Swept> {
        let function = &self.builder.function;
        let mut written = Vec::new();
        let mut places = Vec::new();
        let mut size = 0;
        let mut is_plain = true;
        function.walk(body, &mut |statement| {
            size += 1;
            written.extend(function.written_variable(statement.kind));
            match statement.kind {
                StatementKind::Load { place, .. } | StatementKind::Store { place, .. } => {
                    places.push(function.root(place))
                }
                StatementKind::Loop { .. } => is_plain = false,
                // The two copies' barriers and sub-group operations would be different ones.
                StatementKind::Builtin { builtin, .. } => {
                    let behaviour = self.draft.module.builtins[builtin].behaviour;
                    is_plain &= !behaviour.is_collective() && behaviour.group != Group::Sub
                }
                StatementKind::Call { .. } if self.draft.has_sub_groups => is_plain = false,
                StatementKind::Call { callee, .. } => {
                    is_plain &= !self
                        .draft
                        .assessment
                        .forks
                        .collective
                        .contains(&Handle::at(callee.index()))
                }
                _ => {}
            }
        });
        if !is_plain || size > MOST_STATEMENTS || written.contains(&counter.variable) {
            return Vec::new();
        }
        let swept = |&root: &Handle<Place>| self.swept_access(root, counter, &written);
        places
            .iter()
            .skip(before_test.len())
            .filter_map(swept)
            .collect()
    }

    fn swept_access(
        &self,
        root: Handle<Place>,
        counter: &Counter,
        written: &[Handle<Variable>],
    ) -> Option<Swept> {
        let function = self.original;
        let assessment = self.draft.assessment;
        let PlaceKind::Deref(element) = function.places[root].kind else {
            return None;
        };
        let ExprKind::Offset {
            pointer,
            index,
            is_backward: false,
        } = function.exprs[element].kind
        else {
            return None;
        };
        let ExprKind::Read(variable) = function.exprs[pointer].kind else {
            return None;
        };
        let targets = assessment.origins.of(self.member, element);
        let may_write_constant = self.writes(root)
            && targets
                .objects
                .iter()
                .any(|&object| assessment.origins.is_read_only(&assessment.reach, object));
        let is_steady = variable != counter.variable && !written.contains(&variable);
        let is_plain = !targets.may_be_misaligned
            && !may_write_constant
            && self.draft.types.stride(function.places[root].ty) > 0;
        (self.is_read_of(index, counter.variable)
            && is_steady
            && is_plain
            && self.is_open(Subject::Place(root)))
        .then_some(Swept { root, pointer })
    }

    /// The counter's value at which the first copy ends. Below it, the step cannot overflow.
    fn limit(&mut self, counter: &Counter, accesses: &[Swept]) -> Handle<Expr> {
        let mut limit = self
            .builder
            .ulong((counter.scalar.range().1 - i128::from(counter.step)) as u64);
        for access in accesses.iter().filter(|_| keeps("sweep")) {
            let room = self.room(
                access.pointer,
                self.draft
                    .types
                    .stride(self.original.places[access.root].ty),
            );
            let least = self
                .draft
                .call(&mut self.builder, "min", &[limit, room], ULONG);
            limit = self.builder.keep(least);
        }
        let start = self.builder.read(counter.variable);
        let limit = self.builder.convert(limit, self.builder.function.ty(start));
        let is_negative = self.builder.with_constant(BinaryOp::Lt, start, 0);
        let limit = self.builder.select(is_negative, start, limit);
        self.builder.keep(limit)
    }
}

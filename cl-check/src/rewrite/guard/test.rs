//! One test of a guard, and what a work-item does when it fails.

use super::{Guards, ULONG};
use crate::base::handle::Handle;
use crate::base::operator::BinaryOp;
use crate::base::types::{Scalar, Type};
use crate::ir::{Block, Bound, Expr, ExprKind, StatementKind};
use crate::rewrite::draft::Style;
use crate::rewrite::fault::{Check, FaultLog, Guard};

/// One test of a guard.
pub struct Test {
    pub passes: Handle<Expr>,
    pub check: Check,
    pub writes: bool,
    /// A `ulong` for the message.
    pub at: Handle<Expr>,
    /// The pointer whose object the message names.
    pub pointer: Option<Handle<Expr>>,
    /// A GPU may overlap the access with others like it, which a branch out would prevent.
    pub is_in_a_stream: bool,
}

impl Guards<'_, '_> {
    fn goes_on_after(&self, test: &Test) -> bool {
        self.draft.style != Style::Leave && (test.is_in_a_stream || !self.draft.is_independent)
    }

    /// Notes a fault unless the test passes. Returns whether it did, where the work-item goes on either way.
    pub(super) fn require(&mut self, test: Test) -> Option<Handle<Expr>> {
        let goes_on = self.goes_on_after(&test);
        let passes = if goes_on {
            self.builder.keep(test.passes)
        } else {
            test.passes
        };
        let failure = self.failure(test);
        self.builder.branch(passes, Block::EMPTY, failure);
        goes_on.then_some(passes)
    }

    /// In a sweep's first copy, NVIDIA's compiler does best with one branch for an access and its failure.
    pub(super) fn prefers_one_branch(&self) -> bool {
        self.draft.style == Style::Exit && !self.swept.is_empty()
    }

    /// Pushes a statement and its test.
    pub(super) fn push_tested(&mut self, test: Option<Test>, kind: StatementKind) {
        match test {
            Some(test) if self.prefers_one_branch() && self.goes_on_after(&test) => {
                let passes = test.passes;
                let failure = self.failure(test);
                self.push_or(passes, kind, failure);
            }
            _ => {
                let passes = test.and_then(|test| self.require(test));
                self.push_if(passes, kind);
            }
        }
    }

    /// What runs if the test fails.
    fn failure(&mut self, test: Test) -> Block {
        let goes_on = self.goes_on_after(&test);
        let place = self
            .draft
            .assessment
            .place_of_fault(self.builder.span.token);
        let code = self.draft.faults.add_guard(Guard {
            place,
            check: test.check,
            writes: test.writes,
        });
        let mut code = self.builder.integer(code, Scalar::Uint);
        let mut size = self.builder.ulong(0);
        if let Some(pointer) = test.pointer {
            let object = self.builder.bound(Bound::Object, pointer);
            code = self.builder.binary(BinaryOp::BitOr, code, object);
            size = self.builder.bound(Bound::Size, pointer);
        }

        let mark = self.builder.open();
        self.note_fault(code, test.at, size);
        if self.draft.has_sub_groups {
            // It gets out of a loop only with the rest of its sub-group, which may be waiting for it.
            self.state.stop_the_launch(&mut self.builder);
        }
        if goes_on {
            self.conduct.may_fault = true;
        } else if self.draft.style == Style::Exit {
            self.exit();
        } else {
            self.conduct.may_fault = true;
            self.leave();
        }
        self.builder.close(mark)
    }

    fn note_fault(&mut self, code: Handle<Expr>, at: Handle<Expr>, size: Handle<Expr>) {
        let builder = &mut self.builder;
        let mut notes = vec![(self.state.at, at), (self.state.code, code)];
        if self.draft.style == Style::Exit {
            notes.push((self.state.size, size));
        }
        // The first fault is the cause of the later ones.
        let mut has_earlier = None;
        if self.draft.style != Style::Leave {
            let earlier = builder.shared(self.state.code, Type::UINT);
            has_earlier = Some(builder.keep(earlier));
        }
        for (global, mut value) in notes {
            if let Some(has_earlier) = has_earlier {
                let earlier = builder.shared(global, builder.function.ty(value));
                value = builder.select(has_earlier, earlier, value);
            }
            builder.set_shared(global, value);
        }
    }

    fn exit(&mut self) {
        let state = self.state;
        let builder = &mut self.builder;
        let arguments = [
            builder.shared(state.board, state.board_type),
            builder.shared(state.records, state.records_type),
            builder.shared(state.launch, ULONG),
            builder.shared(state.code, Type::UINT),
            builder.shared(state.at, ULONG),
            builder.shared(state.size, ULONG),
        ];
        self.draft
            .run(builder, FaultLog::EXIT, &arguments, Type::VOID);
    }

    /// Both truth values, without a branch. `None` stands for true.
    pub(super) fn both(
        &mut self,
        a: Option<Handle<Expr>>,
        b: Option<Handle<Expr>>,
    ) -> Option<Handle<Expr>> {
        match (a, b) {
            (Some(a), Some(b)) => Some(self.builder.binary(BinaryOp::BitAnd, a, b)),
            _ => a.or(b),
        }
    }

    /// The value where it passed, and else zero.
    pub(super) fn or_zero(
        &mut self,
        passes: Option<Handle<Expr>>,
        value: Handle<Expr>,
    ) -> Handle<Expr> {
        let Some(passes) = passes else { return value };
        let zero = self
            .builder
            .expr(ExprKind::Zero, self.builder.function.ty(value));
        self.builder.select(passes, value, zero)
    }

    /// Pushes the statement so that it runs only where the tests passed. Elsewhere its result is zero.
    pub(super) fn push_if(&mut self, passes: Option<Handle<Expr>>, kind: StatementKind) {
        match passes {
            Some(passes) => self.push_or(passes, kind, Block::EMPTY),
            None => self.builder.push(kind),
        }
    }

    fn push_or(&mut self, passes: Handle<Expr>, kind: StatementKind, failure: Block) {
        let then = self.builder.block(|builder| builder.push(kind));
        let otherwise = self.builder.block(|builder| {
            if let StatementKind::Load { target, .. }
            | StatementKind::Builtin {
                target: Some(target),
                ..
            } = kind
            {
                let zero = builder.expr(
                    ExprKind::Zero,
                    builder.function.variables[target].ty.value(),
                );
                builder.assign(target, zero);
            }
            builder.splice(failure);
        });
        self.builder.branch(passes, then, otherwise);
    }
}

//! Puts a test before each access that is open, and makes a work-item that has faulted end.

mod builtin;
mod place;
mod sweep;

use super::draft::{Draft, FaultState, Style};
use super::fault::{Check, Faults, Guard};
use super::mutation::keeps;
use crate::base::handle::{Handle, Table};
use crate::base::operator::BinaryOp;
use crate::base::types::{Scalar, Space, Type, VOLATILE};
use crate::facts::origins::Object;
use crate::facts::reach::Member;
use crate::facts::site::Subject;
use crate::front::builtins::Memory;
use crate::ir::{Block, Builder, Expr, ExprKind, Function, Label, Place, Rewrite, StatementKind};

const ULONG: Type = Type::scalar(Scalar::Ulong);

/// What a call of a function can do, its callees included.
#[derive(Clone, Copy, Default)]
struct Conduct {
    /// It can return with a fault that the work-item did not have before.
    may_fault: bool,
    /// It can return early because of a fault, so its caller must not go on.
    may_leave: bool,
    /// It reads what other work-items write while it runs.
    may_wait: bool,
}

pub fn run(draft: &mut Draft) {
    let Some(state) = draft.state else { return };
    let reach = &draft.assessment.reach;
    let mut conducts = Table::new(reach.members.len(), Conduct::default());
    let mut realigned = Vec::new();
    for member in reach.all() {
        let mut pass = Guards {
            builder: Builder::new(draft.take(member)),
            original: reach.function(member),
            draft,
            member,
            state,
            conducts: &conducts,
            conduct: Conduct::default(),
            realigned: &mut realigned,
            swept: Vec::new(),
            sweep_exit: None,
        };
        pass.body();
        let Guards {
            builder, conduct, ..
        } = pass;
        conducts[Handle::at(member.index())] = conduct;
        draft.put(member, builder.function);
    }

    for (object, align) in realigned {
        let aligned = match object {
            Object::Argument(_) => continue,
            Object::Global(global) => &mut draft.module.globals[global].aligned,
            Object::Variable(slot) => {
                let (member, variable) = reach.owner(slot);
                &mut draft.module.functions[Handle::at(member.index())].variables[variable].aligned
            }
        };
        *aligned = align.max(*aligned);
    }
}

struct Guards<'a, 'b> {
    draft: &'b mut Draft<'a>,
    member: Handle<Member>,
    /// The function as the facts saw it.
    original: &'a Function,
    builder: Builder,
    state: FaultState,
    conducts: &'b Table<Function, Conduct>,
    /// Of the code so far; inside a loop, of that loop.
    conduct: Conduct,
    /// Code that casts an array to wider elements counts on an alignment that it mostly gets by luck.
    realigned: &'b mut Vec<(Object, u64)>,
    /// The accesses that the loop being written keeps in bounds by its own condition.
    swept: Vec<Handle<Place>>,
    sweep_exit: Option<sweep::Exit>,
}

/// One test of a guard.
struct Test {
    passes: Handle<Expr>,
    check: Check,
    writes: bool,
    /// A `ulong` for the message.
    at: Handle<Expr>,
    object: Option<Handle<Expr>>,
    /// A GPU may overlap the access with others like it, which a branch out would prevent.
    is_in_a_stream: bool,
}

impl Rewrite for Guards<'_, '_> {
    fn builder(&mut self) -> &mut Builder {
        &mut self.builder
    }

    fn statement(&mut self, kind: StatementKind) {
        match kind {
            StatementKind::Load {
                target,
                place,
                is_volatile,
            } => {
                let ty = self.builder.function.places[place].ty;
                self.conduct.may_wait |= ty.flags & VOLATILE != 0 && ty.space != Space::Private;
                self.load(target, place, is_volatile);
            }
            StatementKind::Store { place, value } => self.store(place, value),
            StatementKind::Builtin {
                target,
                builtin,
                arguments,
            } => {
                let memory = self.draft.module.builtins[builtin].behaviour.memory;
                self.conduct.may_wait |= matches!(
                    memory,
                    Memory::Element {
                        is_atomic: true,
                        ..
                    }
                ) && target.is_some();
                self.builtin(target, builtin, arguments);
            }
            StatementKind::Call { callee, .. } => {
                self.builder.push(kind);
                let callee = self.conducts[callee];
                self.conduct.may_fault |= callee.may_fault;
                self.conduct.may_wait |= callee.may_wait;
                if callee.may_leave {
                    self.leave_if_faulted();
                }
            }
            StatementKind::Loop { label, body, step } => {
                if !self.sweep(label, body, step) {
                    self.repeat(label, body, step);
                }
            }
            StatementKind::Break(label) => {
                let exit = self.sweep_exit.filter(|exit| exit.of == label);
                self.builder
                    .push(StatementKind::Break(exit.map_or(label, |exit| exit.to)));
            }
            _ => self.descend(kind),
        }
    }
}

impl Guards<'_, '_> {
    fn is_open(&self, subject: Subject) -> bool {
        self.draft.is_open(self.member, subject)
    }

    fn leave(&mut self) {
        self.conduct.may_leave = true;
        self.builder.leave();
    }

    fn leave_if_faulted(&mut self) {
        let code = self.builder.shared(self.state.code, Type::UINT);
        let mark = self.builder.open();
        self.leave();
        let then = self.builder.close(mark);
        self.builder.branch(code, then, Block::EMPTY);
    }

    /// A fault feeds a loop zeros, or takes away the work-item that it waits for; either can keep it going for ever.
    fn repeat(&mut self, label: Handle<Label>, body: Block, step: Block) {
        let outer = std::mem::take(&mut self.conduct);
        let mut body = self.block(body);
        let step = self.block(step);
        let inner = self.conduct;
        if self.is_open(Subject::Loop(label)) && keeps("stop") {
            let goes_on = self.draft.style == Style::GoOn;
            if goes_on && !inner.may_fault {
                self.leave_if_faulted();
            }
            let mark = self.builder.open();
            if goes_on && inner.may_fault {
                self.leave_if_faulted();
            }
            if inner.may_wait && keeps("poll") {
                self.leave_if_launch_faulted();
            }
            self.builder.splice(body);
            body = self.builder.close(mark);
        }
        self.builder.push(StatementKind::Loop { label, body, step });
        self.conduct.may_fault |= outer.may_fault;
        self.conduct.may_leave |= outer.may_leave;
        self.conduct.may_wait |= outer.may_wait;
    }

    fn leave_if_launch_faulted(&mut self) {
        let builder = &mut self.builder;
        let word = self.state.stop_word(builder);
        let faulted = builder.load(word);
        let launch = self.state.short_launch(builder);
        let is_this_launch = builder.binary(BinaryOp::Eq, faulted, launch);

        let mark = builder.open();
        let code = builder.integer(Faults::FOLLOWING, Scalar::Uint);
        builder.set_shared(self.state.code, code);
        self.leave();
        let then = self.builder.close(mark);
        self.builder.branch(is_this_launch, then, Block::EMPTY);
    }

    /// Notes a fault unless the test passes. Returns whether it did, where the work-item goes on either way.
    fn require(&mut self, test: Test) -> Option<Handle<Expr>> {
        let place = self
            .draft
            .assessment
            .syntax
            .file_and_line(self.builder.span.token);
        let code = self.draft.faults.add_guard(Guard {
            place,
            check: test.check,
            writes: test.writes,
        });
        let mut code = self.builder.integer(code, Scalar::Uint);
        if let Some(object) = test.object {
            code = self.builder.binary(BinaryOp::BitOr, code, object);
        }
        self.conduct.may_fault = true;

        let leaves = match self.draft.style {
            Style::Leave => true,
            Style::GoOn => self.draft.is_independent && !test.is_in_a_stream,
        };
        let passes = if leaves {
            test.passes
        } else {
            self.builder.keep(test.passes)
        };
        let mark = self.builder.open();
        self.note_fault(code, test.at);
        if leaves {
            self.leave();
        }
        let otherwise = self.builder.close(mark);
        self.builder.branch(passes, Block::EMPTY, otherwise);
        (!leaves).then_some(passes)
    }

    fn note_fault(&mut self, mut code: Handle<Expr>, mut at: Handle<Expr>) {
        let builder = &mut self.builder;
        if self.draft.style == Style::GoOn {
            // The first fault is the cause of the later ones.
            let earlier = builder.shared(self.state.code, Type::UINT);
            let earlier = builder.keep(earlier);
            let earlier_at = builder.shared(self.state.at, ULONG);
            at = builder.select(earlier, earlier_at, at);
            code = builder.select(earlier, earlier, code);
        }
        builder.set_shared(self.state.at, at);
        builder.set_shared(self.state.code, code);
    }

    /// Both truth values, without a branch. `None` stands for true.
    fn both(&mut self, a: Option<Handle<Expr>>, b: Option<Handle<Expr>>) -> Option<Handle<Expr>> {
        match (a, b) {
            (Some(a), Some(b)) => Some(self.builder.binary(BinaryOp::BitAnd, a, b)),
            _ => a.or(b),
        }
    }

    /// The value where it passed, and else zero.
    fn or_zero(&mut self, passes: Option<Handle<Expr>>, value: Handle<Expr>) -> Handle<Expr> {
        let Some(passes) = passes else { return value };
        let zero = self
            .builder
            .expr(ExprKind::Zero, self.builder.function.ty(value));
        self.builder.select(passes, value, zero)
    }

    /// Pushes the statement so that it runs only where the tests passed. Elsewhere its result is zero.
    fn push_if(&mut self, passes: Option<Handle<Expr>>, kind: StatementKind) {
        let Some(passes) = passes else {
            return self.builder.push(kind);
        };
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
        });
        self.builder.branch(passes, then, otherwise);
    }
}

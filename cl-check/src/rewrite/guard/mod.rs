//! Puts a test before each access that is open, and makes a work-item that has faulted end.

mod builtin;
mod place;
mod sweep;
mod test;

use super::draft::{Draft, FaultState, Style};
use super::fault::Faults;
use super::mutation::keeps;
use super::pointer::ULONG;
use crate::base::handle::{Handle, Table};
use crate::base::operator::BinaryOp;
use crate::base::types::{Scalar, Space, Type, VOLATILE};
use crate::facts::origins::Object;
use crate::facts::reach::Member;
use crate::facts::site::Subject;
use crate::front::builtins::{Group, Memory};
use crate::ir::{Block, Builder, Function, Label, Place, Rewrite, StatementKind};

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

impl Rewrite for Guards<'_, '_> {
    fn builder(&mut self) -> &mut Builder {
        &mut self.builder
    }

    fn statement(&mut self, kind: StatementKind) {
        match kind {
            _ if self.is_sanitizers(kind) => self.builder.push(kind),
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
                let behaviour = self.draft.module.builtins[builtin].behaviour;
                let is_atomic =
                    matches!(behaviour.memory, Memory::Element { is_atomic, .. } if is_atomic);
                let hears_of_others = is_atomic || behaviour.group == Group::Sub;
                self.conduct.may_wait |= hears_of_others && target.is_some();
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
                if self.draft.sanitized.is_some() || !self.sweep(label, body, step) {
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

    /// Whether it is an access that the sanitizer added. Those need no guard, and the facts know none.
    fn is_sanitizers(&self, kind: StatementKind) -> bool {
        match kind {
            StatementKind::Store { place, .. } => place.index() >= self.original.places.len(),
            StatementKind::Builtin { arguments, .. } => {
                !arguments.is_empty() && arguments.at(0).index() >= self.original.operands.len()
            }
            _ => false,
        }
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
            let goes_on = self.draft.style != Style::Leave;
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
        self.draft.has_waits = true;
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
}

//! Keeps a group together where its work-items could reach different barriers, or have to stop.
//!
//! The kernel becomes one loop. In each round, every work-item runs from where it paused to its next
//! barrier or to its end, and then all vote. So the group passes only the loop's own barriers, and
//! never parts ways. Each work-item has run nothing but a start of its own true path, so what is
//! proved of the kernel still holds.

use super::draft::{Draft, FaultState};
use super::fault::{Check, Guard};
use super::mutation::keeps;
use super::pointer::ULONG;
use super::sanitize::format::source_name;
use crate::base::handle::Handle;
use crate::base::operator::BinaryOp;
use crate::base::types::{Access, Kind, Scalar, Space, Type, VOLATILE};
use crate::facts::access::agreed_arguments;
use crate::front::builtins::Group;
use crate::ir::{
    Block, Builder, Builtin, Expr, Label, Operands, Place, PlaceKind, Span, StatementKind, Support,
    Variable, VariableKind, make_resumable,
};

/// The state of a work-item that has got to its end. That of one at a barrier is the barrier's number, from 1.
const ENDED: i64 = -1;

/// The words of local memory that the group votes in. The first work-item's arguments follow.
const STOP: usize = 0;
const STATE: usize = 1;
const ARGUMENTS: usize = 2;

/// A group operation that the vote's own barriers cannot stand in for.
struct Operation {
    number: i64,
    span: Span,
    call: StatementKind,
}

pub struct Lockstep {
    fault: FaultState,
    state: Handle<Variable>,
    /// The end of a work-item's part of a round.
    paused: Handle<Label>,
    barriers: i64,
    /// The fault code of the first barrier. Each has two: for its being missed, and for its arguments.
    first_code: i64,
    /// The arguments that must agree, as `ulong`s.
    arguments: Vec<Handle<Variable>>,
    operations: Vec<Operation>,
}

impl Lockstep {
    pub fn new(builder: &mut Builder, fault: FaultState) -> Self {
        Self {
            fault,
            state: builder.scratch(Type::INT),
            paused: builder.label(),
            barriers: 0,
            first_code: 0,
            arguments: Vec::new(),
            operations: Vec::new(),
        }
    }

    /// Pushes what stands for a barrier or another group operation.
    pub fn pause(
        &mut self,
        draft: &mut Draft,
        builder: &mut Builder,
        target: Option<Handle<Variable>>,
        builtin: Handle<Builtin>,
        arguments: Operands,
    ) {
        let Builtin { name, behaviour } = draft.module.builtins[builtin].clone();
        self.barriers += 1;
        let place = draft.assessment.place_of_fault(builder.span.token);
        let code = draft.faults.add_guard(Guard {
            place: place.clone(),
            check: Check::Barrier,
            writes: false,
        });
        draft.faults.add_guard(Guard {
            place,
            check: Check::Arguments {
                call: source_name(&name).to_owned(),
            },
            writes: false,
        });
        if self.barriers == 1 {
            self.first_code = code;
        }

        let fences_images = builder.function.parameters.iter().any(|&parameter| {
            matches!(
                draft.types.kind(builder.function.variables[parameter].ty),
                Kind::Image(_, Access::ReadWrite)
            )
        });
        if behaviour.group != Group::Barrier || arguments.len() > 1 || fences_images {
            let mut kept = builder.function.operands[arguments].to_vec();
            for argument in &mut kept {
                // A compiler wants a barrier's flags as constants.
                if behaviour.group != Group::Barrier {
                    *argument = builder.keep(*argument);
                }
            }
            let arguments = builder.operands(&kept);
            let agreed = agreed_arguments(&builder.function, &draft.types, behaviour, arguments);
            for (position, argument) in agreed.into_iter().enumerate() {
                if position == self.arguments.len() {
                    self.arguments.push(builder.scratch(ULONG));
                }
                let value = builder.convert(argument, ULONG);
                builder.assign(self.arguments[position], value);
            }
            // It runs after the vote, so its result is set later than it is read, in the order of the text.
            if let Some(target) = target {
                builder.function.variables[target].kind = VariableKind::Scratch;
            }
            let call = StatementKind::Builtin {
                target,
                builtin,
                arguments,
            };
            self.operations.push(Operation {
                number: self.barriers,
                span: builder.span,
                call,
            });
        }

        let number = builder.int(self.barriers);
        builder.assign(self.state, number);
        builder.push(StatementKind::Break(self.paused));
        builder.push(StatementKind::Entry(self.barriers as u32));
    }

    /// Pushes the loop around the kernel's body. `report` logs a work-item's fault, if it has one.
    pub fn rounds(self, draft: &mut Draft, builder: &mut Builder, body: Block, report: Block) {
        let words = (ARGUMENTS + self.arguments.len()) as u64;
        let votes = builder.memory(draft.types.array_of(ULONG, Some(words)));
        builder.function.variables[votes].ty.space = Space::Local;
        draft.local_bytes = 8 * words;
        let is_first = is_first_work_item(draft, builder);
        let vote = Vote { votes, is_first };
        builder.when(is_first, |builder| {
            let no = builder.ulong(0);
            vote.set(builder, STOP, no);
        });

        // CPU drivers cut a kernel up at its barriers. Intel's gives work-items stale values if the
        // optimiser has first threaded the jumps on the state.
        if draft.is_for_cpu {
            builder.function.variables[self.state].ty.flags |= VOLATILE;
            // This turns its vectoriser off, which can recurse without end on such a loop.
            if !draft.has_sub_groups {
                builder
                    .function
                    .attributes
                    .push("vec_type_hint(float4)".to_owned());
            }
        }

        let span = builder.span;
        let body = make_resumable(builder, body, self.state);
        builder.span = span;
        let rounds = builder.label();
        let mark = builder.open();
        let body = builder.block(|builder| {
            builder.splice(body);
            let ended = builder.int(ENDED);
            builder.assign(self.state, ended);
        });
        builder.push(StatementKind::Labelled {
            label: self.paused,
            body,
        });
        // Before the vote, so that an overrun is reported and not the barrier that it makes its work-item miss.
        builder.splice(report);

        let agreed = self.vote(draft, builder, vote);
        let must_stop = vote.get(builder, STOP);
        let has_ended = builder.with_constant(BinaryOp::Eq, agreed, ENDED);
        let is_over = builder.binary(BinaryOp::Or, must_stop, has_ended);
        builder.when(is_over, |builder| {
            builder.push(StatementKind::Break(rounds))
        });
        for operation in &self.operations {
            builder.span = operation.span;
            let is_meant = builder.with_constant(BinaryOp::Eq, agreed, operation.number);
            builder.when(is_meant, |builder| builder.push(operation.call));
        }
        builder.span = span;
        let body = builder.close(mark);
        builder.push(StatementKind::Loop {
            label: rounds,
            body,
            step: Block::EMPTY,
        });
    }

    /// Compares each work-item's state and arguments with those of the first, and returns the first's state.
    fn vote(&self, draft: &mut Draft, builder: &mut Builder, vote: Vote) -> Handle<Expr> {
        builder.when(vote.is_first, |builder| {
            let state = builder.read(self.state);
            let state = builder.convert(state, ULONG);
            vote.set(builder, STATE, state);
            for (position, &argument) in self.arguments.iter().enumerate() {
                let argument = builder.read(argument);
                vote.set(builder, ARGUMENTS + position, argument);
            }
        });
        barrier(draft, builder);

        let agreed = vote.get(builder, STATE);
        let agreed = builder.convert(agreed, Type::INT);
        let agreed = builder.keep(agreed);
        let state = builder.read(self.state);
        let is_elsewhere = builder.binary(BinaryOp::Ne, state, agreed);
        let mut differs = is_elsewhere;
        for (position, &argument) in self
            .arguments
            .iter()
            .enumerate()
            .filter(|_| keeps("arguments"))
        {
            let theirs = vote.get(builder, ARGUMENTS + position);
            let ours = builder.read(argument);
            let is_other = builder.binary(BinaryOp::Ne, ours, theirs);
            differs = builder.binary(BinaryOp::BitOr, differs, is_other);
        }
        let code = builder.shared(self.fault.code, Type::UINT);
        let is_clean = builder.not(code);
        let is_new = builder.binary(BinaryOp::BitAnd, differs, is_clean);
        let guard_step = 1 << draft.faults.object_bits();
        builder.when(is_new, |builder| {
            let has_ended = builder.with_constant(BinaryOp::Eq, state, ENDED);
            let barrier = builder.select(has_ended, agreed, state);
            let guard = builder.with_constant(BinaryOp::Mul, barrier, 2);
            let guard = builder.binary(BinaryOp::Sub, guard, is_elsewhere);
            let guard = builder.convert(guard, Type::UINT);
            let code = builder.with_constant(BinaryOp::Mul, guard, guard_step);
            let code = builder.with_constant(BinaryOp::Add, code, self.first_code - guard_step);
            builder.set_shared(self.fault.code, code);
        });
        builder.when(code, |builder| {
            let yes = builder.ulong(1);
            vote.set(builder, STOP, yes);
        });
        barrier(draft, builder);
        agreed
    }
}

#[derive(Clone, Copy)]
struct Vote {
    votes: Handle<Variable>,
    is_first: Handle<Expr>,
}

impl Vote {
    fn word(self, builder: &mut Builder, index: usize) -> Handle<Place> {
        let votes = builder.variable_place(self.votes);
        let index = builder.int(index as i64);
        builder.place(
            PlaceKind::Element(votes, index),
            ULONG.in_space(Space::Local),
        )
    }

    fn get(self, builder: &mut Builder, index: usize) -> Handle<Expr> {
        let word = self.word(builder, index);
        builder.load(word)
    }

    fn set(self, builder: &mut Builder, index: usize, value: Handle<Expr>) {
        let word = self.word(builder, index);
        builder.store(word, value);
    }
}

fn is_first_work_item(draft: &mut Draft, builder: &mut Builder) -> Handle<Expr> {
    let [x, y, z] = [0, 1, 2].map(|axis| {
        let axis = builder.integer(axis, Scalar::Uint);
        draft.call(builder, "get_local_id", &[axis], ULONG)
    });
    let any = builder.binary(BinaryOp::BitOr, x, y);
    let any = builder.binary(BinaryOp::BitOr, any, z);
    builder.not(any)
}

fn barrier(draft: &mut Draft, builder: &mut Builder) {
    let fences = builder.support(Support::BothFences, &[], Type::UINT);
    draft.run(builder, "barrier", &[fences], Type::VOID);
}

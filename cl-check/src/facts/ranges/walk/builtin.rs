//! Builtins: the work-item's place in the grid, integer functions, and those that touch memory.

use super::expression::Lanes;
use super::{Value, Walk};
use crate::base::handle::Handle;
use crate::base::operator::BinaryOp;
use crate::base::types::{Scalar, Type};
use crate::facts::access::{
    ImageUse, Items, PointerUse, agreed_arguments, image_use, pointer_uses,
};
use crate::facts::origins::Race;
use crate::facts::ranges::claim::Extent;
use crate::facts::ranges::interval::Width;
use crate::facts::ranges::program::{Input, Operation};
use crate::facts::ranges::term::{Form, ONE, Term, ZERO};
use crate::facts::site::Subject;
use crate::facts::undefined;
use crate::front::builtins::{Behaviour, Group, Memory, Role};
use crate::ir::{Expr, Operands, Sampler, Variable};

impl Walk<'_> {
    fn arguments(&mut self, arguments: Operands) -> Vec<Value> {
        let mut values = Vec::with_capacity(arguments.len());
        for argument in arguments {
            values.push(self.expr(self.function.operands[argument]));
        }
        values
    }

    /// A pure builtin with an integer result.
    pub(super) fn builtin(&mut self, call: Handle<Expr>, role: Role, arguments: Operands) -> Value {
        let function = self.function;
        let values = self.arguments(arguments);
        let ty = function.ty(call);
        let argument_type = |position| function.ty(function.operand(arguments, position));
        match (role, &values[..]) {
            (Role::Convert { saturates: false }, &[value]) => {
                self.convert(value, argument_type(0), ty)
            }
            (Role::Reinterpret, &[value]) if have_same_lanes(argument_type(0), ty) => {
                self.convert(value, argument_type(0), ty)
            }
            (Role::ImageExtent(axis), &[Value::Argument { position, .. }]) => {
                Value::Integer(self.terms.input(Input::Extent(position, axis)))
            }
            (Role::ImageExtents, &[Value::Argument { position, .. }]) => {
                let mut lanes: Lanes = (0..3)
                    .map(|axis| self.terms.input(Input::Extent(position, axis)))
                    .collect();
                lanes.push(ZERO);
                lanes.truncate(ty.as_number().map_or(0, |(_, count)| count.into()));
                self.with_lanes(&lanes)
            }
            (
                Role::GlobalId
                | Role::LocalId
                | Role::GroupId
                | Role::GlobalSize
                | Role::LocalSize
                | Role::GroupCount
                | Role::GlobalOffset,
                &[Value::Integer(axis)],
            ) => match self.terms.value(axis) {
                Some(axis @ 0..3) => Value::Integer(self.place_in_grid(role, axis as u8)),
                _ => Value::Unknown,
            },
            (
                Role::Abs
                | Role::Min
                | Role::Max
                | Role::Clamp
                | Role::Mul24
                | Role::Select
                | Role::Convert { .. },
                _,
            ) if !argument_type(0).is_float() => {
                let Some((scalar, count)) = ty.as_number() else {
                    return Value::Unknown;
                };
                let columns: Vec<Lanes> = values
                    .iter()
                    .enumerate()
                    .map(|(position, &value)| self.lanes(value, argument_type(position)))
                    .collect();
                let mut lanes = Vec::new();
                for lane in 0..usize::from(count) {
                    let operands: Lanes = columns
                        .iter()
                        .map(|column| column[lane % column.len()])
                        .collect();
                    lanes.push(self.integer_function(call, role, scalar, &operands));
                }
                self.with_lanes(&lanes)
            }
            _ => Value::Unknown,
        }
    }

    /// One lane of a builtin on integers.
    fn integer_function(
        &mut self,
        call: Handle<Expr>,
        role: Role,
        scalar: Scalar,
        operands: &[Handle<Term>],
    ) -> Handle<Term> {
        let subject = Subject::Operation(call);
        let width = Width::of(scalar);
        match (role, operands) {
            (Role::Min, &[a, b]) => self.terms.min(a, b),
            (Role::Max, &[a, b]) => self.terms.max(a, b),
            (Role::Select, &[no, yes, _]) => self.terms.either(no, yes),
            (Role::Clamp, &[value, low, high]) => {
                let room = self.terms.exact(BinaryOp::Sub, high, low);
                self.need_fit(subject, room, Width::NATURAL);
                let raised = self.terms.max(value, low);
                self.terms.min(raised, high)
            }
            (Role::Convert { .. }, &[value]) => {
                let least = self.terms.constant(width.values().low);
                let greatest = self.terms.constant(width.values().high);
                let raised = self.terms.max(value, least);
                self.terms.min(raised, greatest)
            }
            (Role::Abs, &[value]) => {
                let negated = self.terms.exact(BinaryOp::Sub, ZERO, value);
                let size = self.terms.max(value, negated);
                let size = self.terms.max(size, ZERO);
                let below_least = self.terms.min(value, ZERO);
                let below_least = self.terms.exact(BinaryOp::Sub, ZERO, below_least);
                self.need_fit(subject, below_least, Width::unsigned(width.bits - 1));
                size
            }
            (Role::Mul24, &[a, b, ref addend @ ..]) => {
                self.need_fit(subject, a, Width { bits: 24, ..width });
                self.need_fit(subject, b, Width { bits: 24, ..width });
                let product = self.arithmetic(call, BinaryOp::Mul, scalar, a, b);
                addend.first().map_or(product, |&addend| {
                    self.arithmetic(call, BinaryOp::Add, scalar, product, addend)
                })
            }
            _ => self.terms.any(width),
        }
    }

    fn local_size(&mut self, axis: u8) -> Handle<Term> {
        match self
            .reach
            .function(self.inputs.origins.kernel)
            .required_group_size
        {
            Some(size) => self.terms.constant(size[usize::from(axis)].into()),
            None => self.terms.input(Input::LocalSize(axis)),
        }
    }

    fn place_in_grid(&mut self, role: Role, axis: u8) -> Handle<Term> {
        let (kind, count) = match role {
            Role::GlobalSize => return self.terms.input(Input::GlobalSize(axis)),
            Role::LocalSize => return self.local_size(axis),
            Role::GlobalOffset => return self.terms.input(Input::GlobalOffset(axis)),
            Role::GroupCount => {
                let global_size = self.terms.input(Input::GlobalSize(axis));
                let local_size = self.local_size(axis);
                return self.terms.exact(BinaryOp::Div, global_size, local_size);
            }
            Role::GlobalId => (0, Role::GlobalSize),
            Role::LocalId => (1, Role::LocalSize),
            _ => (2, Role::GroupCount),
        };
        if let Some(id) = self.ids[kind][usize::from(axis)] {
            return id;
        }
        let first = if kind == 0 {
            self.place_in_grid(Role::GlobalOffset, axis)
        } else {
            ZERO
        };
        let count = self.place_in_grid(count, axis);
        let end = self.terms.exact(BinaryOp::Add, first, count);
        let last = self.terms.plus(end, -1);
        let id = self.terms.some(Operation::Between, first, last);
        // It is the same in every round of a loop, wherever it is first asked for.
        self.terms.terms[id].newest_leaf = 0;
        *self.ids[kind][usize::from(axis)].insert(id)
    }

    pub(super) fn builtin_statement(
        &mut self,
        target: Option<Handle<Variable>>,
        behaviour: Behaviour,
        arguments: Operands,
    ) {
        let function = self.function;
        let types = self.reach.types;
        let values = self.arguments(arguments);
        let uses = target.map_or(0, |target| {
            self.inputs
                .steering
                .of_slot(self.reach.slot(self.member, target))
        });
        let mut race = if behaviour.is_partial && uses != 0 {
            Race::Possible
        } else {
            Race::None
        };

        for agreed in agreed_arguments(function, types, behaviour, arguments) {
            let position = function.operands[arguments]
                .iter()
                .position(|&argument| argument == agreed);
            self.need_agreement(
                agreed,
                position.map_or(Value::Unknown, |position| values[position]),
            );
        }
        for used in pointer_uses(function, types, behaviour, arguments) {
            self.pointer_use(used, &values, arguments);
            if let (Memory::Vector { .. }, Some(target)) = (behaviour.memory, target) {
                let origins = self.inputs.origins;
                let targets = origins.of(self.member, used.pointer);
                self.note_read(target, &targets.objects);
                race = race.max(undefined::vector_load(self.reach, origins, targets, uses));
            }
        }
        let has_float_pixel = target.is_none_or(|target| function.variables[target].ty.is_float());
        if let Some(used) = image_use(function, types, behaviour, arguments, has_float_pixel) {
            self.image_use(used, &values);
        }
        if matches!(behaviour.role, Role::Broadcast) {
            self.broadcast(behaviour, &values, arguments);
        }
        if matches!(behaviour.memory, Memory::Print) {
            self.print(&values, arguments);
        }
        if let Some(target) = target {
            self.need_stable(target, race);
        }
    }

    fn pointer_use(&mut self, used: PointerUse, values: &[Value], arguments: Operands) {
        let function = self.function;
        let element = self
            .reach
            .types
            .pointee(function.ty(used.pointer))
            .map_or(1, |target| self.reach.types.stride(target));
        let integer = |this: &mut Self, position: usize| {
            this.term(
                values[position],
                function.ty(function.operand(arguments, position)),
            )
        };
        let elements = match used.items {
            Items::One => ZERO,
            Items::At { offset, stride } => {
                let offset = integer(self, offset);
                self.terms.times(offset, stride.into())
            }
            Items::Run { count, stride } => {
                let count = integer(self, count);
                self.need_fit(Subject::Argument(used.pointer), count, Width::NATURAL);
                let last = self.terms.plus(count, -1);
                let any = self.terms.some(Operation::Between, ZERO, last);
                let stride = stride.map_or(ONE, |stride| integer(self, stride));
                self.terms.exact(BinaryOp::Mul, any, stride)
            }
        };
        let bytes = self.terms.times(elements, element.into());
        let pointer = self.moved(values[used.position], BinaryOp::Add, bytes);
        let start = if let Value::Pointer { offset, .. } = pointer {
            offset
        } else {
            ZERO
        };
        let extent = Extent {
            start,
            bytes: used.bytes,
            align: used.align,
            writes: used.writes,
        };
        self.need_access(Subject::Argument(used.pointer), pointer, extent);
        if used.writes {
            self.forget_targets(used.pointer, pointer);
        }
    }

    fn image_use(&mut self, used: ImageUse, values: &[Value]) {
        let subject = Subject::Argument(used.coordinate);
        if used.has_float_coordinate {
            self.lose(Subject::Operation(used.coordinate), false);
        }
        if let Some(sampler) = used.sampler {
            let traits = self.term(values[1], Type::UINT);
            let unsuitable = self.terms.constant(used.unsuitable.into());
            let found = self.terms.exact(BinaryOp::BitAnd, traits, unsuitable);
            self.need_index(Subject::Argument(sampler), false, found, ONE);
            if self.always_clamps(traits) {
                return self.meet(subject, false);
            }
        }
        let (Value::Argument { position, .. }, false) = (values[0], used.has_float_coordinate)
        else {
            return self.lose(subject, used.writes);
        };
        let lanes = self.lanes(values[used.position], self.function.ty(used.coordinate));
        for axis in 0..used.axes() {
            let extent = self.terms.input(Input::Extent(position, axis));
            self.need_index(subject, used.writes, lanes[usize::from(axis)], extent);
        }
    }

    /// The host offers no sampler that does not clamp.
    fn always_clamps(&self, traits: Handle<Term>) -> bool {
        match self.terms.form(traits) {
            Form::Input(_) => true,
            Form::Constant(traits) => traits as u8 & Sampler::UNCLAMPED == 0,
            Form::Under { value, .. } => self.always_clamps(value),
            Form::Apply(Operation::Union, [a, b, _]) => {
                self.always_clamps(a) && self.always_clamps(b)
            }
            _ => false,
        }
    }

    /// The work-item that gives the value must be one of the group.
    fn broadcast(&mut self, behaviour: Behaviour, values: &[Value], arguments: Operands) {
        for (position, &value) in values.iter().enumerate().skip(1) {
            let id = self.function.operand(arguments, position);
            let term = self.term(value, self.function.ty(id));
            if behaviour.group != Group::Sub {
                let size = self.local_size(position as u8 - 1);
                self.need_index(Subject::Argument(id), false, term, size);
            } else if term == ZERO {
                self.meet(Subject::Argument(id), false);
            } else {
                self.lose(Subject::Argument(id), false);
            }
        }
    }

    /// A string must start inside its literal. Other pointers are only printed.
    fn print(&mut self, values: &[Value], arguments: Operands) {
        for (position, &value) in values.iter().enumerate().skip(1) {
            let pointer = self.function.operand(arguments, position);
            if self
                .inputs
                .origins
                .is_string(self.reach, self.member, pointer)
            {
                let start = if let Value::Pointer { offset, .. } = value {
                    offset
                } else {
                    ZERO
                };
                self.need_access(
                    Subject::Argument(pointer),
                    value,
                    Extent {
                        start,
                        bytes: 1,
                        align: 1,
                        writes: false,
                    },
                );
            }
        }
    }
}

fn have_same_lanes(a: Type, b: Type) -> bool {
    a.as_number().map(|(_, lanes)| lanes) == b.as_number().map(|(_, lanes)| lanes)
}

//! The values of expressions.

use super::run::Run;
use super::value::{COARSE, DATA, GLOBAL_ID, GROUP, ITEM, NO_OBJECT, OPAQUE, SIZE, Value, mix};

use crate::base::constant::Constant;
use crate::base::handle::Handle;
use crate::base::operator::{BinaryOp, UnaryOp};
use crate::base::types::{Scalar, Type};
use crate::front::builtins::{Role, Varies, constants};
use crate::ir::{Builtin, Expr, ExprKind, Lanes, Operands};

/// The lanes of a vector that are followed one by one, as those of a coordinate.
#[inline(always)]
pub fn followed_lanes(ty: Type) -> Option<(Scalar, usize)> {
    match ty.as_number() {
        Some((scalar, lanes @ 2..=4)) if !scalar.is_float() => Some((scalar, lanes as usize)),
        _ => None,
    }
}

impl Run<'_> {
    pub fn arguments(&mut self, arguments: Operands) -> Vec<Value> {
        let mut values = Vec::with_capacity(arguments.len());
        for argument in arguments {
            values.push(self.expr(self.function.operands[argument]));
        }
        values
    }

    pub fn expr(&mut self, handle: Handle<Expr>) -> Value {
        self.steps_left -= 1;
        let expr = &self.function.exprs[handle];
        match expr.kind {
            ExprKind::Read(variable) => {
                self.registers.as_slice()[self.first_slot + variable.index()]
            }
            ExprKind::Integer(known) => Value::number(known, 0),
            ExprKind::Float(0.0) | ExprKind::Zero => Value::ZERO,
            ExprKind::Float(value) => Value::unknown(mix(value.to_bits(), 0), 0),
            ExprKind::Binary(op, ..) if op.gives_truth() && !expr.ty.is_vector() => {
                self.truth_value(handle)
            }
            ExprKind::Binary(op, left, right) => {
                let left = self.expr(left);
                let right = self.expr(right);
                self.binary(op, &left, &right, expr.ty)
            }
            ExprKind::Convert { operand, .. } => {
                let value = self.expr(operand);
                self.convert(value, self.function.ty(operand), expr.ty)
            }
            ExprKind::Offset {
                pointer,
                index,
                is_backward,
            } => {
                let types = self.reach.types;
                let stride = types
                    .pointee(expr.ty)
                    .map_or(1, |target| types.stride(target)) as i64;
                let index = self.expr(index);
                let stride = if is_backward {
                    stride.wrapping_neg()
                } else {
                    stride
                };
                self.expr(pointer).moved(&index, stride)
            }
            ExprKind::Address(place) => self.address(place),
            ExprKind::Builtin(builtin, arguments) => self.pure(builtin, arguments, expr.ty),
            _ => self.rare(handle),
        }
    }

    fn rare(&mut self, handle: Handle<Expr>) -> Value {
        let function = self.function;
        let Expr { kind, ty, .. } = function.exprs[handle];
        match kind {
            ExprKind::Named(name) => {
                let named = constants::find(self.syntax.name(name), self.syntax.options.standard);
                match named.map(|named| named.value) {
                    Some(Constant::Integer(known)) => Value::number(known, 0),
                    _ => Value::unknown(mix(name.into(), 1), 0),
                }
            }
            ExprKind::Unary(UnaryOp::Not, _) if !ty.is_vector() => self.truth_value(handle),
            ExprKind::Unary(op, operand) => {
                let value = self.expr(operand);
                match op {
                    UnaryOp::Plus => value,
                    UnaryOp::Negate => self.binary(BinaryOp::Sub, &Value::ZERO, &value, ty),
                    UnaryOp::Complement if ty.is_integer() => {
                        self.binary(BinaryOp::Sub, &Value::number(-1, 0), &value, ty)
                    }
                    _ => value.forgotten(),
                }
            }
            ExprKind::Select { condition, yes, no } if !function.ty(condition).is_vector() => {
                let truth = self.decide(condition, None);
                self.expr(if truth.holds { yes } else { no })
                    .tainted(truth.taint)
            }
            ExprKind::Swizzle(vector, lanes) => {
                let vector = self.expr(vector);
                self.swizzle(&vector, lanes)
            }
            ExprKind::Vector(operands) if followed_lanes(ty).is_some() => {
                let mut lanes = Vec::new();
                for &operand in &function.operands[operands] {
                    let value = self.expr(operand);
                    match followed_lanes(function.ty(operand)) {
                        Some((_, count)) => {
                            lanes.extend((0..count).map(|at| self.lane(&value, at)))
                        }
                        None => lanes.push(value),
                    }
                }
                self.vector(&lanes)
            }
            _ => {
                let is_followed = ty.is_float() || matches!(kind, ExprKind::Sampler(_));
                let mut value = Value::unknown(1, if is_followed { 0 } else { OPAQUE });
                function.for_each_operand(kind, &mut |operand| {
                    value = value.combined(&self.expr(operand));
                });
                value
            }
        }
    }

    pub fn vector(&mut self, lanes: &[Value]) -> Value {
        let mut vector = Value::unknown(1, 0);
        for lane in lanes {
            vector = vector.combined(lane);
        }
        // Each lane keeps its own taint. The vector's is what it gains as a whole.
        vector.taint = 0;
        vector.lanes = self.lanes.len() as u32 + 1;
        self.lanes.extend_from_slice(lanes);
        self.lanes.resize(vector.lanes as usize + 3, Value::ZERO);
        vector
    }

    pub fn lane(&self, vector: &Value, lane: usize) -> Value {
        if vector.lanes != 0 && lane < 4 {
            self.lanes[vector.lanes as usize - 1 + lane].tainted(vector.taint)
        } else if vector.is_known() {
            *vector
        } else {
            vector.derived(lane as u64)
        }
    }

    /// The value with the taints of all its lanes.
    pub fn whole(&self, value: &Value) -> Value {
        let mut whole = *value;
        if value.lanes != 0 {
            for lane in 0..4 {
                whole.taint |= self.lane(value, lane).taint;
            }
        }
        whole
    }

    pub fn swizzle(&mut self, vector: &Value, lanes: Lanes) -> Value {
        if lanes.len() == 1 {
            return self.lane(vector, lanes.at(0).into());
        }
        let mut picked = Vec::new();
        for position in 0..lanes.len() {
            picked.push(self.lane(vector, lanes.at(position).into()));
        }
        if vector.lanes != 0 && picked.len() <= 4 {
            return self.vector(&picked);
        }
        picked
            .iter()
            .fold(Value::ZERO, |all, lane| all.combined(lane))
    }

    fn binary(&mut self, op: BinaryOp, left: &Value, right: &Value, ty: Type) -> Value {
        if let Some(scalar) = ty.as_integer() {
            if right.symbol != 0
                && matches!(op, BinaryOp::Div | BinaryOp::Rem)
                && let Some(result) = self.divided(op, left, right, ty)
            {
                return result;
            }
            let result = left.arithmetic(op, right, scalar);
            if left.symbol != 0 && matches!(op, BinaryOp::BitAnd | BinaryOp::Rem) {
                self.world.note_part(&result, op, left, right);
            }
            return result;
        }
        if ty.is_float() {
            return left.derived(op as u64).combined(right);
        }
        let Some((scalar, count)) = followed_lanes(ty).filter(|_| !op.gives_truth()) else {
            return self.whole(left).combined(&self.whole(right)).forgotten();
        };
        let mut lanes = Vec::new();
        for lane in 0..count {
            lanes.push(
                self.lane(left, lane)
                    .arithmetic(op, &self.lane(right, lane), scalar),
            );
        }
        self.vector(&lanes)
    }

    fn convert(&mut self, value: Value, from: Type, to: Type) -> Value {
        if let Some(scalar) = to.as_integer() {
            return match scalar {
                Scalar::Bool if value.object != NO_OBJECT => Value::number(1, value.taint),
                _ if from.is_integer() => value.converted(scalar),
                _ if from.is_float() && value.taint & DATA != 0 => value.derived(2).tainted(COARSE),
                _ if from.is_float() && value.taint & ITEM == 0 => value.derived(2),
                _ => value.forgotten(),
            };
        }
        if !to.is_number() || value.is_known() && value.known == 0 {
            return value;
        }
        let Some((scalar, count)) = followed_lanes(to) else {
            return self.whole(&value).derived(3);
        };
        let mut lanes = Vec::new();
        for lane in 0..count {
            let (part, part_type) = match from.as_number() {
                Some((source, 2..)) => (self.lane(&value, lane), Type::scalar(source)),
                _ => (value, from),
            };
            lanes.push(self.convert(part, part_type, Type::scalar(scalar)));
        }
        self.vector(&lanes)
    }

    fn pure(&mut self, handle: Handle<Builtin>, arguments: Operands, ty: Type) -> Value {
        let builtin = &self.reach.module.builtins[handle];
        let values = self.arguments(arguments);
        if let Some(value) = self.of_launch(builtin, &values) {
            return value;
        }
        let role = builtin.behaviour.role;
        match (role, ty.as_integer(), values.as_slice()) {
            (Role::Convert { saturates: false }, _, &[value]) => {
                let from = self.function.ty(self.function.operand(arguments, 0));
                return self.convert(value, from, ty);
            }
            (Role::Min, Some(_), &[a, b]) => return self.extreme(BinaryOp::Lt, a, b, ty),
            (Role::Max, Some(_), &[a, b]) => return self.extreme(BinaryOp::Gt, a, b, ty),
            (Role::Clamp, Some(_), &[value, least, greatest]) => {
                let raised = self.extreme(BinaryOp::Gt, value, least, ty);
                return self.extreme(BinaryOp::Lt, raised, greatest, ty);
            }
            (Role::Abs, Some(scalar), [value]) if value.is_known() => {
                return Value::number(value.known.wrapping_abs(), value.taint).converted(scalar);
            }
            (Role::Mul24, Some(scalar), [a, b, rest @ ..]) => {
                let product = a.arithmetic(BinaryOp::Mul, b, scalar);
                return product.arithmetic(
                    BinaryOp::Add,
                    rest.first().unwrap_or(&Value::ZERO),
                    scalar,
                );
            }
            (Role::Select, Some(_), &[no, yes, condition]) if condition.is_known() => {
                return if condition.known != 0 { yes } else { no }.tainted(condition.taint);
            }
            _ => {}
        }
        let mut result = Value::unknown(mix(handle.index() as u64, 2), 0);
        for value in &values {
            result = result.combined(&self.whole(value));
        }
        let is_free = ty.is_float()
            || result.taint & DATA != 0
            || matches!(role, Role::ImageExtent(_) | Role::ImageExtents);
        if is_free && builtin.behaviour.varies == Varies::WithArguments {
            result
        } else {
            result.tainted(OPAQUE)
        }
    }

    fn of_launch(&self, builtin: &Builtin, arguments: &[Value]) -> Option<Value> {
        let launch = &*self.launch;
        let item = &self.trace.item;
        let dimension = match arguments {
            [dimension] if dimension.is_known() && (0..3).contains(&dimension.known) => {
                dimension.known as usize
            }
            [] => 0,
            _ => return None,
        };
        Some(match builtin.behaviour.role {
            Role::GlobalId if launch.size[dimension] == 1 => {
                Value::number(item.group[dimension], GROUP)
            }
            Role::GlobalId => Value::number(launch.global_id(item, dimension), ITEM | GLOBAL_ID),
            Role::LocalId => Value::number(item.local[dimension], ITEM),
            Role::GroupId => Value::number(item.group[dimension], GROUP),
            Role::LocalSize => Value::number(launch.size[dimension], SIZE),
            Role::GroupCount => Value::number(launch.groups[dimension], SIZE),
            Role::GlobalSize => {
                Value::number(launch.size[dimension] * launch.groups[dimension], SIZE)
            }
            Role::GlobalOffset => Value::ZERO,
            Role::LinearId if builtin.name.contains("local") => {
                Value::number(launch.linear_id(item), ITEM)
            }
            Role::LinearId => {
                let mut id = 0;
                for dimension in (0..3).rev() {
                    id *= launch.size[dimension] * launch.groups[dimension];
                    id += launch.global_id(item, dimension);
                }
                Value::number(id, ITEM)
            }
            _ => return None,
        })
    }
}

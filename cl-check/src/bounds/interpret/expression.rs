//! Expressions.

use super::{Interpreter, Value};
use crate::base::constant::Constant;
use crate::base::operator::{BinaryOp, UnaryOp};
use crate::base::types::{Scalar, Type};
use crate::bounds::range::Overflow;
use crate::bounds::term::{TermId, Terms};
use crate::front::tree::{ExprId, ExprKind};

impl Interpreter<'_> {
    pub(super) fn integer(&mut self, id: ExprId) -> TermId {
        let value = self.expr(id);
        self.term(value, self.tree.ty(id))
    }

    pub(super) fn expr(&mut self, id: ExprId) -> Value {
        let (tree, expr) = (self.tree, self.tree.expr(id));
        match expr.kind {
            // The driver gets the name, and its value may differ from ours.
            ExprKind::Named => self.any(expr.ty),
            ExprKind::Literal | ExprKind::String | ExprKind::Error => self.constant(id),
            ExprKind::Variable(variable)
                if !self.is_followed(variable) && expr.constant.is_known() =>
            {
                tree.variable(variable)
                    .init
                    .map_or(Value::Poison, |init| self.expr(init))
            }
            ExprKind::Variable(_)
            | ExprKind::Temporary(_)
            | ExprKind::Index(..)
            | ExprKind::Deref(_)
            | ExprKind::Member(..)
            | ExprKind::Swizzle(_)
            | ExprKind::Lane(..) => self.place(id, false),
            ExprKind::AddressOf(place) | ExprKind::Decay(place) => self.address(place),
            ExprKind::Convert(operand) | ExprKind::Cast(operand) => {
                let value = self.expr(operand);
                self.convert(value, tree.ty(operand), expr.ty)
            }
            ExprKind::Unary(op, operand) => self.unary(op, operand, expr.ty),
            ExprKind::Binary(op, left, right) if op.is_logical() && !expr.ty.is_vector() => {
                let first = self.test(left);
                let (if_true, if_false) = self.branch(
                    first,
                    |this| (op == BinaryOp::And).then(|| this.test(right)),
                    |this| (op == BinaryOp::Or).then(|| this.test(right)),
                );
                Value::Integer(self.terms.exact(
                    op,
                    first,
                    if_true.or(if_false).unwrap_or(Terms::POISON),
                ))
            }
            ExprKind::Binary(op, left, right) => {
                let (a, b) = (self.expr(left), self.expr(right));
                self.binary(op, (a, tree.ty(left)), (b, tree.ty(right)), expr.ty)
            }
            ExprKind::Assign(place, value) => {
                let value = self.expr(value);
                self.place(place, true);
                self.store(place, value)
            }
            ExprKind::Update(op, place, value) => {
                let right = (self.expr(value), tree.ty(value));
                self.update(op, place, right).1
            }
            ExprKind::Step {
                target,
                op,
                postfix,
            } => {
                let one = (
                    Value::Integer(Terms::ONE),
                    expr.ty
                        .as_scalar()
                        .map_or(Type::INT, |scalar| Type::scalar(scalar.promoted())),
                );
                let (old, new) = self.update(op, target, one);
                if postfix { old } else { new }
            }
            ExprKind::Conditional(condition, yes, no) if !tree.ty(condition).is_vector() => {
                let test = self.test(condition);
                let (yes, no) = self.branch(test, |this| this.expr(yes), |this| this.expr(no));
                self.select(test, yes, no)
            }
            ExprKind::Comma(first, second) => {
                self.expr(first);
                self.expr(second)
            }
            ExprKind::Call(callee, arguments) => {
                let arguments: Vec<Value> = tree
                    .list(arguments)
                    .iter()
                    .map(|&argument| self.expr(argument))
                    .collect();
                let result = self.call(callee, &arguments);
                if expr
                    .ty
                    .as_number()
                    .is_some_and(|number| number.0.is_float())
                {
                    Value::Other
                } else {
                    result
                }
            }
            ExprKind::Builtin(builtin, arguments) => {
                self.builtin(id, builtin, tree.list(arguments))
            }
            ExprKind::Vector(parts)
                if expr.ty.as_number().is_some_and(|(scalar, lanes)| {
                    !scalar.is_float() && u32::from(lanes) == parts.len && lanes <= 4
                }) =>
            {
                let mut lanes = [Terms::POISON; 4];
                lanes
                    .iter_mut()
                    .zip(tree.list(parts))
                    .for_each(|(lane, &part)| *lane = self.integer(part));
                Value::Lanes(lanes)
            }
            ExprKind::Block(block) => {
                self.statement(block);
                Value::Poison
            }
            ExprKind::Conditional(..) | ExprKind::Vector(_) | ExprKind::Aggregate(_) => {
                tree.for_each_operand(id, &mut |operand| _ = self.expr(operand));
                Value::Poison
            }
        }
    }

    fn constant(&mut self, id: ExprId) -> Value {
        match (self.tree.expr(id).constant, self.tree.ty(id).as_integer()) {
            (Constant::Integer(bits), Some(scalar)) => {
                Value::Integer(self.terms.constant(scalar.value(bits)))
            }
            _ => Value::Other,
        }
    }

    pub(super) fn convert(&mut self, value: Value, from: Type, to: Type) -> Value {
        match (from.as_number(), to.as_number()) {
            (_, Some((scalar, _))) if scalar.is_float() => Value::Other,
            (Some((source, 1)), Some((target, lanes))) if !source.is_float() => {
                let term = self.term(value, from);
                let term = self.terms.convert(term, source, target);
                if lanes == 1 {
                    Value::Integer(term)
                } else {
                    Value::Lanes([term; 4])
                }
            }
            (Some(_), Some(_)) if from.id == to.id => value,
            (Some((source, _)), Some(_)) if !source.is_float() => Value::Poison,
            (_, Some(_)) => self.any(to),
            (None, None) => value,
            _ => Value::Poison,
        }
    }

    fn unary(&mut self, op: UnaryOp, operand: ExprId, ty: Type) -> Value {
        if op == UnaryOp::Not && !ty.is_vector() {
            let test = self.test(operand);
            return Value::Integer(self.terms.not(test));
        }
        let value = self.expr(operand);
        match (op, ty.as_integer()) {
            (UnaryOp::Plus, _) => value,
            (UnaryOp::Negate, Some(_)) => self.binary(
                BinaryOp::Sub,
                (Value::Integer(Terms::ZERO), ty),
                (value, ty),
                ty,
            ),
            (_, Some(scalar)) => {
                let (all_ones, term) = (
                    self.terms.constant(scalar.value(scalar.wrap(-1))),
                    self.term(value, ty),
                );
                Value::Integer(self.terms.exact(BinaryOp::Sub, all_ones, term))
            }
            _ => Value::Poison,
        }
    }

    pub(super) fn arithmetic(
        &mut self,
        op: BinaryOp,
        scalar: Scalar,
        a: TermId,
        b: TermId,
    ) -> TermId {
        let overflow = match op {
            _ if op.is_comparison() => Overflow::Exact,
            _ if scalar.is_signed() => Overflow::Undefined(scalar),
            _ => Overflow::Wraps(scalar),
        };
        self.terms.binary(op, overflow, a, b)
    }

    fn binary(
        &mut self,
        op: BinaryOp,
        (a, left): (Value, Type),
        (b, right): (Value, Type),
        result: Type,
    ) -> Value {
        match left.as_number() {
            Some((scalar, _)) if scalar.is_float() => self.any(result),
            Some((scalar, 1)) => {
                let (a, b) = (self.term(a, left), self.term(b, right));
                Value::Integer(self.arithmetic(op, scalar, a, b))
            }
            Some((scalar, _)) => match (self.lanes(a, left), self.lanes(b, right)) {
                (Some(a), Some(b))
                    if matches!(op, BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul) =>
                {
                    Value::Lanes(std::array::from_fn(|lane| {
                        self.arithmetic(op, scalar, a[lane], b[lane])
                    }))
                }
                _ => Value::Poison,
            },
            None if right.is_integer() && !op.gives_truth() => {
                let distance = self.term(b, right);
                self.moved(a, left, op, distance)
            }
            None => self.any(result),
        }
    }

    /// The first four lanes of an integer vector, or a scalar in the first.
    pub(super) fn lanes(&mut self, value: Value, ty: Type) -> Option<[TermId; 4]> {
        let (scalar, count) = ty.as_number().filter(|number| !number.0.is_float())?;
        match value {
            Value::Lanes(lanes) => Some(lanes),
            Value::Integer(term) => Some([term; 4]),
            Value::Argument(index, offset) => Some(std::array::from_fn(|lane| {
                let part = if lane < usize::from(count) {
                    self.argument(
                        index,
                        u64::from(offset) + lane as u64 * scalar.size(),
                        Type::scalar(scalar),
                    )
                } else {
                    Value::Poison
                };
                self.term(part, Type::scalar(scalar))
            })),
            _ => None,
        }
    }

    /// A pointer of type `ty`, moved by `distance` elements.
    pub(super) fn moved(
        &mut self,
        pointer: Value,
        ty: Type,
        op: BinaryOp,
        distance: TermId,
    ) -> Value {
        let (Value::Pointer(object, offset), Some(target)) = (pointer, self.tree.types.pointee(ty))
        else {
            return Value::Poison;
        };
        let stride = self.terms.constant(self.tree.types.stride(target).into());
        let bytes = self.terms.exact(BinaryOp::Mul, distance, stride);
        Value::Pointer(object, self.terms.exact(op, offset, bytes))
    }

    /// `place op= right`. Returns the old value and the new one.
    fn update(&mut self, op: BinaryOp, place: ExprId, right: (Value, Type)) -> (Value, Value) {
        let (old, ty) = (self.place(place, true), self.tree.ty(place));
        let common = match ty.as_scalar() {
            Some(scalar) if op.is_shift() => Type::scalar(scalar.promoted()),
            Some(_) => right.1,
            None => ty,
        };
        let left = self.convert(old, ty, common);
        let result = self.binary(op, (left, common), right, common);
        let new = self.convert(result, common, ty);
        (old, self.store(place, new))
    }

    fn store(&mut self, place: ExprId, value: Value) -> Value {
        match (self.tree.expr(place).kind, self.tree.root_variable(place)) {
            (ExprKind::Variable(variable), _) => self.set(variable, value),
            (_, Some(variable)) => self.set(variable, Value::Poison),
            _ => {}
        }
        value
    }
}

//! Expressions, and what those that may be undefined need.

use super::{Value, Walk};
use crate::base::handle::Handle;
use crate::base::operator::{BinaryOp, UnaryOp};
use crate::base::types::{Scalar, Type};
use crate::facts::ranges::interval::Width;
use crate::facts::ranges::term::{ONE, Term, ZERO};
use crate::facts::site::Subject;
use crate::facts::undefined::{self, Undefined};
use crate::ir::{Expr, ExprKind, Operands, VariableKind};

/// The lanes of an integer scalar or vector.
pub type Lanes = Vec<Handle<Term>>;

impl Walk<'_> {
    pub(super) fn integer(&mut self, expr: Handle<Expr>) -> Handle<Term> {
        let value = self.expr(expr);
        self.term(value, self.function.ty(expr))
    }

    /// The truth value of a condition.
    pub(super) fn test(&mut self, condition: Handle<Expr>) -> Handle<Term> {
        // Its comparison with zero has no node, so the float itself must be given a value.
        if self.inputs.finite_math && self.function.ty(condition).is_float() {
            self.lose(Subject::Operation(condition), false);
        }
        match self.expr(condition) {
            Value::Integer(term) => self.terms.truth(term),
            _ => self.terms.any(Width::TRUTH),
        }
    }

    pub(super) fn with_terms(&mut self, value: Value, ty: Type) -> Value {
        if matches!(value, Value::Unknown) {
            self.any(ty)
        } else {
            value
        }
    }

    pub(super) fn expr(&mut self, handle: Handle<Expr>) -> Value {
        let function = self.function;
        let expr = &function.exprs[handle];
        let steers = self.inputs.steering.of(self.member, handle) != 0;
        match expr.kind {
            ExprKind::Float(_) => Value::Unknown,
            ExprKind::Integer(_) | ExprKind::Read(_) if !steers => Value::Unknown,
            ExprKind::Integer(bits) => match expr.ty.as_scalar() {
                Some(scalar) => Value::Integer(self.terms.constant(scalar.value(bits))),
                None => Value::Unknown,
            },
            ExprKind::Read(variable) => {
                let slot = self.reach.slot(self.member, variable);
                if matches!(self.values[slot], Value::Unknown) && expr.ty.is_integer() {
                    // From here on it has one term, which facts can be about.
                    let value = self.any(expr.ty);
                    match function.variables[variable].kind {
                        VariableKind::Temporary => self.values[slot] = value,
                        _ => self.set(slot, value),
                    }
                }
                self.values[slot]
            }
            ExprKind::Binary(op @ (BinaryOp::Div | BinaryOp::Rem), left, right)
                if !expr.ty.is_float() =>
            {
                self.binary(handle, op, left, right)
            }
            ExprKind::Binary(op @ (BinaryOp::And | BinaryOp::Or), left, right)
                if !expr.ty.is_vector() =>
            {
                self.short_circuit(op, left, right)
            }
            ExprKind::Select { condition, yes, no } if !function.ty(condition).is_vector() => {
                let test = self.test(condition);
                self.choose(test, yes, no)
            }
            ExprKind::Binary(_, left, right) if !steers || expr.ty.is_float() => {
                self.expr(left);
                self.expr(right);
                Value::Unknown
            }
            kind if !steers || expr.ty.is_float() => {
                function.for_each_operand(kind, &mut |operand| _ = self.expr(operand));
                Value::Unknown
            }
            ExprKind::Convert { operand, .. } if expr.ty.as_scalar() == Some(Scalar::Bool) => {
                Value::Integer(self.test(operand))
            }
            _ => self.steering_expr(handle, expr),
        }
    }

    fn steering_expr(&mut self, handle: Handle<Expr>, expr: &Expr) -> Value {
        let function = self.function;
        let undefined =
            undefined::operation(self.reach.module, function, expr, self.inputs.finite_math);
        if matches!(
            undefined,
            Some(Undefined::Opaque | Undefined::FloatToInteger)
        ) {
            // The copy fixes the result at any value of its type, even that of a comparison.
            self.lose(Subject::Operation(handle), false);
            function.for_each_operand(expr.kind, &mut |operand| _ = self.expr(operand));
            return Value::Unknown;
        }
        match expr.kind {
            ExprKind::Binary(op, left, right) => self.binary(handle, op, left, right),
            ExprKind::Convert { operand, .. } => {
                let value = self.expr(operand);
                self.convert(value, function.ty(operand), expr.ty)
            }
            ExprKind::Offset {
                pointer,
                index,
                is_backward,
            } => {
                let start = self.expr(pointer);
                let index = self.integer(index);
                let stride = self
                    .reach
                    .types
                    .pointee(expr.ty)
                    .map_or(1, |target| self.reach.types.stride(target));
                let bytes = self.terms.times(index, stride.into());
                self.moved(
                    start,
                    if is_backward {
                        BinaryOp::Sub
                    } else {
                        BinaryOp::Add
                    },
                    bytes,
                )
            }
            ExprKind::Distance(left, right) => self.distance(handle, left, right),
            ExprKind::Address(place) => self.address(place),
            ExprKind::Builtin(builtin, arguments) => self.builtin(
                handle,
                self.reach.module.builtins[builtin].behaviour.role,
                arguments,
            ),
            ExprKind::Unary(op, operand) => self.unary(handle, op, operand),
            ExprKind::Sampler(sampler) => {
                Value::Integer(self.terms.constant(sampler.traits().into()))
            }
            ExprKind::Zero => self.zero(expr.ty),
            ExprKind::Vector(parts) => self.vector(parts),
            ExprKind::Swizzle(vector, picked) => {
                let lanes = self.lanes_of(vector);
                let picked: Lanes = (0..picked.len())
                    .map(|position| lanes[usize::from(picked.at(position))])
                    .collect();
                self.with_lanes(&picked)
            }
            ExprKind::Compose(parts) => self.compose(expr.ty, parts),
            ExprKind::Select { condition, yes, no } => {
                self.expr(condition);
                let yes = self.lanes_of(yes);
                let no = self.lanes_of(no);
                self.either_lanes(&yes, &no)
            }
            kind => {
                function.for_each_operand(kind, &mut |operand| _ = self.expr(operand));
                Value::Unknown
            }
        }
    }

    fn distance(&mut self, handle: Handle<Expr>, left: Handle<Expr>, right: Handle<Expr>) -> Value {
        self.expr(left);
        self.expr(right);
        let types = self.reach.types;
        let element = types.pointee(self.function.ty(left));
        let [left, right] = [left, right].map(|side| self.inputs.origins.of(self.member, side));
        if !element.is_some_and(|element| undefined::are_in_step(types, element, left, right)) {
            self.lose(Subject::Operation(handle), false);
        }
        Value::Unknown
    }

    fn short_circuit(&mut self, op: BinaryOp, left: Handle<Expr>, right: Handle<Expr>) -> Value {
        let goes_on = matches!(op, BinaryOp::And);
        let first = self.test(left);
        match self.terms.value(first) {
            Some(constant) if (constant != 0) == goes_on => {
                return Value::Integer(self.test(right));
            }
            Some(_) => return Value::Integer(first),
            None => {}
        }
        let before = self.facts;
        self.facts = before.map(|facts| self.terms.assume(facts, first, goes_on));
        let second = self.test(right);
        self.facts = before;
        Value::Integer(self.terms.exact(op, first, second))
    }

    pub(super) fn lanes(&mut self, value: Value, ty: Type) -> Lanes {
        let Some((scalar, count @ 2..)) = ty.as_number() else {
            return vec![self.term(value, ty)];
        };
        let parts = self
            .split(value, ty)
            .unwrap_or_else(|| vec![Value::Unknown; count.into()]);
        parts
            .into_iter()
            .map(|part| self.term(part, Type::scalar(scalar)))
            .collect()
    }

    pub(super) fn lanes_of(&mut self, expr: Handle<Expr>) -> Lanes {
        let value = self.expr(expr);
        self.lanes(value, self.function.ty(expr))
    }

    pub(super) fn with_lanes(&mut self, lanes: &[Handle<Term>]) -> Value {
        if let [only] = lanes {
            return Value::Integer(*only);
        }
        let parts: Vec<Value> = lanes.iter().map(|&lane| Value::Integer(lane)).collect();
        Value::Parts(self.parts.add_all(&parts))
    }

    pub(super) fn either_lanes(&mut self, a: &[Handle<Term>], b: &[Handle<Term>]) -> Value {
        let lanes: Lanes = a
            .iter()
            .zip(b)
            .map(|(&a, &b)| self.terms.either(a, b))
            .collect();
        self.with_lanes(&lanes)
    }

    fn vector(&mut self, parts: Operands) -> Value {
        let mut lanes = Vec::new();
        for part in parts {
            lanes.extend(self.lanes_of(self.function.operands[part]));
        }
        self.with_lanes(&lanes)
    }

    pub(super) fn convert(&mut self, value: Value, from: Type, to: Type) -> Value {
        let (Some((source, source_lanes)), Some((target, count))) =
            (from.as_number(), to.as_number())
        else {
            let are_pointers = self.reach.types.is_pointer(from) && self.reach.types.is_pointer(to);
            return if are_pointers { value } else { Value::Unknown };
        };
        if source.is_float() {
            return Value::Unknown;
        } else if count == 1 {
            let term = self.term(value, from);
            return Value::Integer(
                self.terms
                    .convert(term, Width::of(source), Width::of(target)),
            );
        } else if matches!(source, Scalar::Bool) {
            // Compilers differ on whether `true` fills a lane with 1 or with -1.
            return Value::Unknown;
        }
        let mut lanes = self.lanes(value, from);
        for lane in &mut lanes {
            *lane = self
                .terms
                .convert(*lane, Width::of(source), Width::of(target));
        }
        if source_lanes == 1 {
            lanes = vec![lanes[0]; count.into()];
        }
        self.with_lanes(&lanes)
    }

    fn unary(&mut self, handle: Handle<Expr>, op: UnaryOp, operand: Handle<Expr>) -> Value {
        let ty = self.function.ty(handle);
        let Some((scalar, _)) = ty.as_number() else {
            return Value::Unknown;
        };
        match op {
            UnaryOp::Plus => return self.expr(operand),
            UnaryOp::Not if ty.is_vector() => {
                self.expr(operand);
                return Value::Unknown;
            }
            UnaryOp::Not => {
                let test = self.test(operand);
                return Value::Integer(self.terms.not(test));
            }
            UnaryOp::Negate | UnaryOp::Complement => {}
        }
        let mut lanes = self.lanes_of(operand);
        let all_ones = self.terms.constant(scalar.value(scalar.wrap(-1)));
        for lane in &mut lanes {
            *lane = match op {
                UnaryOp::Negate => self.arithmetic(handle, BinaryOp::Sub, scalar, ZERO, *lane),
                _ => self
                    .terms
                    .binary(BinaryOp::Sub, Width::of(scalar), all_ones, *lane),
            };
        }
        self.with_lanes(&lanes)
    }

    fn binary(
        &mut self,
        handle: Handle<Expr>,
        op: BinaryOp,
        left: Handle<Expr>,
        right: Handle<Expr>,
    ) -> Value {
        let ty = self.function.ty(left);
        match ty.as_number() {
            Some((scalar, 1)) if !scalar.is_float() => {
                let a = self.integer(left);
                let b = self.integer(right);
                Value::Integer(self.arithmetic(handle, op, scalar, a, b))
            }
            Some((scalar, _)) if !scalar.is_float() && !op.gives_truth() => {
                let mut lanes = self.lanes_of(left);
                let others = self.lanes_of(right);
                for (position, lane) in lanes.iter_mut().enumerate() {
                    *lane =
                        self.arithmetic(handle, op, scalar, *lane, others[position % others.len()]);
                }
                self.with_lanes(&lanes)
            }
            number => {
                self.expr(left);
                self.expr(right);
                match number {
                    Some((_, 2..)) => Value::Unknown,
                    _ => Value::Integer(self.terms.any(Width::TRUTH)),
                }
            }
        }
    }

    /// `a op b`, after noting what the expression needs to be defined as written.
    pub(super) fn arithmetic(
        &mut self,
        expr: Handle<Expr>,
        op: BinaryOp,
        scalar: Scalar,
        a: Handle<Term>,
        b: Handle<Term>,
    ) -> Handle<Term> {
        let subject = Subject::Operation(expr);
        let width = Width::of(scalar);
        match op {
            _ if op.is_comparison() => return self.terms.exact(op, a, b),
            BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul if scalar.is_signed() => {
                let exact = self.terms.exact(op, a, b);
                self.need_fit(subject, exact, width);
            }
            BinaryOp::Shl | BinaryOp::Shr => {
                self.need_fit(subject, b, Width::unsigned(width.bits.ilog2() as u8))
            }
            BinaryOp::Div | BinaryOp::Rem => {
                let is_zero = self.terms.not(b);
                self.need_index(subject, false, is_zero, ONE);
                if scalar.is_signed() && self.terms.value(b).is_none_or(|divisor| divisor == -1) {
                    let exact = self.terms.exact(BinaryOp::Div, a, b);
                    self.need_fit(subject, exact, width);
                }
            }
            _ => {}
        }
        self.terms.binary(op, width, a, b)
    }

    pub(super) fn moved(&mut self, pointer: Value, op: BinaryOp, bytes: Handle<Term>) -> Value {
        match pointer {
            Value::Pointer { object, offset } => Value::Pointer {
                object,
                offset: self.terms.exact(op, offset, bytes),
            },
            _ => Value::Unknown,
        }
    }
}

//! Expressions: their effects become statements, and their values stay trees.
//!
//! The trees are kept whole where they can be, since a compiler fuses `a * b + c` only within one.

use super::Lowerer;
use super::order::Cell;
use crate::base::constant::Constant;
use crate::base::handle::Handle;
use crate::base::operator::{BinaryOp, UnaryOp};
use crate::base::types::{Kind, Scalar, Space, Type};
use crate::front::builtins::Role;
use crate::front::tree::{self, ExprId, FunctionId};
use crate::ir::{
    Block, Expr, ExprKind, Operands, Sampler, Span, StatementKind, Variable, VariableKind,
};

/// A taller expression is cut into statements, since drivers parse on a small stack.
const HEIGHT: u16 = 14;
/// The levels that a product may add to that, so that it stays with the sum that it is in.
const PRODUCT_HEIGHT: u16 = 4;

impl Lowerer<'_> {
    /// Makes new nodes stand for this expression.
    #[inline(always)]
    pub(super) fn enter(&mut self, id: ExprId) {
        let source = self.tree.expr(id);
        self.builder.span = Span {
            token: source.token,
            first: source.first,
            last: source.last,
        };
    }

    #[inline(always)]
    fn node(&mut self, id: ExprId, kind: ExprKind) -> Handle<Expr> {
        self.enter(id);
        self.builder.expr(kind, self.tree.ty(id).value())
    }

    /// Lowers an expression that has a value.
    pub(super) fn value(&mut self, id: ExprId) -> Handle<Expr> {
        let source = self.tree.expr(id);
        let value = match source.kind {
            _ if self.is_folded(source) => {
                return self.constant(id);
            }
            tree::ExprKind::Variable(variable) => return self.variable_value(id, variable),
            tree::ExprKind::Literal | tree::ExprKind::Error => return self.constant(id),
            tree::ExprKind::Named => {
                self.node(id, ExprKind::Named(self.syntax.token(source.token).symbol))
            }
            tree::ExprKind::Binary(op, left, right) => self.binary(id, op, left, right),
            tree::ExprKind::Convert(operand) => self.convert(id, operand, false),
            tree::ExprKind::Cast(operand) => self.convert(id, operand, true),
            tree::ExprKind::Unary(op, operand) => {
                let operand = self.value(operand);
                self.node(id, ExprKind::Unary(op, operand))
            }
            tree::ExprKind::Temporary(variable)
                if self.source.is_none() || self.is_handle(source.ty) =>
            {
                self.initial_value(self.tree.variable(variable).init.unwrap_or(id), source.ty)
            }
            tree::ExprKind::Deref(_)
            | tree::ExprKind::Index(..)
            | tree::ExprKind::Lane(..)
            | tree::ExprKind::Member(..)
            | tree::ExprKind::String
            | tree::ExprKind::Temporary(_) => self.load(id),
            tree::ExprKind::Swizzle(vector) => self.swizzle(id, vector),
            tree::ExprKind::AddressOf(lvalue) | tree::ExprKind::Decay(lvalue) => {
                self.address(id, lvalue)
            }
            tree::ExprKind::Assign(left, right) => self.assign(id, left, right, true),
            tree::ExprKind::Update(op, left, right) => self.update(id, op, left, right, true),
            tree::ExprKind::Step {
                target,
                op,
                postfix,
            } => self.step(id, op, target, postfix, true),
            tree::ExprKind::Conditional(condition, yes, no) => {
                self.conditional(id, condition, yes, no)
            }
            tree::ExprKind::Comma(first, second) => {
                self.discard(first);
                self.value(second)
            }
            tree::ExprKind::Vector(parts) => {
                let parts = self.operands(self.tree.list(parts));
                self.node(id, ExprKind::Vector(parts))
            }
            tree::ExprKind::Aggregate(_) => return self.initial_value(id, source.ty),
            tree::ExprKind::Call(callee, arguments) => {
                let target = self.call(id, callee, arguments);
                self.result(id, target)
            }
            tree::ExprKind::Builtin(builtin, arguments) => self.builtin(id, builtin, arguments),
            tree::ExprKind::Block(block) => self.statement_expression(id, block),
        };
        if self.builder.function.exprs[value].height < HEIGHT {
            value
        } else {
            self.shorten(value)
        }
    }

    /// Effects that a constant condition rules out stay, since other defines may switch them on.
    #[inline(always)]
    fn is_folded(&self, source: &tree::Expr) -> bool {
        matches!(source.constant, Constant::Integer(_))
            && (!source.is_driver_dependent && !source.has_effects || self.source.is_none())
    }

    /// No variable can be set to one of these.
    fn is_handle(&self, ty: Type) -> bool {
        matches!(self.tree.types.kind(ty), Kind::Sampler | Kind::Image(..))
    }

    fn shorten(&mut self, value: Handle<Expr>) -> Handle<Expr> {
        let expr = &self.builder.function.exprs[value];
        let may_fuse = matches!(
            expr.kind,
            ExprKind::Binary(BinaryOp::Mul, ..) | ExprKind::Unary(UnaryOp::Negate, _)
        );
        if self.source.is_none() || may_fuse && expr.height < HEIGHT + PRODUCT_HEIGHT {
            return value;
        }
        self.builder.keep_any(value, &self.tree.types)
    }

    /// Lowers an expression whose value is not wanted.
    pub(super) fn discard(&mut self, id: ExprId) {
        let source = self.tree.expr(id);
        match source.kind {
            tree::ExprKind::Assign(left, right) => _ = self.assign(id, left, right, false),
            tree::ExprKind::Update(op, left, right) => _ = self.update(id, op, left, right, false),
            tree::ExprKind::Step {
                target,
                op,
                postfix,
            } => _ = self.step(id, op, target, postfix, false),
            tree::ExprKind::Call(callee, arguments) => _ = self.call(id, callee, arguments),
            tree::ExprKind::Block(block) => self.statement(block),
            _ if self.source.is_none() || self.is_folded(source) => {}
            tree::ExprKind::Variable(_) | tree::ExprKind::String => {}
            tree::ExprKind::Cast(operand) | tree::ExprKind::Convert(operand) => {
                self.discard(operand)
            }
            tree::ExprKind::Deref(pointer)
                if self.tree.types.size(source.ty).is_none() || source.ty.is_void() =>
            {
                self.discard(pointer)
            }
            tree::ExprKind::Comma(first, second) => {
                self.discard(first);
                self.discard(second);
            }
            tree::ExprKind::Conditional(condition, yes, no)
                if !self.tree.ty(condition).is_vector() =>
            {
                let condition = self.value(condition);
                let then = self.nested(|this| this.discard(yes));
                let otherwise = self.nested(|this| this.discard(no));
                self.enter(id);
                self.builder.branch(condition, then, otherwise);
            }
            tree::ExprKind::Builtin(builtin, arguments) if source.ty.is_void() => {
                _ = self.builtin(id, builtin, arguments)
            }
            _ if source.is_lvalue
                && (source.ty.is_void() || self.tree.types.element(source.ty).is_some()) =>
            {
                self.place(id);
            }
            _ => {
                let value = self.value(id);
                self.builder.keep_any(value, &self.tree.types);
            }
        }
    }

    fn constant(&mut self, id: ExprId) -> Handle<Expr> {
        let kind = match self.tree.expr(id).constant {
            Constant::Integer(value) => ExprKind::Integer(value),
            Constant::Float(value) => ExprKind::Float(value),
            Constant::None => ExprKind::Zero,
        };
        self.node(id, kind)
    }

    /// Two operands whose order C leaves open.
    #[inline(always)]
    pub(super) fn pair(&mut self, left: ExprId, right: ExprId) -> [Handle<Expr>; 2] {
        if !self.tree.expr(left).has_effects && !self.tree.expr(right).has_effects {
            return [self.value(left), self.value(right)];
        }
        // The tree has the pointer first even in `i + p` and `i[p]`.
        let is_swapped = self.tree.expr(right).first < self.tree.expr(left).first;
        let [first, second] = if is_swapped {
            [right, left]
        } else {
            [left, right]
        };
        self.order.begin_operands();
        let first = self.value(first);
        self.order.next_operand();
        let second = self.value(second);
        self.order.end_operands();
        if is_swapped {
            [second, first]
        } else {
            [first, second]
        }
    }

    fn operands(&mut self, ids: &[ExprId]) -> Operands {
        let mut interferes = false;
        for &id in ids {
            interferes |= self.tree.expr(id).has_effects;
        }
        if interferes {
            self.order.begin_operands();
        }
        let mut values = Vec::with_capacity(ids.len());
        for &id in ids {
            values.push(self.value(id));
            self.next_operand_if(interferes);
        }
        if interferes {
            self.order.end_operands();
        }
        self.builder.operands(&values)
    }

    fn binary(&mut self, id: ExprId, op: BinaryOp, left: ExprId, right: ExprId) -> Handle<Expr> {
        if op.is_logical() && !self.tree.ty(id).is_vector() {
            return self.short_circuit(id, op, left, right);
        }
        let types = &self.tree.types;
        let moves_pointer = types.is_pointer(self.tree.ty(left)) && !op.gives_truth();
        let is_distance = moves_pointer && types.is_pointer(self.tree.ty(right));
        let [left, right] = self.pair(left, right);
        let kind = if is_distance {
            ExprKind::Distance(left, right)
        } else if moves_pointer {
            ExprKind::Offset {
                pointer: left,
                index: right,
                is_backward: op == BinaryOp::Sub,
            }
        } else {
            ExprKind::Binary(op, left, right)
        };
        self.node(id, kind)
    }

    fn short_circuit(
        &mut self,
        id: ExprId,
        op: BinaryOp,
        left: ExprId,
        right: ExprId,
    ) -> Handle<Expr> {
        let left = self.value(left);
        let (steps, right) = self.nested_value(right);
        if steps.is_empty() {
            return self.node(id, ExprKind::Binary(op, left, right));
        }
        self.enter(id);
        let result = self.builder.scratch(Type::INT);
        let truth = self.truth(right);
        let evaluated = self.setting(result, steps, truth);
        let known = self.builder.int(i64::from(op == BinaryOp::Or));
        let skipped = self.setting(result, Block::EMPTY, known);
        if op == BinaryOp::And {
            self.builder.branch(left, evaluated, skipped);
        } else {
            self.builder.branch(left, skipped, evaluated);
        }
        self.builder.read(result)
    }

    /// 1 if the value is not zero, and else 0.
    fn truth(&mut self, value: Handle<Expr>) -> Handle<Expr> {
        if matches!(self.builder.function.exprs[value].kind, ExprKind::Binary(op, ..) if op.gives_truth())
        {
            return value;
        }
        let fails = self.builder.not(value);
        self.builder.not(fails)
    }

    fn nested_value(&mut self, id: ExprId) -> (Block, Handle<Expr>) {
        let mut value = Handle::at(0);
        let steps = self.nested(|this| value = this.value(id));
        (steps, value)
    }

    fn setting(&mut self, result: Handle<Variable>, steps: Block, value: Handle<Expr>) -> Block {
        self.builder.block(|builder| {
            builder.splice(steps);
            builder.assign(result, value);
        })
    }

    fn conditional(
        &mut self,
        id: ExprId,
        condition: ExprId,
        yes: ExprId,
        no: ExprId,
    ) -> Handle<Expr> {
        if self.tree.ty(condition).is_vector() {
            let operands = self.operands(&[condition, yes, no]);
            let [condition, yes, no] =
                [0, 1, 2].map(|position| self.builder.function.operand(operands, position));
            return self.node(id, ExprKind::Select { condition, yes, no });
        }
        let ty = self.tree.ty(id);
        let is_sampler = matches!(self.tree.types.kind(ty), Kind::Sampler);
        let mut condition = self.value(condition);
        if is_sampler && self.source.is_some() {
            condition = self.builder.keep(condition);
        }
        let is_chain = matches!(self.tree.expr(no).kind, tree::ExprKind::Conditional(..));
        let outer_variables = self.builder.function.variables.len();
        let (then, yes) = self.nested_value(yes);
        let (otherwise, no) = self.nested_value(no);
        self.enter(id);
        if then.is_empty() && otherwise.is_empty() {
            return self.node(id, ExprKind::Select { condition, yes, no });
        }
        if is_sampler {
            self.builder.branch(condition, then, otherwise);
            let condition = self.builder.again(condition);
            return self.node(id, ExprKind::Select { condition, yes, no });
        }
        // A chain has one result. With one for each link, the analyses would take quadratic time.
        if let ExprKind::Read(result) = self.builder.function.exprs[no].kind
            && is_chain
            && result.index() >= outer_variables
            && self.builder.function.variables[result].kind == VariableKind::Scratch
        {
            let then = self.setting(result, then, yes);
            self.builder.branch(condition, then, otherwise);
            return self.builder.read(result);
        }
        let result = self.builder.scratch(ty);
        let then = self.setting(result, then, yes);
        let otherwise = self.setting(result, otherwise, no);
        self.builder.branch(condition, then, otherwise);
        self.builder.read(result)
    }

    fn convert(&mut self, id: ExprId, operand: ExprId, is_cast: bool) -> Handle<Expr> {
        let from = self.tree.ty(operand);
        let to = self.tree.ty(id);
        if to.as_number().is_none() {
            match (self.tree.types.kind(to), self.tree.integer(operand)) {
                (Kind::Sampler, Some(bits)) => {
                    return self.node(id, ExprKind::Sampler(Sampler(bits as u8)));
                }
                (Kind::Pointer(_) | Kind::Event, Some(0)) => return self.node(id, ExprKind::Zero),
                _ => {}
            }
        }
        let operand = self.value(operand);
        let is_null = matches!(self.builder.function.exprs[operand].kind, ExprKind::Zero);
        if is_null && self.tree.types.is_pointer(from) {
            return self.node(id, ExprKind::Zero);
        }
        if from.id == to.id
            && to
                .as_number()
                .is_none_or(|(scalar, _)| !matches!(scalar, Scalar::Half | Scalar::Double))
        {
            return operand;
        }
        let converted = self.node(id, ExprKind::Convert { operand, is_cast });
        // Finding its object takes statements, which must stay under the conditions around it.
        if from.is_integer() && self.tree.types.is_pointer(to) && self.source.is_some() {
            return self.builder.keep(converted);
        }
        converted
    }

    /// A function may read and write the private memory that its arguments lead to.
    fn note_lent_memory(&mut self, arguments: tree::List) {
        let types = &self.tree.types;
        for &argument in self.tree.list(arguments) {
            let ty = self.tree.ty(argument);
            let is_lent = match types.pointee(ty) {
                Some(target) => matches!(target.space, Space::Private | Space::Generic),
                None => ty.as_number().is_none() && types.holds_pointer(ty),
            };
            if is_lent {
                return self.note_use(Cell::PrivateMemory, true);
            }
        }
    }

    fn call_target(&mut self, id: ExprId) -> Option<Handle<Variable>> {
        let ty = self.tree.ty(id);
        if ty.is_void() {
            None
        } else {
            Some(self.builder.temporary(ty))
        }
    }

    fn result(&mut self, id: ExprId, target: Option<Handle<Variable>>) -> Handle<Expr> {
        self.node(id, target.map_or(ExprKind::Zero, ExprKind::Read))
    }

    fn call(
        &mut self,
        id: ExprId,
        callee: FunctionId,
        passed: tree::List,
    ) -> Option<Handle<Variable>> {
        let arguments = self.operands(self.tree.list(passed));
        self.enter(id);
        self.note_lent_memory(passed);
        let callee = self.functions[callee as usize];
        let target = self.call_target(id);
        self.builder.function.callees.push(callee);
        self.builder.push(StatementKind::Call {
            target,
            callee,
            arguments,
        });
        target
    }

    fn builtin(&mut self, id: ExprId, index: u32, passed: tree::List) -> Handle<Expr> {
        let behaviour = self.tree.builtins[index as usize].behaviour;
        let builtin = Handle::at(index as usize);
        let mut arguments = self.operands(self.tree.list(passed));
        self.enter(id);
        if matches!(behaviour.role, Role::Reinterpret)
            && !matches!(self.tree.ty(id).as_number(), Some((_, 3)))
        {
            let whole = self.with_fourth_lane(self.builder.function.operand(arguments, 0));
            arguments = self.builder.operands(&[whole]);
        }
        if behaviour.is_pure() {
            return self.node(id, ExprKind::Builtin(builtin, arguments));
        }
        self.note_lent_memory(passed);
        let target = self.call_target(id);
        self.builder.push(StatementKind::Builtin {
            target,
            builtin,
            arguments,
        });
        self.result(id, target)
    }
}

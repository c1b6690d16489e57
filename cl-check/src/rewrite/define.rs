//! Gives a result to each operation, load and variable that may have none as written.

use super::draft::Draft;
use super::mutation::keeps;
use crate::base::handle::Handle;
use crate::base::operator::BinaryOp;
use crate::base::types::{Scalar, Type};
use crate::facts::reach::Member;
use crate::facts::site::Subject;
use crate::facts::undefined::{self, Undefined};
use crate::ir::{Builder, Expr, ExprKind, Rewrite, StatementKind, Support};

pub fn run(draft: &mut Draft) {
    let reach = &draft.assessment.reach;
    for member in reach.all() {
        let builder = Builder::new(draft.take(member));
        let mut pass = Define {
            draft,
            member,
            builder,
        };
        for expr in reach.function(member).exprs.handles() {
            if pass.draft.is_open(member, Subject::Operation(expr)) {
                pass.operation(expr);
            }
        }
        pass.body();
        let function = pass.builder.function;
        draft.put(member, function);
    }
    for &slot in draft.assessment.unset.iter().filter(|_| keeps("zero")) {
        let (member, variable) = reach.owner(slot);
        draft.module.functions[Handle::at(member.index())].variables[variable].starts_zeroed = true;
    }
}

struct Define<'a, 'b> {
    draft: &'b mut Draft<'a>,
    member: Handle<Member>,
    builder: Builder,
}

impl Rewrite for Define<'_, '_> {
    fn builder(&mut self) -> &mut Builder {
        &mut self.builder
    }

    /// A compiler makes a volatile load once, and assumes nothing about its value.
    fn statement(&mut self, kind: StatementKind) {
        let is_unstable =
            |target| self.draft.is_open(self.member, Subject::Result(target)) && keeps("pin");
        match kind {
            StatementKind::Load { target, place, .. } if is_unstable(target) => {
                self.builder.push(StatementKind::Load {
                    target,
                    place,
                    is_volatile: true,
                })
            }
            StatementKind::Builtin {
                target: Some(target),
                ..
            } if is_unstable(target) => {
                self.builder.push(kind);
                let result = self.builder.read(target);
                let frozen = self.builder.support(
                    Support::Freeze,
                    &[result],
                    self.builder.function.ty(result),
                );
                self.builder.assign(target, frozen);
            }
            // An exit that is never taken, and that no compiler can remove.
            StatementKind::Loop { label, body, step }
                if self.builder.function.labels[label].is_idle =>
            {
                let body = self.builder.block(|builder| {
                    let zero = builder.int(0);
                    let never = builder.support(Support::Freeze, &[zero], Type::INT);
                    builder.when(never, |builder| builder.push(StatementKind::Break(label)));
                    builder.splice(body);
                });
                self.descend(StatementKind::Loop { label, body, step })
            }
            _ => self.descend(kind),
        }
    }
}

impl Define<'_, '_> {
    /// Replaces the node, so that its users and the facts still find it.
    fn operation(&mut self, handle: Handle<Expr>) {
        let assessment = self.draft.assessment;
        let expr = self.builder.function.exprs[handle];
        let undefined = undefined::operation(
            assessment.reach.module,
            &self.builder.function,
            &expr,
            assessment.finite_math,
        );
        let mut operands = Vec::new();
        self.builder
            .function
            .for_each_operand(expr.kind, &mut |operand| operands.push(operand));
        self.builder.span = expr.span;
        let defined = match (undefined, expr.kind, &operands[..]) {
            (Some(Undefined::Overflow), ExprKind::Binary(op, ..), &[a, b]) if keeps("wrap") => {
                self.wrapping(op, a, b)
            }
            (Some(Undefined::Overflow), _, &[a]) => {
                let zero = self.builder.expr(ExprKind::Zero, expr.ty);
                self.wrapping(BinaryOp::Sub, zero, a)
            }
            (Some(Undefined::Shift), ExprKind::Binary(op, ..), &[value, count]) => {
                self.shift(op, value, count)
            }
            (Some(Undefined::Division), ExprKind::Binary(op, ..), _) if keeps("divide") => {
                let support = if op == BinaryOp::Div {
                    Support::Divide
                } else {
                    Support::Remainder
                };
                self.builder.support(support, &operands, expr.ty)
            }
            (Some(Undefined::FloatToInteger), _, &[float]) if keeps("convert") => {
                self.conversion(expr, float)
            }
            (Some(Undefined::Abs), _, &[value]) => self.abs(value, expr.ty),
            (Some(Undefined::Clamp), _, &[value, low, high]) => {
                let [low, high] = [low, high].map(|end| self.builder.convert(end, expr.ty));
                let raised = self
                    .draft
                    .call(&mut self.builder, "max", &[value, low], expr.ty);
                self.draft
                    .call(&mut self.builder, "min", &[raised, high], expr.ty)
            }
            (Some(Undefined::Mul24), _, &[a, b, ref addend @ ..]) => {
                let product = self.wrapping(BinaryOp::Mul, a, b);
                addend.first().map_or(product, |&addend| {
                    self.wrapping(BinaryOp::Add, product, addend)
                })
            }
            (Some(Undefined::Opaque), ..) => {
                let result = self.builder.again(handle);
                self.builder.support(Support::Freeze, &[result], expr.ty)
            }
            // A float is a site only as the coordinate of an image, which a driver turns into integers.
            (None, ..) if expr.ty.is_float() => {
                let mut coordinate = self.builder.again(handle);
                if assessment.finite_math {
                    coordinate = self
                        .builder
                        .support(Support::Freeze, &[coordinate], expr.ty);
                }
                self.builder
                    .support(Support::Fit(Scalar::Int), &[coordinate], expr.ty)
            }
            _ => return,
        };
        self.builder.function.exprs[handle] = self.builder.function.exprs[defined];
    }

    /// The same bits in another integer type of the same size.
    fn reinterpret(&mut self, value: Handle<Expr>, ty: Type) -> Handle<Expr> {
        if ty.is_vector() && self.builder.function.ty(value).id != ty.id {
            self.builder.support(Support::Reinterpret, &[value], ty)
        } else {
            self.builder.convert(value, ty)
        }
    }

    fn unsigned(&mut self, value: Handle<Expr>) -> Handle<Expr> {
        let Some((scalar, lanes)) = self.builder.function.ty(value).as_number() else {
            return value;
        };
        self.reinterpret(value, Type::number(scalar.unsigned(), lanes))
    }

    fn wrapping(&mut self, op: BinaryOp, a: Handle<Expr>, b: Handle<Expr>) -> Handle<Expr> {
        let ty = self.builder.function.ty(a);
        let [a, b] = [a, b].map(|operand| self.unsigned(operand));
        let result = self.builder.binary(op, a, b);
        self.reinterpret(result, ty)
    }

    fn shift(&mut self, op: BinaryOp, value: Handle<Expr>, count: Handle<Expr>) -> Handle<Expr> {
        let ty = self.builder.function.ty(value);
        let bits = ty
            .as_number()
            .map_or(32, |(scalar, _)| scalar.size() as i64 * 8);
        let count = self
            .builder
            .with_constant(BinaryOp::BitAnd, count, bits - 1);
        let value = if op == BinaryOp::Shl {
            self.unsigned(value)
        } else {
            value
        };
        let result = self.builder.binary(op, value, count);
        self.reinterpret(result, ty)
    }

    fn conversion(&mut self, expr: Expr, float: Handle<Expr>) -> Handle<Expr> {
        let target = expr
            .ty
            .as_number()
            .map_or(Scalar::Int, |(scalar, _)| scalar);
        let fitted = self.builder.support(
            Support::Fit(target),
            &[float],
            self.builder.function.ty(float).value(),
        );
        let kind = match expr.kind {
            ExprKind::Builtin(builtin, _) => {
                ExprKind::Builtin(builtin, self.builder.operands(&[fitted]))
            }
            _ => ExprKind::Convert {
                operand: fitted,
                is_cast: false,
            },
        };
        self.builder.expr(kind, expr.ty)
    }

    /// Of a value and its negation, both unsigned, the lesser is the size.
    fn abs(&mut self, value: Handle<Expr>, ty: Type) -> Handle<Expr> {
        let unsigned = self.unsigned(value);
        let wide = ty
            .as_scalar()
            .map_or(ty, |scalar| Type::scalar(scalar.max(Scalar::Uint)));
        let zero = self.builder.expr(ExprKind::Zero, wide);
        let widened = self.builder.convert(unsigned, wide);
        let negated = self.builder.binary(BinaryOp::Sub, zero, widened);
        let negated = self.builder.convert(negated, ty);
        self.draft
            .call(&mut self.builder, "min", &[unsigned, negated], ty)
    }
}

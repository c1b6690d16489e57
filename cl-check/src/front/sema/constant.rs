//! What counts as a constant expression.

use crate::base::operator::BinaryOp;
use crate::base::types::Space;
use crate::front::builtins::Role;
use crate::front::tree::{ExprId, ExprKind, Storage, Tree};

impl Tree {
    /// Whether a folded expression is an integer constant expression in C's strict sense: one with no
    /// floating-point arithmetic, which compilers refuse in an array's length.
    pub fn is_strict_integer(&self, id: ExprId) -> bool {
        let expr = self.expr(id);
        let mut strict = expr.ty.is_integer();
        match expr.kind {
            ExprKind::Cast(operand)
                if matches!(self.expr(operand).kind, ExprKind::Literal | ExprKind::Named) => {}
            _ => self.for_each_operand(id, &mut |operand| {
                strict &= !self.expr(operand).constant.is_known() || self.is_strict_integer(operand)
            }),
        }
        strict
    }

    /// The address of `((T*)0)->field`, by which macros find a field's offset.
    pub fn offset_from_null(&self, place: ExprId) -> Option<i64> {
        match self.expr(place).kind {
            ExprKind::Member(whole, index) => {
                let field = &self.types.record(self.ty(whole))?.fields[index as usize];
                Some(
                    self.offset_from_null(whole)?
                        .wrapping_add(field.offset as i64),
                )
            }
            ExprKind::Deref(pointer) => match self.expr(pointer).kind {
                ExprKind::Cast(zero) => self.integer(zero).filter(|&address| address == 0),
                _ => None,
            },
            _ => None,
        }
    }

    /// The first part of an initialiser that cannot be computed before the program runs.
    pub fn first_runtime_part(&self, id: ExprId) -> Option<ExprId> {
        let expr = self.expr(id);
        match expr.kind {
            _ if expr.constant.is_known() || expr.ty.is_error() => return None,
            ExprKind::Variable(variable) => {
                let variable = self.variable(variable);
                let is_fixed = variable.ty.is_const() || variable.ty.space == Space::Constant;
                return (!is_fixed || variable.init.is_none() || !variable.has_constant_init)
                    .then_some(id);
            }
            ExprKind::AddressOf(place) | ExprKind::Decay(place) => {
                let is_static = |variable| {
                    self.variable(variable).storage == Storage::Static
                        || self.variable(variable).ty.space == Space::Constant
                };
                return match self.expr(self.whole_object(place)).kind {
                    ExprKind::Variable(variable) => (!is_static(variable)).then_some(id),
                    ExprKind::String => None,
                    ExprKind::Deref(pointer) => self.first_runtime_part(pointer),
                    ExprKind::Index(pointer, index) => self
                        .first_runtime_part(pointer)
                        .or(self.first_runtime_part(index)),
                    _ => Some(id),
                };
            }
            ExprKind::Index(text, _) if matches!(self.expr(text).kind, ExprKind::Decay(text) if matches!(self.expr(text).kind, ExprKind::String)) =>
                {}
            ExprKind::Index(..) | ExprKind::Deref(_)
                if self
                    .root_variable(id)
                    .is_none_or(|table| !self.variable(table).has_constant_init) =>
            {
                return Some(id);
            }
            ExprKind::Binary(BinaryOp::Div | BinaryOp::Rem, _, divisor)
                if self.integer(divisor) == Some(0) =>
            {
                return Some(id);
            }
            ExprKind::Builtin(builtin, _)
                if self.builtins[builtin as usize].behaviour.role == Role::Reinterpret => {}
            ExprKind::Step { .. }
            | ExprKind::Assign(..)
            | ExprKind::Update(..)
            | ExprKind::Call(..)
            | ExprKind::Builtin(..)
            | ExprKind::Block(_) => return Some(id),
            _ => {}
        }
        let mut found = None;
        self.for_each_operand(id, &mut |operand| {
            found = found.or_else(|| self.first_runtime_part(operand))
        });
        found
    }
}

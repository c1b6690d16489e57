//! Operators that name or change an object: `*`, `&`, `[]`, assignment, `++` and `--`.

use super::member::swizzle_lanes;
use super::primary::ENABLE_HALF;
use super::{Purpose, Sema};
use crate::base::constant::Constant;
use crate::base::lint::Lint;
use crate::base::operator::BinaryOp;
use crate::base::text::token::TokenId;
use crate::base::types::{GNU_VECTOR, Kind, Scalar, Space, Type};
use crate::front::tree::{ExprId, ExprKind};

impl Sema<'_> {
    pub fn deref(&mut self, pointer: ExprId, token: TokenId) -> ExprId {
        let pointer = self.value(pointer);
        let ty = self.tree.ty(pointer);
        if let Some(target) = self.tree.types.pointee(ty) {
            return self.lvalue(ExprKind::Deref(pointer), target, token, &[pointer]);
        }
        if !ty.is_error() {
            self.error(
                token,
                format!(
                    "`*` needs a pointer, and this is `{}`",
                    self.spell(ty.value())
                ),
            );
        }
        self.invalid(token)
    }

    pub fn address_of(&mut self, place: ExprId, token: TokenId) -> ExprId {
        let expr = *self.tree.expr(place);
        match (expr.kind, self.tree.types.kind(expr.ty)) {
            (_, Kind::Error) => return place,
            (ExprKind::Swizzle(_) | ExprKind::Lane(..), _) => {
                _ = self
                    .error(token, "a vector's component has no address")
                    .help("copy it to a variable first")
            }
            (_, Kind::Image(..) | Kind::Sampler) => {
                _ = self.error(
                    token,
                    format!("a `{}` has no address", self.spell(expr.ty.value())),
                )
            }
            _ if !expr.is_lvalue => {
                _ = self.error(
                    token,
                    "`&` needs a variable or an element, and this is a temporary value",
                )
            }
            _ => {
                self.count_address(place, 1);
                let ty = self.tree.types.pointer_to(expr.ty);
                return self.node(
                    ExprKind::AddressOf(place),
                    ty,
                    Constant::None,
                    token,
                    &[place],
                );
            }
        }
        self.invalid(token)
    }

    pub fn count_address(&mut self, place: ExprId, change: i32) {
        if let Some(variable) = self.tree.root_variable(place) {
            let count = &mut self.tree.variables.as_mut_slice()[variable as usize].addresses_taken;
            *count = count.saturating_add_signed(change);
        }
    }

    pub fn index(&mut self, base: ExprId, index: ExprId, token: TokenId) -> ExprId {
        let (mut base, mut index) = (self.value(base), self.value(index));
        if self.tree.ty(base).is_integer() && self.tree.types.is_pointer(self.tree.ty(index)) {
            (base, index) = (index, base);
        }
        let (ty, index_type) = (self.tree.ty(base), self.tree.ty(index));
        match self.tree.types.kind(ty) {
            _ if ty.is_error() || index_type.is_error() => {}
            Kind::Pointer(_) | Kind::Number(_, 2..) if !index_type.is_integer() => {
                let help = index_type
                    .is_scalar_number()
                    .then(|| format!("convert it: `(int)({})`", self.quote(index)));
                let diagnostic = self.error(
                    token,
                    format!(
                        "an index must be an integer, not `{}`",
                        self.spell(index_type.value())
                    ),
                );
                if let Some(help) = help {
                    diagnostic.help(help);
                }
            }
            Kind::Pointer(target) if !self.has_stride(target, token) => {}
            Kind::Pointer(target) => {
                if let ExprKind::Decay(array) = self.tree.expr(base).kind {
                    self.count_address(array, -1);
                }
                return self.lvalue(ExprKind::Index(base, index), target, token, &[base, index]);
            }
            Kind::Number(scalar, 2..) => {
                if ty.flags & GNU_VECTOR == 0 {
                    self.warn(
                        Lint::VectorSubscript,
                        token,
                        "a subscript on a vector is an extension that some drivers refuse",
                    )
                    .help("name the component, as in `.x` or `.s0`, or use an array");
                }
                let id = self.node(
                    ExprKind::Lane(base, index),
                    Type::scalar(scalar).within(ty),
                    Constant::None,
                    token,
                    &[base, index],
                );
                self.expr_mut(id).is_lvalue = self.tree.expr(base).is_lvalue;
                return id;
            }
            kind => {
                let diagnostic = self.error(
                    token,
                    format!(
                        "`{}` cannot be indexed: it is not an array or a pointer",
                        self.spell(ty.value())
                    ),
                );
                if let Kind::Image(..) = kind {
                    diagnostic.help("use `read_imagef` or `write_imagef`");
                }
            }
        }
        self.invalid(token)
    }

    /// Whether `place` can be changed; reports it if not.
    fn is_modifiable(&mut self, place: ExprId, token: TokenId) -> bool {
        let expr = *self.tree.expr(place);
        let variable = self.tree.root_variable(place);
        let reason = match self.tree.types.kind(expr.ty) {
            Kind::Error => return false,
            _ if !expr.is_lvalue => "it is a value, not a variable or an element".to_owned(),
            _ if matches!(expr.ty.space, Space::Constant) => {
                "it is in constant memory, which is read-only".to_owned()
            }
            _ if expr.ty.is_const() => "it is `const`".to_owned(),
            Kind::Array(..) => "it is an array; assign to its elements".to_owned(),
            Kind::Record(id) if self.tree.types.records[id as usize].holds_const => {
                "it has a `const` field".to_owned()
            }
            Kind::Record(id) if !self.tree.types.records[id as usize].is_complete => {
                "its type is incomplete".to_owned()
            }
            Kind::Void | Kind::Image(..) | Kind::Sampler => {
                format!("it is a `{}`", self.spell(expr.ty.value()))
            }
            Kind::Atomic(_) => {
                "it is an atomic; use `atomic_store` or `atomic_fetch_add`".to_owned()
            }
            Kind::Number(Scalar::Half, 1) if !self.half_enabled => {
                format!(
                    "writing a `half` needs the extension cl_khr_fp16; use `vstore_half`, or {ENABLE_HALF}"
                )
            }
            Kind::Number(..) if self.repeats_component(place) => {
                "it names a component twice".to_owned()
            }
            _ => {
                if let Some(variable) = variable {
                    self.tree.variables.as_mut_slice()[variable as usize].reassigned = true;
                }
                return true;
            }
        };
        let declared = self
            .declaration_behind(place)
            .filter(|_| expr.ty.is_const() || expr.ty.space == Space::Constant)
            .and_then(|token| self.locate(token));
        let diagnostic = self.error(
            token,
            format!("cannot assign to `{}`: {reason}", self.quote(place)),
        );
        if declared.is_some() {
            diagnostic.note("declared here", declared);
        }
        false
    }

    /// The declaration of the variable or pointer through which `place` is reached.
    fn declaration_behind(&self, place: ExprId) -> Option<TokenId> {
        match self.tree.expr(place).kind {
            ExprKind::Variable(variable) => Some(self.tree.variable(variable).token),
            ExprKind::Index(inner, _)
            | ExprKind::Deref(inner)
            | ExprKind::Decay(inner)
            | ExprKind::Member(inner, _)
            | ExprKind::Swizzle(inner) => self.declaration_behind(inner),
            _ => None,
        }
    }

    fn repeats_component(&self, place: ExprId) -> bool {
        let expr = self.tree.expr(place);
        let ExprKind::Swizzle(vector) = expr.kind else {
            return false;
        };
        if !expr.ty.is_vector() {
            return self.repeats_component(vector);
        }
        let lanes = swizzle_lanes(
            self.spelling(expr.token),
            self.tree
                .ty(vector)
                .as_number()
                .map_or(0, |number| number.1),
        )
        .unwrap_or_default();
        (1..lanes.len()).any(|index| lanes[..index].contains(&lanes[index]))
            || self.repeats_component(vector)
    }

    pub fn assign(&mut self, place: ExprId, value: ExprId, token: TokenId) -> ExprId {
        if !self.is_modifiable(place, token) {
            return self.invalid(token);
        }
        let ty = self.tree.ty(place).value();
        let value = self.convert(value, ty, Purpose::Assign);
        self.node(
            ExprKind::Assign(place, value),
            ty,
            Constant::None,
            token,
            &[place, value],
        )
    }

    pub fn update(&mut self, op: BinaryOp, place: ExprId, value: ExprId, token: TokenId) -> ExprId {
        if !self.is_modifiable(place, token) {
            return self.invalid(token);
        }
        let Some(operands) = self.operands(op, place, value, token) else {
            return self.invalid(token);
        };
        let ty = self.tree.ty(place).value();
        if operands.result.id != ty.id
            && !(ty.is_scalar_number() && operands.result.is_scalar_number())
        {
            self.error(
                token,
                format!(
                    "mismatched types: cannot assign `{}` to `{}`",
                    self.spell(operands.result),
                    self.spell(ty)
                ),
            );
            return self.invalid(token);
        }
        self.node(
            ExprKind::Update(op, place, operands.right),
            ty,
            Constant::None,
            token,
            &[place, operands.right],
        )
    }

    pub fn step(&mut self, op: BinaryOp, target: ExprId, postfix: bool, token: TokenId) -> ExprId {
        if !self.is_modifiable(target, token) {
            return self.invalid(token);
        }
        let ty = self.tree.ty(target).value();
        match self.tree.types.kind(ty) {
            Kind::Number(scalar, lanes) if lanes == 1 || !scalar.is_float() => {}
            Kind::Pointer(target) => _ = self.has_stride(target, token),
            _ => {
                _ = self.error(
                    token,
                    format!(
                        "`{}` cannot be applied to `{}`",
                        self.spelling(token),
                        self.spell(ty)
                    ),
                )
            }
        }
        self.node(
            ExprKind::Step {
                target,
                op,
                postfix,
            },
            ty,
            Constant::None,
            token,
            &[target],
        )
    }
}

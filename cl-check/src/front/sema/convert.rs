//! Implicit conversions: the ones that assignment, initialisation, arguments and `return` make.

use super::Sema;
use super::primary::ENABLE_HALF;
use crate::base::constant::Constant;
use crate::base::lint::Lint;
use crate::base::operator::UnaryOp;
use crate::base::types::{CONST, Kind, Scalar, Space, Type, VOLATILE};
use crate::front::tree::{ExprId, ExprKind, FunctionId};

/// Why a value is converted.
#[derive(Clone, Copy)]
pub enum Purpose {
    Assign,
    Initialize,
    Return,
    /// The argument's index, and the function if it is the user's.
    Argument(usize, Option<FunctionId>),
}

/// How one pointer type fits another.
#[derive(Clone, Copy, PartialEq)]
pub enum PointerFit {
    Same,
    /// Fits by gaining qualifiers, or by becoming generic.
    Qualified,
    ThroughVoid,
    DropsQualifier,
    OtherTarget,
    OtherSpace,
}

impl Sema<'_> {
    /// The value of an expression: an array becomes a pointer to its first element.
    #[inline(always)]
    pub fn value(&mut self, id: ExprId) -> ExprId {
        let ty = self.tree.ty(id);
        if ty.is_vector() || ty.is_scalar_number() && ty.id != Type::scalar(Scalar::Half).id {
            id
        } else {
            self.unusual_value(id, ty)
        }
    }

    fn unusual_value(&mut self, id: ExprId, ty: Type) -> ExprId {
        let expr = *self.tree.expr(id);
        if let Some(element) = self.tree.types.element(ty) {
            let element = if element.space == Space::Unspecified {
                element.in_space(Space::Private)
            } else {
                element
            };
            let pointer = self.tree.types.pointer_to(element);
            self.count_address(id, 1);
            return self.node(
                ExprKind::Decay(id),
                pointer,
                Constant::None,
                expr.token,
                &[id],
            );
        }
        if ty.is_scalar_number()
            && expr.is_lvalue
            && !self.half_enabled
            && self.unevaluated == 0
            && !matches!(expr.kind, ExprKind::Variable(_))
        {
            self.error_in(id, "reading a `half` needs the extension cl_khr_fp16")
                .help(format!("use `vload_half`, or {ENABLE_HALF}"));
            return self.invalid(expr.token);
        }
        id
    }

    /// Wraps `id` in a conversion that is known to be allowed.
    #[inline(always)]
    pub fn coerce(&mut self, id: ExprId, to: Type) -> ExprId {
        let expr = self.tree.expr(id);
        if expr.ty.id == to.id {
            id
        } else {
            self.node(
                ExprKind::Convert(id),
                to.value(),
                expr.constant.convert(expr.ty, to),
                expr.token,
                &[id],
            )
        }
    }

    /// What a scalar puts in each lane if it is assigned or cast to `to`: -1 for a `bool` that is true.
    pub fn lane_value(&mut self, id: ExprId, to: Type) -> ExprId {
        let expr = *self.tree.expr(id);
        if !to.is_vector() || expr.ty.as_scalar() != Some(Scalar::Bool) {
            return id;
        }
        self.tree.unmodelled.get_or_insert(expr.token);
        self.unary(UnaryOp::Negate, id, expr.token)
    }

    pub fn promote(&mut self, id: ExprId) -> ExprId {
        match self.tree.ty(id).as_scalar() {
            Some(scalar) => self.coerce(id, Type::scalar(scalar.promoted())),
            None => id,
        }
    }

    pub fn is_null(&self, id: ExprId) -> bool {
        let expr = self.tree.expr(id);
        match (expr.kind, self.tree.types.pointee(expr.ty)) {
            (ExprKind::Cast(operand), Some(target)) => {
                target.is_void()
                    && target.space == self.default_space()
                    && self.tree.integer(operand) == Some(0)
            }
            _ => self.tree.integer(id) == Some(0),
        }
    }

    /// What a pointer points into when its type does not say.
    pub fn default_space(&self) -> Space {
        if self.options.has_generic_space() {
            Space::Generic
        } else {
            Space::Private
        }
    }

    /// How a pointer to `from` fits a pointer to `to`.
    pub fn pointer_fit(&self, from: Type, to: Type) -> PointerFit {
        let types = &self.tree.types;
        if !to.space.includes(from.space) {
            return PointerFit::OtherSpace;
        }
        let through_void = from.is_void() != to.is_void();
        if !through_void && !types.compatible(from, to) {
            let inner = types.pointee(from).zip(types.pointee(to));
            return if inner.is_some_and(|(from, to)| from.space != to.space) {
                PointerFit::OtherSpace
            } else {
                PointerFit::OtherTarget
            };
        }
        let (had, has) = (
            from.flags & (CONST | VOLATILE),
            to.flags & (CONST | VOLATILE),
        );
        if had & !has != 0 && to.space != Space::Constant {
            PointerFit::DropsQualifier
        } else if through_void {
            PointerFit::ThroughVoid
        } else if had != has || from.space as u8 != to.space as u8 {
            PointerFit::Qualified
        } else {
            PointerFit::Same
        }
    }

    /// Converts as assignment does, or reports why that cannot be done.
    pub fn convert(&mut self, id: ExprId, to: Type, purpose: Purpose) -> ExprId {
        let id = self.value(id);
        let from = self.tree.ty(id);
        if from.id == to.id && !from.is_void() || from.is_error() || to.is_error() {
            return id;
        }
        if from.is_scalar_number() && to.as_number().is_some() {
            if to.is_vector() {
                self.check_vector_comma(id, to);
            }
            let id = self.lane_value(id, to);
            return self.coerce(id, to);
        }
        let fits = match (self.tree.types.kind(from), self.tree.types.kind(to)) {
            (_, Kind::Pointer(_)) if self.is_null(id) => true,
            (_, Kind::Event) => {
                self.tree.integer(id) == Some(0) && !matches!(purpose, Purpose::Assign)
            }
            (Kind::Pointer(source), Kind::Pointer(target)) => {
                return self.convert_pointer(id, source, target, to, purpose);
            }
            (Kind::Pointer(_), Kind::Number(Scalar::Bool, 1)) => true,
            (Kind::Number(scalar, 1), Kind::Sampler) => {
                if let Some(unknown) = self.unknown(id) {
                    let first = self.tree.expr(id).first;
                    self.refuse_unknown(first, "a sampler", unknown);
                    return self.invalid(first);
                }
                let has_width = scalar.size() == 4 || !matches!(purpose, Purpose::Initialize);
                has_width && self.tree.integer(id).is_some()
            }
            (Kind::Number(_, 1), Kind::Atomic(_)) => matches!(purpose, Purpose::Initialize),
            _ => false,
        };
        if fits {
            return self.coerce(id, to);
        }
        let help = self.conversion_advice(id, from, to);
        let message = format!("mismatched types: {}", self.describe(purpose, from, to));
        self.conversion_error(id, message, help, purpose)
    }

    fn describe(&self, purpose: Purpose, from: Type, to: Type) -> String {
        let (from, to) = (self.spell(from.value()), self.spell(to.value()));
        match purpose {
            Purpose::Assign => format!("cannot assign `{from}` to `{to}`"),
            Purpose::Initialize => format!("cannot initialise `{to}` with `{from}`"),
            Purpose::Return => format!("cannot return `{from}` as `{to}`"),
            Purpose::Argument(index, _) => format!(
                "argument {} is `{from}`, but the parameter is `{to}`",
                index + 1
            ),
        }
    }

    fn conversion_error(
        &mut self,
        id: ExprId,
        message: String,
        help: Option<String>,
        purpose: Purpose,
    ) -> ExprId {
        let parameter = match purpose {
            Purpose::Argument(index, Some(function)) => self
                .tree
                .function(function)
                .parameters
                .get(index)
                .and_then(|&parameter| self.locate(self.tree.variable(parameter).token)),
            _ => None,
        };
        let diagnostic = self.error_in(id, message);
        if let Some(help) = help {
            diagnostic.help(help);
        }
        if parameter.is_some() {
            diagnostic.note("the parameter is declared here", parameter);
        }
        self.invalid(self.tree.expr(id).token)
    }

    fn conversion_advice(&self, id: ExprId, from: Type, to: Type) -> Option<String> {
        let (types, text) = (&self.tree.types, self.quote(id));
        Some(match (types.kind(from), types.kind(to)) {
            (Kind::Number(_, a), Kind::Number(_, b)) if a == b => {
                format!(
                    "vectors never convert implicitly: write `convert_{}({text})`",
                    self.spell(to.value())
                )
            }
            (Kind::Number(..), Kind::Number(_, 1)) => "pick one component, as in `.x`".to_owned(),
            (Kind::Number(_, a), Kind::Number(_, b)) => {
                format!(
                    "one has {a} components and the other {b}: use a swizzle or a vector literal"
                )
            }
            (Kind::Pointer(target), _) if types.compatible(target, to) => {
                format!("to use the value that it points to, write `*{text}` or index it")
            }
            (_, Kind::Pointer(target))
                if types.compatible(target, from) && self.tree.expr(id).is_lvalue =>
            {
                format!("to use its address, write `&{text}`")
            }
            (Kind::Atomic(_), _) => "read an atomic with `atomic_load`".to_owned(),
            _ => return None,
        })
    }

    fn convert_pointer(
        &mut self,
        id: ExprId,
        source: Type,
        target: Type,
        to: Type,
        purpose: Purpose,
    ) -> ExprId {
        let from = self.tree.ty(id);
        match self.pointer_fit(source, target) {
            PointerFit::OtherSpace => {
                let message = format!(
                    "a pointer cannot change its address space: {}",
                    self.describe(purpose, from, to)
                );
                let wanted =
                    self.tree
                        .types
                        .declare(target.in_space(source.space), "*".to_owned(), &|ty| {
                            self.tree.types.record(ty).map(|_| self.spell(ty.value()))
                        });
                let help = match (source.space, target.space) {
                    (Space::Generic, space) => {
                        format!("cast the generic pointer, or use `to_{}`", space.name())
                    }
                    (from, Space::Private | Space::Generic) if from != target.space => {
                        format!(
                            "a pointer with no address space is {}; to point into {} memory, declare it `{}`",
                            target.space.name(),
                            from.name(),
                            wanted.replace(" *", "*")
                        )
                    }
                    (from, to) => format!(
                        "the value points into {} memory, and cannot be made to point into {} memory",
                        from.name(),
                        to.name()
                    ),
                };
                return self.conversion_error(id, message, Some(help), purpose);
            }
            PointerFit::OtherTarget
                if source
                    .as_integer()
                    .is_some_and(|a| target.as_integer().is_some_and(|b| a.size() == b.size())) => {
            }
            PointerFit::OtherTarget => {
                let message = format!(
                    "incompatible pointer types: `{}` is used as `{}`",
                    self.spell(from.value()),
                    self.spell(to.value())
                );
                self.warn_in(Lint::IncompatiblePointer, id, message)
                    .help("make the types agree, or add a cast if the bytes are meant to be reinterpreted");
            }
            PointerFit::DropsQualifier if source.is_const() && !target.is_const() => {
                let message = format!(
                    "`{}` is used as `{}`, which drops `const`",
                    self.spell(from.value()),
                    self.spell(to.value())
                );
                self.warn_in(Lint::DiscardedConst, id, message);
            }
            _ => {}
        }
        self.coerce(id, to)
    }

    /// `float4 v = (a, b, c, d)` is C's comma operator: every component gets `d`.
    fn check_vector_comma(&mut self, id: ExprId, to: Type) {
        if matches!(self.tree.expr(id).kind, ExprKind::Comma(..)) {
            let ty = self.spell(to.value());
            self.warn_in(
                Lint::VectorComma,
                id,
                "this is the comma operator, so every component gets the last value",
            )
            .help(format!("a vector literal names its type: `({ty})(...)`"));
        }
    }

    /// Checks a value that decides a branch or a loop.
    pub fn condition(&mut self, id: ExprId) -> ExprId {
        let id = self.value(id);
        let expr = *self.tree.expr(id);
        if matches!(expr.kind, ExprKind::Assign(..)) && !expr.parenthesized {
            self.warn(
                Lint::AssignmentAsCondition,
                expr.token,
                "this condition is an assignment",
            )
            .help("to compare, write `==`; to assign, put it in a second pair of parentheses");
        }
        if expr.ty.is_scalar_number() || expr.ty.is_error() || self.tree.types.is_pointer(expr.ty) {
            return id;
        }
        let diagnostic = self.error_in(
            id,
            format!(
                "a condition must be a scalar, not `{}`",
                self.spell_type_of(id)
            ),
        );
        if expr.ty.is_vector() {
            diagnostic.help(
                "reduce it with `any(...)` or `all(...)`, or choose per component with `select`",
            );
        }
        self.invalid(expr.token)
    }
}

//! Expressions with pointers in them.

use super::{Binding, Widen, stored_type};
use crate::base::handle::Handle;
use crate::base::operator::BinaryOp;
use crate::base::types::{Scalar, Space, Type};
use crate::facts::touch::field_offset;
use crate::ir::{Bound, Expr, ExprKind, Part, Place, PlaceKind, Translate};
use crate::rewrite::pointer::{Pointer, ULONG};

impl Widen<'_, '_> {
    pub(super) fn is_pointer(&self, expr: Handle<Expr>) -> bool {
        self.draft.types.is_pointer(self.source.ty(expr))
    }

    /// An expression in which a pointer, where there is one, is the one that the device knows.
    pub(super) fn plain(&mut self, handle: Handle<Expr>) -> Handle<Expr> {
        let Expr { kind, ty, .. } = self.source.exprs[handle];
        match kind {
            _ if self.is_pointer(handle) => self.plain_pointer(handle),
            ExprKind::Bound(Bound::Traits, sampler) => self.traits(sampler),
            ExprKind::Bound(Bound::Offset, pointer) => self.pointer(pointer).offset,
            ExprKind::Bound(Bound::Size, pointer) => self.pointer(pointer).size,
            ExprKind::Bound(Bound::Object, pointer) => self.pointer(pointer).object,
            // A compiler folds these in a constant's initialiser only while they are pointers.
            ExprKind::Binary(..) | ExprKind::Distance(..) if !self.source.is_defined => {
                self.same_expr(handle)
            }
            ExprKind::Binary(op, left, right) if op.is_comparison() && self.is_pointer(left) => {
                let [left, right] = [left, right].map(|side| self.address(side));
                self.builder.binary(op, left, right)
            }
            ExprKind::Distance(left, right) => {
                let types = &self.draft.types;
                let stride = types
                    .pointee(self.source.ty(left))
                    .map_or(1, |target| types.stride(target).max(1));
                let [left, right] = [left, right].map(|side| self.address(side));
                let bytes = self.builder.binary(BinaryOp::Sub, left, right);
                let bytes = self.builder.convert(bytes, ty);
                self.builder
                    .with_constant(BinaryOp::Div, bytes, stride as i64)
            }
            ExprKind::Convert { operand, .. }
                if self.is_pointer(operand) && ty.as_scalar() != Some(Scalar::Bool) =>
            {
                let address = self.address(operand);
                self.builder.convert(address, ty)
            }
            ExprKind::Compose(parts) => {
                let source = self.source;
                let parts: Vec<Part> = source.parts[parts]
                    .iter()
                    .map(|part| Part {
                        value: self.stored(part.value),
                        ..*part
                    })
                    .collect();
                let parts = self.builder.function.parts.add_all(&parts);
                self.builder.expr(
                    ExprKind::Compose(parts),
                    stored_type(&mut self.draft.types, ty),
                )
            }
            ExprKind::Zero => self
                .builder
                .expr(kind, stored_type(&mut self.draft.types, ty)),
            _ => self.same_expr(handle),
        }
    }

    /// A value as memory holds it.
    pub(super) fn stored(&mut self, value: Handle<Expr>) -> Handle<Expr> {
        match self.source.exprs[value].kind {
            _ if !self.is_pointer(value) => self.plain(value),
            // One constant pointer initialises another.
            ExprKind::Fixed(place) => {
                let place = self.place(place);
                self.builder.expr(ExprKind::Fixed(place), ULONG)
            }
            _ => self.pointer(value).stored(&mut self.builder),
        }
    }

    fn address(&mut self, pointer: Handle<Expr>) -> Handle<Expr> {
        self.pointer(pointer).address(&mut self.builder)
    }

    /// Keeps the shape of the source where it can, since a compiler vectorises that best.
    fn plain_pointer(&mut self, handle: Handle<Expr>) -> Handle<Expr> {
        let Expr { kind, ty, .. } = self.source.exprs[handle];
        let ty = self.plain_type(ty);
        match kind {
            ExprKind::Select { condition, yes, no } => {
                let [condition, yes, no] = [condition, yes, no].map(|operand| self.plain(operand));
                self.builder.select(condition, yes, no)
            }
            ExprKind::Offset {
                pointer,
                index,
                is_backward: false,
            } => {
                let start = self.pointer(pointer);
                let index = self.plain(index);
                let stride = self.stride(handle);
                if start.is_at_start(&self.builder)
                    && self
                        .draft
                        .types
                        .pointee(ty)
                        .is_some_and(|target| !target.is_void())
                {
                    let start = start.plain(&mut self.builder, ty);
                    return self.builder.offset(start, index);
                }
                start
                    .moved(&mut self.builder, BinaryOp::Add, index, stride)
                    .plain(&mut self.builder, ty)
            }
            _ => self.pointer(handle).plain(&mut self.builder, ty),
        }
    }

    fn stride(&self, pointer: Handle<Expr>) -> u64 {
        let types = &self.draft.types;
        types
            .pointee(self.source.ty(pointer))
            .map_or(1, |target| types.stride(target))
    }

    pub(super) fn pointer(&mut self, handle: Handle<Expr>) -> Pointer {
        let Expr { kind, ty, .. } = self.source.exprs[handle];
        let base_type = self.base_type_of(ty);
        let mut pointer = match kind {
            ExprKind::Read(variable) => match self.binding(variable) {
                Binding::Argument(pointer) => pointer,
                Binding::Pointer(variables) => variables.map(|part| self.builder.read(part)),
                _ => Pointer::null(&mut self.builder, base_type),
            },
            ExprKind::Address(place) => self.pointer_to(place),
            ExprKind::Offset {
                pointer,
                index,
                is_backward,
            } => {
                let start = self.pointer(pointer);
                let index = self.plain(index);
                let op = if is_backward {
                    BinaryOp::Sub
                } else {
                    BinaryOp::Add
                };
                let stride = self.stride(handle);
                start.moved(&mut self.builder, op, index, stride)
            }
            ExprKind::Convert { operand, .. } if self.is_pointer(operand) => self.pointer(operand),
            ExprKind::Convert { operand, .. } if self.source.is_defined => {
                let objects = &self
                    .draft
                    .assessment
                    .origins
                    .of(self.member, handle)
                    .objects;
                let starts = self.starts(objects, ty);
                let address = self.plain(operand);
                let address = self.builder.convert(address, ULONG);
                Pointer::at_address(&mut self.builder, address, &starts, base_type)
            }
            ExprKind::Select { condition, yes, no } => {
                let condition = self.plain(condition);
                let [yes, no] = [yes, no].map(|side| self.pointer(side));
                Pointer::select(&mut self.builder, condition, yes, no)
            }
            // The log, which the guards use without bounds.
            ExprKind::Fixed(place) if self.source.places[place].ty.space == Space::Private => {
                Pointer {
                    base: self.same_expr(handle),
                    ..Pointer::null(&mut self.builder, base_type)
                }
            }
            _ => Pointer::null(&mut self.builder, base_type),
        };
        pointer.base = self.builder.convert(pointer.base, base_type);
        pointer
    }

    fn pointer_to(&mut self, place: Handle<Place>) -> Pointer {
        let Place { kind, ty, .. } = self.source.places[place];
        match kind {
            PlaceKind::Variable(variable) => self.start_of_variable(variable),
            PlaceKind::Global(global) => self.start_of_global(global),
            PlaceKind::Deref(pointer) => self.pointer(pointer),
            PlaceKind::Field(whole, index) => {
                let offset = field_offset(&self.draft.types, self.source.places[whole].ty, index);
                let start = self.pointer_to(whole);
                if offset == 0 {
                    return start;
                }
                let offset = self.builder.ulong(offset);
                start.moved(&mut self.builder, BinaryOp::Add, offset, 1)
            }
            PlaceKind::Element(whole, index) => {
                let start = self.pointer_to(whole);
                let index = self.plain(index);
                start.moved(
                    &mut self.builder,
                    BinaryOp::Add,
                    index,
                    self.draft.types.stride(ty),
                )
            }
            PlaceKind::Lanes(whole, _) => self.pointer_to(whole),
        }
    }

    pub(super) fn traits(&mut self, sampler: Handle<Expr>) -> Handle<Expr> {
        match self.source.exprs[sampler].kind {
            ExprKind::Sampler(sampler) => {
                self.builder.integer(sampler.traits().into(), Scalar::Uint)
            }
            ExprKind::Select { condition, yes, no } => {
                let condition = self.plain(condition);
                let [yes, no] = [yes, no].map(|side| self.traits(side));
                self.builder.select(condition, yes, no)
            }
            ExprKind::Read(variable) => match self.binding(variable) {
                Binding::Sampler { traits, .. } => self.builder.read(traits),
                _ => self.builder.expr(ExprKind::Zero, Type::UINT),
            },
            _ => self.builder.expr(ExprKind::Zero, Type::UINT),
        }
    }
}

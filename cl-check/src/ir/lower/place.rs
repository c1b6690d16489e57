//! Lvalues: naming, reading and changing them.

use super::order::Cell;
use super::{Binding, Lowerer};
use crate::base::handle::Handle;
use crate::base::operator::BinaryOp;
use crate::base::text::symbol::sym;
use crate::base::text::token::TokenKind;
use crate::base::types::{Kind, Scalar, Space, Type};
use crate::front::literal;
use crate::front::sema::swizzle_lanes;
use crate::front::tree::{self, ExprId, VarId};
use crate::ir::{Content, Expr, ExprKind, Global, Lanes, Place, PlaceKind, Sampler, Variable};

/// The tokens that may stand in for one name. Constants that each use the last one twice double them.
const MOST_SUBSTITUTED: u32 = 256;

/// The left side of an assignment.
#[derive(Clone, Copy)]
enum Target {
    Register(Handle<Variable>),
    Place(Handle<Place>),
}

impl Lowerer<'_> {
    pub(super) fn place(&mut self, id: ExprId) -> Handle<Place> {
        let source = self.tree.expr(id);
        let kind = match source.kind {
            tree::ExprKind::Variable(variable) if self.is_global(variable) => {
                PlaceKind::Global(self.global(variable))
            }
            tree::ExprKind::Variable(variable) => PlaceKind::Variable(self.variable(variable)),
            tree::ExprKind::Temporary(variable) if self.source.is_none() => {
                PlaceKind::Global(self.global(variable))
            }
            tree::ExprKind::Temporary(literal) => {
                let variable = self.variable(literal);
                // It is named only as a place, and a pointer in a register has none.
                if self.tree.types.is_pointer(source.ty) {
                    self.builder.function.variables[variable].is_register = false;
                }
                self.declare(literal);
                PlaceKind::Variable(variable)
            }
            tree::ExprKind::String => PlaceKind::Global(self.string(id)),
            tree::ExprKind::Deref(pointer) => PlaceKind::Deref(self.value(pointer)),
            tree::ExprKind::Index(pointer, index) => match self.bounded_array(pointer) {
                Some(array) => self.element(array, index),
                None => {
                    let [pointer, index] = self.pair(pointer, index);
                    self.enter(id);
                    PlaceKind::Deref(self.builder.offset(pointer, index))
                }
            },
            tree::ExprKind::Lane(vector, index) => self.element(vector, index),
            tree::ExprKind::Member(whole, field) => PlaceKind::Field(self.place(whole), field),
            tree::ExprKind::Swizzle(vector) if source.is_lvalue => {
                let vector = self.place(vector);
                let lanes = self.lanes(id);
                match self.builder.function.places[vector].kind {
                    PlaceKind::Lanes(whole, inner) => PlaceKind::Lanes(whole, inner.then(lanes)),
                    _ => PlaceKind::Lanes(vector, lanes),
                }
            }
            _ => return self.materialize(id),
        };
        self.enter(id);
        let space = if matches!(source.ty.space, Space::Unspecified) {
            Space::Private
        } else {
            source.ty.space
        };
        self.builder.place(kind, source.ty.in_space(space))
    }

    /// Gives a value a place, so that a part of it can be named.
    fn materialize(&mut self, id: ExprId) -> Handle<Place> {
        let value = self.value(id);
        let ty = self.tree.ty(id);
        if self.source.is_none() {
            let global = self.add_global(ty, Content::Value(value));
            return self
                .builder
                .place(PlaceKind::Global(global), ty.in_space(Space::Constant));
        }
        let variable = self.builder.memory(ty);
        let place = self.builder.variable_place(variable);
        self.builder.store(place, value);
        self.builder.variable_place(variable)
    }

    fn element(&mut self, whole: ExprId, index: ExprId) -> PlaceKind {
        let interferes = self.tree.expr(whole).has_effects || self.tree.expr(index).has_effects;
        if !interferes {
            return PlaceKind::Element(self.place(whole), self.value(index));
        }
        self.order.begin_operands();
        let whole = self.place(whole);
        self.order.next_operand();
        let index = self.value(index);
        self.order.end_operands();
        PlaceKind::Element(whole, index)
    }

    /// The array that `pointer` decays from, if an index must stay below its length.
    fn bounded_array(&self, pointer: ExprId) -> Option<ExprId> {
        let tree::ExprKind::Decay(array) = self.tree.expr(pointer).kind else {
            return None;
        };
        match self.tree.types.kind(self.tree.ty(array)) {
            Kind::Array(_, Some(1)) if self.runs_on(array) => None,
            Kind::Array(_, Some(1..)) => Some(array),
            _ => None,
        }
    }

    /// Whether it is the last field of a struct behind a pointer: with a length of 1, that is C's
    /// idiom for data that runs on to the end of the buffer.
    fn runs_on(&self, id: ExprId) -> bool {
        let tree::ExprKind::Member(whole, field) = self.tree.expr(id).kind else {
            return false;
        };
        let record = self.tree.types.record(self.tree.ty(whole));
        let is_last = record
            .is_some_and(|record| record.is_union || field as usize + 1 == record.fields.len());
        is_last
            && match self.tree.expr(whole).kind {
                tree::ExprKind::Deref(_) => true,
                tree::ExprKind::Index(pointer, _) => self.bounded_array(pointer).is_none(),
                _ => self.runs_on(whole),
            }
    }

    pub(super) fn string_bytes(&self, id: ExprId) -> Vec<u8> {
        let source = self.tree.expr(id);
        if self.syntax.token(source.token).kind != TokenKind::String {
            let function = self.source.map_or(sym::NONE, |function| function.name);
            return self.syntax.name(function).into();
        }
        let mut bytes = Vec::new();
        for token in source.first..=source.last {
            if self.syntax.token(token).kind == TokenKind::String {
                bytes.extend(literal::unescape(self.syntax.spelling(token)).unwrap_or_default());
            }
        }
        bytes
    }

    fn string(&mut self, id: ExprId) -> Handle<Global> {
        self.add_global(self.tree.ty(id), Content::Text(self.string_bytes(id)))
    }

    fn add_global(&mut self, ty: Type, content: Content) -> Handle<Global> {
        self.globals.all.add(Global {
            name: sym::NONE,
            ty: ty.in_space(Space::Constant),
            aligned: 0,
            content,
        })
    }

    /// The lanes that a swizzle picks. The missing fourth lane of a 3-vector is among them for `hi` and `odd`.
    fn lanes(&mut self, swizzle: ExprId) -> Lanes {
        let source = self.tree.expr(swizzle);
        let name = self.syntax.spelling(source.token);
        if let &[letter @ b'w'..=b'z'] = name.as_bytes() {
            return Lanes::new(&[(letter - b'w' + 3) % 4]);
        }
        let tree::ExprKind::Swizzle(vector) = source.kind else {
            return Lanes::NONE;
        };
        let count = self
            .tree
            .ty(vector)
            .as_number()
            .map_or(0, |(_, lanes)| lanes);
        Lanes::new(&swizzle_lanes(name, count).unwrap_or_default())
    }

    /// A 3-vector as a 4-vector whose last lane is zero; compilers leave that lane undefined.
    pub(super) fn with_fourth_lane(&mut self, vector: Handle<Expr>) -> Handle<Expr> {
        let Some((scalar, 3)) = self.builder.function.ty(vector).as_number() else {
            return vector;
        };
        self.doubt(
            self.builder.span.token,
            "it reads the fourth lane of a 3-vector",
        );
        let zero = self.builder.expr(ExprKind::Zero, Type::scalar(scalar));
        let parts = self.builder.operands(&[vector, zero]);
        self.builder
            .expr(ExprKind::Vector(parts), Type::number(scalar, 4))
    }

    pub(super) fn swizzle(&mut self, id: ExprId, vector: ExprId) -> Handle<Expr> {
        let lanes = self.lanes(id);
        let is_short = matches!(self.tree.ty(vector).as_number(), Some((_, 3)));
        let picks_fourth = is_short && lanes.at(lanes.len() - 1) == 3;
        if self.is_in_memory(vector) && !picks_fourth && self.source.is_some() {
            return self.load(id);
        }
        let mut vector = self.value(vector);
        self.enter(id);
        if picks_fourth {
            vector = self.with_fourth_lane(vector);
        }
        self.builder
            .expr(ExprKind::Swizzle(vector, lanes), self.tree.ty(id).value())
    }

    fn is_in_memory(&mut self, id: ExprId) -> bool {
        match self.tree.expr(id).kind {
            tree::ExprKind::Swizzle(_) => false,
            _ => self.tree.expr(id).is_lvalue && self.register(id).is_none(),
        }
    }

    #[inline(always)]
    fn register(&mut self, id: ExprId) -> Option<Handle<Variable>> {
        match self.tree.expr(id).kind {
            tree::ExprKind::Variable(variable) if !self.is_global(variable) => {
                let variable = self.variable(variable);
                if self.builder.function.variables[variable].is_register {
                    Some(variable)
                } else {
                    None
                }
            }
            _ => None,
        }
    }

    pub(super) fn variable_value(&mut self, id: ExprId, variable: VarId) -> Handle<Expr> {
        let source = self.tree.variable(variable);
        if !source.ty.is_scalar_number() && matches!(self.tree.types.kind(source.ty), Kind::Sampler)
        {
            return self.sampler_value(variable);
        }
        let is_constant = self.tree.expr(id).constant.is_known() || self.source.is_none();
        if is_constant
            && let Some(init) = source.init
            && let Some(value) = self.in_place_of(id, init)
        {
            return value;
        }
        if let Some(register) = self.register(id) {
            self.enter(id);
            return self.read(Target::Register(register));
        }
        self.load(id)
    }

    /// A constant's initialiser, for a use of its name. Compilers fold the two alike, which decides
    /// whether a product is fused with a sum.
    fn in_place_of(&mut self, name: ExprId, init: ExprId) -> Option<Handle<Expr>> {
        let source = self.tree.expr(init);
        if source.last >= self.tree.expr(name).first || source.has_effects {
            return None;
        }
        let outer = self.substituted;
        let tokens = outer.unwrap_or(0) + source.last.saturating_sub(source.first) + 1;
        // A copy cannot read a pointer out of another constant.
        if tokens > MOST_SUBSTITUTED && source.ty.is_number() {
            return None;
        }
        self.substituted = Some(tokens);
        let value = self.value(init);
        if outer.is_none() {
            self.substituted = None;
        }
        Some(value)
    }

    fn sampler_value(&mut self, id: VarId) -> Handle<Expr> {
        let source = self.tree.variable(id);
        if !self.is_global(id) {
            match *self.binding(id) {
                Binding::Sampler(value) => return self.builder.again(value),
                Binding::Variable(parameter) => return self.builder.read(parameter),
                Binding::Unseen | Binding::Initializing(_) => {}
            }
        } else if let Some(init) = source.init.filter(|_| source.has_constant_init) {
            return self.value(init);
        }
        self.doubt(source.token, "a sampler has no value");
        self.builder
            .expr(ExprKind::Sampler(Sampler(0)), source.ty.value())
    }

    pub(super) fn load(&mut self, id: ExprId) -> Handle<Expr> {
        let place = self.place(id);
        self.enter(id);
        if self.source.is_none() {
            return self
                .builder
                .expr(ExprKind::Fixed(place), self.tree.ty(id).value());
        }
        self.read(Target::Place(place))
    }

    pub(super) fn address(&mut self, id: ExprId, lvalue: ExprId) -> Handle<Expr> {
        let place = self.place(lvalue);
        self.enter(id);
        self.builder.address(place, self.tree.ty(id))
    }

    fn target(&mut self, id: ExprId) -> Target {
        match self.register(id) {
            Some(register) => Target::Register(register),
            None => Target::Place(self.place(id)),
        }
    }

    fn note_access(&mut self, target: Target, writes: bool) {
        let function = &self.builder.function;
        let cell = match target {
            Target::Register(register) => Cell::Register(register),
            Target::Place(place)
                if !matches!(
                    function.places[place].ty.space,
                    Space::Private | Space::Generic
                ) =>
            {
                return;
            }
            Target::Place(place) => match function.root_variable(place) {
                Some(variable) if function.variables[variable].is_register => {
                    Cell::Register(variable)
                }
                _ => Cell::PrivateMemory,
            },
        };
        self.note_use(cell, writes);
    }

    fn read(&mut self, target: Target) -> Handle<Expr> {
        self.note_access(target, false);
        match target {
            Target::Place(place) => self.builder.load(place),
            Target::Register(register) => {
                let value = self.builder.read(register);
                if self.keeps_reads {
                    self.builder.keep_any(value, &self.tree.types)
                } else {
                    value
                }
            }
        }
    }

    /// Returns the value of the assignment, if it `is_used`.
    fn write(&mut self, target: Target, value: Handle<Expr>, is_used: bool) -> Handle<Expr> {
        let value = if is_used {
            self.builder.keep(value)
        } else {
            value
        };
        self.note_access(target, true);
        match target {
            Target::Register(register) => self.builder.assign(register, value),
            Target::Place(place) => self.builder.store(place, value),
        }
        if is_used {
            self.builder.again(value)
        } else {
            value
        }
    }

    pub(super) fn initialize(&mut self, variable: Handle<Variable>, value: Handle<Expr>) {
        let target = if self.builder.function.variables[variable].is_register {
            Target::Register(variable)
        } else {
            Target::Place(self.builder.variable_place(variable))
        };
        self.write(target, value, false);
    }

    pub(super) fn assign(
        &mut self,
        id: ExprId,
        left: ExprId,
        right: ExprId,
        is_used: bool,
    ) -> Handle<Expr> {
        let interferes = self.tree.expr(left).has_effects || self.tree.expr(right).has_effects;
        let is_record = self.tree.types.record(self.tree.ty(left)).is_some();
        let (target, value);
        if interferes {
            self.order.begin_operands();
        }
        if is_record {
            target = self.target(left);
            self.next_operand_if(interferes);
            value = self.value(right);
        } else {
            value = self.value(right);
            self.next_operand_if(interferes);
            target = self.target(left);
        }
        if interferes {
            self.order.end_operands();
        }
        self.enter(id);
        self.write(target, value, is_used)
    }

    #[inline(always)]
    pub(super) fn next_operand_if(&mut self, interferes: bool) {
        if interferes {
            self.order.next_operand();
        }
    }

    /// `left op= right`
    pub(super) fn update(
        &mut self,
        id: ExprId,
        op: BinaryOp,
        left: ExprId,
        right: ExprId,
        is_used: bool,
    ) -> Handle<Expr> {
        let interferes = self.tree.expr(left).has_effects || self.tree.expr(right).has_effects;
        if interferes {
            self.order.begin_operands();
        }
        let amount = self.value(right);
        self.next_operand_if(interferes);
        let target = self.target(left);
        self.enter(left);
        let old = self.read(target);
        if interferes {
            self.order.end_operands();
        }
        self.enter(id);
        let new = self.combine(op, old, amount);
        self.write(target, new, is_used)
    }

    /// `++` or `--`
    pub(super) fn step(
        &mut self,
        id: ExprId,
        op: BinaryOp,
        left: ExprId,
        is_postfix: bool,
        is_used: bool,
    ) -> Handle<Expr> {
        let target = self.target(left);
        self.enter(left);
        let mut old = self.read(target);
        self.enter(id);
        if is_postfix && is_used {
            old = self.builder.keep(old);
        }
        let ty = self.tree.ty(left);
        let one = self.builder.integer(1, Scalar::Int);
        let one = match ty.as_number() {
            Some((scalar, 1)) => self.builder.convert(one, Type::scalar(scalar.promoted())),
            Some(_) => self.builder.convert(one, ty),
            None => one,
        };
        let new = self.combine(op, old, one);
        let new = self.write(target, new, is_used && !is_postfix);
        if is_postfix && is_used {
            self.builder.again(old)
        } else {
            new
        }
    }

    /// `old op amount`, computed in the type that C gives it and converted back to that of `old`.
    fn combine(&mut self, op: BinaryOp, old: Handle<Expr>, amount: Handle<Expr>) -> Handle<Expr> {
        let ty = self.builder.function.ty(old);
        let common = match ty.as_number() {
            Some((scalar, 1)) if op.is_shift() => Type::scalar(scalar.promoted()),
            Some((_, 1)) => self.builder.function.ty(amount),
            Some(_) => ty,
            None => {
                let is_backward = op == BinaryOp::Sub;
                return self.builder.expr(
                    ExprKind::Offset {
                        pointer: old,
                        index: amount,
                        is_backward,
                    },
                    ty,
                );
            }
        };
        let left = self.builder.convert(old, common);
        let result = self.builder.binary(op, left, amount);
        self.builder.convert(result, ty)
    }
}

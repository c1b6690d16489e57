//! Places: what an access needs, and what private memory holds.

use super::{Value, Walk};
use crate::base::handle::{Handle, List};
use crate::base::operator::BinaryOp;
use crate::base::types::{Kind, Space, Type, VOLATILE};
use crate::facts::access::pointer_uses;
use crate::facts::origins::{Object, Race};
use crate::facts::ranges::claim::{Extent, Need};
use crate::facts::ranges::interval::Width;
use crate::facts::ranges::program::Operation;
use crate::facts::ranges::term::{Term, ZERO};
use crate::facts::reach::{Member, Slot};
use crate::facts::site::Subject;
use crate::facts::steering::{ADDRESS, DECISION};
use crate::facts::undefined;
use crate::ir::{
    Block, Content, Expr, ExprKind, Global, Label, Part, Place, PlaceKind, StatementKind, Variable,
    VariableKind,
};

/// Larger arrays and structs are not followed.
const MOST_ELEMENTS: u64 = 16;
const MOST_FIELDS: usize = 64;
const STORED_OFFSET: Width = Width {
    bits: super::STORED_OFFSET_BITS,
    is_signed: true,
};

pub struct Piece {
    pub offset: u64,
    pub ty: Type,
}

/// Where an access goes.
#[derive(Clone, Copy)]
struct Location {
    /// The start of the variable, or the pointer, that the place lies in.
    root: Value,
    /// From there, in bytes.
    distance: Handle<Term>,
    /// The innermost enclosing part at a constant distance, which an access stays inside.
    fixed_distance: u64,
    fixed_type: Type,
    is_fixed: bool,
}

impl Walk<'_> {
    /// How many parts a value of the type is followed as.
    fn part_count(&self, ty: Type) -> Option<usize> {
        match self.reach.types.kind(ty) {
            Kind::Number(scalar, lanes @ 2..) if !scalar.is_float() => Some(lanes.into()),
            Kind::Array(element, Some(length @ ..=MOST_ELEMENTS)) if !element.is_float() => {
                Some(length as usize)
            }
            // The host cannot read a union's bytes: some may be uninitialised.
            Kind::Record(_) => self
                .reach
                .types
                .record(ty)
                .filter(|record| !record.is_union)
                .map(|record| record.fields.len())
                .filter(|&fields| fields <= MOST_FIELDS),
            _ => None,
        }
    }

    pub(super) fn part_of(&self, ty: Type, position: usize) -> Piece {
        let types = self.reach.types;
        let part = match (types.record(ty), ty.as_number()) {
            (Some(record), _) => {
                return Piece {
                    offset: record.fields[position].offset,
                    ty: record.fields[position].ty,
                };
            }
            (_, Some((scalar, _))) => Type::scalar(scalar),
            _ => types.element(ty).unwrap_or(ty),
        };
        Piece {
            offset: position as u64 * types.stride(part),
            ty: part,
        }
    }

    pub(super) fn split(&mut self, value: Value, ty: Type) -> Option<Vec<Value>> {
        let count = self.part_count(ty)?;
        Some(match value {
            Value::Parts(parts) if parts.len() == count => self.parts[parts].to_vec(),
            Value::Argument { position, offset } => {
                let mut parts = Vec::with_capacity(count);
                for index in 0..count {
                    let piece = self.part_of(ty, index);
                    parts.push(self.argument_part(
                        position,
                        u64::from(offset) + piece.offset,
                        piece.ty,
                    ));
                }
                parts
            }
            _ => vec![Value::Unknown; count],
        })
    }

    pub(super) fn zero(&mut self, ty: Type) -> Value {
        match ty.as_number() {
            Some((scalar, lanes)) if !scalar.is_float() => {
                self.with_lanes(&vec![ZERO; lanes.into()])
            }
            _ => Value::Unknown,
        }
    }

    pub(super) fn compose(&mut self, ty: Type, given: List<Part>) -> Value {
        let mut parts = Vec::new();
        for position in 0..self.part_count(ty).unwrap_or(0) {
            parts.push(self.zero(self.part_of(ty, position).ty));
        }
        for part in given {
            let Part { index, value } = self.function.parts[part];
            let value = self.expr(value);
            let value = self.as_stored(value);
            if let Some(part) = parts.get_mut(index as usize) {
                *part = value;
            }
        }
        if parts.is_empty() {
            Value::Unknown
        } else {
            Value::Parts(self.parts.add_all(&parts))
        }
    }

    /// In memory, the copy cuts a pointer's offset short, and the text as written does not.
    fn as_stored(&mut self, value: Value) -> Value {
        let Value::Pointer { object, offset } = value else {
            return value;
        };
        let cut = self.terms.wrapped(offset, STORED_OFFSET);
        if cut == offset {
            return value;
        }
        Value::Pointer {
            object,
            offset: self.terms.either(offset, cut),
        }
    }

    /// The position of the part that holds all of the piece.
    fn part_holding(&self, ty: Type, piece: &Piece) -> Option<usize> {
        let types = self.reach.types;
        let position = match types.record(ty) {
            Some(record) => record
                .fields
                .iter()
                .rposition(|field| field.offset <= piece.offset)?,
            None => piece
                .offset
                .checked_div(types.stride(self.part_of(ty, 0).ty))? as usize,
        };
        let part = self.part_of(ty, position);
        let is_inside =
            piece.offset + types.stride(piece.ty) <= part.offset + types.size(part.ty)?;
        (is_inside && position < self.part_count(ty)?).then_some(position)
    }

    /// What a piece of a value holds.
    fn extract(&mut self, value: Value, ty: Type, piece: Piece) -> Option<Value> {
        if piece.offset == 0 && ty.id == piece.ty.id {
            return Some(value);
        }
        self.part_count(ty)?;
        let position = self.part_holding(ty, &piece)?;
        let part = self.part_of(ty, position);
        let inner = match value {
            Value::Parts(parts) => *self.parts[parts].get(position)?,
            Value::Argument { position, offset } => {
                self.argument_part(position, u64::from(offset) + part.offset, part.ty)
            }
            _ => return None,
        };
        self.extract(
            inner,
            part.ty,
            Piece {
                offset: piece.offset - part.offset,
                ..piece
            },
        )
    }

    /// The value with a piece replaced. What the piece overlaps only in part becomes unknown.
    fn insert(&mut self, value: Value, ty: Type, piece: Piece, new: Value) -> Option<Value> {
        if piece.offset == 0 && ty.id == piece.ty.id {
            return Some(new);
        }
        let mut parts = self.split(value, ty)?;
        let position = self.part_holding(ty, &piece)?;
        let part = self.part_of(ty, position);
        let inner = Piece {
            offset: piece.offset - part.offset,
            ..piece
        };
        parts[position] = self
            .insert(parts[position], part.ty, inner, new)
            .unwrap_or(Value::Unknown);
        self.budget -= parts.len() as i64 / 4;
        Some(Value::Parts(self.parts.add_all(&parts)))
    }

    /// Whether what a variable holds is worth following.
    pub(super) fn is_followed(&self, slot: Handle<Slot>) -> bool {
        if self.inputs.steering.of_slot(slot) & (ADDRESS | DECISION) == 0 {
            return false;
        }
        let ty = self.reach.variable(slot).ty;
        let is_plain = matches!(ty.space, Space::Private) && ty.flags & VOLATILE == 0;
        let written_recast = &self.inputs.origins.written_recast;
        is_plain && !written_recast.contains(&Object::Variable(slot))
    }

    /// Follows the way to a place. For an access, `writes` says which, and each index is checked.
    fn locate(&mut self, place: Handle<Place>, writes: Option<bool>) -> Location {
        let types = self.reach.types;
        let Place { kind, ty, .. } = self.function.places[place];
        let root = match kind {
            PlaceKind::Variable(variable) => {
                self.pointer_to(Object::Variable(self.reach.slot(self.member, variable)))
            }
            PlaceKind::Global(global) => self.pointer_to(Object::Global(global)),
            PlaceKind::Deref(pointer) => self.expr(pointer),
            PlaceKind::Field(whole, index) => {
                let location = self.locate(whole, writes);
                let offset = self
                    .part_of(self.function.places[whole].ty, index as usize)
                    .offset;
                let offset = self.terms.constant(offset.into());
                return self.inside(location, offset, ty, true);
            }
            PlaceKind::Element(whole, index) => {
                let location = self.locate(whole, writes);
                let index = self.integer(index);
                let length = types.length(self.function.places[whole].ty).into();
                if let Some(writes) = writes {
                    let length = self.terms.constant(length);
                    self.need_index(Subject::Place(place), writes, index, length);
                }
                let is_in_range = self
                    .terms
                    .value(index)
                    .is_some_and(|index| (0..length).contains(&index));
                let offset = self.terms.times(index, types.stride(ty).into());
                return self.inside(location, offset, ty, is_in_range);
            }
            PlaceKind::Lanes(whole, lanes) => {
                let location = self.locate(whole, writes);
                let offset = self
                    .terms
                    .constant((u64::from(lanes.at(0)) * types.stride(ty)).into());
                return self.inside(location, offset, ty, lanes.len() == 1);
            }
        };
        Location {
            root,
            distance: ZERO,
            fixed_distance: 0,
            fixed_type: ty,
            is_fixed: true,
        }
    }

    fn inside(
        &mut self,
        whole: Location,
        offset: Handle<Term>,
        ty: Type,
        is_fixed: bool,
    ) -> Location {
        let distance = self.terms.exact(BinaryOp::Add, whole.distance, offset);
        match self.terms.value(distance) {
            Some(fixed) if whole.is_fixed && is_fixed => Location {
                distance,
                fixed_distance: fixed as u64,
                fixed_type: ty,
                ..whole
            },
            _ => Location {
                distance,
                is_fixed: false,
                ..whole
            },
        }
    }

    pub(super) fn address(&mut self, place: Handle<Place>) -> Value {
        let location = self.locate(place, None);
        self.moved(location.root, BinaryOp::Add, location.distance)
    }

    /// Notes what an access of the place needs.
    fn access(&mut self, place: Handle<Place>, writes: bool) -> Location {
        let function = self.function;
        let types = self.reach.types;
        let location = self.locate(place, Some(writes));
        let root = function.root(place);
        if matches!(function.places[root].kind, PlaceKind::Deref(_)) {
            let touched = function.touched(place);
            let Value::Pointer { offset, .. } = location.root else {
                self.lose(Subject::Place(root), writes);
                return location;
            };
            let distance = if location.is_fixed && touched == place {
                location.distance
            } else {
                self.possible_distance(touched)
            };
            let extent = Extent {
                start: self.terms.exact(BinaryOp::Add, offset, distance),
                bytes: types.stride(function.places[touched].ty),
                align: types.align(function.places[root].ty),
                writes,
            };
            self.need_access(Subject::Place(root), location.root, extent);
        }
        location
    }

    /// The distances of a place from its root, where an index that fails its own guard has become 0.
    fn possible_distance(&mut self, place: Handle<Place>) -> Handle<Term> {
        let types = self.reach.types;
        let Place { kind, ty, .. } = self.function.places[place];
        let Some(whole) = kind.whole() else {
            return ZERO;
        };
        let start = self.possible_distance(whole);
        let whole_type = self.function.places[whole].ty;
        let offset = match kind {
            PlaceKind::Field(_, index) => self
                .terms
                .constant(self.part_of(whole_type, index as usize).offset.into()),
            PlaceKind::Element(_, index) => {
                let index = self.integer(index);
                let last = self
                    .terms
                    .constant(i128::from(types.length(whole_type)) - 1);
                let index = self.terms.min(index, last);
                let index = self.terms.max(index, ZERO);
                let index = self.terms.some(Operation::Between, ZERO, index);
                self.terms.times(index, types.stride(ty).into())
            }
            _ => ZERO,
        };
        self.terms.exact(BinaryOp::Add, start, offset)
    }

    pub(super) fn need_access(&mut self, subject: Subject, value: Value, extent: Extent) {
        match value {
            Value::Pointer { object, offset } => self.need(
                subject,
                extent.writes,
                Need::Access {
                    object,
                    pointer: offset,
                    extent,
                },
            ),
            _ => self.lose(subject, extent.writes),
        }
    }

    /// Whether a pointer that is loaded now may lead to a variable of a function that has returned.
    /// It stays dead when that function is called again.
    fn may_dangle(&self, object: Handle<Term>, target: Handle<Variable>) -> bool {
        let origins = self.inputs.origins;
        let has_ended = |object: &Object| match *object {
            Object::Variable(slot) => !self.is_active[self.reach.owner(slot).0],
            _ => false,
        };
        match self.terms.value(object) {
            Some(code) => has_ended(&Object::from_code(code)),
            None => origins
                .of_slot(self.reach.slot(self.member, target))
                .objects
                .iter()
                .any(has_ended),
        }
    }

    /// The followed variable and the piece of it that a location certainly is, or lies in.
    fn followed_piece(
        &self,
        location: Location,
        place: Handle<Place>,
    ) -> Option<(Handle<Slot>, Piece)> {
        let Value::Pointer { object, offset } = location.root else {
            return None;
        };
        let Object::Variable(slot) = Object::from_code(self.terms.value(object)?) else {
            return None;
        };
        let offset = u64::try_from(self.terms.value(offset)?).ok()?;
        // A misaligned access fails its guard, and does not happen.
        let align = self
            .reach
            .types
            .align(self.function.places[self.function.root(place)].ty);
        let variable = self.reach.variable(slot);
        let is_aligned =
            offset.is_multiple_of(align) && self.reach.types.align(variable.ty) >= align;
        let is_followed = variable.is_register || self.is_followed(slot);
        let piece = Piece {
            offset: offset
                .checked_add(location.fixed_distance)
                .filter(|&end| end < 1 << 60)?,
            ty: location.fixed_type,
        };
        (is_aligned && is_followed && self.is_active[self.reach.owner(slot).0])
            .then_some((slot, piece))
    }

    pub(super) fn load(&mut self, target: Handle<Variable>, place: Handle<Place>) -> Value {
        let location = self.access(place, false);
        let uses = self
            .inputs
            .steering
            .of_slot(self.reach.slot(self.member, target));
        if uses == 0 {
            return Value::Unknown;
        }
        self.need_stable(
            target,
            undefined::load(self.reach, self.inputs.origins, self.member, place, uses),
        );
        match self.function.places[self.function.root(place)].kind {
            PlaceKind::Variable(variable) => {
                let slot = self.reach.slot(self.member, variable);
                self.note_read(target, &[Object::Variable(slot)]);
            }
            PlaceKind::Deref(pointer) => {
                let targets = self.inputs.origins.of(self.member, pointer);
                self.note_read(target, &targets.objects);
                // It may straddle two values, or overtake a store of the type that is really there.
                if targets.is_recast {
                    return Value::Unknown;
                }
            }
            _ => {}
        }
        let ty = self.function.places[place].ty;
        if let Some((slot, piece)) = self.followed_piece(location, place) {
            let whole = self.extract(self.values[slot], self.reach.variable(slot).ty, piece);
            return match whole {
                Some(Value::Pointer { object, .. }) if self.may_dangle(object, target) => {
                    Value::Unknown
                }
                Some(value) if location.is_fixed => value,
                Some(array)
                    if self.function.places[place].kind.whole().is_some() && ty.is_integer() =>
                {
                    self.any_element(array, location.fixed_type, ty)
                }
                _ => Value::Unknown,
            };
        }
        if let (Value::Pointer { object, .. }, true) = (location.root, ty.is_integer())
            && let Some(Object::Global(global)) = self.terms.value(object).map(Object::from_code)
            && self
                .reach
                .types
                .innermost(self.reach.module.globals[global].ty)
                .id
                == ty.id
            && let Some([least, greatest]) = self.table(global)
        {
            return Value::Integer(self.terms.some(Operation::Between, least, greatest));
        }
        Value::Unknown
    }

    pub(super) fn need_stable(&mut self, target: Handle<Variable>, race: Race) {
        match race {
            Race::None => {}
            Race::IfAliased => self.need_no_aliasing(Subject::Result(target)),
            Race::Possible => self.lose(Subject::Result(target), false),
        }
    }

    /// Some element of an array of integers, or the 0 of a load that fails its guard.
    fn any_element(&mut self, array: Value, array_type: Type, ty: Type) -> Value {
        let is_plain = self
            .reach
            .types
            .element(array_type)
            .is_some_and(|element| element.id == ty.id);
        let (Value::Parts(parts), true) = (array, is_plain) else {
            return Value::Unknown;
        };
        let mut any = ZERO;
        for part in parts {
            let Value::Integer(element) = self.parts[part] else {
                return Value::Unknown;
            };
            any = self.terms.either(any, element);
        }
        Value::Integer(any)
    }

    /// The least and the greatest integer in a constant table, counting the 0 of a load that fails its guard.
    fn table(&mut self, global: Handle<Global>) -> Option<[Handle<Term>; 2]> {
        if let Some(&ends) = self.tables.get(&global) {
            return ends;
        }
        let constants = &self.reach.module.constants;
        let mut ends = Some([0, 0]);
        let mut pending = Vec::new();
        match self.reach.module.globals[global].content {
            Content::Value(value) => pending.push(value),
            _ => ends = None,
        }
        while let (Some(expr), Some([least, greatest])) = (pending.pop(), &mut ends) {
            match (constants.exprs[expr].kind, constants.ty(expr).as_integer()) {
                (ExprKind::Compose(parts), _) => {
                    pending.extend(constants.parts[parts].iter().map(|part| part.value))
                }
                (ExprKind::Integer(bits), Some(scalar)) => {
                    *least = scalar.value(bits).min(*least);
                    *greatest = scalar.value(bits).max(*greatest);
                }
                _ => ends = None,
            }
        }
        let ends = ends.map(|ends| ends.map(|end| self.terms.constant(end)));
        self.tables.insert(global, ends);
        ends
    }

    pub(super) fn store(&mut self, place: Handle<Place>, value: Value) {
        let location = self.access(place, true);
        if let Some((slot, piece)) = self.followed_piece(location, place) {
            let value = if location.is_fixed {
                self.as_stored(value)
            } else {
                Value::Unknown
            };
            let value = self.with_terms(value, piece.ty);
            let whole = self.insert(
                self.values[slot],
                self.reach.variable(slot).ty,
                piece,
                value,
            );
            return self.set(slot, whole.unwrap_or(Value::Unknown));
        }
        match self.function.places[self.function.root(place)].kind {
            PlaceKind::Deref(pointer) => self.forget_targets(pointer, location.root),
            PlaceKind::Variable(variable) => self.forget(self.reach.slot(self.member, variable)),
            _ => {}
        }
    }

    /// Notes a write whose value is not followed.
    fn forget(&mut self, slot: Handle<Slot>) {
        self.is_written[slot] = true;
        self.set(slot, Value::Unknown);
    }

    /// Forgets what a write through the pointer may change.
    pub(super) fn forget_targets(&mut self, pointer: Handle<Expr>, value: Value) {
        let known = match value {
            Value::Pointer { object, .. } => self.terms.value(object).map(Object::from_code),
            _ => None,
        };
        let origins = self.inputs.origins;
        let objects = if known.is_some() {
            known.as_slice()
        } else {
            &origins.of(self.member, pointer).objects
        };
        for &object in objects {
            if let Object::Variable(slot) = object {
                self.forget(slot);
            }
        }
    }

    /// Adds the followed variables that a statement may write through pointers.
    fn indirect_writes(
        &self,
        member: Handle<Member>,
        kind: StatementKind,
        slots: &mut Vec<Handle<Slot>>,
    ) {
        let function = self.reach.function(member);
        let mut through = |pointer| {
            for &object in &self.inputs.origins.of(member, pointer).objects {
                match object {
                    Object::Variable(slot) if self.is_followed(slot) => slots.push(slot),
                    _ => {}
                }
            }
        };
        match kind {
            StatementKind::Store { place, .. } => {
                if let PlaceKind::Deref(pointer) = function.places[function.root(place)].kind {
                    through(pointer);
                }
            }
            StatementKind::Builtin {
                builtin, arguments, ..
            } => {
                for used in pointer_uses(
                    function,
                    self.reach.types,
                    self.reach.module.builtins[builtin].behaviour,
                    arguments,
                ) {
                    if used.writes {
                        through(used.pointer);
                    }
                }
            }
            StatementKind::Call { callee, .. } => slots.extend(
                self.function_writes[self.reach.member(callee)]
                    .iter()
                    .flatten(),
            ),
            _ => {}
        }
    }

    pub(super) fn find_function_writes(&mut self) {
        let is_followed =
            |object: &Object| matches!(*object, Object::Variable(slot) if self.is_followed(slot));
        if !self.inputs.origins.written.iter().any(is_followed) {
            return;
        }
        for member in self.reach.all() {
            let mut slots = Vec::new();
            let mut distinct = 0;
            for statement in self.reach.function(member).statements.items() {
                self.indirect_writes(member, statement.kind, &mut slots);
                if slots.len() > 2 * distinct + 64 {
                    distinct = sort_distinct(&mut slots);
                }
            }
            sort_distinct(&mut slots);
            self.function_writes[member] = Some(slots);
        }
    }

    pub(super) fn writes_of_loop(
        &mut self,
        label: Handle<Label>,
        body: Block,
        step: Block,
    ) -> Vec<Handle<Slot>> {
        if let Some(slots) = self.loop_writes.get(&(self.member, label)) {
            return slots.clone();
        }
        let function = self.function;
        let has_indirect_writes = self.function_writes[self.member].is_some();
        let mut slots = Vec::new();
        for block in [body, step] {
            function.walk(block, &mut |statement| {
                if let Some(variable) = function.written_variable(statement.kind)
                    && !matches!(function.variables[variable].kind, VariableKind::Temporary)
                {
                    slots.push(self.reach.slot(self.member, variable));
                }
                if has_indirect_writes {
                    self.indirect_writes(self.member, statement.kind, &mut slots);
                }
            });
        }
        sort_distinct(&mut slots);
        self.loop_writes.insert((self.member, label), slots.clone());
        slots
    }
}

/// Returns how many are left.
fn sort_distinct(slots: &mut Vec<Handle<Slot>>) -> usize {
    slots.sort_unstable();
    slots.dedup();
    slots.len()
}

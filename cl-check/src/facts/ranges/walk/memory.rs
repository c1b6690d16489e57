//! Loads and stores: what private memory and constant tables hold.

use super::parts::Piece;
use super::place::Location;
use super::{Value, Walk};
use crate::base::handle::Handle;
use crate::base::types::{Space, VOLATILE};
use crate::facts::origins::{Object, Race};
use crate::facts::ranges::program::Operation;
use crate::facts::ranges::term::Term;
use crate::facts::reach::Slot;
use crate::facts::site::Subject;
use crate::facts::steering::{ADDRESS, DECISION};
use crate::facts::undefined;
use crate::ir::{Content, Expr, ExprKind, Global, Place, PlaceKind, Variable};

impl Walk<'_> {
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
}

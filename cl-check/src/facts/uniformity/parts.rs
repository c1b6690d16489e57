//! Tells apart the lanes, fields and elements of a private value, so that an id in one does not
//! make the others vary. Only lints use this, since it forgets what an earlier store left.

use super::walk::Walk;
use super::{Mask, UNKNOWN};
use crate::base::handle::Handle;
use crate::base::types::{Space, Type};
use crate::ir::{Expr, ExprKind, Lanes, Place, PlaceKind, Variable};

/// The first parts of a value are followed one by one.
const FOLLOWED: usize = 16;

/// What the last stores made the parts of a variable depend on.
#[derive(Clone, Copy, Default)]
pub struct Parts {
    named: [Option<Mask>; FOLLOWED],
    /// For the parts that no store has named.
    rest: Mask,
}

impl Parts {
    /// Without a position, what all parts depend on.
    fn at(&self, position: Option<usize>) -> Mask {
        let named = match position {
            Some(position) => self.named.get(position).copied().flatten(),
            None => self.named.into_iter().flatten().reduce(|a, b| a & b),
        };
        named.unwrap_or(self.rest)
    }
}

/// What is left of `mask` if only `sure` is known to apply.
fn narrowed(mask: Mask, sure: Mask) -> Mask {
    if mask & !sure == 0 {
        mask
    } else {
        mask & sure | UNKNOWN
    }
}

impl Walk<'_> {
    /// Of the parts that are followed: 0 for a scalar, and for all values in a proof.
    fn count(&self, ty: Type) -> usize {
        if !self.is_for_lints {
            return 0;
        }
        let types = self.reach.types;
        let count = match types.record(ty) {
            Some(record) => record.fields.len(),
            None if ty.is_vector() || types.element(ty).is_some() => types.length(ty) as usize,
            None => 0,
        };
        count.min(FOLLOWED)
    }

    /// What one part of an expression depends on, once the whole has been walked.
    fn part(&self, expr: Handle<Expr>, position: usize) -> Mask {
        let function = self.function;
        let Expr { kind, ty, .. } = function.exprs[expr];
        let whole = self.summary.exprs[expr];
        if whole == 0 || self.count(ty) == 0 {
            return whole;
        }
        let mut mask = 0;
        match kind {
            ExprKind::Read(variable) => {
                let parts = self.parts.get(&variable);
                mask = parts.map_or(whole, |parts| parts.at(Some(position)));
            }
            ExprKind::Swizzle(vector, lanes) => mask = self.part(vector, lanes.at(position).into()),
            ExprKind::Compose(parts) => {
                let mut parts = function.parts[parts].iter();
                if let Some(part) = parts.find(|part| part.index as usize == position) {
                    mask = self.in_every_part(part.value);
                }
            }
            ExprKind::Vector(operands) => {
                let mut start = 0;
                for &operand in &function.operands[operands] {
                    let end = start + self.count(function.ty(operand)).max(1);
                    if (start..end).contains(&position) {
                        mask = self.part(operand, position - start);
                    }
                    start = end;
                }
            }
            ExprKind::Builtin(builtin, operands)
                if self.reach.module.builtins[builtin]
                    .name
                    .starts_with("shuffle") =>
            {
                // A lane is only sure to depend on what picks it.
                mask = self.part(function.operand(operands, operands.len() - 1), position);
            }
            _ => function.for_each_operand(kind, &mut |operand| {
                mask |= if self.count(function.ty(operand)) == self.count(ty) {
                    self.part(operand, position)
                } else {
                    self.summary.exprs[operand]
                }
            }),
        }
        whole & mask
    }

    fn in_every_part(&self, expr: Handle<Expr>) -> Mask {
        let mut mask = self.summary.exprs[expr];
        for position in 0..self.count(self.function.ty(expr)) {
            mask &= self.part(expr, position);
        }
        mask
    }

    /// Walks a value that goes where its parts are not followed: into a call, or out of one.
    pub(super) fn handed_over(&mut self, expr: Handle<Expr>) -> Mask {
        let mask = self.expr(expr);
        if self.count(self.function.ty(expr)) == 0 {
            return mask;
        }
        self.summary.exprs[expr] = narrowed(mask, self.in_every_part(expr));
        self.summary.exprs[expr]
    }

    pub(super) fn swizzle(&mut self, vector: Handle<Expr>, lanes: Lanes) -> Mask {
        let whole = self.expr(vector);
        if !self.is_for_lints {
            return whole;
        }
        let mut mask = 0;
        for position in 0..lanes.len() {
            mask |= self.part(vector, lanes.at(position).into());
        }
        whole & mask
    }

    /// Notes that a whole variable is given a value that has been walked.
    pub(super) fn set_parts(&mut self, variable: Handle<Variable>, value: Handle<Expr>) {
        let count = self.count(self.function.ty(value));
        if count == 0 {
            return;
        }
        let mut parts = Parts::default();
        for position in 0..count {
            parts.named[position] = Some(self.part(value, position) | self.control.mask);
        }
        self.parts.insert(variable, parts);
    }

    /// The part of its variable that a place lies in, and whether it is all of that part.
    fn outermost(&self, place: Handle<Place>) -> (PlaceKind, bool) {
        let places = &self.function.places;
        let mut outer = place;
        while let Some(whole) = places[outer].kind.whole()
            && places[whole].kind.whole().is_some()
        {
            outer = whole;
        }
        (places[outer].kind, outer == place)
    }

    fn position(&self, part: PlaceKind) -> Option<usize> {
        match part {
            PlaceKind::Field(_, field) => Some(field as usize),
            PlaceKind::Element(_, index) => Some(self.function.integer(index)? as usize),
            PlaceKind::Lanes(_, lanes) if lanes.len() == 1 => Some(lanes.at(0).into()),
            _ => None,
        }
    }

    /// Notes a store to a part of a variable, before the variable's own mask changes.
    pub(super) fn set_part(
        &mut self,
        variable: Handle<Variable>,
        place: Handle<Place>,
        value: Handle<Expr>,
        address: Mask,
    ) {
        if !self.is_for_lints {
            return;
        }
        let mut parts = self.parts.get(&variable).copied().unwrap_or(Parts {
            rest: self.variables[variable],
            ..Parts::default()
        });
        let (part, is_all) = self.outermost(place);
        let around = address | self.control.mask;
        let position = self.position(part);
        let mut mask = self.in_every_part(value) | around;
        if !is_all {
            mask = mask & parts.at(position) | address;
        }
        match (part, position) {
            (PlaceKind::Lanes(_, lanes), _) if is_all => {
                for at in 0..lanes.len() {
                    parts.named[usize::from(lanes.at(at))] = Some(self.part(value, at) | around);
                }
            }
            (_, Some(position @ ..FOLLOWED)) => parts.named[position] = Some(mask),
            (_, Some(_)) => parts.rest &= mask,
            (_, None) => parts.rest |= mask,
        }
        self.parts.insert(variable, parts);
    }

    /// What the content of a place in a variable depends on.
    pub(super) fn held(&self, variable: Handle<Variable>, place: Handle<Place>) -> Mask {
        let whole = self.variables[variable];
        match (self.parts.get(&variable), self.outermost(place).0) {
            (None, _) | (_, PlaceKind::Variable(_)) => whole,
            (Some(parts), part) => narrowed(whole, parts.at(self.position(part))),
        }
    }

    /// Lets a copy of a whole variable keep its parts apart.
    pub(super) fn copy_parts(&mut self, target: Handle<Variable>, place: Handle<Place>) {
        let Place { kind, ty, .. } = self.function.places[place];
        if let (PlaceKind::Variable(source), Space::Private) = (kind, ty.space)
            && let Some(&parts) = self.parts.get(&source)
        {
            self.parts.insert(target, parts);
        }
    }
}

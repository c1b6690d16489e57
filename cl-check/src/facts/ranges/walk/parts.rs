//! Vectors, small arrays and structs, as the values of their parts.

use super::{Value, Walk};
use crate::base::handle::List;
use crate::base::types::{Kind, Type};
use crate::facts::ranges::interval::Width;
use crate::facts::ranges::term::ZERO;
use crate::ir::Part;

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
    pub(super) fn as_stored(&mut self, value: Value) -> Value {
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
    pub(super) fn extract(&mut self, value: Value, ty: Type, piece: Piece) -> Option<Value> {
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
    pub(super) fn insert(
        &mut self,
        value: Value,
        ty: Type,
        piece: Piece,
        new: Value,
    ) -> Option<Value> {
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

    /// Some element of an array of integers, or the 0 of a load that fails its guard.
    pub(super) fn any_element(&mut self, array: Value, array_type: Type, ty: Type) -> Value {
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
}

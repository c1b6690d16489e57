//! Sizes, alignments and field offsets, as a 64-bit device has them.

use super::{Field, Kind, RecordId, Type, Types};

/// Lanes that a vector occupies: a 3-vector is stored as a 4-vector.
fn stored_lanes(lanes: u8) -> u64 {
    if lanes == 3 { 4 } else { lanes as u64 }
}

impl Types {
    /// The size in bytes, or `None` for an incomplete type.
    pub fn size(&self, ty: Type) -> Option<u64> {
        match self.kind(ty) {
            Kind::Number(scalar, lanes) => Some(scalar.size() * stored_lanes(lanes)),
            Kind::Atomic(scalar) => {
                Some(
                    scalar
                        .size()
                        .max(if scalar == super::Scalar::Bool { 4 } else { 0 }),
                )
            }
            Kind::Pointer(_) | Kind::Image(..) | Kind::Sampler | Kind::Event => Some(8),
            Kind::Array(element, length) => Some(self.size(element)?.saturating_mul(length?)),
            Kind::Record(id) => self.records[id as usize]
                .is_complete
                .then_some(self.records[id as usize].size),
            Kind::Error => Some(1),
            Kind::Void | Kind::Function(_) => None,
        }
    }

    /// The bytes that adding one to a pointer to `target` moves it by.
    pub fn stride(&self, target: Type) -> u64 {
        self.size(target).unwrap_or(1)
    }

    pub fn align(&self, ty: Type) -> u64 {
        match self.kind(ty) {
            _ if ty.align != 0 => 1 << (ty.align - 1),
            Kind::Array(element, _) => self.align(element),
            Kind::Record(id) => self.records[id as usize].align.max(1),
            _ => self.size(ty).unwrap_or(1),
        }
    }

    /// Whether a value of the type leaves some of its bytes undefined, as padding.
    pub fn has_holes(&self, ty: Type) -> bool {
        match self.kind(self.innermost(ty)) {
            Kind::Number(_, lanes) => lanes == 3,
            Kind::Record(id) => self.records[id as usize].has_holes,
            _ => false,
        }
    }

    /// Gives the record its fields, and places them.
    pub fn complete_record(&mut self, id: RecordId, mut fields: Vec<Field>) {
        let record = &self.records[id as usize];
        let (mut size, mut align) = (0u64, record.aligned.max(1));
        for field in &mut fields {
            let natural = if record.packed || field.packed {
                1
            } else {
                self.align(field.ty)
            };
            let mut field_align = natural.max(field.aligned);
            if record.pack_limit != 0 {
                field_align = field_align.min(record.pack_limit);
            }
            field.offset = if record.is_union {
                0
            } else {
                size.checked_next_multiple_of(field_align)
                    .unwrap_or(u64::MAX)
            };
            size = size.max(
                field
                    .offset
                    .saturating_add(self.size(field.ty).unwrap_or(0)),
            );
            (align, field.align) = (align.max(field_align), field_align);
        }
        let depth = 1 + fields
            .iter()
            .map(|field| self.depth(field.ty))
            .max()
            .unwrap_or(0);
        let holds_pointer = fields.iter().any(|field| self.holds_pointer(field.ty));
        let is_const = |field: &Field| {
            field.ty.is_const()
                || self
                    .record(self.innermost(field.ty))
                    .is_some_and(|inner| inner.holds_const)
        };
        let holds_const = fields.iter().any(is_const);
        let size = size.checked_next_multiple_of(align).unwrap_or(u64::MAX);
        let sizes = fields.iter().map(|field| self.size(field.ty).unwrap_or(0));
        let filled = if record.is_union {
            sizes.min().unwrap_or(0)
        } else {
            sizes.fold(0, u64::saturating_add)
        };
        let has_holes = filled < size || fields.iter().any(|field| self.has_holes(field.ty));
        let record = &mut self.records[id as usize];
        record.size = size;
        record.has_holes = has_holes;
        (
            record.align,
            record.depth,
            record.holds_pointer,
            record.holds_const,
        ) = (align, depth, holds_pointer, holds_const);
        record.by_name = fields.iter().map(|field| field.name).zip(0..).collect();
        record.by_name.sort_unstable();
        (record.fields, record.is_complete) = (fields, true);
    }
}

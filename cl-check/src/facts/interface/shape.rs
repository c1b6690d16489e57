//! Data types as a host must lay them out.

use super::docs;
use super::layout;
use crate::base::text::symbol::sym;
use crate::base::types::{ENUM, Kind, RecordId, Scalar, Type};
use crate::front::syntax::Syntax;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// A type of data.
#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    /// A scalar, with one lane, or a vector.
    Number(Scalar, u8),
    /// An array; one without a length has 0 elements.
    Array(Box<Shape>, u64),
    /// A struct or a union.
    Record(Arc<RecordShape>),
    /// `void`, or a struct that is never defined.
    Opaque,
    /// A type that has an error.
    Unknown,
}

/// A struct or a union.
#[derive(Debug, PartialEq)]
pub struct RecordShape {
    /// Distinguishes the records of one program.
    pub id: u32,
    /// Its typedef name, or else its tag, or else nothing.
    pub name: String,
    /// Its tag, which may be empty.
    pub tag: String,
    /// Its doc comment.
    pub docs: String,
    /// Whether its fields overlap.
    pub is_union: bool,
    /// Its size in bytes.
    pub size: u64,
    /// Its alignment in bytes.
    pub align: u64,
    /// Its fields.
    pub fields: Vec<FieldShape>,
    fingerprint: u64,
}

/// A field of a struct or union.
#[derive(Debug, PartialEq)]
pub struct FieldShape {
    /// Its name, which is empty for an anonymous struct or union.
    pub name: String,
    /// Its doc comment.
    pub docs: String,
    /// Its type.
    pub shape: Shape,
    /// Its offset in bytes.
    pub offset: u64,
}

impl Shape {
    /// Its size in bytes; an opaque type counts in bytes.
    pub fn size(&self) -> u64 {
        match self {
            Self::Number(scalar, lanes) => {
                scalar.size() * if *lanes == 3 { 4 } else { u64::from(*lanes) }
            }
            Self::Array(element, length) => element.size() * length,
            Self::Record(record) => record.size,
            Self::Opaque | Self::Unknown => 1,
        }
    }

    /// Its alignment in bytes.
    pub fn align(&self) -> u64 {
        match self {
            Self::Array(element, _) => element.align(),
            Self::Record(record) => record.align,
            _ => self.size(),
        }
    }

    /// The element of an array of any rank, or the shape itself.
    pub fn innermost(&self) -> &Self {
        match self {
            Self::Array(element, _) => element.innermost(),
            _ => self,
        }
    }

    /// A number that stands for its layout and the types of its parts.
    pub fn fingerprint(&self) -> u64 {
        match self {
            Self::Number(scalar, lanes) => layout::number(*scalar, *lanes),
            Self::Array(element, length) => layout::array(element.fingerprint(), *length),
            Self::Record(record) => record.fingerprint,
            Self::Opaque | Self::Unknown => 0,
        }
    }
}

/// The records that have been described, which a type can hold many times over.
#[derive(Default)]
pub struct Shapes(Mutex<BTreeMap<RecordId, Arc<RecordShape>>>);

impl Shapes {
    fn records(&self) -> MutexGuard<'_, BTreeMap<RecordId, Arc<RecordShape>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn of(&self, syntax: &Syntax, ty: Type) -> Shape {
        match syntax.tree.types.kind(ty) {
            // An enum's constants are `int`, and should fit its parameters.
            Kind::Number(Scalar::Uint, 1) if ty.flags & ENUM != 0 => Shape::Number(Scalar::Int, 1),
            Kind::Number(Scalar::Bool, _) => Shape::Number(Scalar::Uchar, 1),
            Kind::Number(scalar, lanes) => Shape::Number(scalar, lanes),
            Kind::Atomic(Scalar::Bool) => Shape::Number(Scalar::Int, 1),
            Kind::Atomic(scalar) => Shape::Number(scalar, 1),
            Kind::Pointer(_) => Shape::Number(Scalar::Ulong, 1),
            Kind::Array(element, length) => {
                Shape::Array(Box::new(self.of(syntax, element)), length.unwrap_or(0))
            }
            Kind::Record(id) if syntax.tree.types.records[id as usize].is_complete => {
                Shape::Record(self.record(syntax, id))
            }
            Kind::Error => Shape::Unknown,
            _ => Shape::Opaque,
        }
    }

    /// The struct or union at program scope that a typedef's name, or `struct TAG`, stands for.
    pub fn named(&self, syntax: &Syntax, name: &str) -> Option<Shape> {
        let tag = name.split_once(' ').map(|(_keyword, tag)| tag);
        let symbol = syntax.text.names.find(tag.unwrap_or(name))?;
        let id = syntax.tree.types.records.iter().position(|record| {
            let own = if tag.is_some() {
                record.tag
            } else {
                record.alias
            };
            own == symbol && record.is_complete && record.is_at_program_scope
        })?;
        Some(Shape::Record(self.record(syntax, id as RecordId)))
    }

    fn record(&self, syntax: &Syntax, id: RecordId) -> Arc<RecordShape> {
        if let Some(known) = self.records().get(&id) {
            return known.clone();
        }
        let record = &syntax.tree.types.records[id as usize];
        let field = |field: &crate::base::types::Field| FieldShape {
            name: syntax.name(field.name).to_owned(),
            docs: docs::of_line(syntax, field.token),
            shape: self.of(syntax, field.ty),
            offset: field.offset,
        };
        let fields: Vec<FieldShape> = record.fields.iter().map(field).collect();
        let shape = Arc::new(RecordShape {
            id,
            name: syntax
                .name(if record.alias == sym::NONE {
                    record.tag
                } else {
                    record.alias
                })
                .to_owned(),
            tag: syntax.name(record.tag).to_owned(),
            docs: docs::of_line(syntax, record.token),
            is_union: record.is_union,
            size: record.size,
            align: record.align,
            fingerprint: fields
                .iter()
                .fold(layout::record(record.size), |hash, field| {
                    layout::with_field(hash, field.offset, field.shape.fingerprint())
                }),
            fields,
        });
        self.records().insert(id, shape.clone());
        shape
    }
}

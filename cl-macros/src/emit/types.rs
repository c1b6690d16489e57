//! The Rust types of OpenCL C types, and the records that parameters reach.

use super::Call;
use super::code::{Code, RT};
use super::given::Given;
use super::layout::{self, FieldAlign};
use super::names::Names;
use super::record::{Draft, Field, Record};
use super::rust_type::{Type, scalar_name, vector_name};
use crate::input::FIELD_ORDER;
use crate::neighbours::Neighbours;
use crate::report::Report;
use cl_check::{RecordShape, Scalar, Shape};
use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

/// A struct of one of these names would hide a type that generated code uses.
const PRIMITIVES: &[&str] = &[
    "i8", "u8", "i16", "u16", "i32", "u32", "i64", "u64", "f32", "f64", "usize", "isize", "bool",
    "str",
];

pub struct Types {
    names: Names,
    given: Vec<Given>,
    /// The records' types, by their keys.
    known: HashMap<u64, Type>,
    /// In a generic call, the key of each record by its address.
    keys: Option<HashMap<*const RecordShape, u64>>,
    records: Vec<Record>,
    is_valid: bool,
    /// The name that stands for types with errors, and whether one was met.
    error_alias: (String, bool),
    /// Set when a type needs the `half` feature and that is off.
    pub lacks_half: bool,
}

impl Types {
    /// `names` holds the kernels, whose modules share a namespace with the records.
    pub fn new(call: &Call, mut names: Names, code: &mut Code) -> Self {
        names.reserve(PRIMITIVES);
        let given = call.input.settings.types.iter();
        let given = given.map(|(name, ty)| Given::new(name, ty, code));
        let first_kernel = call.families.first().map_or("", |one| &one.first().name);
        Self {
            error_alias: (names.fresh(&format!("__{first_kernel}_error")), false),
            names,
            given: given.collect(),
            known: HashMap::new(),
            keys: (!call.generics.0.is_empty()).then(HashMap::new),
            records: Vec::new(),
            is_valid: call.is_valid,
            lacks_half: false,
        }
    }

    pub fn error_alias(&self) -> Option<&str> {
        self.error_alias.1.then_some(&self.error_alias.0)
    }

    /// A number that two shapes share if they are one type in Rust, also across instances.
    pub fn key(&mut self, shape: &Shape) -> u64 {
        match shape {
            Shape::Record(record) => self.record_key(record),
            Shape::Array(element, length) => cl_check::layout::array(self.key(element), *length),
            _ => shape.fingerprint(),
        }
    }

    fn record_key(&mut self, record: &Arc<RecordShape>) -> u64 {
        let Some(keys) = &self.keys else {
            return record.id.into();
        };
        if let Some(&key) = keys.get(&Arc::as_ptr(record)) {
            return key;
        }
        let mut hasher = DefaultHasher::new();
        (
            &record.name,
            &record.tag,
            record.is_union,
            record.size,
            record.align,
        )
            .hash(&mut hasher);
        for field in &record.fields {
            (&field.name, field.offset, self.key(&field.shape)).hash(&mut hasher);
        }
        let keys = self.keys.get_or_insert_default();
        *keys.entry(Arc::as_ptr(record)).or_insert(hasher.finish())
    }

    /// A record without a name gets `fallback`.
    pub fn of(&mut self, shape: &Shape, fallback: &str) -> Type {
        match shape {
            Shape::Number(Scalar::Half, _) if !cfg!(feature = "half") => {
                (self.lacks_half, self.is_valid) = (true, false);
                self.of(&Shape::Unknown, fallback)
            }
            Shape::Number(scalar, 1) => Type::plain(scalar_name(*scalar), scalar.size()),
            Shape::Number(scalar, lanes) => Type {
                packed_name: format!(
                    "[{}; {}]",
                    scalar_name(*scalar),
                    shape.size() / scalar.size()
                ),
                align: FieldAlign {
                    natural: shape.align(),
                    as_arrays: scalar.size(),
                },
                ..Type::plain(format!("{RT}::{}", vector_name(*scalar, *lanes)), 1)
            },
            Shape::Array(element, length) => self.of(element, fallback).array(*length),
            Shape::Record(record) => self.variant(record, fallback, ""),
            Shape::Opaque => Type::plain("u8".to_owned(), 1),
            Shape::Unknown => {
                self.error_alias.1 = true;
                Type::plain(self.error_alias.0.clone(), 1)
            }
        }
    }

    /// A record's type. `suffix` tells it from those of the same name in other instances.
    pub fn variant(&mut self, record: &Arc<RecordShape>, fallback: &str, suffix: &str) -> Type {
        let key = self.record_key(record);
        if let Some(known) = self.known.get(&key) {
            return known.clone();
        }
        let ty = self.given(record).unwrap_or_else(|| {
            let mut draft = Record::draft(record, fallback);
            if !suffix.is_empty() {
                draft.name += &format!("_{suffix}");
            }
            self.generate(record, draft)
        });
        self.known.insert(key, ty.clone());
        ty
    }

    /// Gives a record a type that exists already, unless it has one.
    pub fn remember(&mut self, record: &Arc<RecordShape>, ty: Type) {
        let key = self.record_key(record);
        self.known.entry(key).or_insert(ty);
    }

    pub fn given_for(&mut self, record: &RecordShape) -> Option<&mut Given> {
        let mut all = self.given.iter_mut();
        all.find(|given| given.is_for(record))
    }

    fn given(&mut self, record: &Arc<RecordShape>) -> Option<Type> {
        let given = self.given_for(record)?;
        given.stand_for(record);
        let ty = given.ty(record.align);
        self.match_inner(record);
        Some(ty)
    }

    /// Nothing is generated for the records inside a given one, but `types(..)` may name them too.
    fn match_inner(&mut self, record: &RecordShape) {
        for field in &record.fields {
            if let Shape::Record(inner) = field.shape.innermost()
                && let key = self.record_key(inner)
                && !self.known.contains_key(&key)
            {
                match self.given(inner) {
                    Some(ty) => _ = self.known.insert(key, ty),
                    None if self.given.iter().any(Given::is_unused) => self.match_inner(inner),
                    None => {}
                }
            }
        }
    }

    fn generate(&mut self, shape: &Arc<RecordShape>, mut draft: Draft) -> Type {
        draft.name = self.fresh_name(&draft.name);
        let mut fields = Vec::new();
        for (field, name) in shape.fields.iter().zip(&draft.fields) {
            fields.push(Field {
                ty: self.of(&field.shape, &draft.fallback_for(name)),
                name: name.clone(),
            });
        }
        let aligns: Vec<FieldAlign> = fields.iter().map(|field| field.ty.align).collect();
        self.add(Record {
            shape: shape.clone(),
            name: draft.name,
            fields,
            field_names: draft.field_names,
            plan: layout::plan(shape, &aligns),
            generic: None,
        })
    }

    pub fn fresh_name(&mut self, name: &str) -> String {
        self.names.fresh(name)
    }

    pub fn add(&mut self, record: Record) -> Type {
        let ty = record.ty();
        self.records.push(record);
        ty
    }

    /// Writes the records met so far, and the checks of the given types.
    pub fn write_records(&mut self, call: &Call, code: &mut Code, report: &mut Report) {
        for record in &mut self.records {
            record.write(self.is_valid, code);
        }
        for given in self.given.iter().filter(|_| self.is_valid) {
            if given.is_unused() {
                let names = self.records.iter().map(|record| record.shape.name.as_str());
                given.report_unused(names, report);
            }
            let level = call.input.settings.level(FIELD_ORDER);
            given.write_checks(level, &self.given, code, report);
        }
    }

    /// Leaves out the records that another call has defined, and returns them. Code that names one
    /// then gets the other call's.
    pub fn yield_to(&mut self, neighbours: &mut Neighbours) -> Vec<Record> {
        let is_taken = |record: &mut Record| !neighbours.claim(&record.name);
        let taken: Vec<Record> = self.records.extract_if(.., is_taken).collect();
        self.is_valid &= taken.is_empty();
        taken
    }
}

//! The Rust types of OpenCL C types, and the records that parameters reach.

use super::Call;
use super::code::{Code, RT};
use super::given::Given;
use super::layout::{self, FieldAlign};
use super::names::Names;
use super::record::{Field, Record};
use super::rust_type::{Type, scalar_name, vector_name};
use crate::neighbours::Neighbours;
use crate::report::Report;
use cl_check::{RecordShape, Scalar, Shape};
use std::collections::HashMap;
use std::sync::Arc;

/// A struct of one of these names would hide a type that generated code uses.
const PRIMITIVES: &[&str] = &[
    "i8", "u8", "i16", "u16", "i32", "u32", "i64", "u64", "f32", "f64", "usize", "isize", "bool",
    "str",
];

pub struct Types {
    names: Names,
    given: Vec<Given>,
    known: HashMap<u32, Type>,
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
        let first_kernel = call
            .interface
            .kernels
            .first()
            .map_or("", |kernel| &kernel.name);
        Self {
            error_alias: (names.fresh(&format!("__{first_kernel}_error")), false),
            names,
            given: given.collect(),
            known: HashMap::new(),
            records: Vec::new(),
            is_valid: call.is_valid,
            lacks_half: false,
        }
    }

    pub fn error_alias(&self) -> Option<&str> {
        self.error_alias.1.then_some(&self.error_alias.0)
    }

    /// The type of a parameter or of its elements. A record without a name gets `fallback`.
    pub fn parameter(&mut self, shape: &Shape, fallback: &str) -> String {
        match shape {
            Shape::Opaque | Shape::Unknown => format!("impl {RT}::DeviceType"),
            _ => self.of(shape, fallback).name,
        }
    }

    fn of(&mut self, shape: &Shape, fallback: &str) -> Type {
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
            Shape::Array(element, length) => {
                let element = self.of(element, fallback);
                let [name, packed_name] =
                    [&element.name, &element.packed_name].map(|name| format!("[{name}; {length}]"));
                Type {
                    name,
                    packed_name,
                    ..element
                }
            }
            Shape::Record(record) => {
                if !self.known.contains_key(&record.id) {
                    let ty = self
                        .given(record)
                        .unwrap_or_else(|| self.generate(record, fallback));
                    self.known.insert(record.id, ty);
                }
                self.known[&record.id].clone()
            }
            Shape::Opaque => Type::plain("u8".to_owned(), 1),
            Shape::Unknown => {
                self.error_alias.1 = true;
                Type::plain(self.error_alias.0.clone(), 1)
            }
        }
    }

    fn given(&mut self, record: &Arc<RecordShape>) -> Option<Type> {
        let given = self
            .given
            .iter_mut()
            .find(|given| given.c_name == record.name || given.c_name == record.tag)?;
        given.records.push(record.clone());
        let ty = Type {
            is_pod: false,
            is_foreign: true,
            ..Type::of_record(&given.hole, record.align)
        };
        self.match_inner(record);
        Some(ty)
    }

    /// Nothing is generated for the records inside a given one, but `types(..)` may name them too.
    fn match_inner(&mut self, record: &RecordShape) {
        for field in &record.fields {
            let mut shape = &field.shape;
            while let Shape::Array(element, _) = shape {
                shape = element;
            }
            if let Shape::Record(inner) = shape
                && !self.known.contains_key(&inner.id)
            {
                match self.given(inner) {
                    Some(ty) => _ = self.known.insert(inner.id, ty),
                    None if self.given.iter().any(|given| given.records.is_empty()) => {
                        self.match_inner(inner)
                    }
                    None => {}
                }
            }
        }
    }

    fn generate(&mut self, shape: &Arc<RecordShape>, fallback: &str) -> Type {
        let name = self.names.fresh(if shape.name.is_empty() {
            fallback
        } else {
            &shape.name
        });
        let mut field_names = Names::default();
        let mut anonymous = 0..;
        let c_names = shape.fields.iter().map(|field| match field.name.as_str() {
            "" => format!("anonymous{}", anonymous.next().unwrap_or(0)),
            name => name.to_owned(),
        });
        let field = |(field, field_name): (&cl_check::FieldShape, String)| {
            let fallback = format!(
                "{}_{}",
                name.trim_start_matches("r#"),
                field_name.trim_start_matches("r#")
            );
            Field {
                ty: self.of(&field.shape, &fallback),
                name: field_name,
            }
        };
        let fields: Vec<Field> = shape
            .fields
            .iter()
            .zip(field_names.distinct(c_names))
            .map(field)
            .collect();
        let plan = layout::plan(
            shape,
            &fields
                .iter()
                .map(|field| field.ty.align)
                .collect::<Vec<_>>(),
        );
        let record = Record {
            shape: shape.clone(),
            name,
            fields,
            field_names,
            plan,
        };
        let ty = Type {
            is_pod: record.is_pod(),
            has_eq: record.has_eq(),
            is_foreign: record.fields.iter().any(|field| field.ty.is_foreign),
            ..Type::of_record(&record.name, record.plan.align)
        };
        self.records.push(record);
        ty
    }

    /// Writes the records met so far, and the checks of the given types.
    pub fn write_records(&mut self, call: &Call, code: &mut Code, report: &mut Report) {
        for record in &mut self.records {
            record.write(self.is_valid, code);
        }
        for given in self.given.iter().filter(|_| self.is_valid) {
            if given.records.is_empty() {
                let names = self.records.iter().map(|record| record.shape.name.as_str());
                given.report_unused(names, report);
            }
            given.write_checks(call.input.settings.field_order(), code);
        }
    }

    /// Leaves out the records that another call has defined, and returns their names in OpenCL C and
    /// in Rust. Code that names one then gets the other call's.
    pub fn yield_to(&mut self, neighbours: &mut Neighbours) -> Vec<(String, String)> {
        let mut shared = Vec::new();
        for record in std::mem::take(&mut self.records) {
            if neighbours.claim(&record.name) {
                self.records.push(record);
                continue;
            }
            self.is_valid = false;
            if !record.shape.name.is_empty() {
                shared.push((record.shape.name.clone(), record.name));
            }
        }
        shared
    }
}

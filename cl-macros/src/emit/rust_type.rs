//! A type as generated code names it.

use super::code::RT;
use super::layout::FieldAlign;
use cl_check::{Scalar, Shape};

/// A Rust type, and what a record that holds it must know.
#[derive(Clone)]
pub struct Type {
    pub name: String,
    /// Its name inside a packed record, which cannot hold a type with `repr(align)` directly.
    pub packed_name: String,
    pub align: FieldAlign,
    /// Whether it is known to have no padding.
    pub is_pod: bool,
    /// Whether it holds no union.
    pub has_eq: bool,
    /// Whether it holds a type from `types(..)`, whose traits are unknown.
    pub is_foreign: bool,
}

impl Type {
    pub fn plain(name: String, align: u64) -> Self {
        let align = FieldAlign {
            natural: align,
            as_arrays: align,
        };
        Self {
            packed_name: name.clone(),
            name,
            align,
            is_pod: true,
            has_eq: true,
            is_foreign: false,
        }
    }

    pub fn array(self, length: u64) -> Self {
        Self {
            name: format!("[{}; {length}]", self.name),
            packed_name: format!("[{}; {length}]", self.packed_name),
            ..self
        }
    }

    pub fn of_record(name: &str, align: u64) -> Self {
        Self {
            packed_name: format!("<{name} as {RT}::__private::Same>::Type"),
            ..Self::plain(name.to_owned(), align)
        }
    }
}

pub fn scalar_name(scalar: Scalar) -> String {
    let bits = scalar.size() * 8;
    match scalar {
        Scalar::Half => format!("{RT}::half::f16"),
        _ if scalar.is_float() => format!("f{bits}"),
        _ if scalar.is_signed() => format!("i{bits}"),
        _ => format!("u{bits}"),
    }
}

/// Without the crate's path.
pub fn vector_name(scalar: Scalar, lanes: u8) -> String {
    let (initial, rest) = scalar.name().split_at(1);
    format!("{}{rest}{lanes}", initial.to_uppercase())
}

/// A type as the user would write it in Rust.
pub fn describe(shape: &Shape) -> String {
    match shape {
        Shape::Number(Scalar::Half, 1) => "f16".to_owned(),
        Shape::Number(scalar, 1) => scalar_name(*scalar),
        Shape::Number(scalar, lanes) => vector_name(*scalar, *lanes),
        Shape::Array(element, length) => format!("[{}; {length}]", describe(element)),
        Shape::Record(record) if !record.name.is_empty() => record.name.clone(),
        _ => format!("a type of {} bytes", shape.size()),
    }
}

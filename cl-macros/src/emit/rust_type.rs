//! A type as generated code names it.

use super::code::RT;
use super::layout::FieldAlign;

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

    pub fn of_record(name: &str, align: u64) -> Self {
        Self {
            packed_name: format!("<{name} as {RT}::__private::Same>::Type"),
            ..Self::plain(name.to_owned(), align)
        }
    }
}

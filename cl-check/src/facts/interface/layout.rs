//! Fingerprints of layouts, which Rust types compute in constants too.

use crate::base::types::Scalar;

pub(super) const fn mix(hash: u64, value: u64) -> u64 {
    (hash.rotate_left(23) ^ value)
        .wrapping_mul(0x9e37_79b9_7f4a_7c15)
        .wrapping_add(1)
}

/// Of a scalar, with one lane, or a vector.
pub const fn number(scalar: Scalar, lanes: u8) -> u64 {
    mix(mix(1, scalar as u64), lanes as u64)
}

/// Of an array.
pub const fn array(element: u64, length: u64) -> u64 {
    mix(mix(2, element), length)
}

/// Of a struct or union of this size, before its fields.
pub const fn record(size: u64) -> u64 {
    mix(3, size)
}

/// Of a struct or union with one more field.
pub const fn with_field(record: u64, offset: u64, field: u64) -> u64 {
    mix(mix(record, offset), field)
}

/// Of a parameter that is passed by value.
pub const fn value(layout: u64) -> u64 {
    mix(1, layout)
}

/// Of a buffer parameter.
pub const fn buffer(element: u64) -> u64 {
    mix(2, element)
}

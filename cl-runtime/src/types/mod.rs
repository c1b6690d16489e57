//! The types that can be on a device.

pub mod pixel;
pub mod vector;

use cl_check::{Scalar, Shape, layout};
use std::collections::BTreeMap;

/// Plain data that can be copied to and from a device: scalars, vectors, arrays of these, and structs.
///
/// `cl_kernel!` implements it for the structs that it generates. For a `#[repr(C)]` struct of your
/// own, write `#[derive(DeviceType)]`.
///
/// # Safety
/// Every pattern of bytes must be a valid value. Unlike in `bytemuck::Pod`, padding is allowed.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be put on a device",
    note = "use fixed-size integers, floats, vectors such as `Float4`, arrays of these, or a `#[repr(C)]` struct with `#[derive(DeviceType)]`"
)]
pub unsafe trait DeviceType: Copy + Send + Sync + 'static {
    /// Stands for its layout and the types of its parts.
    #[doc(hidden)]
    const LAYOUT: u64;
    /// Stands for the names of its fields, in their order.
    #[doc(hidden)]
    const FIELD_NAMES: FieldNames = FieldNames::NONE;

    /// Its numbers, if it is one of the types that are known by their layouts, or an array of one.
    #[doc(hidden)]
    fn __shape(known: &BTreeMap<u64, Shape>) -> Option<Shape> {
        known.get(&Self::LAYOUT).cloned()
    }
}

/// For each field of a struct, a number for its name, and the names of the fields inside it.
#[derive(Clone, Copy)]
pub struct FieldNames(pub &'static [(u64, FieldNames)]);

impl FieldNames {
    /// Of a type without fields.
    pub const NONE: Self = Self(&[]);

    /// Those inside the field at a position, if there is one.
    pub const fn inside(self, position: usize) -> Self {
        if position < self.0.len() {
            self.0[position].1
        } else {
            Self::NONE
        }
    }
}

macro_rules! scalars {
    ($($ty:ty: $scalar:ident),*) => {$(
        // SAFETY: any bits are a valid number.
        unsafe impl DeviceType for $ty {
            const LAYOUT: u64 = layout::number(Scalar::$scalar, 1);
        }
    )*};
}

scalars!(i8: Char, u8: Uchar, i16: Short, u16: Ushort, i32: Int, u32: Uint, i64: Long, u64: Ulong, f32: Float, f64: Double);
#[cfg(feature = "half")]
scalars!(half::f16: Half);

// SAFETY: an array holds nothing but its elements.
unsafe impl<T: DeviceType, const N: usize> DeviceType for [T; N] {
    const LAYOUT: u64 = layout::array(T::LAYOUT, N as u64);
    const FIELD_NAMES: FieldNames = T::FIELD_NAMES;

    fn __shape(known: &BTreeMap<u64, Shape>) -> Option<Shape> {
        Some(Shape::Array(Box::new(T::__shape(known)?), N as u64))
    }
}

/// The layout of a struct, from its size and its fields' offsets and layouts.
pub const fn record_layout(size: usize, fields: &[(usize, u64)]) -> u64 {
    let (mut hash, mut index) = (layout::record(size as u64), 0);
    while index < fields.len() {
        hash = layout::with_field(hash, fields[index].0 as u64, fields[index].1);
        index += 1;
    }
    hash
}

/// The value whose bytes are all zero.
pub const fn zeroed<T: DeviceType>() -> T {
    // SAFETY: every pattern of bytes is a valid `T`.
    unsafe { std::mem::zeroed() }
}

/// Names a type indirectly, which lets a packed struct hold a struct that has an alignment of its own.
pub trait Same {
    /// The type itself.
    type Type;
}

impl<T> Same for T {
    type Type = T;
}

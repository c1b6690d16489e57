//! The numbers that the algorithms take.
//!
//! A public function is a thin generic cover. It passes bytes and a [`Format`] to code that is
//! compiled once, and whose kernels exist only for the types that need different instructions.

use cl_runtime::DeviceType;
use std::fmt::Debug;

/// An integer or a float: `i8` to `u64`, `f32`, `f64`, and `f16` with the feature `half`.
pub trait Element: DeviceType + Default + Debug + PartialOrd + Bits {}

/// `i8`, `i16`, `i32`, `i64`, `u8`, `u16`, `u32` or `u64`.
pub trait Integer: Element {}

/// `f32`, `f64`, or `f16` with the feature `half`.
pub trait Float: Element {}

/// Seals the public traits. Its names are odd so that they hide none of a user's other bounds.
pub trait Bits {
    const __FORMAT: Format;

    /// In the low bits, with zeros above.
    fn __to_bits(self) -> u64;

    /// Ignores the bits above its own.
    fn __from_bits(bits: u64) -> Self;

    /// The nearest value.
    fn __from_f64(value: f64) -> Self;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Unsigned,
    Signed,
    Float,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    pub kind: Kind,
    pub bytes: usize,
}

impl Format {
    pub const fn of<T: Element>() -> Self {
        T::__FORMAT
    }

    /// All of an element's bits.
    pub const fn mask(self) -> u64 {
        u64::MAX >> (64 - 8 * self.bytes)
    }

    pub const fn sign_bit(self) -> u64 {
        1 << (8 * self.bytes - 1)
    }
}

macro_rules! integers {
    ($($ty:ty: $kind:ident),*) => {$(
        impl Element for $ty {}
        impl Integer for $ty {}
        impl Bits for $ty {
            const __FORMAT: Format = Format {
                kind: Kind::$kind,
                bytes: size_of::<Self>(),
            };

            fn __to_bits(self) -> u64 {
                self as u64 & Self::__FORMAT.mask()
            }

            fn __from_bits(bits: u64) -> Self {
                bits as Self
            }

            fn __from_f64(value: f64) -> Self {
                value.round() as Self
            }
        }
    )*};
}

integers!(u8: Unsigned, u16: Unsigned, u32: Unsigned, u64: Unsigned);
integers!(i8: Signed, i16: Signed, i32: Signed, i64: Signed);

macro_rules! float {
    ($ty:ty, $from_f64:expr) => {
        impl Element for $ty {}
        impl Float for $ty {}
        impl Bits for $ty {
            const __FORMAT: Format = Format {
                kind: Kind::Float,
                bytes: size_of::<Self>(),
            };

            fn __to_bits(self) -> u64 {
                self.to_bits().into()
            }

            fn __from_bits(bits: u64) -> Self {
                Self::from_bits(bits as _)
            }

            fn __from_f64(value: f64) -> Self {
                $from_f64(value)
            }
        }
    };
}

#[cfg(feature = "half")]
float!(cl_runtime::half::f16, Self::from_f64);
float!(f32, |value| value as f32);
float!(f64, f64::from);

//! OpenCL's vector types, with the device's sizes and alignments.

use super::DeviceType;
use cl_check::{Scalar, layout};

macro_rules! vectors {
    ($element:ty, $scalar:ident, $c_name:literal: $($name:ident $lanes:literal $align:literal),*) => {$(
        #[doc = concat!("OpenCL's `", $c_name, $lanes, "`. It converts to and from `[", stringify!($element), "; ", $lanes, "]`, and dereferences to it.")]
        #[derive(Clone, Copy, Default)]
        #[repr(C, align($align))]
        pub struct $name([$element; $lanes], [$element; if $lanes == 3 { 1 } else { 0 }]);

        impl $name {
            /// The vector with these components; unlike `from`, it works in constants.
            pub const fn from_array(components: [$element; $lanes]) -> Self {
                Self(components, super::zeroed())
            }

            /// The vector with `value` in every component.
            pub const fn splat(value: $element) -> Self {
                Self::from_array([value; $lanes])
            }
        }

        // SAFETY: it is numbers that fill its whole size; a 3-vector's fourth lane is a field.
        unsafe impl bytemuck::Zeroable for $name {}
        // SAFETY: as above.
        unsafe impl bytemuck::Pod for $name {}
        // SAFETY: as above.
        unsafe impl DeviceType for $name {
            const LAYOUT: u64 = layout::number(Scalar::$scalar, $lanes);
        }

        impl From<[$element; $lanes]> for $name {
            #[inline]
            fn from(components: [$element; $lanes]) -> Self {
                Self::from_array(components)
            }
        }

        impl From<$name> for [$element; $lanes] {
            #[inline]
            fn from(vector: $name) -> Self {
                vector.0
            }
        }

        impl std::ops::Deref for $name {
            type Target = [$element; $lanes];

            #[inline]
            fn deref(&self) -> &Self::Target {
                &self.0
            }
        }

        impl std::ops::DerefMut for $name {
            #[inline]
            fn deref_mut(&mut self) -> &mut Self::Target {
                &mut self.0
            }
        }

        impl PartialEq for $name {
            #[inline]
            fn eq(&self, other: &Self) -> bool {
                self.0 == other.0
            }
        }

        impl std::fmt::Debug for $name {
            #[inline]
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.debug_tuple(stringify!($name)).field(&self.0).finish()
            }
        }
    )*};
}

vectors!(i8, Char, "char": Char2 2 2, Char3 3 4, Char4 4 4, Char8 8 8, Char16 16 16);
vectors!(u8, Uchar, "uchar": Uchar2 2 2, Uchar3 3 4, Uchar4 4 4, Uchar8 8 8, Uchar16 16 16);
vectors!(i16, Short, "short": Short2 2 4, Short3 3 8, Short4 4 8, Short8 8 16, Short16 16 32);
vectors!(u16, Ushort, "ushort": Ushort2 2 4, Ushort3 3 8, Ushort4 4 8, Ushort8 8 16, Ushort16 16 32);
vectors!(i32, Int, "int": Int2 2 8, Int3 3 16, Int4 4 16, Int8 8 32, Int16 16 64);
vectors!(u32, Uint, "uint": Uint2 2 8, Uint3 3 16, Uint4 4 16, Uint8 8 32, Uint16 16 64);
vectors!(i64, Long, "long": Long2 2 16, Long3 3 32, Long4 4 32, Long8 8 64, Long16 16 128);
vectors!(u64, Ulong, "ulong": Ulong2 2 16, Ulong3 3 32, Ulong4 4 32, Ulong8 8 64, Ulong16 16 128);
vectors!(f32, Float, "float": Float2 2 8, Float3 3 16, Float4 4 16, Float8 8 32, Float16 16 64);
vectors!(f64, Double, "double": Double2 2 16, Double3 3 32, Double4 4 32, Double8 8 64, Double16 16 128);
#[cfg(feature = "half")]
vectors!(half::f16, Half, "half": Half2 2 4, Half3 3 8, Half4 4 8, Half8 8 16, Half16 16 32);

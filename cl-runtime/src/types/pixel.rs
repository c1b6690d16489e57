//! The types of an image's pixels.

use super::DeviceType;
use super::vector::*;
use cl_check::Scalar;
use cl3::memory::*;

#[derive(Clone, Copy)]
pub struct Format {
    pub order: u32,
    pub channel: u32,
    /// What a kernel reads and writes it as: `float`, `int` or `uint`.
    pub seen_as: Scalar,
}

/// The type of an image's pixels: one channel, or an array or vector of two or four.
///
/// | channel | the kernel uses |
/// | --- | --- |
/// | `f32`, `f16`, [`Unorm<u8>`], [`Unorm<u16>`] | `read_imagef`, `write_imagef` |
/// | `i8`, `i16`, `i32` | `read_imagei`, `write_imagei` |
/// | `u8`, `u16`, `u32` | `read_imageui`, `write_imageui` |
pub trait Pixel: DeviceType + Sealed {}

pub trait Sealed {
    const FORMAT: Format;
}

impl<P: DeviceType + Sealed> Pixel for P {}

/// A channel that is stored as an integer, and that kernels see as a float from 0 to 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Unorm<T>(pub T);

// SAFETY: it is a transparent wrapper.
unsafe impl<T: DeviceType> DeviceType for Unorm<T> {
    const LAYOUT: u64 = T::LAYOUT;
}
// SAFETY: as above.
unsafe impl<T: bytemuck::Zeroable> bytemuck::Zeroable for Unorm<T> {}
// SAFETY: as above.
unsafe impl<T: bytemuck::Pod> bytemuck::Pod for Unorm<T> {}

macro_rules! pixels {
    ($($channel:ty $(, $two:ty, $four:ty)?: $code:ident $seen_as:ident;)*) => {$(
        impl Sealed for $channel {
            const FORMAT: Format = Format { order: CL_R, channel: $code, seen_as: Scalar::$seen_as };
        }
        pixels!(@several $channel: [$channel; 2], [$channel; 4]);
        $(pixels!(@several $channel: $two, $four);)?
    )*};
    (@several $channel:ty: $two:ty, $four:ty) => {
        impl Sealed for $two {
            const FORMAT: Format = Format { order: CL_RG, ..<$channel>::FORMAT };
        }
        impl Sealed for $four {
            const FORMAT: Format = Format { order: CL_RGBA, ..<$channel>::FORMAT };
        }
    };
}

pixels! {
    f32, Float2, Float4: CL_FLOAT Float;
    Unorm<u8>: CL_UNORM_INT8 Float;
    Unorm<u16>: CL_UNORM_INT16 Float;
    i8, Char2, Char4: CL_SIGNED_INT8 Int;
    i16, Short2, Short4: CL_SIGNED_INT16 Int;
    i32, Int2, Int4: CL_SIGNED_INT32 Int;
    u8, Uchar2, Uchar4: CL_UNSIGNED_INT8 Uint;
    u16, Ushort2, Ushort4: CL_UNSIGNED_INT16 Uint;
    u32, Uint2, Uint4: CL_UNSIGNED_INT32 Uint;
}
#[cfg(feature = "half")]
pixels! { half::f16, Half2, Half4: CL_HALF_FLOAT Float; }

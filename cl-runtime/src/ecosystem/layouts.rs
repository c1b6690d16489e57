//! The types of glam and num-complex that are laid out as one of OpenCL's vectors.

use crate::DeviceType;
use crate::types::vector::*;
use cl_check::Shape;
use std::collections::BTreeMap;

macro_rules! laid_out_as {
    ($($ours:ty: $theirs:ty),* $(,)?) => {$(
        const _: () = assert!(size_of::<$theirs>() == size_of::<$ours>());

        // SAFETY: it holds only numbers, in the order of the vector's lanes, and any bits are a valid
        // number. Its alignment may be lower, but a launch checks that of the kernel's type.
        unsafe impl DeviceType for $theirs {
            const LAYOUT: u64 = <$ours>::LAYOUT;

            fn __shape(known: &BTreeMap<u64, Shape>) -> Option<Shape> {
                <$ours>::__shape(known)
            }
        }
    )*};
}

#[cfg(feature = "glam")]
laid_out_as! {
    Char2: glam::I8Vec2, Char4: glam::I8Vec4,
    Uchar2: glam::U8Vec2, Uchar4: glam::U8Vec4,
    Short2: glam::I16Vec2, Short4: glam::I16Vec4,
    Ushort2: glam::U16Vec2, Ushort4: glam::U16Vec4,
    Int2: glam::IVec2, Int4: glam::IVec4,
    Uint2: glam::UVec2, Uint4: glam::UVec4,
    Long2: glam::I64Vec2, Long4: glam::I64Vec4,
    Ulong2: glam::U64Vec2, Ulong4: glam::U64Vec4,
    Float2: glam::Vec2, Float3: glam::Vec3A, Float4: glam::Vec4,
    Double2: glam::DVec2, Double4: glam::DVec4,
    Float4: glam::Quat, Double4: glam::DQuat,
    Float4: glam::Mat2, Double4: glam::DMat2,
    [Float3; 3]: glam::Mat3A,
    Float16: glam::Mat4, Double16: glam::DMat4,
}

#[cfg(feature = "num-complex")]
laid_out_as! {
    Char2: num_complex::Complex<i8>,
    Short2: num_complex::Complex<i16>,
    Int2: num_complex::Complex<i32>,
    Float2: num_complex::Complex<f32>,
    Double2: num_complex::Complex<f64>,
}

//! glam and mint.

use crate::types::vector::*;

macro_rules! both_ways {
    ($($ours:ident $array:ty: $theirs:ty),* $(,)?) => {$(
        impl From<$theirs> for $ours {
            fn from(vector: $theirs) -> Self {
                <$array>::from(vector).into()
            }
        }

        impl From<$ours> for $theirs {
            fn from(vector: $ours) -> Self {
                <$array>::from(vector).into()
            }
        }
    )*};
}

macro_rules! families {
    ($($element:ty: $two:ident $three:ident $four:ident, $glam2:ident $glam3:ident $glam4:ident;)*) => {$(
        #[cfg(feature = "glam")]
        both_ways!($two [$element; 2]: glam::$glam2, $three [$element; 3]: glam::$glam3, $four [$element; 4]: glam::$glam4);
        #[cfg(feature = "mint")]
        both_ways!($two [$element; 2]: mint::Vector2<$element>, $three [$element; 3]: mint::Vector3<$element>, $four [$element; 4]: mint::Vector4<$element>);
    )*};
}

families! {
    f32: Float2 Float3 Float4, Vec2 Vec3 Vec4;
    f64: Double2 Double3 Double4, DVec2 DVec3 DVec4;
    i32: Int2 Int3 Int4, IVec2 IVec3 IVec4;
    u32: Uint2 Uint3 Uint4, UVec2 UVec3 UVec4;
}

#[cfg(feature = "glam")]
both_ways!(Float3 [f32; 3]: glam::Vec3A);

/// Those for which glam has methods, and no `From`.
#[cfg(feature = "glam")]
macro_rules! by_methods {
    ($($ours:ident: $theirs:ty, $to:ident, $from:expr;)*) => {$(
        impl From<$theirs> for $ours {
            fn from(value: $theirs) -> Self {
                value.$to().into()
            }
        }

        impl From<$ours> for $theirs {
            fn from(vector: $ours) -> Self {
                $from(&*vector)
            }
        }
    )*};
}

#[cfg(feature = "glam")]
by_methods! {
    Float4: glam::Quat, to_array, Self::from_slice;
    Double4: glam::DQuat, to_array, Self::from_slice;
    Float4: glam::Mat2, to_cols_array, Self::from_cols_array;
    Double4: glam::DMat2, to_cols_array, Self::from_cols_array;
    Float16: glam::Mat4, to_cols_array, Self::from_cols_array;
    Double16: glam::DMat4, to_cols_array, Self::from_cols_array;
}

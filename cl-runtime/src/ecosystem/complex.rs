//! num-complex.

use crate::types::vector::{Char2, Double2, Float2, Int2, Short2};
use num_complex::Complex;

macro_rules! both_ways {
    ($($ours:ident: $element:ty),*) => {$(
        impl From<Complex<$element>> for $ours {
            fn from(number: Complex<$element>) -> Self {
                Self::from_array([number.re, number.im])
            }
        }

        impl From<$ours> for Complex<$element> {
            fn from(vector: $ours) -> Self {
                Self::new(vector[0], vector[1])
            }
        }
    )*};
}

both_ways!(Char2: i8, Short2: i16, Int2: i32, Float2: f32, Double2: f64);

//! The Rust side of `arithmetic.h`.

/// The bits of an `f16`.
#[derive(Clone, Copy, Debug, Default, PartialEq, cl_macros::DeviceType)]
#[device_type(crate = cl_runtime)]
#[repr(C)]
pub struct Half {
    bits: u16,
}

/// Evaluates `$body` with `$T` as the type in `arithmetic.h` that stands for a format.
macro_rules! with_arithmetic {
    ($format:expr, $T:ident => $body:expr) => {
        match ($format.kind == $crate::element::Kind::Float, $format.bytes) {
            (false, 1) => {
                type $T = u8;
                $body
            }
            (false, 2) => {
                type $T = u16;
                $body
            }
            (false, 4) => {
                type $T = u32;
                $body
            }
            (false, _) => {
                type $T = u64;
                $body
            }
            (true, 2) => {
                type $T = $crate::arithmetic::Half;
                $body
            }
            (true, 4) => {
                type $T = f32;
                $body
            }
            (true, _) => {
                type $T = f64;
                $body
            }
        }
    };
}

pub(crate) use with_arithmetic;

//! The constants and type names that every implementation predefines.

use crate::base::constant::Constant;
use crate::base::options::Standard;
use crate::base::types::{DEVICE_SIZED, Kind, Scalar, Type, Types, parse_type_name};
use std::f64::consts;

#[derive(Clone, Copy)]
pub struct Named {
    pub scalar: Scalar,
    /// For `CLK_*`, the value is clang's: the driver gets the name, and may differ.
    pub value: Constant,
    pub is_macro: bool,
}

const INTEGERS: &[(&str, i64)] = &[
    ("CLK_LOCAL_MEM_FENCE", 1),
    ("CLK_GLOBAL_MEM_FENCE", 2),
    ("CLK_NORMALIZED_COORDS_FALSE", 0),
    ("CLK_NORMALIZED_COORDS_TRUE", 1),
    ("CLK_ADDRESS_NONE", 0),
    ("CLK_ADDRESS_CLAMP_TO_EDGE", 2),
    ("CLK_ADDRESS_CLAMP", 4),
    ("CLK_ADDRESS_REPEAT", 6),
    ("CLK_ADDRESS_MIRRORED_REPEAT", 8),
    ("CLK_FILTER_NEAREST", 0x10),
    ("CLK_FILTER_LINEAR", 0x20),
    ("CHAR_BIT", 8),
    ("CHAR_MAX", 127),
    ("CHAR_MIN", -128),
    ("SCHAR_MAX", 127),
    ("SCHAR_MIN", -128),
    ("UCHAR_MAX", 255),
    ("SHRT_MAX", 32767),
    ("SHRT_MIN", -32768),
    ("USHRT_MAX", 65535),
    ("INT_MAX", i32::MAX as i64),
    ("INT_MIN", i32::MIN as i64),
    ("FP_ILOGB0", i32::MIN as i64),
    ("FP_ILOGBNAN", i32::MAX as i64),
    ("FLT_DIG", 6),
    ("FLT_MANT_DIG", 24),
    ("FLT_MAX_10_EXP", 38),
    ("FLT_MAX_EXP", 128),
    ("FLT_MIN_10_EXP", -37),
    ("FLT_MIN_EXP", -125),
    ("FLT_RADIX", 2),
    ("DBL_DIG", 15),
    ("DBL_MANT_DIG", 53),
    ("DBL_MAX_10_EXP", 308),
    ("DBL_MAX_EXP", 1024),
    ("DBL_MIN_10_EXP", -307),
    ("DBL_MIN_EXP", -1021),
    ("DBL_RADIX", 2),
    ("HALF_DIG", 3),
    ("HALF_MANT_DIG", 11),
    ("HALF_MAX_10_EXP", 4),
    ("HALF_MAX_EXP", 16),
    ("HALF_MIN_10_EXP", -4),
    ("HALF_MIN_EXP", -13),
    ("HALF_RADIX", 2),
];
const INTEGERS_FROM_2_0: &[(&str, i64)] = &[("CLK_IMAGE_MEM_FENCE", 4)];
const ENUMERATORS_FROM_2_0: &[(&str, i64)] = &[
    ("memory_order_relaxed", 0),
    ("memory_order_acquire", 2),
    ("memory_order_release", 3),
    ("memory_order_acq_rel", 4),
    ("memory_order_seq_cst", 5),
    ("memory_scope_work_item", 0),
    ("memory_scope_work_group", 1),
    ("memory_scope_device", 2),
    ("memory_scope_all_svm_devices", 3),
    ("memory_scope_all_devices", 3),
    ("memory_scope_sub_group", 4),
];
/// Numbered from `0x10B0` and from `0x10D0`, as in the host API.
const CHANNEL_ORDERS: &str = "CLK_R CLK_A CLK_RG CLK_RA CLK_RGB CLK_RGBA CLK_BGRA CLK_ARGB CLK_INTENSITY CLK_LUMINANCE \
    CLK_Rx CLK_RGx CLK_RGBx CLK_DEPTH CLK_DEPTH_STENCIL CLK_sRGB CLK_sRGBx CLK_sRGBA CLK_sBGRA CLK_ABGR";
const CHANNEL_TYPES: &str = "CLK_SNORM_INT8 CLK_SNORM_INT16 CLK_UNORM_INT8 CLK_UNORM_INT16 CLK_UNORM_SHORT_565 \
    CLK_UNORM_SHORT_555 CLK_UNORM_INT_101010 CLK_SIGNED_INT8 CLK_SIGNED_INT16 CLK_SIGNED_INT32 CLK_UNSIGNED_INT8 \
    CLK_UNSIGNED_INT16 CLK_UNSIGNED_INT32 CLK_HALF_FLOAT CLK_FLOAT CLK_UNORM_INT24 CLK_UNORM_INT_101010_2";
const WIDE_INTEGERS: &[(&str, Scalar, i64)] = &[
    ("UINT_MAX", Scalar::Uint, u32::MAX as i64),
    ("LONG_MAX", Scalar::Long, i64::MAX),
    ("LONG_MIN", Scalar::Long, i64::MIN),
    ("ULONG_MAX", Scalar::Ulong, -1),
];
const FLOATS: &[(&str, Scalar, f64)] = &[
    ("FLT_MAX", Scalar::Float, f32::MAX as f64),
    ("MAXFLOAT", Scalar::Float, f32::MAX as f64),
    ("FLT_MIN", Scalar::Float, f32::MIN_POSITIVE as f64),
    ("FLT_EPSILON", Scalar::Float, f32::EPSILON as f64),
    ("INFINITY", Scalar::Float, f64::INFINITY),
    ("HUGE_VALF", Scalar::Float, f64::INFINITY),
    ("NAN", Scalar::Float, f64::NAN),
    ("HUGE_VAL", Scalar::Double, f64::INFINITY),
    ("DBL_MAX", Scalar::Double, f64::MAX),
    ("DBL_MIN", Scalar::Double, f64::MIN_POSITIVE),
    ("DBL_EPSILON", Scalar::Double, f64::EPSILON),
    ("HALF_MAX", Scalar::Half, 65504.0),
    ("HALF_MIN", Scalar::Half, 1.0 / 16384.0),
    ("HALF_EPSILON", Scalar::Half, 1.0 / 1024.0),
];
/// Each is a double, a float with `_F` and a half with `_H`.
const MATH: &[(&str, f64)] = &[
    ("M_PI", consts::PI),
    ("M_E", consts::E),
    ("M_LOG2E", consts::LOG2_E),
    ("M_LOG10E", consts::LOG10_E),
    ("M_LN2", consts::LN_2),
    ("M_LN10", consts::LN_10),
    ("M_PI_2", consts::FRAC_PI_2),
    ("M_PI_4", consts::FRAC_PI_4),
    ("M_1_PI", consts::FRAC_1_PI),
    ("M_2_PI", consts::FRAC_2_PI),
    ("M_2_SQRTPI", consts::FRAC_2_SQRT_PI),
    ("M_SQRT2", consts::SQRT_2),
    ("M_SQRT1_2", consts::FRAC_1_SQRT_2),
];

pub fn find(name: &str, standard: Standard) -> Option<Named> {
    let integer = |table: &[(&str, i64)]| {
        table
            .iter()
            .find(|entry| entry.0 == name)
            .map(|entry| entry.1)
    };
    let named = |scalar, value| Named {
        scalar,
        value,
        is_macro: true,
    };
    let int = |value| named(Scalar::Int, Constant::Integer(value));
    let from_2_0 = |table| {
        integer(table)
            .filter(|_| standard != Standard::Cl12)
            .map(int)
    };
    if name.starts_with("memory_") {
        return from_2_0(ENUMERATORS_FROM_2_0).map(|found| Named {
            is_macro: false,
            ..found
        });
    }
    if name.starts_with("M_") {
        let (base, scalar) = match (name.strip_suffix("_F"), name.strip_suffix("_H")) {
            (Some(base), _) => (base, Scalar::Float),
            (_, Some(base)) => (base, Scalar::Half),
            _ => (name, Scalar::Double),
        };
        let value = MATH.iter().find(|entry| entry.0 == base)?.1;
        return Some(named(
            scalar,
            Constant::Float(if scalar == Scalar::Double {
                value
            } else {
                f64::from(value as f32)
            }),
        ));
    }
    if !name.starts_with(|c: char| c.is_ascii_uppercase()) {
        return None;
    }
    let numbered = |list: &str, first: i64| {
        list.split(' ')
            .position(|known| known == name)
            .map(|index| int(first + index as i64))
    };
    (integer(INTEGERS).map(int))
        .or_else(|| {
            FLOATS
                .iter()
                .find(|entry| entry.0 == name)
                .map(|entry| named(entry.1, Constant::Float(entry.2)))
        })
        .or_else(|| {
            WIDE_INTEGERS
                .iter()
                .find(|entry| entry.0 == name)
                .map(|entry| named(entry.1, Constant::Integer(entry.2)))
        })
        .or_else(|| from_2_0(INTEGERS_FROM_2_0))
        .or_else(|| {
            name.starts_with("CLK_").then(|| {
                numbered(CHANNEL_ORDERS, 0x10B0).or_else(|| numbered(CHANNEL_TYPES, 0x10D0))
            })?
        })
}

/// The names of the constants, for suggestions.
pub fn names() -> Vec<String> {
    let integers = INTEGERS
        .iter()
        .chain(ENUMERATORS_FROM_2_0)
        .map(|entry| entry.0);
    let others = WIDE_INTEGERS
        .iter()
        .map(|entry| entry.0)
        .chain(FLOATS.iter().map(|entry| entry.0));
    let channels = CHANNEL_ORDERS.split(' ').chain(CHANNEL_TYPES.split(' '));
    let math = MATH
        .iter()
        .flat_map(|entry| [format!("{}_F", entry.0), entry.0.to_owned()]);
    integers
        .chain(others)
        .chain(channels)
        .map(str::to_owned)
        .chain(math)
        .collect()
}

/// The type that a predefined typedef such as `float4` or `size_t` names.
pub fn find_type(name: &str, standard: Standard, types: &mut Types) -> Option<Type> {
    if let Some((scalar, lanes)) = parse_type_name(name) {
        return Some(Type::number(scalar, lanes));
    }
    let sized = |name| match name {
        "size_t" | "uintptr_t" => Some(Type::SIZE),
        "ptrdiff_t" | "intptr_t" => Some(Type::scalar(Scalar::Long).with(DEVICE_SIZED)),
        _ => None,
    };
    Some(match name {
        "sampler_t" => types.intern(Kind::Sampler),
        "event_t" => types.intern(Kind::Event),
        "cl_mem_fence_flags" => Type::UINT,
        _ if standard == Standard::Cl12 => return sized(name),
        "memory_order" | "memory_scope" => Type::UINT,
        "atomic_flag" => types.intern(Kind::Atomic(Scalar::Bool)),
        _ => {
            let Some(value) = name.strip_prefix("atomic_") else {
                return sized(name);
            };
            let scalar = sized(value)
                .and_then(Type::as_scalar)
                .or(Scalar::from_name(value))
                .filter(|&scalar| scalar >= Scalar::Int)?;
            types.intern(Kind::Atomic(scalar))
        }
    })
}

/// The names of the predefined types, for suggestions.
pub fn type_names() -> Vec<String> {
    let numbers = Scalar::ALL[1..].iter().flat_map(|scalar| {
        ["", "2", "3", "4", "8", "16"].map(|lanes| format!("{}{lanes}", scalar.name()))
    });
    let others = "void bool size_t ptrdiff_t intptr_t uintptr_t sampler_t event_t image1d_t image2d_t image3d_t image2d_array_t \
        unsigned struct typedef const volatile static inline kernel global local constant private read_only write_only \
        __kernel __global __local __constant __private __read_only __write_only";
    numbers
        .chain(others.split(' ').map(str::to_owned))
        .collect()
}

//! clang's `__builtin_` functions that belong to no target.
//!
//! Drivers differ in which they can compile, and leave some results undefined. So most get a
//! definition in OpenCL C, which the text for a driver starts with.

use super::behaviour::UNSTATED;
use super::pattern::Expander;
use super::table::{Family, SECOND_RESULT, family};
use super::{Behaviour, Builtin, PURE};
use crate::base::feature::Feature;
use crate::base::text::symbol::Interner;
use crate::base::types::Types;

pub const PREFIX: &str = "__builtin_";

/// Names, a pattern of one overload, and its value in terms of `a`, `b` and the result's type `T`.
#[rustfmt::skip]
const INTEGERS: &[(&str, &str, &str)] = &[
    ("popcount", "int(uint)", "popcount(a)"),
    ("popcountl popcountll", "int(ulong)", "popcount(a)"),
    ("parity", "int(uint)", "popcount(a) & 1"),
    ("parityl parityll", "int(ulong)", "popcount(a) & 1"),
    ("clz", "int(uint)", "clz(a)"),
    ("clzl clzll", "int(ulong)", "clz(a)"),
    ("ctz", "int(uint)", "popcount(~a & (a - 1))"),
    ("ctzl ctzll", "int(ulong)", "popcount(~a & (a - 1))"),
    ("ffs", "int(int)", "32 - clz(a & -(uint)a)"),
    ("ffsl ffsll", "int(long)", "64 - clz(a & -(ulong)a)"),
    ("abs", "int(int)", "a < 0 ? -(uint)a : a"),
    ("labs llabs", "long(long)", "a < 0 ? -(ulong)a : a"),
    ("bswap16", "ushort(ushort)", "as_ushort(as_uchar2(a).s10)"),
    ("bswap32", "uint(uint)", "as_uint(as_uchar4(a).s3210)"),
    ("bswap64", "ulong(ulong)", "as_ulong(as_uchar8(a).s76543210)"),
    ("bitreverse8", "uchar(uchar)", "a"),
    ("bitreverse16", "ushort(ushort)", "as_ushort(as_uchar2(a).s10)"),
    ("bitreverse32", "uint(uint)", "as_uint(as_uchar4(a).s3210)"),
    ("bitreverse64", "ulong(ulong)", "as_ulong(as_uchar8(a).s76543210)"),
    ("rotateleft8", "uchar(uchar,uchar)", "rotate(a, b)"),
    ("rotateleft16", "ushort(ushort,ushort)", "rotate(a, b)"),
    ("rotateleft32", "uint(uint,uint)", "rotate(a, b)"),
    ("rotateleft64", "ulong(ulong,ulong)", "rotate(a, b)"),
    ("rotateright8", "uchar(uchar,uchar)", "rotate(a, (T)-b)"),
    ("rotateright16", "ushort(ushort,ushort)", "rotate(a, (T)-b)"),
    ("rotateright32", "uint(uint,uint)", "rotate(a, (T)-b)"),
    ("rotateright64", "ulong(ulong,ulong)", "rotate(a, (T)-b)"),
];

/// What `bitreverse` does before it swaps the bytes.
const REVERSE_EACH_BYTE: &str = "\
    a = (a >> 1 & (T)0x5555555555555555) | (a & (T)0x5555555555555555) << 1; \
    a = (a >> 2 & (T)0x3333333333333333) | (a & (T)0x3333333333333333) << 2; \
    a = (a >> 4 & (T)0x0f0f0f0f0f0f0f0f) | (a & (T)0x0f0f0f0f0f0f0f0f) << 4; ";

/// C's functions that OpenCL C has by the same name. Each is for doubles, and with `f` for floats.
#[rustfmt::skip]
const MATH: &[Family] = &[
    family(PURE, "acos acosh asin asinh atan atanh cbrt ceil cos cosh erf erfc exp exp2 exp10 \
        expm1 fabs floor lgamma log log2 log10 log1p logb rint round sin sinh sqrt tan tanh \
        tgamma trunc", &["T(T)"]),
    family(PURE, "atan2 copysign fdim fmax fmin fmod hypot nextafter pow remainder", &["T(T,T)"]),
    family(PURE, "fma", &["T(T,T,T)"]),
    family(PURE, "ldexp", &["T(T,int)"]),
];

/// Every clang compiles these in place. Those without patterns take several types, and are checked by rule.
#[rustfmt::skip]
const NATIVE: &[Family] = &[
    family(PURE, "isnan isinf isfinite isnormal signbit isgreater isgreaterequal isless \
        islessequal islessgreater isunordered constant_p shufflevector", &[]),
    family(SECOND_RESULT, "add_overflow sub_overflow mul_overflow", &[]),
    family(SECOND_RESULT, "sadd_overflow ssub_overflow smul_overflow", &["bool(T,T,w*T) i 1"]),
    family(SECOND_RESULT, "uadd_overflow usub_overflow umul_overflow", &["bool(T,T,w*T) I 1"]),
    family(SECOND_RESULT, "saddl_overflow ssubl_overflow smull_overflow", &["bool(T,T,w*T) l 1"]),
    family(SECOND_RESULT, "uaddl_overflow usubl_overflow umull_overflow", &["bool(T,T,w*T) L 1"]),
    family(UNSTATED, "memcpy memmove memset", &[]),
];

pub fn names() -> impl Iterator<Item = String> {
    let integers = INTEGERS.iter().map(|row| row.0);
    let others = MATH.iter().chain(NATIVE).map(|family| family.names);
    let floats = MATH.iter().flat_map(|family| family.names.split(' '));
    let stems = integers.chain(others).flat_map(|names| names.split(' '));
    stems
        .map(|stem| format!("{PREFIX}{stem}"))
        .chain(floats.map(|stem| format!("{PREFIX}{stem}f")))
}

fn integer_row(stem: &str) -> Option<(&'static str, &'static str)> {
    let row = INTEGERS
        .iter()
        .find(|row| row.0.split(' ').any(|name| name == stem))?;
    Some((row.1, row.2))
}

/// The row, the function of OpenCL C, and whether it is the one for floats.
fn math_row(stem: &str) -> Option<(&'static Family, &'static str, bool)> {
    let row = |name, is_float| Family::search(MATH, name).map(|(row, name)| (row, name, is_float));
    row(stem, false).or_else(|| row(stem.strip_suffix('f')?, true))
}

impl Expander<'_> {
    /// Adds the overloads of `__builtin_STEM`, if there is one.
    pub fn portable(&mut self, stem: &str) -> Option<Behaviour> {
        if let Some((pattern, _)) = integer_row(stem) {
            self.expand(pattern);
            return Some(PURE);
        }
        if let Some((row, _, is_float)) = math_row(stem) {
            self.expand(&format!(
                "{} {} 1",
                row.patterns[0],
                if is_float { 'f' } else { 'd' }
            ));
            return Some(if is_float {
                PURE
            } else {
                PURE.needs(Feature::Fp64)
            });
        }
        let (row, _) = Family::search(NATIVE, stem)?;
        for pattern in row.patterns {
            self.expand(pattern);
        }
        Some(row.behaviour)
    }
}

/// The value of a call on a constant, for those that programs use in constant expressions.
pub fn fold(stem: &str, bits: i64) -> Option<i64> {
    let name = stem.trim_end_matches('l');
    let width = if name == stem { 32 } else { 64 };
    let unsigned = bits as u64 & u64::MAX >> (64 - width);
    let count = match name {
        "popcount" => unsigned.count_ones(),
        "parity" => unsigned.count_ones() & 1,
        "clz" => unsigned.leading_zeros() - (64 - width),
        "ctz" => unsigned.trailing_zeros().min(width),
        "ffs" => (unsigned.trailing_zeros() + 1) % 65,
        _ => return None,
    };
    Some(count.into())
}

/// The lines that make the builtin's name stand for a function in OpenCL C, if it has one.
pub fn definition(builtin: &Builtin, types: &Types, names: &Interner) -> Option<String> {
    let stem = builtin.name.strip_prefix(PREFIX)?;
    let overload = builtin.overloads.first()?;
    let letters = &["a", "b", "c"][..overload.parameters().len().min(3)];
    let value = match integer_row(stem) {
        Some((_, value)) => value.to_owned(),
        None => format!("{}({})", math_row(stem)?.1, letters.join(", ")),
    };
    let steps = if stem.starts_with("bitreverse") {
        REVERSE_EACH_BYTE
    } else {
        ""
    };
    let result = types.spell(overload.result(), names);
    let body = format!("{steps}return {value};").replace('T', &result);
    let mut parameters = Vec::new();
    for (&ty, letter) in overload.parameters().iter().zip(letters) {
        parameters.push(format!("{} {letter}", types.spell(ty, names)));
    }
    Some(format!(
        "static inline {result} __clk_builtin_{stem}({}) {{ {body} }}\n#define {PREFIX}{stem} __clk_builtin_{stem}",
        parameters.join(", ")
    ))
}

//! The scalar types of OpenCL C.

/// A scalar type. Integers stand in order of rank, the signed one first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs, reason = "each is the OpenCL C type of that name")]
pub enum Scalar {
    Bool,
    Char,
    Uchar,
    Short,
    Ushort,
    Int,
    Uint,
    Long,
    Ulong,
    Half,
    Float,
    Double,
}

use Scalar::*;

impl Scalar {
    pub(crate) const ALL: [Scalar; 12] = [
        Bool, Char, Uchar, Short, Ushort, Int, Uint, Long, Ulong, Half, Float, Double,
    ];
    const NAMES: [&str; 12] = [
        "bool", "char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "half",
        "float", "double",
    ];

    /// Its name in OpenCL C.
    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }

    pub(crate) fn from_name(name: &str) -> Option<Self> {
        Self::NAMES
            .iter()
            .position(|known| *known == name)
            .map(|index| Self::ALL[index])
    }

    /// Its size in bytes.
    #[inline(always)]
    pub fn size(self) -> u64 {
        match self {
            Bool | Char | Uchar => 1,
            Short | Ushort | Half => 2,
            Int | Uint | Float => 4,
            Long | Ulong | Double => 8,
        }
    }

    /// Whether it is `half`, `float` or `double`.
    #[inline(always)]
    pub fn is_float(self) -> bool {
        matches!(self, Half | Float | Double)
    }

    /// Whether it is a signed integer.
    #[inline(always)]
    pub fn is_signed(self) -> bool {
        matches!(self, Char | Short | Int | Long)
    }

    /// The signed integer of the same size.
    pub(crate) fn signed(self) -> Self {
        [Char, Short, Int, Long][self.size().ilog2() as usize]
    }

    /// The unsigned integer of the same size.
    pub(crate) fn unsigned(self) -> Self {
        [Uchar, Ushort, Uint, Ulong][self.size().ilog2() as usize]
    }

    #[inline(always)]
    pub(crate) fn promoted(self) -> Self {
        if (self as u8) < Int as u8 { Int } else { self }
    }

    /// The type that C's usual arithmetic conversions give both operands.
    #[inline(always)]
    pub(crate) fn common(self, other: Self) -> Self {
        if self as u8 > other as u8 {
            self.promoted()
        } else {
            other.promoted()
        }
    }

    /// The least and greatest values of an integer type.
    #[inline(always)]
    pub(crate) fn range(self) -> (i128, i128) {
        match self {
            Bool => (0, 1),
            Char => (i8::MIN as i128, i8::MAX as i128),
            Uchar => (0, u8::MAX as i128),
            Short => (i16::MIN as i128, i16::MAX as i128),
            Ushort => (0, u16::MAX as i128),
            Int => (i32::MIN as i128, i32::MAX as i128),
            Uint => (0, u32::MAX as i128),
            Long => (i64::MIN as i128, i64::MAX as i128),
            Ulong | Half | Float | Double => (0, u64::MAX as i128),
        }
    }

    /// Whether `value` is in the range of an integer type.
    pub(crate) fn holds(self, value: i128) -> bool {
        let (least, greatest) = self.range();
        least <= value && value <= greatest
    }

    /// `bits` converted to this integer type.
    pub(crate) fn wrap(self, bits: i64) -> i64 {
        match self {
            Bool => (bits != 0) as i64,
            Char => bits as i8 as i64,
            Uchar => bits as u8 as i64,
            Short => bits as i16 as i64,
            Ushort => bits as u16 as i64,
            Int => bits as i32 as i64,
            Uint => bits as u32 as i64,
            _ => bits,
        }
    }

    /// The number that `bits` stands for in this integer type.
    pub(crate) fn value(self, bits: i64) -> i128 {
        if matches!(self, Ulong) {
            bits as u64 as i128
        } else {
            bits as i128
        }
    }
}

/// Splits a name such as `float4` or `int` into its scalar and its number of lanes.
pub fn parse_type_name(name: &str) -> Option<(Scalar, u8)> {
    let base = name.trim_end_matches(|c: char| c.is_ascii_digit());
    let lanes = parse_lanes(&name[base.len()..])?;
    Scalar::from_name(base)
        .filter(|&scalar| scalar != Bool)
        .map(|scalar| (scalar, lanes))
}

/// The number of lanes that a name's suffix gives: 1 for none.
pub fn parse_lanes(suffix: &str) -> Option<u8> {
    ["", "2", "3", "4", "8", "16"]
        .iter()
        .position(|known| *known == suffix)
        .map(|index| super::LANES[index])
}

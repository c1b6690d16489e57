//! Compares bytes as the numbers that a kernel's type has in them.

use super::windows::chunks;
use cl_check::{Scalar, Shape};
use std::ops::Range;

/// Subnormal halves are 6e-8 apart. With this magnitude, the default tolerance allows one such step.
const LEAST_HALF_MAGNITUDE: f64 = 1e-5;

/// How far a float may be from the reference's. It passes if it is within either.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tolerance {
    /// `None` for the default of its type.
    pub fraction: Option<f64>,
    pub absolute: f64,
}

/// The numbers of an element that mean the same: a scalar, or one lane of a vector, in each item of
/// an array. Padding is in none.
pub struct Lane {
    /// The same for all lanes of a vector.
    pub field: usize,
    offset: usize,
    scalar: Scalar,
    count: usize,
    step: usize,
    /// A float that is smaller has the tolerance of one this large.
    pub magnitude: f64,
}

fn flatten(shape: &Shape, offset: usize, lanes: &mut Vec<Lane>) {
    let mut add = |scalar: Scalar, width: u8, count: u64| {
        for lane in 0..usize::from(width) {
            lanes.push(Lane {
                field: offset,
                offset: offset + lane * scalar.size() as usize,
                scalar,
                count: count as usize,
                step: Shape::Number(scalar, width).size() as usize,
                magnitude: 0.0,
            });
        }
    };
    match shape {
        Shape::Number(scalar, width) => add(*scalar, *width, 1),
        Shape::Opaque | Shape::Unknown => add(Scalar::Uchar, 1, 1),
        Shape::Array(element, length) => match **element {
            Shape::Number(scalar, width) => add(scalar, width, *length),
            _ => {
                for index in 0..*length {
                    flatten(element, offset + (index * element.size()) as usize, lanes);
                }
            }
        },
        // Nothing says which member is in use, so no difference in the widest counts as rounding.
        Shape::Record(record) if record.is_union => {
            let sizes = record.fields.iter().map(|field| field.shape.size());
            add(Scalar::Uchar, 1, sizes.max().unwrap_or(0));
        }
        Shape::Record(record) => {
            for field in &record.fields {
                flatten(&field.shape, offset + field.offset as usize, lanes);
            }
        }
    }
}

/// One number among the bytes.
pub struct Number {
    pub bytes: Range<usize>,
    /// The position of its lane.
    pub lane: usize,
    scalar: Scalar,
}

impl Number {
    pub fn show(&self, bytes: &[u8]) -> String {
        show(self.scalar, &bytes[self.bytes.clone()])
    }

    /// `None` for an integer.
    pub fn float(&self, bytes: &[u8]) -> Option<f64> {
        float(self.scalar, &bytes[self.bytes.clone()])
    }
}

/// How to compare the elements of a buffer. It is given whole elements, as many on either side.
pub struct Comparison {
    pub lanes: Vec<Lane>,
    pub stride: usize,
    tolerance: Tolerance,
}

impl Comparison {
    pub fn new(shape: &Shape, tolerance: Tolerance) -> Self {
        let mut lanes = Vec::new();
        flatten(shape, 0, &mut lanes);
        Self {
            lanes,
            stride: shape.size() as usize,
            tolerance,
        }
    }

    pub fn has_floats(&self) -> bool {
        self.lanes.iter().any(|lane| lane.scalar.is_float())
    }

    /// Those among some bytes, of one lane or of all.
    pub fn numbers(&self, bytes: Range<usize>, only: Option<usize>) -> Numbers<'_> {
        let positions = only.map_or(0..self.lanes.len(), |lane| lane..lane + 1);
        Numbers {
            comparison: self,
            bytes,
            position: positions.start,
            positions,
            index: 0,
        }
    }

    pub fn is_right(&self, number: &Number, expected: &[u8], found: &[u8]) -> bool {
        let expected = &expected[number.bytes.clone()];
        let found = &found[number.bytes.clone()];
        let magnitude = self.lanes[number.lane].magnitude;
        expected == found || is_close(number.scalar, expected, found, magnitude, self.tolerance)
    }

    pub fn first_difference(&self, expected: &[u8], found: &[u8]) -> Option<Number> {
        for chunk in chunks(expected.len(), self.stride) {
            if expected[chunk.clone()] == found[chunk.clone()] {
                continue;
            }
            for number in self.numbers(chunk, None) {
                if !self.is_right(&number, expected, found) {
                    return Some(number);
                }
            }
        }
        None
    }
}

/// Goes through elements, the lanes of each, and the numbers of each lane.
pub struct Numbers<'a> {
    comparison: &'a Comparison,
    /// From the element at hand on.
    bytes: Range<usize>,
    positions: Range<usize>,
    position: usize,
    index: usize,
}

impl Iterator for Numbers<'_> {
    type Item = Number;

    fn next(&mut self) -> Option<Number> {
        while self.bytes.start < self.bytes.end {
            if self.position == self.positions.end {
                self.position = self.positions.start;
                self.bytes.start += self.comparison.stride;
                continue;
            }
            let lane = &self.comparison.lanes[self.position];
            if self.index == lane.count {
                self.index = 0;
                self.position += 1;
                continue;
            }
            let start = self.bytes.start + lane.offset + self.index * lane.step;
            self.index += 1;
            return Some(Number {
                bytes: start..start + lane.scalar.size() as usize,
                lane: self.position,
                scalar: lane.scalar,
            });
        }
        None
    }
}

fn is_close(
    scalar: Scalar,
    expected: &[u8],
    found: &[u8],
    magnitude: f64,
    tolerance: Tolerance,
) -> bool {
    let Some((expected, found)) = float(scalar, expected).zip(float(scalar, found)) else {
        return false;
    };
    if !expected.is_finite() || !found.is_finite() {
        return expected.is_nan() && found.is_nan();
    }
    let fraction = tolerance.fraction.unwrap_or(match scalar {
        Scalar::Half => 1e-2,
        Scalar::Float => 1e-4,
        _ => 1e-10,
    });
    let magnitude = match scalar {
        Scalar::Half => magnitude.max(LEAST_HALF_MAGNITUDE),
        _ => magnitude,
    };
    let difference = (expected - found).abs();
    difference <= tolerance.absolute || difference <= fraction * expected.abs().max(magnitude)
}

/// `None` for an integer.
fn float(scalar: Scalar, bytes: &[u8]) -> Option<f64> {
    match scalar {
        Scalar::Half => Some(half(u16::from_ne_bytes(bytes.try_into().ok()?))),
        Scalar::Float => Some(f32::from_ne_bytes(bytes.try_into().ok()?).into()),
        Scalar::Double => Some(f64::from_ne_bytes(bytes.try_into().ok()?)),
        _ => None,
    }
}

/// The crate `half` is optional, and kernels can write halves without it.
fn half(bits: u16) -> f64 {
    let fraction = f64::from(bits & 0x3ff) / 1024.0;
    let magnitude = match bits >> 10 & 0x1f {
        0 => fraction * 2f64.powi(-14),
        31 if fraction == 0.0 => f64::INFINITY,
        31 => f64::NAN,
        exponent => (1.0 + fraction) * 2f64.powi(i32::from(exponent) - 15),
    };
    if bits >> 15 == 1 {
        -magnitude
    } else {
        magnitude
    }
}

fn show(scalar: Scalar, bytes: &[u8]) -> String {
    use bytemuck::pod_read_unaligned as read;
    match scalar {
        Scalar::Bool | Scalar::Uchar => read::<u8>(bytes).to_string(),
        Scalar::Char => read::<i8>(bytes).to_string(),
        Scalar::Ushort => read::<u16>(bytes).to_string(),
        Scalar::Short => read::<i16>(bytes).to_string(),
        Scalar::Uint => read::<u32>(bytes).to_string(),
        Scalar::Int => read::<i32>(bytes).to_string(),
        Scalar::Ulong => read::<u64>(bytes).to_string(),
        Scalar::Long => read::<i64>(bytes).to_string(),
        Scalar::Half => format!("{:?}", half(read(bytes)) as f32),
        Scalar::Float => format!("{:?}", read::<f32>(bytes)),
        Scalar::Double => format!("{:?}", read::<f64>(bytes)),
    }
}

//! Compares bytes as the numbers that a kernel's type has in them.

use cl_check::{Scalar, Shape};
use std::ops::Range;

/// A run of about this many equal bytes is passed over with one comparison.
const CHUNK_BYTES: usize = 4096;
const MAGNITUDE_SAMPLES: usize = 1024;
/// From here on a value is a marker such as `FLT_MAX`, and says nothing of its neighbours'
/// rounding.
const MARKER: f64 = 1e30;

/// Numbers side by side in an element. Padding is in none.
struct Field {
    offset: usize,
    scalar: Scalar,
    count: usize,
}

fn flatten(shape: &Shape, offset: usize, fields: &mut Vec<Field>) {
    let mut add = |scalar, count| {
        fields.push(Field {
            offset,
            scalar,
            count,
        })
    };
    match shape {
        Shape::Number(scalar, lanes) => add(*scalar, usize::from(*lanes)),
        Shape::Opaque | Shape::Unknown => add(Scalar::Uchar, 1),
        Shape::Array(element, length) => match **element {
            Shape::Number(scalar, lanes) if lanes != 3 => {
                add(scalar, usize::from(lanes) * *length as usize);
            }
            _ => {
                for index in 0..*length {
                    flatten(element, offset + (index * element.size()) as usize, fields);
                }
            }
        },
        // Nothing says which member is in use, so no difference in the widest counts as rounding.
        Shape::Record(record) if record.is_union => {
            let sizes = record.fields.iter().map(|field| field.shape.size());
            add(Scalar::Uchar, sizes.max().unwrap_or(0) as usize);
        }
        Shape::Record(record) => {
            for field in &record.fields {
                flatten(&field.shape, offset + field.offset as usize, fields);
            }
        }
    }
}

/// One number among the bytes.
pub struct Number {
    pub bytes: Range<usize>,
    scalar: Scalar,
    /// That of its field.
    magnitude: f64,
}

impl Number {
    pub fn show(&self, bytes: &[u8]) -> String {
        show(self.scalar, &bytes[self.bytes.clone()])
    }
}

/// The right contents of some memory. What it is given has as many bytes.
pub struct Comparison<'a> {
    pub expected: &'a [u8],
    fields: Vec<Field>,
    magnitudes: Vec<f64>,
    stride: usize,
    tolerance: Option<f64>,
}

impl<'a> Comparison<'a> {
    pub fn new(shape: &Shape, expected: &'a [u8], tolerance: Option<f64>) -> Self {
        let mut fields = Vec::new();
        flatten(shape, 0, &mut fields);
        let stride = shape.size() as usize;
        let magnitude = |field| median_magnitude(field, stride, expected);
        Self {
            expected,
            magnitudes: fields.iter().map(magnitude).collect(),
            fields,
            stride,
            tolerance,
        }
    }

    pub fn is_right(&self, number: &Number, found: &[u8]) -> bool {
        let expected = &self.expected[number.bytes.clone()];
        let found = &found[number.bytes.clone()];
        expected == found
            || is_close(
                number.scalar,
                expected,
                found,
                number.magnitude,
                self.tolerance,
            )
    }

    /// All its bytes, in runs of whole elements.
    pub fn chunks(&self) -> impl ExactSizeIterator<Item = Range<usize>> + use<> {
        let step = CHUNK_BYTES.next_multiple_of(self.stride);
        let len = self.expected.len();
        (0..len)
            .step_by(step)
            .map(move |start| start..len.min(start + step))
    }

    pub fn first_difference(&self, chunk: Range<usize>, found: &[u8]) -> Option<Number> {
        self.first_differences(chunk, found, 1).pop()
    }

    /// The numbers of a chunk that are not right.
    pub fn differences(&self, chunk: Range<usize>, found: &[u8]) -> Vec<Number> {
        self.first_differences(chunk, found, usize::MAX)
    }

    fn first_differences(&self, chunk: Range<usize>, found: &[u8], most: usize) -> Vec<Number> {
        let mut wrong = Vec::new();
        if self.expected[chunk.clone()] == found[chunk.clone()] {
            return wrong;
        }
        for element in chunk.step_by(self.stride) {
            for (field, &magnitude) in self.fields.iter().zip(&self.magnitudes) {
                let size = field.scalar.size() as usize;
                for lane in 0..field.count {
                    let start = element + field.offset + lane * size;
                    let number = Number {
                        bytes: start..start + size,
                        scalar: field.scalar,
                        magnitude,
                    };
                    if !self.is_right(&number, found) {
                        wrong.push(number);
                    }
                    if wrong.len() == most {
                        return wrong;
                    }
                }
            }
        }
        wrong
    }
}

/// A sum whose terms cancel is near zero, but has the rounding error of its neighbours. Unlike the
/// mean, their median does not let a few huge values excuse all others.
fn median_magnitude(field: &Field, stride: usize, bytes: &[u8]) -> f64 {
    let numbers = bytes.len() / stride * field.count;
    let size = field.scalar.size() as usize;
    let mut magnitudes = Vec::new();
    // An odd step does not keep to one lane, or to one column of most matrices.
    for index in (0..numbers).step_by((numbers / MAGNITUDE_SAMPLES) | 1) {
        let byte = index / field.count * stride + field.offset + index % field.count * size;
        let magnitude = float(field.scalar, &bytes[byte..byte + size]).map(f64::abs);
        magnitudes.extend(magnitude.filter(|&value| value > 0.0 && value < MARKER));
    }
    magnitudes.sort_by(f64::total_cmp);
    magnitudes
        .get(magnitudes.len().saturating_sub(1) / 2)
        .copied()
        .unwrap_or(0.0)
}

fn is_close(
    scalar: Scalar,
    expected: &[u8],
    found: &[u8],
    magnitude: f64,
    tolerance: Option<f64>,
) -> bool {
    let Some((expected, found)) = float(scalar, expected).zip(float(scalar, found)) else {
        return false;
    };
    if !expected.is_finite() || !found.is_finite() {
        return expected.is_nan() && found.is_nan();
    }
    let tolerance = tolerance.unwrap_or(match scalar {
        Scalar::Half => 1e-2,
        Scalar::Float => 1e-4,
        _ => 1e-10,
    });
    expected == found || (expected - found).abs() <= tolerance * expected.abs().max(magnitude)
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

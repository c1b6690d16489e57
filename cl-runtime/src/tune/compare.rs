//! Compares what a candidate wrote with what the reference did, by the kernels' own types.

use super::runner::Verdict;
use crate::memory::trial::Trial;
use crate::memory::undo::{Place, Saved};
use cl_check::{Scalar, Shape};
use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};

const BYTE: Shape = Shape::Number(Scalar::Uchar, 1);
/// A run of this many equal elements is passed over with one comparison.
const CHUNK_ELEMENTS: usize = 1024;
const MAGNITUDE_SAMPLES: usize = 1024;
/// From here on a value is a marker such as `FLT_MAX`, and says nothing of its neighbours'
/// rounding.
const MARKER: f64 = 1e30;

pub struct Judge {
    tolerance: Option<f64>,
    /// The memory from this number on is the closure's own scratch, which candidates may use
    /// differently.
    first_serial: u64,
    /// The reference's name, once there is one.
    reference: Option<String>,
    expected: BTreeMap<Place, Vec<u8>>,
    /// Where the reference's results are not all zeros, and were there before it ran.
    pub unchanged: BTreeSet<Place>,
}

impl Judge {
    pub fn new(tolerance: Option<f64>, first_serial: u64) -> Self {
        Self {
            tolerance,
            first_serial,
            reference: None,
            expected: BTreeMap::new(),
            unchanged: BTreeSet::new(),
        }
    }

    pub fn has_nothing_to_compare(&self) -> bool {
        self.expected.is_empty()
    }

    /// The first candidate that gets here is the reference.
    pub fn check(&mut self, label: &str, trial: &Trial) -> Verdict<()> {
        let all = trial.undo.saved.iter();
        let results = all.filter(|(_, saved)| saved.region.allocation.serial < self.first_serial);
        let text = |error: crate::Error| error.to_string();
        let Some(reference) = &self.reference else {
            let contents =
                results.map(|(&place, saved)| Ok((place, saved.current().map_err(text)?)));
            self.expected = contents.collect::<Verdict<_>>()?;
            self.unchanged = self.find_unchanged(trial).map_err(text)?;
            self.reference = Some(label.to_owned());
            return Ok(());
        };

        for (&place, saved) in results {
            let expected = match self.expected.entry(place) {
                Entry::Occupied(known) => known.into_mut(),
                // The reference left it alone.
                Entry::Vacant(new) => new.insert(saved.original().map_err(text)?),
            };
            let found = saved.current().map_err(text)?;
            if found == *expected {
                continue;
            }
            let shape = element_shape(saved, trial);
            if let Some(difference) = first_difference(shape, expected, &found, self.tolerance) {
                let at = (saved.region.bytes.start + difference.byte).saturating_sub(saved.origin);
                let unit = if *shape == BYTE { "byte" } else { "element" };
                return Err(format!(
                    "its results differ from those of {reference}: {unit} {} of {} has {} instead of {}",
                    at / shape.size() as usize,
                    saved.label,
                    difference.found,
                    difference.expected
                ));
            }
        }
        Ok(())
    }

    fn find_unchanged(&self, trial: &Trial) -> crate::Result<BTreeSet<Place>> {
        let mut unchanged = BTreeSet::new();
        for (place, results) in &self.expected {
            let saved = &trial.undo.saved[place];
            if trial.run.is_unchecked || saved.is_image() || results.iter().all(|&byte| byte == 0) {
                continue;
            }
            let original = match saved.original() {
                Err(crate::Error::Fault(_)) => continue,
                original => original?,
            };
            let shape = element_shape(saved, trial);
            if first_difference(shape, results, &original, self.tolerance).is_none() {
                unchanged.insert(*place);
            }
        }
        Ok(unchanged)
    }
}

/// Bytes, if no kernel has the type, or if a cast has cut an element in two.
fn element_shape<'a>(saved: &Saved, trial: &'a Trial) -> &'a Shape {
    let bytes = &saved.region.bytes;
    let fits = |shape: &&Shape| {
        let size = shape.size() as usize;
        size > 0
            && bytes.len().is_multiple_of(size)
            && bytes.start.abs_diff(saved.origin).is_multiple_of(size)
    };
    trial
        .shapes
        .get(&saved.layout)
        .filter(fits)
        .unwrap_or(&BYTE)
}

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

struct Difference {
    byte: usize,
    expected: String,
    found: String,
}

fn first_difference(
    shape: &Shape,
    expected: &[u8],
    found: &[u8],
    tolerance: Option<f64>,
) -> Option<Difference> {
    let mut fields = Vec::new();
    flatten(shape, 0, &mut fields);
    let stride = shape.size() as usize;
    let magnitude = |field| median_magnitude(field, stride, expected);
    let magnitudes: Vec<f64> = fields.iter().map(magnitude).collect();

    for chunk_start in (0..expected.len()).step_by(stride * CHUNK_ELEMENTS) {
        let chunk = chunk_start..expected.len().min(chunk_start + stride * CHUNK_ELEMENTS);
        if expected[chunk.clone()] == found[chunk.clone()] {
            continue;
        }
        for element in chunk.step_by(stride) {
            for (field, &magnitude) in fields.iter().zip(&magnitudes) {
                let size = field.scalar.size() as usize;
                for lane in 0..field.count {
                    let byte = element + field.offset + lane * size;
                    let ours = &found[byte..byte + size];
                    let theirs = &expected[byte..byte + size];
                    if ours != theirs && !is_close(field.scalar, theirs, ours, magnitude, tolerance)
                    {
                        return Some(Difference {
                            byte,
                            expected: show(field.scalar, theirs),
                            found: show(field.scalar, ours),
                        });
                    }
                }
            }
        }
    }
    None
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

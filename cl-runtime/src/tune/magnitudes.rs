//! Finds how large the floats in each lane of a buffer are.
//!
//! A sum whose terms cancel is near zero, but has the rounding error of its neighbours. Those are
//! the numbers that the reference changed: the rest may be anything. Unlike the mean, their median
//! does not let a few huge values excuse all others.

use super::numbers::{Comparison, Lane};
use super::windows::{chunks, read, windows};
use crate::Result;
use crate::memory::region::Region;
use std::ops::Range;

const SAMPLED_CHUNKS: usize = 32;
/// From here on a value is a marker such as `FLT_MAX`, and says nothing of its neighbours'
/// rounding.
const MARKER: f64 = 1e30;
/// A lane may be all rounding error, as the imaginary parts of a real result are. So it counts as
/// at least this share of its vector's magnitude. By default that allows 16 times `FLT_EPSILON`.
const VECTOR_SHARE: f64 = 0.02;
/// Magnitudes that agree in their exponent and in this many more bits are alike, within 1%.
const ALIKE_BITS: u32 = 7;
/// Where more than one magnitude in so many is alike, they may be a mask such as `-1e9`.
const CROWD_SHARE: usize = 16;
/// Such a crowd outweighs a lone sum that cancels, but not the numbers that a mask has left.
const CROWD_WEIGHT: usize = 2;

/// A part of a buffer, with the reference's results.
pub struct Piece<'a> {
    pub expected: &'a [u8],
    /// What the reference made them from. `None` if a fault had spoiled that.
    pub start: Option<&'a Region>,
}

struct Chunk<'a> {
    piece: &'a Piece<'a>,
    bytes: Range<usize>,
}

/// The magnitudes in one lane, without zeros and markers.
#[derive(Clone, Default)]
struct Sample {
    changed: Vec<f64>,
    unchanged: Vec<f64>,
}

/// Sets the magnitudes of the lanes.
pub fn measure(comparison: &mut Comparison, pieces: &[Piece]) -> Result<()> {
    if !comparison.has_floats() {
        return Ok(());
    }
    let chunks = telling_chunks(pieces, comparison.stride)?;
    let mut samples = vec![Sample::default(); comparison.lanes.len()];
    // An odd step does not keep to one column of most matrices.
    for chunk in chunks.iter().step_by((chunks.len() / SAMPLED_CHUNKS) | 1) {
        add_samples(&mut samples, comparison, chunk)?;
    }

    let mut rest = &mut samples[..];
    for vector in comparison.lanes.chunk_by_mut(|a, b| a.field == b.field) {
        let (own, later) = rest.split_at_mut(vector.len());
        set_magnitudes(vector, own);
        rest = later;
    }
    Ok(())
}

/// Those that the reference changed, or all if there are none.
fn telling_chunks<'a>(pieces: &'a [Piece], stride: usize) -> Result<Vec<Chunk<'a>>> {
    let mut changed = Vec::new();
    let mut unchanged = Vec::new();
    for piece in pieces {
        for window in windows(piece.expected.len(), stride) {
            let start = piece.start.map(|start| read(start, &window)).transpose()?;
            for chunk in chunks(window.len(), stride) {
                let bytes = window.start + chunk.start..window.start + chunk.end;
                let before = start.as_ref().map(|start| &start[chunk]);
                if before == Some(&piece.expected[bytes.clone()]) {
                    unchanged.push(Chunk { piece, bytes });
                } else {
                    changed.push(Chunk { piece, bytes });
                }
            }
        }
    }
    Ok(if changed.is_empty() {
        unchanged
    } else {
        changed
    })
}

fn add_samples(samples: &mut [Sample], comparison: &Comparison, chunk: &Chunk) -> Result<()> {
    let Chunk { piece, bytes } = chunk;
    let expected = &piece.expected[bytes.clone()];
    let start = piece.start.map(|start| read(start, bytes)).transpose()?;
    for number in comparison.numbers(0..expected.len(), None) {
        let magnitude = number.float(expected).map(f64::abs);
        let magnitude = magnitude.filter(|&value| value > 0.0 && value < MARKER);
        let before = start.as_ref().map(|start| &start[number.bytes.clone()]);
        if before == Some(&expected[number.bytes]) {
            samples[number.lane].unchanged.extend(magnitude);
        } else {
            samples[number.lane].changed.extend(magnitude);
        }
    }
    Ok(())
}

fn set_magnitudes(vector: &mut [Lane], samples: &mut [Sample]) {
    // Otherwise it may have held the answer already.
    let has_changed = samples.iter().any(|sample| !sample.changed.is_empty());
    let mut medians = Vec::new();
    for (lane, sample) in vector.iter_mut().zip(samples) {
        let magnitudes = match has_changed {
            true => &mut sample.changed,
            false => &mut sample.unchanged,
        };
        if let Some(median) = median(magnitudes) {
            lane.magnitude = median;
            medians.push(median);
        }
    }

    // Not the greatest, which may be a mass beside three coordinates.
    medians.sort_by(f64::total_cmp);
    let of_vector = medians.get(medians.len() / 2).copied().unwrap_or(0.0);
    for lane in vector {
        lane.magnitude = lane.magnitude.max(VECTOR_SHARE * of_vector);
    }
}

fn median(magnitudes: &mut [f64]) -> Option<f64> {
    let leading = |magnitude: &f64| magnitude.to_bits() >> (f64::MANTISSA_DIGITS - 1 - ALIKE_BITS);
    magnitudes.sort_unstable_by(f64::total_cmp);
    let mut counted = Vec::new();
    for alike in magnitudes.chunk_by(|a, b| leading(a) == leading(b)) {
        let is_crowd = alike.len() > magnitudes.len() / CROWD_SHARE;
        let weight = if is_crowd { CROWD_WEIGHT } else { alike.len() };
        counted.extend(alike.iter().copied().take(weight));
    }
    let last = counted.len().checked_sub(1)?;
    Some(counted[last / 2])
}

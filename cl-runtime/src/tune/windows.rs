//! Goes through device memory a little at a time, so that the host needs no room for all of it.

use crate::Result;
use crate::memory::region::Region;
use crate::memory::slice::Slice;
use std::ops::Range;

/// A run of about this many equal bytes is passed over with one comparison.
const CHUNK_BYTES: usize = 4096;
const WINDOW_BYTES: usize = 4 << 20;

/// Cuts `len` bytes into runs of whole elements, of `stride` bytes each.
pub fn chunks(len: usize, stride: usize) -> impl ExactSizeIterator<Item = Range<usize>> {
    cut(len, CHUNK_BYTES.next_multiple_of(stride))
}

/// Cuts them into runs of whole chunks.
pub fn windows(len: usize, stride: usize) -> impl Iterator<Item = Range<usize>> {
    let chunk_bytes = CHUNK_BYTES.next_multiple_of(stride);
    cut(len, WINDOW_BYTES.next_multiple_of(chunk_bytes))
}

fn cut(len: usize, step: usize) -> impl ExactSizeIterator<Item = Range<usize>> {
    let starts = (0..len).step_by(step);
    starts.map(move |start| start..len.min(start + step))
}

pub fn read(region: &Region, bytes: &Range<usize>) -> Result<Vec<u8>> {
    Slice::<u8>::of(region).slice(bytes.clone()).to_vec()
}

pub fn write(region: &mut Region, bytes: &Range<usize>, data: &[u8]) -> Result<()> {
    Slice::<u8>::of_mut(region)
        .slice_mut(bytes.clone())
        .write(data)
}

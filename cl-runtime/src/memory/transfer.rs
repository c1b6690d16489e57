//! Copies to, from and between buffers.

use super::allocation::host_vector;
use super::slice::Slice;
use crate::faults::journal::Use;
use crate::{DeviceType, Error, Result};
use std::ops::Range;

/// The bytes that a fill with an odd-sized element, or a copy between devices, holds on the host at once.
const HOST_CHUNK_BYTES: usize = 64 << 20;
const MAX_PATTERN_BYTES: usize = 128;

impl<T: DeviceType> Slice<T> {
    fn check_len(&self, other: usize, what: &str) -> Result<()> {
        self.region().check()?;
        if other == self.len() {
            return Ok(());
        }
        Err(Error::InvalidArgument(format!(
            "length mismatch: the buffer has {} elements, but {what} has {other}; use `slice` or `slice_mut` for a part",
            self.len()
        )))
    }

    /// # Safety
    /// `host` has room for all the elements, and is borrowed exclusively.
    unsafe fn download(&self, host: *mut T) -> Result<()> {
        // SAFETY: the caller vouches for `host`.
        unsafe { self.region().read(host.cast()) }
            .map_err(|error| error.during(format_args!("reading {self:?}")))
    }

    /// Copies the elements to the host, after the operations issued on them so far.
    ///
    /// It is an error if they come from a launch that made an invalid access.
    pub fn to_vec(&self) -> Result<Vec<T>> {
        self.region().check()?;
        let mut host = host_vector(self.len())?;
        // SAFETY: the room was just reserved. The download fills it, and any bytes are a valid `T`.
        unsafe {
            self.download(host.as_mut_ptr())?;
            host.set_len(self.len());
        }
        Ok(host)
    }

    /// Like [`to_vec`](Self::to_vec), into a slice of the same length.
    pub fn read(&self, host: &mut [T]) -> Result<()> {
        self.check_len(host.len(), "the slice to read into")?;
        // SAFETY: the slice has the same length, and any bytes are a valid `T`.
        unsafe { self.download(host.as_mut_ptr()) }
    }

    /// Overwrites the elements from a slice of the same length.
    pub fn write(&mut self, host: &[T]) -> Result<()> {
        self.check_len(host.len(), "the slice to write")?;
        self.region().announce_write::<T>()?;
        // SAFETY: the slice has the same length.
        unsafe { self.region().write(host.as_ptr().cast()) }
            .map_err(|error| error.during(format_args!("writing {self:?}")))
    }

    fn chunk_len(&self) -> usize {
        let most = HOST_CHUNK_BYTES / size_of::<T>().max(1);
        self.len().min(most).max(1)
    }

    /// Overwrites the elements a chunk at a time. `write` gets each, and its place among them.
    fn in_chunks(
        &mut self,
        mut write: impl FnMut(&mut Self, Range<usize>) -> Result<()>,
    ) -> Result<()> {
        let step = self.chunk_len();
        // Writing an empty slice clears its fault.
        for start in (0..self.len().max(1)).step_by(step) {
            let chunk = start..self.len().min(start + step);
            let written = write(&mut self.slice_mut(chunk.clone()), chunk);
            if let Err(error) = &written
                && start > 0
            {
                let all = self.region().operand(Use::Update);
                self.device().stream().spoil(&all, error);
            }
            written?;
        }
        Ok(())
    }

    /// Sets every element to `value`.
    pub fn fill(&mut self, value: T) -> Result<()> {
        let region = self.region();
        region.check()?;
        region.announce_write::<T>()?;
        let is_pattern = size_of::<T>().is_power_of_two() && size_of::<T>() <= MAX_PATTERN_BYTES;
        if is_pattern && !self.is_empty() {
            let memory = &region.allocation.block().memory;
            let operands = [region.operand(Use::Overwrite)];
            return region.issue("fill", &operands, |queue, is_timed| {
                queue.fill_timed(memory, region.bytes.clone(), &value, is_timed)
            });
        }
        let mut values = host_vector(self.chunk_len())?;
        values.resize(self.chunk_len(), value);
        self.in_chunks(|part, chunk| part.write(&values[..chunk.len()]))
    }

    /// Overwrites the elements from another buffer of the same length, on this device or any other.
    pub fn copy_from(&mut self, source: &Self) -> Result<()> {
        source.region().check()?;
        self.check_len(source.len(), "the source")?;
        self.region().announce_write::<T>()?;
        if self.region().overlaps(source.region()) {
            self.write(&source.to_vec()?)
        } else if source.device() == self.device() {
            self.region().copy_from(source.region())
        } else {
            self.in_chunks(|part, chunk| part.write(&source.slice(chunk).to_vec()?))
        }
    }
}

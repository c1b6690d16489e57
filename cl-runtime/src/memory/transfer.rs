//! Copies to, from and between buffers.

use super::slice::Slice;
use super::staging::Direction;
use crate::device::schedule::Use;
use crate::{DeviceType, Error, Result};

/// The bytes that a fill with an odd-sized element, or a copy between devices, holds on the host at once.
const HOST_CHUNK_BYTES: usize = 64 << 20;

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

    /// Moves all the elements, and waits.
    ///
    /// # Safety
    /// `host` has room for them, and nothing else touches it in a way that conflicts with `direction`.
    unsafe fn transfer(&self, direction: Direction, host: *mut u8) -> Result<()> {
        let (region, device) = (self.region(), self.device());
        let (memory, bytes) = (&region.allocation.memory, &region.bytes);
        let operand = [region.operand(if direction == Direction::ToDevice {
            Use::Overwrite
        } else {
            Use::Read
        })];
        if bytes.is_empty() {
            return Ok(());
        }
        if let Some(lanes) = device.0.shared.staging.acquire(device, host, bytes.len()) {
            device.issue(&operand, |_| Ok(()))?;
            // SAFETY: the caller vouches for `host`.
            return device.with_memory(|| unsafe {
                lanes.transfer(&device.0.queue, memory, bytes.clone(), direction, host)
            });
        }
        // SAFETY: the caller vouches for `host`, and the wait ends the driver's use of it.
        let event = device.issue(&operand, |queue| unsafe {
            match direction {
                Direction::ToDevice => queue.write(memory, bytes.start, host, bytes.len()),
                Direction::ToHost => queue.read(memory, bytes.start, host, bytes.len()),
            }
        });
        event?.wait()
    }

    /// # Safety
    /// `host` has room for all the elements, and is borrowed exclusively.
    unsafe fn download(&self, host: *mut T) -> Result<()> {
        // SAFETY: the caller vouches for `host`.
        unsafe { self.transfer(Direction::ToHost, host.cast()) }
            .map_err(|error| error.during(format_args!("reading {self:?}")))?;
        self.device()
            .check_unspoiled(&self.region().allocation.marks, &self.region().bytes)
    }

    /// Copies the elements to the host, after the operations issued on them so far.
    ///
    /// It is an error if they come from a launch that made an invalid access.
    pub fn to_vec(&self) -> Result<Vec<T>> {
        self.region().check()?;
        let mut host = Vec::new();
        host.try_reserve_exact(self.len()).map_err(|_| {
            Error::OutOfMemory(format!("the host cannot allocate room for {self:?}"))
        })?;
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
        // SAFETY: the slice has the same length, and is only read.
        unsafe { self.transfer(Direction::ToDevice, host.as_ptr().cast_mut().cast()) }
            .map_err(|error| error.during(format_args!("writing {self:?}")))
    }

    fn chunks(&self) -> impl Iterator<Item = std::ops::Range<usize>> + use<T> {
        let (len, step) = (
            self.len(),
            (HOST_CHUNK_BYTES / size_of::<T>().max(1)).max(1),
        );
        (0..len)
            .step_by(step)
            .map(move |start| start..len.min(start + step))
    }

    /// Sets every element to `value`.
    pub fn fill(&mut self, value: T) -> Result<()> {
        let region = self.region();
        region.check()?;
        if size_of::<T>().is_power_of_two() && size_of::<T>() <= 128 && !self.is_empty() {
            return self
                .device()
                .issue(&[region.operand(Use::Overwrite)], |queue| {
                    queue.fill(&region.allocation.memory, &value, region.bytes.clone())
                });
        }
        let values = vec![value; self.chunks().next().map_or(0, |first| first.len())];
        self.chunks()
            .try_for_each(|part| self.slice_mut(part.clone()).write(&values[..part.len()]))
    }

    /// Overwrites the elements from another buffer of the same length, on this device or any other.
    pub fn copy_from(&mut self, source: &Self) -> Result<()> {
        source.region().check()?;
        self.check_len(source.len(), "the source")?;
        let (from, to) = (source.region(), self.region());
        let overlaps = from.allocation.memory.raw() == to.allocation.memory.raw()
            && from.bytes.start < to.bytes.end
            && to.bytes.start < from.bytes.end;
        if overlaps {
            self.write(&source.to_vec()?)
        } else if source.device() != self.device() || to.bytes.is_empty() {
            self.chunks().try_for_each(|part| {
                self.slice_mut(part.clone())
                    .write(&source.slice(part).to_vec()?)
            })
        } else {
            let operands = [from.operand(Use::Read), to.operand(Use::Overwrite)];
            self.device().issue(&operands, |queue| {
                queue.copy(
                    &from.allocation.memory,
                    from.bytes.start,
                    &to.allocation.memory,
                    to.bytes.clone(),
                )
            })
        }
    }
}

//! Owned device memory.

use super::allocation::Allocation;
use super::region::Region;
use super::slice::Slice;
use crate::schedule::storage::Place;
use crate::{Device, DeviceType, Result};
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};
use std::sync::Arc;

/// The host cannot page such memory out, so there should be little of it.
const READBACK_BYTES: usize = 64 << 10;

/// An array in a device's memory. It is to [`Slice`], which has its methods, what `Vec<T>` is to `[T]`.
pub struct Buffer<T> {
    region: Region,
    element: PhantomData<T>,
}

impl Device {
    /// A new buffer with a copy of `data`.
    pub fn upload<T: DeviceType>(&self, data: &[T]) -> Result<Buffer<T>> {
        let mut buffer = self.zeros(data.len())?;
        buffer.write(data).map(|()| buffer)
    }

    /// A new buffer of `len` elements whose bytes are all zero.
    pub fn zeros<T: DeviceType>(&self, len: usize) -> Result<Buffer<T>> {
        Allocation::zeroed::<T>(self, len).map(|allocation| Buffer::whole(allocation, len))
    }

    /// Like [`zeros`](Self::zeros), for a small result that a kernel writes once and the host then
    /// reads.
    ///
    /// On NVIDIA's GPUs, up to 64 KiB lie in the host's memory. That spares the read a command, but
    /// each access of a kernel crosses the bus. Otherwise it is an ordinary buffer.
    pub fn readback<T: DeviceType>(&self, len: usize) -> Result<Buffer<T>> {
        let is_small = (1..=READBACK_BYTES).contains(&len.saturating_mul(size_of::<T>()));
        if !is_small || !self.target().kernels_reach_pinned() {
            return self.zeros(len);
        }
        let allocation = Allocation::zeroed_in::<T>(self, len, Place::Host)?;
        Ok(Buffer::whole(allocation, len))
    }
}

impl<T: DeviceType> Buffer<T> {
    /// A new buffer with the same elements, copied on the device. If a fault has spoiled any of them,
    /// reading the copy reports it too.
    pub fn try_clone(&self) -> Result<Self> {
        let mut copy = self.device().zeros(self.len())?;
        copy.copy_from(self).map(|()| copy)
    }
}

impl<T> Buffer<T> {
    /// Keeps the first `len` elements, or all if there are fewer. As with a `Vec`, the memory of the
    /// others stays taken, and is still part of what [`raw`](Self::raw) gives another library.
    pub fn truncate(&mut self, len: usize) {
        let region = &mut self.region;
        region.len = region.len.min(len);
        region.bytes.end = region.len * size_of::<T>();
    }

    pub(crate) fn whole(allocation: Arc<Allocation>, len: usize) -> Self {
        Self {
            region: Region::whole(allocation, len, size_of::<T>()),
            element: PhantomData,
        }
    }
}

impl<T> Deref for Buffer<T> {
    type Target = Slice<T>;

    #[inline]
    fn deref(&self) -> &Slice<T> {
        Slice::of(&self.region)
    }
}

impl<T> DerefMut for Buffer<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Slice<T> {
        Slice::of_mut(&mut self.region)
    }
}

impl<T> std::fmt::Debug for Buffer<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Buffer({:?})", &**self)
    }
}

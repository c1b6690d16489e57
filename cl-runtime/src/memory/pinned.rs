//! Page-locked host memory.

use super::allocation::checked_bytes;
use crate::target::pinned::PinnedBlock;
use crate::{Device, DeviceType, Result, lock};
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut, Range};

/// Page-locked host memory, which a GPU reads and writes several times faster than a `Vec`.
///
/// It dereferences to `[T]`: pass it to [`Slice::write`](crate::Slice::write) and
/// [`Slice::read`](crate::Slice::read).
pub struct Pinned<T> {
    block: PinnedBlock,
    len: usize,
    element: PhantomData<T>,
    device: Device,
}

impl Device {
    /// Pinned host memory for `len` elements whose bytes are all zero.
    pub fn pinned<T: DeviceType>(&self, len: usize) -> Result<Pinned<T>> {
        let bytes = checked_bytes::<T>(self, len)?;
        let allocate = || self.target().pinned(bytes + align_of::<T>());
        let block = self.stream().with_memory(allocate).map_err(|error| {
            let error = error.in_allocation();
            error.during(format_args!("cannot pin {bytes} bytes"))
        })?;
        let pinned = Pinned::<T> {
            block,
            len,
            element: PhantomData,
            device: self.clone(),
        };
        // SAFETY: the block has room for the elements after any padding, and zero bytes are a valid `T`.
        unsafe { pinned.start().write_bytes(0, len) };
        lock(&self.shared().staging.pinned).push(pinned.addresses());
        Ok(pinned)
    }
}

impl<T> Pinned<T> {
    fn start(&self) -> *mut T {
        let start = self.block.start().cast::<T>();
        start.map_addr(|address| address.next_multiple_of(align_of::<T>()))
    }

    fn addresses(&self) -> Range<usize> {
        let start = self.start().addr();
        start..start + self.len * size_of::<T>()
    }
}

/// Moving it does not move the elements.
impl<T> Unpin for Pinned<T> {}

impl<T> Drop for Pinned<T> {
    fn drop(&mut self) {
        lock(&self.device.shared().staging.pinned).retain(|range| *range != self.addresses());
    }
}

impl<T> Deref for Pinned<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        // SAFETY: the elements are initialised, and the block stays mapped while `self` lives.
        unsafe { std::slice::from_raw_parts(self.start(), self.len) }
    }
}

impl<T> DerefMut for Pinned<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: as above, and only `self` can reach the block.
        unsafe { std::slice::from_raw_parts_mut(self.start(), self.len) }
    }
}

impl<T: std::fmt::Debug> std::fmt::Debug for Pinned<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        (**self).fmt(f)
    }
}

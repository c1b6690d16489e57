//! Host memory that the driver provides: pinned, or a mapping of a buffer.

use super::allocation::checked_bytes;
use super::slice::Slice;
use crate::device::schedule::Use;
use crate::driver::{Memory, Queue, Raw};
use crate::{Device, DeviceType, Error, Result, lock};
use std::ops::{Deref, DerefMut, Range};
use std::ptr::NonNull;
use std::sync::Arc;

pub struct PinnedBlock {
    pub start: Raw,
    memory: Memory,
    queue: Arc<Queue>,
}

impl PinnedBlock {
    pub fn new(device: &Device, bytes: usize) -> Result<Self> {
        let (queue, flags) = (
            device.0.queue.clone(),
            cl3::memory::CL_MEM_READ_WRITE | cl3::memory::CL_MEM_ALLOC_HOST_PTR,
        );
        let memory = device.0.shared.context.buffer(flags, bytes)?;
        Ok(Self {
            start: queue.map(&memory, 0..bytes.max(1))?,
            memory,
            queue,
        })
    }
}

impl Drop for PinnedBlock {
    fn drop(&mut self) {
        // SAFETY: this is the mapping made in `new`, and the block's owner is done with it.
        _ = unsafe { self.queue.unmap(&self.memory, self.start) }
            .and_then(|()| self.queue.finish());
    }
}

/// Page-locked host memory, which a GPU reads and writes several times faster than a `Vec`.
///
/// It dereferences to `[T]`: pass it to [`Slice::write`] and [`Slice::read`].
pub struct Pinned<T> {
    elements: Elements<T>,
    _block: PinnedBlock,
    device: Device,
}

/// Initialised elements that their holder owns for now.
struct Elements<T>(NonNull<[T]>);

// SAFETY: it is used like a `&mut [T]`.
unsafe impl<T: Send> Send for Elements<T> {}
// SAFETY: as above.
unsafe impl<T: Sync> Sync for Elements<T> {}

impl<T> Elements<T> {
    fn new(start: *mut T, len: usize) -> Result<Self> {
        let start = NonNull::new(start).filter(|start| start.is_aligned());
        let start = start.ok_or_else(|| {
            Error::Unsupported(format!(
                "the driver's mapping is not aligned for {}",
                std::any::type_name::<T>()
            ))
        })?;
        Ok(Self(NonNull::slice_from_raw_parts(start, len)))
    }

    fn addresses(&self) -> Range<usize> {
        self.0.addr().get()..self.0.addr().get() + self.0.len() * size_of::<T>()
    }
}

impl Device {
    /// Pinned host memory for `len` elements whose bytes are all zero.
    pub fn pinned<T: DeviceType>(&self, len: usize) -> Result<Pinned<T>> {
        let bytes = checked_bytes::<T>(self, len)?;
        let block = self
            .with_memory(|| PinnedBlock::new(self, bytes + align_of::<T>()))
            .map_err(|error| Error::OutOfMemory(format!("cannot pin {bytes} bytes: {error}")))?;
        let start = block
            .start
            .0
            .cast::<T>()
            .map_addr(|address| address.next_multiple_of(align_of::<T>()));
        let elements = Elements::new(start, len)?;
        // SAFETY: the block has room for the elements after any padding, and zero bytes are a valid `T`.
        unsafe { start.write_bytes(0, len) };
        lock(&self.0.shared.staging.pinned).push(elements.addresses());
        Ok(Pinned {
            elements,
            _block: block,
            device: self.clone(),
        })
    }
}

impl<T> Drop for Pinned<T> {
    fn drop(&mut self) {
        lock(&self.device.0.shared.staging.pinned)
            .retain(|range| *range != self.elements.addresses());
    }
}

/// A buffer's elements, seen from the host as a `[T]`. Dropping it hands them back to the device.
pub struct Mapped<'a, T> {
    elements: Elements<T>,
    slice: &'a mut Slice<T>,
}

impl<T: DeviceType> Slice<T> {
    /// Waits for the elements, and lets the host read and change them in place. On a device that
    /// shares the host's memory, nothing is copied.
    pub fn map(&mut self) -> Result<Mapped<'_, T>> {
        let (region, device) = (self.region(), self.device());
        region.check()?;
        let mut start = NonNull::<T>::dangling().as_ptr();
        if !region.bytes.is_empty() {
            device.check_unspoiled(&region.allocation.marks, &region.bytes)?;
            device.issue(&[region.operand(Use::Update)], |_| Ok(()))?;
            start = device
                .0
                .queue
                .map(&region.allocation.memory, region.bytes.clone())?
                .0
                .cast();
            // If the guard is leaked the memory stays mapped, and must not serve another buffer.
            region
                .allocation
                .can_be_reused
                .store(false, std::sync::atomic::Ordering::Relaxed);
        }
        Ok(Mapped {
            elements: Elements::new(start, self.len())?,
            slice: self,
        })
    }
}

impl<T> Drop for Mapped<'_, T> {
    fn drop(&mut self) {
        let (region, start) = (self.slice.region(), Raw(self.elements.0.as_ptr().cast()));
        if !region.bytes.is_empty() {
            // SAFETY: this is the mapping made in `map`, and the borrows of it have ended.
            _ = self
                .slice
                .device()
                .issue(&[region.operand(Use::Update)], |queue| unsafe {
                    queue.unmap(&region.allocation.memory, start)
                });
        }
    }
}

macro_rules! as_slice {
    ($($name:ty),*) => {$(
        impl<T> Deref for $name {
            type Target = [T];

            fn deref(&self) -> &[T] {
                // SAFETY: the elements are initialised, and stay mapped while `self` lives.
                unsafe { self.elements.0.as_ref() }
            }
        }

        impl<T> DerefMut for $name {
            fn deref_mut(&mut self) -> &mut [T] {
                // SAFETY: as above, and only `self` can reach them.
                unsafe { self.elements.0.as_mut() }
            }
        }

        impl<T: std::fmt::Debug> std::fmt::Debug for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                (**self).fmt(f)
            }
        }
    )*};
}

as_slice!(Pinned<T>, Mapped<'_, T>);

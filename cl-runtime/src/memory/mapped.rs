//! A buffer's elements as a slice of the host's.
//!
//! While any part of a buffer is mapped, no command may use any other. So the driver maps only a view
//! whose borrow keeps everyone else from the whole buffer. Any other is copied.

use super::exposure::Reader;
use super::region::Region;
use super::slice::Slice;
use crate::driver::{Queue, Raw};
use crate::faults::journal::Use;
use crate::{DeviceType, Result, lock};
use std::ops::{Deref, DerefMut};

/// A buffer's elements, seen from the host as a `[T]`. Dropping it hands them back to the device.
pub struct Mapped<'a, T> {
    view: View<T>,
    slice: &'a mut Slice<T>,
}

enum View<T> {
    InPlace(Raw),
    Copied { elements: Vec<T>, is_changed: bool },
}

impl<T: DeviceType> Slice<T> {
    /// Waits for the elements, and lets the host read and change them in place.
    ///
    /// On a device that shares the host's memory, nothing is copied, unless the rest of the buffer stays
    /// usable meanwhile: through `split_at_mut`, `in_place` or a raw handle.
    pub fn map(&mut self) -> Result<Mapped<'_, T>> {
        let region = self.region();
        region.check()?;
        region.announce_write::<T>()?;
        region.announce_read(Reader::Fragile)?;
        let is_mapped_for_good = region.allocation.block().pinned.is_some();
        if region.is_exclusive() && !region.bytes.is_empty() && !is_mapped_for_good {
            let start = map(region)?;
            if start.0.cast::<T>().is_aligned() {
                let view = View::InPlace(start);
                return Ok(Mapped { view, slice: self });
            }
        }
        let view = View::Copied {
            elements: self.to_vec()?,
            is_changed: false,
        };
        Ok(Mapped { view, slice: self })
    }
}

/// The mapping is noted in the block, so that its next use ends it even if the guard is leaked.
fn map(region: &Region) -> Result<Raw> {
    let block = region.allocation.block();
    let stream = region.allocation.device.stream();
    let mut mapping = Raw(std::ptr::null_mut());
    let operand = region.operand(Use::Update);
    let map = |queue: &Queue| {
        let (start, event) = queue.map(&block.memory, region.bytes.clone())?;
        lock(&block.history).mapping = Some(start);
        mapping = start;
        event.wait()
    };
    stream.transfer("map", &operand, || stream.read(&operand, map))?;
    Ok(mapping)
}

/// Moving it does not move the elements.
impl<T> Unpin for Mapped<'_, T> {}

impl<T> Drop for Mapped<'_, T> {
    fn drop(&mut self) {
        let region = self.slice.region();
        match &self.view {
            View::InPlace(_) => region.allocation.unmap(),
            View::Copied {
                elements,
                is_changed: true,
            } => {
                // SAFETY: the vector has the region's length.
                if let Err(error) = unsafe { region.write(elements.as_ptr().cast()) } {
                    let stream = self.slice.device().stream();
                    stream.spoil(&region.operand(Use::Update), &error);
                }
            }
            View::Copied { .. } => {}
        }
    }
}

impl<T> Deref for Mapped<'_, T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        match &self.view {
            // SAFETY: the mapping is aligned and holds that many elements, and any bytes are a valid `T`.
            // Only a use of the buffer ends it, and `self` borrows all of that.
            View::InPlace(start) => unsafe {
                std::slice::from_raw_parts(start.0.cast(), self.slice.len())
            },
            View::Copied { elements, .. } => elements,
        }
    }
}

impl<T> DerefMut for Mapped<'_, T> {
    fn deref_mut(&mut self) -> &mut [T] {
        match &mut self.view {
            // SAFETY: as above, and only `self` can reach the mapping.
            View::InPlace(start) => unsafe {
                std::slice::from_raw_parts_mut(start.0.cast(), self.slice.len())
            },
            View::Copied {
                elements,
                is_changed,
            } => {
                *is_changed = true;
                elements
            }
        }
    }
}

impl<T: std::fmt::Debug> std::fmt::Debug for Mapped<'_, T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        (**self).fmt(f)
    }
}

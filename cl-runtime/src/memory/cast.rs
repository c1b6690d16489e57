//! Views of a buffer's bytes as another element type.

use super::region::Region;
use super::slice::{Slice, SliceMut, SliceRef};
use crate::{DeviceType, Error, Result};
use std::any::type_name;

impl<T: DeviceType> Slice<T> {
    /// The same bytes as elements of `U`, without a copy. They must be a whole number of those, and
    /// start at a multiple of `U`'s alignment. The padding of a struct has no particular value.
    pub fn cast<U: DeviceType>(&self) -> Result<SliceRef<'_, U>> {
        self.region_of::<U>().map(SliceRef::new)
    }

    /// Like [`cast`](Self::cast), for writing.
    pub fn cast_mut<U: DeviceType>(&mut self) -> Result<SliceMut<'_, U>> {
        self.region_of::<U>().map(SliceMut::new)
    }

    fn region_of<U>(&self) -> Result<Region> {
        let region = self.region();
        region.check()?;
        let refusal = |reason: String| {
            let target = type_name::<U>();
            Error::InvalidArgument(format!("cannot cast {self:?} to {target}: {reason}"))
        };

        let bytes = region.bytes.len();
        let size = size_of::<U>();
        if size == 0 || !bytes.is_multiple_of(size) {
            return Err(refusal(format!(
                "its {bytes} bytes are not a whole number of elements of {size} bytes"
            )));
        }
        let start = region.bytes.start;
        let align = align_of::<U>();
        if !start.is_multiple_of(align) {
            return Err(refusal(format!(
                "it starts at byte {start} of its buffer, which is not aligned to {align} bytes"
            )));
        }
        // A driver aligns its own memory for every type, but may use the host's where that lies.
        let allocation = &region.allocation;
        if !allocation.is_private() && allocation.block().memory.host_address()? % align != 0 {
            return Err(refusal(format!(
                "its buffer uses memory of the host's that is not aligned to {align} bytes"
            )));
        }
        Ok(Region {
            len: bytes / size,
            ..region.clone()
        })
    }
}

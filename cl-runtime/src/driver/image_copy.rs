//! Copies between a whole image and the start of a buffer.

use super::memory::Memory;
use super::queue::Queue;
use crate::Result;
use std::ptr::{null, null_mut};

impl Queue {
    pub fn copy_from_image(&self, image: &Memory, extent: [usize; 3], to: &Memory) -> Result<()> {
        // SAFETY: the handles are live, the arrays have three sides, and the driver checks the
        // ranges.
        unsafe {
            call!(clEnqueueCopyImageToBuffer(
                self.raw(),
                image.raw(),
                to.raw(),
                [0; 3].as_ptr(),
                extent.as_ptr(),
                0,
                0,
                null(),
                null_mut()
            ))
        }
    }

    pub fn copy_to_image(&self, from: &Memory, image: &Memory, extent: [usize; 3]) -> Result<()> {
        // SAFETY: as above.
        unsafe {
            call!(clEnqueueCopyBufferToImage(
                self.raw(),
                from.raw(),
                image.raw(),
                0,
                [0; 3].as_ptr(),
                extent.as_ptr(),
                0,
                null(),
                null_mut()
            ))
        }
    }
}

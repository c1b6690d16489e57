//! Host memory that the driver provides.

use crate::Result;
use crate::driver::{Memory, Queue, Raw};
use std::ops::Range;
use std::sync::Arc;

/// A buffer that stays mapped for as long as it lives.
pub struct PinnedBlock {
    start: Raw,
    pub memory: Memory,
    queue: Arc<Queue>,
}

impl PinnedBlock {
    pub fn map(memory: Memory, bytes: usize, queue: &Arc<Queue>) -> Result<Self> {
        let (start, mapped) = queue.map(&memory, 0..bytes.max(1))?;
        let block = Self {
            start,
            memory,
            queue: queue.clone(),
        };
        mapped.wait()?;
        Ok(block)
    }

    pub fn start(&self) -> *mut u8 {
        self.start.0.cast()
    }

    /// Waits for the queue, whose commands may write these bytes, and copies them to `host`.
    ///
    /// # Safety
    /// The bytes are in the block, and `host` has room for them.
    pub unsafe fn read(&self, queue: &Queue, bytes: Range<usize>, host: *mut u8) -> Result<()> {
        queue.finish()?;
        // SAFETY: the caller vouches for both ends.
        unsafe { host.copy_from_nonoverlapping(self.start().add(bytes.start), bytes.len()) };
        Ok(())
    }
}

impl Drop for PinnedBlock {
    fn drop(&mut self) {
        // SAFETY: this is the mapping made in `map`, and the block's owner is done with it.
        _ = unsafe { self.queue.unmap(&self.memory, self.start) };
        _ = self.queue.finish();
    }
}

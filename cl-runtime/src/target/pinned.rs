//! Host memory that the driver provides.

use crate::Result;
use crate::driver::{Memory, Queue, Raw};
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
}

impl Drop for PinnedBlock {
    fn drop(&mut self) {
        // SAFETY: this is the mapping made in `map`, and the block's owner is done with it.
        _ = unsafe { self.queue.unmap(&self.memory, self.start) };
        _ = self.queue.finish();
    }
}

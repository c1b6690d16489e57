//! Keeps dropped buffers for the next request of the same size, since drivers allocate slowly.

use super::allocation::Block;
use std::collections::VecDeque;

const MAX_BLOCKS: usize = 64;
const MAX_BYTES: u64 = 256 << 20;

pub struct Pool {
    /// Oldest first.
    blocks: VecDeque<Block>,
    bytes: usize,
    max_bytes: usize,
}

impl Pool {
    pub fn new(device_bytes: u64) -> Self {
        Self {
            blocks: VecDeque::new(),
            bytes: 0,
            max_bytes: MAX_BYTES.min(device_bytes / 16) as usize,
        }
    }

    pub fn take(&mut self, bytes: usize) -> Option<Block> {
        let block = self
            .blocks
            .remove(self.blocks.iter().rposition(|block| block.bytes == bytes)?)?;
        self.bytes -= bytes;
        Some(block)
    }

    pub fn put(&mut self, block: Block) {
        if block.bytes > self.max_bytes {
            return;
        }
        self.bytes += block.bytes;
        self.blocks.push_back(block);
        while self.bytes > self.max_bytes || self.blocks.len() > MAX_BLOCKS {
            self.bytes -= self.blocks.pop_front().map_or(0, |oldest| oldest.bytes);
        }
    }

    /// Gives everything back to the driver, and says whether there was anything.
    pub fn clear(&mut self) -> bool {
        self.bytes = 0;
        self.blocks.drain(..).count() > 0
    }
}

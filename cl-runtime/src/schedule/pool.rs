//! Keeps dropped buffers for the next request of the same size, since drivers allocate slowly.
//!
//! It hands back the blocks that it does not keep. A release can wait for the device, so it must not
//! happen under a lock.

use super::storage::Block;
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
        let latest = self.blocks.iter().rposition(|block| block.bytes == bytes)?;
        self.bytes -= bytes;
        self.blocks.remove(latest)
    }

    #[must_use]
    pub fn put(&mut self, block: Block) -> Vec<Block> {
        if block.bytes > self.max_bytes {
            return vec![block];
        }
        self.bytes += block.bytes;
        self.blocks.push_back(block);

        let mut evicted = Vec::new();
        while (self.bytes > self.max_bytes || self.blocks.len() > MAX_BLOCKS)
            && let Some(oldest) = self.blocks.pop_front()
        {
            self.bytes -= oldest.bytes;
            evicted.push(oldest);
        }
        evicted
    }

    #[must_use]
    pub fn clear(&mut self) -> Vec<Block> {
        self.bytes = 0;
        self.blocks.drain(..).collect()
    }
}

//! Keeps dropped buffers for the next request of the same size, since drivers allocate slowly.
//!
//! It hands back the blocks that it does not keep. A release can wait for the device, so it must not
//! happen under a lock.

use super::Schedule;
use super::storage::{Block, LaneSet, Place};
use crate::driver::EventObject;
use crate::lock;
use crate::target::info::DeviceInfo;
use crate::target::limits::addressable;
use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

const MAX_BLOCKS: usize = 64;
/// The host's memory is also other programs', and is quicker to get again.
const MAX_HOST_BYTES: u64 = 256 << 20;

struct Spare {
    block: Block,
    /// Its users are done with it after these. They are made once another queue asks for it.
    ends: Option<Vec<Arc<EventObject>>>,
}

impl Spare {
    /// Whether these lanes can use it without waiting for any other.
    fn is_free_for(&mut self, own: LaneSet, schedule: &Mutex<Schedule>) -> bool {
        let users = lock(&self.block.history).users;
        if users & !own == 0 {
            return true;
        }
        if self.ends.is_none() {
            self.ends = lock(schedule).markers(users).ok();
        }
        let Some(ends) = &self.ends else {
            return false;
        };
        if !ends.iter().all(|end| end.has_ended()) {
            return false;
        }
        let mut history = lock(&self.block.history);
        history.users = 0;
        history.writer = 0;
        true
    }
}

pub struct Pool {
    /// Oldest first.
    blocks: VecDeque<Spare>,
    bytes: usize,
    max_bytes: usize,
}

impl Pool {
    pub fn new(info: &DeviceInfo) -> Self {
        let mut max_bytes = info.memory_bytes / 16;
        if info.shares_host_memory {
            max_bytes = max_bytes.min(MAX_HOST_BYTES);
        }
        Self {
            blocks: VecDeque::new(),
            bytes: 0,
            max_bytes: addressable(max_bytes),
        }
    }

    /// A block that makes these lanes wait for no other. The schedule must not be locked.
    pub fn take(
        &mut self,
        bytes: usize,
        place: Place,
        own: LaneSet,
        schedule: &Mutex<Schedule>,
    ) -> Option<Block> {
        let fits = |spare: &mut Spare| {
            spare.block.bytes == bytes
                && spare.block.place() == place
                && spare.is_free_for(own, schedule)
        };
        let latest = self.blocks.iter_mut().rposition(fits)?;
        self.bytes -= bytes;
        self.blocks.remove(latest).map(|spare| spare.block)
    }

    #[must_use]
    pub fn put(&mut self, block: Block) -> Vec<Block> {
        if block.bytes > self.max_bytes {
            return vec![block];
        }
        self.bytes += block.bytes;
        self.blocks.push_back(Spare { block, ends: None });

        let mut evicted = Vec::new();
        while (self.bytes > self.max_bytes || self.blocks.len() > MAX_BLOCKS)
            && let Some(oldest) = self.blocks.pop_front()
        {
            self.bytes -= oldest.block.bytes;
            evicted.push(oldest.block);
        }
        evicted
    }

    #[must_use]
    pub fn clear(&mut self) -> Vec<Block> {
        self.bytes = 0;
        self.blocks.drain(..).map(|spare| spare.block).collect()
    }
}

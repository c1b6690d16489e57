//! Device memory as the schedule sees it.

use crate::driver::{Memory, Queue, Raw};
use crate::faults::journal::{Ledger, Use};
use crate::target::pinned::PinnedBlock;
use crate::{Result, lock};
use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, Mutex};

/// One bit for each lane.
pub type LaneSet = u128;

/// What a later operation must follow or undo.
#[derive(Default)]
pub struct History {
    /// The lanes that have used it since the last write, that write's included.
    pub users: LaneSet,
    pub writer: LaneSet,
    /// The lanes that may still use it through an adoption that is gone.
    pub strangers: LaneSet,
    /// No command may use a buffer while it is mapped.
    pub mapping: Option<Raw>,
}

/// Whose memory a block is in.
#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    Device,
    Host,
}

/// What outlives a buffer in the pool.
pub struct Block {
    /// The host's view of it, if it lies in the host's memory.
    pub pinned: Option<PinnedBlock>,
    pub memory: Memory,
    pub bytes: usize,
    /// Never given to another block, unlike the handle's address.
    pub id: u64,
    /// The same for all blocks that may share bytes: an adopted buffer and its sub-buffers.
    pub family: usize,
    pub history: Mutex<History>,
}

impl Block {
    pub fn new(memory: Memory, bytes: usize) -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(1);
        Self {
            family: memory.raw().addr(),
            pinned: None,
            memory,
            bytes,
            id: NEXT_ID.fetch_add(1, Relaxed),
            history: Mutex::default(),
        }
    }

    pub fn on_host(pinned: PinnedBlock, bytes: usize) -> Result<Self> {
        // SAFETY: `pinned` keeps the buffer alive.
        let memory = unsafe { Memory::retain(pinned.memory.raw()) }?;
        Ok(Self {
            pinned: Some(pinned),
            ..Self::new(memory, bytes)
        })
    }

    pub fn place(&self) -> Place {
        match self.pinned {
            Some(_) => Place::Host,
            None => Place::Device,
        }
    }

    pub fn is_mapped(&self) -> bool {
        lock(&self.history).mapping.is_some()
    }
}

/// A block during its life as one buffer or image.
pub struct Storage {
    pub block: Block,
    /// It must read as zeros, but is only filled if its first use does not overwrite it.
    pub awaits_zeroing: AtomicBool,
    pub ledger: Arc<Ledger>,
}

impl Storage {
    pub fn new(block: Block) -> Self {
        Self {
            block,
            awaits_zeroing: AtomicBool::new(false),
            ledger: Arc::default(),
        }
    }

    pub fn zero(&self, queue: &Queue) -> Result<()> {
        let Block { memory, bytes, .. } = &self.block;
        // Wider patterns fill faster on CPU drivers.
        match bytes % 16 {
            0 => queue.fill(memory, 0..*bytes, &[0u64; 2]),
            4 | 8 | 12 => queue.fill(memory, 0..*bytes, &0u32),
            _ => queue.fill(memory, 0..*bytes, &0u8),
        }?;
        self.awaits_zeroing.store(false, Relaxed);
        Ok(())
    }
}

/// Some bytes of a storage, and what an operation does with them.
#[derive(Clone)]
pub struct Operand<'a> {
    pub storage: &'a Storage,
    pub bytes: Range<usize>,
    pub usage: Use,
}

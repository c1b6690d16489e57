//! Follows who sees the memory that a run writes, to learn where a tuner may put other data.
//!
//! Made-up data must not reach the host, an unchecked launch or a loop that it could keep going.

use crate::schedule::storage::Block;
use std::collections::BTreeSet;

/// What reads some memory.
#[derive(Clone, Copy, PartialEq)]
pub enum Reader {
    /// It ends, and does no harm, whatever it reads.
    Robust,
    Fragile,
}

/// Blocks are known by their families, which may share bytes.
#[derive(Clone, Default)]
pub struct Exposure {
    written: BTreeSet<usize>,
    /// Those of them that were read since. Anything may have come from them.
    read: BTreeSet<usize>,
    has_fragile_reader: bool,
    /// Those in which the run has found something else than the user's data.
    altered: BTreeSet<usize>,
    has_read_altered: bool,
}

impl Exposure {
    pub fn add_write(&mut self, block: &Block) {
        self.written.insert(block.family);
    }

    pub fn add_read(&mut self, block: &Block, reader: Reader) {
        if self.written.contains(&block.family) {
            self.read.insert(block.family);
            self.has_fragile_reader |= reader == Reader::Fragile;
            self.has_read_altered |= self.altered.contains(&block.family);
        }
    }

    /// For work that cannot be followed.
    pub fn add_unknown_reads(&mut self) {
        self.read.clone_from(&self.written);
        self.has_fragile_reader = true;
        self.has_read_altered |= self.is_altered();
    }

    /// For a write that found other data in place of the user's.
    pub fn add_alteration(&mut self, block: &Block) {
        self.altered.insert(block.family);
        self.has_read_altered |= self.read.contains(&block.family);
    }

    pub fn is_altered(&self) -> bool {
        !self.altered.is_empty()
    }

    /// Whether such data is about to reach a fragile reader.
    pub fn is_harmful(&self) -> bool {
        self.has_fragile_reader && self.has_read_altered
    }

    /// Whether the run could have found anything in this block when it first wrote it.
    pub fn tolerates_any(&self, block: &Block) -> bool {
        !self.has_fragile_reader || !self.read.contains(&block.family)
    }
}

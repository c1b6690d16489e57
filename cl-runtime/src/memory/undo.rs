//! Copies of memory from before it was first written, to put back.

use super::allocation::Allocation;
use super::region::Region;
use super::slice::Slice;
use crate::Result;
use crate::faults::journal::Use;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

/// Something that is about to be written.
pub struct Write<'a> {
    pub allocation: &'a Arc<Allocation>,
    pub bytes: Range<usize>,
    /// Only of an image.
    pub extent: Option<[usize; 3]>,
    /// The fingerprint of its elements' type.
    pub layout: u64,
    /// What a message calls it.
    pub label: &'a str,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    block: u64,
    start: usize,
    end: usize,
}

/// Some bytes, with their copy. The copy has their faults too.
pub struct Saved {
    pub region: Region,
    extent: Option<[usize; 3]>,
    original: Region,
    /// As its last writer saw it: the elements' type, the byte at which they start, and their name.
    pub layout: u64,
    pub origin: usize,
    pub label: String,
}

/// Only the bytes that were written are kept: another thread may be using the rest of a buffer.
#[derive(Default)]
pub struct Undo {
    /// They do not overlap.
    pub saved: BTreeMap<Place, Saved>,
    /// Those that are to be zeroed when this run first writes them.
    pub to_clear: BTreeSet<Place>,
}

impl Undo {
    /// Copies the part of it that has no copy yet.
    pub fn prepare(&mut self, write: &Write) -> Result<()> {
        let block = write.allocation.block().id;
        let place = |bytes: &Range<usize>| Place {
            block,
            start: bytes.start,
            end: bytes.end,
        };
        let Range { start, end } = write.bytes;
        let mut gaps = Vec::new();
        let mut uncovered_end = end;
        let earlier = self.saved.range_mut(place(&(0..0))..place(&(end..0)));
        for (known, saved) in earlier.rev().filter(|(known, _)| known.start < known.end) {
            if known.end <= start {
                break;
            }
            saved.describe(write);
            if self.to_clear.remove(known) {
                saved.clear()?;
            }
            gaps.push(known.end..uncovered_end);
            uncovered_end = known.start;
        }
        gaps.push(start..uncovered_end);
        gaps.retain(|gap| !gap.is_empty());
        // An empty slice has nothing to copy, but a launch can leave a fault on it.
        if start == end && !self.saved.contains_key(&place(&write.bytes)) {
            gaps.push(start..end);
        }

        for gap in gaps {
            let saved = Saved::new(write, gap.clone())
                .map_err(|error| error.during(format_args!("keeping a copy of {}", write.label)))?;
            self.saved.insert(place(&gap), saved);
        }
        Ok(())
    }

    /// Lets go of the memory from this number on, which is copied again if it is written again.
    pub fn forget_from(&mut self, serial: u64) {
        self.saved
            .retain(|_, saved| saved.region.allocation.serial < serial);
    }

    /// Zeroes those that the run has not written, so that they too show what it left out.
    pub fn clear_the_rest(&mut self) -> Result<()> {
        for place in std::mem::take(&mut self.to_clear) {
            self.saved[&place].clear()?;
        }
        Ok(())
    }

    /// One failure does not keep the rest from being put back.
    pub fn restore(&self) -> Result<()> {
        // An adopted sub-buffer shares bytes with its parent, and the older copy has the original.
        let mut newest_first: Vec<&Saved> = self.saved.values().collect();
        newest_first.sort_by_key(|saved| Reverse(saved.original.allocation.serial));
        let mut result = Ok(());
        for saved in newest_first {
            result = result.and(saved.restore());
        }
        result
    }
}

impl Saved {
    fn new(write: &Write, bytes: Range<usize>) -> Result<Self> {
        let region = Region {
            allocation: write.allocation.clone(),
            len: bytes.len(),
            bytes,
            has_sibling: true,
            invalid: None,
        };
        let original = duplicate(&region, write.extent)?;
        region.allocation.copies.fetch_add(1, Relaxed);
        Ok(Self {
            region,
            extent: write.extent,
            original,
            layout: write.layout,
            origin: write.bytes.start,
            label: write.label.to_owned(),
        })
    }

    fn describe(&mut self, write: &Write) {
        self.layout = write.layout;
        self.origin = write.bytes.start;
        write.label.clone_into(&mut self.label);
    }

    pub fn is_image(&self) -> bool {
        self.extent.is_some()
    }

    /// Only of a buffer.
    fn clear(&self) -> Result<()> {
        let allocation = &self.region.allocation;
        let operands = [self.region.operand(Use::Overwrite)];
        allocation.device.stream().issue(&operands, |queue| {
            queue.fill(&allocation.block().memory, self.region.bytes.clone(), &0u8)
        })
    }

    fn restore(&self) -> Result<()> {
        let Some(extent) = self.extent else {
            return self.region.copy_from(&self.original);
        };
        let operands = [
            self.original.operand(Use::Read),
            self.region.operand(Use::Overwrite),
        ];
        let from = &self.original.allocation.block().memory;
        let image = &self.region.allocation.block().memory;
        let stream = self.region.allocation.device.stream();
        stream.issue(&operands, |queue| queue.copy_to_image(from, image, extent))
    }

    /// What the bytes held at first.
    pub fn original(&self) -> Result<Vec<u8>> {
        Slice::<u8>::of(&self.original).to_vec()
    }

    /// What they hold now.
    pub fn current(&self) -> Result<Vec<u8>> {
        match self.extent {
            None => Slice::<u8>::of(&self.region).to_vec(),
            Some(_) => Slice::<u8>::of(&duplicate(&self.region, self.extent)?).to_vec(),
        }
    }
}

impl Drop for Saved {
    fn drop(&mut self) {
        self.region.allocation.copies.fetch_sub(1, Relaxed);
    }
}

/// A new buffer with the bytes of a region, or of the image that has this extent.
fn duplicate(region: &Region, extent: Option<[usize; 3]>) -> Result<Region> {
    let device = &region.allocation.device;
    let bytes = region.bytes.len();
    let copy = Region::whole(Allocation::zeroed::<u8>(device, bytes)?, bytes, 1);
    let Some(extent) = extent else {
        return copy.copy_from(region).map(|()| copy);
    };
    let operands = [region.operand(Use::Read), copy.operand(Use::Overwrite)];
    let image = &region.allocation.block().memory;
    let to = &copy.allocation.block().memory;
    let stream = device.stream();
    stream.issue(&operands, |queue| queue.copy_from_image(image, extent, to))?;
    Ok(copy)
}

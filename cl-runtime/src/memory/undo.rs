//! Keeps track of the bytes that a trial writes, and puts them back.

use super::allocation::Allocation;
use super::copying::{Pixels, overwrite, region, zeros};
use super::region::Region;
use super::saved::{Saved, Write};
use crate::Result;
use crate::faults::journal::Use;
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::{Range, RangeInclusive};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Weak};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub block: u64,
    start: usize,
    end: usize,
}

impl Place {
    /// Bounds for all the places in its block.
    pub fn whole_block(self) -> RangeInclusive<Self> {
        let at = |byte| Self {
            block: self.block,
            start: byte,
            end: byte,
        };
        at(0)..=at(usize::MAX)
    }
}

/// For some places, a buffer with what they are to hold when a run first writes them.
pub type Starts = BTreeMap<Place, Region>;

/// Memory that a run has made and written. The closure may keep it for later runs.
struct Scratch {
    allocation: Weak<Allocation>,
    pixels: Option<Pixels>,
}

/// Only the bytes that were written are kept: another thread may be using the rest of a buffer.
#[derive(Default)]
pub struct Undo {
    /// They do not overlap.
    pub saved: BTreeMap<Place, Saved>,
    /// Those of this run that it has not come to yet.
    pub starts: Starts,
    /// By their numbers.
    scratch: BTreeMap<u64, Scratch>,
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
        self.cut_for(write, start, |element| element.start);
        self.cut_for(write, end, |element| element.end);

        let mut gaps = Vec::new();
        let mut uncovered_end = end;
        let earlier = self.saved.range_mut(place(&(0..0))..place(&(end..0)));
        for (known, saved) in earlier.rev().filter(|(known, _)| known.start < known.end) {
            if known.end <= start {
                break;
            }
            saved.describe(write);
            if let Some(start) = self.starts.remove(known) {
                saved.set(&start)?;
            }
            gaps.push(known.end..uncovered_end);
            uncovered_end = known.start;
        }
        gaps.push(start..uncovered_end);
        let mut parts = Vec::new();
        for gap in gaps {
            parts.extend(split_at_faults(write.allocation, gap)?);
        }
        // An empty slice has nothing to copy, but a launch can leave a fault on it.
        if start == end && !self.saved.contains_key(&place(&write.bytes)) {
            parts.push(start..end);
        }

        for part in parts {
            let saved = Saved::new(write, part.clone())
                .map_err(|error| error.during(format_args!("keeping a copy of {}", write.label)))?;
            self.saved.insert(place(&part), saved);
        }
        Ok(())
    }

    /// Cuts the place that has an end of a write inside it, if that is to change its type. The cut
    /// is at the given edge of the element that this byte would divide.
    fn cut_for(&mut self, write: &Write, byte: usize, edge: fn(Range<usize>) -> usize) {
        let at = |byte| Place {
            block: write.allocation.block().id,
            start: byte,
            end: byte,
        };
        let mut earlier = self.saved.range(at(0)..at(byte)).rev();
        let Some((&place, saved)) = earlier.find(|(known, _)| known.start < known.end) else {
            return;
        };
        if !saved.heeds(write) || write.layout == saved.layout {
            return;
        }

        let cut = edge(saved.element_around(byte));
        if place.start < cut && cut < place.end {
            let parts = [place.start..cut, cut..place.end].map(|bytes| saved.part(bytes));
            self.saved.remove(&place);
            for part in parts {
                let Range { start, end } = part.region.bytes;
                let block = place.block;
                self.saved.insert(Place { block, start, end }, part);
            }
        }
    }

    /// Notes a write to memory that the run has made.
    pub fn add_scratch(&mut self, write: &Write) -> Result<()> {
        let allocation = write.allocation;
        // The pool gives back what the last run wrote, which would cover for a kernel that does not
        // overwrite all that it promises to. A read has it zeroed.
        if allocation.storage().awaits_zeroing.load(Relaxed) {
            let stream = allocation.device.stream();
            stream.issue(&[allocation.whole(Use::Read)], |_| Ok(()))?;
        }

        self.scratch.entry(allocation.serial).or_insert_with(|| {
            allocation.copies.fetch_add(1, Relaxed);
            Scratch {
                allocation: Arc::downgrade(allocation),
                pixels: write.pixels.clone(),
            }
        });
        Ok(())
    }

    /// The memory that the run has made and written, and that the closure has not let go of.
    pub fn kept(&self) -> impl Iterator<Item = Arc<Allocation>> {
        self.scratch
            .values()
            .filter_map(|scratch| scratch.allocation.upgrade())
    }

    /// Lets go of the memory from this number on, which is copied again if it is written again.
    pub fn forget_from(&mut self, serial: u64) {
        self.saved
            .retain(|_, saved| saved.region.allocation.serial < serial);
    }

    /// Gives their starts to the places that the run has not written, so that they too show what it
    /// left out.
    pub fn start_the_rest(&mut self) -> Result<()> {
        for (place, start) in std::mem::take(&mut self.starts) {
            let saved = &self.saved[&place];
            saved.set(&start)?;
        }
        Ok(())
    }

    /// Ends a run. One failure does not keep the rest from being put back.
    pub fn restore(&mut self, has_faulted: bool) -> Result<()> {
        let mut result = Ok(());
        for scratch in std::mem::take(&mut self.scratch).values() {
            if has_faulted {
                result = result.and(scratch.zero_what_is_spoiled());
            }
        }

        for saved in self.saved.values_mut() {
            saved.is_new = false;
        }

        // An adopted sub-buffer shares bytes with its parent, and the older copy has the original.
        let mut newest_first: Vec<&Saved> = self.saved.values().collect();
        newest_first.sort_by_key(|saved| Reverse(saved.original.allocation.serial));
        for saved in newest_first {
            result = result.and(saved.set(&saved.original));
        }
        result
    }
}

impl Scratch {
    /// Or the fault would pass to the later candidates.
    fn zero_what_is_spoiled(&self) -> Result<()> {
        let Some(allocation) = self.allocation.upgrade() else {
            return Ok(());
        };
        let device = &allocation.device;
        for bytes in device.stream().spoiled(&allocation.whole(Use::Read))? {
            let zeros = zeros(device, bytes.len())?;
            overwrite(&region(&allocation, bytes), self.pixels.as_ref(), &zeros)?;
        }
        Ok(())
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        if let Some(allocation) = self.allocation.upgrade() {
            allocation.copies.fetch_sub(1, Relaxed);
        }
    }
}

/// Parts that are not empty. A copy takes on any fault of its source as a whole.
fn split_at_faults(allocation: &Arc<Allocation>, bytes: Range<usize>) -> Result<Vec<Range<usize>>> {
    let Range { mut start, end } = bytes;
    let all = region(allocation, bytes);
    let mut parts = Vec::new();
    for spoiled in allocation
        .device
        .stream()
        .spoiled(&all.operand(Use::Read))?
    {
        parts.push(start..spoiled.start);
        start = spoiled.end;
        parts.push(spoiled);
    }
    parts.push(start..end);
    parts.retain(|part| !part.is_empty());
    Ok(parts)
}

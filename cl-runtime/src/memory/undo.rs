//! Copies of memory from before it was first written, to put back.

use super::allocation::Allocation;
use super::region::Region;
use crate::driver::Memory;
use crate::faults::journal::Use;
use crate::{Device, DeviceType, Result};
use cl_check::Shape;
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::{Range, RangeInclusive};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Weak};

/// Something that is about to be written.
pub struct Write<'a> {
    pub allocation: &'a Arc<Allocation>,
    pub bytes: Range<usize>,
    /// Only of an image.
    pub pixels: Option<Pixels>,
    /// The fingerprint of its elements' type.
    pub layout: u64,
    /// The bytes of one element.
    pub stride: usize,
    /// What a message calls it.
    pub label: &'a str,
}

/// How to copy an image.
#[derive(Clone)]
pub struct Pixels {
    pub extent: [usize; 3],
    /// The buffer of a 1-D buffer image. PoCL 3.1 crashes in a copy from the image itself.
    pub backing: Option<Arc<Memory>>,
}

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

/// Some bytes, with their copy. One fault spoils all of them or none does, so the copy has it too.
pub struct Saved {
    pub region: Region,
    pixels: Option<Pixels>,
    pub original: Region,
    /// The run that first wrote it has not ended.
    is_new: bool,
    /// As that run's last writer with a type saw it: that type, its size, the byte at which the
    /// elements start, and their name.
    pub layout: u64,
    stride: usize,
    pub origin: usize,
    pub label: String,
}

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
                overwrite(&saved.region, saved.pixels.as_ref(), &start)?;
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
            overwrite(&saved.region, saved.pixels.as_ref(), &start)?;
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
            result = result.and(overwrite(
                &saved.region,
                saved.pixels.as_ref(),
                &saved.original,
            ));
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

impl Saved {
    fn new(write: &Write, bytes: Range<usize>) -> Result<Self> {
        let region = region(write.allocation, bytes);
        let original = duplicate(&region, write.pixels.as_ref())?;
        region.allocation.copies.fetch_add(1, Relaxed);
        Ok(Self {
            region,
            pixels: write.pixels.clone(),
            original,
            is_new: true,
            layout: write.layout,
            stride: write.stride.max(1),
            origin: write.bytes.start,
            label: write.label.to_owned(),
        })
    }

    /// Some of a buffer's bytes, with the same copy.
    fn part(&self, bytes: Range<usize>) -> Self {
        let start = self.original.bytes.start + bytes.start - self.region.bytes.start;
        self.region.allocation.copies.fetch_add(1, Relaxed);
        Self {
            original: region(&self.original.allocation, start..start + bytes.len()),
            region: region(&self.region.allocation, bytes),
            pixels: None,
            label: self.label.clone(),
            ..*self
        }
    }

    /// It is empty if the byte is between two elements.
    fn element_around(&self, byte: usize) -> Range<usize> {
        let within = (byte + self.stride - self.origin % self.stride) % self.stride;
        byte.saturating_sub(within)..byte + (self.stride - within) % self.stride
    }

    /// Only in its first run: a candidate does not choose how it is compared.
    fn heeds(&self, write: &Write) -> bool {
        // Floats that a sort has moved as bytes are floats still.
        let is_untyped = [u8::LAYOUT, Shape::Opaque.fingerprint()].contains(&write.layout);
        self.is_new && !is_untyped && !write.bytes.is_empty()
    }

    fn describe(&mut self, write: &Write) {
        let bytes = &self.region.bytes;
        let is_covered = write.bytes.start <= bytes.start && bytes.end <= write.bytes.end;
        // A slice's name and numbering do not fit the elements around it.
        if !self.heeds(write) || (write.layout == self.layout && !is_covered) {
            return;
        }
        self.layout = write.layout;
        self.stride = write.stride.max(1);
        self.origin = write.bytes.start;
        write.label.clone_into(&mut self.label);
    }

    /// What the bytes held at first, unless a fault had spoiled that.
    pub fn sound_original(&self) -> Result<Option<&Region>> {
        let stream = self.original.allocation.device.stream();
        let spoiled = stream.spoiled(&self.original.operand(Use::Read))?;
        Ok(spoiled.is_empty().then_some(&self.original))
    }

    /// A new buffer with what they held at first.
    pub fn copy_of_original(&self) -> Result<Region> {
        duplicate(&self.original, None)
    }

    /// A buffer with what they hold now.
    pub fn current(&self) -> Result<Region> {
        match &self.pixels {
            None => Ok(self.region.clone()),
            Some(pixels) => duplicate(&self.region, Some(pixels)),
        }
    }
}

impl Drop for Saved {
    fn drop(&mut self) {
        self.region.allocation.copies.fetch_sub(1, Relaxed);
    }
}

fn region(allocation: &Arc<Allocation>, bytes: Range<usize>) -> Region {
    Region {
        allocation: allocation.clone(),
        len: bytes.len(),
        bytes,
        has_sibling: true,
        invalid: None,
    }
}

fn zeros(device: &Device, bytes: usize) -> Result<Region> {
    Ok(Region::whole(
        Allocation::zeroed::<u8>(device, bytes)?,
        bytes,
        1,
    ))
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

/// Copies a buffer to a region, or to the image that has these pixels.
fn overwrite(region: &Region, pixels: Option<&Pixels>, source: &Region) -> Result<()> {
    let Some(pixels) = pixels else {
        return region.copy_from(source);
    };
    let operands = [source.operand(Use::Read), region.operand(Use::Overwrite)];
    let from = &source.allocation.block().memory;
    let image = &region.allocation.block().memory;
    let stream = region.allocation.device.stream();
    stream.issue(&operands, |queue| match &pixels.backing {
        Some(to) => queue
            .copy(from, 0, to, region.bytes.clone(), false)
            .map(drop),
        None => queue.copy_to_image(from, image, pixels.extent),
    })
}

/// A new buffer with the bytes of a region, or of the image that has these pixels.
fn duplicate(region: &Region, pixels: Option<&Pixels>) -> Result<Region> {
    let device = &region.allocation.device;
    let copy = zeros(device, region.bytes.len())?;
    let Some(pixels) = pixels else {
        return copy.copy_from(region).map(|()| copy);
    };
    let operands = [region.operand(Use::Read), copy.operand(Use::Overwrite)];
    let image = &region.allocation.block().memory;
    let to = &copy.allocation.block().memory;
    let stream = device.stream();
    stream.issue(&operands, |queue| match &pixels.backing {
        Some(from) => queue
            .copy(from, 0, to, region.bytes.clone(), false)
            .map(drop),
        None => queue.copy_from_image(image, pixels.extent, to),
    })?;
    Ok(copy)
}

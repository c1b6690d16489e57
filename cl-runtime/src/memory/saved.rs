//! Bytes that a trial has written: their copy from before that, and their type.

use super::allocation::Allocation;
use super::copying::{Pixels, duplicate, overwrite, region};
use super::region::Region;
use crate::faults::journal::Use;
use crate::{DeviceType, Result};
use cl_check::Shape;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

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

/// Some bytes, with their copy. One fault spoils all of them or none does, so the copy has it too.
pub struct Saved {
    pub region: Region,
    pixels: Option<Pixels>,
    pub original: Region,
    /// The run that first wrote it has not ended.
    pub(super) is_new: bool,
    /// As that run's last writer with a type saw it: that type, its size, the byte at which the
    /// elements start, and their name.
    pub layout: u64,
    stride: usize,
    pub origin: usize,
    pub label: String,
}

impl Saved {
    pub(super) fn new(write: &Write, bytes: Range<usize>) -> Result<Self> {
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
    pub(super) fn part(&self, bytes: Range<usize>) -> Self {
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
    pub(super) fn element_around(&self, byte: usize) -> Range<usize> {
        let within = (byte + self.stride - self.origin % self.stride) % self.stride;
        byte.saturating_sub(within)..byte + (self.stride - within) % self.stride
    }

    /// Only in its first run: a candidate does not choose how it is compared.
    pub(super) fn heeds(&self, write: &Write) -> bool {
        // Floats that a sort has moved as bytes are floats still.
        let is_untyped = [u8::LAYOUT, Shape::Opaque.fingerprint()].contains(&write.layout);
        self.is_new && !is_untyped && !write.bytes.is_empty()
    }

    pub(super) fn describe(&mut self, write: &Write) {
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

    /// Writes a buffer of their size over the bytes.
    pub(super) fn set(&self, source: &Region) -> Result<()> {
        overwrite(&self.region, self.pixels.as_ref(), source)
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

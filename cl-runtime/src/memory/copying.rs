//! The copies of buffers and images that the runtime makes for itself.

use super::allocation::Allocation;
use super::region::Region;
use crate::driver::Memory;
use crate::faults::journal::Use;
use crate::{Device, Result};
use std::ops::Range;
use std::sync::Arc;

/// How to copy an image.
#[derive(Clone)]
pub struct Pixels {
    pub extent: [usize; 3],
    /// The buffer of a 1-D buffer image. PoCL 3.1 crashes in a copy from the image itself.
    pub backing: Option<Arc<Memory>>,
}

pub fn region(allocation: &Arc<Allocation>, bytes: Range<usize>) -> Region {
    Region {
        allocation: allocation.clone(),
        len: bytes.len(),
        bytes,
        has_sibling: true,
        invalid: None,
    }
}

pub fn zeros(device: &Device, bytes: usize) -> Result<Region> {
    Ok(Region::whole(
        Allocation::zeroed::<u8>(device, bytes)?,
        bytes,
        1,
    ))
}

/// Copies a buffer to a region, or to the image that has these pixels.
pub fn overwrite(region: &Region, pixels: Option<&Pixels>, source: &Region) -> Result<()> {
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
pub fn duplicate(region: &Region, pixels: Option<&Pixels>) -> Result<Region> {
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

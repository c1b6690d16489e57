//! The tables that tell each tile where its keys go.

use super::items::{DIGITS, Layout};
use super::tiling::for_groups_of;
use crate::shape::groups;
use cl_runtime::{Buffer, Device, Launch, Result, SafeKernel, Slice};

kernels! { #![cl(file = "src/sort/counts.cl")] }

/// Each tile adds up the counts of so many chunks in less time than a launch of the scan takes.
const MOST_UNSCANNED_CHUNKS: usize = 64;
/// A group counts so many tiles in about that time too.
const MOST_TILES_IN_UNSCANNED_CHUNK: usize = 5;
/// Enough to keep a compute unit reading at its full rate.
const CHUNKS_PER_UNIT: usize = 8;

/// The buffers have their names in `counts.cl`.
pub struct Counts {
    layout: Layout,
    group: usize,
    tile_len: u32,
    pub chunk_tiles: u32,
    chunks: usize,
    pub earlier: Buffer<u16>,
    ends: Buffer<u32>,
    /// `None` if the chunks are too few for a scan.
    starts: Option<Buffer<u32>>,
}

impl Counts {
    pub fn new(device: &Device, group: usize, layout: Layout, tile_len: usize) -> Result<Self> {
        let tiles = (layout.len as usize).div_ceil(tile_len);
        let wanted = if tiles <= MOST_UNSCANNED_CHUNKS * MOST_TILES_IN_UNSCANNED_CHUNK {
            MOST_UNSCANNED_CHUNKS
        } else {
            device.limits().compute_units * CHUNKS_PER_UNIT
        };
        // The counts before a chunk's last tile must fit `earlier`.
        let most_tiles = usize::from(u16::MAX) / tile_len + 1;
        let chunk_tiles = tiles.div_ceil(wanted).min(most_tiles);
        let chunks = tiles.div_ceil(chunk_tiles);
        let starts = (chunks > MOST_UNSCANNED_CHUNKS).then(|| device.zeros(chunks * DIGITS));
        Ok(Self {
            layout,
            group,
            tile_len: tile_len as u32,
            chunk_tiles: chunk_tiles as u32,
            chunks,
            earlier: device.zeros(tiles * DIGITS)?,
            ends: device.zeros(chunks * DIGITS)?,
            starts: starts.transpose()?,
        })
    }

    /// Fills the tables for the digit at `shift` of `keys`, which have the layout.
    pub fn count(&mut self, device: &Device, keys: &Slice<u8>, shift: u32) -> Result<()> {
        let Self { layout, group, .. } = *self;
        let count = count_chunks(
            keys,
            layout.len,
            self.tile_len,
            self.chunk_tiles,
            shift,
            layout.flips(),
            &mut self.earlier,
            &mut self.ends,
        );
        // SAFETY: the tables have a row for each tile and each chunk of the keys.
        unsafe { launch(device, layout, self.chunks, group, count) }?;

        let Some(starts) = &mut self.starts else {
            return Ok(());
        };
        let scan = scan_chunks(&self.ends, self.chunks as u32, starts);
        let count = DIGITS / scan_chunks::COLUMNS as usize;
        // SAFETY: both tables have a row for each chunk, and the groups share out the columns.
        unsafe { launch(device, layout, count, group, scan) }
    }

    /// The `table` and the `unscanned_chunks` of `scatter_tiles`.
    pub fn of_chunks(&self) -> (&Slice<u32>, u32) {
        match &self.starts {
            Some(starts) => (starts, 0),
            None => (&self.ends, self.chunks as u32),
        }
    }
}

/// # Safety
/// As for [`Device::launch_unchecked`], with so many groups of that size.
unsafe fn launch<K: SafeKernel>(
    device: &Device,
    layout: Layout,
    count: usize,
    group: usize,
    launch: Launch<'_, K>,
) -> Result<()> {
    let launch = for_groups_of(group, device, layout.define_key(launch));
    // SAFETY: the caller vouches for it.
    unsafe { device.launch_unchecked(groups(count, group), launch) }
}

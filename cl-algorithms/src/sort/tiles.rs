//! The passes of [`Shape::Groups`] and [`Shape::Warps`].

use super::items::{DIGITS, Items, Layout};
use super::tiling::Tiling;
use crate::shape::{Shape, groups};
use cl_runtime::{Buffer, Device, DeviceKind, Launch, Result, SafeKernel};

mod in_groups {
    kernels! { #![cl(file = ["src/sort/rank_in_groups.h", "src/sort/tiles.cl"])] }
}

mod in_warps {
    kernels! { #![cl(file = ["src/sort/rank_in_warps.h", "src/sort/tiles.cl"])] }
}

/// A call of the kernel that has this name in a shape's program.
macro_rules! call {
    ($shape:expr, $kernel:ident($($argument:expr),* $(,)?)) => {
        match $shape {
            Shape::Warps => in_warps::$kernel($($argument),*).erase(),
            _ => sanitizable(in_groups::$kernel($($argument),*)).erase(),
        }
    };
}

/// Only a kernel that has a safe launch can be sanitized.
fn sanitizable<K: SafeKernel>(launch: Launch<'_, K>) -> Launch<'_, K> {
    launch
}

/// Each tile adds up the counts of so many chunks in less time than a launch of the scan takes.
const MOST_UNSCANNED_CHUNKS: usize = 64;
/// A group counts so many tiles in about that time too.
const MOST_TILES_IN_UNSCANNED_CHUNK: usize = 5;
/// Enough to keep a compute unit reading at its full rate.
const CHUNKS_PER_UNIT: usize = 4;

pub struct Tiles {
    program: Program,
    /// `None` if the input is a single tile.
    tables: Option<Tables>,
}

struct Program {
    device: Device,
    shape: Shape,
    layout: Layout,
    tiling: Tiling,
}

/// The counts of a pass, under their names in `tiles.cl`.
struct Tables {
    tiles: usize,
    chunk_tiles: usize,
    chunks: usize,
    earlier: Buffer<u16>,
    ends: Buffer<u32>,
    /// `None` if the chunks are too few for a scan.
    starts: Option<Buffer<u32>>,
}

impl Tiles {
    pub fn new(device: &Device, shape: Shape, layout: Layout) -> Result<Self> {
        let tiling = match shape {
            Shape::Warps => Tiling::in_warps(device, layout),
            _ => Tiling::in_groups(device, layout),
        };
        let tiles = (layout.len as usize).div_ceil(tiling.len());
        let tables = (tiles > 1).then(|| Tables::new(device, tiles, tiling.len()));
        Ok(Self {
            program: Program {
                device: device.clone(),
                shape,
                layout,
                tiling,
            },
            tables: tables.transpose()?,
        })
    }

    pub fn is_in_place(&self) -> bool {
        self.tables.is_none()
    }

    pub fn run<'a>(&mut self, items: Items<'a>, spare: Items<'a>) -> Result<()> {
        let program = &self.program;
        let layout = program.layout;
        let Some(tables) = &mut self.tables else {
            let launch = call!(
                program.shape,
                sort_tile(items.keys, items.values, layout.len, layout.flips())
            );
            // SAFETY: both slices hold `len` items, which fit a tile.
            return unsafe { program.launch(1, launch) };
        };
        layout.for_each_digit(items, spare, |shift, from, to| {
            program.pass(tables, shift, from, to)
        })
    }
}

impl Tables {
    fn new(device: &Device, tiles: usize, tile_len: usize) -> Result<Self> {
        let wanted = if tiles <= MOST_UNSCANNED_CHUNKS * MOST_TILES_IN_UNSCANNED_CHUNK {
            MOST_UNSCANNED_CHUNKS
        } else {
            device.limits().compute_units.max(1) * CHUNKS_PER_UNIT
        };
        // The counts before a chunk's last tile must fit `earlier`.
        let most_tiles = usize::from(u16::MAX) / tile_len + 1;
        let chunk_tiles = tiles.div_ceil(wanted).min(most_tiles);
        let chunks = tiles.div_ceil(chunk_tiles);
        let starts = (chunks > MOST_UNSCANNED_CHUNKS).then(|| device.zeros(chunks * DIGITS));
        Ok(Self {
            tiles,
            chunk_tiles,
            chunks,
            earlier: device.zeros(tiles * DIGITS)?,
            ends: device.zeros(chunks * DIGITS)?,
            starts: starts.transpose()?,
        })
    }
}

impl Program {
    fn pass(&self, tables: &mut Tables, shift: u32, from: &Items, to: &mut Items) -> Result<()> {
        let len = self.layout.len;
        let flips = self.layout.flips();
        let chunk_tiles = tables.chunk_tiles as u32;
        let chunks = tables.chunks as u32;
        let Tables { earlier, ends, .. } = tables;

        let count = call!(
            self.shape,
            count_chunks(from.keys, len, chunk_tiles, shift, flips, earlier, ends)
        );
        // SAFETY: the tables have a row for each tile and each chunk of `len` keys.
        unsafe { self.launch(tables.chunks, count) }?;

        let (table, unscanned_chunks) = match &mut tables.starts {
            Some(starts) => {
                let scan = call!(self.shape, scan_chunks(ends, chunks, starts));
                // SAFETY: both tables have a row for each chunk, and a column for each group.
                unsafe { self.launch(DIGITS, scan) }?;
                (&*starts, 0)
            }
            None => (&*ends, chunks),
        };

        let scatter = call!(
            self.shape,
            scatter_tiles(
                from.keys,
                from.values,
                len,
                chunk_tiles,
                shift,
                flips,
                earlier,
                table,
                unscanned_chunks,
                to.keys,
                to.values,
            )
        );
        // SAFETY: the tables count these very keys, so each index below `len` is written once.
        unsafe { self.launch(tables.tiles, scatter) }
    }

    /// # Safety
    /// As for [`Device::launch_unchecked`], with so many groups.
    unsafe fn launch(&self, count: usize, launch: Launch<'_>) -> Result<()> {
        let mut launch = self.tiling.define(self.layout.define(launch));
        if self.device.kind() == DeviceKind::Cpu {
            launch = launch.define("IS_ON_CPU", 1);
        }
        let grid = groups(count, self.tiling.group);
        // SAFETY: the caller vouches for it.
        unsafe { self.device.launch_unchecked(grid, launch) }
    }
}

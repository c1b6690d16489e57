//! How a length is divided among a device's groups or cores.

use cl_runtime::Device;

/// Groups of 256 that keep the memory busy, and that all fit on a GPU's compute unit at once.
const GROUPS_PER_UNIT: usize = 4;
/// More runs than cores keep a busy or slow core from holding up the others.
const RUNS_PER_CORE: usize = 4;
/// Below this, waking another core costs more than it saves.
const SHORTEST_RUN: usize = 1 << 16;
/// Keeps runs to whole vectors, words of flags and cache lines.
const RUN_STEP: usize = 64;

/// The groups that take the tiles of `len` elements in turn.
pub fn busy_groups(device: &Device, len: usize, tile: usize) -> usize {
    let most = device.limits().compute_units.max(1) * GROUPS_PER_UNIT;
    len.div_ceil(tile).min(most)
}

/// Stretches of equal length, except for a shorter last one. None is empty.
#[derive(Clone, Copy)]
pub struct Runs {
    pub count: usize,
    pub len: usize,
}

impl Runs {
    /// At most `most` of them, each a multiple of `step` long.
    pub fn new(len: usize, most: usize, step: usize) -> Self {
        let run = len.div_ceil(most.max(1)).max(1).next_multiple_of(step);
        Self {
            count: len.div_ceil(run),
            len: run,
        }
    }

    /// A few for each of a CPU's cores.
    pub fn for_cores(device: &Device, len: usize) -> Self {
        Self::per_core(device, len, RUNS_PER_CORE)
    }

    pub fn per_core(device: &Device, len: usize, runs: usize) -> Self {
        let most = device.limits().compute_units * runs;
        Self::new(len, most.min(len / SHORTEST_RUN), RUN_STEP)
    }
}

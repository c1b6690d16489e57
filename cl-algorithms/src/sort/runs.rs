//! The passes of [`Shape::Cores`](crate::shape::Shape::Cores).

use super::items::{DIGITS, Items, Layout};
use crate::shape::groups;
use cl_runtime::{Buffer, Device, Launch, Result, SafeKernel};

kernels! { #![cl(file = "src/sort/runs.cl")] }

/// A shorter run takes less time than its launches.
const SHORTEST_RUN: usize = 1 << 15;
/// Every run adds up the counts of all, so their cost grows with the square of this.
const MOST_RUNS: usize = 256;
const LARGEST_BATCH: usize = 16;

pub struct Runs {
    cut: Cut,
    ends: Buffer<u32>,
}

/// How the input is cut into runs.
struct Cut {
    device: Device,
    layout: Layout,
    count: usize,
    run_len: u32,
    batch: usize,
}

impl Runs {
    pub fn new(device: &Device, layout: Layout) -> Result<Self> {
        let limits = device.limits();
        let len = layout.len as usize;
        let wanted = (len / SHORTEST_RUN).clamp(1, (2 * limits.compute_units).clamp(2, MOST_RUNS));
        let run_len = len.div_ceil(wanted);
        let count = len.div_ceil(run_len);

        let item_bytes = layout.key.bytes + layout.value.bytes();
        // Half of the local memory is left for padding, and for what the driver needs.
        let fitting = limits.local_memory / 2 / (DIGITS * item_bytes);
        let cut = Cut {
            device: device.clone(),
            layout,
            count,
            run_len: run_len as u32,
            batch: 1 << fitting.clamp(1, LARGEST_BATCH).ilog2(),
        };
        let ends = device.zeros(count * DIGITS)?;
        Ok(Self { cut, ends })
    }

    pub fn run<'a>(&mut self, items: Items<'a>, spare: Items<'a>) -> Result<()> {
        let Self { cut, ends } = self;
        let len = cut.layout.len;
        let flips = cut.layout.flips();
        if cut.count == 1 {
            let Items { keys, values } = items;
            let launch = sort_run(keys, values, len, flips, spare.keys, spare.values);
            // SAFETY: all four slices hold `len` items, and it counts the keys before it places them.
            return unsafe { cut.launch(launch) };
        }

        let run_len = cut.run_len;
        cut.layout.for_each_digit(items, spare, |shift, from, to| {
            let count = count_runs(from.keys, len, run_len, shift, flips, ends);
            // SAFETY: no run is empty, and `ends` has a row for each.
            unsafe { cut.launch(count) }?;
            let scatter = scatter_runs(
                from.keys,
                from.values,
                len,
                run_len,
                shift,
                flips,
                ends,
                to.keys,
                to.values,
            );
            // SAFETY: `ends` counts these very keys, so each index below `len` is written once.
            unsafe { cut.launch(scatter) }
        })
    }
}

impl Cut {
    /// # Safety
    /// As for [`Device::launch_unchecked`], with a group for each run.
    unsafe fn launch<K: SafeKernel>(&self, launch: Launch<'_, K>) -> Result<()> {
        let launch = self.layout.define(launch).define("BATCH", self.batch);
        // SAFETY: the caller vouches for it.
        unsafe { self.device.launch_unchecked(groups(self.count, 1), launch) }
    }
}

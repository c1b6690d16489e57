//! The passes of [`Shape::Cores`](crate::shape::Shape::Cores).

use super::items::{DIGITS, Items, Layout};
use crate::shape::groups;
use crate::shares::Runs;
use cl_runtime::{Buffer, Device, Launch, Result, SafeKernel};

kernels! { #![cl(file = "src/sort/runs.cl")] }

/// One core sorts so many keys sooner than the launches for all the passes end.
const LONGEST_SINGLE_RUN: usize = 100_000;
const SHORTEST_RUN: usize = 1 << 15;
/// Every run adds up the counts of all, so their cost grows with the square of this.
const MOST_RUNS: usize = 256;
const RUNS_PER_CORE: usize = 2;
const LARGEST_BATCH: usize = 32;

pub struct InRuns {
    device: Device,
    layout: Layout,
    runs: Runs,
    batch: usize,
    /// `None` if there is a single run.
    ends: Option<Buffer<u32>>,
}

impl InRuns {
    pub fn new(device: &Device, layout: Layout) -> Result<Self> {
        let limits = device.limits();
        let len = layout.len as usize;
        let most = if len <= LONGEST_SINGLE_RUN {
            1
        } else {
            (RUNS_PER_CORE * limits.compute_units).min(MOST_RUNS)
        };
        let runs = Runs::new(len, most.min(len / SHORTEST_RUN), 1);
        let ends = (runs.count > 1).then(|| device.zeros(runs.count * DIGITS));

        let item_bytes = layout.key.bytes + layout.value.bytes();
        // Half of the local memory is left for padding, and for what the driver needs.
        let fitting = limits.local_memory / 2 / (DIGITS * item_bytes);
        Ok(Self {
            device: device.clone(),
            layout,
            runs,
            batch: 1 << fitting.clamp(1, LARGEST_BATCH).ilog2(),
            ends: ends.transpose()?,
        })
    }

    pub fn run<'a>(mut self, items: Items<'a>, spare: Items<'a>) -> Result<()> {
        let layout = self.layout;
        let len = layout.len;
        let flips = layout.flips();
        let Some(mut ends) = self.ends.take() else {
            let Items { keys, values } = items;
            let may_overlap = u8::from(keys.overlaps(values));
            let sort = sort_run(keys, values, len, flips, spare.keys, spare.values)
                .define("MAY_OVERLAP", may_overlap);
            // SAFETY: all slices hold `len` items. It counts the keys before it places them, and
            // limits each index if they may change in between.
            return unsafe { self.launch(sort) };
        };

        let run_len = self.runs.len as u32;
        layout.for_each_digit(items, spare, |shift, from, to| {
            let count = count_runs(from.keys, len, run_len, shift, flips, &mut ends);
            // SAFETY: no run is empty, and `ends` has a row for each.
            unsafe { self.launch(count) }?;
            let scatter = scatter_runs(
                from.keys,
                from.values,
                len,
                run_len,
                shift,
                flips,
                &ends,
                to.keys,
                to.values,
            );
            // SAFETY: `ends` has a row for each run, and it writes only below `len`.
            unsafe { self.launch(scatter) }
        })
    }

    /// # Safety
    /// As for [`Device::launch_unchecked`], with a group for each run.
    unsafe fn launch<K: SafeKernel>(&self, launch: Launch<'_, K>) -> Result<()> {
        let launch = self.layout.define(launch).define("BATCH", self.batch);
        let grid = groups(self.runs.count, 1);
        // SAFETY: the caller vouches for it.
        unsafe { self.device.launch_unchecked(grid, launch) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_that_changed_after_the_count_cause_no_overrun() -> Result<()> {
        let device = Device::best()?.new_queue()?;
        let keys = device.upload(&[u8::MAX; 400])?;
        let ends_of_100_zeros = device.upload(&[100; DIGITS])?;
        let mut out = device.zeros::<u8>(800)?;
        let (mut keys_out, mut values_out) = out.split_at_mut(400);
        let scatter = scatter_runs(
            &keys,
            &keys,
            100,
            100,
            0,
            [0, 0].into(),
            &ends_of_100_zeros,
            &mut keys_out,
            &mut values_out,
        );
        device.launch(groups(1, 1), scatter)?;
        device.finish()
    }
}

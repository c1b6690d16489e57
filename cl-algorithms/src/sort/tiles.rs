//! The passes of [`Shape::Groups`] and [`Shape::Warps`].

use super::counts::Counts;
use super::items::{Items, Layout};
use super::tiling::Tiling;
use crate::shape::{Shape, Spread, groups};
use cl_runtime::{Device, Launch, Result, SafeKernel};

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

pub struct InTiles {
    device: Device,
    shape: Shape,
    layout: Layout,
    tiling: Tiling,
    /// `None` if the input is a single tile.
    counts: Option<Counts>,
}

impl InTiles {
    pub fn new(device: &Device, spread: Spread, layout: Layout) -> Result<Self> {
        let Spread { shape, group } = spread;
        let tiling = match shape {
            Shape::Warps => Tiling::in_warps(device, layout),
            _ => Tiling::in_groups(device, group, layout),
        };
        let is_single = layout.len as usize <= tiling.len();
        let counts = (!is_single).then(|| Counts::new(device, group, layout, tiling.len()));
        Ok(Self {
            device: device.clone(),
            shape,
            layout,
            tiling,
            counts: counts.transpose()?,
        })
    }

    pub fn is_in_place(&self) -> bool {
        self.counts.is_none()
    }

    pub fn run<'a>(mut self, items: Items<'a>, spare: Items<'a>) -> Result<()> {
        let layout = self.layout;
        let Some(mut counts) = self.counts.take() else {
            let sort = call!(
                self.shape,
                sort_tile(items.keys, items.values, layout.len, layout.flips())
            );
            // SAFETY: both slices hold `len` items, which fit a tile.
            return unsafe { self.launch(sort) };
        };

        layout.for_each_digit(items, spare, |shift, from, to| {
            counts.count(&self.device, from.keys, shift)?;
            let (table, unscanned_chunks) = counts.of_chunks();
            let scatter = call!(
                self.shape,
                scatter_tiles(
                    from.keys,
                    from.values,
                    layout.len,
                    counts.chunk_tiles,
                    shift,
                    layout.flips(),
                    &counts.earlier,
                    table,
                    unscanned_chunks,
                    to.keys,
                    to.values,
                )
            );
            // SAFETY: the tables have their rows, and it writes only below `len`.
            unsafe { self.launch(scatter) }
        })
    }

    /// # Safety
    /// As for [`Device::launch_unchecked`], with a group for each tile.
    unsafe fn launch(&self, launch: Launch<'_>) -> Result<()> {
        let launch = self.tiling.define(&self.device, self.layout.define(launch));
        let tiles = (self.layout.len as usize).div_ceil(self.tiling.len());
        let grid = groups(tiles, self.tiling.group);
        // SAFETY: the caller vouches for it.
        unsafe { self.device.launch_unchecked(grid, launch) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sort::items::DIGITS;

    #[test]
    fn keys_that_changed_after_the_count_cause_no_overrun() -> Result<()> {
        let device = Device::best()?.new_queue()?;
        let keys = device.upload(&[u8::MAX; 400])?;
        let earlier = device.zeros(DIGITS)?;
        let ends_of_100_zeros = device.upload(&[100; DIGITS])?;
        let mut out = device.zeros::<u8>(800)?;
        let (mut keys_out, mut values_out) = out.split_at_mut(400);
        let scatter = in_groups::scatter_tiles(
            &keys,
            &keys,
            100,
            1,
            0,
            [0, 0].into(),
            &earlier,
            &ends_of_100_zeros,
            1,
            &mut keys_out,
            &mut values_out,
        );
        let scatter = scatter.define("GROUP", 32).define("IS_ON_CPU", 1);
        device.launch(groups(1, 32), scatter)?;
        device.finish()
    }
}

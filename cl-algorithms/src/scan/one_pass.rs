//! Running sums that read the input once.

use super::reach::Reach;
use crate::shape::groups;
use cl_runtime::{Result, Slice};

kernels! {
    #![cl(file = "src/scan/warps.cl", types(Half = crate::arithmetic::Half))]
    #![cl(generic(T: Summand = [uchar, ushort, uint, ulong, Half, float, double]))]
}

use scan_in_one_pass::{Kernel, WARP, WARPS};

pub fn scan<T: Summand>(x: &Slice<T>, out: &mut Slice<T>, reach: Reach) -> Result<()> {
    let device = x.device();
    let len = x.len().min(out.len());
    let tiles = len.div_ceil(Kernel::<T>::TILE as usize);
    // Each level of the tree has at most a 32nd of the nodes of the one below.
    let nodes = tiles + tiles / (WARP as usize - 1);
    let cells = 1 + nodes * Kernel::<T>::WORDS as usize;
    let mut board = device.zeros(if tiles == 1 { 0 } else { cells })?;

    // Farther would crowd the cache, and nearer would not hide the memory's delay.
    let tiles_ahead = device.limits().compute_units as u64 * 3 / 2;
    let launch = scan_in_one_pass(x, len as u64, reach as u32, tiles_ahead, &mut board, out);
    // SAFETY: it stays below `len` in `x` and `out`, and the board is zero and has a cell for each
    // word of each node. The shape `Warps` is only chosen where a group may wait for an earlier one.
    unsafe { device.launch_unchecked(groups(tiles, (WARPS * WARP) as usize), launch) }
}

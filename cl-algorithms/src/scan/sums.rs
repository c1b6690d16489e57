//! Running sums in two passes over the input, which need no progress between groups.

use super::reach::Reach;
use super::tiling::Tiling;
use crate::reduce::sum::{self, totals_of_runs};
use crate::shape::groups;
use crate::shares::Runs;
use cl_runtime::{Error, Result, Slice};

kernels! {
    #![cl(file = "src/scan/sums.cl", types(Half = crate::arithmetic::Half))]
    #![cl(generic(T: Summand = [uchar, ushort, uint, ulong, Half, float, double]))]
}

/// The parts in which the first pass adds up a run, so that it keeps all cores busy.
const PIECES: usize = 4;

/// Each core scans one run. The first pass need not read the last of them.
pub fn by_runs<T>(x: &Slice<T>, out: &mut Slice<T>, reach: Reach) -> Result<()>
where
    T: Summand + sum::Summand<Total = <T as Summand>::Total>,
{
    let device = x.device();
    let runs = Runs::per_core(device, x.len(), 1);
    let pieces = Runs {
        count: (runs.count - 1) * PIECES,
        len: runs.len / PIECES,
    };
    let totals = match pieces.count {
        0 => device.zeros(0)?,
        _ => totals_of_runs(x, None, pieces)?,
    };
    let len = x.len().min(out.len()) as u64;
    let launch = scan_runs(
        x,
        len,
        runs.len as u64,
        &totals,
        PIECES as u64,
        reach as u32,
        out,
    );
    // SAFETY: it stays below `len` in `x` and `out`, and each run but the last has its totals.
    unsafe { device.launch_unchecked(groups(runs.count, 1), launch) }
}

pub fn by_tiles<T>(x: &Slice<T>, out: &mut Slice<T>, reach: Reach, group: usize) -> Result<()>
where
    T: Summand<Total: Summand<Total = T::Total>>,
{
    let device = x.device();
    let tiling = Tiling::new(device, group, size_of::<T::Total>()).ok_or_else(|| {
        Error::Launch(format!(
            "{} has too little local memory for a scan",
            device.name()
        ))
    })?;
    let len = x.len().min(out.len());
    let tiles = len.div_ceil(tiling.tile());

    let mut carries = device.zeros::<T::Total>(tiles - 1)?;
    if !carries.is_empty() {
        let launch = combine_tiles(x, len as u64, &mut carries)
            .define("GROUP", tiling.group)
            .define("ITEMS", tiling.items);
        // SAFETY: it reads `x` below `len`, and writes a total for each group.
        unsafe { device.launch_unchecked(groups(tiles - 1, tiling.group), launch) }?;
        let (totals, mut running) = carries.in_place();
        by_tiles::<T::Total>(&totals, &mut running, Reach::Inclusive, group)?;
    }

    let launch = scan_tiles(
        x,
        len as u64,
        &carries,
        reach as u32,
        Default::default(),
        out,
    )
    .define("GROUP", tiling.group)
    .define("ITEMS", tiling.items);
    // SAFETY: it stays below `len` in `x` and `out`, and each tile but the first has a carry.
    unsafe { device.launch_unchecked(groups(tiles, tiling.group), launch) }
}

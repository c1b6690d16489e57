//! Counts of the elements in bins of equal width.

mod bins;

use crate::arguments::bytes_of;
use crate::element::{Element, Format};
use crate::shape::{Shape, Spread, groups, usable_local_bytes};
use crate::shares::{Runs, busy_groups};
use cl_runtime::{Buffer, Error, Local, Result, Slice};
use std::ops::{Bound, RangeBounds};

kernels! {
    #![cl(file = "src/histogram/count.cl", generic(U: Word = [uchar, ushort, uint, ulong]))]
    #![cl(consts(LEADING_BIT: u32 = bins::LEADING_BIT))]
}

/// The counters in a cache line.
const LINE: usize = 16;
/// Up to this many bins, a core's several rows stay in its nearest cache.
const FEW_BINS: usize = 1024;
const CORE_ROWS: usize = count_in_rows::CORE_ROWS as usize;

/// A group that has no more counters than this leaves room for the others on its compute unit.
const ROOMY_CELLS: usize = 4096;
/// One for each bank of local memory.
const MOST_COPIES: usize = 32;

/// Divides `range` into `bins` parts of equal width, and counts the elements in each.
///
/// Elements outside the range, and NaNs, are not counted. A bin holds its low edge and not its high
/// one, except that for floats the last bin of `low..=high` holds `high`. For integers that range is
/// `low..high + 1`, and an end may be left open: `histogram(&bytes, .., 256)` counts each value.
///
/// Integers are binned exactly. So are floats, but for those within 2^-60 of the larger bound's
/// size from an edge. It is an error if the range is empty or not finite, if `bins` is zero, or if
/// `x` has 2^32 elements or more, which a count could not hold.
pub fn histogram<T: Element>(
    x: &Slice<T>,
    range: impl RangeBounds<T>,
    bins: usize,
) -> Result<Buffer<u32>> {
    let start = range.start_bound().map(|bound| bound.__to_bits());
    let end = range.end_bound().map(|bound| bound.__to_bits());
    let count = checked_count(x.len(), bins)?;
    let bins = bins::divide(Format::of::<T>(), start, end, count).map_err(|reason| {
        let range = spell(&range);
        Error::InvalidArgument(format!("`histogram` cannot divide {range}: {reason}"))
    })?;
    let bytes = bytes_of(x)?;
    count_bytes(&bytes, size_of::<T>(), bins)
}

fn spell<T: Element>(range: &impl RangeBounds<T>) -> String {
    let start = match range.start_bound() {
        Bound::Included(low) => format!("{low:?}"),
        Bound::Excluded(below) => format!("(above {below:?})"),
        Bound::Unbounded => String::new(),
    };
    match range.end_bound() {
        Bound::Included(high) => format!("{start}..={high:?}"),
        Bound::Excluded(above) => format!("{start}..{above:?}"),
        Bound::Unbounded => format!("{start}.."),
    }
}

fn checked_count(len: usize, bins: usize) -> Result<u32> {
    let most = u32::MAX;
    if u32::try_from(len).is_err() {
        return Err(Error::InvalidArgument(format!(
            "`histogram` is given {len} elements, but a count holds only {most}; count it in slices"
        )));
    }
    let count = u32::try_from(bins).ok().filter(|&count| count > 0);
    count.ok_or_else(|| {
        Error::InvalidArgument(format!("`histogram` needs 1 to {most} bins, not {bins}"))
    })
}

fn count_bytes(x: &Slice<u8>, size: usize, bins: Bins) -> Result<Buffer<u32>> {
    match size {
        1 => count::<u8>(x, bins),
        2 => count::<u16>(&*x.cast()?, bins),
        4 => count::<u32>(&*x.cast()?, bins),
        _ => count::<u64>(&*x.cast()?, bins),
    }
}

fn count<U: Word>(x: &Slice<U>, bins: Bins) -> Result<Buffer<u32>> {
    Spread::fit(x.device(), |spread| match spread.shape {
        Shape::Cores => count_on_cores(x, bins),
        Shape::Groups | Shape::Warps => count_in_groups(x, bins, spread.group),
    })
}

fn count_on_cores<U: Word>(x: &Slice<U>, bins: Bins) -> Result<Buffer<u32>> {
    let device = x.device();
    let count = bins.count as usize;
    // With room for the spare counter, and a line between two cores' rows.
    let row_len = count + LINE;
    let affordable_rows = (x.len() * size_of::<U>() / size_of::<u32>() / row_len).max(1);
    let wanted_runs = Runs::per_core(device, x.len(), 1).count;
    let runs = Runs::new(x.len(), wanted_runs.min(affordable_rows), 1);
    let run_count = runs.count.max(1);
    let has_room = count <= FEW_BINS && run_count * CORE_ROWS <= affordable_rows;
    let rows_each = if has_room && run_count > 1 {
        CORE_ROWS
    } else {
        1
    };
    let row_count = run_count * rows_each;

    let mut rows = device.zeros(row_count * row_len)?;
    let launch = count_in_rows(
        x,
        x.len() as u64,
        runs.len as u64,
        bins,
        if rows_each > 1 { row_len as u64 } else { 0 },
        (rows_each * row_len) as u64,
        &mut rows,
    );
    // SAFETY: it reads `x` below its length. Each run has its rows, and no bin is above `count`.
    unsafe { device.launch_unchecked(groups(run_count, 1), launch) }?;
    if row_count == 1 {
        rows.truncate(count);
        return Ok(rows);
    }

    let mut counts = device.zeros(count)?;
    let columns = Runs::for_cores(device, count);
    let launch = add_rows(
        &rows,
        row_len as u64,
        row_count as u32,
        columns.len as u64,
        count as u64,
        &mut counts,
    );
    device.launch(groups(columns.count, 1), launch)?;
    Ok(counts)
}

fn count_in_groups<U: Word>(x: &Slice<U>, bins: Bins, group: usize) -> Result<Buffer<u32>> {
    let device = x.device();
    let count = bins.count as usize;
    let room = usable_local_bytes(device) / size_of::<u32>();
    let roomy = room.clamp(4, ROOMY_CELLS);
    let len = x.len() as u64;
    let mut counts = device.zeros(count)?;

    // A group takes enough elements to be worth clearing and adding up its counters.
    let grid = |cells: usize| {
        let tile = cells.max(group * count_in_copies::Kernel::<U>::LANES as usize);
        groups(busy_groups(device, x.len(), tile).max(1), group)
    };
    let keys = if size_of::<U>() == 1 { 256 } else { count };
    if keys <= room {
        let shift = (roomy / keys).clamp(1, MOST_COPIES).ilog2();
        let cells = keys << shift;
        let launch = count_in_copies(x, len, bins, shift, Local::new(cells), &mut counts);
        // SAFETY: it reads `x` below its length, in aligned vectors, and each key has its cells.
        unsafe { device.launch_unchecked(grid(cells), launch) }?;
    } else {
        let shift = (roomy / 2).ilog2();
        let cells = 2 << shift;
        let launch = count_in_cache(x, len, bins, shift, Local::new(cells), &mut counts);
        // SAFETY: it reads `x` likewise, each slot has two cells, and each bin has a count.
        unsafe { device.launch_unchecked(grid(cells), launch) }?;
    }
    Ok(counts)
}

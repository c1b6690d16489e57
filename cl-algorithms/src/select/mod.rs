//! The elements whose flags are set.

use crate::arguments::{bytes_of, check_pair};
use crate::element::Integer;
use crate::shape::{Shape, Spread, groups};
use crate::shares::Runs;
use cl_runtime::{Buffer, Device, DeviceType, Result, Slice};

kernels! {
    #![cl(file = "src/select/select.cl", generic(U: Word = [uchar, ushort, uint, ulong]))]
}

const MASK_BITS: usize = mark_tiles::BITS as usize;
/// Each group adds up the counts of the earlier ones, and the host reads them all.
const MOST_GROUPS: usize = 2048;
/// Up to this size, making room for every element costs less than waiting for their number.
const HASTY_BYTES: usize = 4 << 20;

/// A new buffer with the elements of `x` whose flag is not zero, in their order.
///
/// The lengths must be equal. It waits for the flags, since they decide the result's length.
pub fn select<T: DeviceType, F: Integer>(x: &Slice<T>, flags: &Slice<F>) -> Result<Buffer<T>> {
    check_pair("select", ("x", x), ("flags", flags))?;
    let device = x.device();
    if x.is_empty() {
        // Even an empty input can have a fault.
        flags.to_vec()?;
        let mut out = device.zeros(0)?;
        return out.copy_from(x).map(|()| out);
    }
    let flags = bytes_of(flags)?;
    Spread::fit(device, |spread| {
        chosen(x, &Marks::new(device, &flags, size_of::<F>(), spread)?)
    })
}

fn chosen<T: DeviceType>(x: &Slice<T>, marks: &Marks) -> Result<Buffer<T>> {
    let gather = |capacity: usize| -> Result<Buffer<T>> {
        let mut out = x.device().zeros::<T>(capacity)?;
        // SAFETY: both callers make room for all that are chosen.
        unsafe { marks.gather(&bytes_of(x)?, &mut out.cast_mut()?, align_of::<T>()) }?;
        Ok(out)
    };

    let is_small = x.len() * size_of::<T>() <= HASTY_BYTES;
    let hasty = is_small.then(|| gather(x.len())).transpose()?;
    let count = marks.count()?;
    let mut out = match hasty {
        Some(out) if 4 * count >= x.len() => out,
        // A buffer that is cut down to nothing would also lose the mark of a fault.
        _ => gather(capacity_for(count).min(x.len()))?,
    };
    out.truncate(count);
    Ok(out)
}

/// At most an eighth more. The pool keeps buffers by their exact size, so sizes must recur.
fn capacity_for(count: usize) -> usize {
    count.next_multiple_of((count.next_power_of_two() / 16).max(1))
}

/// What the first pass leaves.
struct Marks {
    len: usize,
    runs: Runs,
    /// The work-items that take a run: one in the shape `Cores`.
    group: usize,
    masks: Buffer<u32>,
    counts: Buffer<u64>,
    /// The same numbers, where the host gets at them soonest.
    counts_for_host: Buffer<u64>,
}

impl Marks {
    fn new(device: &Device, flags: &Slice<u8>, flag_bytes: usize, spread: Spread) -> Result<Self> {
        let len = flags.len() / flag_bytes;
        let group = match spread.shape {
            Shape::Cores => 1,
            Shape::Groups | Shape::Warps => spread.group,
        };
        let runs = match group {
            1 => Runs::for_cores(device, len),
            _ => Runs::new(len, MOST_GROUPS, group * MASK_BITS),
        };
        let mut marks = Self {
            len,
            runs,
            group,
            masks: device.zeros(len.div_ceil(MASK_BITS))?,
            counts: device.zeros(runs.count)?,
            counts_for_host: device.readback(runs.count)?,
        };
        match flag_bytes {
            1 => marks.mark::<u8>(device, flags),
            2 => marks.mark::<u16>(device, &flags.cast()?),
            4 => marks.mark::<u32>(device, &flags.cast()?),
            _ => marks.mark::<u64>(device, &flags.cast()?),
        }?;
        Ok(marks)
    }

    fn mark<U: Word>(&mut self, device: &Device, flags: &Slice<U>) -> Result<()> {
        let len = self.len as u64;
        let run = self.runs.len as u64;
        let Self {
            masks,
            counts,
            counts_for_host,
            ..
        } = self;
        let launch = match self.group {
            1 => mark_runs(flags, len, run, masks, counts, counts_for_host).erase(),
            _ => mark_tiles(flags, len, run, masks, counts, counts_for_host)
                .define("GROUP", self.group)
                .erase(),
        };
        // SAFETY: it reads `len` flags, and writes a bit for each and a count for each run.
        unsafe { device.launch_unchecked(groups(self.runs.count, self.group), launch) }
    }

    fn count(&self) -> Result<usize> {
        Ok(self.counts_for_host.to_vec()?.iter().sum::<u64>() as usize)
    }

    /// # Safety
    /// `x` has an element for each flag, and `out` has room for those that are chosen.
    unsafe fn gather(&self, x: &Slice<u8>, out: &mut Slice<u8>, align: usize) -> Result<()> {
        // SAFETY: the caller vouches for the lengths.
        unsafe {
            match align {
                _ if x.is_empty() => Ok(()),
                1 => self.gather_words::<u8>(x, out),
                2 => self.gather_words::<u16>(&x.cast()?, &mut out.cast_mut()?),
                4 => self.gather_words::<u32>(&x.cast()?, &mut out.cast_mut()?),
                _ => self.gather_words::<u64>(&x.cast()?, &mut out.cast_mut()?),
            }
        }
    }

    /// # Safety
    /// As for [`Self::gather`].
    unsafe fn gather_words<U: Word>(&self, x: &Slice<U>, out: &mut Slice<U>) -> Result<()> {
        let len = self.len as u64;
        let run = self.runs.len as u64;
        let launch = match self.group {
            1 => gather_runs(x, len, run, &self.masks, &self.counts, out).erase(),
            _ => gather_tiles(x, len, run, &self.masks, &self.counts, out)
                .define("GROUP", self.group)
                .erase(),
        };
        // Without the define, one build serves both passes.
        let launch = match x.len() / self.len {
            1 => launch,
            words => launch.define("WORDS", words),
        };
        // SAFETY: the masks have no bit beyond `len`, and the counts are theirs.
        unsafe {
            x.device()
                .launch_unchecked(groups(self.runs.count, self.group), launch)
        }
    }
}

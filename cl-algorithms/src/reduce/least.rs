//! The least and the greatest element, and where they are.

use crate::arguments::bytes_of;
use crate::element::{Element, Format, Kind};
use crate::shape::{Shape, Spread, groups};
use crate::shares::{Runs, busy_groups};
use cl_runtime::{Buffer, Result, Slice};

kernels! {
    #![cl(file = "src/reduce/least.cl", generic(U: Word = [uchar, ushort, uint, ulong]))]
}

/// The least element, or `None` if there are none.
///
/// As in `f32::min`, a NaN loses to every number, so the result is NaN only if all elements are.
/// `-0.0` is less than `0.0`.
pub fn min<T: Element>(x: &Slice<T>) -> Result<Option<T>> {
    let found = find(&bytes_of(x)?, Format::of::<T>(), Wanted::Least)?;
    Ok(found.map(|found| T::__from_bits(found.bits)))
}

/// The greatest element, or `None` if there are none. A NaN loses, as in [`min`].
pub fn max<T: Element>(x: &Slice<T>) -> Result<Option<T>> {
    let found = find(&bytes_of(x)?, Format::of::<T>(), Wanted::Greatest)?;
    Ok(found.map(|found| T::__from_bits(found.bits)))
}

/// The index of the first element that is the [`min`]. If all are NaN, that is 0.
pub fn argmin<T: Element>(x: &Slice<T>) -> Result<Option<usize>> {
    let found = find(&bytes_of(x)?, Format::of::<T>(), Wanted::Least)?;
    Ok(found.map(|found| found.index))
}

/// The index of the first element that is the [`max`]. If all are NaN, that is 0.
pub fn argmax<T: Element>(x: &Slice<T>) -> Result<Option<usize>> {
    let found = find(&bytes_of(x)?, Format::of::<T>(), Wanted::Greatest)?;
    Ok(found.map(|found| found.index))
}

#[derive(Clone, Copy)]
enum Wanted {
    Least,
    Greatest,
}

struct Found {
    bits: u64,
    index: usize,
}

impl Order {
    fn new(format: Format, wanted: Wanted) -> Self {
        let sign = format.sign_bit();
        let ascending = if format.kind == Kind::Unsigned {
            0
        } else {
            sign
        };
        let is_float = format.kind == Kind::Float;
        Self {
            flip: match wanted {
                Wanted::Least => ascending,
                Wanted::Greatest => ascending ^ format.mask(),
            },
            flip_if_top: if is_float { sign - 1 } else { 0 },
            infinity: match (is_float, format.bytes) {
                (false, _) => format.mask(),
                (true, 2) => 0x7c00,
                (true, 4) => f32::INFINITY.to_bits().into(),
                (true, _) => f64::INFINITY.to_bits(),
            },
        }
    }

    /// Undoes `key_of`. The greatest key gives a NaN.
    fn bits_of(&self, key: u64, format: Format) -> u64 {
        let bits = key ^ self.flip;
        if bits & format.sign_bit() == 0 {
            bits
        } else {
            bits ^ self.flip_if_top
        }
    }
}

fn find(x: &Slice<u8>, format: Format, wanted: Wanted) -> Result<Option<Found>> {
    if x.is_empty() {
        // Even an empty input can have a fault.
        return x.to_vec().map(|_| None);
    }
    let order = Order::new(format, wanted);
    let candidates = Spread::fit(x.device(), |spread| match format.bytes {
        1 => candidates::<u8>(x, order, spread),
        2 => candidates::<u16>(&x.cast()?, order, spread),
        4 => candidates::<u32>(&x.cast()?, order, spread),
        _ => candidates::<u64>(&x.cast()?, order, spread),
    })?;
    let candidates = candidates.to_vec()?.into_iter();
    let least = candidates.min_by_key(|least| (least.key, least.index));
    Ok(least.map(|least| Found {
        bits: order.bits_of(least.key, format),
        index: least.index as usize,
    }))
}

fn candidates<U: Word>(x: &Slice<U>, order: Order, spread: Spread) -> Result<Buffer<Least>> {
    let device = x.device();
    let len = x.len() as u64;
    if spread.shape == Shape::Cores {
        let runs = Runs::for_cores(device, x.len());
        let mut found = device.zeros(runs.count)?;
        let launch = least_of_runs(x, len, runs.len as u64, order, &mut found);
        // SAFETY: it reads `x` below `len`, and writes a result for each run.
        unsafe { device.launch_unchecked(groups(runs.count, 1), launch) }?;
        return Ok(found);
    }

    let group = spread.group;
    let count = busy_groups(device, x.len(), group * least_of_tiles::ITEMS as usize);
    let mut found = device.readback(count)?;
    let launch = least_of_tiles(x, len, order, &mut found).define("GROUP", group);
    // SAFETY: it reads `x` below `len`, and writes a result for each group.
    unsafe { device.launch_unchecked(groups(count, group), launch) }?;
    Ok(found)
}

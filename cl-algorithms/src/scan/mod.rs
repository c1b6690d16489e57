//! Running sums.

mod one_pass;
pub mod reach;
mod sums;
pub mod tiling;

use crate::arguments::{bytes_of, check_pair};
use crate::arithmetic::with_arithmetic;
use crate::element::{Element, Format};
use crate::shape::{Shape, Spread};
use cl_runtime::{DeviceType, Result, Slice};
use reach::Reach;

/// Sets `out[i]` to the sum of `x[..=i]`. Integers wrap, and floats are added as in
/// [`sum`](crate::sum).
///
/// The lengths must be equal. To scan a buffer in place, pass the views from
/// [`in_place`](Slice::in_place).
pub fn inclusive_scan<T: Element>(x: &Slice<T>, out: &mut Slice<T>) -> Result<()> {
    check_pair("inclusive_scan", ("x", x), ("out", out))?;
    scan(
        &bytes_of(x)?,
        &mut out.cast_mut()?,
        Format::of::<T>(),
        Reach::Inclusive,
    )
}

/// Sets `out[i]` to the sum of `x[..i]`, so the first is zero. Otherwise it is like
/// [`inclusive_scan`].
pub fn exclusive_scan<T: Element>(x: &Slice<T>, out: &mut Slice<T>) -> Result<()> {
    check_pair("exclusive_scan", ("x", x), ("out", out))?;
    scan(
        &bytes_of(x)?,
        &mut out.cast_mut()?,
        Format::of::<T>(),
        Reach::Exclusive,
    )
}

fn scan(x: &Slice<u8>, out: &mut Slice<u8>, format: Format, reach: Reach) -> Result<()> {
    with_input_apart(x, out, |x, out| {
        with_arithmetic!(format, T => {
            let x = x.cast::<T>()?;
            let mut out = out.cast_mut::<T>()?;
            Spread::fit(x.device(), |spread| match spread.shape {
                Shape::Cores => sums::by_runs(&x, &mut out, reach),
                Shape::Groups => sums::by_tiles(&x, &mut out, reach, spread.group),
                Shape::Warps => one_pass::scan(&x, &mut out, reach),
            })
        })
    })
}

/// Calls `scan` with an input that is not empty, and that is the output itself or apart from it.
pub fn with_input_apart<T: DeviceType>(
    x: &Slice<T>,
    out: &mut Slice<T>,
    scan: impl FnOnce(&Slice<T>, &mut Slice<T>) -> Result<()>,
) -> Result<()> {
    if x.is_empty() {
        // Even an empty input can have a fault.
        return out.copy_from(x);
    }
    if !x.overlaps(out) || start_together(&bytes_of(x)?, &bytes_of(out)?) {
        return scan(x, out);
    }
    let mut copy = x.device().zeros(x.len())?;
    copy.copy_from(x)?;
    scan(&copy, out)
}

fn start_together(x: &Slice<u8>, out: &Slice<u8>) -> bool {
    // Slices of a buffer and of its sub-buffer overlap in every part, wherever they lie.
    let first = x.slice(..1);
    first.overlaps(&out.slice(..1)) && !first.overlaps(&out.slice(1..))
}

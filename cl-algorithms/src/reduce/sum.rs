//! Sums and dot products.

use crate::arguments::{bytes_of, check_pair};
use crate::arithmetic::with_arithmetic;
use crate::element::{Element, Format};
use crate::shape::{Shape, Spread, groups};
use crate::shares::{Runs, busy_groups};
use cl_runtime::{Buffer, Result, Slice};

kernels! {
    #![cl(file = "src/reduce/sum.cl", types(Half = crate::arithmetic::Half))]
    #![cl(generic(T: Summand = [uchar, ushort, uint, ulong, Half, float, double]))]
}

/// The sum of the elements, or zero if there are none. Integers wrap.
///
/// A sum of floats has at most the error bound of a pairwise one, and is the same in each run on one
/// device.
pub fn sum<T: Element>(x: &Slice<T>) -> Result<T> {
    add(&bytes_of(x)?, None, Format::of::<T>()).map(Sum::narrow)
}

/// The [`sum`] of the products `x[i] * y[i]`.
pub fn dot<T: Element>(x: &Slice<T>, y: &Slice<T>) -> Result<T> {
    check_pair("dot", ("x", x), ("y", y))?;
    add(&bytes_of(x)?, Some(&bytes_of(y)?), Format::of::<T>()).map(Sum::narrow)
}

#[derive(Clone, Copy)]
enum Sum {
    Integer(u64),
    Float(f64),
}

impl Sum {
    fn narrow<T: Element>(self) -> T {
        match self {
            Self::Integer(bits) => T::__from_bits(bits),
            Self::Float(value) => T::__from_f64(value),
        }
    }
}

/// What a group or a run adds up to.
trait Total: Sized {
    fn add_up(totals: &[Self]) -> Sum;
}

impl Total for u32 {
    fn add_up(totals: &[Self]) -> Sum {
        Sum::Integer(wrapping_sum(totals))
    }
}

impl Total for u64 {
    fn add_up(totals: &[Self]) -> Sum {
        Sum::Integer(wrapping_sum(totals))
    }
}

impl Total for f32 {
    fn add_up(totals: &[Self]) -> Sum {
        Sum::Float(pairwise_sum(totals))
    }
}

impl Total for f64 {
    fn add_up(totals: &[Self]) -> Sum {
        Sum::Float(pairwise_sum(totals))
    }
}

fn wrapping_sum<S: Copy + Into<u64>>(totals: &[S]) -> u64 {
    totals
        .iter()
        .fold(0, |sum, &total| sum.wrapping_add(total.into()))
}

fn pairwise_sum<S: Copy + Into<f64>>(totals: &[S]) -> f64 {
    match *totals {
        [] => 0.0,
        [only] => only.into(),
        [first, second] => first.into() + second.into(),
        _ => {
            let (front, back) = totals.split_at(totals.len() / 2);
            pairwise_sum(front) + pairwise_sum(back)
        }
    }
}

fn add(x: &Slice<u8>, y: Option<&Slice<u8>>, format: Format) -> Result<Sum> {
    if x.is_empty() {
        // Even an empty input can have a fault.
        x.to_vec()?;
        y.map(Slice::to_vec).transpose()?;
        return Ok(Sum::Integer(0));
    }
    with_arithmetic!(format, T => {
        let x = x.cast::<T>()?;
        let y = y.map(Slice::cast).transpose()?;
        let totals = Spread::fit(x.device(), |spread| match spread.shape {
            Shape::Cores => totals_of_runs(&x, y.as_deref(), Runs::for_cores(x.device(), x.len())),
            Shape::Groups | Shape::Warps => totals_of_tiles(&x, y.as_deref(), spread.group),
        });
        Ok(Total::add_up(&totals?.to_vec()?))
    })
}

fn totals_of_tiles<T: Summand>(
    x: &Slice<T>,
    y: Option<&Slice<T>>,
    group: usize,
) -> Result<Buffer<T::Total>> {
    let device = x.device();
    let count = busy_groups(device, x.len(), group * sum_tiles::ITEMS as usize);
    let mut totals = device.readback(count)?;
    let launch = sum_tiles(x, y.unwrap_or(x), x.len() as u64, &mut totals)
        .define("GROUP", group)
        .define("MULTIPLIES", u8::from(y.is_some()));
    // SAFETY: it reads `x` and `y` below their one length, and writes a total for each group.
    unsafe { device.launch_unchecked(groups(count, group), launch) }?;
    Ok(totals)
}

/// The sum of each run of `x`, or of its products with `y`.
pub fn totals_of_runs<T: Summand>(
    x: &Slice<T>,
    y: Option<&Slice<T>>,
    runs: Runs,
) -> Result<Buffer<T::Total>> {
    let device = x.device();
    let len = x.len().min(y.map_or(usize::MAX, Slice::len));
    let mut totals = device.zeros(runs.count)?;
    let launch = sum_runs(x, y.unwrap_or(x), len as u64, runs.len as u64, &mut totals)
        .define("MULTIPLIES", u8::from(y.is_some()));
    // SAFETY: it reads `x` and `y` below `len`, and writes a total for each run.
    unsafe { device.launch_unchecked(groups(runs.count, 1), launch) }?;
    Ok(totals)
}

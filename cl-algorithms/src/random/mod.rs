//! Buffers of random numbers.

use crate::element::Float;
use crate::shape::{Shape, Spread, groups};
use crate::shares::{Runs, busy_groups};
use cl_runtime::{Result, Slice};

kernels! {
    #![cl(file = "src/random/fill.cl", generic(U: Word = [ushort, uint, ulong]))]
}

/// Sets each element to a uniform random number in `[0, 1)`.
///
/// Element `i` depends only on `seed` and `i`, and is the same on every device. It is a multiple of
/// 2^-11 in `f16`, 2^-24 in `f32` and 2^-53 in `f64`.
pub fn fill_uniform<T: Float>(x: &mut Slice<T>, seed: u64) -> Result<()> {
    let mut bytes = x.cast_mut()?;
    fill_bytes(&mut bytes, size_of::<T>(), Distribution::Uniform, seed)
}

/// Sets each element to a finite random number from the standard normal distribution.
///
/// Element `i` depends only on `seed` and `i`, though devices may differ by 10^-5 before it is
/// rounded to its type. The numbers are independent of those that [`fill_uniform`] makes of the
/// same seed.
pub fn fill_normal<T: Float>(x: &mut Slice<T>, seed: u64) -> Result<()> {
    let mut bytes = x.cast_mut()?;
    fill_bytes(&mut bytes, size_of::<T>(), Distribution::Normal, seed)
}

#[derive(Clone, Copy)]
enum Distribution {
    Uniform,
    Normal,
}

fn fill_bytes(x: &mut Slice<u8>, size: usize, distribution: Distribution, seed: u64) -> Result<()> {
    match size {
        2 => fill::<u16>(&mut *x.cast_mut()?, distribution, seed),
        4 => fill::<u32>(&mut *x.cast_mut()?, distribution, seed),
        _ => fill::<u64>(&mut *x.cast_mut()?, distribution, seed),
    }
}

fn fill<U: Word>(x: &mut Slice<U>, distribution: Distribution, seed: u64) -> Result<()> {
    let device = x.device().clone();
    let tile = uniform_tiles::COLUMNS as usize * uniform_tiles::Kernel::<U>::UNIFORM_ROWS as usize;
    let len = x.len();
    Spread::fit(&device, |spread| {
        let grid = match spread.shape {
            Shape::Cores => groups(Runs::for_cores(&device, len).count.max(1), 1),
            _ => groups(busy_groups(&device, len, tile).max(1), spread.group),
        };
        match distribution {
            Distribution::Uniform => device.launch(grid, uniform_tiles(x, len as u64, seed)),
            Distribution::Normal => device.launch(grid, normal_tiles(x, len as u64, seed)),
        }
    })
}

//! Solves a Poisson equation by conjugate gradients, with one source for `f32` and `f64`.

use cl_kernel::{Buffer, Device, Grid, Result, cl_kernel};
use std::ops::{Add, Div, Neg};

const GROUP: usize = sum_products::GROUP as usize;
/// Enough to fill a GPU, and few enough that the host adds up their sums.
const GROUPS: usize = 256;

cl_kernel! {
    #![cl(generic(T: Real = [float, double]))]
    #define GROUP 64

    /// The five-point Laplacian of a square, with zeros around it.
    kernel void laplacian(global const T* x, global T* y, int side) {
        int column = get_global_id(0), row = get_global_id(1), i = row * side + column;
        T sum = 4 * x[i];
        if (column > 0) sum -= x[i - 1];
        if (column < side - 1) sum -= x[i + 1];
        if (row > 0) sum -= x[i - side];
        if (row < side - 1) sum -= x[i + side];
        y[i] = sum;
    }

    /// `y = a * x + b * y`
    kernel void combine(T a, global const T* x, T b, global T* y) {
        size_t i = get_global_id(0);
        y[i] = a * x[i] + b * y[i];
    }

    /// Writes each group's part of a dot product.
    kernel void sum_products(global const T* x, global const T* y, uint count, global T* sums) {
        local T scratch[GROUP];
        size_t lane = get_local_id(0);
        T sum = 0;
        for (size_t i = get_global_id(0); i < count; i += get_global_size(0))
            sum += x[i] * y[i];
        scratch[lane] = sum;
        for (size_t stride = GROUP / 2; stride > 0; stride /= 2) {
            barrier(CLK_LOCAL_MEM_FENCE);
            if (lane < stride)
                scratch[lane] += scratch[lane + stride];
        }
        if (lane == 0)
            sums[get_group_id(0)] = scratch[0];
    }
}

/// `Real`, with the arithmetic that the host does.
trait Number:
    Real + From<f32> + Into<f64> + Add<Output = Self> + Div<Output = Self> + Neg<Output = Self>
{
}

impl Number for f32 {}
impl Number for f64 {}

fn dot<T: Number>(device: &Device, x: &Buffer<T>, y: &Buffer<T>) -> Result<T> {
    let mut sums = device.zeros(GROUPS)?;
    let grid = Grid::new(GROUPS * GROUP).local(GROUP);
    device.launch(grid, sum_products(x, y, x.len() as u32, &mut sums))?;
    Ok(sums.to_vec()?.into_iter().fold(T::default(), Add::add))
}

/// Returns the solution and the number of steps.
fn solve<T: Number>(
    device: &Device,
    side: usize,
    b: &[T],
    tolerance: f64,
) -> Result<(Vec<T>, usize)> {
    let count = b.len();
    let one = T::from(1.0);
    let mut x = device.zeros(count)?;
    let mut residual = device.upload(b)?;
    let mut direction = device.upload(b)?;
    let mut image = device.zeros(count)?;

    let mut norm = dot(device, &residual, &residual)?;
    let goal = tolerance * tolerance * norm.into();
    let mut steps = 0;
    while norm.into() > goal && steps < count {
        device.launch([side, side], laplacian(&direction, &mut image, side as i32))?;
        let length = norm / dot(device, &direction, &image)?;
        device.launch(count, combine(length, &direction, one, &mut x))?;
        device.launch(count, combine(-length, &image, one, &mut residual))?;

        let next_norm = dot(device, &residual, &residual)?;
        device.launch(
            count,
            combine(one, &residual, next_norm / norm, &mut direction),
        )?;
        norm = next_norm;
        steps += 1;
    }
    Ok((x.to_vec()?, steps))
}

fn laplacian_on_cpu(x: &[f32], side: usize) -> Vec<f32> {
    let at = |row: usize, column: usize| {
        if row < side && column < side {
            x[row * side + column]
        } else {
            0.0
        }
    };
    let mut y = Vec::new();
    for row in 0..side {
        for column in 0..side {
            let vertical = at(row.wrapping_sub(1), column) + at(row + 1, column);
            let horizontal = at(row, column.wrapping_sub(1)) + at(row, column + 1);
            y.push(4.0 * at(row, column) - vertical - horizontal);
        }
    }
    y
}

/// The CPU makes the equation from a known solution. Its whole numbers are exact in either type.
fn check<T: Number>(device: &Device, side: usize, tolerance: f64) -> Result<()> {
    let expected: Vec<f32> = (0..side * side)
        .map(|i| (i * i % 17) as f32 - 8.0)
        .collect();
    let b: Vec<T> = laplacian_on_cpu(&expected, side)
        .into_iter()
        .map(T::from)
        .collect();
    let (found, steps) = solve(device, side, &b, tolerance)?;

    let mut squares = 0.0;
    for (&found, &expected) in found.iter().zip(&expected) {
        squares += (found.into() - f64::from(expected)).powi(2);
    }
    let error = (squares / expected.len() as f64).sqrt();
    println!(
        "{}: {steps} steps, mean error {error:.1e}",
        std::any::type_name::<T>()
    );
    // The matrix's condition number is below `side` squared.
    assert!(
        error < 8.0 * tolerance * (side * side) as f64,
        "the device and the CPU disagree"
    );
    Ok(())
}

fn main() -> Result<()> {
    run(128)
}

pub(crate) fn run(side: usize) -> Result<()> {
    let device = Device::best()?;
    println!("{}: {side} x {side} unknowns", device.name());
    check::<f32>(&device, side, 1e-6)?;
    if device.supports("cl_khr_fp64") {
        check::<f64>(&device, side, 1e-13)?;
    }
    Ok(())
}

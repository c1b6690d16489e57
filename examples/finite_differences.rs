//! The heat equation on a rod, by finite differences in double precision.

use cl_kernel::{Device, Grid, cl_kernel};
use std::f64::consts::PI;

cl_kernel! {
    #pragma OPENCL EXTENSION cl_khr_fp64 : enable

    /// One explicit time step for the inner points. `rate` is at most 0.5.
    kernel void diffuse(global const double* before, global double* after, double rate) {
        size_t i = get_global_id(0);
        after[i] = before[i] + rate * (before[i - 1] - 2.0 * before[i] + before[i + 1]);
    }
}

const RATE: f64 = 0.4;

fn main() -> cl_kernel::Result<()> {
    run(256, 2000)
}

pub(crate) fn run(intervals: usize, steps: i32) -> cl_kernel::Result<()> {
    let device = Device::best()?;
    let angle = PI / intervals as f64;
    let start: Vec<f64> = (0..=intervals).map(|i| (i as f64 * angle).sin()).collect();

    let (mut heat, mut next) = (device.upload(&start)?, device.upload(&start)?);
    let inner_points = Grid::new(intervals - 1).offset(1);
    for _ in 0..steps {
        device.launch(inner_points, diffuse(&heat, &mut next, RATE))?;
        std::mem::swap(&mut heat, &mut next);
    }

    // The scheme keeps the shape of a sine, and shrinks it by a known factor at each step.
    let decay = (1.0 - 4.0 * RATE * (angle / 2.0).sin().powi(2)).powi(steps);
    let error: f64 = heat
        .to_vec()?
        .iter()
        .zip(&start)
        .map(|(got, start)| (got - start * decay).abs())
        .sum();
    println!(
        "{}: the peak falls to {decay:.6} in {steps} steps; total error {error:.1e}",
        device.name()
    );
    assert!(error < 1e-9, "the device and the exact solution disagree");
    Ok(())
}

//! A tiled matrix product, specialised at run time for several tile sizes.

use cl_kernel::{Device, Grid, cl_kernel};
use std::time::Instant;

cl_kernel! {
    #define TILE 16

    /// `c = a * b` for row-major square matrices whose side `n` is a multiple of `TILE`.
    kernel void matmul(global const float* a, global const float* b, global float* c, uint n) {
        local float a_tile[TILE][TILE], b_tile[TILE][TILE];
        size_t column = get_global_id(0), row = get_global_id(1);
        size_t x = get_local_id(0), y = get_local_id(1);
        float sum = 0.0f;
        for (uint start = 0; start < n; start += TILE) {
            a_tile[y][x] = a[row * n + start + x];
            b_tile[y][x] = b[(start + y) * n + column];
            barrier(CLK_LOCAL_MEM_FENCE);
            for (int k = 0; k < TILE; k++)
                sum += a_tile[y][k] * b_tile[k][x];
            barrier(CLK_LOCAL_MEM_FENCE);
        }
        c[row * n + column] = sum;
    }
}

fn main() -> cl_kernel::Result<()> {
    run(256)
}

pub(crate) fn run(n: usize) -> cl_kernel::Result<()> {
    let device = Device::best()?;
    // Small whole numbers add up exactly, in any order.
    let matrix =
        |modulus: usize| -> Vec<f32> { (0..n * n).map(|i| (i % modulus) as f32 - 5.0).collect() };
    let (a, b) = (matrix(11), matrix(13));
    let expected: Vec<f32> = (0..n * n)
        .map(|i| (0..n).map(|k| a[i / n * n + k] * b[k * n + i % n]).sum())
        .collect();

    let (a, b) = (device.upload(&a)?, device.upload(&b)?);
    for tile in [4, 8, matmul::TILE as usize] {
        let mut c = device.zeros::<f32>(n * n)?;
        let mut multiply = || {
            let started = Instant::now();
            let grid = Grid::new([n, n]).local([tile, tile]);
            device.launch(grid, matmul(&a, &b, &mut c, n as u32).define("TILE", tile))?;
            device.finish().map(|()| started.elapsed())
        };
        // Only the first launch with each value builds.
        let (first, again) = (multiply()?, multiply()?);
        println!(
            "{}: side {n}, tile {tile:2}: first {first:.1?}, again {again:.1?}",
            device.name()
        );
        assert!(c.to_vec()? == expected, "the device and the CPU disagree");
    }
    Ok(())
}

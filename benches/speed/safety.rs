//! Safe launches against unchecked ones.

use crate::Outcome;
use crate::both::both;
use cl_check::{Disk, GuardLevel, Input, Options, Source, check};
use cl_kernel::{Device, DeviceKind, Float4, Grid, Local, cl_kernel};
use std::hint::black_box;
use std::time::Instant;

cl_kernel! {
    #![cl(program = KERNELS)]
    #define T 16
    kernel void stencil(global const float* u, global float* out, int w, int h) {
        int x = get_global_id(0), y = get_global_id(1), i = y * w + x;
        if (x == 0 || y == 0 || x >= w - 1 || y >= h - 1) return;
        out[i] = u[i - 1] + u[i + 1] + u[i - w] + u[i + w] - 4 * u[i];
    }
    kernel void naive(global const float* a, global const float* b, global float* c, int n) {
        int column = get_global_id(0), row = get_global_id(1);
        float sum = 0;
        for (int k = 0; k < n; k++) sum += a[row * n + k] * b[k * n + column];
        c[row * n + column] = sum;
    }
    kernel void tiled(global const float* a, global const float* b, global float* c, int n) {
        local float ta[T][T], tb[T][T];
        int x = get_local_id(0), y = get_local_id(1), column = get_global_id(0), row = get_global_id(1);
        float sum = 0;
        for (int t = 0; t < n; t += T) {
            ta[y][x] = a[row * n + t + x];
            tb[y][x] = b[(t + y) * n + column];
            barrier(CLK_LOCAL_MEM_FENCE);
            for (int k = 0; k < T; k++) sum += ta[y][k] * tb[k][x];
            barrier(CLK_LOCAL_MEM_FENCE);
        }
        c[row * n + column] = sum;
    }
    kernel void reduce(global const float* x, local float* partial, global float* sums) {
        size_t id = get_local_id(0);
        partial[id] = x[get_global_id(0)];
        for (size_t reach = get_local_size(0) / 2; reach > 0; reach >>= 1) {
            barrier(CLK_LOCAL_MEM_FENCE);
            if (id < reach) partial[id] += partial[id + reach];
        }
        if (id == 0) sums[get_group_id(0)] = partial[0];
    }
    kernel void nbody(global const float4* bodies, global float4* pulls, int n) {
        float4 me = bodies[get_global_id(0)], pull = 0;
        for (int j = 0; j < n; j++) {
            float4 d = bodies[j] - me;
            float inverse = rsqrt(dot(d, d) + 0.01f);
            pull += d * (inverse * inverse * inverse);
        }
        pulls[get_global_id(0)] = pull;
    }
    kernel void convolve(global const float* in, global const float* w, global float* out,
                         int width) {
        int x = get_global_id(0), y = get_global_id(1), at = 0;
        float sum = 0;
        for (int dy = 0; dy < 7; dy++)
            for (int dx = 0; dx < 7; dx++) sum += w[at++] * in[(y + dy) * (width + 6) + x + dx];
        out[y * width + x] = sum;
    }
    kernel void gather(global const int* at, global const float* x, global float* out) {
        out[get_global_id(0)] = x[at[get_global_id(0)]];
    }
    kernel void histogram(global const int* values, global uint* bins) {
        atomic_inc(&bins[values[get_global_id(0)]]);
    }
    kernel void csr(global const int* rows, global const int* columns, global const float* values, global const float* x, global float* y) {
        int row = get_global_id(0);
        float sum = 0;
        for (int j = rows[row]; j < rows[row + 1]; j++) sum += values[j] * x[columns[j]];
        y[row] = sum;
    }
}

fn scattered(len: usize, bound: usize) -> Vec<i32> {
    (0..len as u64)
        .map(|index| ((index.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 33) % bound as u64) as i32)
        .collect()
}

pub fn run(device: &Device) -> Outcome {
    let (side, n, bodies) = if device.kind() == DeviceKind::Gpu {
        (4096, 1024, 16_384)
    } else {
        (2048, 256, 2048)
    };
    let len = side * side;
    let (x, mut y) = (device.upload(&vec![1f32; len])?, device.zeros::<f32>(len)?);
    both!(device, "saxpy", len, crate::launch::saxpy(1.0, &x, &mut y))?;
    both!(
        device,
        "stencil",
        [side, side],
        stencil(&x, &mut y, side as i32, side as i32)
    )?;
    both!(
        device,
        "naive matmul",
        [n, n],
        naive(&x, &x, &mut y, n as i32)
    )?;
    both!(
        device,
        "tiled matmul",
        Grid::new([n, n]).local([16, 16]),
        tiled(&x, &x, &mut y, n as i32)
    )?;
    both!(
        device,
        "reduction",
        Grid::new(len).local(256),
        reduce(&x, Local::new(256), &mut y)
    )?;
    let (places, mut pulls) = (
        device.upload(&vec![Float4::splat(1.0); bodies])?,
        device.zeros(bodies)?,
    );
    both!(
        device,
        "n-body",
        bodies,
        nbody(&places, &mut pulls, bodies as i32)
    )?;
    let (at, values, mut bins) = (
        device.upload(&scattered(len, len))?,
        device.upload(&scattered(len, 4096))?,
        device.zeros(4096)?,
    );
    both!(device, "gather", len, gather(&at, &x, &mut y))?;
    both!(device, "histogram", len, histogram(&values, &mut bins))?;
    let rows = device.upload(&(0..=len as i32).step_by(16).collect::<Vec<_>>())?;
    let columns = device.upload(&scattered(len, len / 16))?;
    both!(
        device,
        "CSR product, 16 to a row",
        len / 16,
        csr(&rows, &columns, &x, &x, &mut y)
    )?;

    convolution(device)?;
    host_test()
}

/// The weights' index is a second counter, which no loop's condition bounds.
fn convolution(device: &Device) -> Outcome {
    let side = match device.kind() {
        DeviceKind::Gpu => 4096,
        _ => 512,
    };
    let padded = device.upload(&vec![1.0; (side + 6) * (side + 6)])?;
    let weights = device.upload(&[1.0 / 49.0; 49])?;
    let mut out = device.zeros(side * side)?;
    both!(
        device,
        "7x7 convolution, weights read as w[at++]",
        [side, side],
        convolve(&padded, &weights, &mut out, side as i32)
    )
}

/// Times the stencil's host test alone. A launch is too noisy to show it.
fn host_test() -> Outcome {
    let (sources, options) = (
        vec![Source::new("kernels.cl", KERNELS.source())],
        Options::default(),
    );
    let checked = check(sources, &options, &Disk::default(), |program| {
        Some(program.kernels().next()?.bounds().ok()?.host_test())
    });
    let mut test = checked
        .output
        .flatten()
        .ok_or("the stencil has no host test")?;
    for (work, widths) in [
        ("with the last launch's numbers", 1),
        ("with new numbers", 64),
    ] {
        let (start, runs) = (Instant::now(), 1_000_000);
        let passed = (0..runs).filter(|run| {
            GuardLevel::Untested
                == test.level(|input| match black_box(input) {
                    Input::Bytes(_) => 1 << 30,
                    Input::GlobalOffset(_) => 0,
                    _ => 64 + run % widths,
                })
        });
        assert_eq!(passed.count() as i128, runs);
        println!(
            "| the stencil's host test, {work} | {:.3} us | | |",
            start.elapsed().as_secs_f64() * 1e6 / runs as f64
        );
    }
    Ok(())
}

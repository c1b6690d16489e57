//! The kernels on which the costs of safety and of the sanitizer are measured.

use crate::Outcome;
use cl_kernel::{Device, DeviceKind, Float4, Grid, Launch, Local, cl_kernel};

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

#[derive(Clone, Copy)]
pub struct Sizes {
    /// Of the square arrays.
    pub side: usize,
    pub matrix: usize,
    pub bodies: usize,
    pub picture: usize,
}

impl Sizes {
    pub fn for_device(device: &Device) -> Self {
        match device.kind() {
            DeviceKind::Gpu => Self {
                side: 4096,
                matrix: 1024,
                bodies: 16_384,
                picture: 4096,
            },
            _ => Self {
                side: 2048,
                matrix: 256,
                bodies: 2048,
                picture: 512,
            },
        }
    }
}

fn scattered(len: usize, bound: usize) -> Vec<i32> {
    (0..len as u64)
        .map(|index| ((index.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 33) % bound as u64) as i32)
        .collect()
}

/// Calls `visit` with the name, the grid and the launch of each.
pub fn each(
    device: &Device,
    sizes: Sizes,
    mut visit: impl FnMut(&str, Grid, Launch) -> Outcome,
) -> Outcome {
    let Sizes {
        side,
        matrix: n,
        bodies,
        picture,
    } = sizes;
    let len = side * side;
    let x = device.upload(&vec![1f32; len])?;
    let mut y = device.zeros::<f32>(len)?;
    visit(
        "saxpy",
        len.into(),
        crate::launch::saxpy(1.0, &x, &mut y).erase(),
    )?;
    visit(
        "stencil",
        [side, side].into(),
        stencil(&x, &mut y, side as i32, side as i32).erase(),
    )?;
    visit(
        "naive matmul",
        [n, n].into(),
        naive(&x, &x, &mut y, n as i32).erase(),
    )?;
    let tiles = Grid::new([n, n]).local([16, 16]);
    visit(
        "tiled matmul",
        tiles,
        tiled(&x, &x, &mut y, n as i32).erase(),
    )?;
    let groups = Grid::new(len).local(256);
    visit(
        "reduction",
        groups,
        reduce(&x, Local::new(256), &mut y).erase(),
    )?;

    let places = device.upload(&vec![Float4::splat(1.0); bodies])?;
    let mut pulls = device.zeros(bodies)?;
    visit(
        "n-body",
        bodies.into(),
        nbody(&places, &mut pulls, bodies as i32).erase(),
    )?;

    let at = device.upload(&scattered(len, len))?;
    visit("gather", len.into(), gather(&at, &x, &mut y).erase())?;
    let values = device.upload(&scattered(len, 4096))?;
    let mut bins = device.zeros(4096)?;
    visit(
        "histogram",
        len.into(),
        histogram(&values, &mut bins).erase(),
    )?;
    let rows = device.upload(&(0..=len as i32).step_by(16).collect::<Vec<_>>())?;
    let columns = device.upload(&scattered(len, len / 16))?;
    let product = csr(&rows, &columns, &x, &x, &mut y);
    visit(
        "CSR product, 16 to a row",
        (len / 16).into(),
        product.erase(),
    )?;

    // The weights' index is a second counter, which no loop's condition bounds.
    let padded = device.upload(&vec![1.0; (picture + 6) * (picture + 6)])?;
    let weights = device.upload(&[1.0 / 49.0; 49])?;
    let mut out = device.zeros(picture * picture)?;
    let blur = convolve(&padded, &weights, &mut out, picture as i32);
    visit(
        "7x7 convolution, weights read as w[at++]",
        [picture, picture].into(),
        blur.erase(),
    )
}

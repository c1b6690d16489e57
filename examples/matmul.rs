//! A matrix product, tuned for the device: a register-tiled kernel against a plain tiled one.

use cl_kernel::{Buffer, Device, DeviceKind, Grid, Result, cl_kernel};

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

cl_kernel! { #![cl(file = "examples/kernels/blocked_matmul.cl")] }

const MOST_CHECKED: usize = 1 << 16;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Method {
    /// One element of `c` for each work-item, in square groups of this side.
    Tiled(usize),
    /// The fields are the macros of `blocked_matmul.cl`.
    Blocked {
        group: [usize; 2],
        rows: usize,
        vectors: usize,
        width: usize,
        depth: usize,
    },
}

/// The plain kernel comes first, so the others are compared with it. Those whose tiles do not fit
/// the matrices or the device need no weeding out: the tuner rejects them.
pub(crate) fn methods(device: &Device) -> Vec<Method> {
    let (groups, blocks, width, depths): (&[_], &[_], _, &[_]) = match device.kind() {
        DeviceKind::Cpu => (
            &[[1, 1], [1, 8]],
            &[(4, 1), (8, 1), (4, 2), (8, 2), (4, 4)],
            16,
            &[0],
        ),
        _ => (
            &[[16, 8], [16, 16], [32, 8]],
            &[(4, 1), (8, 1), (8, 2), (16, 1), (16, 2)],
            4,
            &[16, 32],
        ),
    };
    let mut methods = vec![Method::Tiled(16)];
    for &group in groups {
        for &(rows, vectors) in blocks {
            for &depth in depths {
                methods.push(Method::Blocked {
                    group,
                    rows,
                    vectors,
                    width,
                    depth,
                });
            }
        }
    }
    methods
}

pub(crate) struct Product {
    pub n: usize,
    pub a: Buffer<f32>,
    pub b: Buffer<f32>,
    pub c: Buffer<f32>,
}

/// Small whole numbers add up exactly, in any order.
fn matrix(n: usize, modulus: usize) -> Vec<f32> {
    (0..n * n).map(|i| (i % modulus) as f32 - 5.0).collect()
}

impl Product {
    pub fn new(device: &Device, n: usize) -> Result<Self> {
        Ok(Self {
            n,
            a: device.upload(&matrix(n, 11))?,
            b: device.upload(&matrix(n, 13))?,
            c: device.zeros(n * n)?,
        })
    }

    pub fn multiply(&mut self, device: &Device, method: &Method) -> Result<()> {
        let Self { n, a, b, c } = self;
        let n = *n;
        match *method {
            Method::Tiled(tile) => {
                let grid = Grid::new([n, n]).local([tile, tile]);
                device.launch(grid, matmul(a, b, c, n as u32).define("TILE", tile))
            }
            Method::Blocked {
                group,
                rows,
                vectors,
                width,
                depth,
            } => {
                let launch = blocked_matmul(a, b, c, n as u32)
                    .define("GROUP_X", group[0])
                    .define("GROUP_Y", group[1])
                    .define("ROWS", rows)
                    .define("VECTORS", vectors)
                    .define("WIDTH", width)
                    .define("DEPTH", depth);
                device.launch([n / (vectors * width), n / rows], launch)
            }
        }
    }
}

fn main() -> Result<()> {
    let device = Device::best()?;
    // A GPU needs large matrices to keep it busy.
    match device.kind() {
        DeviceKind::Cpu => run(&device, 256),
        _ => run(&device, 1024),
    }
}

pub(crate) fn run(device: &Device, n: usize) -> Result<()> {
    let mut product = Product::new(device, n)?;
    // Only the first run of this program tries them all.
    let tuned = device.tune(&format!("matmul {n}"), methods(device), |method| {
        product.multiply(device, method)
    })?;
    println!("{tuned}");
    product.multiply(device, tuned.best())?;

    let a = matrix(n, 11);
    let b = matrix(n, 13);
    let c = product.c.to_vec()?;
    // The CPU checks a sample of a large product. An odd step reaches every column.
    let step = (c.len() / MOST_CHECKED) | 1;
    for i in (0..c.len()).step_by(step) {
        let expected: f32 = (0..n).map(|k| a[i / n * n + k] * b[k * n + i % n]).sum();
        assert_eq!(c[i], expected, "the device and the CPU disagree at {i}");
    }
    Ok(())
}

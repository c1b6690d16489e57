//! The cost of a launch, of an awkward grid, and of a temporary buffer.

use crate::Outcome;
use crate::measure::compare;
use cl_kernel::opencl3::kernel::{ExecuteKernel, Kernel};
use cl_kernel::opencl3::program::Program;
use cl_kernel::{Device, Grid, cl_kernel};

cl_kernel! {
    #![cl(program = PROGRAM)]
    kernel void saxpy(float a, global const float* x, global float* y) {
        size_t i = get_global_id(0);
        y[i] += a * x[i];
    }
    kernel void saxpy_2d(float a, global const float* x, global float* y, uint width) {
        size_t i = get_global_id(1) * width + get_global_id(0);
        y[i] += a * x[i];
    }
    kernel void twice(global const float* x, global float* y) {
        y[get_global_id(0)] = 2 * x[get_global_id(0)];
    }
    kernel void add_one(global float* y) {
        y[get_global_id(0)] += 1;
    }
}

pub fn run(device: &Device) -> Outcome {
    let (x, mut y) = (
        device.zeros::<f32>(10_200_000)?,
        device.zeros::<f32>(10_200_000)?,
    );
    let (queue, their_x, their_y) = (device.opencl3_queue()?, x.to_opencl3()?, y.to_opencl3()?);
    let program = Program::create_and_build_from_source(
        &device.opencl3_context()?,
        PROGRAM.source(),
        &PROGRAM.options(),
    )?;
    let kernel = Kernel::create(&program, "saxpy")?;
    let theirs = |a: f32, items: usize| -> Outcome {
        // SAFETY: the arguments fit the kernel, and both buffers are longer than any grid here.
        unsafe {
            ExecuteKernel::new(&kernel)
                .set_arg(&a)
                .set_arg(&their_x)
                .set_arg(&their_y)
                .set_global_work_size(items)
                .enqueue_nd_range(&queue)?
        };
        Ok(())
    };
    let mut a = 0.0;
    compare(device, "tiny launch, against `ExecuteKernel`", |ours| {
        a += 1.0;
        if ours {
            Ok(device.launch(64, saxpy(a, &x, &mut y))?)
        } else {
            theirs(a, 64)
        }
    })?;
    compare(
        device,
        "saxpy on 10,000,019 items, against opencl3",
        |ours| {
            if ours {
                Ok(device.launch(10_000_019, saxpy(1.0, &x, &mut y))?)
            } else {
                theirs(1.0, 10_000_019)
            }
        },
    )?;
    compare(
        device,
        "the same, against 10,000,128 in groups of 256",
        |awkward| {
            Ok(device.launch(
                if awkward {
                    Grid::new(10_000_019)
                } else {
                    Grid::new(10_000_128).local(256)
                },
                saxpy(1.0, &x, &mut y),
            )?)
        },
    )?;
    compare(
        device,
        "saxpy on 3163 x 3167, against 3168 x 3168",
        |awkward| {
            let grid = if awkward { [3163, 3167] } else { [3168, 3168] };
            Ok(device.launch(grid, saxpy_2d(1.0, &x, &mut y, grid[0] as u32))?)
        },
    )?;

    let mut kept = device.zeros::<f32>(1024)?;
    compare(
        device,
        "temporary output buffer, against a reused one",
        |temporary| {
            Ok(if temporary {
                device.launch(1024, twice(&x, &mut device.zeros(1024)?))
            } else {
                device.launch(1024, twice(&x, &mut kept))
            }?)
        },
    )?;
    compare(
        device,
        "temporary buffer that must be zeroed, against a reused one",
        |temporary| {
            Ok(if temporary {
                device.launch(1024, add_one(&mut device.zeros(1024)?))
            } else {
                device.launch(1024, add_one(&mut kept))
            }?)
        },
    )
}

//! An opencl3 program that moves over one kernel at a time: `square` has not moved yet, `saxpy` has.

use cl_kernel::opencl3::command_queue::CommandQueue;
use cl_kernel::opencl3::context::Context;
use cl_kernel::opencl3::device::{self, CL_DEVICE_TYPE_ALL};
use cl_kernel::opencl3::kernel::{ExecuteKernel, Kernel};
use cl_kernel::opencl3::memory::{self, CL_MEM_READ_WRITE};
use cl_kernel::opencl3::program::Program;
use cl_kernel::opencl3::types::CL_BLOCKING;
use cl_kernel::{Buffer, Device, cl_kernel};
use std::error::Error;

// Step 1: the source goes into the macro. `cargo build` now checks it, and opencl3 builds `KERNELS.source()`.
cl_kernel! {
    #![cl(program = KERNELS)]

    kernel void square(global float* x) {
        size_t i = get_global_id(0);
        x[i] *= x[i];
    }

    kernel void saxpy(float a, global const float* x, global float* y) {
        size_t i = get_global_id(0);
        y[i] += a * x[i];
    }
}

pub(crate) fn main() -> Result<(), Box<dyn Error>> {
    let numbers: Vec<f32> = (0..1000).map(|i| i as f32).collect();

    // The program as it was.
    let id = *device::get_all_devices(CL_DEVICE_TYPE_ALL)?
        .first()
        .ok_or("there is no OpenCL device")?;
    let context = Context::from_device(&device::Device::new(id))?;
    #[allow(deprecated, reason = "OpenCL 1.2 devices have no other way")]
    let queue = CommandQueue::create_default(&context, 0)?;
    let program =
        Program::create_and_build_from_source(&context, KERNELS.source(), &KERNELS.options())?;
    let kernel = Kernel::create(&program, "square")?;
    // SAFETY: the buffer, the blocking write and the grid have one length, and `square` takes one buffer of floats.
    let old_x = unsafe {
        let mut x = memory::Buffer::<f32>::create(
            &context,
            CL_MEM_READ_WRITE,
            numbers.len(),
            std::ptr::null_mut(),
        )?;
        queue.enqueue_write_buffer(&mut x, CL_BLOCKING, 0, &numbers, &[])?;
        ExecuteKernel::new(&kernel)
            .set_arg(&x)
            .set_global_work_size(numbers.len())
            .enqueue_nd_range(&queue)?;
        x
    };

    // Step 2: adopt the queue and the buffer. Nothing is copied, and the one queue keeps both sides in order.
    let device = Device::from_opencl3(&queue)?;
    let x = Buffer::from_opencl3(&device, &old_x)?;

    // Step 3: a launch becomes a typed call.
    let mut y = device.upload(&numbers)?;
    device.launch(y.len(), saxpy(2.0, &x, &mut y))?;

    // Code that has not moved yet can use the new buffer too.
    let mut result = vec![0.0; y.len()];
    // SAFETY: the read blocks, and `result` is as long as the buffer.
    unsafe { queue.enqueue_read_buffer(&y.to_opencl3()?, CL_BLOCKING, 0, &mut result, &[])? };

    let expected: Vec<f32> = numbers.iter().map(|n| n + 2.0 * n * n).collect();
    assert_eq!(result, expected, "the device and the CPU disagree");
    println!(
        "{}: opencl3 and cl-kernel ran one kernel each on the same buffer",
        device.name()
    );
    Ok(())
}

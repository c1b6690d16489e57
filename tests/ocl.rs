//! Raw handles, shared with the `ocl` crate. It links to the OpenCL library, which the rest only load.

mod common;

use cl_kernel::{Buffer, Device, Error, Float4, cl_kernel};
use common::assert_fails;
use ocl::core::{self, ArgVal};
use ocl::flags::CommandQueueProperties;
use ocl::{Context, ProQue, Queue};
use std::ptr::null_mut;

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

cl_kernel! {
    #![cl(program = PROGRAM)]
    kernel void add(global int* x, int amount) { x[get_global_id(0)] += amount; }
    kernel void triple(global int* x) { x[get_global_id(0)] *= 3; }
}

/// A program of ocl's, with a context of its own on the best device.
fn pro_que(len: usize) -> Outcome<ProQue> {
    let best = Device::best()?;
    // SAFETY: a device that is not a sub-device lasts as long as the process.
    let id = ocl::Device::from(unsafe { core::DeviceId::from_raw(best.raw_id()) });
    let core::DeviceInfoResult::Platform(platform) = id.info(core::DeviceInfo::Platform)? else {
        panic!("ocl should answer the question");
    };
    let context = Context::builder()
        .platform(platform.into())
        .devices(id)
        .build()?;
    let mut builder = ProQue::builder();
    Ok(builder
        .context(context)
        .src(PROGRAM.source())
        .dims(len)
        .build()?)
}

fn adopt_queue(queue: &Queue) -> cl_kernel::Result<Device> {
    // SAFETY: ocl's wrapper keeps the queue alive.
    unsafe { Device::from_raw_queue(queue.as_core().as_ptr()) }
}

fn adopt<T: ocl::OclPrm + cl_kernel::DeviceType>(
    device: &Device,
    buffer: &ocl::Buffer<T>,
) -> cl_kernel::Result<Buffer<T>> {
    // SAFETY: ocl's wrapper keeps the buffer alive, and these tests map none and restrict none.
    unsafe { Buffer::from_raw(device, buffer.as_core().as_ptr()) }
}

#[test]
fn the_two_sides_take_turns_on_one_buffer_of_ocls() -> Outcome {
    let len = 1 << 16;
    let theirs = pro_que(len)?;
    let their_x = theirs.buffer_builder::<i32>().fill_val(1).build()?;
    let their_add = theirs.kernel_builder("add").arg(&their_x).arg(2).build()?;
    let device = adopt_queue(theirs.queue())?;
    let mut x = adopt(&device, &their_x)?;
    assert_eq!(x.len(), len);
    assert_eq!(x.raw()?, their_x.as_core().as_ptr());

    let mut expected = 1;
    for round in 0..10 {
        // SAFETY: the buffer has an element for each work-item.
        unsafe { their_add.enq() }?;
        // A launch with an event runs on a second queue.
        match round % 2 {
            0 => device.launch(len, triple(&mut x))?,
            _ => drop(device.launch_with_event(len, triple(&mut x))?),
        }
        expected = (expected + 2) * 3;
    }
    let mut result = vec![0; len];
    their_x.read(&mut result).enq()?;
    assert_eq!(result, vec![expected; len]);

    // Each side has references of its own.
    drop((their_add, their_x, theirs));
    device.launch(len, add(&mut x, 1))?;
    assert_eq!(x.to_vec()?, vec![expected + 1; len]);
    Ok(())
}

#[test]
fn ocls_objects_outlive_their_adoptions() -> Outcome {
    let theirs = pro_que(2)?;
    let their_x = theirs.buffer_builder().copy_host_slice(&[1, 2]).build()?;
    {
        let device = adopt_queue(theirs.queue())?;
        device.launch(2, triple(&mut adopt(&device, &their_x)?))?;
        // It must not be the adopted memory, from the pool.
        device.upload(&[-1, -1])?;
    }
    let mut result = vec![0; 2];
    their_x.read(&mut result).enq()?;
    assert_eq!(result, [3, 6]);
    Ok(())
}

#[test]
fn ocl_runs_a_kernel_on_our_context_queue_and_buffer() -> Outcome {
    let device = common::device();
    // The memory of a dropped buffer is reused, and must be zeroed before ocl sees it.
    drop(device.upload(&[-1; 4])?);
    let mut x = device.zeros::<i32>(4)?;
    // SAFETY: the handles are live, and each wrapper retains its own.
    let (context, queue, memory) = unsafe {
        (
            Context::from(core::Context::from_raw_copied_ptr(device.raw_context())),
            core::CommandQueue::from_raw_copied_ptr(device.raw_queue()?),
            core::Mem::from_raw_copied_ptr(x.raw()?),
        )
    };
    let program = ocl::Program::builder()
        .src(PROGRAM.source())
        .build(&context)?;
    let kernel = core::create_kernel(&program, "add")?;
    core::set_kernel_arg(&kernel, 0, ArgVal::mem(&memory))?;
    core::set_kernel_arg(&kernel, 1, ArgVal::scalar(&5))?;
    let no_events = None::<core::Event>;
    // SAFETY: the buffer has an element for each work-item.
    unsafe {
        core::enqueue_kernel(
            &queue,
            &kernel,
            1,
            None,
            &[4, 1, 1],
            None,
            no_events,
            None::<()>,
        )
    }?;
    device.launch(4, triple(&mut x))?;
    assert_eq!(x.to_vec()?, [15; 4]);
    Ok(())
}

#[test]
fn an_adopted_sub_buffer_is_bounded_and_keeps_a_fault_from_ocl() -> Outcome {
    let theirs = pro_que(2048)?;
    let whole = theirs.buffer_builder::<i32>().fill_val(1).build()?;
    let device = adopt_queue(theirs.queue())?;
    let mut part = adopt(&device, &whole.create_sub_buffer(None, 1024, 32)?)?;
    device.launch(64, triple(&mut part))?;
    assert!(matches!(part.raw(), Err(Error::Fault(_))));
    let mut result = vec![0; 2048];
    whole.read(&mut result).enq()?;
    assert_eq!(result[1056..], [1; 992]);
    Ok(())
}

#[test]
fn an_out_of_order_queue_is_refused_but_its_context_is_adopted() -> Outcome {
    let theirs = pro_que(2)?;
    let any_order = CommandQueueProperties::new().out_of_order();
    let queue = Queue::new(theirs.context(), theirs.device(), Some(any_order))?;
    assert_fails(adopt_queue(&queue), &["out-of-order", "from_raw_context"]);

    let their_x = theirs.buffer_builder().copy_host_slice(&[1, 2]).build()?;
    // SAFETY: ocl's wrapper keeps the context alive.
    let devices = unsafe { Device::from_raw_context(theirs.context().as_ptr()) }?;
    assert_eq!(devices, [adopt_queue(theirs.queue())?]);
    let mut x = adopt(&devices[0], &their_x)?;
    devices[0].launch(2, triple(&mut x))?;
    assert_eq!(x.to_vec()?, [3, 6]);
    Ok(())
}

#[test]
fn a_handle_that_does_not_fit_is_an_error() -> Outcome {
    let theirs = pro_que(4)?;
    let device = adopt_queue(theirs.queue())?;
    let foreign = adopt(&common::device(), &theirs.create_buffer::<i32>()?);
    assert_fails(foreign, &["context", "from_raw_queue"]);

    let image = ocl::Image::<u8>::builder()
        .image_type(core::MemObjectType::Image2d)
        .dims([2, 2])
        .queue(theirs.queue().clone())
        .build()?;
    // SAFETY: the image is live, and a null handle is refused before it is used.
    unsafe {
        let adopted = Buffer::<u8>::from_raw(&device, image.as_core().as_ptr());
        assert_fails(adopted, &["image"]);
        assert_fails(Buffer::<u8>::from_raw(&device, null_mut()), &["null"]);
        assert_fails(Device::from_raw_queue(null_mut()), &["null"]);
        assert_fails(Device::from_raw_context(null_mut()), &["null"]);
    }
    Ok(())
}

#[test]
fn a_cast_needs_the_alignment_of_the_hosts_memory() -> Outcome {
    let theirs = pro_que(4)?;
    let host = [Float4::splat(1.0); 2];
    let floats: &[f32] = cl_kernel::bytemuck::cast_slice(&host);
    // SAFETY: the memory outlives the buffer, and nothing writes to it.
    let their_x = unsafe { theirs.buffer_builder().use_host_slice(&floats[1..5]) }.build()?;
    let x = adopt(&adopt_queue(theirs.queue())?, &their_x)?;
    assert_fails(x.cast::<Float4>(), &["host's", "16 bytes"]);
    assert_eq!(x.cast::<u32>()?.to_vec()?, [1f32.to_bits(); 4]);
    Ok(())
}

#[test]
fn tuning_puts_back_a_buffer_and_its_sub_buffer() -> Outcome {
    let theirs = pro_que(2048)?;
    let their_whole = theirs.buffer_builder::<i32>().fill_val(1).build()?;
    let device = adopt_queue(theirs.queue())?;
    let mut whole = adopt(&device, &their_whole)?;
    let mut part = adopt(&device, &their_whole.create_sub_buffer(None, 1024, 32)?)?;
    device.tune("a buffer and its sub-buffer", [()], |()| {
        device.launch(2048, triple(&mut whole))?;
        device.launch(32, triple(&mut part))
    })?;
    assert!(whole.to_vec()? == [1; 2048]);
    Ok(())
}

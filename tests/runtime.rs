//! Buffers, grids, queues, events and specialisation, on a real driver.

mod common;

use cl_kernel::*;
use common::{assert_fails, builds, device, fresh_device};

cl_kernel! {
    #![cl(program = PROGRAM)]
    #define SCALE 2

    kernel void saxpy(float a, global const float* x, global float* y) {
        size_t i = get_global_id(0);
        y[i] += a * x[i];
    }
    kernel void scale(global const int* x, global int* y) {
        y[get_global_id(0)] = SCALE * x[get_global_id(0)];
    }
    kernel void visit(global uint* counts, uint width, uint height) {
        atomic_inc(&counts[(get_global_id(2) * height + get_global_id(1)) * width + get_global_id(0)]);
    }
    kernel void number(global int* out, int n) {
        int i = get_global_id(0);
        if (i < n) out[i] = i + 1;
    }
    kernel void sizes(global ulong* out) {
        if (get_global_id(0) == get_global_offset(0)) {
            out[0] = get_global_size(0); out[1] = get_local_size(0); out[2] = get_global_offset(0);
        }
    }
    __attribute__((reqd_work_group_size(4, 1, 1)))
    kernel void local_ids(global int* out) { out[get_global_id(0)] = get_local_id(0); }
    kernel void look_up(constant int* table, global int* out) { out[get_global_id(0)] = table[get_global_id(0)]; }
    kernel void has_fp64(global int* out) {
    #ifdef cl_khr_fp64
        out[0] = 1;
    #endif
    #ifdef cl_khr_fp16
        out[1] = 1;
    #endif
    }
}

fn ramp(len: i32) -> Vec<i32> {
    (0..len).collect()
}

#[test]
fn the_readme_example_adds() -> Result<()> {
    let device = device();
    let (x, mut y) = (device.upload(&[1.0f32, 2.0, 3.0])?, device.zeros::<f32>(3)?);
    device.launch(y.len(), saxpy(2.0, &x, &mut y))?;
    // SAFETY: both buffers have an element for each work-item.
    unsafe { device.launch_unchecked(y.len(), saxpy(0.5, &x, &mut y))? };
    assert_eq!(y.to_vec()?, [2.5, 5.0, 7.5]);
    Ok(())
}

#[test]
fn awkward_grids_run_each_item_once() -> Result<()> {
    let device = device();
    for [x, y, z] in [
        [1, 1, 1],
        [257, 1, 1],
        [10_007, 1, 1],
        [101, 103, 1],
        [3, 1021, 1],
        [37, 11, 13],
    ] {
        let mut counts = device.zeros::<u32>(x * y * z)?;
        let grid: Grid = if z > 1 {
            [x, y, z].into()
        } else if y > 1 {
            [x, y].into()
        } else {
            x.into()
        };
        device.launch(grid, visit(&mut counts, x as u32, y as u32))?;
        assert_eq!(counts.to_vec()?, vec![1; x * y * z], "{grid:?}");
    }
    Ok(())
}

#[test]
fn a_kernel_that_sees_the_grid_gets_it_whole() -> Result<()> {
    let (device, mut out) = (device(), device().zeros::<u64>(3)?);
    device.launch(Grid::new(96).local(32).offset(7), sizes(&mut out))?;
    assert_eq!(out.to_vec()?, [96, 32, 7]);
    device.launch(1021, sizes(&mut out))?;
    assert_eq!(out.slice(..1).to_vec()?, [1021]);
    Ok(())
}

#[test]
fn the_required_group_size_is_applied() -> Result<()> {
    let (device, mut out) = (device(), device().zeros::<i32>(8)?);
    device.launch(8, local_ids(&mut out))?;
    assert_eq!(out.to_vec()?, [0, 1, 2, 3, 0, 1, 2, 3]);
    assert_fails(
        device.launch(Grid::new(8).local(8), local_ids(&mut out)),
        &["local_ids", "reqd_work_group_size"],
    );
    Ok(())
}

#[test]
fn empty_grids_and_buffers_are_fine() -> Result<()> {
    let device = device();
    let (x, mut y) = (device.upload::<f32>(&[])?, device.zeros::<f32>(0)?);
    device.launch(0, saxpy(1.0, &x, &mut y))?;
    y.fill(1.0)?;
    y.copy_from(&x)?;
    assert_eq!(y.to_vec()?, []);
    device.launch(4, number(&mut device.zeros(0)?, 0))?;
    device.finish()
}

#[test]
fn slices_start_at_any_element() -> Result<()> {
    let device = device();
    let mut all = device.upload(&ramp(10))?;
    let (front, mut back) = all.split_at_mut(5);
    device.launch(3, scale(&front.slice(1..4), &mut back.slice_mut(2..)))?;
    assert_eq!(all.to_vec()?, [0, 1, 2, 3, 4, 5, 6, 2, 4, 6]);
    let (input, mut output) = all.in_place();
    device.launch(10, scale(&input, &mut output))?;
    assert_eq!(all.slice(6..).to_vec()?, [12, 4, 8, 12]);
    Ok(())
}

#[test]
fn a_small_slice_of_a_large_buffer_can_be_constant() -> Result<()> {
    let device = device();
    let (table, mut out) = (device.upload(&ramp(3 << 20))?, device.zeros(2)?);
    device.launch(2, look_up(&table.slice(1_000_001..1_000_003), &mut out))?;
    assert_eq!(out.to_vec()?, [1_000_001, 1_000_002]);
    Ok(())
}

#[test]
fn fills_and_copies_reach_only_their_slice() -> Result<()> {
    let device = device();
    let mut wide = device.zeros::<[i32; 12]>(3)?;
    wide.slice_mut(1..).fill([7; 12])?;
    assert_eq!(wide.to_vec()?, [[0; 12], [7; 12], [7; 12]]);
    let (mut a, mut elsewhere) = (device.zeros::<i32>(6)?, fresh_device().zeros::<i32>(3)?);
    a.slice_mut(4..5).fill(9)?;
    a.slice_mut(..2)
        .copy_from(&device.upload(&ramp(5))?.slice(3..))?;
    assert_eq!(a.to_vec()?, [3, 4, 0, 0, 9, 0]);
    elsewhere.copy_from(&a.slice(..3))?;
    assert_eq!(elsewhere.to_vec()?, [3, 4, 0]);
    Ok(())
}

#[test]
fn reused_memory_shows_no_old_data() -> Result<()> {
    let device = fresh_device();
    for (grid, n, written) in [(0, 8, 0), (8, 5, 5), (5, 8, 5), (8, 8, 8), (8, -1, 0)] {
        drop(device.upload(&[-1i32; 8])?);
        let mut out = device.zeros::<i32>(8)?;
        device.launch(grid, number(&mut out, n))?;
        assert_eq!(
            out.to_vec()?,
            (1..=8)
                .map(|value| if value <= written { value } else { 0 })
                .collect::<Vec<_>>()
        );
    }
    assert_eq!(
        device
            .__statistics()
            .allocations
            .load(std::sync::atomic::Ordering::Relaxed),
        1
    );
    Ok(())
}

#[test]
fn large_transfers_arrive_whole() -> Result<()> {
    let (device, data) = (device(), ramp(9_000_001));
    let mut buffer = device.zeros::<i32>(data.len() + 3)?;
    buffer.slice_mut(3..).write(&data)?;
    assert!(buffer.slice(3..).to_vec()? == data);
    assert_eq!(buffer.slice(..5).to_vec()?, [0, 0, 0, 0, 1]);
    Ok(())
}

#[test]
fn pinned_and_mapped_memory_hold_the_elements() -> Result<()> {
    let device = device();
    let (mut pinned, mut x, mut y) = (device.pinned::<i32>(4)?, device.zeros(4)?, device.zeros(4)?);
    pinned[1..].copy_from_slice(&[1, 2, 3]);
    x.write(&pinned)?;
    x.slice_mut(3..).map()?[0] += 10;
    device.launch(4, scale(&x, &mut y))?;
    y.read(&mut pinned)?;
    assert_eq!(*pinned, [0, 2, 4, 26]);
    assert_eq!(*y.map()?, [0, 2, 4, 26]);
    Ok(())
}

#[test]
fn operations_on_a_buffer_keep_their_order_across_queues() -> Result<()> {
    let queues = [device(), device(), device()];
    let (mut a, mut b) = (queues[0].upload(&[1; 4096])?, queues[1].zeros::<i32>(4096)?);
    for queue in queues.iter().cycle().take(20) {
        queue.launch(4096, scale(&a, &mut b))?;
        std::mem::swap(&mut a, &mut b);
    }
    assert_eq!(a.to_vec()?, [1 << 20; 4096]);
    Ok(())
}

#[test]
fn events_can_be_timed_and_awaited() -> Result<()> {
    struct Unpark(std::thread::Thread);
    impl std::task::Wake for Unpark {
        fn wake(self: std::sync::Arc<Self>) {
            self.0.unpark();
        }
    }
    let device = device();
    let (x, mut y) = (device.upload(&ramp(4096))?, device.zeros(4096)?);
    assert!(
        device
            .launch_with_event(4096, scale(&x, &mut y))?
            .elapsed()?
            > std::time::Duration::ZERO
    );
    let (mut event, waker) = (
        device.launch_with_event(4096, scale(&x, &mut y))?,
        std::sync::Arc::new(Unpark(std::thread::current())).into(),
    );
    while std::pin::Pin::new(&mut event)
        .poll(&mut std::task::Context::from_waker(&waker))?
        .is_pending()
    {
        std::thread::park();
    }
    assert!(event.is_done());
    device.event()?.wait()?;
    assert_eq!(y.slice(4095..).to_vec()?, [8190]);
    Ok(())
}

#[test]
fn each_specialisation_is_built_once() -> Result<()> {
    let device = fresh_device();
    let (x, mut y) = (device.upload(&[1, 2])?, device.zeros(2)?);
    for factor in [5, 7, 5, 7] {
        device.launch(2, scale(&x, &mut y).define("SCALE", factor))?;
        assert_eq!(y.to_vec()?, [factor, 2 * factor]);
    }
    assert_eq!(builds(&device).0 + builds(&device).1, 2);
    assert_fails(
        device.launch(2, scale(&x, &mut y).define("SCAEL", 3)),
        &["SCAEL", "never mentions"],
    );
    assert_fails(
        device.launch(2, scale(&x, &mut y).define("SCALE", "oops")),
        &["oops", "runtime.rs"],
    );
    assert_fails(
        device.launch(2, scale(&x, &mut y).define("int", "float")),
        &["int = float"],
    );
    Ok(())
}

#[test]
fn the_device_answers_conditionals() -> Result<()> {
    let (device, mut out) = (device(), device().zeros::<i32>(2)?);
    device.launch(1, has_fp64(&mut out))?;
    assert_eq!(
        out.to_vec()?,
        ["cl_khr_fp64", "cl_khr_fp16"].map(|name| i32::from(device.supports(name)))
    );
    Ok(())
}

#[test]
fn opencl3_runs_our_text_on_our_buffers() -> Result<()> {
    use opencl3::{kernel, program};
    let first = fresh_device();
    let (context, queue) = (first.opencl3_context()?, first.opencl3_queue()?);
    let device = Device::from_opencl3(&queue)?;
    let (x, y) = (
        device.upload(&[1, 2, 3])?.to_opencl3()?,
        device.zeros::<i32>(3)?.to_opencl3()?,
    );
    let program = program::Program::create_and_build_from_source(
        &context,
        PROGRAM.source(),
        &PROGRAM.options(),
    )
    .unwrap();
    let theirs = kernel::Kernel::create(&program, "scale").unwrap();
    // SAFETY: the arguments are two buffers of three ints, for three work-items.
    unsafe {
        kernel::ExecuteKernel::new(&theirs)
            .set_arg(&x)
            .set_arg(&y)
            .set_global_work_size(3)
            .enqueue_nd_range(&queue)
            .unwrap()
    };
    let mut adopted = Buffer::from_opencl3(&device, &x)?;
    device.launch(3, scale(&Buffer::from_opencl3(&device, &y)?, &mut adopted))?;
    assert_eq!(adopted.to_vec()?, [4, 8, 12]);
    assert_fails(Buffer::from_opencl3(&fresh_device(), &x), &["context"]);
    Ok(())
}

#[test]
fn the_doctor_runs_a_kernel() {
    let report = doctor();
    assert!(
        report.is_healthy() && report.to_string().contains(device().name()),
        "{report}"
    );
}

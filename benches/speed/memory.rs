//! Heap allocations in a launch, and the process's size after many launches and many devices.

use crate::Outcome;
use crate::kernels::gather;
use crate::launch::add_one;
use cl_kernel::Device;
use cl_kernel::opencl3::context::Context;
use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

struct Counting;

static ALLOCATIONS: AtomicUsize = AtomicUsize::new(0);
#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: every call goes to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.fetch_add(1, Relaxed);
        // SAFETY: as above.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { System.dealloc(pointer, layout) }
    }
}

fn resident_mib() -> Option<f64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    Some(
        status
            .split("VmRSS:")
            .nth(1)?
            .split_whitespace()
            .next()?
            .parse::<f64>()
            .ok()?
            / 1024.0,
    )
}

/// Prints the resident size after `count` steps, against that after the first tenth of them.
fn growth(work: &str, count: usize, mut step: impl FnMut(usize) -> Outcome) -> Outcome {
    (0..count / 10).try_for_each(&mut step)?;
    let early = resident_mib();
    (count / 10..count).try_for_each(&mut step)?;
    if let Some((late, early)) = resident_mib().zip(early) {
        println!(
            "| size after {work}, against after a tenth | {late:.1} MiB | {early:.1} MiB | {:.3} |",
            late / early
        );
    }
    Ok(())
}

/// The host enqueues these far faster than a CPU device runs them.
fn temporaries(device: &Device) -> Outcome {
    const MIB: usize = 1 << 18;
    let Some(before) = resident_mib() else {
        return Ok(());
    };
    let mut peak = before;
    for round in 0..1000 {
        // Of different sizes, so that the pool does not serve them.
        device.launch(MIB, add_one(&mut device.zeros(MIB + round)?))?;
        peak = peak.max(resident_mib().unwrap_or(0.0));
    }
    let growth = peak - before;
    println!(
        "| growth during 1,000 launches on temporary 1 MiB buffers, against their sum \
         | {growth:.1} MiB | 1000 MiB | {:.3} |",
        growth / 1000.0
    );
    Ok(device.finish()?)
}

pub fn run(device: &Device) -> Outcome {
    let (at, x, mut y) = (device.zeros(1)?, device.zeros(1)?, device.zeros(1)?);
    device.launch(1, add_one(&mut y))?;
    let before = ALLOCATIONS.load(Relaxed);
    (0..1000).try_for_each(|_| device.launch(1, add_one(&mut y)))?;
    println!(
        "| heap allocations in 1,000 launches | {} | | |",
        ALLOCATIONS.load(Relaxed) - before
    );

    let queue = device.opencl3_queue()?;
    growth(
        "a million launches, half of them guarded",
        1_000_000,
        |step| {
            if step % 2 == 0 {
                device.launch(1, add_one(&mut y))
            } else {
                device.launch(1, gather(&at, &x, &mut y))
            }?;
            // This bounds the driver's backlog, and tells cl-kernel nothing.
            Ok(if step % 1000 == 0 {
                queue.finish()
            } else {
                Ok(())
            }?)
        },
    )?;
    let profiler = device.profile()?;
    growth("two million launches under a profile", 2_000_000, |step| {
        if step % 1000 == 0 {
            device.finish()?;
        }
        Ok(device.launch(1, add_one(&mut y))?)
    })?;
    drop(profiler);
    temporaries(device)?;
    let id = device.opencl3_context()?.default_device().into();
    // A GPU driver takes a tenth of a second or more for each context.
    let count = if device.kind() == cl_kernel::DeviceKind::Gpu {
        100
    } else {
        1000
    };
    growth(
        &format!("{count} devices opened, used and dropped"),
        count,
        |_| {
            let device = Device::from_opencl3_context(&Context::from_device(&id)?)?.remove(0);
            Ok(device.launch(1, add_one(&mut device.zeros(1 << 16)?))?)
        },
    )
}

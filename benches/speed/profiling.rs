//! What a profile adds to a tiny launch.

use crate::Outcome;
use crate::measure::{compare, medians, print};
use cl_kernel::{Device, Result, cl_kernel};

/// Starting and finishing the profile count too.
const LAUNCHES: usize = 2000;

cl_kernel! {
    kernel void increment(global int* x) { x[get_global_id(0)] += 1; }

    /// A profile times each of its launches, since any could be slow.
    kernel void count_down(global int* x) {
        for (int value = x[get_global_id(0)]; value < 0; value /= 2) x[get_global_id(0)] += 1;
    }
}

pub fn run(device: &Device) -> Outcome {
    let mut x = device.zeros::<i32>(64)?;
    measure(device, "a tiny launch", || {
        device.launch(64, increment(&mut x))
    })?;
    measure(device, "one with a loop on data", || {
        device.launch(64, count_down(&mut x))
    })?;

    // What the driver's timed event costs by itself.
    compare(
        device,
        "a tiny launch, with an event against without",
        |has_event| {
            match has_event {
                true => drop(device.launch_with_event(64, increment(&mut x))?),
                false => device.launch(64, increment(&mut x))?,
            }
            Ok(())
        },
    )
}

fn measure(device: &Device, work: &str, mut launch: impl FnMut() -> Result<()>) -> Outcome {
    let seconds = medians(device, |is_profiled| {
        let profiler = is_profiled.then(|| device.profile()).transpose()?;
        for _ in 0..LAUNCHES {
            launch()?;
        }
        device.finish()?;
        profiler.map(|profiler| profiler.finish()).transpose()?;
        Ok(())
    })?;
    let [on, off] = seconds.map(|seconds| seconds / LAUNCHES as f64);
    print(&format!("{work}, profiled against not"), on, off);
    Ok(())
}

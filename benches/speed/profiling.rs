//! What a profile adds to a tiny launch.

use crate::Outcome;
use crate::measure::{medians, print};
use cl_kernel::{Device, cl_kernel};

/// Starting and finishing the profile count too.
const LAUNCHES: usize = 2000;

cl_kernel! {
    kernel void increment(global int* x) { x[get_global_id(0)] += 1; }
}

pub fn run(device: &Device) -> Outcome {
    let mut x = device.zeros::<i32>(64)?;
    let seconds = medians(device, |is_profiled| {
        let profiler = is_profiled.then(|| device.profile()).transpose()?;
        for _ in 0..LAUNCHES {
            device.launch(64, increment(&mut x))?;
        }
        device.finish()?;
        profiler.map(|profiler| profiler.finish()).transpose()?;
        Ok(())
    })?;
    let [on, off] = seconds.map(|seconds| seconds / LAUNCHES as f64);
    print("a tiny launch, profiled against not", on, off);
    Ok(())
}

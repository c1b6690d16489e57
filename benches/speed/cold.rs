//! The first result of a kernel with many guards, in a process that has no cache to draw on.

use crate::Outcome;
use crate::measure::{child_process, median, print};
use cl_kernel::{Device, cl_kernel};
use std::process::Stdio;
use std::time::Instant;

pub const SAFE_CHILD: &str = "cold-safe-child";
pub const UNCHECKED_CHILD: &str = "cold-unchecked-child";
const READS: usize = 256;
const ITEMS: usize = 1024;
const ROUNDS: usize = 3;

cl_kernel! {
    #define READ(k) sum += x[at[i + k]];
    #define READ4(k) READ(k) READ(k + 1) READ(k + 2) READ(k + 3)
    #define READ16(k) READ4(k) READ4(k + 4) READ4(k + 8) READ4(k + 12)
    #define READ64(k) READ16(k) READ16(k + 16) READ16(k + 32) READ16(k + 48)

    kernel void window_sum(global const int* at, global const float* x, global float* out) {
        int i = get_global_id(0);
        float sum = 0;
        READ64(0) READ64(64) READ64(128) READ64(192)
        out[i] = sum;
    }
}

/// Prints the seconds from the launch to its result.
pub fn child(device: &Device, is_safe: bool) -> Outcome {
    let indices: Vec<i32> = (0..(ITEMS + READS) as i32).rev().collect();
    let at = device.upload(&indices)?;
    let x = device.upload(&vec![1.0; indices.len()])?;
    let mut out = device.zeros(ITEMS)?;
    device.finish()?;

    let start = Instant::now();
    let launch = window_sum(&at, &x, &mut out);
    if is_safe {
        device.launch(ITEMS, launch)?;
    } else {
        // SAFETY: `at` holds the last work-item's reads, and each of its values is an index of `x`.
        unsafe { device.launch_unchecked(ITEMS, launch)? };
    }
    let sums = out.to_vec()?;
    println!("{}", start.elapsed().as_secs_f64());

    assert_eq!(sums, [READS as f32; ITEMS]);
    Ok(())
}

pub fn run(device: &Device) -> Outcome {
    let mut safe = Vec::new();
    let mut unchecked = Vec::new();
    for _ in 0..ROUNDS {
        safe.push(time(device, SAFE_CHILD)?);
        unchecked.push(time(device, UNCHECKED_CHILD)?);
    }
    let work = format!("first result of {READS} indirect reads, cold: safe, against unchecked");
    print(&work, median(safe), median(unchecked));
    Ok(())
}

fn time(device: &Device, child: &str) -> Outcome<f64> {
    let output = child_process(device, child)?
        .env("CL_KERNEL_CACHE", "off")
        .env("POCL_KERNEL_CACHE", "0")
        .env("CUDA_CACHE_DISABLE", "1")
        .stderr(Stdio::inherit())
        .output()?;
    if !output.status.success() {
        return Err(format!("{child} ended with {}", output.status).into());
    }
    Ok(String::from_utf8(output.stdout)?.trim().parse()?)
}

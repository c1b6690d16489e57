//! Sanitized launches against plain ones, and on a CPU against Oclgrind's race detector.

use crate::Outcome;
use crate::kernels::{self, Sizes};
use crate::measure::{medians, print};
use cl_kernel::{Device, DeviceKind, Grid, Launch, cl_kernel};
use std::process::Command;
use std::time::Instant;

pub const CHILD: &str = "sanitizer-child";

/// Oclgrind takes about a second for each.
const SIMULATED: Sizes = Sizes {
    side: 256,
    matrix: 64,
    bodies: 256,
    picture: 64,
};

// Kernels of which the sanitizer can skip next to nothing.
cl_kernel! {
    kernel void permute(global const int* x, global int* out) {
        uint id = get_global_id(0);
        out[id ^ 5] = x[id];
    }
    kernel void scan(global const int* x, global int* out) {
        local int sums[2][256];
        int id = get_local_id(0), now = 0;
        sums[0][id] = x[get_global_id(0)];
        for (int reach = 1; reach < 256; reach *= 2, now = 1 - now) {
            barrier(CLK_LOCAL_MEM_FENCE);
            sums[1 - now][id] = sums[now][id] + (id >= reach ? sums[now][id - reach] : 0);
        }
        out[get_global_id(0)] = sums[now][id];
    }
}

/// The seconds of a sanitized launch and of a plain one.
fn time(device: &Device, grid: Grid, launch: &Launch) -> Outcome<[f64; 2]> {
    let sanitized = device.sanitized()?;
    let seconds = medians(device, |is_sanitized| {
        let handle = if is_sanitized { &sanitized } else { device };
        Ok(handle.launch(grid, launch.reborrow())?)
    })?;
    sanitized.finish()?;
    Ok(seconds)
}

fn print_mean(work: &str, ratios: &[f64]) {
    let mean = ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64;
    println!("| {work}, geometric mean | | | {:.3} |", mean.exp());
}

pub fn run(device: &Device) -> Outcome {
    let against_plain = |name: &str, grid, launch: Launch| -> Outcome<f64> {
        let [sanitized, plain] = time(device, grid, &launch)?;
        print(
            &format!("{name}: sanitized, against plain"),
            sanitized,
            plain,
        );
        Ok(sanitized / plain)
    };
    let sizes = Sizes::for_device(device);
    let mut ratios = Vec::new();
    kernels::each(device, sizes, |name, grid, launch| {
        ratios.push(against_plain(name, grid, launch)?);
        Ok(())
    })?;
    print_mean("sanitized, against plain", &ratios);

    let len = sizes.side * sizes.side;
    let x = device.upload(&vec![1; len])?;
    let mut out = device.zeros(len)?;
    against_plain("permutation", len.into(), permute(&x, &mut out).erase())?;
    against_plain(
        "scan",
        Grid::new(len).local(256),
        scan(&x, &mut out).erase(),
    )?;

    if device.kind() == DeviceKind::Cpu {
        against_oclgrind(device)?;
    }
    Ok(())
}

fn against_oclgrind(device: &Device) -> Outcome {
    let mut command = Command::new("oclgrind");
    command
        .arg("--data-races")
        .arg(std::env::current_exe()?)
        .arg(CHILD)
        .env_remove("CL_KERNEL_DEVICE");
    let output = command
        .output()
        .map_err(|error| format!("cannot run `oclgrind`: {error}"))?;
    let printed = String::from_utf8(output.stdout)?;
    let mut simulated = printed.lines().map(str::parse::<f64>);

    let mut ratios = Vec::new();
    kernels::each(device, SIMULATED, |name, grid, launch| {
        let theirs = simulated
            .next()
            .ok_or("the run under Oclgrind ended early")??;
        let [ours, _] = time(device, grid, &launch)?;
        print(
            &format!("{name}: Oclgrind, against sanitized"),
            theirs,
            ours,
        );
        ratios.push(theirs / ours);
        Ok(())
    })?;
    print_mean("Oclgrind, against sanitized", &ratios);
    Ok(())
}

/// Prints the seconds of each kernel's second launch, which needs no build.
pub fn child(device: &Device) -> Outcome {
    kernels::each(device, SIMULATED, |_, grid, launch| {
        device.launch(grid, launch.reborrow())?;
        device.finish()?;
        let start = Instant::now();
        // SAFETY: the safe launch of the same arguments had no fault.
        unsafe { device.launch_unchecked(grid, launch) }?;
        device.finish()?;
        println!("{}", start.elapsed().as_secs_f64());
        Ok(())
    })
}

//! Times two ways of doing one job, in turns, so that both see the same machine.

use crate::Outcome;
use cl_kernel::Device;
use std::process::Command;
use std::time::Instant;

const ROUNDS: usize = 15;

pub fn median(mut seconds: Vec<f64>) -> f64 {
    seconds.sort_by(f64::total_cmp);
    seconds[seconds.len() / 2]
}

/// This program again, on the same device or not at all: some loaders hide drivers from a child.
pub fn child_process(device: &Device, role: &str) -> Outcome<Command> {
    let mut command = Command::new(std::env::current_exe()?);
    command.arg(role).env("CL_KERNEL_DEVICE", device.name());
    Ok(command)
}

pub fn print(work: &str, measured: f64, baseline: f64) {
    println!(
        "| {work} | {:.2} us | {:.2} us | {:.3} |",
        measured * 1e6,
        baseline * 1e6,
        measured / baseline
    );
}

/// Prints the median time of one call of `job(true)` against one of `job(false)`.
pub fn compare(device: &Device, work: &str, job: impl FnMut(bool) -> Outcome) -> Outcome {
    let [measured, baseline] = medians(device, job)?;
    print(work, measured, baseline);
    Ok(())
}

/// The seconds of `job(true)` and of `job(false)`. Each round makes as many calls as fill about
/// 20 ms, then waits for the device.
pub fn medians(device: &Device, mut job: impl FnMut(bool) -> Outcome) -> Outcome<[f64; 2]> {
    let mut round = |is_measured: bool, calls: usize| -> Outcome<f64> {
        let start = Instant::now();
        (0..calls).try_for_each(|_| job(is_measured))?;
        device.finish()?;
        Ok(start.elapsed().as_secs_f64() / calls as f64)
    };
    round(true, 2)?;
    round(false, 2)?;
    let calls = (0.02 / round(true, 3)?.max(round(false, 3)?)).clamp(1.0, 4000.0) as usize;
    let (mut measured, mut baseline) = (Vec::new(), Vec::new());
    for _ in 0..ROUNDS {
        measured.push(round(true, calls)?);
        baseline.push(round(false, calls)?);
    }
    Ok([median(measured), median(baseline)])
}

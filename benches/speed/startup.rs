//! A program made ready in a second process: from our cache, against from source with the driver's cache warm.

use crate::Outcome;
use crate::launch::PROGRAM;
use crate::measure::{child_process, median, print};
use cl_kernel::Device;
use cl_kernel::opencl3::program::Program;
use std::time::Instant;

pub const CHILD: &str = "startup-child";
const SOURCE: &str = "STARTUP_SOURCE";

/// Prints the seconds that one way takes, in a process that has built nothing yet.
pub fn child(device: &Device) -> Outcome {
    let (context, source, start) = (
        device.opencl3_context()?,
        std::env::var(SOURCE),
        Instant::now(),
    );
    let _program = match source {
        Ok(source) => Some(Program::create_and_build_from_source(
            &context,
            &source,
            &PROGRAM.options(),
        )?),
        Err(_) => PROGRAM.build(device).map(|()| None)?,
    };
    println!("{}", start.elapsed().as_secs_f64());
    Ok(())
}

pub fn run(device: &Device) -> Outcome {
    let cache = tempfile::tempdir()?;
    let time = |source: Option<&str>| -> Outcome<f64> {
        let mut command = child_process(device, CHILD)?;
        let output = command
            .env("CL_KERNEL_CACHE", cache.path())
            .envs(source.map(|source| (SOURCE, source)))
            .output()?;
        Ok(String::from_utf8(output.stdout)?.trim().parse()?)
    };
    let rounds = (0..8)
        .map(|_| Ok((time(None)?, time(Some(PROGRAM.source()))?)))
        .collect::<Outcome<Vec<_>>>()?;
    let (ours, theirs) = rounds[1..].iter().copied().unzip();
    print(
        "program ready in a second process, against opencl3",
        median(ours),
        median(theirs),
    );
    Ok(())
}

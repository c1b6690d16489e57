//! The end of a process that has launched one kernel of a hundred, with no cache to draw on.

use crate::Outcome;
use crate::measure::{child_process, median, print};
use cl_kernel::{Device, cl_kernel};
use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::time::Instant;

pub const CHILD: &str = "ending-child";
const WAY: &str = "ENDING_WAY";
const ROUNDS: usize = 3;

cl_kernel! {
    #![cl(source = "
        #define ONE(n) kernel void k##n(global int* x) { x[get_global_id(0)] += 1##n; }
        #define TEN(n) ONE(n##0) ONE(n##1) ONE(n##2) ONE(n##3) ONE(n##4) \\
                       ONE(n##5) ONE(n##6) ONE(n##7) ONE(n##8) ONE(n##9)
        TEN(0) TEN(1) TEN(2) TEN(3) TEN(4) TEN(5) TEN(6) TEN(7) TEN(8) TEN(9)
    ")]
}

/// Prints a line once its work has ended. Then it returns, which drops the device, or exits.
pub fn child(device: &Device) -> Outcome {
    let mut x = device.zeros(64)?;
    device.launch(64, k00(&mut x))?;
    assert_eq!(x.to_vec()?, [100; 64]);
    println!();
    if std::env::var(WAY)? == "exit" {
        std::process::exit(0);
    }
    Ok(())
}

pub fn run(device: &Device) -> Outcome {
    for way in ["drop", "exit"] {
        let mut ends = Vec::new();
        let mut starts = Vec::new();
        for _ in 0..ROUNDS {
            let caches = tempfile::tempdir()?;
            let mut command = child_process(device, CHILD)?;
            for variable in ["CL_KERNEL_CACHE", "POCL_CACHE_DIR", "CUDA_CACHE_PATH"] {
                command.env(variable, caches.path().join(variable));
            }
            let started = Instant::now();
            let mut child = command.env(WAY, way).stdout(Stdio::piped()).spawn()?;
            let output = child.stdout.take().ok_or("it has no output")?;
            BufReader::new(output).read_line(&mut String::new())?;
            starts.push(started.elapsed().as_secs_f64());

            let worked = Instant::now();
            let status = child.wait()?;
            ends.push(worked.elapsed().as_secs_f64());
            if !status.success() {
                return Err(format!("the child ended with {status}").into());
            }
        }
        let work = format!("from the result to the end by {way}, against the time before it");
        print(&work, median(ends), median(starts));
    }
    Ok(())
}

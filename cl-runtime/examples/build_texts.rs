//! Builds files of OpenCL C on the best device, and prints each one that its driver refuses.
//!
//! It judges the texts that `scripts/corpus/texts.py` writes.

use cl_runtime::Device;
use cl_runtime::opencl3::program::Program;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let context = Device::best()?.opencl3_context()?;
    let mut refused = 0;
    for path in std::env::args().skip(1) {
        if let Err(log) =
            Program::create_and_build_from_source(&context, &std::fs::read_to_string(&path)?, "-w")
        {
            println!(
                "{path}: {}",
                log.lines()
                    .find(|line| line.contains("error"))
                    .unwrap_or(&log)
            );
            refused += 1;
        }
    }
    if refused == 0 {
        Ok(())
    } else {
        Err(format!("{refused} refused").into())
    }
}

//! Safe launches against unchecked ones.

use crate::Outcome;
use crate::both::both;
use crate::kernels::{self, KERNELS, Sizes};
use cl_check::{Disk, GuardLevel, Input, Options, Source, check};
use cl_kernel::Device;
use std::hint::black_box;
use std::time::Instant;

pub fn run(device: &Device) -> Outcome {
    kernels::each(device, Sizes::for_device(device), |name, grid, launch| {
        both!(device, name, grid, launch.reborrow())
    })?;
    host_test()
}

/// Times the stencil's host test alone. A launch is too noisy to show it.
fn host_test() -> Outcome {
    let (sources, options) = (
        vec![Source::new("kernels.cl", KERNELS.source())],
        Options::default(),
    );
    let checked = check(sources, &options, &Disk::default(), |program| {
        Some(program.kernels().next()?.bounds().ok()?.host_test())
    });
    let mut test = checked
        .output
        .flatten()
        .ok_or("the stencil has no host test")?;
    for (work, widths) in [
        ("with the last launch's numbers", 1),
        ("with new numbers", 64),
    ] {
        let (start, runs) = (Instant::now(), 1_000_000);
        let passed = (0..runs).filter(|run| {
            GuardLevel::Untested
                == test.level(|input| match black_box(input) {
                    Input::Bytes(_) => 1 << 30,
                    Input::GlobalOffset(_) => 0,
                    _ => 64 + run % widths,
                })
        });
        assert_eq!(passed.count() as i128, runs);
        println!(
            "| the stencil's host test, {work} | {:.3} us | | |",
            start.elapsed().as_secs_f64() * 1e6 / runs as f64
        );
    }
    Ok(())
}

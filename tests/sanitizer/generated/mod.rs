//! The sanitizer on generated kernels, against a model and against Oclgrind.
//!
//! `SANITIZER_KERNELS` says how many to try, and `SANITIZER_SEED` with which to start.

mod kernel;
mod model;

use crate::common::{device, is_child, passes, rerun};
use crate::support::{lines_in, sanitized};
use cl_kernel::{Device, Error, Grid, Program, Result};
use kernel::{BYTES, GROUP, GROUPS, Kernel};
use model::{Deed, Flaws, Race, Verdict, generate};
use std::collections::BTreeMap;
use std::ops::Range;

fn seeds() -> Range<u64> {
    let setting = |name, default| std::env::var(name).map_or(default, |text| text.parse().unwrap());
    let first = setting("SANITIZER_SEED", 0);
    first..first + setting("SANITIZER_KERNELS", 20)
}

fn run(device: &Device, kernel: &Kernel, is_safe: bool) -> Result<()> {
    let program = Program::from_source(kernel.text())?.kernel("k")?;
    let mut data = device.upload(&[0; BYTES / 4])?;
    // No step writes any of these bytes' values.
    let input = device.upload(&[0x7f7f_7f7f; BYTES / 4])?;
    let mut out = device.upload(&[0; GROUPS * GROUP])?;
    let grid = Grid::new(GROUPS * GROUP).local(GROUP);
    let launch = program.call((&mut data, &input, &mut out));
    if is_safe {
        device.launch(grid, launch)?;
    } else {
        // SAFETY: every index is in bounds whatever is loaded, and only the simulator runs it.
        unsafe { device.launch_unchecked(grid, launch) }?;
    }
    device.finish()
}

/// The sanitizer's verdict, once it is seen to be the model's, with true lines.
fn sanitize(device: &Device, seed: u64, kernel: &Kernel, flaws: &Flaws) -> Verdict {
    let (verdict, message) = match run(device, kernel, true) {
        Ok(()) => (Verdict::Correct, String::new()),
        Err(Error::Fault(message)) if message.contains("data race") => (Verdict::Race, message),
        Err(Error::Fault(message)) if message.contains("uninitialized") => {
            (Verdict::Unset, message)
        }
        Err(error) => panic!("seed {seed}: {error}\n{}", kernel.text()),
    };
    let is_right = match verdict {
        Verdict::Correct => flaws.verdict() == verdict,
        _ => flaws.verdict() == verdict && flaws.is_at(&lines_in(&message)),
    };
    assert!(
        is_right,
        "seed {seed}: {:?}, but: {message}\n{}",
        flaws.verdict(),
        kernel.text()
    );
    verdict
}

#[test]
fn the_sanitizer_agrees_with_the_model() {
    let device = sanitized();
    let mut counts = BTreeMap::new();
    for seed in seeds() {
        let kernel = generate(seed);
        *counts
            .entry(sanitize(&device, seed, &kernel, &Flaws::of(&kernel)))
            .or_insert(0) += 1;
    }
    println!("{counts:?}");
}

/// How Oclgrind's verdict relates to the sanitizer's, unless they differ for no known reason.
fn explanation(flaws: &Flaws, ours: Verdict, theirs: Verdict) -> Option<&'static str> {
    let spans_a_wait = |race: &Race| {
        race.earlier.waits != race.later.waits && race.earlier.id / GROUP == race.later.id / GROUP
    };
    let is_overwritten = |race: &Race| {
        race.has_second_write && race.earlier.deed != Deed::Read && race.later.deed != Deed::Read
    };
    let races = || flaws.races.iter();
    match (ours, theirs) {
        _ if ours == theirs => Some("they agree"),
        (Verdict::Race, _) if races().all(spans_a_wait) => {
            Some("Oclgrind takes `wait_group_events` for a barrier")
        }
        (Verdict::Race, _) if races().all(|race| spans_a_wait(race) || is_overwritten(race)) => {
            Some("Oclgrind compares only the first values written to a byte")
        }
        _ => None,
    }
}

#[test]
fn the_sanitizer_agrees_with_oclgrind() {
    if is_child() {
        let device = device();
        for seed in seeds() {
            eprintln!("@kernel");
            run(&device, &generate(seed), false).unwrap();
        }
        return;
    }
    let transcript = passes(
        rerun(Some("oclgrind"))
            .env("OCLGRIND_DATA_RACES", "1")
            .env("OCLGRIND_UNINITIALIZED", "1")
            .env("OCLGRIND_MAX_ERRORS", "100000000")
            .env("CL_KERNEL_SANITIZE", "0")
            .env("CL_KERNEL_CACHE", "off")
            .env_remove("CL_KERNEL_DEVICE"),
    );
    let reports: Vec<&str> = transcript.split("@kernel").skip(1).collect();
    assert_eq!(reports.len(), seeds().count());

    let device = sanitized();
    let mut counts = BTreeMap::new();
    for (seed, report) in seeds().zip(reports) {
        let theirs = match report {
            _ if report.contains("data race") => Verdict::Race,
            _ if report.contains("ninitialized") => Verdict::Unset,
            _ => Verdict::Correct,
        };
        let kernel = generate(seed);
        let flaws = Flaws::of(&kernel);
        let ours = sanitize(&device, seed, &kernel, &flaws);
        let Some(outcome) = explanation(&flaws, ours, theirs) else {
            panic!(
                "seed {seed}: {ours:?}, but Oclgrind: {theirs:?}\n{}{report}",
                kernel.text()
            );
        };
        *counts.entry((outcome, ours)).or_insert(0) += 1;
    }
    for ((outcome, ours), count) in counts {
        println!("{count} {ours:?}: {outcome}");
    }
}

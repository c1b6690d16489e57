//! Safe launches against unchecked ones, on random kernels, with Oclgrind as the oracle.
//!
//! `SOUNDNESS_KERNELS` and `SOUNDNESS_SEED` set the size and the start of the run.

#[path = "../common/mod.rs"]
mod common;
mod generator;

use cl_kernel::__private::{Argument, Bytes, Embedded, KernelSignature};
use cl_kernel::{Device, DeviceType, Error, Grid, Kernel, Launch, Program, Result, SafeKernel};
use generator::Random;
use std::cell::Cell;
use std::sync::atomic::Ordering::Relaxed;

const LAUNCHES_PER_KERNEL: usize = 25;

thread_local!(static CURRENT: Cell<Option<&'static Program>> = const { Cell::new(None) });

/// What the macro would generate, for whichever program is current.
enum Generated {}

impl Kernel for Generated {
    type Arguments<'a> = [Argument<'a>; 4];
    type Values = Bytes<8>;
    const SIGNATURE: &'static KernelSignature = {
        let (buffer, value) = (
            cl_check::layout::buffer(i32::LAYOUT),
            cl_check::layout::value(i32::LAYOUT),
        );
        &KernelSignature {
            name: "generated",
            index: 0,
            parameters: &[
                (buffer, false),
                (buffer, true),
                (value, false),
                (value, false),
            ],
        }
    };

    fn program() -> &'static Program {
        CURRENT.get().unwrap()
    }
}

impl SafeKernel for Generated {}

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |value| value.parse().unwrap())
}

/// Launches one kernel many ways, with markers between which Oclgrind's reports fall.
fn exercise(device: &Device, seed: u64) -> Result<()> {
    let mut random = Random(seed);
    let sources = Box::leak(Box::new([(
        "generated.cl",
        &*random.kernel().leak(),
        &[][..],
    )]));
    let embedded = Embedded {
        sources,
        included: &[],
        standard: "CL1.2",
        defines: &[],
        include_dirs: &[],
        driver_options: &["-cl-opt-disable"],
    };
    CURRENT.set(Some(Box::leak(Box::new(Program::__new(embedded)))));
    for _ in 0..LAUNCHES_PER_KERNEL {
        let group = random.pick(&[1, 2, 4]);
        let grid = Grid::new(group * random.pick(&[0, 1, 1, 1, 2, 2, 3]))
            .local(group)
            .offset(random.pick(&[0, 0, 0, 1]));
        let [x_len, out_len] =
            [(); 2].map(|()| random.pick(&[0, 1, 3, 4, 5, 6, 7, 8, 9, 12, 40, 40, 300, 300]));
        let (x, n, m) = (
            (0..x_len).map(|_| random.number()).collect::<Vec<_>>(),
            random.number(),
            random.number(),
        );
        let x = device.upload(&x)?;
        let run = |is_safe: bool| {
            let (mut out, mut values) = (device.zeros::<i32>(out_len)?, Bytes::new());
            let arguments = [
                Argument::buffer(&x),
                Argument::buffer_mut(&mut out),
                values.push(n),
                values.push(m),
            ];
            let launch = Launch::<Generated>::__new(arguments, values);
            // SAFETY: Oclgrind simulates the device, and reports an invalid access instead of making it.
            if is_safe {
                device.launch(grid, launch)
            } else {
                unsafe { device.launch_unchecked(grid, launch) }
            }?;
            device.finish().and_then(|()| out.to_vec())
        };
        eprintln!("@case seed {seed}: {grid:?}, n {n}, m {m}, x {x_len}, out {out_len}");
        let unchecked = run(false)?;
        eprintln!("@safe");
        let guarded = device.__statistics().guarded_launches.load(Relaxed);
        match run(true) {
            Err(Error::Fault(message)) => eprintln!("@fault {message}"),
            safe if safe != Ok(unchecked) => eprintln!("@differs {safe:?}"),
            _ => eprintln!(
                "@same{}",
                if device.__statistics().guarded_launches.load(Relaxed) == guarded {
                    " unguarded"
                } else {
                    ""
                }
            ),
        }
    }
    Ok(())
}

#[test]
fn safe_launches_fail_exactly_when_unchecked_ones_go_out_of_bounds() {
    let (first, count) = (
        setting("SOUNDNESS_SEED", 0),
        setting("SOUNDNESS_KERNELS", 24),
    );
    if common::is_child() {
        let device = Device::best().unwrap();
        return (first..first + count).for_each(|seed| exercise(&device, seed).unwrap());
    }
    let variables = [
        ("OPENCL_DYLIB_PATH", "/usr/lib/oclgrind/liboclgrind-rt.so"),
        ("OCLGRIND_MAX_ERRORS", "2000000000"),
        ("OCLGRIND_NUM_THREADS", "1"),
        ("CL_KERNEL_CACHE", "off"),
        ("CL_KERNEL_DEVICE", ""),
    ];
    let log = common::passes(common::rerun(Some("oclgrind")).envs(variables));
    let is_invalid = |part: &str| {
        [
            "Invalid read",
            "Invalid write",
            "Invalid memory",
            "exceeds static array",
            "Unaligned",
        ]
        .iter()
        .any(|report| part.contains(report))
    };
    let (mut faults, mut unguarded, mut cases) = (0, 0, 0);
    for case in log.split("@case ").skip(1) {
        let (unchecked, safe) = case.split_once("@safe").unwrap();
        let seed = case["seed ".len()..case.find(':').unwrap()]
            .parse()
            .unwrap();
        let verdict = if is_invalid(unchecked) {
            "@fault"
        } else {
            "@same"
        };
        assert!(
            safe.contains(verdict) && !is_invalid(safe),
            "expected {verdict}:\n{case:.3000}\n{safe:.1000}\n{}",
            Random(seed).kernel()
        );
        (faults, unguarded, cases) = (
            faults + usize::from(verdict == "@fault"),
            unguarded + usize::from(safe.contains("@same unguarded")),
            cases + 1,
        );
    }
    println!("{cases} launches: {faults} faults, {unguarded} correct without a guard");
    assert_eq!(cases, count as usize * LAUNCHES_PER_KERNEL);
    assert!(
        faults > cases / 10 && unguarded > cases / 10,
        "the generator no longer reaches both kinds"
    );
}

//! A process may end at any moment, even while the driver compiles for the first time.

use crate::common::{is_child, rerun};
use crate::{add, pick};
use cl_kernel::{Device, Grid};
use std::time::Duration;

const STATUS: i32 = 42;
const PAUSE: &str = "PAUSE_IN_MILLISECONDS";

/// Runs `work` in processes with cold caches, each of which exits after a pause of its own.
fn assert_exits(work: fn(&Device)) {
    if is_child() {
        let device = Device::best().unwrap();
        work(&device);
        let pause = std::env::var(PAUSE).unwrap().parse().unwrap();
        std::thread::sleep(Duration::from_millis(pause));
        std::process::exit(STATUS);
    }
    for pause in [0, 15, 60] {
        let caches = tempfile::tempdir().unwrap();
        let mut child = rerun(None);
        for variable in ["CL_KERNEL_CACHE", "POCL_CACHE_DIR", "CUDA_CACHE_PATH"] {
            child.env(variable, caches.path().join(variable));
        }
        let output = child.env(PAUSE, pause.to_string()).output().unwrap();
        assert_eq!(output.status.code(), Some(STATUS), "{output:?}");
    }
}

#[test]
fn with_its_first_launches_in_flight() {
    assert_exits(|device| {
        let mut x = device.zeros(1 << 20).unwrap();
        for _ in 0..20 {
            device.launch(x.len(), add(1, &mut x)).unwrap();
        }
        std::mem::forget(x);
    });
}

#[test]
fn after_one_result_with_other_kernels_in_flight() {
    assert_exits(|device| {
        let mut x = device.zeros(64).unwrap();
        pick(device, 1, &mut x).unwrap();
        assert_eq!(x.to_vec().unwrap(), [11; 64]);
        for group in [1, 2, 4] {
            let grid = Grid::new(64).local(group);
            device.launch(grid, add(1, &mut x)).unwrap();
        }
        std::mem::forget(x);
    });
}

#[test]
fn while_another_thread_builds_and_launches() {
    assert_exits(|device| {
        let mut x = device.zeros(64).unwrap();
        device.launch(64, add(1, &mut x)).unwrap();
        device.finish().unwrap();
        let device = device.clone();
        std::thread::spawn(move || {
            loop {
                pick(&device, 1, &mut x).unwrap();
            }
        });
    });
}

//! Several devices, threads and processes.

mod common;

use cl_kernel::*;
use common::{builds, fresh_device, is_child, passes, rerun, with_environment};
use std::path::Path;

cl_kernel! {
    kernel void add(int amount, global int* x) { x[get_global_id(0)] += amount; }
    kernel void gather(global const int* at, global const int* x, global int* out) {
        out[get_global_id(0)] = x[at[get_global_id(0)]];
    }
}

/// Two CPU devices, whose names differ between versions of PoCL.
const TWO_DEVICES: [(&str, &str); 2] = [
    ("POCL_DEVICES", "pthread basic"),
    ("CL_KERNEL_CACHE", "off"),
];

fn add_one(device: &Device) {
    let mut x = device.upload(&[1, 2]).unwrap();
    device.launch(2, add(1, &mut x)).unwrap();
    assert_eq!(x.to_vec().unwrap(), [2, 3]);
}

#[test]
fn each_device_builds_once_and_not_before_its_first_launch() {
    with_environment(&TWO_DEVICES, || {
        let devices = Device::all().unwrap();
        assert!(devices.len() >= 2, "{devices:?}");
        for (device, again) in devices.iter().zip(Device::all().unwrap()) {
            drop(add(1, &mut device.zeros(1).unwrap()));
            assert_eq!(builds(device), (0, 0));
            add_one(device);
            add_one(&again);
            assert_eq!(builds(device), (1, 0));
        }
    });
}

#[test]
fn eight_threads_share_kernels_on_two_devices() {
    with_environment(&TWO_DEVICES, || {
        let devices = Device::all().unwrap();
        std::thread::scope(|scope| {
            for (amount, device) in (1..=8).zip(devices.iter().cycle()) {
                scope.spawn(move || {
                    let (mut x, mut out) = (device.zeros(64).unwrap(), device.zeros(2).unwrap());
                    let at = device.upload(&[63, 0]).unwrap();
                    for _ in 0..200 {
                        device.launch(64, add(amount, &mut x)).unwrap();
                        device.launch(2, gather(&at, &x, &mut out)).unwrap();
                    }
                    assert_eq!(out.to_vec().unwrap(), [200 * amount; 2]);
                });
            }
        });
        // The program, and the guarded copy of `gather`.
        assert!(
            devices
                .iter()
                .take(8)
                .all(|device| builds(device) == (2, 0))
        );
    });
}

#[test]
fn a_device_in_a_static_is_drained_at_exit() {
    with_environment(&[], || {
        static DEVICE: std::sync::LazyLock<Device> =
            std::sync::LazyLock::new(|| Device::best().unwrap());
        let mut x = DEVICE.zeros(1 << 22).unwrap();
        (0..50).for_each(|_| DEVICE.launch(x.len(), add(1, &mut x)).unwrap());
    });
}

/// Runs a kernel in a new process with this cache, and says whether the program came from it.
fn loads_from(cache: &Path) -> bool {
    passes(rerun(None).env("CL_KERNEL_CACHE", cache)).contains("builds: (0, 1)")
}

#[test]
fn the_cache_serves_a_second_process_and_survives_damage() {
    if is_child() {
        let device = fresh_device();
        add_one(&device);
        return println!("builds: {:?}", builds(&device));
    }
    let directory = tempfile::tempdir().unwrap();
    let cache = directory.path().join("a new cache");
    assert!(!loads_from(&cache) && loads_from(&cache));

    let entry = std::fs::read_dir(&cache)
        .unwrap()
        .next()
        .unwrap()
        .unwrap()
        .path();
    let whole = std::fs::read(&entry).unwrap();
    let mut flipped = whole.clone();
    flipped[whole.len() - 40] ^= 4;
    for damaged in [&whole[..whole.len() - 40], &flipped, b""] {
        std::fs::write(&entry, damaged).unwrap();
        assert!(!loads_from(&cache));
    }
    assert!(loads_from(&cache));
    assert!(!loads_from(&entry.join("under a file")));

    let (large, other) = (cache.join("0.clbin"), cache.join("notes.txt"));
    std::fs::write(&other, "not the cache's").unwrap();
    std::fs::File::create(&large)
        .unwrap()
        .set_len(300 << 20)
        .unwrap();
    std::fs::remove_file(&entry).unwrap();
    assert!(!loads_from(&cache));
    assert!(!large.exists() && entry.exists() && other.exists());
}

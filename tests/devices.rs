//! Several devices and threads.

mod common;

use cl_kernel::*;
use common::{builds, with_environment};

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
                    let mut at = device.upload(&[63, 0]).unwrap();
                    for _ in 0..200 {
                        device.launch(64, add(amount, &mut x)).unwrap();
                        device.launch(2, gather(&at, &x, &mut out)).unwrap();
                        // Transfers are enqueued outside the lock that launches take.
                        let places = at.to_vec().unwrap();
                        at.write(&places).unwrap();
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

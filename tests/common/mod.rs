//! Helpers that the driver tests share.
#![allow(dead_code, reason = "each test program uses some of them")]

pub mod package;
pub mod philox;
pub mod random;

use cl_kernel::{Device, Result};
use std::process::{Command, Output};
use std::sync::atomic::Ordering::Relaxed;

/// The best device, through a queue of this test's own, so that `finish` reports only its faults.
pub fn device() -> Device {
    Device::best()
        .and_then(|device| device.new_queue())
        .expect("these tests need an OpenCL driver")
}

/// The best device in a new context, which shares no builds, pool or counts with other tests.
pub fn fresh_device() -> Device {
    let id = device().opencl3_context().unwrap().default_device();
    let context = cl_kernel::opencl3::context::Context::from_device(&id.into()).unwrap();
    Device::from_opencl3_context(&context).unwrap().remove(0)
}

/// The programs that the device has built from source, and those it has loaded from the cache.
pub fn builds(device: &Device) -> (usize, usize) {
    (
        device.__statistics().compiled.load(Relaxed),
        device.__statistics().loaded.load(Relaxed),
    )
}

#[track_caller]
pub fn assert_fails<T: std::fmt::Debug>(result: Result<T>, words: &[&str]) {
    let message = result.expect_err("it should fail").to_string();
    for word in words {
        assert!(
            message.contains(word),
            "`{word}` is missing from: {message}"
        );
    }
}

const CHILD: &str = "CL_KERNEL_TEST_CHILD";

pub fn is_child() -> bool {
    std::env::var_os(CHILD).is_some()
}

/// A command that runs the current test again in a process of its own, under `wrapper` if one is given.
pub fn rerun(wrapper: Option<&str>) -> Command {
    let program = std::env::current_exe().unwrap();
    let mut command = wrapper.map_or_else(|| Command::new(&program), Command::new);
    command
        .args(wrapper.map(|_| &program))
        .args([
            "--exact",
            std::thread::current().name().unwrap(),
            "--nocapture",
        ])
        .env(CHILD, "1");
    command
}

/// Runs a command from [`rerun`], and returns what it printed.
#[track_caller]
pub fn passes(command: &mut Command) -> String {
    let Output {
        status,
        stdout,
        stderr,
    } = command.output().expect("the test's process should start");
    let text = String::from_utf8_lossy(&[stdout, stderr].concat()).into_owned();
    assert!(
        status.success() && text.contains("1 passed"),
        "{status}\n{text}"
    );
    text
}

/// Runs `body` in a process of its own with these environment variables, which drivers read only once.
pub fn with_environment(variables: &[(&str, &str)], body: impl FnOnce()) {
    if is_child() {
        body()
    } else {
        drop(passes(rerun(None).envs(variables.iter().copied())))
    }
}

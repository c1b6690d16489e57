//! Fences around a launch's output, and a process for a test that may crash or hang.

use crate::common::{device, is_child, rerun};
use cl_kernel::{Device, DeviceType, Error, Grid, Result, SliceMut};
use std::fmt::Debug;
use std::io::Write;
use std::panic::Location;
use std::time::{Duration, Instant};

/// The elements on each side of a fenced slice.
const FENCE: usize = 512;
/// Enough for a few cold builds on a busy machine.
const PATIENCE: Duration = Duration::from_secs(120);

pub fn one_group(items: usize) -> Grid {
    Grid::new(items).local(items)
}

/// [`fenced_by`] for `len` zeros.
#[track_caller]
pub fn fenced(
    len: usize,
    launch: impl FnOnce(&Device, &mut SliceMut<'_, i32>) -> Result<()>,
) -> Result<Vec<i32>> {
    fenced_by(0x5a5a_5a5a, &vec![0; len], launch)
}

/// Launches on a slice that holds `initial`, in a buffer that otherwise holds `post`. Asserts that
/// the slice's neighbours are untouched, and reads it.
#[track_caller]
pub fn fenced_by<T: DeviceType + PartialEq + Debug>(
    post: T,
    initial: &[T],
    launch: impl FnOnce(&Device, &mut SliceMut<'_, T>) -> Result<()>,
) -> Result<Vec<T>> {
    let device = device();
    let fence = vec![post; FENCE];
    let inside = FENCE..FENCE + initial.len();
    let mut all = device.upload(&[&fence, initial, &fence].concat()).unwrap();

    let launched = launch(&device, &mut all.slice_mut(inside.clone()));
    let result = launched.and_then(|()| all.slice(inside.clone()).to_vec());

    let mut strays = Vec::new();
    for start in [0, inside.end] {
        let neighbours = all.slice(start..start + FENCE).to_vec().unwrap();
        for (index, neighbour) in neighbours.iter().enumerate() {
            if *neighbour != post {
                strays.push((start + index) as isize - FENCE as isize);
            }
        }
    }
    assert!(
        strays.is_empty(),
        "wrote {strays:?} of a slice of {}; the launch gave {result:?}",
        initial.len()
    );
    result
}

/// Asserts a fault, and no other error, whose message has these words.
#[track_caller]
pub fn assert_faults<T: Debug>(result: Result<T>, words: &[&str]) {
    let Err(Error::Fault(message)) = &result else {
        panic!("it should be a fault: {result:?}");
    };
    // The message names the test's file, whose name must not count.
    let rest = message.replace(Location::caller().file(), "");
    for word in words {
        assert!(rest.contains(word), "`{word}` is missing from: {message}");
    }
}

/// For a kernel that may run or fault, but must build: what it gave, if it ran.
#[track_caller]
pub fn unless_faulted<T>(result: Result<T>) -> Option<T> {
    match result {
        Ok(value) => Some(value),
        Err(Error::Fault(_)) => None,
        Err(error) => panic!("it should run or fault: {error}"),
    }
}

/// Runs a test that may crash or hang in a process of its own.
#[track_caller]
pub fn isolated(body: impl FnOnce()) {
    if is_child() {
        body();
    } else {
        output_of_child();
    }
}

/// Runs the current test in a process of its own, asserts that it passes in time, and returns what
/// it printed on its standard output.
#[track_caller]
pub fn output_of_child() -> String {
    // Unlike pipes, files cannot fill up while nobody reads them.
    let stdout = tempfile::NamedTempFile::new().unwrap();
    let stderr = tempfile::NamedTempFile::new().unwrap();
    let mut child = rerun(None)
        .stdout(stdout.as_file().try_clone().unwrap())
        .stderr(stderr.as_file().try_clone().unwrap())
        .spawn()
        .expect("the test's process should start");

    let deadline = Instant::now() + PATIENCE;
    while child.try_wait().unwrap().is_none() {
        if Instant::now() > deadline {
            child.kill().unwrap();
            child.wait().unwrap();
            panic!("still running after {PATIENCE:?}");
        }
        std::thread::sleep(Duration::from_millis(20));
    }

    let status = child.wait().unwrap();
    let output = std::fs::read_to_string(stdout.path()).unwrap();
    let errors = std::fs::read(stderr.path()).unwrap();
    assert!(
        status.success() && output.contains("1 passed"),
        "{status}\n{output}\n{}",
        String::from_utf8_lossy(&errors)
    );
    // Oclgrind reports only there. `eprint!` would be captured, and dropped when the test passes.
    std::io::stderr().write_all(&errors).unwrap();
    output
}

//! Each step from a text to a kernel is taken once, and only when it is needed.

use crate::common::{assert_fails, fresh_device};
use crate::mock::with_mock;
use crate::{add, pick};
use cl_kernel::{Device, Result, cl_kernel};
use std::sync::atomic::Ordering::Relaxed;

cl_kernel! {
    #define VERSION 0
    #define BODY out[0] = 7
    kernel void versioned(global int* out) { BODY; }
}

fn checks(device: &Device) -> usize {
    device.__statistics().checked.load(Relaxed)
}

#[test]
fn the_front_end_runs_once_and_analyses_only_what_is_launched() -> Result<()> {
    let device = fresh_device();
    let analyses = || device.__statistics().analysed.load(Relaxed);
    let mut out = device.zeros(2)?;
    // SAFETY: the buffer has an element for each work-item.
    unsafe { device.launch_unchecked(2, add(1, &mut out)) }?;
    assert_eq!(analyses(), 0);
    device.launch(2, add(1, &mut out))?;
    device.launch(1, add(1, &mut out.slice_mut(1..)))?;
    assert_eq!(analyses(), 1);
    pick(&device, 1, &mut out.slice_mut(..1))?;
    assert_eq!(analyses(), 2);
    assert_eq!(checks(&device), 1);
    assert_eq!(out.to_vec()?, [11, 3]);

    for _ in 0..2 {
        let launch = versioned(&mut out).define("BODY", "oops");
        assert_fails(device.launch(1, launch), &["oops"]);
    }
    assert_eq!(checks(&device), 2);
    Ok(())
}

#[test]
fn the_specialisations_that_were_used_longest_ago_go() -> Result<()> {
    let device = fresh_device();
    let mut out = device.zeros(1)?;
    // An empty grid is checked, but not built.
    let mut is_kept = |version: usize| {
        let before = checks(&device);
        let launch = versioned(&mut out).define("VERSION", version);
        device.launch(0, launch).unwrap();
        checks(&device) == before
    };
    assert!(!(0..256).any(&mut is_kept));
    assert!((0..256).rev().all(&mut is_kept));
    assert!(!is_kept(256));
    assert!((0..255).all(&mut is_kept));
    assert!(!is_kept(255));
    Ok(())
}

#[test]
fn an_evicted_specialisation_is_released_to_the_mock_after_it_has_run() {
    with_mock(|mock| {
        let device = Device::best().unwrap();
        let mut out = device.zeros(1).unwrap();
        let mut launch = |items, version| {
            let launch = versioned(&mut out).define("VERSION", version);
            device.launch(items, launch).unwrap();
        };
        launch(1, 0);
        let with_it = mock.live_objects.get();
        for version in 1..=256 {
            launch(0, version);
        }
        // Its program and its kernel, and perhaps an event.
        assert!(mock.live_objects.get() <= with_it - 2);
        assert_eq!(out.to_vec().unwrap(), [7]);
    });
}

//! A fault reaches its own launch's event, buffers and handle, and no other.

use crate::common::{assert_fails, device};
use crate::{gather, pick};
use cl_kernel::{Device, Result};

#[test]
fn an_event_reports_its_fault_whenever_it_is_asked() -> Result<()> {
    let device = device();
    let x = device.upload(&[1])?;
    let mut out = device.zeros(1)?;
    let mut events = Vec::new();
    for index in 0..200 {
        let at = device.upload(&[index % 2 * index])?;
        events.push(device.launch_with_event(1, gather(&at, &x, &mut out))?);
    }
    assert_fails(device.finish(), &["x[1]"]);
    assert_eq!(device.finish(), Ok(()));
    drop((device, out, x));

    for (index, event) in events.iter().enumerate().rev().cycle().take(400) {
        if index % 2 == 0 {
            assert_eq!(event.wait(), Ok(()));
        } else {
            assert_fails(event.wait(), &[&format!("x[{index}]")]);
        }
    }
    Ok(())
}

#[test]
fn each_call_of_best_hears_only_of_its_own_faults() -> Result<()> {
    let guilty = Device::best()?;
    let innocent = Device::best()?;
    pick(&guilty, 9, &mut innocent.zeros(1)?)?;
    assert_eq!(innocent.finish(), Ok(()));
    assert_fails(guilty.clone().finish(), &["x[9]"]);
    assert_eq!(guilty.finish(), Ok(()));
    Ok(())
}

#[test]
fn best_can_be_held_more_often_than_there_are_queues() -> Result<()> {
    let handles: Result<Vec<Device>> = (0..100).map(|_| Device::best()).collect();
    assert_eq!(handles?[99].upload(&[3])?.to_vec()?, [3]);
    Ok(())
}

#[test]
fn thousands_of_faults_each_mark_their_own_slice() -> Result<()> {
    const LAUNCHES: usize = 2500;
    let device = device();
    let indices: Vec<i32> = (0..LAUNCHES as i32).map(|n| n * (n % 3).min(1)).collect();
    let at = device.upload(&indices)?;
    let x = device.upload(&[7])?;
    let mut out = device.zeros(LAUNCHES)?;
    for n in 0..LAUNCHES {
        device.launch(1, gather(&at.slice(n..), &x, &mut out.slice_mut(n..=n)))?;
    }
    for (n, index) in indices.into_iter().enumerate() {
        let read = out.slice(n..=n).to_vec();
        if index == 0 {
            assert_eq!(read, Ok(vec![7]));
        } else {
            assert_fails(read, &[&format!("x[{index}]")]);
        }
    }
    Ok(())
}

#[test]
fn a_fault_that_no_read_has_reported_outlives_any_number_that_were() -> Result<()> {
    let device = device();
    let mut out = device.zeros(1)?;
    for round in 0..300 {
        pick(&device, 100 + round, &mut out)?;
        if round != 150 {
            assert!(out.to_vec().is_err());
        }
        out.fill(0)?;
    }
    assert_fails(device.finish(), &["x[250]"]);
    Ok(())
}

#[test]
fn a_dropped_queue_leaves_its_fault_on_the_buffer_only() -> Result<()> {
    let device = device();
    let mut out = device.zeros(1)?;
    pick(&device.new_queue()?, 9, &mut out)?;
    assert_eq!(device.new_queue()?.finish(), Ok(()));
    assert_eq!(device.finish(), Ok(()));
    assert_fails(out.to_vec(), &["x[9]"]);
    Ok(())
}

#[test]
fn an_empty_buffer_has_its_fault_until_it_is_overwritten() -> Result<()> {
    let device = device();
    let mut out = device.zeros(0)?;
    for way in 0..3 {
        pick(&device, 0, &mut out)?;
        assert_fails(out.to_vec(), &["out[0]"]);
        assert_fails(out.map(), &["out[0]"]);
        match way {
            0 => out.write(&[]),
            1 => out.fill(0),
            _ => out.copy_from(&device.zeros(0)?),
        }?;
        assert_eq!(out.to_vec(), Ok(vec![]));
    }
    Ok(())
}

//! No safe code lets the driver, or a second reference, at memory that the host holds as `&mut`.
#![forbid(unsafe_code)]

use crate::common::{assert_fails, device};
use crate::mock::with_mock;
use crate::{add, gather, pick};
use cl_kernel::{Buffer, Device, Result};

#[test]
fn two_adoptions_of_one_buffer_map_apart() -> Result<()> {
    let device = device();
    let mut first = device.upload(&[1, 2])?;
    let mut second = Buffer::from_opencl3(&device, &first.to_opencl3()?)?;
    let seen = first.map()?;
    second.map()?[0] = 5;
    assert_eq!(*seen, [1, 2]);
    drop(seen);
    assert_eq!(first.to_vec()?, [5, 2]);
    Ok(())
}

#[test]
fn adoptions_of_one_buffer_share_their_order_and_their_faults() -> Result<()> {
    let device = device();
    let other = device.new_queue()?;
    let mut first = device.zeros(4096)?;
    let mut second = Buffer::from_opencl3(&other, &first.to_opencl3()?)?;
    for _ in 0..20 {
        device.launch(4096, add(1, &mut first))?;
        other.launch(4096, add(2, &mut second))?;
    }
    assert_eq!(first.to_vec()?, [60; 4096]);
    pick(&device, 9, &mut first.slice_mut(..1))?;
    assert_fails(second.slice(..1).to_vec(), &["x[9]"]);
    Ok(())
}

#[test]
fn an_input_that_is_the_output_adopted_again_keeps_its_fault() -> Result<()> {
    let device = device();
    let mut out = device.zeros(1)?;
    let same = Buffer::from_opencl3(&device, &out.to_opencl3()?)?;
    pick(&device, 9, &mut out)?;
    device.launch(1, gather(&device.upload(&[0])?, &same, &mut out))?;
    assert_fails(out.to_vec(), &["x[9]"]);
    Ok(())
}

fn halves(device: &Device) -> Result<()> {
    let mut all = device.upload(&[1, 2, 3, 4])?;
    let (mut front, mut back) = all.split_at_mut(2);
    let mut mapped = front.map()?;
    mapped[0] = 9;
    device.launch(2, add(10, &mut back))?;
    assert_eq!(*back.map()?, [13, 14]);
    drop(mapped);
    assert_eq!(all.to_vec()?, [9, 2, 13, 14]);
    Ok(())
}

fn in_place(device: &Device) -> Result<()> {
    let mut all = device.upload(&[1, 2])?;
    let (input, mut output) = all.in_place();
    let mut mapped = output.map()?;
    mapped[0] = 9;
    input.slice(1..).read(&mut mapped[1..])?;
    assert_eq!(input.to_vec()?, [1, 2]);
    drop(mapped);
    assert_eq!(all.to_vec()?, [9, 2]);
    Ok(())
}

fn leaked(device: &Device) -> Result<()> {
    let mut all = device.upload(&[1, 2, 3])?;
    let mut mapped = all.map()?;
    mapped[0] = 5;
    std::mem::forget(mapped);
    device.new_queue()?.launch(3, add(1, &mut all))?;
    assert_eq!(all.to_vec()?, [6, 3, 4]);

    std::mem::forget(all.map()?);
    drop(all);
    assert_eq!(device.zeros::<i32>(3)?.to_vec()?, [0; 3]);
    Ok(())
}

#[test]
fn the_rest_of_a_mapped_buffer_stays_usable() -> Result<()> {
    let device = device();
    halves(&device).and(in_place(&device)).and(leaked(&device))
}

#[test]
fn no_command_uses_a_buffer_while_the_mock_has_it_mapped() {
    with_mock(|mock| {
        let device = Device::best().unwrap();
        for scenario in [halves, in_place, leaked] {
            scenario(&device).unwrap();
            assert_eq!(mock.uses_while_mapped.get(), 0);
        }
    });
}

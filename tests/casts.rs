//! `cast`, `cast_mut` and `try_clone`.

mod common;

use cl_kernel::{Error, Float4, Result, cl_kernel};
use common::{assert_fails, device};

cl_kernel! {
    kernel void reverse(global float4* x) { x[get_global_id(0)] = x[get_global_id(0)].wzyx; }
    kernel void count(global uint* x) { x[get_global_id(0)] = get_global_id(0); }
}

#[test]
fn a_cast_is_the_same_memory() -> Result<()> {
    let device = device();
    let mut x = device.upload(&[0.0f32, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0])?;
    device.launch(1, reverse(&mut x.slice_mut(4..).cast_mut()?))?;
    assert_eq!(x.to_vec()?, [0.0, 1.0, 2.0, 3.0, 7.0, 6.0, 5.0, 4.0]);
    assert_eq!(x.cast::<Float4>()?.len(), 2);
    assert_eq!(x.cast::<u32>()?.slice(1..2).to_vec()?, [1f32.to_bits()]);

    let mut bytes = x.cast_mut::<u8>()?;
    bytes.slice_mut(..4).write(&9f32.to_ne_bytes())?;
    bytes.slice_mut(4..8).map()?.fill(0);
    drop(bytes);
    assert_eq!(x.slice(..3).to_vec()?, [9.0, 0.0, 2.0]);
    assert_eq!(device.zeros::<u8>(0)?.cast::<Float4>()?.to_vec()?, []);
    Ok(())
}

#[test]
fn a_cast_that_does_not_fit_says_why() -> Result<()> {
    let x = device().zeros::<f32>(6)?;
    assert_fails(x.cast::<Float4>(), &["f32; 6", "Float4", "24 bytes", "16"]);
    assert_fails(x.slice(2..).cast::<Float4>(), &["byte 8", "aligned to 16"]);
    assert_fails(x.slice(..7).cast::<u8>(), &["out of range"]);
    assert_fails(x.slice(..0).cast::<[u8; 0]>(), &["0 bytes"]);
    Ok(())
}

#[test]
fn a_cast_is_bounded_and_its_fault_marks_those_bytes() -> Result<()> {
    let device = device();
    let mut x = device.upload(&[7u8; 12])?;
    device.launch(3, count(&mut x.slice_mut(..8).cast_mut()?))?;
    assert!(matches!(x.slice(7..8).to_vec(), Err(Error::Fault(_))));
    assert_fails(x.cast::<u16>()?.to_vec(), &["count"]);
    assert_eq!(x.slice(8..).to_vec()?, [7; 4]);
    x.cast_mut::<u32>()?.fill(0)?;
    assert_eq!(x.to_vec()?, [0; 12]);
    Ok(())
}

#[test]
fn a_clone_has_the_elements_as_they_were() -> Result<()> {
    let device = device();
    let mut x = device.zeros::<u32>(3)?;
    let zeros = x.try_clone()?;
    device.launch(3, count(&mut x))?;
    let counted = x.try_clone()?;
    x.fill(9)?;
    assert_eq!(zeros.to_vec()?, [0; 3]);
    assert_eq!(counted.to_vec()?, [0, 1, 2]);
    assert!(device.zeros::<u32>(0)?.try_clone()?.is_empty());
    Ok(())
}

#[test]
fn a_fault_travels_to_a_clone() -> Result<()> {
    let device = device();
    for len in [0, 3] {
        let mut x = device.zeros::<u32>(len)?;
        device.launch(len + 1, count(&mut x))?;
        let clone = x.try_clone()?;
        x.fill(0)?;
        assert_eq!(x.to_vec()?, vec![0; len]);
        assert!(matches!(clone.to_vec(), Err(Error::Fault(_))));
    }
    Ok(())
}

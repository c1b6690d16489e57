//! `#pragma cl_kernel overwrites`, `readback`, `truncate` and `overlaps`.

use crate::common::{assert_fails, device, fresh_device};
use crate::pick;
use cl_kernel::{Program, Result, cl_kernel};

cl_kernel! {
    kernel void reverse(global const int* x, global int* out) {
        #pragma cl_kernel overwrites(out)
        out[get_global_size(0) - 1 - get_global_id(0)] = x[get_global_id(0)];
    }

    kernel void reverse_without_promise(global const int* x, global int* out) {
        out[get_global_size(0) - 1 - get_global_id(0)] = x[get_global_id(0)];
    }
}

#[test]
fn a_promised_overwrite_clears_a_mark_but_not_one_from_its_input() -> Result<()> {
    let device = device();
    let mut x = device.upload(&[1, 2])?;
    let mut out = device.zeros(2)?;
    pick(&device, 9, &mut out)?;
    device.launch(2, reverse_without_promise(&x, &mut out))?;
    assert_fails(out.to_vec(), &["x[9]"]);
    device.launch(2, reverse(&x, &mut out))?;
    assert_eq!(out.to_vec()?, [2, 1]);

    pick(&device, 8, &mut x)?;
    device.launch(2, reverse(&x, &mut out))?;
    assert_fails(out.to_vec(), &["x[8]"]);
    let (input, mut output) = x.in_place();
    device.launch(1, reverse(&input, &mut output))?;
    assert_fails(x.to_vec(), &["x[8]"]);
    Ok(())
}

#[test]
fn a_promise_spares_the_zeroing_only_of_a_whole_buffer() -> Result<()> {
    let device = fresh_device();
    let x = device.upload(&[1])?;
    drop(device.upload(&[7, 7, 7])?);
    let mut out = device.zeros(3)?;
    device.launch(1, reverse(&x, &mut out))?;
    assert_eq!(out.to_vec()?, [1, 7, 7]);

    drop(out);
    let mut out = device.zeros(3)?;
    device.launch(1, reverse(&x, &mut out.slice_mut(..1)))?;
    assert_eq!(out.to_vec()?, [1, 0, 0]);
    Ok(())
}

#[test]
fn a_wrong_promise_gets_a_warning() -> Result<()> {
    for (pragma, words) in [
        ("overwrites(otu)", "did you mean `out`"),
        ("overwrites", "overwrites(name, name)"),
        ("overwrite(out)", "overwrites(name, name)"),
    ] {
        let source = format!("#pragma cl_kernel {pragma}\nkernel void k(global int* out) {{}}");
        let warnings = Program::from_source(&source)?.warnings()?;
        assert!(warnings[0].to_string().contains(words), "{}", warnings[0]);
    }
    Ok(())
}

#[test]
fn a_truncated_buffer_ends_there_for_everything() -> Result<()> {
    let device = device();
    let mut x = device.upload(&[1, 2, 3])?;
    x.truncate(9);
    assert_eq!(x.len(), 3);
    x.truncate(2);
    assert_eq!(x.to_vec()?, [1, 2]);
    assert_eq!(*x.map()?, [1, 2]);
    assert_eq!(x.try_clone()?.cast::<u8>()?.len(), 8);
    assert_fails(x.slice(..3).to_vec(), &["2 elements"]);

    let mut out = device.zeros(3)?;
    device.launch(3, reverse(&x, &mut out))?;
    assert_fails(out.to_vec(), &["x[2]"]);
    Ok(())
}

#[test]
fn slices_overlap_where_they_share_a_byte() -> Result<()> {
    let device = device();
    let x = device.zeros::<i32>(4)?;
    assert!(x.slice(..2).overlaps(&x.cast::<u8>()?.slice(7..)));
    assert!(!x.slice(..2).overlaps(&x.cast::<u8>()?.slice(8..)));
    assert!(!x.overlaps(&x.slice(2..2)));
    assert!(!x.overlaps(&device.zeros::<i32>(4)?));
    Ok(())
}

#[test]
fn a_readback_buffer_does_all_that_another_does() -> Result<()> {
    let device = fresh_device();
    let x = device.upload(&[1, 2, 3])?;
    for _ in 0..2 {
        let mut out = device.readback(3)?;
        assert_eq!(out.to_vec()?, [0, 0, 0]);
        device.new_queue()?.launch(3, reverse(&x, &mut out))?;
        assert_eq!(out.slice(1..).to_vec()?, [2, 1]);
        out.slice_mut(..1).write(&[7])?;
        out.slice_mut(2..).fill(8)?;
        out.map()?[1] += 10;
        assert_eq!(out.try_clone()?.to_vec()?, [7, 12, 8]);

        pick(&device, 9, &mut out)?;
        assert_fails(out.to_vec(), &["x[9]"]);
        out.copy_from(&x)?;
        assert_eq!(out.to_vec()?, [1, 2, 3]);
    }
    assert_eq!(device.readback::<u8>(0)?.to_vec()?, []);
    assert_eq!(device.readback::<u8>(1 << 20)?.to_vec()?, vec![0; 1 << 20]);
    assert_fails(device.readback::<u32>(usize::MAX), &["cannot allocate"]);
    Ok(())
}

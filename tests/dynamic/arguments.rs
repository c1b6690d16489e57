//! The arguments of a kernel that was found by name.

use crate::SCALE;
use crate::common::{assert_fails, device, fresh_device};
use cl_kernel::{
    Addressing, Buffer, DeviceType, Error, Filter, Float2, Grid, Image1d, Image2d, Local, Program,
    Result, Sampler, Slice,
};
use std::sync::Arc;

#[test]
fn a_wrong_argument_is_an_error_that_names_the_parameter() -> Result<()> {
    let device = device();
    let scale = Program::from_source(SCALE)?.kernel("scale")?;
    let x = device.upload(&[1.0f32])?;
    let integers = device.upload(&[1])?;
    let mut y = device.upload(&[9.0f32])?;
    let refuses = |launch, words: &[&str]| {
        let result = device.launch(1, launch);
        assert!(matches!(result, Err(Error::Launch(_))));
        assert_fails(result, words);
    };
    let a = 2.0f32;
    let other = device.zeros::<f32>(1)?;
    refuses(scale.call((a, &x)), &["takes 3", "given 2", "none for `y`"]);
    refuses(scale.call((a, &x, &x, a)), &["takes 3", "given 4"]);
    refuses(scale.call((2.0, &x, &x)), &["`a`", "`f32`", "`f64`"]);
    refuses(scale.call((2, &x, &x)), &["`a`", "`f32`", "`i32`"]);
    refuses(scale.call((&x, &x, &x)), &["`a`", "it is `&Buffer<f32>`"]);
    refuses(scale.call((a, 0u64, &x)), &["`x`", "it is `u64`"]);
    refuses(scale.call((a, &integers, &x)), &["`x`", "`&Buffer<i32>`"]);
    refuses(scale.call((a, Local::<f32>::new(1), &x)), &["`Local<f32>`"]);
    refuses(
        scale.call((a, &x, &other)),
        &["`scale`", "`y`", "`&mut Buffer<f32>`", "writes"],
    );
    assert_eq!(other.to_vec()?, [0.0]);

    let foreign = fresh_device().upload(&[1.0f32])?;
    let result = device.launch(1, scale.call((a, &foreign, &mut y)));
    assert_fails(result, &["`x`", "another device"]);
    assert_eq!(y.to_vec()?, [9.0]);
    Ok(())
}

#[test]
fn a_struct_fits_by_its_layout() -> Result<()> {
    #[derive(Clone, Copy, DeviceType)]
    #[repr(C)]
    struct Right(u8, Float2, i32);
    #[derive(Clone, Copy, DeviceType)]
    #[repr(C)]
    struct Unaligned(u8, [f32; 2], i32);
    #[derive(Clone, Copy, DeviceType)]
    #[repr(C)]
    struct SameSize(u8, Float2, f32);

    let device = device();
    let text = "typedef struct { uchar kind; float2 at; int count; } Body;
        kernel void add(char more, Body one, global Body* all) {
            all[0].at += one.at;
            all[0].count += one.count + one.kind + more;
        }";
    let add = Program::from_source(text)?.kernel("add")?;
    let one = Right(1, [2.0, 3.0].into(), 40);
    let mut all = device.upload(&[one])?;
    device.launch(1, add.call((5i8, one, &mut all)))?;
    let sum = all.to_vec()?[0];
    assert_eq!((*sum.1, sum.2), ([4.0, 6.0], 86));

    let launch = add.call((5i8, Unaligned(0, [0.0; 2], 0), &mut all));
    let words = ["`one`", "16 bytes", "24", "`at: Float2` at byte 8"];
    assert_fails(device.launch(1, launch), &words);
    let mut wrong = device.zeros::<SameSize>(1)?;
    let launch = add.call((5i8, one, &mut wrong));
    assert_fails(device.launch(1, launch), &["`all`", "layout", "SameSize"]);
    Ok(())
}

#[test]
fn every_way_to_a_slice_is_an_argument() -> Result<()> {
    let device = device();
    let scale = Program::from_source(SCALE)?.kernel("scale")?;
    let x = Arc::new(device.upload(&[1.0f32, 2.0])?);
    let mut y = device.zeros::<f32>(4)?;
    let through_references = |x: &Slice<f32>, mut y: &mut Buffer<f32>| {
        device.launch(1, scale.call((0.0f32, &x, &mut y)))?;
        device.launch(1, scale.call((1.0f32, x, y)))
    };
    through_references(&x, &mut y)?;
    device.launch(1, scale.call((2.0f32, &x, &mut y.slice_mut(1..))))?;
    device.launch(
        1,
        scale.call((3.0f32, &x.slice(1..), &mut y.slice_mut(2..))),
    )?;
    // A buffer that is only read may be mutable.
    let (mut front, mut back) = y.split_at_mut(3);
    device.launch(1, scale.call((4.0f32, &mut front, &mut back)))?;
    drop((front, back));
    assert_eq!(y.to_vec()?, [1.0, 2.0, 6.0, 4.0]);
    Ok(())
}

#[test]
fn images_samplers_local_memory_and_void_pointers_are_arguments() -> Result<()> {
    let device = device();
    let text = "kernel void copy(read_only image2d_t from, sampler_t how, local float4* room,
            global const void* gain, write_only image2d_t to) {
        room[0] = read_imagef(from, how, (int2)(5, 0));
        write_imagef(to, (int2)(0, 0), room[0] * *(global const float*)gain);
    }";
    let copy = Program::from_source(text)?.kernel("copy")?;
    let from = Image2d::upload(&device, [1, 1], &[[1.0f32, 2.0, 3.0, 4.0]])?;
    let mut to = Image2d::<[f32; 4]>::zeros(&device, [1, 1])?;
    let how = Sampler::new(&device, Addressing::ClampToEdge, Filter::Nearest)?;
    let room = Local::<cl_kernel::Float4>::new(1);
    let gain = device.upload(&[2.0f32])?;
    let grid = Grid::new(1).local(1);
    device.launch(grid, copy.call((&from, &how, room, &gain, &mut to)))?;
    assert_eq!(to.to_vec()?, [[2.0, 4.0, 6.0, 8.0]]);

    let shared = copy.call((&from, &how, room, &gain, &to));
    assert_fails(device.launch(grid, shared), &["`to`", "writes"]);
    let line = Image1d::<[f32; 4]>::zeros(&device, [1])?;
    let flat = copy.call((&line, &how, room, &gain, &mut to));
    assert_fails(
        device.launch(grid, flat),
        &["`from`", "`&Image1d<[f32; 4]>`"],
    );
    Ok(())
}

#[test]
fn a_list_of_any_length_is_given_one_by_one() -> Result<()> {
    let device = device();
    let names: Vec<String> = (0..40).map(|index| format!("a{index}")).collect();
    let text = format!(
        "kernel void sum(global int* out, int {}) {{ out[0] = {}; }}",
        names.join(", int "),
        names.join(" + ")
    );
    let mut out = device.zeros::<i32>(1)?;
    let mut launch = Program::from_source(text)?.kernel("sum")?.call((&mut out,));
    for value in 0..40 {
        launch = launch.arg(value * value);
    }
    device.launch(1, launch)?;
    assert_eq!(out.to_vec()?[0], (0..40).map(|value| value * value).sum());
    Ok(())
}

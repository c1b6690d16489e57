//! Mistakes that only a device can find are errors that name their cause.

mod common;

use cl_kernel::*;
use common::{assert_fails, device, fresh_device, with_environment};

cl_kernel! {
    kernel void copy(global const int* from, global int* to) { to[get_global_id(0)] = from[get_global_id(0)]; }
    kernel void first(constant int* table, global int* out) { out[0] = table[0]; }
    kernel void stage(local int* scratch, global int* out) {
        scratch[0] = 1;
        barrier(CLK_LOCAL_MEM_FENCE);
        out[0] = scratch[0];
    }
    kernel void shade(read_only image2d_t picture, global float4* out) { out[0] = read_imagef(picture, (int2)(0, 0)); }
}

cl_kernel! {
    #pragma OPENCL EXTENSION cl_khr_fp16 : enable
    #pragma OPENCL EXTENSION cl_khr_fp64 : enable
    kernel void halve(global float* x) { half h = x[0]; x[0] = h / 2; }
    kernel void diff(global float* x) { double d = x[0]; x[0] = d - 1; }
    kernel void negate(global float* x) { x[0] = -x[0]; }
}

// The checker passes over attributes that it does not know.
cl_kernel! {
    __attribute__((unavailable)) int withdrawn(void) { return 1; }
    kernel void refused(global int* out) {
        out[0] = withdrawn();
    }
}
const REFUSED_LINE: u32 = line!() - 3;

#[test]
fn bad_grids_name_the_numbers() -> Result<()> {
    let device = device();
    let (x, mut y) = (device.zeros(1 << 16)?, device.zeros(1 << 16)?);
    assert_fails(
        device.launch(Grid::new(1000).local(64), copy(&x, &mut y)),
        &["`copy`", "64", "1000", "1024"],
    );
    assert_fails(
        device.launch(Grid::new(1 << 16).local(1 << 16), copy(&x, &mut y)),
        &["`copy`", "65536", "limit"],
    );
    assert_fails(
        device.launch(Grid::new(8).local(0), copy(&x, &mut y)),
        &["empty"],
    );
    assert_fails(
        device.launch(Grid::new([8, 8]).local(8), copy(&x, &mut y)),
        &["dimensions"],
    );
    assert_fails(
        device.launch(Grid::new(2).offset(usize::MAX), copy(&x, &mut y)),
        &["limit"],
    );
    Ok(())
}

#[test]
fn too_much_local_or_constant_memory_is_refused() -> Result<()> {
    let device = device();
    let mut out = device.zeros(1)?;
    assert_fails(
        device.launch(1, stage(Local::new(16 << 20), &mut out)),
        &["`stage`", "`scratch`", "67108864", "local"],
    );
    assert_fails(
        device.launch(1, stage(Local::new(usize::MAX), &mut out)),
        &["local"],
    );
    assert_fails(
        device.launch(1, first(&device.zeros(40 << 20)?, &mut out)),
        &["`first`", "`table`", "167772160"],
    );
    Ok(())
}

#[test]
fn buffers_must_fit_and_belong() -> Result<()> {
    let device = device();
    let mut three = device.zeros::<i32>(3)?;
    assert_fails(
        device.launch(3, copy(&fresh_device().zeros(3)?, &mut three)),
        &["`copy`", "`from`", "another device"],
    );
    assert_fails(
        device.launch(1, copy(&device.zeros(3)?.slice(2..9), &mut three)),
        &["`from`", "2..9", "3 elements"],
    );
    assert_fails(three.write(&[1, 2]), &["3 elements", "has 2"]);
    assert_fails(three.read(&mut [0; 4]), &["3 elements", "has 4"]);
    assert_fails(three.slice(4..).to_vec(), &["out of range"]);
    assert_fails(
        device.zeros::<f64>(usize::MAX / 2),
        &["allocate", "at most"],
    );
    Ok(())
}

#[test]
fn pixels_must_be_of_the_type_that_the_kernel_reads() -> Result<()> {
    let device = device();
    let picture = Image2d::upload(&device, [1, 1], &[[1u8, 2, 3, 4]])?;
    assert_fails(
        device.launch(1, shade(&picture, &mut device.zeros(1)?)),
        &["`picture`", "Unorm<u8>"],
    );
    assert_fails(Image2d::<f32>::zeros(&device, [0, 4]), &["[0, 4]"]);
    Ok(())
}

#[test]
fn a_missing_feature_stops_only_the_kernels_that_use_it() -> Result<()> {
    let device = device();
    for (extension, expected) in [("fp16", 4.0), ("fp64", 7.0)] {
        let mut x = device.upload(&[8.0f32])?;
        let result = if extension == "fp16" {
            device.launch(1, halve(&mut x))
        } else {
            device.launch(1, diff(&mut x))
        };
        if device.supports(&format!("cl_khr_{extension}")) {
            assert_eq!((result, x.to_vec()?), (Ok(()), vec![expected]));
        } else {
            assert_fails(
                result,
                &["errors.rs:", &format!("this device has no {extension}")],
            );
            device.launch(1, negate(&mut x))?;
            assert_eq!(x.to_vec()?, [-8.0]);
        }
    }
    Ok(())
}

#[test]
fn a_build_failure_has_the_device_and_the_users_line() -> Result<()> {
    let device = device();
    let result = device.launch(1, refused(&mut device.zeros(1)?));
    assert!(matches!(result, Err(Error::Build { .. })), "{result:?}");
    assert_fails(
        result,
        &[device.name(), &format!("errors.rs:{REFUSED_LINE}:")],
    );
    Ok(())
}

#[test]
fn no_library_says_what_to_install() {
    with_environment(&[("OPENCL_DYLIB_PATH", "/no/such/libOpenCL.so")], || {
        assert_fails(Device::best(), &["OPENCL_DYLIB_PATH", "pocl"]);
        assert!(!doctor().is_healthy());
    });
}

#[test]
fn no_platform_says_what_to_install() {
    let empty = tempfile::tempdir().unwrap();
    with_environment(
        &[
            ("OCL_ICD_VENDORS", empty.path().to_str().unwrap()),
            ("OCL_ICD_FILENAMES", ""),
        ],
        || assert_fails(Device::all(), &["no OpenCL device", "pocl"]),
    );
}

#[test]
fn an_unknown_device_choice_lists_the_devices() {
    with_environment(&[("CL_KERNEL_DEVICE", "abacus")], || {
        assert_fails(
            Device::best(),
            &["abacus", Device::all().unwrap()[0].name()],
        )
    });
}

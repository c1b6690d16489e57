//! The results of `<cl_kernel/group.h>`.

use crate::common::random::Random;
use crate::common::{assert_fails, device};
use cl_kernel::{Device, Grid, Local, Program, Result, cl_kernel};
use std::num::Wrapping;

cl_kernel! {
    #![cl(generic(T: Number = [char, uchar, short, ushort, int, uint, long, ulong, float, double]))]
    #![cl(deny(warnings))]
    #include <cl_kernel/group.h>

    kernel void all_five(global const T* x, global T* out, local T* scratch) {
        size_t row = get_local_id(2) * get_local_size(1) + get_local_id(1);
        size_t size = get_local_size(0) * get_local_size(1) * get_local_size(2);
        size_t i = get_group_id(0) * size + row * get_local_size(0) + get_local_id(0);
        out[5 * i] = cl_group_sum(x[i], scratch);
        out[5 * i + 1] = cl_group_min(x[i], scratch);
        out[5 * i + 2] = cl_group_max(x[i], scratch);
        out[5 * i + 3] = cl_group_inclusive_scan(x[i], scratch);
        out[5 * i + 4] = cl_group_exclusive_scan(x[i], scratch);
    }
}

cl_kernel! {
    #![cl(deny(warnings))]
    #include <cl_kernel/group.h>

    /// One group lists the positions of the odd values.
    kernel void find_odd(global const int* x, uint rounds, global uint* found) {
        local uint scratch[64];
        uint carried = 0;
        for (uint round = 0; round < rounds; round++) {
            uint i = round * get_local_size(0) + get_local_id(0);
            uint place = carried + cl_group_exclusive_scan(x[i] & 1, scratch);
            if (x[i] & 1) found[place] = i;
            carried += cl_group_sum(x[i] & 1, scratch);
        }
    }

    kernel void halve_until_small(global float* x) {
        local float scratch[64];
        float value = x[get_global_id(0)];
        while (cl_group_max(value, scratch) > 1) value /= 2;
        x[get_global_id(0)] = value;
    }
}

/// Runs two groups of the shape, and gives each work-item's five results.
fn run<T: Number>(device: &Device, shape: [usize; 3], x: &[T], is_safe: bool) -> Result<Vec<T>> {
    let grid = Grid::new([2 * shape[0], shape[1], shape[2]]).local(shape);
    let input = device.upload(x)?;
    let mut out = device.zeros(5 * x.len())?;
    let launch = all_five(&input, &mut out, Local::new(x.len() / 2));
    if is_safe {
        device.launch(grid, launch)?;
    } else {
        // SAFETY: there is a value, five results and an element of scratch for each work-item.
        unsafe { device.launch_unchecked(grid, launch)? };
    }
    out.to_vec()
}

fn expected<T: Number + PartialOrd>(x: &[T], add: fn(T, T) -> T) -> Vec<T> {
    let mut results = Vec::new();
    for group in x.chunks(x.len() / 2) {
        let fold = |combine: fn(T, T) -> T| group.iter().copied().reduce(combine).unwrap();
        let sum = fold(add);
        let least = fold(|a, b| if b < a { b } else { a });
        let greatest = fold(|a, b| if b > a { b } else { a });
        let mut before = T::default();
        for &value in group {
            results.extend([sum, least, greatest, add(before, value), before]);
            before = add(before, value);
        }
    }
    results
}

fn check_ints(device: &Device, shape: [usize; 3], is_safe: bool) -> Result<()> {
    let mut random = Random::new(1);
    let count = 2 * shape.iter().product::<usize>();
    let x: Vec<i32> = (0..count)
        .map(|_| (random.below(1 << 31) * 3) as i32)
        .collect();
    let results = run(device, shape, &x, is_safe)?;
    assert_eq!(results, expected(&x, i32::wrapping_add), "{shape:?}");
    Ok(())
}

#[test]
fn any_size_and_shape_of_group() -> Result<()> {
    let device = device();
    let mut x = device.zeros::<i32>(1)?;
    let (input, mut output) = x.in_place();
    let launch = all_five(&input, &mut output, Local::new(1));
    let limit = device.kernel_limits(&launch)?.max_group_size;
    let rows = [1, 2, 5, 16, 17, 35, 255, 256, 257, 1000].map(|size| [size, 1, 1]);
    for shape in rows.into_iter().chain([[7, 9, 1], [1, 20, 1], [3, 5, 4]]) {
        if shape[0] <= limit {
            check_ints(&device, shape, true)?;
        }
    }
    Ok(())
}

#[test]
fn unchecked_and_sanitized() -> Result<()> {
    let device = device();
    for shape in [[3, 1, 1], [3, 5, 4]] {
        check_ints(&device, shape, false)?;
        check_ints(&device.sanitized()?, shape, true)?;
    }
    Ok(())
}

#[test]
fn every_scalar_type() -> Result<()> {
    let device = device();
    let mut random = Random::new(2);
    let bits: Vec<u64> = (0..2 * 37)
        .map(|_| (random.below(1 << 31) as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15))
        .collect();
    macro_rules! check {
        ($($ty:ty),* => $make:expr, $add:expr) => {$(
            let x: Vec<$ty> = bits.iter().map(|&bits| $make(bits) as $ty).collect();
            assert_eq!(run(&device, [37, 1, 1], &x, true)?, expected(&x, $add));
        )*};
    }
    check!(i8, u8, i16, u16, u32, i64 => |bits| bits, |a, b| (Wrapping(a) + Wrapping(b)).0);
    check!(u64 => u128::from, u64::wrapping_add);
    // Small whole numbers, whose sums are exact in any order.
    check!(f32, f64 => |bits| bits as i8, |a, b| a + b);
    Ok(())
}

#[test]
fn min_and_max_pass_over_nan() -> Result<()> {
    let mut x = [f32::NAN; 2 * 37];
    x[20] = f32::NEG_INFINITY;
    x[36] = 3.0;
    let results = run(&device(), [37, 1, 1], &x, true)?;
    assert_eq!(results[1..3], [f32::NEG_INFINITY, 3.0]);
    assert!(results[5 * 37..][..3].iter().all(|result| result.is_nan()));
    Ok(())
}

#[test]
fn half_needs_only_the_programs_own_pragma() -> Result<()> {
    let text = "#include <cl_kernel/group.h>
        kernel void plain(global float* x, local float* s) { *x = cl_group_sum(1, s); }
        #pragma OPENCL EXTENSION cl_khr_fp16 : enable
        kernel void narrow(global float* x) { local half s[8]; *x = cl_group_sum(0.5h, s); }";
    let program = Program::from_source(text)?;
    let device = device();
    let grid = Grid::new(8).local(8);
    let mut x = device.zeros::<f32>(1)?;
    let scratch = Local::<f32>::new(8);
    device.launch(grid, program.kernel("plain")?.call((&mut x, scratch)))?;
    assert_eq!(x.to_vec()?, [8.0]);

    let launched = device.launch(grid, program.kernel("narrow")?.call((&mut x,)));
    if device.supports("cl_khr_fp16") {
        launched?;
        assert_eq!(x.to_vec()?, [4.0]);
    } else {
        assert_fails(launched, &["fp16"]);
    }
    Ok(())
}

#[test]
fn in_a_loop_with_the_kernels_own_array() -> Result<()> {
    let mut random = Random::new(3);
    let values: Vec<i32> = (0..5 * 50).map(|_| random.below(9) as i32).collect();
    let odd: Vec<u32> = (0..250).filter(|&i| values[i as usize] % 2 == 1).collect();
    let grid = Grid::new(50).local(50);
    for device in [device(), device().sanitized()?] {
        let x = device.upload(&values)?;
        let mut found = device.zeros(odd.len())?;
        device.launch(grid, find_odd(&x, 5, &mut found))?;
        assert_eq!(found.to_vec()?, odd);

        found.fill(0)?;
        // SAFETY: the safe launch has just run with the same arguments.
        unsafe { device.launch_unchecked(grid, find_odd(&x, 5, &mut found))? };
        assert_eq!(found.to_vec()?, odd);
    }
    Ok(())
}

#[test]
fn a_result_can_end_a_loop() -> Result<()> {
    let device = device();
    let grid = Grid::new(6).local(3);
    let values = [1.0, 8.0, 2.0, 0.5, 2.0, 1.0];
    let halved = [0.125, 1.0, 0.25, 0.25, 1.0, 0.5];
    let mut x = device.upload(&values)?;
    device.launch(grid, halve_until_small(&mut x))?;
    assert_eq!(x.to_vec()?, halved);

    x.write(&values)?;
    // SAFETY: the safe launch has just run with the same arguments.
    unsafe { device.launch_unchecked(grid, halve_until_small(&mut x))? };
    assert_eq!(x.to_vec()?, halved);
    Ok(())
}

#[test]
fn too_little_scratch_is_a_fault_at_the_headers_line_and_the_users() -> Result<()> {
    let device = device();
    let mut x = device.zeros(65)?;
    device.launch(Grid::new(65).local(65), halve_until_small(&mut x))?;

    let header = include_str!("../../cl-check/include/cl_kernel/group.h");
    let store = |line: &str| line.contains("scratch[position] = value");
    let place = format!("group.h:{}", 1 + header.lines().position(store).unwrap());
    let call = |line: &str| line.contains("while (cl_group_max(");
    let call = 1 + include_str!("group.rs").lines().position(call).unwrap();
    let places = format!("{place}, called from {}:{call} (", file!());
    assert_fails(x.to_vec(), &["scratch[64]", "64 elements", &places]);
    Ok(())
}

#[test]
fn a_fault_names_each_call_that_can_lead_to_it() -> Result<()> {
    let source = "#include <cl_kernel/group.h>
        int total(int x, local int* scratch) { return cl_group_sum(x, scratch); }
        kernel void k(global int* x) {
            local int scratch[8];
            x[0] = cl_group_inclusive_scan(1, scratch);
            if (x[1] + get_local_id(0) == 3) return;
            x[2] = total(1, scratch);
            x[3] = cl_group_max(1, scratch);
        }";
    let kernel = Program::from_source(source)?.kernel("k")?;
    let device = device();
    let mut x = device.zeros::<i32>(4)?;
    device.launch(Grid::new(8).local(8), kernel.call((&mut x,)))?;
    let calls = "called from <source>:2 or <source>:8 (";
    assert_fails(x.to_vec(), &["barrier", calls]);
    Ok(())
}

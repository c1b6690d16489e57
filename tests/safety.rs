//! Safe launches: faults are reported and contained, and correct launches pay only where they must.

mod common;

use cl_kernel::*;
use common::{assert_fails, device, fresh_device};
use std::sync::atomic::Ordering::Relaxed;

const GATHER_LINE: u32 = line!() + 5;
cl_kernel! {
    #![cl(allow(warnings))]
    #pragma OPENCL EXTENSION cl_khr_3d_image_writes : enable
    kernel void gather(global const int* at, global int* x, global int* out) {
        out[get_global_id(0)] = x[at[get_global_id(0)]];
    }
    kernel void copy(global const int* from, global int* to) { to[get_global_id(0)] = from[get_global_id(0)]; }
    kernel void shift(global const int* from, global int* to) { to[get_global_id(0)] = from[get_global_id(0) - 1]; }
    kernel void bump(global int* x) { x[get_global_id(0)]++; }

    typedef struct { int head; int tail[3]; } Row;
    global int* advance(global int* p, int by) { return p + by; }
    void set(int* p, int at) { p[at] = 5; }
    constant int table[4] = {1, 2, 3, 4};

    // Each is in bounds for `k` up to 3.
    kernel void through_helper(global int* o, int k) { global int* p = advance(o, k); *p++ = 5; }
    kernel void in_private(global int* o, int k) { int a[4] = {0}; set(a, k); o[3] = a[3]; }
    kernel void in_constant(global int* o, int k) { o[3] = table[k] + 1; }
    kernel void in_local(global int* o, int k) { local int a[2][4]; a[0][k] = 5; o[3] = a[0][3]; }
    kernel void in_field(global int* o, int k) { ((global Row*)o)->tail[k - 1] = 5; }
    kernel void by_vstore(global int* o, int k) { vstore2((int2)(0, 5), 0, o + k - 1); }
    kernel void by_atomic(global int* o, int k) { atomic_add(&o[k], 5); }
    kernel void by_cast(global int* o, int k) { ((global uchar*)o)[4 * k] = 5; }
    kernel void by_async_copy(global int* o, int k) {
        local int a[8];
        for (int i = 0; i < 8; i++) a[i] = i == 3 ? 5 : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        event_t done = async_work_group_copy(o, a, k + 1, 0);
        wait_group_events(1, &done);
    }
    kernel void in_loop(global int* o, int k) { for (int j = o[0]; j <= k; j++) o[j] = j == 3 ? 5 : 0; }
    kernel void after_goto(global int* o, int k) { int i = 0; again: if (i++ < k) goto again; o[i - 1] = 5; }

    kernel void overflowing(global int* o, int step) {
        for (int i = 0, n = 0; n < 4; i += step, n++) if (i < 4) o[i] = 1;
    }
    kernel void early(global int* o, int n) {
        int i = get_global_id(0);
        if (i >= n) return;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (i < n) o[i] = 1;
    }
    kernel void widened(global float* o, int k) { *(global float4*)(o + k) = 1.0f; }
    kernel void unset(global int* o, int k) { global int* p; if (k) p = o; *p = 1; }
    kernel void hungry(global int* o) {
        int a[4096];
        for (int i = 0; i < 4096; i++) a[i] = i + o[0];
        barrier(CLK_GLOBAL_MEM_FENCE);
        o[get_global_id(0) + 1] = a[o[0] & 4095];
    }
    typedef struct __attribute__((aligned(64))) { int values[20]; } Wide;
    kernel void keep(int before, Wide value, global Wide* all) { all[before] = value; }
    kernel void layers(read_only image1d_t line, read_only image2d_array_t from, write_only image3d_t to) {
        int4 at = (int4)(get_global_id(0), get_global_id(1), get_global_id(2), 0);
        write_imagef(to, at, read_imagef(from, at) + read_imagef(line, at.x));
    }
    kernel void paint(write_only image2d_t picture) {
        write_imagef(picture, (int2)(get_global_id(0), get_global_id(1)), (float4)(1.0f));
    }

    #define T 4
    kernel void matmul(global const int* a, global const int* b, global int* c, int n) {
        local int ta[T][T], tb[T][T];
        int x = get_local_id(0), y = get_local_id(1), column = get_global_id(0), row = get_global_id(1), sum = 0;
        for (int t = 0; t < n; t += T) {
            ta[y][x] = a[row * n + t + x];
            tb[y][x] = b[(t + y) * n + column];
            barrier(CLK_LOCAL_MEM_FENCE);
            for (int k = 0; k < T; k++) sum += ta[y][k] * tb[k][x];
            barrier(CLK_LOCAL_MEM_FENCE);
        }
        c[row * n + column] = sum;
    }
}

#[test]
fn a_fault_names_the_access_and_marks_what_depends_on_it() -> Result<()> {
    let device = device();
    let mut indices: Vec<i32> = (0..64).collect();
    indices[37] = 4096;
    let (at, x) = (device.upload(&indices)?, device.upload(&[7; 1000])?);
    let [mut out, mut derived, mut unrelated] = [(); 3].map(|()| device.zeros::<i32>(64).unwrap());
    device.launch(64, gather(&at, &x, &mut out))?;
    device.launch(64, copy(&out, &mut derived))?;
    device.launch(64, copy(&at, &mut unrelated))?;

    let message = format!(
        "`gather` read x[4096], but x has 1000 elements, at tests/safety.rs:{GATHER_LINE} (work-item 37)"
    );
    assert_eq!(derived.to_vec(), Err(Error::Fault(message.clone())));
    assert_fails(out.to_vec(), &[&message]);
    assert_fails(device.finish(), &[&message]);
    assert_eq!(
        (unrelated.to_vec()?, x.to_vec()?),
        (indices.clone(), vec![7; 1000])
    );

    out.slice_mut(..32).fill(1)?;
    assert_eq!(out.slice(..32).to_vec()?, [1; 32]);
    device.launch(32, bump(&mut out.slice_mut(32..)))?;
    assert_fails(out.to_vec(), &[&message]);
    device.launch(64, copy(&at, &mut derived))?;
    assert_eq!(derived.to_vec()?, indices);
    device.finish()
}

#[test]
fn a_new_queue_does_not_inherit_the_faults_of_a_dropped_one() -> Result<()> {
    let device = fresh_device();
    let mut x = device.zeros::<i32>(1)?;
    device.new_queue()?.launch(2, bump(&mut x))?;
    device.new_queue()?.finish()?;
    assert_fails(x.to_vec(), &["x[1]"]);
    Ok(())
}

#[test]
fn an_overrun_of_a_slice_leaves_its_neighbours_alone() -> Result<()> {
    let device = device();
    let mut all = device.zeros::<i32>(9)?;
    device.launch(5, bump(&mut all.slice_mut(3..6)))?;
    assert_eq!(
        (all.slice(..3).to_vec()?, all.slice(6..).to_vec()?),
        (vec![0; 3], vec![0; 3])
    );
    assert_fails(all.to_vec(), &["`bump` wrote x[", "3 elements"]);
    Ok(())
}

#[test]
fn every_kind_of_access_is_covered() -> Result<()> {
    let device = device();
    macro_rules! check {
        ($($kernel:ident),*) => {$(
            let mut all = device.zeros::<i32>(12)?;
            device.launch(1, $kernel(&mut all.slice_mut(4..8), 3))?;
            assert_eq!(all.to_vec()?, [0, 0, 0, 0, 0, 0, 0, 5, 0, 0, 0, 0], stringify!($kernel));
            device.launch(1, $kernel(&mut all.slice_mut(4..8), 4))?;
            assert_fails(all.to_vec(), &[stringify!($kernel), "elements"]);
            assert_eq!(all.slice(8..).to_vec()?, [0; 4], stringify!($kernel));
        )*};
    }
    check!(
        through_helper,
        in_private,
        in_constant,
        in_local,
        in_field,
        by_vstore,
        by_atomic,
        by_cast,
        by_async_copy,
        in_loop,
        after_goto
    );
    Ok(())
}

#[test]
fn overflow_misalignment_and_unset_pointers_are_faults() -> Result<()> {
    let device = device();
    let mut o = device.zeros::<i32>(4)?;
    device.launch(1, overflowing(&mut o, 1 << 30))?;
    assert_fails(device.finish(), &["o[-2147483648]"]);
    device.launch(1, unset(&mut o, 0))?;
    assert_fails(device.finish(), &["uninitialised pointer"]);

    let mut floats = device.zeros::<f32>(12)?;
    device.launch(1, widened(&mut floats.slice_mut(1..), 3))?;
    assert_eq!(floats.slice(3..9).to_vec()?, [0.0, 1.0, 1.0, 1.0, 1.0, 0.0]);
    device.launch(1, widened(&mut floats.slice_mut(1..), 4))?;
    assert_fails(device.finish(), &["not aligned to 16"]);
    Ok(())
}

#[test]
fn a_barrier_must_be_reached_by_the_whole_group() -> Result<()> {
    let device = device();
    for (n, is_correct) in [(16, true), (8, true), (11, false)] {
        let mut all = device.zeros::<i32>(16)?;
        device.launch(
            Grid::new(16).local(8),
            early(&mut all.slice_mut(..n), n as i32),
        )?;
        assert_eq!(all.slice(n..).to_vec()?, vec![0; 16 - n]);
        if is_correct {
            assert_eq!(all.slice(..n).to_vec()?, vec![1; n])
        } else {
            assert_fails(all.to_vec(), &["`early`", "barrier"])
        }
    }
    Ok(())
}

#[test]
fn large_private_arrays_get_groups_that_fit() -> Result<()> {
    let device = device();
    let mut o = device.zeros::<i32>(1025)?;
    o.slice_mut(..1).fill(3)?;
    if device.kind() == DeviceKind::Cpu {
        assert_fails(
            device.launch(Grid::new(1024).local(1024), hungry(&mut o)),
            &["`hungry`", "1024"],
        );
    }
    device.launch(64, hungry(&mut o))?;
    assert_eq!(o.slice(1..65).to_vec()?, [6; 64]);
    Ok(())
}

#[test]
fn a_strongly_aligned_struct_can_be_passed_by_value() -> Result<()> {
    let (device, value) = (
        device(),
        Wide {
            values: std::array::from_fn(|index| index as i32),
        },
    );
    let mut all = device.zeros(2)?;
    device.launch(1, keep(1, value, &mut all))?;
    assert_eq!(all.to_vec()?, [Wide::default(), value]);
    Ok(())
}

#[test]
fn images_of_each_shape_are_covered() -> Result<()> {
    let device = device();
    let pixels: Vec<[f32; 4]> = (0..12).map(|index| [index as f32; 4]).collect();
    let (line, from) = (
        Image1d::upload(&device, [2], &pixels[10..])?,
        Image2dArray::upload(&device, [2, 3, 2], &pixels)?,
    );
    let mut to = Image3d::<[f32; 4]>::zeros(&device, [2, 3, 2])?;
    let result = device.launch(to.size(), layers(&line, &from, &mut to));
    if !device.supports("cl_khr_3d_image_writes") {
        assert_fails(result, &["3-D image writes"]);
        return Ok(());
    }
    assert_eq!(
        to.to_vec()?,
        (0..12)
            .map(|index| [(index + 10 + index % 2) as f32; 4])
            .collect::<Vec<_>>()
    );
    device.launch([2, 3, 3], layers(&line, &from, &mut to))?;
    assert_fails(to.to_vec(), &["read image from at z = 2"]);
    Ok(())
}

#[test]
fn image_writes_are_covered() -> Result<()> {
    let device = device();
    let mut picture = Image2d::<[f32; 4]>::zeros(&device, [3, 2])?;
    device.launch(picture.size(), paint(&mut picture))?;
    assert_eq!(picture.to_vec()?, [[1.0; 4]; 6]);
    device.launch([3, 3], paint(&mut picture))?;
    assert_fails(
        picture.to_vec(),
        &["wrote image picture at y = 2", "height is 2"],
    );
    Ok(())
}

#[test]
fn a_buffer_image_works_with_other_memory_and_never_crashes_alone() -> Result<()> {
    cl_kernel! {
        kernel void alone(write_only image1d_buffer_t line) {
            write_imagef(line, (int)get_global_id(0), (float4)(1.0f));
        }
        kernel void load(global const float4* from, write_only image1d_buffer_t line) {
            write_imagef(line, (int)get_global_id(0), from[get_global_id(0)]);
        }
        kernel void store(read_only image1d_buffer_t line, global float* to) {
            to[get_global_id(0)] = read_imagef(line, (int)get_global_id(0)).y;
        }
    }
    let device = device();
    let mut line = cl_kernel::Image1dBuffer::<[f32; 4]>::zeros(&device, [2])?;
    let mut numbers = device.upload(&[0f32, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0])?;
    device.launch(2, load(&numbers.cast()?, &mut line))?;
    device.launch(2, store(&line, &mut numbers))?;
    assert_eq!(numbers.slice(..3).to_vec()?, [1.0, 5.0, 2.0]);

    match device.launch(2, alone(&mut line)) {
        Ok(()) => assert_eq!(line.to_vec()?, [[1.0; 4]; 2]),
        refused => assert_fails(refused, &["`line`", "PoCL before 7"]),
    }
    device.launch(3, load(&device.zeros(3)?, &mut line))?;
    assert_fails(line.to_vec(), &["wrote image line at x = 2"]);
    Ok(())
}

#[test]
fn a_launch_that_passes_the_host_test_runs_without_guards() -> Result<()> {
    let (device, n) = (fresh_device(), 8);
    let values: Vec<i32> = (0..64).collect();
    let expected: Vec<i32> = (0..64)
        .map(|at| {
            (0..n)
                .map(|k| values[at / n * n + k] * values[k * n + at % n])
                .sum()
        })
        .collect();
    let (a, mut c) = (device.upload(&values)?, device.zeros(64)?);
    for tile in [4, 2] {
        device.launch(
            Grid::new([n, n]).local([tile, tile]),
            matmul(&a, &a, &mut c, 8).define("T", tile),
        )?;
        assert_eq!(c.to_vec()?, expected);
    }
    device.launch(Grid::new(63).offset(1), shift(&a, &mut c))?;
    assert_eq!(c.slice(1..).to_vec()?, values[..63]);
    assert_eq!(device.__statistics().guarded_launches.load(Relaxed), 0);
    device.launch(
        Grid::new([n, n]).local([4, 4]),
        matmul(&a, &a, &mut c, 8).define("T", 2),
    )?;
    assert_fails(c.to_vec(), &["`matmul`", "elements"]);
    Ok(())
}

#[test]
fn a_fault_is_not_lost_among_thousands_of_launches() -> Result<()> {
    let device = device();
    let (good, bad, x) = (
        device.upload(&[0])?,
        device.upload(&[-1])?,
        device.upload(&[9])?,
    );
    let (mut fine, mut spoiled) = (device.zeros(1)?, device.zeros(1)?);
    for round in 0..3000 {
        device.launch(1, gather(&good, &x, &mut fine))?;
        if round == 700 {
            device.launch(1, gather(&bad, &x, &mut spoiled))?;
        }
    }
    assert_eq!(fine.to_vec()?, [9]);
    assert_fails(spoiled.to_vec(), &["x[-1]"]);
    assert_fails(
        device
            .launch_with_event(1, gather(&bad, &x, &mut fine))?
            .wait(),
        &["x[-1]"],
    );
    Ok(())
}

cl_kernel! { #![cl(file = "tests/kernels/guarded.cl", allow(warnings))] }

#[test]
fn the_guarded_copy_keeps_the_meaning_of_unusual_code() -> Result<()> {
    let (device, mut out) = (device(), device().zeros(4)?);
    device.launch(1, constructs(&device.upload(&[2, 0, 0, 1])?, &mut out))?;
    assert_eq!(
        out.to_vec()?,
        [7 + 3 + 20, 13 + 5, 100 + i32::from(b'c'), 5 + 2 + 3 + 2]
    );
    Ok(())
}

#[test]
fn a_loop_with_a_barrier_must_end_for_the_whole_group_at_once() -> Result<()> {
    let (device, grid) = (device(), Grid::new(4).local(4));
    let (x, mut out) = (device.upload(&[1, 2, 3, 4, 5, 6, 7, 8])?, device.zeros(4)?);
    device.launch(grid, uneven(&x, 8, &mut out))?;
    assert_eq!(out.to_vec()?, [36; 4]);
    device.launch(grid, uneven(&x, 6, &mut out))?;
    assert_fails(out.to_vec(), &["`uneven` has a barrier", "guarded.cl"]);
    Ok(())
}

cl_kernel! {
    __attribute__((noinline)) int plain_at(local const int* tile, int at) { return tile[at & 63]; }
    static __attribute__((noinline)) int static_at(local const int* tile, int at) { return tile[at & 63]; }

    kernel void neighbours_guarded(global const int* at, global int* out) {
        local int tile[64];
        int id = get_local_id(0);
        tile[id & 63] = id + 1;
        barrier(CLK_LOCAL_MEM_FENCE);
        out[at[id]] = plain_at(tile, id) + plain_at(tile, id + 1);
    }
    kernel void neighbours_static(global int* out) {
        local int tile[64];
        int id = get_local_id(0);
        tile[id & 63] = id + 1;
        barrier(CLK_LOCAL_MEM_FENCE);
        out[id] = static_at(tile, id) + static_at(tile, id + 1);
    }
}

#[test]
fn a_helper_that_is_not_inlined_sees_the_groups_local_array() -> Result<()> {
    let device = device();
    let grid = Grid::new(64).local(64);
    let expected: Vec<i32> = (0..64).map(|id| id + (id + 1) % 64 + 2).collect();
    let at = device.upload(&(0..64).collect::<Vec<_>>())?;
    let mut guarded = device.zeros(64)?;
    device.launch(grid, neighbours_guarded(&at, &mut guarded))?;
    assert_eq!(guarded.to_vec()?, expected);
    let mut unguarded = device.zeros(64)?;
    device.launch(grid, neighbours_static(&mut unguarded))?;
    assert_eq!(unguarded.to_vec()?, expected);
    Ok(())
}

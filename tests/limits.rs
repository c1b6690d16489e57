//! What a device and a kernel say about themselves.

mod common;

use cl_kernel::opencl3::device::Device as RawDevice;
use cl_kernel::{DeviceKind, Error, Grid, Local, Program, cl_kernel};
use common::{assert_fails, device};

cl_kernel! {
    #define WORDS 16

    kernel void group_sizes(global uint* out) { out[get_global_id(0)] = get_local_size(0); }

    kernel void staged(global int* x, local int* extra) {
        local int own[WORDS];
        own[0] = x[0];
        extra[0] = x[1];
        barrier(CLK_LOCAL_MEM_FENCE);
        x[2] = own[x[3] % WORDS] + extra[0];
    }

    kernel void roomy(global int* x) {
        int seed = x[get_global_id(0)];
        int table[8192];
        for (int i = 0; i < 8192; i++) table[i] = i ^ seed;
        x[get_global_id(0)] = table[seed & 8191];
    }

    kernel __attribute__((reqd_work_group_size(4, 2, 1))) void fixed(global int* x) { x[0] = 1; }
}

#[test]
fn a_device_says_what_opencl3_says() {
    let device = device();
    let raw = RawDevice::new(device.raw_id());
    let limits = device.limits();
    assert_eq!(
        limits.compute_units,
        raw.max_compute_units().unwrap() as usize
    );
    assert_eq!(
        limits.global_memory,
        raw.global_mem_size().unwrap() as usize
    );
    assert_eq!(
        limits.max_allocation,
        raw.max_mem_alloc_size().unwrap() as usize
    );
    assert_eq!(limits.local_memory, raw.local_mem_size().unwrap() as usize);
    assert_eq!(
        limits.constant_memory,
        raw.max_constant_buffer_size().unwrap() as usize
    );
    assert_eq!(limits.max_group_size, raw.max_work_group_size().unwrap());
    assert_eq!(
        limits.max_group_sides[..],
        raw.max_work_item_sizes().unwrap()
    );

    assert_eq!(device.vendor(), raw.vendor().unwrap().trim());
    assert_eq!(device.version(), raw.version().unwrap().trim());
    assert_eq!(
        device.language_version(),
        raw.opencl_c_version().unwrap().trim()
    );
    assert_eq!(
        device.driver_version(),
        raw.driver_version().unwrap().trim()
    );
    let extensions = raw.extensions().unwrap();
    assert_eq!(
        device.extensions(),
        Vec::from_iter(extensions.split_whitespace())
    );
}

#[test]
fn the_largest_group_launches_and_a_larger_one_does_not() {
    let device = device();
    let mut out = device.zeros::<u32>(1 << 16).unwrap();
    let limits = device.kernel_limits(&group_sizes(&mut out)).unwrap();
    let most = limits.max_group_size;
    assert!((1..=most).contains(&limits.preferred_group_multiple));
    assert_eq!(out.to_vec().unwrap()[0], 0, "asking runs nothing");

    let mut launch =
        |size: usize| device.launch(Grid::new(size).local(size), group_sizes(&mut out));
    launch(most).unwrap();
    assert_fails(launch(most + 1), &["exceeds"]);
    assert_eq!(out.to_vec().unwrap()[0] as usize, most);
}

#[test]
fn local_memory_counts_defines_and_arguments() {
    let device = device();
    let mut x = device.zeros::<i32>(4).unwrap();
    let mut bytes = |words: usize, extra: usize| {
        let launch = staged(&mut x, Local::new(extra)).define("WORDS", words);
        device.kernel_limits(&launch).unwrap().local_memory
    };
    assert!((4100..4400).contains(&bytes(1024, 1)));
    assert_eq!(bytes(1024, 101) - bytes(1024, 1), 400);
    assert!(bytes(16, 1) < 400);
}

#[test]
fn private_memory_and_a_required_size_limit_the_group() {
    let device = device();
    let mut x = device.zeros::<i32>(4096).unwrap();
    assert_eq!(
        device.kernel_limits(&fixed(&mut x)).unwrap().max_group_size,
        8
    );

    let limits = device.kernel_limits(&roomy(&mut x)).unwrap();
    assert!(limits.private_memory >= 4 * 8192, "{limits:?}");
    let grid = Grid::new(limits.max_group_size).local(limits.max_group_size);
    device.launch(grid, roomy(&mut x)).unwrap();
    device.finish().unwrap();
}

#[test]
fn a_kernel_made_at_run_time_has_limits_or_an_error() {
    let device = device();
    let source = "#define N 1\nkernel void one(global int* x) { x[0] = N; }";
    let kernel = Program::from_source(source).unwrap().kernel("one").unwrap();
    let mut x = device.zeros::<i32>(1).unwrap();
    let limits = device.kernel_limits(&kernel.call((&mut x,))).unwrap();
    assert_eq!(limits.local_memory, 0);

    let broken = kernel.call((&mut x,)).define("N", "missing");
    assert_fails(device.kernel_limits(&broken), &["missing"]);
}

#[test]
fn a_kernel_that_fits_no_group_is_an_error() {
    let device = device();
    let mut x = device.zeros::<i32>(2).unwrap();
    let mut limits = |source: &str| {
        let kernel = Program::from_source(source).unwrap().kernel("k").unwrap();
        device.kernel_limits(&kernel.call((&mut x,)))
    };

    let roomy = "kernel void k(global int* x) {
        int table[1 << 22];
        for (int i = 0; i < 1 << 22; i++) table[i] = i ^ x[0];
        x[0] = table[x[1] & 1023];
    }";
    // Only a CPU keeps private memory on a stack.
    if device.kind() == DeviceKind::Cpu {
        assert_fails(limits(roomy), &["`k`", "private memory"]);
    }

    let wide = "kernel __attribute__((reqd_work_group_size(128, 128, 1)))
        void k(global int* x) { x[0] = 1; }";
    match limits(wide) {
        // A driver may refuse it first, in words of its own.
        Err(Error::Build { .. }) => {}
        refused => assert_fails(refused, &["`k`", "reqd_work_group_size"]),
    }
}

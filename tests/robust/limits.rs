//! Past a limit there is a clear error, and no crash.

use crate::add;
use crate::common::{assert_fails, device, fresh_device, with_environment};
use crate::mock::{OUT_OF_RESOURCES, PLATFORM_NAME, with_mock};
use cl_kernel::{Device, DeviceKind, Error, Grid, Image2d, Result, cl_kernel};

const MAX_PARAMETER_SIZE: u32 = 0x1017;
const MAX_CONSTANT_BUFFER_SIZE: u32 = 0x1020;
const DEVICE_VERSION: u32 = 0x102F;

cl_kernel! {
    typedef struct { int all[252]; } Large;
    kernel void overfull(Large large, global int* a, global int* b, global int* c) { *a = *b = *c = 1; }
    kernel void tables(constant int* first, constant int* second, global int* out) {
        out[0] = first[0] + second[0];
    }
}

#[test]
fn too_many_groups() -> Result<()> {
    let device = device();
    let mut x = device.zeros(1)?;
    for grid in [
        Grid::new(1 << 32).local(1),
        Grid::new([1 << 16, 1 << 16]).local([1, 1]),
        Grid::new(1 << 50),
    ] {
        let result = device.launch(grid, add(1, &mut x));
        assert!(matches!(result, Err(Error::Launch(_))), "{result:?}");
        assert_fails(result, &["`add`", "groups", "4294967295"]);
    }
    Ok(())
}

#[test]
#[ignore = "it needs two buffers of 5 GiB"]
fn fills_and_copies_reach_beyond_32_bits() -> Result<()> {
    let device = device();
    let len = (5 << 30) + 3;
    let places = [7, (1 << 30) - 1, 1 << 30, 1 << 31, 1 << 32, len - 1];
    let check = |x: &cl_kernel::Slice<u8>, expected: u8| -> Result<()> {
        for at in places {
            assert_eq!(x.slice(at..=at).to_vec()?, [expected], "at {at}");
        }
        Ok(())
    };

    let mut x = device.zeros::<u8>(len)?;
    x.slice_mut(7..).fill(9)?;
    check(&x, 9)?;
    assert_eq!(x.slice(..7).to_vec()?, [0; 7]);
    check(&x.try_clone()?, 9)?;
    let late = (1 << 32) + 8;
    x.slice_mut(late..late + 4)
        .cast_mut()?
        .fill(u16::from_ne_bytes([1, 2]))?;
    assert_eq!(x.slice(late - 1..late + 5).to_vec()?, [9, 1, 2, 1, 2, 9]);
    // It gets the clone's memory, if the pool keeps that much.
    check(&device.zeros(len)?, 0)
}

#[test]
fn each_of_64_queues_can_have_events() -> Result<()> {
    let first = fresh_device();
    let mut x = first.zeros(1)?;
    let mut queues = vec![first.clone()];
    for _ in 1..64 {
        queues.push(first.new_queue()?);
    }
    for queue in &queues {
        queue.launch_with_event(1, add(1, &mut x))?.wait()?;
    }
    assert_eq!(x.to_vec()?, [64]);
    assert_fails(first.new_queue(), &["at most 64 queues"]);
    queues.pop();
    first.new_queue().map(drop)
}

/// Leaves this process 200 MiB more address space.
fn leave_little_memory() {
    unsafe extern "C" {
        fn setrlimit(resource: i32, limits: *const [u64; 2]) -> i32;
    }
    const ADDRESS_SPACE: i32 = 9;
    let sizes = std::fs::read_to_string("/proc/self/statm").unwrap();
    let pages: u64 = sizes.split(' ').next().unwrap().parse().unwrap();
    let limits = [pages * 4096 + (200 << 20); 2];
    // SAFETY: the pointer is to the two limits.
    assert_eq!(unsafe { setrlimit(ADDRESS_SPACE, &limits) }, 0);
}

#[test]
fn memory_that_the_host_cannot_back() {
    with_environment(&[], || {
        let device = device();
        let large = device.zeros::<u8>(400 << 20).unwrap();
        large.slice(..1).to_vec().unwrap();
        leave_little_memory();

        let mut results = vec![
            large.to_vec().map(drop),
            device.pinned::<u8>(400 << 20).map(drop),
            Image2d::<[f32; 4]>::zeros(&device, [8192, 4096]).map(drop),
        ];
        if device.kind() == DeviceKind::Cpu {
            let buffer = device.zeros::<u8>(500 << 20);
            results.push(buffer.and_then(|mut buffer| buffer.slice_mut(..1).write(&[1])));
        }
        for result in results {
            assert!(matches!(result, Err(Error::OutOfMemory(_))), "{result:?}");
        }
        assert_eq!(device.upload(&[1]).unwrap().to_vec().unwrap(), [1]);
    });
}

#[test]
fn too_many_bytes_of_arguments_for_the_mock() {
    with_mock(|mock| {
        mock.answer(MAX_PARAMETER_SIZE, &1024usize.to_ne_bytes());
        let device = Device::best().unwrap();
        let [mut a, mut b, mut c] = [0; 3].map(|_| device.zeros(1).unwrap());
        let result = device.launch(1, overfull(Large::default(), &mut a, &mut b, &mut c));
        assert!(matches!(result, Err(Error::Launch(_))), "{result:?}");
        assert_fails(result, &["`overfull`", "1032 bytes", "1024"]);
    });
}

#[test]
fn hidden_arguments_count_where_the_mock_is_not_pocl() {
    cl_kernel! {
        typedef struct { int all[250]; } Nearly;
        kernel void tight(Nearly nearly, global const int* at, global int* out) { out[at[0]] = 1; }
    }
    with_mock(|mock| {
        mock.answer(PLATFORM_NAME, b"another\0");
        let device = Device::best().unwrap();
        let id = device.opencl3_context().unwrap().default_device();
        let limit = cl_kernel::opencl3::device::Device::new(id).max_parameter_size();
        let at = device.zeros(1).unwrap();
        let mut out = device.zeros(1).unwrap();
        let result = device.launch(1, tight(Nearly::default(), &at, &mut out));
        if limit.unwrap() == 1024 {
            assert_fails(result, &["`tight`", "1016 bytes", "bounds", "1024"]);
        } else {
            assert_eq!(result.and_then(|()| out.to_vec()), Ok(vec![1]));
        }
    });
}

#[test]
fn too_much_constant_memory_in_all_for_the_mock() {
    with_mock(|mock| {
        mock.answer(MAX_CONSTANT_BUFFER_SIZE, &4096u64.to_ne_bytes());
        let device = Device::best().unwrap();
        let table = device.upload(&[2; 1000]).unwrap();
        let mut out = device.zeros(1).unwrap();
        device.launch(1, tables(&table, &table, &mut out)).unwrap();
        assert_eq!(out.to_vec().unwrap(), [4]);

        mock.fail(c"clEnqueueNDRangeKernel", 0, OUT_OF_RESOURCES);
        let result = device.launch(1, tables(&table, &table, &mut out));
        assert!(matches!(result, Err(Error::Launch(_))), "{result:?}");
        assert_fails(result, &["8000 bytes in all", "`second`", "4096"]);
    });
}

#[test]
fn a_mock_of_opencl_1_1_is_neither_chosen_nor_adopted() {
    with_mock(|mock| {
        let context = Device::best().unwrap().opencl3_context().unwrap();
        mock.answer(DEVICE_VERSION, b"OpenCL 1.1 old\0");
        for result in [Device::all(), Device::from_opencl3_context(&context)] {
            assert!(matches!(result, Err(Error::NoDevice(_))), "{result:?}");
            assert_fails(result, &["has OpenCL 1.1", "1.2"]);
        }
    });
}

//! The algorithms on a device that lacks a type, memory or large groups.

use crate::common::{assert_fails, fresh_device};
use crate::mock::{Mock, OUT_OF_HOST_MEMORY, with_mock};
use cl_kernel::algorithms::*;
use cl_kernel::{Device, Error};

#[test]
fn on_a_mock_without_fp64_doubles_can_only_be_compared_and_moved() {
    with_mock(|mock| {
        mock.hide_extensions();
        let device = Device::best().unwrap();
        assert!(!device.supports("cl_khr_fp64"));

        let mut floats = device.upload(&[1.5f32, 2.0]).unwrap();
        let (x, mut out) = floats.in_place();
        inclusive_scan(&x, &mut out).unwrap();
        assert_eq!(sum(&floats).unwrap(), 5.0);
        fill_normal(&mut floats, 1).unwrap();
        assert!(max(&floats).unwrap().unwrap().abs() < 7.0);

        let mut doubles = device.upload(&[2.5f64, -1.0, 0.5]).unwrap();
        assert_fails(sum(&doubles), &["fp64"]);
        assert_fails(fill_normal(&mut doubles, 1), &["fp64"]);
        let (x, mut out) = doubles.in_place();
        assert_fails(inclusive_scan(&x, &mut out), &["fp64"]);

        assert_eq!(argmin(&doubles).unwrap(), Some(1));
        let counts = histogram(&doubles, -2.0..4.0, 3).unwrap();
        assert_eq!(counts.to_vec().unwrap(), [1, 1, 1]);
        sort(&mut doubles).unwrap();
        let chosen = select(&doubles, &device.upload(&[1, 0, 1]).unwrap()).unwrap();
        assert_eq!(chosen.to_vec().unwrap(), [-1.0, 2.5]);
    });
}

/// Each algorithm on a device that says it is a GPU, against the CPU.
fn check_each_on_a_gpu(mock: &Mock) {
    let device = mock.gpu();
    let host = Vec::from_iter((0..20_000u32).map(|i| i * 7919 % 1000));
    let mut x = device.upload(&host).unwrap();
    let plus = Operator::<u32>::new("a + b").unwrap();

    let total = host.iter().sum();
    assert_eq!(sum(&x).unwrap(), total);
    assert_eq!(reduce(&x, &plus).unwrap(), Some(total));
    assert_eq!(argmax(&x).unwrap(), host.iter().position(|&x| x == 999));
    let counts = histogram(&x, 0..1000, 2).unwrap();
    assert_eq!(counts.to_vec().unwrap(), [10_000; 2]);
    let chosen = Vec::from_iter(host.iter().copied().filter(|&x| x != 0));
    assert!(select(&x, &x).unwrap().to_vec().unwrap() == chosen);

    let mut running = host.clone();
    for i in 1..running.len() {
        running[i] += running[i - 1];
    }
    for has_operator in [false, true] {
        let mut scanned = x.try_clone().unwrap();
        let (input, mut output) = scanned.in_place();
        match has_operator {
            true => inclusive_scan_with(&input, &mut output, &plus).unwrap(),
            false => inclusive_scan(&input, &mut output).unwrap(),
        }
        assert!(scanned.to_vec().unwrap() == running);
    }

    let mut order = Vec::from_iter(0..host.len() as u32);
    let large_values = |order: &[u32]| Vec::from_iter(order.iter().map(|&i| [i; 5]));
    let mut values = device.upload(&large_values(&order)).unwrap();
    order.sort_by_key(|&i| host[i as usize]);
    sort_by_key(&mut x.try_clone().unwrap(), &mut values).unwrap();
    assert!(values.to_vec().unwrap() == large_values(&order));
    sort(&mut x).unwrap();
    assert!(x.to_vec().unwrap() == Vec::from_iter(order.iter().map(|&i| host[i as usize])));

    let mut floats = device.zeros::<f32>(20_000).unwrap();
    fill_uniform(&mut floats, 1).unwrap();
    let mean = floats.to_vec().unwrap().iter().sum::<f32>() / 20_000.0;
    assert!((mean - 0.5).abs() < 0.01, "{mean}");
}

#[test]
fn on_a_mock_whose_kernels_allow_half_the_group_each_algorithm_works() {
    with_mock(|mock| {
        mock.kernel_group.set(128);
        check_each_on_a_gpu(mock);
    });
}

#[test]
fn on_a_mock_whose_kernels_allow_less_than_a_warp_each_algorithm_works() {
    with_mock(|mock| {
        mock.kernel_group.set(16);
        check_each_on_a_gpu(mock);
    });
}

/// Lets the sort make one more buffer each time, until that is enough.
fn sort_with_ever_more_memory<const WORDS: usize>(mock: &Mock) {
    let descending = Vec::from_iter((0..120_000u32).rev());
    let host_values = Vec::from_iter(descending.iter().map(|&key| [key; WORDS]));
    let device = fresh_device();
    let mut keys = device.upload(&descending).unwrap();
    let mut values = device.upload(&host_values).unwrap();

    for buffers in 0.. {
        mock.fail(c"clCreateBuffer", buffers, OUT_OF_HOST_MEMORY);
        let result = sort_by_key(&mut keys, &mut values);
        mock.recover();
        let Err(error) = result else {
            assert!(buffers > 1, "it should need scratch memory");
            break;
        };
        assert!(matches!(error, Error::OutOfMemory(_)), "{error}");
        assert!(keys.to_vec().unwrap() == descending);
        assert!(values.to_vec().unwrap() == host_values);
    }
    assert!(keys.to_vec().unwrap().iter().eq(descending.iter().rev()));
    assert!(values.to_vec().unwrap().iter().eq(host_values.iter().rev()));
}

#[test]
fn a_sort_that_a_mock_denies_memory_changes_nothing() {
    with_mock(|mock| {
        sort_with_ever_more_memory::<1>(mock);
        sort_with_ever_more_memory::<5>(mock);
    });
}

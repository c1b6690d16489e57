//! Wrong arguments, faults and scratch memory, for the reductions, the scans and `select`.

use crate::common::*;
use cl_algorithms::*;
use cl_runtime::{Buffer, Result, Slice};
use std::sync::atomic::Ordering::Relaxed;

type Scan = fn(&Slice<i32>, &mut Slice<i32>) -> Result<()>;

fn plus() -> &'static Operator<i32> {
    static PLUS: std::sync::OnceLock<Operator<i32>> = std::sync::OnceLock::new();
    PLUS.get_or_init(|| Operator::new("a + b").unwrap())
}

const SCANS: [Scan; 4] = [
    inclusive_scan,
    exclusive_scan,
    |x, out| inclusive_scan_with(x, out, plus()),
    |x, out| exclusive_scan_with(x, out, 0, plus()),
];

/// The outcome of each function that gives a result, with `odd` in each place in turn.
fn outcomes(odd: &Slice<i32>, good: &Slice<i32>) -> Vec<Result<()>> {
    let read = |buffer: Buffer<i32>| buffer.to_vec().map(drop);
    vec![
        sum(odd).map(drop),
        min(odd).map(drop),
        max(odd).map(drop),
        argmin(odd).map(drop),
        argmax(odd).map(drop),
        reduce(odd, plus()).map(drop),
        dot(odd, good).map(drop),
        dot(good, odd).map(drop),
        select(odd, good).and_then(read),
        select(good, odd).and_then(read),
    ]
}

#[test]
fn lengths_that_differ_are_refused_before_anything_is_written() {
    let device = device();
    let x = device.upload(&[1, 2, 3]).unwrap();
    let mut out = device.upload(&[7, 8]).unwrap();
    for scan in SCANS {
        assert_fails(scan(&x, &mut out), &["_scan", "`x` has 3", "`out` has 2"]);
    }
    assert_fails(dot(&x, &out), &["`dot`", "`y` has 2"]);
    assert_fails(select(&x, &out), &["`select`", "`flags` has 2"]);
    assert_eq!(out.to_vec().unwrap(), [7, 8]);
}

#[test]
fn a_slice_out_of_range_is_not_taken_for_an_empty_one() {
    let device = device();
    let x = device.upload(&[1, 2, 3]).unwrap();
    let mut out = device.zeros(0).unwrap();
    for outcome in outcomes(&x.slice(2..9), &x.slice(..0)) {
        assert_fails(outcome, &["2..9"]);
    }
    for scan in SCANS {
        assert_fails(scan(&x.slice(2..9), &mut out), &["2..9"]);
        assert_fails(scan(&x.slice(..0), &mut out.slice_mut(2..9)), &["2..9"]);
    }
}

#[test]
fn buffers_of_two_devices_are_refused() {
    let x = device().upload(&[1, 2]).unwrap();
    let mut other = fresh_device().upload(&[3, 4]).unwrap();
    assert_fails(dot(&x, &other), &["one device"]);
    assert_fails(select(&x, &other), &["one device"]);
    for scan in SCANS {
        assert_fails(scan(&x, &mut other), &["one device"]);
    }
}

#[test]
fn a_fault_on_an_input_carries_over_and_one_on_the_output_goes() {
    in_each_shape(|device| {
        let long = if is_slow(device) { 5000 } else { 2_000_000 };
        for len in [0, 5, long] {
            let good = device.upload(&vec![1; len]).unwrap();
            let mut spoilt = good.try_clone().unwrap();
            spoil(&mut spoilt);
            for outcome in outcomes(&spoilt, &good) {
                assert_fails(outcome, &["spoil"]);
            }

            let mut out = device.zeros(len).unwrap();
            for scan in SCANS {
                scan(&spoilt, &mut out).unwrap();
                assert_fails(out.to_vec(), &["spoil"]);
                scan(&good, &mut out).unwrap();
                assert_eq!(out.to_vec().unwrap().len(), len);
            }
        }
    });
}

#[test]
fn a_fault_carries_over_however_few_are_selected() {
    in_each_shape(|device| {
        for (len, chosen) in [(1, 0), (3, 0), (100, 0), (100, 1)] {
            let mut x = device.zeros::<i32>(len).unwrap();
            spoil(&mut x);
            let mut flags = device.zeros::<i32>(len).unwrap();
            flags.slice_mut(..chosen).fill(1).unwrap();
            assert_fails(select(&x, &flags).unwrap().to_vec(), &["spoil"]);
        }
    });
}

#[test]
fn scratch_memory_comes_from_the_pool() {
    in_shapes_of(&fresh_device(), |device| {
        let len = if is_slow(device) { 9000 } else { 2_000_000 };
        let mut x = device.upload(&vec![1; len]).unwrap();
        let mut out = device.zeros(len).unwrap();
        let mut allocations = Vec::new();
        for round in 0..3 {
            // Each round selects another number of elements.
            x.slice_mut(..100 + round).fill(0).unwrap();
            for outcome in outcomes(&x, &x) {
                outcome.unwrap();
            }
            for scan in SCANS {
                scan(&x, &mut out).unwrap();
            }
            allocations.push(device.__statistics().allocations.load(Relaxed));
        }
        assert_eq!(allocations[2], allocations[0]);
    });
}

//! `inclusive_scan` and `exclusive_scan`.

use crate::common::*;
use cl_algorithms::{exclusive_scan, inclusive_scan, sum};
use cl_runtime::Device;

/// The sum of each prefix, from the empty one to the whole.
fn prefix_sums<T: Exact>(x: &[T]) -> Vec<T> {
    let mut sums = vec![T::default()];
    for (index, &x) in x.iter().enumerate() {
        sums.push(sums[index].plus(x));
    }
    sums
}

fn check<T: Exact>(device: &Device, x: &[T], offsets: [usize; 2]) {
    let sums = prefix_sums(x);
    let input = Fenced::new(device, offsets[0], x);
    let mut out = Fenced::new(device, offsets[1], x);
    inclusive_scan(&input.slice(), &mut out.slice_mut()).unwrap();
    assert_same(&out.to_vec(), &sums[1..]);
    exclusive_scan(&input.slice(), &mut out.slice_mut()).unwrap();
    assert_same(&out.to_vec(), &sums[..x.len()]);
    assert_same(&input.to_vec(), x);
}

fn scans<T: Exact>(device: &Device) {
    let mut random = Random::new(3);
    for len in lengths_for::<T>(device) {
        // Offsets of 4 and 8 leave vectors aligned.
        let offsets = [(); 2].map(|()| [1, 4, 6, 8][random.below(4)]);
        check::<T>(device, &summands(&mut random, len), offsets);
    }
}

#[test]
fn running_sums_are_exact_in_every_type() {
    in_each_shape(|device| {
        for_each_element!(scans(device));
    });
}

#[test]
fn a_scan_can_have_three_levels() {
    in_each_shape(|device| {
        let len = if is_slow(device) { 20_000 } else { 8_500_001 };
        let mut random = Random::new(4);
        let x: Vec<u64> = random.elements(len);
        let mut buffer = device.upload(&x).unwrap();
        let (input, mut out) = buffer.in_place();
        inclusive_scan(&input, &mut out).unwrap();
        assert!(buffer.to_vec().unwrap() == prefix_sums(&x)[1..]);
    });
}

fn overlapping(device: &Device) {
    let mut random = Random::new(5);
    for len in lengths(device).into_iter().filter(|&len| len > 0) {
        let x: Vec<u32> = random.elements(len);
        let sums = prefix_sums(&x);
        let mut buffer = device.upload(&x).unwrap();
        let (input, mut out) = buffer.in_place();
        exclusive_scan(&input, &mut out).unwrap();
        assert_same(&buffer.to_vec().unwrap(), &sums[..len]);

        buffer.write(&x).unwrap();
        let (input, mut out) = buffer.in_place();
        inclusive_scan(&input.slice(..len - 1), &mut out.slice_mut(1..)).unwrap();
        assert_same(&buffer.to_vec().unwrap()[1..], &sums[1..len]);
    }
}

#[test]
fn the_output_may_overlap_the_input() {
    in_each_shape(overlapping);
}

#[test]
fn long_running_sums_of_floats_are_accurate_and_repeat() {
    in_each_shape(|device| {
        let len = if is_slow(device) { 20_000 } else { 3_000_000 };
        let mut random = Random::new(6);
        let x: Vec<f32> = (0..len)
            .map(|_| 0.1 + random.below(100) as f32 * 1e-4)
            .collect();
        let input = device.upload(&x).unwrap();
        let mut out = device.zeros(len).unwrap();
        inclusive_scan(&input, &mut out).unwrap();
        let found = out.to_vec().unwrap();

        let mut exact = 0.0;
        for (&x, &found) in x.iter().zip(&found) {
            exact += f64::from(x);
            assert!(
                (f64::from(found) / exact - 1.0).abs() < 1e-6,
                "{found} for {exact}"
            );
        }
        for _ in 0..3 {
            inclusive_scan(&input, &mut out).unwrap();
            assert_same(&out.to_vec().unwrap(), &found);
        }
    });
}

#[test]
fn the_error_does_not_grow_with_the_length() {
    in_each_shape(|device| {
        let len = if is_slow(device) { 5000 } else { 1 << 27 };
        let mut x = device.zeros(len).unwrap();
        x.fill(0.1).unwrap();
        assert_tenths(sum(&x).unwrap(), len, 5e-7);

        let (input, mut output) = x.in_place();
        inclusive_scan(&input, &mut output).unwrap();
        for terms in [len / 5, len / 2 - 1, len] {
            let found = x.slice(terms - 1..terms).to_vec().unwrap()[0];
            assert_tenths(found, terms, 1e-6);
        }
    });
}

#[test]
fn an_infinity_or_a_nan_changes_only_later_sums() {
    in_each_shape(|device| {
        let len = if is_slow(device) { 10_000 } else { 300_000 };
        let mut x = vec![1.0f32; len];
        x[len / 3] = f32::INFINITY;
        x[len - 50] = f32::NAN;
        let mut out = device.zeros(len).unwrap();
        exclusive_scan(&device.upload(&x).unwrap(), &mut out).unwrap();
        for (found, expected) in out.to_vec().unwrap().iter().zip(prefix_sums(&x)) {
            assert_eq!(found.to_string(), expected.to_string());
        }
    });
}

#[test]
fn the_scans_pass_the_sanitizer() {
    sanitized(|device| {
        scans::<f32>(device);
        check::<u8>(device, &Random::new(7).elements(200_001), [1, 2]);
        overlapping(device);
    });
}

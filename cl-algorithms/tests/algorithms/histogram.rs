//! `histogram`.

use crate::common::*;
use cl_algorithms::{Element, Float, Integer, histogram};
use cl_runtime::Device;
use std::ops::{Bound, RangeBounds};

/// One, few, hundreds, too many for several copies, and too many for any local memory.
const BIN_COUNTS: [usize; 5] = [1, 7, 256, 5000, 1_100_003];

fn bin_counts(device: &Device) -> Vec<usize> {
    if is_slow(device) {
        return vec![7, 9000];
    }
    BIN_COUNTS.to_vec()
}

fn counted<T: Element>(
    device: &Device,
    x: &[T],
    range: impl RangeBounds<T>,
    bins: usize,
) -> Vec<u32> {
    let input = Fenced::new(device, 1 + x.len() % 16, x);
    let counts = histogram(&input.slice(), range, bins).unwrap();
    counts.to_vec().unwrap()
}

/// The counts of whole numbers in `low..end`.
fn expected(x: impl IntoIterator<Item = i128>, low: i128, end: i128, bins: usize) -> Vec<u32> {
    let mut counts = vec![0; bins];
    for value in x.into_iter().filter(|value| (low..end).contains(value)) {
        counts[((value - low) * bins as i128 / (end - low)) as usize] += 1;
    }
    counts
}

/// The whole numbers on each side of the first, the last and some other edges.
fn around_edges(random: &mut Random, low: i128, end: i128, bins: usize) -> Vec<i128> {
    let mut edges = vec![0, 1, bins - 1, bins];
    edges.extend((0..40).map(|_| random.below(bins)));
    let edge = |bin: usize| low + (end - low) * bin as i128 / bins as i128;
    let near = |bin| [-1, 0, 1].map(|step| edge(bin) + step);
    edges.into_iter().flat_map(near).collect()
}

fn integers_are_exact<T: Integer + Into<i128>>(device: &Device) {
    let mut random = Random::new(1);
    let sign = 1 << (8 * size_of::<T>() - 1);
    let least = T::__from_bits(sign).into().min(0);
    let greatest = least + 2 * i128::from(sign) - 1;
    let element = |value: i128| T::__from_bits(value as u64);
    let mut pair: Vec<i128> = random.elements::<T>(2).into_iter().map(T::into).collect();
    pair.sort();

    let ranges = [
        (least, greatest),
        (least + 1, greatest - 1),
        (pair[0], pair[1]),
        (100, 102),
        (greatest, greatest),
    ];
    for (low, high) in ranges {
        for bins in bin_counts(device) {
            if bins > 5000 && low > least {
                continue;
            }
            let mut x: Vec<T> = random.elements(100);
            x.extend(
                around_edges(&mut random, low, high + 1, bins)
                    .into_iter()
                    .map(element),
            );
            let found = counted(device, &x, element(low)..=element(high), bins);
            let values = x.iter().map(|&value| value.into());
            assert!(
                found == expected(values, low, high + 1, bins),
                "{bins} in {low}..={high}"
            );
        }
    }
}

#[test]
fn integers_are_exact_over_their_whole_range() {
    in_each_shape(|device| {
        for_each_integer!(integers_are_exact(device));
    });
}

/// All values are scaled by `unit`, a power of two, and are whole multiples of 2^-56 of it.
fn floats_are_exact_at<T: Float + Into<f64>>(device: &Device, unit: f64) {
    let mut random = Random::new(2);
    let whole = |value: T| (value.into() / unit * 2f64.powi(56)) as i128;
    for (low, high) in [(0.0, 1.0), (-3.0, 3.0), (0.1, 0.7), (-3.9, -3.8)] {
        let [low, high] = [low, high].map(|bound| T::__from_f64(bound * unit));
        let counts = if is_slow(device) {
            &[10][..]
        } else {
            &[3, 10, 49, 5000]
        };
        for &bins in counts {
            let mut x = Vec::new();
            for edge in around_edges(&mut random, whole(low), whole(high), bins) {
                let nearest = T::__from_f64(edge as f64 / 2f64.powi(56) * unit).__to_bits();
                let steps = [-1, 0, 1, 3, 20, random.below(1 << 9) as i64];
                x.extend(steps.map(|step| T::__from_bits(nearest.wrapping_add_signed(step))));
            }
            x.retain(|&value| (value.into() / unit * 2f64.powi(56)).fract() == 0.0);
            x.retain(|&value| value.into() == 0.0 || whole(value) != 0);
            let values = x.iter().map(|&value| whole(value));
            let mut counts = expected(values, whole(low), whole(high), bins);
            assert!(
                counted(device, &x, low..high, bins) == counts,
                "{bins} in {low:?}..{high:?}"
            );

            counts[bins - 1] += x.iter().filter(|&&value| value == high).count() as u32;
            assert!(
                counted(device, &x, low..=high, bins) == counts,
                "{bins} in {low:?}..={high:?}"
            );
        }
    }
}

fn floats_are_exact<T: Float + Into<f64>>(device: &Device) {
    // The least unit makes subnormals, and with the greatest a range's width overflows.
    let (least, greatest) = match size_of::<T>() {
        2 => (-16, 14),
        4 => (-130, 126),
        _ => (-1023, 1022),
    };
    for exponent in [0, least, greatest] {
        floats_are_exact_at::<T>(device, 2f64.powi(exponent));
    }
}

#[test]
fn floats_beside_an_edge_are_on_its_right_side() {
    in_each_shape(|device| {
        for_each_float!(floats_are_exact(device));
    });
}

fn special_floats<T: Float>(device: &Device) {
    let [minus_one, minus_zero, zero, one] = [-1.0, -0.0, 0.0, 1.0].map(T::__from_f64);
    let tiny = T::__from_bits(1);
    let minus_tiny = T::__from_bits(1 | minus_zero.__to_bits());
    let mut x = vec![minus_tiny, minus_zero, zero, tiny];
    x.extend([f64::NAN, -f64::NAN, f64::INFINITY, f64::NEG_INFINITY].map(T::__from_f64));
    assert_eq!(counted(device, &x, minus_one..one, 2), [1, 3]);
    assert_eq!(counted(device, &x, zero..one, 2), [3, 0]);
    assert_eq!(counted(device, &x, minus_one..zero, 2), [0, 1]);
    assert_eq!(counted(device, &x, minus_one..=minus_zero, 2), [0, 3]);
    assert_eq!(counted(device, &x, tiny..one, 2), [1, 0]);
    assert_eq!(counted(device, &x, minus_tiny..=tiny, 2), [1, 3]);
}

#[test]
fn zeros_are_equal_and_nan_is_outside() {
    in_each_shape(|device| {
        for_each_float!(special_floats(device));
    });
}

fn any_length<T: Integer + Into<i128>>(device: &Device) {
    let mut random = Random::new(3);
    let end = 1 << (8 * size_of::<T>());
    let many = bin_counts(device).pop().unwrap();
    for (turn, len) in lengths(device).into_iter().enumerate() {
        let mut x: Vec<T> = random.elements(len);
        // Half are equal, and stand together.
        x[..len / 2].fill(T::__from_bits(77));
        let is_longest = len > 1_000_000 || len == 8193;
        for bins in [256, 5000, many] {
            if bins > 256 && !is_longest && turn % 8 != 1 {
                continue;
            }
            let values = x.iter().map(|&value| value.into());
            let counts = expected(values, 0, end, bins);
            assert!(counted(device, &x, .., bins) == counts, "{len} in {bins}");
        }
    }
}

#[test]
fn skewed_data_of_any_length_and_offset() {
    in_each_shape(|device| {
        any_length::<u8>(device);
        any_length::<u32>(device);
    });
}

#[test]
fn the_kernels_are_clean_under_the_sanitizer() {
    sanitized(|device| {
        // Two cores share the longer input, but Oclgrind has one.
        let len = if device.limits().compute_units > 1 {
            140_000
        } else {
            300
        };
        let x: Vec<u32> = (0..len).map(|i| i % 100).collect();
        let too_many = device.limits().local_memory / size_of::<u32>();
        for bins in [8, too_many] {
            let counts = expected(x.iter().map(|&value| value.into()), 0, 90, bins);
            assert!(counted(device, &x, 0..90, bins) == counts, "{bins} bins");
        }
        assert_eq!(counted(device, &[7u8; 99], 0..8, 2), [0, 99]);
        assert_eq!(counted(device, &[0.5f32; 99], 0.0..1.0, 2), [0, 99]);
    });
}

#[test]
fn every_form_of_range() {
    let device = device();
    let x = [-128i8, -1, 0, 1, 2, 3, 4, 127];
    assert_eq!(counted(&device, &x, 0..4, 2), [2, 2]);
    assert_eq!(counted(&device, &x, 0..=4, 5), [1; 5]);
    assert_eq!(counted(&device, &x, .., 4), [1, 1, 5, 1]);
    assert_eq!(counted(&device, &x, 0.., 2), [5, 1]);
    assert_eq!(counted(&device, &x, ..0, 1), [2]);
    let above_zero = (Bound::Excluded(0), Bound::Included(4));
    assert_eq!(counted(&device, &x, above_zero, 2), [2, 2]);
}

#[test]
fn a_range_of_one_float_has_it_in_the_last_bin() {
    fn check<T: Element>(device: &Device) {
        let x = [-1.5, -0.0, 0.0, 3.0, 3.0, 3.0, 3.01].map(T::__from_f64);
        assert_eq!(counted(device, &x, x[0]..=x[0], 3), [0, 0, 1]);
        assert_eq!(counted(device, &x, x[2]..=x[1], 3), [0, 0, 2]);
        assert_eq!(counted(device, &x, x[3]..=x[3], 1), [3]);
    }
    in_each_shape(|device| {
        for_each_float!(check(device));
    });
}

#[test]
#[allow(clippy::reversed_empty_ranges)]
fn bad_ranges_and_numbers_of_bins_are_named() {
    let device = device();
    let integers = device.zeros::<i32>(4).unwrap();
    assert_fails(
        histogram(&integers, 3..3, 1),
        &["histogram", "3..3", "empty"],
    );
    assert_fails(histogram(&integers, 3..=-4, 1), &["-4", "empty"]);
    assert_fails(histogram(&integers, ..i32::MIN, 1), &["empty"]);
    assert_fails(histogram(&integers, .., 0), &["bins, not 0"]);
    assert_fails(histogram(&integers, .., usize::MAX), &["bins, not"]);
    assert_fails(histogram(&integers.slice(..5), .., 1), &["out of range"]);

    let floats = device.zeros::<f32>(4).unwrap();
    assert_fails(histogram(&floats, 1.0..1.0, 1), &["empty"]);
    assert_fails(histogram(&floats, -0.0..0.0, 1), &["empty"]);
    assert_fails(histogram(&floats, 2.0..=1.0, 1), &["2.0..=1.0", "empty"]);
    assert_fails(histogram(&floats, 0.0..f32::INFINITY, 1), &["not finite"]);
    assert_fails(histogram(&floats, f32::NAN..1.0, 1), &["NaN", "not finite"]);
    assert_fails(histogram(&floats, 0.0.., 1), &["`low..high`"]);
}

#[test]
fn a_fault_on_the_input_carries_over() {
    in_each_shape(|device| {
        let longest = if is_slow(device) { 1000 } else { 200_000 };
        for len in [0, longest] {
            let mut x = device.zeros::<u32>(len).unwrap();
            spoil(&mut x);
            assert_fails(histogram(&x, .., 10).unwrap().to_vec(), &["spoil"]);
        }
    });
}

#[test]
#[ignore = "needs a buffer of 4 GiB"]
fn the_greatest_count_fits_and_a_greater_is_refused() {
    let x = device().zeros::<u8>(1 << 32).unwrap();
    assert_fails(histogram(&x, .., 2), &["4294967296 elements"]);
    let counts = histogram(&x.slice(1..), .., 2).unwrap();
    assert_eq!(counts.to_vec().unwrap(), [u32::MAX, 0]);
}

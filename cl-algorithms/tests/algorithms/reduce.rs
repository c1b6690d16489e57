//! `sum`, `dot`, `min`, `max`, `argmin` and `argmax`.

use crate::common::*;
use cl_algorithms::{Element, Float, argmax, argmin, dot, max, min, sum};
use cl_runtime::Device;
use std::cmp::Ordering;

fn sums_and_dots<T: Exact>(device: &Device) {
    let mut random = Random::new(1);
    for len in lengths_for::<T>(device) {
        let x: Vec<T> = summands(&mut random, len);
        let y: Vec<T> = summands(&mut random, len);
        let on_x = Fenced::new(device, 1 + random.below(7), &x);
        let on_y = Fenced::new(device, 1 + random.below(7), &y);

        let expected = x.iter().fold(T::default(), |sum, &x| sum.plus(x));
        assert_eq!(sum(&on_x.slice()).unwrap(), expected, "the sum of {len}");
        let products = x.iter().zip(&y).map(|(&x, &y)| x.times(y));
        let expected = products.fold(T::default(), T::plus);
        let found = dot(&on_x.slice(), &on_y.slice()).unwrap();
        assert_eq!(found, expected, "the dot product of {len}");
    }
}

#[test]
fn sums_and_dot_products_are_exact_in_every_type() {
    in_each_shape(|device| {
        for_each_element!(sums_and_dots(device));
    });
}

/// By value, with `-0.0` before `0.0`.
fn order<T: Element>(a: T, b: T) -> Ordering {
    let by_sign = b.__to_bits().cmp(&a.__to_bits());
    a.partial_cmp(&b).unwrap().then(by_sign)
}

fn is_nan<T: Element>(x: T) -> bool {
    x.partial_cmp(&x).is_none()
}

/// The first number that no other one beats.
fn first_best<T: Element>(x: &[T], better: Ordering) -> Option<usize> {
    let mut best = (!x.is_empty()).then_some(0);
    for (index, &value) in x.iter().enumerate() {
        let holder = x[best?];
        if !is_nan(value) && (is_nan(holder) || order(value, holder) == better) {
            best = Some(index);
        }
    }
    best
}

fn check_extremes<T: Element>(device: &Device, x: &[T]) {
    let on_device = Fenced::new(device, 3, x);
    let slice = on_device.slice();
    let results = [
        (Ordering::Less, argmin(&slice), min(&slice)),
        (Ordering::Greater, argmax(&slice), max(&slice)),
    ];
    for (better, index, value) in results {
        let expected = first_best(x, better);
        assert_eq!(index.unwrap(), expected, "{better:?} of {slice:?}");
        match (value.unwrap(), expected.map(|index| x[index])) {
            (Some(found), Some(expected)) if is_nan(expected) => assert!(is_nan(found)),
            (found, expected) => assert_same(found.as_slice(), expected.as_slice()),
        }
    }
}

fn extremes<T: Element>(device: &Device) {
    let mut random = Random::new(2);
    for len in lengths_for::<T>(device) {
        check_extremes::<T>(device, &random.elements(len));

        // The ends of the range are also the keys that the kernels start from.
        let ends = [0, u64::MAX, 1 << (8 * size_of::<T>() - 1)];
        let mut x = vec![T::__from_bits(ends[random.below(3)]); len];
        for _ in 0..random.below(4).min(len) {
            x[random.below(len)] = T::__from_bits(random.bits());
        }
        check_extremes(device, &x);
    }
}

#[test]
fn the_first_extreme_is_found_in_every_type() {
    in_each_shape(|device| {
        for_each_element!(extremes(device));
    });
}

fn special_floats<T: Float>(device: &Device) {
    let [nan, infinity, zero] = [f64::NAN, f64::INFINITY, 0.0];
    let cases: [&[f64]; 5] = [
        &[nan, -nan],
        &[nan, 2.0, -nan, -1.0, nan],
        &[-nan, infinity, nan],
        &[nan, -infinity],
        &[zero, -zero, zero, -zero],
    ];
    for case in cases {
        let x: Vec<T> = case.iter().map(|&value| T::__from_f64(value)).collect();
        check_extremes(device, &x);
    }

    for (odd, expected) in [([infinity, 1.0], infinity), ([infinity, -infinity], nan)] {
        let mut x = vec![T::__from_f64(1.0); 1000];
        x[7] = T::__from_f64(odd[0]);
        x[998] = T::__from_f64(odd[1]);
        let found = sum(&Fenced::new(device, 3, &x).slice()).unwrap();
        assert!(found == T::__from_f64(expected) || (expected.is_nan() && is_nan(found)));
    }
}

#[test]
fn nans_lose_and_infinities_stay() {
    in_each_shape(|device| {
        for_each_float!(special_floats(device));
    });
}

#[test]
fn a_long_sum_of_floats_is_accurate_and_repeats() {
    in_each_shape(|device| {
        let len = if is_slow(device) { 20_000 } else { 20_000_000 };
        // Adding these one by one is wrong by a percent or more.
        let x: Vec<f32> = (0..len).map(|i| 0.1 + (i % 3) as f32 * 1e-3).collect();
        let exact: f64 = x.iter().map(|&x| f64::from(x)).sum();
        let x = device.upload(&x).unwrap();
        let found = sum(&x).unwrap();
        assert!(
            (f64::from(found) / exact - 1.0).abs() < 3e-7,
            "{found} for {exact}"
        );
        for _ in 0..3 {
            assert_eq!(sum(&x).unwrap(), found);
        }
    });
}

#[test]
fn terms_of_alternating_sign_cancel() {
    in_each_shape(|device| {
        let len = if is_slow(device) { 1 << 12 } else { 1 << 24 };
        let mut random = Random::new(7);
        let term = |i: usize| [1.0, -1.0][i % 2] * (1000.0 + random.below(1000) as f32 / 1e3);
        let x: Vec<f32> = (0..len).map(term).collect();
        let exact: f64 = x.iter().map(|&x| f64::from(x)).sum();
        let found = sum(&device.upload(&x).unwrap()).unwrap();
        // Roundings of the terms' own size add up as a random walk does.
        let most = 8.0 * f64::from(f32::EPSILON) * 1000.0 * (len as f64).sqrt();
        let error = (f64::from(found) - exact).abs();
        assert!(error < most, "{found} for {exact}");
    });
}

#[test]
fn the_reductions_pass_the_sanitizer() {
    sanitized(|device| {
        sums_and_dots::<u16>(device);
        sums_and_dots::<f32>(device);
        extremes::<f32>(device);
    });
}

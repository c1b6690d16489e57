//! `select`.

use crate::common::*;
use cl_algorithms::{Integer, select};
use cl_runtime::{Device, DeviceType, Float4};
use std::fmt::Debug;

/// Each flag is set with this chance in 100, and then has a single bit, anywhere.
fn flags<F: Integer>(random: &mut Random, len: usize, percent: usize) -> Vec<F> {
    let mut flag = || {
        let bit = 1 << random.below(8 * size_of::<F>());
        F::__from_bits(if random.below(100) < percent { bit } else { 0 })
    };
    (0..len).map(|_| flag()).collect()
}

fn check<T: DeviceType + Debug + PartialEq, F: Integer>(device: &Device, x: &[T], flags: &[F]) {
    let pairs = x.iter().zip(flags);
    let chosen = pairs.filter(|(_, flag)| **flag != F::default());
    let expected: Vec<T> = chosen.map(|(&x, _)| x).collect();

    let on_x = Fenced::new(device, 3, x);
    let on_flags = Fenced::new(device, 5, flags);
    let found = select(&on_x.slice(), &on_flags.slice()).unwrap();
    assert_eq!(found.len(), expected.len(), "of {:?}", on_x.slice());
    assert!(found.to_vec().unwrap() == expected, "of {:?}", on_x.slice());
}

fn selections<T: Integer>(device: &Device) {
    let mut random = Random::new(8);
    for len in lengths_for::<T>(device) {
        let x: Vec<T> = random.elements(len);
        let percent = [0, 1, 50, 100][random.below(4)];
        check::<T, T>(device, &x, &flags(&mut random, len, percent));
        check::<T, u8>(device, &x, &flags(&mut random, len, 60));
    }
}

#[test]
fn elements_and_flags_may_be_of_any_width() {
    in_each_shape(|device| {
        for_each_integer!(selections(device));
    });
}

fn other_types(device: &Device) {
    let mut random = Random::new(9);
    let len = if is_slow(device) { 1500 } else { 300_001 };
    let flags: Vec<i32> = flags(&mut random, len, 40);
    let triples: Vec<[u8; 3]> = (0..len).map(|i| [i as u8, (i >> 8) as u8, 7]).collect();
    check(device, &triples, &flags);
    let vectors: Vec<Float4> = (0..len)
        .map(|i| [i as f32, 1.0, -2.0, 0.5].into())
        .collect();
    check(device, &vectors, &flags);
    check(device, &vec![[0u32; 0]; len], &flags);
}

#[test]
fn elements_may_be_of_any_device_type() {
    in_each_shape(other_types);
}

#[test]
fn a_group_may_take_several_tiles() {
    in_each_shape(|device| {
        let mut random = Random::new(10);
        let len = if is_slow(device) { 20_000 } else { 17_000_001 };
        let x: Vec<u32> = (0..len as u32).collect();
        for percent in [0, 30] {
            check::<u32, u8>(device, &x, &flags(&mut random, len, percent));
        }
    });
}

#[test]
fn select_passes_the_sanitizer() {
    sanitized(|device| {
        selections::<u32>(device);
        other_types(device);
    });
}

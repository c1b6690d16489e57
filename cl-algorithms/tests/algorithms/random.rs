//! `fill_uniform` and `fill_normal`.

#[path = "../../../tests/common/philox.rs"]
mod philox;

use crate::common::*;
use cl_algorithms::{Float, fill_normal, fill_uniform};
use cl_runtime::{Device, Result, Slice};
use philox::{assert_distributed, block, normal_cumulative};
use std::f64::consts::TAU;

const SEED: u64 = 0xfedc_ba98_7654_3210;
const COLUMNS: usize = 256;

type Fill<T> = fn(&mut Slice<T>, u64) -> Result<()>;

/// The bits of the block that element `i` comes from, and its row there.
fn source(stream: u64, rows: usize, i: usize) -> (u128, usize) {
    let number = i / (rows * COLUMNS) * COLUMNS + i % COLUMNS;
    let words = block(SEED, stream, number as u64).into_iter().rev();
    let bits = words.fold(0, |bits, word| bits << 32 | u128::from(word));
    (bits, i / COLUMNS % rows)
}

fn field(bits: u128, width: usize, position: usize) -> u64 {
    (bits >> (width * position)) as u64 & u64::MAX >> (64 - width)
}

fn digits<T>() -> i32 {
    match size_of::<T>() {
        2 => 11,
        4 => 24,
        _ => 53,
    }
}

fn uniform<T: Float>(i: usize) -> T {
    let width = 8 * size_of::<T>();
    let (bits, row) = source(u64::MAX, 128 / width, i);
    let leading = field(bits, width, row) >> (width as i32 - digits::<T>());
    T::__from_f64(leading as f64 / 2f64.powi(digits::<T>()))
}

fn normal<T: Float>(i: usize) -> f64 {
    let width = 8 * size_of::<T>().max(4);
    let (bits, row) = source(u64::MAX - 1, 128 / width, i);
    let fraction = |position| field(bits, width, position) as f64 / 2f64.powi(width as i32);
    let mut level = fraction(row & !1) + 2f64.powi(-1 - width as i32);
    if width == 32 {
        level = f64::from(field(bits, width, row & !1) as f32 + 0.5) / 2f64.powi(32);
    }
    let (sine, cosine) = (TAU * fraction(row | 1)).sin_cos();
    (-2.0 * level.ln()).sqrt() * [cosine, sine][row % 2]
}

#[track_caller]
fn assert_normal<T: Float + Into<f64>>(found: &[T], first: usize) {
    let tolerance = match size_of::<T>() {
        2 => 1e-3,
        4 => 5e-6,
        _ => 1e-12,
    };
    for (i, &value) in found.iter().enumerate() {
        let expected = normal::<T>(first + i);
        let error = (value.into() - expected).abs();
        assert!(
            error <= tolerance * expected.abs().max(1.0),
            "element {i} is {value:?}, not {expected}"
        );
    }
}

fn filled<T: Float>(device: &Device, fill: Fill<T>, offset: usize, len: usize) -> Vec<T> {
    let mut x = Fenced::new(device, offset, &vec![T::__from_f64(f64::NAN); len]);
    fill(&mut x.slice_mut(), SEED).unwrap();
    x.to_vec()
}

fn match_the_host<T: Float + Into<f64>>(device: &Device) {
    let longest = if is_slow(device) { 2100 } else { 300_001 };
    let uniforms: Vec<T> = (0..longest).map(uniform).collect();
    let normals = filled::<T>(device, fill_normal, 1, longest);
    assert_normal(&normals, 0);
    let parts = [(2, longest), (1, 0), (1, 1), (3, 255), (8, 1025), (5, 4096)];
    let tried = if is_slow(device) { 2 } else { parts.len() };
    for &(offset, len) in &parts[..tried] {
        assert_same(&filled(device, fill_uniform, offset, len), &uniforms[..len]);
        assert_same(&filled(device, fill_normal, offset, len), &normals[..len]);
    }
}

#[test]
fn an_element_follows_from_the_seed_and_its_index() {
    in_each_shape(|device| {
        for_each_float!(match_the_host(device));
    });
}

#[test]
fn the_kernels_are_clean_under_the_sanitizer() {
    sanitized(match_the_host::<f32>);
}

/// Near 0 for independent values with mean 0 and variance 1, in standard deviations.
fn correlation(a: &[f64], b: &[f64]) -> f64 {
    let products = a.iter().zip(b).map(|(a, b)| a * b);
    products.sum::<f64>().abs() / (a.len().min(b.len()) as f64).sqrt()
}

fn are_distributed<T: Float + Into<f64>>(device: &Device) {
    let len = if is_slow(device) { 4096 } else { 1 << 18 };
    let draw = |fill: Fill<T>, seed| -> Vec<f64> {
        let mut x = device.zeros(len).unwrap();
        fill(&mut x, seed).unwrap();
        x.to_vec().unwrap().into_iter().map(T::into).collect()
    };
    let step = 2f64.powi(-digits::<T>());
    let uniforms = draw(fill_uniform, 0);
    assert!(uniforms.iter().all(|value| (0.0..1.0).contains(value)));
    assert_distributed(&uniforms, |value| value, step);
    let normals = draw(fill_normal, 0);
    assert_distributed(&normals, normal_cumulative, step);

    // Squares too, since the two values of one radius would show only there.
    let squares: Vec<f64> = normals
        .iter()
        .map(|x| (x * x - 1.0) / 2f64.sqrt())
        .collect();
    let centred: Vec<f64> = uniforms.iter().map(|x| (x - 0.5) * 12f64.sqrt()).collect();
    for values in [&normals, &squares, &centred] {
        for lag in [1, 2, COLUMNS, 2 * COLUMNS, 4 * COLUMNS] {
            assert!(correlation(values, &values[lag..]) < 5.0, "at lag {lag}");
        }
    }
    assert!(correlation(&squares, &centred) < 5.0);
    for seed in [1, 1 << 32] {
        assert!(correlation(&normals, &draw(fill_normal, seed)) < 5.0);
    }
}

#[test]
fn the_numbers_are_independent_and_have_their_distributions() {
    let device = device();
    for_each_float!(are_distributed(&device));
}

#[test]
fn a_fill_clears_a_fault_from_its_slice_only() {
    in_each_shape(|device| {
        for fill in [fill_uniform, fill_normal] {
            let mut x = device.zeros::<f32>(100).unwrap();
            spoil(&mut x);
            fill(&mut x.slice_mut(10..), 1).unwrap();
            x.slice(10..).to_vec().unwrap();
            assert_fails(x.to_vec(), &["spoil"]);
            assert_fails(fill(&mut x.slice_mut(..101), 1), &["out of range"]);
        }
    });
}

#[test]
#[ignore = "needs a buffer of 17 GiB"]
fn indices_go_beyond_32_bits() {
    let first = (1 << 32) - 3000;
    let mut x = device().zeros::<f32>(first + 6000).unwrap();
    fill_uniform(&mut x, SEED).unwrap();
    let expected: Vec<f32> = (first..x.len()).map(uniform).collect();
    assert_same(&x.slice(first..).to_vec().unwrap(), &expected);
    fill_normal(&mut x, SEED).unwrap();
    assert_normal(&x.slice(first..).to_vec().unwrap(), first);
}

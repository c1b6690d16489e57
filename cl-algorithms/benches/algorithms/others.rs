//! The rows that have no peer, and the copy that they are measured against.

use crate::input::{Input, float, key};
use crate::measure::{checked, median, until_finished, until_read};
use crate::{Outcome, Row, compared};

#[rustfmt::skip]
pub const ROWS: &[Row] = &[
    Row { name: "sum-f32", run: sum },
    Row { name: "scan-f32", run: scan },
    Row { name: "max-f32", run: max },
    Row { name: "argmax-f32", run: argmax },
    Row { name: "select-u8", run: compared::select::<u8> },
    Row { name: "histogram", run: histogram },
    Row { name: "uniform-f32", run: uniform },
];

const BINS: usize = 256;

/// Reads and writes 4 bytes for each element.
pub fn copy(input: &Input) -> Outcome<f64> {
    let device = &input.device;
    let mut copy = input.output()?;
    let seconds = median(device, || {
        until_finished(device, || copy.copy_from(&input.keys))
    })?;
    checked(seconds, input.indices().map(key).eq(copy.to_vec()?))
}

fn is_close(found: f32, expected: f64) -> bool {
    (f64::from(found) - expected).abs() <= 1e-5 * expected
}

fn largest(input: &Input) -> Option<f32> {
    input.indices().map(float).reduce(f32::max)
}

fn sum(input: &Input) -> Outcome<f64> {
    let x = input.upload(float)?;
    let mut sum = 0.0;
    let seconds = median(&input.device, || {
        until_read(&mut sum, || cl_algorithms::sum(&x))
    })?;
    let expected = input.indices().map(float).map(f64::from).sum();
    checked(seconds, is_close(sum, expected))
}

fn scan(input: &Input) -> Outcome<f64> {
    let device = &input.device;
    let x = input.upload(float)?;
    let mut sums = input.output()?;
    let seconds = median(device, || {
        until_finished(device, || cl_algorithms::inclusive_scan(&x, &mut sums))
    })?;

    let mut expected = 0.0;
    let is_right = input.indices().zip(sums.to_vec()?).all(|(index, found)| {
        expected += f64::from(float(index));
        is_close(found, expected)
    });
    checked(seconds, is_right)
}

fn max(input: &Input) -> Outcome<f64> {
    let x = input.upload(float)?;
    let mut max = None;
    let seconds = median(&input.device, || {
        until_read(&mut max, || cl_algorithms::max(&x))
    })?;
    checked(seconds, max == largest(input))
}

fn argmax(input: &Input) -> Outcome<f64> {
    let x = input.upload(float)?;
    let mut place = None;
    let seconds = median(&input.device, || {
        until_read(&mut place, || cl_algorithms::argmax(&x))
    })?;
    let largest = largest(input);
    let first = input
        .indices()
        .position(|index| Some(float(index)) == largest);
    checked(seconds, place == first)
}

fn histogram(input: &Input) -> Outcome<f64> {
    let device = &input.device;
    let mut counts = None;
    let seconds = median(device, || {
        until_finished(device, || {
            counts = None;
            counts = Some(cl_algorithms::histogram(&input.keys, .., BINS)?);
            Ok(())
        })
    })?;

    let mut expected = [0; BINS];
    for index in input.indices() {
        expected[(key(index) >> (u32::BITS - BINS.ilog2())) as usize] += 1;
    }
    checked(seconds, counts.ok_or("no round ran")?.to_vec()? == expected)
}

fn uniform(input: &Input) -> Outcome<f64> {
    let device = &input.device;
    let mut x = input.output::<f32>()?;
    let seconds = median(device, || {
        until_finished(device, || cl_algorithms::fill_uniform(&mut x, 1))
    })?;

    // The mean must be within six standard errors of a half.
    let x = x.to_vec()?;
    let len = x.len() as f64;
    let mean = x.iter().copied().map(f64::from).sum::<f64>() / len;
    let is_centred = (mean - 0.5).abs() < 6.0 / (12.0 * len).sqrt();
    let is_in_range = x.iter().all(|value| (0.0..1.0).contains(value));
    checked(seconds, is_centred && is_in_range)
}

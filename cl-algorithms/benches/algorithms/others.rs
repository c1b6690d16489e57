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
];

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

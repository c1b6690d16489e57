//! The rows that the peers have too, on `u32`.

use crate::input::{Input, flag, key};
use crate::measure::{checked, median, until_finished, until_read};
use crate::{Outcome, Row};
use cl_algorithms::Integer;

#[rustfmt::skip]
pub const ROWS: &[Row] = &[
    Row { name: "sum", run: sum },
    Row { name: "scan", run: scan },
    Row { name: "select", run: select::<u32> },
];

fn sum(input: &Input) -> Outcome<f64> {
    let mut sum = 0;
    let seconds = median(&input.device, || {
        until_read(&mut sum, || cl_algorithms::sum(&input.keys))
    })?;
    let expected = input.indices().map(key).fold(0, u32::wrapping_add);
    checked(seconds, sum == expected)
}

fn scan(input: &Input) -> Outcome<f64> {
    let device = &input.device;
    let mut sums = input.output()?;
    let seconds = median(device, || {
        until_finished(device, || {
            cl_algorithms::inclusive_scan(&input.keys, &mut sums)
        })
    })?;

    let expected = input.indices().scan(0u32, |sum, index| {
        *sum = sum.wrapping_add(key(index));
        Some(*sum)
    });
    checked(seconds, expected.eq(sums.to_vec()?))
}

/// The time includes getting the result's memory from the pool, and giving back the last one's.
pub fn select<Flag: Integer + From<bool>>(input: &Input) -> Outcome<f64> {
    let device = &input.device;
    let flags = input.upload(|index| Flag::from(flag(index) != 0))?;
    let mut selected = None;
    let seconds = median(device, || {
        until_finished(device, || {
            selected = None;
            selected = Some(cl_algorithms::select(&input.keys, &flags)?);
            Ok(())
        })
    })?;

    let selected = selected.ok_or("no round ran")?.to_vec()?;
    let expected = input.indices().filter(|&index| flag(index) != 0).map(key);
    checked(seconds, expected.eq(selected))
}

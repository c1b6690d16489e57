//! The rows that the peers have too, on `u32`.

use crate::input::{Input, flag, key, mix};
use crate::measure::{checked, median, until_finished, until_read};
use crate::{Outcome, Row};
use cl_algorithms::Integer;

#[rustfmt::skip]
pub const ROWS: &[Row] = &[
    Row { name: "sum", run: sum },
    Row { name: "scan", run: scan },
    Row { name: "select", run: select::<u32> },
    Row { name: "sort", run: sort },
    Row { name: "pairs", run: pairs },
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

fn sort(input: &Input) -> Outcome<f64> {
    let device = &input.device;
    let mut keys = input.output()?;
    let seconds = median(device, || {
        keys.copy_from(&input.keys)?;
        device.finish()?;
        until_finished(device, || cl_algorithms::sort(&mut keys))
    })?;

    // A checksum that ignores order, since sorting on the host would take seconds.
    let add = |sum: u64, key: u32| sum.wrapping_add(mix(key));
    let keys = keys.to_vec()?;
    let has_same_keys = keys.iter().copied().fold(0, add) == input.indices().map(key).fold(0, add);
    checked(seconds, has_same_keys && keys.is_sorted())
}

fn pairs(input: &Input) -> Outcome<f64> {
    let device = &input.device;
    let indices = input.upload(|index| index)?;
    let mut keys = input.output()?;
    let mut values = input.output()?;
    let seconds = median(device, || {
        keys.copy_from(&input.keys)?;
        values.copy_from(&indices)?;
        device.finish()?;
        until_finished(device, || {
            cl_algorithms::sort_by_key(&mut keys, &mut values)
        })
    })?;

    // Pairs of the input in strictly ascending order can only be its stable sort.
    let keys = keys.to_vec()?;
    let values = values.to_vec()?;
    let pairs = || keys.iter().zip(&values);
    let are_of_input =
        pairs().all(|(&found, &index)| input.indices().contains(&index) && found == key(index));
    checked(seconds, are_of_input && pairs().is_sorted_by(|a, b| a < b))
}

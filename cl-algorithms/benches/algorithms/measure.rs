//! The clock, which `peers/harness.hpp` reads in the same way.

use crate::Outcome;
use cl_runtime::{Device, Result};
use std::time::{Duration, Instant};

const MIN_ROUNDS: usize = 5;
const MAX_ROUNDS: usize = 1001;
const BUDGET: Duration = Duration::from_millis(150);

/// The median of `round`'s times. A first round, which builds the programs, does not count.
pub fn median(device: &Device, mut round: impl FnMut() -> Result<f64>) -> Result<f64> {
    round()?;
    device.finish()?;

    let mut times = Vec::new();
    let end = Instant::now() + BUDGET;
    while times.len() < MIN_ROUNDS || (times.len() < MAX_ROUNDS && Instant::now() < end) {
        times.push(round()?);
    }
    times.sort_by(f64::total_cmp);
    Ok(times[times.len() / 2])
}

/// The seconds of a call that waits for its result, which it leaves in `result`.
pub fn until_read<T>(result: &mut T, call: impl FnOnce() -> Result<T>) -> Result<f64> {
    let start = Instant::now();
    *result = call()?;
    Ok(start.elapsed().as_secs_f64())
}

/// The seconds from a call to the end of the work that it enqueues.
pub fn until_finished(device: &Device, call: impl FnOnce() -> Result<()>) -> Result<f64> {
    until_read(&mut (), || {
        call()?;
        device.finish()
    })
}

/// Gives the time only if the result is right.
pub fn checked(seconds: f64, is_right: bool) -> Outcome<f64> {
    if is_right {
        Ok(seconds)
    } else {
        Err("the result is wrong".into())
    }
}

//! Decides whether a safe launch kept its promise.

use crate::child::POISONS;
use crate::generator::Kernel;
use crate::reference::Expected;
use crate::transcript::{Outcome, Report, Run};

/// Judges the runs of one launch, which differ only in their fences.
pub fn launch(kernel: &Kernel, runs: &[Run], expected: &Expected) -> Result<(), String> {
    for run in runs {
        stays_in_bounds(run)?;
        agrees(&run.outcome, expected)?;
    }
    match runs {
        [first, second] => ignores_the_fences(kernel, &first.outcome, &second.outcome),
        _ => Ok(()),
    }
}

fn stays_in_bounds(run: &Run) -> Result<(), String> {
    match &run.first_report {
        Some(Report::Invalid(report)) => Err(format!("Oclgrind reported it: {report}")),
        Some(Report::Undefined) => Err("Oclgrind reported it: an invalid read".to_owned()),
        None if run.broke_a_fence => Err("it wrote to a fence".to_owned()),
        None => Ok(()),
    }
}

fn agrees(outcome: &Outcome, expected: &Expected) -> Result<(), String> {
    match (outcome, expected) {
        (Outcome::Broken(reason), _) => Err(format!("it did not run: {reason}")),
        (Outcome::Values(_), Expected::Fault(report)) => Err(format!("a missed fault: {report}")),
        (Outcome::Fault(message), Expected::Values(_)) => Err(format!("a false fault: {message}")),
        (Outcome::Values(values), Expected::Values(right)) => {
            match values.iter().zip(right).position(|(a, b)| a != b) {
                Some(at) => Err(format!(
                    "a wrong result: {} for {}, at {at} of out, rows and canvas",
                    values[at], right[at]
                )),
                None => Ok(()),
            }
        }
        _ => Ok(()),
    }
}

/// A read of a fence shows as a difference between the runs with the two poisons.
fn ignores_the_fences(kernel: &Kernel, first: &Outcome, second: &Outcome) -> Result<(), String> {
    let is_erratic = kernel.features.iter().any(|feature| feature.is_erratic());
    let has_leak = match (first, second) {
        (Outcome::Fault(_), Outcome::Fault(_)) => false,
        _ if !is_erratic => first != second,
        (Outcome::Values(first), Outcome::Values(second)) => first
            .iter()
            .zip(second)
            .any(|(&a, &b)| differ_by_poison(a, b)),
        _ => false,
    };
    if has_leak {
        return Err("its result depends on the fences".to_owned());
    }
    Ok(())
}

/// Whether two results differ as small multiples of the poisons do.
fn differ_by_poison(first: i32, second: i32) -> bool {
    let step = POISONS[0].wrapping_sub(POISONS[1]);
    let difference = first.wrapping_sub(second);
    difference != 0 && (1..=1000).any(|times| step.wrapping_mul(times) == difference)
}

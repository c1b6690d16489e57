//! Finds the results that were in place before the reference ran. They would cover for a candidate
//! that leaves some out, so candidates are also judged from zeros there.
//!
//! A number that the reference did not change may be an input, or one that it does not write. It
//! is a result if the reference makes it again from zero.

use super::compare::Judge;
use super::numbers::Comparison;
use super::runner::{Measurement, Runner};
use crate::memory::trial::Trial;
use crate::memory::undo::{Place, Starts};
use crate::{Error, Result};
use std::collections::BTreeMap;

/// Each run of the reference shows which zeros must go.
const MAX_RUNS: usize = 3;
/// Most chunks of an in-place kernel's data have changed in part. Only about this many of a place's
/// are looked at number by number, which takes long in a debug build.
const MIXED_CHUNKS: usize = 64;

struct Draft {
    original: Vec<u8>,
    /// The same, with zeros for what may be results.
    start: Vec<u8>,
}

type Drafts = BTreeMap<Place, Draft>;

/// `first` is the reference's run on the user's data.
pub fn find(runner: &mut Runner, judge: &mut Judge, first: &Measurement) -> Result<Starts> {
    let mut drafts = draft(runner.trial(), judge, first)?;
    for _ in 0..MAX_RUNS {
        drafts.retain(|_, draft| draft.start != draft.original);
        if drafts.is_empty() {
            break;
        }
        let starts = upload(runner.trial(), &drafts)?;
        let verdict = runner.run_judged(judge.reference, starts.clone(), |trial| {
            let verdict = judge.check(trial);
            if verdict.is_err() {
                narrow(&mut drafts, trial, judge).map_err(|error| error.to_string())?;
            }
            verdict
        })?;
        if verdict.is_ok() {
            return Ok(starts);
        }
    }
    Ok(Starts::new())
}

fn draft(trial: &Trial, judge: &Judge, first: &Measurement) -> Result<Drafts> {
    let mut drafts = Drafts::new();
    for (&place, saved) in trial.results() {
        if !first
            .exposure
            .tolerates_any(saved.region.allocation.block())
        {
            continue;
        }
        let original = match saved.original() {
            Err(Error::Fault(_)) => continue,
            original => original?,
        };
        let start = without_results(&original, &judge.comparison(place, trial));
        drafts.insert(place, Draft { original, start });
    }
    Ok(drafts)
}

/// The bytes, with zeros for the numbers that the reference left as they were.
fn without_results(original: &[u8], comparison: &Comparison) -> Vec<u8> {
    let zeros = vec![0; original.len()];
    let mut start = original.to_vec();
    let step = (comparison.chunks().len() / MIXED_CHUNKS) | 1;
    for (index, chunk) in comparison.chunks().enumerate() {
        if comparison
            .first_difference(chunk.clone(), original)
            .is_none()
        {
            start[chunk.clone()].copy_from_slice(&zeros[chunk]);
        } else if index.is_multiple_of(step) || chunk.end == original.len() {
            for number in comparison.differences(chunk, &zeros) {
                if comparison.is_right(&number, original) {
                    start[number.bytes].fill(0);
                }
            }
        }
    }
    start
}

fn upload(trial: &Trial, drafts: &Drafts) -> Result<Starts> {
    let mut starts = Starts::new();
    for (place, draft) in drafts {
        let device = &trial.undo.saved[place].region.allocation.device;
        starts.insert(*place, device.upload(&draft.start)?.region().clone());
    }
    Ok(starts)
}

/// Puts back the numbers that did not come out right.
fn narrow(drafts: &mut Drafts, trial: &Trial, judge: &Judge) -> Result<()> {
    for (&place, Draft { original, start }) in drafts {
        let found = trial.undo.saved[&place].current()?;
        let comparison = judge.comparison(place, trial);
        for chunk in comparison.chunks() {
            if start[chunk.clone()] == original[chunk.clone()] {
                continue;
            }
            if found[chunk.clone()] == start[chunk.clone()] {
                start[chunk.clone()].copy_from_slice(&original[chunk]);
                continue;
            }
            for number in comparison.differences(chunk, &found) {
                start[number.bytes.clone()].copy_from_slice(&original[number.bytes]);
            }
        }
    }
    Ok(())
}

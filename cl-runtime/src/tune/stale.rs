//! Finds the results that were in place before the reference ran. They would cover for a candidate
//! that leaves some out, so candidates are also judged from zeros there.
//!
//! A number that the reference did not change may be an input, or one that it does not write. It
//! is a result if the reference makes it again from zero.

use super::compare::Judge;
use super::runner::{Measurement, Runner};
use crate::memory::trial::Trial;
use crate::memory::undo::{Place, Starts};
use crate::{Error, Result};
use std::collections::BTreeMap;

/// Each run of the reference shows which zeros must go.
const MAX_RUNS: usize = 3;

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
        let zeros = vec![0; original.len()];
        if original == zeros {
            continue;
        }
        let mut start = original.clone();
        // A result that is as good as zero needs no clearing.
        let comparison = judge.comparison(place, trial);
        for number in comparison.differences(&zeros) {
            if comparison.is_right(&number, &original) {
                start[number.bytes].fill(0);
            }
        }
        drafts.insert(place, Draft { original, start });
    }
    Ok(drafts)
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
        for number in judge.comparison(place, trial).differences(&found) {
            start[number.bytes.clone()].copy_from_slice(&original[number.bytes]);
        }
    }
    Ok(())
}

//! Finds the results that were in place before the reference ran. They would cover for a candidate
//! that leaves some out, so candidates are also judged from zeros there.
//!
//! A number that the reference did not change may be an input, or one that it does not write. It
//! is a result if the reference makes it again from zero. Mostly all are. If not, a zeroed input may
//! have spoiled the results too, so the lanes of each argument are then tried one by one.

use super::compare::Judge;
use super::draft::{self, Edit, Part};
use super::numbers::{Comparison, Tolerance};
use super::runner::{Runner, Verdict};
use super::windows::{read, windows};
use crate::memory::exposure::Exposure;
use crate::memory::trial::Trial;
use crate::memory::undo::Place;
use crate::{Error, Result};
use std::collections::BTreeMap;

/// Each takes up to two runs of the reference.
const MAX_LANES: usize = 32;

/// What the reference wrote of one buffer under one name and type.
struct Argument {
    label: String,
    places: Vec<Place>,
    lanes: usize,
}

impl Argument {
    fn part(&self, lane: Option<usize>) -> Part<'_> {
        Part {
            places: &self.places,
            // Whole chunks are quicker to edit.
            lane: lane.filter(|_| self.lanes > 1),
        }
    }
}

/// Why the search ends early.
enum Stop {
    /// The tuning can do without it.
    GiveUp(String),
    /// The user's data may not be back in place.
    Fail(Error),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::GiveUp(error.to_string())
    }
}

/// What a table says if the check was not made in full.
pub fn doubt(reason: &str) -> String {
    format!("earlier results may cover for a wrong candidate: {reason}")
}

/// Sets the judge's starts, and returns a doubt if it has any. `exposure` is that of the
/// reference's run on the user's data.
pub fn find(
    runner: &mut Runner,
    judge: &mut Judge,
    exposure: &Exposure,
    has_time: &dyn Fn() -> bool,
) -> Result<Option<String>> {
    let mut finder = Finder {
        runner,
        judge,
        has_time,
        reason: None,
    };
    match finder.find(exposure) {
        Ok(()) => Ok(finder.reason.as_deref().map(doubt)),
        Err(Stop::GiveUp(reason)) => {
            judge.forget_starts();
            Ok(Some(doubt(&reason)))
        }
        Err(Stop::Fail(error)) => Err(error),
    }
}

struct Finder<'a, 'b> {
    runner: &'a mut Runner<'b>,
    judge: &'a mut Judge,
    has_time: &'a dyn Fn() -> bool,
    /// The first reason for a doubt.
    reason: Option<String>,
}

impl Finder<'_, '_> {
    fn find(&mut self, exposure: &Exposure) -> Result<(), Stop> {
        let arguments = arguments(self.runner.trial(), self.judge)?;
        let mut cleared = Vec::new();
        for argument in &arguments {
            let saved = &self.runner.trial().undo.saved[&argument.places[0]];
            if exposure.tolerates_any(saved.region.allocation.block())
                && self.edit(argument.part(None), Edit::Clear)?
            {
                cleared.push(argument);
            }
        }
        if !cleared.is_empty() && self.run(|_, _| ())?.is_err() {
            self.judge.forget_starts();
            self.try_each_lane(&cleared)?;
        }

        for argument in &arguments {
            if self.reason.is_none() && shows_nothing(argument, self.runner.trial(), self.judge)? {
                let label = &argument.label;
                self.reason = Some(format!("the reference changes nothing in {label}"));
            }
        }
        Ok(())
    }

    fn try_each_lane(&mut self, arguments: &[&Argument]) -> Result<(), Stop> {
        let mut tried = 0;
        for argument in arguments {
            for lane in 0..argument.lanes {
                if tried == MAX_LANES {
                    self.reason
                        .get_or_insert(format!("only {MAX_LANES} fields were cleared"));
                    return Ok(());
                }
                tried += 1;
                if let Err(reason) = self.try_part(argument.part(Some(lane)))? {
                    let label = &argument.label;
                    self.reason
                        .get_or_insert(format!("with zeros in {label}, {reason}"));
                }
            }
        }
        Ok(())
    }

    /// Leaves zeros in it where the reference makes its results again from those.
    fn try_part(&mut self, part: Part) -> Result<Verdict<()>, Stop> {
        if !self.edit(part, Edit::Clear)? {
            return Ok(Ok(()));
        }
        let mut has_zeros = Ok(true);
        let narrow = |judge: &mut Judge, trial: &Trial| {
            has_zeros = draft::edit(judge, trial, part, Edit::Narrow);
        };
        if self.run(narrow)?.is_ok() || !has_zeros? {
            return Ok(Ok(()));
        }

        let verdict = self.run(|_, _| ())?;
        if verdict.is_err() {
            self.edit(part, Edit::Restore)?;
        }
        Ok(verdict)
    }

    fn edit(&mut self, part: Part, edit: Edit) -> Result<bool> {
        draft::edit(self.judge, self.runner.trial(), part, edit)
    }

    /// Runs the reference from the starts. `if_wrong` sees results that differ.
    fn run(&mut self, if_wrong: impl FnOnce(&mut Judge, &Trial)) -> Result<Verdict<()>, Stop> {
        if !(self.has_time)() {
            return Err(Stop::GiveUp("the time budget was spent".to_owned()));
        }
        let judge = &mut *self.judge;
        let starts = judge.starts().clone();
        let verdict = self.runner.run_judged(judge.reference, starts, |trial| {
            judge.check(trial).inspect_err(|_| if_wrong(judge, trial))
        });
        Ok(verdict.map_err(Stop::Fail)?.map(drop))
    }
}

fn arguments(trial: &Trial, judge: &Judge) -> Result<Vec<Argument>> {
    let mut arguments = BTreeMap::new();
    for &place in judge.expected.keys() {
        let saved = &trial.undo.saved[&place];
        if saved.sound_original()?.is_none() {
            continue;
        }
        let shape = judge.shape(place, trial);
        let key = (place.block, &saved.label, shape.fingerprint());
        let argument = arguments.entry(key).or_insert_with(|| Argument {
            label: saved.label.clone(),
            places: Vec::new(),
            lanes: Comparison::new(shape, Tolerance::default()).lanes.len(),
        });
        argument.places.push(place);
    }
    Ok(arguments.into_values().collect())
}

/// Whether it has data that a candidate could leave wholly alone, and pass.
fn shows_nothing(argument: &Argument, trial: &Trial, judge: &Judge) -> Result<bool> {
    let mut has_data = false;
    for &place in &argument.places {
        if judge.starts().contains_key(&place) {
            return Ok(false);
        }
        let comparison = judge.comparison(place, trial)?;
        let expected = &judge.expected[&place];
        for window in windows(expected.len(), comparison.stride) {
            let original = read(&trial.undo.saved[&place].original, &window)?;
            if comparison
                .first_difference(&expected[window], &original)
                .is_some()
            {
                return Ok(false);
            }
            has_data = has_data || original != draft::zeros(original.len())?;
        }
    }
    Ok(has_data)
}

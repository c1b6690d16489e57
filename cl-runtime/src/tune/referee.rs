//! Decides whether a candidate is right, and makes the runs that this takes.

use super::compare::Judge;
use super::numbers::Tolerance;
use super::runner::{Measurement, Runner, Verdict};
use super::stale;
use crate::Result;
use crate::memory::exposure::Exposure;
use crate::memory::undo::Starts;
use std::collections::BTreeSet;

const NOTHING_COMPARED: &str =
    "no results were compared: the closure writes no buffer that was made before `tune`";
const VARYING: &str = "its own results vary from run to run";
const SPARED: &str = "it cannot safely be given zeros in their place";
/// A closure that reads its results only now and then is likely to leave them alone the next time.
const TRIES_FROM_ZEROS: usize = 2;

pub struct Referee {
    tolerance: Tolerance,
    /// There is one once a candidate has worked.
    judge: Option<Judge>,
    /// The reference's, until it has a rival. Only then do earlier results matter.
    exposure: Option<Exposure>,
    /// Why some of those may not have been found.
    doubt: Option<String>,
    /// The candidates that were not judged from all the zeros.
    spared: BTreeSet<usize>,
    is_reference_varying: bool,
}

impl Referee {
    pub fn new(tolerance: Tolerance) -> Self {
        Self {
            tolerance,
            judge: None,
            exposure: None,
            doubt: None,
            spared: BTreeSet::new(),
            is_reference_varying: false,
        }
    }

    pub fn reference(&self) -> Option<usize> {
        self.judge.as_ref().map(|judge| judge.reference)
    }

    /// A candidate's first runs. The first that works is the reference.
    pub fn admit(
        &mut self,
        runner: &mut Runner,
        candidate: usize,
        label: &str,
        has_time: &dyn Fn() -> bool,
    ) -> Result<Verdict<Measurement>> {
        let Some(judge) = &mut self.judge else {
            return self.take_as_reference(runner, candidate, label);
        };
        if let Some(exposure) = self.exposure.take() {
            self.doubt = stale::find(runner, judge, &exposure, has_time)?;
        }
        let first = match runner.run_judged(candidate, Starts::new(), |trial| judge.check(trial))? {
            Ok(first) => first,
            rejection => return Ok(rejection),
        };

        let saved = &runner.trial().undo.saved;
        let mut starts = judge.starts().clone();
        starts.retain(|place, _| {
            first
                .exposure
                .tolerates_any(saved[place].region.allocation.block())
        });
        if starts.len() < judge.starts().len() {
            self.spared.insert(candidate);
        }
        if starts.is_empty() {
            return Ok(Ok(first));
        }
        for _ in 0..TRIES_FROM_ZEROS {
            match runner.run_judged(candidate, starts.clone(), |trial| judge.check(trial))? {
                Ok(_) => return Ok(Ok(first)),
                // It was stopped before it could see the zeros, which says nothing against it.
                Err(_) if runner.trial().run.was_stopped => {}
                Err(reason) => {
                    return Ok(Err(format!("{reason}, once earlier results are cleared")));
                }
            }
        }
        self.spared.insert(candidate);
        Ok(Ok(first))
    }

    fn take_as_reference(
        &mut self,
        runner: &mut Runner,
        candidate: usize,
        label: &str,
    ) -> Result<Verdict<Measurement>> {
        runner.forget_places();
        let verdict = runner.run_judged(candidate, Starts::new(), |trial| {
            let judge = Judge::new(candidate, label, self.tolerance, trial);
            self.judge = Some(judge.map_err(|error| error.to_string())?);
            Ok(())
        })?;
        self.exposure = verdict.as_ref().ok().map(|first| first.exposure.clone());
        Ok(verdict)
    }

    /// Compares an admitted candidate once more, since a race does not show in every run.
    pub fn confirm(
        &mut self,
        runner: &mut Runner,
        candidate: usize,
    ) -> Result<Verdict<Measurement>> {
        runner.run_judged(candidate, Starts::new(), |trial| match &self.judge {
            // Nothing says which of its results were right.
            Some(judge) if judge.reference == candidate => {
                self.is_reference_varying |= judge.check(trial).is_err();
                Ok(())
            }
            Some(judge) => judge.check(trial),
            None => Ok(()),
        })
    }

    /// What to say of the best candidate, which has been confirmed.
    pub fn caveats(&self, best: usize) -> Vec<String> {
        let mut caveats = Vec::new();
        if self
            .judge
            .as_ref()
            .is_some_and(|judge| judge.expected.is_empty())
        {
            caveats.push(NOTHING_COMPARED.to_owned());
        }
        if self.is_reference_varying && self.reference() == Some(best) {
            caveats.push(VARYING.to_owned());
        }
        let spared = self.spared.contains(&best).then(|| stale::doubt(SPARED));
        caveats.extend(self.doubt.clone().or(spared));
        caveats
    }
}

//! Decides whether a candidate is right, and makes the runs that this takes.

use super::compare::Judge;
use super::runner::{Measurement, Runner, Verdict};
use super::stale;
use crate::Result;
use crate::memory::undo::Starts;

const NOTHING_COMPARED: &str =
    "no results were compared: the closure writes no buffer that was made before `tune`";
const VARYING: &str = "its own results vary from run to run";

pub struct Referee {
    tolerance: Option<f64>,
    /// There is one once a candidate has worked.
    judge: Option<Judge>,
    /// With zeros for the results that are in place already.
    stale: Starts,
    is_reference_varying: bool,
}

impl Referee {
    pub fn new(tolerance: Option<f64>) -> Self {
        Self {
            tolerance,
            judge: None,
            stale: Starts::new(),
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
    ) -> Result<Verdict<Measurement>> {
        let Some(judge) = &mut self.judge else {
            return self.take_as_reference(runner, candidate, label);
        };
        let first = match runner.run_judged(candidate, Starts::new(), |trial| judge.check(trial))? {
            Ok(first) => first,
            rejection => return Ok(rejection),
        };

        let saved = &runner.trial().undo.saved;
        let mut starts = self.stale.clone();
        starts.retain(|place, _| {
            first
                .exposure
                .tolerates_any(saved[place].region.allocation.block())
        });
        if !starts.is_empty()
            && let Err(reason) = runner.run_judged(candidate, starts, |trial| judge.check(trial))?
        {
            return Ok(Err(format!("{reason}, once earlier results are cleared")));
        }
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
            self.judge = Some(Judge::new(candidate, label, self.tolerance, trial)?);
            Ok(())
        })?;
        if let (Ok(first), Some(judge)) = (&verdict, &mut self.judge) {
            self.stale = stale::find(runner, judge, first)?;
        }
        Ok(verdict)
    }

    /// Compares an admitted candidate once more, since a race does not show in every run.
    pub fn confirm(
        &mut self,
        runner: &mut Runner,
        candidate: usize,
    ) -> Result<Verdict<Measurement>> {
        runner.run_judged(candidate, Starts::new(), |trial| match &mut self.judge {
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
    pub fn caveat(&self, best: usize) -> Option<&'static str> {
        let judge = self.judge.as_ref()?;
        if judge.has_nothing_to_compare() {
            return Some(NOTHING_COMPARED);
        }
        (self.is_reference_varying && judge.reference == best).then_some(VARYING)
    }
}

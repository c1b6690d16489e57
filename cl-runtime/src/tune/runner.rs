//! Runs the closure once, times it, and puts back what it wrote.

use crate::memory::allocation::Allocation;
use crate::memory::trial::{self, Run, Trial};
use crate::memory::undo::Place;
use crate::{Device, Result};
use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::time::Duration;

const NOTHING_RAN: &str = "it launched no kernel on the thread that called `tune`";

/// The error is why a candidate is rejected.
pub type Verdict<T> = Result<T, String>;

pub struct Measurement {
    pub time: Duration,
    /// A hash of the kernels that ran.
    pub kernels: u64,
}

pub struct Runner<'a> {
    device: &'a Device,
    launches: &'a mut dyn FnMut(usize) -> Result<()>,
    trial: Trial,
    /// The memory from this number on is the closure's own.
    first_serial: u64,
}

impl<'a> Runner<'a> {
    pub fn new(device: &'a Device, launches: &'a mut dyn FnMut(usize) -> Result<()>) -> Self {
        Self {
            device,
            launches,
            trial: Trial::default(),
            first_serial: Allocation::next_serial(),
        }
    }

    pub fn first_serial(&self) -> u64 {
        self.first_serial
    }

    /// An outer error ends the tuning.
    pub fn run(&mut self, candidate: usize) -> Result<Verdict<Measurement>> {
        self.run_judged(candidate, BTreeSet::new(), |_| Ok(()))
    }

    /// The run writes over zeros in `cleared`. `judge` sees the results before they are undone.
    pub fn run_judged(
        &mut self,
        candidate: usize,
        cleared: BTreeSet<Place>,
        judge: impl FnOnce(&Trial) -> Verdict<()>,
    ) -> Result<Verdict<Measurement>> {
        // Earlier work would share the device with the run.
        self.device.stream().drain_all()?;
        self.trial.start_run();
        self.trial.undo.to_clear = cleared;
        // The closure of another tuning may have called this one.
        let outer = trial::replace(Some(std::mem::take(&mut self.trial)));
        let returned = catch_unwind(AssertUnwindSafe(|| (self.launches)(candidate)));
        self.trial = trial::replace(None).unwrap_or_default();

        let cleared = self.trial.undo.clear_the_rest();
        let run = &self.trial.run;
        let time = cleared.and(wait(run));
        let verdict = returned.map(|returned| {
            let time = returned.and(time).map_err(|error| error.to_string())?;
            if run.kernels.is_empty() && run.commands.is_empty() {
                return Err(NOTHING_RAN.to_owned());
            }
            judge(&self.trial)?;
            let kernels = trial::hash(&run.kernels);
            Ok(Measurement { time, kernels })
        });

        let restored = self.trial.undo.restore();
        // A closure may replace a buffer in every run.
        self.trial.undo.forget_from(self.first_serial);
        trial::replace(outer);
        let verdict = verdict.unwrap_or_else(|panic| resume_unwind(panic));
        restored.map_err(|error| error.during("putting back what a candidate wrote"))?;
        Ok(verdict)
    }
}

/// Returns the device's time for the run.
fn wait(run: &Run) -> Result<Duration> {
    run.wait()?;

    let mut total = 0;
    for commands in &run.commands {
        commands.last.wait()?;
        let nanoseconds = commands.nanoseconds()?;
        total += nanoseconds.end - nanoseconds.start;
    }
    Ok(Duration::from_nanos(total))
}

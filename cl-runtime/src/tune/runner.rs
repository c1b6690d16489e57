//! Runs the closure once, times it, and puts back what it wrote.

use crate::memory::exposure::Exposure;
use crate::memory::running;
use crate::memory::trial::{Run, Sources, Trial};
use crate::memory::undo::Starts;
use crate::{Device, Result};
use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::time::Duration;

const NOTHING_RAN: &str = "it launched no kernel";
const ONLY_THIS_THREAD: &str = " on the thread that called `tune`; without `all_threads`, the work of \
                                others is neither timed nor undone";
const ELSEWHERE: &str = "all its work is on another device or context than the one being tuned";
const ALL_EMPTY: &str = "its grids are empty";

/// The error is why a candidate is rejected.
pub type Verdict<T> = Result<T, String>;

pub struct Measurement {
    pub time: Duration,
    /// The hashes of the kernels that it launched.
    pub kernels: BTreeSet<u64>,
    pub exposure: Exposure,
}

pub struct Runner<'a> {
    device: &'a Device,
    has_all_threads: bool,
    launches: &'a mut dyn FnMut(usize) -> Result<()>,
    trial: Trial,
    /// If it is set, a candidate whose grids are all empty is rejected, and listed here.
    pub idlers: Option<Vec<usize>>,
    /// Whether any run has had a command, even one that faulted.
    pub has_had_work: bool,
}

impl<'a> Runner<'a> {
    pub fn new(
        device: &'a Device,
        has_all_threads: bool,
        launches: &'a mut dyn FnMut(usize) -> Result<()>,
    ) -> Self {
        Self {
            device,
            has_all_threads,
            launches,
            trial: Trial::new(),
            idlers: None,
            has_had_work: false,
        }
    }

    pub fn trial(&self) -> &Trial {
        &self.trial
    }

    /// The next run then decides how its results are cut into places, and their types.
    pub fn forget_places(&mut self) {
        self.trial.undo.forget_from(0);
    }

    pub fn into_sources(self) -> Sources {
        self.trial.sources
    }

    /// An outer error ends the tuning.
    pub fn run(&mut self, candidate: usize) -> Result<Verdict<Measurement>> {
        self.run_judged(candidate, Starts::new(), |_| Ok(()))
    }

    /// The run writes over `starts`. `judge` sees the results before they are undone.
    pub fn run_judged(
        &mut self,
        candidate: usize,
        starts: Starts,
        judge: impl FnOnce(&Trial) -> Verdict<()>,
    ) -> Result<Verdict<Measurement>> {
        // Earlier work would share the device with the run.
        self.device.stream().drain_all()?;
        self.trial.start_run();
        self.trial.undo.starts = starts;
        let closure = || catch_unwind(AssertUnwindSafe(|| (self.launches)(candidate)));
        let returned = running::run(&mut self.trial, self.device, self.has_all_threads, closure);

        self.trial.add_later_reads();
        let started = self.trial.undo.start_the_rest();
        let time = started.and(wait(&mut self.trial.run));
        let run = &self.trial.run;
        self.has_had_work |= !run.commands.is_empty();
        let verdict = returned.map(|returned| {
            let time = returned.and(time).map_err(|error| error.to_string())?;
            if run.kernels.is_empty() && run.commands.is_empty() {
                let hint = if self.has_all_threads {
                    ""
                } else {
                    ONLY_THIS_THREAD
                };
                return Err(format!("{NOTHING_RAN}{hint}"));
            }
            if let Some(other) = run.devices.first()
                && !run.devices.contains(self.device)
            {
                return Err(format!("{ELSEWHERE} ({})", other.name()));
            }
            if let Some(idlers) = &mut self.idlers
                && run.commands.is_empty()
            {
                idlers.push(candidate);
                return Err(ALL_EMPTY.to_owned());
            }
            judge(&self.trial)?;
            Ok(Measurement {
                time,
                kernels: run.kernels.clone(),
                exposure: run.exposure.clone(),
            })
        });

        let restored = self.trial.end_run();
        let verdict = verdict.unwrap_or_else(|panic| resume_unwind(panic));
        restored.map_err(|error| error.during("putting back what a candidate wrote"))?;
        Ok(verdict)
    }
}

/// Returns the device's time for the run.
fn wait(run: &mut Run) -> Result<Duration> {
    run.wait()?;

    let mut total = 0;
    for commands in &run.commands {
        commands.last().wait()?;
        let nanoseconds = commands.nanoseconds()?;
        total += nanoseconds.end - nanoseconds.start;
    }
    Ok(Duration::from_nanos(total))
}

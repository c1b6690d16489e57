//! Finds the fastest candidate that gives the right results.

mod choices;
mod compare;
mod draft;
mod magnitudes;
mod numbers;
mod origins;
mod referee;
mod runner;
mod search;
mod stale;
mod tuned;
mod windows;

pub use tuned::Tuned;

use crate::memory::running;
use crate::memory::trial::Trial;
use crate::{Device, Error, Result};
use choices::Choices;
use numbers::Tolerance;
use runner::Runner;
use search::Search;
use std::fmt::Debug;
use std::time::Duration;

/// An iterator may have no end.
const MAX_CANDIDATES: usize = 1 << 16;

/// The settings of [`Device::tune`], from [`Device::tuner`].
#[derive(Clone, Debug)]
#[must_use = "nothing runs until `tune` is called"]
pub struct Tuner {
    device: Device,
    settings: Settings,
}

#[derive(Clone, Copy, Debug)]
struct Settings {
    compares: bool,
    tolerance: Tolerance,
    budget: Option<Duration>,
    has_all_threads: bool,
}

impl Device {
    /// Runs `launches` with each candidate, and returns the fastest whose results are those of the
    /// first that works. One that fails to build, does not fit the device or faults is rejected.
    ///
    /// Whatever the closure writes on the device, from this thread, is put back after each run,
    /// even if it fails or panics. So launch the best candidate afterwards for its results. A
    /// closure that hands work to other threads needs [`Tuner::all_threads`].
    ///
    /// The choice is kept in the cache, by the device, its driver, `name`, the candidates' `Debug`
    /// text and the kernels' text. A later call then runs the closure once. The sizes of the
    /// buffers are no part of that, so put the problem's size class in the name.
    pub fn tune<C: Clone + Debug>(
        &self,
        name: &str,
        candidates: impl IntoIterator<Item = C>,
        launches: impl FnMut(&C) -> Result<()>,
    ) -> Result<Tuned<C>> {
        self.tuner().tune(name, candidates, launches)
    }

    /// For [`Device::tune`] with other settings.
    pub fn tuner(&self) -> Tuner {
        Tuner {
            device: self.clone(),
            settings: Settings {
                compares: true,
                tolerance: Tolerance::default(),
                budget: None,
                has_all_threads: false,
            },
        }
    }
}

impl Tuner {
    /// How far a float may be from the reference's, as a fraction of that or of the median
    /// magnitude of its like in that buffer, whichever is greater.
    ///
    /// The default is 1e-2 for `half`, 1e-4 for `float` and 1e-10 for `double`.
    pub fn tolerance(mut self, fraction: f64) -> Self {
        self.settings.tolerance.fraction = Some(fraction);
        self
    }

    /// Also accepts a float that is within this distance of the reference's. It is for results
    /// that are small differences of large numbers. The default is 0.
    pub fn absolute_tolerance(mut self, distance: f64) -> Self {
        self.settings.tolerance.absolute = distance;
        self
    }

    /// Whether to compare results at all. Turn it off where they may rightly differ, as in their
    /// order.
    pub fn compare(mut self, compares: bool) -> Self {
        self.settings.compares = compares;
        self
    }

    /// Stops after about this long, builds included, with the best candidate so far. It goes on
    /// until one candidate works, and finishes the first runs of the one at hand.
    ///
    /// That choice is remembered as any other is. Another budget tunes again.
    pub fn budget(mut self, time: Duration) -> Self {
        self.settings.budget = Some(time);
        self
    }

    /// Whether all that any thread does on this device while the closure runs is part of the run:
    /// timed, compared and **put back**. The closure must wait for those threads, and nothing else
    /// may use the device meanwhile.
    ///
    /// By default only the closure's own thread counts, and the work of others stays as it is.
    pub fn all_threads(mut self, has_all_threads: bool) -> Self {
        self.settings.has_all_threads = has_all_threads;
        self
    }

    /// As [`Device::tune`].
    pub fn tune<C: Clone + Debug>(
        &self,
        name: &str,
        candidates: impl IntoIterator<Item = C>,
        mut launches: impl FnMut(&C) -> Result<()>,
    ) -> Result<Tuned<C>> {
        let candidates: Vec<C> = candidates.into_iter().take(MAX_CANDIDATES + 1).collect();
        let labels: Vec<String> = candidates.iter().map(|one| format!("{one:?}")).collect();
        // The closure of another tuning may have called this one.
        running::with(&self.device, Trial::add_unknown_reads)?;
        let mut launches = |index| launches(&candidates[index]);
        let outcome = running::aside(|| self.choose(name, &labels, &mut launches))?;
        Ok(Tuned::new(name, &self.device, candidates, outcome))
    }

    fn choose(
        &self,
        name: &str,
        labels: &[String],
        launches: &mut dyn FnMut(usize) -> Result<()>,
    ) -> Result<tuned::Outcome> {
        self.check(labels.len())
            .map_err(|reason| Error::InvalidArgument(format!("cannot tune `{name}`: {reason}")))?;
        let mut runner = Runner::new(&self.device, self.settings.has_all_threads, launches);
        let mut choices = Choices::load(&self.device, name, labels, self.settings);

        // Only a run shows which kernels the closure launches.
        if let Some(probe) = choices.probe() {
            let has_worked = runner.run(probe)?.is_ok();
            if let Some(outcome) = choices.recall(probe, &runner.trial().run, has_worked) {
                event!(debug, "`{name}` was tuned before: {}", labels[outcome.best]);
                return Ok(outcome);
            }
        }

        let outcome = Search::new(name, labels, self.settings, runner).run()?;
        event!(info, "tuned `{name}`: {}", labels[outcome.best]);
        choices.add(&outcome);
        Ok(outcome)
    }

    fn check(&self, candidates: usize) -> Result<(), String> {
        let Tolerance { fraction, absolute } = self.settings.tolerance;
        for value in [fraction.unwrap_or(0.0), absolute] {
            if value.is_nan() || value < 0.0 {
                return Err(format!("a tolerance must be 0 or more, but it is {value}"));
            }
        }
        match candidates {
            0 => Err("there are no candidates".to_owned()),
            1..=MAX_CANDIDATES => Ok(()),
            _ => Err(format!("there are more than {MAX_CANDIDATES} candidates")),
        }
    }
}

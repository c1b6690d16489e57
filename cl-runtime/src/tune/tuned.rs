//! The result of tuning.

use super::origins::Origins;
use crate::{Device, table};
use std::collections::BTreeSet;
use std::fmt;
use std::time::Duration;

/// A build's log would not fit in a table.
const NOTE_CHARACTERS: usize = 300;

/// What became of one candidate.
#[derive(Clone, Default)]
pub struct Standing {
    /// `None` if it was rejected or not tried.
    pub time: Option<Duration>,
    /// Without the warm-up.
    pub runs: usize,
    /// The hashes of the kernels that it launched in every run.
    pub kernels: BTreeSet<u64>,
    pub note: String,
}

impl Standing {
    pub fn add_run(&mut self, kernels: &BTreeSet<u64>) {
        if self.kernels.is_empty() {
            self.kernels.clone_from(kernels);
        } else {
            self.kernels.retain(|kernel| kernels.contains(kernel));
        }
    }
}

#[derive(Clone)]
pub struct Outcome {
    pub best: usize,
    pub standings: Vec<Standing>,
    /// The hashes of the kernels that any run launched.
    pub kernels: BTreeSet<u64>,
    pub origins: Origins,
    pub is_remembered: bool,
}

/// The candidate that [`Device::tune`] chose. It prints as a table, with a row for each candidate.
#[derive(Clone)]
pub struct Tuned<C> {
    title: String,
    candidates: Vec<C>,
    outcome: Outcome,
}

impl<C> Tuned<C> {
    pub(super) fn new(name: &str, device: &Device, candidates: Vec<C>, outcome: Outcome) -> Self {
        Self {
            title: format!("`{}` on {}", table::one_line(name), device.name()),
            candidates,
            outcome,
        }
    }

    /// The fastest candidate that is right.
    pub fn best(&self) -> &C {
        &self.candidates[self.outcome.best]
    }

    /// The device's time for one run of the best.
    pub fn time(&self) -> Duration {
        let best = &self.outcome.standings[self.outcome.best];
        best.time.unwrap_or_default()
    }

    /// Each candidate in the order given, with its time, or why it has none.
    pub fn results(&self) -> impl Iterator<Item = (&C, Result<Duration, &str>)> {
        let standings = self.outcome.standings.iter();
        let results = standings.map(|standing| standing.time.ok_or(&*standing.note));
        self.candidates.iter().zip(results)
    }

    /// Whether the choice and its times come from the cache.
    pub fn is_remembered(&self) -> bool {
        self.outcome.is_remembered
    }
}

impl<C: fmt::Debug> fmt::Display for Tuned<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let source = if self.is_remembered() {
            ", from the cache"
        } else {
            ""
        };
        write!(f, "tuned {}{source}", self.title)?;
        let best = self.time().as_secs_f64();
        let row = |(candidate, standing): (&C, &Standing)| {
            let [time, ratio, runs] = standing.time.map_or_else(Default::default, |time| {
                let ratio = if best > 0.0 {
                    time.as_secs_f64() / best
                } else {
                    1.0
                };
                [
                    format!("{time:.1?}"),
                    format!("{ratio:.2}"),
                    standing.runs.to_string(),
                ]
            });
            [
                format!("{candidate:?}"),
                time,
                ratio,
                runs,
                shortened(&standing.note),
            ]
        };
        let rows = self.candidates.iter().zip(&self.outcome.standings).map(row);
        table::write(f, ["candidate", "time", "ratio", "runs", ""], rows)
    }
}

fn shortened(note: &str) -> String {
    let note = table::one_line(note);
    match note.char_indices().nth(NOTE_CHARACTERS) {
        Some((end, _)) => format!("{}...", &note[..end]),
        None => note,
    }
}

impl<C: fmt::Debug> fmt::Debug for Tuned<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Tuned")
            .field("best", self.best())
            .field("time", &self.time())
            .finish_non_exhaustive()
    }
}

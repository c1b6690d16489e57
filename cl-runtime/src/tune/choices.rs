//! The outcomes of earlier tunings, in the cache. What cannot be read is tuned again.
//!
//! The kernels' text cannot be in an entry's key, since only a run shows which they are. So an
//! entry has an outcome for each of the last few texts, in the order of their last use. An outcome is a line with
//! the position of the best, a line for each candidate, one with all kernels, and the origins of
//! their programs.

use super::Settings;
use super::origins::Origins;
use super::tuned::{Outcome, Standing};
use crate::memory::trial::Run;
use crate::program::cache::Entry;
use crate::{Device, lock, table};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Mutex;
use std::time::Duration;

/// Enough for the instances of a generic kernel that are tuned under one name.
const MAX_OUTCOMES: usize = 16;

/// What could not be written to the cache. A process need not tune it twice.
static UNSTORED: Mutex<BTreeMap<Entry, Vec<u8>>> = Mutex::new(BTreeMap::new());

pub struct Choices {
    entry: Option<Entry>,
    outcomes: Vec<Outcome>,
}

impl Choices {
    pub(super) fn load(device: &Device, name: &str, labels: &[String], settings: Settings) -> Self {
        let entry = Entry::locate(&[
            concat!("tuning ", env!("CARGO_PKG_VERSION")),
            device.name(),
            &device.info().driver,
            &format!("{:?}", (name, labels, settings, device.is_sanitized())),
        ]);
        let bytes = entry.as_ref().and_then(|entry| {
            let unstored = lock(&UNSTORED).get(entry).cloned();
            unstored.or_else(|| entry.load())
        });
        let outcomes = bytes.and_then(|bytes| parse(&bytes, labels.len()));
        Self {
            entry,
            outcomes: outcomes.unwrap_or_default(),
        }
    }

    /// The candidate whose run is to show which outcome holds. It is the latest choice, unless an
    /// outcome does not know its kernels, as when a budget left it untried.
    pub fn probe(&self) -> Option<usize> {
        let latest = self.outcomes.first()?;
        let is_known = |&candidate: &usize| {
            let mut standings = self.outcomes.iter().map(|one| &one.standings[candidate]);
            standings.all(|standing| standing.time.is_some() || !standing.kernels.is_empty())
        };
        let choices = self.outcomes.iter().map(|outcome| outcome.best);
        let known = choices.chain(0..latest.standings.len()).find(is_known);
        Some(known.unwrap_or(latest.best))
    }

    /// The latest outcome in which a candidate launched what it just has, with no edit since. A
    /// closure may launch more in its first run, whichever candidate that has, to fill a table.
    pub fn recall(&mut self, candidate: usize, run: &Run, has_worked: bool) -> Option<Outcome> {
        let texts = run.texts();
        let fits = |outcome: &Outcome| {
            let kernels = &outcome.standings[candidate].kernels;
            // A run without kernels, such as a copy, shows something only if it works.
            (has_worked || !kernels.is_empty())
                && kernels.is_subset(&run.kernels)
                && run.kernels.is_subset(&outcome.kernels)
                && outcome.origins.are_unchanged(&texts)
        };
        let position = self.outcomes.iter().position(fits)?;
        let outcome = self.outcomes[position].clone();
        if !has_worked && outcome.standings[candidate].time.is_some() {
            return None;
        }

        // So the next call runs its choice, and sees whether that still works.
        if position > 0 {
            self.outcomes[..=position].rotate_right(1);
            self.store();
        }
        Some(outcome)
    }

    pub fn add(&mut self, outcome: &Outcome) {
        self.outcomes.insert(0, outcome.clone());
        self.store();
    }

    fn store(&self) {
        let Some(entry) = &self.entry else {
            return;
        };
        let mut text = String::new();
        for outcome in self.outcomes.iter().take(MAX_OUTCOMES) {
            text += &format!("{}\n", outcome.best);
            for standing in &outcome.standings {
                let runs = standing.runs;
                let kernels = hashes_to_text(&standing.kernels);
                let nanoseconds = standing.time.unwrap_or_default().as_nanos();
                let note = table::one_line(&standing.note);
                text += &format!("{runs} {nanoseconds} {kernels} {note}\n");
            }
            text += &format!("{}\n", hashes_to_text(&outcome.kernels));
            text += &outcome.origins.to_text();
        }

        if entry.store(text.as_bytes()) {
            lock(&UNSTORED).remove(entry);
        } else {
            lock(&UNSTORED).insert(entry.clone(), text.into_bytes());
        }
    }
}

fn hashes_to_text(hashes: &BTreeSet<u64>) -> String {
    hashes.iter().map(|hash| format!("{hash},")).collect()
}

fn parse_hashes(text: &str) -> Option<BTreeSet<u64>> {
    let words = text.split_terminator(',');
    words.map(|word| word.parse().ok()).collect()
}

fn parse(bytes: &[u8], candidates: usize) -> Option<Vec<Outcome>> {
    let mut lines = std::str::from_utf8(bytes).ok()?.lines();
    let mut outcomes = Vec::new();
    while let Some(best) = lines.next() {
        let standings = (0..candidates).map(|_| parse_standing(lines.next()?));
        outcomes.push(Outcome {
            best: best.parse().ok().filter(|&best| best < candidates)?,
            standings: standings.collect::<Option<_>>()?,
            kernels: parse_hashes(lines.next()?)?,
            origins: Origins::parse(&mut lines)?,
            is_remembered: true,
        });
    }
    Some(outcomes)
}

fn parse_standing(line: &str) -> Option<Standing> {
    let mut words = line.splitn(4, ' ');
    let runs = words.next()?.parse().ok()?;
    let time = Duration::from_nanos(words.next()?.parse().ok()?);
    Some(Standing {
        time: (runs > 0).then_some(time),
        runs,
        kernels: parse_hashes(words.next()?)?,
        note: words.next()?.to_owned(),
    })
}

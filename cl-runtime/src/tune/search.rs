//! Admits the candidates that work, then races them.
//!
//! Each is built, warmed up, judged and timed once. The race then runs them in turns, so that all
//! see the same clock speeds and load, and drops those that fall behind by a margin that shrinks.
//! The winner is judged again.

use super::Settings;
use super::origins::Origins;
use super::referee::Referee;
use super::runner::Runner;
use super::tuned::{Outcome, Standing};
use crate::{Error, Result};
use std::time::{Duration, Instant};

/// From this many samples on, a candidate whose best is this many times the leader's time is
/// dropped.
const MARGINS: [(usize, f64); 4] = [(1, 3.0), (4, 1.5), (7, 1.2), (12, 1.08)];
/// A hiccup of the host can slow a shorter run many times over, so it takes more samples to drop
/// one.
const LONG_RUN: Duration = Duration::from_millis(20);
const SAMPLES_OF_A_SHORT_RUN: usize = 4;
const MAX_SAMPLES: usize = 200;
/// With this many samples, a race that has taken this long ends.
const ENDS: [(usize, Duration); 2] = [(8, Duration::from_secs(5)), (30, Duration::from_secs(1))];
const SAMPLES_WITHOUT_A_RIVAL: usize = 3;
/// A device keeps only so many builds, and a larger race would build again in every round.
const MAX_RACERS: usize = 64;
/// The rest of a budget is left for the race.
const ADMISSION_SHARE: f64 = 0.8;
const CONFIRMATIONS: usize = 3;
const COMPANY: &str = "other threads used the device meanwhile, and their work was neither timed nor \
                       undone; if it was the closure's, set `all_threads`";

struct Racer {
    candidate: usize,
    warm_up: Duration,
    /// Shortest first.
    samples: Vec<Duration>,
}

impl Racer {
    /// The lower quartile. Noise mostly adds time, but the least is a matter of luck.
    fn time(&self) -> Duration {
        self.samples[self.samples.len() / 4]
    }

    fn is_clearly_behind(&self, leader: Duration) -> bool {
        let least = self.samples[0].min(self.warm_up);
        let count = self.samples.len();
        let is_beyond =
            |&(from, margin): &(usize, f64)| count >= from && least > leader.mul_f64(margin);
        (least >= LONG_RUN || count >= SAMPLES_OF_A_SHORT_RUN) && MARGINS.iter().any(is_beyond)
    }
}

struct Budget {
    started: Instant,
    time: Option<Duration>,
}

impl Budget {
    fn has_spent(&self, share: f64) -> bool {
        let spent = self.started.elapsed().as_secs_f64();
        self.time
            .is_some_and(|time| spent >= share * time.as_secs_f64())
    }
}

fn untried() -> Standing {
    Standing {
        note: "not tried: the time budget was spent".to_owned(),
        ..Standing::default()
    }
}

pub struct Search<'a> {
    name: &'a str,
    labels: &'a [String],
    settings: Settings,
    budget: Budget,
    runner: Runner<'a>,
    /// `None` if results are not compared.
    referee: Option<Referee>,
    standings: Vec<Standing>,
    racers: Vec<Racer>,
    /// A reference that has failed since. What it said of the later candidates is void.
    lost_reference: Option<usize>,
}

impl<'a> Search<'a> {
    pub(super) fn new(
        name: &'a str,
        labels: &'a [String],
        settings: Settings,
        runner: Runner<'a>,
    ) -> Self {
        Self {
            name,
            labels,
            settings,
            budget: Budget {
                started: Instant::now(),
                time: settings.budget,
            },
            runner,
            referee: settings.compares.then(|| Referee::new(settings.tolerance)),
            standings: vec![untried(); labels.len()],
            racers: Vec::new(),
            lost_reference: None,
        }
    }

    pub fn run(mut self) -> Result<Outcome> {
        self.compete(0)?;
        while let Some(reference) = self.lost_reference.take() {
            self.referee = Some(Referee::new(self.settings.tolerance));
            self.racers.clear();
            self.standings[reference + 1..].fill(untried());
            self.compete(reference + 1)?;
        }

        for racer in self.take_the_slow() {
            self.standings[racer.candidate].note = "dropped as slower".to_owned();
        }
        let Some(best) = self.racers.first().map(|racer| racer.candidate) else {
            return Err(self.failure());
        };
        self.standings[best].note = self.note_on(best);
        let sources = self.runner.into_sources();
        Ok(Outcome {
            best,
            standings: self.standings,
            kernels: sources.kernels.clone(),
            origins: Origins::new(sources),
            is_remembered: false,
        })
    }

    /// Among the candidates from `first` on. It ends early if the reference is lost.
    fn compete(&mut self, first: usize) -> Result<()> {
        // A tile that is larger than the problem may give an empty grid, which takes no time. Only
        // if no candidate has any work to do is that right.
        self.runner.idlers = Some(Vec::new());
        self.admit_all(first..self.labels.len())?;
        if !self.runner.has_had_work {
            let idlers = self.runner.idlers.take();
            self.admit_all(idlers.into_iter().flatten())?;
        }
        self.race()?;
        self.confirm_the_leader()
    }

    fn note_on(&self, best: usize) -> String {
        let mut caveats = Vec::new();
        if let Some(referee) = &self.referee {
            caveats = referee.caveats(best);
        }
        if self.runner.trial().has_had_company {
            caveats.push(COMPANY.to_owned());
        }
        if caveats.is_empty() {
            return "best".to_owned();
        }
        let note = format!("best, but {}", caveats.join("; "));
        event!(
            warn,
            "tuning `{}`: {} is {note}",
            self.name,
            self.labels[best]
        );
        note
    }

    /// Rejects leaders until one stays right.
    fn confirm_the_leader(&mut self) -> Result<()> {
        self.racers.sort_by_key(Racer::time);
        let mut confirmations = 0;
        while let Some(leader) = self.racers.first().map(|racer| racer.candidate)
            && self.lost_reference.is_none()
            && confirmations < self.confirmations_for(leader)
            && let Some(referee) = &mut self.referee
        {
            confirmations += 1;
            if let Err(reason) = referee.confirm(&mut self.runner, leader)? {
                self.reject(leader, format!("in a later run, {reason}"));
                self.racers.remove(0);
                confirmations = 0;
            }
        }
        Ok(())
    }

    fn reference(&self) -> Option<usize> {
        self.referee.as_ref()?.reference()
    }

    fn confirmations_for(&self, leader: usize) -> usize {
        match self.budget.has_spent(1.0) {
            false => CONFIRMATIONS,
            // A difference from its own results would not reject it.
            true if self.reference() == Some(leader) => 0,
            true => 1,
        }
    }

    fn admit_all(&mut self, candidates: impl Iterator<Item = usize>) -> Result<()> {
        for candidate in candidates {
            let is_late = !self.racers.is_empty() && self.budget.has_spent(ADMISSION_SHARE);
            if is_late || self.lost_reference.is_some() {
                break;
            }
            self.admit(candidate)?;
        }
        Ok(())
    }

    fn admit(&mut self, candidate: usize) -> Result<()> {
        let label = &self.labels[candidate];
        let has_time = || !self.budget.has_spent(1.0);
        let verdict = match &mut self.referee {
            Some(referee) => referee.admit(&mut self.runner, candidate, label, &has_time)?,
            None => self.runner.run(candidate)?,
        };
        let warm_up = match verdict {
            Ok(measurement) => measurement,
            Err(reason) => {
                self.reject(candidate, reason);
                return Ok(());
            }
        };
        self.standings[candidate] = Standing {
            kernels: warm_up.kernels,
            ..Standing::default()
        };
        let racer = self.sample(Racer {
            candidate,
            warm_up: warm_up.time,
            samples: Vec::new(),
        })?;
        if let Some(racer) = racer {
            self.report(candidate, &format!("{:.1?}", racer.time()));
            self.racers.push(racer);
        }
        Ok(())
    }

    /// Gives the racer back unless it has failed.
    fn sample(&mut self, mut racer: Racer) -> Result<Option<Racer>> {
        let measurement = match self.runner.run(racer.candidate)? {
            Ok(measurement) => measurement,
            Err(reason) => {
                self.reject(racer.candidate, reason);
                return Ok(None);
            }
        };
        racer.samples.push(measurement.time);
        racer.samples.sort();
        let standing = &mut self.standings[racer.candidate];
        standing.add_run(&measurement.kernels);
        standing.time = Some(racer.time());
        standing.runs = racer.samples.len();
        Ok(Some(racer))
    }

    fn race(&mut self) -> Result<()> {
        let started = Instant::now();
        for round in 1..MAX_SAMPLES {
            // They sit out only this round: a leader's early times may have been luck.
            let slow = self.take_the_slow();
            let left = self.racers.len();
            let samples = self.racers.iter().map(|racer| racer.samples.len()).min();
            let is_decided =
                left <= 1 && samples.is_none_or(|count| count >= SAMPLES_WITHOUT_A_RIVAL);
            let is_long = ENDS
                .iter()
                .any(|&(from, time)| round >= from && started.elapsed() >= time);
            let is_over = is_decided
                || is_long
                || self.budget.has_spent(1.0)
                || self.lost_reference.is_some();
            if !is_over {
                event!(
                    debug,
                    "tuning `{}`: round {round}, with {left} left",
                    self.name
                );
                self.run_round()?;
            }
            self.racers.extend(slow);
            if is_over {
                break;
            }
        }
        Ok(())
    }

    fn run_round(&mut self) -> Result<()> {
        for racer in std::mem::take(&mut self.racers) {
            let racer = match self.budget.has_spent(1.0) {
                true => Some(racer),
                false => self.sample(racer)?,
            };
            self.racers.extend(racer);
        }
        Ok(())
    }

    /// Leaves the others, the fastest first.
    fn take_the_slow(&mut self) -> Vec<Racer> {
        self.racers.sort_by_key(Racer::time);
        let mut slow = self.racers.split_off(self.racers.len().min(MAX_RACERS));
        if let Some(leader) = self.racers.first().map(Racer::time) {
            slow.extend(
                self.racers
                    .extract_if(.., |racer| racer.is_clearly_behind(leader)),
            );
        }
        slow
    }

    fn reject(&mut self, candidate: usize, reason: String) {
        if self.reference() == Some(candidate) {
            self.lost_reference = Some(candidate);
        }
        let note = format!("rejected: {reason}");
        self.report(candidate, &note);

        // They show a later call which tuning it repeats, even by a run that fails.
        let standing = &mut self.standings[candidate];
        standing.add_run(&self.runner.trial().run.kernels);
        standing.time = None;
        standing.runs = 0;
        standing.note = note;
    }

    fn report(&self, candidate: usize, news: &str) {
        event!(
            info,
            "tuning `{}`, {} of {}: {}: {news}",
            self.name,
            candidate + 1,
            self.labels.len(),
            self.labels[candidate]
        );
    }

    fn failure(&self) -> Error {
        let mut message = format!("cannot tune `{}`: no candidate works", self.name);
        for (label, standing) in self.labels.iter().zip(&self.standings) {
            message += &format!("\n{label}: {}", standing.note);
        }
        Error::Launch(message)
    }
}

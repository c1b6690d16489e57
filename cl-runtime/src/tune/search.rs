//! Admits the candidates that work, then races them.
//!
//! Each is built, warmed up, judged and timed once. The race then runs them in turns, so that all
//! see the same clock speeds and load, and drops those that fall behind by a margin that shrinks.

use super::Settings;
use super::compare::Judge;
use super::runner::{Measurement, Runner, Verdict};
use super::tuned::{Outcome, Standing};
use crate::memory::undo::Place;
use crate::{Error, Result};
use std::collections::BTreeSet;
use std::time::{Duration, Instant};

/// From this many samples on, a candidate whose best is this many times the leader's time is
/// dropped.
const MARGINS: [(usize, f64); 4] = [(1, 3.0), (4, 1.5), (7, 1.2), (12, 1.08)];
/// A hiccup of the host can slow a shorter run many times over, so it takes more samples to drop
/// one.
const LONG_RUN: Duration = Duration::from_millis(20);
const SAMPLES_OF_A_SHORT_RUN: usize = 4;
const MAX_SAMPLES: usize = 30;
/// A race that has taken this long ends with fewer samples.
const LONG_RACE: Duration = Duration::from_secs(5);
const SAMPLES_OF_A_LONG_RACE: usize = 8;
const SAMPLES_WITHOUT_A_RIVAL: usize = 3;
/// A device keeps only so many builds, and a larger race would build again in every round.
const MAX_RACERS: usize = 64;
/// The rest of a budget is left for the race.
const ADMISSION_SHARE: f64 = 0.8;
const NOTHING_COMPARED: &str =
    ", but no results were compared: the closure writes no buffer that was made before `tune`";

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

pub struct Search<'a> {
    name: &'a str,
    labels: &'a [String],
    budget: Option<Duration>,
    started: Instant,
    runner: Runner<'a>,
    judge: Option<Judge>,
    /// Outputs that hold the right results already, which would cover for a candidate that leaves
    /// some out. So candidates are judged with zeros there.
    stale: BTreeSet<Place>,
    standings: Vec<Standing>,
    racers: Vec<Racer>,
}

impl<'a> Search<'a> {
    pub(super) fn new(
        name: &'a str,
        labels: &'a [String],
        settings: Settings,
        runner: Runner<'a>,
    ) -> Self {
        let untried = Standing {
            note: "not tried: the time budget was spent".to_owned(),
            ..Standing::default()
        };
        let judge = Judge::new(settings.tolerance, runner.first_serial());
        Self {
            name,
            labels,
            budget: settings.budget,
            started: Instant::now(),
            runner,
            judge: settings.compares.then_some(judge),
            stale: BTreeSet::new(),
            standings: vec![untried; labels.len()],
            racers: Vec::new(),
        }
    }

    pub fn run(mut self) -> Result<Outcome> {
        for candidate in 0..self.labels.len() {
            if !self.racers.is_empty() && self.has_spent(ADMISSION_SHARE) {
                break;
            }
            self.admit(candidate)?;
        }
        self.race()?;

        for racer in self.take_the_slow() {
            self.standings[racer.candidate].note = "dropped as slower".to_owned();
        }
        let Some(best) = self.racers.first().map(|racer| racer.candidate) else {
            return Err(self.failure());
        };
        self.standings[best].note = "best".to_owned();
        if self
            .judge
            .is_some_and(|judge| judge.has_nothing_to_compare())
        {
            self.standings[best].note += NOTHING_COMPARED;
        }
        Ok(Outcome {
            best,
            standings: self.standings,
            is_remembered: false,
        })
    }

    fn has_spent(&self, share: f64) -> bool {
        let spent = self.started.elapsed().as_secs_f64();
        self.budget
            .is_some_and(|budget| spent >= share * budget.as_secs_f64())
    }

    fn warm_up(&mut self, candidate: usize) -> Result<Verdict<Measurement>> {
        let Some(judge) = &mut self.judge else {
            return self.runner.run(candidate);
        };
        let label = &self.labels[candidate];
        let mut run = |judge: &mut Judge, cleared: &BTreeSet<Place>| {
            self.runner.run_judged(candidate, cleared.clone(), |trial| {
                judge.check(label, trial)
            })
        };
        let verdict = run(judge, &self.stale)?;
        // They are outputs, and no input, if the reference makes them again from zeros.
        let unchanged = std::mem::take(&mut judge.unchanged);
        if !unchanged.is_empty() && run(judge, &unchanged)?.is_ok() {
            self.stale = unchanged;
        }
        Ok(verdict)
    }

    fn admit(&mut self, candidate: usize) -> Result<()> {
        let warm_up = match self.warm_up(candidate)? {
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
        match self.runner.run(racer.candidate)? {
            Ok(measurement) => racer.samples.push(measurement.time),
            Err(reason) => {
                self.reject(racer.candidate, reason);
                return Ok(None);
            }
        }
        racer.samples.sort();
        let standing = &mut self.standings[racer.candidate];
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
            let is_long = round >= SAMPLES_OF_A_LONG_RACE && started.elapsed() >= LONG_RACE;
            let is_over = is_decided || is_long || self.has_spent(1.0);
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
            let racer = match self.has_spent(1.0) {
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
        let note = format!("rejected: {reason}");
        self.report(candidate, &note);
        self.standings[candidate] = Standing {
            note,
            ..Standing::default()
        };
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

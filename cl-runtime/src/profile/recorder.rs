//! Sums up operations as they end, and keeps the latest for the timeline.

use super::commands::Commands;
use super::report::{Profile, ProfileRow};
use super::sampling::Sampling;
use super::trace::{Category, Span, Timeline, Track};
use crate::driver::Moment;
use crate::{Result, lock};
use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;
use std::sync::Mutex;
use std::time::{Duration, Instant};

/// Programs made at run time can have any number of names. Those past this share a row.
const MAX_NAMES: usize = 1000;
const OTHERS: &str = "(other kernels)";
const MAX_REASONS: usize = 3;
/// The commands of a queue between two looks for those that have ended.
const HARVEST_INTERVAL: usize = 256;
/// The commands between two comparisons of the clocks.
const CLOCK_INTERVAL: usize = 8;

#[derive(Clone, Copy)]
pub enum Subject<'a> {
    Kernel {
        name: &'a str,
        /// Why a rewritten copy ran, if one did.
        reason: Option<&'a str>,
        series: Option<u64>,
    },
    Transfer {
        name: &'static str,
        bytes: usize,
    },
}

impl Subject<'_> {
    fn series(self) -> Option<u64> {
        match self {
            Self::Kernel { series, .. } => series,
            Self::Transfer { .. } => None,
        }
    }
}

struct Pending {
    row: usize,
    series: Option<u64>,
    commands: Commands,
    /// Just before the first was enqueued.
    issued: Instant,
}

#[derive(Default)]
struct Backlog {
    /// Oldest first.
    pending: VecDeque<Pending>,
    since_harvest: usize,
}

/// It is empty once its profile has been taken.
pub struct Recorder(Mutex<Option<Recording>>);

pub struct Recording {
    device: String,
    rows: Vec<ProfileRow>,
    /// The positions of the rows. A kernel may be named `copy`.
    kernels: BTreeMap<String, usize>,
    transfers: BTreeMap<String, usize>,
    /// By the number of the queue.
    backlogs: BTreeMap<usize, Backlog>,
    /// The span of each row's latest builds that overlap.
    built: BTreeMap<usize, Range<Instant>>,
    sampling: Sampling,
    timeline: Timeline,
}

impl Recorder {
    pub fn new(device: &str) -> Self {
        Self(Mutex::new(Some(Recording {
            device: device.to_owned(),
            rows: Vec::new(),
            kernels: BTreeMap::new(),
            transfers: BTreeMap::new(),
            backlogs: BTreeMap::new(),
            built: BTreeMap::new(),
            sampling: Sampling::default(),
            timeline: Timeline::new(),
        })))
    }

    pub fn with(&self, add: impl FnOnce(&mut Recording)) {
        if let Some(recording) = lock(&self.0).as_mut() {
            add(recording);
        }
    }

    pub fn can_skip(&self, series: u64) -> bool {
        let recording = lock(&self.0);
        recording
            .as_ref()
            .is_none_or(|recording| recording.sampling.can_skip(series))
    }

    pub fn take(&self) -> Option<Recording> {
        lock(&self.0).take()
    }
}

impl Recording {
    fn row(&mut self, name: &str, is_transfer: bool) -> usize {
        let positions = match is_transfer {
            true => &mut self.transfers,
            false => &mut self.kernels,
        };
        if let Some(&row) = positions.get(name) {
            return row;
        }
        let name = match positions.len() {
            ..MAX_NAMES => name,
            _ => OTHERS,
        };
        *positions.entry(name.to_owned()).or_insert_with(|| {
            self.rows.push(ProfileRow::new(name, is_transfer));
            self.timeline.names.push(name.to_owned());
            self.rows.len() - 1
        })
    }

    fn count(&mut self, subject: Subject) -> usize {
        let position = match subject {
            Subject::Kernel { name, .. } => self.row(name, false),
            Subject::Transfer { name, .. } => self.row(name, true),
        };
        let row = &mut self.rows[position];
        row.calls += 1;
        match subject {
            Subject::Transfer { bytes, .. } => *row.bytes.get_or_insert(0) += bytes as u64,
            Subject::Kernel { reason: None, .. } => {}
            Subject::Kernel {
                reason: Some(reason),
                ..
            } => {
                row.guarded_calls += 1;
                let reasons = &mut row.guard_reasons;
                if reasons.len() < MAX_REASONS && !reasons.iter().any(|known| known == reason) {
                    reasons.push(reason.to_owned());
                }
            }
        }
        position
    }

    /// Adds an operation that has just been put on a timed queue.
    pub fn add_commands(
        &mut self,
        subject: Subject,
        queue: usize,
        commands: &Commands,
        issued: Instant,
    ) {
        let row = self.count(subject);
        let series = subject.series();
        if let Some(series) = series {
            self.sampling.take_sample(series);
        }
        let backlog = self.backlogs.entry(queue).or_default();
        backlog.pending.push_back(Pending {
            row,
            series,
            commands: commands.clone(),
            issued,
        });
        self.harvest_if_due(queue);
    }

    /// Adds a launch that went on a timed queue without an event.
    pub fn add_untimed(&mut self, subject: Subject, queue: usize) {
        let position = self.count(subject);
        let row = &mut self.rows[position];
        row.estimated_calls += 1;
        if let Some(series) = subject.series() {
            row.total += self.sampling.skip(series);
        }
        self.timeline.untimed += 1;
        self.harvest_if_due(queue);
    }

    fn harvest_if_due(&mut self, queue: usize) {
        let backlog = self.backlogs.entry(queue).or_default();
        backlog.since_harvest += 1;
        if backlog.since_harvest == HARVEST_INTERVAL {
            self.harvest(queue);
        }
    }

    /// Adds a transfer that the host has waited for.
    pub fn add_transfer(&mut self, subject: Subject, queue: usize, span: Range<Instant>) {
        let row = self.count(subject);
        self.rows[row].total += span.end - span.start;
        let span = Span::on_host(Category::Transfer(row), Track::Queue(queue), span);
        self.timeline.add(span);
    }

    pub fn add_build(&mut self, name: &str, span: Range<Instant>) {
        let row = self.row(name, false);
        // Threads that launch one kernel at once may each make one step, and wait for the others.
        let built = self.built.entry(row).or_insert(span.start..span.start);
        if built.end < span.start {
            *built = span.start..span.start;
        }
        let counted = built.end - built.start;
        *built = built.start.min(span.start)..built.end.max(span.end);
        self.rows[row].build += (built.end - built.start) - counted;
        let span = Span::on_host(Category::Build(row), Track::this_thread(), span);
        self.timeline.add(span);
    }

    pub fn add_wait(&mut self, name: &'static str, span: Range<Instant>) {
        let span = Span::on_host(Category::Wait(name), Track::this_thread(), span);
        self.timeline.add(span);
    }

    /// Takes the times of a queue's commands that have ended, without waiting.
    fn harvest(&mut self, queue: usize) {
        let Some(backlog) = self.backlogs.get_mut(&queue) else {
            return;
        };
        backlog.since_harvest = 0;
        let pending = &mut backlog.pending;
        let ended = pending.partition_point(|one| one.commands.last().has_ended());

        for position in 0..ended {
            let Some(one) = pending.pop_front() else {
                break;
            };
            let nanoseconds = match one.commands.nanoseconds() {
                Ok(nanoseconds) => nanoseconds,
                // Two threads may record their commands in another order than the queue's.
                Err(_) if one.commands.last().is_pending() => return pending.push_front(one),
                // One that failed has no times. Whoever needs its result hears of the failure.
                Err(_) => continue,
            };
            if position.is_multiple_of(CLOCK_INTERVAL)
                && let Ok(queued) = one.commands.first().nanoseconds(Moment::Queued)
            {
                self.timeline.compare_clocks(one.issued, queued);
            }
            let time = Duration::from_nanos(nanoseconds.end - nanoseconds.start);
            if let Some(series) = one.series {
                self.sampling.add_time(series, time);
            }
            let row = &mut self.rows[one.row];
            row.total += time;
            let category = match row.bytes {
                Some(_) => Category::Transfer(one.row),
                None => Category::Kernel(one.row),
            };
            let span = Span::on_device(category, Track::Queue(queue), nanoseconds);
            self.timeline.add(span);
        }
    }

    /// Waits for all its commands.
    pub fn wait(&self) -> Result<()> {
        for backlog in self.backlogs.values() {
            for pending in backlog.pending.iter().rev() {
                pending.commands.last().wait()?;
            }
        }
        Ok(())
    }

    /// A command that has not ended counts as a call that took no time.
    pub fn into_profile(mut self) -> Profile {
        let queues: Vec<usize> = self.backlogs.keys().copied().collect();
        for queue in queues {
            self.harvest(queue);
        }
        Profile::new(self.device, self.rows, self.timeline)
    }
}

//! A finished profile.

use super::trace::{Timeline, TraceFile};
use crate::{Error, Result, table};
use std::cmp::Reverse;
use std::fmt;
use std::path::Path;
use std::time::Duration;

/// Where a device's time went. It prints as a table, with the costliest row first.
#[derive(Clone)]
pub struct Profile {
    pub(super) device: String,
    rows: Vec<ProfileRow>,
    pub(super) timeline: Timeline,
}

/// The launches of all kernels of one name, or the transfers of one kind.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ProfileRow {
    /// The kernel's name, or `write`, `read`, `map`, `copy` or `fill`. The row of a
    /// [`Program::build`](crate::Program::build) has the name of the program's first source.
    pub name: String,
    /// How often it ran.
    pub calls: u64,
    /// The time of all those calls.
    pub total: Duration,
    /// The calls that were not timed. Each adds the mean of others that did the same tiny work.
    pub estimated_calls: u64,
    /// What they moved; `None` for a kernel.
    pub bytes: Option<u64>,
    /// The host's time for checking and building it.
    pub build: Duration,
    /// The calls that ran a guarded copy instead of the kernel as written.
    pub guarded_calls: u64,
    /// The first few reasons for those.
    pub guard_reasons: Vec<String>,
}

impl ProfileRow {
    pub(super) fn new(name: &str, is_transfer: bool) -> Self {
        Self {
            name: name.to_owned(),
            bytes: is_transfer.then_some(0),
            ..Self::default()
        }
    }

    fn cells(&self, all: Duration) -> [String; 8] {
        let seconds = self.total.as_secs_f64();
        let mean = self.total.div_f64(self.calls.max(1) as f64);
        let time = |time: Duration| match time {
            Duration::ZERO => String::new(),
            _ => format!("{time:.1?}"),
        };
        let mark = if self.estimated_calls > 0 { "~" } else { "" };
        let name = match self.bytes {
            Some(_) => format!("({})", self.name),
            None => self.name.clone(),
        };
        let rate = match self.bytes {
            Some(bytes) if seconds > 0.0 => rate(bytes as f64 / seconds),
            _ => String::new(),
        };
        let guarded = match self.guarded_calls {
            0 if self.bytes.is_some() || self.calls == 0 => String::new(),
            0 => "no".to_owned(),
            count => format!(
                "{count} of {}: {}",
                self.calls,
                self.guard_reasons.join("; ")
            ),
        };
        [
            name,
            self.calls.to_string(),
            format!("{mark}{}", time(self.total)),
            format!("{mark}{}", time(mean)),
            format!("{:.1}%", 100.0 * seconds / all.as_secs_f64().max(1e-9)),
            rate,
            time(self.build),
            guarded,
        ]
    }
}

fn rate(bytes_per_second: f64) -> String {
    match bytes_per_second {
        1e9.. => format!("{:.1} GB/s", bytes_per_second / 1e9),
        _ => format!("{:.1} MB/s", bytes_per_second / 1e6),
    }
}

impl Profile {
    pub(super) fn new(device: String, mut rows: Vec<ProfileRow>, timeline: Timeline) -> Self {
        rows.sort_by_key(|row| Reverse(row.total));
        Self {
            device,
            rows,
            timeline,
        }
    }

    /// The table's rows, the costliest first.
    pub fn rows(&self) -> &[ProfileRow] {
        &self.rows
    }

    /// Writes a timeline of the latest 100,000 operations, in the Chrome trace format that Perfetto
    /// and `chrome://tracing` open.
    pub fn save_trace(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        TraceFile::create(path)
            .and_then(|mut file| file.add(&self.device, &self.timeline))
            .map_err(|cause| unwritable(path, &cause))
    }
}

pub(super) fn unwritable(path: &Path, cause: &std::io::Error) -> Error {
    let path = path.display();
    Error::InvalidArgument(format!("cannot write the timeline to {path}: {cause}"))
}

impl fmt::Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let all: Duration = self.rows.iter().map(|row| row.total).sum();
        write!(f, "profile of {}: {all:.1?} in all", self.device)?;
        let heads = [
            "kernel or (transfer)",
            "calls",
            "total",
            "mean",
            "share",
            "rate",
            "build",
            "guarded",
        ];
        table::write(f, heads, self.rows.iter().map(|row| row.cells(all)))?;
        match self.timeline.untimed {
            0 => Ok(()),
            count => write!(
                f,
                "\n~ {count} tiny launches were not timed, but estimated from others like them"
            ),
        }
    }
}

impl fmt::Debug for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Profile")
            .field("device", &self.device)
            .field("rows", &self.rows)
            .finish_non_exhaustive()
    }
}

//! Follows the edits to a program's files, when `CL_KERNEL_RELOAD` is set.
//!
//! Each launch reads the files and compares their texts. Their times would miss a second edit within
//! one tick of the file system's clock.

use super::definition::Definition;
use super::review::Review;
use super::successor;
use crate::{Error, Result, lock, switch, tell_user};
use cl_check::{Disk, Files};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::path::Path;
use std::sync::{Arc, LazyLock, Mutex};

/// How many versions a launch can fall back through.
const MAX_VERSIONS: usize = 4;

static IS_ON: LazyLock<bool> = LazyLock::new(|| switch("CL_KERNEL_RELOAD").is_some());

/// The last refusal, which each instance of a generic kernel meets.
static LAST_REPORT: Mutex<Option<Report>> = Mutex::new(None);

#[derive(Clone, Copy, PartialEq)]
struct Report {
    files_hash: u64,
    error_hash: u64,
}

/// The paths that a check asked for, each with its text if it could be read.
type Snapshot = Vec<(String, Option<String>)>;

pub struct Watch {
    disk: Disk,
    /// The positions of the sources that are files.
    files: Vec<usize>,
    original: Arc<Definition>,
    state: Mutex<State>,
}

struct State {
    seen: Snapshot,
    /// Oldest first, and never empty.
    versions: Vec<Arc<Definition>>,
}

/// Notes what is read through it.
struct Recorder<'a> {
    disk: &'a Disk,
    seen: Mutex<Snapshot>,
}

impl Files for Recorder<'_> {
    fn read(&self, path: &str) -> io::Result<String> {
        let text = self.disk.read(path);
        lock(&self.seen).push((path.to_owned(), text.as_ref().ok().cloned()));
        text
    }
}

impl Watch {
    /// `None` if reloading is off, or the program has no file. Its paths are relative to `directory`.
    pub fn new(original: &Arc<Definition>, directory: &str, files: &[usize]) -> Option<Box<Self>> {
        if !*IS_ON {
            return None;
        }
        let mut seen = Snapshot::new();
        for &index in files {
            let source = &original.sources[index];
            seen.push((source.name.clone(), Some(source.text.clone())));
        }
        for (path, text) in &original.included {
            seen.push((path.clone(), Some(text.clone())));
        }
        if seen.is_empty() {
            return None;
        }
        // Made absolute now, since the process may change its directory.
        let directory = std::path::absolute(Path::new(".").join(directory));
        let versions = vec![original.clone()];
        Some(Box::new(Self {
            disk: Disk(directory.unwrap_or_default()),
            files: files.to_vec(),
            original: original.clone(),
            state: Mutex::new(State { seen, versions }),
        }))
    }

    /// Runs `attempt` with the newest version that works. Some edits fail only on a device, or with
    /// a launch's defines; if an older version then works, they are taken back.
    #[cold]
    pub fn run<T>(&self, attempt: &dyn Fn(&Arc<Definition>) -> Result<T>) -> Result<T> {
        let versions = self.poll();
        let newest = versions.len() - 1;
        let error = match attempt(&versions[newest]) {
            Err(error) if has_run_nothing(&error) => error,
            result => return result,
        };
        for index in (0..newest).rev() {
            match attempt(&versions[index]) {
                Ok(value) => {
                    self.take_back(&versions[index + 1..], &error);
                    return Ok(value);
                }
                Err(older) if has_run_nothing(&older) => {}
                Err(older) => return Err(older),
            }
        }
        Err(error)
    }

    fn take_back(&self, failed: &[Arc<Definition>], error: &Error) {
        let mut state = lock(&self.state);
        let has_failed = |version: &Arc<_>| failed.iter().any(|one| Arc::ptr_eq(one, version));
        // Another thread may have taken back these, or all the others.
        if state.versions.iter().any(has_failed) && !state.versions.iter().all(has_failed) {
            state.versions.retain(|version| !has_failed(version));
            report(error, &state.seen);
        }
    }

    /// Takes in any edit, and returns the versions.
    fn poll(&self) -> Vec<Arc<Definition>> {
        let mut state = lock(&self.state);
        let is_unchanged = |(path, text): &(String, _)| self.disk.read(path).ok() == *text;
        if !state.seen.iter().all(is_unchanged) {
            let recorder = Recorder {
                disk: &self.disk,
                seen: Mutex::default(),
            };
            let edited = self.read(&recorder);
            state.seen = std::mem::take(&mut lock(&recorder.seen));
            match edited {
                Ok(edited) => state.accept(edited),
                Err(error) => report(&error, &state.seen),
            }
        }
        state.versions.clone()
    }

    fn read(&self, files: &Recorder) -> Result<Definition> {
        let mut sources = self.original.sources.clone();
        for &index in &self.files {
            let path = &sources[index].name;
            sources[index].text = files.read(path).map_err(|error| {
                let path = self.disk.0.join(path);
                Error::Source(format!("cannot read `{}`: {error}", path.display()))
            })?;
        }
        let mut edited = self.original.with_sources(sources);
        let review = Review::new(edited.read_includes(files))?;
        successor::check(&Review::new(self.original.review())?, &review)?;
        Ok(edited)
    }
}

impl State {
    fn accept(&mut self, edited: Definition) {
        // Another instance may have taken in these same files, and then failed at its launch.
        lock(&LAST_REPORT).take_if(|last| last.files_hash != hash(&self.seen));
        let running = &self.versions[self.versions.len() - 1];
        // Undoing a refused edit needs no new build.
        if running.sources == edited.sources && running.included == edited.included {
            return;
        }
        event!(info, "reloaded `{}`", edited.name());
        if self.versions.len() == MAX_VERSIONS {
            self.versions.remove(0);
        }
        self.versions.push(Arc::new(edited));
    }
}

/// Whether a launch that failed like this left the queue as it was.
fn has_run_nothing(error: &Error) -> bool {
    matches!(
        error,
        Error::Source(_) | Error::Build { .. } | Error::Unsupported(_) | Error::Launch(_)
    )
}

fn hash(value: &impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

fn report(error: &Error, seen: &Snapshot) {
    let report = Report {
        files_hash: hash(seen),
        error_hash: hash(&error.to_string()),
    };
    if lock(&LAST_REPORT).replace(report) == Some(report) {
        return;
    }
    let path = seen.first().map_or("", |(path, _)| path);
    tell_user(format_args!(
        "cannot reload `{path}`, so its last good version keeps running:\n{error}"
    ));
}

/// A mistake in a vendor's path only sends launches to the portable one, which whoever is editing
/// that path would not notice.
pub fn report_skipped_path(error: &Error) {
    if *IS_ON {
        tell_user(format_args!(
            "the portable path runs instead of the vendor's, since {error}"
        ));
    }
}

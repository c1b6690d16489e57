//! `CL_KERNEL_PROFILE`, which profiles every device of an unchanged program.

use super::recorder::Recorder;
use super::report::{Profile, unwritable};
use super::trace::TraceFile;
use crate::{exit, lock};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, Mutex, Weak};

enum Setting {
    Off,
    Table,
    /// The table, and a timeline in this file.
    Trace(PathBuf),
}

static SETTING: LazyLock<Setting> = LazyLock::new(|| {
    let Some(value) = crate::switch("CL_KERNEL_PROFILE") else {
        return Setting::Off;
    };
    let path = PathBuf::from(value);
    let extension = path.extension().unwrap_or_default();
    if extension.eq_ignore_ascii_case("json") {
        // The program may change its directory before it ends.
        Setting::Trace(std::path::absolute(&path).unwrap_or(path))
    } else {
        Setting::Table
    }
});

static UNREPORTED: Mutex<Vec<Weak<Recorder>>> = Mutex::new(Vec::new());
/// All devices share it. Its lock also keeps an exit from cutting a report short.
static TRACE: Mutex<Option<TraceFile>> = Mutex::new(None);

pub fn is_set() -> bool {
    !matches!(*SETTING, Setting::Off)
}

/// Sees to it that there is a report even if the device is never dropped.
pub fn report_at_exit(recorder: &Arc<Recorder>) {
    let mut unreported = lock(&UNREPORTED);
    unreported.retain(|recorder| recorder.strong_count() > 0);
    unreported.push(Arc::downgrade(recorder));
    exit::at_end(report_all);
}

fn report_all() {
    let unreported = std::mem::take(&mut *lock(&UNREPORTED));
    for recorder in unreported.iter().filter_map(Weak::upgrade) {
        report(&recorder);
    }
}

/// Does nothing the second time. A closed stderr is no reason to panic in a drop.
pub fn report(recorder: &Recorder) {
    let mut trace = lock(&TRACE);
    let Some(recording) = recorder.take() else {
        return;
    };
    let profile = recording.into_profile();
    if !profile.rows().is_empty() {
        _ = writeln!(io::stderr(), "{profile}");
    }
    if let Setting::Trace(path) = &*SETTING
        && let Err(cause) = append(&mut trace, path, &profile)
    {
        let error = unwritable(path, &cause);
        _ = writeln!(io::stderr(), "CL_KERNEL_PROFILE: {error}");
    }
}

fn append(trace: &mut Option<TraceFile>, path: &Path, profile: &Profile) -> io::Result<()> {
    let file = match trace {
        Some(file) => file,
        none => none.insert(TraceFile::create(path)?),
    };
    file.add(&profile.device, &profile.timeline)
}

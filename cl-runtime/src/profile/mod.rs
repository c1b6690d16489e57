//! Records where a device's time goes.
//!
//! Launches, copies and fills run on a stream's timed queue, and are timed by their events. Reads
//! and writes block the host, and may be many commands, so the host's clock times them.

pub mod commands;
mod environment;
pub mod recorder;
pub mod report;
mod sampling;
mod trace;

use crate::lock;
use recorder::{Recorder, Recording};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};
use std::time::Instant;

/// The profiles that are being taken of one device.
#[derive(Default)]
pub struct Profiles {
    is_on: AtomicBool,
    recorders: Mutex<Vec<Arc<Recorder>>>,
    /// The one that `CL_KERNEL_PROFILE` asks for.
    lifelong: Option<Arc<Recorder>>,
}

impl Profiles {
    pub fn new(device: &str) -> Self {
        let mut profiles = Self::default();
        if environment::is_set() {
            let recorder = profiles.start(device);
            environment::report_at_exit(&recorder);
            profiles.lifelong = Some(recorder);
        }
        profiles
    }

    #[inline]
    pub fn is_on(&self) -> bool {
        self.is_on.load(Relaxed)
    }

    pub fn start(&self, device: &str) -> Arc<Recorder> {
        let recorder = Arc::new(Recorder::new(device));
        let mut recorders = lock(&self.recorders);
        recorders.push(recorder.clone());
        self.is_on.store(true, Relaxed);
        recorder
    }

    pub fn stop(&self, recorder: &Arc<Recorder>) {
        let mut recorders = lock(&self.recorders);
        recorders.retain(|other| !Arc::ptr_eq(other, recorder));
        self.is_on.store(!recorders.is_empty(), Relaxed);
    }

    /// Adds something to each profile.
    pub fn record(&self, add: impl Fn(&mut Recording)) {
        for recorder in lock(&self.recorders).iter() {
            recorder.with(&add);
        }
    }

    /// Whether every profile can estimate the next launch of a series.
    pub fn can_skip(&self, series: u64) -> bool {
        let recorders = lock(&self.recorders);
        recorders.iter().all(|recorder| recorder.can_skip(series))
    }

    /// Runs something in which the host waits for the device.
    #[inline]
    pub fn waiting<T>(&self, name: &'static str, wait: impl FnOnce() -> T) -> T {
        self.spanning(wait, |recording, span| recording.add_wait(name, span))
    }

    /// Runs something that checks and builds a program.
    pub fn building<T>(&self, name: &str, build: impl FnOnce() -> T) -> T {
        self.spanning(build, |recording, span| recording.add_build(name, span))
    }

    #[inline]
    fn spanning<T>(
        &self,
        work: impl FnOnce() -> T,
        add: impl Fn(&mut Recording, std::ops::Range<Instant>),
    ) -> T {
        if !self.is_on() {
            return work();
        }
        let started = Instant::now();
        let result = work();
        let ended = Instant::now();
        self.record(|recording| add(recording, started..ended));
        result
    }
}

impl Drop for Profiles {
    fn drop(&mut self) {
        if let Some(recorder) = &self.lifelong {
            environment::report(recorder);
        }
    }
}

//! Starts and ends a profile, and times a stream's transfers for it.

use super::Device;
use super::stream::Stream;
use crate::Result;
use crate::driver::{EventObject, Queue};
use crate::memory::running;
use crate::profile::commands::Commands;
use crate::profile::recorder::{Recorder, Subject};
use crate::profile::report::Profile;
use crate::schedule::storage::Operand;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

/// Records a device's work until it is finished or dropped.
#[must_use = "`finish` gives the profile"]
pub struct Profiler {
    recorder: Arc<Recorder>,
    device: Device,
}

impl Device {
    /// Starts to record every launch, transfer, build and wait on this device, from any handle,
    /// queue or thread. Several profilers can run at once.
    ///
    /// The environment variable `CL_KERNEL_PROFILE=1` profiles a whole program.
    pub fn profile(&self) -> Result<Profiler> {
        // So that a driver without timed queues says so now.
        self.stream().timed()?;
        Ok(Profiler {
            recorder: self.shared().profiles.start(self.name()),
            device: self.clone(),
        })
    }
}

impl Profiler {
    /// Stops recording, and waits for the work that was recorded. A kernel's fault is left for the
    /// read or the [`Device::finish`] that would report it anyway.
    pub fn finish(self) -> Result<Profile> {
        let recording = self.recorder.take();
        let recording = recording.expect("only this takes a profiler's recording");
        drop(self);
        recording.wait()?;
        Ok(recording.into_profile())
    }
}

impl Drop for Profiler {
    fn drop(&mut self) {
        self.device.shared().profiles.stop(&self.recorder);
    }
}

impl std::fmt::Debug for Profiler {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Profiler").field(&self.device).finish()
    }
}

impl Stream {
    /// A tuner's own copies and reads are left out, since they would pass for the user's.
    #[inline]
    pub fn profiles_transfers(&self) -> bool {
        self.shared.profiles.is_on() && !running::is_aside()
    }

    /// Runs a transfer that the host waits for.
    #[inline]
    pub fn transfer<T>(
        &self,
        name: &'static str,
        operand: &Operand,
        run: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let profiles = &self.shared.profiles;
        if !self.profiles_transfers() {
            return run();
        }
        // Otherwise the time of the earlier work would count as the transfer's.
        profiles.waiting("wait before a transfer", || {
            self.with_memory(|| self.begin().prepare(self.main.id, operand))?;
            self.seats().try_for_each(|seat| seat.queue.finish())
        })?;

        let started = Instant::now();
        let result = run()?;
        let ended = Instant::now();
        let bytes = operand.bytes.len();
        let subject = Subject::Transfer { name, bytes };
        let queue = self.main.id.queue_number();
        profiles.record(|recording| recording.add_transfer(subject, queue, started..ended));
        Ok(result)
    }

    /// Like [`Self::issue`], on the timed queue. The last operand is what the command writes.
    pub fn issue_timed(
        &self,
        name: &'static str,
        operands: &[Operand],
        enqueue: impl FnMut(&Queue) -> Result<Vec<EventObject>>,
    ) -> Result<Option<Commands>> {
        let timed = self.timed()?;
        let is_exported = self.is_exported.load(Relaxed);
        if is_exported {
            self.begin().follow(timed.id, self.main.id)?;
        }
        let issued = Instant::now();
        let events = self.issue_on(timed, operands, enqueue)?;
        if is_exported {
            self.begin().follow(self.main.id, timed.id)?;
        }

        let events = Vec::from_iter(events.into_iter().map(Arc::new));
        let Some(commands) = Commands::new(&events) else {
            return Ok(None);
        };
        let bytes = operands.last().map_or(0, |written| written.bytes.len());
        let subject = Subject::Transfer { name, bytes };
        let queue = timed.id.queue_number();
        let profiles = &self.shared.profiles;
        profiles.record(|recording| recording.add_commands(subject, queue, &commands, issued));
        Ok(Some(commands))
    }
}

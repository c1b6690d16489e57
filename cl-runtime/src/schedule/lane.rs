//! One queue, and what is known of its progress.

use crate::Result;
use crate::driver::{EventObject, Queue, Status};
use crate::faults::log::{Log, Position};
use std::collections::VecDeque;
use std::sync::Arc;

/// The memory that queued work may hold between two checkpoints. The host stays at most two ahead.
const CHECKPOINT_BYTES: usize = 64 << 20;
/// About what a driver keeps for one command.
pub const COMMAND_BYTES: usize = 2 << 10;

/// An event after which the log can be read up to a position.
struct Probe {
    event: Arc<EventObject>,
    position: Position,
}

/// A buffer that we dropped while the queue may have used it. opencl3 can hand it back.
struct Departure {
    family: usize,
    /// `None` if the driver refused a marker.
    end: Option<Arc<EventObject>>,
}

pub struct Lane {
    pub queue: Arc<Queue>,
    pub log: Log,
    /// Oldest first.
    probes: VecDeque<Probe>,
    /// Oldest first.
    departures: VecDeque<Departure>,
    /// The memory that the work since the last checkpoint holds.
    backlog: usize,
    checkpoint: Option<Arc<EventObject>>,
}

impl Lane {
    pub fn new(queue: Arc<Queue>) -> Self {
        Self {
            queue,
            log: Log::default(),
            probes: VecDeque::new(),
            departures: VecDeque::new(),
            backlog: 0,
            checkpoint: None,
        }
    }

    fn has_unprobed_launches(&self) -> bool {
        let last = self.probes.back();
        last.map_or(self.log.known(), |probe| probe.position) < self.log.end()
    }

    /// An event that completes after everything enqueued so far. By then the outcomes can be harvested.
    pub fn marker(&mut self) -> Result<Arc<EventObject>> {
        self.marker_or(None)
    }

    /// The same, but the event of the last command will do if the log takes no command after it.
    pub fn marker_or(&mut self, last: Option<&Arc<EventObject>>) -> Result<Arc<EventObject>> {
        let took_a_command = self.log.fetch(&self.queue)?;
        let event = match last {
            Some(last) if !took_a_command => {
                self.queue.flush()?;
                last.clone()
            }
            _ => Arc::new(self.queue.marker()?),
        };
        if self.has_unprobed_launches() {
            self.probes.push_back(Probe {
                event: event.clone(),
                position: self.log.end(),
            });
        }
        Ok(event)
    }

    /// Sees to it that all outcomes can be harvested once the work so far has ended.
    pub fn probe(&mut self) -> Result<()> {
        if self.has_unprobed_launches() {
            self.marker()?;
        }
        Ok(())
    }

    /// Learns the outcomes that have arrived, without waiting.
    pub fn harvest(&mut self) -> Result<()> {
        while let Some(probe) = self.probes.front() {
            match probe.event.status()? {
                Status::Pending => break,
                // SAFETY: the event followed the fetch.
                Status::Complete => unsafe { self.land(probe.position) },
                Status::Failed(error) => {
                    self.probes.pop_front();
                    return Err(error);
                }
            }
        }
        Ok(())
    }

    /// # Safety
    /// As for [`Log::land`].
    pub unsafe fn land(&mut self, position: Position) {
        // SAFETY: the caller vouches for it.
        unsafe { self.log.land(position) };
        let landed = self
            .probes
            .partition_point(|probe| probe.position <= position);
        self.probes.drain(..landed);
    }

    /// Remembers, until the work so far has ended, that it may use a buffer of this family.
    pub fn note_departure(&mut self, family: usize) {
        self.forget_departures();
        let end = self.marker().ok();
        self.departures.push_back(Departure { family, end });
    }

    pub fn may_still_use(&mut self, family: usize) -> bool {
        self.forget_departures();
        self.departures.iter().any(|gone| gone.family == family)
    }

    fn forget_departures(&mut self) {
        let mut ended = 0;
        for (index, departure) in self.departures.iter().enumerate() {
            match &departure.end {
                Some(end) if end.has_ended() => ended = index + 1,
                Some(_) => break,
                None => {}
            }
        }
        self.departures.drain(..ended);
    }

    /// Counts memory that stays in use until the work so far has ended.
    #[inline]
    pub fn charge(&mut self, bytes: usize) {
        self.backlog = self.backlog.saturating_add(bytes);
    }

    /// An event to wait for, if the host has run too far ahead.
    #[inline]
    pub fn brake(&mut self) -> Option<Arc<EventObject>> {
        if self.backlog < CHECKPOINT_BYTES {
            return None;
        }
        // The operation itself has succeeded, and the next will try this again.
        let checkpoint = self.marker().ok()?;
        self.backlog = 0;
        self.checkpoint.replace(checkpoint)
    }
}

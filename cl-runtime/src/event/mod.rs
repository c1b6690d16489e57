//! Waiting for work, and timing it.

mod waiter;

use crate::driver::EventObject;
use crate::faults::fault::Outcome;
use crate::faults::log::Position;
use crate::profile::commands::Commands;
use crate::schedule::LaneId;
use crate::{Device, Error, Result, lock};
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;
use waiter::Watch;

/// The end of some work on a device. It is also a [`Future`], which needs no particular executor.
#[derive(Default)]
pub struct Event {
    /// `None` for work that was empty.
    work: Option<Box<Work>>,
    watch: Option<Watch>,
}

#[derive(Clone)]
pub struct Work {
    /// One for each queue that it is on.
    pub ends: Vec<Arc<EventObject>>,
    /// The commands of a launch, in their order.
    pub pieces: Vec<Arc<EventObject>>,
    pub guards: Option<Guards>,
    pub device: Device,
}

/// How to learn whether a launch faulted. Its log has been fetched before its end.
#[derive(Clone)]
pub struct Guards {
    pub outcome: Arc<Outcome>,
    pub lane: LaneId,
    pub position: Position,
}

impl Device {
    /// An event for the end of everything issued through this handle so far.
    pub fn event(&self) -> Result<Event> {
        let mut ends = Vec::new();
        for seat in self.stream().seats() {
            ends.push(self.stream().begin().lane(seat.id).marker()?);
        }
        Ok(Event::new(Work {
            ends,
            pieces: Vec::new(),
            guards: None,
            device: self.clone(),
        }))
    }
}

impl Event {
    pub(crate) fn new(work: Work) -> Self {
        Self {
            work: Some(Box::new(work)),
            watch: None,
        }
    }

    /// Another for the same work.
    pub(crate) fn share(&self) -> Self {
        Self {
            work: self.work.clone(),
            watch: None,
        }
    }

    /// Its wait no longer reports a fault of the launch.
    pub(crate) fn hide_fault(&mut self) {
        if let Some(work) = &mut self.work {
            work.guards = None;
        }
    }

    /// Those of a launch.
    pub(crate) fn commands(&self) -> Option<Commands> {
        Commands::new(&self.work.as_ref()?.pieces)
    }

    /// Blocks until the work has ended. For a launch, an invalid access in it is an error.
    pub fn wait(&self) -> Result<()> {
        let Some(work) = &self.work else {
            return Ok(());
        };
        let mut events = work.pieces.iter().chain(&work.ends);
        let wait = || events.try_for_each(|event| event.wait());
        let profiles = &work.device.shared().profiles;
        profiles.waiting("wait for an event", wait)?;
        let Some(guards) = &work.guards else {
            return Ok(());
        };
        if guards.outcome.get().is_none() {
            // SAFETY: the end has completed, and came after the fetch.
            unsafe { lock(&work.device.shared().schedule).land(guards.lane, guards.position) };
        }
        match guards.outcome.get() {
            Some(Some(fault)) => Err(fault.report()),
            _ => Ok(()),
        }
    }

    fn pending_end(&self) -> Option<&Arc<EventObject>> {
        self.work.as_ref()?.ends.iter().find(|end| end.is_pending())
    }

    /// Whether the work has ended.
    pub fn is_done(&self) -> bool {
        self.pending_end().is_none()
    }

    /// Waits for a launch, and returns how long it ran by the device's clock.
    pub fn elapsed(&self) -> Result<Duration> {
        self.wait()?;
        if self.work.is_none() {
            return Ok(Duration::ZERO);
        }
        let Some(commands) = self.commands() else {
            return Err(Error::InvalidArgument(
                "only the event of `launch_with_event` has a duration".to_owned(),
            ));
        };
        let nanoseconds = commands.nanoseconds()?;
        Ok(Duration::from_nanos(nanoseconds.end - nanoseconds.start))
    }
}

impl Future for Event {
    type Output = Result<()>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Result<()>> {
        self.watch = self
            .pending_end()
            .and_then(|end| Watch::start(end, context.waker()));
        match self.watch {
            Some(_) => Poll::Pending,
            None => Poll::Ready(self.wait()),
        }
    }
}

impl std::fmt::Debug for Event {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Event")
            .field("is_done", &self.is_done())
            .finish()
    }
}

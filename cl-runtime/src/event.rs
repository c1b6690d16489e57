//! Waiting for work, and timing it.

use crate::driver::EventObject;
use crate::{Device, Error, Result, lock};
use cl3::event::{CL_PROFILING_COMMAND_END, CL_PROFILING_COMMAND_START};
use std::pin::Pin;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Waker};
use std::time::Duration;

/// The end of some work on a device. It is also a [`Future`], which needs no particular executor.
#[derive(Default)]
pub struct Event {
    /// `None` for work that was empty.
    work: Option<Arc<Work>>,
    waiter: Option<Arc<Mutex<Waiter>>>,
}

struct Work {
    events: Vec<EventObject>,
    is_timed: bool,
    /// The number of a guarded launch.
    launch: Option<u64>,
    device: Device,
}

enum Waiter {
    Waiting(Waker),
    Done(Result<()>),
}

impl Work {
    fn wait(&self) -> Result<()> {
        self.events.iter().try_for_each(EventObject::wait)?;
        let Some(launch) = self.launch else {
            return Ok(());
        };
        self.device.learn_faults(self.device.own_slots())?;
        lock(&self.device.0.shared.schedule)
            .journal
            .fault_of(launch)
    }
}

impl Device {
    /// An event for the end of everything issued through this handle so far.
    pub fn event(&self) -> Result<Event> {
        let queues = [self].into_iter().chain(self.0.timing.get());
        let events = queues
            .map(|handle| handle.0.queue.marker())
            .collect::<Result<_>>()?;
        Ok(Event {
            work: Some(Arc::new(Work {
                events,
                is_timed: false,
                launch: None,
                device: self.clone(),
            })),
            waiter: None,
        })
    }
}

impl Event {
    pub(crate) fn of_launch(
        device: &Device,
        events: Vec<EventObject>,
        launch: Option<u64>,
    ) -> Result<Self> {
        device.0.queue.flush()?;
        Ok(Self {
            work: Some(Arc::new(Work {
                events,
                is_timed: true,
                launch,
                device: device.clone(),
            })),
            waiter: None,
        })
    }

    /// Blocks until the work has ended. For a launch, an invalid access in it is an error.
    pub fn wait(&self) -> Result<()> {
        self.work.as_deref().map_or(Ok(()), Work::wait)
    }

    /// Whether the work has ended.
    pub fn is_done(&self) -> bool {
        self.work
            .iter()
            .flat_map(|work| &work.events)
            .all(EventObject::has_ended)
    }

    /// Waits for a launch, and returns how long it ran by the device's clock.
    pub fn elapsed(&self) -> Result<Duration> {
        self.wait()?;
        match self
            .work
            .as_deref()
            .map(|work| (work.is_timed, work.events.first().zip(work.events.last())))
        {
            Some((false, _)) => Err(Error::InvalidArgument(
                "only the event of `launch_with_event` has a duration".to_owned(),
            )),
            Some((_, Some((first, last)))) => Ok(Duration::from_nanos(
                last.timestamp(CL_PROFILING_COMMAND_END)?
                    .saturating_sub(first.timestamp(CL_PROFILING_COMMAND_START)?),
            )),
            _ => Ok(Duration::ZERO),
        }
    }
}

impl Future for Event {
    type Output = Result<()>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Result<()>> {
        if let Some(waiter) = &self.waiter {
            return match &mut *lock(waiter) {
                Waiter::Done(result) => Poll::Ready(result.clone()),
                Waiter::Waiting(waker) => {
                    waker.clone_from(context.waker());
                    Poll::Pending
                }
            };
        }
        let Some(work) = self
            .work
            .clone()
            .filter(|work| work.launch.is_some() || !self.is_done())
        else {
            return Poll::Ready(self.wait());
        };
        // A thread, because a driver's callback may come late, or never if the command fails.
        let waiter = self
            .waiter
            .insert(Arc::new(Mutex::new(Waiter::Waiting(
                context.waker().clone(),
            ))))
            .clone();
        let wake = move || {
            let result = work.wait();
            drop(work);
            let before = std::mem::replace(&mut *lock(&waiter), Waiter::Done(result));
            if let Waiter::Waiting(waker) = before {
                waker.wake();
            }
        };
        std::thread::Builder::new()
            .name("cl-kernel event".to_owned())
            .spawn(wake)
            .map_or_else(|_| Poll::Ready(self.wait()), |_| Poll::Pending)
    }
}

impl std::fmt::Debug for Event {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Event")
            .field("is_done", &self.is_done())
            .finish()
    }
}

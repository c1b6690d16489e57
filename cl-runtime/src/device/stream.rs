//! A queue of the user's, and the second one beside it that runs timed launches.

use super::shared::Shared;
use crate::driver::Queue;
use crate::schedule::LaneId;
use crate::{Result, exit, lock};
use cl3::command_queue::CL_QUEUE_PROFILING_ENABLE;
use once_cell::sync::OnceCell;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

/// How often a drop tries to wait for a queue, since it cannot return an error.
const DRAIN_ATTEMPTS: usize = 3;

/// A queue, and its place in the schedule.
pub struct Seat {
    pub queue: Arc<Queue>,
    pub id: LaneId,
}

pub struct Stream {
    pub main: Seat,
    /// Profiling slows every command of a queue, so it has one of its own.
    timed: OnceCell<Seat>,
    /// opencl3 has the main queue too, and its commands are not in the schedule.
    pub is_exported: AtomicBool,
    pub shared: Arc<Shared>,
}

impl Stream {
    pub fn new(shared: &Arc<Shared>, queue: Queue) -> Result<Self> {
        let queue = Arc::new(queue);
        let id = lock(&shared.schedule).add_lane(queue.clone())?;
        exit::watch(&queue);
        Ok(Self {
            main: Seat { queue, id },
            timed: OnceCell::new(),
            is_exported: AtomicBool::new(false),
            shared: shared.clone(),
        })
    }

    pub fn timed(&self) -> Result<&Seat> {
        self.timed.get_or_try_init(|| {
            let queue = Arc::new(self.shared.target.queue(CL_QUEUE_PROFILING_ENABLE)?);
            lock(&self.shared.schedule).add_timed_lane(self.main.id, queue.clone());
            exit::watch(&queue);
            let id = self.main.id.timed();
            Ok(Seat { queue, id })
        })
    }

    /// From now on, the main queue keeps its order with the timed one by itself.
    pub fn export(&self) -> Result<()> {
        let mut schedule = lock(&self.shared.schedule);
        if !self.is_exported.load(Relaxed) {
            schedule.follow(self.main.id, self.main.id.timed())?;
            self.is_exported.store(true, Relaxed);
        }
        Ok(())
    }

    pub fn seats(&self) -> impl Iterator<Item = &Seat> {
        [&self.main].into_iter().chain(self.timed.get())
    }

    pub fn drain_all(&self) -> Result<()> {
        self.seats().try_for_each(|seat| self.drain(seat))
    }

    /// Waits for a queue, and learns the outcomes of its launches.
    pub fn drain(&self, seat: &Seat) -> Result<()> {
        let position = lock(&self.shared.schedule).fetch(seat.id)?;
        seat.queue.finish()?;
        // SAFETY: the queue has completed all that it had at the fetch.
        unsafe { lock(&self.shared.schedule).land(seat.id, position) };
        Ok(())
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        for seat in self.seats() {
            // Some drivers crash if the process exits with a launch in flight.
            let mut drained = self.drain(seat);
            for _ in 1..DRAIN_ATTEMPTS {
                drained = drained.or_else(|_| self.drain(seat));
            }

            let mut schedule = lock(&self.shared.schedule);
            if let Err(error) = drained {
                schedule.lane(seat.id).log.abandon(&error);
            }
            let lane = schedule.remove_lane(seat.id);
            drop(schedule);
            drop(lane);
        }
    }
}

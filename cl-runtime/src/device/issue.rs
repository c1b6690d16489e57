//! Puts an operation other than a launch on a stream, in its order. All waiting is outside the lock.

use super::stream::{Seat, Stream};
use crate::driver::{EventObject, Queue, Status};
use crate::faults::journal::{Ledger, Ticket};
use crate::schedule::Schedule;
use crate::schedule::storage::Operand;
use crate::{Error, Result, exit, lock};
use std::ops::Range;
use std::sync::MutexGuard;
use std::time::Duration;

const SETTLING_PAUSE: Duration = Duration::from_micros(20);

impl Stream {
    /// Runs `attempt`, and once more if memory ran out and some can be freed. Drivers often allocate at
    /// a buffer's first use.
    #[inline]
    pub fn with_memory<T>(&self, mut attempt: impl FnMut() -> Result<T>) -> Result<T> {
        match attempt() {
            Err(error) if error.is_shortage() && self.shared.reclaim() => {
                self.drain_all()?;
                attempt()
            }
            result => result,
        }
    }

    /// Locks the schedule, to put commands on a queue.
    #[inline]
    pub fn begin(&self) -> MutexGuard<'_, Schedule> {
        exit::give_way();
        lock(&self.shared.schedule)
    }

    /// Unlocks it, and waits if the queued work holds too much memory.
    #[inline]
    pub fn end(&self, seat: &Seat, mut schedule: MutexGuard<'_, Schedule>) {
        let checkpoint = schedule.lane(seat.id).brake();
        drop(schedule);
        if let Some(checkpoint) = checkpoint {
            // A failure shows again when someone asks for a result.
            let profiles = &self.shared.profiles;
            _ = profiles.waiting("wait for a full queue", || checkpoint.wait());
        }
    }

    /// Unlocks it, unless the device runs commands in its callers. PoCL deadlocks if two of those
    /// enqueue at once, and there a transfer has nothing to wait for anyway.
    fn unlock_for_transfer<'a>(
        &self,
        schedule: MutexGuard<'a, Schedule>,
    ) -> Option<MutexGuard<'a, Schedule>> {
        self.shared.target.info.runs_in_caller().then_some(schedule)
    }

    /// Enqueues a command that the host does not take part in.
    pub fn issue<T>(
        &self,
        operands: &[Operand],
        enqueue: impl FnMut(&Queue) -> Result<T>,
    ) -> Result<T> {
        self.issue_on(&self.main, operands, enqueue)
    }

    pub fn issue_on<T>(
        &self,
        seat: &Seat,
        operands: &[Operand],
        mut enqueue: impl FnMut(&Queue) -> Result<T>,
    ) -> Result<T> {
        self.with_memory(|| {
            let mut schedule = self.begin();
            for operand in operands {
                schedule.prepare(seat.id, operand)?;
            }
            let result = enqueue(&seat.queue)?;
            schedule.record(seat.id, None, operands.iter().cloned());
            self.end(seat, schedule);
            Ok(result)
        })
    }

    /// Runs `read`, which waits for a command that it enqueues. Fails if a fault spoiled the operand.
    pub fn read(&self, operand: &Operand, read: impl FnMut(&Queue) -> Result<()>) -> Result<()> {
        if !self.read_with_marks(operand, read)? {
            return Ok(());
        }
        match operand.storage.ledger.fault(&operand.bytes) {
            Some(fault) => Err(fault.report()),
            None => Ok(()),
        }
    }

    /// The parts of an operand that faults have spoiled. This does not count as a report of those.
    pub fn spoiled(&self, operand: &Operand) -> Result<Vec<Range<usize>>> {
        let ledger = &operand.storage.ledger;
        if operand.bytes.is_empty() || !ledger.is_suspect() {
            return Ok(Vec::new());
        }
        self.read_with_marks(operand, |queue| queue.marker()?.wait())?;
        Ok(ledger.spoiled(&operand.bytes))
    }

    /// Runs `read`, and brings the operand's marks up to date. Says whether it may have any.
    fn read_with_marks(
        &self,
        operand: &Operand,
        mut read: impl FnMut(&Queue) -> Result<()>,
    ) -> Result<bool> {
        let seat = &self.main;
        let ledger = &operand.storage.ledger;
        let wanted = self.with_memory(|| {
            let mut schedule = self.begin();
            schedule.prepare(seat.id, operand)?;
            let mut wanted = None;
            if ledger.is_suspect() {
                // So the outcomes arrive in the same wait as the data.
                wanted = Some((ledger.ticket(), schedule.fetch(seat.id)?));
            }
            let _turn = self.unlock_for_transfer(schedule);
            read(&seat.queue)?;
            Ok(wanted)
        })?;

        let Some((ticket, position)) = wanted else {
            return Ok(false);
        };
        // SAFETY: `read` has waited for a command that came after the fetch.
        unsafe { lock(&self.shared.schedule).land(seat.id, position) };
        self.settle(ledger, ticket)?;
        Ok(true)
    }

    /// The launches that it depends on have ended. But a driver may be slow to say so of another queue's.
    fn settle(&self, ledger: &Ledger, ticket: Ticket) -> Result<()> {
        while !ledger.is_settled(ticket) {
            let mut schedule = lock(&self.shared.schedule);
            let harvested = schedule.harvest();
            if ledger.is_settled(ticket) {
                break;
            }
            harvested?;
            schedule.probe_all()?;
            drop(schedule);
            // Waiting for a probe could mean waiting for work that has nothing to do with this.
            std::thread::sleep(SETTLING_PAUSE);
        }
        Ok(())
    }

    /// Fails if a fault spoiled the operand. It waits only where one may have.
    pub fn check(&self, operand: &Operand) -> Result<()> {
        if !operand.storage.ledger.is_suspect() {
            return Ok(());
        }
        self.read(operand, |queue| queue.marker()?.wait())
    }

    /// Enqueues a write from the host's memory, and waits until the driver is done with that.
    pub fn write(
        &self,
        operand: &Operand,
        mut enqueue: impl FnMut(&Queue) -> Result<EventObject>,
    ) -> Result<()> {
        let seat = &self.main;
        let event = self.with_memory(|| {
            let mut schedule = self.begin();
            schedule.prepare(seat.id, operand)?;
            // A driver may copy the data, or wait for the device, before it returns.
            let _turn = self.unlock_for_transfer(schedule);
            enqueue(&seat.queue)
        })?;
        lock(&self.shared.schedule).record(seat.id, None, [operand.clone()].into_iter());

        let written = seat.queue.outlast(&event);
        if let Err(error) = &written
            && event.status() != Ok(Status::Complete)
        {
            self.spoil(operand, error);
        }
        written
    }

    /// Makes it an error to read what an operation has left half done.
    #[cold]
    pub fn spoil(&self, operand: &Operand, cause: &Error) {
        let operands = [operand.clone()].into_iter();
        lock(&self.shared.schedule).record_failure(self.main.id, cause, operands);
    }
}

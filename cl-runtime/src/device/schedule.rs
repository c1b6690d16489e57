//! Orders the operations on each buffer across a device's queues. Everything is enqueued under this lock.

use super::Device;
use super::faults::{Journal, Log};
use crate::driver::Queue;
use crate::memory::allocation::Allocation;
use crate::{Error, Result, lock};
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

/// One bit of a `u64` stands for each.
const MAX_QUEUES: usize = 64;

#[derive(Clone, Copy, PartialEq)]
pub enum Use {
    Read,
    /// May read and write any of it.
    Update,
    /// Writes every byte, and reads none.
    Overwrite,
}

/// Some bytes of an allocation, and what an operation does with them.
#[derive(Clone)]
pub struct Operand<'a> {
    pub allocation: &'a Allocation,
    pub bytes: Range<usize>,
    pub usage: Use,
}

pub struct Slot {
    pub queue: Arc<Queue>,
    /// Made for the queue's first guarded launch.
    pub log: Option<Log>,
}

#[derive(Default)]
pub struct Schedule {
    pub slots: Vec<Option<Slot>>,
    pub journal: Journal,
}

impl Schedule {
    pub fn add_queue(&mut self, queue: Arc<Queue>) -> Result<usize> {
        let slot = self
            .slots
            .iter()
            .position(Option::is_none)
            .unwrap_or(self.slots.len());
        if slot == MAX_QUEUES {
            return Err(Error::InvalidArgument(format!(
                "a device can have at most {MAX_QUEUES} queues at once"
            )));
        }
        self.slots
            .resize_with(self.slots.len().max(slot + 1), || None);
        self.slots[slot] = Some(Slot { queue, log: None });
        Ok(slot)
    }

    /// Frees the slot of a queue that has been drained.
    pub fn remove_queue(&mut self, slot: usize) {
        _ = self.collect_faults(slot);
        // The slot's next queue must not report this one's faults; the buffers stay marked.
        _ = self.journal.take_unreported(1 << slot);
        self.slots[slot] = None;
    }

    pub fn queues(&self) -> Vec<Arc<Queue>> {
        self.slots
            .iter()
            .flatten()
            .map(|slot| slot.queue.clone())
            .collect()
    }

    /// Makes the next command on `device`'s queue wait for the operations that it must follow.
    #[inline]
    pub fn prepare(&mut self, device: &Device, operand: &Operand) -> Result<()> {
        let (order, own) = (&operand.allocation.order, 1 << device.0.slot);
        let must_zero = operand.allocation.awaits_zeroing.load(Relaxed);
        let (users, writes) = (
            order.users.load(Relaxed),
            operand.usage != Use::Read || must_zero,
        );
        let earlier = if writes {
            users
        } else if users & own == 0 {
            order.writer.load(Relaxed)
        } else {
            0
        };
        if earlier & !own != 0 {
            self.follow(&device.0.queue, earlier & !own)?;
        }
        order
            .users
            .store(if writes { own } else { users | own }, Relaxed);
        if writes {
            order.writer.store(own, Relaxed);
        }
        if must_zero
            && (operand.usage != Use::Overwrite || operand.bytes.len() < operand.allocation.bytes)
        {
            operand.allocation.zero(&device.0.queue)?;
        }
        Ok(())
    }

    #[cold]
    fn follow(&self, queue: &Queue, others: u64) -> Result<()> {
        let others = self
            .slots
            .iter()
            .enumerate()
            .filter(|(index, _)| others & 1 << index != 0)
            .filter_map(|(_, slot)| slot.as_ref());
        others
            .into_iter()
            .try_for_each(|other| queue.wait_for(&other.queue.marker()?))
    }
}

impl Device {
    /// Enqueues an operation that is not a launch, after those that it must follow.
    pub(crate) fn issue<T>(
        &self,
        operands: &[Operand],
        mut enqueue: impl FnMut(&Queue) -> Result<T>,
    ) -> Result<T> {
        let mut schedule = lock(&self.0.shared.schedule);
        let result = self.with_memory(|| {
            operands
                .iter()
                .try_for_each(|operand| schedule.prepare(self, operand))?;
            enqueue(&self.0.queue)
        })?;
        schedule.record(None, operands.iter().cloned());
        Ok(result)
    }

    /// Runs `attempt`, and once more with the pool emptied if memory ran out. Drivers often allocate at first use.
    #[inline]
    pub(crate) fn with_memory<T>(&self, mut attempt: impl FnMut() -> Result<T>) -> Result<T> {
        match attempt() {
            Err(error) if error.is_out_of_memory() && lock(&self.0.shared.pool).clear() => {
                self.0.queue.finish().and_then(|()| attempt())
            }
            result => result,
        }
    }
}

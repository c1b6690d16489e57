//! Orders the operations on each buffer across a device's queues, and follows their faults.
//!
//! It is kept under one lock, so nothing here waits for the device.

pub mod lane;
pub mod pool;
pub mod storage;

use crate::driver::{EventObject, Queue};
use crate::faults::fault::{Fault, Outcome};
use crate::faults::journal::{Journal, Touch, Use};
use crate::faults::log::Position;
use crate::{Error, Result, lock};
use lane::{COMMAND_BYTES, Lane};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use storage::{Block, LaneSet, Operand};

/// Each may get a second lane, for its timed launches.
const MAX_QUEUES: usize = LaneSet::BITS as usize / 2;
/// The least growth of the journal between two looks at the logs that nobody waits for.
const POLL_INTERVAL: usize = 512;

/// A lane's place in the schedule.
#[derive(Clone, Copy)]
pub struct LaneId(usize);

impl LaneId {
    /// The place of the lane that runs this one's timed launches.
    pub fn timed(self) -> Self {
        Self(self.0 | 1)
    }

    /// The same for a lane and its timed one.
    pub fn queue_number(self) -> usize {
        self.0 / 2
    }

    /// This lane and its timed one.
    pub fn pair(self) -> LaneSet {
        self.bit() | self.timed().bit()
    }

    fn bit(self) -> LaneSet {
        1 << self.0
    }
}

#[derive(Default)]
pub struct Schedule {
    /// In pairs: a queue, then its timed one.
    lanes: Vec<Option<Lane>>,
    journal: Journal,
    /// The length of the journal at which to poll.
    next_poll: usize,
}

impl Schedule {
    pub fn add_lane(&mut self, queue: Arc<Queue>) -> Result<LaneId> {
        let is_free = |pair: &[Option<Lane>]| pair.iter().all(Option::is_none);
        let pair = match self.lanes.chunks(2).position(is_free) {
            Some(pair) => pair,
            None if self.lanes.len() / 2 == MAX_QUEUES => {
                return Err(Error::InvalidArgument(format!(
                    "a device can have at most {MAX_QUEUES} queues at once"
                )));
            }
            None => {
                self.lanes.extend([None, None]);
                self.lanes.len() / 2 - 1
            }
        };
        self.lanes[2 * pair] = Some(Lane::new(queue));
        Ok(LaneId(2 * pair))
    }

    pub fn add_timed_lane(&mut self, beside: LaneId, queue: Arc<Queue>) {
        self.lanes[beside.timed().0] = Some(Lane::new(queue));
    }

    /// The caller drops it, outside the lock.
    pub fn remove_lane(&mut self, id: LaneId) -> Option<Lane> {
        self.journal.replay();
        self.lanes[id.0].take()
    }

    #[inline]
    pub fn lane(&mut self, id: LaneId) -> &mut Lane {
        let lane = self.lanes[id.0].as_mut();
        lane.expect("a lane lasts as long as the handles that know its id")
    }

    /// Those of a set that still exist. The others were drained.
    fn among(&mut self, set: LaneSet) -> impl Iterator<Item = &mut Lane> {
        let places = self.lanes.iter_mut().enumerate();
        let chosen = places.filter(move |(index, _)| set & LaneId(*index).bit() != 0);
        chosen.filter_map(|(_, lane)| lane.as_mut())
    }

    /// Counts a block that was released while these lanes may still use it.
    pub fn charge(&mut self, users: LaneSet, bytes: usize) {
        for lane in self.among(users) {
            lane.charge(bytes);
        }
    }

    /// The events after which these lanes have completed all that they have now.
    pub fn markers(&mut self, lanes: LaneSet) -> Result<Vec<Arc<EventObject>>> {
        self.among(lanes).map(Lane::marker).collect()
    }

    /// Keeps the order of a block that may be adopted again after it is dropped.
    pub fn note_departure(&mut self, block: &Block) {
        let users = lock(&block.history).users;
        for lane in self.among(users) {
            lane.note_departure(block.family);
        }
    }

    /// Makes a newly adopted block's first use follow the work on its earlier adoptions.
    pub fn note_arrival(&mut self, block: &Block) {
        let mut history = lock(&block.history);
        for (index, lane) in self.lanes.iter_mut().enumerate() {
            if let Some(lane) = lane
                && lane.may_still_use(block.family)
            {
                history.strangers |= LaneId(index).bit();
            }
        }
    }

    /// Readies an operand for the next command on a lane.
    #[inline]
    pub fn prepare(&mut self, id: LaneId, operand: &Operand) -> Result<()> {
        let storage = operand.storage;
        let mut history = lock(&storage.block.history);
        let awaits_zeroing = storage.awaits_zeroing.load(Relaxed);
        let writes = operand.usage != Use::Read
            || awaits_zeroing
            || history.mapping.is_some()
            || history.strangers != 0;
        let own = id.bit();
        let earlier = if writes {
            history.users | history.strangers
        } else if history.users & own == 0 {
            history.writer
        } else {
            0
        };
        if earlier & !own != 0 {
            self.follow_all(id, earlier & !own)?;
        }
        if writes {
            history.users = own;
            history.writer = own;
            history.strangers = 0;
        } else {
            history.users |= own;
        }

        if let Some(start) = history.mapping {
            // SAFETY: a mapping borrows all of its buffer. So it has been dropped or leaked, and the
            // host is done with it.
            unsafe { self.lane(id).queue.unmap(&storage.block.memory, start) }?;
            history.mapping = None;
        }
        let is_replaced =
            operand.usage == Use::Overwrite && operand.bytes.len() == storage.block.bytes;
        if awaits_zeroing && !is_replaced {
            storage.zero(&self.lane(id).queue)?;
        }
        Ok(())
    }

    #[cold]
    fn follow_all(&mut self, id: LaneId, others: LaneSet) -> Result<()> {
        for marker in self.markers(others)? {
            self.lane(id).queue.follow(&marker)?;
        }
        Ok(())
    }

    /// Makes a lane's later commands wait for all that another has now.
    pub fn follow(&mut self, id: LaneId, other: LaneId) -> Result<()> {
        self.follow_all(id, other.bit())
    }

    /// Notes an operation that has been enqueued. It has an outcome if it can go wrong by itself.
    #[inline]
    pub fn record<'a>(
        &mut self,
        id: LaneId,
        outcome: Option<Arc<Outcome>>,
        operands: impl Iterator<Item = Operand<'a>> + Clone,
    ) {
        self.lane(id).charge(COMMAND_BYTES);
        let mut is_suspect = outcome.is_some();
        for Operand { storage, usage, .. } in operands.clone() {
            if usage == Use::Overwrite {
                storage.awaits_zeroing.store(false, Relaxed);
            }
            is_suspect |= storage.ledger.is_suspect();
        }
        if !is_suspect {
            return;
        }

        // A clean input adds no fault, whatever happens to it later.
        let matters =
            |operand: &Operand| operand.usage != Use::Read || operand.storage.ledger.is_suspect();
        let touches = operands.filter(matters).map(|operand| Touch {
            ledger: operand.storage.ledger.clone(),
            bytes: operand.bytes,
            usage: operand.usage,
        });
        self.journal.record(outcome, touches.collect());
        if self.journal.len() >= self.next_poll.max(POLL_INTERVAL) {
            self.poll();
        }
    }

    /// Notes that an operation has written only a part of what it should have.
    #[cold]
    pub fn record_failure<'a>(
        &mut self,
        id: LaneId,
        cause: &Error,
        operands: impl Iterator<Item = Operand<'a>> + Clone,
    ) {
        let fault = Fault::new(format!("the data is incomplete after an error: {cause}"));
        let written = operands.filter(|operand| operand.usage != Use::Read);
        // What was not zeroed must still be.
        let updated = written.map(|operand| Operand {
            usage: Use::Update,
            ..operand
        });
        self.record(id, Some(Arc::new(Outcome::from(Some(fault)))), updated);
    }

    /// Has a lane's outcomes brought to the host by the time that its next command starts.
    pub fn fetch(&mut self, id: LaneId) -> Result<Position> {
        let lane = self.lane(id);
        lane.log.fetch(&lane.queue)?;
        Ok(lane.log.end())
    }

    /// Learns a lane's outcomes up to a position, and marks what they spoil.
    ///
    /// # Safety
    /// The queue has completed all that it had when the position was fetched.
    pub unsafe fn land(&mut self, id: LaneId, position: Position) {
        // SAFETY: the caller vouches for it.
        unsafe { self.lane(id).land(position) };
        // Whoever needs the outcomes of another lane asks again.
        _ = self.harvest();
    }

    /// Keeps the journal short. A failure here shows again when someone waits.
    #[cold]
    fn poll(&mut self) {
        _ = self.harvest();
        _ = self.probe_all();
        self.next_poll = self.journal.len() + POLL_INTERVAL.max(self.journal.len() / 2);
    }

    /// Learns the outcomes that have arrived, and marks what they spoil.
    pub fn harvest(&mut self) -> Result<()> {
        let mut result = Ok(());
        for lane in self.lanes.iter_mut().flatten() {
            result = result.and(lane.harvest());
        }
        self.journal.replay();
        self.next_poll = self.next_poll.min(2 * self.journal.len());
        result
    }

    /// Sees to it that every outcome can be harvested once its launch has ended.
    pub fn probe_all(&mut self) -> Result<()> {
        self.lanes.iter_mut().flatten().try_for_each(Lane::probe)
    }
}

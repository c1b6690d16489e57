//! Learns of faults without making launches wait, and works out which buffers they spoiled.
//!
//! Guards write to a log on the device. While a guarded launch's outcome is unknown, it and every
//! operation that depends on it go in a journal. When the log has been read, the journal is replayed.

use super::Device;
use super::schedule::{Operand, Schedule, Slot, Use};
use crate::driver::{Context, EventObject, Queue};
use crate::memory::allocation::Block;
use crate::{Error, Result, lock};
use cl_check::{FaultLog, Faults};
use std::collections::VecDeque;
use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64};
use std::sync::{Arc, Mutex};

/// Journal entries between two looks at the log that nobody waits for.
const POLL_INTERVAL: u64 = 2048;
/// Faults kept for `finish` to report.
const UNREPORTED: usize = 64;

pub struct Fault {
    message: String,
    launch: u64,
    slot: usize,
    was_reported: AtomicBool,
}

impl Fault {
    fn report(&self) -> Error {
        self.was_reported.store(true, Relaxed);
        Error::Fault(self.message.clone())
    }
}

/// The spoiled parts of one allocation. The schedule's lock guards changes.
#[derive(Default)]
pub struct Marks {
    spoiled: Mutex<Vec<(Range<usize>, Arc<Fault>)>>,
    is_spoiled: AtomicBool,
    /// The journal position just after the last entry that writes it.
    written_until: AtomicU64,
}

impl Marks {
    fn find(&self, bytes: &Range<usize>) -> Option<Arc<Fault>> {
        let spoiled = self.is_spoiled.load(Relaxed).then(|| lock(&self.spoiled))?;
        spoiled
            .iter()
            .find(|(range, _)| {
                range.start.max(bytes.start) < range.end.min(bytes.end) || range == bytes
            })
            .map(|mark| mark.1.clone())
    }

    fn set(&self, bytes: Range<usize>, fault: Option<Arc<Fault>>) {
        let mut spoiled = lock(&self.spoiled);
        let outside = |(range, old): &(Range<usize>, Arc<Fault>)| {
            [
                range.start..range.end.min(bytes.start),
                range.start.max(bytes.end)..range.end,
            ]
            .map(|part| (part, old.clone()))
        };
        *spoiled = spoiled
            .iter()
            .flat_map(outside)
            .filter(|mark| !mark.0.is_empty())
            .chain(fault.map(|fault| (bytes.clone(), fault)))
            .collect();
        self.is_spoiled.store(!spoiled.is_empty(), Relaxed);
    }
}

pub struct GuardedLaunch {
    pub number: u64,
    pub slot: usize,
    pub faults: Arc<Faults>,
    pub dimensions: usize,
}

enum Entry {
    /// Starts an operation; its reads follow, then its writes.
    Operation(Option<GuardedLaunch>),
    Read(Arc<Marks>, Range<usize>),
    Write(Arc<Marks>, Range<usize>),
}

#[derive(Default)]
pub struct Journal {
    entries: VecDeque<Entry>,
    /// The entries that have been replayed.
    retired: u64,
    next_poll: u64,
    last_launch: u64,
    /// Faults that were read from a log, until their launches are replayed.
    found: Vec<Arc<Fault>>,
    unreported: VecDeque<Arc<Fault>>,
}

/// A read of the log's count that is under way.
struct Probe {
    event: EventObject,
    count: Box<AtomicU32>,
    /// The last launch before it.
    covers: u64,
}

impl Drop for Probe {
    fn drop(&mut self) {
        // The driver writes to `count` until then.
        _ = self.event.wait();
    }
}

/// One queue's log.
pub struct Log {
    probe: Option<Arc<Probe>>,
    block: Block,
    last_launch: u64,
    known_until: u64,
}

impl Log {
    fn probe(&self, queue: &Queue) -> Result<Arc<Probe>> {
        let count = Box::new(AtomicU32::new(0));
        // SAFETY: the probe owns the box, and waits for the event before it frees it.
        let event = unsafe { queue.read(&self.block.memory, 0, count.as_ptr().cast(), 4) }?;
        let probe = Arc::new(Probe {
            event,
            count,
            covers: self.last_launch,
        });
        queue.flush().map(|()| probe)
    }
}

impl Journal {
    /// The oldest fault on these queues that is still news, or that still marks a buffer.
    pub fn take_unreported(&mut self, slots: u64) -> Result<()> {
        let is_ours = |fault: &Arc<Fault>| slots & 1 << fault.slot != 0;
        let matters = |fault: &&Arc<Fault>| {
            is_ours(fault) && (!fault.was_reported.load(Relaxed) || Arc::strong_count(fault) > 1)
        };
        let first = self
            .unreported
            .iter()
            .find(matters)
            .map(|fault| fault.report());
        self.unreported.retain(|fault| !is_ours(fault));
        first.map_or(Ok(()), Err)
    }

    pub fn fault_of(&self, launch: u64) -> Result<()> {
        self.unreported
            .iter()
            .find(|fault| fault.launch == launch)
            .map_or(Ok(()), |fault| Err(fault.report()))
    }

    #[inline]
    fn is_pending(&self, marks: &Marks) -> bool {
        marks.written_until.load(Relaxed) > self.retired
    }
}

impl Schedule {
    /// The log for a guarded launch on a queue, and the launch's number, whose low half is never 0.
    pub fn begin_guarded(&mut self, context: &Context, slot: usize) -> Result<(&Block, u64)> {
        let slot = self.slots[slot]
            .as_mut()
            .ok_or_else(|| Error::driver("a launch", -36))?;
        let log = match &mut slot.log {
            Some(log) => log,
            empty => {
                let memory = context.buffer(cl3::memory::CL_MEM_READ_WRITE, FaultLog::BYTES)?;
                slot.queue.fill(&memory, &0u32, 0..FaultLog::BYTES)?;
                empty.insert(Log {
                    probe: None,
                    block: Block::new(memory, FaultLog::BYTES),
                    last_launch: self.journal.last_launch,
                    known_until: self.journal.last_launch,
                })
            }
        };
        self.journal.last_launch += if self.journal.last_launch as u32 == u32::MAX {
            2
        } else {
            1
        };
        log.last_launch = self.journal.last_launch;
        Ok((&log.block, log.last_launch))
    }

    /// Notes an operation that has been enqueued.
    #[inline]
    pub fn record<'a>(
        &mut self,
        launch: Option<GuardedLaunch>,
        operands: impl Iterator<Item = Operand<'a>> + Clone,
    ) {
        let mut is_suspect = launch.is_some();
        for Operand { allocation, .. } in operands.clone() {
            allocation.awaits_zeroing.store(false, Relaxed);
            is_suspect |= self.journal.is_pending(&allocation.marks)
                || allocation.marks.is_spoiled.load(Relaxed);
        }
        if !is_suspect {
            return;
        }
        let journal = &mut self.journal;
        journal.entries.push_back(Entry::Operation(launch));
        for operand in operands
            .clone()
            .filter(|operand| operand.usage != Use::Overwrite)
        {
            journal
                .entries
                .push_back(Entry::Read(operand.allocation.marks.clone(), operand.bytes));
        }
        for operand in operands.filter(|operand| operand.usage != Use::Read) {
            journal.entries.push_back(Entry::Write(
                operand.allocation.marks.clone(),
                operand.bytes,
            ));
            operand
                .allocation
                .marks
                .written_until
                .store(journal.retired + journal.entries.len() as u64, Relaxed);
        }
        if journal.retired + journal.entries.len() as u64 >= journal.next_poll {
            journal.next_poll = journal.retired + journal.entries.len() as u64 + POLL_INTERVAL;
            // A failure here shows again when someone waits.
            _ = self.poll();
        }
        self.replay();
    }

    /// Takes in the probes that have arrived, and sends new ones, so that the journal stays short.
    fn poll(&mut self) -> Result<()> {
        for index in 0..self.slots.len() {
            let log = self.slots[index]
                .as_mut()
                .and_then(|slot| slot.log.as_mut());
            if let Some(probe) =
                log.and_then(|log| log.probe.take_if(|probe| probe.event.has_ended()))
            {
                self.accept(index, &probe)?;
            }
            if let Some(Slot {
                queue,
                log: Some(log),
            }) = &mut self.slots[index]
                && log.probe.is_none()
                && log.known_until < log.last_launch
            {
                log.probe = Some(log.probe(queue)?);
            }
        }
        Ok(())
    }

    fn accept(&mut self, slot: usize, probe: &Probe) -> Result<()> {
        probe.event.wait()?;
        if probe.count.load(Relaxed) != 0 {
            return self.collect_faults(slot);
        }
        if let Some(log) = self.slots[slot].as_mut().and_then(|slot| slot.log.as_mut()) {
            log.known_until = log.known_until.max(probe.covers);
        }
        self.replay();
        Ok(())
    }

    /// Reads a queue's whole log, waiting for the queue, and empties it.
    pub fn collect_faults(&mut self, slot: usize) -> Result<()> {
        let Some(Slot {
            queue,
            log: Some(log),
        }) = &mut self.slots[slot]
        else {
            return Ok(());
        };
        if log.known_until == log.last_launch {
            return Ok(());
        }
        let mut words = vec![0u64; FaultLog::BYTES / 8];
        // SAFETY: the vector has that many bytes, and outlives the wait.
        unsafe {
            queue.read(
                &log.block.memory,
                0,
                words.as_mut_ptr().cast(),
                FaultLog::BYTES,
            )
        }?
        .wait()?;
        queue.fill(&log.block.memory, &0u32, 0..8)?;
        let count = bytemuck::cast_slice::<u64, u32>(&words)[0] as usize;
        let mut records = bytemuck::cast_slice::<u64, [u64; FaultLog::RECORD_WORDS]>(
            &words[FaultLog::RECORDS / 8..],
        )
        .iter()
        .take(count)
        .peekable();
        let found_before = self.journal.found.len();
        for entry in &self.journal.entries {
            let Entry::Operation(Some(launch)) = entry else {
                continue;
            };
            let message = match records.peek() {
                _ if launch.slot != slot || launch.number <= log.known_until => continue,
                Some(record) if record[0] as u32 == launch.number as u32 => records
                    .next()
                    .map(|record| launch.faults.describe(record, launch.dimensions)),
                None if count > FaultLog::CAPACITY => Some(format!(
                    "more than {} launches made invalid accesses, and this result may come from one",
                    FaultLog::CAPACITY
                )),
                _ => None,
            };
            self.journal.found.extend(message.map(|message| {
                Arc::new(Fault {
                    message,
                    launch: launch.number,
                    slot,
                    was_reported: AtomicBool::new(false),
                })
            }));
        }
        log.known_until = log.last_launch;
        for fault in &self.journal.found[found_before..] {
            event!(warn, "{}", fault.message);
            if self.journal.unreported.len() == UNREPORTED {
                self.journal.unreported.remove(UNREPORTED / 2);
            }
            self.journal.unreported.push_back(fault.clone());
        }
        self.replay();
        Ok(())
    }

    /// Replays the journal up to the first launch whose outcome is unknown.
    fn replay(&mut self) {
        let (journal, mut fault) = (&mut self.journal, None);
        let is_unknown = |launch: &GuardedLaunch| {
            self.slots[launch.slot]
                .as_ref()
                .and_then(|slot| slot.log.as_ref())
                .is_some_and(|log| launch.number > log.known_until)
        };
        while !matches!(journal.entries.front(), Some(Entry::Operation(Some(launch))) if is_unknown(launch))
        {
            match journal.entries.pop_front() {
                None => break,
                Some(Entry::Operation(launch)) => {
                    fault = launch
                        .and_then(|launch| {
                            journal
                                .found
                                .iter()
                                .position(|fault| fault.launch == launch.number)
                        })
                        .map(|index| journal.found.swap_remove(index))
                }
                // A fault that follows from an earlier one is reported as the earlier.
                Some(Entry::Read(marks, bytes)) => fault = marks.find(&bytes).or(fault),
                Some(Entry::Write(marks, bytes))
                    if fault.is_some() || marks.is_spoiled.load(Relaxed) =>
                {
                    marks.set(bytes, fault.clone())
                }
                Some(Entry::Write(..)) => {}
            }
            journal.retired += 1;
        }
    }
}

impl Device {
    /// Waits for the outcome of the guarded launches on some queues, without holding up other threads.
    pub(crate) fn learn_faults(&self, slots: u64) -> Result<()> {
        let mut probes = Vec::new();
        for (index, slot) in lock(&self.0.shared.schedule)
            .slots
            .iter()
            .enumerate()
            .filter(|(index, _)| slots & 1 << index != 0)
        {
            if let Some(Slot {
                queue,
                log: Some(log),
            }) = slot
                && log.known_until < log.last_launch
            {
                probes.push((index, log.probe(queue)?));
            }
        }
        probes.into_iter().try_for_each(|(index, probe)| {
            probe
                .event
                .wait()
                .and_then(|()| lock(&self.0.shared.schedule).accept(index, &probe))
        })
    }

    /// Fails if a fault spoiled any of these bytes.
    pub(crate) fn check_unspoiled(&self, marks: &Marks, bytes: &Range<usize>) -> Result<()> {
        if lock(&self.0.shared.schedule).journal.is_pending(marks) {
            self.learn_faults(u64::MAX)?;
        }
        marks
            .find(bytes)
            .map_or(Ok(()), |fault| Err(fault.report()))
    }
}
